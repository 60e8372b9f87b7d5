//! The space that a class's equations span, and the lattice of their sums.
//!
//! A vector of that space is a sum of effects: one for each row and each column, and for
//! pandiagonal squares one for each broken diagonal of both kinds. Once centred, these *families*
//! are orthogonal to each other, except that at even orders both kinds of diagonal hold the
//! chequerboard. Magic squares add their two diagonals. Associative ones keep only the part that
//! changes sign with a half turn, in which those two diagonals are zero.

use std::f64::consts::PI;

use num_traits::ToPrimitive;

use super::moments::Values;
use crate::figure::{Class, Diagonals};
use crate::stats::Wide;

#[derive(Clone, Copy, Debug)]
pub(super) struct Geometry {
    pub order: usize,
    pub class: Class,
}

/// Rows, columns, falling diagonals and rising diagonals.
pub(super) const FAMILIES: usize = 4;

impl Geometry {
    pub fn is_paired(self) -> bool {
        self.class.is_associative()
    }

    pub fn families(self) -> usize {
        if self.class.diagonals() == Diagonals::All { FAMILIES } else { 2 }
    }

    /// The squared lengths of the centred sum and of the difference of the two main diagonals,
    /// where they add to the space.
    pub fn diagonal_lengths(self) -> Option<[f64; 2]> {
        let (n, shared) = (self.order as f64, (self.order % 2) as f64);
        (self.class.diagonals() == Diagonals::Two && !self.is_paired())
            .then_some([2.0 * (n + shared) - 4.0, 2.0 * (n - shared)])
    }

    /// The line of each family through a cell.
    #[inline(always)]
    pub fn lines_through(self, row: usize, column: usize) -> [usize; FAMILIES] {
        let wrapped = |line: usize| if line < self.order { line } else { line - self.order };
        [row, column, wrapped(column + self.order - row), wrapped(row + column)]
    }

    /// The line to which a half turn takes one of a family.
    pub fn opposite(self, family: usize, line: usize) -> usize {
        let n = self.order;
        (match family {
            2 => n,
            3 => 2 * n - 2,
            _ => n - 1,
        } - line)
            % n
    }

    /// Whether the chequerboard pattern must be removed from this family, because another family
    /// has it too.
    pub fn drops_chequerboard(self, family: usize) -> bool {
        family == 3 && self.order.is_multiple_of(2) && !self.is_paired()
    }

    /// The number d of independent equations beyond the total, and the determinant of the lattice
    /// of their sums over n^d, as a fraction. A test derives both from the equations, exactly.
    pub fn rank_and_determinant(self) -> (usize, [u128; 2]) {
        let (order, n, is_odd) = (self.order, self.order as u128, self.order % 2 == 1);
        match (self.class, is_odd) {
            (Class::SemiMagic, _) => (2 * order - 2, [1, n.pow(2)]),
            (Class::Magic, true) => (2 * order, [(n - 1).pow(2), n.pow(4)]),
            (Class::Magic, false) => (2 * order, [n - 2, n.pow(3)]),
            (Class::Associative, true) => (order - 1, [1, 1]),
            (Class::Associative, false) => (order, [1, 4]),
            (Class::Pandiagonal, true) => (4 * order - 4, [1, n.pow(10)]),
            (Class::Pandiagonal, false) => (4 * order - 5, [64, n.pow(11)]),
            (Class::Ultramagic, _) => (2 * order - 2, [1, n.pow(4)]),
        }
    }

    pub fn rank(self) -> usize {
        self.rank_and_determinant().0
    }

    /// The solutions that there would be if the arrangements were spread evenly over their sphere:
    /// arrangements · Γ(D/2) / Γ((D − d)/2) · (π r²)^(−d/2) / √determinant.
    ///
    /// It is computed as a product of up to a million factors, each rounded to 1e-16. A sum of
    /// logarithms would be less exact, since it has eight digits before the point.
    pub fn sphere_count(self, values: &Values) -> Wide {
        let ((rank, [above, below]), dimension) = (self.rank_and_determinant(), values.dimension());
        let radius = values.squares().to_f64().expect("a double") / 4.0;
        let signs = Wide::scaled(1.0, if self.is_paired() { values.count as i64 } else { 0 });
        let arrangements =
            (1..=values.count).fold(signs, |product, factor| product * factor as f64);
        let scale = (0..rank).fold(Wide::new(above as f64 / below as f64), |product, _| {
            product * (PI * radius * self.order as f64)
        });
        arrangements * gamma_of_half(dimension) / gamma_of_half(dimension - rank) / scale.sqrt()
    }

    /// An entry of the projection onto the space. Where cells are paired, it is that on one cell of
    /// each pair.
    pub fn projection(
        self,
        [row, column]: [usize; 2],
        [other_row, other_column]: [usize; 2],
    ) -> f64 {
        let (n, last) = (self.order as f64, self.order - 1);
        let (lines, others) =
            (self.lines_through(row, column), self.lines_through(other_row, other_column));
        let is = |holds: bool| f64::from(u8::from(holds));
        let families = (0..self.families()).map(|family| {
            let (line, other) = (lines[family], others[family]);
            if self.is_paired() {
                return is(line == other) - is(line == self.opposite(family, other));
            }
            let chequerboard =
                is(self.drops_chequerboard(family)) * (1.0 - 2.0 * ((line + other) % 2) as f64);
            is(line == other) - (1.0 + chequerboard) / n
        });
        let diagonals = self.diagonal_lengths().map_or(0.0, |[sum, difference]| {
            let [a, b] = [[row, column], [other_row, other_column]]
                .map(|[i, j]| [is(i == j), is(i + j == last)]);
            (a[0] + a[1] - 2.0 / n) * (b[0] + b[1] - 2.0 / n) / sum
                + (a[0] - a[1]) * (b[0] - b[1]) / difference
        });
        families.sum::<f64>() / n + diagonals
    }
}

/// Γ(k/2).
fn gamma_of_half(k: usize) -> Wide {
    let first = Wide::new(if k % 2 == 1 { PI.sqrt() } else { 1.0 });
    (2 - k % 2..k).step_by(2).fold(first, |product, twice| product * (twice as f64 / 2.0))
}
