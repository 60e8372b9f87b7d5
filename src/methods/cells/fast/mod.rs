//! The fast filler. It makes the same draws and finds the same counts as the plain one.
//!
//! The partial squares of many passes go through a chain of `stage`s, 64 at a time, and those that
//! survive a stage are packed into the `queue` of the next. Each queue keeps the order of the
//! search. Once 19 cells are filled, `completions` counts the ways to fill the others. Only where
//! a cell after i12 is random do the stages go on to the last cell.

mod completions;
mod queue;
mod stage;
mod stream;
mod vectors;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x64, u8x64};

use super::CellSchedule;
use super::order::Prefix;
use super::ranks::{LANES, stream_seeds};
use crate::Cancel;
use crate::methods::sampler::rng::Generator;
use crate::methods::sampler::vectorized;
use completions::Completions;
use queue::{FIRST_CELL, FULL, Queue, column_of};
use stage::{Lanes, Shape, Stage};
use stream::Stream;

/// The most passes that are made at once, since a square carries the number of its pass in two bytes.
pub(super) const MAX_PASSES: u64 = 1 << 16;

/// The filler at some SIMD level.
pub(super) trait FastFiller {
    /// Makes some passes from a prefix. `found` gets the number of a pass and some of the squares
    /// that it finds. After a cancellation those are incomplete, and must be dropped.
    fn count(&mut self, passes: Passes<'_>, found: &mut dyn FnMut(usize, u64));
}

pub(super) struct Passes<'a> {
    pub root: Prefix,
    pub schedule: CellSchedule,
    pub count: usize,
    /// What the cells' streams are seeded from.
    pub seeds: &'a mut Generator,
    pub cancel: &'a Cancel,
}

pub(super) fn filler(level: Level) -> Box<dyn FastFiller> {
    dispatch!(level, simd => Box::new(Completions::new(simd)) as Box<dyn FastFiller>)
}

/// Only the buffers of the completions are worth keeping from one call to the next.
impl<S: Simd> FastFiller for Completions<S> {
    fn count(&mut self, passes: Passes<'_>, found: &mut dyn FnMut(usize, u64)) {
        let Passes { root, schedule, count, seeds, cancel } = passes;
        assert!(count as u64 <= MAX_PASSES);
        let (simd, end) = (self.simd, schedule.filled_in_lanes(&root));
        let stages = &mut Stage::all(root.case, schedule, root.filled, end)[..];
        let streams = stream_seeds(seeds).each_ref().map(|seed| Stream::new(simd, seed));
        let (lanes, last) = (Lanes::new(simd, streams), Queue::new(end));
        let mut chain = Chain { simd, root, lanes, last, completions: self, cancel, found };
        for first in (0..count).step_by(FULL) {
            first_queue(stages, &mut chain.last).start_passes(&root, first, count);
            chain.advance(stages);
        }
        for first in 1..=stages.len() {
            chain.advance(&mut stages[first..]);
        }
    }
}

/// What the stages share.
struct Chain<'a, S: Simd> {
    simd: S,
    root: Prefix,
    lanes: Lanes<S>,
    /// The squares that have come through all the stages.
    last: Queue,
    completions: &'a mut Completions<S>,
    cancel: &'a Cancel,
    found: &'a mut dyn FnMut(usize, u64),
}

#[inline(always)]
fn first_queue<'a>(stages: &'a mut [Stage], last: &'a mut Queue) -> &'a mut Queue {
    stages.first_mut().map_or(last, |stage| &mut stage.queue)
}

impl<S: Simd> Chain<'_, S> {
    /// Takes the squares that wait for the first of these stages through it.
    fn advance(&mut self, stages: &mut [Stage]) {
        let Some((stage, later)) = stages.split_first_mut() else {
            return vectorized!(self.simd, self.complete());
        };
        macro_rules! unrolled_for {
            ($([$first:literal, $forced:literal, $end:literal]),*) => {
                match stage.shape {
                    $(Shape { first: $first, forced: $forced, end: $end, tried: 1 } => {
                        const SHAPE: Shape = Shape { first: $first, forced: $forced, end: $end, tried: 1 };
                        vectorized!(self.simd, self.take_stage(stage, SHAPE, later))
                    })*
                    shape => vectorized!(self.simd, self.take_stage(stage, shape, later)),
                }
            };
        }
        // Ranges spend their time in the first stages of cases A and B. Given a constant shape, the
        // compiler unrolls the loops over the earlier cells.
        unrolled_for!(
            [1, 5, 6],
            [6, 11, 12],
            [12, 14, 14],
            [1, 6, 7],
            [7, 8, 8],
            [8, 12, 13],
            [13, 15, 16]
        )
    }

    #[inline(always)]
    fn take_stage(&mut self, stage: &mut Stage, shape: Shape, later: &mut [Stage]) {
        let (length, filled) = (stage.queue.length.min(FULL), column_of(shape.first));
        for first in (0..length).step_by(LANES) {
            if self.cancel.is_cancelled() {
                break;
            }
            let count = LANES.min(length - first);
            if shape.tried == 1 {
                stage.queue.load(self.simd, first, &mut self.lanes.values[..filled]);
                let ranks = self.lanes.draw(shape.first);
                self.take_row(stage, shape, ranks, count, later);
                continue;
            }
            let mut ranks = [0; 35 * LANES];
            self.lanes.list_tried(shape, count, &mut ranks);
            for new in (0..count * shape.tried).step_by(LANES) {
                let parents = u8x64::from_slice(self.simd, &stage.parents[new..][..LANES]);
                stage.queue.load_repeated(parents + first as u8, &mut self.lanes.values);
                let ranks = i8x64::from_slice(self.simd, &ranks[new..][..LANES]);
                self.take_row(stage, shape, ranks, LANES.min(count * shape.tried - new), later);
            }
        }
        stage.queue.remove_first();
    }

    #[inline(always)]
    fn take_row(
        &mut self,
        stage: &Stage,
        shape: Shape,
        ranks: i8x64<S>,
        count: usize,
        later: &mut [Stage],
    ) {
        let alive = self.lanes.fill(stage, shape, ranks, count);
        let next = first_queue(later, &mut self.last);
        next.append(self.simd, &self.lanes.values[..column_of(shape.end)], alive);
        if next.length >= FULL {
            self.advance(later);
        }
    }

    #[inline(always)]
    fn complete(&mut self) {
        let mut cells = self.root.cells;
        for place in 0..self.last.length.min(FULL) {
            let mut free = (1 << 35) - 1;
            let columns = &self.last.columns[FIRST_CELL..];
            for (step, column) in self.root.case.steps()[1..].iter().zip(columns) {
                cells[step.cell] = column.0[place].into();
                free ^= 1 << column.0[place];
            }
            let squares = if free == 0 { 1 } else { self.completions.of(&cells, free) };
            if squares > 0 {
                (self.found)(self.last.pass(place), squares);
            }
        }
        self.last.remove_first();
    }
}
