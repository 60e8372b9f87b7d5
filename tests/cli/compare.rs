use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use crate::{Shell, number, signal};

fn row<'a>(table: &'a Value, range: &str) -> &'a Value {
    table["rows"].as_array().unwrap().iter().find(|row| row["mc_cells"] == range).unwrap()
}

#[test]
fn every_range_gets_its_status_and_a_measured_one_is_recommended() {
    let shell = Shell::new();
    let table =
        shell.json("compare 3..6 2..22 10..18 2..15 lines --time 4 --seed 1 --plot costs.svg");
    let statuses: Vec<_> =
        table["rows"].as_array().unwrap().iter().map(|row| &row["status"]).collect();
    assert_eq!(statuses, ["measured", "measured", "predicted", "too-few-hits", "out-of-reach"]);
    assert_eq!([&table["rows"][0]["method"], &table["recommended"]], ["lines", "2..15"]);
    assert!(row(&table, "2..22")["variance"].is_null() && row(&table, "2..22")["cost"].is_null());
    assert!(
        number(&row(&table, "10..18")["variance"]) > 0.0
            && row(&table, "10..18")["estimate"].is_null()
    );
    assert!(number(&row(&table, "3..6")["seconds_per_trial"]) > 1e6);
    let (cost, interval) =
        (number(&row(&table, "2..15")["cost"]), &row(&table, "2..15")["cost_interval95"]);
    assert!(number(&interval[0]) < cost && cost < number(&interval[1]));
    assert!(fs::read_to_string(shell.path("costs.svg")).unwrap().contains("out of reach"));
}

#[test]
fn a_survey_covers_the_triangle() {
    let ran = Shell::new().run("compare --time 4 --seed 1 --csv --plot survey.svg");
    assert_eq!((ran.code, ran.stdout.lines().count()), (Some(0), 1 + 253));
    assert!(ran.stdout.lines().nth(1).unwrap().contains(",measured,"));
}

#[test]
fn a_kept_comparison_is_extended_and_a_signal_prints_the_table() {
    let shell = Shell::new();
    let first = shell.json("compare 2..15 2..16 --time 1.5 --run run");
    let child = shell.start("compare 2..15 2..16 --time 1h --json", "run");
    std::thread::sleep(std::time::Duration::from_millis(200));
    let second = signal(child, Signal::INT).json(75);
    let trials = |table, range| number(&row(table, range)["trials"]);
    assert!(
        trials(&second, "2..15") > trials(&first, "2..15")
            && trials(&second, "2..16") >= trials(&first, "2..16")
    );
    assert_eq!(
        number(&shell.report("run")["trials"]),
        trials(&second, "2..15") + trials(&second, "2..16")
    );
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
