//! The fast trial. It goes breadth first, and holds a square as a set of cells for each plane.

use fearless_simd::prelude::*;
use fearless_simd::{Level, i8x32};

use super::cells::{Cells, Sums};
use super::engine::{Engine, Found};
use super::equations::{Equation, MAX_LINES};
use super::plan::{LiftingPlan, MAX_PLANES};
use super::sampling::{Space, thin};
use super::sift::{Quota, Sieve};
use super::solve::{LANES, Solver};
use crate::Cancel;
use crate::methods::sampler::rng::Generator;
use crate::methods::sampler::{at_level, vectorized};

/// The kernel for this SIMD level, if one is compiled.
pub(super) fn kernel(plan: &LiftingPlan, level: Level) -> Option<Box<dyn Engine + '_>> {
    fn for_level<S: Simd>(simd: S, plan: &LiftingPlan) -> Box<dyn Engine + '_> {
        if plan.cells <= u64::MOST {
            Box::new(Kernel::<S, u64, 2>::new(simd, plan))
        } else {
            Box::new(Kernel::<S, u128, 3>::new(simd, plan))
        }
    }
    at_level!(level, simd => for_level(simd, plan))
}

/// A square whose lower planes are chosen.
#[derive(Clone, Copy)]
struct Node<S: Simd, C> {
    planes: [C; MAX_PLANES],
    weight: f64,
    /// What each equation lacks, in units of the next plane's bit. Only its low bits are kept.
    carries: i8x32<S>,
    /// Each line's error, in units of the last plane's bit.
    errors: i8x32<S>,
}

/// A plane that fits a node. Most are thinned away, so it has only what its merit needed.
struct Child<C> {
    parent: usize,
    ones: C,
    errors: [i8; MAX_LINES],
}

/// A set of the type `C` fills `WORDS` words of 32 bits.
struct Kernel<'a, S: Simd, C, const WORDS: usize> {
    simd: S,
    plan: &'a LiftingPlan,
    equations: Sums<S>,
    lines: Sums<S>,
    /// The cells of each line, and those that it subtracts.
    line_sets: Vec<(C, C)>,
    solver: Solver<S, WORDS>,
    sieve: Sieve<S>,
    /// The candidates of one node, and those of them that are left after sifting.
    space: Space<C>,
    sifted: Vec<C>,
    quotas: Vec<Quota<C>>,
    nodes: Vec<Node<S, C>>,
    next: Vec<Node<S, C>>,
    children: Vec<Child<C>>,
    merits: Vec<f64>,
}

impl<'a, S: Simd, C: Cells, const WORDS: usize> Kernel<'a, S, C, WORDS> {
    fn new(simd: S, plan: &'a LiftingPlan) -> Self {
        let set = |line: &Equation, has: fn(i64) -> bool| {
            let cells = line.coefficients.iter().rev();
            C::of(cells.fold(0, |set, &coefficient| set << 1 | u128::from(has(coefficient))))
        };
        let sets = |line| (set(line, |each| each != 0), set(line, |each| each < 0));
        Self {
            simd,
            plan,
            equations: Sums::new::<C>(simd, &plan.equations),
            lines: Sums::new::<C>(simd, &plan.lines),
            line_sets: plan.lines.iter().map(sets).collect(),
            solver: Solver::new(simd, plan),
            sieve: Sieve::new(simd),
            space: Space::default(),
            sifted: Vec::new(),
            quotas: Vec::new(),
            nodes: Vec::new(),
            next: Vec::new(),
            children: Vec::new(),
            merits: Vec::new(),
        }
    }

    /// Solves the nodes from `first` on, one in each lane, and returns the lanes with solutions.
    #[inline(always)]
    fn solve(&mut self, bit: usize, first: usize) -> u64 {
        let batch = &self.nodes[first..self.nodes.len().min(first + LANES)];
        for (lane, node) in batch.iter().enumerate() {
            let odd_carries = (node.carries & 1).simd_eq(1).to_bitmask() as u32;
            self.solver.load(lane, &node.planes[..bit], odd_carries);
        }
        self.solver.set_up(&self.plan.planes[bit].groups, bit);
        vectorized!(self.simd, self.solver.eliminate()) & ((1 << batch.len()) - 1)
    }

    /// Keeps the candidates with the right number of ones in each group. Parity settles a group of
    /// two.
    #[inline(always)]
    fn sift_by_groups(&mut self, bit: usize, lane: usize) {
        self.quotas.clear();
        for group in self.plan.planes[bit].groups.iter().filter(|group| group.size > 2) {
            let Some(ones) = group.ones else { continue };
            let opposite: C = self.solver.with_residue(lane, group.opposite);
            let cells = opposite | self.solver.with_residue(lane, group.residue);
            let flipped = if group.flips { opposite } else { C::zero() };
            self.quotas.push(Quota { cells, flipped, ones: ones as i32 });
        }
        self.sieve.sift(&self.space, self.quotas.iter().copied(), &mut self.sifted);
    }

    /// Keeps the last planes that leave no error in any line.
    #[inline(always)]
    fn sift_by_lines(&mut self, lane: usize, node: usize) {
        let open: C = self.solver.moving(lane);
        let quotas = self.line_sets.iter().zip(self.nodes[node].errors.as_slice()).map(
            #[inline(always)]
            |(&(cells, flipped), &error)| {
                let cells = cells & open;
                Quota { cells, flipped, ones: (cells.count_ones() as i32 - i32::from(error)) / 2 }
            },
        );
        self.sieve.sift(&self.space, quotas, &mut self.sifted);
    }

    /// Makes children of the sifted planes, and gives each its merit.
    #[inline(always)]
    fn score(&mut self, bit: usize, lane: usize, parent: usize) {
        let (node, plane) = (&self.nodes[parent], &self.plan.planes[bit]);
        let moving: C = self.solver.moving(lane);
        let errors_of_zeros = (node.errors - self.lines.over(moving)) >> 1;
        for &ones in &self.sifted {
            let errors = errors_of_zeros + self.lines.over(ones & moving);
            let squares = errors.pairwise_dot_product(errors).reduce_sum();
            self.merits.push(node.weight * plane.promise(squares as u16 as usize));
            self.children.push(Child { parent, ones, errors: errors.to_array() });
        }
    }

    /// Replaces the nodes by some of their children.
    #[inline(always)]
    fn keep_children(&mut self, bit: usize, draws: &mut Generator) {
        self.next.clear();
        thin(
            &self.merits,
            self.plan.planes[bit].effort.kept,
            draws,
            #[inline(always)]
            |place, weight| {
                let Child { parent, ones, errors } = self.children[place];
                self.next.push(self.nodes[parent]);
                let node = self.next.last_mut().expect("it was just added");
                node.planes[bit] = ones;
                node.weight *= weight;
                node.carries = (node.carries - self.equations.over(ones)) >> 1;
                node.errors = errors.simd_into(self.simd);
            },
        );
        std::mem::swap(&mut self.nodes, &mut self.next);
        self.children.clear();
        self.merits.clear();
    }

    /// Finds the children of a node that is solved in this lane, or in the last plane its squares.
    fn expand(&mut self, bit: usize, node: usize, draws: &mut Generator, found: &mut Vec<Found>) {
        let (simd, lane) = (self.simd, node % LANES);
        self.solver.solutions(lane, &mut self.space);
        self.nodes[node].weight *= self.space.narrow(self.plan.planes[bit].effort.dimension, draws);
        if bit + 1 < self.plan.planes.len() {
            vectorized!(simd, self.sift_by_groups(bit, lane));
            return vectorized!(simd, self.score(bit, lane, node));
        }
        vectorized!(simd, self.sift_by_lines(lane, node));
        for &ones in &self.sifted {
            let Node { mut planes, weight, .. } = self.nodes[node];
            planes[bit] = ones;
            found.push(Found { planes: planes.map(C::as_), weight });
        }
    }
}

impl<S: Simd, C: Cells, const WORDS: usize> Engine for Kernel<'_, S, C, WORDS> {
    /// A trial takes milliseconds, so it is never cancelled.
    fn trial(&mut self, draws: &mut Generator, _: &Cancel, found: &mut Vec<Found>) {
        let (simd, plan) = (self.simd, self.plan);
        let sum = |row| plan.equations.get(row).map_or(0, |row: &Equation| row.sum as i8);
        let (carries, errors) = (i8x32::from_fn(simd, sum), i8x32::splat(simd, 0));
        self.nodes.clear();
        self.nodes.push(Node { planes: [C::zero(); _], weight: 1.0, carries, errors });
        for bit in 0..plan.planes.len() {
            for first in (0..self.nodes.len()).step_by(LANES) {
                let solved = vectorized!(simd, self.solve(bit, first));
                solved.each(|lane| self.expand(bit, first + lane, draws, found));
            }
            vectorized!(simd, self.keep_children(bit, draws));
        }
    }
}
