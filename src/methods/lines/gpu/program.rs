//! The GPU's plan, and its encoding as the words that the shader reads.
//!
//! The words are: 17 for each step, in the order of the shader's `Step`; the first population;
//! then the lists that the steps point to. A swap is `a | b << 8`, and a stir adds `bit << 16`.

use crate::methods::lines::Target;
use crate::methods::lines::plan::LinePlan;
use crate::methods::lines::plan::combinatorics::{is_even, pairings, splits};
use crate::methods::lines::plan::group::Position;
use crate::methods::lines::plan::step::{Shuffle, Step};
use crate::methods::lines::plan::table::SumTable;
use crate::methods::lines::plan::tuning::{
    Candidates, ColumnOrders, DiagonalSteps, Lane, Resampling, Runs, StepTuning, Tuning,
    step_tunings,
};

/// The threads of a workgroup, and the particles of nearly every step.
const LANES: usize = 128;

const WORDS_PER_STEP: usize = 17;

/// The plan of `lines-gpu-v1`. It shares no setting with the CPU's, so either can change alone.
pub(super) fn plan(target: Target) -> LinePlan {
    let runs = match target.order {
        3 => Runs { columns: &[3], pairings: &[3] },
        4 => Runs { columns: &[4], pairings: &[4] },
        5 => Runs { columns: &[4], pairings: &[5] },
        7 => Runs { columns: &[4, 3], pairings: &[7] },
        _ => Runs { columns: &[4, 3], pairings: &[8] },
    };
    let (order, resampling) = (target.order, Resampling::Particles);
    let candidates = Candidates::Even(if order == 8 { 600 } else { 450 });
    let usual = StepTuning { particles: LANES, candidates, resampling };
    // Only at order 6 does the gain outweigh the workgroup memory.
    let last_column = StepTuning { particles: if order == 6 { 2 * LANES } else { LANES }, ..usual };
    let tuning = Tuning {
        lane: Lane::U8,
        lists_first_rows: false,
        rows: step_tunings(order, usual, &[]),
        columns: step_tunings(order, usual, &[last_column]),
        diagonals: DiagonalSteps {
            main_particles: LANES,
            other_particles: LANES,
            resampling,
            column_orders: ColumnOrders::Heap,
            runs,
        },
    };
    LinePlan::new(target, &tuning)
}

/// The outer and the inner table. The inner sums live in registers, and the last step only
/// counts, so there the smaller table goes inside.
fn tables(step: &Step) -> [&SumTable; 2] {
    if step.children == 0 { [&step.inner, &step.outer] } else { [&step.outer, &step.inner] }
}

/// The plan's steps, and the count of diagonal pairs as one more.
pub(super) fn steps(plan: &LinePlan) -> usize {
    plan.steps.len() + usize::from(plan.diagonal_pairs)
}

/// The size of the shader's `workgroup` variables.
pub(super) fn workgroup_bytes(plan: &LinePlan) -> usize {
    let (particles, area) = (plan.largest(|step| step.particles), plan.area());
    4 * (2 * (area.div_ceil(4) + 1) * particles + steps(plan) * (area + 2) + LANES + LANES / 16)
}

pub(super) fn source(plan: &LinePlan) -> String {
    let numbers = [
        ("ORDER", plan.order),
        ("STEPS", steps(plan)),
        ("LANES", LANES),
        ("MAX_PARTICLES", plan.largest(|step| step.particles)),
        ("INNER_WORDS", plan.largest(|step| tables(step)[1].len()).div_ceil(4)),
        ("DIAGONAL_PAIRS", plan.diagonal_pairs.into()),
    ];
    let splits = splits().map(|[top, mut bottom]| {
        if !is_even(&[top, bottom].concat()) {
            bottom.swap(0, 1);
        }
        format!("{}u,", top.iter().chain(&bottom).rfold(0, |digits, column| digits << 4 | column))
    });
    let pairings = pairings(&[0, 1, 2, 3, 4, 5]).into_iter().map(|pairs| {
        let [a, b, c] = [0, 1, 2].map(|pair| 6 * pairs[pair][0] + pairs[pair][1]);
        format!("vec3({a}u, {b}u, {c}u),")
    });
    format!(
        "{} const SPLITS = array({}); const PAIRINGS = array({}); {}",
        numbers.map(|(name, value)| format!("const {name} = {value}u; ")).concat(),
        splits.collect::<String>(),
        pairings.collect::<String>(),
        include_str!("lines.wgsl")
    )
}

pub(super) fn encode(plan: &LinePlan) -> Vec<u32> {
    const NO_SHUFFLE: usize = 4;
    let mut words = vec![0; steps(plan) * WORDS_PER_STEP];
    if plan.diagonal_pairs {
        words[plan.steps.len() * WORDS_PER_STEP..][..2].copy_from_slice(&[LANES, NO_SHUFFLE]);
    }
    let squares = plan.start.squares(0);
    for word in 0..plan.area().div_ceil(4) {
        words.extend(squares.iter().map(|square| {
            let cells = square.iter().skip(4 * word).take(4);
            cells.rfold(0, |word, &cell| word << 8 | usize::from(cell))
        }));
    }
    for (number, step) in plan.steps.iter().enumerate() {
        let (kind, extent) = match step.shuffle {
            Shuffle::Pool { rows } => (0, rows),
            Shuffle::WithinRows { columns } => (1, columns),
            Shuffle::RowsAndColumns => (2, 0),
            Shuffle::Alike => (3, 0),
        };
        let mut header =
            vec![step.particles, kind, extent, words.len(), words.len() + step.stirs.len()];
        words.extend(step.stirs.iter().map(|stir| swap_word(stir.swap) | stir.bit << 16));
        header.extend([1, step.fixed.len(), words.len(), 0]);
        words.extend(&step.fixed);
        assert!(
            step.children == 0 || step.particles * max_matches(step) < 1 << 16,
            "draws are 16-bit"
        );
        for table in tables(step) {
            header.extend(encode_table(table, plan.area(), &mut words));
        }
        words[number * WORDS_PER_STEP..][..WORDS_PER_STEP].copy_from_slice(&header);
    }
    words.into_iter().map(|word| word as u32).collect()
}

/// A bound on one particle's matches. Values are distinct, so of the options of a group that owns
/// a single position at most one completes a match.
fn max_matches(step: &Step) -> usize {
    let groups = step.outer.groups.iter().chain(&step.inner.groups);
    let singles = groups.filter(|group| group.options[0].len() == 1);
    let exclusive = singles.map(|group| group.options.len()).fold(1, usize::max);
    step.outer.len() * step.inner.len() / exclusive
}

fn swap_word([a, b]: [Position; 2]) -> usize {
    a | b << 8
}

fn encode_table(table: &SumTable, area: usize, words: &mut Vec<usize>) -> [usize; 4] {
    let entries = words.len();
    words.extend(table.entries.iter().flatten());
    let bounds = words.len();
    words.resize(bounds + table.len() + 1, bounds + table.len() + 1);
    for entry in 0..table.len() {
        words.extend(shortest(table.swaps(entry), area).into_iter().map(swap_word));
        words[bounds + entry + 1] = words.len();
    }
    [table.len(), table.entries[0].len(), entries, bounds]
}

/// The fewest swaps with the same effect as these.
fn shortest(swaps: impl Iterator<Item = [Position; 2]>, area: usize) -> Vec<[Position; 2]> {
    let mut arrangement: Vec<Position> = (0..area).collect();
    swaps.for_each(|[a, b]| arrangement.swap(a, b));
    let mut undoing = Vec::new();
    for place in 0..area {
        while arrangement[place] != place {
            let home = arrangement[place];
            arrangement.swap(place, home);
            undoing.push([place, home]);
        }
    }
    undoing.reverse();
    undoing
}
