use std::sync::LazyLock;

use proptest::prelude::*;

use super::order::{FREE_CELLS, I11, I21};
use super::plain::Board;
use super::predict::{Probes, variance};
use super::*;
use crate::run::tally_of;
use crate::sampler::rng::block_generator;
use crate::stats::Tally;
use crate::testing::is_magic;

type Cells = [i32; 36];

fn context(schedule: CellSchedule, seed: u64, cancel: &Cancel) -> Context<'_> {
    Context::new(schedule, block_generator("test", seed, 0), cancel)
}

/// Squares that the plain filler completes.
fn squares(case: Case, wanted: usize) -> Vec<Cells> {
    let (cancel, mut squares) = (Cancel::new(), Vec::new());
    let mut context = context(CellSchedule::range(2, 16), 1, &cancel);
    while squares.len() < wanted {
        plain::count(case, &mut Board::new(case), 1, &mut context, |filled, board| {
            squares.extend((filled == 36).then_some(board.cells));
            true
        });
    }
    squares
}

/// Trump's conditions, written out again from his description.
fn case_of(square: &Cells) -> Option<Case> {
    let i = |xy: usize| square[(xy % 10 - 1) * 6 + xy / 10 - 1];
    let is_a =
        square[I11] == -1 && i(21) < i(31).min(i(41)).min(i(51)) && i(31) < i(41) && i(61) < i(16);
    let is_b = square[I21] == -1 && i(11) < i(61) && i(31) < i(41) && i(51) < i(26);
    is_a.then_some(Case::A).or(is_b.then_some(Case::B))
}

/// Rows are permuted symmetrically about the centre, columns alike or mirrored, and the square
/// may be transposed.
fn images(square: &Cells) -> Vec<Cells> {
    let mut images = Vec::new();
    for half in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for choices in 0..32 {
            let outer = |i: usize| if choices >> i & 1 == 1 { 5 - half[i] } else { half[i] };
            let moved = |i: usize| if i < 3 { outer(i) } else { 5 - outer(5 - i) };
            images.push(std::array::from_fn(|cell| {
                let (row, column) = (moved(cell / 6), moved(cell % 6));
                let column = if choices & 8 != 0 { 5 - column } else { column };
                square[if choices & 16 != 0 { column * 6 + row } else { row * 6 + column }]
            }));
        }
    }
    images
}

#[test]
fn completed_squares_are_magic_and_exactly_one_of_192_images_is_in_normal_form() {
    for case in Case::BOTH {
        for square in squares(case, 40) {
            assert_eq!(case_of(&square), Some(case));
            // The complement is a magic square that owes nothing to the normal form.
            for square in [square, square.map(|value| 33 - value)] {
                let mut images = images(&square);
                images.sort_unstable();
                images.dedup();
                assert_eq!(images.len(), 192);
                assert!(images.iter().all(|image| is_magic(&image.map(i64::from), true)));
                assert_eq!(images.iter().filter_map(case_of).count(), 1);
            }
        }
    }
}

/// Tries every free value in every open cell, in reading order, and checks lines as they fill.
fn naive_count(cells: &mut [Option<i32>; 36], case: Case) -> u64 {
    let Some(open) = cells.iter().position(Option::is_none) else {
        let square = cells.map(Option::unwrap);
        return u64::from(is_magic(&square.map(i64::from), true) && case_of(&square) == Some(case));
    };
    let used = cells.iter().flatten().fold(0u64, |used, value| used | 1 << (value + 1));
    let mut count = 0;
    for value in (-1..=34).filter(|value| used >> (value + 1) & 1 == 0) {
        cells[open] = Some(value);
        let sum = |first: usize, stride: usize| {
            (0..6).map(|i| cells[first + i * stride]).sum::<Option<i32>>()
        };
        if [sum(open - open % 6, 1), sum(open % 6, 6)].iter().flatten().all(|&sum| sum == 99) {
            count += naive_count(cells, case);
        }
    }
    cells[open] = None;
    count
}

#[test]
fn from_a_deep_prefix_both_fillers_count_what_a_naive_search_counts() {
    let cancel = Cancel::new();
    for (case, filled) in
        Case::BOTH.into_iter().flat_map(|case| [19, 20, 21, 23].map(|m| (case, m)))
    {
        for square in squares(case, 2) {
            let mut prefix = [None; 36];
            case.steps()[..filled]
                .iter()
                .for_each(|step| prefix[step.cell] = Some(square[step.cell]));
            let expected = naive_count(&mut prefix, case);
            let (mut board, full) = (
                Board::with_prefix(case, &square, filled),
                &mut context(CellSchedule::NONE, 0, &cancel),
            );
            assert!(expected > 0);
            assert_eq!(plain::count(case, &mut board, filled, full, |_, _| true), expected);
            assert_eq!(fast::count_from(case, &square, filled, full), expected);
        }
    }
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn from_a_deep_prefix_the_random_version_has_the_right_mean() {
    const MAX_TRIALS: u64 = 5_000_000;
    let cancel = Cancel::new();
    for case in Case::BOTH {
        let square = squares(case, 1)[0];
        for (filled, first, last) in [(16, 14, 17), (20, 17, 18), (23, 19, 20), (26, 21, 23)] {
            let exact = fast::count_from(
                case,
                &square,
                filled,
                &mut context(CellSchedule::NONE, 0, &cancel),
            );
            let schedule = CellSchedule::range(first, last);
            let (mut context, weight) =
                (context(schedule, 2, &cancel), Wide::new(schedule.choices(case, FREE_CELLS)));
            // One wrong 36 − m would be off by 1 in 20 or more.
            let least_bias = exact as f64 / 20.0;
            let (mut tally, mut mean, mut error) = (Tally::default(), 0.0, f64::INFINITY);
            while tally.trials < MAX_TRIALS && 10.0 * error > least_bias {
                let trials =
                    (0..100_000).map(|_| fast::count_from(case, &square, filled, &mut context));
                tally.merge(&trials.map(|found| weight * found as f64).collect());
                let moments = tally.moments().unwrap();
                (mean, error) = (moments.mean.to_f64(), moments.standard_error().unwrap().to_f64());
            }
            assert!((mean - exact as f64).abs() < 3.5 * error, "{schedule}");
            assert!(3.5 * error < least_bias, "{schedule} has too little power: {error}");
        }
    }
}

/// Goes through all the sequences of draws that a pass can make, as an odometer does.
#[derive(Default)]
pub(super) struct AllDraws {
    /// For each draw of the present pass, which of its values it takes, and how many it has.
    digits: Vec<(usize, usize)>,
    made: usize,
}

impl AllDraws {
    pub fn choose(&mut self, values: Vec<i32>) -> i32 {
        if self.made == self.digits.len() {
            self.digits.push((0, values.len()));
        }
        self.made += 1;
        values[self.digits[self.made - 1].0]
    }

    /// The chance of the pass that has just ended. It moves on to the next, if there is one.
    fn end_pass(&mut self) -> f64 {
        let chance = self.digits.iter().map(|digit| 1.0 / digit.1 as f64).product();
        while self.digits.pop_if(|(taken, all)| *taken + 1 == *all).is_some() {}
        self.digits.last_mut().into_iter().for_each(|digit| digit.0 += 1);
        self.made = 0;
        chance
    }
}

#[test]
fn from_a_deep_prefix_the_mean_over_all_possible_draws_is_the_naive_count() {
    let cancel = Cancel::new();
    let schedules = [
        (15, "16x2"),
        (16, "17x3"),
        (16, "17x2,18"),
        (18, "19,20x2"),
        (19, "20x3"),
        (20, "21x2,23"),
        (21, "22x2,23"),
        (22, "23x3"),
    ];
    for (case, (depth, schedule)) in
        Case::BOTH.into_iter().flat_map(|case| schedules.map(|each| (case, each)))
    {
        let (square, filled) = (squares(case, 1)[0], case.filled_at(depth));
        let mut prefix = [None; 36];
        case.steps()[..filled].iter().for_each(|step| prefix[step.cell] = Some(square[step.cell]));
        let expected = naive_count(&mut prefix, case) as f64;
        for filler in [Filler::Fast, Filler::Plain] {
            let mut context = context(schedule.parse().unwrap(), 0, &cancel);
            context.all_draws = Some(AllDraws::default());
            let (mut mean, board) = (0.0, Board::with_prefix(case, &square, filled));
            loop {
                let found = context.count_below(filler, case, &board, depth) as f64;
                let all_draws = context.all_draws.as_mut().unwrap();
                mean += found * all_draws.end_pass();
                if all_draws.digits.is_empty() {
                    break;
                }
            }
            mean *= context.schedule.choices(case, FREE_CELLS);
            assert!((mean / expected - 1.0).abs() < 1e-9, "{schedule}: {mean} for {expected}");
        }
    }
}

/// Runs both fillers from a square's prefix, so that they find some squares.
fn assert_fillers_agree(schedule: CellSchedule, depth: usize, passes: u32) {
    static SQUARES: LazyLock<[Cells; 2]> =
        LazyLock::new(|| Case::BOTH.map(|case| squares(case, 1)[0]));
    let cancel = Cancel::new();
    for (case, square) in Case::BOTH.into_iter().zip(&*SQUARES) {
        let board = Board::with_prefix(case, square, case.filled_at(depth));
        let (mut slow, mut quick) = (context(schedule, 3, &cancel), context(schedule, 3, &cancel));
        for _ in 0..passes {
            let expected = slow.count_below(Filler::Plain, case, &board, depth);
            assert_eq!(
                quick.count_below(Filler::Fast, case, &board, depth),
                expected,
                "{schedule}"
            );
            assert!(slow.generator == quick.generator, "{schedule}");
        }
    }
}

#[test]
fn the_fillers_make_the_same_draws_and_counts_in_every_kind_of_range() {
    for range in CellSchedule::ranges().filter(|range| range.last >= 15) {
        // The loops before a late range are kept short by starting from a prefix.
        let depth = range.first.saturating_sub(2).clamp(1, 16).into();
        assert_fillers_agree(range, depth, if range.first > 10 { 2 } else { 20 });
    }
}

fn schedules() -> impl Strategy<Value = CellSchedule> {
    let draws = prop_oneof![3 => Just(0), 2 => Just(1), 2 => 2..5usize, 1 => 5..36usize];
    prop::collection::vec(draws, FREE_CELLS - 1).prop_map(|all| {
        (2..)
            .zip(all)
            .fold(CellSchedule::NONE, |schedule, (cell, draws)| schedule.with_draws(cell, draws))
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn the_fillers_make_the_same_draws_and_counts_in_any_schedule(schedule in schedules(), last in 15..=23usize, depth in 14..18usize) {
        let cut = (last + 1..=FREE_CELLS).fold(schedule, |schedule, cell| schedule.with_draws(cell, 0));
        assert_fillers_agree(cut, depth, 1);
    }

    #[test]
    fn a_schedule_reads_back_from_its_text_and_from_a_list_of_its_cells(schedule in schedules()) {
        let cells = (2..=FREE_CELLS).rev().filter_map(|cell| Some(format!("{cell} x {}", schedule.draws(cell)?)));
        for text in [schedule.to_string(), Vec::from_iter(cells).join(", ")] {
            prop_assert_eq!(text.parse(), Ok(schedule));
        }
    }
}

#[test]
fn a_schedule_has_one_spelling_and_a_wrong_one_is_told_why() {
    for (text, spelling) in [
        ("2-8,9..=15", "2..15"),
        ("16", "16..16"),
        ("2..15x1,16x17", "2..15"),
        ("2..9,5", "2..9"),
        ("12..16,2..8", "2..8,12..16"),
    ] {
        assert_eq!(text.parse::<CellSchedule>().unwrap().to_string(), spelling);
    }
    for (text, cause) in [
        ("2..9,5x3", "twice"),
        ("16x18", "1 to 17"),
        ("3x0", "1 to 34"),
        ("1..5", "2 ≤ A"),
        ("2..9,", "no cell"),
        ("16x17", "all its values"),
    ] {
        assert!(text.parse::<CellSchedule>().unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn the_free_cells_and_weights_are_trumps() {
    for case in Case::BOTH {
        assert_eq!(case.steps()[35].free_number, FREE_CELLS);
    }
    let schedule = CellSchedule::range(5, 6);
    assert_eq!(
        Case::BOTH.map(|case| schedule.weight(case)),
        [24.0 * 32.0 * 30.0, 24.0 * 32.0 * 31.0]
    );
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn predicted_variances_agree_with_measured_ones() {
    let probes: Vec<Probes> = (0..24).map(|batch| Probes::run(1, batch)).collect();
    // In 3..14 most of the prediction is Q at depths that only continuations reach.
    for (schedule, trials) in [
        ("3..14", 20_000),
        ("2..15", 2_000_000),
        ("4..16", 20_000),
        ("4..17", 100_000),
        ("2..9,10x3,11,12x2,13x4,14x2,15x4,16x2", 300_000),
        ("2..10,14..16", 20_000),
    ] {
        let schedule: CellSchedule = schedule.parse().unwrap();
        let sampler = CellSampler { name: "test".into(), schedule, filler: Filler::Fast };
        let moments = tally_of(&sampler, 1, trials, 2).unwrap().tally.moments().unwrap();
        let ratio =
            variance(&probes, schedule).unwrap().variance / moments.variance.unwrap().to_f64();
        assert!((0.75..1.33).contains(&ratio), "{schedule}: {ratio}");
    }
    assert!(variance(&probes, "3..6".parse().unwrap()).is_none());
}
