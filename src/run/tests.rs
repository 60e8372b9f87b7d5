use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::sampler::{Sampler, Worker};
use crate::stats::{Accumulator, Tally, Wide, Work};
use crate::{Cancel, RawError};

/// Trial t of any seed is worth t + 1. Trial `stuck` never finishes, `broken` fails, and
/// `panics` panics.
#[derive(Default)]
struct Counting {
    stuck: Option<u64>,
    broken: Option<u64>,
    panics: Option<u64>,
    started: Mutex<Vec<(u64, u64)>>,
}

impl Sampler for Counting {
    fn backend(&self) -> String {
        "test".into()
    }

    fn batch_size(&self) -> u64 {
        4
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self)
    }
}

impl Worker for &Counting {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), RawError> {
        self.started.lock().unwrap().push((seed, trials.start));
        if self.broken.is_some_and(|trial| trials.contains(&trial)) {
            return Err(RawError::failure("broken"));
        }
        assert!(!self.panics.is_some_and(|trial| trials.contains(&trial)));
        let stuck = self.stuck.filter(|trial| trials.contains(trial));
        while stuck.is_some() && !cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(1));
        }
        accumulator.extend(
            (trials.start..stuck.unwrap_or(trials.end)).map(|trial| Wide::new(trial as f64 + 1.0)),
        );
        Ok(())
    }
}

fn first_trials(trials: Range<u64>) -> Tally {
    trials.map(|trial| Wide::new(trial as f64 + 1.0)).collect()
}

fn schedule(lengths: &[u64], goal: u64) -> Schedule {
    let stream = |(seed, &length)| Stream {
        seed,
        work: Work { tally: first_trials(0..length), ..Work::default() },
        goals: vec![goal],
    };
    Schedule::new((0..).zip(lengths).map(stream).collect())
}

#[test]
fn blocks_go_to_the_shortest_stream_first_and_end_at_block_bounds() {
    let sampler = Counting::default();
    let runner = Runner::new(&sampler, schedule(&[8, 0, 5, 20], 10), 1, &|_| None);
    let ending = runner.run(None, &Cancel::new(), |_| Ok(())).unwrap();
    assert_eq!(*sampler.started.lock().unwrap(), [(1, 0), (1, 4), (2, 5), (0, 8), (1, 8), (2, 8)]);
    assert_eq!((ending.stop, ending.schedule.total.tally.trials), (Stop::Trials, 50));
}

#[test]
fn only_the_gap_free_prefix_counts_and_the_look_ahead_is_bounded() {
    let (sampler, cancel) = (Counting { stuck: Some(10), ..Counting::default() }, Cancel::new());
    let started = || sampler.started.lock().unwrap().len();
    let mut ticks_when_full = 0;
    let ending = Runner::new(&sampler, schedule(&[0], MAX_TRIALS), 3, &|_| None)
        .run(None, &cancel, |_| {
            ticks_when_full += usize::from(started() >= 2 + 3 * 64);
            if ticks_when_full == 3 {
                cancel.cancel();
            }
            Ok(())
        })
        .unwrap();
    assert_eq!(started(), 2 + 3 * 64);
    assert_eq!(
        (ending.stop, &ending.schedule.total.tally),
        (Stop::Cancelled, &first_trials(0..10))
    );
    assert!(ending.schedule.total.abandoned_seconds > 0.0);
}

#[test]
fn a_failure_or_a_panic_ends_the_run_and_keeps_what_came_before() {
    for (broken, panics) in [(Some(9), None), (None, Some(9))] {
        let sampler = Counting { broken, panics, ..Counting::default() };
        let runner = Runner::new(&sampler, schedule(&[0], MAX_TRIALS), 3, &|_| None);
        let ending = runner.run(None, &Cancel::new(), |_| Ok(())).unwrap();
        assert_eq!((ending.stop, ending.schedule.total.tally), (Stop::Failure, first_trials(0..8)));
    }
}

/// The watcher sleeps while a trial is stuck, as it does when the process is suspended.
#[test]
fn time_in_suspension_is_not_taken_for_lost_work() {
    let (sampler, cancel) = (Counting { stuck: Some(0), ..Counting::default() }, Cancel::new());
    let mut saved = Vec::new();
    Runner::new(&sampler, schedule(&[0], MAX_TRIALS), 1, &|_| None)
        .run(None, &cancel, |runner| {
            if !cancel.is_cancelled() {
                std::thread::sleep(Duration::from_millis(500));
                saved = runner.take_updates();
                cancel.cancel();
            }
            Ok(())
        })
        .unwrap();
    assert!(saved.iter().all(|(_, work)| work.abandoned_seconds == 0.0), "{saved:?}");
}

#[test]
fn a_stop_by_precision_does_not_depend_on_the_threads() {
    let stop_at = |threads| {
        let sampler = Counting::default();
        let is_enough = |work: &Work| (work.tally.trials >= 5000).then_some(Stop::Precision);
        let runner = Runner::new(&sampler, schedule(&[0, 0, 0], MAX_TRIALS), threads, &is_enough);
        let ending = runner.run(None, &Cancel::new(), |_| Ok(())).unwrap();
        (ending.stop, ending.schedule.total.tally)
    };
    assert_eq!(stop_at(1).0, Stop::Precision);
    assert_eq!(stop_at(1), stop_at(256));
}

#[test]
fn ordered_tasks_end_at_a_panic_and_skip_none() {
    let ordered = OrderedPool { threads: 3, deadline: None, cancel: &Cancel::new() };
    let worker = |_: &Cancel| {
        |task: u64, emit: Emit<'_, u64>| {
            assert_ne!(task, 9);
            let _ = emit(task);
        }
    };
    let mut consumed = Vec::new();
    let ended = ordered.run(0..100, worker, |task| {
        consumed.push(task);
        std::ops::ControlFlow::Continue(())
    });
    assert!(matches!(ended, Err(RawError::Failure(_))));
    assert!(consumed.len() <= 9 && consumed.iter().copied().eq(0..consumed.len() as u64));
}
