//! The line method as a sampler, for estimates and for drawing squares.

use std::ops::Range;

use super::engine::Engine;
#[cfg(feature = "gpu")]
use super::gpu;
use super::oracle::Oracle;
use super::plan::LinePlan;
use super::plan::tuning::{self, MAX_BYTE_ORDER, Populations, Tuning};
use super::target::Target;
use super::{finish, simd};
use crate::figure::Problem;
use crate::methods::Machine;
use crate::methods::sampler::rng::{Generator, block_start};
use crate::methods::sampler::{Sampler, Simd, SolutionSampler, SolutionWorker, TrialBound, Worker};
use crate::stats::{Accumulator, Wide};
use crate::text::{Remedy, message};
use crate::{Cancel, Error};

/// The kernel of a SIMD level that this processor has, or else the oracle.
pub(super) fn engine(plan: &LinePlan, simd: Simd) -> Box<dyn Engine + '_> {
    let kernel = simd.level().and_then(|level| simd::kernel(plan, level));
    kernel.unwrap_or_else(|| Box::new(Oracle::new(plan)))
}

/// The sampler of a GPU, or its oracle on the CPU if the machine's settings ask for that.
pub(crate) fn gpu_sampler(
    name: String,
    problem: &Problem,
    machine: &Machine,
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))] cancel: &Cancel,
) -> Result<Box<dyn Sampler>, Error> {
    let target = Target::of(problem)?;
    if target.order > MAX_BYTE_ORDER {
        return Err(Error::input(message!(
            "the GPU runs orders 3 to {MAX_BYTE_ORDER}, whose sums fit bytes: use ",
            Remedy::Cpu,
            " for order ",
            target.order.to_string()
        )));
    }
    #[cfg(feature = "gpu")]
    return Ok(if machine.emulate_gpu {
        Box::new(gpu::Emulator::new(name, target))
    } else {
        Box::new(gpu::GpuSampler::new(name, target, machine.adapter.as_deref(), cancel)?)
    });
    #[cfg(not(feature = "gpu"))]
    Err(Error::input(message!(
        "this build cannot run {name} on ",
        machine.adapter.as_deref().unwrap_or("a GPU"),
        ": build it with the `gpu` feature, which is a default one, or use ",
        Remedy::Cpu
    )))
}

pub(crate) struct LineSampler {
    name: String,
    plan: LinePlan,
    block_size: u64,
    simd: Simd,
}

impl LineSampler {
    pub fn new(name: String, target: Target, populations: Populations, simd: Simd) -> Self {
        let plan = LinePlan::new(target, &Tuning::cpu(target, populations));
        Self { name, plan, block_size: tuning::block_size(target.order), simd }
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

    fn block_size(&self) -> u64 {
        self.block_size
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(LineWorker::new(self))
    }
}

impl SolutionSampler for LineSampler {
    fn block_size(&self) -> u64 {
        self.block_size.min(64)
    }

    /// These factors hold for small populations. `docs/squares.md` gives the tails beyond them.
    fn trial_bound(&self) -> TrialBound {
        TrialBound::Within(match self.plan.order {
            5 => 24.0,
            6..=12 => 2.75,
            _ => 4.5,
        })
    }

    fn scale(&self) -> Wide {
        Wide::new(1.0)
    }

    fn solution_worker(&self) -> Box<dyn SolutionWorker + '_> {
        Box::new(LineWorker::new(self))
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

    fn last_matches(&self) -> usize {
        self.found[self.found.len() - 1] as usize
    }
}

impl SolutionWorker for LineWorker<'_> {
    fn trial(&mut self, draws: &mut Generator, _: &Cancel) -> Wide {
        self.engine.trial(draws, &mut self.found);
        self.sampler.plan.value(&self.found)
    }

    fn solution(&mut self, draws: &mut Generator) -> Vec<i64> {
        let square = finish::one(&self.sampler.plan, &*self.engine, self.last_matches(), draws);
        square.into_iter().map(|value| i64::from(value) + 1).collect()
    }

    fn add_solutions(&mut self, draws: &mut Generator, cells: &mut Vec<i64>) {
        finish::many(&self.sampler.plan, &*self.engine, self.last_matches(), draws, cells);
    }
}

impl Worker for LineWorker<'_> {
    fn run(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        cancel: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        let (mut draws, replayed) =
            block_start(&self.sampler.name, Sampler::block_size(self.sampler), seed, &trials);
        for trial in replayed.take_while(|_| !cancel.is_cancelled()) {
            let value = self.trial(&mut draws, cancel);
            if trials.contains(&trial) {
                accumulator.add(value);
            }
        }
        Ok(())
    }
}
