//! Means over all squares, against lists, symmetry and the other methods.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use magicount::{
    Cancel, Class, Count, Error, Event, Job, Mean, MeanEstimate, MeanResult, Method, Problem,
    Report, Sample, Simd, Stop,
};

fn mean(order: usize, class: Class, trials: u64) -> Mean {
    Mean::new(Problem::squares(order, class)).seeds([1]).trials(trials)
}

fn z(estimate: &MeanEstimate, truth: f64) -> f64 {
    assert!(estimate.is_reliable(), "{estimate:?}");
    (estimate.mean.unwrap() - truth) / estimate.standard_error.unwrap()
}

/// It shares no code with the product.
fn is_square_of_its_class(cells: &[i64], class: Class) -> bool {
    let (n, mut sorted) = (cells.len().isqrt(), cells.to_vec());
    sorted.sort_unstable();
    let is_magic = |first: usize, stride: usize| {
        2 * (0..n).map(|i| cells[first + i * stride]).sum::<i64>() == (n * (n * n + 1)) as i64
    };
    sorted.into_iter().eq(1..=(n * n) as i64)
        && (0..n).all(|i| is_magic(i * n, 1) && is_magic(i, n))
        && (class == Class::SemiMagic || is_magic(0, n + 1) && is_magic(n - 1, n - 1))
}

/// The eight images of each square that the exact count lists.
fn all_squares(order: usize, class: Class) -> Vec<Vec<i64>> {
    let mut all = Vec::new();
    let take = |square: &[i64]| {
        let mut image = square.to_vec();
        for turn in 0..8 {
            let from = |cell: usize| match turn % 2 {
                0 => cell % order * order + cell / order,
                _ => cell / order * order + order - 1 - cell % order,
            };
            image = (0..order * order).map(|cell| image[from(cell)]).collect();
            all.push(image.clone());
        }
        Continue(())
    };
    Count::new(Problem::squares(order, class)).list(&Cancel::new(), |_| {}, take).unwrap();
    all
}

#[test]
fn every_share_agrees_with_the_list_of_all_squares() {
    let small = [
        (3, Class::Magic),
        (3, Class::SemiMagic),
        (4, Class::Associative),
        (4, Class::Pandiagonal),
    ];
    let others = [(4, Class::Magic), (5, Class::Associative), (5, Class::Ultramagic)];
    for (order, class) in small.into_iter().chain(others) {
        let (all, area) = (all_squares(order, class), order * order);
        let shares = mean(order, class, 6000).shares().unwrap();
        assert!(shares.is_exact() || !small.contains(&(order, class)));
        let mut counts = vec![vec![0.0; area]; area];
        for (cell, &value) in all.iter().flat_map(|square| square.iter().enumerate()) {
            counts[cell][value as usize - 1] += 1.0;
        }
        for (cell, value) in (0..area).flat_map(|cell| (1..=area).map(move |value| (cell, value))) {
            let share = shares.get(cell / order, cell % order, value).unwrap();
            let truth = counts[cell][value - 1] / all.len() as f64;
            let agrees = match share.standard_error {
                Some(error) => (share.mean.unwrap() - truth).abs() < 4.0 * error + 1e-12,
                None => truth == 0.0,
            };
            assert!(agrees, "{class} {order}: {value} in cell {cell} has {share:?}, not {truth}");
        }
    }
}

/// Each has an error of 10%, so shares that were off by 4% would raise the mean of z² by 0.16.
#[test]
fn all_7040_squares_of_order_4_have_the_same_share() {
    let numbers = BTreeMap::from_iter(all_squares(4, Class::Magic).into_iter().zip(0..));
    assert_eq!(numbers.len(), 7040);
    let means = mean(4, Class::Magic, 8000)
        .run_many(7040, |square, values| values[numbers[square]] = 1.0)
        .unwrap();
    let scores = means
        .estimates()
        .iter()
        .map(|each| (each.mean.unwrap() - 1.0 / 7040.0) / each.standard_error.unwrap());
    let spread = scores.map(|z| z * z).sum::<f64>() / 7040.0;
    assert!((0.85..1.15).contains(&spread), "{spread}");
}

/// Version 2 keeps the least value in one row. Its images must be spread over the alike cells.
#[test]
fn properties_that_are_not_symmetric_are_right_where_a_trial_keeps_a_row_in_place() {
    for (n, class) in [6, 7].into_iter().flat_map(|n| [(n, Class::Magic), (n, Class::SemiMagic)]) {
        let (mean, area) = (mean(n, class, 1500), n * n);
        let means = mean.run_many(2 * area + 2, |square, values| {
            assert!(is_square_of_its_class(square, class));
            for (cell, &value) in square.iter().enumerate() {
                (values[cell], values[area + cell]) =
                    (f64::from(value == 1), f64::from(value == area as i64));
            }
            // Transposing makes these two alike, and any order of the rows those two.
            let odd = |cells: &mut dyn Iterator<Item = usize>| {
                cells.filter(|&cell| square[cell] % 2 == 1).count() as f64
            };
            values[2 * area] = odd(&mut (0..n)).powi(2) - odd(&mut (0..area).step_by(n)).powi(2);
            values[2 * area + 1] = f64::from(square[n + 2] < square[2 * n + 1]) - 0.5;
        });
        let (means, shares) = (means.unwrap(), mean.shares().unwrap());
        let truth = |function: usize| {
            let cell = function % area;
            if function < 2 * area {
                shares.get(cell / n, cell % n, 1).unwrap().mean.unwrap()
            } else {
                0.0
            }
        };
        for (function, estimate) in means.estimates().iter().enumerate() {
            assert!(z(estimate, truth(function)).abs() < 4.0, "{class} {n}, function {function}");
        }
    }
}

fn has_1_on_a_diagonal(square: &[i64]) -> bool {
    (0..6).any(|i| square[7 * i] == 1 || square[5 * i + 5] == 1)
}

/// Case A is known to 0.5%, so a bias of 2% would stand out.
#[test]
#[ignore = "takes 20 CPU seconds"]
fn the_least_value_is_on_a_diagonal_as_often_as_case_a_says() {
    let tuned = Job::new(6, Class::Magic).method(Method::Cells("tuned".parse().unwrap()));
    let outcome = tuned.seeds([1]).trials(32_000).run().unwrap();
    let case_a = outcome.findings().samplers()[0].cases().next().unwrap();
    let (expected, error) =
        (case_a.estimate.unwrap().to_f64(), case_a.standard_error.unwrap().to_f64());
    assert!(case_a.name == "A" && error < 0.005 * expected);
    for method in [Method::Lines, Method::Search] {
        let found = mean(6, Class::Magic, 8000)
            .method(method)
            .run(has_1_on_a_diagonal)
            .unwrap()
            .estimates()[0];
        let both = error.hypot(found.total_error.unwrap().to_f64());
        assert!((found.total.unwrap().to_f64() - expected).abs() < 3.5 * both, "{method:?}");
    }
}

/// `sample` has another version of the method, and finishes its squares through the oracle.
#[test]
#[ignore = "takes half a CPU minute"]
fn means_agree_with_independent_squares() {
    let evaluate = |square: &[i64], values: &mut [f64]| {
        let n = square.len().isqrt();
        let place = |value: i64| square.iter().position(|&cell| cell == value).unwrap();
        let from_middle = |cell: usize| (square[cell] as f64 - (n * n + 1) as f64 / 2.0).powi(2);
        values[0] = f64::from(place(1) / n == place(2) / n);
        values[1] = f64::from(place(1) % n == place((n * n) as i64) % n);
        values[2] = (0..n).map(|i| from_middle(i * n + i)).sum();
        values[3] = (0..n).map(|i| from_middle(i * n + n - 1 - i)).sum();
        values[4] = (0..n).map(from_middle).sum::<f64>().powi(2);
    };
    for (n, class) in [
        (5, Class::Magic),
        (6, Class::Magic),
        (6, Class::SemiMagic),
        (7, Class::Magic),
        (7, Class::SemiMagic),
    ] {
        let mut values = vec![[0.0; 5]; 20_000];
        let squares = Sample::new(Problem::squares(n, class)).seed(1).count(20_000).run().unwrap();
        squares.iter().zip(&mut values).for_each(|(square, values)| evaluate(square, values));
        let means = mean(n, class, 2000).run_many(5, evaluate).unwrap();
        for (function, found) in means.estimates().iter().enumerate() {
            let moment = |power| {
                values.iter().map(|values| values[function].powi(power)).sum::<f64>() / 20_000.0
            };
            let error = ((moment(2) - moment(1).powi(2)) / 20_000.0)
                .sqrt()
                .hypot(found.standard_error.unwrap());
            assert!(
                (found.mean.unwrap() - moment(1)).abs() < 3.5 * error,
                "{class} {n}, function {function}"
            );
        }
    }
}

#[test]
fn the_digits_are_the_same_on_any_threads_at_any_simd_level_and_in_batches() {
    let function = |square: &[i64]| square[0] as f64 / square[3] as f64;
    for (order, class, method) in [
        (6, Class::Magic, Method::Lines),
        (9, Class::SemiMagic, Method::Lines),
        (5, Class::Magic, Method::Search),
    ] {
        let mean = mean(order, class, 70).method(method);
        let expected = mean.clone().seeds([5, 3]).threads(1).run(function).unwrap();
        let mean = mean.seeds([3, 5, 3]).threads(5).simd(Simd::available()[1]);
        assert_eq!(mean.run(function).unwrap().estimates(), expected.estimates());

        let (mut trials, mut weight) = (Vec::new(), 0.0);
        let in_batches = mean.run_batches(
            &Cancel::new(),
            |_| {},
            1,
            |batch| {
                trials.extend(batch.trials.iter().map(|trial| (trial.seed, trial.number)));
                weight +=
                    batch.trials.iter().map(|trial| trial.value.to_f64() / 140.0).sum::<f64>();
                Continue(batch.cells.chunks(order * order).map(function).collect())
            },
        );
        assert_eq!(in_batches.unwrap().estimates(), expected.estimates());
        trials.sort_unstable();
        assert!(
            trials
                .into_iter()
                .eq([3, 5].into_iter().flat_map(|seed| (0..70).map(move |trial| (seed, trial))))
        );
        assert!((weight / expected.count().estimate.unwrap().to_f64() - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_seed_gives_the_mean_that_it_gave_when_it_was_released() {
    let digits =
        [(6, Class::Magic), (7, Class::SemiMagic), (12, Class::Magic), (5, Class::Associative)]
            .map(|(order, class)| {
                mean(order, class, 70).run(|square| square[1] as f64).unwrap().estimates()[0]
                    .mean
                    .unwrap()
            });
    let released = [18.669202623027385, 24.992086000635044, 72.46428353209708, 11.19574243115599];
    for (found, released) in digits.into_iter().zip(released) {
        assert!((found / released - 1.0).abs() < 1e-14, "{found} was {released}");
    }
}

#[test]
fn the_total_of_one_is_the_count() {
    let star = Problem::from_figure_file(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/figures/star.toml"
    ));
    for (problem, count) in [
        (Problem::squares(5, Class::Magic), 275_305_224.0),
        (Problem::squares(5, Class::Associative), 48_544.0),
        (Problem::squares(3, Class::SemiMagic), 9.0),
        (star.unwrap(), 80.0),
    ] {
        let one = Mean::new(problem).seeds([1]).trials(2000).run(|_| 1).unwrap().estimates()[0];
        let error = one.total_error.map_or(0.0, |error| error.to_f64());
        assert!(
            (one.total.unwrap().to_f64() - count).abs() <= 3.5 * error + 1e-9
                && error < 0.03 * count,
            "{one:?}"
        );
    }
}

#[test]
fn a_property_that_few_squares_have_or_none_is_marked() {
    let means = mean(6, Class::Magic, 400).run_many(3, |square, values| {
        values[0] = f64::from(square[0] == 1);
        values[1] = f64::from(square[0] == 1 && square[7] == 36 && square[8] < 9);
    });
    let means = means.unwrap();
    let [common, rare, none] = means.estimates() else { panic!("three means") };
    assert!(common.is_reliable() && !rare.is_reliable() && rare.mean > Some(0.0));
    assert!(!none.is_reliable() && (none.standard_error, none.total_error) == (None, None));
    assert!(means.warnings().next().unwrap().starts_with("for 2 of the 3 means"));
}

#[test]
fn each_stop_ends_the_run() {
    let endless = Mean::new(Problem::squares(6, Class::Magic)).seeds([1]);
    let [one, three] = [1, 3].map(|threads| {
        endless.clone().threads(threads).precision(0.005).run(has_1_on_a_diagonal).unwrap()
    });
    assert!(one.stopped_by() == Stop::Precision && one.estimates() == three.estimates());
    assert!(
        one.estimates()[0].is_reliable()
            && (0.004..0.005).contains(&one.estimates()[0].relative_error().unwrap())
    );

    let timed = endless.clone().time(Duration::from_millis(50)).run(has_1_on_a_diagonal);
    assert_eq!(timed.unwrap().stopped_by(), Stop::Time);
    let (endless, cancel) = (endless.trials(1 << 50), Cancel::new());
    let observe = |event: Event<'_>| {
        if matches!(event, Event::Progress { remaining: Some(_), .. }) {
            cancel.cancel();
        }
    };
    assert_eq!(
        endless.run_with(&cancel, observe, 1, |_, _| {}).unwrap().stopped_by(),
        Stop::Cancelled
    );
    assert_eq!(
        endless.run_batches(&Cancel::new(), |_| {}, 0, |_| Break(())).unwrap().stopped_by(),
        Stop::Cancelled
    );

    let never =
        Mean::new(Problem::squares(4, Class::Magic)).seeds([1]).precision(0.1).run(|_| false);
    assert_eq!(never.unwrap().stopped_by(), Stop::Stalled);
}

#[test]
fn what_is_proven_is_shown_without_an_error_bar() {
    let text = mean(3, Class::Magic, 10).run(|square| square[4] as f64).unwrap().to_string();
    for line in ["mean 5, exactly", "total 5, exactly", "count 1, exactly"] {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words(&text).contains(line), "{text}");
    }
}

#[test]
fn a_wrong_function_or_problem_is_refused_and_a_panic_reaches_the_caller() {
    let refusal = |result: Result<_, Error>| match result {
        Err(Error::Input(message)) => message.to_string(),
        other => panic!("{other:?}"),
    };
    let endless = mean(6, Class::Magic, 1 << 50);
    assert!(refusal(endless.run(|_| f64::NAN)).contains("NaN"));
    assert!(refusal(endless.run(|_| f64::INFINITY)).contains("too large"));
    assert!(refusal(endless.run_many(10_001, |_, _| {})).contains("at most 10000"));
    assert!(
        refusal(endless.run_batches(&Cancel::new(), |_| {}, 1, |_| Continue(vec![0.0])))
            .contains("give 1 for each")
    );
    assert!(refusal(mean(31, Class::Magic, 1).run(|_| 0)).contains("1 to 30"));
    assert!(refusal(mean(6, Class::Pandiagonal, 1).run(|_| 0)).contains("exactly 0"));
    let panic = std::panic::catch_unwind(|| endless.run(|_| -> f64 { std::panic::panic_any(7) }));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7));
}

fn top_left_sum(square: &[i64]) -> f64 {
    (square[0] + square[1]) as f64
}

#[test]
fn a_histogram_with_a_condition_agrees_with_the_880_squares_of_order_4() {
    let meets = |square: &[i64]| square[5] % 2 == 1 && square[0] < 13;
    let all = Vec::from_iter(all_squares(4, Class::Magic).into_iter().filter(|each| meets(each)));
    let share = |sums: std::ops::Range<f64>| {
        all.iter().filter(|square| sums.contains(&top_left_sum(square))).count() as f64
            / all.len() as f64
    };
    let mean = mean(4, Class::Magic, 3000).condition(meets);
    let histogram = mean.histogram([6.0, 9.0, 13.0, 17.0, 18.0, 22.0], top_left_sum).unwrap();
    let bins = [6.0..9.0, 9.0..13.0, 13.0..17.0, 17.0..18.0, 18.0..22.5];
    for (found, bin) in histogram.shares().iter().zip(bins) {
        assert!(z(found, share(bin)).abs() < 4.0 && found.relative_error() < Some(0.02));
    }
    assert!(z(&histogram.outside(), 1.0 - share(6.0..22.5)).abs() < 4.0);
    let count = histogram.means().count();
    let miss = count.estimate.unwrap().to_f64() - all.len() as f64 / 8.0;
    assert!(miss.abs() < 4.0 * count.standard_error.unwrap().to_f64());
}

#[test]
fn a_condition_agrees_with_exact_counts_of_order_5_with_given_cells() {
    let exact = |corner: i64| {
        let cell = |row: usize, column: usize| format!("r{row}c{column}");
        let line = |cell: &dyn Fn(usize) -> String| {
            format!("'{}'", Vec::from_iter((0..5).map(cell)).join(" "))
        };
        let straight = (0..5).flat_map(|k| [line(&|i| cell(k, i)), line(&|i| cell(i, k))]);
        let lines =
            Vec::from_iter(straight.chain([line(&|i| cell(i, i)), line(&|i| cell(i, 4 - i))]));
        let text = format!(
            "given = {{ r2c2 = 13, r0c0 = {corner}, r0c4 = 20 }}\n[[lines]]\nsum = 65\ncells = [{}]",
            lines.join(", ")
        );
        let counted = Count::new(Problem::from_figure(&text).unwrap()).run().unwrap();
        counted.count().unwrap().parse::<f64>().unwrap() / 8.0
    };
    let mean =
        mean(5, Class::Magic, 20_000).condition(|square| square[12] == 13 && square[4] == 20);
    let histogram = mean.histogram([1.0, 2.0, 9.0, 9.5], |square| square[0] as f64).unwrap();
    for (bin, corner) in [(0, 1), (2, 9)] {
        let found = histogram.shares()[bin];
        let (total, error) = (found.total.unwrap().to_f64(), found.total_error.unwrap().to_f64());
        assert!((total - exact(corner)).abs() < 4.0 * error && error < 0.1 * total, "{found:?}");
    }
}

#[test]
fn a_condition_on_a_list_is_exact() {
    let with = |corner| {
        mean(3, Class::Magic, 9).condition(move |square| square[0] == corner).run(top_left_sum)
    };
    let (some, none) = (with(2).unwrap(), with(1).unwrap());
    assert_eq!(
        (some.estimates()[0].mean, some.count().estimate.unwrap().to_f64()),
        (Some(10.0), 0.25)
    );
    assert!(
        some.count().is_exact() && none.count().is_exact() && none.estimates()[0].mean.is_none()
    );
    assert!(none.warnings().eq(["there is no mean, since no solution meets the condition"]));
}

#[test]
fn saved_runs_in_any_pieces_have_the_digits_of_an_unbroken_one() {
    let root = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| root.path().join(name));
    for (order, class, trials) in [(6, Class::Magic, 150), (7, Class::Ultramagic, 10)] {
        let [one, other] = [&one, &other].map(|path| path.join(class.to_string()));
        let plain = mean(order, class, trials).seeds([1, 2, 3]).condition(|square| square[3] > 9);
        let edges = || (0..30).map(|edge| f64::from(3 * edge));
        let both = |mean: Mean| {
            let histogram = mean.histogram(edges(), top_left_sum).unwrap();
            [histogram.shares(), mean.run(top_left_sum).unwrap().estimates()].concat()
        };
        both(plain.clone().seeds([3]).trials(trials / 2).directory(&one));
        both(plain.clone().seeds([1, 3]).trials(trials - 1).directory(&one));
        both(plain.clone().seeds([2, 3]).directory(&other));
        both(plain.clone().seeds([1]).directory(&one));
        let report = Report::read([&one, &other]).unwrap();
        let [MeanResult::Histogram(histogram), MeanResult::Means(means)] = report.means() else {
            panic!("{report:?}");
        };
        let unbroken = both(plain.clone());
        assert_eq!([histogram.shares(), means.estimates()].concat(), unbroken);
        report.write_into(&one).unwrap();
        assert_eq!(both(plain.seeds([]).directory(&one)), unbroken);
        assert!(report.results().is_empty() && report.faults().is_empty());
    }
}

#[test]
fn a_saved_run_refuses_anything_else_under_its_name() {
    let directory = tempfile::tempdir().unwrap();
    let plain = mean(6, Class::Magic, 10).directory(directory.path()).name("sum");
    let (saved, edges) = (plain.clone().condition(|square| square[2] > 3), [0.0, 37.0, 99.0]);
    saved.histogram(edges, top_left_sum).unwrap();
    for (refused, reason) in [
        (saved.histogram([0.0, 38.0, 99.0], top_left_sum).err(), "other bins"),
        (saved.histogram(edges, |square| top_left_sum(square) + 1.0).err(), "other values"),
        (plain.histogram(edges, top_left_sum).err(), "with a condition"),
        (
            plain.clone().condition(|square| square[2] > 4).histogram(edges, top_left_sum).err(),
            "another condition",
        ),
        (
            saved.clone().method(Method::Search).histogram(edges, top_left_sum).err(),
            "another method",
        ),
        (saved.run(top_left_sum).err(), "as a histogram"),
        (saved.histogram([1.0, 1.0], top_left_sum).err(), "each above the last"),
    ] {
        assert!(
            matches!(&refused, Some(Error::Input(text)) if text.to_string().contains(reason)),
            "{refused:?}"
        );
    }
    // Another machine may round a function's last bit otherwise.
    let rounded = plain.name("root");
    rounded.run(|square| top_left_sum(square).sqrt()).unwrap();
    rounded.trials(20).run(|square| top_left_sum(square).sqrt().next_up()).unwrap();
}

#[test]
fn a_precision_ends_a_histogram_with_empty_tails_and_warns_of_a_mean_of_0() {
    let mean = Mean::new(Problem::squares(6, Class::Magic)).seeds([1]).precision(0.02);
    let histogram = mean.histogram((0..20).map(|edge| f64::from(5 * edge)), top_left_sum).unwrap();
    assert_eq!(
        (histogram.means().stopped_by(), histogram.means().warnings().count()),
        (Stop::Precision, 1)
    );

    let cancel = Cancel::new();
    let observe = |event: Event<'_>| {
        if matches!(event, Event::Warning(text) if text.contains("so near 0")) {
            cancel.cancel();
        }
    };
    let means = mean
        .run_with(&cancel, observe, 1, |square, values| values[0] = (square[0] - square[5]) as f64);
    assert_eq!(means.unwrap().stopped_by(), Stop::Cancelled);
}

/// Whether the second of two rare properties is refused after the first. Each has about this share.
fn tells_apart(share: f64, seed: u64, trials: u64) -> bool {
    let property = |salt: u64| {
        move |square: &[i64]| {
            let mix = |hash: u64, &value: &i64| {
                (hash ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
            };
            let hash =
                square.iter().fold(seed << 1 | salt, mix).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (hash as f64) < share * u64::MAX as f64
        }
    };
    let directory = tempfile::tempdir().unwrap();
    let saved = mean(6, Class::Magic, trials).seeds([seed]).directory(directory.path());
    saved.run(property(0)).unwrap();
    matches!(saved.run(property(1)), Err(Error::Input(_)))
}

#[test]
fn a_rare_property_is_told_from_another_and_goes_on_itself_with_any_seeds() {
    assert!(tells_apart(3e-5, 1, 3000));
    let directory = tempfile::tempdir().unwrap();
    let rare = |square: &[i64]| square[..2] == [1, 2];
    for (seeds, trials) in [(1..=3, 100), (2..=4, 700), (1..=1, 1500), (1..=4, 1500)] {
        let saved = mean(6, Class::Magic, trials).seeds(seeds).directory(directory.path());
        saved.run(rare).unwrap();
    }
}
