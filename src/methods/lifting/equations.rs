//! The lines of a class as linear equations, and a basis of them that is independent modulo 2.

use crate::figure::Class;

/// The most lines, and the most equations, that a class may have.
pub(super) const MAX_LINES: usize = 32;

/// Σ coefficient × value = `sum`, with the values counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Equation {
    pub coefficients: Vec<i64>,
    pub sum: i64,
}

impl Equation {
    fn map(&self, change: impl Fn(i64) -> i64) -> Self {
        let coefficients = self.coefficients.iter().map(|&old| change(old)).collect();
        Self { coefficients, sum: change(self.sum) }
    }

    fn subtract(&mut self, other: &Self) {
        self.coefficients.iter_mut().zip(&other.coefficients).for_each(|(own, by)| *own -= by);
        self.sum -= other.sum;
    }

    fn first_odd(&self) -> Option<usize> {
        self.coefficients.iter().position(|coefficient| coefficient % 2 != 0)
    }
}

/// The unknown cells. In an associative square the first half of the cells decides the rest.
pub(super) fn unknowns(order: usize, class: Class) -> usize {
    if class.is_associative() { order * order / 2 } else { order * order }
}

/// The distinct lines that the unknown cells must meet. Their coefficients are −1, 0 and 1.
pub(super) fn lines(order: usize, class: Class) -> Vec<Equation> {
    let cells = unknowns(order, class);
    let top = order * order - 1;
    // Order 9 has 36 lines. Those that are cut off are the last of each direction, which the others
    // and the total of all cells imply.
    let mut numbered = Vec::from_iter(class.lines(order).into_iter().enumerate());
    numbered.sort_by_key(|(number, _)| number % (2 * order));
    let mut lines = Vec::new();
    for (_, line) in numbered {
        let mut coefficients = vec![0; cells];
        for cell in line {
            if cell < cells {
                coefficients[cell] += 1;
            } else if top - cell < cells {
                coefficients[top - cell] -= 1;
            }
        }
        // It holds when every cell has the mean value.
        let sum = coefficients.iter().sum::<i64>() * top as i64 / 2;
        let line = Equation { coefficients, sum };
        let negative = line.map(|term| -term);
        if line != negative && !lines.contains(&negative) {
            lines.push(line);
        }
    }
    lines.truncate(MAX_LINES);
    lines
}

/// Combinations of the lines that are independent modulo 2, and so lose nothing when they are
/// solved one bit at a time. Where a combination is even, its half is used. `None` means that the
/// sum of such a combination is odd, and that there is no square.
pub(super) fn independent(order: usize, class: Class) -> Option<Vec<Equation>> {
    /// A combination that can be halved so often says nothing about values of seven bits.
    const MAX_HALVINGS: usize = 8;
    let area = (order * order) as i64;
    let total = Equation { coefficients: vec![1; order * order], sum: area * (area - 1) / 2 };
    let mut basis = Vec::from_iter(Some(total).filter(|_| !class.is_associative()));
    // Using each value once gives the total, so it need not be solved.
    let implied = basis.len();
    for mut line in lines(order, class) {
        for _ in 0..MAX_HALVINGS {
            for earlier in &basis {
                if earlier.first_odd().is_some_and(|pivot| line.coefficients[pivot] % 2 != 0) {
                    line.subtract(earlier);
                }
            }
            if line.first_odd().is_some() {
                basis.push(line);
                break;
            }
            if line.sum % 2 != 0 {
                return None;
            }
            line = line.map(|term| term / 2);
        }
    }
    Some(basis.split_off(implied))
}
