//! Runs of 0.4.0 with version 1 of `cells`, which this release no longer has.

use serde_json::Value;

use crate::release_0_4::opened;
use crate::{FIXTURES, Shell, digits};

const RETIRED: &str = "cells-v1-magic-6-2..15";

/// The name and the trials of each sampler in the run.
fn samplers(shell: &Shell) -> Vec<(String, u64)> {
    let listed = shell.report("run")["samplers"].take();
    let each = |found: &Value| {
        (found["sampler"].as_str().unwrap().into(), found["trials"].as_u64().unwrap())
    };
    listed.as_array().unwrap().iter().map(each).collect()
}

#[test]
fn a_finished_run_stays_finished() {
    let shell = opened("cells");
    let saved = shell.report("run");
    for command in [
        "resume run",
        "resume run --task 1c5796d5ac4b86e1",
        "estimate --mc-cells 2..15 --seeds 1,2 --trials 400000 --run run",
    ] {
        let ran = shell.run(&format!("{command} --json"));
        let result = ran.json(0);
        assert!(ran.stderr.contains(&format!("{RETIRED} is retired")), "{}", ran.stderr);
        assert_eq!(
            (&result["estimate"], &result["warnings"]),
            (&saved["estimate"], &saved["warnings"])
        );
        assert_eq!(samplers(&shell), [(RETIRED.into(), 800_000)]);
        assert_eq!(shell.json("status run")["runs"][0]["state"], "finished");
    }
}

#[test]
fn further_trials_are_those_of_todays_version_and_both_are_pooled() {
    let shell = opened("cells");
    let resumed = shell.json("resume run --seeds 1 --trials 1e6");
    assert!(resumed["warnings"].to_string().contains("1 earlier seed"));
    assert_eq!(shell.json("resume run")["trials"], 2_000_000);
    let today = "cells-v2-magic-6-2..15";
    assert_eq!(samplers(&shell), [(RETIRED.into(), 800_000), (today.into(), 1_200_000)]);
    let fresh = shell.json("estimate --mc-cells 2..15 --seeds 1,2 --trials 600000");
    assert_eq!(digits(&shell.report("run --sampler cells-v2"))[..4], digits(&fresh)[..4]);
    let pooled = shell.report("run")["samplers"].take();
    assert!(pooled[0]["pooled"] == true && pooled[1]["pooled"] == true);

    let replayed = shell.run("replay run");
    assert_eq!(replayed.stdout.matches("install magicount 0.4.0").count(), 2);
    assert_eq!(replayed.stdout.matches("trials  the same digits").count(), 2);
}

#[test]
fn the_restart_that_status_advises_ends_the_task_and_spares_its_hits() {
    let shell = opened("cells-with-hits");
    let hits = std::fs::read(format!("{FIXTURES}/release-0.4.0/hits.csv")).unwrap();
    std::fs::write(shell.path("hits.csv"), &hits).unwrap();
    let restart = shell.json("status run")["runs"][0]["tasks"][0]["restart"].take();
    let result = shell.json(restart.as_str().unwrap().strip_prefix("magicount ").unwrap());
    assert_eq!(result["trials"], 8_000_000);
    assert_eq!(shell.json("status run")["runs"][0]["state"], "finished");
    assert_eq!(std::fs::read(shell.path("hits.csv")).unwrap(), hits);
    let further = std::fs::read_to_string(shell.path("hits.v2.csv")).unwrap().lines().count();
    assert_eq!(further - 1, result["samplers"][1]["hits"]);
}

#[test]
fn a_plain_resume_takes_over_from_the_stopped_task() {
    let shell = opened("cells-with-hits");
    assert_eq!(shell.json("resume run")["trials"], 8_000_000);
    assert_eq!(shell.json("status run")["runs"][0]["state"], "finished");
}

#[test]
fn a_saved_comparison_prints_as_it_did_and_a_new_one_adds_nothing_to_it() {
    let shell = opened("ranges");
    let printed = std::fs::read_to_string(format!("{FIXTURES}/release-0.4.0/ranges.csv")).unwrap();
    shell.assert_saved_comparison(&printed);
    let rows = shell.json("compare --saved --run run")["rows"].take();
    assert!(rows[0]["variance_interval95"][0].is_string());

    let ran = shell.run("compare 2..15 --trials 2e5 --run run --json");
    assert!(ran.stderr.contains("is retired") && ran.json(0)["rows"][0]["trials"] == 200_000);
    let trials = Vec::from_iter(samplers(&shell).into_iter().map(|(_, trials)| trials));
    assert_eq!(trials, [100_000, 100_000, 200_000]);
    // The time of the old filler is not set beside that of the new.
    let rows = shell.json("compare --saved --run run")["rows"].take();
    assert_eq!([&rows[0]["status"], &rows[1]["status"]], ["measured", "not-timed"]);
}
