use std::sync::LazyLock;

use proptest::prelude::*;

use super::fast::Passes;
use super::order::{Case, FREE_CELLS, I11, I21, Prefix};
use super::plain::PlainFiller;
use super::predict::{Probes, variance};
use super::ranks::{Ranks, Streams};
use super::*;
use crate::Cancel;
use crate::methods::sampler::rng::block_generator;
use crate::methods::sampler::{Sampler, Simd, tally_of};
use crate::stats::{Accumulator, Tally, Wide};
use crate::testing::is_magic;

type Cells = [i32; 36];

static NEVER: LazyLock<Cancel> = LazyLock::new(Cancel::new);

fn plain(root: Prefix, schedule: CellSchedule, seed: u64) -> PlainFiller<'static, Streams> {
    PlainFiller::new(root, schedule, Streams::new(&mut block_generator("test", seed, 0)), &NEVER)
}

/// The squares that each pass of the fast filler finds.
fn fast(simd: Simd, root: Prefix, schedule: CellSchedule, count: usize, seed: u64) -> Vec<u64> {
    let (mut found, seeds) = (vec![0; count], &mut block_generator("test", seed, 0));
    let passes = Passes { root, schedule, count, seeds, cancel: &NEVER };
    fast::filler(simd.level_or_baseline())
        .count(passes, &mut |pass, squares| found[pass] += squares);
    found
}

fn sampler(schedule: CellSchedule, filler: Filler) -> CellSampler {
    CellSampler { name: "test".into(), schedule, filler, simd: Simd::available()[0] }
}

/// The partial squares with this many cells that the plain filler reaches.
fn prefixes(case: Case, filled: usize, wanted: usize) -> Vec<Prefix> {
    let (mut filler, mut reached) =
        (plain(Prefix::root(case), CellSchedule::range(2, 16), 1), Vec::new());
    while reached.len() < wanted {
        filler.search(&mut |square: &Prefix| {
            reached.extend((square.filled == filled).then_some(*square));
            square.filled < filled
        });
    }
    reached
}

fn squares(case: Case, wanted: usize) -> Vec<Prefix> {
    prefixes(case, 36, wanted)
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
        for Prefix { cells: square, .. } in squares(case, 40) {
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

fn naive_completions(prefix: Prefix) -> u64 {
    let mut cells = [None; 36];
    let steps = &prefix.case.steps()[..prefix.filled];
    steps.iter().for_each(|step| cells[step.cell] = Some(prefix.cells[step.cell]));
    naive_count(&mut cells, prefix.case)
}

/// Runs both fillers, the fast one at every level, and returns the squares that they found.
fn assert_fillers_agree(root: Prefix, schedule: CellSchedule, passes: usize) -> u64 {
    let mut plain = plain(root, schedule, 3);
    let expected = Vec::from_iter((0..passes).map(|_| plain.count()));
    for simd in Simd::available() {
        assert_eq!(fast(simd, root, schedule, passes, 3), expected, "{schedule}, {simd}, {root:?}");
    }
    expected.iter().sum()
}

#[test]
fn from_a_deep_prefix_both_fillers_count_what_a_naive_search_counts() {
    for (case, filled) in
        Case::BOTH.into_iter().flat_map(|case| [19, 20, 21, 23].map(|m| (case, m)))
    {
        for square in squares(case, 2) {
            let prefix = Prefix { filled, ..square };
            let found = assert_fillers_agree(prefix, CellSchedule::NONE, 1);
            assert!(found > 0 && found == naive_completions(prefix));
        }
    }
}

#[test]
fn the_completions_are_those_of_backtracking() {
    for (case, filled) in Case::BOTH.into_iter().flat_map(|case| [(case, 19), (case, 20)]) {
        let prefixes = prefixes(case, filled, 40).into_iter();
        let found = prefixes.map(|prefix| assert_fillers_agree(prefix, CellSchedule::NONE, 1));
        assert!(found.sum::<u64>() > 0);
    }
}

/// The lists are longest where the values that are left lie close together, and every line needs
/// their mean. Annealing found these prefixes, with the most completions or the most arms.
#[test]
fn the_densest_prefixes_have_the_completions_of_backtracking() {
    for (case, values, completions) in [
        (Case::A, [-1, 29, 26, 9, 31, 5, 28, 4, 1, 30, 2, 34, 32, 0, 33, 7, 27, 6, 3], 6196),
        (Case::A, [-1, 29, 33, 30, 7, 1, 28, 0, 6, 9, 24, 32, 31, 2, 5, 34, 4, 3, 8], 5473),
        (Case::B, [-1, 4, 34, 25, 8, 26, 2, 31, 1, 30, 3, 5, 29, 27, 6, 32, 0, 33, 28], 6890),
        (Case::B, [-1, 7, 34, 0, 1, 32, 25, 9, 4, 27, 26, 3, 30, 31, 29, 24, 28, 33, 2], 3462),
    ] {
        let mut prefix = Prefix { filled: values.len(), ..Prefix::root(case) };
        case.steps().iter().zip(values).for_each(|(step, value)| prefix.cells[step.cell] = value);
        assert_eq!(assert_fillers_agree(prefix, CellSchedule::NONE, 1), completions);
        assert!(assert_fillers_agree(prefix, "16x3".parse().unwrap(), 1) > 0);
    }
}

#[test]
#[ignore = "takes 5 CPU seconds"]
fn from_a_deep_prefix_the_random_version_has_the_right_mean() {
    const MAX_TRIALS: u64 = 20_000_000;
    let simd = Simd::available()[0];
    for case in Case::BOTH {
        let square = squares(case, 1)[0];
        for (filled, first, last) in [(16, 14, 17), (20, 17, 18), (23, 19, 20), (26, 21, 23)] {
            let root = Prefix { filled, ..square };
            let exact = fast(simd, root, CellSchedule::NONE, 1, 0)[0];
            let schedule = CellSchedule::range(first, last);
            let weight = Wide::new(schedule.choices(case, FREE_CELLS));
            // One wrong 36 − m would be off by 1 in 20 or more.
            let least_bias = exact as f64 / 20.0;
            let (mut tally, mut mean, mut error) = (Tally::default(), 0.0, f64::INFINITY);
            while tally.trials < MAX_TRIALS && 10.0 * error > least_bias {
                let trials = fast(simd, root, schedule, 1 << 16, tally.trials).into_iter();
                tally.merge(&trials.map(|found| weight * found as f64).collect());
                let moments = tally.moments().unwrap();
                (mean, error) = (moments.mean.to_f64(), moments.standard_error().unwrap().to_f64());
            }
            assert!((mean - exact as f64).abs() < 3.5 * error, "{schedule}");
            assert!(3.5 * error < least_bias, "{schedule} has too little power: {error}");
        }
    }
}

#[test]
fn every_rank_is_equally_likely_and_neighbours_are_independent() {
    const PAIRS: usize = 400_000;
    let mut streams = Streams::new(&mut block_generator("test", 1, 0));
    for m in [1, 4, 19, 32] {
        let (bound, mut counts) = (36 - m, [0.0; 35 * 35]);
        for _ in 0..PAIRS {
            let [a, b] = [(); 2].map(|()| usize::from(streams.next(m, 1).next().unwrap()));
            counts[a * bound + b] += 1.0;
        }
        let (cells, expected) = ((bound * bound) as f64, PAIRS as f64 / (bound * bound) as f64);
        let gaps = counts[..bound * bound].iter().map(|count: &f64| (count - expected).powi(2));
        let z = (gaps.sum::<f64>() / expected - cells) / (2.0 * cells).sqrt();
        assert!(z.abs() < 4.0, "step {m}: {z}");
    }
}

/// Goes through all the sequences of draws that a pass can make, as an odometer does.
#[derive(Default)]
struct AllDraws {
    /// For each draw of the present pass, the rank that it takes, and how many it has.
    digits: Vec<(u8, u8)>,
    made: usize,
}

impl Ranks for AllDraws {
    fn next(&mut self, m: usize, draws: usize) -> impl Iterator<Item = u8> {
        (0..draws).map(move |drawn| {
            if self.made == self.digits.len() {
                self.digits.push((0, (36 - m - drawn) as u8));
            }
            self.made += 1;
            self.digits[self.made - 1].0
        })
    }
}

impl AllDraws {
    /// The chance of the pass that has just ended. It moves on to the next, if there is one.
    fn end_pass(&mut self) -> f64 {
        let chance = self.digits.iter().map(|digit| 1.0 / f64::from(digit.1)).product();
        while self.digits.pop_if(|(taken, all)| *taken + 1 == *all).is_some() {}
        self.digits.last_mut().into_iter().for_each(|digit| digit.0 += 1);
        self.made = 0;
        chance
    }
}

#[test]
fn from_a_deep_prefix_the_mean_over_all_possible_draws_is_the_naive_count() {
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
        let (root, schedule) = (squares(case, 1)[0].at_depth(depth), schedule.parse().unwrap());
        let (mut filler, mut mean) =
            (PlainFiller::new(root, schedule, AllDraws::default(), &NEVER), 0.0);
        loop {
            mean += filler.count() as f64 * filler.ranks.end_pass();
            if filler.ranks.digits.is_empty() {
                break;
            }
        }
        mean *= schedule.choices(case, FREE_CELLS);
        let expected = naive_completions(root) as f64;
        assert!((mean / expected - 1.0).abs() < 1e-9, "{schedule}: {mean} for {expected}");
    }
}

/// Runs both fillers from a square's prefix, so that they find some squares.
fn assert_fillers_agree_below(schedule: CellSchedule, depth: usize, passes: usize) -> u64 {
    static SQUARES: LazyLock<[Prefix; 2]> =
        LazyLock::new(|| Case::BOTH.map(|case| squares(case, 1)[0]));
    SQUARES
        .iter()
        .map(|square| assert_fillers_agree(square.at_depth(depth), schedule, passes))
        .sum()
}

#[test]
fn the_fillers_make_the_same_draws_and_counts_in_every_kind_of_range() {
    let ranges = CellSchedule::ranges().filter(|range| range.last >= 15);
    let found = ranges.map(|range| {
        // The loops before a late range are kept short by starting from a prefix.
        let depth = range.first.saturating_sub(2).clamp(1, 16).into();
        assert_fillers_agree_below(range, depth, if range.first > 10 { 2 } else { 20 })
    });
    assert!(found.sum::<u64>() > 100);
}

#[test]
fn the_fillers_agree_over_many_rows_and_full_queues() {
    for (schedule, depth, passes) in [
        ("2..16", 1, 40_000),
        ("3..7x2,8..9,10..12x2,13x4,14..16", 2, 100),
        ("2..8,12..16", 1, 10),
        ("14..15x3,16", 13, 600),
        ("17x2,18x3,19x5,21x2", 16, 3000),
    ] {
        assert!(
            assert_fillers_agree_below(schedule.parse().unwrap(), depth, passes) > 0,
            "{schedule}"
        );
    }
}

#[test]
fn a_trial_is_the_same_wherever_a_block_is_begun_or_ended() {
    let sampler = sampler(CellSchedule::range(2, 15), Filler::Fast);
    assert!(sampler.block_size() > 100_000);
    let tally = |ends: &[u64]| {
        let mut accumulator = Accumulator::default();
        for part in ends.windows(2) {
            sampler.worker().run(1, part[0]..part[1], &NEVER, &mut accumulator).unwrap();
        }
        accumulator.finish()
    };
    let whole = tally(&[0, 100_000]);
    assert!(whole.trials == 100_000 && whole.hits > 50);
    assert_eq!(tally(&[0, 1, 777, 65_535, 65_536, 70_001, 100_000]), whole);
}

#[test]
fn an_endless_trial_ends_when_it_is_cancelled_and_is_not_counted() {
    for (schedule, filler) in
        ["2..3", "20..23"].into_iter().flat_map(|s| [(s, Filler::Fast), (s, Filler::Plain)])
    {
        let (sampler, cancel) = (sampler(schedule.parse().unwrap(), filler), Cancel::new());
        let mut accumulator = Accumulator::default();
        std::thread::scope(|scope| {
            scope.spawn(|| sampler.worker().run(1, 0..1, &cancel, &mut accumulator).unwrap());
            std::thread::sleep(std::time::Duration::from_millis(20));
            cancel.cancel();
        });
        assert_eq!(accumulator.finish().trials, 0);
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
        assert_fillers_agree_below(cut, depth, 1);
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
        let sampler = sampler(schedule, Filler::Fast);
        let moments = tally_of(&sampler, 1, trials, 2).unwrap().tally.moments().unwrap();
        let ratio =
            variance(&probes, schedule).unwrap().variance / moments.variance.unwrap().to_f64();
        assert!((0.75..1.33).contains(&ratio), "{schedule}: {ratio}");
    }
    assert!(variance(&probes, "3..6".parse().unwrap()).is_none());
}
