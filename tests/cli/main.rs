//! The binary, run as its users run it. These tests need a Unix shell and its signals.

#![cfg(unix)]

mod busy;
mod colleagues;
mod compare;
mod count;
mod crashes;
mod damage;
#[cfg(target_os = "linux")]
mod disks;
mod estimate;
mod figures;
#[cfg(feature = "gpu")]
mod gpu;
mod hits;
mod measured;
mod newer;
mod paper;
mod release_0_3;
mod release_0_4;
mod release_0_5;
mod retired;
mod runs;
mod sample;
mod saving;
mod series;
mod shares;
mod skewed;
mod snapshots;
mod squares;
mod status;
mod tasks;
mod terminal;

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A scratch directory in which commands run.
struct Shell(tempfile::TempDir);

struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert!(
            self.stderr.contains(cause) && self.stderr.matches("error:").count() == 1,
            "{}",
            self.stderr
        );
    }
}

/// It only turns a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(240);

/// A child in a process group of its own, which is killed at the deadline or if the test fails.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        // Children would inherit a signal that is ignored, as under `nohup`. A handler is not inherited.
        static HANDLERS: std::sync::Once = std::sync::Once::new();
        HANDLERS.call_once(|| {
            signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::default()).unwrap();
            signal_hook::flag::register_conditional_default(
                signal_hook::consts::SIGINT,
                Arc::new(true.into()),
            )
            .unwrap();
        });
        Self(Some(command.process_group(0).spawn().unwrap()))
    }

    fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    /// Reads standard error as far as a line with this text.
    #[track_caller]
    fn wait_for_message(&mut self, text: &str) {
        let mut lines = BufReader::new(self.0.as_mut().unwrap().stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(text)));
    }

    #[track_caller]
    fn finish(mut self) -> Ran {
        let (child, (sender, receiver)) = (self.0.take().unwrap(), mpsc::channel());
        let group = Pid::from_child(&child);
        std::thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
        let output = receiver.recv_timeout(DEADLINE).inspect_err(|_| {
            let _ = kill_process_group(group, Signal::KILL);
        });
        output.expect("the child should end by itself").into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
            let _ = child.wait();
        }
    }
}

const FIGURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/figures");
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const BINARY: &str = env!("CARGO_BIN_EXE_magicount");

impl Shell {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("MAGICOUNT_HOST", "node")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn spawn(&self, arguments: &str) -> Running {
        Running::start(self.program(BINARY).args(arguments.split_whitespace()))
    }

    fn run(&self, arguments: &str) -> Ran {
        self.spawn(arguments).finish()
    }

    /// Runs a shell script in which `$M` is the binary.
    fn script(&self, script: &str) -> Ran {
        Running::start(self.program("bash").args(["-c", script]).env("M", BINARY)).finish()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json(0)
    }

    #[track_caller]
    fn report(&self, directories: &str) -> Value {
        self.json(&format!("report {directories}"))["results"][0].take()
    }

    /// Replays the directory `run`, and checks that every stream has its digits or is retired.
    #[track_caller]
    fn assert_replays(&self) {
        let replayed: Value = serde_json::from_str(&self.run("replay run --json").stdout).unwrap();
        for stream in replayed["streams"].as_array().unwrap() {
            let sampler = stream["sampler"].as_str().unwrap();
            let is_retired = sampler.starts_with("cells-v1-") || sampler.starts_with("lines-v1-");
            assert_eq!(stream["status"], if is_retired { "retired" } else { "same" });
        }
    }

    /// Checks that the comparison in `run` has the rows that an earlier release printed as CSV.
    /// Columns may have been added since.
    #[track_caller]
    fn assert_saved_comparison(&self, then: &str) {
        let now = self.run("compare --saved --run run --csv").stdout;
        assert_eq!(now.lines().count(), then.lines().count());
        assert!(now.lines().zip(then.lines()).all(|(now, then)| now.starts_with(then)), "{now}");
    }

    /// Starts a kept run, and waits for its first save, by which time it is catching signals.
    fn start(&self, arguments: &str, directory: &str) -> Running {
        let before = self.files(directory);
        let child = self.spawn(&format!("{arguments} --run {directory}"));
        let is_new = |path: &PathBuf| {
            !before.contains(path) && path.extension().is_some_and(|e| e == "jsonl")
        };
        wait_until(|| self.files(directory).iter().any(is_new));
        child
    }

    fn files(&self, directory: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.path(directory)).into_iter().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    fn date_files(&self, directory: &str, time: SystemTime) {
        for path in self.files(directory) {
            std::fs::File::open(path).unwrap().set_modified(time).unwrap();
        }
    }

    fn contents(&self, directory: &str) -> Vec<Vec<u8>> {
        self.files(directory).iter().map(|path| std::fs::read(path).unwrap()).collect()
    }

    /// Edits every file of a run, and gives each line a right checksum again.
    fn forge(&self, directory: &str, edit: impl Fn(&str) -> String) {
        for path in self.files(directory) {
            let text = edit(&std::fs::read_to_string(&path).unwrap());
            let lines = text.lines().map(|line| {
                let body = line.rsplit_once(",\"check\"").unwrap().0;
                format!("{body},\"check\":\"{}\"}}\n", short_hash(body))
            });
            std::fs::write(path, lines.collect::<String>()).unwrap();
        }
    }

    fn copy_in(&self, from: &Path, directory: &str) {
        std::fs::create_dir_all(self.path(directory)).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), self.path(directory).join(entry.file_name())).unwrap();
        }
    }
}

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < DEADLINE, "gave up waiting");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(child: Running, signal: Signal) -> Ran {
    child.send(signal);
    child.finish()
}

/// All of a result that must be the same whenever the same trials were run.
fn digits(result: &Value) -> [&Value; 6] {
    assert!(result["estimate"].is_string());
    ["estimate", "variance", "trials", "hits", "seeds", "cases"].map(|key| &result[key])
}

fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap()
}

/// The first 16 hex digits of a SHA-256.
fn short_hash(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
