use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::effort::{self, Effort};
use super::engine::{Engine, Found};
use super::kernel::kernel;
use super::oracle::Oracle;
use super::plan::LiftingPlan;
use super::sampler::LiftingSampler;
use super::sampling::{Space, thin};
use crate::Cancel;
use crate::figure::Class::{self, Associative, Pandiagonal, Ultramagic};
use crate::figure::Problem;
use crate::methods::sampler::rng::block_generator;
use crate::methods::sampler::{Device, Simd, SolutionSampler, tally_of};
use crate::methods::{Machine, Method, Prepared, Spec};

fn spec(order: usize, class: Class) -> Spec {
    Spec::new(Problem::squares(order, class), Method::Lifting, Device::Cpu)
}

/// A sampler with the same effort in every plane.
fn sampler(order: usize, class: Class, effort: Effort) -> LiftingSampler {
    let plan = LiftingPlan::new(order, class, std::iter::repeat(effort)).unwrap();
    LiftingSampler::new(&spec(order, class), plan, Simd::Auto.resolve().unwrap())
}

fn found(engine: &mut dyn Engine, trial: u64) -> Vec<Found> {
    let mut found = Vec::new();
    engine.trial(&mut block_generator("test", 1, trial), &Cancel::new(), &mut found);
    found
}

fn belongs(square: &[i64], order: usize, class: Class) -> bool {
    let area = square.len() as i64;
    let sum = |line: &Vec<usize>| line.iter().map(|&cell| square[cell]).sum::<i64>();
    let mut pairs = square.iter().zip(square.iter().rev());
    BTreeSet::from_iter(square.iter().copied()).into_iter().eq(1..=area)
        && class.lines(order).iter().all(|line| 2 * sum(line) == order as i64 * (area + 1))
        && (!class.is_associative() || pairs.all(|(a, b)| a + b == area + 1))
}

/// Each plan is run up to its first hit, so that the last plane is compared too.
fn compare_with_the_oracle(orders: RangeInclusive<usize>) {
    for class in [Pandiagonal, Ultramagic, Associative] {
        for order in orders.clone() {
            let Some(efforts) = effort::tuned(order, class) else { continue };
            let plan = LiftingPlan::new(order, class, efforts).unwrap();
            let levels = Simd::available().into_iter().filter_map(Simd::level);
            let mut kernels = Vec::from_iter(levels.map(|level| kernel(&plan, level).unwrap()));
            let Some(fastest) = kernels.first_mut() else { return };
            let hit = (0..1000).find(|&trial| !found(&mut **fastest, trial).is_empty()).unwrap();
            let expected = found(&mut Oracle(&plan), hit);
            for kernel in &mut kernels {
                assert!(found(&mut **kernel, hit) == expected, "{class} {order}");
            }
            for Found { planes, .. } in expected {
                assert!(belongs(&Vec::from_iter(plan.square(&planes)), order, class));
            }
        }
    }
}

#[test]
fn every_level_finds_the_squares_and_weights_of_the_oracle_up_to_order_8() {
    compare_with_the_oracle(3..=8);
}

#[test]
#[ignore = "the oracle takes 10 CPU seconds at these orders"]
fn every_level_finds_the_squares_and_weights_of_the_oracle_at_the_larger_orders() {
    compare_with_the_oracle(9..=11);
}

#[test]
fn a_complete_trial_finds_every_square_once() {
    for (order, class, count) in [
        (3, Associative, 1),
        (4, Associative, 48),
        (4, Pandiagonal, 48),
        (5, Associative, 48_544),
        (5, Pandiagonal, 3600),
        (5, Ultramagic, 16),
    ] {
        let squares = sampler(order, class, effort::COMPLETE).squares_of_a_trial();
        assert_eq!(squares.len(), 8 * count, "{class} {order}");
        assert!(squares.iter().step_by(7).all(|square| belongs(square, order, class)));
        assert_eq!(BTreeSet::from_iter(squares).len(), 8 * count);
    }
}

#[test]
fn small_and_empty_classes_are_exact() {
    for (order, class, count) in [
        (3, Pandiagonal, 0_u32),
        (3, Ultramagic, 0),
        (4, Ultramagic, 0),
        (6, Pandiagonal, 0),
        (10, Associative, 0),
        (14, Ultramagic, 0),
        (5, Pandiagonal, 3600),
    ] {
        let prepared = spec(order, class).prepare(&Machine::default(), &Cancel::new()).unwrap();
        assert!(matches!(prepared, Prepared::Proven(proof) if proof.count == count.into()));
    }
}

/// The efforts are so small that both random steps act in most planes.
#[test]
fn narrow_trials_are_unbiased() {
    for (order, class, count, dimension) in [
        (4, Pandiagonal, 48.0, 2),
        (5, Pandiagonal, 3600.0, 4),
        (5, Ultramagic, 16.0, 2),
        (5, Associative, 48_544.0, 4),
    ] {
        const TRIALS: f64 = 100_000.0;
        let sampler = sampler(order, class, Effort { dimension, kept: 3 });
        let (mut worker, mut draws) = (sampler.solution_worker(), block_generator("test", 2, 0));
        let (mut sum, mut squares) = (0.0, 0.0);
        for _ in 0..TRIALS as u32 {
            let miss = worker.trial(&mut draws, &Cancel::new()).to_f64() / count - 1.0;
            (sum, squares) = (sum + miss, squares + miss * miss);
        }
        let (bias, error) = (sum / TRIALS, squares.sqrt() / TRIALS);
        assert!(error > 0.0 && error < 0.02, "{class} {order}: {error}");
        assert!(bias.abs() < 4.0 * error, "{class} {order}: {bias} ± {error}");
    }
}

#[test]
fn order_7_agrees_with_the_exact_counts() {
    for (class, count, trials) in
        [(Ultramagic, 20_190_684.0, 600), (Associative, 1.125_154e18, 300)]
    {
        let sampler = spec(7, class).sampler(&Machine::default(), &Cancel::new()).unwrap();
        let moments = tally_of(&*sampler, 1, trials, 2).unwrap().tally.moments().unwrap();
        let bias = moments.mean.to_f64() / count - 1.0;
        let error = (moments.variance.unwrap().to_f64() / trials as f64).sqrt() / count;
        assert!(error < 0.01 && bias.abs() < 4.0 * error, "{class}: {bias} ± {error}");
    }
}

/// Narrow trials find the squares with very unequal chances, which their weights must undo.
#[test]
fn every_square_is_handed_over_with_the_same_total_weight() {
    let sampler = sampler(5, Ultramagic, Effort { dimension: 3, kept: 6 });
    let (mut worker, mut draws) = (sampler.solution_worker(), block_generator("test", 3, 0));
    let mut sums = BTreeMap::new();
    for _ in 0..100_000 {
        let value = worker.trial(&mut draws, &Cancel::new()).to_f64();
        let mut cells = Vec::new();
        worker.add_solutions(&mut draws, &mut cells);
        for square in cells.chunks(25) {
            *sums.entry(square.to_vec()).or_insert(0.0) += value * 25.0 / cells.len() as f64;
        }
    }
    assert_eq!(sums.len(), 128);
    assert!(sums.values().all(|sum| (sum / 12_500.0 - 1.0).abs() < 0.15), "{:?}", sums.values());
}

#[test]
fn narrowing_gives_every_plane_the_same_chance() {
    let (mut draws, mut weights) = (block_generator("test", 4, 0), [0.0; 32]);
    for _ in 0..40_000 {
        let mut space = Space::<u64> { base: 5, basis: vec![1, 3, 6, 12, 17] };
        let weight = space.narrow(1, &mut draws);
        for plane in [space.base, space.base ^ space.basis[0]] {
            weights[plane as usize] += weight / 40_000.0;
        }
    }
    assert!(weights.iter().all(|weight| (weight - 1.0).abs() < 0.08), "{weights:?}");
}

#[test]
fn thinning_keeps_the_expected_weight_even_of_what_has_no_merit() {
    let (mut draws, mut weights) = (block_generator("test", 5, 0), [0.0; 5]);
    for _ in 0..400_000 {
        let merits = [9.0, 1.0, 1e-200, 0.5, 2.0];
        thin(&merits, 2, &mut draws, |place, weight| weights[place] += weight / 400_000.0);
    }
    assert!(weights.iter().all(|weight| (weight - 1.0).abs() < 0.08), "{weights:?}");
}
