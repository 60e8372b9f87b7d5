use std::collections::BTreeSet;

use fearless_simd::dispatch;
use proptest::prelude::*;

use super::engine::Engine;
use super::finish::{SQUARES_OF_A_TRIAL, candidates_with};
use super::oracle::Oracle;
use super::plan::LinePlan;
use super::plan::combinatorics::{all_orders, pairings};
use super::plan::start::FirstPopulations;
use super::plan::step::Step;
use super::plan::table::SumTable;
use super::plan::tuning::{Candidates, Tuning};
use super::sampler::engine;
use super::simd::resample::Resampler;
use super::*;
use crate::Cancel;
use crate::figure::{Class, Problem};
use crate::methods::sampler::rng::block_generator;
use crate::methods::sampler::{Simd, SolutionSampler};
use crate::stats::Tally;
use crate::testing::is_magic;

const BOTH: [Populations; 2] = [Populations::Small, Populations::Large];

fn target(order: usize, class: Class) -> Target {
    Target::of(&Problem::squares(order, class)).unwrap()
}

fn plan(order: usize, class: Class, populations: Populations) -> LinePlan {
    LinePlan::new(target(order, class), &Tuning::cpu(target(order, class), populations))
}

/// Checks that every SIMD level finds the oracle's matches in each step, and gives those.
fn matches_at_every_level(plan: &LinePlan, trials: usize) -> Vec<Vec<u32>> {
    let run = |simd| {
        let (mut engine, mut draws) = (engine(plan, simd), block_generator("test", 1, 0));
        let mut all = vec![Vec::new(); trials];
        all.iter_mut().for_each(|found| engine.trial(&mut draws, found));
        all
    };
    let expected = run(Simd::Scalar);
    assert!(expected.iter().any(|found| found.len() >= plan.steps.len()));
    for simd in Simd::available().into_iter().filter(|&simd| simd != Simd::Scalar) {
        assert_eq!(run(simd), expected, "{simd} at order {}", plan.order);
    }
    expected
}

#[test]
fn every_simd_level_equals_the_oracle_step_for_step_up_to_order_16() {
    check_every_level(*ORDERS.start()..=16);
}

#[test]
#[ignore = "the oracle takes 20 CPU seconds at these orders"]
fn every_simd_level_equals_the_oracle_step_for_step_at_the_larger_orders() {
    check_every_level(17..=*ORDERS.end());
}

fn check_every_level(orders: std::ops::RangeInclusive<usize>) {
    for (order, class) in orders.flat_map(|n| [(n, Class::Magic), (n, Class::SemiMagic)]) {
        let trials = match order {
            ..=8 => 50,
            9..=12 => 4,
            _ => 1,
        };
        for populations in BOTH {
            matches_at_every_level(&plan(order, class, populations), trials);
        }
    }
}

#[test]
fn a_particle_with_more_matches_than_a_lane_holds_changes_no_digit() {
    // The first column then has all its 46,656 candidates, of which some 700 match.
    let mut tuning = Tuning::cpu(target(6, Class::SemiMagic), Populations::Large);
    tuning.columns[0].candidates = Candidates::Bundled { budget: 46_656, folded: 0, width: 6 };
    let plan = LinePlan::new(target(6, Class::SemiMagic), &tuning);
    let step = plan.steps.len() - tuning.columns.len();
    let found = matches_at_every_level(&plan, 2);
    assert!(found[1][step] as usize > 256 * plan.steps[step].particles);
}

/// Bytes compare sums modulo 256, and at order 11 one such match in eight is false. To count them
/// in even one step would raise the estimate by more than this test allows.
#[test]
fn false_matches_do_not_count() {
    let [in_words, in_bytes] = BOTH.map(|populations| {
        let plan = plan(11, Class::SemiMagic, populations);
        assert_eq!(plan.has_false_matches(), populations == Populations::Large);
        let mut engine = engine(&plan, Simd::Auto.resolve().unwrap());
        let (mut draws, mut found) = (block_generator("test", 4, 0), Vec::new());
        let values = (0..4000).map(|_| {
            engine.trial(&mut draws, &mut found);
            plan.value(&found)
        });
        values.collect::<Tally>().moments().unwrap().mean
    });
    // The standard error of the ratio is 0.4%.
    assert!((in_bytes.ratio(in_words) - 1.0).abs() < 0.015);
}

#[test]
fn the_listed_first_rows_are_all_the_magic_ones_with_a_zero_and_each_comes_once() {
    for order in [5, 6, 7] {
        let (area, magic_sum) = (order * order, order * (order * order - 1) / 2);
        // The subsets of 1..area by size and sum.
        let mut subsets = vec![vec![0; magic_sum + 1]; order];
        subsets[0][0] = 1;
        for (value, size) in (1..area).flat_map(|v| (1..order).rev().map(move |size| (v, size))) {
            (value..=magic_sum)
                .for_each(|sum| subsets[size][sum] += subsets[size - 1][sum - value]);
        }
        let start = FirstPopulations::with_every_first_row(order, 256, 1);
        let squares = (0..start.populations()).flat_map(|population| start.squares(population));
        let mut rows = Vec::new();
        for mut square in squares.filter(|square| square.iter().any(|&value| value != 0)) {
            rows.push(square[area - order..].to_vec());
            square.sort_unstable();
            assert!(square.into_iter().eq(0..area as u16));
        }
        assert!(rows.iter().all(|row| row[0] == 0 && row.is_sorted()));
        assert!(rows.iter().all(|row| usize::from(row.iter().sum::<u16>()) == magic_sum));
        assert_eq!(rows.len(), subsets[order - 1][magic_sum]);
        assert_eq!(rows.iter().collect::<BTreeSet<_>>().len(), rows.len());
    }
}

fn widen(square: &[u16]) -> Vec<i64> {
    square.iter().map(|&value| value.into()).collect()
}

#[test]
fn every_level_completes_the_same_squares_and_they_are_magic() {
    for order in [3, 4, 5, 6, 7, 8, 9, 10, 13, 20] {
        for (class, populations) in
            BOTH.into_iter().flat_map(|p| [(Class::Magic, p), (Class::SemiMagic, p)])
        {
            let target = target(order, class);
            let squares = |simd| {
                let sampler = LineSampler::new("test".into(), target, populations, simd);
                let (mut worker, mut draws) =
                    (sampler.solution_worker(), block_generator("test", 2, 0));
                assert!(!worker.trial(&mut draws, &Cancel::new()).is_zero());
                let mut cells = [(); 10].map(|()| worker.solution(&mut draws)).concat();
                worker.add_solutions(&mut draws, &mut cells);
                assert_eq!(cells.len(), (10 + SQUARES_OF_A_TRIAL) * order * order);
                cells
            };
            let expected = squares(Simd::Scalar);
            let is_right = |square: &[i64]| {
                is_magic(square, target.diagonals) && square.iter().min() == Some(&1)
            };
            assert!(expected.chunks(order * order).all(is_right), "{target:?}");
            assert!(
                Simd::available().into_iter().rev().skip(1).all(|simd| squares(simd) == expected)
            );
        }
    }
}

#[test]
fn a_match_is_found_by_its_rank_as_the_oracle_lists_it() {
    for (order, class) in
        [5, 7, 10, 16].into_iter().flat_map(|n| [(n, Class::Magic), (n, Class::SemiMagic)])
    {
        let plan = plan(order, class, Populations::Large);
        let population = oracle::trial(&plan, &mut block_generator("test", 5, 0), &mut Vec::new());
        let (step, particles) =
            (plan.last_step(), Vec::from_iter(population.into_iter().map(|each| each.0)));
        let matches = oracle::matches(&plan, step, &particles);
        let chosen = |lane: usize| matches[lane % matches.len()];
        let squares =
            (0..SQUARES_OF_A_TRIAL).flat_map(|lane| particles[chosen(lane).particle].clone());
        let ranks = std::array::from_fn(|lane| {
            let first = matches.partition_point(|each| each.particle < chosen(lane).particle);
            (lane % matches.len() - first) as i16
        });
        let expected = std::array::from_fn(|lane| {
            (chosen(lane).outer * step.inner.len() + chosen(lane).inner) as i16
        });
        assert_eq!(candidates_with(&plan, &Vec::from_iter(squares), ranks), expected);
    }
}

#[test]
fn the_listed_pairs_of_diagonals_are_those_that_were_counted() {
    let plan = plan(6, Class::Magic, Populations::Large);
    let mut oracle = Oracle::new(&plan);
    oracle.trial(&mut block_generator("test", 6, 0), &mut Vec::new());
    let (expected, mut counts) = (oracle.magic_pairs(), oracle.matches_of_each());
    expected.iter().for_each(|pair| counts[pair.particle()] -= 1);
    assert!(expected.len() > 500 && counts.iter().all(|&left| left == 0));
    for simd in Simd::available() {
        let mut engine = engine(&plan, simd);
        engine.trial(&mut block_generator("test", 6, 0), &mut Vec::new());
        assert_eq!(engine.magic_pairs(), expected, "{simd}");
    }
}

fn permutations() -> Vec<[usize; 6]> {
    let mut order = [0, 1, 2, 3, 4, 5];
    let swaps = [[0, 0]].into_iter().chain(all_orders(6));
    swaps
        .map(|[a, b]| {
            order.swap(a, b);
            order
        })
        .collect()
}

#[test]
fn diagonal_pairs_count_the_magic_squares_among_all_permutations_of_rows_and_columns() {
    let plan = plan(6, Class::Magic, Populations::Small);
    let population = oracle::trial(&plan, &mut block_generator("test", 3, 0), &mut Vec::new());
    let (orders, mut total) = (permutations(), 0);
    assert_eq!(orders.iter().collect::<BTreeSet<_>>().len(), 720);
    for (square, pairs) in population.iter().step_by(32) {
        assert!(is_magic(&widen(square), false));
        let mut magic = 0;
        for (rows, columns) in orders.iter().flat_map(|rows| orders.iter().map(move |c| (rows, c)))
        {
            let sum = |column: fn(usize) -> usize| -> u16 {
                (0..6).map(|i| square[rows[i] * 6 + columns[column(i)]]).sum()
            };
            magic += u32::from(sum(|i| i) == 105 && sum(|i| 5 - i) == 105);
        }
        assert_eq!(magic, pairs * 720 * 720 / 5400);
        total += magic;
    }
    assert!(total > 0);
}

/// The mean is right if every candidate is a line of the right kind, and taking it puts just its
/// values on the line. This holds the orders for which no count is published.
#[test]
fn every_candidate_is_a_line_that_its_swaps_deliver() {
    fn sorted(positions: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut positions: Vec<_> = positions.into_iter().collect();
        positions.sort_unstable();
        positions
    }
    fn check_table(table: &SumTable, step: &Step, n: usize, number: usize) {
        let rest: Vec<_> = step.line.iter().filter(|p| !table.entries[0].contains(p)).collect();
        for (index, entry) in table.entries.iter().enumerate() {
            let mut line = sorted(entry.iter().chain(rest.iter().copied()).copied());
            line.dedup();
            assert_eq!(line.len(), n);
            let (rows, columns) = (line.iter().map(|p| p / n), line.iter().map(|p| p % n));
            match (number / (n - 1), n - number % (n - 1)) {
                (0, left) => assert!(rows.max() < Some(left)),
                (1, left) => assert!(rows.eq(0..n) && columns.max() < Some(left)),
                _ => assert!(rows.eq(0..n) && sorted(columns).into_iter().eq(0..n)),
            }
            if step.children > 0 {
                let mut square: Vec<usize> = (0..n * n).collect();
                table.swaps(index).for_each(|[a, b]| square.swap(a, b));
                assert_eq!(sorted(step.line.iter().map(|&position| square[position])), line);
            }
        }
    }
    for (n, populations) in ORDERS.flat_map(|n| BOTH.map(|populations| (n, populations))) {
        let listed = Tuning::cpu(target(n, Class::Magic), populations).lists_first_rows;
        for (number, step) in (listed.into()..).zip(&plan(n, Class::Magic, populations).steps) {
            check_table(&step.outer, step, n, number);
            check_table(&step.inner, step, n, number);
            let outer: Vec<_> = step.outer.entries.concat();
            assert!(step.inner.entries.concat().iter().all(|position| !outer.contains(position)));
        }
    }
}

#[test]
fn pairings_are_as_many_as_they_should_be() {
    let count = |n: usize| pairings(&(0..n).collect::<Vec<_>>()).len();
    assert_eq!([3, 4, 5, 6, 7, 8].map(count), [3, 3, 15, 15, 105, 105]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    /// This is what keeps the estimate unbiased.
    #[test]
    fn over_all_offsets_every_match_has_the_same_number_of_children(
        counts in prop::collection::vec(prop_oneof![2 => Just(0usize), 1 => 0..4usize], 128),
        children in prop::sample::select(vec![128, 512]),
        island in prop::sample::select(vec![1, 8, 16]),
    ) {
        let holders = counts.iter().enumerate().flat_map(|(particle, &count)| vec![particle; count]);
        let holders: Vec<_> = holders.collect();
        let mut taken = vec![0; holders.len()];
        for offset in 0..holders.len() {
            let chosen = oracle::resample(&holders, island, children, offset);
            chosen.into_iter().for_each(|number| taken[number] += 1);
        }
        prop_assert_eq!(taken, vec![children; holders.len()]);
    }

    #[test]
    fn resampling_equals_its_definition(
        counts in prop::collection::vec(prop_oneof![8 => Just(0u16), 8 => 0..8u16, 1 => 0..60_000u16], 128),
        offset in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0],
        children in prop::sample::select(vec![128, 512, 2048]),
    ) {
        let ranks = |(particle, &count): (u32, &u16)| (0..count).map(move |rank| particle << 16 | u32::from(rank));
        let matches: Vec<u32> = (0..).zip(&counts).flat_map(ranks).collect();
        let (total, mut resampler) = (matches.len(), Resampler::default());
        let offset = (offset * (total - 1) as f64) as usize;
        dispatch!(fearless_simd::Level::new(), simd => resampler.choose(simd, &counts, total, offset, children));
        let expected: Vec<_> = (0..children).map(|child| matches[(child * total + offset) / children]).collect();
        prop_assert_eq!(resampler.picks(), expected);
    }
}

/// A sample is off by at most E[(Z − c)⁺] / E[Z], for a trial's value Z and a bound c. No trial may
/// be seen past c, so a lognormal is fitted through two high quantiles.
#[test]
#[ignore = "takes 30 CPU seconds"]
fn small_populations_stay_within_the_bound_of_a_sample() {
    use statrs::distribution::{ContinuousCDF, Normal};
    let normal = Normal::standard();
    let orders = [4, 5, 6, 7, 8].map(|order| (order, 20_000)).into_iter();
    for (order, trials) in orders.chain([(10, 10_000), (12, 10_000), (16, 5000), (30, 1000)]) {
        let (target, simd) = (target(order, Class::Magic), Simd::available()[0]);
        let sampler = LineSampler::new("test".into(), target, Populations::Small, simd);
        let crate::methods::sampler::TrialBound::Within(bound) = sampler.trial_bound() else {
            panic!()
        };
        let (mut worker, mut draws) = (sampler.solution_worker(), block_generator("test", 5, 0));
        let values = Vec::from_iter((0..trials).map(|_| worker.trial(&mut draws, &Cancel::new())));
        let mean = values.iter().copied().collect::<Tally>().moments().unwrap().mean;
        let mut values = Vec::from_iter(values.iter().map(|value| value.ratio(mean)));
        values.sort_by(f64::total_cmp);
        let [(low, z_low), (high, z_high)] = [trials * 9 / 10, trials - 10]
            .map(|place| (values[place].ln(), normal.inverse_cdf(place as f64 / trials as f64)));
        let sigma = (high - low) / (z_high - z_low);
        let mu = low - sigma * z_low;
        let beyond = (mu - bound.ln()) / sigma;
        let excess = (mu + sigma * sigma / 2.0).exp() * normal.cdf(beyond + sigma)
            - bound * normal.cdf(beyond);
        assert!(values[trials - 1] < bound && excess < 1e-6, "order {order}: {excess:e}");
    }
}
