//! The parts of an exact count, as a workload. Each shard is a stream, and each part a block.

use crate::engine::{Block, Workload};
use crate::methods::PartCounter;
use crate::results::Shard;
use crate::stats::Tally;
use crate::{Cancel, Error};

pub(crate) struct Parts<'a> {
    pub counter: &'a dyn PartCounter,
    pub shards: u64,
}

impl Workload for Parts<'_> {
    type Detail = ();

    fn block_size(&self) -> u64 {
        1
    }

    fn worker(&self, interrupt: Cancel) -> impl FnMut(&Block) -> Result<(Tally, ()), Error> {
        let mut count = self.counter.worker(&interrupt);
        move |block| {
            let shard = Shard { number: block.seed, of: self.shards };
            let found = count(shard.part(block.trials.start));
            Ok((found.map(|found| self.counter.tally(found)).unwrap_or_default(), ()))
        }
    }
}
