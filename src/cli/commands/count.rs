//! `count`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::Error;
use crate::cli::flags::{OutputFlags, ProblemFlags, ThreadFlag};
use crate::cli::input::quantities;
use crate::cli::output::{json, text};
use crate::cli::progress::Progress;
use crate::cli::solutions::{Format, Writer};
use crate::cli::vocabulary::FLAGS;
use crate::cli::{Exit, signals, terminal};
use crate::methods::Machine;
use crate::ops::{self, Counted, Event};
use crate::run::Stop;
use crate::sampler::Simd;
use crate::store::Store;
use crate::text::words::counted;

/// Count squares, or the solutions of a figure, exactly
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount count --order 4
  magicount count --order 5 --class ultramagic --list
  magicount count --figure hexagon.toml
  magicount count --order 7 --class ultramagic --run ultramagic7")]
pub(crate) struct Count {
    #[command(flatten)]
    problem: ProblemFlags,
    /// Print the solutions: one of each square's eight images, or all of a figure's
    #[arg(long, conflicts_with = "run")]
    list: bool,
    /// Give up after this long, with exit code 1
    #[arg(long, value_name = "D", value_parser = quantities::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    /// Save the finished parts in this directory, and continue from what is there
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Which vector instructions to use; scalar is the plain search, with no bit sets
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    simd: Simd,
    #[command(flatten)]
    output: OutputFlags,
}

impl Count {
    pub fn run(self) -> Result<Exit, Error> {
        let machine =
            Machine { threads: self.threads.threads, simd: self.simd, ..Machine::default() };
        let job = ops::Count {
            request: self.problem.read()?,
            machine,
            time: self.time,
            directory: self.run,
            vocabulary: FLAGS,
        };
        if self.list { list(&job, &self.output) } else { count(&job, &self.output) }
    }
}

pub(super) fn count(job: &ops::Count, output: &OutputFlags) -> Result<Exit, Error> {
    let (cancel, mut progress) = (signals::cancel_on_signal(), Progress::new(output.quiet));
    let result = job.run_with(&cancel, |event| match event {
        Event::Progress { summary, elapsed, remaining } => {
            progress.show(
                || format!("{} done", counted(summary.trials as usize, "subtree")),
                elapsed,
                remaining,
            );
        }
        other => progress.observe(other),
    })?;
    drop(progress);
    if output.json {
        terminal::print_json(&json::count(&result))
    } else {
        terminal::print(text::count(&result))
    }?;
    if result.count().is_none()
        && job.directory.is_some()
        && result.failures.is_empty()
        && !output.quiet
    {
        terminal::note("The finished subtrees are saved. Run the same command again to continue.");
    }
    Ok(exit(&result))
}

fn list(job: &ops::Count, output: &OutputFlags) -> Result<Exit, Error> {
    let (cancel, mut progress) = (signals::cancel_on_signal(), Progress::new(output.quiet));
    let problem = job.request.problem(&Store::default()).map_err(|error| error.worded(FLAGS))?;
    let mut writer =
        Writer::new(&problem, if output.json { Format::Json } else { Format::Text }, &());
    let result =
        job.list(&cancel, |event| progress.observe(event), |solution| writer.write(solution))?;
    if !writer.finish(&json::count(&result))? {
        return Ok(Exit::Done);
    }
    if !output.json && !output.quiet {
        terminal::note(text::count(&result).trim_end());
    }
    Ok(exit(&result))
}

fn exit(result: &Counted) -> Exit {
    match Exit::after(&result.failures, Some(result.stop)) {
        Exit::Done if result.stop == Stop::Time => Exit::Failed,
        exit => exit,
    }
}
