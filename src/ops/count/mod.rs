//! Exact counts, and lists of all solutions.

mod counted;
mod invocation;
pub(super) mod run;
pub(super) mod saved;
mod shard;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::event::{Event, Observer};
use super::problem_request::ProblemRequest;
use super::set_up::{check_symmetries, set_up};
use super::stored;
use super::warning::Warning;
use crate::figure::{Class, Problem};
use crate::methods::search::Counter;
use crate::methods::{self, Origin, Prepared, Proof};
use crate::ops::settings::{Settings, setters};
use crate::run::{OrderedPool, Stop, allowed_threads, thread_pool};
use crate::sampler::Simd;
use crate::store::Store;
use crate::text::words::{capitalised, counted, rough_duration};
use crate::text::{Remedy, message};
use crate::{Cancel, Error, RawError};
pub(crate) use counted::CountProgress;
pub use counted::Counted;
use invocation::Invocation;
use saved::SavedCount;
pub use shard::Shard;

/// A count that is predicted to take this many seconds gets a warning.
const LONG: f64 = 3600.0;

/// One that is predicted to take this many is refused, unless it has a time limit or is in shards.
/// So is one that would take `MAX_THREADS_FOR_HOPE` threads as long.
const HOPELESS: f64 = 365.25 * 86_400.0;
const MAX_THREADS_FOR_HOPE: usize = 64;

/// A prediction gives up once it has reached this many CPU seconds.
const MAX_PREDICTION: f64 = 1e9 * HOPELESS;

/// An exact count, by a complete search that uses the problem's symmetries.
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
    shard: Option<Shard>,
    settings: Settings,
}

impl Count {
    /// Counts a class of squares up to order 16, or a figure, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Self { problem: ProblemRequest::of(problem), ..Self::default() }
    }

    /// Continues the last count in a run directory, with the shards of it that are there.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Self { problem: ProblemRequest::resuming(), ..Self::default() }.directory(directory)
    }

    /// Whether the last job in a run directory was a count, and not an estimate.
    pub fn was_last_in(directory: impl AsRef<Path>) -> bool {
        let last_job = |store: Store| {
            let problem = ProblemRequest::default().resolve(&store).ok()?;
            Some(Origin::of(&store.stored_run(&problem.key())?.jobs.last()?.workload, &problem))
        };
        Store::open(directory.as_ref(), &[0]).ok().and_then(last_job) == Some(Origin::Count)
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

    setters!(
        /// Without that or a shard, a count of years is refused.
        time,
        threads,
        simd,
        directory,
        vocabulary,
    );

    /// Counts only one share of the parts. [`Report`](crate::Report) adds the shards up.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.shard = Some(shard);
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
        let counted =
            self.count(cancel, &mut Observer::new(&mut observe, self.settings.vocabulary));
        counted.map_err(|error| error.worded(self.settings.vocabulary))
    }

    /// The shards to count, and the saved count that they continue, if any part of that is
    /// finished.
    fn work_to_do(&self, saved: Vec<SavedCount>) -> (Vec<Shard>, Option<SavedCount>) {
        let last = saved.last().filter(|_| self.problem.resumes && self.shard.is_none());
        let mut shards = Vec::from_iter(last.into_iter().flat_map(SavedCount::shards));
        if shards.is_empty() {
            shards.push(self.shard.unwrap_or(Shard { number: 0, of: 1 }));
        }
        let alike = saved.into_iter().filter(|count| count.id.shards == shards[0].of);
        let furthest = SavedCount::furthest(alike).filter(|count| count.share_done() > 0.0);
        (shards, furthest)
    }

    fn count(&self, cancel: &Cancel, observer: &mut Observer<'_>) -> Result<Counted, RawError> {
        let began = Instant::now();
        let (problem, mut store, threads) = self.open(cancel)?;
        let all_saved = |store: &Store| {
            store
                .stored_run(&problem.key())
                .map(|run| SavedCount::all(&problem, run))
                .unwrap_or_default()
        };
        let (shards, saved) = self.work_to_do(all_saved(&store));
        let share_left = match &saved {
            Some(saved) => {
                shards.iter().map(|&shard| saved.parts_left(shard) as f64).sum::<f64>()
                    / saved.parts as f64
            }
            None => shards.len() as f64 / shards[0].of as f64,
        };
        let may_take_years = self.settings.stops.seconds.is_some() || shards[0].of > 1;
        let prepared =
            self.prepare(&problem, may_take_years, threads, observer, |simd, interrupt| {
                let as_in_0_2_0 = saved.as_ref().is_some_and(SavedCount::is_of_0_2_0);
                Ok(methods::counter(&problem, as_in_0_2_0, simd, interrupt)?.map(|counter| {
                    let cpu_seconds = share_left * counter.predicted_seconds(MAX_PREDICTION);
                    if may_take_years || !is_hopeless(cpu_seconds, threads.threads) {
                        // Cutting the tree can take seconds too.
                        counter.parts();
                    }
                    (counter, cpu_seconds)
                }))
            });
        let counter = match prepared? {
            Ok(counter) => counter,
            Err(result) => return Ok(Counted::new(problem, result)),
        };

        let mut count = saved.unwrap_or_else(|| SavedCount::new(&problem, &*counter, shards[0].of));
        let matches = if share_left > 0.0 { count.matches(&*counter, threads)? } else { Ok(true) };
        let ran = match matches {
            Ok(true) => {
                // If the threads cannot start, nothing has been written yet.
                drop(thread_pool(threads.threads)?);
                store.create()?;
                let (problem, counter, shards) = (&problem, &*counter, &shards[..]);
                Invocation { problem, counter, shards, store: &mut store, observer, began }
                    .run(&mut count, threads)
            }
            Ok(false) => return Err(other_partition(&count, store.path())),
            Err(stop) => Ok(Some(stop)),
        };
        // Other processes may have finished further shards meanwhile.
        let in_store = all_saved(&store).into_iter().find(|other| other.name == count.name);
        let count =
            SavedCount::furthest(in_store.into_iter().chain([count])).expect("at least one");
        let stop = ran.as_ref().map_or(Stop::Failure, |stop| stop.unwrap_or(Stop::Trials));
        let result = count.proof(&problem)?.ok_or(stop);
        let estimate = result.is_err().then(|| count.estimate(&problem));
        let mut counted = Counted::new(problem, result);
        (counted.progress, counted.estimate) = (Some(count.progress()), estimate);
        counted.failures =
            store.faults().chain(ran.err()).map(|e| e.worded(self.settings.vocabulary)).collect();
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
        let observer = &mut Observer::new(&mut observe, self.settings.vocabulary);
        self.list_all(cancel, observer, &mut take)
            .map_err(|error| error.worded(self.settings.vocabulary))
    }

    fn list_all(
        &self,
        cancel: &Cancel,
        observer: &mut Observer<'_>,
        take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Counted, RawError> {
        let (problem, _, threads) = self.open(cancel)?;
        if self.shard.is_some() {
            return Err(RawError::input("a list cannot be cut into shards: leave the shard out"));
        }
        let prepared = self.prepare(
            &problem,
            self.settings.stops.seconds.is_some(),
            threads,
            observer,
            |simd, interrupt| {
                Ok(Counter::for_listing(&problem, simd, interrupt)?.map(|counter| {
                    let cpu_seconds = counter.predicted_seconds(true, MAX_PREDICTION);
                    if self.settings.stops.seconds.is_some()
                        || !is_hopeless(cpu_seconds, threads.threads)
                    {
                        counter.subtrees();
                    }
                    (counter, cpu_seconds)
                }))
            },
        );
        let counter = match prepared? {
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
        self.settings.check()?;
        let deadline = self.settings.stops.deadline(Instant::now());
        let store = self.problem.open(
            self.settings.directory.as_deref(),
            self.shard.map(|shard| shard.number).as_slice(),
        )?;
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
            OrderedPool {
                threads: allowed_threads(self.settings.machine.threads)?,
                deadline,
                cancel,
            },
        ))
    }

    /// Makes a counter with its predicted CPU time, unless a proof or a stop comes first, and
    /// checks that it can finish.
    fn prepare<C: Send>(
        &self,
        problem: &Problem,
        may_take_years: bool,
        threads: OrderedPool<'_>,
        observer: &mut Observer<'_>,
        make: impl FnOnce(Simd, &Cancel) -> Result<Prepared<(C, f64)>, RawError> + Send,
    ) -> Result<Result<C, Result<Proof, Stop>>, RawError> {
        let simd = self.settings.machine.simd.resolve()?;
        check_symmetries(problem, threads.deadline, threads.cancel, observer)?;
        let prepared =
            set_up(threads.deadline, threads.cancel, observer, |interrupt| make(simd, interrupt));
        Ok(match prepared? {
            Ok(Prepared::Ready((counter, cpu_seconds))) => {
                check_time(cpu_seconds, threads.threads, may_take_years, observer)?;
                Ok(counter)
            }
            Ok(Prepared::Proven(proof)) => Err(Ok(proof)),
            Err(stop) => {
                observer.warn(Warning::SetUpUnfinished);
                Err(Err(stop))
            }
        })
    }
}

fn is_hopeless(cpu_seconds: f64, threads: usize) -> bool {
    cpu_seconds / threads.min(MAX_THREADS_FOR_HOPE) as f64 > HOPELESS
}

fn check_time(
    cpu_seconds: f64,
    threads: usize,
    may_take_years: bool,
    observer: &mut Observer<'_>,
) -> Result<(), RawError> {
    let seconds = cpu_seconds / threads as f64;
    let about = if cpu_seconds > MAX_PREDICTION { "over" } else { "about" };
    let prediction = format!(
        "the count is predicted to take {about} {} on {}",
        rough_duration(seconds.min(MAX_PREDICTION)),
        counted(threads, "thread")
    );
    if !may_take_years && is_hopeless(cpu_seconds, threads) {
        return Err(RawError::input(message!(
            "{prediction}: get an estimate with ",
            Remedy::Estimate,
            ", share it out with ",
            Remedy::Shard,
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

fn other_partition(count: &SavedCount, directory: &Path) -> RawError {
    RawError::input(format!(
        "the count in {} was cut into other parts than this release cuts it into, so going on would \
         give a wrong total: finish it with magicount {}, or start again in another directory",
        directory.display(),
        count.release().escape_debug()
    ))
}
