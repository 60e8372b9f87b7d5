//! Which branches a trial follows.
//!
//! A branch of weight w with h predicted solutions is followed with chance p = min(1, w·g(h)/τ),
//! and its weight becomes w/p. That is unbiased for any h as long as p is above zero, so rough
//! logarithms will do. They use only + and ×, and so give the same bits on every machine.
//!
//! On skewed values the model can give a rich branch a chance that no run will ever meet. So for
//! a figure file, p is at least w·q, where q is the chance that a *blind probe* takes the branch.
//! Such a probe is Knuth's: at each node it follows one branch, chosen uniformly. No solution then
//! has a greater weight than a blind probe would give it, and a trial follows about one more path.

use std::f64::consts::LOG2_E;

use super::model::MIN_ROOM;
use super::plan::{Level, MAX_TAIL_LEVELS, SearchPlan};
use super::rounding::{nearest_f32, nearest_in_low_bits};
use crate::methods::sampler::rng::Draws;

/// A chance is a whole number from 1 to this, which stands for certainty.
pub(super) const CERTAIN: u32 = 1 << 30;

/// The number of branches whose chances are computed at once.
pub(super) const LANES: usize = 8;

/// log₂ of the branches that a trial follows at each of the first levels.
const LOG_WIDTH: f32 = 3.6;

/// The last levels are searched in full. They start where the model expects at most this many
/// nodes, and at most one solution, below each node.
const MAX_NODES_IN_TAIL: f64 = 300.0;

/// log₂ g(h), where g(h) = max(h, 4·h^¾). The solutions below a branch with a small h vary more, so
/// such a branch is followed more often than h alone would justify.
#[inline(always)]
fn log_worth(log_promise: f32) -> f32 {
    at_least(log_promise, 2.0 + 0.75 * log_promise)
}

/// The larger of two numbers. `f32::max` also checks for NaN, at twice the cost.
#[inline(always)]
fn at_least(x: f32, least: f32) -> f32 {
    if x > least { x } else { least }
}

/// Good to 0.001, for a positive normal number.
#[inline(always)]
fn rough_log2(x: f32) -> f32 {
    let bits = x.to_bits() as i32;
    let fraction = f32::from_bits((bits & 0x7f_ffff | 0x3f80_0000) as u32) - 1.0;
    ((bits >> 23) - 127) as f32 + fraction * (1.4235 + fraction * (-0.5878 + fraction * 0.1643))
}

/// 2^x as a chance out of [`CERTAIN`], good to 0.3%, for x from −30 to 0.
#[inline(always)]
fn chance_from_log2(x: f32) -> u32 {
    // With x = fraction − halvings, 2^fraction is a polynomial, which is kept to 19 binary places.
    let fraction = x - nearest_f32(x);
    let power = 1.0 + fraction * (0.7034 + fraction * 0.2426);
    let mantissa = nearest_in_low_bits(power * (1 << 19) as f32) & 0x3f_ffff;
    let halvings = nearest_in_low_bits(x).wrapping_neg() & 31;
    (mantissa << 11 >> halvings).clamp(1, CERTAIN)
}

/// What the branches of one node have in common. With x the free cell's distance from the centre,
/// the room that is left is `room` − precision · x². The squared radius of the unused values is the
/// polynomial in x with the coefficients `radius`.
pub(super) struct BranchPoint {
    pub centre: f32,
    pub room: f32,
    pub radius: [f32; 3],
    pub log_weight: f32,
}

/// The least chance of each of a node's branches.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub chance: u32,
    pub log_chance: f32,
    /// log₂ of the number of the node's branches.
    pub log_branches: f32,
}

/// The settings of a plan's trials.
#[derive(Clone, Debug)]
pub(crate) struct Guide {
    /// The levels from this one on are searched whole.
    pub depth: usize,
    /// log₂ τ.
    log_threshold: f32,
    has_floor: bool,
}

impl Guide {
    pub fn new(plan: &SearchPlan, has_floor: bool) -> Self {
        let levels = plan.levels.len();
        let is_small = |&depth: &usize| {
            depth + 1 >= levels
                || plan.nodes_below(depth) <= MAX_NODES_IN_TAIL && plan.log_typical(depth) <= 0.0
        };
        let depths = (levels.saturating_sub(MAX_TAIL_LEVELS)..=levels).rev();
        Self {
            depth: depths.take_while(is_small).last().unwrap_or(levels),
            log_threshold: log_worth((plan.log_expected * LOG2_E) as f32) - LOG_WIDTH,
            has_floor,
        }
    }

    /// Makes a trial follow 2^`doublings` times as many branches.
    pub fn widen(&mut self, doublings: f32) {
        self.log_threshold -= doublings;
    }

    /// The chances of branches with these values, with their logarithms.
    #[inline(always)]
    pub(super) fn chances(
        &self,
        level: &Level,
        node: &BranchPoint,
        values: &[f32; LANES],
    ) -> ([u32; LANES], [f32; LANES]) {
        let (model, precision) = (level.model, level.precision as f32);
        let (mut chances, mut logs) = ([0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let x = values[lane] - node.centre;
            let radius = at_least(node.radius[0] + x * (node.radius[1] + x * node.radius[2]), 1.0);
            let room = at_least(node.room - precision * x * x, MIN_ROOM as f32 * radius);
            let log_promise = (model.log_scale * LOG2_E) as f32
                + model.room_power as f32 * rough_log2(room)
                - model.radius_power as f32 * rough_log2(radius);
            let log_chance = node.log_weight + log_worth(log_promise) - self.log_threshold;
            logs[lane] = -at_least(-at_least(log_chance, -30.0), 0.0);
            chances[lane] = chance_from_log2(logs[lane]);
        }
        (chances, logs)
    }

    /// The floor at a node with this many branches. `log_blind` is log₂ of the node's weight times
    /// the chance that a blind probe reaches it.
    #[inline(always)]
    pub(super) fn floor(&self, branches: usize, log_blind: f32) -> Option<Floor> {
        (self.has_floor && branches > 0).then(|| {
            let log_branches = rough_log2(branches as f32);
            let log_chance = (log_blind - log_branches).clamp(-30.0, 0.0);
            Floor { chance: chance_from_log2(log_chance), log_chance, log_branches }
        })
    }

    /// Draws the starting points for systematic sampling. Each level keeps a running sum of its
    /// branches' chances, and follows a branch whenever that sum passes a whole number. With a
    /// uniform start, each branch is then followed with exactly its chance.
    pub fn start_sums(&self, draws: &mut impl Draws, sums: &mut Vec<u32>) {
        sums.clear();
        sums.extend((0..self.depth).map(|_| draws.below(CERTAIN as usize) as u32));
    }
}
