//! How runs are going, and which of their tasks have died.

use std::path::Path;
use std::time::{Duration, SystemTime};

use regex_lite::{Captures, Regex};
use rustix::process::Signal;
use serde_json::Value;

use crate::{FIXTURES, Shell, number, signal, wait_until};

fn run_of(shell: &Shell, code: i32) -> Value {
    shell.run("status run --json").json(code)["runs"][0].take()
}

fn states(run: &Value) -> Vec<&str> {
    run["tasks"].as_array().unwrap().iter().map(|task| task["state"].as_str().unwrap()).collect()
}

/// Shifts the times of all saves by some seconds: those of the tasks' clocks, and those of the
/// files.
fn shift_saves(shell: &Shell, own: i64, files: i64) {
    let saved = Regex::new(r#""saved":(\d+)"#).unwrap();
    let shifted =
        |found: &Captures| format!("\"saved\":{}", found[1].parse::<i64>().unwrap() + 1000 * own);
    shell.forge("run", |text| saved.replace_all(text, shifted).into());
    let time =
        SystemTime::now() - Duration::from_secs(9000) + Duration::from_secs((9000 + files) as u64);
    shell.date_files("run", time);
}

/// Has the tasks look as if they ran in another container of the same host.
fn move_elsewhere(shell: &Shell) {
    shell.forge("run", |text| text.replace(r#""pid_space":""#, r#""pid_space":"0"#));
}

#[test]
fn a_process_that_has_died_here_is_silent_at_once() {
    let shell = Shell::new();
    let child = shell.start("estimate --time 1h --threads 1", "run");
    child.send(Signal::KILL);
    // Its parent has not even collected it.
    wait_until(|| shell.run("status run").code == Some(1));
    let saved = number(&run_of(&shell, 1)["seconds_since_save"]);
    assert!(saved < 30.0);
    child.finish();
    assert_eq!(run_of(&shell, 1)["state"], "silent");
    move_elsewhere(&shell);
    assert_eq!(run_of(&shell, 0)["state"], "running");
}

/// A named pipe in place of a file holds the reading up.
#[test]
fn a_slow_reading_silences_nobody() {
    let shell = Shell::new();
    signal(shell.start("estimate --time 1h --threads 1", "run"), Signal::KILL);
    move_elsewhere(&shell);
    let ran = shell.script("file=$(ls run/*); mv $file saved; mkfifo $file; $M status run --json & sleep 2; cat saved > $file; wait $!");
    assert!(number(&ran.json(0)["runs"][0]["seconds_since_save"]) < 2.0);
}

#[test]
fn the_text_stays_within_a_screen_and_a_finished_run_has_one_line() {
    let shell = Shell::new();
    shell.script("for i in $(seq 0 2 60); do SLURM_ARRAY_JOB_ID=9 SLURM_ARRAY_TASK_ID=$i $M count --order 4 --shard $i/70 --run run; done");
    shell.forge("run", |text| text.replace(r#""finished":true"#, r#""finished":false"#));
    let text = shell.run("status run").stdout;
    assert!(
        text.lines().count() <= 24
            && text.contains("27 more tasks")
            && text.contains("--array=0,2,"),
        "{text}"
    );
    shell.script(
        "for order in 4 5; do $M estimate --order $order --trials 9 --run done/$order; done",
    );
    assert_eq!(shell.run("status done").stdout.lines().count(), 2);
}

#[test]
fn watching_waits_for_a_run_that_is_starting() {
    let ran = Shell::new()
        .script("(sleep 0.5; $M count --order 4 --run run) >&2 & $M status run --watch --json");
    assert_eq!(ran.json(0)["runs"][0]["state"], "finished");
}

#[test]
fn each_task_has_its_state_and_the_command_that_restarts_it() {
    let shell = Shell::new();
    shell.script("SLURM_JOB_ID=9 $M estimate --order 5 --seeds 1,2 --trials 9 --run run");
    signal(shell.start("estimate --seeds 3..5,8 --time 1h --threads 1", "run"), Signal::TERM);
    let killed = shell.start("estimate --seed 6 --trials 1e9 --threads 1", "run");
    let alive = run_of(&shell, 0);
    assert_eq!(
        (&alive["state"], states(&alive)),
        (&"running".into(), vec!["finished", "stopped", "running"])
    );
    let first = &alive["tasks"][0];
    assert!(
        first["host"] == "node" && first["slurm_job"] == "9" && first["trials"] == 18,
        "{first}"
    );
    assert_eq!(shell.report("run")["computers"][0]["release"], env!("CARGO_PKG_VERSION"));

    signal(killed, Signal::KILL);
    shift_saves(&shell, -40, -40);
    let before = shell.contents("run");
    let dead = run_of(&shell, 1);
    assert_eq!(
        (&dead["state"], states(&dead)),
        (&"silent".into(), vec!["finished", "stopped", "silent"])
    );
    let text = shell.run("status . --watch").stdout;
    let command = |task: usize| {
        format!("  magicount resume ./run --task {}\n", dead["tasks"][task]["id"].as_str().unwrap())
    };
    let commands = &(command(1) + &command(2));
    assert!(text.contains(commands), "{text}");
    assert_eq!(shell.contents("run"), before);

    // A shorter job on their seeds finishes neither, and what they were asked for does.
    shell.json("resume run --seeds 3..6,8 --trials 9");
    assert_eq!(states(&run_of(&shell, 1)), ["finished", "stopped", "finished", "silent"]);
    shell.forge("run", |text| text.replace(":1000000000,", ":9,").replace(":3600.0,", ":0.0001,"));
    let finished = run_of(&shell, 0);
    assert!(finished["state"] == "finished" && finished["seconds_left"] == 0.0, "{finished}");
}

#[test]
fn one_wrong_clock_neither_silences_a_task_nor_keeps_it_alive() {
    for (own, files, code) in [(-3600, 0, 0), (0, -3600, 0), (3600, -40, 1), (-40, 3600, 1)] {
        let shell = Shell::new();
        signal(shell.start("estimate --time 1h --threads 1", "run"), Signal::KILL);
        move_elsewhere(&shell);
        shift_saves(&shell, own, files);
        assert_eq!(shell.run("status run").code, Some(code), "{own} and {files}");
    }
}

#[test]
#[ignore = "waits for a periodic save"]
fn a_task_keeps_saving_while_one_trial_takes_for_ever() {
    let shell = Shell::new();
    let _child = shell.start("estimate --mc-cells 3..6 --time 1d --threads 1", "run");
    let (first, report) = (shell.files("run"), shell.run("report run"));
    assert!(report.stderr.contains("nothing is saved yet") && !report.stderr.contains("more time"));
    wait_until(|| !shell.files("run").contains(&first[0]));
    let run = run_of(&shell, 0);
    assert!(
        run["state"] == "running" && (86_000.0..86_400.0).contains(&number(&run["seconds_left"])),
        "{run}"
    );
}

#[test]
fn counts_and_comparisons_are_tasks_too_and_watching_ends_with_them() {
    let shell = Shell::new();
    signal(shell.start("count --order 7 --class ultramagic --threads 1", "run"), Signal::TERM);
    let count = run_of(&shell, 0);
    assert!(count["state"] == "stopped" && number(&count["share_done"]) < 1.0, "{count}");
    assert!(count["tasks"][0]["restart"].is_string());

    let shell = Shell::new();
    let child = shell.start("compare 2..15 2..16 --time 1.5 --threads 1", "run");
    let watched = shell.json("status run --watch")["runs"][0].take();
    assert_eq!((states(&watched), child.finish().code), (vec!["finished"], Some(0)));
}

#[test]
fn of_earlier_releases_it_says_what_it_cannot_know() {
    let shell = Shell::new();
    for (fixture, state) in [("format-1", "finished".into()), ("count-0.2.0", Value::Null)] {
        shell.copy_in(&Path::new(FIXTURES).join(fixture), fixture);
        let run = &shell.json(&format!("status {fixture}"))["runs"][0];
        assert!(run["state"] == state && states(run).is_empty(), "{run}");
    }
    assert!(shell.run("status count-0.2.0").stdout.contains("did not record its tasks"));
    shell.run("status nowhere").assert_refused("does not exist");
}

#[test]
fn the_tasks_of_the_fixture_are_read_and_its_trials_replay() {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join("format-2-tasks"), "run");
    let task = run_of(&shell, 0)["tasks"][0].take();
    assert!(
        task["state"] == "finished" && task["seeds"] == "1,3..4" && task["slurm_job"] == "4711_0",
        "{task}"
    );
    shell.assert_replays();
}

#[test]
fn a_directory_names_a_host_only_until_its_tasks_are_done() {
    let shell = Shell::new();
    let name = sysinfo::System::host_name().unwrap();
    let start = |arguments: &str| {
        let mut command = shell.program(crate::BINARY);
        crate::Running::start(command.args(arguments.split(' ')).env_remove("MAGICOUNT_HOST"))
    };
    let killed = start("estimate --order 4 --seeds 1..40 --trials 1e12 --run run");
    crate::wait_until(|| shell.run("status run").code == Some(0));
    signal(killed, Signal::KILL);
    assert_eq!(run_of(&shell, 1)["tasks"][0]["host"], name);

    // Its many milestones keep this task's last file from being replaced.
    start("resume run --trials 2048 --json").finish().json(0);
    let text = String::from_utf8(shell.contents("run").concat()).unwrap();
    assert!(!text.contains(&format!("{name:?}")) && text.contains(r#""host":"host-"#));
}
