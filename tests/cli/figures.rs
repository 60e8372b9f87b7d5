//! Figure files at their limits.

use std::fs;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustix::process::Signal;

use crate::{Shell, signal};

fn with_figure(text: &str) -> Shell {
    let shell = Shell::new();
    fs::write(shell.path("f.toml"), text).unwrap();
    shell
}

/// 256 cells with 200 random lines of 128. Solving its equations takes far longer than a test waits.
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
