//! The binary, run as its users run it.

mod compare;
mod crashes;
mod estimate;
#[cfg(feature = "gpu")]
mod gpu;
mod runs;
mod squares;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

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
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a shell script in which `$M` is the binary.
    fn script(&self, script: &str) -> Ran {
        self.program("bash").args(["-c", script]).env("M", BINARY).output().unwrap().into()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json(0)
    }

    #[track_caller]
    fn report(&self, directories: &str) -> Value {
        self.json(&format!("report {directories}"))["results"][0].take()
    }

    /// Starts a kept run, and waits for its first save, by which time it is catching signals.
    fn start(&self, arguments: &str, directory: &str) -> Child {
        let before = self.files(directory);
        let child = self.command(&format!("{arguments} --run {directory}")).spawn().unwrap();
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

    fn contents(&self, directory: &str) -> Vec<Vec<u8>> {
        self.files(directory).iter().map(|path| std::fs::read(path).unwrap()).collect()
    }

    fn copy_in(&self, from: &Path, directory: &str) {
        std::fs::create_dir_all(self.path(directory)).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), self.path(directory).join(entry.file_name())).unwrap();
        }
    }
}

/// The limit only turns a hang into a failure.
#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(child: Child, signal: rustix::process::Signal) -> Ran {
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

/// All of a result that must be the same whenever the same trials were run.
fn digits(result: &Value) -> [&Value; 6] {
    assert!(result["estimate"].is_string());
    ["estimate", "variance", "trials", "hits", "seeds", "cases"].map(|key| &result[key])
}

fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap()
}
