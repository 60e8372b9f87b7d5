//! The trials of a sampler, as a workload.

use super::Sampler;
use crate::engine::{
    BLOCKS_AHEAD, Block, Finished, Next, Pool, Stop, Stream, Streams, TICK, Workload, run_blocks,
};
use crate::stats::{Accumulator, Hit, Tally, Work};
use crate::{Cancel, Error};

pub(crate) struct Trials<'a> {
    pub sampler: &'a dyn Sampler,
    pub lists_hits: bool,
}

impl Workload for Trials<'_> {
    type Detail = Vec<Hit>;

    /// Lists of hits are large, and pile up if the disk is slower than the threads.
    fn blocks_ahead(&self) -> usize {
        if self.lists_hits { 16 } else { BLOCKS_AHEAD }
    }

    fn finishes_blocks(&self, _: Stop) -> bool {
        !self.sampler.is_slow()
    }

    fn block_size(&self) -> u64 {
        self.sampler.block_size()
    }

    fn worker(&self, interrupt: Cancel) -> impl FnMut(&Block) -> Result<(Tally, Vec<Hit>), Error> {
        let mut worker = self.sampler.worker();
        move |block| {
            let mut accumulator = Accumulator::new(self.lists_hits);
            worker.run(block.seed, block.trials.clone(), &interrupt, &mut accumulator)?;
            Ok((accumulator.finish(), accumulator.listed.unwrap_or_default()))
        }
    }
}

/// The first `trials` trials of one seed.
pub(crate) fn tally_of(
    sampler: &dyn Sampler,
    seed: u64,
    trials: u64,
    threads: usize,
) -> Result<Work, Error> {
    let workload = Trials { sampler, lists_hits: false };
    let mut streams = Streams::new([Stream::new(seed, vec![trials])]);
    run_blocks(&Pool::new(threads)?, &workload, &mut streams, |streams, results| {
        while streams.trials_left > 0 {
            if let Next::Item(finished) = results.next(TICK)? {
                let Finished { block, tally, cpu_seconds, .. } = finished?;
                streams.count(&block, tally, cpu_seconds);
            }
        }
        Ok(streams.total.clone())
    })
}
