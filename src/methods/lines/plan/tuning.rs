//! The populations and candidates of each order, chosen with `cargo bench --bench tune`.
//!
//! They decide what a seed draws: a change here needs a new sampler version.

use crate::methods::lines::target::Target;

/// Below this order a particle has so few matches that large populations gain nothing.
const FIRST_LARGE_ORDER: usize = 6;

/// The two sizes of trial on a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Populations {
    /// For samples, which take one square from a trial. No row has a fixed place.
    Small,
    /// For estimates and means, which they make cheaper.
    Large,
}

/// Up to order 8 a line's sum is within 255 of the magic sum, so wrapping bytes compare exactly.
pub(crate) const MAX_BYTE_ORDER: usize = 8;

/// How the children of a step are drawn from its matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resampling {
    /// Each child by itself, from the whole population.
    Particles,
    /// Each island of children from one island of parents, which is much faster to copy.
    Islands,
}

/// The lines that a particle tries in a step. A *pile* is the values that one place on the line can
/// take: in a column step, those that are left in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Candidates {
    /// At most this many, with the budget shared evenly among the piles.
    Even(usize),
    /// At most `budget`. The first `folded` piles offer two values each and make the inner table.
    /// The others are tied into bundles, which offer up to `width` values from each pile.
    Bundled { budget: usize, folded: usize, width: usize },
    /// For the last two rows: groups that offer any k of 2k values, for each of these k.
    Halves(&'static [usize]),
}

/// The settings of one row or column step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StepTuning {
    pub particles: usize,
    pub candidates: Candidates,
    pub resampling: Resampling,
}

/// The integer in which a SIMD lane holds a value or a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    /// Sums are compared modulo 256.
    U8,
    U16,
}

impl Lane {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
        }
    }
}

/// All the settings of a plan. Populations are powers of two, from 128 up.
#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    pub lane: Lane,
    /// Whether the first row comes from a list of them all, in place of the first step.
    pub lists_first_rows: bool,
    /// The settings of each step, in order.
    pub rows: Vec<StepTuning>,
    pub columns: Vec<StepTuning>,
    pub diagonals: DiagonalSteps,
}

/// The steps that make the two diagonals magic.
///
/// Order 6 has neither. It counts all the pairs of diagonals of `main_particles` squares at once.
#[derive(Clone, Debug)]
pub(crate) struct DiagonalSteps {
    pub main_particles: usize,
    pub other_particles: usize,
    pub resampling: Resampling,
    pub column_orders: ColumnOrders,
    pub runs: Runs,
}

/// How the orders of a run of columns are numbered. The number of a match decides its children.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ColumnOrders {
    /// As in Heap's algorithm. Reaching the last order of four columns takes 23 swaps.
    Heap,
    /// In the factorial number system, with a digit for each place. That takes at most 6 swaps.
    Factorial,
}

/// The lengths of the runs of neighbouring indices that the diagonal steps vary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Runs {
    /// Every order of each run of columns is tried for the main diagonal.
    pub columns: &'static [usize],
    /// Every pairing within each run is tried for the other diagonal.
    pub pairings: &'static [usize],
}

/// The settings of all the row steps, or of all the column steps: `usual`, but ending with `last`.
pub(crate) fn step_tunings(
    order: usize,
    usual: StepTuning,
    last: &[StepTuning],
) -> Vec<StepTuning> {
    [&vec![usual; order - 1], last].concat().split_off(last.len())
}

impl Tuning {
    pub fn cpu(target: Target, populations: Populations) -> Self {
        if populations == Populations::Small || target.order < FIRST_LARGE_ORDER {
            Self::small(target)
        } else {
            Self::large(target.order)
        }
    }

    fn small(Target { order, diagonals, .. }: Target) -> Self {
        let (candidates, particles) = match order {
            ..=5 => (100, 256),
            6 => (600, 256),
            7 | 8 => (765, 256),
            9..=11 => (2400, 256),
            12..=18 => (4096, 256),
            19..=24 => (8192, 256),
            _ => (16_384, 512),
        };
        let [last_column, main_particles, other_particles] = match (order, diagonals) {
            (6, true) => [1024, 512, 512],
            (7, _) => [512, 512, 256],
            (..=9, _) => [512; 3],
            _ => [particles; 3],
        };
        let resampling = Resampling::Particles;
        let usual = StepTuning { particles, candidates: Candidates::Even(candidates), resampling };
        Self {
            lane: if order <= MAX_BYTE_ORDER { Lane::U8 } else { Lane::U16 },
            lists_first_rows: false,
            rows: step_tunings(order, usual, &[]),
            columns: step_tunings(order, usual, &[StepTuning { particles: last_column, ..usual }]),
            diagonals: DiagonalSteps {
                main_particles,
                other_particles,
                resampling,
                column_orders: ColumnOrders::Heap,
                runs: runs_v1(order),
            },
        }
    }

    fn large(order: usize) -> Self {
        let Stages { usual, last_row, last_columns } = stages_v2(order);
        let (main_particles, other_particles) = match order {
            6 => (1024, 1024),
            7 => (2048, 2048),
            8 => (1024, 2048),
            9..=11 => (512, 256),
            _ => (256, 256),
        };
        let runs = match order {
            8 => Runs { columns: &[4, 4], pairings: &[8] },
            9 => Runs { columns: &[4, 4], pairings: &[9] },
            11 => Runs { columns: &[4, 3, 3], pairings: &[9] },
            _ => runs_v1(order),
        };
        Self {
            // At order 12 a quarter of the matches would be false, and that costs more than it
            // saves.
            lane: if order <= 11 { Lane::U8 } else { Lane::U16 },
            // Order 8 has four million such rows, which would take 250 MB.
            lists_first_rows: order <= 7,
            rows: step_tunings(order, usual, &[last_row]),
            columns: step_tunings(order, usual, &last_columns),
            diagonals: DiagonalSteps {
                main_particles,
                other_particles,
                resampling: Resampling::Islands,
                column_orders: ColumnOrders::Factorial,
                runs,
            },
        }
    }
}

/// The settings of the row and column steps. The last steps have few candidates, so they are noisy
/// and cheap, and get more particles than the usual ones.
struct Stages {
    usual: StepTuning,
    last_row: StepTuning,
    last_columns: Vec<StepTuning>,
}

fn stages_v2(order: usize) -> Stages {
    // Each of these takes the particles first, and then the candidates of one particle.
    let step = |particles, candidates| StepTuning {
        particles,
        candidates,
        resampling: Resampling::Islands,
    };
    let even = |particles, budget| step(particles, Candidates::Even(budget));
    let halves = |particles, sizes| step(particles, Candidates::Halves(sizes));
    let whole = |particles, budget| {
        step(particles, Candidates::Bundled { budget, folded: 0, width: order })
    };
    let folded = |particles, budget, folded| {
        step(particles, Candidates::Bundled { budget, folded, width: 11 })
    };
    match order {
        6 => Stages {
            usual: whole(256, 1300),
            last_row: halves(512, &[3, 3]),
            last_columns: vec![
                whole(512, 650),
                whole(512, 650),
                even(1024, 512),
                even(1024, 243),
                // Identical children would count the same diagonals again, and islands make more.
                StepTuning { resampling: Resampling::Particles, ..even(2048, 32) },
            ],
        },
        7 => Stages {
            usual: whole(256, 3200),
            last_row: halves(512, &[3, 3]),
            last_columns: vec![whole(512, 1024), even(1024, 729), even(2048, 64)],
        },
        8 => Stages {
            usual: whole(256, 4096),
            last_row: halves(512, &[3, 2, 2]),
            last_columns: vec![
                whole(512, 1300),
                whole(512, 1024),
                even(512, 2187),
                even(2048, 128),
            ],
        },
        9 => Stages {
            usual: whole(256, 3200),
            last_row: halves(256, &[2, 2, 2, 2]),
            last_columns: vec![whole(256, 4096), whole(512, 2187), even(1024, 256)],
        },
        10 => Stages {
            usual: whole(256, 4096),
            last_row: even(256, 4000),
            last_columns: vec![whole(256, 6561), even(1024, 512)],
        },
        11 => Stages {
            usual: whole(256, 4096),
            last_row: even(256, 2400),
            last_columns: vec![whole(256, 6561), even(512, 1024)],
        },
        12 | 13 => Stages {
            usual: folded(128, 4096, 5),
            last_row: even(256, 4096),
            last_columns: vec![even(256, 4096); 2],
        },
        14..=18 => Stages {
            usual: folded(128, 8192, 6),
            last_row: even(256, 4096),
            last_columns: vec![even(256, 4096)],
        },
        19..=24 => Stages {
            usual: folded(128, 16_384, 7),
            last_row: even(256, 8192),
            last_columns: vec![even(256, 8192)],
        },
        _ => Stages {
            usual: folded(256, 16_384, 7),
            last_row: even(256, 16_384),
            last_columns: vec![even(256, 16_384)],
        },
    }
}

fn runs_v1(order: usize) -> Runs {
    match order {
        3 => Runs { columns: &[3], pairings: &[3] },
        4 => Runs { columns: &[4], pairings: &[4] },
        5 => Runs { columns: &[4], pairings: &[5] },
        7 => Runs { columns: &[4, 3], pairings: &[7] },
        8 => Runs { columns: &[4, 3], pairings: &[8] },
        9 => Runs { columns: &[4, 4], pairings: &[7] },
        10 => Runs { columns: &[4, 3, 3], pairings: &[10] },
        11 => Runs { columns: &[4, 3, 3], pairings: &[7, 4] },
        12 => Runs { columns: &[3, 3, 3, 3], pairings: &[8, 4] },
        13 | 15 => Runs { columns: &[3, 3, 3, 3], pairings: &[7, 6] },
        14 | 16 => Runs { columns: &[3, 3, 3, 3], pairings: &[8, 6] },
        _ if order % 2 == 1 => Runs { columns: &[3, 3, 3, 3, 3], pairings: &[7, 8] },
        _ => Runs { columns: &[3, 3, 3, 3, 3], pairings: &[8, 8] },
    }
}

/// The trials in a block: about ten milliseconds' worth.
pub(crate) fn block_size(order: usize) -> u64 {
    match order {
        ..=5 => 512,
        6..=8 => 128,
        9..=11 => 64,
        12..=16 => 32,
        17..=24 => 8,
        _ => 2,
    }
}
