//! Run directories of release 0.4.0. That release wrote them, and they must never be regenerated.

use std::path::Path;

use serde_json::json;

use crate::{FIXTURES, Shell, digits};

/// A copy of a fixture in `run`.
pub fn opened(fixture: &str) -> Shell {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("release-0.4.0").join(fixture), "run");
    shell
}

#[test]
fn lifting_goes_on() {
    let shell = opened("lifting");
    assert_eq!(shell.report("run")["estimate"], "1.1930354006248491e17");
    assert_eq!(shell.json("replay run")["passed"], true);
    let unbroken = shell.json("estimate --order 7 --class pandiagonal --seeds 1,2 --trials 30");
    assert_eq!(digits(&shell.json("resume run --trials 30")), digits(&unbroken));
}

#[test]
fn a_stopped_task_ends_as_it_was_asked_to() {
    let shell = opened("stopped");
    assert_eq!(shell.report("run")["estimate"], "2.1097164307640271e19");
    assert_eq!(shell.json("resume run --task 8a594358893d2e82")["trials"], 800_000);
}

#[test]
fn a_stopped_comparison_ends_with_both_entrants() {
    let shell = opened("comparison");
    assert_eq!(shell.report("run")["estimate"], "1.7698212705109377e19");
    let rows = shell.json("resume run --task e1290411db991c95")["rows"].take();
    assert_eq!([&rows[0]["trials"], &rows[1]["trials"]], [1500, 1500]);
}

#[test]
fn a_finished_shard_is_shown_and_added_to() {
    let shell = opened("shard");
    assert_eq!(shell.report("run")["estimate"], "1.0569185280000000e9");
    let counted = shell.json("count --shard 2/4000 --run run");
    assert_eq!([&counted["parts"], &counted["parts_done"]], [3504, 2]);
}

/// The shares of each release are of the same trials.
#[track_caller]
pub fn assert_shares_go_on(shell: &Shell) {
    assert_eq!(shell.json("report run")["means"][0]["shares"][0][0][0], 0.03200825722397319);
    let unbroken = shell.json("shares --order 5 --seeds 1,2 --trials 150");
    assert_eq!(shell.json("resume run --trials 150")["shares"], unbroken["shares"]);
}

#[test]
fn shares_go_on() {
    assert_shares_go_on(&opened("shares"));
}

#[test]
fn a_histogram_with_a_condition_is_shown() {
    let shares = json!([0.5288842645489097, 0.2559691288119298, 0.21514660663916121]);
    assert_eq!(opened("histogram").json("report run")["means"][0]["shares"], shares);
}
