//! Finds the partitions into columns that go with one partition into rows.
//!
//! The candidates come in *groups*, one for each value of the first row, and a partition takes one
//! from each. For the last five groups, bit sets say which candidates are disjoint. Those levels are
//! searched breadth first, so that the processor has few jumps to predict.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::list::List;

/// The values of a column, with a byte for each row.
pub(super) type Column = u64;

/// The groups that are searched on bit sets, and the candidates of one that a word holds.
const GROUPS: usize = 5;
const WORD: usize = 64;

/// A bit set for each of those groups but the first.
type Sets = [u64; GROUPS - 1];

/// Some columns that are disjoint.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The candidates of the later groups that are disjoint from them all.
    open: Sets,
    /// A byte for each column, which is its place in its group.
    places: u64,
}

pub(super) struct ColumnSearch {
    /// At order 6, the candidates that are disjoint from the first column.
    narrowed: [List; GROUPS],
    levels: Levels,
}

struct Levels {
    /// For each candidate, those of the later groups that are disjoint from it.
    disjoint: [[Sets; WORD]; GROUPS - 1],
    values: [[Column; WORD]; GROUPS],
    /// The nodes of one level, and those of the next. Neither ever shrinks.
    parents: Vec<Node>,
    children: Vec<Node>,
}

/// What takes the partitions: some number of them, with a function that gives the columns of each.
pub(super) trait Sink<const N: usize> {
    fn take(&mut self, count: usize, columns: impl Fn(usize) -> [Column; N]);
}

impl ColumnSearch {
    pub fn new() -> Self {
        let levels = Levels {
            disjoint: [[[0; _]; _]; _],
            values: [[0; _]; _],
            parents: Vec::new(),
            children: Vec::new(),
        };
        Self { narrowed: Default::default(), levels }
    }

    /// Gives the sink every way to take disjoint candidates, one from each group.
    #[inline(always)]
    pub fn run<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        mut groups: [&List; N],
        sink: &mut impl Sink<N>,
    ) {
        // The last column is what the others leave, so the largest group costs nothing there.
        groups.sort_by_key(|group| group.lines().len());
        for place in 0..if N > GROUPS { groups[0].lines().len() } else { 1 } {
            // At order 4 a column of no values makes up the number.
            let (mut first, mut last) = (0, [&[0][..]; GROUPS]);
            let own = last.iter_mut().rev().zip(groups.iter().rev()).zip(&mut self.narrowed);
            for ((last, group), narrowed) in own {
                *last = group.values();
                if N > GROUPS {
                    narrowed.take_disjoint(simd, group, groups[0].lines()[place]);
                    (first, *last) = (groups[0].values()[place], narrowed.values());
                }
            }
            // A group that overflows a word is taken a word at a time.
            let words = last.map(|group| group.len().div_ceil(WORD));
            for mut number in 0..words.iter().product() {
                let mut chunks = last;
                for (chunk, words) in chunks.iter_mut().zip(words).filter(|each| each.1 > 1) {
                    *chunk = chunk.chunks(WORD).nth(number % words).expect("so many words");
                    number /= words;
                }
                self.levels.search(simd, chunks, first, sink);
            }
        }
    }
}

impl Levels {
    #[inline(always)]
    fn search<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        groups: [&[Column]; GROUPS],
        first: Column,
        sink: &mut impl Sink<N>,
    ) {
        self.relate::<S, N>(simd, groups);
        self.children.resize(self.children.len().max(WORD), Node::default());
        let mut count = 0;
        for (place, &open) in self.disjoint[0][..groups[0].len()].iter().enumerate() {
            self.children[count] = Node { open, places: place as u64 };
            count += usize::from(open[0] != 0);
        }
        count = self.descend::<1>(count);
        count = self.descend::<2>(count);
        count = self.descend::<3>(count);
        let (nodes, values) = (&self.children[..count], &self.values);
        sink.take(
            count,
            #[inline(always)]
            |number| {
                let Node { open, places } = nodes[number];
                let places = (places | u64::from(open[3].trailing_zeros()) << 32).to_le_bytes();
                let mut columns = [first; N];
                for (column, group) in columns.iter_mut().zip((0..GROUPS).rev()) {
                    *column = values[group][usize::from(places[group]) % WORD];
                }
                columns
            },
        );
    }

    /// Works out which candidates are disjoint. The first row needs no test, as the groups differ in it.
    #[inline(always)]
    fn relate<S: Simd, const N: usize>(&mut self, simd: S, groups: [&[Column]; GROUPS]) {
        let (mut holding, mut all) = ([Sets::default(); WORD], Sets::default());
        for (group, candidates) in groups[1..].iter().enumerate() {
            all[group] = u64::MAX >> (WORD - candidates.len());
            for (place, column) in candidates.iter().enumerate() {
                for &value in &column.to_le_bytes()[1..N] {
                    holding[usize::from(value) % WORD][group] |= 1 << place;
                }
            }
        }
        let all = u64x4::load_array(simd, all);
        for (group, candidates) in groups.iter().enumerate() {
            for (place, column) in candidates.iter().enumerate() {
                self.values[group][place % WORD] = *column;
                if group == GROUPS - 1 {
                    continue;
                }
                let mut sets = all;
                for &value in
                    column.to_le_bytes()[1..N].iter().filter(|_| N >= GROUPS || *column != 0)
                {
                    sets &= !u64x4::load_array_ref(simd, &holding[usize::from(value) % WORD]);
                }
                sets.store_array(&mut self.disjoint[group][place % WORD]);
            }
        }
    }

    /// Adds a column of this group to the first `count` nodes, in every way that leaves a candidate in
    /// each later group. Each pass takes one candidate from every node that still has one.
    #[inline(always)]
    fn descend<const GROUP: usize>(&mut self, mut count: usize) -> usize {
        std::mem::swap(&mut self.parents, &mut self.children);
        let mut found = 0;
        while count > 0 {
            if self.children.len() < found + count {
                self.children.resize(2 * (found + count), Node::default());
            }
            let (parents, children) = (&mut self.parents[..count], &mut self.children[..]);
            count = 0;
            for number in 0..parents.len() {
                let mut parent = parents[number];
                let place = parent.open[GROUP - 1].trailing_zeros() as usize % WORD;
                let (child, mut is_open) = (&mut children[found], true);
                for later in GROUP..GROUPS - 1 {
                    child.open[later] = parent.open[later] & self.disjoint[GROUP][place][later];
                    is_open &= child.open[later] != 0;
                }
                child.places = parent.places | (place as u64) << (8 * GROUP);
                found += usize::from(is_open);

                parent.open[GROUP - 1] &= parent.open[GROUP - 1] - 1;
                let kept = &mut parents[count];
                kept.open[GROUP - 1..].copy_from_slice(&parent.open[GROUP - 1..]);
                kept.places = parent.places;
                count += usize::from(parent.open[GROUP - 1] != 0);
            }
        }
        found
    }
}
