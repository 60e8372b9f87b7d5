//! `replay`.

use std::path::PathBuf;

use clap::Args;
use magicount::{Agreement, Device, Error, Options, Stop};

use crate::flags::{MachineFlags, OutputFlags, SeedFlags, no_flags};
use crate::progress::Progress;
use crate::{Exit, signals, terminal};

/// Check a saved run by computing its trials again
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount replay order7
  magicount replay order7 --seeds 3,17 --simd scalar")]
pub(crate) struct Replay {
    /// The run directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to compute the trials that were run on a GPU; the CPU is much slower at it [default: gpu]
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<Device>,
    /// Write every hit to this CSV file: its seed, its number and its value
    #[arg(long, value_name = "FILE.csv")]
    trials_out: Option<PathBuf>,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Replay {
    pub fn run(self) -> Result<Exit, Error> {
        let (options, _) = self.seeds.add_to(self.machine.add_to(Options {
            directory: Some(self.directory),
            device: self.device,
            trials_out: self.trials_out,
            ..no_flags()
        }))?;
        let replay = magicount::Replay::from(options);
        let (cancel, mut progress) =
            (signals::cancel_on_signal(), Progress::new(self.output.quiet));
        let replayed = replay.run_with(&cancel, |event| progress.observe(event))?;
        drop(progress);

        terminal::print_result(&replayed, self.output.json, &[])?;
        let mut streams = replayed.streams.iter();
        let any_differs = streams.any(|stream| matches!(stream.agreement, Agreement::Differs(_)));
        Ok(match Exit::after(&replayed.faults, cancel.is_cancelled().then_some(Stop::Cancelled)) {
            Exit::Signalled if !any_differs => Exit::Signalled,
            _ => Exit::passed(replayed.passed()),
        })
    }
}
