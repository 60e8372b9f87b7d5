//! `status`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use magicount::Error;

use crate::vocabulary::FLAGS;
use crate::{Exit, signals, terminal};

/// The shortest pause between two looks. It is at least this many times as long as a look takes, so
/// that watching a thousand tasks is no burden on the file system.
const MIN_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_PER_LOOK: u32 = 10;

/// How often a pause looks for a signal.
const TICK: Duration = Duration::from_millis(50);

/// How long `--watch` waits for a run that is just starting.
const PATIENCE: Duration = Duration::from_secs(10);

/// Show how saved runs are going, and which of their tasks have died
///
/// A task is silent if it never ended, and has not saved for 30 seconds or its process on this host
/// is gone. The exit code is then 1, as it is if a file is damaged or results contradict each other.
/// Nothing is written.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount status order7
  magicount status runs --watch")]
pub(crate) struct Status {
    /// Run directories, or folders of run directories
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Keep looking until no task is running; a terminal is redrawn, and anything else gets the last look
    #[arg(long)]
    watch: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self) -> Result<Exit, Error> {
        let cancel = self.watch.then(signals::cancel_on_signal).unwrap_or_default();
        let mut screen =
            (*terminal::PRINTS_TO_TERMINAL && !self.json).then(terminal::Screen::default);
        let watched = Instant::now();
        let status = loop {
            let began = Instant::now();
            let status = match magicount::Status::read_with(&self.paths, FLAGS) {
                Err(Error::Input(_))
                    if self.watch && watched.elapsed() < PATIENCE && !cancel.is_cancelled() =>
                {
                    std::thread::sleep(4 * TICK);
                    continue;
                }
                status => status?,
            };
            if !self.watch || !status.is_active() || cancel.is_cancelled() {
                break status;
            }
            let next_look = Instant::now() + MIN_PAUSE.max(began.elapsed() * PAUSE_PER_LOOK);
            screen.iter_mut().for_each(|screen| screen.draw(&status.to_string()));
            while Instant::now() < next_look && !cancel.is_cancelled() {
                std::thread::sleep(TICK);
            }
        };
        screen.iter_mut().for_each(|screen| screen.draw(""));
        terminal::print_result(&status, self.json, &[])?;
        status.warnings.iter().for_each(terminal::warn);
        Ok(if cancel.is_cancelled() {
            Exit::Signalled
        } else {
            Exit::passed(!status.has_silent_task() && status.faults.is_empty())
        })
    }
}
