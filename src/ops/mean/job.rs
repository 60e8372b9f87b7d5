//! The settings of a run of means.

use std::ops::ControlFlow;

use super::batch::Batch;
use super::means::Means;
use super::run::{Evaluation, MeanRun};
use crate::figure::Problem;
use crate::methods::{Method, Spec};
use crate::ops::drawing;
use crate::ops::driver::{Driver, SetUp};
use crate::ops::event::Event;
use crate::ops::settings::{Settings, setters};
use crate::ops::warning::Warning;
use crate::run::{Stops, allowed_threads};
use crate::sampler::Device;
use crate::sampler::rng::fresh_seed;
use crate::{Cancel, Error, RawError};

/// Each waiting block of trials holds a mean of every function, which then takes up to 80 MB.
const MAX_FUNCTIONS: usize = 10_000;

/// Estimates the mean of a function over all squares, or over all solutions of a figure.
///
/// The function is given a solution's values, in the order of [`Problem::cell_names`]. Rotations
/// and reflections of a square are different solutions here, so it need not be symmetric. With no
/// stop the run takes ten seconds. The same seeds and trials give the same digits on any machine.
///
/// ```
/// use magicount::{Class, Mean, Problem};
///
/// let has_odd_corners = |square: &[i64]| [0, 5, 30, 35].iter().all(|&cell| square[cell] % 2 == 1);
/// let mean = Mean::new(Problem::squares(6, Class::Magic)).seeds([1]).trials(500);
/// let share = mean.run(has_odd_corners)?.estimates()[0];
/// assert!(share.is_reliable() && (0.04..0.07).contains(&share.mean.unwrap()));
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Mean {
    pub(super) problem: Problem,
    method: Option<Method>,
    pub(super) settings: Settings,
}

impl Mean {
    /// Means over the solutions of a problem, from a fresh seed, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Self { problem, method: None, settings: Settings::default() }
    }

    /// [`Method::Lines`], [`Method::Lifting`] or [`Method::Search`]. The default is that of an
    /// estimate, wherever that is one of these.
    pub fn method(mut self, method: Method) -> Self {
        self.method = Some(method);
        self
    }

    setters!(
        seeds,
        trials,
        time,
        /// Every mean must have one. A mean that is truly zero never does, so give such a run
        /// another stop too.
        precision,
        threads,
        simd,
        vocabulary,
    );

    /// Estimates the mean of one function, which may return a number or a `bool`. It is called on
    /// every thread. A NaN, or a value beyond ±1e300, is an error.
    pub fn run<T: Into<f64>>(&self, function: impl Fn(&[i64]) -> T + Sync) -> Result<Means, Error> {
        self.run_many(1, |solution, values| values[0] = function(solution).into())
    }

    /// Estimates the means of up to 10,000 functions from the same solutions. `evaluate` is given a
    /// zero for each of them, and sets it to that function's value.
    pub fn run_many(
        &self,
        functions: usize,
        evaluate: impl Fn(&[i64], &mut [f64]) + Sync,
    ) -> Result<Means, Error> {
        self.run_with(&Cancel::new(), |_| {}, functions, evaluate)
    }

    /// The same, until a stop or until cancelled. The progress that `observe` is told of has the
    /// estimate of the count.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        functions: usize,
        evaluate: impl Fn(&[i64], &mut [f64]) + Sync,
    ) -> Result<Means, Error> {
        self.estimate(cancel, &mut observe, functions, Evaluation::OnEachThread(&evaluate))
    }

    /// Hands the weighted solutions to `evaluate` in batches, in order and on the calling thread,
    /// while the other threads make the next ones.
    ///
    /// It returns the value of each function for the first solution, then those for the second, and
    /// so on. Or it breaks off, which cancels the run. A caller who wants only the solutions gives
    /// 0 functions. The digits are those of [`Self::run_with`].
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// use magicount::{Cancel, Class, Mean, Problem};
    ///
    /// let mean = Mean::new(Problem::squares(7, Class::Magic)).seeds([1]).trials(300);
    /// let centre = mean.run_batches(&Cancel::new(), |_| {}, 1, |batch| {
    ///     ControlFlow::Continue(batch.cells.chunks(49).map(|square| square[24] as f64).collect())
    /// })?;
    /// assert!((centre.estimates()[0].mean.unwrap() - 25.0).abs() < 0.5);
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn run_batches(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        functions: usize,
        mut evaluate: impl FnMut(Batch) -> ControlFlow<(), Vec<f64>>,
    ) -> Result<Means, Error> {
        self.estimate(cancel, &mut observe, functions, Evaluation::InBatches(&mut evaluate))
    }

    pub(super) fn estimate(
        &self,
        cancel: &Cancel,
        observe: &mut dyn FnMut(Event<'_>),
        functions: usize,
        evaluation: Evaluation<'_>,
    ) -> Result<Means, Error> {
        self.try_estimate(Driver::new(&self.settings, cancel, observe), functions, evaluation)
            .map_err(|error| error.worded(self.settings.vocabulary))
    }

    fn try_estimate(
        &self,
        mut driver: Driver<'_>,
        functions: usize,
        evaluation: Evaluation<'_>,
    ) -> Result<Means, RawError> {
        let problem = &self.problem;
        driver.stops = self.settings.stops.if_any().unwrap_or(Stops::DEFAULT).check()?;
        let threads = allowed_threads(self.settings.machine.threads)?;
        self.settings.check()?;
        drawing::check_order(problem, self.method)?;
        if functions > MAX_FUNCTIONS {
            return Err(RawError::input(format!(
                "a run takes at most {MAX_FUNCTIONS} functions: use fewer"
            )));
        }
        let mut seeds = self.settings.seeds.clone();
        if seeds.is_empty() {
            seeds.push(fresh_seed());
        }
        let method = self.method.unwrap_or_else(|| drawing::default_for_means(problem));
        let spec = Spec::new(problem.clone(), method, Device::Cpu);

        driver.check_symmetries(problem)?;
        let sampler =
            driver.set_up(|interrupt| spec.solution_sampler(&self.settings.machine, interrupt))?;
        let mut run = MeanRun::new(&spec, seeds, functions, evaluation);
        let stop = match sampler {
            SetUp::Ready(sampler) => run.run(&*sampler, threads, &mut driver)?,
            SetUp::Proven(proof) => return Err(proof.refusal(problem)),
            SetUp::Stopped(stop) => {
                driver.observer.warn(Warning::SetUpUnfinished);
                stop
            }
        };
        Ok(run.finish(stop, driver.observer))
    }
}
