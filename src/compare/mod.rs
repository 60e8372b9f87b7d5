//! Compares ranges of random cells, and the line method, by their cost.

mod row;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::cells::predict::{Probes, Times};
use crate::run::{Cancel, Event, Job, Stop, Stops, fresh_seed};
use crate::samplers::{Problem, Spec};
use crate::store::Store;
use crate::{CellRange, Error, Filler, Method};
pub(crate) use row::{Row, Status};

/// A range is measured if it can be expected to finish this many trials, and else predicted.
const LEAST_TRIALS: f64 = 50.0;

/// A survey spends this share of its time on probes, and the rest on this many finalists, which
/// must be quick enough for this many trials.
const SURVEY_SHARE: f64 = 0.25;
const FINALISTS: usize = 8;
const FINALIST_TRIALS: f64 = 150.0;

/// The entrants take turns, so that a drift in the machine's speed or an early stop treats them
/// alike. The turns double in length, between these bounds.
const TURN_SECONDS: [f64; 2] = [0.25, 30.0];

/// Prediction runs at least this many batches, and at most this many, which give 1% or so.
const BATCHES: [u64; 2] = [4, 2000];

pub(crate) struct Comparison {
    /// With none, the whole triangle of ranges is surveyed.
    pub entrants: Vec<Method>,
    pub time: Duration,
    /// The seeds, the machine and the directory of every measurement.
    pub job: Job,
}

pub(crate) struct Table {
    /// Best first.
    pub rows: Vec<Row>,
    pub is_survey: bool,
    pub threads: usize,
    pub stop: Stop,
    pub failures: Vec<Error>,
}

impl Comparison {
    /// Runs until the time is up. `observe` is told what is running, and the time so far.
    pub fn run(
        &self,
        cancel: &Cancel,
        observe: &mut dyn FnMut(&str, Duration),
    ) -> Result<Table, Error> {
        let began = Instant::now();
        let threads = self.job.machine.allowed_threads()?;
        let mut store = Store::for_job(self.job.directory.as_deref())?;
        store.admit(Problem::MAGIC_6)?;
        store.create()?;
        let times = Times::of(Filler::Fast);
        let total = self.time.as_secs_f64();
        let seconds_left = || total - began.elapsed().as_secs_f64();
        let can_finish = |range: CellRange, trials: f64, seconds: f64| {
            times.seconds_per_trial(range) * (trials / threads as f64).max(10.0) <= seconds
        };

        let is_survey = self.entrants.is_empty();
        let (entrants, measured, probes);
        if is_survey {
            entrants = CellRange::all().map(Method::Cells).collect();
            probes = self.probe(total * SURVEY_SHARE, threads, cancel, &mut |what| {
                observe(what, began.elapsed())
            })?;
            let turn = seconds_left() / FINALISTS as f64;
            let quick = CellRange::all().filter(|&range| can_finish(range, FINALIST_TRIALS, turn));
            let mut shortlist: Vec<Row> =
                quick.map(|range| Row::predicted(range, times, &probes)).collect();
            shortlist.sort_by(Row::best_first);
            measured = shortlist.iter().take(FINALISTS).map(|row| row.method).collect::<Vec<_>>();
        } else {
            entrants = self.entrants.clone();
            let share = total / entrants.len() as f64;
            let is_measurable = |method: &Method| match *method {
                Method::Cells(range) => can_finish(range, LEAST_TRIALS, share),
                Method::Lines => true,
            };
            measured = entrants.iter().copied().filter(is_measurable).collect();
            // One set of probes serves all the predicted ranges.
            let seconds = total / (measured.len() + 1) as f64;
            probes = if measured.len() < entrants.len() {
                self.probe(seconds, threads, cancel, &mut |what| observe(what, began.elapsed()))?
            } else {
                Vec::new()
            };
        }

        let (mut failures, mut turn) = (Vec::new(), TURN_SECONDS[0]);
        let mut backends = vec![None; measured.len()];
        'rounds: loop {
            let is_last =
                seconds_left() < 2.0 * turn * measured.len() as f64 || measured.is_empty();
            for (index, &method) in measured.iter().enumerate() {
                let seconds =
                    if is_last { seconds_left() / (measured.len() - index) as f64 } else { turn };
                if cancel.is_cancelled() || seconds <= 0.0 {
                    break 'rounds;
                }
                let stops = Stops { seconds: Some(seconds), ..Stops::default() };
                let job = Job { stops, ..self.job.clone().method(method) };
                let outcome = job.run_in(&mut store, Instant::now(), cancel, &mut |event| {
                    if let Event::Progress { .. } = event {
                        observe(&format!("measuring {}", label(method)), began.elapsed());
                    }
                })?;
                backends[index] = Some(outcome.backend);
                failures = outcome.failures;
                if outcome.stop == Stop::Failure {
                    break 'rounds;
                }
            }
            if is_last {
                break;
            }
            turn = (2.0 * turn).min(TURN_SECONDS[1]);
        }

        let rows = entrants.iter().map(|&method| {
            let place = measured.iter().position(|&other| other == method);
            let backend = place.and_then(|place| backends[place].clone());
            let row = Row::measured(Spec { method, ..self.job.spec }, &store.ledger, backend);
            match method {
                Method::Cells(range)
                    if row.status != Status::Measured && (is_survey || place.is_none()) =>
                {
                    Row::predicted(range, times, &probes)
                }
                _ => row,
            }
        });
        let mut rows: Vec<Row> = rows.collect();
        rows.sort_by(Row::best_first);
        let stop = if cancel.is_cancelled() { Stop::Cancelled } else { Stop::Time };
        Ok(Table { rows, is_survey, threads, stop, failures })
    }

    /// Runs batches of probes on every thread for some seconds.
    fn probe(
        &self,
        seconds: f64,
        threads: usize,
        cancel: &Cancel,
        observe: &mut dyn FnMut(&str),
    ) -> Result<Vec<Probes>, Error> {
        let seed = self.job.seeds.iter().copied().min().unwrap_or_else(fresh_seed);
        let (began, next) = (Instant::now(), AtomicU64::new(0));
        let (sender, receiver) = std::sync::mpsc::channel();
        let (next, mut batches) = (&next, Vec::new());
        // A batch cannot be cut short, so more threads than cores would overrun the time.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        crate::run::thread_pool(threads.min(cores))?.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                loop {
                    let batch = next.fetch_add(1, Ordering::Relaxed);
                    let is_over = cancel.is_cancelled() || began.elapsed().as_secs_f64() > seconds;
                    if batch >= BATCHES[usize::from(!is_over)] {
                        break;
                    }
                    let _ = sender.send(Probes::run(seed, batch));
                }
            });
            for batch in receiver {
                batches.push(batch);
                observe("probing");
            }
        });
        Ok(batches)
    }
}

pub(crate) fn label(method: Method) -> String {
    match method {
        Method::Lines => "lines".into(),
        Method::Cells(range) => range.to_string(),
    }
}

impl Table {
    /// The measured rows, best first.
    pub fn measured(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.status == Status::Measured)
    }

    /// The best measured range, then those that cannot be told apart from it.
    pub fn leaders(&self) -> Vec<&Row> {
        let ranges = || self.measured().filter(|row| row.method != Method::Lines);
        let best = ranges().next();
        ranges().filter(|row| best.is_some_and(|best| !best.differs_from(row))).collect()
    }

    /// A row's cost over that of the best measured row, or of the best predicted one.
    pub fn ratio_to_best(&self, row: &Row) -> Option<f64> {
        Some(row.cost?.value / self.rows.first()?.cost?.value)
    }
}
