//! Stored files that have been damaged or moved.

use std::fs;

use rustix::process::Signal;

use crate::{Shell, digits, number, signal, wait_until};

const JOB: &str = "estimate --order 7 --seeds 1,2 --trials 600";

fn place_of(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap()
}

#[test]
fn what_is_sound_in_the_only_file_is_used_and_resume_mends_the_rest() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, u64, &str); 4] = [
        (|file| file[10] ^= 1, 1200, "no record is lost"),
        (|file| file[..30].fill(0), 1200, "no record is lost"),
        (
            |file| {
                let head = place_of(file, "\"trials\":600,\"hits");
                file[head..][..9].fill(0)
            },
            1112,
            "of seed 1",
        ),
        (
            |file| {
                file.truncate(
                    file.trim_ascii_end().iter().rposition(|&byte| byte == b'\n').unwrap() - 100,
                )
            },
            1112,
            "lost: 1 record",
        ),
    ];
    for (damage, trials, account) in damages {
        let shell = Shell::new();
        let whole = shell.json(&format!("{JOB} --run run"));
        let (path, mut bytes) = (shell.files("run").remove(0), shell.contents("run").remove(0));
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();

        let ran = shell.run("report run --json");
        assert_eq!(ran.json(1)["results"][0]["trials"], trials);
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(ran.stderr.contains(name) && ran.stderr.contains(account), "{}", ran.stderr);
        assert_eq!(digits(&shell.run("resume run --json").json(1)), digits(&whole));
        assert_eq!(fs::read(&path).unwrap(), bytes);
        fs::remove_file(&path).unwrap();
        assert_eq!(digits(&shell.report("run")), digits(&whole));
    }
}

#[test]
fn with_no_sound_file_the_problem_is_not_guessed() {
    let shell = Shell::new();
    let whole = shell.json(&format!("{JOB} --run run"));
    let (path, bytes) = (shell.files("run").remove(0), shell.contents("run").remove(0));
    fs::write(&path, "").unwrap();
    for command in ["estimate --run run", "resume run"] {
        let ran = shell.run(command);
        assert!(
            ran.code == Some(1) && ran.stderr.contains("--order N --class C"),
            "{}",
            ran.stderr
        );
        assert_eq!(shell.files("run").len(), 1);
    }
    shell.run("estimate --order 7 --seed 1 --trials 9 --run run --json").json(1);
    fs::write(&path, bytes).unwrap();
    assert_eq!(digits(&shell.report("run")), digits(&whole));
}

#[test]
fn a_file_that_cannot_be_opened_is_not_called_damaged() {
    let shell = Shell::new();
    shell.json(&format!("{JOB} --run run"));
    fs::create_dir(shell.path(&format!("run/magicount-{}.jsonl", "a".repeat(32)))).unwrap();
    let ran = shell.run("report run");
    assert!(
        ran.code == Some(1)
            && ran.stderr.contains("cannot be read")
            && !ran.stderr.contains("damaged")
    );
}

#[test]
#[ignore = "waits for a periodic save"]
fn a_run_whose_directory_was_replaced_reports_only_what_is_in_the_new_one() {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 600 --run run");
    let child = shell.start("estimate --seed 2 --time 1h --threads 1 --json", "run");
    wait_until(|| number(&shell.report("run")["trials"]) > 600.0);
    child.send(Signal::STOP);
    fs::rename(shell.path("run"), shell.path("moved")).unwrap();
    fs::create_dir(shell.path("run")).unwrap();
    child.send(Signal::CONT);
    let result = signal(child, Signal::TERM).json(75);
    assert_eq!(digits(&result), digits(&shell.report("run")));
    assert!(result["warnings"].to_string().contains("600 trials"), "{result}");
}

#[test]
#[ignore = "waits for a periodic save"]
fn a_vanished_directory_is_called_that_by_estimate_and_by_compare() {
    for command in ["estimate --time 1h --json", "compare 2..15 --time 1h --json"] {
        let shell = Shell::new();
        let child = shell.start(command, "run");
        fs::rename(shell.path("run"), shell.path("moved")).unwrap();
        let ran = child.finish();
        assert_eq!(ran.json(1)["stopped_by"], "failure", "{command}");
        assert!(ran.stderr.contains("moved or deleted") && !ran.stderr.contains("make room"));
    }
}

#[test]
fn the_files_of_two_problems_joined_with_cat_are_called_damaged() {
    let shell = Shell::new();
    shell.json("estimate --order 4 --seed 1 --trials 200 --run four");
    shell.json("estimate --order 5 --seed 1 --trials 300 --run five");
    let ran = shell.script("cat four/* five/* > all.jsonl; $M report all.jsonl --json");
    assert!(ran.json(1)["results"][0]["order"] == 4 && ran.json(1)["results"][0]["trials"] == 200);
    assert!(
        ran.stderr.contains("different problems") && !ran.stderr.contains("newer"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_command_starts_afresh_where_its_only_file_was_emptied() {
    let shell = Shell::new();
    let command = "estimate --order 6 --seed 1 --trials 50 --run run --json";
    let first = shell.run(command).json(0);
    let file = shell.files("run").remove(0);
    std::fs::write(&file, "").unwrap();
    let again = shell.run(command);
    assert!(again.stderr.contains(file.file_name().unwrap().to_str().unwrap()));
    assert_eq!(again.json(1)["estimate"], first["estimate"]);
}
