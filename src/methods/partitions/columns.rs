//! Finds the partitions into columns that go with one partition into rows.
//!
//! The candidates come in *groups*, one for each value of the first row, and a partition takes one
//! from each. For the last five groups, bit sets say which candidates are disjoint. Those levels
//! are searched breadth first, so that the processor has few jumps to predict.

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

/// Two or more columns that are disjoint. Words 1 to 3 are the candidates of the last three groups
/// that are disjoint from them all. Word 0 has a byte for each group, which is the place of its
/// column, or all ones until that is chosen. So one AND adds a column to a node.
type Node = Sets;

/// The first word of a node that has only this column.
const fn place_word(group: usize, place: usize) -> u64 {
    !((0xff ^ place as u64) << (8 * group))
}

pub(super) struct ColumnSearch {
    /// At order 6, the candidates that are disjoint from the first column.
    narrowed: [List; GROUPS],
    levels: Levels,
}

struct Levels {
    /// For each candidate of the first group, those of the others that are disjoint from it. For
    /// the later groups, the node of that candidate alone.
    disjoint: [[Sets; WORD]; GROUPS - 1],
    values: [[Column; WORD]; GROUPS],
    /// The nodes of one level, and those of the next. Neither ever shrinks.
    parents: Vec<Node>,
    children: Vec<Node>,
    /// The parents that have candidates left to try, each with those.
    pending: Vec<(usize, u64)>,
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
            pending: Vec::new(),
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

/// Adds a column to a node, and says whether that leaves a candidate in each later group.
#[inline(always)]
fn join<S: Simd>(simd: S, parent: u64x4<S>, column: &Node, child: &mut Node) -> bool {
    let joined = parent & u64x4::load_array_ref(simd, column);
    joined.store_array(child);
    joined.simd_eq(0).all_false()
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
        self.children.resize(self.children.len().max(WORD * WORD), Node::default());
        let (children, mut count) = (&mut self.children[..WORD * WORD], 0);
        for (place, &[mut seconds, a, b, c]) in
            self.disjoint[0][..groups[0].len()].iter().enumerate()
        {
            let parent = u64x4::load_array(simd, [place_word(0, place), a, b, c]);
            while seconds != 0 {
                let second = &self.disjoint[1][seconds.trailing_zeros() as usize % WORD];
                count +=
                    usize::from(join(simd, parent, second, &mut children[count % (WORD * WORD)]));
                seconds &= seconds - 1;
            }
        }
        count = self.descend::<S, 2>(simd, count);
        count = self.descend::<S, 3>(simd, count);
        let (nodes, values) = (&self.children[..count], &self.values);
        sink.take(
            count,
            #[inline(always)]
            |number| {
                let [places, .., last] = nodes[number];
                let places = (places & place_word(4, last.trailing_zeros() as usize)).to_le_bytes();
                let mut columns = [first; N];
                for (column, group) in columns.iter_mut().zip((0..GROUPS).rev()) {
                    *column = values[group][usize::from(places[group]) % WORD];
                }
                columns
            },
        );
    }

    /// Works out which candidates are disjoint. The first row needs no test, as the groups differ
    /// in it.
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
                // The words of the groups that are settled must not make a node look dead.
                let settled = u64x4::load_array(
                    simd,
                    std::array::from_fn(|word| if word < group { u64::MAX } else { 0 }),
                );
                let node = &mut self.disjoint[group][place % WORD];
                (sets | settled).store_array(node);
                if group > 0 {
                    node[0] = place_word(group, place);
                }
            }
        }
    }

    /// Adds a column of this group to the first `count` nodes, in every way that leaves a candidate
    /// in each later group. Each pass takes one candidate from every node that still has one.
    #[inline(always)]
    fn descend<S: Simd, const GROUP: usize>(&mut self, simd: S, mut count: usize) -> usize {
        std::mem::swap(&mut self.parents, &mut self.children);
        let (parents, mut found) = (&self.parents[..count], 0);
        self.pending.clear();
        self.pending.extend(parents.iter().map(|node| node[GROUP - 1]).enumerate());
        while count > 0 {
            if self.children.len() < found + count {
                self.children.resize(2 * (found + count), Node::default());
            }
            let (pending, children) = (&mut self.pending[..count], &mut self.children[..]);
            count = 0;
            for number in 0..pending.len() {
                let (parent, open) = pending[number];
                let column = &self.disjoint[GROUP][open.trailing_zeros() as usize % WORD];
                found += usize::from(join(
                    simd,
                    u64x4::load_array_ref(simd, &parents[parent]),
                    column,
                    &mut children[found],
                ));
                pending[count] = (parent, open & (open - 1));
                count += usize::from(open & (open - 1) != 0);
            }
        }
        found
    }
}
