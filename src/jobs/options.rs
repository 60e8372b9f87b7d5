//! What the user said, and no more.

use std::path::PathBuf;
use std::time::Duration;

use crate::Error;
use crate::engine::{MAX_SEEDS, Stops};
use crate::figure::{Class, Problem};
use crate::methods::sampler::{Device, Simd};
use crate::methods::{Filler, Machine, Method};
use crate::results::Shard;
use crate::store::Store;
use crate::text::Vocabulary;

/// The settings of any job as plain data, for a front end. The builders' setters fill the same
/// fields and describe them. A job ignores those that do not apply to it.
///
/// ```
/// use magicount::{Job, Options};
///
/// let options = Options { order: Some(5), trials: Some(300), ..Options::default() };
/// assert_eq!(Job::from(options).run()?.summary().trials, 300);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The problem. Without one it is that of the directory, or the magic squares of order 6.
    pub problem: Option<Problem>,
    /// Replaces that problem's order.
    pub order: Option<usize>,
    /// Replaces that problem's class.
    pub class: Option<Class>,
    /// The run directory.
    pub directory: Option<PathBuf>,
    /// Where a job without a directory makes one for itself, once it is asked or predicted to take ten
    /// minutes. An empty path is the current folder.
    pub folder_if_long: Option<PathBuf>,
    /// Whether to go on with what the directory holds, which must then be a run.
    pub resumes: bool,
    /// The id of the saved task to go on with, which gives the work, the seeds and the stops.
    pub task: Option<String>,
    /// The method.
    pub method: Option<Method>,
    /// Whether that is Trump's, with no schedule named.
    pub lacks_schedule: bool,
    /// The saved sampler to go on with. It comes before `method`.
    pub saved_sampler: Option<String>,
    /// Where the trials run.
    pub device: Option<Device>,
    /// The methods of a comparison.
    pub entrants: Vec<Method>,
    /// Whether a comparison searches for the cheapest schedules.
    pub optimize: bool,
    /// Whether a comparison only shows what its directory holds.
    pub saved: bool,
    /// The shard of a count.
    pub shard: Option<Shard>,
    /// The name of a mean.
    pub name: Option<String>,
    /// The seeds, in any order.
    pub seeds: Vec<u64>,
    /// The samplers that the file of seeds names. For an estimate they give the problem, the method and
    /// the schedule, where neither these options nor the directory do.
    pub samplers_of_seeds: Vec<String>,
    /// The stop by the trials of each seed.
    pub trials: Option<u64>,
    /// The stop by wall time.
    pub time: Option<Duration>,
    /// The stop by relative standard error.
    pub precision: Option<f64>,
    /// The number of threads.
    pub threads: Option<usize>,
    /// The SIMD level.
    pub simd: Simd,
    /// The filler of the cell method.
    pub filler: Option<Filler>,
    /// A GPU's number, or part of its name.
    pub adapter: Option<String>,
    /// The CSV file for the hits.
    pub trials_out: Option<PathBuf>,
    /// The words for the remedies in errors and warnings.
    pub vocabulary: Vocabulary,
}

impl Options {
    pub(super) fn of(problem: Problem) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    pub(super) fn resuming(directory: PathBuf) -> Self {
        Self { directory: Some(directory), resumes: true, ..Self::default() }
    }

    /// The problem that they name, with the rest of it from the magic squares of order 6.
    pub fn named_problem(&self) -> Problem {
        self.amend(self.problem.as_ref().unwrap_or(&Problem::MAGIC_6))
    }

    /// Whether they leave nothing of the problem to the directory.
    pub(super) fn name_whole_problem(&self) -> bool {
        self.problem.is_some() || self.order.is_some() && self.class.is_some()
    }

    /// Whether they say which trials to run or when to stop, which `resume` would else take from the
    /// unfinished tasks.
    pub(super) fn name_work(&self) -> bool {
        self.method.is_some()
            || self.saved_sampler.is_some()
            || self.device.is_some()
            || self.shard.is_some()
            || !self.seeds.is_empty()
            || self.stops().if_any().is_some()
    }

    /// `usual`, with the order or the class that was given.
    pub(super) fn amend(&self, usual: &Problem) -> Problem {
        if self.order.is_none() && self.class.is_none() {
            return usual.clone();
        }
        let (order, class) = usual.as_squares().or(Problem::MAGIC_6.as_squares()).expect("squares");
        Problem::squares(self.order.unwrap_or(order), self.class.unwrap_or(class))
    }

    pub(super) fn stops(&self) -> Stops {
        let seconds = self.time.map(|time| time.as_secs_f64());
        Stops { trials: self.trials, seconds, precision: self.precision }
    }

    pub(super) fn machine(&self) -> Machine {
        let Self { threads, simd, filler, .. } = *self;
        Machine { threads, simd, filler, adapter: self.adapter.clone(), emulate_gpu: false }
    }

    /// The seeds in ascending order, each once.
    pub(super) fn sorted_seeds(&self) -> Result<Vec<u64>, Error> {
        if self.seeds.len() > MAX_SEEDS {
            return Err(Error::input(format!("a run takes at most {MAX_SEEDS} seeds: use fewer")));
        }
        let mut seeds = self.seeds.clone();
        seeds.sort_unstable();
        seeds.dedup();
        Ok(seeds)
    }

    /// Reads the run directory, if there is one, as far as these seeds need it.
    pub(super) fn read_store(&self, seeds: &[u64]) -> Result<Store, Error> {
        let must_exist = self.resumes || self.saved || self.task.is_some();
        match &self.directory {
            Some(directory) if must_exist => Store::open_existing(directory, seeds),
            Some(directory) => Store::open(directory, seeds),
            None => Ok(Store::in_memory()),
        }
    }
}

/// Gives a builder with a field `options` the named setters. A comment before a name adds to that
/// setter's own.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => { $(setters!(@$name $(#[$doc])*);)* };
    (@order) => {
        /// Takes the squares of this order.
        pub fn order(mut self, order: usize) -> Self {
            self.options.order = Some(order);
            self
        }
    };
    (@class) => {
        /// Takes the squares of this class.
        pub fn class(mut self, class: $crate::figure::Class) -> Self {
            self.options.class = Some(class);
            self
        }
    };
    (@method $(#[$doc:meta])*) => {
        /// Chooses the method.
        $(#[$doc])*
        pub fn method(mut self, method: $crate::methods::Method) -> Self {
            self.options.method = Some(method);
            self
        }
    };
    (@seeds $(#[$doc:meta])*) => {
        /// The seeds to run. Their order changes nothing.
        $(#[$doc])*
        pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
            self.options.seeds = seeds.into_iter().take($crate::engine::MAX_SEEDS + 1).collect();
            self
        }
    };
    (@trials $(#[$doc:meta])*) => {
        /// Stops when each seed has this many trials in all.
        $(#[$doc])*
        pub fn trials(mut self, trials: u64) -> Self {
            self.options.trials = Some(trials);
            self
        }
    };
    (@time $(#[$doc:meta])*) => {
        /// Stops after this much wall time.
        $(#[$doc])*
        pub fn time(mut self, time: std::time::Duration) -> Self {
            self.options.time = Some(time);
            self
        }
    };
    (@precision $(#[$doc:meta])*) => {
        /// Stops when a reliable relative standard error is this small.
        $(#[$doc])*
        pub fn precision(mut self, relative_error: f64) -> Self {
            self.options.precision = Some(relative_error);
            self
        }
    };
    (@threads) => {
        /// The number of threads. It changes only the speed.
        pub fn threads(mut self, threads: usize) -> Self {
            self.options.threads = Some(threads);
            self
        }
    };
    (@simd) => {
        /// The SIMD level. It changes only the speed.
        pub fn simd(mut self, simd: $crate::methods::sampler::Simd) -> Self {
            self.options.simd = simd;
            self
        }
    };
    (@filler $(#[$doc:meta])*) => {
        /// The filler of the cell method. It changes only the speed.
        $(#[$doc])*
        pub fn filler(mut self, filler: $crate::methods::Filler) -> Self {
            self.options.filler = Some(filler);
            self
        }
    };
    (@adapter) => {
        /// Chooses among several GPUs, by number or by part of the name.
        pub fn adapter(mut self, adapter: impl Into<String>) -> Self {
            self.options.adapter = Some(adapter.into());
            self
        }
    };
    (@directory) => {
        /// Saves the work in a directory, and goes on from what is there.
        pub fn directory(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.options.directory = Some(path.into());
            self
        }
    };
    (@trials_out $(#[$doc:meta])*) => {
        /// Writes a row for each hit to this CSV file.
        $(#[$doc])*
        pub fn trials_out(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.options.trials_out = Some(path.into());
            self
        }
    };
    (@vocabulary) => {
        /// The words for the remedies in errors and warnings.
        pub fn vocabulary(mut self, vocabulary: $crate::text::Vocabulary) -> Self {
            self.options.vocabulary = vocabulary;
            self
        }
    };
}
pub(super) use setters;
