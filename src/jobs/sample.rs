//! Uniformly random solutions, by rejection.
//!
//! A trial of value Z is accepted with chance Z/c, and gives one of its solutions, chosen by
//! weight. Every solution then has the same chance, and one from each trial makes them independent.
//! The only error comes from trials with Z > c: the total variation distance is at most `E[(Z −
//! c)⁺] / E[Z]`.

use std::ops::ControlFlow;
use std::time::Instant;

use super::driver::{Driver, SetUp};
use super::event::Event;
use crate::engine::{Emit, Pool, Stop, allowed_threads};
use crate::figure::Problem;
use crate::jobs::options::{Options, setters};
use crate::jobs::resolve::solutions;
use crate::methods::sampler::rng::{Draws, block_generator, fresh_seed};
use crate::methods::sampler::{Device, SolutionSampler, TrialBound};
use crate::methods::{Method, Prepared, Spec};
use crate::stats::{Wide, bound_of_tail};
use crate::text::words::counted;
use crate::text::{Remedy, message};
use crate::{Cancel, Error};

/// Where a bound on the trials is known, this many of them give their mean to a few percent.
const TRIALS_FOR_MEAN: u64 = 64;

/// Where no bound is known, the pilot ends at this many hits, or after this many blocks, which take
/// some CPU seconds.
const ENOUGH_HITS: usize = 5000;
const PILOT_BLOCKS: u64 = 400;

/// It goes on until it has this many hits to fit a tail to. It gives up after half of those blocks,
/// and so many more for each hit.
const MIN_HITS: usize = 100;
const BLOCKS_PER_HIT: u64 = 40;

/// A bound that would accept fewer than one hit in this many is refused.
const MAX_HITS_PER_SOLUTION: f64 = 1e6;

/// The distance from uniform that is worth a warning.
const NOTABLE_DISTANCE: f64 = 1e-5;

/// Independent, uniformly random solutions. A seed gives the same ones on any threads, and the
/// first of them do not depend on how many are asked for.
///
/// ```
/// use magicount::{Class, Problem, Sample, Square};
///
/// for cells in Sample::new(Problem::squares(7, Class::Magic)).seed(42).count(3).run()? {
///     assert!(Square::from_cells(cells)?.verify().magic);
/// }
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sample {
    options: Options,
    problem: Problem,
    seed: u64,
    count: u64,
}

/// It takes the first of their seeds, or else a fresh one.
impl From<Options> for Sample {
    fn from(options: Options) -> Self {
        let seed = options.seeds.first().copied().unwrap_or_else(fresh_seed);
        Self { problem: options.named_problem(), seed, count: 1, options }
    }
}

/// How a [`Sample`] went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sampled {
    /// The seed, which was drawn if none was given.
    pub seed: u64,
    /// The solutions that were handed over.
    pub count: u64,
    /// [`Stop::Trials`] if that is all that were asked for, and else what cut it short.
    pub stopped_by: Stop,
    /// An estimate of the total variation distance from uniform, where this run has measured one
    /// above 1e-5.
    pub distance_from_uniform: Option<f64>,
}

/// What a block of trials gives.
#[derive(Default)]
struct BlockResult {
    solutions: Vec<Vec<i64>>,
    trials: u64,
    /// Only a pilot keeps these.
    hits: Vec<Wide>,
    sum: Wide,
    /// The sum of the amounts by which trials exceeded the bound.
    excess: Wide,
}

impl BlockResult {
    fn add(&mut self, other: &Self) {
        self.trials += other.trials;
        self.hits.extend(&other.hits);
        (self.sum, self.excess) = (self.sum + other.sum, self.excess + other.excess);
    }
}

impl Sample {
    /// One solution from a fresh seed, on every allowed core.
    pub fn new(problem: Problem) -> Self {
        Options::of(problem).into()
    }

    /// The seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// How many solutions to draw.
    pub fn count(mut self, count: u64) -> Self {
        self.count = count;
        self
    }

    setters!(
        /// It is `Lines`, `Search` or `Lifting`. The default is that of an estimate, wherever that
        /// is one of these, but associative squares get `Search`.
        method,
        time,
        threads,
        simd,
        vocabulary,
    );

    /// The seed that was set, or else the fresh one.
    pub fn chosen_seed(&self) -> u64 {
        self.seed
    }

    /// The method that was set, or else the default for the problem.
    pub fn chosen_method(&self) -> Method {
        self.options.method.unwrap_or_else(|| solutions::default_for_samples(&self.problem))
    }

    /// All the solutions, each with its values in the order of [`Problem::cell_names`].
    pub fn run(&self) -> Result<Vec<Vec<i64>>, Error> {
        let mut solutions = Vec::new();
        self.run_with(
            &Cancel::new(),
            |_| {},
            |solution| {
                solutions.push(solution.to_vec());
                ControlFlow::Continue(())
            },
        )?;
        Ok(solutions)
    }

    /// Hands each solution to `take` as it comes, until that breaks off or the run is cancelled.
    /// `observe` is told what is going on before the first.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
        mut take: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Sampled, Error> {
        let (stops, vocabulary) = (self.options.stops(), self.options.vocabulary);
        let mut driver = Driver::new(Instant::now(), stops, vocabulary, cancel, &mut observe);
        self.draw(&mut driver, &mut take).map_err(|error| error.worded(vocabulary))
    }

    fn draw(
        &self,
        driver: &mut Driver<'_>,
        take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<Sampled, Error> {
        let deadline = driver.deadline;
        let cancel = driver.cancel;
        let pool = &Pool::new(allowed_threads(self.options.threads)?)?;
        let spec = Spec::new(self.problem.clone(), self.chosen_method(), Device::Cpu);
        let mut sampled = Sampled {
            seed: self.seed,
            count: 0,
            stopped_by: Stop::Trials,
            distance_from_uniform: None,
        };

        let prepared = driver.set_up(|interrupt| {
            solutions::check_order(&self.problem, self.options.method)?;
            let (sampler, name) = spec.rejection_sampler(&self.options.machine(), interrupt)?;
            let runner = BlockRunner { sampler: sampler.as_ref(), pool, deadline, cancel };
            let (pilot, stop) = runner.pilot(&format!("{name}-pilot"))?;
            Ok(Prepared::Ready((sampler, name, pilot, stop)))
        });
        let (sampler, name, pilot) = match prepared? {
            SetUp::Ready((sampler, name, pilot, None)) => (sampler, name, pilot),
            SetUp::Ready((.., Some(stopped_by))) | SetUp::Stopped(stopped_by) => {
                return Ok(Sampled { stopped_by, ..sampled });
            }
            SetUp::Proven(proof) => return Err(proof.refusal(&self.problem)),
        };
        let runner = BlockRunner { sampler: sampler.as_ref(), pool, deadline, cancel };
        let bound = match sampler.trial_bound() {
            TrialBound::Constant => Wide::new(1.0),
            TrialBound::Within(factor) => pilot.sum / pilot.trials as f64 * factor,
            TrialBound::Unknown => self.fitted_bound(&pilot)?,
        };

        let mut all = BlockResult::default();
        let stop = runner.run(&name, self.seed, Some(bound), |block| {
            all.add(&block);
            for solution in block.solutions.iter().take((self.count - sampled.count) as usize) {
                sampled.count += 1;
                take(solution).map_break(|()| sampled.stopped_by = Stop::Cancelled)?;
            }
            if sampled.count == self.count {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let measured = all.excess.ratio(all.sum + pilot.sum);
        sampled.distance_from_uniform = Some(measured).filter(|&d| d > NOTABLE_DISTANCE);
        Ok(Sampled { stopped_by: stop.unwrap_or(sampled.stopped_by), ..sampled })
    }

    fn fitted_bound(
        &self,
        BlockResult { hits, sum, trials, .. }: &BlockResult,
    ) -> Result<Wide, Error> {
        let problem = &self.problem;
        if hits.len() < MIN_HITS {
            return Err(Error::input(format!(
                "a test run of {trials} trials had {}, so {problem} are too rare to draw, if there are any: choose a smaller order or an easier class",
                counted(hits.len(), "hit")
            )));
        }
        let bound = bound_of_tail(hits);
        if bound > *sum / hits.len() as f64 * MAX_HITS_PER_SOLUTION {
            return Err(Error::input(message!(
                "the trials scatter too widely to draw {problem} uniformly: take a mean over them with ",
                Remedy::Mean
            )));
        }
        Ok(bound)
    }
}

struct BlockRunner<'a> {
    sampler: &'a dyn SolutionSampler,
    pool: &'a Pool,
    deadline: Option<Instant>,
    cancel: &'a Cancel,
}

impl BlockRunner<'_> {
    /// Runs blocks of trials in order. With a bound, each gives the solutions that it accepts.
    fn run(
        &self,
        name: &str,
        seed: u64,
        bound: Option<Wide>,
        consume: impl FnMut(BlockResult) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, Error> {
        let sampler = self.sampler;
        let worker = |interrupt: &Cancel| {
            let mut worker = sampler.solution_worker();
            let interrupt = interrupt.clone();
            move |number: u64, emit: Emit<'_, BlockResult>| {
                let mut draws = block_generator(name, seed, number);
                let mut block = BlockResult::default();
                for _ in 0..sampler.block_size() {
                    let value = worker.trial(&mut draws, &interrupt);
                    if interrupt.is_cancelled() {
                        return;
                    }
                    (block.trials, block.sum) = (block.trials + 1, block.sum + value);
                    let Some(bound) = bound else {
                        block.hits.extend(Some(value).filter(|value| !value.is_zero()));
                        continue;
                    };
                    block.excess = block.excess + (value - bound).max(Wide::ZERO);
                    if bound * draws.fraction() < value {
                        block.solutions.push(worker.solution(&mut draws));
                    }
                }
                let _ = emit(block);
            }
        };
        self.pool.for_each(0..u64::MAX, self.deadline, self.cancel, worker, consume)
    }

    /// Trials from a fixed seed, which set the bound.
    fn pilot(&self, name: &str) -> Result<(BlockResult, Option<Stop>), Error> {
        let mut all = BlockResult::default();
        let stop = self.run(name, 0, None, |block| {
            all.add(&block);
            let blocks = all.trials / self.sampler.block_size();
            let is_over = match self.sampler.trial_bound() {
                TrialBound::Constant | TrialBound::Within(_) => all.trials >= TRIALS_FOR_MEAN,
                TrialBound::Unknown => {
                    let hits = all.hits.len();
                    let is_hopeless = blocks >= PILOT_BLOCKS / 2 + BLOCKS_PER_HIT * hits as u64;
                    hits >= ENOUGH_HITS || blocks >= PILOT_BLOCKS && hits >= MIN_HITS || is_hopeless
                }
            };
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok((all, stop))
    }
}
