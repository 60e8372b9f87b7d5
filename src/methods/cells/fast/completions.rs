//! Counts the ways to fill the last 17 cells, by sets of values and with no backtracking.
//!
//! ```text
//!   .    .    .    .    .    .        Column 5 and row 6 each have three open cells, and share
//!  i12   .   i32  i42   .   i62       i56. An *arm* of column 5 is values for those three, with a
//!  i13   .    .    .   i53  i63       pair that completes row 3 and one that completes row 4. An
//!  i14   .    .    .   i54  i64       arm of row 6 is the same, with columns 3 and 4.
//!  i15   .   i35  i45   .   i65
//!   .    .   i36  i46  i56   .
//! ```
//!
//! Two arms *meet* if they share i56 and no other value. They leave four values for i12, i62, i15
//! and i65, and each of their four pairs can still lie either way round. Every step is a flat pass
//! over a list, so hardly a branch depends on the values.

use fearless_simd::prelude::*;
use fearless_simd::{i8x32, i32x8};

use super::vectors::compress;
use crate::methods::cells::order::*;
use crate::methods::lines::plan::combinatorics::ones;
use crate::methods::sampler::vectorized;

const VALUES: usize = 17;

/// An arm is a word with two fields of seven bits, and above those the set of its values, by their
/// numbers. A field holds the sum that a pair needs, and once the pair is chosen its difference.
const FIELD: i32 = 127;
const FIELDS: [u32; 2] = [0, 7];
const SET_SHIFT: u32 = 14;
const SET: i32 = ((1 << VALUES) - 1) << SET_SHIFT;

const fn set_of(number: usize) -> i32 {
    1 << SET_SHIFT << number
}

/// The most pairs that have one sum. They fill a vector.
const PAIRS: usize = 8;

/// Each i56 has eight pairs at most, in two orders, and they leave seven and then six pairs. There
/// is room for a vector after those.
const ROOM: usize = VALUES * 8 * 2 * 7 * 6 + PAIRS;

/// For each sum as a byte, the pairs that have it: their set, and their difference in both fields.
/// An empty slot has the set of all values.
#[repr(align(32))]
struct PairsBySum([[i32; PAIRS]; 256]);

/// Arms in order of i56. Those of a value that was listed lie between its bound and the next, and
/// the last bound is the end of all.
struct Arms {
    words: Box<[i32; ROOM]>,
    bounds: [usize; VALUES + 1],
}

impl Arms {
    fn new() -> Self {
        Self { words: vec![0; ROOM].try_into().expect("its size"), bounds: [0; _] }
    }
}

/// An arm of column 5, and those of eight neighbouring arms of row 6 that it meets.
#[derive(Clone, Copy, Default)]
struct Meetings {
    arm: u16,
    first_other: u16,
    met: u32,
}

pub(super) struct Completions<S> {
    pub simd: S,
    /// The values that are left, by their numbers.
    values: [i32; 32],
    pairs: Box<PairsBySum>,
    /// Those of column 5 and of row 6.
    arms: [Arms; 2],
    with_one_pair: Arms,
    /// For each arm of a list, where the arms that are made of it begin in the next list.
    places: Vec<u16>,
    meetings: Vec<Meetings>,
}

/// A bit for each lane in which the two have no bit in common.
#[inline(always)]
fn disjoint<S: Simd>(sets: i32x8<S>, word: i32x8<S>) -> u8 {
    (sets & word).simd_eq(0).to_bitmask() as u8
}

impl<S: Simd> Completions<S> {
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            values: [0; _],
            pairs: Box::new(PairsBySum([[SET; PAIRS]; _])),
            arms: [Arms::new(), Arms::new()],
            with_one_pair: Arms::new(),
            places: vec![0; ROOM],
            meetings: Vec::new(),
        }
    }

    /// The squares that complete these cells.
    ///
    /// `free` has a bit for each value that is left. If those are only 16, then i12 is filled.
    #[inline(always)]
    pub fn of(&mut self, cells: &[i32; 36], mut free: u64) -> u64 {
        // A filled i12 is number 0. It is in no arm, so it is the first of the last four values.
        let first = VALUES - free.count_ones() as usize;
        self.values[0] = cells[I12];
        for value in &mut self.values[first..VALUES] {
            *value = free.trailing_zeros() as i32;
            free &= free - 1;
        }
        vectorized!(self.simd, self.sort_pairs(first));
        let need = |line: [Cell; 3]| line.iter().fold(MAGIC_SUM, |need, &cell| need - cells[cell]);
        let column_5 = [need([I51, I52, I55]), need([I23, I33, I43]), need([I24, I34, I44])];
        let row_6 = [need([I16, I26, I66]), need([I31, I33, I34]), need([I41, I43, I44])];
        let mut shared = vectorized!(self.simd, self.possible_i56(column_5[0], row_6[0]));
        shared &= !0 << first;
        for (side, needs) in [column_5, row_6].into_iter().enumerate() {
            shared = vectorized!(self.simd, self.list_arms(side, needs, shared));
        }
        let meetings = vectorized!(self.simd, self.meet(shared));
        // By how much the open cells of column 1 must exceed those of column 6, and row 2 row 5.
        let excess = [
            cells[I61] + cells[I66] - cells[I11] - cells[I16],
            cells[I25] + cells[I55] - cells[I22] - cells[I52],
        ];
        vectorized!(self.simd, self.fill_last_four(meetings, excess, first == 1))
    }

    /// Sorts the pairs of the values from number `first` on by their sums.
    #[inline(always)]
    fn sort_pairs(&mut self, first: usize) {
        let (values, pairs) = (self.values, &mut self.pairs.0);
        pairs[..2 * 34].fill([SET; PAIRS]);
        let spread = |value: i32| (value << FIELDS[0]) + (value << FIELDS[1]);
        let as_high: [i32; VALUES] = std::array::from_fn(|n| set_of(n) + spread(values[n]));
        let rows: [usize; VALUES] = std::array::from_fn(|n| usize::from(values[n] as u8 % 64));
        macro_rules! unrolled {
            ($($low:literal)*) => {$(
                if $low > 0 || first == 0 {
                    let as_low = set_of($low) - spread(values[$low]);
                    for high in $low + 1..VALUES {
                        // Pairs with one sum lie inside each other, so no two get the same slot.
                        pairs[rows[$low] + rows[high]][(high - $low - 1) / 2] = as_low + as_high[high];
                    }
                }
            )*};
        }
        unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }

    /// The pairs that have this sum with the value of this number, and which of them lack that value.
    #[inline(always)]
    fn pairs_with(&self, number: usize, line: i32) -> (i32x8<S>, u8) {
        let pairs = &self.pairs.0[usize::from((line - self.values[number]) as u8)];
        let pairs = i32x8::load_array_ref(self.simd, pairs);
        (pairs, disjoint(pairs, i32x8::splat(self.simd, set_of(number))))
    }

    /// A bit for each value with which both column 5 and row 6 can be completed.
    #[inline(always)]
    fn possible_i56(&self, column_5: i32, row_6: i32) -> u64 {
        let mut possible = 0;
        for number in 0..VALUES {
            let (down, across) =
                (self.pairs_with(number, column_5), self.pairs_with(number, row_6));
            possible |= u64::from((down.1 != 0) & (across.1 != 0)) << number;
        }
        possible
    }

    /// Lists the arms whose i56 has a bit in `shared`, and returns the bits of those that have any.
    #[inline(always)]
    fn list_arms(&mut self, side: usize, [line, one, other]: [i32; 3], shared: u64) -> u64 {
        let (simd, mut length) = (self.simd, 0);
        for number in ones(shared) {
            let (pairs, kept) = self.pairs_with(number, line);
            let (pairs, sum) = (compress(simd, pairs, kept), line - self.values[number]);
            let arms = &mut self.arms[side];
            arms.bounds[number] = length;
            let high = ((pairs & FIELD) + sum) >> 1;
            let (low, set) = (sum - high, pairs & SET | set_of(number));
            for (a, b) in [(low, high), (high, low)] {
                // A negative need wraps round to 94 or more, which no pair has.
                let (a, b) = ((one - a) & FIELD, (other - b) & FIELD);
                (set | (a << FIELDS[0]) | (b << FIELDS[1]))
                    .store_slice(&mut arms.words[length..][..PAIRS]);
                length += kept.count_ones() as usize;
            }
            arms.bounds[number + 1] = length;
        }
        let arms = &mut self.arms[side];
        arms.bounds[VALUES] = length;
        add_pair(simd, &self.pairs, FIELDS[0], arms, &mut self.with_one_pair, &mut self.places);
        add_pair(simd, &self.pairs, FIELDS[1], &self.with_one_pair, arms, &mut self.places);
        (0..VALUES).map(|n| u64::from(arms.bounds[n] < arms.bounds[n + 1]) << n).sum::<u64>()
            & shared
    }

    /// Finds the meetings, and returns the length of their list.
    #[inline(always)]
    fn meet(&mut self, shared: u64) -> usize {
        let (simd, [arms, others], mut length) = (self.simd, &self.arms, 0);
        for number in ones(shared) {
            let (own, end) =
                (arms.bounds[number]..arms.bounds[number + 1], others.bounds[number + 1]);
            for first in (others.bounds[number]..end).step_by(8) {
                if self.meetings.len() < length + own.len() {
                    self.meetings.resize(2 * (length + own.len()), Meetings::default());
                }
                let sets = i32x8::from_slice(simd, &others.words[first..][..8]) ^ set_of(number);
                let is_past_end =
                    i32x8::from_fn(simd, |lane| lane as i32).simd_ge((end - first) as i32);
                let sets = (sets | is_past_end.to_vector()) & SET;
                let meetings = self.meetings.as_mut_slice();
                for (&word, arm) in arms.words[own.clone()].iter().zip(own.start as u16..) {
                    let met = disjoint(sets, i32x8::splat(simd, word));
                    meetings[length] = Meetings { arm, first_other: first as u16, met: met.into() };
                    length += usize::from(met != 0);
                }
            }
        }
        length
    }

    /// The squares that the meetings give.
    #[inline(always)]
    fn fill_last_four(&self, meetings: usize, excess: [i32; 2], has_i12: bool) -> u64 {
        let (mut batch, mut found) = (LastFour::default(), 0);
        for &Meetings { arm, first_other, mut met } in &self.meetings[..meetings] {
            while met != 0 {
                let other = usize::from(first_other) + met.trailing_zeros() as usize;
                met &= met - 1;
                let both = [self.arms[0].words[usize::from(arm)], self.arms[1].words[other]];
                let (mut rest, lane) = (!(both[0] | both[1]) >> SET_SHIFT, batch.length % 32);
                for values in &mut batch.values {
                    values[lane] = self.values[rest.trailing_zeros() as usize % 32] as i8;
                    rest &= rest.wrapping_sub(1);
                }
                for (differences, word) in batch.differences.iter_mut().zip(both) {
                    differences[0][lane] = (word >> FIELDS[0] & FIELD) as i8;
                    differences[1][lane] = (word >> FIELDS[1] & FIELD) as i8;
                }
                batch.length += 1;
                if batch.length == 32 {
                    found += batch.count(self.simd, excess, has_i12);
                    batch.length = 0;
                }
            }
        }
        found + batch.count(self.simd, excess, has_i12)
    }
}

/// Extends each arm by every pair that has the sum in one of its fields, and none of its values.
#[inline(always)]
fn add_pair<S: Simd>(
    simd: S,
    pairs: &PairsBySum,
    field: u32,
    from: &Arms,
    to: &mut Arms,
    places: &mut [u16],
) {
    let (count, mut length, words) = (from.bounds[VALUES], 0, &mut *to.words);
    for (&word, place) in from.words[..count].iter().zip(&mut places[..count]) {
        *place = length as u16;
        let pairs = i32x8::load_array_ref(simd, &pairs.0[(word >> field & FIELD) as usize]);
        let pairs = pairs & (SET | FIELD << field);
        let word = i32x8::splat(simd, word & !(FIELD << field));
        let kept = disjoint(pairs, word);
        (word | compress(simd, pairs, kept)).store_slice(&mut words[length..length + PAIRS]);
        length += kept.count_ones() as usize;
    }
    places[count] = length as u16;
    for (to, &from) in to.bounds.iter_mut().zip(&from.bounds) {
        *to = places[from].into();
    }
}

/// Up to 32 meetings, one to a lane.
#[derive(Default)]
struct LastFour {
    length: usize,
    /// The four values that each leaves.
    values: [[i8; 32]; 4],
    /// The differences of the two pairs of each of its arms.
    differences: [[[i8; 32]; 2]; 2],
}

impl LastFour {
    /// The squares that these meetings give. Four values split into two and two in three ways.
    /// Columns 1 and 6 take one split and rows 2 and 5 another, and i12 is then the value that
    /// column 1 shares with row 2. The total is right already, so a split fits if its two sums
    /// differ by what the lines need, which depends on how the arm's pairs are turned.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, excess: [i32; 2], has_i12: bool) -> u64 {
        let [a, b, c, d] = self.values.map(|values| i8x32::load_array(simd, values));
        let splits = [a + b - c - d, a + c - b - d, a + d - b - c];
        let zero = i8x32::splat(simd, 0);
        let mut ways = [[zero; 3]; 2];
        for side in 0..2 {
            let [one, other] = self.differences[side].map(|each| i8x32::load_array(simd, each));
            for turned in [one + other, one - other, other - one, -one - other] {
                let needed = turned + excess[side] as i8;
                for (ways, split) in ways[side].iter_mut().zip(splits) {
                    *ways -= needed.simd_eq(split).to_vector();
                    // Unless `a` is i12, it may be on the far side as well.
                    if !has_i12 {
                        *ways -= needed.simd_eq(-split).to_vector();
                    }
                }
            }
        }
        let [[p, q, r], [x, y, z]] = ways;
        let squares = p * (y + z) + q * (x + z) + r * (x + y);
        let is_used = i8x32::from_fn(simd, |lane| lane as i8).simd_lt(self.length as i8);
        is_used.select(squares, zero).iter().map(|&ways| u32::from(ways as u8)).sum::<u32>().into()
    }
}
