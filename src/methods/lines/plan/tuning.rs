//! The populations and candidates of each order, chosen with `cargo bench --bench tune`.
//!
//! They decide what a seed draws: a change here needs a new sampler version.

use std::ops::RangeInclusive;

use crate::methods::lines::target::Target;

/// The versions of the sampler that runs on the CPU.
pub(crate) const VERSIONS: RangeInclusive<u32> = 1..=2;

/// Below this order a particle has so few matches that version 2 keeps the plan of version 1.
pub(crate) const FIRST_ORDER_OF_V2: usize = 6;

/// Up to order 8 a line's sum is within 255 of the magic sum, so wrapping bytes compare exactly.
pub(crate) const MAX_BYTE_ORDER: usize = 8;

/// How the children of a step are drawn from its matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    /// Each child by itself, from the whole population.
    Particles,
    /// Each island of children from one island of parents, which is much faster to copy.
    Islands,
}

/// The lines that a particle tries in a step. A *pile* is the values that one place on the line can
/// take: in a column step, those that are left in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Candidates {
    /// At most this many, with a few values from each of as many piles as that allows.
    Spread(usize),
    /// At most `budget`. The first `folded` piles offer two values each and make the inner table.
    /// The others are tied into bundles, which offer up to `width` values from each pile.
    Bundled { budget: usize, folded: usize, width: usize },
    /// For the last two rows: groups that offer any k of 2k values, for each of these k.
    Halves(&'static [usize]),
}

/// What one row or column step spends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effort {
    pub particles: usize,
    pub candidates: Candidates,
    pub scheme: Scheme,
}

/// Populations are powers of two, from 128 up.
#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    /// Whether lanes are bytes, and not 16-bit words.
    pub bytes: bool,
    /// Whether the first row comes from a list of them all, in place of the first step.
    pub lists_first_rows: bool,
    /// One effort for each step, in order.
    pub rows: Vec<Effort>,
    pub columns: Vec<Effort>,
    pub diagonals: Diagonals,
}

#[derive(Clone, Debug)]
pub(crate) enum Diagonals {
    /// Order 6: all the pairs of diagonals of this many squares are counted at once.
    AllPairs(usize),
    Steps(DiagonalSteps),
}

#[derive(Clone, Debug)]
pub(crate) struct DiagonalSteps {
    /// The particles of the step for the main diagonal, and of that for the other.
    pub particles: [usize; 2],
    pub scheme: Scheme,
    /// The runs of columns whose every order is tried for the main diagonal.
    pub column_runs: &'static [usize],
    /// The runs of indices whose every pairing is tried for the other diagonal.
    pub pairing_runs: &'static [usize],
}

/// The efforts of the steps that make the rows, or the columns. They end with `last`.
pub(crate) fn efforts(order: usize, usual: Effort, last: &[Effort]) -> Vec<Effort> {
    [&vec![usual; order - 1], last].concat().split_off(last.len())
}

impl Tuning {
    /// The tuning of a version of the CPU's sampler.
    pub fn cpu(target: Target, version: u32) -> Self {
        if version == 1 || target.order < FIRST_ORDER_OF_V2 {
            Self::v1(target)
        } else {
            Self::v2(target.order)
        }
    }

    fn v1(Target { order, diagonals, .. }: Target) -> Self {
        let (candidates, particles) = match order {
            ..=5 => (100, 256),
            6 => (600, 256),
            7 | 8 => (765, 256),
            9..=11 => (2400, 256),
            12..=18 => (4096, 256),
            19..=24 => (8192, 256),
            _ => (16_384, 512),
        };
        let [last_column, main_diagonal, other_diagonal] = match (order, diagonals) {
            (6, true) => [1024, 512, 512],
            (7, _) => [512, 512, 256],
            (..=9, _) => [512; 3],
            _ => [particles; 3],
        };
        let scheme = Scheme::Particles;
        let usual = Effort { particles, candidates: Candidates::Spread(candidates), scheme };
        let [column_runs, pairing_runs] = runs_v1(order);
        let particles = [main_diagonal, other_diagonal];
        Self {
            bytes: order <= MAX_BYTE_ORDER,
            lists_first_rows: false,
            rows: efforts(order, usual, &[]),
            columns: efforts(order, usual, &[Effort { particles: last_column, ..usual }]),
            diagonals: match order {
                6 => Diagonals::AllPairs(main_diagonal),
                _ => {
                    Diagonals::Steps(DiagonalSteps { particles, scheme, column_runs, pairing_runs })
                }
            },
        }
    }

    /// The last steps have few candidates, so they are noisy and cheap, and get more particles.
    fn v2(order: usize) -> Self {
        let scheme = Scheme::Islands;
        let effort = |particles, candidates| Effort { particles, candidates, scheme };
        let spread = |particles, budget| effort(particles, Candidates::Spread(budget));
        let halves = |particles, sizes| effort(particles, Candidates::Halves(sizes));
        let bundled = |particles, budget, folded, width| {
            effort(particles, Candidates::Bundled { budget, folded, width })
        };
        let whole = |particles, budget| bundled(particles, budget, 0, order);
        let (usual, last_rows, last_columns) = match order {
            6 => {
                // Twins would count the same pairs of diagonals again, and islands make more.
                let last = Effort { scheme: Scheme::Particles, ..spread(2048, 32) };
                let columns = vec![
                    whole(512, 650),
                    whole(512, 650),
                    spread(1024, 512),
                    spread(1024, 243),
                    last,
                ];
                (whole(256, 1300), halves(512, &[3, 3]), columns)
            }
            7 => {
                let columns = vec![whole(512, 1024), spread(1024, 729), spread(2048, 64)];
                (whole(256, 3200), halves(512, &[3, 3]), columns)
            }
            8 => {
                let columns =
                    vec![whole(512, 1300), whole(512, 1024), spread(512, 2187), spread(2048, 128)];
                (whole(256, 4096), halves(512, &[3, 2, 2]), columns)
            }
            9 => {
                let columns = vec![whole(256, 4096), whole(512, 2187), spread(1024, 256)];
                (whole(256, 3200), halves(256, &[2, 2, 2, 2]), columns)
            }
            10 => (whole(256, 4096), spread(256, 4000), vec![whole(256, 6561), spread(1024, 512)]),
            11 => (whole(256, 4096), spread(256, 2400), vec![whole(256, 6561), spread(512, 1024)]),
            12 | 13 => (bundled(128, 4096, 5, 11), spread(256, 4096), vec![spread(256, 4096); 2]),
            14..=18 => (bundled(128, 8192, 6, 11), spread(256, 4096), vec![spread(256, 4096)]),
            19..=24 => (bundled(128, 16_384, 7, 11), spread(256, 8192), vec![spread(256, 8192)]),
            _ => (bundled(256, 16_384, 7, 11), spread(256, 16_384), vec![spread(256, 16_384)]),
        };
        let [column_runs, pairing_runs] = match order {
            8 => [&[4, 4][..], &[8]],
            9 => [&[4, 4][..], &[9]],
            11 => [&[4, 3, 3][..], &[9]],
            _ => runs_v1(order),
        };
        let particles = match order {
            7 => [2048, 2048],
            8 => [1024, 2048],
            9..=11 => [512, 256],
            _ => [256, 256],
        };
        Self {
            // At order 12 a quarter of the matches would be false, and that costs more than it saves.
            bytes: order <= 11,
            // Order 8 has four million such rows, which would take 250 MB.
            lists_first_rows: order <= 7,
            rows: efforts(order, usual, &[last_rows]),
            columns: efforts(order, usual, &last_columns),
            diagonals: match order {
                6 => Diagonals::AllPairs(1024),
                _ => {
                    Diagonals::Steps(DiagonalSteps { particles, scheme, column_runs, pairing_runs })
                }
            },
        }
    }
}

/// The runs of columns and of indices.
fn runs_v1(order: usize) -> [&'static [usize]; 2] {
    match order {
        3 => [&[3], &[3]],
        4 => [&[4], &[4]],
        5 => [&[4], &[5]],
        6 | 7 => [&[4, 3], &[7]],
        8 => [&[4, 3], &[8]],
        9 => [&[4, 4], &[7]],
        10 => [&[4, 3, 3], &[10]],
        11 => [&[4, 3, 3], &[7, 4]],
        12 => [&[3, 3, 3, 3], &[8, 4]],
        13 | 15 => [&[3, 3, 3, 3], &[7, 6]],
        14 | 16 => [&[3, 3, 3, 3], &[8, 6]],
        _ if order % 2 == 1 => [&[3, 3, 3, 3, 3], &[7, 8]],
        _ => [&[3, 3, 3, 3, 3], &[8, 8]],
    }
}

/// The trials in a block: about ten milliseconds' worth.
pub(crate) fn block_size(order: usize, version: u32) -> u64 {
    match order {
        6..=8 if version > 1 => 128,
        ..=8 => 512,
        9..=11 => 64,
        12..=16 => 32,
        17..=24 => 8,
        _ => 2,
    }
}
