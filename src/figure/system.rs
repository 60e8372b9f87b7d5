//! A figure as linear equations, on values that start at 0 and have no common factor.

use num_integer::Integer;

use super::Figure;
use super::definition::LineSet;

#[derive(Clone, Debug)]
pub(crate) struct Equation {
    /// Cells with their coefficients. A cell may appear twice.
    pub terms: Vec<(usize, i64)>,
    pub sum: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct System {
    /// Ascending, and one for each cell. Value v stands for the figure's `least + step × v`.
    pub values: Vec<i64>,
    /// The figure's own cells. They are followed by one *spare* cell for each value that is left
    /// out, so that every value has a cell. Spare cells lie on no line, and are never filled.
    pub own_cells: usize,
    pub least: i64,
    pub step: i64,
    /// The total of all the cells is among them.
    pub equations: Vec<Equation>,
}

impl System {
    /// The equations of a figure. It is `None` if the spacing of the values makes some sum
    /// impossible.
    pub fn of(figure: &Figure) -> Option<Self> {
        let (cells, least) = (figure.cells.len(), figure.values[0]);
        let step = figure.values.iter().fold(0, |step, value| step.gcd(&(value - least))).max(1);
        let mut all = vec![LineSet {
            sum: Some(figure.values.iter().sum()),
            cells: vec![(0..figure.values.len()).collect()],
        }];
        if let Some((order, class)) = figure.square {
            all.push(LineSet { sum: None, cells: class.lines(order) });
            if class.is_associative() {
                let pairs = (0..cells.div_ceil(2)).map(|cell| vec![cell, cells - 1 - cell]);
                all.push(LineSet { sum: None, cells: pairs.collect() });
            }
        }
        let given = figure.given.iter();
        all.extend(
            given.map(|(&cell, &value)| LineSet { sum: Some(value), cells: vec![vec![cell]] }),
        );

        let mut equations = Vec::new();
        for LineSet { sum, cells } in all.iter().chain(&figure.lines) {
            for line in cells {
                // Without a sum, each line equals the first.
                let first = cells[0].iter().filter(|_| sum.is_none()).map(|&cell| (cell, -1));
                let terms: Vec<_> = line.iter().map(|&cell| (cell, 1)).chain(first).collect();
                let shifted =
                    sum.unwrap_or(0) - least * terms.iter().map(|term| term.1).sum::<i64>();
                equations.push(
                    (shifted % step == 0).then_some(Equation { terms, sum: shifted / step })?,
                );
            }
        }
        let values = figure.values.iter().map(|value| (value - least) / step).collect();
        Some(Self { values, own_cells: cells, least, step, equations })
    }

    /// Whether replacing each value v by least + greatest − v keeps the values and the equations.
    pub fn is_self_complementary(&self) -> bool {
        let sum = self.values[self.values.len() - 1];
        let is_kept = |equation: &Equation| {
            sum * equation.terms.iter().map(|term| term.1).sum::<i64>() == 2 * equation.sum
        };
        self.values.iter().zip(self.values.iter().rev()).all(|(a, b)| a + b == sum)
            && self.equations.iter().all(is_kept)
    }

    /// The number of cells, with the spare ones.
    pub fn cells(&self) -> usize {
        self.values.len()
    }
}
