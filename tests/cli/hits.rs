//! `--trials-out` loses nothing.

use std::fs;

use rustix::process::Signal;

use crate::{FIGURES, Shell, number, signal, wait_until};

fn rows(shell: &Shell, name: &str) -> Vec<String> {
    let mut rows =
        Vec::from_iter(fs::read_to_string(shell.path(name)).unwrap().lines().map(String::from));
    rows.sort();
    rows
}

#[test]
fn the_hits_of_another_sampler_are_kept() {
    for (first, second) in [
        ("--mc-cells 2..14 --trials 20000", "--mc-cells 2..15 --trials 20000"),
        // Every trial of both is a hit, so only the values tell their files apart.
        ("--mc-cells tuned --trials 100", "--mc-cells 5..16 --trials 100"),
    ] {
        let shell = Shell::new();
        shell.json(&format!("estimate {first} --seed 1 --run run --trials-out a.csv"));
        fs::copy(shell.path("a.csv"), shell.path("renamed.csv")).unwrap();
        for _ in ["before it has hits", "and after"] {
            for name in ["a.csv", "renamed.csv"] {
                shell
                    .run(&format!("estimate {second} --run run --trials-out {name}"))
                    .assert_refused("would be lost");
            }
            shell.json(&format!("estimate {second} --run run"));
        }
        assert!(
            rows(&shell, "a.csv").len() > 1 && rows(&shell, "a.csv") == rows(&shell, "renamed.csv")
        );
        shell
            .run(&format!("estimate {second} --seed 1 --run other --trials-out a.csv"))
            .assert_refused("would be lost");
        assert!(!shell.path("other").exists());
    }
}

#[test]
fn no_input_of_the_command_is_overwritten() {
    let shell = Shell::new();
    fs::write(shell.path("seeds.csv"), "1\n2\n").unwrap();
    let figure = fs::read_dir(FIGURES).unwrap().next().unwrap().unwrap().path();
    fs::copy(figure, shell.path("figure.toml")).unwrap();
    for flags in [
        "--seed-file seeds.csv --trials-out ./seeds.csv",
        "--seed-file - --trials-out seeds.csv < seeds.csv",
        "--figure figure.toml --trials-out figure.toml",
    ] {
        shell.script(&format!("$M estimate --trials 1 {flags}")).assert_refused("would be lost");
    }
    shell.json("estimate --trials 1 --run run");
    let own = shell.files("run").remove(0);
    shell
        .run(&format!("replay run --trials-out {}", own.display()))
        .assert_refused("would be lost");
}

#[test]
fn a_file_stays_as_it_was_when_the_directory_cannot_be_made() {
    let shell = Shell::new();
    shell.script("touch empty.csv; ln -s nowhere/run run");
    for name in ["empty.csv", "new.csv"] {
        shell
            .run(&format!("estimate --trials 1 --run run --trials-out {name}"))
            .assert_refused("run directory");
    }
    assert!(rows(&shell, "empty.csv").is_empty() && !shell.path("new.csv").exists());
}

#[test]
fn a_file_has_one_writer_at_a_time() {
    let shell = Shell::new();
    let _first = shell.start("estimate --seed 1 --time 1h --trials-out hits.csv", "run");
    shell
        .run("estimate --seed 2 --trials 9 --run run --trials-out hits.csv")
        .assert_refused("another process");
}

#[test]
fn no_row_is_lost_to_an_editor_to_other_seeds_or_to_a_replay() {
    let shell = Shell::new();
    shell.json("estimate --seeds 1,2 --trials 50 --run run --trials-out hits.csv");
    shell.script(
        "cp -r run early; $M resume run --trials 90 --trials-out hits.csv; sed -i 9G hits.csv",
    );
    // The file is now ahead of this copy of the run, as it is after a kill.
    shell.json("resume early --seed 3 --trials 20 --trials-out hits.csv");
    assert_eq!(rows(&shell, "hits.csv").len(), 1 + 1 + 2 * 90 + 20);
    shell.json("resume early --seeds 1..3 --trials 100 --trials-out hits.csv");
    shell.json("estimate --seeds 1..3 --trials 100 --trials-out unbroken.csv");
    assert_eq!(rows(&shell, "hits.csv")[1..], rows(&shell, "unbroken.csv"));

    shell.run("replay early --seed 1 --trials-out hits.csv").assert_refused("would be lost");
    shell.json("replay early --trials-out hits.csv");
    assert_eq!(rows(&shell, "hits.csv"), rows(&shell, "unbroken.csv"));
    shell.script("echo 'a note' >>hits.csv");
    shell.run("resume early --trials-out hits.csv").assert_refused("would be lost");
}

#[test]
fn standard_output_in_a_file_loses_nothing() {
    let job = "$M estimate --seed 1 --trials 50 --json --trials-out /dev/stdout";
    let shell = Shell::new();
    shell.script(&format!("echo first >log; {job} >>log; {job} >file"));
    assert_eq!([rows(&shell, "log").len(), rows(&shell, "file").len()], [1 + 52, 52]);
}

#[test]
fn a_file_that_is_behind_the_run_catches_up() {
    for method in ["--order 5 --trials 3000", "--mc-cells 2..15 --trials 100000"] {
        let shell = Shell::new();
        shell.json(&format!("estimate {method} --seeds 1,2 --run run --trials-out whole.csv"));
        let whole = fs::read(shell.path("whole.csv")).unwrap();
        let header = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
        for length in [header, header + 5, whole.len() / 3, whole.len() - 1] {
            fs::write(shell.path("cut.csv"), &whole[..length]).unwrap();
            shell.json("resume run --trials-out cut.csv");
            assert!(
                rows(&shell, "cut.csv") == rows(&shell, "whole.csv"),
                "{method}, {length} bytes"
            );
        }
    }
}

#[test]
fn a_reader_that_stalls_blocks_neither_a_save_nor_a_stop() {
    let shell = Shell::new();
    shell.script("mkfifo pipe");
    let timed = shell.run("estimate --order 4 --time 0.3 --trials-out pipe --run timed --json");
    assert_eq!(timed.json(0)["stopped_by"], "time");

    let _reader = fs::File::options().read(true).write(true).open(shell.path("pipe")).unwrap();
    let child = shell.start("estimate --order 4 --time 1h --trials-out pipe", "run");
    wait_until(|| number(&shell.report("run")["trials"]) > 10_000.0);
    let ran = signal(child, Signal::TERM);
    assert!(ran.code == Some(75) && ran.stderr.contains("not read from pipe"), "{}", ran.stderr);
}

#[test]
fn a_slow_reader_gets_every_row() {
    let shell = Shell::new();
    let ran = shell.script("$M estimate --order 3 --trials 150000 --trials-out >(sleep 1; wc -l >&2) >/dev/null; wait $!");
    assert!(ran.stderr.trim_end().ends_with("150001"), "{}", ran.stderr);
}
