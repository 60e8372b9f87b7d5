//! Exact counts, and lists of all solutions.

pub(super) mod parts;
mod prediction;
mod run;

use std::ops::ControlFlow;
use std::path::PathBuf;

use super::event::Event;
use super::options::{Options, setters};
use super::session::Session;
use crate::figure::Problem;
use crate::results::{Counted, Shard};
use crate::store::TaskKind;
use crate::{Cancel, Error};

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
    options: Options,
}

impl From<Options> for Count {
    fn from(options: Options) -> Self {
        Self { options }
    }
}

impl Count {
    /// Counts a class of squares up to order 16, or a figure, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Options::of(problem).into()
    }

    /// Continues the last count in a run directory, with the shards of it that are there.
    pub fn resume(directory: impl Into<PathBuf>) -> Self {
        Options::resuming(directory.into()).into()
    }

    setters!(
        order,
        class,
        /// Without that or a shard, a count of years is refused.
        time,
        threads,
        simd,
        directory,
        vocabulary,
    );

    /// Counts only one share of the parts. [`Report`](crate::Report) adds the shards up.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.options.shard = Some(shard);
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
        Session::with(TaskKind::Count, &self.options, cancel, &mut observe, run::count)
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
        let list = |session: &mut Session<'_>| run::list(session, &mut take);
        Session::with(TaskKind::Count, &self.options, cancel, &mut observe, list)
    }
}
