use std::collections::BTreeMap;
use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use crate::{Shell, number, signal, wait_until};

fn row<'a>(table: &'a Value, range: &str) -> &'a Value {
    table["rows"].as_array().unwrap().iter().find(|row| row["mc_cells"] == range).unwrap()
}

/// The hits of the measured rows are stored beforehand, so the machine's speed decides nothing.
#[test]
fn every_range_gets_its_status_and_a_measured_one_is_recommended() {
    let shell = Shell::new();
    shell.json("estimate --seed 1 --trials 600 --run run");
    shell.json("estimate --mc-cells 2..15 --trials 4e5 --run run");
    let table =
        shell.json("compare 3..6 2..23 10..18 2..15 lines --time 2 --run run --plot costs.svg");
    let statuses: Vec<_> =
        table["rows"].as_array().unwrap().iter().map(|row| &row["status"]).collect();
    assert_eq!(statuses, ["measured", "measured", "predicted", "too-few-hits", "out-of-reach"]);
    assert_eq!([&table["rows"][0]["method"], &table["recommended"]], ["lines", "2..15"]);
    assert!(number(&row(&table, "2..23")["variance"]) > 1e48, "it shows its prediction");
    assert!(
        number(&row(&table, "10..18")["variance"]) > 0.0
            && row(&table, "10..18")["estimate"].is_null()
    );
    assert!(number(&row(&table, "3..6")["seconds_per_trial"]) > 3600.0);
    let (cost, interval) =
        (number(&row(&table, "2..15")["cost"]), &row(&table, "2..15")["cost_interval95"]);
    assert!(number(&interval[0]) < cost && cost < number(&interval[1]));
    assert!(fs::read_to_string(shell.path("costs.svg")).unwrap().contains("out of reach"));
}

#[test]
fn a_survey_covers_the_triangle_and_draws_a_tile_for_each_range() {
    let shell = Shell::new();
    shell.json("estimate --mc-cells 2..15 --seed 1 --trials 4e5 --run run");
    let ran = shell.run("compare --time 2 --run run --csv --plot survey.svg");
    assert_eq!((ran.code, ran.stdout.lines().count()), (Some(0), 1 + 253));
    assert!(ran.stdout.contains("\n2..15,measured,"));
    let plot = fs::read_to_string(shell.path("survey.svg")).unwrap();
    // The key has one more outline than the measured tiles.
    assert_eq!(
        plot.matches("stroke=\"#D52800\"").count(),
        1 + ran.stdout.matches(",measured,").count()
    );
    assert!(plot.matches("<rect").count() > 253 && plot.contains("first random cell"));
    let listed = |flags: &str| {
        shell
            .run(&format!("compare --saved --run run --markdown {flags}"))
            .stdout
            .matches("..")
            .count()
    };
    assert!((1..=9).contains(&listed("")) && listed("--all") == 253);
}

#[test]
fn a_kept_comparison_is_extended_and_a_signal_prints_the_table() {
    let shell = Shell::new();
    let first = ["2..15", "2..16"].map(|range| {
        shell.json(&format!("estimate --mc-cells {range} --seed 1 --trials 1000 --run run"));
        (range, 1000.0)
    });
    let child = shell.start("compare 2..15 2..16 --time 1h --json", "run");
    wait_until(|| number(&shell.report("run")["trials"]) > 2000.0);
    let second = signal(child, Signal::INT).json(75);
    let trials = |range| number(&row(&second, range)["trials"]);
    assert!(first.iter().all(|&(range, stored)| trials(range) >= stored));
    assert_eq!(number(&shell.report("run")["trials"]), trials("2..15") + trials("2..16"));
    assert!(trials("2..15") + trials("2..16") > 2000.0);
}

#[test]
fn a_bad_range_or_plot_is_refused_before_any_work() {
    let shell = Shell::new();
    shell.run("compare 2..16 9..3 --time 1d --run run").assert_refused("2..23");
    shell.run("compare --time 1d --run run --plot nowhere/plot.svg").assert_refused("cannot write");
    shell.run("compare --time 1d --run run --plot plot.png").assert_refused(".svg");
    shell.run("cells 1..5").assert_refused("2..23");
    assert!(shell.files(".").is_empty());
}

#[test]
fn the_drawing_marks_looped_random_and_forced_cells() {
    let drawing = Shell::new().run("cells 5..11").stdout;
    let rows: Vec<Vec<&str>> =
        drawing.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["(1)", "[11]", "12", "13", "=", "[6]"]), "{drawing}");
    assert!(rows.contains(&vec!["2", "(1)", "12", "13", "=", "[7]"]), "{drawing}");
    assert!(drawing.contains("24·32·30·29·28·27·26·24"));
}

#[test]
fn a_comparison_by_trials_repeats_to_the_digit_and_is_read_back_unchanged() {
    let shell = Shell::new();
    let command = "compare 2..14 2..9,10x3,11,12x2,13x4,14x2,15x4,16x2 --seed 1 --trials 2e4";
    let variances = |table: &Value| {
        let rows = table["rows"].as_array().unwrap().iter();
        BTreeMap::from_iter(rows.map(|row| (row["mc_cells"].to_string(), number(&row["variance"]))))
    };
    let first = shell.json(&format!("{command} --run run"));
    assert_eq!(first["stopped_by"], "trials");
    assert_eq!(variances(&first), variances(&shell.json(&format!("{command} --threads 1"))));

    let before = shell.contents("run");
    assert_eq!(variances(&shell.json("compare --saved --run run")), variances(&first));
    let latex =
        shell.run("compare --saved --run run --latex --plot v.svg --plot-of variance").stdout;
    assert!(latex.contains("\n2..14 & ") && latex.contains("$6.44"), "{latex}");
    assert!(fs::read_to_string(shell.path("v.svg")).unwrap().contains("variance of one trial"));
    assert!(
        shell.run("compare --saved --run run --markdown").stdout.contains("| 2..14 | measured |")
    );
    assert_eq!(shell.contents("run"), before);
    shell.run("compare --saved --run nowhere").assert_refused("nowhere");
}

#[test]
fn the_optimiser_finds_schedules_with_far_less_variance_than_the_default() {
    let table = Shell::new().json("compare --optimize --time 2 --seed 1");
    let variances = table["rows"].as_array().unwrap().iter().map(|row| &row["variance"]);
    let variances = variances.filter(|variance| !variance.is_null()).map(number);
    assert!(variances.fold(f64::MAX, f64::min) < number(&row(&table, "2..15")["variance"]) / 3.0);
}

#[test]
#[ignore = "the probes take 20 CPU seconds"]
fn a_comparison_by_trials_repeats_its_predictions_too() {
    let [one, other] = ["", "--threads 1"]
        .map(|flags| Shell::new().json(&format!("compare 9..16 --seed 1 --trials 1e4 {flags}")));
    let variance = &one["rows"][0]["variance"];
    assert!(variance.is_string() && *variance == other["rows"][0]["variance"]);
}

#[test]
fn a_variance_has_its_interval_in_every_form_and_a_doubtful_one_is_marked() {
    let shell = Shell::new();
    let table = shell.json("compare 2..14 2..15 --seed 1 --trials 2e5 --run run");
    let [sound, doubtful] = ["2..14", "2..15"].map(|range| row(&table, range));
    assert!(sound["reliable"] == true && doubtful["reliable"] == false);
    let widths = [sound, doubtful].map(|row| {
        let [low, high] = [0, 1].map(|end| number(&row["variance_interval95"][end]));
        assert!(low < number(&row["variance"]) && number(&row["variance"]) < high);
        high / low
    });
    assert!(widths[0] < widths[1] && widths[0] < 2.0, "{widths:?}");

    let saved = |flags: &str| shell.run(&format!("compare --saved --run run {flags}")).stdout;
    let low = format!("{:.2e}", number(&sound["variance_interval95"][0]));
    for (flags, mark) in [("", "†"), ("--markdown", "†"), ("--latex --plot p.svg", "\\dag")] {
        let text = saved(flags);
        let marked = Vec::from_iter(text.lines().filter(|line| line.contains(mark)));
        assert!(
            text.contains(&low[..4]) && marked.len() == 2 && marked[0].contains("2..15"),
            "{text}"
        );
    }
    assert_eq!(fs::read_to_string(shell.path("p.svg")).unwrap().matches("not reliable").count(), 1);
    let csv = saved("--csv --columns range,reliable,variance_low95,variance_high95");
    assert!(csv.contains("2..14,true,") && csv.contains("2..15,false,"), "{csv}");
}

/// Each entrant's turns are saved in files of their own.
#[test]
fn a_saved_comparison_takes_none_of_its_files_for_another_tasks() {
    let ran = Shell::new().run("compare 2..14 2..15 --seed 1 --trials 1000 --run run --quiet");
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}
