//! Run directories of release 0.3.0. That release wrote them, and they must never be regenerated.

use std::path::Path;

use crate::{FIXTURES, Shell, digits, number};

/// A copy of a fixture in `run`, which must still give this estimate and replay to its digits.
fn opened(fixture: &str, estimate: &str) -> Shell {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("release-0.3.0").join(fixture), "run");
    assert_eq!(shell.report("run")["estimate"], estimate);
    shell.assert_replays();
    shell
}

/// Runs the command that `status` advises for the task at this place.
fn restart(shell: &Shell, place: usize) {
    let task = shell.json("status run")["runs"][0]["tasks"][place].take();
    assert_eq!(task["state"], "stopped");
    let command = task["restart"].as_str().unwrap().strip_prefix("magicount ").unwrap();
    shell.run(command);
}

#[test]
fn a_schedule_goes_on() {
    let shell = opened("schedule", "1.5980976323081765e19");
    let resumed = shell.json("resume run --trials 50");
    assert!(resumed["trials"] == 100 && resumed["mc_cells"] == "2..8,12..15,16x2");
}

#[test]
fn a_comparison_is_shown_and_extended() {
    let shell = opened("comparison", "1.7641916470392465e19");
    let rows = shell.json("compare --saved --run run")["rows"].take();
    let statuses = [0, 1, 2].map(|place| rows[place]["status"].as_str().unwrap());
    assert_eq!(statuses, ["measured", "measured", "too-few-hits"]);
    assert_eq!(format!("{:.2e}", rows[0]["cost"].as_f64().unwrap()), "3.17e-7");
    let extended = shell.json("compare lines --trials 400 --run run");
    let unbroken = shell.json("estimate --seed 1 --trials 400");
    assert_eq!(digits(&extended["rows"][0]), digits(&unbroken));
}

#[test]
fn unfinished_shards_go_on() {
    let shell = opened("shards", "2.5814145814925373e8");
    let before = number(&shell.report("run")["parts_done"]);
    restart(&shell, 1);
    assert!(number(&shell.report("run")["parts_done"]) > before);
    assert_eq!(shell.json("resume run")["parts_done"], 176);
    assert_eq!(shell.report("run")["estimate"], "2.4340440436363637e8");
}

#[test]
fn a_stopped_task_ends_as_it_was_asked_to() {
    let shell = opened("stopped", "3.7978582223006942e34");
    restart(&shell, 0);
    let unbroken = shell.json("estimate --order 7 --seeds 1,5 --trials 4000");
    assert_eq!(digits(&shell.report("run")), digits(&unbroken));
}
