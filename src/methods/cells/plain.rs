//! The filler as Trump describes it: backtracking cell by cell on the byte table `st`.
//! It is `--filler plain`, and the oracle of the fast one.

use super::order::{Case, MAGIC_SUM, Step};
use super::{CellSchedule, Context};

/// 99 minus five cells lies in −61..=94, so a table this wide needs no range check.
const ST_ZERO: i32 = 128;

/// A partly filled square.
#[derive(Clone)]
pub(crate) struct Board {
    pub cells: [i32; 36],
    /// 1 for each value that is still free, 0 for one that is used or out of range.
    st: [u8; 256],
}

impl Board {
    /// The board with the first `count` steps of `cells` filled.
    pub fn with_prefix(case: Case, cells: &[i32; 36], count: usize) -> Self {
        let mut board = Self { cells: *cells, st: [0; 256] };
        (-1..=34).for_each(|value| *board.st(value) = 1);
        case.steps()[..count].iter().for_each(|step| *board.st(cells[step.cell]) = 0);
        board
    }

    /// The board with only the −1.
    pub fn new(case: Case) -> Self {
        Self::with_prefix(case, &[-1; 36], 1)
    }

    #[inline(always)]
    fn st(&mut self, value: i32) -> &mut u8 {
        &mut self.st[usize::from((value + ST_ZERO) as u8)]
    }
}

/// Counts the squares that complete `board`, whose first `m` steps are filled.
///
/// `visit` sees each board with the number of its filled cells, and says whether to go deeper.
pub(crate) fn count(
    case: Case,
    board: &mut Board,
    m: usize,
    context: &mut Context,
    visit: impl FnMut(usize, &Board) -> bool,
) -> u64 {
    let mut filler =
        Filler { steps: case.steps(), schedule: context.schedule, board, context, visit };
    filler.fill(m)
}

struct Filler<'a, 'b, V> {
    steps: &'a [Step; 36],
    schedule: CellSchedule,
    board: &'a mut Board,
    context: &'a mut Context<'b>,
    visit: V,
}

impl<V: FnMut(usize, &Board) -> bool> Filler<'_, '_, V> {
    fn fill(&mut self, m: usize) -> u64 {
        if !(self.visit)(m, self.board) {
            return 0;
        }
        let Some(step) = self.steps.get(m) else { return 1 };
        if let Some(line) = step.forced_by {
            let others: i32 = line.iter().map(|&cell| self.board.cells[cell]).sum();
            self.place(m, MAGIC_SUM - others)
        } else {
            match self.schedule.draws(step.free_number) {
                Some(1) => {
                    let value = self.context.draw(|value| *self.board.st(value) == 1);
                    self.place(m, value)
                }
                _ if self.context.is_cancelled() => 0,
                Some(draws) => {
                    let free =
                        (0..=34).map(|value| u64::from(*self.board.st(value)) << value).sum();
                    let drawn = self.context.draw_several(draws, free, 36 - m);
                    (0..=34)
                        .filter(|value| drawn >> value & 1 == 1)
                        .map(|value| self.place(m, value))
                        .sum()
                }
                None => (0..=34).map(|value| self.place(m, value)).sum(),
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, m: usize, value: i32) -> u64 {
        let step = &self.steps[m];
        if *self.board.st(value) == 0 || step.above.is_some_and(|c| self.board.cells[c] > value) {
            return 0;
        }
        self.board.cells[step.cell] = value;
        *self.board.st(value) = 0;
        let found = self.fill(m + 1);
        *self.board.st(value) = 1;
        found
    }
}
