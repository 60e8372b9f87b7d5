//! Exact counts, and lists of all solutions.

mod counted;
mod invocation;
pub(super) mod run;
pub(super) mod saved;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::event::{Event, Observer};
use super::problem_request::ProblemRequest;
use super::set_up::{check_symmetries, set_up};
use super::stored;
use super::warning::Warning;
use crate::figure::{Class, Problem};
use crate::methods::search::Counter;
use crate::methods::{Origin, Prepared, Proof};
use crate::run::{OrderedPool, Stop, Stops, allowed_threads, thread_pool};
use crate::sampler::Simd;
use crate::store::Store;
use crate::text::words::{capitalised, counted, rough_duration};
use crate::text::{Remedy, Vocabulary, message};
use crate::{Cancel, Error, RawError};
pub(crate) use counted::CountProgress;
pub use counted::Counted;
use invocation::Invocation;
use saved::{SHARD, SavedCount};

/// A count that is predicted to take this many seconds gets a warning.
const LONG: f64 = 3600.0;

/// One that is predicted to take this many is refused, unless it has a time limit.
const HOPELESS: f64 = 365.25 * 86_400.0;

/// A prediction gives up once it has reached this many CPU seconds.
const MAX_PREDICTION: f64 = 1e9 * HOPELESS;

/// An exact count, by a complete search that uses the symmetries of the equations.
///
/// ```
/// use magicount::{Class, Count, Problem};
///
/// let counted = Count::new(Problem::squares(4, Class::Magic)).run()?;
/// assert_eq!((counted.count(), counted.arrangements()), (Some("880"), Some("7040")));
/// # Ok::<(), magicount::Error>(())
/// ```
///
/// The default count takes its problem from its run directory, as [`Job`](crate::Job)'s does.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Count {
    problem: ProblemRequest,
    threads: Option<usize>,
    simd: Simd,
    time: Option<Duration>,
    directory: Option<PathBuf>,
    vocabulary: Vocabulary,
}

#[derive(Clone, Copy)]
enum Purpose {
    Count { share_left: f64 },
    List,
}

impl Count {
    /// Counts a class of squares up to order 16, or a figure, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Self { problem: ProblemRequest::of(problem), ..Self::default() }
    }

    /// Continues the count in a run directory.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Self { problem: ProblemRequest::resuming(), ..Self::default() }.directory(directory)
    }

    /// Whether the last job in a run directory was a count, and not an estimate.
    pub fn was_last_in(directory: impl AsRef<Path>) -> bool {
        let last_job = |store: Store| {
            let problem = ProblemRequest::default().resolve(&store).ok()?;
            Some(Origin::of(&store.stored_run(&problem.key())?.jobs.last()?.sampler, &problem))
        };
        Store::open(directory.as_ref(), &[SHARD]).ok().and_then(last_job) == Some(Origin::Count)
    }

    /// Counts the squares of this order.
    pub fn order(mut self, order: usize) -> Self {
        self.problem.order = Some(order);
        self
    }

    /// Counts the squares of this class.
    pub fn class(mut self, class: Class) -> Self {
        self.problem.class = Some(class);
        self
    }

    /// Gives up after this much wall time. Without it, a count that would take years is refused.
    pub fn time(mut self, time: Duration) -> Self {
        self.time = Some(time);
        self
    }

    /// The number of threads.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// The SIMD level. [`Simd::Scalar`] is the plain search, with no bit sets.
    pub fn simd(mut self, simd: Simd) -> Self {
        self.simd = simd;
        self
    }

    /// Keeps the finished parts in a directory, and goes on from what is there.
    pub fn directory(mut self, path: impl Into<PathBuf>) -> Self {
        self.directory = Some(path.into());
        self
    }

    /// The words for the remedies in errors and warnings.
    pub fn vocabulary(mut self, vocabulary: Vocabulary) -> Self {
        self.vocabulary = vocabulary;
        self
    }

    /// Counts to the end or to the time limit.
    pub fn run(&self) -> Result<Counted, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Counts until cancelled too, and tells `observe` how it goes. In its summaries a trial is a
    /// finished part.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Counted, Error> {
        let counted = self.count(cancel, &mut Observer::new(&mut observe, self.vocabulary));
        counted.map_err(|error| error.worded(self.vocabulary))
    }

    fn count(&self, cancel: &Cancel, observer: &mut Observer<'_>) -> Result<Counted, RawError> {
        let began = Instant::now();
        let (problem, mut store, threads) = self.open(cancel)?;
        let saved =
            store.stored_run(&problem.key()).and_then(|all| SavedCount::furthest(&problem, all));
        let saved = saved.filter(|saved| saved.share_done() > 0.0);
        let share_left = 1.0 - saved.as_ref().map_or(0.0, SavedCount::share_done);
        let counter =
            match self.prepare(&problem, Purpose::Count { share_left }, threads, observer)? {
                Ok(counter) => counter,
                Err(result) => return Ok(Counted::new(problem, result)),
            };

        let mut count = saved.unwrap_or_else(|| SavedCount::new(&problem, &counter));
        let matches =
            if share_left > 0.0 { count.matches(&problem, &counter, threads)? } else { Ok(true) };
        let ran = match matches {
            Ok(true) => {
                // If the threads cannot start, nothing has been written yet.
                drop(thread_pool(threads.threads)?);
                store.create()?;
                Invocation {
                    problem: &problem,
                    counter: &counter,
                    store: &mut store,
                    observer,
                    began,
                }
                .run(&mut count, threads)
            }
            Ok(false) => return Err(other_partition(&count, store.path())),
            Err(stop) => Ok(Some(stop)),
        };
        let stop = ran.as_ref().ok().copied().flatten().unwrap_or(Stop::Failure);
        let result = count.proof(&problem)?.ok_or(stop);
        let mut counted = Counted::new(problem, result);
        counted.progress = Some(count.progress());
        counted.failures =
            store.faults().chain(ran.err()).map(|e| e.worded(self.vocabulary)).collect();
        Ok(counted)
    }

    /// Hands each solution to `take`, in an order that the threads do not change, until that breaks
    /// off: one of each square's eight images, or every solution of a figure. The values are in the
    /// order of [`Problem::cell_names`]. Nothing is kept in a directory.
    pub fn list(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        mut take: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Counted, Error> {
        let observer = &mut Observer::new(&mut observe, self.vocabulary);
        self.list_all(cancel, observer, &mut take).map_err(|error| error.worded(self.vocabulary))
    }

    fn list_all(
        &self,
        cancel: &Cancel,
        observer: &mut Observer<'_>,
        take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Counted, RawError> {
        let (problem, _, threads) = self.open(cancel)?;
        let counter = match self.prepare(&problem, Purpose::List, threads, observer)? {
            Ok(counter) => counter,
            Err(result) => return Ok(Counted::new(problem, result)),
        };
        let (mut listed, mut has_broken_off) = (0u64, false);
        let stop = threads.run(
            0..counter.subtrees(),
            |interrupt| counter.lister(interrupt),
            |solution: Vec<i64>| {
                listed += 1;
                let flow = take(&solution);
                has_broken_off = flow.is_break();
                flow
            },
        )?;
        let result = match stop.or(has_broken_off.then_some(Stop::Cancelled)) {
            Some(stop) => Err(stop),
            None => Ok(Proof::by_search(counter.multiplicity() * listed, &problem)?),
        };
        Ok(Counted::new(problem, result))
    }

    fn open<'a>(&self, cancel: &'a Cancel) -> Result<(Problem, Store, OrderedPool<'a>), RawError> {
        Stops { seconds: self.time.map(|time| time.as_secs_f64()), ..Stops::default() }.check()?;
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let store = self.problem.open(self.directory.as_deref(), &[])?;
        let problem = self.problem.resolve(&store)?;
        if problem.order() == Some(0) {
            return Err(RawError::input(
                "there is no square of order 0: choose an order from 1 up",
            ));
        }
        stored::check_problem(&store, &problem)?;
        Ok((
            problem,
            store,
            OrderedPool { threads: allowed_threads(self.threads)?, deadline, cancel },
        ))
    }

    /// Makes the counter, unless a proof or a stop comes first, and checks that it can finish.
    fn prepare(
        &self,
        problem: &Problem,
        purpose: Purpose,
        threads: OrderedPool<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Result<Counter, Result<Proof, Stop>>, RawError> {
        let simd = self.simd.resolve()?;
        check_symmetries(problem, threads.deadline, threads.cancel, observer)?;
        let prepared = set_up(threads.deadline, threads.cancel, observer, |interrupt| {
            let (counter, share_left, is_listing) = match purpose {
                Purpose::Count { share_left } => {
                    (Counter::new(problem, simd, interrupt)?, share_left, false)
                }
                Purpose::List => (Counter::for_listing(problem, simd, interrupt)?, 1.0, true),
            };
            Ok(counter.map(|counter| {
                let cpu_seconds =
                    share_left * counter.predicted_seconds(is_listing, MAX_PREDICTION);
                if !self.is_hopeless(cpu_seconds, threads.threads) {
                    // Cutting the tree can take seconds too.
                    counter.subtrees();
                }
                (counter, cpu_seconds)
            }))
        });
        Ok(match prepared? {
            Ok(Prepared::Ready((counter, cpu_seconds))) => {
                self.check_time(cpu_seconds, threads.threads, observer)?;
                Ok(counter)
            }
            Ok(Prepared::Proven(proof)) => Err(Ok(proof)),
            Err(stop) => {
                observer.warn(Warning::SetUpUnfinished);
                Err(Err(stop))
            }
        })
    }

    fn is_hopeless(&self, cpu_seconds: f64, threads: usize) -> bool {
        cpu_seconds / threads as f64 > HOPELESS && self.time.is_none()
    }

    fn check_time(
        &self,
        cpu_seconds: f64,
        threads: usize,
        observer: &mut Observer<'_>,
    ) -> Result<(), RawError> {
        let seconds = cpu_seconds / threads as f64;
        let about = if cpu_seconds > MAX_PREDICTION { "over" } else { "about" };
        let prediction = format!(
            "the count is predicted to take {about} {} on {}",
            rough_duration(seconds.min(MAX_PREDICTION)),
            counted(threads, "thread")
        );
        if self.is_hopeless(cpu_seconds, threads) {
            return Err(RawError::input(message!(
                "{prediction}: get an estimate with ",
                Remedy::Estimate,
                ", or set ",
                Remedy::CountTime,
                " to try all the same"
            )));
        }
        if seconds > LONG {
            observer.warn(Warning::SlowCount { prediction: &prediction });
        } else if seconds > 10.0 {
            observer.note(format!("{}.", capitalised(&prediction)));
        }
        Ok(())
    }
}

fn other_partition(count: &SavedCount, directory: &Path) -> RawError {
    RawError::input(format!(
        "the count in {} was cut into other parts than this release cuts it into, so going on would \
         give a wrong total: finish it with magicount {}, or start again in another directory",
        directory.display(),
        count.release().escape_debug()
    ))
}
