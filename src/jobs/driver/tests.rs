use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::engine::{Block, MAX_TRIALS, Stream};
use crate::methods::sampler::{Sampler, Trials, Worker};
use crate::stats::{Accumulator, Hit, Summary, Tally, Wide, Work};

/// Trial t of any seed is worth t + 1. Trial `stuck` never finishes, `broken` fails, and
/// `panics` panics.
#[derive(Default)]
struct Counting {
    stuck: Option<u64>,
    /// It finishes a moment after `release` is set.
    slow: Option<u64>,
    release: Cancel,
    broken: Option<u64>,
    panics: Option<u64>,
    started: Mutex<Vec<(u64, u64)>>,
}

impl Sampler for Counting {
    fn backend(&self) -> String {
        "test".into()
    }

    fn block_size(&self) -> u64 {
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
    ) -> Result<(), Error> {
        self.started.lock().unwrap().push((seed, trials.start));
        if self.broken.is_some_and(|trial| trials.contains(&trial)) {
            return Err(Error::failure("broken"));
        }
        assert!(!self.panics.is_some_and(|trial| trials.contains(&trial)));
        if self.slow.is_some_and(|trial| trials.contains(&trial)) {
            while !self.release.is_cancelled() {
                std::thread::sleep(Duration::from_millis(1));
            }
            std::thread::sleep(Duration::from_millis(200));
        }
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

/// It calls any precision met once it has this many trials.
struct Enough(u64);

impl Collector for Enough {
    type Detail = Vec<Hit>;

    fn summary(&self, total: &Work) -> Summary {
        Summary { trials: total.tally.trials, ..Summary::unknown() }
    }

    fn outlook(&self, total: &Work, _: f64) -> Outlook {
        if total.tally.trials >= self.0 { Outlook::Met } else { Outlook::Needs(None) }
    }
}

/// Streams of these lengths, which a sampler is to bring to a goal.
struct Scene<'a> {
    lengths: &'a [u64],
    goal: u64,
    threads: usize,
    enough: u64,
}

const ENDLESS: Scene = Scene { lengths: &[0], goal: MAX_TRIALS, threads: 3, enough: u64::MAX };

impl Scene<'_> {
    /// `tick` is called with each report of progress, and may cancel the run.
    fn run(self, sampler: &Counting, mut tick: impl FnMut(&Cancel)) -> (Result<Stop, Error>, Work) {
        let mut streams = Streams::new((0..).zip(self.lengths).map(|(seed, &length)| Stream {
            seed,
            work: Work { tally: first_trials(0..length), ..Work::default() },
            goals: vec![self.goal],
        }));
        let cancel = Cancel::new();
        let mut observe = |_: Event<'_>| tick(&cancel);
        let stops = Stops { precision: Some(0.1), ..Stops::default() };
        let mut driver =
            Driver::new(Instant::now(), stops, Vocabulary::default(), &cancel, &mut observe);
        let pool = Pool::new(self.threads).unwrap();
        let trials = Trials { sampler, lists_hits: false };
        let ended = driver.run(&pool, &trials, &mut streams, &mut Enough(self.enough), stops, None);
        (ended, streams.total)
    }
}

#[test]
fn blocks_go_to_the_shortest_stream_first_and_end_at_block_bounds() {
    let sampler = Counting::default();
    let scene = Scene { lengths: &[8, 0, 5, 20], goal: 10, threads: 1, ..ENDLESS };
    let (ended, total) = scene.run(&sampler, |_| {});
    assert_eq!(*sampler.started.lock().unwrap(), [(1, 0), (1, 4), (2, 5), (0, 8), (1, 8), (2, 8)]);
    assert_eq!((ended, total.tally.trials), (Ok(Stop::Trials), 50));
}

#[test]
fn only_the_gap_free_prefix_counts_and_the_look_ahead_is_bounded() {
    let sampler = Counting { stuck: Some(10), ..Counting::default() };
    let started = || sampler.started.lock().unwrap().len();
    // Two blocks count, and the third is stuck after two trials.
    let full = 3 + 3 * Trials { sampler: &sampler, lists_hits: false }.blocks_ahead();
    let (mut ticks_when_full, mut started_at_stop) = (0, 0);
    let (ended, total) = ENDLESS.run(&sampler, |cancel| {
        ticks_when_full += usize::from(started() >= full);
        if ticks_when_full == 3 {
            started_at_stop = started();
            cancel.cancel();
        }
    });
    assert_eq!(started_at_stop, full);
    assert_eq!((ended, total.tally), (Ok(Stop::Cancelled), first_trials(0..10)));
    assert!(total.abandoned_seconds > 0.0);
}

#[test]
fn a_stop_counts_every_block_that_was_begun() {
    let sampler = Counting { slow: Some(10), ..Counting::default() };
    let (ended, total) = ENDLESS.run(&sampler, |cancel| {
        if sampler.started.lock().unwrap().contains(&(0, 8)) {
            cancel.cancel();
            sampler.release.cancel();
        }
    });
    let begun = sampler.started.lock().unwrap().len() as u64;
    assert_eq!((ended, total.tally), (Ok(Stop::Cancelled), first_trials(0..4 * begun)));
}

#[test]
fn a_failure_or_a_panic_ends_the_run_and_keeps_what_came_before() {
    for (broken, panics) in [(Some(9), None), (None, Some(9))] {
        let (ended, total) =
            ENDLESS.run(&Counting { broken, panics, ..Counting::default() }, |_| {});
        assert!(matches!(ended, Err(Error::Failure(_))));
        assert_eq!(total.tally, first_trials(0..8));
    }
}

/// The driver sleeps while a trial is stuck, as it does when the process is suspended.
#[test]
fn time_in_suspension_is_not_taken_for_lost_work() {
    struct Unfinished<'a>(Trials<'a>);

    impl Workload for Unfinished<'_> {
        type Detail = Vec<Hit>;

        fn finishes_blocks(&self, _: Stop) -> bool {
            false
        }

        fn block_size(&self) -> u64 {
            self.0.block_size()
        }

        fn worker(
            &self,
            interrupt: Cancel,
        ) -> impl FnMut(&Block) -> Result<(Tally, Vec<Hit>), Error> {
            self.0.worker(interrupt)
        }
    }

    let lost_after = |ticks: u32, sleep: Duration| {
        let sampler = Counting { stuck: Some(0), ..Counting::default() };
        let cancel = Cancel::new();
        let mut seen = 0;
        let mut observe = |_: Event<'_>| {
            std::thread::sleep(sleep);
            seen += 1;
            if seen == ticks {
                cancel.cancel();
            }
        };
        let mut streams = Streams::new([Stream::new(0, vec![MAX_TRIALS])]);
        let workload = Unfinished(Trials { sampler: &sampler, lists_hits: false });
        let stops = Stops::default();
        let mut driver =
            Driver::new(Instant::now(), stops, Vocabulary::default(), &cancel, &mut observe);
        driver
            .run(&Pool::new(1).unwrap(), &workload, &mut streams, &mut Enough(0), stops, None)
            .unwrap();
        streams.total.abandoned_seconds
    };
    assert_eq!(lost_after(1, Duration::from_millis(500)), 0.0);
    assert!(lost_after(6, Duration::ZERO) > 0.0);
}

#[test]
fn a_stop_by_precision_does_not_depend_on_the_threads() {
    let stop_at = |threads| {
        let scene = Scene { lengths: &[0, 0, 0], threads, enough: 5000, ..ENDLESS };
        let (ended, total) = scene.run(&Counting::default(), |_| {});
        (ended, total.tally)
    };
    assert_eq!(stop_at(1).0, Ok(Stop::Precision));
    assert_eq!(stop_at(1), stop_at(256));
}
