//! How a comparison spends its time: on probes, and on measuring the entrants in turns.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::row::{ComparisonRow, label};
use crate::methods::cells::predict::{Probes, Times};
use crate::methods::{CellSchedule, Method};
use crate::ops::event::Observer;
use crate::ops::{Event, Job};
use crate::run::{Stop, thread_pool};
use crate::sampler::rng::fresh_seed;
use crate::store::Store;
use crate::{Cancel, Error, RawError};

/// A range is measured if it can be expected to finish this many trials. Otherwise it is predicted.
const MIN_TRIALS: f64 = 50.0;

/// A survey spends `SURVEY_SHARE` of its time on probes. It then measures the `FINALISTS` best
/// ranges that are quick enough for `FINALIST_TRIALS` trials.
const SURVEY_SHARE: f64 = 0.25;
const FINALISTS: usize = 8;
const FINALIST_TRIALS: f64 = 150.0;

/// The entrants take turns, so that a drift in the machine's speed or an early stop treats them
/// alike. The turns double in length, between these bounds.
const TURN_SECONDS: RangeInclusive<f64> = 0.25..=30.0;

/// The fewest and the most batches of probes. The most give the variance to about 1%.
const BATCHES: RangeInclusive<u64> = 4..=2000;

pub(super) struct Contest<'a, 'o> {
    /// The settings that all the measurements share.
    pub job: Job,
    /// The seed of the probes, if one was given.
    pub seed: Option<u64>,
    pub began: Instant,
    pub time: Duration,
    pub threads: usize,
    pub times: &'a Times,
    pub cancel: &'a Cancel,
    pub observer: Observer<'o>,
}

pub(super) struct Measured {
    /// What each entrant ran on.
    pub backends: Vec<Option<String>>,
    pub failures: Vec<Error>,
    pub stop: Stop,
}

impl Contest<'_, '_> {
    fn show(&mut self, task: &str) {
        let elapsed = self.began.elapsed();
        self.observer.activity(task, elapsed, Some(self.time.saturating_sub(elapsed)));
    }

    fn seconds_left(&self) -> f64 {
        self.time.as_secs_f64() - self.began.elapsed().as_secs_f64()
    }

    /// Whether a range can finish `trials` in `seconds`. Each thread must finish ten as well, or
    /// too large a share of the work would be cut off.
    fn can_finish(&self, schedule: CellSchedule, trials: f64, seconds: f64) -> bool {
        self.times.seconds_per_trial(schedule) * (trials / self.threads as f64).max(10.0) <= seconds
    }

    /// A survey's finalists, and the probes that chose them.
    pub fn shortlist(&mut self) -> Result<(Vec<Method>, Vec<Probes>), RawError> {
        let probes = self.probe(self.seconds_left() * SURVEY_SHARE)?;
        let share = self.seconds_left() / FINALISTS as f64;
        let quick = CellSchedule::ranges()
            .filter(|&schedule| self.can_finish(schedule, FINALIST_TRIALS, share));
        let mut rows: Vec<ComparisonRow> =
            quick.map(|schedule| ComparisonRow::predicted(schedule, self.times, &probes)).collect();
        rows.sort_by(ComparisonRow::best_first);
        Ok((rows.iter().take(FINALISTS).map(|row| row.method).collect(), probes))
    }

    /// The entrants that can be measured, and one set of probes for all the others.
    pub fn sort_out(
        &mut self,
        entrants: &[Method],
    ) -> Result<(Vec<Method>, Vec<Probes>), RawError> {
        let share = self.time.as_secs_f64() / entrants.len() as f64;
        let is_measurable = |method: &Method| match *method {
            Method::Cells(schedule) => self.can_finish(schedule, MIN_TRIALS, share),
            Method::Lines | Method::Search | Method::Series => true,
        };
        let measured: Vec<Method> = entrants.iter().copied().filter(is_measurable).collect();
        if measured.len() == entrants.len() {
            return Ok((measured, Vec::new()));
        }
        let probes = self.probe(self.seconds_left() / (measured.len() + 1) as f64)?;
        Ok((measured, probes))
    }

    /// Runs batches of probes on every thread for some seconds.
    fn probe(&mut self, seconds: f64) -> Result<Vec<Probes>, RawError> {
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let (began, next, cancel) = (Instant::now(), &AtomicU64::new(0), self.cancel);
        let (sender, receiver) = std::sync::mpsc::channel();
        let mut batches = Vec::new();
        // A batch cannot be cut short, so more threads than cores would overrun the time.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        thread_pool(self.threads.min(cores))?.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                loop {
                    let batch = next.fetch_add(1, Ordering::Relaxed);
                    let is_over = cancel.is_cancelled() || began.elapsed().as_secs_f64() > seconds;
                    if batch >= if is_over { *BATCHES.start() } else { *BATCHES.end() } {
                        break;
                    }
                    let _ = sender.send(Probes::run(seed, batch));
                }
            });
            for batch in receiver {
                batches.push(batch);
                self.show("probing");
            }
        });
        Ok(batches)
    }

    /// Spends the rest of the time on measuring these entrants in turns.
    pub fn measure(
        &mut self,
        entrants: &[Method],
        store: &mut Store,
    ) -> Result<Measured, RawError> {
        let mut backends = vec![None; entrants.len()];
        let mut failures = store.faults().map(|f| f.worded(self.observer.vocabulary)).collect();
        let (mut turn, mut is_last) = (*TURN_SECONDS.start(), entrants.is_empty());
        'turns: while !is_last {
            is_last = self.seconds_left() < 2.0 * turn * entrants.len() as f64;
            for (index, &method) in entrants.iter().enumerate() {
                let fair_share = self.seconds_left() / (entrants.len() - index) as f64;
                let seconds = if is_last { fair_share } else { turn };
                if self.cancel.is_cancelled() || seconds <= 0.0 {
                    break 'turns;
                }
                let job = self
                    .job
                    .clone()
                    .method(method)
                    .time(Duration::from_secs_f64(seconds.max(1e-9)));
                let task = format!("measuring {}", label(method));
                let outcome = job.run_in(store, Instant::now(), self.cancel, &mut |event| {
                    if let Event::Progress { .. } = event {
                        self.show(&task);
                    }
                })?;
                (backends[index], failures) = (Some(outcome.backend), outcome.failures);
                if outcome.stop == Stop::Failure {
                    return Ok(Measured { backends, failures, stop: Stop::Failure });
                }
            }
            turn = TURN_SECONDS.end().min(2.0 * turn);
        }
        let stop = if self.cancel.is_cancelled() { Stop::Cancelled } else { Stop::Time };
        Ok(Measured { backends, failures, stop })
    }
}
