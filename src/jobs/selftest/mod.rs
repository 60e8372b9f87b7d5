//! Checks an installed binary on its own processor or GPU.

mod counts;
mod pinned;

use serde::Serialize;

use super::Options;
use crate::engine::allowed_threads;
use crate::figure::Problem;
use crate::methods::sampler::{Device, Sampler, tally_of};
use crate::methods::{Machine, Method, Spec, TABLE};
use crate::results::Published;
use crate::stats::Summary;
use crate::text::short_hash;
use crate::text::words::percent;
use crate::{Cancel, Error};
use pinned::digits;

const SEED: u64 = 1;

/// The largest z that passes. The seed is fixed, so a sound machine always gets the same z.
const MAX_Z: f64 = 4.0;

/// One check.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// Whether it holds.
    pub passed: bool,
    /// What was found.
    pub detail: String,
}

/// Runs every check on the device and the adapter of these options, and tells `observe` of each.
pub fn run(options: &Options, observe: &mut dyn FnMut(Check)) -> Result<(), Error> {
    let (device, machine) = (options.device.unwrap_or_default(), &options.machine());
    let checked = match device {
        Device::Cpu => run_on_cpu(machine, observe),
        #[cfg(feature = "gpu")]
        Device::Gpu => run_on_gpu(machine, observe),
        #[cfg(not(feature = "gpu"))]
        Device::Gpu => Spec::new(Problem::MAGIC_6, Method::Lines, device)
            .sampler(machine, &Cancel::new())
            .map(drop),
    };
    checked.map_err(|error| error.worded(options.vocabulary))
}

fn run_on_cpu(machine: &Machine, observe: &mut dyn FnMut(Check)) -> Result<(), Error> {
    let threads = allowed_threads(machine.threads)?;
    let digest = |specs: &[(Spec, u64)], machine: &Machine| {
        let all = specs.iter().map(|(spec, trials)| digits(spec, *trials, machine));
        Ok::<_, Error>(short_hash(all.collect::<Result<Vec<_>, _>>()?.concat()))
    };

    for check in TABLE.iter().flat_map(|entry| (entry.oracle_checks)()) {
        let plain = digest(&check.trials, &check.plain)?;
        for (name, machine) in check.fast {
            observe(same(name, &digest(&check.trials, &machine)?, &plain));
        }
    }
    pinned::check(Device::Cpu, machine, observe)?;
    counts::check(observe)?;
    for (spec, trials) in TABLE.iter().flat_map(|entry| (entry.exact_checks)()) {
        let sampler = spec.sampler(machine, &Cancel::new())?;
        observe(agrees_with_exact_count(&spec, &*sampler, trials, threads)?);
    }
    Ok(())
}

#[cfg(feature = "gpu")]
fn run_on_gpu(machine: &Machine, observe: &mut dyn FnMut(Check)) -> Result<(), Error> {
    use crate::figure::Class;
    use crate::methods::lines::Target;
    use crate::methods::lines::gpu::GpuSampler;
    use crate::methods::lines::plan::tuning::MAX_BYTE_ORDER;

    const COMPARED: u64 = 16;
    let classes =
        |order| [Class::Magic, Class::SemiMagic].map(|class| Problem::squares(order, class));
    for problem in (3..=MAX_BYTE_ORDER).flat_map(classes) {
        let target = Target::of(&problem)?;
        let spec = Spec::new(problem, Method::Lines, Device::Gpu);
        let sampler = GpuSampler::new(
            spec.name().to_string(),
            target,
            machine.adapter.as_deref(),
            &Cancel::new(),
        )?;
        let adapter = sampler.adapter().unwrap_or_default();
        let threads = sampler.threads(1);
        // These straddle the carry into the high word of the trial's number.
        let difference =
            sampler.first_difference(SEED, (1 << 32) - COMPARED / 2..(1 << 32) + COMPARED / 2)?;
        observe(Check {
            name: format!("{} equals its oracle", spec.name()),
            passed: difference.is_none(),
            detail: match difference {
                Some(trial) => format!("trial {trial} differs on {adapter}"),
                None => format!("{COMPARED} trials on {adapter}"),
            },
        });
        if target.order == 6 {
            let trials = if sampler.is_software() { 500 } else { 200_000 };
            observe(agrees_with_exact_count(&spec, &sampler, trials, threads)?);
        }
    }
    pinned::check(Device::Gpu, machine, observe)
}

fn same(name: String, found: &str, expected: &str) -> Check {
    let passed = found == expected;
    let detail =
        if passed { format!("digest {found}") } else { format!("digest {found}, not {expected}") };
    Check { name, passed, detail }
}

fn agrees_with_exact_count(
    spec: &Spec,
    sampler: &dyn Sampler,
    trials: u64,
    threads: usize,
) -> Result<Check, Error> {
    let summary = Summary::new(&tally_of(sampler, SEED, trials, threads)?, spec.calibration());
    let z = Published::of(&spec.problem).and_then(|exact| exact.z(&summary));
    Ok(Check {
        name: format!("{} agrees with the exact count", spec.name()),
        passed: z.is_some_and(|z| z.abs() < MAX_Z),
        detail: match z.zip(summary.relative_error()) {
            Some((z, error)) => format!("z = {z:+.2} at an error of {}", percent(error)),
            None => "there is no estimate".into(),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::lines::{LineSampler, Populations, Target};
    use crate::methods::sampler::Simd;

    #[test]
    #[ignore = "takes 10 CPU seconds"]
    fn a_planted_bias_of_one_percent_fails_the_statistical_check_alone() {
        let checks = (Method::Lines.entry().exact_checks)();
        for (spec, trials) in checks {
            for (bias, passes) in [(1.0, true), (1.01, false), (0.99, false)] {
                let simd = Simd::Auto.resolve().unwrap();
                let sampler = LineSampler::new(
                    spec.name().to_string(),
                    Target::of(&spec.problem).unwrap(),
                    Populations::Large,
                    simd,
                )
                .biased(bias);
                let check = agrees_with_exact_count(&spec, &sampler, trials, 2).unwrap();
                assert_eq!(check.passed, passes, "{check:?} with a factor of {bias}");
            }
        }
    }
}
