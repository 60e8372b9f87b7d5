//! One invocation of a count: its saves and its progress.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::run::count_parts;
use super::saved::{SHARD, SavedCount};
use crate::RawError;
use crate::figure::Problem;
use crate::methods::search::Counter;
use crate::ops::event::Observer;
use crate::ops::stored;
use crate::run::{OrderedPool, Stop, Stops, TICK};
use crate::stats::{Calibration, Summary};
use crate::store::{Store, TaskKind};

pub(super) struct Invocation<'a, 'o> {
    pub problem: &'a Problem,
    pub counter: &'a Counter,
    pub store: &'a mut Store,
    pub observer: &'a mut Observer<'o>,
    pub began: Instant,
}

impl Invocation<'_, '_> {
    /// Adds the parts that `count` lacks, and saves them. Returns what stopped it before the end.
    pub fn run(
        mut self,
        count: &mut SavedCount,
        threads: OrderedPool<'_>,
    ) -> Result<Option<Stop>, RawError> {
        stored::warn_of_files(self.store, self.observer);
        // The job tells later readers how many parts there are.
        let stops = Stops { trials: Some(count.parts), ..Stops::default() };
        self.store.begin(&stored::stored_form(self.problem), &count.name, &[SHARD], stops);
        let seconds = threads.deadline.map(|end| (end - self.began).as_secs_f64());
        self.store.begin_task(
            (TaskKind::Count, Stops { seconds, ..stops }, self.began),
            self.counter.backend(),
        );
        self.store.save(vec![count.record()])?;

        let (first, started) = (count.progress().parts_done, Instant::now());
        let (mut saved, mut shown) = (started, started);
        let (mut unsaved, mut saving) = (Vec::new(), Ok(()));
        let stop = count_parts(self.counter, first..count.parts, threads, |part| {
            if let Some(part) = part {
                // Records at doubling lengths stay, to fall back on if a file is damaged.
                let record = count.add(part);
                unsaved.extend(record.is_milestone().then(|| record.clone()));
            }
            if shown.elapsed() >= TICK {
                shown = Instant::now();
                self.show_progress(count, first, started, threads.deadline);
            }
            if saved.elapsed() >= stored::SAVE_EVERY {
                saved = Instant::now();
                saving = self.store.save(unsaved.drain(..).chain([count.record()]).collect());
            }
            if saving.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        unsaved.push(count.record());
        self.store.end_task(count.progress().is_finished());
        let finished = stored::finish(self.store, self.problem, unsaved, self.observer);
        saving.and(stop).and_then(|stop| finished.map(|()| stop))
    }

    /// The parts are in random order, so the pace since part `first` predicts the time left.
    fn show_progress(
        &mut self,
        count: &SavedCount,
        first: u64,
        started: Instant,
        deadline: Option<Instant>,
    ) {
        let (done, elapsed) = (count.progress().parts_done, self.began.elapsed());
        let seconds_per_part = started.elapsed().as_secs_f64() / (done - first) as f64;
        let to_end = Duration::try_from_secs_f64(seconds_per_part * (count.parts - done) as f64);
        let to_deadline = deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let remaining = to_end.into_iter().chain(to_deadline).min();
        let summary = Summary::new(&count.work(), Calibration::UNKNOWN);
        self.observer.progress(&summary, elapsed, remaining);
        if elapsed >= stored::PACE_SETTLES {
            let seconds = elapsed.as_secs_f64() + remaining.unwrap_or_default().as_secs_f64();
            stored::warn_if_long_and_unsaved(self.store, seconds, self.observer);
        }
    }
}
