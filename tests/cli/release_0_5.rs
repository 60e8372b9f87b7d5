//! Run directories of release 0.5.0. That release wrote them, and they must never be regenerated.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde_json::json;

use crate::release_0_4::assert_shares_go_on;
use crate::{FIXTURES, Shell, digits, number};

/// A copy of a fixture in `run`. Its files are old, since a fresh one may be that of a live task.
fn opened(fixture: &str) -> Shell {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("release-0.5.0").join(fixture), "run");
    shell.date_files("run", UNIX_EPOCH);
    shell
}

fn printed(name: &str) -> String {
    fs::read_to_string(format!("{FIXTURES}/release-0.5.0/{name}")).unwrap()
}

#[test]
fn trumps_method_goes_on_with_its_file_of_hits() {
    let shell = opened("cells");
    assert_eq!(shell.report("run")["estimate"], "1.8020542503623692e19");
    assert_eq!(shell.json("replay run")["passed"], true);
    fs::write(shell.path("hits.csv"), printed("hits.csv")).unwrap();
    let resumed = shell.json("resume run --trials 150 --trials-out hits.csv");
    let unbroken = shell.json("estimate --mc-cells tuned --seeds 1,2 --trials 150");
    assert_eq!(digits(&resumed), digits(&unbroken));
    let hits = fs::read_to_string(shell.path("hits.csv")).unwrap();
    assert!(hits.starts_with(&printed("hits.csv")) && hits.lines().count() - 1 == resumed["hits"]);
}

#[test]
fn a_killed_task_ends_as_it_was_asked_to() {
    let shell = opened("killed");
    assert_eq!(shell.report("run")["estimate"], "3.8038689914997664e34");
    assert_eq!(shell.run("status run --json").json(1)["runs"][0]["state"], "silent");
    let unbroken = shell.json("estimate --order 7 --seeds 1..4 --trials 2000");
    assert_eq!(digits(&shell.json("resume run")), digits(&unbroken));
}

#[test]
fn a_task_that_was_stopped_twice_gets_the_rest_of_its_time() {
    let shell = opened("resumed");
    assert_eq!(shell.report("run")["estimate"], "1.7888175286163411e19");
    let resumed = shell.json("resume run --task 64a1c6245005aa0d");
    assert!((number(&resumed["stopping_rule"]["seconds"]) - 1.205).abs() < 0.001);
    assert_eq!(shell.json("status run")["runs"][0]["state"], "finished");
}

#[test]
fn a_comparison_prints_as_it_did() {
    opened("comparison").assert_saved_comparison(&printed("comparison.csv"));
}

#[test]
fn a_finished_shard_is_shown_and_added_to() {
    let shell = opened("shard");
    assert_eq!(shell.report("run")["estimate"], "4.6467244800000000e8");
    assert_eq!(shell.json("count --shard 2/1000 --run run")["parts_done"], 8);
}

#[test]
fn shares_go_on() {
    assert_shares_go_on(&opened("shares"));
}

#[test]
fn a_histogram_with_a_condition_is_shown() {
    let shares = json!([0.5258833338114607, 0.25719244453769186, 0.21692422165084782]);
    assert_eq!(opened("histogram").json("report run")["means"][0]["shares"], shares);
}
