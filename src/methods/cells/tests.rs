use super::order::{FREE_CELLS, I11, I21};
use super::plain::Board;
use super::predict::{Probes, variance};
use super::*;
use crate::run::tally_of;
use crate::sampler::rng::block_generator;
use crate::testing::is_magic;

type Cells = [i32; 36];

fn context(range: CellRange, seed: u64, cancel: &Cancel) -> Context<'_> {
    Context { range, generator: block_generator("test", seed, 0), cancel }
}

/// Squares that the plain filler completes.
fn squares(case: Case, wanted: usize) -> Vec<Cells> {
    let (cancel, mut squares) = (Cancel::new(), Vec::new());
    let mut context = context(CellRange { first: 2, last: 16 }, 1, &cancel);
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
                &mut context(CellRange::NONE, 0, &cancel),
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
            let exact =
                fast::count_from(case, &square, filled, &mut context(CellRange::NONE, 0, &cancel));
            let range = CellRange { first, last };
            let (mut context, weight) =
                (context(range, 2, &cancel), Wide::new(range.choices(case)));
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
            assert!((mean - exact as f64).abs() < 3.5 * error, "{range}");
            assert!(3.5 * error < least_bias, "{range} has too little power: {error}");
        }
    }
}

#[test]
fn the_fillers_make_the_same_draws_and_counts_in_every_kind_of_range() {
    let cancel = Cancel::new();
    for case in Case::BOTH {
        let square = squares(case, 1)[0];
        for range in CellRange::all().filter(|range| range.last >= 15) {
            // The loops before a late range are kept short by starting from a prefix.
            let depth = range.first.saturating_sub(2).clamp(1, 16);
            let filled = case.steps().partition_point(|step| step.free_number <= depth);
            let (mut slow, mut quick) = (context(range, 3, &cancel), context(range, 3, &cancel));
            for _ in 0..if range.first > 10 { 2 } else { 20 } {
                let mut board = Board::with_prefix(case, &square, filled);
                let expected = plain::count(case, &mut board, filled, &mut slow, |_, _| true);
                assert_eq!(
                    fast::count_from(case, &square, filled, &mut quick),
                    expected,
                    "{range}"
                );
                assert!(slow.generator == quick.generator, "{range}");
            }
        }
    }
}

#[test]
fn the_free_cells_and_weights_are_trumps() {
    for case in Case::BOTH {
        assert_eq!(case.steps()[35].free_number, FREE_CELLS);
    }
    let range = CellRange { first: 5, last: 6 };
    assert_eq!(Case::BOTH.map(|case| range.weight(case)), [24.0 * 32.0 * 30.0, 24.0 * 32.0 * 31.0]);
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn predicted_variances_agree_with_measured_ones() {
    let probes: Vec<Probes> = (0..24).map(|batch| Probes::run(1, batch)).collect();
    // In 3..14 most of the prediction is Q at depths that only continuations reach.
    for (range, trials) in
        [("3..14", 20_000), ("2..15", 2_000_000), ("4..16", 20_000), ("4..17", 100_000)]
    {
        let range: CellRange = range.parse().unwrap();
        let sampler = CellSampler { name: "test".into(), range, filler: Filler::Fast };
        let moments = tally_of(&sampler, 1, trials, 2).unwrap().tally.moments().unwrap();
        let ratio = variance(&probes, range).unwrap().variance / moments.variance.unwrap().to_f64();
        assert!((0.75..1.33).contains(&ratio), "{range}: {ratio}");
    }
    assert!(variance(&probes, "3..6".parse().unwrap()).is_none());
}
