//! A job does not repeat the seeds that a live task is running.

use rustix::process::Signal;

use crate::{BINARY, Running, Shell, number, signal, wait_until};

const JOB: &str = "estimate --seeds 1..4 --time 1h --threads 1";

/// Makes the tasks look like those of another host.
fn move_tasks(shell: &Shell) {
    shell.forge("run", |text| text.replace(r#""pid_space":""#, r#""pid_space":"far"#));
}

#[test]
fn the_same_job_of_any_kind_is_refused_until_the_first_has_died() {
    for job in
        [JOB, "count --order 6 --shard 3/9", "shares --time 1h", "compare 2..15 lines --time 1h"]
    {
        let shell = Shell::new();
        let first = shell.start(job, "run");
        let id = shell.json("status run")["runs"][0]["tasks"][0]["id"].take();
        for again in [&format!("{job} --run run"), "resume run"] {
            shell.run(again).assert_refused(id.as_str().unwrap());
        }
        signal(first, Signal::KILL);
        assert_eq!(signal(shell.start(job, "run"), Signal::TERM).code, Some(75));
    }
}

#[test]
fn only_the_busy_seeds_of_the_same_sampler_are_left_out() {
    let shell = Shell::new();
    let _first = shell.start(JOB, "run");
    let ran = shell.run("estimate --seeds 3..6 --trials 5 --run run");
    assert!(ran.code == Some(0) && ran.stderr.contains("leaves out 2 seeds"), "{}", ran.stderr);
    assert_eq!(shell.json("status run")["runs"][0]["tasks"][1]["seeds"], "5..6");
    assert!(
        !shell
            .run("estimate --method search --seeds 1..4 --trials 1 --run run")
            .stderr
            .contains("leaves out")
    );
}

#[test]
fn a_requeued_task_does_not_even_wait_for_its_own_earlier_attempt() {
    let shell = Shell::new();
    let start = |job: &str, restarts: &str| {
        let mut command = shell.program(BINARY);
        command.args(job.split(' ')).args(["--run", "run", "--json"]);
        Running::start(command.env("SLURM_JOB_ID", "7").env("SLURM_RESTART_COUNT", restarts))
    };
    let _first = start(JOB, "0");
    wait_until(|| shell.run("status run").code == Some(0));
    start("estimate --seeds 1..4 --trials 9", "0").finish().assert_refused("being run");
    start("estimate --seeds 1..4 --trials 9", "1").finish().json(0);
}

#[test]
#[ignore = "waits for a task to fall silent"]
fn a_task_of_another_host_is_waited_for_and_the_wait_takes_none_of_the_time() {
    let shell = Shell::new();
    signal(shell.start(JOB, "run"), Signal::KILL);
    move_tasks(&shell);
    let ran = shell.run("estimate --seeds 1..4 --time 2 --run run --json");
    assert!(
        ran.stderr.contains("waiting to see") && number(&ran.json(0)["trials"]) > 0.0,
        "{}",
        ran.stderr
    );
}

#[test]
#[ignore = "waits for a periodic save"]
fn tasks_that_overlap_are_named_and_their_speed_counts_once() {
    let shell = Shell::new();
    let _tasks = ["one", "other"].map(|directory| shell.start(JOB, directory));
    wait_until(|| ["one", "other"].iter().all(|directory| shell.report(directory)["trials"] != 0));
    shell.script("mkdir run; cp one/*.jsonl other/*.jsonl run");
    let status = shell.json("status run");
    let run = &status["runs"][0];
    assert!(status["warnings"][0].as_str().unwrap().contains("another task is running"));
    assert!((0..2).any(|task| run["tasks"][task]["trials_per_second"] == run["trials_per_second"]));
}
