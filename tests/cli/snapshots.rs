//! What each format prints, from saved runs whose digits and times are fixed.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test snapshots` rewrites the snapshots.

use std::path::Path;

use insta::assert_snapshot;

use crate::{FIGURES, FIXTURES, Shell};

/// A shell with a copy of each run of the fixture `results-0.2.0` under `runs/`.
fn with_saved_runs() -> Shell {
    let shell = Shell::new();
    for entry in std::fs::read_dir(Path::new(FIXTURES).join("results-0.2.0")).unwrap() {
        let path = entry.unwrap().path();
        shell.copy_in(&path, &format!("runs/{}", path.file_name().unwrap().display()));
    }
    shell
}

/// Each command with its output, its messages and its exit code.
fn transcript(shell: &Shell, commands: &[&str]) -> String {
    let entries = commands.iter().map(|command| {
        let ran = shell.run(&command.replace("FIGURES", FIGURES));
        let output = match serde_json::from_str::<serde_json::Value>(&ran.stdout) {
            Ok(mut json) => {
                // A count is made afresh, so its times differ from run to run.
                for key in ["cpu_seconds", "predicted_cpu_seconds"]
                    .iter()
                    .filter(|_| command.starts_with("count"))
                {
                    json[key] = "SECONDS".into();
                }
                format!("{json:#}\n")
            }
            Err(_) => ran.stdout,
        };
        format!("$ magicount {command}\n{output}{}exit {}\n\n", ran.stderr, ran.code.unwrap())
    });
    without_last_bits(&entries.collect::<String>()).replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

/// Shortens plain decimals. The last digits of logarithms and p-values depend on the C library.
fn without_last_bits(text: &str) -> String {
    let words = text.split_inclusive([' ', ',', '\n']).map(|word| {
        let (number, end) = word.split_at(word.trim_end_matches([' ', ',', '\n']).len());
        let is_decimal =
            number.contains('.') && !number.contains('e') && number.parse::<f64>().is_ok();
        if is_decimal { format!("{number:.12}{end}") } else { word.to_owned() }
    });
    words.collect()
}

#[test]
fn report_as_text() {
    let commands = ["report runs --precision 0.01%", "report runs --table --precision 0.01%"];
    assert_snapshot!(transcript(&with_saved_runs(), &commands));
}

#[test]
fn report_as_csv() {
    let commands = ["report runs --csv", "report runs --table --csv --precision 0.01%"];
    assert_snapshot!(transcript(&with_saved_runs(), &commands));
}

#[test]
fn report_as_markdown_and_latex() {
    let commands = ["report runs --markdown", "report runs --latex"];
    assert_snapshot!(transcript(&with_saved_runs(), &commands));
}

#[test]
fn the_grid_and_chosen_columns() {
    let shell = with_saved_runs();
    shell.json("estimate --order 6 --class pandiagonal --run runs/empty");
    shell.json("estimate --order 40 --seed 1 --trials 100 --run runs/large");
    let commands = [
        "report runs --grid",
        "report runs --grid --csv --columns order,magic",
        "report runs --grid --latex",
        "report runs/magic-6 --markdown --columns z,order,standard_error",
        "report runs/magic-6 --csv --columns trials,seed",
        "report runs/magic-6 --table --columns order,estimat",
    ];
    assert_snapshot!(transcript(&shell, &commands));
}

#[test]
fn results_as_json() {
    let commands = [
        "report runs/magic-6 runs/magic-4 --json --precision 0.01%",
        "resume runs/magic-12 --json --threads 1 --simd scalar",
        "estimate --class pandiagonal --order 6 --json",
        "replay runs/figure --json",
        "count --order 3 --json",
        "sample --order 3 --seed 1 --json",
    ];
    assert_snapshot!(transcript(&with_saved_runs(), &commands));
}

/// These runs have all their trials, so resuming them adds no time.
#[test]
fn estimates_and_counts_as_text() {
    let commands = [
        "resume runs/magic-6 --threads 1 --simd scalar",
        "resume runs/magic-12 --threads 1 --simd scalar",
        "resume runs/magic-4",
        "estimate --class pandiagonal --order 6",
        "replay runs/figure",
    ];
    assert_snapshot!(transcript(&with_saved_runs(), &commands));
}

#[test]
fn squares_and_solutions() {
    let commands = [
        "cells 5..11",
        "construct 4",
        "construct 3 --csv",
        "count --order 3 --list",
        "sample --order 4 --seed 1 --count 2",
        "sample --figure FIGURES/star.toml --seed 1 --count 2",
        "sample --figure FIGURES/star.toml --seed 1 --count 2 --csv",
    ];
    assert_snapshot!(transcript(&Shell::new(), &commands));
}

#[test]
fn shares_as_text_and_csv() {
    let commands = [
        "shares --order 5 --seed 1 --trials 3000",
        "shares --seed 1 --trials 500 --value 1",
        "shares --order 3 --value 2",
        "shares --order 3 --value 2 --csv",
        "shares --order 4 --class semi-magic",
    ];
    let text = transcript(&Shell::new(), &commands);
    assert_snapshot!(String::from_iter(
        text.split_inclusive('\n').filter(|line| !line.ends_with("of CPU\n"))
    ));
}

/// A comparison always measures, so only its headings and the order of its rows are fixed.
#[test]
fn the_layout_of_a_comparison() {
    let shell = with_saved_runs();
    shell.json("estimate --mc-cells 2..15 --seed 3 --trials 1e6 --run runs/magic-6");
    let first_words = |format: &str, separator: char| {
        let ran = shell.run(&format!("compare 2..15 lines --run runs/magic-6 --time 1ms {format}"));
        let lines = ran.stdout.lines().map(|line| {
            let words = line.split(separator).filter(|word| !word.is_empty());
            let is_measured = line.contains("measured") || line.contains("times cheaper");
            words.take(if is_measured { 2 } else { usize::MAX }).collect::<Vec<_>>().join(" ")
        });
        lines.collect::<Vec<_>>().join("\n")
    };
    assert_snapshot!([first_words("", ' '), first_words("--csv", ',')].join("\n\n"));
}

#[test]
fn refusals_and_their_remedies() {
    let shell = with_saved_runs();
    std::fs::write(shell.path("squares"), "8 1 6 8 1 6\n3 5 7 3 5 7\n4 9 2 4 9 2\n".repeat(2))
        .unwrap();
    shell.copy_in(&shell.path("runs/magic-6"), "mixed");
    shell.copy_in(&shell.path("runs/magic-12"), "mixed");
    let commands = [
        "estimate --order 31 --method lines",
        "estimate --order 7 --method cells",
        "estimate --order 7 --class associative --method lines",
        "estimate --order 17 --method search",
        "estimate --order 6 --method series",
        "estimate --order 7 --method series --precision 1%",
        "estimate --figure FIGURES/star.toml --method series",
        "estimate --order 9 --device gpu",
        "estimate --method cells --device gpu",
        "estimate --order 5 --run runs/magic-6",
        "sample --method cells",
        "resume nowhere",
        "resume mixed",
        "resume runs/magic-4 --trials 5",
        "replay runs/figure --seed 99",
        "verify squares",
    ];
    assert_snapshot!(transcript(&shell, &commands));
}
