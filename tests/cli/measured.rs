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
