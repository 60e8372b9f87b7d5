//! What a job computes, block by block. It knows nothing of threads, clocks or files.

use cpu_time::ThreadTime;

use super::pool::{Emit, Items, LookAhead, Next, Pool, TICK};
use super::streams::{Block, Stream, Streams};
use crate::sampler::Sampler;
use crate::stats::{Accumulator, Hit, Tally, Work};
use crate::{Cancel, Error};

/// The usual look-ahead of a thread. At some 10 ms a block, it outlasts a slow trial or a slow save.
const BLOCKS_AHEAD: usize = 256;

pub(crate) trait Workload: Sync {
    /// What a block makes besides its tally.
    type Detail: Send;

    /// Whether the blocks that are under way at a stop are still wanted.
    const FINISHES_BLOCKS: bool = true;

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

/// The trials of a sampler.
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
