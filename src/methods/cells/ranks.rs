//! The random numbers of both fillers, as the plain one takes them.
//!
//! A random cell draws a *rank*: a place among the free values, in ascending order. That is the same
//! uniform choice as Trump's `Rand(35)` with rejection. Each cell has a stream of ranks of its own,
//! and the partial squares that reach the cell take them in the order of the search. So it does not
//! matter whether those squares are filled one by one or side by side.

use rand::SeedableRng;

use crate::methods::sampler::rng::{Draws, Generator};

/// A stream makes a *row* of this many ranks at a time, one for each lane of the fast filler.
pub(super) const LANES: usize = 64;

/// The copies of xoshiro256++ that make one stream.
pub(super) const GENERATORS: usize = 8;

/// The first states of a stream's generators.
pub(super) type StreamSeed = [[u64; 4]; GENERATORS];

/// The seed of each step's stream.
pub(super) fn stream_seeds(seeds: &mut Generator) -> [StreamSeed; 36] {
    let mut all = [StreamSeed::default(); 36];
    all.as_flattened_mut().as_flattened_mut().fill_with(|| seeds.word());
    all
}

/// Where the plain filler gets its ranks.
pub(super) trait Ranks {
    /// The ranks of the next square's `draws` draws at step `m`. Each is among the values that the
    /// earlier ones have left.
    fn next(&mut self, m: usize, draws: usize) -> impl Iterator<Item = u8>;
}

/// The streams of all the steps.
pub(super) struct Streams([Stream; 36]);

struct Stream {
    generators: [Generator; GENERATORS],
    /// The latest row for each of a square's draws, and the squares that have taken ranks.
    rows: Vec<[u8; LANES]>,
    squares: usize,
}

impl Streams {
    pub fn new(seeds: &mut Generator) -> Self {
        let generator = |state: [u64; 4]| {
            let bytes = state.map(u64::to_le_bytes);
            Generator::from_seed(bytes.as_flattened().try_into().expect("32 bytes"))
        };
        let stream = |seed: StreamSeed| Stream {
            generators: seed.map(generator),
            rows: Vec::new(),
            squares: 0,
        };
        Self(stream_seeds(seeds).map(stream))
    }
}

impl Ranks for Streams {
    fn next(&mut self, m: usize, draws: usize) -> impl Iterator<Item = u8> {
        let Stream { generators, rows, squares } = &mut self.0[m];
        let lane = *squares % LANES;
        *squares += 1;
        if lane == 0 {
            rows.clear();
            rows.extend((0..draws).map(|drawn| next_row(generators, (36 - m - drawn) as u32)));
        }
        rows.iter().map(move |row| row[lane])
    }
}

/// Exactly uniform draws from `0..bound`, each from 16 bits by Lemire's method. If one must be
/// rejected, all are. The even lanes take a word from each generator, and then the odd lanes do.
fn next_row(generators: &mut [Generator; GENERATORS], bound: u32) -> [u8; LANES] {
    let mut products = [0; LANES];
    loop {
        for parity in 0..2 {
            for (generator, products) in generators.iter_mut().zip(products.chunks_exact_mut(8)) {
                let word = generator.word();
                for piece in 0..4 {
                    products[2 * piece + parity] = u32::from((word >> (16 * piece)) as u16) * bound;
                }
            }
        }
        if products.iter().all(|product| product & 0xffff >= 0x1_0000 % bound) {
            return products.map(|product| (product >> 16) as u8);
        }
    }
}
