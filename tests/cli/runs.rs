use std::fs;
use std::path::Path;

use rustix::process::Signal;

use crate::{FIXTURES, Shell, digits, number, signal};

#[test]
fn an_extended_run_ends_with_the_digits_of_an_unbroken_one() {
    for (what, lengths) in
        [("--order 7", [1, 512, 700, 2100]), ("--mc-cells 2..16", [1, 999, 70_000, 200_000])]
    {
        let shell = Shell::new();
        shell.json(&format!("estimate {what} --seeds 1,2 --trials {} --run run", lengths[0]));
        shell.json(&format!("resume run --trials {}", lengths[1]));
        shell.json(&format!("resume run --seeds 3 --trials {}", lengths[3]));
        shell.json(&format!("estimate {what} --trials {} --run run", lengths[2]));
        shell.json(&format!("resume run --seed 2 --trials {}", lengths[3]));
        let unbroken = shell.json(&format!("estimate {what} --seeds 1..3 --trials {}", lengths[3]));
        assert_eq!(digits(&shell.json("resume run")), digits(&unbroken));
        assert_eq!(digits(&shell.report("run")), digits(&unbroken));
        assert_eq!(shell.json("replay run")["passed"], true);
    }
}

#[test]
fn the_directory_fixes_the_problem_and_keeps_other_files() {
    let shell = Shell::new();
    fs::create_dir(shell.path("run")).unwrap();
    for name in ["notes.txt", "magicount-mine.tmp", "data.jsonl"] {
        fs::write(shell.path("run").join(name), "mine").unwrap();
    }
    shell.json("estimate --order 5 --trials 300 --run run");
    let before = shell.contents("run");
    shell.run("estimate --order 6 --run run").assert_refused("order 5");
    shell.run("estimate --class semi-magic --run run").assert_refused("another directory");
    assert_eq!(shell.contents("run"), before);
    assert_eq!(shell.json("estimate --run run")["order"], 5);
    assert_eq!(shell.contents("run").iter().filter(|file| *file == b"mine").count(), 3);
    shell.run("resume nowhere").assert_refused("does not exist");
    shell.run("estimate --run run/notes.txt").assert_refused("another path");
}

#[test]
fn the_size_does_not_grow_with_requeues() {
    let shell = Shell::new();
    let size = || shell.contents("run").concat().len();
    shell.json("estimate --order 3 --seeds 1..12 --trials 1100 --run run");
    // One task is kept for each list of seeds.
    let [first, last] = [0..24, 24..48].map(|rounds| {
        for round in rounds {
            let (seed, trials) = (1 + round % 12, 1101 + round);
            shell.json(&format!("resume run --seeds {seed}..12 --trials {trials}"));
        }
        size()
    });
    assert!(last < first + first / 20, "{first} became {last}");
}

#[test]
fn a_report_counts_each_stream_once() {
    let shell = Shell::new();
    shell.json("estimate --seeds 1,2 --trials 600 --run mine");
    shell.json("estimate --seeds 2,3 --trials 1500 --run theirs");
    shell.copy_in(&shell.path("mine"), "copy");
    let merged = shell.report("mine theirs copy --into merged --plot merged.svg");
    assert_eq!([&merged["trials"], &merged["overlap"]["trials"]], [3600, 1800]);
    assert_eq!(digits(&shell.report("merged")), digits(&merged));
    assert_eq!(digits(&shell.report("copy theirs mine")), digits(&merged));
    assert!(fs::read_to_string(shell.path("merged.svg")).unwrap().contains("Mino"));

    let again =
        shell.script("$M report merged --csv | $M estimate --seed-file - --trials 1500 --json");
    assert_eq!(digits(&shell.json("resume merged")), digits(&again.json(0)));
}

#[test]
fn samplers_are_pooled_and_problems_kept_apart() {
    let shell = Shell::new();
    let lines = shell.json("estimate --seed 1 --trials 600 --run run");
    let short = shell.json("estimate --method cells --trials 20000 --run run");
    assert!(
        short["warnings"].to_string().contains("adds the sampler")
            && short["warnings"].to_string().contains("left out")
    );
    assert_eq!(short["estimate"], lines["estimate"]);
    let pooled = shell.json("resume run --trials 1e6");
    assert!(
        pooled["method"] == "cells"
            && number(&pooled["standard_error"]) < number(&lines["standard_error"])
    );

    let huge = shell.json("estimate --order 30 --seed 1 --trials 4 --run huge");
    let results = shell.json("report huge run --plot both.svg")["results"].take();
    assert_eq!(results[0]["samplers"].as_array().unwrap().len(), 2);
    assert_eq!(digits(&results[1]), digits(&huge));
    assert!(
        huge["estimate"].as_str().unwrap().ends_with("e2056")
            && huge["variance"].as_str().unwrap().contains("e411")
    );
    assert!(shell.run("report huge --csv").stdout.contains(huge["estimate"].as_str().unwrap()));
    shell.run("report huge run --into both").assert_refused("one order");
}

#[test]
fn precision_tests_the_whole_directory() {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 2000 --run run");
    let result = shell.json("resume run --seed 2 --precision 1%");
    assert!(result["stopped_by"] == "precision" && result["trials"] == 2000);
}

#[test]
fn records_that_disagree_are_named_and_replay_finds_the_wrong_one() {
    let shell = Shell::new();
    shell.json("estimate --seeds 1,2 --trials 600 --run right");
    shell.copy_in(&shell.path("right"), "wrong");
    shell.forge("wrong", |text| text.replacen("\"hits\":512", "\"hits\":511", 1));
    let ran = shell.run("report right wrong --into merged --json");
    assert_eq!(ran.json(1)["results"][0]["trials"], 600);
    assert!(
        ran.stderr.contains("disagree") && ran.stderr.contains("wrong/magicount-"),
        "{}",
        ran.stderr
    );
    assert!(!shell.path("merged").exists());

    let streams = shell.run("replay wrong --json").json(1)["streams"].take();
    assert_eq!([&streams[0]["status"], &streams[1]["status"]], ["differs", "same"]);
    assert_eq!(shell.json("replay wrong --seeds 2")["passed"], true);
    shell.run("replay wrong --seeds 3").assert_refused("seed 3");
}

#[test]
fn a_retired_sampler_is_kept_and_pooled_with_the_new() {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 600 --run run");
    shell.forge("run", |text| {
        text.replace("lines-v2", "lines-v0").replace(env!("CARGO_PKG_VERSION"), "0.0.9")
    });
    assert_eq!(shell.json("resume run")["trials"], 600);
    let result = shell.json("resume run --trials 1200");
    assert!(result["trials"] == 1200 && result["samplers"][0]["pooled"] == true);
    let ran = shell.run("replay run");
    assert!(ran.code == Some(1) && ran.stdout.contains("install magicount 0.0.9"));
}

/// Each fixture holds the same trials. The release that brought its format wrote it, and it must
/// never be regenerated.
#[test]
fn a_directory_of_each_format_opens_whole_and_goes_on() {
    ["format-1", "format-2"].into_iter().for_each(opens_whole_and_goes_on);
}

fn opens_whole_and_goes_on(fixture: &str) {
    let shell = Shell::new();
    shell.copy_in(&Path::new(FIXTURES).join(fixture), "run");
    let report = shell.report("run");
    let samplers = report["samplers"].as_array().unwrap().iter();
    let found: Vec<_> =
        samplers.map(|s| ["sampler", "estimate"].map(|key| s[key].as_str().unwrap())).collect();
    assert_eq!(
        found,
        [
            ["cells-v1-magic-6-2..15", "1.9390663450882286e19"],
            ["lines-v1-magic-6", "1.7804820982918595e19"]
        ]
    );
    shell.assert_replays();
    assert_eq!(digits(&shell.json("resume run")), digits(&report));
    assert_eq!(
        number(&shell.json("resume run --trials 2000")["trials"]),
        number(&report["trials"]) + 1000.0
    );
}

#[test]
fn many_results_are_plotted_by_order() {
    let shell = Shell::new();
    for order in 3..=7 {
        shell.json(&format!("estimate --order {order} --seed 1 --trials 300 --run {order}"));
    }
    shell.json("report 3 4 5 6 7 --plot orders.svg");
    let plot = fs::read_to_string(shell.path("orders.svg")).unwrap();
    assert!(plot.contains("relative error") && plot.contains("published"));
    assert!(plot.matches("<circle").count() >= 5, "a point for each order");
}

#[test]
fn a_stopping_rule_is_inherited_only_within_its_sampler() {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 300 --run run");
    signal(shell.start("estimate --method cells --trials 1e15", "run"), Signal::TERM);
    let ran = shell.run("estimate --run run --json");
    let rule = ran.json(0)["stopping_rule"].take();
    assert!(rule["trials"] == 300 && rule["source"] == "stored");
    assert!(ran.stderr.contains("300 trials per seed"), "{}", ran.stderr);
    let other = signal(shell.start("estimate --mc-cells 2..16 --json", "run"), Signal::TERM);
    assert!(other.stdout.contains(r#""seconds":10.0,"precision":null,"source":"default""#));
}

#[test]
fn a_renamed_file_is_read_and_never_deleted() {
    for name in ["STEM (1).jsonl", "Copy of STEM.jsonl", "STEM.jsonl.txt", "from-ada.jsonl"] {
        let shell = Shell::new();
        shell.json("estimate --order 5 --seed 7 --trials 300 --run run");
        let old = shell.files("run").remove(0);
        let new =
            old.with_file_name(name.replace("STEM", old.file_stem().unwrap().to_str().unwrap()));
        fs::rename(old, &new).unwrap();
        assert_eq!(shell.report("run")["trials"], 300, "{name}");
        assert_eq!(shell.json("resume run --trials 400")["seeds"][0]["seed"], "7");
        assert!(new.exists());
    }
}

#[test]
fn a_mixed_directory_is_reported_and_no_problem_is_guessed_in_it() {
    let shell = Shell::new();
    shell.json("estimate --order 5 --seed 1 --trials 300 --run run");
    shell.json("estimate --order 4 --seed 1 --trials 200 --run other");
    shell.copy_in(&shell.path("other"), "run");
    shell.run("estimate --run run").assert_refused("order 4 and on magic squares of order 5");
    shell.run("resume run").assert_refused("--order");
    let continued = shell.json("estimate --order 4 --trials 250 --run run");
    assert!(continued["warnings"].to_string().contains("also holds"));
    let results = shell.json("report run")["results"].take();
    assert_eq!([&results[0]["trials"], &results[1]["trials"]], [250, 300]);
    assert_eq!(shell.json("replay run")["streams"].as_array().unwrap().len(), 2);
}

#[test]
fn a_report_takes_a_parent_folder_or_a_single_file() {
    let shell = Shell::new();
    shell.json("estimate --order 5 --seed 1 --trials 300 --run all/magic/five");
    shell.json("estimate --order 4 --seed 1 --trials 200 --run all/four");
    assert_eq!(shell.json("report all")["results"].as_array().unwrap().len(), 2);
    assert_eq!(shell.report(shell.files("all/four")[0].to_str().unwrap())["trials"], 200);
    fs::write(shell.path("notes.txt"), "mine").unwrap();
    shell.run("report notes.txt").assert_refused("holds no run");
}

#[test]
fn a_table_has_a_row_for_each_order_and_class_in_every_format() {
    let shell = Shell::new();
    let seven = shell.json("estimate --order 7 --seed 1 --trials 600 --run all/7");
    shell.json("estimate --order 7 --method series --trials 9 --run all/7");
    shell.json("estimate --order 5 --class semi-magic --seed 1 --trials 9 --run all/5");
    let csv = shell.run("report all --table --csv").stdout;
    let estimate = csv.lines().nth(1).unwrap().split(',').nth(3).unwrap();
    let (digits, bracket) = estimate.strip_suffix(")e34").unwrap().split_once('(').unwrap();
    assert!((digits.parse::<f64>().unwrap() * 1e34 - number(&seven["estimate"])).abs() < 1e31);
    assert_eq!(
        (csv.lines().count(), bracket),
        (3, &*format!("{:.0}", number(&seven["standard_error"]) / 1e31))
    );
    for (format, text) in [
        ("", estimate),
        ("--markdown", estimate),
        ("--latex", &estimate.replace("e34", r" \times 10^{34}")),
    ] {
        let table = shell.run(&format!("report all --table {format}")).stdout;
        assert!(
            table.contains(text)
                && table.contains("3.79809(50)")
                && table.contains("approximation"),
            "{table}"
        );
    }
    let target = number(&seven["relative_error"]) / 2.0;
    let more =
        number(&shell.report(&format!("all/7 --precision {target}"))["seconds_for_precision"]);
    assert!((more / number(&seven["cpu_seconds"]) - 3.0).abs() < 1e-6);
}

#[test]
fn new_seeds_name_the_old_ones_that_are_unfinished() {
    let shell = Shell::new();
    shell.json("estimate --order 4 --seeds 1,2 --trials 100 --run run");
    shell.json("resume run --seed 2 --trials 300");
    let warnings = shell.json("resume run --seed 3")["warnings"].to_string();
    assert!(warnings.contains("did not run: 1. `magicount resume`"), "{warnings}");
}

#[test]
fn a_message_names_a_directory_as_the_user_wrote_it() {
    for name in ["after the self-test", "`Job`"] {
        let ran = Shell::new().script(&format!("$M resume '{name}'"));
        ran.assert_refused(&format!("{name} does not exist"));
        ran.assert_refused("--run DIR");
    }
}
