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
    shell.run("resume run --mc-cells 2..15").assert_refused("cells-v1-magic-6-2..16");
    assert_eq!(crate::digits(&shell.report("run --sampler 11-16,10x3,2-9")), crate::digits(&first));
    assert_eq!(shell.report("run --sampler lines")["trials"], 300);
    shell.run("report run --sampler cells").assert_refused("several");
    shell.run("report run --sampler series").assert_refused("lines-v2-magic-6");
}
