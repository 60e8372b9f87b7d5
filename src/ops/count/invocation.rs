//! One invocation of a count: its saves and its progress.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Shard;
use super::run::count_parts;
use super::saved::SavedCount;
use crate::RawError;
use crate::figure::Problem;
use crate::methods::PartCounter;
use crate::ops::event::Observer;
use crate::ops::stored;
use crate::run::{OrderedPool, Stop, Stops, TICK};
use crate::store::{Store, TaskKind};

pub(super) struct Invocation<'a, 'o> {
    pub problem: &'a Problem,
    pub counter: &'a dyn PartCounter,
    /// In ascending order.
    pub shards: &'a [Shard],
    pub store: &'a mut Store,
    pub observer: &'a mut Observer<'o>,
    pub began: Instant,
}

impl Invocation<'_, '_> {
    /// Adds the parts that these shards of `count` lack, and saves them. Returns what stopped it
    /// before the end.
    pub fn run(
        mut self,
        count: &mut SavedCount,
        threads: OrderedPool<'_>,
    ) -> Result<Option<Stop>, RawError> {
        stored::warn_of_files(self.store, self.observer);
        // The job tells later readers how many parts there are.
        let stops = Stops { trials: Some(count.parts), ..Stops::default() };
        let numbers = Vec::from_iter(self.shards.iter().map(|shard| shard.number));
        self.store.begin(&stored::stored_form(self.problem), &count.name, &numbers, stops);
        let seconds = threads.deadline.map(|end| (end - self.began).as_secs_f64());
        self.store.begin_task(
            (
                TaskKind::Count,
                Stops {
                    trials: Some(count.parts.div_ceil(count.id.shards)),
                    seconds,
                    precision: None,
                },
                self.began,
            ),
            self.counter.backend(),
        );
        self.store.save(self.shards.iter().map(|&shard| count.record(shard)).collect())?;

        let (at_start, started) = (self.parts_left(count), Instant::now());
        let (mut saved, mut shown) = (started, started);
        let (mut unsaved, mut saving, mut stop) = (Vec::new(), Ok(()), Ok(None));
        for &shard in self.shards {
            let places = count.record(shard).trials()..shard.parts(count.parts);
            stop = count_parts(self.counter, shard, places, threads, |part| {
                if let Some(part) = part {
                    // Records at doubling lengths stay, to fall back on if a file is damaged.
                    let record = count.add(shard, part);
                    unsaved.extend(record.is_milestone().then(|| record.clone()));
                }
                if shown.elapsed() >= TICK {
                    shown = Instant::now();
                    self.show_progress(count, at_start, started, threads.deadline);
                }
                if saved.elapsed() >= stored::SAVE_EVERY {
                    saved = Instant::now();
                    saving =
                        self.store.save(unsaved.drain(..).chain([count.record(shard)]).collect());
                }
                if saving.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            unsaved.push(count.record(shard));
            if saving.is_err() || stop != Ok(None) {
                break;
            }
        }
        self.store.end_task(self.parts_left(count) == 0);
        let finished = stored::finish(self.store, self.problem, unsaved, self.observer);
        saving.and(stop).and_then(|stop| finished.map(|()| stop))
    }

    fn parts_left(&self, count: &SavedCount) -> u64 {
        self.shards.iter().map(|&shard| count.parts_left(shard)).sum()
    }

    /// The parts are in random order, so the pace since the start predicts the time left.
    fn show_progress(
        &mut self,
        count: &SavedCount,
        left_at_start: u64,
        started: Instant,
        deadline: Option<Instant>,
    ) {
        let (left, elapsed) = (self.parts_left(count), self.began.elapsed());
        let seconds_per_part = started.elapsed().as_secs_f64() / (left_at_start - left) as f64;
        let to_end = Duration::try_from_secs_f64(seconds_per_part * left as f64);
        let to_deadline = deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let remaining = to_end.into_iter().chain(to_deadline).min();
        self.observer.progress(&count.estimate(self.problem), elapsed, remaining);
        if elapsed >= stored::PACE_SETTLES {
            let seconds = elapsed.as_secs_f64() + remaining.unwrap_or_default().as_secs_f64();
            stored::warn_if_long_and_unsaved(self.store, seconds, self.observer);
        }
    }
}
