use std::collections::BTreeMap;

use crate::{FIGURES, Shell, number, short_hash};

fn sample(flags: &str) -> Vec<Vec<i64>> {
    let ran = Shell::new().run(&format!("sample {flags} --csv"));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    ran.stdout
        .lines()
        .skip(1)
        .map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect()
}

/// It shares no code with the product.
fn is_square_of_its_class(cells: &[i64], has_diagonals: bool) -> bool {
    let (n, mut sorted) = (cells.len().isqrt(), cells.to_vec());
    sorted.sort_unstable();
    let is_magic = |first: usize, stride: usize| {
        2 * (0..n).map(|i| cells[first + i * stride]).sum::<i64>() == (n * (n * n + 1)) as i64
    };
    sorted.into_iter().eq(1..=(n * n) as i64)
        && (0..n).all(|i| is_magic(i * n, 1) && is_magic(i, n))
        && (!has_diagonals || is_magic(0, n + 1) && is_magic(n - 1, n - 1))
}

/// χ² of the squares' frequencies, in standard deviations above its mean.
fn unevenness(squares: &[Vec<i64>], kinds: usize) -> f64 {
    let mut counts = BTreeMap::new();
    squares.iter().for_each(|square| *counts.entry(square).or_insert(0.0) += 1.0);
    assert_eq!(counts.len(), kinds);
    let (expected, freedom) = (squares.len() as f64 / kinds as f64, kinds as f64 - 1.0);
    let chi_squared: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    (chi_squared - freedom) / (2.0 * freedom).sqrt()
}

/// With 50 of each, frequencies that were off by 5% would raise this by 7.
#[test]
#[ignore = "takes half a CPU minute"]
fn all_7040_squares_of_order_4_come_equally_often() {
    let squares = sample("--order 4 --seed 1 --count 352000");
    assert!(squares.iter().all(|square| is_square_of_its_class(square, true)));
    assert!(unevenness(&squares, 7040).abs() < 3.5);
}

#[test]
fn the_solutions_of_small_problems_come_equally_often() {
    let star = format!("--figure {FIGURES}/star.toml");
    for (flags, kinds) in
        [("--order 3 --class semi-magic", 72), ("--order 4 --class pandiagonal", 384), (&star, 960)]
    {
        assert!(
            unevenness(&sample(&format!("{flags} --seed 1 --count 60000")), kinds).abs() < 3.5,
            "{flags}"
        );
    }
}

/// Both shares are known to about 1%, so a bias of 5% would stand out.
#[test]
#[ignore = "takes over a CPU minute"]
fn the_least_value_is_on_a_diagonal_as_often_as_case_a_says() {
    let cells = Shell::new().json("estimate --method cells --seed 1 --trials 4e7");
    let expected = number(&cells["cases"]["A"]["estimate"]) / number(&cells["estimate"]);
    for (method, count, tolerance) in [("lines", 40_000, 0.04), ("search", 5000, 0.08)] {
        let squares = sample(&format!("--order 6 --method {method} --seed 1 --count {count}"));
        assert!(squares.iter().all(|square| is_square_of_its_class(square, true)));
        let on_diagonal = squares
            .iter()
            .filter(|square| (0..6).any(|i| square[7 * i] == 1 || square[5 * i + 5] == 1));
        let share = on_diagonal.count() as f64 / f64::from(count);
        assert!((share / expected - 1.0).abs() < tolerance, "{method}: {share} against {expected}");
    }
}

#[test]
fn a_seed_gives_the_same_squares_whatever_the_threads_and_the_count() {
    for flags in [
        "--order 7",
        "--order 17 --class semi-magic",
        "--order 30",
        "--order 7 --class associative",
    ] {
        let squares = sample(&format!("{flags} --seed 7 --count 9 --threads 3"));
        assert!(
            squares.iter().all(|square| is_square_of_its_class(square, !flags.contains("semi")))
        );
        assert_eq!(sample(&format!("{flags} --seed 7 --count 2 --threads 1")), squares[..2]);
    }
}

#[test]
fn verify_reads_every_form_and_a_closed_pipe_ends_it_quietly() {
    let shell = Shell::new();
    for (order, format) in
        [3, 4, 9].into_iter().flat_map(|order| ["", "--csv", "--json"].map(|f| (order, f)))
    {
        let checked = shell
            .script(&format!("$M sample --order {order} --count 9 {format} | $M verify --json"))
            .json(0);
        assert!(
            checked["squares"].as_array().unwrap().len() == 9
                && checked["squares"][8]["order"] == order
        );
    }
    let result = shell.json("sample --order 3 --seed 7");
    assert!(
        result["seed"] == "7" && result["method"] == "lines" && result["squares"][0][1][1] == 5
    );
    let ran = shell.script("set -o pipefail; $M sample --count 1e15 | head -n 1");
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn what_cannot_be_drawn_is_refused_and_the_rest_is_uniform() {
    let shell = Shell::new();
    shell.run("sample --class pandiagonal --order 6").assert_refused("exactly 0");
    shell.run("sample --order 31").assert_refused("1 to 30");
    let late = shell.run("sample --count 1e15 --time 0.2 --json");
    assert!(late.json(1)["squares"].is_array() && late.stderr.contains("time ran out"));
    assert!(
        shell.json("sample --class associative --order 7 --seed 1")["distance_from_uniform"]
            .is_null()
    );
}

#[test]
#[ignore = "the pilot that finds nothing takes 20 CPU seconds"]
fn squares_that_are_too_rare_to_draw_are_refused() {
    let ran = Shell::new().run("sample --class pandiagonal --order 9 --method search");
    ran.assert_refused("too rare");
}

#[test]
fn a_seed_draws_the_square_that_it_drew_when_it_was_released() {
    let drawn = Shell::new().json("sample --order 6 --seed 1");
    assert_eq!(drawn["squares"][0][0], serde_json::json!([11, 33, 17, 10, 5, 35]));
}

/// Checks a digest of the three squares that `search` draws from seed 1.
fn assert_search_draws(class: &str, order: usize, digest: &str) {
    let flags = format!("--class {class} --order {order} --method search --seed 1 --count 3");
    let csv = Shell::new().run(&format!("sample {flags} --csv")).stdout;
    assert_eq!(short_hash(csv.split_once('\n').unwrap().1), digest, "{flags}:\n{csv}");
}

#[test]
fn search_draws_the_squares_of_each_class_that_it_drew_when_it_was_released() {
    assert_search_draws("semi-magic", 6, "ea4724c54ee9ab60");
    assert_search_draws("magic", 6, "7a22a40fc88aeaab");
    assert_search_draws("associative", 7, "4a9edf25414665c1");
    assert_search_draws("pandiagonal", 4, "7c6106ac9d5e2527");
    assert_search_draws("ultramagic", 5, "70f4263eae9a7fc6");
}

#[test]
#[ignore = "the pilots of these classes take a CPU minute"]
fn search_draws_the_released_squares_where_hits_are_rare() {
    assert_search_draws("pandiagonal", 5, "8658486cfc149a00");
    assert_search_draws("ultramagic", 7, "8f679b679714d4b5");
}
