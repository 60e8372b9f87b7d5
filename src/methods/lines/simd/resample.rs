//! Systematic resampling: one uniform draw places all the children.
//!
//! With S matches, C children and u uniform below S, child i takes match ⌊(i·S + u) / C⌋.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::lanes::{Pack, Vector, Word, splat};

/// A match as `particle << 16 | rank`, its rank being its number among that particle's matches.
pub(crate) type Pick = u32;

#[derive(Default)]
pub(crate) struct Resampler {
    picks: Vec<Pick>,
}

impl Resampler {
    /// Chooses `children` of the `total` matches, of which each particle has its count.
    #[inline(always)]
    pub fn choose<S: Simd, W: Word>(
        &mut self,
        simd: S,
        counts: &[W],
        total: usize,
        offset: usize,
        children: usize,
    ) {
        // A particle with m matches before it has its first child at ⌈(m·C − u) / S⌉. Each particle
        // writes its number and m there, and one with no children is overwritten by the next.
        //
        // The division is done in fixed point with 48 binary places, rounded up. Its error stays
        // below 1 / S, and so never changes the quotient.
        const POINT: u32 = 48;
        assert!(total < 1 << 24 && children < 1 << 15 && children.is_power_of_two());
        let over_total = |top: usize| ((top as u128) << POINT).div_ceil(total as u128) as u64;
        let (start, children_per_match) = (over_total(total - 1 - offset), over_total(children));
        self.picks.clear();
        self.picks.resize(children.max(16) + 1, 0);
        let picks = self.picks.as_mut_slice();
        let (mut before, mut number) = (0u32, 0u32);
        for counts in counts.as_chunks::<8>().0 {
            for &count in counts {
                let first_child = (start + u64::from(before) * children_per_match) >> POINT;
                picks[first_child as usize] = number | before & 0xffff;
                before += count.into();
                number += 1 << 16;
            }
        }

        // A running maximum copies each entry to the parent's other children. Then m is turned into
        // a rank.
        let mut elder = u32x16::splat(simd, 0);
        for picks in picks.chunks_exact_mut(16) {
            let mut own = u32x16::from_slice(simd, picks);
            own = own.max(own.shift_elements_right::<1>(0));
            own = own.max(own.shift_elements_right::<2>(0));
            own = own.max(own.shift_elements_right::<4>(0));
            own = own.max(own.shift_elements_right::<8>(0));
            own.max(elder).store_slice(picks);
            elder = elder.max(own[15]);
        }
        self.picks.truncate(children);
        let (total, offset, children) = (total as u32, offset as u32, children as u32);
        for (child, pick) in (0..children).zip(&mut self.picks) {
            // Only the low 16 bits of the match's number are used, and wrapping keeps those.
            let number = child.wrapping_mul(total).wrapping_add(offset) >> children.ilog2();
            *pick = *pick & !0xffff | number.wrapping_sub(*pick) & 0xffff;
        }
    }

    pub fn picks(&self) -> &[Pick] {
        &self.picks
    }
}

/// Copies each picked parent into its child's lane and returns the children's ranks. `parents` is
/// made of cohorts of `stride` packs, of which the first `child.len()` are copied.
#[inline(always)]
pub(crate) fn inherit<S: Simd, W: Word, const VECTORS: usize>(
    simd: S,
    picks: &[Pick],
    parents: &[Pack<S, W, VECTORS>],
    stride: usize,
    child: &mut [Pack<S, W, VECTORS>],
) -> Pack<S, W, VECTORS> {
    let width = Vector::<S, W>::LEN;
    let vectors = |number: usize| {
        parents[number / VECTORS * stride..].iter().map(move |pack| pack.0[number % VECTORS])
    };
    let mut ranks = Pack::splat(simd, 0);
    for (k, picks) in picks.chunks_exact(width).take(VECTORS).enumerate() {
        ranks.0[k] = Vector::<S, W>::from_fn(simd, |lane| W::wrapping_from(picks[lane]));
        // Children are sorted by parent, so a few neighbouring vectors hold all the parents.
        let vector_of = |lane: usize| (picks[lane] >> 16) as usize / width;
        let (first, last) = (vector_of(0), vector_of(width - 1));
        let sources = Vector::<S, W>::from_fn(simd, |lane| W::wrapping_from(picks[lane] >> 16));
        let lanes = W::byte_indices::<S>(sources & splat::<S, W>(simd, width - 1));
        if first == last {
            for (cell, source) in child.iter_mut().zip(vectors(first)) {
                cell.0[k] = source.swizzle_dyn(lanes);
            }
            continue;
        }
        let in_two = W::byte_indices::<S>(sources - splat::<S, W>(simd, first * width));
        for ((cell, low), high) in child.iter_mut().zip(vectors(first)).zip(vectors(first + 1)) {
            cell.0[k] = low.concat_swizzle_dyn(high, in_two);
        }
        for number in first + 2..=last {
            let earlier = picks.partition_point(|pick| ((pick >> 16) as usize) < number * width);
            let lane_numbers = Vector::<S, W>::from_fn(simd, |lane| W::wrapping_from(lane as u32));
            let reached = lane_numbers.simd_ge(splat::<S, W>(simd, earlier));
            for (cell, source) in child.iter_mut().zip(vectors(number)) {
                cell.0[k] = reached.select(source.swizzle_dyn(lanes), cell.0[k]);
            }
        }
    }
    ranks
}
