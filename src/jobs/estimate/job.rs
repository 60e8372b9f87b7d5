//! The settings of an estimate.

use std::path::PathBuf;

use super::run;
use crate::figure::{Class, Problem};
use crate::jobs::Event;
use crate::jobs::options::{Options, setters};
use crate::jobs::session::Session;
use crate::methods::sampler::Device;
use crate::results::Outcome;
use crate::store::TaskKind;
use crate::{Cancel, Error};

/// An estimate to run. With no stop it runs for ten seconds; of several, the first ends it.
///
/// ```
/// use magicount::{Class, Job};
///
/// let outcome = Job::new(5, Class::Magic).seeds([42]).trials(2_000).run()?;
/// let estimate = outcome.summary().estimate.expect("some trial found a square");
/// assert!((estimate.to_f64() / 275_305_224.0 - 1.0).abs() < 0.02);
/// # Ok::<(), magicount::Error>(())
/// ```
///
/// The default job takes its problem from its run directory, and in a new one counts the magic
/// squares of order 6. [`Job::order`] and [`Job::class`] each replace a part of that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Job {
    options: Options,
}

impl From<Options> for Job {
    fn from(options: Options) -> Self {
        Self { options }
    }
}

impl Job {
    /// Counts the squares of an order and a class by their default method, on every allowed core.
    pub fn new(order: usize, class: Class) -> Self {
        Self::of(Problem::squares(order, class))
    }

    /// Counts any problem by its default method, on every allowed core.
    pub fn of(problem: Problem) -> Self {
        Options::of(problem).into()
    }

    /// Continues the run in a directory with its last sampler and, unless others are set, with its
    /// seeds and its last stopping rule.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Options::resuming(directory.into()).into()
    }

    /// Continues the directory's latest sampler of this method or schedule, such as `cells`,
    /// `2..16` or `tuned`. A directory that has none is refused.
    pub fn saved_sampler(mut self, name: impl Into<String>) -> Self {
        self.options.saved_sampler = Some(name.into());
        self
    }

    /// Runs on the CPU or on a GPU.
    pub fn device(mut self, device: Device) -> Self {
        self.options.device = Some(device);
        self
    }

    setters!(
        order,
        class,
        method,
        /// Without any, those of the directory go on, or a fresh one is drawn.
        seeds,
        trials,
        time,
        precision,
        threads,
        simd,
        filler,
        adapter,
        directory,
        /// A saved run that is continued adds to its file.
        trials_out,
        vocabulary,
    );

    /// Runs to the first stop.
    pub fn run(&self) -> Result<Outcome, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Runs to the first stop or until cancelled, and tells `observe` how it goes.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Outcome, Error> {
        Session::with(TaskKind::Estimate, &self.options, cancel, &mut observe, run::estimate)
    }
}
