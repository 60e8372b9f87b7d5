//! Several kinds of task in one directory, and the commands that `status` advises for them.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustix::process::Signal;
use serde_json::Value;

use crate::{Ran, Shell, digits, number, signal, wait_until};

fn status(shell: &Shell) -> Value {
    shell.json("status run")["runs"][0].take()
}

/// The commands that restart the tasks in `run`, without the program's name.
fn advice(shell: &Shell) -> Vec<String> {
    let status = shell.json("status run");
    let runs = status["runs"].as_array().unwrap();
    let tasks = runs.iter().flat_map(|run| run["tasks"].as_array().unwrap());
    let commands = tasks.filter_map(|task| task["restart"].as_str());
    commands.map(|command| command.strip_prefix("magicount ").unwrap().into()).collect()
}

fn interrupt(shell: &Shell, arguments: &str) -> Ran {
    signal(shell.start(arguments, "run"), Signal::TERM)
}

/// Has a finished task look as if it had been interrupted.
fn unfinish(shell: &Shell) {
    shell.forge("run", |text| text.replace(r#""finished":true"#, r#""finished":false"#));
}

fn set_seconds_used(shell: &Shell, seconds: f64) {
    let used = regex_lite::Regex::new(r#""seconds":[^,]*,"trials""#).unwrap();
    shell.forge("run", |text| {
        used.replace_all(text, format!(r#""seconds":{seconds},"trials""#)).into()
    });
}

/// The digits of each sampler in a directory, and the finished parts of its count.
fn all_digits(shell: &Shell, directory: &str) -> (Vec<[Value; 4]>, Value) {
    let mut report = shell.report(directory);
    let samplers = report["samplers"].as_array().unwrap().iter();
    let keys = ["sampler", "estimate", "variance", "trials"];
    let digits =
        samplers.map(|sampler| keys.map(|key| sampler.get(key).unwrap().clone())).collect();
    (digits, report["parts_done"].take())
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn interrupted_tasks_of_every_kind_end_as_unbroken_ones_do() {
    let mut draws = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut restarts = 0;
    for round in 0..4 {
        let mut trials = |least: u64| draws.random_range(least..2 * least);
        let mut tasks = if round % 2 == 0 {
            vec![
                format!("estimate --seeds 1..2 --trials {}", trials(1500)),
                format!("estimate --seeds 3..4 --trials {}", trials(2500)),
                format!(
                    "estimate --mc-cells 2..16 --filler plain --seed 5 --trials {}",
                    trials(20_000)
                ),
                format!("compare lines 2..16 --seed 6 --trials {}", trials(2000)),
                format!("compare search --seed 7 --trials {}", trials(1500)),
            ]
        } else {
            vec![
                format!("estimate --order 5 --seeds 1,3 --trials {}", trials(3000)),
                format!("estimate --order 5 --method search --seed 1 --trials {}", trials(3000)),
                "count --order 5 --shard 0/2000".into(),
                "count --order 5 --shard 1/2000".into(),
            ]
        };
        tasks.shuffle(&mut draws);
        let shell = Shell::new();
        for task in &tasks {
            assert_eq!(shell.run(&format!("{task} --run unbroken")).code, Some(0));
            interrupt(&shell, &format!("{task} --threads 1"));
        }
        let mut commands = advice(&shell);
        commands.shuffle(&mut draws);
        for command in &commands {
            assert_eq!(shell.run(command).code, Some(0), "{command}");
        }
        restarts += commands.len();
        assert_eq!(advice(&shell), [""; 0]);
        assert_eq!(all_digits(&shell, "run"), all_digits(&shell, "unbroken"), "{tasks:?}");
    }
    assert!(restarts >= 6, "only {restarts} tasks were interrupted");
}

#[test]
fn a_cost_is_that_of_the_filler_that_is_asked_for() {
    let shell = Shell::new();
    let row =
        |flags: &str| shell.json(&format!("compare 2..15 --run run {flags}"))["rows"][0].take();
    shell.json("estimate --mc-cells 2..15 --seed 1 --trials 3e5 --run run");
    // The records say that the trials took a million seconds, as a slow filler's might.
    let time = regex_lite::Regex::new(r#""cpu_seconds":[^,]*"#).unwrap();
    shell.forge("run", |text| {
        time.replace_all(text, r#""cpu_seconds":1e6"#).replace("fast", "plain")
    });
    let slow = row("--saved");
    assert!(slow["status"] == "measured" && number(&slow["seconds_per_trial"]) > 1.0, "{slow}");
    assert_eq!(row("--saved --filler fast")["status"], "not-timed");

    let fast = row("--seed 1 --trials 3e5");
    assert!(fast["status"] == "measured" && number(&fast["seconds_per_trial"]) < 0.1, "{fast}");
    assert_eq!(digits(&fast), digits(&slow));
    assert_eq!(row("--saved")["cost"], fast["cost"]);
    assert_eq!(row("--saved --filler plain")["status"], "not-timed");
}

#[test]
fn a_comparison_leaves_an_estimate_its_rule() {
    let shell = Shell::new();
    interrupt(&shell, "estimate --mc-cells 2..15 --time 2d");
    shell.json("compare 2..15 --time 0.2 --run run");
    let run = status(&shell);
    assert!(run["state"] == "stopped" && run["stopping_rule"]["seconds"] == 172_800.0, "{run}");
    let mut resumed = shell.spawn("resume run");
    resumed.wait_for_message("Stopping at 2");
}

#[test]
fn a_saved_survey_has_the_same_table_and_plot() {
    let shell = Shell::new();
    let live = shell.run("compare --time 1 --run run --csv --plot live.svg").stdout;
    let saved = shell.run("compare --saved --run run --csv --plot saved.svg").stdout;
    assert_eq!((live.lines().count(), &live), (1 + 253, &saved));
    let [live, saved] =
        ["live.svg", "saved.svg"].map(|name| std::fs::read(shell.path(name)).unwrap());
    assert!(live == saved);
}

#[test]
fn the_advice_works_for_a_count_for_many_seeds_and_among_other_problems() {
    let shell = Shell::new();
    interrupt(&shell, "count --order 5 --time 1h --threads 1");
    // A count that has used up its time gets the same time again.
    set_seconds_used(&shell, 3600.0);
    let before = number(&shell.report("run")["parts_done"]);
    let _resumed = shell.spawn(&advice(&shell)[0]);
    wait_until(|| number(&shell.report("run")["parts_done"]) > before);

    let shell = Shell::new();
    shell.json("estimate --order 4 --trials 1 --run other");
    interrupt(&shell, "estimate --seeds random:7000 --trials 2 --threads 1");
    shell.copy_in(&shell.path("other"), "run");
    let command = advice(&shell).remove(0);
    assert!(command.len() < 40, "{command}");
    assert_eq!(shell.json(&command)["trials"], 14_000);
}

#[test]
fn a_task_keeps_its_id_and_has_the_rest_of_its_time() {
    let shell = Shell::new();
    interrupt(&shell, "estimate --time 1000");
    set_seconds_used(&shell, 999.75);
    let id = status(&shell)["tasks"][0]["id"].take();
    let command = advice(&shell).remove(0);
    assert_eq!(command, format!("resume run --task {}", id.as_str().unwrap()));
    let resumed = shell.json(&command);
    assert_eq!(resumed["stopping_rule"]["seconds"], 0.25);
    let run = status(&shell);
    assert!(run["state"] == "finished" && run["tasks"][0]["id"] == id, "{run}");
    // It has nothing left now, and a plain resume still has the whole time.
    assert_eq!(shell.json(&command)["trials"], resumed["trials"]);
    shell.spawn("resume run").wait_for_message("Stopping at 17 min");

    shell.run(&format!("{command} --trials 5")).assert_refused("cannot be used with");
    shell.run("resume run --task 123").assert_refused("has no task");
}

#[test]
fn a_task_keeps_its_filler_and_its_file_of_hits() {
    let shell = Shell::new();
    let job = "estimate --mc-cells 2..16 --seed 1 --trials 30000";
    std::fs::create_dir(shell.path("private")).unwrap();
    interrupt(&shell, &format!("{job} --filler plain --threads 1 --trials-out private/hits.csv"));
    shell.forge("run", |text| text.replace(r#"{"trials":30000,"s"#, r#"{"trials":60000,"s"#));
    unfinish(&shell);
    assert!(!String::from_utf8(shell.contents("run").concat()).unwrap().contains("private"));
    assert!(shell.run("status run").stdout.contains("The folder of a file of hits"));
    let command = advice(&shell).remove(0);
    assert!(command.ends_with(" --trials-out hits.csv"), "{command}");
    shell.run(&command).assert_refused("there is no file hits.csv");
    std::fs::write(shell.path("hits.csv"), "notes").unwrap();
    shell.run(&command).assert_refused("would be lost");

    shell.json(&command.replace("hits.csv", "private/hits.csv"));
    let saved = String::from_utf8(shell.contents("run").concat()).unwrap();
    assert!(saved.contains(r#""filler":"plain""#) && !saved.contains(r#""filler":"fast""#));
    shell.json(&format!("{} --trials-out whole.csv", job.replace("30000", "60000")));
    let [own, whole] =
        ["private/hits.csv", "whole.csv"].map(|name| std::fs::read(shell.path(name)).unwrap());
    assert!(own == whole);
}

#[test]
fn a_count_with_missing_shards_is_stopped() {
    let shell = Shell::new();
    shell.json("count --order 4 --shard 1/4 --run run");
    let run = status(&shell);
    assert!(run["state"] == "stopped" && run["missing_shards"] == 3, "{run}");
    assert!(shell.run("status run").stdout.contains("0,2..3"));
    for shard in [0, 2, 3] {
        shell.json(&format!("count --order 4 --shard {shard}/4 --run run"));
    }
    let run = status(&shell);
    assert!(run["state"] == "finished" && run["missing_shards"] == 0, "{run}");
}

#[test]
fn the_share_that_is_done_is_of_what_all_the_tasks_were_asked() {
    let shell = Shell::new();
    shell.json("estimate --order 5 --seed 1 --trials 130 --run run");
    shell.forge("run", |text| text.replace(r#""stops":{"trials":130"#, r#""stops":{"trials":990"#));
    unfinish(&shell);
    shell.json("estimate --order 5 --seed 2 --trials 10 --run run");
    assert!((number(&status(&shell)["share_done"]) - 0.14).abs() < 1e-9);
}

#[test]
fn a_proven_zero_is_saved() {
    for command in ["estimate", "count"] {
        let shell = Shell::new();
        shell.json(&format!("{command} --order 6 --class pandiagonal --run run"));
        shell.json("resume run");
        shell.json("report run --into merged");
        for directory in ["run", "merged"] {
            let report = shell.report(directory);
            assert!(report["estimate"] == "0" && report["exact"] == true, "{report}");
        }
        assert_eq!(status(&shell)["state"], "finished");
        assert_eq!(shell.json("replay run")["passed"], true);
    }
}

#[test]
fn flags_that_a_count_ignores_are_named() {
    let shell = Shell::new();
    shell.json("count --order 4 --run run");
    let warnings = shell.run("resume run --trials-out hits.csv --device gpu").stderr;
    assert!(
        warnings.contains("--trials-out has no effect")
            && warnings.contains("--device has no effect")
    );
}

#[test]
fn many_tasks_that_the_clock_cut_off_are_not_reliable_until_they_are_continued() {
    let shell = Shell::new();
    let job = "estimate --order 5 --method search --trials 30";
    shell.script(&format!(
        "for seed in $(seq 80); do $M {job} --seed $seed --time 1h --run run; done"
    ));
    let whole = shell.report("run");
    assert!(whole["reliable"] == true && number(&whole["relative_error"]) * 80.0 > 0.5, "{whole}");
    shell.forge("run", |text| text.replace(r#""stops":{"trials":30"#, r#""stops":{"trials":null"#));
    assert_eq!(
        shell.report("run")["reliable"],
        true,
        "they finished the trials that they had begun"
    );
    shell.forge("run", |text| text.replace(r#""whole":true"#, r#""whole":false"#));
    let cut = shell.run("report run");
    assert!(cut.stderr.contains("80 tasks were cut off"), "{}", cut.stderr);
    assert_eq!(shell.report("run")["reliable"], false);
    assert_eq!(shell.json("resume run --trials 31")["reliable"], true);
}

fn seeds_and_states(shell: &Shell) -> Vec<String> {
    let tasks = status(shell)["tasks"].take();
    let words = |task: &Value| ["seeds", "state"].map(|key| task[key].as_str().unwrap()).join(" ");
    tasks.as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_plain_resume_goes_on_with_a_killed_task_whatever_ran_in_between() {
    for between in [
        "resume run --seeds 70 --trials 100",
        "resume run --time 0.01",
        "compare lines --seed 1 --trials 100 --run run",
        "report other --into run",
    ] {
        let shell = Shell::new();
        signal(shell.start("estimate --seeds 1..64 --time 2d --threads 1", "run"), Signal::KILL);
        shell.json("estimate --seeds 1..64 --trials 2 --run other");
        shell.json(between);
        assert_eq!(
            shell.run("status run --json").json(1)["runs"][0]["state"],
            "silent",
            "{between}"
        );
        let mut resumed = shell.spawn("resume run --json");
        resumed.wait_for_message("which is what this task had left");
        let result = signal(resumed, Signal::TERM).json(75);
        assert!((172_700.0..172_800.0).contains(&number(&result["stopping_rule"]["seconds"])));
        assert_eq!(result["threads"], 1);
    }
}

#[test]
fn tasks_that_differ_only_in_their_seeds_go_on_as_one_and_the_others_follow() {
    let shell = Shell::new();
    for job in ["--seeds 1..2 --trials 900", "--seed 3 --trials 900", "--seed 4 --trials 700"] {
        shell.json(&format!("estimate --order 5 {job} --run run"));
    }
    shell.forge("run", |text| text.replace(r#""stops":{"trials":"#, r#""stops":{"trials":1"#));
    unfinish(&shell);
    assert_eq!(shell.json("resume run")["trials"], 3 * 1900 + 1700);
    assert_eq!(seeds_and_states(&shell), ["1..3 finished", "4 finished"]);
    assert_eq!(shell.json("resume run")["trials"], 4 * 1900);
    assert!(shell.run("resume run").stderr.contains("Ask for more with --trials"));
}

#[test]
fn the_time_of_later_tasks_counts_for_their_seeds_alone() {
    let shell = Shell::new();
    interrupt(&shell, "estimate --seeds 1..2 --time 1000");
    for _ in 0..3 {
        shell.json("resume run --seed 1 --trials 10");
    }
    set_seconds_used(&shell, 260.0);
    let mut resumed = shell.spawn("resume run --json");
    resumed.wait_for_message("had left");
    assert_eq!(signal(resumed, Signal::TERM).json(75)["stopping_rule"]["seconds"], 740.0);
    assert_eq!(seeds_and_states(&shell), ["1 finished", "2 stopped"]);
}
