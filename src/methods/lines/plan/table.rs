//! A table: every combination of the options of some groups.
//!
//! A step has an outer and an inner table, and a candidate is one entry of each. So a few dozen
//! sums are enough to test hundreds of candidates.

use super::group::{Group, Position, swaps_of};

/// All the combinations of some groups' options. The first group's option changes fastest.
#[derive(Clone, Debug)]
pub(crate) struct SumTable {
    pub groups: Vec<Group>,
    /// The positions of each combination.
    pub entries: Vec<Vec<Position>>,
    /// Whether every group is symmetric. The entries then come in complementary pairs.
    pub is_symmetric: bool,
}

impl SumTable {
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
