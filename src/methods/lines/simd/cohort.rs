//! A *cohort*: the particles that fill one pack of vectors. Counting matches and taking them both
//! need its sums.

use fearless_simd::prelude::*;

use super::lanes::{Mask, Pack, Word};
use crate::methods::lines::plan::LinePlan;
use crate::methods::lines::plan::group::{Group, Position};
use crate::methods::lines::plan::step::Step;

/// The squares of one cohort. Shuffles move no data: they only change which pack of `cells`, or
/// *slot*, stands for each position.
///
/// Only the first order² cells and slots are the cohort's own. The arrays are longer, a power of
/// two, so that taking an index modulo their length costs nothing and replaces a bounds check.
pub(crate) struct Cohort<'a, S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize> {
    pub simd: S,
    pub cells: &'a mut [Pack<S, W, VECTORS>; MAX_PACKS],
    pub slots: &'a [u16; MAX_PACKS],
    pub magic_sum: usize,
}

impl<'a, S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize>
    Cohort<'a, S, W, VECTORS, MAX_PACKS>
{
    /// The cohort whose cells are the first of `packs`.
    #[inline(always)]
    pub fn new(
        simd: S,
        packs: &'a mut [Pack<S, W, VECTORS>],
        slots: &'a [u16; MAX_PACKS],
        plan: &LinePlan,
    ) -> Self {
        let cells = packs.first_chunk_mut().expect("a population ends with spare packs");
        Self { simd, cells, slots, magic_sum: plan.magic_sum() }
    }

    #[inline(always)]
    pub fn swap_where(&mut self, mask: [Mask<S, W>; VECTORS], [a, b]: [Position; 2]) {
        let (a, b) = (self.slot(a), self.slot(b));
        let (first, second) = (self.cells[a], self.cells[b]);
        self.cells[a] = first.replaced(mask, second);
        self.cells[b] = second.replaced(mask, first);
    }

    #[inline(always)]
    pub fn at(&self, position: Position) -> Pack<S, W, VECTORS> {
        self.cells[self.slot(position)]
    }

    #[inline(always)]
    pub fn slot(&self, position: Position) -> usize {
        usize::from(self.slots[position % MAX_PACKS]) % MAX_PACKS
    }

    #[inline(always)]
    pub fn sum(&self, positions: &[Position]) -> Pack<S, W, VECTORS> {
        let mut sum = Pack::splat(self.simd, 0);
        for &position in positions {
            sum = sum + self.at(position);
        }
        sum
    }

    /// All ones in the particles whose line, which has the magic sum modulo 256, truly has it.
    ///
    /// The values divided by 16 add up without wrapping, and give the true sum to within 15 ×
    /// order.
    #[inline(always)]
    pub fn has_true_sum(&self, line: &[Position]) -> Pack<S, W, VECTORS> {
        let splat = |value| Pack::splat(self.simd, value);
        let least = (self.magic_sum - 15 * line.len()).div_ceil(16);
        let mut excess = splat(0) - splat(least);
        for &position in line {
            excess = excess + (self.at(position) >> 4);
        }
        splat(0).replaced(excess.at_most(splat(self.magic_sum / 16 - least)), splat(usize::MAX))
    }

    /// The magic sum minus the line's present sum.
    #[inline(always)]
    pub fn deficit(&self, step: &Step) -> Pack<S, W, VECTORS> {
        Pack::splat(self.simd, self.magic_sum) - self.sum(&step.line)
    }

    /// Builds a table of sums. Each entry is `first` plus what taking the entry would add to the
    /// line's sum, or with `MINUS` minus that.
    #[inline(always)]
    pub fn tabulate<'t, const MINUS: bool>(
        &self,
        groups: &[Group],
        first: Pack<S, W, VECTORS>,
        sums: &'t mut [Pack<S, W, VECTORS>],
    ) -> &'t mut [Pack<S, W, VECTORS>] {
        sums[0] = first;
        let Some((lowest, others)) = groups.split_first() else { return &mut sums[..1] };
        let mut sum = first;
        for (changes, entry) in lowest.changes.iter().zip(&mut sums[1..]) {
            sum = self.changed::<MINUS>(sum, changes);
            *entry = sum;
        }
        for group in others {
            let (known, mut rest) = sums.split_at_mut(group.place_value);
            let mut gain = Pack::splat(self.simd, 0);
            for changes in &group.changes {
                gain = self.changed::<false>(gain, changes);
                let option;
                (option, rest) = rest.split_at_mut(known.len());
                for (sum, &known) in option.iter_mut().zip(&*known) {
                    *sum = if MINUS { known - gain } else { known + gain };
                }
            }
        }
        let highest = &groups[groups.len() - 1];
        &mut sums[..highest.place_value * highest.options.len()]
    }

    /// Adds to `sum` what these changes add to the line's sum, or with `MINUS` subtracts it.
    #[inline(always)]
    pub fn changed<const MINUS: bool>(
        &self,
        mut sum: Pack<S, W, VECTORS>,
        changes: &[[Position; 2]],
    ) -> Pack<S, W, VECTORS> {
        for &[joins, leaves] in changes {
            let (more, less) = if MINUS { (leaves, joins) } else { (joins, leaves) };
            sum = sum + self.at(more) - self.at(less);
        }
        sum
    }
}
