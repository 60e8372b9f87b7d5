//! Exact counts. The tree is cut into some thousands of subtrees, in a fixed random order.
//!
//! To the runner each subtree is one trial of a sampler, whose value is the number of arrangements
//! in it. So a count is shared among threads, saved, resumed and replayed as an estimate is, and its
//! pace so far predicts the time that is left.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use cpu_time::ThreadTime;

use super::images::Images;
use super::plan::Plan;
use super::tail::{Tail, fits, tail};
use super::walker::{Node, Walker};
use crate::RawError;
use crate::figure::Problem;
use crate::methods::Prepared;
use crate::sampler::rng::{Draws, block_generator};
use crate::sampler::{Cancel, Sampler, Simd, Worker};
use crate::stats::{Tally, Wide};

/// The subtrees start at the first depth that has this many nodes.
const LEAST_SUBTREES: usize = 4096;

/// The nodes of each depth that a prediction of the time looks at.
const PROBES: usize = 500;

/// It times the search below them once the model expects no more nodes than this below each, and
/// above that takes this time for a node.
const MOST_NODES_IN_PROBE: f64 = 3e4;
const NODE_SECONDS: f64 = 6e-8;

/// A path from the root: each level's t.
type Path = Vec<f64>;

pub(crate) struct Counter {
    plan: Plan,
    subtrees: OnceLock<Vec<Path>>,
    simd: Simd,
}

/// The children of these nodes, which are of one depth.
fn children(walker: &mut Walker<'_>, paths: &[Path]) -> Vec<Path> {
    let mut children = Vec::new();
    for path in paths {
        walker.follow(walker.root(), path, &mut |walker, node| {
            walker.walk(node, node.depth + 1, None, &mut |walker, child| {
                children.push(walker.path[..child.depth].to_vec())
            });
        });
    }
    children.retain(|path| walker.plan.complements(path) > 0);
    children
}

impl Counter {
    /// For counting, which uses every symmetry of the equations.
    pub fn new(problem: &Problem, simd: Simd) -> Result<Prepared<Self>, RawError> {
        Self::keeping(problem, Images::One, simd)
    }

    /// For listing: one of each square's eight images, or every solution of a figure.
    pub fn for_listing(problem: &Problem, simd: Simd) -> Result<Prepared<Self>, RawError> {
        Self::keeping(problem, problem.order().map_or(Images::All, Images::OneOfEight), simd)
    }

    pub(super) fn keeping(
        problem: &Problem,
        images: Images,
        simd: Simd,
    ) -> Result<Prepared<Self>, RawError> {
        Ok(super::plan(problem, images)?.map(|plan| Self { plan, subtrees: OnceLock::new(), simd }))
    }

    /// What each solution that is listed stands for.
    pub fn multiplicity(&self) -> &num_bigint::BigUint {
        &self.plan.multiplicity
    }

    fn paths(&self) -> &[Path] {
        self.subtrees.get_or_init(|| {
            let (mut walker, mut paths) = (Walker::new(&self.plan, self.simd), vec![Path::new()]);
            while paths.len() < LEAST_SUBTREES && paths[0].len() + 1 < self.plan.levels.len() {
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

    /// Where bit sets take over. Short vectors are the faster, unless they leave too few levels.
    fn tail_depth(&self, least: usize) -> usize {
        let levels = self.plan.levels.len();
        let first = |lanes| (least..levels).find(|&depth| fits(&self.plan, depth, lanes));
        first(16).filter(|depth| depth + 4 <= levels).or(first(32)).unwrap_or(levels)
    }

    fn searcher(&self, least_depth: usize) -> Searcher<'_> {
        let depth = self.tail_depth(least_depth);
        let (walker, tail) =
            (Walker::new(&self.plan, self.simd), tail(&self.plan, depth, self.simd.level()));
        Searcher { counter: self, walker, tail, depth }
    }

    /// The CPU time of the whole count, or of listing it, by Knuth's method: a random few of each
    /// depth's nodes stand for them all. It gives up once that is past `enough`.
    pub fn predicted_seconds(&self, is_listing: bool, enough: f64) -> f64 {
        let (levels, cancel) = (self.plan.levels.len(), Cancel::new());
        let is_quick = |&depth: &usize| self.plan.nodes_below(depth) < MOST_NODES_IN_PROBE;
        let timed_from = (self.tail_depth(0).min(levels.saturating_sub(3))..levels)
            .find(is_quick)
            .unwrap_or(levels);
        let mut searcher = self.searcher(if is_listing { levels } else { timed_from });
        let (mut draws, mut paths) = (block_generator("count-probes", 0, 0), vec![Path::new()]);
        let (mut nodes, mut seconds) = (1.0, 0.0);
        for _ in 0..timed_from {
            let mut deeper = children(&mut searcher.walker, &paths);
            nodes *= deeper.len() as f64 / paths.len() as f64;
            seconds += nodes * NODE_SECONDS;
            if deeper.is_empty() || seconds > enough {
                return seconds;
            }
            draws.shuffle(&mut deeper);
            deeper.truncate(PROBES);
            paths = deeper;
        }
        // The way down to each probe is timed apart, since a count does not go it for every node.
        let clock = ThreadTime::now();
        paths
            .iter()
            .for_each(|path| searcher.walker.follow(searcher.walker.root(), path, &mut |_, _| {}));
        let (ways_down, clock) = (clock.elapsed().as_secs_f64(), ThreadTime::now());
        searcher.count_below(&paths, &cancel);
        seconds + nodes * (clock.elapsed().as_secs_f64() - ways_down).max(0.0) / paths.len() as f64
    }

    /// Makes a function that hands each solution in a subtree to `take`, until that breaks off.
    pub fn lister(
        &self,
        cancel: &Cancel,
    ) -> impl FnMut(u64, &mut dyn FnMut(Vec<i64>) -> ControlFlow<()>) + use<'_> {
        let (plan, mut walker) = (&self.plan, Walker::new(&self.plan, self.simd));
        walker.cancel = cancel.clone();
        move |subtree, take| {
            walker.follow(walker.root(), &self.paths()[subtree as usize], &mut |walker, node| {
                walker.walk(node, plan.levels.len(), None, &mut |walker, _| {
                    if take(plan.solution(&walker.path)).is_break() {
                        walker.fuel = 0;
                    }
                });
            });
        }
    }
}

impl Sampler for Counter {
    fn backend(&self) -> String {
        self.simd.to_string()
    }

    fn batch_size(&self) -> u64 {
        1
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(self.searcher(self.paths()[0].len()))
    }
}

struct Searcher<'a> {
    counter: &'a Counter,
    walker: Walker<'a>,
    tail: Box<dyn Tail>,
    depth: usize,
}

impl Searcher<'_> {
    fn count_below(&mut self, paths: &[Path], cancel: &Cancel) -> u64 {
        /// The roots whose counts the tail holds at once.
        const MOST_ROOTS: u64 = 1 << 14;
        let Self { walker, tail, depth, .. } = self;
        let (mut roots, mut total, mut counts) = (0, 0, Vec::new());
        let mut collect = |tail: &mut Box<dyn Tail>| {
            tail.finish(cancel, &mut counts);
            total += counts.iter().sum::<u64>();
        };
        walker.cancel = cancel.clone();
        for path in paths {
            walker.follow(walker.root(), path, &mut |walker, node: Node| {
                walker.walk(node, *depth, None, &mut |walker, root| {
                    tail.add(walker, root);
                    roots += 1;
                    if roots % MOST_ROOTS == 0 {
                        collect(tail);
                    }
                });
            });
        }
        collect(tail);
        total
    }
}

impl Worker for Searcher<'_> {
    fn run(
        &mut self,
        _seed: u64,
        subtrees: Range<u64>,
        cancel: &Cancel,
    ) -> Result<Tally, RawError> {
        let paths = self.counter.paths().get(subtrees.start as usize..subtrees.end as usize);
        let paths = paths.ok_or_else(|| RawError::failure("the stored count has more subtrees than the search: start it again in a new directory"))?;
        // Each solution is found by itself, so no subtree that ends can have 2⁵³ of them.
        let counts = paths.chunks(1).map(|path| {
            Wide::new(
                (self.count_below(path, cancel) * self.counter.plan.complements(&path[0])) as f64,
            )
        });
        Ok(counts
            .take_while(|_| !cancel.is_cancelled())
            .collect::<Tally>()
            .times(self.counter.multiplicity()))
    }
}
