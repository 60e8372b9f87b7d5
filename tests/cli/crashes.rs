//! Real signals, real kills, and processes that share a directory.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;

use crate::{Ran, Shell, digits, number, signal, wait_until};

#[test]
fn each_signal_saves_prints_and_exits_75() {
    let shell = Shell::new();
    shell.json("estimate --seeds 1..3 --trials 100 --run run");
    for each in [Signal::INT, Signal::TERM, Signal::HUP, Signal::USR1, Signal::USR2, Signal::XCPU] {
        let child = shell.start("estimate --seeds 1..3 --time 1h --json", "run");
        let result = signal(child, each).json(75);
        assert_eq!(result["stopped_by"], "signal");
        assert_eq!(digits(&shell.report("run")), digits(&result));
    }
    let endless = shell.start("estimate --mc-cells 10..18 --time 1h --json", "endless");
    assert_eq!(signal(endless, Signal::TERM).json(75)["trials"], 0);
}

#[test]
fn ignored_signals_stay_ignored() {
    let script = "nohup $M estimate --time 1 --run run --json &
        until ls run/*.jsonl &>/dev/null; do sleep 0.01; done; kill -HUP $!; kill -INT $!; wait $!";
    assert_eq!(Shell::new().script(script).json(0)["stopped_by"], "time");
}

/// The runs are short and the seeds many, so that much of their life is spent in saving.
#[test]
#[ignore = "takes ten seconds"]
fn killed_at_random_moments_a_run_loses_nothing_saved_and_ends_as_an_unbroken_one() {
    const JOB: &str = "estimate --order 3 --seeds 1..400 --trials 1300";
    let (shell, mut random) = (Shell::new(), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1));
    shell.json(&format!("{JOB} --time 0.01 --run run"));
    let mut saved = 0.0;
    for _ in 0..80 {
        let child = shell.spawn(&format!("{JOB} --time 0.03 --run run"));
        std::thread::sleep(Duration::from_micros(random.random_range(0..70_000)));
        signal(child, Signal::KILL);
        let trials = number(&shell.report("run")["trials"]);
        assert!(trials >= saved);
        saved = trials;
    }
    assert_eq!(digits(&shell.json(&format!("{JOB} --run run"))), digits(&shell.json(JOB)));
    assert!(shell.files("run").len() <= 3, "{:?}", shell.files("run"));
}

#[test]
#[ignore = "waits for a periodic save"]
fn a_live_run_saves_as_it_goes() {
    let shell = Shell::new();
    let child = shell.start("estimate --order 12 --seed 1 --time 1h --threads 1", "run");
    wait_until(|| shell.report("run")["trials"] != 0);
    signal(child, Signal::KILL);
    let saved = shell.report("run");
    assert_eq!(
        digits(&shell.json(&format!("estimate --order 12 --seed 1 --trials {}", saved["trials"]))),
        digits(&saved)
    );
}

#[test]
fn processes_share_a_directory_and_seeds_while_a_reader_never_sees_it_shrink() {
    let shell = Shell::new();
    shell.json("estimate --order 3 --seed 1 --trials 1 --run run");
    std::thread::scope(|scope| {
        let shell = &shell;
        let writers = ["1..4", "3..6", "1..6", "6"].map(|seeds| {
            scope.spawn(move || {
                (1..=20).for_each(|round| {
                    let ran =
                        shell.run(&format!("resume run --seeds {seeds} --trials {}", 100 * round));
                    assert!(
                        ran.code == Some(0) || ran.stderr.contains("is being run by"),
                        "{}",
                        ran.stderr
                    );
                });
            })
        });
        let mut seen = 0.0;
        while !writers.iter().all(|writer| writer.is_finished()) {
            let trials = number(&shell.report("run")["trials"]);
            assert!(trials >= seen);
            seen = trials;
        }
    });
    shell.json("resume run --seeds 1..6 --trials 2000");
    assert_eq!(
        digits(&shell.report("run")),
        digits(&shell.json("estimate --order 3 --seeds 1..6 --trials 2000"))
    );
    assert_eq!(shell.json("replay run")["passed"], true);
}

/// A limit on the size of files fails a write as a full disk does.
#[test]
fn a_full_disk_gives_the_result_so_far_and_leaves_the_earlier_data_whole() {
    let shell = Shell::new();
    let earlier = shell.json("estimate --seed 1 --trials 10 --run run");
    for (kib, trials) in [(0, 10), (3, 1100)] {
        let ran: Ran =
            shell.script(&format!("ulimit -f {kib}; $M resume run --trials 1100 --json"));
        assert_eq!(ran.json(1)["trials"], trials);
        assert!(ran.stderr.contains("cannot save"), "{}", ran.stderr);
        assert_eq!(digits(&shell.report("run")), digits(&earlier));
        assert_eq!(shell.files("run").len(), 1);
    }
}
