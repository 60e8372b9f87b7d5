//! Figure files at their limits.

use std::fs;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustix::process::Signal;

use crate::{FIGURES, Shell, number, signal};

pub fn with_figure(text: &str) -> Shell {
    let shell = Shell::new();
    fs::write(shell.path("f.toml"), text).unwrap();
    shell
}

/// 256 cells with 200 random lines of 128. Solving its equations takes far longer than a test
/// waits.
fn with_slow_figure() -> Shell {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let tables = (0..200).map(|_| {
        let mut cells = Vec::from_iter(1..=256);
        cells.shuffle(&mut random);
        let names = Vec::from_iter(cells[..128].iter().map(|cell| format!("c{cell}")));
        format!(
            "[[lines]]\nsum = {}\ncells = ['{}']\n",
            cells[..128].iter().sum::<i32>(),
            names.join(" ")
        )
    });
    with_figure(&tables.collect::<String>())
}

#[test]
#[ignore = "waits for a line of progress"]
fn a_slow_set_up_obeys_the_time_and_signals_and_says_what_it_is_doing() {
    let shell = with_slow_figure();
    let estimate = shell.run("estimate --figure f.toml --time 0.1 --run run --json");
    assert!(estimate.json(0)["stopped_by"] == "time" && estimate.stderr.contains("setting up"));
    assert!(shell.run("count --figure f.toml --time 0.1 --json").json(1)["count"].is_null());
    assert!(shell.run("sample --figure f.toml --time 0.1").stderr.contains("time ran out"));

    let mut child = shell.spawn("resume run --time 1h --json");
    child.wait_for_message("setting up");
    assert_eq!(signal(child, Signal::TERM).json(75)["stopped_by"], "signal");
}

#[test]
fn a_figure_with_no_name_is_called_after_its_file() {
    let shell = with_figure("class = 'magic'\norder = 3");
    fs::rename(shell.path("f.toml"), shell.path("lo shu.toml")).unwrap();
    shell.script("$M count --figure 'lo shu.toml' --run run");
    assert!(shell.run("report run --markdown").stdout.contains("\n| lo shu | 8 |"));
}

/// The cells `{name}0` to `{name}{count - 1}`, as one line.
pub fn line(name: &str, count: usize) -> String {
    Vec::from_iter((0..count).map(|cell| format!("{name}{cell}"))).join(" ")
}

#[test]
fn the_magic_series_of_order_5_need_more_than_64_bits_of_symmetries() {
    // 5! · 20! orders of the cells.
    let shell = with_figure(&format!(
        "symmetries = '291948240981196800000'\n[[lines]]\nsum = 65\ncells = ['{}']\n[[lines]]\ncells = ['{}']",
        line("a", 5),
        line("b", 20)
    ));
    let counted = shell.run("count --figure f.toml --run run --json");
    assert!(counted.json(0)["count"] == "1394" && counted.stderr.is_empty(), "{}", counted.stderr);
    assert_eq!(shell.report("run")["estimate"], "1394");
    let estimated = shell.json("estimate --figure f.toml --seed 1 --trials 500");
    assert!(
        (number(&estimated["estimate"]) - 1394.0).abs()
            <= 4.0 * number(&estimated["standard_error"])
    );
}

#[test]
fn symmetries_that_the_figure_lacks_get_a_warning() {
    let shell = with_figure("class = 'magic'\norder = 4\nsymmetries = 8\n[given]\nr1c1 = 1");
    for command in ["count", "estimate --trials 9"] {
        let ran = shell.run(&format!("{command} --figure f.toml"));
        assert!(
            ran.code == Some(0) && ran.stderr.contains("= 8` does not divide 4"),
            "{}",
            ran.stderr
        );
    }
    // The 32 transforms of order 4, each with its complement.
    let shell = with_figure("class = 'magic'\norder = 4\nsymmetries = 64");
    assert_eq!(shell.run("count --figure f.toml").stderr, "");
    for name in
        ["cube", "hexagon", "most-perfect-4", "partly-filled", "primes", "rectangle", "star"]
    {
        assert_eq!(
            shell.run(&format!("count --figure {FIGURES}/{name}.toml")).stderr,
            "",
            "{name}"
        );
    }
}

#[test]
fn spare_values_are_left_out() {
    let shell = with_figure("class = 'magic'\norder = 3\nvalues = '1..11'\nsymmetries = 8");
    assert_eq!(shell.json("count --figure f.toml")["count"], "5");
    for command in ["count --list", "sample --count 40"] {
        let ran = shell.script(&format!("$M {command} --figure f.toml | $M verify"));
        assert!(ran.stdout.ends_with("Magic: 40 of 40 squares.\n"), "{command}: {}", ran.stderr);
    }
}
