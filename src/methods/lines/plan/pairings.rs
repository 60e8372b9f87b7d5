//! All the pairings of some indices, arranged so that their sums share work.
//!
//! They are the candidates for the other diagonal, on which a pair (i, j) puts cells (i, j) and
//! (j, i). Three pairings that differ only in their last four indices share the rest of their sum.

use super::combinatorics::pairings;
use super::group::Position;

#[derive(Debug)]
pub(crate) struct Pairings {
    /// The cells of each pair. Of an odd number of indices, one is paired with itself.
    pub pairs: Vec<[Position; 2]>,
    /// The pairings, in threes that differ only in their last four indices.
    pub triples: Vec<Triple>,
    /// How many pairs the pairings of a triple share.
    pub shared: usize,
}

/// Three pairings. A pair is given by its index in `Pairings::pairs`.
#[derive(Debug)]
pub(crate) struct Triple {
    /// The pairs that all three have. Only the first `Pairings::shared` are used.
    pub shared: [u8; 3],
    pub last_two: [[u8; 2]; 3],
}

impl Pairings {
    /// The pairings of the first `indices` rows and columns, of which there are 3 to 10.
    pub fn new(order: usize, indices: usize) -> Self {
        // An odd number gets one dummy index, and pairing i with it stands for cell (i, i).
        let even = indices.next_multiple_of(2);
        assert!((4..=10).contains(&even));
        let cells = |i, j| {
            if j == indices { [i * order + i; 2] } else { [i * order + j, j * order + i] }
        };
        let pairs = (0..even).flat_map(|j| (0..j).map(move |i| cells(i, j))).collect();
        let place = |[i, j]: [usize; 2]| (j * (j - 1) / 2 + i) as u8;
        let all = pairings(&Vec::from_iter(0..even));
        let shared = even / 2 - 2;
        let triples = all.as_chunks::<3>().0.iter().map(|triple| Triple {
            shared: std::array::from_fn(|pair| place(triple[0][pair.min(shared)])),
            last_two: triple
                .each_ref()
                .map(|pairs| [place(pairs[shared]), place(pairs[shared + 1])]),
        });
        Self { pairs, triples: triples.collect(), shared }
    }
}
