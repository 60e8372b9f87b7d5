//! Slow and failing disks, staged by strace.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use magicount::{Class, Job};

use crate::Shell;

const STRACE: &str = "strace --follow-forks --seccomp-bpf --output trace";

/// A directory with a file from each of this many tasks.
fn crowded(tasks: u64) -> Shell {
    let shell = Shell::new();
    for seed in 0..tasks {
        let own = shell.path(&format!("own/{seed}"));
        Job::new(3, Class::Magic).seeds([seed]).trials(2).threads(1).directory(&own).run().unwrap();
        shell.copy_in(&own, "run");
    }
    shell
}

/// Gives each file the name of its writer's next save, over and over.
fn keep_saving(shell: &Shell, is_over: &AtomicBool) {
    let mut files = shell.files("run");
    for save in (1..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        for path in &mut files {
            let mut name = path.file_name().unwrap().to_str().unwrap().to_owned();
            name.replace_range(26..32, &format!("{save:06x}"));
            let next = path.with_file_name(name);
            // As in a real save, the new file is there before the old one goes.
            if fs::hard_link(&*path, &next).is_ok() {
                let _ = fs::remove_file(std::mem::replace(path, next));
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn among_a_thousand_writers_a_task_opens_few_files_and_a_report_reads_them_all() {
    let (shell, is_over) = (crowded(1000), AtomicBool::new(false));
    let slowly = format!("{STRACE} -e trace=openat -e inject=openat:delay_enter=10000 $M");
    let opens = || fs::read_to_string(shell.path("trace")).unwrap().matches("magicount-").count();
    let (report, report_opens, task, task_opens) = std::thread::scope(|scope| {
        scope.spawn(|| keep_saving(&shell, &is_over));
        let (report, report_opens) =
            (shell.script(&format!("{slowly} report run --json")), opens());
        let task =
            shell.script(&format!("{slowly} estimate --seed 999 --trials 5 --run run --json"));
        is_over.store(true, Ordering::Relaxed);
        (report, report_opens, task, opens())
    });
    assert_eq!(report.json(0)["results"][0]["trials"], 2000);
    assert!(report_opens >= 1000 && task_opens < 200, "{report_opens} and {task_opens}");
    assert!(task.json(0)["warnings"].to_string().contains("other tasks"));
    assert_eq!(shell.report("run")["trials"], 2003);
}

#[test]
#[ignore = "needs strace"]
fn a_file_system_that_refuses_to_sync_still_saves_and_one_that_fails_to_does_not() {
    for (error, code) in [("EOPNOTSUPP", 0), ("EINVAL", 0), ("EIO", 1)] {
        let shell = Shell::new();
        fs::create_dir(shell.path("run")).unwrap();
        let inject = format!("-e trace=fsync -e inject=fsync:error={error}");
        shell
            .script(&format!("{STRACE} {inject} $M estimate --trials 9 --run run --json"))
            .json(code);
        assert_eq!(shell.files("run").len(), usize::from(code == 0), "{error}");
    }
}

#[test]
#[ignore = "needs strace"]
fn an_error_on_standard_output_is_a_failure() {
    let inject = "-P $PWD/out -e trace=write -e inject=write:error=EIO";
    let ran = Shell::new().script(&format!("{STRACE} {inject} $M estimate --trials 9 > out"));
    assert!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs strace"]
fn a_rename_is_tried_again_for_a_while() {
    for (when, code) in [("1..5", 0), ("1+", 1)] {
        let inject = format!("-e trace=/rename -e inject=/rename:error=EACCES:when={when}");
        Shell::new()
            .script(&format!("{STRACE} {inject} $M estimate --trials 9 --run run --json"))
            .json(code);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_quota_that_shows_only_when_the_hits_are_synced_is_a_failure() {
    let inject = "-P $PWD/hits.csv -e trace=fsync -e inject=fsync:error=EDQUOT";
    let job = "estimate --trials 9 --trials-out hits.csv";
    let ran = Shell::new().script(&format!("{STRACE} {inject} $M {job}"));
    assert!(ran.code == Some(1) && ran.stderr.contains("quota"), "{}", ran.stderr);
}
