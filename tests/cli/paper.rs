//! Tables and plots, as they go into a paper.

use std::fs;

use itertools::Itertools;
use magicount::{Class, Mean, Problem};

use crate::{FIGURES, Shell};

const RESULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/results");

#[test]
#[ignore = "needs pdflatex"]
fn every_table_fits_the_page_of_a_plain_article() {
    let shell = Shell::new();
    let tables = [
        "report RESULTS/runs/magic-07 --table",
        "report RESULTS/runs/semi-magic-06 --table --precision 1e-6",
        "report RESULTS/runs --table",
        "report RESULTS/runs/*-0? RESULTS/runs/*-10 --grid",
        "report RESULTS/runs --grid",
        "compare --saved --run RESULTS/schedules",
    ];
    let set = |table: &&str| {
        let table = table.replace("RESULTS", &format!("'{RESULTS}'"));
        shell.script(&format!("$M {table} --latex")).stdout
    };
    let tables = Vec::from_iter(tables.iter().map(set));
    assert!(tables.iter().all(|table| table.contains("\\midrule")));
    let start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}";
    fs::write(shell.path("paper.tex"), format!("{start}{}\\end{{document}}", tables.join("\n")))
        .unwrap();
    let ran = shell.script("pdflatex -halt-on-error paper && pdflatex -halt-on-error paper");
    assert!(ran.code == Some(0) && !ran.stdout.contains("Overfull"), "{}", ran.stdout);
}

#[test]
fn the_readme_has_the_grid_of_the_records() {
    let command = format!("$M report '{RESULTS}'/runs/*-{{0[3-9],1[01]}} --grid --markdown");
    let grid = Shell::new().script(&command).stdout;
    assert!(grid.contains("| 11 |") && include_str!("../../README.md").contains(&grid), "{grid}");
}

fn plot(shell: &Shell, command: &str) -> String {
    shell.run(&format!("{command} --plot plot.svg"));
    fs::read_to_string(shell.path("plot.svg")).unwrap()
}

#[test]
fn samplers_of_like_precision_share_a_panel_and_are_named_in_words() {
    let shell = crate::release_0_4::opened("lines-v1");
    for sampler in ["--method lines", "--mc-cells 2..14"] {
        shell.json(&format!("estimate {sampler} --seed 1 --trials 1000 --run run"));
    }
    let plot = plot(&shell, "report run");
    assert_eq!(plot.matches("The count of").count(), 2);
    assert!(plot.contains(": lines and lines, version 1"));
    assert!(plot.contains(": cells, 2..14") && !plot.contains("-v1-"));
}

#[test]
fn variances_are_drawn_in_their_own_order_and_tuned_is_spelled_out_once() {
    let shell = Shell::new();
    for (schedule, trials) in
        [("5..16", 100), ("tuned", 100), ("2..14", 50_000), ("2..15", 300_000)]
    {
        shell.json(&format!("estimate --mc-cells {schedule} --seed 1 --trials {trials} --run run"));
    }
    let plot = plot(&shell, "compare --saved --run run --plot-of variance");
    let places =
        ["\ntuned\n", "\n5..16\n", "\n2..14\n", "\n2..15\n"].map(|name| plot.find(name).unwrap());
    assert!(places.is_sorted() && !plot.contains("better"));
    assert_eq!(plot.matches("11x4").count(), 1);
}

#[test]
fn an_entrant_that_had_no_turn_is_not_said_to_have_too_few_hits() {
    let text = Shell::new().run("compare lines search 2..15 --time 1ns").stdout;
    assert!(text.contains("not run") && !text.contains("too few hits"), "{text}");
}

#[test]
fn an_estimate_mentions_a_count_that_is_quick() {
    let shell = Shell::new();
    let mentions = |problem: &str| {
        shell.run(&format!("estimate {problem} --trials 10")).stderr.contains("magicount count")
    };
    assert!(mentions("--order 4") && mentions(&format!("--figure {FIGURES}/star.toml")));
    assert!(!mentions("--order 6"));
}

/// Saves a histogram of the first cell of order 4 in `run`.
fn save_histogram(shell: &Shell, name: &str, edges: &[f64]) {
    let mean = Mean::new(Problem::squares(4, Class::Magic))
        .seeds([1])
        .trials(2000)
        .name(name)
        .directory(shell.path("run"));
    mean.histogram(edges.to_vec(), |square| square[0] as f64).unwrap();
}

#[test]
fn a_histogram_goes_into_a_paper_with_whole_and_open_bins() {
    let shell = Shell::new();
    save_histogram(
        &shell,
        "first\u{7}\u{ffff}",
        &[f64::NEG_INFINITY, 3.0, 4.0, 5.0, f64::INFINITY],
    );
    let table = shell.run("report run --markdown").stdout;
    let labels = Vec::from_iter(table.lines().filter_map(|line| line.split('|').nth(1)));
    assert_eq!(labels[2..], [" below 3 ", " 3 ", " 4 ", " 5 and above "], "{table}");
    let (plot, csv) = (plot(&shell, "report run"), shell.run("report run --csv").stdout);
    assert!(plot.contains("\n−∞\n") && plot.contains("\n4\n") && !plot.contains("3.5"));
    assert!(!(plot + &csv).contains(['\u{7}', '\u{ffff}']));
}

#[test]
#[ignore = "needs pdflatex"]
fn any_name_compiles() {
    let shell = Shell::new();
    let characters = Vec::from_iter(('\u{1}'..'\u{3d0}').chain("≥∞★√中😀".chars()));
    let tables = characters.chunks(40).map(|name| {
        save_histogram(&shell, &String::from_iter(name), &[1.0, 9.0]);
        shell.script("$M report run --latex; rm -r run").stdout
    });
    let tables = String::from_iter(tables);
    assert!(tables.contains(r"$\Sigma$") && tables.contains("U+4E2D"));
    let paper = format!(r"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}");
    fs::write(shell.path("paper.tex"), paper).unwrap();
    let ran = shell.script("pdflatex -halt-on-error paper | cat -v");
    assert!(ran.stdout.contains("Output written"), "{}", ran.stdout);
}

#[test]
fn a_grid_gives_each_warning_once_and_needs_squares() {
    let shell = Shell::new();
    let warnings = shell.script(&format!("$M report '{RESULTS}/runs' --grid")).stderr;
    let causes = Vec::from_iter(warnings.lines().map(|line| line.splitn(3, ": ").last()));
    assert!(!causes.is_empty() && causes.iter().all_unique() && causes.len() < 8, "{warnings}");
    shell.json(&format!("count --figure {FIGURES}/star.toml --run star"));
    shell.run("report star --grid").assert_refused("--table");
}

#[test]
fn an_edge_is_written_as_it_was_typed() {
    let shell = Shell::new();
    save_histogram(&shell, "one edge", &[f64::NEG_INFINITY, 1e200, f64::INFINITY]);
    save_histogram(&shell, "sums", &[0.1 + 0.2, 2.5]);
    let table = shell.run("report run --markdown").stdout;
    assert!(table.contains("| below 1e200 |") && table.contains("| 0.3 to 2.5 |"), "{table}");
    assert!(plot(&shell, "report run").contains("\n1e200\n"));
}
