use proptest::prelude::*;

use super::*;

const USUAL: Calibration = Calibration::with_hits(200);

fn work(values: impl IntoIterator<Item = f64>) -> Work {
    Work { tally: values.into_iter().map(Wide::new).collect(), cpu_seconds: 1.0, ..Work::default() }
}

fn summary(values: impl IntoIterator<Item = f64>) -> Summary {
    Summary::new(&work(values), USUAL)
}

fn around(mean: f64, spread: f64, trials: usize) -> Summary {
    summary((0..trials).map(|i| if i % 2 == 0 { mean - spread } else { mean + spread }))
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn tallies_do_not_depend_on_cuts_or_order(
        values in prop::collection::vec(prop_oneof![Just(0.0), 1e-30..1e30f64, 1.0..2.0f64], 2..60),
        cut in any::<prop::sample::Index>(),
    ) {
        let (first, second) = values.split_at(cut.index(values.len()));
        let mut merged = work(second.iter().rev().copied()).tally;
        merged.merge(&work(first.iter().copied()).tally);
        prop_assert_eq!(&merged, &work(values.iter().copied()).tally);
        prop_assert_eq!(&merged, &serde_json::from_str(&serde_json::to_string(&merged)?)?);
    }

    #[test]
    fn moments_equal_the_two_pass_formulas(values in prop::collection::vec(1.0..100f64, 3..60)) {
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let central = |power| values.iter().map(|x| (x - mean).powi(power)).sum::<f64>() / n;
        let tally = work(values.iter().copied()).tally;
        let (moments, higher_moments) = (tally.moments().unwrap(), tally.higher_moments().unwrap());
        for (found, expected) in [
            (moments.mean.to_f64(), mean),
            (moments.variance.unwrap().to_f64(), central(2) * n / (n - 1.0)),
            (higher_moments.skewness, central(3) / central(2).powf(1.5)),
            (higher_moments.kurtosis, central(4) / central(2).powi(2)),
        ] {
            prop_assert!((found - expected).abs() < 1e-9 * (1.0 + expected.abs()));
        }
    }
}

#[test]
fn a_huge_mean_keeps_its_tiny_spread() {
    let values = [1.0, 1.0 + 2.0 * f64::EPSILON].map(|value| Wide::scaled(value, 7000));
    let tally: Tally = values.into_iter().cycle().take(1000).collect();
    let exact = Wide::scaled(f64::EPSILON, 7000).squared() * (1000.0 / 999.0);
    assert!((tally.moments().unwrap().variance.unwrap().ratio(exact) - 1.0).abs() < 1e-14);
    assert_eq!(tally.higher_moments().unwrap().kurtosis, 1.0);
}

#[test]
fn counts_run_past_two_to_the_32() {
    let mut total = work([1.0, 3.0]);
    for _ in 0..40 {
        total.merge(&total.clone());
    }
    let summary = Summary::new(&total, USUAL);
    assert_eq!((summary.trials, summary.hits), (1 << 41, 1 << 41));
    assert_eq!(summary.estimate, Some(Wide::new(2.0)));
    assert!((summary.standard_error.unwrap().to_f64() * 2f64.powf(20.5) - 1.0).abs() < 1e-9);
}

#[test]
fn no_hits_is_unknown_and_not_zero() {
    let none = summary([0.0; 1000]);
    assert_eq!(
        (none.estimate, none.variance, none.cost(), none.interval95()),
        (None, None, None, None)
    );
    assert_eq!(none.doubt, Some(Doubt::NoHits));
    assert_eq!(summary([5.0]).standard_error, None);
}

#[test]
fn each_doubt_has_its_cause() {
    let steady = || (0..1000).map(|i| f64::from(100 + i % 10));
    assert_eq!(summary(steady()).doubt, None);
    assert!(matches!(summary(steady().take(199)).doubt, Some(Doubt::FewHits { .. })));
    assert_eq!(summary([7.0; 1000]).doubt, Some(Doubt::NoVariance));
    assert_eq!(summary(steady().map(|x| 7.0 + x * 1e-15)).doubt, Some(Doubt::NoVariance));
    assert!(matches!(summary(steady().chain([500.0])).doubt, Some(Doubt::HeavyTail { .. })));
    assert!(matches!(summary(steady().chain([1e5])).doubt, Some(Doubt::FewEffectiveTrials { .. })));
    let cut_off = Work { abandoned_seconds: 0.2, ..work(steady()) };
    assert!(matches!(USUAL.doubt(&cut_off), Some(Doubt::Abandoned { .. })));
    assert!(!summary([7.0; 1000]).meets(0.5), "an unreliable error bar meets no target");
}

#[test]
fn pooling_weighs_by_inverse_variance_and_leaves_out_the_unreliable() {
    let pooled = pool(
        &[around(100.0, 10.0, 1000), around(100.5, 20.0, 1000), around(50.0, 0.01, 10)],
        false,
    );
    assert_eq!(pooled.included, [true, true, false]);
    assert!((pooled.summary.estimate.unwrap().to_f64() - 100.1).abs() < 1e-9);
    assert!(
        (pooled.summary.standard_error.unwrap().to_f64() - (80.0f64 / 999.0).sqrt()).abs() < 1e-9
    );
    assert!(!pooled.spread.unwrap().is_suspect());
    assert!(
        pool(&[around(100.0, 10.0, 1000), around(110.0, 10.0, 1000)], false)
            .spread
            .unwrap()
            .is_suspect()
    );

    let alone = pool(&[around(50.0, 0.01, 10), around(100.0, 10.0, 100)], false);
    assert_eq!((alone.included, alone.summary.is_reliable()), (vec![false, true], false));
}

#[test]
fn students_t_has_no_step_where_its_formula_changes() {
    assert!((student_95(1.0) - 12.706).abs() < 1e-3);
    assert!((student_95(999.999) - student_95(1000.0)).abs() < 1e-5);
}

#[test]
fn an_approximation_adds_its_systematic_error_and_never_pools() {
    let approximation = Some(Approximation { unseen_error: 0.003, caveat: None });
    let mut work = work((0..1000).map(|i| f64::from(100 + i % 2)));
    let mut cut_off = Accumulator::default();
    cut_off.cutoff = Some(0.001);
    work.tally.merge(&cut_off.finish());
    let series = Summary::new(&work, Calibration { approximation, ..USUAL });
    assert_eq!(series.systematic_error, Some(0.004));
    assert!(
        (series.relative_error().unwrap() - series.sampling_error.unwrap().hypot(0.004)).abs()
            < 1e-15
    );
    assert!(series.seconds_for(0.004).is_none() && series.seconds_for(0.004_001) > Some(0.0));

    let (unbiased, short) = (around(90.0, 10.0, 1000), around(90.0, 10.0, 10));
    for other in [unbiased, short] {
        let both = [series.clone(), other.clone()];
        assert_eq!(
            [pool(&both, false).summary, pool(&both, true).summary],
            [other, series.clone()]
        );
    }
    assert_eq!(pool(&[series.clone(), series.clone()], false).included, [false, true]);
}
