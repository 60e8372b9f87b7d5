//! Backtracking through a plan's levels, for any values. By itself it is the plain search, which is
//! the oracle of the bit sets that can take over its last levels.

use std::ops::Range;

use fearless_simd::{Level as SimdLevel, Simd, dispatch};

use super::guide::{BranchPoint, CERTAIN, Floor, Guide, LANES};
use super::plan::{Level, SearchPlan};
use super::rounding::nearest;
use crate::Cancel;
use crate::stats::Wide;

/// A partly filled figure.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// The levels that are filled.
    pub depth: usize,
    /// One over the chance of getting here.
    pub weight: Wide,
    log_weight: f32,
    /// log₂ of one over the chance that a blind probe gets here.
    log_branches: f32,
    pub room: f64,
    /// The sum and the sum of squares of the open variables, about the middle of all values.
    sum: f64,
    squares: f64,
}

/// The state of one depth while the search is below it.
#[derive(Clone, Default)]
struct Frame {
    forms: Vec<f64>,
    /// The unused values, ascending, of which the first `unused` are current. Spare entries follow,
    /// so that loops can take a whole vector at a time.
    values: Vec<f32>,
    unused: usize,
    /// For each value, the chance of its branch and the chance's logarithm.
    chances: Vec<u32>,
    log_chances: Vec<f32>,
}

/// The callback for each node at the depth where a walk ends.
pub(crate) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Walker<'a>, Node);

pub(crate) struct Walker<'a> {
    pub plan: &'a SearchPlan,
    simd: SimdLevel,
    frames: Vec<Frame>,
    /// For each value, whether it is unused. One more entry stands for all that is out of range.
    is_free: Vec<bool>,
    middle: f64,
    spare: Vec<f32>,
    /// Each level's t.
    pub path: Vec<f64>,
    /// The guide's running sums.
    pub sums: Vec<u32>,
    /// The nodes that may still be opened. At 0 every walk returns at once, and its result is
    /// incomplete.
    pub node_budget: u64,
    pub cancel: Cancel,
}

/// A whole number as an index into `is_free`.
#[inline(always)]
fn index(value: f64, is_free: &[bool]) -> usize {
    (nearest(value) as u64).min(is_free.len() as u64 - 1) as usize
}

/// The indices of a word's set bits.
#[inline(always)]
pub(super) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize % 64)?;
        word &= word - 1;
        Some(place)
    })
}

/// Copies `length` ascending values, leaving out `value`, which is one of them. The padding after
/// them stays larger than every value.
#[inline(always)]
fn copy_without(from: &[f32], to: &mut [f32], length: usize, value: f32) {
    let pairs = from.as_chunks::<LANES>().0.iter().zip(from[1..].as_chunks::<LANES>().0);
    for ((here, next), to) in
        pairs.zip(to.as_chunks_mut::<LANES>().0).take(length.div_ceil(LANES) + 1)
    {
        let (here, next) = (*here, *next);
        for lane in 0..LANES {
            to[lane] = std::hint::select_unpredictable(here[lane] < value, here[lane], next[lane]);
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(plan: &'a SearchPlan, simd: crate::methods::sampler::Simd, cancel: &Cancel) -> Self {
        let mut values: Vec<f32> = plan.reduced.values.iter().map(|&value| value as f32).collect();
        let mut is_free = vec![false; values.last().map_or(1, |&most| most as usize + 2)];
        values.iter().for_each(|&value| is_free[value as usize] = true);
        let (unused, room) = (values.len(), values.len() + 2 * LANES + 1);
        values.resize(room, f32::MAX);
        let frame = Frame {
            forms: plan.start.clone(),
            values,
            unused,
            chances: vec![0; room],
            log_chances: vec![0.0; room],
        };
        Self {
            plan,
            simd: simd.level_or_baseline(),
            spare: frame.values.clone(),
            frames: vec![frame; plan.levels.len() + 1],
            is_free,
            middle: plan.reduced.middle(),
            path: vec![0.0; plan.levels.len()],
            sums: Vec::new(),
            node_budget: u64::MAX,
            cancel: cancel.clone(),
        }
    }

    pub fn root(&self) -> Node {
        let (room, squares) = (self.plan.room, self.plan.reduced.squared_radius());
        Node {
            depth: 0,
            weight: Wide::new(1.0),
            log_weight: 0.0,
            log_branches: 0.0,
            room,
            sum: 0.0,
            squares,
        }
    }

    /// The forms at a node that is being visited.
    pub fn forms(&self, node: Node) -> &[f64] {
        &self.frames[node.depth].forms
    }

    /// The unused values at a node that is being visited.
    pub fn unused(&self, node: Node) -> &[f32] {
        let frame = &self.frames[node.depth];
        &frame.values[..frame.unused]
    }

    /// Visits the nodes at depth `end` below `node`. With a guide it visits only those that the
    /// guide follows.
    pub fn walk(&mut self, node: Node, end: usize, guide: Option<&Guide>, visit: Visit<'_, 'a>) {
        dispatch!(self.simd, simd => self.walk_with(simd, node, end, guide, visit));
    }

    /// Visits the node that these t's lead to from `node`, if they lead to one.
    pub fn follow(&mut self, node: Node, path: &[f64], visit: Visit<'_, 'a>) {
        let Some((&t, rest)) = path.split_first() else { return visit(self, node) };
        self.enter(
            node,
            t,
            #[inline(always)]
            |walker, child| walker.follow(child, rest, visit),
        );
    }

    /// The solutions below a node.
    pub fn count(&mut self, node: Node) -> u64 {
        let mut found = 0;
        self.walk(node, self.plan.levels.len(), None, &mut |_, _| found += 1);
        found
    }

    fn walk_with<S: Simd>(
        &mut self,
        simd: S,
        node: Node,
        end: usize,
        guide: Option<&Guide>,
        visit: Visit<'_, 'a>,
    ) {
        if self.cancel.is_cancelled() {
            self.node_budget = 0;
        }
        if self.node_budget == 0 {
            return;
        }
        if node.depth == end {
            return visit(self, node);
        }
        self.node_budget -= 1;
        simd.vectorize(
            #[inline(always)]
            || {
                let level = &self.plan.levels[node.depth];
                let within_reach = self.within_reach(node, level);
                self.weigh(node, level, guide, within_reach.clone());
                for first in within_reach.clone().step_by(64) {
                    let places_here = first..within_reach.end.min(first + 64);
                    let (mut kept, mut log_branches) =
                        (self.branches(node, level, places_here), 0.0);
                    if let Some(guide) = guide {
                        // The node's other words of branches are taken to be as full as this one.
                        let branches = kept.count_ones() as usize * within_reach.len().div_ceil(64);
                        let floor = guide.floor(branches, node.log_weight - node.log_branches);
                        log_branches = floor.map_or(0.0, |floor| floor.log_branches);
                        kept = self.choose(node, first, kept, floor);
                    }
                    for place in set_bits(kept) {
                        let (frame, place) = (&self.frames[node.depth], first + place);
                        let t = nearest(
                            (f64::from(frame.values[place]) - frame.forms[level.first + 1])
                                * level.per_step,
                        ) as f64;
                        let (chance, log_chance) = (frame.chances[place], frame.log_chances[place]);
                        self.enter(
                            node,
                            t,
                            #[inline(always)]
                            |walker, mut child| {
                                if guide.is_some() {
                                    child.weight =
                                        child.weight * (f64::from(CERTAIN) / f64::from(chance));
                                    child.log_weight -= log_chance;
                                    child.log_branches += log_branches;
                                }
                                walker.walk_with(simd, child, end, guide, visit);
                            },
                        );
                    }
                }
            },
        );
    }

    /// The indices of the unused values that leave the room non-negative.
    #[inline(always)]
    fn within_reach(&self, node: Node, level: &Level) -> Range<usize> {
        let frame = &self.frames[node.depth];
        let reach = ((node.room + self.plan.tolerance).max(0.0) / level.precision).sqrt();
        // Rounding to single precision keeps the order of numbers, and the values are exact in it.
        let (low, high) =
            ((frame.forms[level.first] - reach) as f32, (frame.forms[level.first] + reach) as f32);
        let (mut first, mut end) = ([0u32; LANES], [0u32; LANES]);
        for values in &frame.values.as_chunks::<LANES>().0[..frame.unused.div_ceil(LANES)] {
            for lane in 0..LANES {
                first[lane] += u32::from(values[lane] < low);
                end[lane] += u32::from(values[lane] <= high);
            }
        }
        let [first, end] = [first.iter().sum::<u32>() as usize, end.iter().sum::<u32>() as usize];
        first..end.min(if level.takes_least { 1 } else { frame.unused })
    }

    /// Gives the values at these places their chances.
    #[inline(always)]
    fn weigh(&mut self, node: Node, level: &Level, guide: Option<&Guide>, places: Range<usize>) {
        let Some(guide) = guide else { return };
        let Frame { forms, values, chances, log_chances, .. } = &mut self.frames[node.depth];
        // The free cell is at its centre where t = `central`. Every cell of the level is linear in
        // t.
        let forms = &forms[level.first..level.cells().end];
        let central = (forms[0] - forms[1]) * level.per_step;
        let (mut sum, mut radius) = ([node.sum, 0.0], [node.squares, 0.0, 0.0]);
        for (&base, &gain) in forms.iter().zip(&level.column).skip(1) {
            let (value, slope) = (base + gain * central - self.middle, gain * level.per_step);
            sum = [sum[0] - value, sum[1] - slope];
            radius = [
                radius[0] - value * value,
                radius[1] - 2.0 * value * slope,
                radius[2] - slope * slope,
            ];
        }
        let share = level.share_of_sum;
        let radius = [
            (radius[0] - sum[0] * sum[0] * share) as f32,
            (radius[1] - 2.0 * sum[0] * sum[1] * share) as f32,
            (radius[2] - sum[1] * sum[1] * share) as f32,
        ];
        let branch_point = BranchPoint {
            centre: forms[0] as f32,
            room: node.room as f32,
            radius,
            log_weight: node.log_weight,
        };
        let values = values[places.start..].as_chunks().0.iter().take(places.len().div_ceil(LANES));
        let results = chances[places.start..]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(log_chances[places.start..].as_chunks_mut().0);
        for (values, (chances, log_chances)) in values.zip(results) {
            (*chances, *log_chances) = guide.chances(level, &branch_point, values);
        }
    }

    /// The branches among up to 64 values, as a bit set. Every cell of a branch gets an unused
    /// value, though two of them may still get the same one.
    #[inline(always)]
    fn branches(&self, node: Node, level: &Level, range: Range<usize>) -> u64 {
        let frame = &self.frames[node.depth];
        let (values, forms) = (&frame.values[range], &frame.forms[level.first..level.end()]);
        let above = |place: usize| f64::from(values[place]) - forms[1];
        let t = |place: usize| nearest(above(place) * level.per_step) as f64;
        let mut kept = u64::MAX >> (64 - values.len());
        macro_rules! keep {
            (|$place:ident| $test:expr) => {
                for $place in set_bits(std::mem::take(&mut kept)) {
                    kept |= u64::from($test) << $place;
                }
            };
        }
        if level.step() > 1.0 {
            keep!(|place| t(place) * level.step() == above(place));
        }
        for (form, (&base, &gain)) in forms.iter().zip(&level.column).enumerate().skip(2) {
            if form < 2 + level.forced {
                keep!(|place| self.is_free[index(base + gain * t(place), &self.is_free)]);
            } else {
                keep!(|place| base + gain * t(place) > 0.0);
            }
        }
        kept
    }

    /// Those of the branches that the trial follows. Bit 0 stands for the value at `first`.
    #[inline(always)]
    fn choose(&mut self, node: Node, first: usize, branches: u64, floor: Option<Floor>) -> u64 {
        let Frame { chances, log_chances, .. } = &mut self.frames[node.depth];
        let (mut followed, mut running) = (0, self.sums[node.depth]);
        for bit in set_bits(branches) {
            let (chance, log_chance) = (&mut chances[first + bit], &mut log_chances[first + bit]);
            if let Some(floor) = floor {
                *chance = floor.chance.max(*chance);
                *log_chance = floor.log_chance.max(*log_chance);
            }
            running = running % CERTAIN + *chance;
            followed |= u64::from(running >= CERTAIN) << bit;
        }
        self.sums[node.depth] = running;
        followed
    }

    /// Marks a value, and its partner if it has one.
    #[inline(always)]
    fn mark(&mut self, value: usize, is_free: bool) {
        self.is_free[value] = is_free;
        if let Some(sum) = self.plan.reduced.pair_sum {
            self.is_free[sum as usize - value] = is_free;
        }
    }

    /// Fills a level's cells, runs `below` if their values are unused and distinct, and empties
    /// them.
    #[inline(always)]
    fn enter(&mut self, node: Node, t: f64, below: impl FnOnce(&mut Self, Node)) {
        let (level, depth) = (&self.plan.levels[node.depth], node.depth);
        let [parent, frame] = self.frames.get_disjoint_mut([depth, depth + 1]).expect("two depths");
        let forms = frame.forms[level.first..].iter_mut().zip(&parent.forms[level.first..]);
        forms.zip(&level.column).for_each(|((form, old), gain)| *form = old + gain * t);
        let distance = parent.forms[level.first + 1] + level.step() * t - parent.forms[level.first];
        let room = node.room - level.precision * distance * distance;
        let mut child = Node { depth: depth + 1, room, ..node };

        let mut filled = level.cells().start;
        while filled < level.cells().end {
            let value = self.frames[depth + 1].forms[filled];
            let place = index(value, &self.is_free);
            if !self.is_free[place] {
                break;
            }
            self.mark(place, false);
            child.sum -= value - self.middle;
            child.squares -= (value - self.middle) * (value - self.middle);
            filled += 1;
        }
        if filled == level.cells().end {
            let [parent, frame] =
                self.frames.get_disjoint_mut([depth, depth + 1]).expect("two depths");
            let (mut unused, pair_sum) = (parent.unused, self.plan.reduced.pair_sum);
            for &value in &frame.forms[level.cells()] {
                let partner = pair_sum.map(|sum| sum as f64 - value);
                for value in std::iter::once(value).chain(partner) {
                    let from = if unused == parent.unused { &parent.values } else { &frame.values };
                    copy_without(from, &mut self.spare, unused, value as f32);
                    std::mem::swap(&mut frame.values, &mut self.spare);
                    unused -= 1;
                }
            }
            frame.unused = unused;
            self.path[depth] = t;
            below(self, child);
        }
        for form in level.cells().start..filled {
            self.mark(index(self.frames[depth + 1].forms[form], &self.is_free), true);
        }
    }
}
