//! The line method on SIMD vectors, one particle in each lane.
//!
//! A population is a run of cohorts. Each holds a pack for the running count of every outer entry,
//! and then one for every cell of the square. The digits do not depend on the vectors' width.

use fearless_simd::prelude::*;

use super::cohort::Cohort;
use super::diagonal_pairs::{BATCH, DiagonalPairs};
use super::islands::Lineage;
use super::lanes::{Mask, Pack, Vector, Word};
use super::pairings;
use super::resample::{self, Resampler};
use super::take::MatchFinder;
use crate::methods::lines::engine::Engine;
use crate::methods::lines::oracle::Oracle;
use crate::methods::lines::plan::diagonal_pairs::{MagicPair, sorted_by_particle};
use crate::methods::lines::plan::step::{STIR_BITS, Step};
use crate::methods::lines::plan::tuning::{Lane, Resampling};
use crate::methods::lines::plan::{ISLAND_BYTES, LinePlan};
use crate::methods::sampler::rng::{Draws, Generator};
use crate::methods::sampler::vectorized;

/// The most matches of one particle that the lanes can count and rank. Plans expect far fewer, and
/// a trial in which a particle has more is run again by the oracle.
const MAX_MATCHES: u32 = 127;

/// `VECTORS` is the number of vectors in a pack. `MAX_PACKS` is a power of two that is at least the
/// number of packs in a cohort.
pub(crate) struct Kernel<'a, S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize> {
    simd: S,
    plan: &'a LinePlan,
    /// The packs in a cohort, and those of them that come before its cells.
    stride: usize,
    first_cell: usize,
    /// Each population ends with `MAX_PACKS` spare packs, so that every cohort can be viewed as an
    /// array of that length.
    parents: Vec<Pack<S, W, VECTORS>>,
    children: Vec<Pack<S, W, VECTORS>>,
    scratch: Vec<Pack<S, W, VECTORS>>,
    /// Scratch space with 16-bit lanes, for the last step of a plan that has false matches.
    words: Vec<Pack<S, u16, VECTORS>>,
    slots: [u16; MAX_PACKS],
    /// For each cohort, the particles whose number has each bit set.
    stir_masks: Vec<[[Mask<S, W>; VECTORS]; STIR_BITS]>,
    /// For each cohort, all ones in the particles that took no false match.
    alive: Vec<Pack<S, W, VECTORS>>,
    counts: Vec<W>,
    island_counts: Vec<u16>,
    resampler: Resampler,
    /// One for each batch of the last population, if the plan ends with them.
    diagonal_pairs: Vec<DiagonalPairs>,
    /// The oracle, if it had to run the last trial.
    stand_in: Option<Oracle<'a>>,
}

impl<'a, S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize>
    Kernel<'a, S, W, VECTORS, MAX_PACKS>
{
    const LANES: usize = Pack::<S, W, VECTORS>::LANES;
    const ISLAND: usize = ISLAND_BYTES / size_of::<W>();

    pub fn new(simd: S, plan: &'a LinePlan) -> Self {
        let zeros = |length| vec![Pack::splat(simd, 0); length];
        let first_cell = plan.largest(|step| step.outer.len());
        let stride = first_cell + plan.area();
        assert!(stride <= MAX_PACKS && plan.last_step().children.is_multiple_of(BATCH));
        let population = plan.largest(|step| step.particles.max(step.children));
        let stir_masks = (0..population).step_by(Self::LANES).map(|first| {
            std::array::from_fn(|bit| {
                let set = Pack::<S, W, VECTORS>::from_fn(simd, |lane| (first + lane) >> bit & 1);
                set.equals(Pack::splat(simd, 1))
            })
        });
        let scratch = plan.largest(|step| step.inner.len()).max(pairings::SCRATCH);
        let words = if plan.has_false_matches() { MAX_PACKS + first_cell + scratch } else { 0 };
        Self {
            simd,
            plan,
            stride,
            first_cell,
            parents: zeros(population / Self::LANES * stride + MAX_PACKS),
            children: zeros(population / Self::LANES * stride + MAX_PACKS),
            scratch: zeros(scratch),
            words: vec![Pack::splat(simd, 0); words],
            slots: [0; MAX_PACKS],
            stir_masks: stir_masks.collect(),
            alive: zeros(population / Self::LANES),
            counts: vec![W::default(); population],
            island_counts: vec![0; population / Self::ISLAND],
            resampler: Resampler::default(),
            diagonal_pairs: (0..plan.last_step().children / BATCH)
                .map(|_| DiagonalPairs::new())
                .collect(),
            stand_in: None,
        }
    }

    /// Loads one of the first populations.
    #[inline(always)]
    fn begin(&mut self, population: usize) {
        let (start, area) = (&self.plan.start, self.plan.area());
        for (number, particle) in (0..start.particles).step_by(Self::LANES).enumerate() {
            let cells = &mut self.parents[number * self.stride + self.first_cell..][..area];
            for (position, cell) in cells.iter_mut().enumerate() {
                *cell = Pack::from_bytes(self.simd, start.lanes(population, position, particle));
            }
        }
        self.alive.fill(Pack::splat(self.simd, usize::MAX));
        self.slots[..area].iter_mut().zip(0..).for_each(|(slot, number)| *slot = number);
    }

    /// Stirs every cohort and counts its matches. Gives their total, unless a particle has too
    /// many.
    #[inline(always)]
    fn count(&mut self, step: &Step) -> Option<usize> {
        let (simd, plan, outer) = (self.simd, self.plan, step.outer.len());
        let counts = &mut self.counts[..step.particles];
        for (number, counts) in counts.chunks_exact_mut(Self::LANES).enumerate() {
            let packs = &mut self.parents[number * self.stride + self.first_cell - outer..];
            let (running, cells) = packs.split_at_mut(outer);
            let mut cohort = Cohort::new(simd, cells, &self.slots, plan);
            for stir in &step.stirs {
                cohort.swap_where(self.stir_masks[number][stir.bit], stir.swap);
            }
            let totals = if size_of::<W>() == 1 && plan.lane_of(step) == Lane::U16 {
                cohort.count_in_words(step, plan.area(), &mut self.words)
            } else {
                cohort.count(step, running, &mut self.scratch);
                running[outer - 1]
            };
            running[outer - 1] = totals & self.alive[number];
            let vectors = counts.chunks_exact_mut(Vector::<S, W>::LEN);
            running[outer - 1].0.iter().zip(vectors).for_each(|(total, to)| total.store_slice(to));
        }
        let most = counts.iter().copied().fold(W::default(), W::max);
        (most.into() <= MAX_MATCHES).then_some(sum(counts) as usize)
    }

    /// Picks a match for each child, or for each island of children.
    #[inline(always)]
    fn choose(&mut self, step: &Step, total: usize, offset: usize) {
        let (simd, counts) = (self.simd, &self.counts[..step.particles]);
        match step.resampling {
            Resampling::Particles => {
                self.resampler.choose(simd, counts, total, offset, step.children)
            }
            Resampling::Islands => {
                let islands = &mut self.island_counts[..step.particles / Self::ISLAND];
                for (island, counts) in islands.iter_mut().zip(counts.chunks_exact(Self::ISLAND)) {
                    *island = sum(counts) as u16;
                }
                self.resampler.choose(simd, islands, total, offset, step.children / Self::ISLAND);
            }
        }
    }

    /// Copies each child's parent, and moves the match that it picked onto the line.
    #[inline(always)]
    fn breed(&mut self, step: &Step) {
        let (simd, plan, stride, outer) = (self.simd, self.plan, self.stride, step.outer.len());
        let (picks, first_cell) = (self.resampler.picks(), self.first_cell);
        let parents = &self.parents[first_cell - outer..];
        let picks = picks.chunks_exact(picks.len() * Self::LANES / step.children);
        for (number, picks) in picks.enumerate() {
            let packs = &mut self.children[number * stride + first_cell - outer..];
            let child = &mut packs[..outer + plan.area()];
            let finder = match step.resampling {
                Resampling::Particles => {
                    let mut finder = MatchFinder::new(
                        simd,
                        resample::inherit(simd, picks, parents, stride, child),
                    );
                    for &running in &child[..outer - 1] {
                        finder.pass(running);
                    }
                    finder
                }
                Resampling::Islands => {
                    let lineage = Lineage::<S, W, VECTORS, MAX_PACKS>::new(
                        simd,
                        picks,
                        parents,
                        stride,
                        outer - 1,
                    );
                    let mut finder = MatchFinder::new(simd, lineage.ranks);
                    // The running counts are used once, so they are not stored in the child.
                    for entry in 0..outer - 1 {
                        finder.pass(lineage.inherit(entry));
                    }
                    lineage.inherit_all(outer, &mut child[outer..]);
                    finder
                }
            };
            let mut cohort = Cohort::new(simd, &mut packs[outer..], &self.slots, plan);
            cohort.take_match(step, finder, &mut self.scratch);
            if plan.has_false_matches() {
                self.alive[number] = cohort.has_true_sum(&step.line);
            }
        }
        std::mem::swap(&mut self.parents, &mut self.children);
    }

    /// Runs a trial, or gives up if a particle has too many matches.
    fn try_trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>) -> Option<()> {
        let (simd, plan) = (self.simd, self.plan);
        found.clear();
        let population = plan.start.draw(draws);
        vectorized!(simd, self.begin(population));
        for step in &plan.steps {
            step.shuffle.apply(plan.order, &mut self.slots[..plan.area()], draws);
            let total = vectorized!(simd, self.count(step))?;
            found.push(total as u32);
            if total == 0 || step.children == 0 {
                return Some(());
            }
            let offset = draws.below(total);
            vectorized!(simd, self.choose(step, total, offset));
            vectorized!(simd, self.breed(step));
        }
        let batches =
            self.parents[self.first_cell..].chunks_exact(BATCH / Self::LANES * self.stride);
        let counts = self.diagonal_pairs.iter_mut().zip(batches).map(|(pairs, cohorts)| {
            vectorized!(
                simd,
                pairs.count(simd, cohorts, self.stride, &self.slots, plan.magic_sum())
            )
        });
        found.push(counts.sum());
        Some(())
    }
}

#[inline(always)]
fn sum<W: Word>(counts: &[W]) -> u32 {
    counts.iter().map(|&count| count.into()).sum()
}

impl<S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize> Engine
    for Kernel<'_, S, W, VECTORS, MAX_PACKS>
{
    fn trial(&mut self, draws: &mut Generator, found: &mut Vec<u32>) {
        let first_draws = draws.clone();
        self.stand_in = None;
        if self.try_trial(draws, found).is_none() {
            *draws = first_draws;
            self.stand_in.insert(Oracle::new(self.plan)).trial(draws, found);
        }
    }

    fn matches_of_each(&self) -> Vec<u32> {
        let last = self.plan.last_step();
        match &self.stand_in {
            Some(oracle) => oracle.matches_of_each(),
            None if self.plan.diagonal_pairs => {
                let mut counts = vec![0; last.children];
                self.magic_pairs().iter().for_each(|pair| counts[pair.particle()] += 1);
                counts
            }
            None => self.counts[..last.particles].iter().map(|&count| count.into()).collect(),
        }
    }

    fn magic_pairs(&self) -> Vec<MagicPair> {
        if let Some(oracle) = &self.stand_in {
            return oracle.magic_pairs();
        }
        let mut found = Vec::new();
        for (pairs, first) in self.diagonal_pairs.iter().zip((0..).step_by(BATCH)) {
            vectorized!(self.simd, pairs.list(self.simd, first, &mut found));
        }
        sorted_by_particle(&found, self.plan.last_step().children)
    }

    fn copy_particle(&self, particle: usize, square: &mut [u16]) {
        if let Some(oracle) = &self.stand_in {
            return oracle.copy_particle(particle, square);
        }
        let cells = &self.parents[particle / Self::LANES * self.stride + self.first_cell..];
        let (lane, width) = (particle % Self::LANES, Vector::<S, W>::LEN);
        for (value, &slot) in square.iter_mut().zip(&self.slots) {
            *value =
                cells[usize::from(slot)].0[lane / width].as_slice()[lane % width].into() as u16;
        }
    }
}
