use rustix::process::Signal;
use serde_json::Value;

use crate::{Shell, number, signal};

#[test]
fn the_shares_of_a_cell_and_those_of_a_value_each_add_up_to_one() {
    for (flags, n) in [("--order 6", 6), ("--order 7", 7), ("--order 7 --class associative", 7)] {
        let result = Shell::new().json(&format!("shares {flags} --seed 1 --trials 600"));
        let share =
            |cell: usize, value: usize| number(&result["shares"][cell / n][cell % n][value]);
        for fixed in 0..n * n {
            let sums = [
                (0..n * n).map(|value| share(fixed, value)).sum(),
                (0..n * n).map(|cell| share(cell, fixed)).sum(),
            ];
            assert!(sums.iter().all(|sum: &f64| (sum - 1.0).abs() < 1e-12), "{flags}");
        }
        assert!(result["trials"] == 600 && result["reliable"] == true && result["exact"] == false);
        assert!(
            number(&result["standard_errors"][0][1][0]) > 0.0
                && number(&result["cpu_seconds"]) > 0.0
        );
    }
}

#[test]
fn a_share_of_zero_never_has_an_error_of_zero() {
    let shell = Shell::new();
    let proven = shell.json("shares --order 3");
    assert!(
        proven["exact"] == true && proven["reliable"] == true && proven["stopped_by"] == "proof"
    );
    assert!(proven["shares"][1][1][0] == 0.0 && proven["standard_errors"][1][1][0].is_null());

    let flags = "shares --order 7 --method search --seed 1 --trials 2";
    let unseen = shell.json(flags);
    assert!(unseen["exact"] == false && unseen["reliable"] == false);
    // Two squares have at most two values in the centre, and their complements.
    let [shares, errors] =
        ["shares", "standard_errors"].map(|key| unseen[key][3][3].as_array().unwrap());
    let never = Vec::from_iter((0..49).filter(|&value| shares[value] == 0.0));
    assert!(never.len() >= 45 && never.iter().all(|&value| errors[value].is_null()));
    let ran = shell.run(&format!("{flags} --value {}", never[0] + 1));
    assert!(ran.stdout.contains("not met") && ran.stderr.matches("warning:").count() == 1);
}

#[test]
fn one_value_can_be_listed_and_drawn() {
    let shell = Shell::new();
    let flags = "shares --order 5 --seed 1 --trials 100 --value 3";
    let csv = shell.run(&format!("{flags} --csv --plot map.svg")).stdout;
    let share = number(&shell.json(flags)["shares"][0][1][2]);
    assert!(
        csv.lines().count() == 26
            && csv
                .lines()
                .nth(2)
                .unwrap()
                .starts_with(&format!("1,2,3,{}", &share.to_string()[..12]))
    );
    let plot = std::fs::read_to_string(shell.path("map.svg")).unwrap();
    assert_eq!(plot.matches(&format!("\n{:.3}\n", 100.0 * share)).count(), 8);
}

#[test]
fn what_has_no_shares_is_refused() {
    let shell = Shell::new();
    shell.run("shares --value 37").assert_refused("from 1 to 36");
    shell.run("shares --value -1").assert_refused("from 1 to 36");
    shell.run("shares --order 99999999999").assert_refused("1 to 30");
    shell.run("shares --order 6 --class pandiagonal").assert_refused("exactly 0");
    shell.run("shares --method cells").assert_refused("--method lines");
    shell.run("shares --plot map.png").assert_refused(".svg");
}

#[test]
fn a_repeated_seed_has_the_warning_that_an_estimate_gives() {
    let shell = Shell::new();
    let [shares, estimate] = ["shares", "estimate"].map(|command| {
        shell.json(&format!("{command} --order 5 --seeds 1,1 --trials 9"))["warnings"][0].take()
    });
    assert!(shares == estimate && shares.as_str().unwrap().contains("seed"), "{shares}");
}

#[test]
fn saved_shares_survive_a_kill_and_a_damaged_record() {
    let shell = Shell::new();
    let job = "shares --order 7 --seeds 1,2 --trials 1100";
    let figures =
        |result: &Value| ["shares", "standard_errors", "trials"].map(|key| result[key].clone());
    let unbroken = figures(&shell.json(job));
    shell.json("shares --order 7 --seeds 1,2 --trials 300 --run run");
    signal(shell.start(&format!("{job} --threads 1 --simd scalar"), "run"), Signal::KILL);
    let task = shell.run("status run --json").json(1)["runs"][0]["tasks"][0].take();
    let command = task["restart"].as_str().unwrap().strip_prefix("magicount ").unwrap();
    assert_eq!(figures(&shell.json(command)), unbroken);
    assert_eq!(shell.json("replay run")["passed"], true);

    let [file] = &shell.files("run")[..] else { panic!("one file") };
    let text = std::fs::read_to_string(file).unwrap();
    assert_eq!(text.matches(r#""tally""#).count(), 4, "a seed has one record to fall back on");
    std::fs::write(file, text.replacen(r#""tally":{"trials":1100"#, "damage", 1)).unwrap();
    assert_eq!(shell.run("report run --json").json(1)["means"][0]["trials"], 1024 + 1100);
    assert_eq!(figures(&shell.run("resume run --json").json(1)), unbroken);
    std::fs::remove_file(file).unwrap();
    let report = shell.json("report run --plot shares.svg");
    assert!(figures(&report["means"][0]) == unbroken && report["means"][0]["name"] == "shares");
}
