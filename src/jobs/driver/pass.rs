//! The driver's loop, which runs on the calling thread while the pool works.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Driver;
use super::collector::{Collector, Outlook};
use crate::Error;
use crate::engine::{Finished, Next, Results, Stop, Stops, Streams, TICK};
use crate::store::Store;
use crate::text::{Remedy, message};

/// A stop or a save waits this long for the blocks that are begun. Whether a block counts then depends
/// only on the blocks before it, so by Wald's identity the stop adds no bias.
const PATIENCE: Duration = Duration::from_secs(2);

/// A shorter wait for a block is not counted as lost work.
const NOTABLE_WAIT: Duration = Duration::from_millis(150);

/// A crash loses this much work, and whatever was running.
const SAVE_EVERY: Duration = Duration::from_secs(4);

/// With the time to the next tick, this keeps full saves under a minute apart.
const MAX_PAUSE: Duration = Duration::from_secs(55);

/// By this time the pace is known well enough to call a run long.
const PACE_SETTLES: Duration = Duration::from_millis(400);

pub(super) struct Pass<'p, 'd, C> {
    driver: &'p mut Driver<'d>,
    streams: &'p mut Streams,
    collector: &'p mut C,
    stops: Stops,
    store: Option<&'p mut Store>,
    threads: usize,
    earlier_trials: u64,
    /// The precision is tested at trial counts that are 1% apart, so the threads' timing cannot
    /// change where a run stops.
    next_test: u64,
    /// The time since a block last counted. It grows by ticks and not by the clock, so that time in
    /// which the process was suspended is not taken for lost work.
    waited: Duration,
    /// The blocks that have counted, and those that had begun when the next save fell due.
    counted: u64,
    awaited: Option<u64>,
    started: Instant,
    last_tick: Instant,
    last_save: Instant,
    /// Until then a mean saves only signs of life.
    next_full_save: Instant,
    last_refresh: Instant,
}

impl<'p, 'd, C: Collector> Pass<'p, 'd, C> {
    pub fn new(
        driver: &'p mut Driver<'d>,
        streams: &'p mut Streams,
        collector: &'p mut C,
        stops: Stops,
        store: Option<&'p mut Store>,
        threads: usize,
    ) -> Self {
        let now = Instant::now();
        Self {
            earlier_trials: streams.total.tally.trials,
            driver,
            streams,
            collector,
            stops,
            store,
            threads,
            next_test: 0,
            waited: Duration::ZERO,
            counted: 0,
            awaited: None,
            started: now,
            last_tick: now,
            last_save: now,
            next_full_save: now,
            last_refresh: now,
        }
    }

    pub fn run(
        &mut self,
        results: &mut Results<C::Detail>,
        finishes_blocks: impl Fn(Stop) -> bool,
    ) -> Result<Stop, Error> {
        let ended = self.until_stop(results);
        let is_whole = match ended {
            Ok(stop @ (Stop::Time | Stop::Cancelled)) if finishes_blocks(stop) => {
                self.wind_down(results)?
            }
            // These depend only on the counted blocks, so dropping the later ones adds no bias.
            Ok(Stop::Trials | Stop::Precision | Stop::Stalled) => true,
            _ => {
                self.note_lost_work();
                false
            }
        };
        self.store.iter_mut().for_each(|store| store.set_whole(is_whole));
        match ended {
            Ok(Stop::Time | Stop::Cancelled) if self.streams.trials_left == 0 => Ok(Stop::Trials),
            ended => ended,
        }
    }

    fn until_stop(&mut self, results: &mut Results<C::Detail>) -> Result<Stop, Error> {
        // If the set-up has used all the time, the first blocks still get a moment.
        let deadline =
            self.stops.deadline(self.driver.began).map(|end| end.max(self.started + TICK));
        loop {
            let by_trials = (self.streams.trials_left == 0).then_some(Stop::Trials);
            let stop = self.stop_by_precision().or(by_trials);
            if let Some(stop) = stop.or(Stop::due(deadline, self.driver.cancel)) {
                return Ok(stop);
            }
            let left = deadline.map_or(TICK, |end| end.saturating_duration_since(Instant::now()));
            if !self.collector.has_room() {
                self.waited = Duration::ZERO;
                std::thread::sleep(TICK / 10);
            } else if let Next::Item(finished) = results.next(left.min(TICK))?
                && self.count(finished?)?.is_break()
            {
                return Ok(Stop::Cancelled);
            }
            self.save_if_due(results.begun())?;
            if self.last_tick.elapsed() >= TICK {
                self.tick()?;
                self.last_tick = Instant::now();
            }
        }
    }

    /// Counts the blocks that are under way, and says whether they all finished in time.
    fn wind_down(&mut self, results: &mut Results<C::Detail>) -> Result<bool, Error> {
        results.close();
        let stopped = Instant::now();
        while stopped.elapsed() < PATIENCE {
            match results.next(TICK)? {
                Next::Item(finished) => {
                    if self.count(finished?)?.is_break() {
                        return Ok(false);
                    }
                }
                Next::Nothing => {}
                Next::End => return Ok(true),
            }
        }
        // All the wait is noted as lost, since the trial that was cut may have taken nearly all of it.
        let waited = self.waited + PATIENCE;
        self.count_first_trials(results)?;
        self.waited = waited;
        self.note_lost_work();
        Ok(false)
    }

    /// Cuts the next block short. Trump's plain filler can need minutes for a whole one.
    fn count_first_trials(&mut self, results: &mut Results<C::Detail>) -> Result<(), Error> {
        results.interrupt();
        loop {
            match results.next(TICK)? {
                Next::Item(Ok(first)) if first.tally.trials > 0 => {
                    return self.count(first).map(drop);
                }
                Next::Item(_) | Next::End => return Ok(()),
                Next::Nothing => {}
            }
        }
    }

    fn count(&mut self, finished: Finished<C::Detail>) -> Result<ControlFlow<()>, Error> {
        self.waited = Duration::ZERO;
        self.counted += 1;
        self.collector.take(finished, self.streams)
    }

    /// Records the work that is lost if nothing more counts.
    fn note_lost_work(&mut self) {
        if self.waited > NOTABLE_WAIT {
            self.streams.abandon(self.waited.as_secs_f64() * self.threads as f64);
        }
    }

    fn stop_by_precision(&mut self) -> Option<Stop> {
        let stops = self.stops;
        let trials = self.streams.total.tally.trials;
        let precision = stops.precision.filter(|_| trials >= self.next_test)?;
        self.next_test = trials + (trials / 100).max(1);
        let has_other_stop = stops.trials.is_some() || stops.seconds.is_some();
        match self.collector.outlook(&self.streams.total, precision) {
            Outlook::Met => Some(Stop::Precision),
            Outlook::Hopeless if !has_other_stop => Some(Stop::Stalled),
            Outlook::NearZero if !has_other_stop => {
                self.driver.observer.warn(message!(
                    "a mean is so near 0 that its relative error may never be small, and this run \
                     has no other stop: add ",
                    Remedy::EstimateTime
                ));
                None
            }
            Outlook::Hopeless | Outlook::NearZero | Outlook::Needs(_) => None,
        }
    }

    /// Saves once the blocks that were running when the save fell due have counted.
    fn save_if_due(&mut self, begun: u64) -> Result<(), Error> {
        let since_save = self.last_save.elapsed();
        if self.store.is_none() || since_save < SAVE_EVERY {
            return Ok(());
        }
        let is_whole = self.counted >= *self.awaited.get_or_insert(begun);
        if !is_whole && since_save < SAVE_EVERY + PATIENCE {
            return Ok(());
        }
        self.note_lost_work();
        (self.awaited, self.last_save) = (None, Instant::now());
        let (store, total) =
            (self.store.as_mut().expect("tested above"), &self.streams.total.tally);
        // The sums of a mean can be large, and then get a hundredth of the time.
        if total.means.is_some() && self.last_save < self.next_full_save {
            return store.save_sign_of_life(total.trials);
        }
        store.add_work(self.streams.take_updates());
        store.set_whole(is_whole);
        store.save()?;
        self.next_full_save = self.last_save + MAX_PAUSE.min(100 * self.last_save.elapsed());
        Ok(())
    }

    /// Reports progress, and looks at the directory if that is due.
    fn tick(&mut self) -> Result<(), Error> {
        self.waited += TICK;
        let elapsed = self.driver.began.elapsed();
        let time_left = self.time_left();
        let summary = self.collector.summary(&self.streams.total);
        match self.driver.activity.clone() {
            Some(activity) => self.driver.show(&activity),
            None => self.driver.observer.progress(&summary, self.driver.unit, elapsed, time_left),
        }

        let Some(store) = &mut self.store else { return Ok(()) };
        if elapsed >= PACE_SETTLES {
            let seconds = (elapsed + time_left.unwrap_or_default()).as_secs_f64();
            self.driver.save_if_long(seconds, store);
        }
        // The work of other processes counts towards a precision.
        let is_refresh_due = self.last_refresh.elapsed() >= store.pause_between_scans();
        if is_refresh_due && self.stops.precision.is_some() {
            let seeds = self.streams.seeds();
            store.refresh(&seeds)?;
            self.collector.refresh(store.own_run(), &seeds);
            self.last_refresh = Instant::now();
        }
        Ok(())
    }

    /// The expected time to the first stop, at the pace since the start.
    fn time_left(&self) -> Option<Duration> {
        let stops = self.stops;
        let total = &self.streams.total;
        let is_endless = stops.trials.is_none() && stops.precision.is_some();
        let to_goals = (!is_endless).then_some(self.streams.trials_left as f64);
        let to_precision = match stops.precision.map(|target| self.collector.outlook(total, target))
        {
            Some(Outlook::Met) => Some(0.0),
            Some(Outlook::Needs(trials)) => trials,
            Some(Outlook::Hopeless | Outlook::NearZero) | None => None,
        };
        // This is infinite until a trial has counted.
        let seconds_per_trial = self.started.elapsed().as_secs_f64()
            / (total.tally.trials - self.earlier_trials) as f64;
        let by_trials = [to_goals, to_precision].into_iter().flatten();
        let by_time = stops.seconds.map(|time| time - self.driver.began.elapsed().as_secs_f64());
        let known = by_trials.map(|trials| trials * seconds_per_trial).chain(by_time);
        let seconds = known.filter(|seconds| seconds.is_finite()).reduce(f64::min)?;
        Some(Duration::from_secs_f64(seconds.clamp(0.0, 1e18)))
    }
}
