//! Long jobs save themselves.

use rustix::process::Signal;

use crate::{Running, Shell, digits, number, signal};

/// Starts a job with no directory, and waits until it has made one.
fn start(shell: &Shell, arguments: &str) -> (Running, String) {
    let mut child = shell.spawn(&format!("{arguments} --quiet --json"));
    child.wait_for_message("saves itself in magicount-");
    let [directory] = &shell.files(".")[..] else { panic!("{:?}", shell.files(".")) };
    (child, directory.file_name().unwrap().to_str().unwrap().into())
}

#[test]
fn a_job_that_is_asked_or_predicted_to_take_long_saves_itself_and_says_where() {
    for job in [
        "estimate --time 2d",
        "estimate --trials 1e12",
        "estimate --precision 1e-7",
        "count --order 6 --shard 0/200",
        "shares --time 10m",
        "compare 2..15 lines --time 2d",
        "compare 2..15 lines --trials 1e9",
    ] {
        let shell = Shell::new();
        let (child, directory) = start(&shell, job);
        let ran = signal(child, Signal::TERM);
        assert!(ran.json(75)["run"] == *directory && ran.stderr.contains(&directory), "{job}");
        assert_eq!(shell.json(&format!("status {directory}"))["runs"][0]["state"], "stopped");
    }
}

#[test]
fn a_killed_job_keeps_its_seed_and_ends_as_an_unbroken_one() {
    let shell = Shell::new();
    let (child, directory) = start(&shell, "estimate --order 5 --trials 1e12");
    signal(child, Signal::KILL);
    let saved = shell.report(&directory);
    let (seed, trials) =
        (saved["seeds"][0]["seed"].as_str().unwrap(), number(&saved["trials"]) + 99.0);
    assert_eq!(
        digits(&shell.json(&format!("resume {directory} --trials {trials}"))),
        digits(&shell.json(&format!("estimate --order 5 --seed {seed} --trials {trials}")))
    );
}

#[test]
fn a_short_job_and_one_that_is_told_not_to_make_no_directory() {
    let shell = Shell::new();
    assert!(shell.json("estimate --trials 9 --time 2d")["run"].is_null());
    let mut child = shell.spawn("estimate --mc-cells 20..22 --time 2d --no-save --json");
    child.wait_for_message("years");
    assert!(signal(child, Signal::TERM).json(75)["run"].is_null() && shell.files(".").is_empty());
}

#[test]
fn where_the_folder_cannot_be_written_the_job_warns_and_goes_on() {
    let script = "mkdir gone; cd gone; rmdir ../gone; exec $M estimate --time 2d --json";
    let shell = Shell::new();
    let mut child =
        Running::start(shell.program("bash").args(["-c", script]).env("M", crate::BINARY));
    child.wait_for_message("nothing is being saved");
    assert!(signal(child, Signal::TERM).json(75)["run"].is_null());
}
