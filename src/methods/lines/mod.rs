//! The line method: sequential Monte Carlo that adds a whole row, column or diagonal at a time.
//!
//! A trial is one population of partly built squares. Each step counts the candidate lines that
//! have the magic sum and draws the next population among them. The product of the shares that
//! matched is an unbiased estimate of the count. `docs/lines.md` has the mathematics.

mod candidates;
mod cohort;
mod count;
pub(crate) mod diagonal_pairs;
mod finish;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod group;
mod islands;
mod kernel;
mod lanes;
#[cfg(feature = "tuning")]
pub(crate) mod neighbours;
pub(crate) mod oracle;
mod pairings;
pub(crate) mod plan;
mod resample;
mod start;
mod steps;
mod take;
#[cfg(test)]
mod tests;
pub(crate) mod tuning;

use std::ops::{Range, RangeInclusive};

use fearless_simd::{SimdBase, dispatch};

use crate::Error;
use crate::figure::{Class, Problem, Shape};
use crate::methods::Machine;
use crate::sampler::rng::{Draws, Generator, block_start};
use crate::sampler::{Cancel, Drawer, Sampler, Simd, Source, Spread, Worker};
use crate::stats::{Accumulator, Tally, Wide};
use kernel::Kernel;
use plan::{MAX_BYTE_ORDER, Plan};
use tuning::Tuning;

pub(crate) const ORDERS: RangeInclusive<usize> = 3..=30;

/// The versions of the sampler that runs on the CPU.
pub(crate) const VERSIONS: RangeInclusive<u32> = 1..=2;

/// Below this order a particle has so few matches that version 2 keeps the plan of version 1.
pub(crate) const FIRST_ORDER_OF_V2: usize = 6;

/// A problem that this method can count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub order: usize,
    /// Whether the two diagonals have the magic sum, as well as the rows and columns.
    pub diagonals: bool,
    /// What the number of arrangements is divided by.
    pub symmetries: u64,
}

impl Target {
    pub fn of(problem: &Problem) -> Result<Self, Error> {
        let (order, diagonals) = match problem.0 {
            Shape::Squares { order, class: Class::Magic } => (order, true),
            Shape::Squares { order, class: Class::SemiMagic } => (order, false),
            Shape::Squares {
                class: Class::Associative | Class::Pandiagonal | Class::Ultramagic,
                ..
            }
            | Shape::Figure(_) => {
                return Err(Error::Input(format!(
                    "the line method counts only magic and semi-magic squares: use `Method::{:?}` for {problem}",
                    super::Method::default_for(problem)
                )));
            }
        };
        if !ORDERS.contains(&order) {
            return Err(Error::Input(format!(
                "the line method takes orders from {} to {}: choose one of those, or estimate with \
                 `Method::Series`",
                ORDERS.start(),
                ORDERS.end()
            )));
        }
        Ok(Self { order, diagonals, symmetries: problem.symmetries() })
    }
}

/// The sampler of a GPU, or its oracle on the CPU if the machine's settings ask for that.
pub(super) fn gpu_sampler(
    name: String,
    problem: &Problem,
    machine: &Machine,
) -> Result<Box<dyn Sampler>, Error> {
    let target = Target::of(problem)?;
    if target.order > MAX_BYTE_ORDER {
        return Err(Error::Input(format!(
            "the GPU runs orders 3 to {MAX_BYTE_ORDER}, whose sums fit bytes: use `Device::Cpu` for \
             order {}",
            target.order
        )));
    }
    #[cfg(feature = "gpu")]
    return Ok(if machine.emulate_gpu {
        Box::new(gpu::Emulator::new(name, target))
    } else {
        Box::new(gpu::GpuSampler::new(name, target, machine.adapter.as_deref())?)
    });
    #[cfg(not(feature = "gpu"))]
    Err(Error::Input(format!(
        "this build cannot run {name} on {}: build it with the `gpu` feature, which is a default \
         one, or use `Device::Cpu`",
        machine.adapter.as_deref().unwrap_or("a GPU")
    )))
}

/// A way to run a plan's trials.
pub(crate) trait Engine {
    /// Runs a trial and leaves the matches of each step in `found`.
    fn trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>);

    /// The particle that holds one of the last step's matches, in a trial that got that far.
    fn particle_with(&self, last_match: u32) -> oracle::Square;
}

/// The first particle whose matches, with those before it, number more than `last_match`.
fn holder(counts: impl IntoIterator<Item = u32>, last_match: u32) -> usize {
    let running = counts.into_iter().scan(0, |sum, count| {
        *sum += count;
        Some(*sum)
    });
    running.take_while(|&sum| sum <= last_match).count()
}

/// The kernel of a SIMD level that this processor has, or else the oracle.
pub(crate) fn engine(plan: &Plan, simd: Simd) -> Box<dyn Engine + '_> {
    // A cohort is at most 128 particles, the least population.
    fn kernel<S: fearless_simd::Simd>(simd: S, plan: &Plan) -> Box<dyn Engine + '_> {
        if !plan.bytes {
            Box::new(Kernel::<S, u16, 4, 2048>::new(simd, plan))
        } else if const { S::u8s::LEN == 64 } {
            Box::new(Kernel::<S, u8, 2, 256>::new(simd, plan))
        } else {
            Box::new(Kernel::<S, u8, 4, 256>::new(simd, plan))
        }
    }
    match simd.level() {
        Some(level) => dispatch!(level, simd => kernel(simd, plan)),
        None => Box::new(oracle::Oracle::new(plan)),
    }
}

pub(crate) struct LineSampler {
    name: String,
    plan: Plan,
    block_size: u64,
    simd: Simd,
}

impl LineSampler {
    pub fn new(name: String, target: Target, version: u32, simd: Simd) -> Self {
        let plan = Plan::new(target, &Tuning::cpu(target, version));
        Self { name, plan, block_size: tuning::block_size(target.order, version), simd }
    }

    #[cfg(test)]
    pub fn biased(mut self, factor: f64) -> Self {
        self.plan.scale = self.plan.scale * factor;
        self
    }
}

impl Sampler for LineSampler {
    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn batch_size(&self) -> u64 {
        self.block_size
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(LineWorker::new(self))
    }
}

/// Draws squares from the trials of version 1. A square takes a few whole trials, and at small
/// orders those of version 2 are longer. They also keep the row with the least value in one place.
pub(super) struct LineSource(LineSampler);

impl LineSource {
    pub fn new(target: Target, simd: Simd) -> Self {
        Self(LineSampler::new(String::new(), target, 1, simd))
    }
}

impl Source for LineSource {
    fn block_size(&self) -> u64 {
        self.0.block_size.min(64)
    }

    /// `docs/squares.md` gives the tails that these factors leave out.
    fn spread(&self) -> Spread {
        Spread::Within(match self.0.plan.order {
            5 => 24.0,
            6..=12 => 2.75,
            _ => 4.5,
        })
    }

    fn drawer(&self) -> Box<dyn Drawer + '_> {
        Box::new(LineWorker::new(&self.0))
    }
}

struct LineWorker<'a> {
    sampler: &'a LineSampler,
    engine: Box<dyn Engine + 'a>,
    /// The matches of each step of the last trial.
    found: Vec<u32>,
}

impl<'a> LineWorker<'a> {
    fn new(sampler: &'a LineSampler) -> Self {
        Self { sampler, engine: engine(&sampler.plan, sampler.simd), found: Vec::new() }
    }
}

impl Drawer for LineWorker<'_> {
    fn trial(&mut self, draws: &mut Generator, _: &Cancel) -> Wide {
        self.engine.trial(draws, &mut self.found);
        self.sampler.plan.value(&self.found)
    }

    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        let last_match = draws.below(self.found[self.found.len() - 1] as usize);
        let particle = self.engine.particle_with(last_match as u32);
        let square = finish::complete(&self.sampler.plan, particle, draws);
        square.into_iter().map(|value| i64::from(value) + 1).collect()
    }
}

impl Worker for LineWorker<'_> {
    fn run(&mut self, seed: u64, trials: Range<u64>, cancel: &Cancel) -> Result<Tally, Error> {
        let (mut draws, replayed) =
            block_start(&self.sampler.name, self.sampler.batch_size(), seed, &trials);
        let mut accumulator = Accumulator::default();
        for trial in replayed.take_while(|_| !cancel.is_cancelled()) {
            let value = self.trial(&mut draws, cancel);
            if trials.contains(&trial) {
                accumulator.add(value);
            }
        }
        Ok(accumulator.finish())
    }
}
