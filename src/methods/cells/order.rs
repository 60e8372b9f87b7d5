//! Trump's fill order, written once as data. Both fillers and the drawing follow from it.

/// A cell's place in the board's array. `Ixy` is the cell in column x and row y.
pub(crate) type Cell = usize;

macro_rules! cell_indices {
    ($($name:ident = $index:literal),*) => { $(pub(crate) const $name: Cell = $index;)* };
}

#[rustfmt::skip]
cell_indices!(
    I11 = 0,  I21 = 1,  I31 = 2,  I41 = 3,  I51 = 4,  I61 = 5,
    I12 = 6,  I22 = 7,  I32 = 8,  I42 = 9,  I52 = 10, I62 = 11,
    I13 = 12, I23 = 13, I33 = 14, I43 = 15, I53 = 16, I63 = 17,
    I14 = 18, I24 = 19, I34 = 20, I44 = 21, I54 = 22, I64 = 23,
    I15 = 24, I25 = 25, I35 = 26, I45 = 27, I55 = 28, I65 = 29,
    I16 = 30, I26 = 31, I36 = 32, I46 = 33, I56 = 34, I66 = 35
);

/// The values are −1..34, so every line sums to 99.
pub(crate) const MAGIC_SUM: i32 = 99;
pub(crate) const FREE_CELLS: usize = 23;

/// A square in normal form stands for 192 magic squares, which are 24 up to rotation and
/// reflection.
pub(crate) const IMAGES_PER_CASE: f64 = 24.0;

/// Trump's order. A cell that is the last of a line is forced, and the others are free.
#[rustfmt::skip]
const FILL_ORDER: [Cell; 36] = [
    I11, I22, I33, I44, I55, I66,   I61, I52, I43, I34, I25, I16,
    I21, I31, I41, I51,   I23, I24, I26,
    I12, I32, I42, I62,   I13, I14, I15,   I53, I63,   I54, I64, I56, I65,   I35, I45, I36, I46,
];

/// One of the two normal forms. Exactly one of a square's 192 images meets one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    /// The −1 is on a diagonal.
    A,
    /// The −1 is elsewhere.
    B,
}

impl Case {
    pub const BOTH: [Self; 2] = [Self::A, Self::B];

    pub const fn name(self) -> &'static str {
        match self {
            Self::A => "A",
            Self::B => "B",
        }
    }

    /// The cell that holds the −1, and is filled first.
    pub const fn first_cell(self) -> Cell {
        match self {
            Self::A => I11,
            Self::B => I21,
        }
    }

    /// Pairs of cells whose values must ascend. Case A's i21 < i41 follows from two of its others.
    pub const fn conditions(self) -> &'static [[Cell; 2]] {
        match self {
            Self::A => &[[I21, I31], [I21, I51], [I31, I41], [I61, I16]],
            Self::B => &[[I11, I61], [I31, I41], [I51, I26]],
        }
    }

    /// The steps of Trump's order.
    pub fn steps(self) -> &'static [Step; 36] {
        static STEPS: [[Step; 36]; 2] = [steps(Case::A), steps(Case::B)];
        &STEPS[self as usize]
    }

    /// The number of cells that are filled once the free cells up to `depth` are, with those that
    /// they force.
    pub fn filled_at(self, depth: usize) -> usize {
        self.steps().partition_point(|step| step.free_number <= depth)
    }

    /// The values that are left when the free cell with this number is filled.
    pub fn values_left(self, free_number: usize) -> usize {
        36 - self.filled_at(free_number - 1)
    }
}

/// A square whose first steps are filled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    pub case: Case,
    pub cells: [i32; 36],
    pub filled: usize,
}

impl Prefix {
    /// The one with only the −1.
    pub fn root(case: Case) -> Self {
        Self { case, cells: [-1; 36], filled: 1 }
    }

    /// The same cells, up to the free one with this number and those that it forces.
    pub fn at_depth(self, depth: usize) -> Self {
        Self { filled: self.case.filled_at(depth), ..self }
    }
}

/// The filling of one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub cell: Cell,
    /// The free cells so far, this one included if it is free.
    pub free_number: usize,
    /// The other five cells of the line that this one completes.
    pub forced_by: Option<[Cell; 5]>,
    /// An earlier cell whose value this one must exceed.
    pub above: Option<Cell>,
}

/// The steps of a case: its first cell, and then Trump's order.
const fn steps(case: Case) -> [Step; 36] {
    let mut steps = [Step { cell: 0, free_number: 0, forced_by: None, above: None }; 36];
    let mut filled = [false; 36];
    let (mut m, mut next, mut free_number) = (0, 0, 0);
    while m < 36 {
        while filled[FILL_ORDER[next]] {
            next += 1;
        }
        let cell = if m == 0 { case.first_cell() } else { FILL_ORDER[next] };
        let forced_by = line_completed_by(cell, &filled);
        free_number += forced_by.is_none() as usize;
        let (mut above, mut index) = (None, 0);
        while index < case.conditions().len() {
            let [lower, higher] = case.conditions()[index];
            if higher == cell {
                assert!(filled[lower] && above.is_none());
                above = Some(lower);
            }
            index += 1;
        }
        steps[m] = Step { cell, free_number, forced_by, above };
        filled[cell] = true;
        m += 1;
    }
    // 13 independent sums fix 13 cells. The 14th line then follows from the total.
    assert!(free_number == FREE_CELLS);
    steps
}

/// If `cell` is the last open cell of some line, the other five cells of that line.
const fn line_completed_by(cell: Cell, filled: &[bool; 36]) -> Option<[Cell; 5]> {
    // The row, the column and the diagonals, each as its first cell and its stride.
    let lines = [(cell - cell % 6, 1), (cell % 6, 6), (I11, 7), (I61, 5)];
    let mut line = 0;
    while line < lines.len() {
        let (first, stride) = lines[line];
        let (mut others, mut known, mut through, mut index) = ([0; 5], 0, false, 0);
        while index < 6 {
            let other = first + stride * index;
            through |= other == cell;
            if filled[other] && known < 5 {
                others[known] = other;
                known += 1;
            }
            index += 1;
        }
        if through && known == 5 {
            return Some(others);
        }
        line += 1;
    }
    None
}

/// The name of a cell, such as `i21`.
pub(crate) fn cell_name(cell: Cell) -> String {
    format!("i{}{}", cell % 6 + 1, cell / 6 + 1)
}
