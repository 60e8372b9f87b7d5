//! A *stage* is a run of steps that a row of partial squares takes side by side, a byte lane each.
//! It ends where squares can fail, so that only live ones take ranks, or before a cell that tries
//! several values.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64};

use super::queue::{FIRST_CELL, Queue, column_of};
use super::stream::Stream;
use crate::methods::cells::CellSchedule;
use crate::methods::cells::order::{Case, Cell, MAGIC_SUM};
use crate::methods::cells::ranks::LANES;

/// The steps `first..forced` are free, and `forced..end` are forced.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub first: usize,
    pub forced: usize,
    pub end: usize,
    /// The values that the first step tries. Every other free step draws one.
    pub tried: usize,
}

pub(super) struct Stage {
    pub shape: Shape,
    pub queue: Queue,
    /// For each forced step, the sum and the columns of the cells that it must complete.
    lines: Vec<(i8, Vec<usize>)>,
    /// Pairs of columns whose values must ascend.
    conditions: Vec<[usize; 2]>,
    /// For each of the squares that the first step makes of a row, the lane that it comes from.
    pub parents: Vec<u8>,
}

impl Stage {
    /// The stages that take the steps `first..end`.
    pub fn all(case: Case, schedule: CellSchedule, mut first: usize, end: usize) -> Vec<Self> {
        let steps = case.steps();
        let tried = |m: usize| schedule.draws_at(&steps[m], m).unwrap_or(36 - m);
        let is_free = |m: usize| steps[m].forced_by.is_none();
        let column = |cell: Cell| steps.iter().position(|step| step.cell == cell).map(column_of);
        let mut stages = Vec::new();
        while first < end {
            let goes_on = |m: usize| is_free(m) && tried(m) == 1 && steps[m - 1].above.is_none();
            let forced = (first + 1..end).find(|&m| !goes_on(m)).unwrap_or(end);
            let end = (forced..end).find(|&m| is_free(m)).unwrap_or(end);
            let lines = steps[forced..end].iter().filter_map(|step| step.forced_by).map(|line| {
                let others = line.into_iter().filter(|&cell| cell != case.first_cell());
                let sum = MAGIC_SUM + i32::from(line.contains(&case.first_cell()));
                (sum as i8, others.filter_map(column).collect())
            });
            let conditions =
                (first..end).filter_map(|m| Some([column(steps[m].above?)?, column_of(m)]));
            stages.push(Self {
                shape: Shape { first, forced, end, tried: tried(first) },
                queue: Queue::new(first),
                lines: lines.collect(),
                conditions: conditions.collect(),
                parents: (0..tried(first) * LANES).map(|new| (new / tried(first)) as u8).collect(),
            });
            first = end;
        }
        stages
    }
}

/// The row that is being filled, and the streams of its random cells.
pub(super) struct Lanes<S: Simd> {
    simd: S,
    streams: [Stream<S>; 36],
    /// By column, as in a queue.
    pub values: [i8x64<S>; column_of(36)],
    /// One less than the rank that each cell had when it was filled.
    below_ranks: [i8x64<S>; column_of(36)],
}

/// The value that has this rank once some earlier ones are taken. Putting back the latest of those
/// raises every rank from its own up by one, and so on back to the first. No table is needed.
#[inline(always)]
fn value_of<S: Simd>(mut rank: i8x64<S>, below_ranks: &[i8x64<S>]) -> i8x64<S> {
    for &below in below_ranks.iter().rev() {
        rank -= rank.simd_gt(below).to_vector();
    }
    rank
}

impl<S: Simd> Lanes<S> {
    pub fn new(simd: S, streams: [Stream<S>; 36]) -> Self {
        let zeros = [i8x64::splat(simd, 0); _];
        Self { simd, streams, values: zeros, below_ranks: zeros }
    }

    /// A random rank for step `m` in each lane.
    #[inline(always)]
    pub fn draw(&mut self, m: usize) -> i8x64<S> {
        self.streams[m].next_row(self.simd, 36 - m)
    }

    /// Lists the ranks that the first `count` lanes try in the first step, lane after lane.
    #[inline(always)]
    pub fn list_tried(
        &mut self,
        Shape { first, tried, .. }: Shape,
        count: usize,
        ranks: &mut [i8],
    ) {
        for draw in 0..tried {
            let row = if tried == 36 - first {
                [draw as i8; LANES]
            } else {
                let rank = self.streams[first].next_row(self.simd, 36 - first - draw);
                self.below_ranks[draw] = rank - 1;
                value_of(rank, &self.below_ranks[..draw]).to_array()
            };
            for (lane, &rank) in row[..count].iter().enumerate() {
                ranks[lane * tried + draw] = rank;
            }
        }
    }

    /// Takes a stage's steps in the first `count` lanes, beginning with these ranks. It returns the
    /// lanes that are alive.
    #[inline(always)]
    pub fn fill(
        &mut self,
        stage: &Stage,
        shape: Shape,
        ranks: i8x64<S>,
        count: usize,
    ) -> mask8x64<S> {
        for column in FIRST_CELL..column_of(shape.first) {
            let value = self.values[column];
            let mut below = value - 1;
            for earlier in &self.values[FIRST_CELL..column] {
                below += earlier.simd_lt(value).to_vector();
            }
            self.below_ranks[column] = below;
        }
        for m in shape.first..shape.forced {
            let rank = if m == shape.first { ranks } else { self.draw(m) };
            self.values[column_of(m)] = value_of(rank, &self.below_ranks[FIRST_CELL..column_of(m)]);
            self.below_ranks[column_of(m)] = rank - 1;
        }
        let mut dead = i8x64::from_fn(self.simd, |lane| lane as i8).simd_gt(count as i8 - 1);
        for m in shape.forced..shape.end {
            let (sum, others) = &stage.lines[m - shape.forced];
            let mut value = i8x64::splat(self.simd, *sum);
            for &column in others {
                value -= self.values[column];
            }
            dead |= value.simd_lt(0) | value.simd_gt(34);
            for &earlier in &self.values[FIRST_CELL..column_of(m)] {
                dead |= value.simd_eq(earlier);
            }
            self.values[column_of(m)] = value;
        }
        for &[lower, higher] in &stage.conditions {
            dead |= self.values[lower].simd_gt(self.values[higher]);
        }
        !dead
    }
}
