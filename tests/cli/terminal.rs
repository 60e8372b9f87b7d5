//! The progress bar, in a pseudo-terminal whose screen an emulator keeps.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

use crate::{BINARY, DEADLINE, Running};

const ROWS: u16 = 60;

struct Terminal {
    pty: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    emulator: avt::Terminal,
    /// All that the program has written.
    written: Vec<u8>,
    _child: Running,
    _folder: tempfile::TempDir,
}

impl Terminal {
    /// Runs a shell script in which `$M` is the binary.
    fn run(columns: u16, script: &str) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(ROWS, columns)).unwrap();
        let bash = Command::new("bash").args(["-c", script]).env("M", BINARY).env("TERM", "xterm");
        let folder = tempfile::tempdir().unwrap();
        let child = Running(Some(bash.current_dir(&folder).spawn(pts).unwrap()));
        let (pty, (sender, output)) = (Arc::new(pty), channel());
        let reader = Arc::clone(&pty);
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let emulator = avt::Terminal::with_scrollback(columns.into(), ROWS.into(), None).unwrap();
        Self { pty, output, emulator, written: Vec::new(), _child: child, _folder: folder }
    }

    /// The rows that have any text, those that have scrolled away included.
    fn rows(&self) -> Vec<String> {
        let rows = self.emulator.screen().all_rows().map(|row| row.text().trim_end().to_owned());
        rows.filter(|row| !row.is_empty()).collect()
    }

    fn bars(&self) -> usize {
        self.rows().iter().filter(|row| row.contains(['█', '░'])).count()
    }

    /// Takes in the output until it ends with a whole line or a whole bar, and `is_ready` holds.
    fn wait_until(&mut self, is_ready: impl Fn(&Self) -> bool) {
        let mut shown = self.written.len();
        loop {
            self.written.extend(self.output.recv_timeout(DEADLINE).expect("more output"));
            if self.written.ends_with(b"\r") || self.written.ends_with(b"\n") {
                self.emulator.feed(std::str::from_utf8(&self.written[shown..]).unwrap());
                shown = self.written.len();
                if is_ready(self) {
                    return;
                }
            }
        }
    }

    fn wait_for(&mut self, text: &str) {
        self.wait_until(|terminal| terminal.rows().iter().any(|row| row.contains(text)));
    }

    /// Presses Ctrl-C, and waits for the end of the result.
    fn interrupt(&mut self) {
        (&*self.pty).write_all(b"\x03").unwrap();
        self.wait_for("stopped by");
    }
}

const ESTIMATE: &str = "exec $M estimate --time 9m --threads 1";

#[test]
fn the_bar_fits_50_columns_and_is_cleared_after_ctrl_c() {
    let mut terminal = Terminal::run(50, ESTIMATE);
    terminal.wait_for("±");
    let rows = terminal.rows();
    assert!(rows.len() == 1 && terminal.bars() == 1 && rows[0].contains("min"), "{rows:?}");
    terminal.interrupt();
    assert_eq!(terminal.bars(), 0, "{:#?}", terminal.rows());
    assert!(terminal.rows()[0].starts_with("Magic squares of order 6"), "{:#?}", terminal.rows());
}

#[test]
fn a_resize_leaves_no_stale_copy_of_the_bar() {
    let mut terminal = Terminal::run(120, ESTIMATE);
    terminal.wait_for("±");
    for columns in [40, 100, 30] {
        terminal.emulator.resize(columns.into(), ROWS.into());
        terminal.pty.resize(Size::new(ROWS, columns)).unwrap();
        terminal.wait_until(|_| true);
        assert_eq!((terminal.rows().len(), terminal.bars()), (1, 1), "{:#?}", terminal.rows());
    }
    terminal.interrupt();
    assert_eq!(terminal.bars(), 0, "{:#?}", terminal.rows());
}

#[test]
fn a_notice_stands_above_the_bar() {
    let mut terminal = Terminal::run(120, "exec $M estimate --trials 1e15 --threads 1");
    terminal.wait_until(|terminal| terminal.rows().len() == 2);
    let rows = terminal.rows();
    assert!(rows[0].starts_with("This is a long job") && terminal.bars() == 1, "{rows:?}");
}

#[test]
fn a_background_job_draws_no_bar() {
    for (ending, has_bar) in [("& wait", false), ("", true)] {
        let script = format!("set -m; $M estimate --trials 8000 --threads 1 {ending}");
        let mut terminal = Terminal::run(80, &script);
        terminal.wait_for("stopped by");
        assert_eq!(String::from_utf8_lossy(&terminal.written).contains('░'), has_bar, "{script}");
    }
}

#[test]
fn watching_needs_no_width_and_waits_for_a_run_that_is_starting() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "cd {}; stty cols 0; (sleep 0.3; $M estimate --trials 9 --run d -q &>/dev/null) & $M status d --watch",
        folder.path().display()
    );
    Terminal::run(120, &script).wait_for("finished");
}
