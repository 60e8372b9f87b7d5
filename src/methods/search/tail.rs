//! The *tail*: the last levels, where nearly all the nodes lie. It is searched in full and breadth
//! first, on bit sets.
//!
//! The unused values are a bit set, with a mirrored copy. If a forced cell rises or falls one for
//! one with the free cell, one rotation and one AND then test it for all the free cell's values. A
//! node's forms fill one short vector. Nodes go through each level 64 at a time, and a test only
//! sets the node's bit in a word, so the processor has almost no branches to predict.

use std::ops::{BitAnd, BitOr, Not, Shl, Sub};

use fearless_simd::{Level as SimdLevel, Simd, dispatch};

use super::plan::{MAX_TAIL_LEVELS, SearchPlan};
use super::rounding::{nearest, nearest_in_low_bits};
use super::walker::{Node, Walker, set_bits};
use crate::Cancel;

/// The nodes that a level takes at once.
const BATCH: usize = 64;

/// A margin that keeps rounding from cutting off a value at the very edge of the allowed range.
const MARGIN: f32 = 0.01;

/// Counts the solutions below many nodes of one depth, which are its *roots*.
pub(crate) trait Tail {
    fn add(&mut self, walker: &mut Walker<'_>, node: Node);

    /// The count below each root since the last call. Once cancelled they are incomplete.
    fn finish(&mut self, cancel: &Cancel, counts: &mut Vec<u64>);
}

/// The oracle, which also serves the figures that are too wide for bit sets.
struct Plain(Vec<u64>);

impl Tail for Plain {
    fn add(&mut self, walker: &mut Walker<'_>, node: Node) {
        self.0.push(walker.count(node));
    }

    fn finish(&mut self, _: &Cancel, counts: &mut Vec<u64>) {
        *counts = std::mem::take(&mut self.0);
    }
}

/// The indices of the whole-number forms from this depth on, which are all but the centres.
fn lanes_from(plan: &SearchPlan, depth: usize) -> Vec<usize> {
    plan.levels[depth..].iter().flat_map(|level| level.first + 1..level.end()).collect()
}

/// Whether bit sets can take over at this depth, with at most `lanes` forms in a node.
pub(super) fn fits(plan: &SearchPlan, depth: usize, lanes: usize) -> bool {
    (1..=MAX_TAIL_LEVELS).contains(&(plan.levels.len() - depth))
        && plan.reduced.values.last().is_some_and(|&most| most < 128)
        && plan.largest[depth..].iter().all(|&size| size < 30_000.0)
        && lanes_from(plan, depth).len() <= lanes
}

/// The fastest tail for roots at this depth, or with no SIMD level the plain one.
pub(super) fn tail(plan: &SearchPlan, depth: usize, simd: Option<SimdLevel>) -> Box<dyn Tail> {
    let is_narrow = plan.reduced.values.last().is_some_and(|&most| most < 64);
    match (simd, is_narrow, fits(plan, depth, 16), fits(plan, depth, 32)) {
        (Some(simd), true, true, _) => Box::new(BitTail::<u64, 16>::new(plan, depth, simd)),
        (Some(simd), true, _, true) => Box::new(BitTail::<u64, 32>::new(plan, depth, simd)),
        (Some(simd), false, true, _) => Box::new(BitTail::<u128, 16>::new(plan, depth, simd)),
        (Some(simd), false, _, true) => Box::new(BitTail::<u128, 32>::new(plan, depth, simd)),
        _ => Box::new(Plain(Vec::new())),
    }
}

trait Bits:
    Copy
    + Default
    + Eq
    + From<bool>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Sub<Output = Self>
    + Shl<u32, Output = Self>
{
    const WIDTH: u32;

    fn lowest(self) -> u32;

    /// Bit v of the result is bit v + `by` of `self`, with the ends joined.
    fn rotated(self, by: i32) -> Self;

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & (self - Self::from(true))
    }
}

macro_rules! bits {
    ($($word:ty),*) => {$(
        impl Bits for $word {
            const WIDTH: u32 = <$word>::BITS;

            #[inline(always)]
            fn lowest(self) -> u32 {
                self.trailing_zeros()
            }

            #[inline(always)]
            fn rotated(self, by: i32) -> Self {
                self.rotate_right(by as u32)
            }
        }
    )*};
}
bits!(u64, u128);

/// A node of the tail. Its forms may wrap round, which does no harm: the plan bounds each form at
/// the level that reads it.
#[derive(Clone, Copy)]
struct Packed<B, const LANES: usize> {
    forms: [i16; LANES],
    centres: [f32; MAX_TAIL_LEVELS],
    room: f32,
    /// The unused values: bit v, and in the mirrored copy bit WIDTH − 1 − v.
    free: [B; 2],
    root: u32,
}

/// A level, and the nodes that wait for it.
struct Stage<B, const LANES: usize> {
    column: [i16; LANES],
    centre_column: [f32; MAX_TAIL_LEVELS],
    /// Its place in the tail, and its precision. The last level has no use for the room.
    number: usize,
    precision: Option<f32>,
    /// The lane of the free cell. Its forced cells and then its differences follow.
    lane: usize,
    forced: usize,
    differences: usize,
    /// The forced cells that move with the free one, and against it.
    with: Vec<usize>,
    against: Vec<usize>,
    /// The free cell's step, the bits at its multiples, and its reciprocal in units of 2⁻³².
    step: i32,
    multiples: B,
    reciprocal: i64,
    takes_least: bool,
    nodes: [Packed<B, LANES>; 2 * BATCH],
    waiting: usize,
    /// For each node of a batch, the values left to try, and the t and unused values of its child.
    values: [B; BATCH],
    children: [(i16, [B; 2]); BATCH],
}

struct Tables<B> {
    /// For each value, its bit and its partner's in the set and in the mirrored copy. Other indices
    /// have none.
    bits: [[B; 2]; 256],
    /// For each rotation, the bits that did not go round the end.
    unwrapped: [B; 256],
    /// Entry i has the bits of the values up to i − 64.
    lowest: [B; 256],
}

impl<B: Bits> Tables<B> {
    /// The values that are at most `limit`. One that equals it may be left out.
    #[inline(always)]
    fn up_to(&self, limit: f32) -> B {
        // The table runs from −64 to 191, and rounding `limit` − ½ to the nearest gives its floor.
        let limit = if limit > -64.0 { limit } else { -63.5 };
        let limit = if limit < 191.0 { limit } else { 191.0 };
        self.lowest[nearest_in_low_bits(limit + 63.5) as usize % 256]
    }

    /// Bit v of the result is bit v + `by` of `set`. Far out of range it may have further bits.
    #[inline(always)]
    fn moved(&self, set: B, by: i32) -> B {
        set.rotated(by) & self.unwrapped[usize::from(by as u8)]
    }
}

struct BitTail<B, const LANES: usize> {
    simd: SimdLevel,
    /// The indices of the plan's forms that go in the lanes, and of the centres.
    lanes: Vec<usize>,
    centres: Vec<usize>,
    /// A bound on the error of the room in single precision.
    tolerance: f64,
    stages: Vec<Stage<B, LANES>>,
    tables: Box<Tables<B>>,
    counts: Vec<u64>,
}

impl<B: Bits, const LANES: usize> BitTail<B, LANES> {
    fn new(plan: &SearchPlan, depth: usize, simd: SimdLevel) -> Self {
        let (lanes, bit) = (lanes_from(plan, depth), |place: i64| B::from(true) << place as u32);
        let mut bits = [[B::default(); 2]; 256];
        let unwrapped = std::array::from_fn(|by| {
            let (by, width) = (i64::from(by as i8), i64::from(B::WIDTH));
            let stays = (0..width).filter(|place| (0..width).contains(&(place + by)));
            stays.fold(B::default(), |all, place| all | bit(place))
        });
        for &value in &plan.reduced.values {
            let (partner, last) =
                (plan.reduced.pair_sum.map_or(value, |sum| sum - value), i64::from(B::WIDTH) - 1);
            bits[value as usize] =
                [bit(value) | bit(partner), bit(last - value) | bit(last - partner)];
        }
        let lowest = std::array::from_fn(|place| {
            (0..(place as i64 - 63).min(B::WIDTH.into()))
                .fold(B::default(), |all, place| all | bit(place))
        });
        let empty = Packed {
            forms: [0; LANES],
            centres: [0.0; MAX_TAIL_LEVELS],
            room: 0.0,
            free: [B::default(); 2],
            root: 0,
        };
        let levels = &plan.levels[depth..];
        let centres: Vec<usize> = levels.iter().map(|level| level.first).collect();
        let stages = levels.iter().enumerate().map(|(number, level)| {
            let gain_of = |form: Option<&usize>| {
                form.and_then(|form| form.checked_sub(level.first))
                    .map_or(0.0, |place| level.column[place])
            };
            let gain = |lane: usize| gain_of(lanes.get(lane));
            let (lane, step) =
                (lanes.partition_point(|&form| form < level.first), level.step() as i64);
            let moving = |by: f64| {
                (lane + 1..=lane + level.forced).filter(|&other| gain(other) == by).collect()
            };
            Stage {
                column: std::array::from_fn(|lane| gain(lane) as i64 as i16),
                centre_column: std::array::from_fn(|later| gain_of(centres.get(later)) as f32),
                number,
                precision: (number + 1 < levels.len()).then_some(level.precision as f32),
                lane,
                forced: level.forced,
                differences: level.differences,
                with: moving(level.step()),
                against: moving(-level.step()),
                step: step as i32,
                multiples: (0..B::WIDTH.into())
                    .step_by(step as usize)
                    .fold(B::default(), |all, place| all | bit(place)),
                reciprocal: (1 << 32) / step,
                takes_least: level.takes_least,
                nodes: [empty; 2 * BATCH],
                waiting: 0,
                values: [B::default(); BATCH],
                children: [Default::default(); BATCH],
            }
        });
        // A centre is rounded at most 16 times, each time by 6e-8 of a number within its bound.
        let radius = plan.reduced.squared_radius();
        let slips = levels
            .iter()
            .zip(&plan.largest[depth..])
            .map(|(level, size)| 2e-6 * size * level.precision.sqrt());
        let tolerance = plan.tolerance
            + 1e-5 * radius
            + slips.map(|slip| slip * (2.0 * radius.sqrt() + slip)).sum::<f64>();
        Self {
            simd,
            stages: stages.collect(),
            lanes,
            centres,
            tolerance,
            tables: Box::new(Tables { bits, unwrapped, lowest }),
            counts: Vec::new(),
        }
    }

    fn run(&mut self, stage: usize, cancel: &Cancel) {
        let Self { stages, tables, counts, .. } = self;
        dispatch!(self.simd, simd => run(simd, &mut stages[stage..], tables, counts, cancel));
    }
}

impl<B: Bits, const LANES: usize> Tail for BitTail<B, LANES> {
    fn add(&mut self, walker: &mut Walker<'_>, node: Node) {
        let (first, forms) = (&mut self.stages[0], walker.forms(node));
        let packed = &mut first.nodes[first.waiting];
        packed
            .forms
            .iter_mut()
            .zip(&self.lanes)
            .for_each(|(lane, &form)| *lane = nearest(forms[form]) as i16);
        let bits =
            walker.unused(node).iter().map(|&value| self.tables.bits[value as i32 as usize % 256]);
        packed.free =
            bits.fold([B::default(); 2], |all, bits| [all[0] | bits[0], all[1] | bits[1]]);
        packed
            .centres
            .iter_mut()
            .zip(&self.centres)
            .for_each(|(centre, &form)| *centre = forms[form] as f32);
        packed.room = (node.room + self.tolerance) as f32;
        packed.root = self.counts.len() as u32;
        self.counts.push(0);
        first.waiting += 1;
        if first.waiting == BATCH {
            self.run(0, &walker.cancel);
        }
    }

    fn finish(&mut self, cancel: &Cancel, counts: &mut Vec<u64>) {
        (0..self.stages.len()).for_each(|stage| self.run(stage, cancel));
        std::mem::swap(counts, &mut self.counts);
        self.counts.clear();
    }
}

/// Expands the last batch of nodes that wait at the first stage. A later stage runs whenever it has
/// a full batch.
fn run<S: Simd, B: Bits, const LANES: usize>(
    simd: S,
    stages: &mut [Stage<B, LANES>],
    tables: &Tables<B>,
    counts: &mut [u64],
    cancel: &Cancel,
) {
    let (stage, later) = stages.split_first_mut().expect("a stage");
    simd.vectorize(
        #[inline(always)]
        || {
            let first = stage.waiting.saturating_sub(BATCH);
            let mut open = stage.find_candidates(first, tables);
            stage.waiting = first;
            while open != 0 && !cancel.is_cancelled() {
                let sound = stage.try_values(first, &mut open, tables);
                let parents = &stage.nodes[first..][..BATCH];
                let Some(next) = later.first_mut() else {
                    set_bits(sound).for_each(|place| counts[parents[place].root as usize] += 1);
                    continue;
                };
                let Stage { column, centre_column, step, .. } = *stage;
                let (own, number) = (stage.lane % LANES, stage.number % MAX_TAIL_LEVELS);
                let (precision, mut waiting) = (stage.precision.unwrap_or(0.0), next.waiting);
                for place in set_bits(sound) {
                    let (parent, (t, free)) = (&parents[place], stage.children[place]);
                    let (mut forms, mut centres) = (parent.forms, parent.centres);
                    for (form, gain) in forms.iter_mut().zip(column) {
                        *form = form.wrapping_add(gain.wrapping_mul(t));
                    }
                    for (centre, gain) in centres.iter_mut().zip(centre_column) {
                        *centre += gain * f32::from(t);
                    }
                    let value = i32::from(parent.forms[own]) + step * i32::from(t);
                    let distance = value as f32 - parent.centres[number];
                    let room = parent.room - precision * distance * distance;
                    next.nodes[waiting % (2 * BATCH)] =
                        Packed { forms, centres, room, free, root: parent.root };
                    waiting += 1;
                }
                next.waiting = waiting;
                if waiting >= BATCH {
                    run(simd, later, tables, counts, cancel);
                }
            }
        },
    );
}

impl<B: Bits, const LANES: usize> Stage<B, LANES> {
    /// Finds the values that each node of a batch may try. Returns the nodes that have any.
    #[inline(always)]
    fn find_candidates(&mut self, first: usize, tables: &Tables<B>) -> u64 {
        let (nodes, own) = (&self.nodes[first..self.waiting], self.lane % LANES);
        let (values, last) = (&mut self.values[..nodes.len()], B::WIDTH as i32 - 1);
        macro_rules! keep {
            (|$node:ident, $base:ident| $kept:expr) => {
                for (values, $node) in values.iter_mut().zip(nodes) {
                    let $base = i32::from($node.forms[own]);
                    *values = *values & $kept;
                }
            };
        }
        values.iter_mut().zip(nodes).for_each(|(values, node)| *values = node.free[0]);
        if self.takes_least {
            keep!(|node, _base| !node.free[0].without_lowest());
        }
        if let Some(variance) = self.precision.map(f32::recip) {
            keep!(|node, _base| {
                let (centre, reach) = (
                    node.centres[self.number % MAX_TAIL_LEVELS],
                    (node.room * variance).abs().sqrt(),
                );
                !tables.up_to(centre - reach - MARGIN) & tables.up_to(centre + reach + MARGIN)
            });
        }
        if self.step > 1 {
            keep!(|node, base| match base.rem_euclid(self.step) as u32 {
                residue if residue < B::WIDTH => self.multiples << residue,
                _ => B::default(),
            });
        }
        for &lane in &self.with {
            keep!(
                |node, base| tables.moved(node.free[0], i32::from(node.forms[lane % LANES]) - base)
            );
        }
        for &lane in &self.against {
            keep!(|node, base| tables
                .moved(node.free[1], last - i32::from(node.forms[lane % LANES]) - base));
        }
        values.iter().rfold(0, |open, &values| open << 1 | u64::from(values != B::default()))
    }

    /// Tries the lowest value left in each open node. Returns the nodes in which it gave a child.
    #[inline(always)]
    fn try_values(&mut self, first: usize, open: &mut u64, tables: &Tables<B>) -> u64 {
        let (nodes, own) = (&self.nodes[first..][..BATCH], self.lane % LANES);
        let (mut sound, mut still_open) = (*open, 0);
        for place in set_bits(sound) {
            let (node, values) = (&nodes[place], self.values[place]);
            self.values[place] = values.without_lowest();
            still_open |= u64::from(values.without_lowest() != B::default()) << place;
            let (value, taken) =
                (i64::from(values.lowest()), tables.bits[values.lowest() as usize % 256]);
            let t = ((value - i64::from(node.forms[own])) * self.reciprocal + (1 << 31)) >> 32;
            self.children[place] = (t as i16, [node.free[0] & !taken[0], node.free[1] & !taken[1]]);
        }
        *open = still_open;
        let form = |place: usize, lane: usize, t: i16| {
            nodes[place].forms[lane % LANES].wrapping_add(self.column[lane % LANES].wrapping_mul(t))
        };
        for lane in own + 1..own + 1 + self.forced {
            for place in set_bits(std::mem::take(&mut sound)) {
                let (t, free) = &mut self.children[place];
                let taken = tables.bits[usize::from((form(place, lane, *t) as u16).min(255))];
                sound |= u64::from(free[0] & taken[0] != B::default()) << place;
                *free = [free[0] & !taken[0], free[1] & !taken[1]];
            }
        }
        for lane in (own + 1 + self.forced..).take(self.differences) {
            for place in set_bits(std::mem::take(&mut sound)) {
                sound |= u64::from(form(place, lane, self.children[place].0) > 0) << place;
            }
        }
        sound
    }
}
