//! Counts the pairs of magic diagonals in semi-magic squares, a batch at a time.
//!
//! A diagonal is a permutation that gives each row a column. Two can be the diagonals of one square
//! if they differ by swapping the rows in pairs, with one row left over at an odd order.

use fearless_simd::prelude::*;

use super::columns::{Column, Sink};
use super::line::magic_sum;
use crate::methods::lines::plan::combinatorics::{all_orders, pairings};
use crate::methods::lines::{BATCH, DiagonalPairs, Pack};

/// The squares of some vectors' lanes, as one pack for each cell.
const VECTORS: usize = 4;
type Cell<S> = Pack<S, u8, VECTORS>;

const HEAP_ORDERS: [[usize; 3]; 6] =
    [[0, 1, 2], [1, 0, 2], [2, 0, 1], [0, 2, 1], [1, 2, 0], [2, 1, 0]];

/// A bit for each square of a batch.
type Bits = [u64; BATCH / 64];

/// The counter for orders 4 and 5. Order 6 has that of the line method.
struct SmallOrder<const N: usize> {
    diagonals: Vec<[usize; N]>,
    pairs: Vec<[usize; 2]>,
    magic_in: Vec<Bits>,
}

impl<const N: usize> SmallOrder<N> {
    fn new() -> Self {
        let mut diagonals = vec![std::array::from_fn(|row| row)];
        for [a, b] in all_orders(N) {
            let mut next: [usize; N] = diagonals[diagonals.len() - 1];
            next.swap(a, b);
            diagonals.push(next);
        }
        let mut pairs = Vec::new();
        for pairing in pairings(&diagonals[0]) {
            for (number, mut other) in diagonals.iter().copied().enumerate() {
                pairing.iter().for_each(|&[a, b]| other.swap(a, b));
                pairs.extend(
                    diagonals[..number]
                        .iter()
                        .position(|&each| each == other)
                        .map(|other| [other, number]),
                );
            }
        }
        pairs.sort_unstable();
        Self { magic_in: vec![[0; _]; diagonals.len()], diagonals, pairs }
    }

    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cells: &[Cell<S>]) -> u32 {
        let magic = Cell::splat(simd, magic_sum(N));
        self.magic_in.fill([0; _]);
        for (pack, cells) in
            cells[..BATCH / Cell::<S>::LANES * N * N].chunks_exact(N * N).enumerate()
        {
            // In Heap's order, each six diagonals differ only in their first three rows.
            for (diagonals, magic_in) in
                self.diagonals.chunks_exact(6).zip(self.magic_in.chunks_exact_mut(6))
            {
                let (columns, mut rest) = (diagonals[0], magic);
                for row in 3..N {
                    rest = rest - cells[row * N + columns[row]];
                }
                for ([a, b, c], bits) in HEAP_ORDERS.into_iter().zip(magic_in) {
                    let sum = cells[columns[a]] + cells[N + columns[b]] + cells[2 * N + columns[c]];
                    for (vector, is_magic) in sum.equals(rest).into_iter().enumerate() {
                        let lane = (pack * VECTORS + vector) * S::u8s::LEN;
                        bits[lane / 64] |= is_magic.to_bitmask() << (lane % 64);
                    }
                }
            }
        }
        let mut counts: Bits = [0; _];
        for &[a, b] in &self.pairs {
            let (a, b) = (&self.magic_in[a], &self.magic_in[b]);
            for word in 0..counts.len() {
                counts[word] += u64::from((a[word] & b[word]).count_ones());
            }
        }
        counts.iter().sum::<u64>() as u32
    }
}

enum Diagonals<const N: usize> {
    /// For semi-magic squares, whose diagonals do not matter.
    None,
    Small(SmallOrder<N>),
    Six(DiagonalPairs),
}

/// Takes semi-magic squares, and counts their pairs of diagonals or else the squares themselves.
pub(super) struct PendingSquares<S: Simd, const N: usize> {
    simd: S,
    counter: Diagonals<N>,
    /// For each column, its values in each of the squares that are held.
    columns: Box<[[[u8; 8]; BATCH]; N]>,
    held: usize,
    cells: Vec<Cell<S>>,
    found: u64,
}

impl<S: Simd, const N: usize> PendingSquares<S, N> {
    pub fn new(simd: S, has_diagonals: bool) -> Self {
        let counter = match N {
            _ if !has_diagonals => Diagonals::None,
            6 => Diagonals::Six(DiagonalPairs::new()),
            _ => Diagonals::Small(SmallOrder::new()),
        };
        let cells = vec![Cell::splat(simd, 0); BATCH / Cell::<S>::LANES * N * N];
        Self { simd, counter, columns: Box::new([[[0; _]; _]; _]), held: 0, cells, found: 0 }
    }

    /// What it has found since the last call.
    pub fn finish(&mut self) -> u64 {
        if self.held > 0 {
            // A square of zeros has no magic diagonal.
            self.columns.iter_mut().for_each(|column| column[self.held..].fill([0; 8]));
            self.count_held();
        }
        std::mem::take(&mut self.found)
    }

    #[inline(never)]
    fn count_held(&mut self) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                self.transpose();
                self.found += u64::from(match &mut self.counter {
                    Diagonals::Six(pairs) if N == 6 => {
                        let slots: [u16; 36] = std::array::from_fn(|cell| cell as u16);
                        pairs.count(simd, &self.cells, 36, &slots, magic_sum(N))
                    }
                    Diagonals::Small(pairs) if N < 6 => pairs.count(simd, &self.cells),
                    _ => unreachable!("only a counter of this order holds squares"),
                });
            },
        );
        self.held = 0;
    }

    /// Puts each square into a lane. Three rounds of taking every second byte sort them by their
    /// row.
    #[inline(always)]
    fn transpose(&mut self) {
        let lanes = S::u8s::LEN;
        for (column, values) in self.columns.iter().enumerate() {
            for (vector, bytes) in values.as_flattened().chunks_exact(8 * lanes).enumerate() {
                let mut rows = [S::u8s::splat(self.simd, 0); 8];
                for (row, bytes) in rows.iter_mut().zip(bytes.chunks_exact(lanes)) {
                    *row = S::u8s::from_slice(self.simd, bytes);
                }
                for _ in 0..3 {
                    let mixed = rows;
                    for pair in 0..4 {
                        (rows[pair], rows[4 + pair]) =
                            mixed[2 * pair].deinterleave(mixed[2 * pair + 1]);
                    }
                }
                let cells = &mut self.cells[vector / VECTORS * N * N..][..N * N];
                for row in 0..N {
                    cells[row * N + column].0[vector % VECTORS] = rows[row];
                }
            }
        }
    }
}

impl<S: Simd, const N: usize> Sink<N> for PendingSquares<S, N> {
    #[inline(always)]
    fn take(&mut self, count: usize, columns: impl Fn(usize) -> [Column; N]) {
        if let Diagonals::None = self.counter {
            return self.found += count as u64;
        }
        let mut done = 0;
        while done < count {
            let (held, more) = (self.held, (count - done).min(BATCH - self.held));
            for square in 0..more {
                for (column, values) in self.columns.iter_mut().zip(columns(done + square)) {
                    column[(held + square) % BATCH] = values.to_le_bytes();
                }
            }
            (done, self.held) = (done + more, held + more);
            if self.held == BATCH {
                self.count_held();
            }
        }
    }
}
