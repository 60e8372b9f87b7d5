//! Compares schedules of random cells, and the other unbiased methods, by their cost.

mod planning;
mod run;
mod turns;

use super::event::Event;
use super::options::{Options, setters};
use super::session::Session;
use crate::methods::Method;
use crate::results::Comparison;
use crate::store::TaskKind;
use crate::{Cancel, Error};

/// A comparison of methods, and of schedules of random cells, on the magic squares of order 6.
///
/// ```
/// use std::time::Duration;
///
/// use magicount::{Compare, Method};
///
/// let entrants = [Method::Lines, Method::Cells("2..16".parse()?)];
/// let comparison = Compare::new(entrants).time(Duration::from_millis(500)).run()?;
/// for row in comparison.rows() {
///     println!("{}: {:?}", row.label(), row.cost());
/// }
/// assert_eq!(comparison.rows().len(), 2);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compare {
    options: Options,
}

impl From<Options> for Compare {
    fn from(options: Options) -> Self {
        Self { options }
    }
}

impl Compare {
    /// Compares these methods for a minute, on every allowed core. With none it surveys all ranges.
    pub fn new(methods: impl IntoIterator<Item = Method>) -> Self {
        Options { entrants: methods.into_iter().collect(), ..Options::default() }.into()
    }

    /// Also searches the predictions for the cheapest schedules whose trials take under 10 ms, and
    /// measures them beside the default one.
    pub fn optimize(mut self) -> Self {
        self.options.optimize = true;
        self
    }

    /// Shows what the directory holds, and neither measures nor writes anything. With no methods it
    /// takes all that are there.
    pub fn saved(mut self) -> Self {
        self.options.saved = true;
        self
    }

    setters!(
        /// Without any, those of the directory go on, or a fresh one is drawn.
        seeds,
        /// That is the time of the whole comparison.
        time,
        /// With given seeds and no limit on the time, the variances are then the same in every run.
        trials,
        filler,
        threads,
        directory,
        vocabulary,
    );

    /// Runs until the time is up.
    pub fn run(&self) -> Result<Comparison, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Runs until the time is up or it is cancelled, and tells `observe` what it is doing.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Comparison, Error> {
        Session::with(TaskKind::Compare, &self.options, cancel, &mut observe, run::compare)
    }
}
