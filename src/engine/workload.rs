//! What a job computes, block by block. It knows nothing of threads, clocks or files.

use cpu_time::ThreadTime;

use super::Stop;
use super::pool::{Emit, Items, LookAhead, Pool};
use super::streams::{Block, Streams};
use crate::stats::Tally;
use crate::{Cancel, Error};

/// The usual look-ahead of a thread. At some 10 ms a block, it outlasts a slow trial or a slow save.
pub(crate) const BLOCKS_AHEAD: usize = 256;

pub(crate) trait Workload: Sync {
    /// What a block makes besides its tally.
    type Detail: Send;

    /// Whether the blocks that are under way are worth waiting for after this stop.
    fn finishes_blocks(&self, _stop: Stop) -> bool {
        true
    }

    /// The blocks that each thread may run past one that does not count yet.
    fn blocks_ahead(&self) -> usize {
        BLOCKS_AHEAD
    }

    /// The trials in a block.
    fn block_size(&self) -> u64;

    /// What one thread runs its blocks with. Once `interrupt` is set, it may return a tally of only
    /// the first trials of a block.
    fn worker(
        &self,
        interrupt: Cancel,
    ) -> impl FnMut(&Block) -> Result<(Tally, Self::Detail), Error>;
}

/// A block that has been run.
pub(crate) struct Finished<Detail> {
    pub block: Block,
    pub tally: Tally,
    pub detail: Detail,
    pub cpu_seconds: f64,
}

/// The blocks of a run as they come from the threads, in order.
pub(crate) type Results<Detail> = Items<Result<Finished<Detail>, Error>>;

/// Runs the blocks that the streams lack, while `consume` counts them on the calling thread.
pub(crate) fn run_blocks<W: Workload, R>(
    pool: &Pool,
    workload: &W,
    streams: &mut Streams,
    consume: impl FnOnce(&mut Streams, &mut Results<W::Detail>) -> R,
) -> R {
    let worker = |interrupt: &Cancel| {
        let mut run = workload.worker(interrupt.clone());
        move |block: Block, emit: Emit<'_, _>| {
            let clock = ThreadTime::now();
            let result = run(&block);
            let cpu_seconds = clock.elapsed().as_secs_f64();
            let _ =
                emit(result.map(|(tally, detail)| Finished { block, tally, detail, cpu_seconds }));
        }
    };
    let ahead = LookAhead { tasks: workload.blocks_ahead(), items: 1 };
    let blocks = streams.blocks(|| workload.block_size());
    pool.run(blocks, ahead, worker, |results| consume(streams, results))
}
