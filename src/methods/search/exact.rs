//! Exact counts. The tree is cut into some thousands of subtrees, in a fixed random order.
//!
//! `parts.rs` cuts large subtrees further.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::images::Images;
use super::plan::SearchPlan;
use super::tail::{Tail, fits, tail};
use super::walker::{Node, Walker};
use crate::engine::FineClock;
use crate::figure::Problem;
use crate::methods::Prepared;
use crate::methods::sampler::Simd;
use crate::methods::sampler::rng::{Draws, block_generator};
use crate::text::short_hash;
use crate::{Cancel, Error};

/// The tree is cut at the first depth that has this many nodes.
const MIN_SUBTREES: usize = 4096;

/// The number of nodes that a prediction of the time samples at each depth.
const PROBES: usize = 500;

/// The largest subtree that is timed directly. Each node above such subtrees is charged
/// `NODE_SECONDS`.
const MAX_NODES_IN_PROBE: f64 = 3e4;
const NODE_SECONDS: f64 = 6e-8;

/// A path from the root: each level's t.
type Path = Vec<f64>;

pub(crate) struct Counter {
    pub(super) plan: SearchPlan,
    subtrees: OnceLock<Vec<Path>>,
    pub(super) simd: Simd,
    /// Stops the cutting of the tree and the prediction of the time. The counter is then of no use.
    set_up: Cancel,
}

/// The children of these nodes, which are of one depth.
fn children(walker: &mut Walker<'_>, paths: &[Path]) -> Vec<Path> {
    let mut children = Vec::new();
    let cancel = walker.cancel.clone();
    for path in paths.iter().take_while(|_| !cancel.is_cancelled()) {
        walker.follow(walker.root(), path, &mut |walker, node| {
            walker.walk(node, node.depth + 1, None, &mut |walker, child| {
                children.push(walker.path[..child.depth].to_vec())
            });
        });
    }
    children.retain(|path| walker.plan.complements(path) > 0);
    children
}

/// Knuth's prediction of a tree's size: a random sample of each depth's nodes stands for them all.
struct Probes {
    /// The sample of the last depth. It is empty if the probes did not get there.
    paths: Vec<Path>,
    nodes_here: f64,
    /// The nodes down to that depth, with its own.
    nodes_above: f64,
    /// The mean number of children of a node, at each depth on the way.
    children: Vec<f64>,
}

impl Probes {
    /// Gives up once there are more than `max_nodes`.
    fn down_to(depth: usize, walker: &mut Walker<'_>, max_nodes: f64) -> Self {
        let (mut draws, mut paths) = (block_generator("count-probes", 0, 0), vec![Path::new()]);
        let (mut nodes_here, mut nodes_above, mut means) = (1.0, 0.0, Vec::new());
        for _ in 0..depth {
            let mut deeper = children(walker, &paths);
            let mean = deeper.len() as f64 / paths.len() as f64;
            means.push(mean);
            nodes_here *= mean;
            nodes_above += nodes_here;
            if deeper.is_empty() || nodes_above > max_nodes {
                return Self { paths: Vec::new(), nodes_here, nodes_above, children: means };
            }
            draws.shuffle(&mut deeper);
            deeper.truncate(PROBES);
            paths = deeper;
        }
        Self { paths, nodes_here, nodes_above, children: means }
    }
}

impl Counter {
    /// For counting, which uses every symmetry of the equations.
    pub fn new(problem: &Problem, simd: Simd, set_up: &Cancel) -> Result<Prepared<Self>, Error> {
        Self::keeping(problem, Images::One, simd, set_up)
    }

    /// For listing: one of each square's eight images, or every solution of a figure.
    pub fn for_listing(
        problem: &Problem,
        simd: Simd,
        set_up: &Cancel,
    ) -> Result<Prepared<Self>, Error> {
        Self::keeping(
            problem,
            problem.order().map_or(Images::All, Images::OneOfEight),
            simd,
            set_up,
        )
    }

    pub(super) fn keeping(
        problem: &Problem,
        images: Images,
        simd: Simd,
        set_up: &Cancel,
    ) -> Result<Prepared<Self>, Error> {
        let plan = super::plan(problem, images, set_up)?;
        Ok(plan.map(|plan| Self { plan, subtrees: OnceLock::new(), simd, set_up: set_up.clone() }))
    }

    /// The number of solutions that each one found stands for.
    pub fn multiplicity(&self) -> &num_bigint::BigUint {
        &self.plan.multiplicity
    }

    pub(super) fn paths(&self) -> &[Path] {
        self.subtrees.get_or_init(|| {
            let (mut walker, mut paths) =
                (Walker::new(&self.plan, self.simd, &self.set_up), vec![Path::new()]);
            while paths.len() < MIN_SUBTREES && paths[0].len() + 1 < self.plan.levels.len() {
                // A tree that dies out keeps its last nodes, so that there is always a subtree.
                match children(&mut walker, &paths) {
                    deeper if deeper.is_empty() => break,
                    deeper => paths = deeper,
                }
            }
            block_generator("count-order", 0, 0).shuffle(&mut paths);
            paths
        })
    }

    pub fn subtrees(&self) -> u64 {
        self.paths().len() as u64
    }

    /// A digest of all that decides which solutions each subtree holds, and what they count for.
    pub fn partition(&self) -> String {
        let plan = &self.plan;
        let subtrees = self.paths().iter().flat_map(|path| {
            plan.free_values(path).chain([plan.complements(path) as i64]).flat_map(i64::to_le_bytes)
        });
        let (symmetry, depth) = (&plan.symmetry, self.paths()[0].len());
        let rules = serde_json::json!([
            plan.free[..depth],
            symmetry.rising,
            symmetry.least,
            symmetry.sizes
        ]);
        short_hash(Vec::from_iter(rules.to_string().bytes().chain(subtrees)))
    }

    /// Makes a function that gives the solutions that a subtree stands for, short of the factor
    /// [`Self::multiplicity`]. Once cancelled it gives `None`.
    pub fn subtree_counter(&self, cancel: &Cancel) -> impl FnMut(u64) -> Option<u64> + use<'_> {
        let mut count = self.piece_counter(&[], cancel);
        move |subtree| count(subtree as usize, &[])
    }

    /// The same for a piece of a subtree. At each of the next depths, the piece keeps the nodes
    /// whose place leaves that depth's digit as its remainder by that depth's radix.
    pub(super) fn piece_counter<'a>(
        &'a self,
        radices: &'a [u64],
        cancel: &Cancel,
    ) -> impl FnMut(usize, &[usize]) -> Option<u64> + use<'a> {
        let (mut searcher, cancel) =
            (self.searcher(self.paths()[0].len() + radices.len()), cancel.clone());
        searcher.walker.cancel = cancel.clone();
        move |subtree, digits| {
            let (path, walker) = (&self.paths()[subtree], &mut searcher.walker);
            let paths =
                digits.iter().zip(radices).fold(vec![path.clone()], |paths, (&digit, &radix)| {
                    children(walker, &paths)
                        .into_iter()
                        .skip(digit)
                        .step_by(radix as usize)
                        .collect()
                });
            let found = searcher.count_below(&paths, &cancel);
            (!cancel.is_cancelled()).then(|| found * self.plan.complements(path))
        }
    }

    /// The predicted nodes of the whole tree, and the mean number of children at each depth. It
    /// looks no further once there are more than `max_nodes`.
    pub(super) fn shape(&self, max_nodes: f64) -> (f64, Vec<f64>) {
        let mut walker = Walker::new(&self.plan, self.simd, &self.set_up);
        let probes =
            Probes::down_to(self.plan.levels.len().saturating_sub(1), &mut walker, max_nodes);
        (probes.nodes_above, probes.children)
    }

    /// The depth at which bit sets take over. Vectors of 16 forms are faster than those of 32,
    /// unless they leave too few levels.
    fn tail_depth(&self, least: usize) -> usize {
        let levels = self.plan.levels.len();
        let first = |lanes| (least..levels).find(|&depth| fits(&self.plan, depth, lanes));
        first(16).filter(|depth| depth + 4 <= levels).or(first(32)).unwrap_or(levels)
    }

    fn searcher(&self, least_depth: usize) -> Searcher<'_> {
        let depth = self.tail_depth(least_depth);
        let (walker, tail) = (
            Walker::new(&self.plan, self.simd, &self.set_up),
            tail(&self.plan, depth, self.simd.level()),
        );
        Searcher { walker, tail, depth }
    }

    /// Predicts the CPU time of the whole count, or of listing it. It returns early once the time
    /// exceeds `enough`.
    pub fn predicted_seconds(&self, is_listing: bool, enough: f64) -> f64 {
        let levels = self.plan.levels.len();
        let is_quick = |&depth: &usize| self.plan.nodes_below(depth) < MAX_NODES_IN_PROBE;
        let timed_from = (self.tail_depth(0).min(levels.saturating_sub(3))..levels)
            .find(is_quick)
            .unwrap_or(levels);
        let mut searcher = self.searcher(if is_listing { levels } else { timed_from });
        let Probes { paths, nodes_here, nodes_above, .. } =
            Probes::down_to(timed_from, &mut searcher.walker, enough / NODE_SECONDS);
        let seconds = nodes_above * NODE_SECONDS;
        if paths.is_empty() {
            return seconds;
        }
        // A count does not walk down from the root to every node, so the time of those walks is
        // subtracted.
        let clock = FineClock::now();
        paths
            .iter()
            .take_while(|_| !self.set_up.is_cancelled())
            .for_each(|path| searcher.walker.follow(searcher.walker.root(), path, &mut |_, _| {}));
        let (ways_down, clock) = (clock.elapsed().as_secs_f64(), FineClock::now());
        searcher.count_below(&paths, &self.set_up);
        seconds
            + nodes_here * (clock.elapsed().as_secs_f64() - ways_down).max(0.0) / paths.len() as f64
    }

    /// Makes a function that hands each solution in a subtree to `take`, until that breaks off.
    pub fn lister(
        &self,
        cancel: &Cancel,
    ) -> impl FnMut(u64, &mut dyn FnMut(Vec<i64>) -> ControlFlow<()>) + use<'_> {
        let (plan, mut walker) = (&self.plan, Walker::new(&self.plan, self.simd, cancel));
        move |subtree, take| {
            walker.follow(walker.root(), &self.paths()[subtree as usize], &mut |walker, node| {
                walker.walk(node, plan.levels.len(), None, &mut |walker, _| {
                    if take(plan.solution(&walker.path)).is_break() {
                        walker.node_budget = 0;
                    }
                });
            });
        }
    }
}

struct Searcher<'a> {
    walker: Walker<'a>,
    tail: Box<dyn Tail>,
    depth: usize,
}

impl Searcher<'_> {
    fn count_below(&mut self, paths: &[Path], cancel: &Cancel) -> u64 {
        /// The most roots whose counts the tail holds at once.
        const MAX_ROOTS: u64 = 1 << 14;
        let Self { walker, tail, depth, .. } = self;
        let (mut roots, mut total, mut counts) = (0, 0, Vec::new());
        let mut collect = |tail: &mut Box<dyn Tail>| {
            tail.finish(cancel, &mut counts);
            total += counts.iter().sum::<u64>();
        };
        walker.cancel = cancel.clone();
        for path in paths.iter().take_while(|_| !cancel.is_cancelled()) {
            walker.follow(walker.root(), path, &mut |walker, node: Node| {
                walker.walk(node, *depth, None, &mut |walker, root| {
                    tail.add(walker, root);
                    roots += 1;
                    if roots % MAX_ROOTS == 0 {
                        collect(tail);
                    }
                });
            });
        }
        collect(tail);
        total
    }
}
