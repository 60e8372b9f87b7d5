//! Lists of lines that are filtered a vector at a time.

use fearless_simd::prelude::*;

use super::line::Line;

/// The most lanes of any vector.
const PADDING: usize = 8;

/// Lines, each with a byte for each row so far, which is its value in that row.
#[derive(Default)]
pub(super) struct List {
    /// Both go on past the end of the list, so that the last vector is whole.
    lines: Vec<Line>,
    values: Vec<u64>,
    length: usize,
}

impl List {
    pub fn of(entries: impl Iterator<Item = (Line, u64)>) -> Self {
        let (mut lines, mut values): (Vec<_>, Vec<_>) = entries.unzip();
        let length = lines.len();
        lines.extend([0; PADDING]);
        values.extend([0; PADDING]);
        Self { lines, values, length }
    }

    #[inline(always)]
    pub fn lines(&self) -> &[Line] {
        &self.lines[..self.length]
    }

    #[inline(always)]
    pub fn values(&self) -> &[u64] {
        &self.values[..self.length]
    }

    /// Becomes the lines of another list that have no value of `line`.
    #[inline(always)]
    pub fn take_disjoint<S: Simd>(&mut self, simd: S, from: &Self, line: Line) {
        self.filter(
            simd,
            from,
            #[inline(always)]
            |lines, values| ((lines & line).simd_eq(0), values),
        );
    }

    /// Becomes the lines of another list that have just one value of the row with this number.
    #[inline(always)]
    pub fn take_crossing<S: Simd>(&mut self, simd: S, from: &Self, row: Line, number: usize) {
        self.filter(
            simd,
            from,
            #[inline(always)]
            |lines, values| {
                let shared = lines & row;
                (
                    shared.count_ones().simd_eq(1),
                    values | (shared - 1).count_ones() << (8 * number as u32),
                )
            },
        );
    }

    #[inline(always)]
    fn filter<S: Simd>(
        &mut self,
        simd: S,
        from: &Self,
        test: impl Fn(S::u64s, S::u64s) -> (S::mask64s, S::u64s),
    ) {
        let (lanes, room) = (S::u64s::LEN, from.length + PADDING);
        if self.lines.len() < room {
            self.lines.resize(room, 0);
            self.values.resize(room, 0);
        }
        let (to_lines, to_values, mut kept) =
            (&mut self.lines[..room], &mut self.values[..room], 0);
        let vectors =
            from.lines[..room].chunks_exact(lanes).zip(from.values[..room].chunks_exact(lanes));
        for (first, (lines, values)) in (0..from.length).step_by(lanes).zip(vectors) {
            let lines = S::u64s::from_slice(simd, lines);
            let (passes, values) = test(lines, S::u64s::from_slice(simd, values));
            lines.compress(passes).store_slice(&mut to_lines[kept..][..lanes]);
            values.compress(passes).store_slice(&mut to_values[kept..][..lanes]);
            let within_list = (1 << (from.length - first).min(lanes)) - 1;
            kept += (passes.to_bitmask() & within_list).count_ones() as usize;
        }
        self.length = kept;
    }
}
