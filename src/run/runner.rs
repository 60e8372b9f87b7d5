//! Runs a schedule on a rayon pool, while the calling thread watches the clock.
//!
//! A worker takes the lock once for each block, for microseconds in some ten milliseconds of work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::Stop;
use super::pool::TICK;
use super::schedule::{Finished, Schedule, Stream};
use super::threads::{thread_panicked, thread_pool};
use crate::sampler::Sampler;
use crate::stats::{Accumulator, Hit, Work};
use crate::{Cancel, RawError};

/// The blocks that each thread may run past an unfinished one. This bounds the memory.
const LOOK_AHEAD_PER_THREAD: usize = 64;

/// After a stop, the time that running blocks get to finish before they are cancelled.
pub(crate) const GRACE: Duration = Duration::from_millis(150);

/// The first `trials` trials of one seed.
pub(crate) fn tally_of(
    sampler: &dyn Sampler,
    seed: u64,
    trials: u64,
    threads: usize,
) -> Result<Work, RawError> {
    let schedule = Schedule::new(vec![Stream { seed, work: Work::default(), goals: vec![trials] }]);
    let ending =
        Runner::new(sampler, schedule, threads, &|_| None).run(None, &Cancel::new(), |_| Ok(()))?;
    ending.failure.map_or(Ok(ending.schedule.total), Err)
}

/// Takes the hits of each block that counts, in order, with the block's seed and its first trial.
pub(crate) type HitSink<'a> = dyn Fn(u64, u64, &[Hit]) -> Result<(), RawError> + Sync + 'a;

pub(crate) struct Runner<'a> {
    sampler: &'a dyn Sampler,
    threads: usize,
    /// Says whether the total calls for a stop, as it does once it is precise enough.
    stop_for: &'a (dyn Fn(&Work) -> Option<Stop> + Sync),
    hit_sink: Option<&'a HitSink<'a>>,
    state: Mutex<State>,
    /// Wakes the workers that are waiting for an unfinished earlier block.
    room: Condvar,
    /// Wakes the calling thread when a worker ends.
    left: Condvar,
    interrupt: Cancel,
}

struct State {
    schedule: Schedule,
    stop: Option<(Stop, Instant)>,
    failure: Option<RawError>,
    workers: usize,
    /// The precision is tested at trial counts that are 1% apart, so the threads' timing cannot
    /// change where a run stops.
    next_test: u64,
    /// The time since a block was last counted. It grows by ticks and not by the clock, so that
    /// time in which the process was suspended is not taken for lost work.
    stalled: Duration,
}

impl State {
    fn stop(&mut self, stop: Stop) {
        self.stop.get_or_insert((stop, Instant::now()));
    }

    fn fail(&mut self, error: RawError) {
        self.failure.get_or_insert(error);
        self.stop(Stop::Failure);
    }
}

/// How a run ended.
pub(crate) struct Ending {
    pub schedule: Schedule,
    pub stop: Stop,
    pub failure: Option<RawError>,
}

impl<'a> Runner<'a> {
    pub fn new(
        sampler: &'a dyn Sampler,
        schedule: Schedule,
        threads: usize,
        stop_for: &'a (dyn Fn(&Work) -> Option<Stop> + Sync),
    ) -> Self {
        let state = State {
            schedule,
            stop: None,
            failure: None,
            workers: threads,
            next_test: 0,
            stalled: Duration::ZERO,
        };
        Self {
            sampler,
            threads,
            stop_for,
            hit_sink: None,
            state: Mutex::new(state),
            room: Condvar::new(),
            left: Condvar::new(),
            interrupt: Cancel::new(),
        }
    }

    pub fn with_hit_sink(self, hit_sink: Option<&'a HitSink<'a>>) -> Self {
        Self { hit_sink, ..self }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The work so far.
    pub fn total(&self) -> Work {
        self.lock().schedule.total.clone()
    }

    /// The tallies that changed since the last call, as they would stand after a crash now.
    pub fn take_updates(&self) -> Vec<(u64, Work)> {
        let State { schedule, stalled, .. } = &mut *self.lock();
        if *stalled > GRACE {
            schedule.abandon(stalled.as_secs_f64() * self.threads as f64);
        }
        schedule.take_updates()
    }

    /// Runs to the first stop. `tick` is called twenty times a second, and an error from it ends
    /// the run.
    pub fn run(
        self,
        deadline: Option<Instant>,
        cancel: &Cancel,
        tick: impl FnMut(&Self) -> Result<(), RawError>,
    ) -> Result<Ending, RawError> {
        let pool = thread_pool(self.threads)?;
        Ok(self.run_in(&pool, deadline, cancel, tick))
    }

    /// The same, in a pool of its number of threads.
    pub fn run_in(
        self,
        pool: &rayon::ThreadPool,
        deadline: Option<Instant>,
        cancel: &Cancel,
        mut tick: impl FnMut(&Self) -> Result<(), RawError>,
    ) -> Ending {
        self.test_precision(&mut self.lock());
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| {
                let worked = catch_unwind(AssertUnwindSafe(|| self.work()));
                let mut state = self.lock();
                if let Err(error) = worked.unwrap_or_else(|_| Err(thread_panicked())) {
                    state.fail(error);
                }
                state.workers -= 1;
                self.left.notify_one();
            });
            let _leaving = OnExit(|| self.halt_on_panic());
            while self.watch(deadline, cancel) {
                if let Err(error) = tick(&self) {
                    self.lock().fail(error);
                }
            }
        });
        let State { mut schedule, stop, failure, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let stop = match stop {
            _ if failure.is_some() => Stop::Failure,
            Some((stop, _)) if stop == Stop::Precision || !schedule.is_finished() => stop,
            _ => Stop::Trials,
        };
        // A stop by precision depends only on the counted blocks, so dropping the later ones adds
        // no bias.
        let lost = if matches!(stop, Stop::Precision | Stop::Stalled) {
            0.0
        } else {
            schedule.uncounted_seconds()
        };
        schedule.abandon(lost);
        Ending { schedule, stop, failure }
    }

    /// Stops the workers, so that a panic in `tick` reaches the caller instead of hanging the run.
    fn halt_on_panic(&self) {
        if std::thread::panicking() {
            self.lock().stop(Stop::Failure);
            self.interrupt.cancel();
            self.room.notify_all();
        }
    }

    /// Waits a tick, applies the stops, and says whether any worker is left.
    fn watch(&self, deadline: Option<Instant>, cancel: &Cancel) -> bool {
        let until_deadline = deadline.and_then(|end| end.checked_duration_since(Instant::now()));
        let pause = until_deadline.map_or(TICK, |left| left.min(TICK));
        let waited = self.left.wait_timeout_while(self.lock(), pause, |state| state.workers > 0);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        state.stalled += pause;
        if let Some(stop) = Stop::due(deadline, cancel) {
            state.stop(stop);
        }
        if let Some((_, since)) = state.stop {
            self.room.notify_all();
            if since.elapsed() >= GRACE {
                self.interrupt.cancel();
            }
        }
        state.workers > 0
    }

    fn work(&self) -> Result<(), RawError> {
        let mut worker = self.sampler.worker();
        let batch_size = || self.sampler.batch_size();
        let is_full = |state: &mut State| {
            state.stop.is_none()
                && state.schedule.look_ahead() >= LOOK_AHEAD_PER_THREAD * self.threads
        };
        let mut state = self.lock();
        loop {
            state = self.room.wait_while(state, is_full).unwrap_or_else(PoisonError::into_inner);
            if state.stop.is_some() {
                return Ok(());
            }
            let Some(block) = state.schedule.next_block(batch_size()) else { return Ok(()) };
            drop(state);

            let clock = ThreadTime::now();
            let mut accumulator = Accumulator::new(self.hit_sink.is_some());
            worker.run(block.seed, block.trials.clone(), &self.interrupt, &mut accumulator)?;
            let (tally, hits) = (accumulator.finish(), accumulator.listed.unwrap_or_default());
            let cpu_seconds = clock.elapsed().as_secs_f64();

            state = self.lock();
            let was_full = is_full(&mut state);
            state.schedule.finish_block(&block, Finished { tally, cpu_seconds, hits });
            while let Some((block, hits)) = state.schedule.count_next() {
                // Under the lock, so that a slow disk holds the workers back and nothing piles up.
                self.hit_sink.map_or(Ok(()), |take| take(block.seed, block.trials.start, &hits))?;
                state.stalled = Duration::ZERO;
                self.test_precision(&mut state);
            }
            if was_full {
                self.room.notify_all();
            }
        }
    }

    fn test_precision(&self, state: &mut State) {
        let trials = state.schedule.total.tally.trials;
        if trials >= state.next_test && state.stop.is_none() {
            state.next_test = trials.saturating_add(trials / 100);
            if let Some(stop) = (self.stop_for)(&state.schedule.total) {
                state.stop(stop);
                state.schedule.cut();
                self.interrupt.cancel();
            }
        }
    }
}

struct OnExit<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}
