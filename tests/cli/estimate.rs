use magicount::Simd;
use serde_json::Value;

use crate::{Shell, digits, number};

#[test]
#[ignore = "takes 20 CPU seconds"]
fn the_selftest_passes() {
    let result = Shell::new().json("selftest");
    assert!(result["passed"] == true && result["checks"].as_array().unwrap().len() >= 12);
    for check in
        ["the scalar oracle in lines-v2", "lines-v2-magic-6 agrees", "equals the plain one"]
    {
        assert!(result.to_string().contains(check), "{result}");
    }
}

#[test]
#[ignore = "takes 20 CPU seconds"]
fn estimates_agree_with_the_published_ones() {
    let shell = Shell::new();
    for (what, most_error) in [
        ("--order 6 --trials 40000", 4e-4),
        ("--order 7 --trials 6000", 1e-3),
        ("--order 7 --class semi-magic --trials 6000", 1e-3),
        ("--order 8 --trials 6000", 1.2e-3),
        ("--order 9 --trials 2000", 3e-3),
        ("--order 10 --trials 2000", 3e-3),
        ("--order 30 --trials 250", 2.2e-2),
        ("--method cells --trials 1e7", 1.5e-2),
        ("--mc-cells 4-16 --trials 30000", 1.5e-2),
    ] {
        let result = shell.json(&format!("estimate {what} --seed 5"));
        let (reference, error) = (&result["reference"], number(&result["relative_error"]));
        let z = number(&reference["z"]);
        assert!(
            z.abs() < 3.5 && error < most_error && result["reliable"] == true,
            "{what}: {result}"
        );
    }
}

#[test]
fn the_cases_add_up_and_a_has_about_28_percent() {
    let result = Shell::new().json("estimate --method cells --seed 1 --trials 4e6");
    let [a, b] = ["A", "B"].map(|case| number(&result["cases"][case]["estimate"]));
    assert!(((a + b) / number(&result["estimate"]) - 1.0).abs() < 1e-12);
    assert!((a / (a + b) - 0.28).abs() < 0.03);
}

#[test]
fn the_digits_do_not_depend_on_the_machine_or_the_order_of_the_seeds() {
    let shell = Shell::new();
    // Each seed has a whole block of 128 trials, and part of the next.
    let expected = shell.json("estimate --seeds 1,2 --trials 140 --threads 1");
    for (simd, threads) in Simd::available().into_iter().zip([7, 256, 3, 2]) {
        let result = shell
            .json(&format!("estimate --seeds 2,1 --trials 140 --threads {threads} --simd {simd}"));
        assert_eq!(
            (digits(&result), result["backend"].as_str()),
            (digits(&expected), Some(&*simd.to_string()))
        );
    }
    let cells =
        |flags| shell.json(&format!("estimate --mc-cells 2..16 --seed 3 --trials 100000 {flags}"));
    assert_eq!(digits(&cells("--threads 1")), digits(&cells("--threads 5 --filler plain")));
}

#[test]
#[ignore = "takes half a CPU minute"]
fn over_many_seeds_intervals_cover_and_neighbours_are_uncorrelated() {
    const EXACT: f64 = 17_753_889_197_660_635_632.0;
    let shell = Shell::new();
    // In parts, so that none comes near the deadline on a slow machine.
    for first in (1..=1600).step_by(200) {
        shell.json(&format!("estimate --seeds {first}..{} --trials 256 --run run", first + 199));
    }
    let table = shell.run("report run --csv").stdout;
    let rows = table.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
    let z: Vec<f64> = rows
        .map(|row| (row[6].parse::<f64>().unwrap() - EXACT) / row[8].parse::<f64>().unwrap())
        .collect();
    let covered = z.iter().filter(|z| z.abs() < 1.97).count();
    let correlation = z.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>()
        / z.iter().map(|z| z * z).sum::<f64>();
    // Each bound is three standard errors.
    assert!((1494..=1546).contains(&covered), "{covered} of {}", z.len());
    assert!(correlation.abs() < 0.075, "{correlation}");
    assert!((z.iter().sum::<f64>() / 1600.0).abs() < 0.075);
}

#[test]
fn precision_waits_for_a_reliable_error_bar() {
    let result = Shell::new().json("estimate --method cells --seed 1 --precision 50%");
    assert!(result["stopped_by"] == "precision" && result["reliable"] == true);
    assert!(number(&result["hits"]) >= 400.0);
}

#[test]
fn no_hits_gives_nulls_and_a_remedy() {
    let result = Shell::new().json("estimate --mc-cells 2..23 --seed 1 --trials 1000");
    for key in [
        "estimate",
        "log10_estimate",
        "standard_error",
        "relative_error",
        "variance",
        "interval95",
        "cost",
    ] {
        assert_eq!(result.get(key), Some(&Value::Null), "{key}");
    }
    assert!(
        result["reliable"] == false
            && result["warnings"][0].as_str().unwrap().contains("such as 2..")
    );
}

#[test]
fn a_trial_of_years_is_announced_and_then_left_out() {
    for filler in ["fast", "plain"] {
        let shell = Shell::new();
        let mut child =
            shell.spawn(&format!("estimate --mc-cells 20..22 --time 1h --filler {filler} --json"));
        child.wait_for_message("years");
        let ran = crate::signal(child, rustix::process::Signal::TERM);
        assert!(
            ran.json(75)["trials"] == 0 && ran.stderr.contains("no trial finished"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn wrong_flags_get_one_message() {
    let shell = Shell::new();
    let lacking = if cfg!(target_arch = "aarch64") { "--simd avx2" } else { "--simd neon" };
    for (flags, cause) in [
        ("--mc-cells 9..3", "2..23"),
        ("--mc-cells 1..24", "2..23"),
        ("--trials 0", "from 1"),
        ("--time soon", "90s"),
        ("--precision -1", "between 0 and 1"),
        ("--threads 0", "1 to"),
        (lacking, "lacks"),
        ("--order 1", "nothing to estimate"),
        ("--order 2", "nothing to estimate"),
        ("--order 31 --method lines", "3 to 30"),
        ("--class associative --order 7 --method lines", "--method lifting"),
        ("--method trump", "--method cells"),
        ("--order 7 --method cells", "--method lines"),
        ("--class semi-magic --mc-cells 2..16", "--method lines"),
        ("--method lines --mc-cells 2..16", "--method cells"),
        ("--method cells --device gpu", "--device cpu"),
        ("--order 9 --device gpu", "--device cpu"),
        ("--seed -1", "negative"),
        ("--seed 1 --seeds 2", "cannot be used with"),
        ("--seeds 0..18446744073709551615", "limit"),
        ("--seed-file missing", "missing"),
    ] {
        shell.run(&format!("estimate {flags} --run run")).assert_refused(cause);
        assert!(!shell.path("run").exists());
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let shell = Shell::new();
    for command in ["estimate --trials 600", "construct 500", "completions bash", "man", "cells"] {
        let ran = shell.script(&format!("set -o pipefail; $M {command} | true"));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{command}");
    }
}

#[test]
fn slurm_and_rayon_set_the_threads() {
    let threads = |setting: &str| {
        Shell::new().script(&format!("{setting} $M estimate --trials 1 --json")).json(0)["threads"]
            .take()
    };
    assert_eq!(threads("SLURM_CPUS_PER_TASK=1"), 1);
    assert_eq!(threads("RAYON_NUM_THREADS=5"), 5);
}

#[test]
fn a_run_with_a_precision_does_not_advise_one() {
    let advises = |flags| {
        Shell::new().run(&format!("estimate --trials 9 {flags}")).stderr.contains("--precision")
    };
    assert!(advises("") && !advises("--precision 1%"));
}

#[test]
fn the_threads_are_those_that_slurm_grants_and_that_the_cores_can_serve() {
    let (shell, cores) = (Shell::new(), std::thread::available_parallelism().unwrap().get());
    let granted = shell.script("env -u SLURM_CPUS_PER_TASK -u RAYON_NUM_THREADS SLURM_CPUS_ON_NODE=1 $M estimate --trials 1 --json");
    assert_eq!(granted.json(0)["threads"], 1);
    assert_eq!(shell.json("estimate --trials 1 --threads 4096")["threads"], (16 * cores).min(4096));
}

#[test]
#[cfg(target_os = "linux")]
fn threads_that_cannot_start_give_one_message_and_nothing_else() {
    for command in ["estimate --run run", "count --order 5", "sample", "compare 2..15"] {
        // Their stacks would not fit in this address space.
        let script =
            format!("ulimit -v 4000000; RUST_MIN_STACK=1000000000 $M {command} --threads 8");
        let ran = Shell::new().script(&script);
        assert_eq!(
            (ran.code, &*ran.stdout, ran.stderr.lines().count()),
            (Some(1), "", 1),
            "{}",
            ran.stderr
        );
        assert!(ran.stderr.contains("cannot start"), "{}", ran.stderr);
    }
}

#[test]
fn the_tuned_schedule_keeps_its_name_and_its_digits_with_both_fillers() {
    let shell = Shell::new();
    for filler in ["fast", "plain"] {
        let result =
            shell.json(&format!("estimate --mc-cells tuned --seed 1 --trials 1 --filler {filler}"));
        assert_eq!(result["sampler"], "cells-v2-magic-6-4..10_11x4_12_13x4_14..15");
        assert_eq!(result["estimate"], "1.3515777975667968e19");
    }
}
