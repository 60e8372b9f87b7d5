//! The settings of a run of means.

use std::fmt;
use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::batch::{Batch, BatchFunction};
use super::block::Condition;
use super::collector::Evaluation;
use super::run::{self, Question};
use crate::figure::Problem;
use crate::jobs::event::Event;
use crate::jobs::options::{Options, setters};
use crate::jobs::resolve;
use crate::jobs::resolve::solutions;
use crate::jobs::session::Session;
use crate::results::mean::{Kind, MAX_FUNCTIONS, Subject, functions_of_shares};
use crate::results::{Histogram, MeanResult, Means, Shares};
use crate::store::{Store, TaskKind};
use crate::{Cancel, Error};

#[derive(Clone)]
struct SharedCondition(Arc<AssertUnwindSafe<Box<Condition>>>);

impl fmt::Debug for SharedCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a function")
    }
}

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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mean {
    options: Options,
    condition: Option<SharedCondition>,
}

impl From<Options> for Mean {
    fn from(options: Options) -> Self {
        Self { options, condition: None }
    }
}

impl Mean {
    /// Means over the solutions of a problem, from a fresh seed, on every allowed core.
    /// [`Self::default`] takes the problem of its directory, or else the magic squares of order 6.
    pub fn new(problem: Problem) -> Self {
        Options::of(problem).into()
    }

    /// The name under which it is saved, so that one directory can hold several. The default is
    /// `mean`, `histogram` or `shares`. A saved run refuses other bins, another condition and a
    /// function that gives other values.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.name = Some(name.into());
        self
    }

    /// Takes only the solutions that meet a condition. [`Means::count`] is then their number.
    pub fn condition(mut self, meets: impl Fn(&[i64]) -> bool + Send + Sync + 'static) -> Self {
        self.condition = Some(SharedCondition(Arc::new(AssertUnwindSafe(Box::new(meets)))));
        self
    }

    setters!(
        order,
        class,
        /// It is `Lines`, `Lifting` or `Search`. The default is that of an estimate, wherever that
        /// is one of these.
        method,
        seeds,
        trials,
        time,
        /// Every mean must have one. A mean that is truly zero never does, so give such a run
        /// another stop too. For a histogram it is the largest error over the largest share.
        precision,
        directory,
        threads,
        simd,
        vocabulary,
    );

    /// The problem that was given, or else that of the directory.
    pub fn problem(&self) -> Result<Problem, Error> {
        let options = &self.options;
        let store = if options.name_whole_problem() {
            Ok(Store::in_memory())
        } else {
            options.read_store(&options.seeds)
        };
        let problem = store.and_then(|store| resolve::problem(options, &store));
        problem.map_err(|error| error.worded(self.options.vocabulary))
    }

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
        self.estimate(
            cancel,
            &mut observe,
            Kind::Mean,
            Some(functions),
            Evaluation::OnEachThread(&evaluate),
        )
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
        let evaluation = Evaluation::InBatches { condition: None, function: &mut evaluate };
        self.estimate(cancel, &mut observe, Kind::Mean, Some(functions), evaluation)
    }

    /// The same for a front end whose condition takes batches too. The function is given only the
    /// solutions that meet it. With `edges` the result is its histogram, and otherwise the means of
    /// as many values as it gives.
    pub fn run_batch_functions<'a>(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        edges: Option<Vec<f64>>,
        condition: Option<BatchFunction<'a, bool>>,
        function: BatchFunction<'a, f64>,
    ) -> Result<MeanResult, Error> {
        let (kind, values) =
            edges.map_or((Kind::Mean, None), |edges| (Kind::Histogram(edges), Some(1)));
        let evaluation = Evaluation::InBatches { condition, function };
        self.estimate(cancel, &mut observe, kind, values, evaluation).map(MeanResult::of)
    }

    /// Estimates the share of the solutions for which a function lies in each of up to 10,000 bins.
    /// A bin includes its lower edge, and the last one its upper edge too.
    ///
    /// ```
    /// use magicount::{Class, Mean, Problem};
    ///
    /// let mean = Mean::new(Problem::squares(6, Class::Magic)).seeds([1]).trials(500);
    /// let corner = mean.histogram([1.0, 19.0, 36.0], |square| square[0] as f64)?;
    /// assert!((corner.shares()[0].mean.unwrap() - 0.5).abs() < 0.02);
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn histogram(
        &self,
        edges: impl IntoIterator<Item = f64>,
        function: impl Fn(&[i64]) -> f64 + Sync,
    ) -> Result<Histogram, Error> {
        self.histogram_with(&Cancel::new(), |_| {}, edges, function)
    }

    /// The same, until a stop or until cancelled, and tells `observe` how it goes.
    pub fn histogram_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        edges: impl IntoIterator<Item = f64>,
        function: impl Fn(&[i64]) -> f64 + Sync,
    ) -> Result<Histogram, Error> {
        let kind = Kind::Histogram(edges.into_iter().take(MAX_FUNCTIONS + 2).collect());
        let evaluate = |solution: &[i64], values: &mut [f64]| values[0] = function(solution);
        let evaluation = Evaluation::OnEachThread(&evaluate);
        self.estimate(cancel, &mut observe, kind, Some(1), evaluation).map(Histogram)
    }

    /// Estimates the share of the squares that have each value in each cell. Cells and values that
    /// symmetry makes alike are averaged, and a precision applies to every share.
    ///
    /// ```
    /// use magicount::{Class, Mean, Problem};
    ///
    /// let shares = Mean::new(Problem::squares(6, Class::Magic)).seeds([1]).trials(500).shares()?;
    /// let corner = shares.get(0, 0, 1).expect("a cell and a value of order 6");
    /// assert!((corner.mean.unwrap() * 36.0 - 1.0).abs() < 0.2);
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn shares(&self) -> Result<Shares, Error> {
        self.shares_with(&Cancel::new(), |_| {})
    }

    /// The same, until a stop or until cancelled, and tells `observe` how it goes.
    pub fn shares_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Shares, Error> {
        let problem = self.problem()?;
        let Some((order, class)) = problem.as_squares() else {
            return Err(Error::input(
                "shares are for the classes of squares: choose one in place of the figure",
            ));
        };
        solutions::check_order(&problem, None)
            .map_err(|error| error.worded(self.options.vocabulary))?;
        let (functions, evaluate) = functions_of_shares(order, class);
        let evaluation = Evaluation::of_shares(functions, &evaluate);
        self.estimate(cancel, &mut observe, Kind::Shares, Some(functions), evaluation)
            .map(Shares::of)
    }

    /// `values` is the number that the function gives for a solution, if that is known.
    fn estimate(
        &self,
        cancel: &Cancel,
        observe: &mut dyn FnMut(Event<'_>),
        kind: Kind,
        values: Option<usize>,
        evaluation: Evaluation<'_>,
    ) -> Result<Means, Error> {
        let condition = self.condition.as_ref().map(|shared| &*shared.0.0);
        let has_condition = condition.is_some()
            || matches!(evaluation, Evaluation::InBatches { condition: Some(_), .. });
        let subject = Subject::new(self.options.name.as_deref(), kind, values, has_condition)?;
        let options = Options { name: Some(subject.name.clone()), ..self.options.clone() };
        let question = Question { subject, condition, evaluation, values };
        Session::with(TaskKind::Mean, &options, cancel, observe, |session| {
            run::answer(session, question)
        })
    }
}
