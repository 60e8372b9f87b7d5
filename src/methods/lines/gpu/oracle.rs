//! The shader's trials on the CPU: the plain oracle of the line method, with the shader's draws.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::methods::lines::plan::LinePlan;
use crate::methods::lines::{Target, oracle};
use crate::methods::sampler::rng::Draws;
use crate::methods::sampler::{Sampler, Worker};
use crate::stats::Accumulator;
use crate::{Cancel, Error};

struct ShaderDraws {
    seeds: ChaCha8Rng,
    step: Xoshiro128PlusPlus,
}

impl Draws for ShaderDraws {
    fn word(&mut self) -> u64 {
        let low = self.step.next_u32();
        u64::from(low) | u64::from(self.step.next_u32()) << 32
    }

    fn begin_step(&mut self, step: usize) {
        const WORDS_PER_BLOCK: u128 = 16;
        self.seeds.set_word_pos(step as u128 * WORDS_PER_BLOCK);
        self.step = Xoshiro128PlusPlus::from_rng(&mut self.seeds);
    }
}

/// The matches of each step of a trial, up to the first step that has none.
pub(super) fn trial(plan: &LinePlan, key: [u8; 32], trial: u64) -> Vec<u32> {
    let mut seeds = ChaCha8Rng::from_seed(key);
    seeds.set_stream(trial);
    let mut draws = ShaderDraws { step: Xoshiro128PlusPlus::from_rng(&mut seeds), seeds };
    let mut found = Vec::new();
    oracle::trial(plan, &mut draws, &mut found);
    found
}

/// The GPU's sampler with no GPU, for replaying its streams anywhere.
pub(crate) struct Emulator {
    name: String,
    plan: LinePlan,
}

impl Emulator {
    pub fn new(name: String, target: Target) -> Self {
        Self { name, plan: super::program::plan(target) }
    }
}

impl Sampler for Emulator {
    fn backend(&self) -> String {
        "scalar".into()
    }

    fn block_size(&self) -> u64 {
        16
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self)
    }
}

impl Worker for &Emulator {
    fn run(
        &mut self,
        seed: u64,
        trials: std::ops::Range<u64>,
        _: &Cancel,
        accumulator: &mut Accumulator,
    ) -> Result<(), Error> {
        let key = super::key(&self.name, seed);
        accumulator.extend(trials.map(|number| self.plan.value(&trial(&self.plan, key, number))));
        Ok(())
    }
}
