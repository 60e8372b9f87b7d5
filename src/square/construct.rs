//! The classical constructions, each in time proportional to the cells.

use super::{Rule, Square};
use crate::Error;

impl Square {
    /// The largest order that can be constructed.
    pub const MAX_ORDER: usize = 3000;

    /// A magic square of 1 to `order`², for any order but 2 up to [`Self::MAX_ORDER`].
    ///
    /// ```
    /// let verdict = magicount::Square::construct(6)?.verify();
    /// assert!(verdict.magic && verdict.normal);
    /// assert_eq!(verdict.sum, 111);
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn construct(order: usize) -> Result<Self, Error> {
        check(order)?;
        Ok(match order % 4 {
            0 => doubly_even(order),
            2 => singly_even(order),
            _ => siamese(order, Rule::default()),
        })
    }

    /// A magic square of odd order by one of the Siamese method's rules.
    ///
    /// ```
    /// let square = magicount::Square::siamese(3, "top up left down".parse()?)?;
    /// assert_eq!(square.rows().next(), Some(&[6, 1, 8][..]));
    /// # Ok::<(), magicount::Error>(())
    /// ```
    pub fn siamese(order: usize, rule: Rule) -> Result<Self, Error> {
        check(order)?;
        if order.is_multiple_of(2) {
            return Err(Error::input(format!(
                "a rule applies only to odd orders, and {order} is even: leave the rule out"
            )));
        }
        Ok(siamese(order, rule))
    }

    fn from_fn(order: usize, value: impl Fn(usize, usize) -> i64) -> Self {
        Self {
            order,
            cells: (0..order * order).map(|cell| value(cell / order, cell % order)).collect(),
        }
    }
}

fn check(order: usize) -> Result<(), Error> {
    let cause = match order {
        0 | 2 => format!("there is no magic square of order {order}"),
        _ if order > Square::MAX_ORDER => format!("order {order} is past the limit"),
        _ => return Ok(()),
    };
    Err(Error::input(format!("{cause}: choose 1, or an order from 3 to {}", Square::MAX_ORDER)))
}

fn siamese(order: usize, rule: Rule) -> Square {
    let n = order as isize;
    let moved =
        |from: [isize; 2], by: [isize; 2]| [0, 1].map(|axis| (from[axis] + by[axis]).rem_euclid(n));
    let index = |[row, column]: [isize; 2]| (row * n + column) as usize;
    let mut cells = vec![0; order * order];
    let mut here = rule.outward.step().map(|step| n / 2 + step * (n / 2));
    for value in 1..=(order * order) as i64 {
        cells[index(here)] = value;
        let next = moved(moved(here, rule.outward.step()), rule.across.step());
        here = if cells[index(next)] == 0 {
            next
        } else {
            moved(here, rule.outward.opposite().step())
        };
    }
    Square { order, cells }
}

/// Counts along the rows, but backwards on the diagonals of each 4 × 4 block.
fn doubly_even(order: usize) -> Square {
    Square::from_fn(order, |row, column| {
        let cell = row * order + column;
        let on_diagonal = row % 4 == column % 4 || row % 4 + column % 4 == 3;
        (if on_diagonal { order * order - cell } else { cell + 1 }) as i64
    })
}

/// Conway's LUX method: each cell of a Siamese square becomes a 2 × 2 block in one of three shapes.
fn singly_even(order: usize) -> Square {
    const L: [[i64; 2]; 2] = [[4, 1], [2, 3]];
    const U: [[i64; 2]; 2] = [[1, 4], [2, 3]];
    const X: [[i64; 2]; 2] = [[1, 4], [3, 2]];
    let (blocks, middle) = (siamese(order / 2, Rule::default()), order / 4);
    Square::from_fn(order, |row, column| {
        // Rows of L down to the middle, one of U, then X; the middle L trades with the U below it.
        let shape = match (row / 2).checked_sub(middle) {
            Some(0) if column / 2 == middle => U,
            Some(1) if column / 2 != middle => U,
            Some(2..) => X,
            _ => L,
        };
        4 * (blocks.at(row / 2, column / 2) - 1) + shape[row % 2][column % 2]
    })
}
