//! Exact counts, and lists of all solutions.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::estimate::invocation::Invocation;
use super::estimate::request::{self, Request};
use super::event::Observer;
use super::warning::Warning;
use super::{Event, stored};
use crate::figure::Problem;
use crate::methods::search::Counter;
use crate::methods::{Machine, Prepared, Proof, count_name};
use crate::run::{Ordered, RuleSource, Stop, StoppingRule, Stops, allowed_threads};
use crate::sampler::{Cancel, Simd};
use crate::store::Store;
use crate::text::words::{capitalised, counted, rough_duration};
use crate::text::{Remedy, Vocabulary, message};
use crate::{Error, RawError};

/// A count that is predicted to take longer than the first of these gets a warning, and one longer
/// than the second is refused unless it has a time limit.
const LONG: f64 = 3600.0;
const HOPELESS: f64 = 365.25 * 86_400.0;

/// A count has one stream, which is stored under this seed.
const SEED: u64 = 0;

/// An exact count, by a complete search that uses the symmetries of the equations.
///
/// ```
/// use magicount::{Class, Count, Problem};
///
/// let counted = Count::new(Problem::squares(4, Class::Magic)).run()?;
/// assert_eq!((counted.count(), counted.arrangements()), (Some("880"), Some("7040")));
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Count {
    pub(crate) request: Request,
    pub(crate) machine: Machine,
    pub(crate) time: Option<Duration>,
    pub(crate) directory: Option<PathBuf>,
    pub(crate) vocabulary: Vocabulary,
}

/// The result of a [`Count`].
#[derive(Clone, Debug)]
pub struct Counted {
    pub(crate) problem: Problem,
    /// The count and the arrangements.
    digits: Option<[String; 2]>,
    pub(crate) reason: Option<&'static str>,
    pub(crate) stop: Stop,
    /// The finished subtrees and all of them, where they were searched as such.
    pub(crate) subtrees: Option<[u64; 2]>,
    pub(crate) cpu_seconds: Option<f64>,
    pub(crate) failures: Vec<Error>,
}

impl Counted {
    fn new(problem: Problem, result: Result<Proof, Stop>) -> Self {
        let proof = result.as_ref().ok();
        Self {
            problem,
            digits: proof.map(|proof| [&proof.count, &proof.arrangements].map(ToString::to_string)),
            reason: proof.map(|proof| proof.reason),
            stop: result.err().unwrap_or(Stop::Proof),
            subtrees: None,
            cpu_seconds: None,
            failures: Vec::new(),
        }
    }

    /// The count up to the problem's symmetries, in decimal digits, unless it was cut short.
    pub fn count(&self) -> Option<&str> {
        self.digits.as_ref().map(|digits| &*digits[0])
    }

    /// The number of solutions with no symmetry divided out, likewise.
    pub fn arrangements(&self) -> Option<&str> {
        self.digits.as_ref().map(|digits| &*digits[1])
    }

    /// [`Stop::Proof`], or what cut the count short.
    pub fn stopped_by(&self) -> Stop {
        self.stop
    }

    /// Damaged files, and any failure of the disk.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }
}

impl Count {
    /// Counts a class of squares up to order 16, or a figure, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Self::asking(Request { problem: Some(problem), ..Request::default() })
    }

    /// Continues the count in a run directory.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Self::asking(Request { resumes: true, ..Request::default() }).directory(directory)
    }

    pub(crate) fn asking(request: Request) -> Self {
        Self {
            request,
            machine: Machine::default(),
            time: None,
            directory: None,
            vocabulary: Vocabulary::default(),
        }
    }

    /// Whether the last job in a directory was a count.
    pub(crate) fn was_last_in(directory: &std::path::Path) -> bool {
        Store::open(directory, &[SEED]).is_ok_and(|store| {
            let problem = Request::default().problem(&store);
            problem.is_ok_and(|problem| request::last_job_was_a_count(&store, &problem))
        })
    }

    /// Gives up after this much wall time. Without it, a count that would take years is refused.
    pub fn time(mut self, time: Duration) -> Self {
        self.time = Some(time);
        self
    }

    /// The number of threads.
    pub fn threads(mut self, threads: usize) -> Self {
        self.machine.threads = Some(threads);
        self
    }

    /// The SIMD level. [`Simd::Scalar`] is the plain search, with no bit sets.
    pub fn simd(mut self, simd: Simd) -> Self {
        self.machine.simd = simd;
        self
    }

    /// Keeps the finished subtrees in a directory, and goes on from what is there.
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
    /// finished subtree.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Counted, Error> {
        let counted = self.count(cancel, Observer::new(&mut observe, self.vocabulary));
        counted.map_err(|error| error.worded(self.vocabulary))
    }

    fn count(&self, cancel: &Cancel, mut observer: Observer<'_>) -> Result<Counted, RawError> {
        let began = Instant::now();
        let (problem, mut store, threads) = self.open()?;
        let counter = match Counter::new(&problem, self.machine.simd.resolve()?)? {
            Prepared::Ready(counter) => counter,
            Prepared::Proven(proof) => return Ok(Counted::new(problem, Ok(proof))),
        };
        let (name, key) = (count_name(&problem), problem.key());
        let finished = store.ledger(&key).head(&name, SEED).map_or(0, |head| head.trials());
        let left =
            if finished == 0 { 1.0 } else { 1.0 - finished as f64 / counter.subtrees() as f64 };
        self.check_time(
            left * counter.predicted_seconds(false, 1e9 * HOPELESS),
            threads,
            &mut observer,
        )?;

        let seconds = self.time.map(|time| time.as_secs_f64());
        let stops = Stops { trials: Some(counter.subtrees()), seconds, precision: None }.check()?;
        store.create()?;
        let rule = StoppingRule { stops, source: RuleSource::Given };
        let invocation =
            Invocation::new(&problem, name.clone(), &[SEED], rule, &mut store, began, observer);
        let outcome = invocation.run(&counter, threads, cancel);

        let work =
            store.ledger(&key).head(&name, SEED).map(|head| head.work.clone()).unwrap_or_default();
        let is_whole = work.tally.trials == counter.subtrees();
        let proof =
            is_whole.then(|| Proof::by_search(work.tally.whole_sum(), &problem)).transpose()?;
        Ok(Counted {
            subtrees: Some([work.tally.trials, counter.subtrees()]),
            cpu_seconds: Some(work.cpu_seconds),
            failures: outcome.failures,
            ..Counted::new(problem, proof.ok_or(outcome.stop))
        })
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
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let (problem, _, threads) = self.open()?;
        let counter = match Counter::for_listing(&problem, self.machine.simd.resolve()?)? {
            Prepared::Ready(counter) => counter,
            Prepared::Proven(proof) => return Ok(Counted::new(problem, Ok(proof))),
        };
        self.check_time(counter.predicted_seconds(true, 1e9 * HOPELESS), threads, observer)?;
        let (mut listed, mut has_broken_off) = (0u64, false);
        let stop = Ordered { threads, deadline, cancel }.run(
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

    fn open(&self) -> Result<(Problem, Store, usize), RawError> {
        let store = self.request.open(self.directory.as_deref(), &[])?;
        let problem = self.request.problem(&store)?;
        if problem.order() == Some(0) {
            return Err(RawError::input(
                "there is no square of order 0: choose an order from 1 up",
            ));
        }
        stored::admit(&store, &problem)?;
        Ok((problem, store, allowed_threads(self.machine.threads)?))
    }

    fn check_time(
        &self,
        cpu_seconds: f64,
        threads: usize,
        observer: &mut Observer<'_>,
    ) -> Result<(), RawError> {
        let seconds = cpu_seconds / threads as f64;
        let about = if cpu_seconds > 1e9 * HOPELESS { "over" } else { "about" };
        let prediction = format!(
            "the count is predicted to take {about} {} on {}",
            rough_duration(seconds.min(1e9 * HOPELESS)),
            counted(threads, "thread")
        );
        if seconds > HOPELESS && self.time.is_none() {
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
