//! A digest of what each released sampler draws. If one changes, so must that sampler's version.

use super::{Check, SEED};
use crate::engine::allowed_threads;
use crate::figure::Problem;
use crate::methods::sampler::{Device, tally_of};
use crate::methods::{Machine, Spec};
use crate::text::short_hash;
use crate::{Cancel, Error};

struct Pin {
    spec: Spec,
    trials: u64,
    digest: &'static str,
}

fn pins() -> impl Iterator<Item = Pin> {
    let read = |line: &'static str| {
        let [problem, name, trials, digest] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let spec = Spec::parse(name, &Problem::from_key(problem, None)?)?;
        Some(Pin { spec, trials: trials.parse().ok()?, digest })
    };
    let lines = include_str!("pinned.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(move |line| read(line).unwrap_or_else(|| panic!("`{line}` pins no sampler")))
}

/// The size of a sampler's blocks, and the exact sums of four powers of its first trials.
pub(super) fn digits(spec: &Spec, trials: u64, machine: &Machine) -> Result<Vec<u8>, Error> {
    let sampler = spec.sampler(machine, &Cancel::new())?;
    let mut bytes = Vec::new();
    // A GPU's blocks adapt to its speed, and change no digit.
    if spec.device == Device::Cpu {
        bytes.extend(sampler.block_size().to_le_bytes());
    }
    if trials > 0 {
        let threads = sampler.threads(allowed_threads(machine.threads)?);
        let tally = tally_of(sampler.as_ref(), SEED, trials, threads)?.tally;
        bytes.extend(serde_json::to_vec(&tally).expect("a tally is plain data"));
    }
    Ok(bytes)
}

/// One check for each method, which names the samplers that have changed.
pub(super) fn check(
    device: Device,
    machine: &Machine,
    observe: &mut dyn FnMut(Check),
) -> Result<(), Error> {
    let pins: Vec<Pin> = pins().filter(|pin| pin.spec.device == device).collect();
    for family in pins.chunk_by(|a, b| a.spec.family() == b.spec.family()) {
        let mut all = Vec::new();
        let mut changes = Vec::new();
        for pin in family {
            let bytes = digits(&pin.spec, pin.trials, machine)?;
            let found = short_hash(&bytes);
            if found != pin.digest {
                changes.push(format!("{} has digest {found}, not {}", pin.spec.name(), pin.digest));
            }
            all.extend(bytes);
        }
        let passed = changes.is_empty();
        observe(Check {
            name: format!("{} draws its pinned digits", family[0].spec.family()),
            passed,
            detail: if passed {
                format!("digest {}", short_hash(&all))
            } else {
                changes.join("; ")
            },
        });
    }
    Ok(())
}
