//! `replay`.

use std::path::PathBuf;

use clap::Args;
use comfy_table::CellAlignment;
use serde_json::json;

use super::flags::{MachineFlags, OutputFlags, SeedFlags};
use super::progress::Progress;
use super::{Exit, signals, terminal};
use crate::output::text::table;
use crate::run::replay::{Replayed, Verdict, replay};
use crate::store::Store;
use crate::words::{counted, grouped};
use crate::{Device, Error, Stop};

/// Recompute the recorded trials of a run, and compare the digits
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount replay order7
  magicount replay order7 --seeds 3,17 --simd scalar")]
pub(super) struct Replay {
    /// The run directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to recompute a GPU's streams; on the CPU their slow oracle does it [default: gpu]
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<Device>,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output: OutputFlags,
}

fn status(stream: &Replayed) -> (&'static str, String) {
    match &stream.verdict {
        Verdict::Same => ("same", "the same digits".into()),
        Verdict::Differs(trials) => {
            ("differs", format!("DIFFERS within the first {} trials", grouped(*trials)))
        }
        Verdict::Retired(version) => (
            "retired",
            format!("a retired sampler: install magicount {} to replay it", version.escape_debug()),
        ),
        Verdict::Interrupted => ("interrupted", "not finished".into()),
    }
}

impl Replay {
    pub fn run(self) -> Result<Exit, Error> {
        let (seeds, _) = self.seeds.read()?;
        let store = Store::open_existing(&self.directory)?;
        let ledger = &store.ledger;
        let is_recorded =
            |seed: u64| ledger.samplers().any(|sampler| ledger.head(sampler, seed).is_some());
        if let Some(seed) = seeds.iter().find(|&&seed| !is_recorded(seed)) {
            return Err(Error::Input(format!(
                "{} has no record of seed {seed}: `magicount report --csv` lists its seeds",
                self.directory.display()
            )));
        }
        let (cancel, mut progress) =
            (signals::cancel_on_signal(), Progress::new(self.output.quiet));
        let machine = crate::samplers::Machine {
            emulate_gpu: self.device == Some(Device::Cpu),
            ..self.machine.into()
        };
        let streams =
            replay(ledger, &seeds, &machine, &cancel, &mut |event| progress.observe(event))?;
        drop(progress);

        let faults: Vec<Error> = store.faults().collect();
        let same = streams.iter().filter(|stream| stream.verdict == Verdict::Same).count();
        let passed = same == streams.len() && faults.is_empty();
        if self.output.json {
            let streams = streams.iter().map(|stream| {
                let (status, detail) = status(stream);
                json!({
                    "sampler": stream.sampler,
                    "seed": stream.seed.to_string(),
                    "trials": stream.trials,
                    "passed": stream.verdict == Verdict::Same,
                    "status": status,
                    "detail": detail,
                })
            });
            terminal::print_json(
                &json!({"passed": passed, "streams": streams.collect::<Vec<_>>()}),
            )?;
        } else {
            let rows = streams.iter().map(|stream| {
                let (seed, trials) =
                    (format!("seed {}", stream.seed), format!("{} trials", grouped(stream.trials)));
                vec![stream.sampler.to_string(), seed, trials, status(stream).1]
            });
            let (rows, all) = (table(rows, CellAlignment::Left), counted(streams.len(), "stream"));
            terminal::print(format_args!(
                "{rows}\n{} of {all} replayed to the same digits.\n",
                grouped(same as u64)
            ))?;
        }
        let any_differs =
            streams.iter().any(|stream| matches!(stream.verdict, Verdict::Differs(_)));
        Ok(match Exit::after(&faults, cancel.is_cancelled().then_some(Stop::Cancelled)) {
            Exit::Signalled if !any_differs => Exit::Signalled,
            _ => Exit::passed(passed),
        })
    }
}
