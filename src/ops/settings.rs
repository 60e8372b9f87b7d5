//! The settings that the builders have in common.

use std::path::PathBuf;

use crate::Error;
use crate::methods::Machine;
use crate::run::Stops;
use crate::store::Task;
use crate::text::Vocabulary;

pub(crate) const MAX_SEEDS: usize = 200_000;

/// Each builder has these, and offers those that apply to it through [`setters!`].
#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    /// Sorted, and each once, unless there are too many.
    pub seeds: Vec<u64>,
    pub stops: Stops,
    pub machine: Machine,
    pub directory: Option<PathBuf>,
    pub trials_out: Option<PathBuf>,
    pub vocabulary: Vocabulary,
    /// The last attempt at the task that this job goes on with.
    pub resumes: Option<Box<Task>>,
}

impl Settings {
    /// The stops, without the time that earlier attempts have used.
    pub fn stops_left(&self) -> Stops {
        let used = self.resumes.as_ref().map_or(0.0, |task| task.seconds);
        Stops { seconds: self.stops.seconds.map(|seconds| (seconds - used).max(0.0)), ..self.stops }
    }

    pub fn set_seeds(&mut self, seeds: impl IntoIterator<Item = u64>) {
        self.seeds = seeds.into_iter().take(MAX_SEEDS + 1).collect();
        if self.seeds.len() <= MAX_SEEDS {
            self.seeds.sort_unstable();
            self.seeds.dedup();
        }
    }

    /// Refuses too many seeds, and a stop that makes no sense.
    pub fn check(&self) -> Result<(), Error> {
        if self.seeds.len() > MAX_SEEDS {
            let message = format!("a run takes at most {MAX_SEEDS} seeds: use fewer");
            return Err(Error::input(message));
        }
        self.stops.check().map(drop)
    }
}

/// Gives a builder with a field `settings` the named setters. A comment before a name adds to that
/// setter's own.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => { $(setters!(@$name $(#[$doc])*);)* };
    (@seeds $(#[$doc:meta])*) => {
        /// The seeds to run. Their order changes nothing.
        $(#[$doc])*
        pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
            self.settings.set_seeds(seeds);
            self
        }
    };
    (@trials $(#[$doc:meta])*) => {
        /// Stops when each seed has this many trials in all.
        $(#[$doc])*
        pub fn trials(mut self, trials: u64) -> Self {
            self.settings.stops.trials = Some(trials);
            self
        }
    };
    (@time $(#[$doc:meta])*) => {
        /// Stops after this much wall time.
        $(#[$doc])*
        pub fn time(mut self, time: std::time::Duration) -> Self {
            self.settings.stops.seconds = Some(time.as_secs_f64());
            self
        }
    };
    (@precision $(#[$doc:meta])*) => {
        /// Stops when a reliable relative standard error is this small.
        $(#[$doc])*
        pub fn precision(mut self, relative_error: f64) -> Self {
            self.settings.stops.precision = Some(relative_error);
            self
        }
    };
    (@threads) => {
        /// The number of threads. It changes only the speed.
        pub fn threads(mut self, threads: usize) -> Self {
            self.settings.machine.threads = Some(threads);
            self
        }
    };
    (@simd) => {
        /// The SIMD level. It changes only the speed.
        pub fn simd(mut self, simd: $crate::sampler::Simd) -> Self {
            self.settings.machine.simd = simd;
            self
        }
    };
    (@filler $(#[$doc:meta])*) => {
        /// The filler of the cell method. It changes only the speed.
        $(#[$doc])*
        pub fn filler(mut self, filler: $crate::methods::Filler) -> Self {
            self.settings.machine.filler = Some(filler);
            self
        }
    };
    (@adapter) => {
        /// Chooses among several GPUs, by number or by part of the name.
        pub fn adapter(mut self, adapter: impl Into<String>) -> Self {
            self.settings.machine.adapter = Some(adapter.into());
            self
        }
    };
    (@directory) => {
        /// Saves the work in a directory, and goes on from what is there.
        pub fn directory(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.settings.directory = Some(path.into());
            self
        }
    };
    (@trials_out $(#[$doc:meta])*) => {
        /// Writes a row for each hit to this CSV file.
        $(#[$doc])*
        pub fn trials_out(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.settings.trials_out = Some(path.into());
            self
        }
    };
    (@vocabulary) => {
        /// The words for the remedies in errors and warnings.
        pub fn vocabulary(mut self, vocabulary: $crate::text::Vocabulary) -> Self {
            self.settings.vocabulary = vocabulary;
            self
        }
    };
}
pub(super) use setters;
