//! The one fixed order of a run's blocks, and the gap-free prefix of it that counts.
//!
//! Blocks go round the seeds, shortest stream first. They finish in any order, but count only in
//! this one. Slow trials tend to have large values, so keeping whichever finished first would bias
//! the mean.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::time::Instant;

use crate::stats::{Tally, Work};

/// The trials of one seed, or the parts of one shard of a count.
pub(crate) struct Stream {
    pub seed: u64,
    pub work: Work,
    /// Ascending lengths at which the tally is wanted. The last is where the stream ends.
    pub goals: Vec<u64>,
}

impl Stream {
    /// A stream that has not begun.
    pub fn new(seed: u64, goals: Vec<u64>) -> Self {
        Self { seed, work: Work::default(), goals }
    }

    fn trials_left(&self) -> u64 {
        self.goals.last().map_or(0, |end| end.saturating_sub(self.work.tally.trials))
    }
}

pub(crate) struct Block {
    stream: usize,
    pub seed: u64,
    pub trials: Range<u64>,
}

pub(crate) struct Streams {
    streams: Vec<Stream>,
    /// All the streams together, earlier work included.
    pub total: Work,
    pub trials_left: u128,
    last_counted: Instant,
    /// What `take_updates` will return: the tallies at doubling lengths and at goals, and which
    /// streams are new or have changed.
    milestones: Vec<(u64, Work)>,
    changed: Vec<bool>,
}

impl Streams {
    /// `streams` must be sorted by seed, so that the order of the user's list changes nothing.
    pub fn new(streams: impl IntoIterator<Item = Stream>) -> Self {
        let streams = Vec::from_iter(streams);
        Self {
            total: streams.iter().map(|stream| &stream.work).sum(),
            trials_left: streams.iter().map(|stream| u128::from(stream.trials_left())).sum(),
            last_counted: Instant::now(),
            milestones: Vec::new(),
            changed: streams.iter().map(|stream| stream.work.tally.trials == 0).collect(),
            streams,
        }
    }

    pub fn seeds(&self) -> Vec<u64> {
        self.streams.iter().map(|stream| stream.seed).collect()
    }

    /// The length and the index of each stream that has trials left. The least is the next to run.
    fn unfinished(&self) -> impl Iterator<Item = (u64, usize)> {
        let streams = self.streams.iter().zip(0..).filter(|(stream, _)| stream.trials_left() > 0);
        streams.map(|(stream, index)| (stream.work.tally.trials, index))
    }

    /// The blocks that are left, in order. Their size is asked for each time, as a GPU adapts it.
    pub fn blocks<F: Fn() -> u64>(&self, block_size: F) -> impl Iterator<Item = Block> + use<F> {
        let mut queue = BinaryHeap::from_iter(self.unfinished().map(Reverse));
        let plans = Vec::from_iter(self.streams.iter().map(|each| (each.seed, each.goals.clone())));
        std::iter::from_fn(move || {
            let Reverse((start, stream)) = queue.pop()?;
            let (seed, goals) = &plans[stream];
            let goal = goals[goals.partition_point(|&goal| goal <= start)];
            let end = goal.min((start + 1).next_multiple_of(block_size()));
            if goals.last() != Some(&end) {
                queue.push(Reverse((end, stream)));
            }
            Some(Block { stream, seed: *seed, trials: start..end })
        })
    }

    /// The tally of all the streams and that of a block's own, for what is added trial by trial
    /// before the block counts.
    pub fn tallies_mut(&mut self, block: &Block) -> [&mut Tally; 2] {
        [&mut self.total.tally, &mut self.streams[block.stream].work.tally]
    }

    /// Counts the next block in the order, or the first trials of it.
    pub fn count(&mut self, block: &Block, tally: Tally, cpu_seconds: f64) {
        let now = Instant::now();
        let wall_seconds = (now - std::mem::replace(&mut self.last_counted, now)).as_secs_f64();
        let work = Work { tally, cpu_seconds, wall_seconds, abandoned_seconds: 0.0 };
        self.set_abandoned(block.stream, 0.0);
        self.total.merge(&work);
        self.trials_left -= u128::from(work.tally.trials);
        let stream = &mut self.streams[block.stream];
        stream.work.merge(&work);
        let length = stream.work.tally.trials;
        if length.is_power_of_two() || stream.goals[..stream.goals.len() - 1].contains(&length) {
            self.milestones.push((stream.seed, stream.work.clone()));
        }
    }

    /// Records the CPU time that a stop at this moment would lose. It is charged to the stream of
    /// the next block, until that block counts.
    pub fn abandon(&mut self, seconds: f64) {
        if let Some((_, index)) = self.unfinished().min().filter(|_| seconds > 0.0) {
            self.set_abandoned(index, seconds);
        }
    }

    fn set_abandoned(&mut self, index: usize, seconds: f64) {
        let earlier = std::mem::replace(&mut self.streams[index].work.abandoned_seconds, seconds);
        self.total.abandoned_seconds = (self.total.abandoned_seconds - earlier + seconds).max(0.0);
        self.changed[index] = true;
    }

    /// The milestones passed and the latest tallies, each with its seed, since the last call.
    pub fn take_updates(&mut self) -> Vec<(u64, Work)> {
        let mut updates = std::mem::take(&mut self.milestones);
        for (stream, changed) in self.streams.iter().zip(&mut self.changed) {
            if std::mem::take(changed) {
                updates.push((stream.seed, stream.work.clone()));
            }
        }
        updates
    }
}
