//! The one fixed order of a run's blocks, and the gap-free prefix of it that counts.
//!
//! Blocks go round the seeds, shortest stream first. They finish in any order, but count only in
//! this one. Slow trials tend to have large values, so keeping whichever finished first would bias
//! the mean.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::time::Instant;

use crate::stats::{Hit, Tally, Work};

/// One seed's part in a run.
pub(crate) struct Stream {
    pub seed: u64,
    pub work: Work,
    /// Ascending lengths at which the tally is wanted. The last is where the stream ends.
    pub goals: Vec<u64>,
}

#[derive(Clone)]
pub(crate) struct Block {
    /// Its place in the order.
    number: u64,
    pub seed: u64,
    pub trials: Range<u64>,
}

/// A block that was handed out and does not count yet.
struct Waiting {
    stream: usize,
    block: Block,
    result: Option<Finished>,
}

pub(crate) struct Finished {
    pub tally: Tally,
    pub cpu_seconds: f64,
    /// Empty unless they were asked for.
    pub hits: Vec<Hit>,
}

pub(crate) struct Schedule {
    streams: Vec<Stream>,
    /// The next trial of each unfinished stream, with the stream's index.
    next: BinaryHeap<Reverse<(u64, usize)>>,
    waiting: VecDeque<Waiting>,
    counted_blocks: u64,
    /// Once this is set, no further block counts.
    is_cut: bool,
    last_counted: Instant,
    /// What `take_updates` will return: the tallies at doubling lengths and at goals, and which
    /// streams have grown.
    milestones: Vec<(u64, Work)>,
    grown: Vec<bool>,
    /// All the streams together, earlier work included.
    pub total: Work,
}

impl Schedule {
    /// `streams` must be sorted by seed, so that the order of the user's list changes nothing.
    pub fn new(streams: Vec<Stream>) -> Self {
        let mut schedule = Self {
            next: BinaryHeap::new(),
            waiting: VecDeque::new(),
            counted_blocks: 0,
            is_cut: false,
            last_counted: Instant::now(),
            milestones: Vec::new(),
            grown: vec![false; streams.len()],
            total: streams.iter().map(|stream| &stream.work).sum(),
            streams,
        };
        for index in 0..schedule.streams.len() {
            schedule.queue(index, schedule.streams[index].work.tally.trials);
        }
        schedule
    }

    fn queue(&mut self, index: usize, start: u64) {
        if self.streams[index].goals.last().is_some_and(|&end| start < end) {
            self.next.push(Reverse((start, index)));
        }
    }

    /// The next block in the order, if any is left.
    pub fn next_block(&mut self, batch_size: u64) -> Option<Block> {
        let Reverse((start, index)) = self.next.pop()?;
        let stream = &self.streams[index];
        let goal = stream.goals[stream.goals.partition_point(|&goal| goal <= start)];
        let end = goal.min((start + 1).next_multiple_of(batch_size));
        let number = self.counted_blocks + self.waiting.len() as u64;
        let block = Block { number, seed: stream.seed, trials: start..end };
        self.waiting.push_back(Waiting { stream: index, block: block.clone(), result: None });
        self.queue(index, end);
        Some(block)
    }

    pub fn finish_block(&mut self, block: &Block, finished: Finished) {
        let place = (block.number - self.counted_blocks) as usize;
        self.waiting[place].result = Some(finished);
    }

    /// Counts the first waiting block if it is finished, and returns it with its hits. After a
    /// block that was cut short, no later one counts.
    pub fn count_next(&mut self) -> Option<(Block, Vec<Hit>)> {
        let has_trials = |waiting: &mut Waiting| {
            waiting.result.as_ref().is_some_and(|result| result.tally.trials > 0)
        };
        let waiting = self.waiting.pop_front_if(|waiting| !self.is_cut && has_trials(waiting))?;
        let Finished { tally, cpu_seconds, hits } = waiting.result?;
        self.is_cut = waiting.block.trials.start + tally.trials < waiting.block.trials.end;
        self.counted_blocks += 1;

        let now = Instant::now();
        let wall_seconds = (now - std::mem::replace(&mut self.last_counted, now)).as_secs_f64();
        let work = Work { tally, cpu_seconds, wall_seconds, abandoned_seconds: 0.0 };
        self.set_abandoned(waiting.stream, 0.0);
        self.total.merge(&work);
        let stream = &mut self.streams[waiting.stream];
        stream.work.merge(&work);
        let length = stream.work.tally.trials;
        if length.is_power_of_two() || stream.goals[..stream.goals.len() - 1].contains(&length) {
            self.milestones.push((stream.seed, stream.work.clone()));
        }
        Some((waiting.block, hits))
    }

    pub fn cut(&mut self) {
        self.is_cut = true;
    }

    /// The blocks that have been started and do not count yet.
    pub fn look_ahead(&self) -> usize {
        self.waiting.len()
    }

    /// The trials that have not been handed out.
    pub fn trials_left(&self) -> f64 {
        let end = |index: usize| self.streams[index].goals.last().copied().unwrap_or(0);
        self.next.iter().map(|&Reverse((start, index))| (end(index) - start) as f64).sum()
    }

    pub fn is_finished(&self) -> bool {
        self.next.is_empty() && self.waiting.is_empty()
    }

    /// The CPU time of the blocks that are finished and do not count.
    pub fn uncounted_seconds(&self) -> f64 {
        self.waiting.iter().filter_map(|block| Some(block.result.as_ref()?.cpu_seconds)).sum()
    }

    /// Records the CPU time that a stop at this moment would lose. It is charged to the stream of
    /// the first waiting block.
    pub fn abandon(&mut self, seconds: f64) {
        if let Some(block) = self.waiting.front() {
            self.set_abandoned(block.stream, seconds);
        }
    }

    fn set_abandoned(&mut self, index: usize, seconds: f64) {
        let earlier = std::mem::replace(&mut self.streams[index].work.abandoned_seconds, seconds);
        self.total.abandoned_seconds = (self.total.abandoned_seconds - earlier + seconds).max(0.0);
        self.grown[index] = true;
    }

    /// The milestones passed and the latest tallies, each with its seed, since the last call.
    pub fn take_updates(&mut self) -> Vec<(u64, Work)> {
        let mut updates = std::mem::take(&mut self.milestones);
        for (stream, grown) in self.streams.iter().zip(&mut self.grown) {
            if std::mem::take(grown) {
                updates.push((stream.seed, stream.work.clone()));
            }
        }
        updates
    }
}
