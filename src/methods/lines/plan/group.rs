//! Groups: the independent choices whose product is a step's candidates.
//!
//! A *position* is a place in the square, `row × order + column`. A step builds a line on fixed
//! positions. Each group owns a few of them and offers some options for what goes there.

use std::collections::BTreeSet;

use super::combinatorics::missing;

pub(crate) type Position = usize;

/// Some options for part of a line.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The positions whose values each option would put on the line. The first is the line's own.
    pub options: Vec<Vec<Position>>,
    /// What changes from each option to the next: pairs of a position that joins the line and one
    /// that leaves it. The table of sums is built from these.
    pub changes: Vec<Vec<[Position; 2]>>,
    /// The swaps that put an option on the line. Its number is split into these digits, the highest
    /// first.
    pub digits: Vec<Digit>,
    /// Its place value in the number of a table's entry.
    pub place_value: usize,
}

/// Exchanges of two positions, made one after another.
pub(crate) type Swaps = Vec<[Position; 2]>;

/// One digit of an option's number. A digit of value `j` makes the first `j` moves.
#[derive(Clone, Debug)]
pub(crate) struct Digit {
    /// Its place value in the number of an option.
    pub place_value: usize,
    pub moves: Vec<Swaps>,
    /// The same moves as disjoint chains, if they can be arranged so.
    pub chains: Option<Vec<Chain>>,
}

/// A series of swaps that all involve the position `end`, one from each move.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub end: Position,
    pub others: Vec<Position>,
}

impl Digit {
    fn new(place_value: usize, moves: Vec<Swaps>) -> Self {
        let chain = |number: usize| {
            let swaps = moves.iter().map(|swaps| swaps.get(number));
            let end = moves[0][number][1];
            let others = swaps.map(|swap| Some(swap.filter(|swap| swap[1] == end)?[0]));
            Some(Chain { end, others: others.collect::<Option<_>>()? })
        };
        let chains: Option<Vec<_>> = (0..moves.first().map_or(0, Vec::len)).map(chain).collect();
        // The chains are disjoint exactly when positions = swaps + chains.
        let positions: BTreeSet<_> = moves.iter().flatten().flatten().collect();
        let chains = chains.filter(|chains| {
            moves.iter().all(|swaps| swaps.len() == chains.len())
                && positions.len() == chains.len() * (moves.len() + 1)
        });
        Self { place_value, moves, chains }
    }
}

impl Group {
    /// Options that are only counted, never taken.
    pub fn counted(options: Vec<Vec<Position>>) -> Self {
        let changes = options.windows(2).map(|pair| {
            missing(&pair[1], &pair[0]).zip(missing(&pair[0], &pair[1])).map(Into::into).collect()
        });
        Self { changes: changes.collect(), options, digits: Vec::new(), place_value: 1 }
    }

    /// Options whose values may land on the line in any order.
    pub fn exchanging(options: Vec<Vec<Position>>) -> Self {
        let mut group = Self::counted(options);
        let mut permutation = Permutation::default();
        let mut swap_for = |change: &[Position; 2]| {
            let swap = change.map(|origin| permutation.place_of(origin));
            permutation.0.push(swap);
            swap
        };
        let moves = group.changes.iter().map(|changes| changes.iter().map(&mut swap_for).collect());
        group.digits = vec![Digit::new(1, moves.collect())];
        group
    }

    /// The group whose options are what these digits' moves bring to `line`. The highest digit
    /// comes first.
    pub fn moving(line: &[Position], moves_of_digits: Vec<Vec<Swaps>>) -> Self {
        let (mut digits, mut options) = (Vec::new(), 1);
        for moves in moves_of_digits.into_iter().rev() {
            let place_value = options;
            options *= moves.len() + 1;
            digits.insert(0, Digit::new(place_value, moves));
        }
        let options = (0..options).map(|option| {
            let permutation = Permutation(swaps_of(&digits, option).collect());
            line.iter().map(|&place| permutation.origin_of(place)).collect()
        });
        let group = Self::counted(options.collect());
        Self { digits, ..group }
    }

    /// Whether the second half of the options are the complements of the first half, within the
    /// positions of the first and the last.
    pub(super) fn is_symmetric(&self) -> bool {
        let (firsts, seconds) = self.options.split_at(self.options.len() / 2);
        let both = |a: &[Position], b: &[Position]| {
            let mut both = [a, b].concat();
            both.sort_unstable();
            both
        };
        let all = both(&self.options[0], &seconds[seconds.len() - 1]);
        firsts.len() == seconds.len()
            && firsts.iter().all(|first| seconds.iter().any(|second| both(first, second) == all))
    }
}

pub(super) fn swaps_of(digits: &[Digit], option: usize) -> impl Iterator<Item = [Position; 2]> {
    digits.iter().flat_map(move |Digit { place_value, moves, .. }| {
        moves[..option / place_value % (moves.len() + 1)].iter().flatten().copied()
    })
}

/// The permutation that some swaps make.
#[derive(Default)]
struct Permutation(Swaps);

impl Permutation {
    fn place_of(&self, origin: Position) -> Position {
        self.0.iter().fold(origin, follow)
    }

    fn origin_of(&self, place: Position) -> Position {
        self.0.iter().rfold(place, follow)
    }
}

fn follow(position: Position, &[a, b]: &[Position; 2]) -> Position {
    if position == a {
        b
    } else if position == b {
        a
    } else {
        position
    }
}
