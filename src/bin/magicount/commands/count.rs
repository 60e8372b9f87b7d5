//! `count`.

use std::time::Duration;

use clap::Args;
use magicount::{Class, CountProgress, Counted, Error, Options, Problem, Shard, Simd, Stop, parse};

use crate::flags::{MACHINE, OutputFlags, ProblemFlags, SaveFlags, ThreadFlag};
use crate::progress::{Progress, watched};
use crate::solutions::{Format, Writer};
use crate::{Exit, signals, terminal};

/// Count squares, or the solutions of a figure, exactly
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount count --order 4
  magicount count --order 5 --class ultramagic --list
  magicount count --order 5 --shard 0/4 --run order5
  magicount count --figure hexagon.toml
  magicount count --order 7 --class ultramagic --run ultramagic7")]
pub(crate) struct Count {
    #[command(flatten)]
    problem: ProblemFlags,
    /// Print the solutions: one of each square's eight images, or all of a figure's
    #[arg(long, conflicts_with = "run")]
    list: bool,
    /// Count only shard I of N, numbered from 0; `report` adds up the saved shards
    #[arg(long, value_name = "I/N", conflicts_with = "list", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// Give up after this long, with exit code 1
    #[arg(long, value_name = "D", value_parser = parse::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Which vector instructions to use; the totals are the same with all
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = MACHINE)]
    simd: Simd,
}

impl Count {
    pub fn run(self) -> Result<Exit, Error> {
        let options = Options {
            shard: self.shard,
            time: self.time,
            threads: self.threads.threads,
            simd: self.simd,
            ..self.save.add_to(self.problem.options()?)
        };
        if self.list {
            list(&options.named_problem(), options.into(), &self.output)
        } else {
            let job = magicount::Count::from(options);
            show(
                &watched(self.output.quiet, |cancel, observe| job.run_with(cancel, observe))?,
                &self.output,
            )
        }
    }
}

pub(super) fn show(result: &Counted, output: &OutputFlags) -> Result<Exit, Error> {
    terminal::print_result(result, output.json, &[])?;
    let has_parts_left = result.progress.is_some_and(|progress| !progress.is_finished())
        && result.stopped_by() != Stop::Trials;
    if has_parts_left && result.failures().is_empty() && !output.quiet {
        terminal::advise_resuming(result.directory.as_deref());
    }
    Ok(exit(result))
}

fn list(problem: &Problem, job: magicount::Count, output: &OutputFlags) -> Result<Exit, Error> {
    let mut writer =
        Writer::new(problem, if output.json { Format::Json } else { Format::Text }, &());
    let result = Progress::new(output.quiet).until_first_solution(
        |solution| writer.write(solution),
        |observe, take| job.list(&signals::cancel_on_signal(), observe, take),
    )?;
    if !writer.finish(&result)? {
        return Ok(Exit::Done);
    }
    if !output.json && !output.quiet {
        terminal::note(result.to_string().trim_end());
    }
    Ok(exit(&result))
}

fn exit(result: &Counted) -> Exit {
    match Exit::after(result.failures(), Some(result.stopped_by())) {
        Exit::Done if result.stopped_by() == Stop::Time => Exit::Failed,
        exit => exit,
    }
}

/// Whether a count would take under a CPU second. For a figure it is begun, to see how it goes.
pub(super) fn is_quick(problem: &Problem) -> bool {
    const TRY_FOR: Duration = Duration::from_millis(150);
    match problem.order().zip(problem.class()) {
        Some((order, Class::Magic | Class::SemiMagic)) => order <= 4,
        Some((order, _)) => order <= 5,
        None => magicount::Count::new(problem.clone()).threads(1).time(TRY_FOR).run().is_ok_and(
            |tried| {
                let predicted = tried.progress.and_then(CountProgress::predicted_cpu_seconds);
                tried.count().is_some() || predicted.is_some_and(|seconds| seconds < 1.0)
            },
        ),
    }
}
