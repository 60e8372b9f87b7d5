//! What the driver needs to know of a kind of job, on the calling thread.

use std::ops::ControlFlow;

use crate::RawError;
use crate::run::Block;
use crate::stats::{Summary, Work};
use crate::store::Store;

/// How a run stands towards a precision.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::ops) enum Outlook {
    Met,
    /// The further trials that it should take, if that is known.
    Needs(Option<f64>),
    /// Its trials give no error bar that could ever meet it.
    Hopeless,
}

/// Takes the blocks that count, and says what they amount to. `total` is always the work of all the
/// run's streams.
pub(in crate::ops) trait Collector {
    /// That of the workload.
    type Detail;

    fn summary(&self, total: &Work) -> Summary;

    /// Takes what the next block made besides its tally. Breaking off cancels the run.
    fn take(&mut self, _block: &Block, _detail: Self::Detail) -> Result<ControlFlow<()>, RawError> {
        Ok(ControlFlow::Continue(()))
    }

    fn outlook(&self, _total: &Work, _precision: f64) -> Outlook {
        Outlook::Needs(None)
    }

    /// Whether it can take another block now. The stops and the saves go on while it cannot.
    fn has_room(&self) -> bool {
        true
    }

    /// Takes note of what else the directory holds now.
    fn refresh(&mut self, _store: &Store) {}
}

/// Where the tallies are all that there is, a function that sums them up will do.
impl<F: Fn(&Work) -> Summary> Collector for F {
    type Detail = ();

    fn summary(&self, total: &Work) -> Summary {
        self(total)
    }
}
