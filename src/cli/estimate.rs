//! `estimate` and `resume`, which differ only in where the sampler comes from.

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};

use super::flags::{MachineFlags, OutputFlags, SeedFlags, StopFlags};
use super::progress::Progress;
use super::{Exit, signals, terminal};
use crate::input::quantities;
use crate::output::{json, text};
use crate::samplers::{Problem, Spec};
use crate::store::Store;
use crate::{CellRange, Class, Device, Error, Job, Method, Stop};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
    /// A whole line at a time: any order, and by far the cheaper
    Lines,
    /// Walter Trump's backtracking with random cells: order 6
    Cells,
}

/// Estimate the number of squares
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount estimate
  magicount estimate --order 8 --class semi-magic --precision 0.01%
  magicount estimate --mc-cells 2..16 --seed 42 --trials 1e7 --json
  magicount estimate --order 7 --seeds 1..64 --time 2d --run order7")]
pub(super) struct Estimate {
    /// Order of the squares, 3 to 30 [default: the directory's, or 6]
    #[arg(long, value_name = "N", value_parser = quantities::order, allow_negative_numbers = true)]
    order: Option<usize>,
    /// Which lines have the magic sum [default: the directory's, or magic]
    #[arg(long, value_enum, ignore_case = true)]
    class: Option<Class>,
    /// How to sample [default: lines]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<MethodName>,
    /// The free cells that are random, within 2..23; implies --method cells
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    mc_cells: Option<CellRange>,
    /// Keep the run in this directory, and go on from what is there
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    #[command(flatten)]
    flags: RunFlags,
}

/// Go on with a kept run, with its last sampler and its last stops
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount resume order7
  magicount resume order7 --precision 1e-5
  magicount resume order7 --seed-file more-seeds.txt")]
pub(super) struct Resume {
    /// The run directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Args)]
struct RunFlags {
    /// What runs the trials; a GPU is a sampler of its own
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<Device>,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    stops: StopFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Estimate {
    pub fn run(self) -> Result<Exit, Error> {
        let method = match (self.method, self.mc_cells) {
            (Some(MethodName::Lines), Some(_)) => {
                return Err(Error::Input(
                    "--mc-cells belongs to --method cells: drop it or --method lines".into(),
                ));
            }
            (Some(MethodName::Cells), range) | (None, range @ Some(_)) => {
                Method::Cells(range.unwrap_or_default())
            }
            (_, None) => Method::Lines,
        };
        self.flags.run(|| {
            let store = Store::for_job(self.run.as_deref())?;
            let usual = store.problem.unwrap_or(Problem::MAGIC_6);
            let problem = Problem {
                order: self.order.unwrap_or(usual.order),
                class: self.class.unwrap_or(usual.class),
            };
            Ok((store, Spec { problem, method, device: Device::Cpu }))
        })
    }
}

impl Resume {
    pub fn run(self) -> Result<Exit, Error> {
        self.flags.run(|| {
            let store = Store::open_existing(&self.directory)?;
            let Some(job) = store.last_job() else {
                return Err(store
                    .faults()
                    .next()
                    .expect("a run with no sound file has a damaged one"));
            };
            let spec = job.sampler.successor().ok_or_else(|| {
                Error::Input(format!(
                    "this release has no sampler like {}: install a newer one",
                    job.sampler
                ))
            })?;
            Ok((store, spec))
        })
    }
}

impl RunFlags {
    fn run(self, open: impl FnOnce() -> Result<(Store, Spec), Error>) -> Result<Exit, Error> {
        // Until standard input has been read, a signal should just end the program.
        let (seeds, seed_warnings) = self.seeds.read()?;
        let (began, cancel) = (Instant::now(), signals::cancel_on_signal());
        let (mut store, spec) = open()?;
        let spec = Spec { device: self.device.unwrap_or(spec.device), ..spec };
        let job = Job {
            spec,
            machine: self.machine.into(),
            seeds,
            stops: self.stops.into(),
            directory: None,
        };
        if job.machine.adapter.is_some() && spec.device == Device::Cpu {
            return Err(Error::Input("--adapter chooses a GPU: add --device gpu".into()));
        }

        let mut progress = Progress::new(self.output.quiet);
        let mut outcome =
            job.run_in(&mut store, began, &cancel, &mut |event| progress.observe(event))?;
        drop(progress);
        outcome.early_warnings.splice(..0, seed_warnings);
        let printed = if self.output.json {
            terminal::print_json(&json::estimate(&outcome))
        } else {
            terminal::print(text::estimate(&outcome))
        };
        outcome.findings.warnings.iter().for_each(terminal::warn);
        if outcome.stop == Stop::Cancelled && store.is_on_disk() && !self.output.quiet {
            terminal::note("The work is saved. The same command goes on from here.");
        }
        let exit = Exit::after(&outcome.failures, Some(outcome.stop));
        printed.map(|()| exit)
    }
}
