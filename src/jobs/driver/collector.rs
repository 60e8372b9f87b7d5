//! What the driver needs to know of a kind of job, on the calling thread.

use std::ops::ControlFlow;

use crate::Error;
use crate::engine::{Finished, Streams};
use crate::stats::{Summary, Work};
use crate::store::StoredRun;

/// How a run stands towards a precision.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::jobs) enum Outlook {
    Met,
    /// The further trials that it should take, if that is known.
    Needs(Option<f64>),
    /// Its trials give no error bar that could ever meet it.
    Hopeless,
    /// What it estimates may be 0, and then no relative error will ever be small.
    NearZero,
}

/// Takes the blocks that count, and says what they amount to. `total` is always the work of all the
/// run's streams.
pub(in crate::jobs) trait Collector {
    /// That of the workload.
    type Detail;

    fn summary(&self, total: &Work) -> Summary;

    /// Counts the next block, and takes what it made besides its tally. Breaking off cancels the run.
    fn take(
        &mut self,
        finished: Finished<Self::Detail>,
        streams: &mut Streams,
    ) -> Result<ControlFlow<()>, Error> {
        streams.count(&finished.block, finished.tally, finished.cpu_seconds);
        Ok(ControlFlow::Continue(()))
    }

    fn outlook(&self, _total: &Work, _precision: f64) -> Outlook {
        Outlook::Needs(None)
    }

    /// Whether it can take another block now. The stops and the saves go on while it cannot.
    fn has_room(&self) -> bool {
        true
    }

    /// Takes note of what the directory holds now besides these sorted seeds.
    fn refresh(&mut self, _run: &StoredRun, _own_seeds: &[u64]) {}
}

/// Where the tallies are all that there is, a function that sums them up will do.
impl<F: Fn(&Work) -> Summary> Collector for F {
    type Detail = ();

    fn summary(&self, total: &Work) -> Summary {
        self(total)
    }
}
