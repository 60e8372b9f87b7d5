//! The filler as Trump describes it: backtracking cell by cell on the byte table `st`.
//! It is `--filler plain`, and the oracle of the fast one.

use super::CellSchedule;
use super::order::{MAGIC_SUM, Prefix, Step};
use super::ranks::Ranks;
use crate::Cancel;

/// 99 minus five cells lies in −61..=94, so a table this wide needs no range check.
const ST_ZERO: i32 = 128;

/// Sees each partial square, and says whether to go deeper.
pub(super) trait Visit: FnMut(&Prefix) -> bool {}
impl<F: FnMut(&Prefix) -> bool> Visit for F {}

pub(super) struct PlainFiller<'a, R> {
    steps: &'static [Step; 36],
    schedule: CellSchedule,
    square: Prefix,
    /// 1 for each value that is still free, 0 for one that is used or out of range.
    st: [u8; 256],
    pub ranks: R,
    cancel: &'a Cancel,
}

impl<'a, R: Ranks> PlainFiller<'a, R> {
    pub fn new(root: Prefix, schedule: CellSchedule, ranks: R, cancel: &'a Cancel) -> Self {
        let steps = root.case.steps();
        let mut filler = Self { steps, schedule, square: root, st: [0; 256], ranks, cancel };
        (-1..=34).for_each(|value| *filler.st(value) = 1);
        steps[..root.filled].iter().for_each(|step| *filler.st(root.cells[step.cell]) = 0);
        filler
    }

    /// The squares that one pass finds. After a cancellation they are incomplete.
    pub fn count(&mut self) -> u64 {
        self.search(&mut |_: &Prefix| true)
    }

    pub fn search(&mut self, visit: &mut impl Visit) -> u64 {
        if !visit(&self.square) {
            return 0;
        }
        let m = self.square.filled;
        let Some(step) = self.steps.get(m) else { return 1 };
        if let Some(line) = step.forced_by {
            let others: i32 = line.iter().map(|&cell| self.square.cells[cell]).sum();
            return self.place(MAGIC_SUM - others, visit);
        }
        match self.schedule.draws_at(step, m) {
            _ if self.cancel.is_cancelled() => 0,
            Some(draws) => {
                let drawn = self.draw(m, draws);
                drawn[..draws].iter().map(|&value| self.place(value.into(), visit)).sum()
            }
            None => (0..=34).map(|value| self.place(value, visit)).sum(),
        }
    }

    /// Some distinct free values, in the order in which they are drawn.
    fn draw(&mut self, m: usize, draws: usize) -> [u8; 35] {
        let mut drawn = [0; 35];
        let st = &mut self.st[ST_ZERO as usize..];
        for (value, rank) in drawn.iter_mut().zip(self.ranks.next(m, draws)) {
            let mut passed = 0;
            while passed + st[usize::from(*value)] <= rank {
                passed += st[usize::from(*value)];
                *value += 1;
            }
            st[usize::from(*value)] = 0;
        }
        drawn[..draws].iter().for_each(|&value| st[usize::from(value)] = 1);
        drawn
    }

    #[inline(always)]
    fn st(&mut self, value: i32) -> &mut u8 {
        &mut self.st[usize::from((value + ST_ZERO) as u8)]
    }

    #[inline(always)]
    fn place(&mut self, value: i32, visit: &mut impl Visit) -> u64 {
        let step = &self.steps[self.square.filled];
        if *self.st(value) == 0 || step.above.is_some_and(|cell| self.square.cells[cell] > value) {
            return 0;
        }
        self.square.cells[step.cell] = value;
        self.square.filled += 1;
        *self.st(value) = 0;
        let found = self.search(visit);
        *self.st(value) = 1;
        self.square.filled -= 1;
        found
    }
}
