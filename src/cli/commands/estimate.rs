//! `estimate` and `resume`, which differ only in where the sampler comes from.

use std::path::{Path, PathBuf};

use clap::Args;
use same_file::{Handle, is_same_file};

use super::{compare, count, shares};
use crate::Error;
use crate::cli::flags::{
    MACHINE, MachineFlags, MethodName, OutputFlags, ProblemFlags, SeedFlags, SetIf, StopFlags,
};
use crate::cli::progress::Progress;
use crate::cli::vocabulary::FLAGS;
use crate::cli::{Exit, signals, terminal};
use crate::methods::{CellSchedule, Method};
use crate::ops::{Compare, Count, Job, Mean, SavedTask};
use crate::run::Stop;
use crate::sampler::Device;

/// Estimate the number of squares, or of the solutions of a figure
///
/// The estimate is the mean of many random trials, and comes with its standard error. With no
/// flags this counts the magic squares of order 6 for ten seconds, on every core. Add --run DIR to
/// save the work, so that the same command continues it later.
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
    /// Save the run in this directory, and continue any run that is there
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The method [default: the cheapest unbiased method, or series where none is practical]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<MethodName>,
    /// The cells that Trump's method fills at random: a range within 2..23, a list with numbers of draws such as 2..8,12..15,16x2, or `tuned`; implies --method cells
    #[arg(long, value_name = "SCHEDULE", allow_hyphen_values = true)]
    mc_cells: Option<CellSchedule>,
    #[command(flatten)]
    flags: RunFlags,
}

/// Continue a saved estimate, count or run of shares
///
/// With no flags it uses the method, the seeds and the stopping rule that were last used in the
/// directory. Seeds that you give are the only ones run, and any stop replaces the whole rule.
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
        self.flags.spare_input(self.problem.figure.as_deref())?;
        let job = self.problem.job()?.set_if(method, Job::method);
        self.flags.run(job.set_if(self.run.as_ref(), Job::directory), self.run.is_some())
    }
}

impl Resume {
    pub fn run(self) -> Result<Exit, Error> {
        if let Some(id) = &self.task {
            return match SavedTask::read_with(&self.directory, id, FLAGS)? {
                SavedTask::Estimate(job) => self.flags.run(job, true),
                SavedTask::Count(count) => self.flags.count(count),
                SavedTask::Compare(comparison) => self.flags.compare(comparison),
                SavedTask::Shares(shares) => self.flags.shares(shares),
            };
        }
        let RunFlags { seeds, stops, .. } = &self.flags;
        let method = self.method.map(|name| name.method(self.mc_cells)).transpose()?;
        let sampler = self
            .mc_cells
            .map(|cells| cells.to_string())
            .or(method.map(|method| method.name().into()));
        let suits_a_count = sampler.is_none()
            && !seeds.are_given()
            && stops.trials.is_none()
            && stops.precision.is_none();
        if suits_a_count && Count::was_last_in(&self.directory) {
            return self.flags.count(Count::resume(self.directory));
        }
        if let Some(shares) = SavedTask::only_shares_in(&self.directory) {
            return self.flags.shares(shares.set_if(method, Mean::method));
        }
        self.flags.run(Job::resume(self.directory).set_if(sampler, Job::saved_sampler), true)
    }
}

impl RunFlags {
    /// Refuses to write the hits over a file that the command reads. `-` is standard input.
    fn spare_input(&self, input: Option<&Path>) -> Result<(), Error> {
        let hits = self.trials_out.as_deref().filter(|path| path.is_file());
        let Some((input, hits)) = input.zip(hits) else { return Ok(()) };
        let is_same = if input == Path::new("-") {
            Handle::stdin().and_then(|stdin| Ok(stdin == Handle::from_path(hits)?))
        } else {
            Ok(input.is_file() && is_same_file(input, hits).unwrap_or(false))
        };
        if is_same.unwrap_or(false) {
            let hits = hits.display();
            return Err(Error::input(format!(
                "--trials-out would overwrite {hits}, which this command reads: name another file"
            )));
        }
        Ok(())
    }

    /// Warns of the flags that were given and belong to an estimate.
    fn warn_of_unused(&self, job: &str) {
        let flags = [
            ("--trials-out", self.trials_out.is_some()),
            ("--device", self.device.is_some()),
            ("--adapter", self.machine.adapter.is_some()),
            ("--filler", self.machine.filler.is_some()),
        ];
        for (flag, _) in flags.iter().filter(|(_, is_given)| *is_given) {
            terminal::warn(format!("{flag} has no effect on {job}"));
        }
    }

    fn count(self, job: Count) -> Result<Exit, Error> {
        self.warn_of_unused("an exact count");
        let job = job
            .simd(self.machine.simd)
            .set_if(self.machine.threads.threads, Count::threads)
            .set_if(self.stops.time, Count::time);
        count::count(job, true, &self.output)
    }

    fn compare(self, job: Compare) -> Result<Exit, Error> {
        self.warn_of_unused("a comparison");
        let job = job.set_if(self.machine.threads.threads, Compare::threads);
        let comparison = compare::measure(&job, self.output.quiet)?;
        if self.output.json {
            terminal::print_json(&comparison)
        } else {
            terminal::print(&comparison)
        }?;
        Ok(Exit::after(comparison.failures(), Some(comparison.stopped_by())))
    }

    fn shares(self, mean: Mean) -> Result<Exit, Error> {
        self.warn_of_unused("shares");
        let (seeds, seed_warnings) = self.seeds.read()?;
        let mean = mean
            .vocabulary(FLAGS)
            .set_if(Some(seeds).filter(|seeds| !seeds.is_empty()), Mean::seeds)
            .simd(self.machine.simd)
            .set_if(self.machine.threads.threads, Mean::threads);
        let shares = shares::measure(mean, &self.stops, self.output.quiet)?;
        if self.output.json {
            terminal::print_json_with(&shares, &seed_warnings)
        } else {
            terminal::print(&shares)
        }?;
        Ok(Exit::after(shares.means().failures(), Some(shares.means().stopped_by())))
    }

    fn run(self, job: Job, is_saved: bool) -> Result<Exit, Error> {
        self.spare_input(self.seeds.seed_file.as_deref())?;
        // Until standard input has been read, a signal should just end the program.
        let (seeds, seed_warnings) = self.seeds.read()?;
        let cancel = signals::cancel_on_signal();
        let job = job
            .vocabulary(FLAGS)
            .set_if(Some(seeds).filter(|seeds| !seeds.is_empty()), Job::seeds)
            .set_if(self.device, Job::device)
            .set_if(self.trials_out, Job::trials_out)
            .set_if(self.stops.trials, Job::trials)
            .set_if(self.stops.time, Job::time)
            .set_if(self.stops.precision, Job::precision)
            .set_if(self.machine.threads.threads, Job::threads)
            .set_if(self.machine.adapter, Job::adapter)
            .simd(self.machine.simd)
            .set_if(self.machine.filler, Job::filler);

        let mut progress = Progress::new(self.output.quiet);
        let outcome = job.run_with(&cancel, |event| progress.observe(event))?;
        drop(progress);
        let printed = if self.output.json {
            terminal::print_json_with(&outcome, &seed_warnings)
        } else {
            terminal::print(&outcome)
        };
        let is_talkative = !self.output.json && !self.output.quiet && !outcome.summary().is_exact();
        if is_talkative && Count::is_quick(outcome.findings().problem(), &cancel) {
            terminal::note("`magicount count` gives the exact count in under a second.");
        }
        outcome.findings().warnings().for_each(terminal::warn);
        if outcome.stopped_by() == Stop::Cancelled && is_saved && !self.output.quiet {
            terminal::note("The work is saved. Run the same command again to continue.");
        }
        let exit = Exit::after(outcome.failures(), Some(outcome.stopped_by()));
        printed.map(|()| exit)
    }
}
