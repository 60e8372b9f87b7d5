//! Figures on which the search's model is far out.

use serde_json::Value;

use crate::figures::{line, with_figure};
use crate::{FIGURES, Shell, number, short_hash};

/// a = b + c, with ten cells that take the other values. There are 22 triples.
fn with_outliers() -> Shell {
    with_figure(&format!(
        "values = '1..10, 40, 41, 81'\n[[lines]]\ncells = ['a', 'b c']\n[[lines]]\ncells = ['{}']",
        line("x", 10)
    ))
}

const WITH_OUTLIERS: f64 = 22.0 * 2.0 * 3_628_800.0;

fn z(result: &Value, count: f64) -> f64 {
    (number(&result["estimate"]) - count) / number(&result["standard_error"])
}

#[test]
fn a_branch_that_uses_up_the_outliers_is_not_starved() {
    let shell = with_outliers();
    for seed in 1..=5 {
        let result =
            shell.json(&format!("estimate --figure f.toml --precision 0.5% --seed {seed}"));
        assert!(z(&result, WITH_OUTLIERS).abs() < 3.5 && result["reliable"] == true, "{result}");
    }
    // 1 in 22 solutions has a = 81.
    let drawn = shell.run("sample --figure f.toml --seed 1 --count 2200 --csv").stdout;
    let largest = drawn.lines().filter(|row| row.starts_with("81,")).count();
    assert!((65..=135).contains(&largest), "{largest}");
}

#[test]
fn the_retired_version_warns_of_its_fault_and_its_trials_do_not_count() {
    const FAULT: &str = "search-v1 can miss many of a figure's solutions";
    let shell = crate::release_0_4::opened("starved");
    assert!(z(&shell.report("run"), WITH_OUTLIERS) < -5.0);
    assert!(shell.run("report run").stderr.contains(FAULT));
    assert!(!shell.run("estimate --order 5 --method search --trials 9").stderr.contains(FAULT));

    let both = shell.run("resume run --json");
    assert!(z(&both.json(0), WITH_OUTLIERS).abs() < 3.5 && both.stderr.contains("left out"));
    assert_eq!(both.json(0)["samplers"][1]["trials"], 20_000);
}

#[test]
fn version_2_draws_what_it_drew_when_it_was_released() {
    let shell = with_outliers();
    let result = shell.json("estimate --figure f.toml --seed 1 --trials 2000");
    let drawn = shell.run("sample --figure f.toml --seed 1 --count 3 --csv").stdout;
    let numbered =
        shell.run(&format!("sample --figure {FIGURES}/most-perfect-8.toml --seed 1 --csv")).stdout;
    assert_eq!(
        [result["estimate"].as_str().unwrap(), &short_hash(&drawn), &short_hash(&numbered)],
        ["1.5940793387103698e8", "b2e222db2d25056b", "020d21030a72ffd0"]
    );
}

#[test]
fn trials_that_are_all_alike_give_way_to_the_count() {
    // a + b = c + d = e has 20 solutions in 1..10, each in 8 orders, and 6 cells are left.
    let shell = with_figure(&format!(
        "values = '1..10, 70001'\n[[lines]]\ncells = ['a b', 'c d', 'e']\n[[lines]]\ncells = ['{}']",
        line("x", 6)
    ));
    let result = shell.json("estimate --figure f.toml --precision 1%");
    assert!(result["exact"] == true && result["estimate"] == "115200", "{result}");
}

#[test]
fn where_trials_find_nothing_the_figure_is_counted_and_drawn_by_number() {
    let (shell, figure) = (Shell::new(), format!("--figure {FIGURES}/most-perfect-8.toml"));
    let result = shell.json(&format!("estimate {figure}"));
    assert!(result["exact"] == true && result["estimate"] == "368640", "{result}");
    let ran = shell.script(&format!(
        "$M sample {figure} --count 50 --seed 1 | $M verify --require normal,pandiagonal"
    ));
    assert_eq!(ran.code, Some(0), "{}{}", ran.stdout, ran.stderr);
}
