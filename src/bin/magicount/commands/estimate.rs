//! `estimate` and `resume`, which differ only in where the sampler comes from.

use std::path::PathBuf;

use clap::Args;
use magicount::{
    CellSchedule, Device, Error, Job, Method, Options, Outcome, Resumed, SavedTask, Stop, resume,
};

use super::count;
use crate::flags::{
    MACHINE, MachineFlags, MethodName, OutputFlags, ProblemFlags, SaveFlags, SeedFlags, StopFlags,
    no_flags,
};
use crate::progress::watched;
use crate::{Exit, terminal};

/// Estimate the number of squares, or of the solutions of a figure
///
/// The estimate is the mean of many random trials, and comes with its standard error. With no
/// flags this counts the magic squares of order 6 for ten seconds, on every core. A job of ten
/// minutes or more saves itself, and --run DIR saves any job, so that it can be continued.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount estimate
  magicount estimate --order 8 --class semi-magic --precision 0.01%
  magicount estimate --order 7 --class associative
  magicount estimate --order 100
  magicount estimate --mc-cells 2..16 --seed 42 --trials 1e7 --json
  magicount estimate --order 7 --seeds 1..64 --time 2d --run order7")]
pub(crate) struct Estimate {
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    save: SaveFlags,
    /// The method [default: the cheapest unbiased method, or series where none is practical]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<MethodName>,
    /// The cells that Trump's method fills at random: a range within 2..23, a list with numbers of draws such as 2..8,12..15,16x2, or `tuned`; implies --method cells
    #[arg(long, value_name = "SCHEDULE", allow_hyphen_values = true)]
    mc_cells: Option<CellSchedule>,
    #[command(flatten)]
    flags: RunFlags,
}

/// Continue the work in a run directory
///
/// With no flags it does what the unfinished tasks have left, or else repeats the last stopping rule.
/// Seeds that you give are the only ones run, and any stop replaces the whole rule.
/// With --task it does exactly what one task had left, as `magicount status` advises.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount resume order7
  magicount resume order7 --task 5f3a9c0e12b47d68
  magicount resume order7 --precision 1e-5
  magicount resume order7 --seed-file more-seeds.txt")]
pub(crate) struct Resume {
    /// The run directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Do what this task had left, with its own sampler, seeds, filler and stops
    #[arg(long, value_name = "ID", conflicts_with_all = [
        "method", "mc_cells", "device", "filler", "seeding", "trials", "time", "precision",
    ])]
    task: Option<String>,
    /// Continue the saved sampler of this method [default: the last one that was run]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<MethodName>,
    /// Continue the saved sampler with this schedule of random cells
    #[arg(long, value_name = "SCHEDULE", allow_hyphen_values = true)]
    mc_cells: Option<CellSchedule>,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Args)]
struct RunFlags {
    #[command(flatten)]
    stops: StopFlags,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    output: OutputFlags,
    /// Write every hit to this CSV file: its seed, its number and its value
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    trials_out: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
    /// Where the trials run; results from the CPU and a GPU can be pooled
    #[arg(long, value_enum, ignore_case = true, help_heading = MACHINE)]
    device: Option<Device>,
}

impl Estimate {
    pub fn run(self) -> Result<Exit, Error> {
        let method = self.method.map(|name| name.method(self.mc_cells)).transpose()?;
        let method = method.or(self.mc_cells.map(Method::Cells));
        if self.flags.machine.adapter.is_some() && self.flags.device != Some(Device::Gpu) {
            return Err(Error::input("--adapter chooses a GPU: add --device gpu"));
        }

        let lacks_schedule = self.mc_cells.is_none() && matches!(method, Some(Method::Cells(_)));
        let options =
            self.save.add_to(Options { method, lacks_schedule, ..self.problem.options()? });
        let (options, seed_warnings) = self.flags.add_to(options)?;

        let job = Job::from(options);
        let outcome =
            watched(self.flags.output.quiet, |cancel, observe| job.run_with(cancel, observe))?;
        self.flags.show(&outcome, &seed_warnings)
    }
}

impl Resume {
    pub fn run(self) -> Result<Exit, Error> {
        let method = self.method.map(|name| name.method(self.mc_cells)).transpose()?;
        let schedule = self.mc_cells.map(|cells| cells.to_string());
        let (options, seed_warnings) = self.flags.add_to(Options {
            directory: Some(self.directory),
            task: self.task,
            saved_sampler: schedule.or(method.map(|method| method.name().into())),
            method,
            ..no_flags()
        })?;
        let output = &self.flags.output;
        self.flags.warn_of_unused(&options)?;
        let resumed = watched(output.quiet, |cancel, observe| resume(&options, cancel, observe))?;
        let (failures, stop) = match &resumed {
            Resumed::Estimate(outcome) => return self.flags.show(outcome, &seed_warnings),
            Resumed::Count(counted) => return count::show(counted, output),
            Resumed::Compare(comparison) => (comparison.failures(), comparison.stopped_by()),
            Resumed::Shares(shares) => {
                shares.means().warnings().for_each(terminal::warn);
                (shares.means().failures(), shares.means().stopped_by())
            }
        };
        terminal::print_result(&resumed, output.json, &seed_warnings)?;
        Ok(Exit::after(failures, Some(stop)))
    }
}

impl RunFlags {
    /// The options with these flags, and the warnings about the seeds.
    fn add_to(&self, options: Options) -> Result<(Options, Vec<String>), Error> {
        let (device, trials_out) = (self.device, self.trials_out.clone());
        let options = self.stops.add_to(self.machine.add_to(options));
        self.seeds.add_to(Options { device, trials_out, ..options })
    }

    /// Warns of the flags that belong to an estimate, if another job goes on.
    fn warn_of_unused(&self, options: &Options) -> Result<(), Error> {
        let flags = [
            ("--trials-out", self.trials_out.is_some()),
            ("--device", self.device.is_some()),
            ("--adapter", self.machine.adapter.is_some()),
            ("--filler", self.machine.filler.is_some()),
        ];
        for (flag, _) in flags.iter().filter(|(_, is_given)| *is_given) {
            let job = match SavedTask::of(options.clone())? {
                SavedTask::Estimate(_) => break,
                SavedTask::Count(_) => "an exact count",
                SavedTask::Compare(_) => "a comparison",
                SavedTask::Shares(_) => "shares",
            };
            terminal::warn(format!("{flag} has no effect on {job}"));
        }
        Ok(())
    }

    fn show(&self, outcome: &Outcome, seed_warnings: &[String]) -> Result<Exit, Error> {
        let printed = terminal::print_result(outcome, self.output.json, seed_warnings);
        let is_talkative = !self.output.json && !self.output.quiet && !outcome.summary().is_exact();
        if is_talkative
            && outcome.stopped_by() != Stop::Cancelled
            && count::is_quick(outcome.findings().problem())
        {
            terminal::note("`magicount count` gives the exact count in under a second.");
        }
        outcome.findings().warnings().for_each(terminal::warn);
        if outcome.stopped_by() == Stop::Cancelled && !self.output.quiet {
            terminal::advise_resuming(outcome.directory.as_deref());
        }
        let exit = Exit::after(outcome.failures(), Some(outcome.stopped_by()));
        printed.map(|()| exit)
    }
}
