//! All that a run has measured: its seeds, its cases, its hits, and each of its samplers.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::{Shell, number};

fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} for {expected}");
}

#[test]
fn a_forecast_goes_by_the_cheapest_sampler() {
    let shell = Shell::new();
    shell.json("estimate --mc-cells 2..15 --seed 1 --trials 1e6 --run run");
    shell.json("estimate --method lines --trials 300 --run run");
    let result = shell.report("run --precision 1e-5");
    let costs = result["samplers"].as_array().unwrap().iter().map(|each| number(&each["cost"]));
    let (cost, error) = (costs.fold(f64::MAX, f64::min), number(&result["relative_error"]));
    assert_near(number(&result["seconds_for_precision"]), cost * (1e10 - error.powi(-2)));
    assert_near(number(&result["seconds_for_next_digit"]), cost * 99.0 * error.powi(-2));
}

#[test]
fn one_sampler_of_a_directory_is_shown_or_continued() {
    let shell = Shell::new();
    let first = shell.script("$M estimate --mc-cells 2..9,10x3,11..16 --seed 1 --trials 5e4 --run \"it's a run\" --json").json(0);
    let added = shell.script("$M estimate --trials 300 --run \"it's a run\"").stderr;
    let command = added.lines().find_map(|line| line.split_once("use: magicount ")).unwrap().1;
    let resumed = shell.script(&format!("$M {command} --json && mv it* run")).json(0);
    assert_eq!(resumed["sampler"], first["sampler"], "{added}");

    shell.json("estimate --mc-cells 2..16 --trials 9 --run run");
    assert_eq!(shell.json("resume run --method lines")["sampler"], "lines-v2-magic-6");
    assert_eq!(shell.json("resume run --method cells")["mc_cells"], "2..16");
    shell.run("resume run --mc-cells 2..15").assert_refused("cells-v2-magic-6-2..16");
    assert_eq!(crate::digits(&shell.report("run --sampler 11-16,10x3,2-9")), crate::digits(&first));
    assert_eq!(shell.report("run --sampler lines")["trials"], 300);
    shell.run("report run --sampler cells").assert_refused("several");
    shell.run("report run --sampler series").assert_refused("lines-v2-magic-6");
}

fn rows(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Checks a result's mean, variance and error against one column of its hits.
fn assert_gives_back(result: &Value, trials: f64, hits: &[BTreeMap<String, String>], column: &str) {
    let values = Vec::from_iter(hits.iter().map(|hit| hit[column].parse::<f64>().unwrap()));
    let mean = values.iter().sum::<f64>() / trials;
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let variance = (spread + (trials - values.len() as f64) * mean * mean) / (trials - 1.0);
    assert_near(number(&result["estimate"]), mean);
    assert_near(number(&result["variance"]), variance);
    assert_near(number(&result["standard_error"]), (variance / trials).sqrt());
}

#[test]
fn the_hits_give_back_every_figure_of_each_seed_and_each_case() {
    let shell = Shell::new();
    let result = shell.json(
        "estimate --mc-cells 2..14 --seeds 1..3 --trials 2e4 --run run --trials-out hits.csv",
    );
    let hits = rows(&fs::read_to_string(shell.path("hits.csv")).unwrap());
    assert_eq!(result["hits"], hits.len());
    let check = |result: &Value, trials: f64, hits: &[_]| {
        assert_gives_back(result, trials, hits, "value");
        for case in ["A", "B"] {
            assert_gives_back(&result["cases"][case], trials, hits, case);
        }
    };
    check(&result, 6e4, &hits);
    let (mean, variance) = (number(&result["estimate"]), number(&result["variance"]));
    for (key, power) in [("skewness", 3), ("kurtosis", 4)] {
        let values =
            hits.iter().map(|hit| hit["value"].parse().unwrap()).chain(std::iter::repeat(0.0));
        let sum: f64 = values.take(60_000).map(|value: f64| (value - mean).powi(power)).sum();
        assert_near(
            number(&result[key]),
            sum / 6e4 / (variance * 59_999.0 / 6e4).sqrt().powi(power),
        );
    }

    let table = rows(&shell.run("report run --csv").stdout);
    for (seed, row) in result["seeds"].as_array().unwrap().iter().zip(table) {
        let own = Vec::from_iter(hits.iter().filter(|hit| seed["seed"] == hit["seed"]).cloned());
        check(seed, 2e4, &own);
        let others = (3.0 * mean - number(&seed["estimate"])) / 2.0;
        let z = (number(&seed["estimate"]) - others) / (variance / 2e4 + variance / 4e4).sqrt();
        assert_near(number(&seed["z"]), z);
        assert_near(row["z"].parse().unwrap(), z);
        assert_eq!(seed["cases"]["B"]["variance"], row["B_variance"]);
    }
}

#[test]
fn a_file_of_hits_is_the_same_from_a_resumed_run_and_from_a_replay() {
    for flags in ["--order 5", "--order 5 --method search", "--order 40"] {
        let shell = Shell::new();
        let read = |name: &str| fs::read_to_string(shell.path(name)).unwrap();
        shell.json(&format!(
            "estimate {flags} --seed 1 --trials 70 --run run --trials-out hits.csv"
        ));
        // A run that is killed leaves rows past its last save.
        fs::write(
            shell.path("hits.csv"),
            read("hits.csv")
                + if flags.contains("search") { "1,7" } else { "1,70,1.0e0,0\n1,71,1." },
        )
        .unwrap();
        let result = shell.json("resume run --trials 150 --trials-out hits.csv");
        shell.json("replay run --trials-out again.csv");
        assert_eq!(read("hits.csv"), read("again.csv"));
        assert_eq!(result["hits"], rows(&read("hits.csv")).len());

        fs::write(shell.path("other.csv"), "my data").unwrap();
        shell.run("resume run --trials-out other.csv").assert_refused("would be lost");
        assert_eq!(read("other.csv"), "my data");
        assert!(shell.run("resume run --trials-out new.csv").stderr.contains("will lack"));
    }
    let shell = Shell::new();
    shell.run("estimate --run run --trials-out nowhere/hits.csv").assert_refused("cannot write");
    assert!(shell.files(".").is_empty());
}

#[test]
fn the_plot_of_seeds_has_a_dot_for_each_and_the_text_a_row() {
    let shell = Shell::new();
    shell.json("estimate --order 5 --seeds 101..112 --trials 50 --run run");
    let text = shell.run("report run --per-seed --plot seeds.svg --plot-of seeds").stdout;
    assert!((101..=112).all(|seed| text.contains(&format!("\n  {seed} "))), "{text}");
    assert!(!shell.run("report run").stdout.contains("\n  101 "));
    // The key has one more.
    assert_eq!(fs::read_to_string(shell.path("seeds.svg")).unwrap().matches("<circle").count(), 13);
}
