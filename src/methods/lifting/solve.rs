//! Sets up the equations of a plane over GF(2) and solves them, for 16 squares at once and without
//! a branch. Each square has a lane.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::cells::Cells;
use super::plan::{Group, LiftingPlan, MAX_PLANES};
use super::sampling::Space;

pub(super) const LANES: usize = 16;

/// A set of cells in each lane.
#[derive(Clone, Copy)]
struct Sets<S: Simd, const WORDS: usize>([u32x16<S>; WORDS]);

impl<S: Simd, const WORDS: usize> Sets<S, WORDS> {
    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(u32x16<S>, u32x16<S>) -> u32x16<S>) -> Self {
        for word in 0..WORDS {
            self.0[word] = combine(self.0[word], other.0[word]);
        }
        self
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        self.with(
            other,
            #[inline(always)]
            |own, other| own | other,
        )
    }

    #[inline(always)]
    fn get<C: Cells>(&self, lane: usize) -> C {
        C::of(self.0.iter().rev().fold(0, |high, word| high << 32 | u128::from(word[lane % LANES])))
    }

    #[inline(always)]
    fn set<C: Cells>(&mut self, lane: usize, cells: C) {
        for word in 0..WORDS {
            self.0[word][lane % LANES] = cells.bits_from(32 * word);
        }
    }
}

/// Some cells, and a bit for each equation that changes if they are flipped.
#[derive(Clone, Copy)]
struct Flip<S: Simd, const WORDS: usize> {
    equations: u32x16<S>,
    cells: Sets<S, WORDS>,
}

impl<S: Simd, const WORDS: usize> Flip<S, WORDS> {
    /// Adds another column in the lanes where `condition` is not 0.
    #[inline(always)]
    fn add_where(&mut self, condition: u32x16<S>, other: &Self) {
        let skips = condition.simd_eq(0);
        self.equations = skips.select(self.equations, self.equations ^ other.equations);
        self.cells = self.cells.with(
            other.cells,
            #[inline(always)]
            |own, other| skips.select(own, own ^ other),
        );
    }
}

pub(super) struct Solver<S: Simd, const WORDS: usize> {
    simd: S,
    /// The equations in which each cell's coefficient is odd.
    odd_in: [u32; 128],
    all_cells: Sets<S, WORDS>,
    planes: [Sets<S, WORDS>; MAX_PLANES],
    /// The cells that the lower planes have given each residue.
    residues: [Sets<S, WORDS>; 1 << (MAX_PLANES - 1)],
    /// The cells whose means this plane moves.
    moving: Sets<S, WORDS>,
    columns: Vec<Flip<S, WORDS>>,
    /// The right side: the equations that fail while just its cells are 1.
    right: Flip<S, WORDS>,
}

impl<S: Simd, const WORDS: usize> Solver<S, WORDS> {
    pub fn new(simd: S, plan: &LiftingPlan) -> Self {
        let zero = u32x16::splat(simd, 0);
        let empty = Sets([zero; WORDS]);
        let odd_in = std::array::from_fn(|cell| {
            let rows = plan.equations.iter().rev().filter_map(|row| row.coefficients.get(cell));
            rows.fold(0, |high, &coefficient| high << 1 | coefficient as u32 & 1)
        });
        let mut all_cells = empty;
        (0..LANES).for_each(|lane| all_cells.set(lane, (1_u128 << plan.cells) - 1));
        Self {
            simd,
            odd_in,
            all_cells,
            planes: [empty; _],
            residues: [empty; _],
            moving: empty,
            columns: Vec::new(),
            right: Flip { equations: zero, cells: empty },
        }
    }

    /// Gives a lane its lower planes, and the equations whose carries are odd.
    #[inline(always)]
    pub fn load<C: Cells>(&mut self, lane: usize, planes: &[C], odd_carries: u32) {
        for (own, &plane) in self.planes.iter_mut().zip(planes) {
            own.set(lane, plane);
        }
        self.right.equations[lane % LANES] = odd_carries;
    }

    /// Takes the first cell out of each set, as a column.
    #[inline(always)]
    fn take_first(&self, sets: &mut Sets<S, WORDS>) -> Flip<S, WORDS> {
        let zero = u32x16::splat(self.simd, 0);
        let (mut cells, mut bit, mut word_start) = (*sets, zero, zero);
        for word in 0..WORDS {
            let first = bit.simd_eq(0).select(sets.0[word] & !(sets.0[word] - 1), zero);
            cells.0[word] = first;
            sets.0[word] ^= first;
            bit |= first;
            word_start = first.simd_eq(0).select(word_start, zero + 32 * word as u32);
        }
        let places = (word_start + (bit - 1).count_ones()).to_array();
        let mut equations = zero;
        for lane in 0..LANES {
            equations[lane] = self.odd_in[places[lane] as usize % 128];
        }
        Flip { equations, cells }
    }

    /// Sorts the cells by the planes below `bit`.
    #[inline(always)]
    fn sort_by_residue(&mut self, bit: usize) {
        self.residues[0] = self.all_cells;
        for (lower, &plane) in self.planes[..bit].iter().enumerate() {
            let (zeros, ones) = self.residues.split_at_mut(1 << lower);
            for (zeros, ones) in zeros.iter_mut().zip(ones) {
                for word in 0..WORDS {
                    ones.0[word] = zeros.0[word] & plane.0[word];
                    zeros.0[word] &= !plane.0[word];
                }
            }
        }
    }

    /// Makes the columns. The first cell of a group sees to its parity, and so it is flipped
    /// together with any other.
    #[inline(always)]
    pub fn set_up(&mut self, groups: &[Group], bit: usize) {
        let zero = u32x16::splat(self.simd, 0);
        let empty = Sets([zero; WORDS]);
        self.sort_by_residue(bit);
        self.columns.clear();
        (self.right.cells, self.moving) = (empty, empty);
        for group in groups {
            let opposite = self.residues[group.opposite];
            let mut cells = self.residues[group.residue].union(opposite);
            if group.moves_mean {
                self.moving = self.moving.union(cells);
            }
            let mut first = Flip { equations: zero, cells: empty };
            if let Some(ones) = group.ones {
                first = self.take_first(&mut cells);
                let mut parity = zero + ones;
                if group.flips {
                    for word in opposite.0 {
                        parity += word.count_ones();
                    }
                }
                self.right.add_where(parity & 1, &first);
            }
            for _ in u32::from(group.ones.is_some())..group.size {
                let mut column = self.take_first(&mut cells);
                column.add_where(zero + 1, &first);
                self.columns.push(column);
            }
        }
    }

    /// Clears the first equation of each column from all the later ones, and returns the lanes that
    /// have solutions.
    #[inline(always)]
    pub fn eliminate(&mut self) -> u64 {
        let mut columns = &mut self.columns[..];
        while let Some((&mut pivot, later)) = columns.split_first_mut() {
            let first = pivot.equations & !(pivot.equations - 1);
            for column in later.iter_mut() {
                column.add_where(column.equations & first, &pivot);
            }
            self.right.add_where(self.right.equations & first, &pivot);
            columns = later;
        }
        self.right.equations.simd_eq(0).to_bitmask()
    }

    /// The columns that have lost all their equations are the basis.
    #[inline(always)]
    pub fn solutions<C: Cells>(&self, lane: usize, space: &mut Space<C>) {
        space.base = self.right.cells.get(lane);
        space.basis.clear();
        let free = self.columns.iter().filter(|column| column.equations[lane % LANES] == 0);
        space.basis.extend(free.map(|column| column.cells.get::<C>(lane)));
    }

    #[inline(always)]
    pub fn with_residue<C: Cells>(&self, lane: usize, residue: usize) -> C {
        self.residues[residue].get(lane)
    }

    #[inline(always)]
    pub fn moving<C: Cells>(&self, lane: usize) -> C {
        self.moving.get(lane)
    }
}
