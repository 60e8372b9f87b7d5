//! Partial squares that wait for their next cells, stored with a column of bytes for each cell.

use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i8x64, mask8x64, u8x16, u8x64};

use crate::methods::cells::order::Prefix;
use crate::methods::cells::ranks::LANES;

/// The squares that are taken from a queue at once: one for each value of a pass's low byte.
pub(super) const FULL: usize = 256;

/// The first two columns are the number of the pass that a square belongs to. The cells follow in
/// the order in which they are filled, apart from the −1.
pub(super) const FIRST_CELL: usize = 2;

/// The column of step `m`.
pub(super) const fn column_of(m: usize) -> usize {
    FIRST_CELL + m - 1
}

/// The span within which every processor shuffles bytes quickly.
const BLOCK: usize = 16;

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct CellValues(pub [i8; FULL + LANES]);

pub(super) struct Queue {
    pub columns: Vec<CellValues>,
    pub length: usize,
}

impl Queue {
    /// An empty queue of squares that have this many cells filled.
    pub fn new(filled: usize) -> Self {
        Self { columns: vec![CellValues([0; _]); column_of(filled)], length: 0 }
    }

    /// Starts [`FULL`] passes from number `first` on, or those before `end`, in an empty queue. The
    /// columns that are the same for all passes are written only once.
    pub fn start_passes(&mut self, root: &Prefix, first: usize, end: usize) {
        if first == 0 {
            self.columns[0].0 = std::array::from_fn(|pass| pass as i8);
            for (column, step) in self.columns[FIRST_CELL..].iter_mut().zip(&root.case.steps()[1..])
            {
                column.0.fill(root.cells[step.cell] as i8);
            }
        }
        self.columns[1].0.fill((first / FULL) as i8);
        self.length = FULL.min(end - first);
    }

    pub fn pass(&self, place: usize) -> usize {
        u16::from_le_bytes([0, 1].map(|column| self.columns[column].0[place] as u8)).into()
    }

    /// Removes the first [`FULL`] squares, or all if there are fewer.
    #[inline(always)]
    pub fn remove_first(&mut self) {
        self.length = self.length.saturating_sub(FULL);
        if self.length > 0 {
            self.columns.iter_mut().for_each(|column| column.0.copy_within(FULL.., 0));
        }
    }

    /// Loads the squares from place `first` on, one to a lane.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize, rows: &mut [i8x64<S>]) {
        let columns = &self.columns[..rows.len()];
        for (row, column) in rows.iter_mut().zip(columns) {
            *row = i8x64::from_slice(simd, &column.0[first..][..LANES]);
        }
    }

    /// Loads the squares at these places. Each place is the one before it, or the next.
    #[inline(always)]
    pub fn load_repeated<S: Simd>(&self, places: u8x64<S>, rows: &mut [i8x64<S>]) {
        let simd = places.token();
        let offsets = places - places.swizzle_dyn_within_blocks(u8x64::splat(simd, 0));
        let starts = [0, 1, 2, 3].map(|block| usize::from(places[block * BLOCK]));
        for (row, column) in rows.iter_mut().zip(&self.columns) {
            let block =
                |number: usize| i8x16::from_slice(simd, &column.0[starts[number]..][..BLOCK]);
            let blocks = block(0).combine(block(1)).combine(block(2).combine(block(3)));
            *row = blocks.swizzle_dyn_within_blocks(offsets);
        }
    }

    /// Appends the lanes that are alive, in their order. The queue must not be full.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, rows: &[i8x64<S>], alive: mask8x64<S>) {
        let (low, high) = simd.split_mask8x64(alive);
        let ((a, b), (c, d)) = (simd.split_mask8x32(low), simd.split_mask8x32(high));
        let lanes = u8x16::from_fn(simd, |lane| lane as u8);
        let low = lanes.compress(a).combine(lanes.compress(b));
        let order = low.combine(lanes.compress(c).combine(lanes.compress(d)));
        let mut starts = [0; LANES / BLOCK];
        for (start, block) in starts.iter_mut().zip([a, b, c, d]) {
            *start = self.length;
            assert!(*start <= FULL + LANES - BLOCK);
            self.length += block.to_bitmask().count_ones() as usize;
        }
        for (row, column) in rows.iter().zip(&mut self.columns[..rows.len()]) {
            let (low, high) = row.swizzle_dyn_within_blocks(order).split();
            let ((a, b), (c, d)) = (low.split(), high.split());
            for (block, start) in [a, b, c, d].into_iter().zip(starts) {
                block.store_slice(&mut column.0[start..][..BLOCK]);
            }
        }
    }
}
