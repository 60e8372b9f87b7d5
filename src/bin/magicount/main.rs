//! The `magicount` command. It sees only what the library exports, and nothing else prints.

mod bar;
mod commands;
mod flags;
mod hints;
mod output;
mod progress;
mod signals;
mod solutions;
mod terminal;
mod vocabulary;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use commands::{
    cells, compare, construct, count, estimate, manual, replay, report, sample, selftest, shares,
    status, verify,
};
use magicount::{Error, Stop};

const EXAMPLES: &str = "\
Examples:
  magicount estimate                                   order 6, for ten seconds
  magicount estimate --order 7 --time 2d --run order7  a long run, saved in order7/
  magicount status order7                              how it is going
  magicount report order7                              its result so far
  magicount count --order 4                            an exact count
  magicount sample --order 8                           a random magic square
  magicount shares --value 1                           how often 1 is in each cell
  magicount construct 5 | magicount verify             build a square and check it

Exit codes:
  0   done
  1   a check failed, a file is damaged, the machine failed, a task is silent, or count or sample
      ran out of time
  2   a wrong flag or input
  75  stopped by a signal, with the result so far printed and saved";

/// Estimate how many magic squares there are, and build and check them
#[derive(Parser)]
#[command(name = "magicount", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Estimate(estimate::Estimate),
    Count(count::Count),
    Sample(sample::Sample),
    Shares(shares::Shares),
    Resume(estimate::Resume),
    Status(status::Status),
    Report(report::Report),
    Replay(replay::Replay),
    Compare(compare::Compare),
    Cells(cells::Cells),
    Construct(construct::Construct),
    Verify(verify::Verify),
    Selftest(selftest::Selftest),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// How a command that ran to its end went.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    Signalled = 75,
}

const WRONG_INPUT: u8 = 2;

impl Exit {
    fn passed(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Failed }
    }

    /// Names the failures, if any, and otherwise says whether a signal ended the work.
    fn after(failures: &[Error], stop: Option<Stop>) -> Self {
        failures.iter().for_each(terminal::error);
        match stop {
            Some(Stop::Cancelled) if failures.is_empty() => Self::Signalled,
            _ => Self::passed(failures.is_empty()),
        }
    }
}

#[allow(unsafe_code)]
fn main() -> ExitCode {
    // With no desktop, Mesa's device-select layer prints an "error" about XDG_RUNTIME_DIR. All
    // that the layer does is sort the GPUs, which we do ourselves.
    if cfg!(feature = "gpu") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    signals::survive_file_size_limit();
    std::sync::LazyLock::force(&terminal::PRINTS_TO_TERMINAL);
    let cli = Cli::try_parse().unwrap_or_else(|error| hints::with_hint(error).exit());
    let result = match cli.command {
        Command::Estimate(command) => command.run(),
        Command::Count(command) => command.run(),
        Command::Sample(command) => command.run(),
        Command::Shares(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Cells(command) => command.run(),
        Command::Construct(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Selftest(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    };
    ExitCode::from(match result.inspect_err(terminal::error) {
        Ok(exit) => exit as u8,
        Err(Error::Input(_)) => WRONG_INPUT,
        Err(_) => Exit::Failed as u8,
    })
}
