//! Groups: the independent choices whose product is a step's candidates.
//!
//! A *position* is a place in the square, `row × order + column`. A step builds a line on fixed
//! positions. Each group owns a few of them and offers some options for what goes there.

use std::collections::BTreeSet;

pub(crate) type Position = usize;

/// Some options for part of a line.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The positions whose values each option would put on the line. The first is the line's own.
    pub options: Vec<Vec<Position>>,
    /// From each option to the next, the pairs of a position that joins the line and one that
    /// leaves it. Sums are tabulated from these.
    pub changes: Vec<Vec<[Position; 2]>>,
    /// How an option is taken: the digits of its number, the highest first.
    pub digits: Vec<Digit>,
    /// How many entries of its table lie between two of its options.
    pub place_value: usize,
}

/// Exchanges of two positions, made one after another.
pub(crate) type Swaps = Vec<[Position; 2]>;

/// One digit of an option's number. A digit of value `j` makes the first `j` moves.
#[derive(Clone, Debug)]
pub(crate) struct Digit {
    /// How many options lie between two of its values.
    pub place_value: usize,
    pub moves: Vec<Swaps>,
    /// The same moves, if they fall into chains that do not meet.
    pub chains: Option<Vec<Chain>>,
}

/// One swap of each move, all with the same position at one end.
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
        // They hold every swap and do not meet if the positions number one a swap and one a chain.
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
        let mut layout = Layout::default();
        let mut swap_for = |change: &[Position; 2]| {
            let swap = change.map(|origin| layout.place_of(origin));
            layout.0.push(swap);
            swap
        };
        let moves = group.changes.iter().map(|changes| changes.iter().map(&mut swap_for).collect());
        group.digits = vec![Digit::new(1, moves.collect())];
        group
    }

    /// The options that the moves of some digits, the highest first, bring to `line`.
    pub fn moving(line: &[Position], moves_of_digits: Vec<Vec<Swaps>>) -> Self {
        let (mut digits, mut options) = (Vec::new(), 1);
        for moves in moves_of_digits.into_iter().rev() {
            let place_value = options;
            options *= moves.len() + 1;
            digits.insert(0, Digit::new(place_value, moves));
        }
        let options = (0..options).map(|option| {
            let layout = Layout(swaps_of(&digits, option).collect());
            line.iter().map(|&place| layout.origin_of(place)).collect()
        });
        let group = Self::counted(options.collect());
        Self { digits, ..group }
    }

    /// Whether the second half of the options are the complements of the first half, within the
    /// positions of the first and the last.
    fn is_symmetric(&self) -> bool {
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

fn swaps_of(digits: &[Digit], option: usize) -> impl Iterator<Item = [Position; 2]> {
    digits.iter().flat_map(move |Digit { place_value, moves, .. }| {
        moves[..option / place_value % (moves.len() + 1)].iter().flatten().copied()
    })
}

fn missing<'a>(these: &'a [Position], from: &'a [Position]) -> impl Iterator<Item = Position> {
    these.iter().copied().filter(|position| !from.contains(position))
}

/// Where the values are after some swaps.
#[derive(Default)]
struct Layout(Swaps);

impl Layout {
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

/// All the combinations of some groups' options. The first group's option changes fastest.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub groups: Vec<Group>,
    /// The positions of each combination.
    pub entries: Vec<Vec<Position>>,
    /// Whether every group is symmetric, so that taking all their complements pairs up the entries.
    pub is_symmetric: bool,
}

impl Table {
    pub fn new(mut groups: Vec<Group>) -> Self {
        let mut entries = vec![Vec::new()];
        for group in &mut groups {
            group.place_value = entries.len();
            let extended = group.options.iter().flat_map(|option| {
                entries.iter().map(move |entry| [entry.as_slice(), option].concat())
            });
            entries = extended.collect();
        }
        let is_symmetric = !groups.is_empty() && groups.iter().all(Group::is_symmetric);
        Self { groups, entries, is_symmetric }
    }

    /// Shares groups between an outer and an inner table of about equal size.
    pub fn split(mut groups: Vec<Group>) -> [Self; 2] {
        groups.sort_by_key(|group| std::cmp::Reverse(group.options.len()));
        // A symmetric inner table is twice as fast, so have one if it can be large enough.
        let all: usize = groups.iter().map(|group| group.options.len()).product();
        let wide = groups.partition_point(|group| group.options.len() > 2);
        let needed = (0..).find(|inner| 1 << (2 * inner) >= all).expect("an endless range");
        if wide > 0 && wide + needed <= groups.len() {
            let inner = groups.split_off(groups.len() - needed);
            return [groups, inner].map(Self::new);
        }
        let mut halves = [(1, Vec::new()), (1, Vec::new())];
        for group in groups {
            let smaller = &mut halves[usize::from(halves[1].0 < halves[0].0)];
            smaller.0 *= group.options.len();
            smaller.1.push(group);
        }
        // Children copy a running count for each outer entry, so that table is the smaller.
        halves.sort_by_key(|half| half.0);
        halves.map(|half| Self::new(half.1))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The swaps that put entry `index` on the line.
    pub fn swaps(&self, index: usize) -> impl Iterator<Item = [Position; 2]> {
        self.groups.iter().flat_map(move |group| swaps_of(&group.digits, index / group.place_value))
    }
}

/// Every half of some values, as the options of a symmetric group. Neighbours differ in one value,
/// except at the middle of the list.
pub(crate) fn halves(values: &[Position]) -> Vec<Vec<Position>> {
    /// The revolving-door order.
    fn walk(values: &[Position], k: usize) -> Vec<Vec<Position>> {
        match values.split_last() {
            Some((&last, rest)) if k > 0 && k < values.len() => {
                let with_last = walk(rest, k - 1).into_iter().rev();
                walk(rest, k)
                    .into_iter()
                    .chain(with_last.map(|some| [some, vec![last]].concat()))
                    .collect()
            }
            _ => vec![values[..k].to_vec()],
        }
    }
    let firsts = walk(&values[..values.len() - 1], values.len() / 2);
    let seconds = firsts.iter().rev().map(|first| missing(values, first).collect()).collect();
    [firsts, seconds].concat()
}

/// Heap's swaps, which lead through all the orders of `length` things.
pub(crate) fn all_orders(length: usize) -> Vec<[usize; 2]> {
    if length < 2 {
        return Vec::new();
    }
    let mut swaps = all_orders(length - 1);
    for round in 0..length - 1 {
        swaps.push([if length.is_multiple_of(2) { round } else { 0 }, length - 1]);
        swaps.extend(all_orders(length - 1));
    }
    swaps
}

/// Every way to pair up `indices`. Of an odd number, one is paired with itself.
pub(crate) fn pairings(indices: &[usize]) -> Vec<Vec<[usize; 2]>> {
    if indices.is_empty() {
        return vec![Vec::new()];
    }
    let first_pairs: Vec<[usize; 2]> = if indices.len().is_multiple_of(2) {
        indices[1..].iter().map(|&other| [indices[0], other]).collect()
    } else {
        indices.iter().map(|&single| [single, single]).collect()
    };
    let mut all = Vec::new();
    for pair in first_pairs {
        let rest: Vec<_> = missing(indices, &pair).collect();
        all.extend(pairings(&rest).into_iter().map(|rest| [vec![pair], rest].concat()));
    }
    all
}
