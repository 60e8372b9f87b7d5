//! Counts the matches of a cohort, by comparing every entry of the outer table with every inner
//! one.

use fearless_simd::prelude::*;

use super::cohort::Cohort;
use super::lanes::{Pack, Word, count_where, splat};
use crate::methods::lines::plan::step::Step;

impl<S: Simd, W: Word, const VECTORS: usize, const MAX_PACKS: usize>
    Cohort<'_, S, W, VECTORS, MAX_PACKS>
{
    /// Leaves in `running` the number of matches up to and including each outer entry.
    #[inline(always)]
    pub fn count(
        &self,
        step: &Step,
        running: &mut [Pack<S, W, VECTORS>],
        scratch: &mut [Pack<S, W, VECTORS>],
    ) {
        if let Some(pairings) = &step.pairings {
            running[step.outer.len() - 1] = self.count_pairings(pairings, &step.fixed, scratch);
            return;
        }
        let deficits = self.tabulate::<true>(&step.outer.groups, self.deficit(step), running);
        let gains = self.tabulate::<false>(&step.inner.groups, Pack::splat(self.simd, 0), scratch);
        if step.inner.is_symmetric {
            self.count_pairs::<true>(deficits, gains);
        } else {
            self.count_pairs::<false>(deficits, gains);
        }
    }

    /// Counts each particle's matches in 16-bit lanes, for a plan whose bytes would give false
    /// matches.
    #[inline(always)]
    pub fn count_in_words(
        &self,
        step: &Step,
        area: usize,
        words: &mut [Pack<S, u16, VECTORS>],
    ) -> Pack<S, W, VECTORS> {
        let (cells, rest) = words.split_first_chunk_mut::<MAX_PACKS>().expect("room for a cohort");
        let (running, scratch) = rest.split_at_mut(step.outer.len());
        let mut totals = [Pack::splat(self.simd, 0); 2];
        for (half, total) in totals.iter_mut().enumerate() {
            for (word, bytes) in cells.iter_mut().zip(&self.cells[..area]) {
                *word = bytes.split_words()[half];
            }
            let Self { simd, slots, magic_sum, .. } = *self;
            Cohort { simd, cells, slots, magic_sum }.count(step, running, scratch);
            *total = running[running.len() - 1];
        }
        Pack::from_words(totals)
    }

    /// Replaces each outer entry's deficit by the running total of the inner gains that equal it.
    ///
    /// The gains of a symmetric table come in pairs, x and D − x, where D is the last gain. A
    /// deficit y equals one of a pair exactly when min(y, D − y) = min(x, D − x). *Folding* both
    /// sides in that way halves the comparisons. A deficit of D / 2 equals both of its pair, and
    /// counts twice.
    #[inline(always)]
    fn count_pairs<const FOLD: bool>(
        &self,
        deficits: &mut [Pack<S, W, VECTORS>],
        gains: &mut [Pack<S, W, VECTORS>],
    ) {
        let last = gains[gains.len() - 1];
        let compared = if FOLD { gains.len() / 2 } else { gains.len() };
        let gains = &mut gains[..compared];
        for (k, &last) in last.0.iter().enumerate() {
            if FOLD {
                for gain in &mut *gains {
                    gain.0[k] = gain.0[k].min(last - gain.0[k]);
                }
            }
            let mut total = splat::<S, W>(self.simd, 0);
            let mut rest = &mut *deficits;
            // Taking several outer entries at a time saves loads, and lets their additions overlap.
            macro_rules! in_batches_of {
                ($($size:literal),*) => {$(
                    let batches;
                    (batches, rest) = rest.as_chunks_mut::<$size>();
                    for batch in batches {
                        let mut counts = [splat::<S, W>(self.simd, 0); $size];
                        let mut needs = counts;
                        for (need, deficit) in needs.iter_mut().zip(&*batch) {
                            *need = if FOLD { deficit.0[k].min(last - deficit.0[k]) } else { deficit.0[k] };
                        }
                        for gain in &*gains {
                            for (count, &need) in counts.iter_mut().zip(&needs) {
                                count_where::<S, W>(count, gain.0[k].simd_eq(need));
                            }
                        }
                        for (deficit, count) in batch.iter_mut().zip(counts) {
                            total = total.saturating_add(count);
                            if FOLD {
                                total = deficit.0[k].simd_eq(last - deficit.0[k]).select(total.saturating_add(count), total);
                            }
                            deficit.0[k] = total;
                        }
                    }
                )*};
            }
            in_batches_of!(6, 4, 3, 2, 1);
            assert!(rest.is_empty());
        }
    }
}
