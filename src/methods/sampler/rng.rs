//! Random numbers. All of this is pinned by tests: a change here changes what every seed draws.

use std::ops::Range;

use rand::rngs::SysRng;
use rand::{Rng, SeedableRng, TryRng};
use sha2::{Digest, Sha256};

pub(crate) type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// A seed for a run that was given none, or a name for a task or a writer. It comes straight from the
/// operating system, since forked processes would share the state of any generator.
pub(crate) fn fresh_seed() -> u64 {
    SysRng.try_next_u64().expect("the system has random numbers")
}

/// The 256-bit key of one block of one stream. Hashing leaves neighbouring seeds unrelated.
pub(crate) fn block_key(sampler: &str, seed: u64, block: u64) -> [u8; 32] {
    Sha256::digest(format!("magicount/{sampler}/{seed}/{block}")).into()
}

pub(crate) fn block_generator(sampler: &str, seed: u64, block: u64) -> Generator {
    Generator::from_seed(block_key(sampler, seed, block))
}

/// The generator of the block that holds `trials`, and the trials to run with it. They start at the
/// block's first trial, so that a trial draws the same numbers wherever a run was interrupted.
pub(crate) fn block_start(
    sampler: &str,
    block_size: u64,
    seed: u64,
    trials: &Range<u64>,
) -> (Generator, Range<u64>) {
    let block = trials.start / block_size;
    (block_generator(sampler, seed, block), block * block_size..trials.end)
}

/// A source of bounded draws.
pub(crate) trait Draws {
    fn word(&mut self) -> u64;

    /// Marks the start of a step of the line method, for sources that have a stream for each.
    fn begin_step(&mut self, _step: usize) {}

    /// A draw from `0..bound`. Each chance is off by a factor within 1 ± bound / 2⁶⁴.
    #[inline(always)]
    fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// A draw from 0 up to 1, in steps of 2⁻⁵³.
    fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Fisher and Yates's shuffle of `length` things, which `swap` exchanges.
    #[inline(always)]
    fn shuffle_with(&mut self, length: usize, mut swap: impl FnMut(usize, usize)) {
        for last in (1..length).rev() {
            swap(last, self.below(last + 1));
        }
    }

    #[inline(always)]
    fn shuffle<T>(&mut self, items: &mut [T]) {
        self.shuffle_with(items.len(), |a, b| items.swap(a, b));
    }
}

impl Draws for Generator {
    #[inline(always)]
    fn word(&mut self) -> u64 {
        self.next_u64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The value follows from SHA-256 and xoshiro256++ as their authors define them.
    #[test]
    fn the_generator_is_pinned() {
        assert_eq!(block_generator("lines-v1-magic-6", 42, 7).word(), 3_250_429_315_012_677_283);
    }
}
