//! Exact counts, and lists of all solutions.

mod counted;
mod parts;
mod prediction;
mod run;
pub(super) mod saved;
mod shard;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::driver::Driver;
use super::event::Event;
use super::problem_request::ProblemRequest;
use super::settings::{Settings, setters};
use super::stored;
use crate::figure::{Class, Problem};
use crate::methods::CountName;
use crate::run::Stops;
use crate::store::Store;
use crate::{Cancel, Error};
pub(crate) use counted::CountProgress;
pub use counted::Counted;
pub use shard::Shard;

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
    /// In ascending order. With none, it is those of the saved count, or the whole.
    shards: Vec<Shard>,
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

    /// Goes on with a task's shards, which are the seeds of its settings.
    pub(super) fn resuming(
        problem: Problem,
        of: u64,
        mut settings: Settings,
    ) -> Result<Self, Error> {
        let shards = settings.seeds.iter().map(|&number| Shard::new(number, of));
        let shards =
            shards.collect::<Result<_, _>>().map_err(|error| Error::input(error.to_string()))?;
        settings.stops = Stops { seconds: settings.stops.seconds, ..Stops::default() };
        // A count is not finished when its time is, so it gets the same time again.
        if settings.stops_left().seconds == Some(0.0) {
            settings.resumes.iter_mut().for_each(|task| task.seconds = 0.0);
        }
        Ok(Self { shards, settings, ..Self::new(problem) })
    }

    /// Whether the last job in a run directory was a count, and not an estimate.
    pub fn was_last_in(directory: impl AsRef<Path>) -> bool {
        let last_count = |store: Store| {
            let problem = ProblemRequest::default().resolve(&store).ok()?;
            let jobs = &store.stored_run(&problem.key())?.jobs;
            CountName::parse(
                &jobs.iter().rfind(|job| !stored::is_mean(&job.workload))?.workload,
                &problem,
            )
        };
        Store::open(directory.as_ref(), &[0]).ok().and_then(last_count).is_some()
    }

    /// Whether a count would take under a CPU second. For a figure it is begun, to see how it goes.
    pub(crate) fn is_quick(problem: &Problem, cancel: &Cancel) -> bool {
        const TRY_FOR: Duration = Duration::from_millis(150);
        match problem.as_squares() {
            Some((order, Class::Magic | Class::SemiMagic)) => order <= 4,
            Some((order, _)) => order <= 5,
            None if cancel.is_cancelled() => false,
            None => Self::new(problem.clone())
                .threads(1)
                .time(TRY_FOR)
                .run_with(cancel, |_| {})
                .is_ok_and(|tried| {
                    let predicted = tried.progress.and_then(CountProgress::predicted_cpu_seconds);
                    tried.count().is_some() || predicted.is_some_and(|seconds| seconds < 1.0)
                }),
        }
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
        self.shards = vec![shard];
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
        let counted = self.count(&mut Driver::new(&self.settings, cancel, &mut observe));
        counted.map_err(|error| error.worded(self.settings.vocabulary))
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
        let listed =
            self.list_all(&mut Driver::new(&self.settings, cancel, &mut observe), &mut take);
        listed.map_err(|error| error.worded(self.settings.vocabulary))
    }
}
