//! What a front end other than the command line needs of the library.

use std::process::Command;

use magicount::{
    Class, Compare, Count, Job, Method, Problem, Published, Remedy, Replay, Report, RowStatus,
    Vocabulary,
};
use serde_json::Value;

const RUNS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/results-0.2.0");

fn command_line(arguments: &[&str]) -> Value {
    let output =
        Command::new(env!("CARGO_BIN_EXE_magicount")).args(arguments).arg("--json").output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

/// A result's JSON, read back as that of the command line is.
fn serialised(result: impl serde::Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(&result).unwrap()).unwrap()
}

#[test]
fn results_serialise_to_what_the_command_line_prints() {
    let (magic_6, figure) = (format!("{RUNS}/magic-6"), format!("{RUNS}/figure"));
    let report = Report::read([&magic_6]).unwrap().precision(1e-4);
    assert_eq!(serialised(report), command_line(&["report", &magic_6, "--precision", "1e-4"]));
    assert_eq!(serialised(Replay::new(&figure).run().unwrap()), command_line(&["replay", &figure]));
    let mut counted = serialised(Count::default().order(4).run().unwrap());
    let printed = command_line(&["count", "--order", "4"]);
    for timed in ["cpu_seconds", "predicted_cpu_seconds"] {
        counted[timed] = printed[timed].clone();
    }
    assert_eq!(counted, printed);

    let mut outcome = serialised(Job::default().order(5).seeds([1]).trials(300).run().unwrap());
    let printed = command_line(&["estimate", "--order", "5", "--seed", "1", "--trials", "300"]);
    for timed in ["cpu_seconds", "wall_seconds", "cost"] {
        outcome[timed] = printed[timed].clone();
    }
    assert_eq!(outcome, printed);
}

#[test]
fn every_builder_words_its_remedies_in_the_callers_vocabulary() {
    let words = Vocabulary::new(|remedy: Remedy| format!("<{remedy:?}>"));
    let outcome = Job::new(5, Class::Magic).trials(9).vocabulary(words).run().unwrap();
    assert!(outcome.warnings().any(|warning| warning.ends_with("or use <Precision>")));
    for error in [
        Job::resume("nowhere").vocabulary(words).run().unwrap_err(),
        Count::resume("nowhere").vocabulary(words).run().unwrap_err(),
        Replay::new("nowhere").vocabulary(words).run().unwrap_err(),
        Report::read_with(["nowhere"], words).unwrap_err(),
    ] {
        assert!(error.to_string().ends_with("<Directory>"), "{error}");
    }
    assert!(Job::resume("nowhere").run().unwrap_err().to_string().ends_with("`Job::directory`"));
}

#[test]
fn the_cases_the_seed_spread_and_the_published_value_can_be_read() {
    let report = Report::read([format!("{RUNS}/magic-6")]).unwrap();
    let [cells, lines] = report.results()[0].samplers() else { panic!("two samplers") };
    let cases = cells.cases().map(|case| format!("{} {:.2}", case.name, case.estimate.unwrap()));
    assert_eq!(cases.collect::<Vec<_>>(), ["A 5.71e18", "B 1.35e19"]);
    assert_eq!(lines.cases().count(), 0);
    let spread = lines.seed_spread().unwrap();
    assert!(spread.degrees_of_freedom == 1 && (spread.ratio - 0.55).abs() < 0.01);

    let published = Published::of(&Problem::squares(6, Class::Magic)).unwrap();
    assert!(published.is_exact() && published.source() == "Mino 2024");
    assert!((published.z(report.results()[0].summary()).unwrap() + 1.59).abs() < 0.01);
}

#[test]
fn a_comparison_ranks_its_entrants() {
    let cells = Method::Cells("tuned".parse().unwrap());
    let compare = Compare::new([cells, Method::Lines, cells]).seeds([1]).trials(300);
    let comparison = compare.run().unwrap();
    let rows = comparison.rows().iter().map(|row| (row.method(), row.status()));
    assert!(rows.eq([(Method::Lines, RowStatus::Measured), (cells, RowStatus::Measured)]));
    assert!(comparison.rows()[0].cost() < comparison.rows()[1].cost());
    assert_eq!(comparison.recommended().map(Method::Cells), Some(cells));
    assert_eq!(serialised(comparison)["recommended"], "4..10,11x4,12,13x4,14..15");
}
