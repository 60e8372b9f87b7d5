//! What is the same in every trial: the equations, and for each plane its groups and its effort.

use super::effort::Effort;
use super::equations::{self, Equation};
use crate::figure::Class;

/// The values of order 11 have seven bits.
pub(super) const MAX_PLANES: usize = 7;

/// Larger sums of squared errors have the promise of this one, so that none is 0.
const MAX_SQUARED_ERRORS: usize = 1023;

pub(super) struct LiftingPlan {
    /// The values run from 0 to `area` − 1.
    pub area: usize,
    /// The unknown cells, which are the first ones.
    pub cells: usize,
    pub lines: Vec<Equation>,
    pub equations: Vec<Equation>,
    pub planes: Vec<Plane>,
}

pub(super) struct Plane {
    /// Every cell that can get a 1 is in one of these.
    pub groups: Vec<Group>,
    pub effort: Effort,
    promises: Vec<f64>,
}

/// The cells to which the lower planes have given one residue. In an associative square it also has
/// those whose opposite cells have that residue.
pub(super) struct Group {
    pub residue: usize,
    /// The residue of the opposite cells, or else the same again.
    pub opposite: usize,
    /// Whether opposite cells differ in this plane.
    pub flips: bool,
    /// The number of its cells.
    pub size: u32,
    /// How many with `residue` must get a 1. It is `None` if either cell of each pair may get it.
    pub ones: Option<u32>,
    /// Whether an even number of values have the residue. Only then does this plane move the mean of
    /// the values that a cell can still take, by half of its bit.
    pub moves_mean: bool,
}

impl LiftingPlan {
    /// It is `None` if the equations contradict each other.
    pub fn new(
        order: usize,
        class: Class,
        efforts: impl IntoIterator<Item = Effort>,
    ) -> Option<Self> {
        let mut plan = Self {
            area: order * order,
            cells: equations::unknowns(order, class),
            lines: equations::lines(order, class),
            equations: equations::independent(order, class)?,
            planes: Vec::new(),
        };
        let mut efforts = efforts.into_iter();
        for bit in 0..plan.area.next_power_of_two().ilog2() as usize {
            plan.planes.push(Plane {
                groups: (0..1 << bit).filter_map(|residue| plan.group(bit, residue)).collect(),
                effort: efforts.next().expect("every plane has an effort"),
                promises: plan.promises(bit, order),
            });
        }
        Some(plan)
    }

    /// How many values have this residue modulo 2^`bits`.
    pub fn values_with(&self, residue: usize, bits: usize) -> usize {
        self.area.saturating_sub(residue).div_ceil(1 << bits)
    }

    fn group(&self, bit: usize, residue: usize) -> Option<Group> {
        let complement = self.area - 1 - residue;
        let is_paired = self.cells < self.area;
        let opposite = if is_paired { complement % (1 << bit) } else { residue };
        let flips = is_paired && complement >> bit & 1 == 1;
        // Every second value has a 1. A residue that is its own opposite has both values of a pair.
        let values = self.values_with(residue, bit) as u32;
        let (size, ones) = match (is_paired && opposite == residue, flips) {
            (true, true) => (values / 2, None),
            (true, false) => (values / 2, Some(values / 4)),
            (false, _) => (values, Some(values / 2)),
        };
        let moves_mean = values.is_multiple_of(2);
        Some(Group { residue, opposite, flips, size, ones, moves_mean })
            .filter(|_| residue <= opposite && ones != Some(0))
    }

    /// A line's error is about normal, with the variance that its cells have left after the plane.
    fn promises(&self, bit: usize, order: usize) -> Vec<f64> {
        let sizes = (0..2 << bit).map(|residue| self.values_with(residue, bit + 1) as f64);
        let open = sizes.filter(|&size| size > 1.0);
        let scatter: f64 = open.map(|size| size * size * (size + 1.0)).sum();
        let variance = (order as f64 * scatter / (3 * self.area) as f64).max(1.0);
        let promise = |squares| libm::exp(-(squares as f64) / (2.0 * variance));
        (0..=MAX_SQUARED_ERRORS).map(promise).collect()
    }

    /// The values of all cells modulo 2^`planes.len()`.
    pub fn residues(&self, planes: &[u128]) -> impl Iterator<Item = usize> {
        let top = self.area - 1;
        let own = |cell: usize| {
            planes.iter().rev().fold(0, |high, plane| 2 * high + (plane >> cell & 1) as usize)
        };
        let value = move |cell| match top - cell {
            _ if cell < self.cells => own(cell),
            opposite if opposite == cell => top / 2,
            opposite => top.wrapping_sub(own(opposite)),
        };
        (0..self.area).map(move |cell| value(cell) % (1 << planes.len()))
    }

    /// The square with these planes, in the values from 1.
    pub fn square(&self, planes: &[u128]) -> impl Iterator<Item = i64> {
        self.residues(planes).map(|value| value as i64 + 1)
    }
}

impl Plane {
    /// h, which is about proportional to the number of completions. A line's error is that of its
    /// sum when each cell has the mean of the values that it can still take, in units of this
    /// plane's bit.
    #[inline(always)]
    pub fn promise(&self, squared_errors: usize) -> f64 {
        self.promises[squared_errors.min(MAX_SQUARED_ERRORS)]
    }
}
