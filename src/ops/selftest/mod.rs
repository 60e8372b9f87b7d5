//! Checks an installed binary on its own processor or GPU.

mod pinned;

use serde::Serialize;

use crate::figure::{Class, Problem};
use crate::methods::{CellSchedule, Filler, Machine, Method, Spec, lines};
use crate::ops::Published;
use crate::run::{allowed_threads, tally_of};
use crate::sampler::{Device, Sampler, Simd};
use crate::stats::Summary;
use crate::text::short_hash;
use crate::text::words::percent;
use crate::{Cancel, RawError};
use pinned::digits;

const SEED: u64 = 1;

/// The largest z that passes. The seed is fixed, so a sound machine always gets the same z.
const MAX_Z: f64 = 4.0;

#[derive(Debug, Serialize)]
pub(crate) struct Check {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

fn problems(orders: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Problem> {
    let classes =
        |order| [Class::Magic, Class::SemiMagic].map(|class| Problem::squares(order, class));
    orders.into_iter().flat_map(classes)
}

fn lines(problem: Problem, version: u32) -> Spec {
    Spec { problem, method: Method::Lines, device: Device::Cpu, version }
}

fn cells(schedule: CellSchedule) -> Spec {
    Spec::new(Problem::MAGIC_6, Method::Cells(schedule), Device::Cpu)
}

/// Runs every check, and tells `observe` of each.
pub(crate) fn run(
    device: Device,
    adapter: Option<String>,
    observe: &mut dyn FnMut(Check),
) -> Result<(), RawError> {
    let machine = &Machine { adapter, ..Machine::default() };
    match device {
        Device::Cpu => run_on_cpu(machine, observe),
        #[cfg(feature = "gpu")]
        Device::Gpu => run_on_gpu(machine, observe),
        #[cfg(not(feature = "gpu"))]
        Device::Gpu => Spec::new(Problem::MAGIC_6, Method::Lines, device)
            .sampler(machine, &Cancel::new())
            .map(drop),
    }
}

fn run_on_cpu(machine: &Machine, observe: &mut dyn FnMut(Check)) -> Result<(), RawError> {
    let threads = allowed_threads(machine.threads)?;
    let digest = |specs: &[(Spec, u64)], machine: &Machine| {
        let all = specs.iter().map(|(spec, trials)| digits(spec, *trials, machine));
        Ok::<_, RawError>(short_hash(all.collect::<Result<Vec<_>, _>>()?.concat()))
    };

    for version in lines::VERSIONS {
        let problems = problems([3, 4, 5, 6, 7, 8, 9, 11, 12]);
        let sample: Vec<_> = problems.map(|problem| (lines(problem, version), 4)).collect();
        let oracle = digest(&sample, &Machine { simd: Simd::Scalar, ..machine.clone() })?;
        for simd in Simd::available().into_iter().filter(|&simd| simd != Simd::Scalar) {
            let digits = digest(&sample, &Machine { simd, ..machine.clone() })?;
            let name = format!("{simd} equals the scalar oracle in lines-v{version}");
            observe(same(name, &digits, &oracle));
        }
    }
    let sample =
        [15, 16, 17, 18].map(|last| (cells(CellSchedule::range(2, last)), 1 << (2 * last - 18)));
    let sample = [&sample[..], &[(cells(CellSchedule::TUNED), 8)]].concat();
    let [fast, plain] = [Filler::Fast, Filler::Plain]
        .map(|filler| digest(&sample, &Machine { filler: Some(filler), ..machine.clone() }));
    observe(same("the fast filler equals the plain one".into(), &fast?, &plain?));

    let search =
        |order, class| Spec::new(Problem::squares(order, class), Method::Search, Device::Cpu);
    let sample = [search(6, Class::Magic), search(9, Class::Associative)].map(|spec| (spec, 8));
    let [fast, plain] = [machine.simd, Simd::Scalar]
        .map(|simd| digest(&sample, &Machine { simd, ..machine.clone() }));
    observe(same("the search on bit sets equals the plain one".into(), &fast?, &plain?));

    pinned::check(Device::Cpu, machine, observe)?;

    let exact = lines::VERSIONS.flat_map(|version| {
        problems(3..=6)
            .map(move |problem| (lines(problem.clone(), version), exact_trials(&problem)))
    });
    for (spec, trials) in exact
        .chain([(cells(CellSchedule::default()), 4_000_000), (search(7, Class::Associative), 5000)])
    {
        observe(agrees_with_exact_count(
            &spec,
            spec.sampler(machine, &Cancel::new())?.as_ref(),
            trials,
            threads,
        )?);
    }
    Ok(())
}

/// Enough for a standard error near 0.1%, so that a bias of 1% stands out.
fn exact_trials(problem: &Problem) -> u64 {
    match problem.as_squares() {
        Some((4 | 5, Class::Magic)) => 50_000,
        Some((6, _)) => 8000,
        _ => 20_000,
    }
}

#[cfg(feature = "gpu")]
fn run_on_gpu(machine: &Machine, observe: &mut dyn FnMut(Check)) -> Result<(), RawError> {
    const COMPARED: u64 = 16;
    for problem in problems(3..=crate::methods::lines::plan::tuning::MAX_BYTE_ORDER) {
        let target = crate::methods::lines::Target::of(&problem)?;
        let spec = Spec::new(problem, Method::Lines, Device::Gpu);
        let sampler = crate::methods::lines::gpu::GpuSampler::new(
            spec.name().to_string(),
            target,
            machine.adapter.as_deref(),
        )?;
        let (adapter, threads) = (sampler.adapter().unwrap_or_default(), sampler.threads(1));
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
) -> Result<Check, RawError> {
    let summary =
        Summary::new(&tally_of(sampler, SEED, trials, threads)?, spec.origin().calibration());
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
    use crate::methods::lines::{LineSampler, Target};

    #[test]
    #[ignore = "takes 10 CPU seconds"]
    fn a_planted_bias_of_one_percent_fails_the_statistical_check_alone() {
        for problem in problems(3..=6) {
            for (bias, passes) in [(1.0, true), (1.01, false), (0.99, false)] {
                let spec = lines(problem.clone(), *lines::VERSIONS.end());
                let simd = Simd::Auto.resolve().unwrap();
                let sampler = LineSampler::new(
                    spec.name().to_string(),
                    Target::of(&problem).unwrap(),
                    spec.version,
                    simd,
                )
                .biased(bias);
                let check =
                    agrees_with_exact_count(&spec, &sampler, exact_trials(&problem), 2).unwrap();
                assert_eq!(check.passed, passes, "{check:?} with a factor of {bias}");
            }
        }
    }
}
