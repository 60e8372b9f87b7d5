//! The cost, (relative error)² × seconds, of each method at each SIMD level and on the GPU.
//!
//! `cargo bench --bench cost -- [WORD] [SECONDS]` runs the cases whose name has the word in it.
//! Trials a second say little alone, and cost needs the trials' variance, so this is a plain
//! program and not a timing harness. CPU cases run on one thread.

use std::time::Duration;

use magicount::{Class, Device, Error, Event, Filler, Job, Method, Simd};

/// Trump's range and its neighbours, schedules with early loops and with several draws, and two that
/// the fast filler suits least.
const SCHEDULES: [&str; 8] =
    ["2..14", "2..15", "2..16", "3..15", "5..16", "tuned", "2..18", "2..8,12..16"];

fn cases() -> Result<Vec<(String, Job)>, Error> {
    let mut cases = Vec::new();
    for (name, method, problem) in magicount::benchmarks() {
        let size = problem.class().zip(problem.order());
        let (class, order) = size.expect("the benchmarks are of squares");
        let name = format!("{name} {class} {order}");
        let job = Job::of(problem).method(method);
        match method {
            Method::Lines => {
                for simd in
                    Simd::available().into_iter().filter(|&simd| order == 6 || simd != Simd::Scalar)
                {
                    cases.push((format!("{name} {simd}"), job.clone().simd(simd)));
                }
            }
            Method::Cells(_) => {
                for schedule in SCHEDULES {
                    let job = job.clone().method(Method::Cells(schedule.parse()?));
                    for simd in Simd::available() {
                        cases.push((format!("cells {schedule} {simd}"), job.clone().simd(simd)));
                    }
                    cases.push((format!("cells {schedule} plain"), job.filler(Filler::Plain)));
                }
            }
            _ => cases.push((name, job)),
        }
    }
    for order in 6..=8 {
        cases.push((format!("gpu {order}"), Job::new(order, Class::Magic).device(Device::Gpu)));
    }
    Ok(cases)
}

fn main() -> Result<(), Error> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|a| !a.starts_with("--")).collect();
    let word = arguments.first().map_or("", String::as_str);
    let seconds = arguments.get(1).and_then(|seconds| seconds.parse().ok()).unwrap_or(2.0);
    println!("{:<26}{:>12}{:>20}{:>12}", "case", "trials/s", "relative variance", "cost");
    for (name, job) in cases()?.into_iter().filter(|case| case.0.contains(word)) {
        let job = job.seeds([1]).threads(1).time(Duration::from_secs_f64(seconds));
        let outcome = job.run_with(&Default::default(), |event| {
            if let Event::Warning(warning) = event {
                eprintln!("{name}: {warning}");
            }
        });
        match outcome.as_ref().map(|outcome| outcome.summary()) {
            Ok(summary) => {
                let trials = summary.trials as f64;
                let rate = trials / summary.device_seconds.unwrap_or(summary.cpu_seconds);
                let variance = summary.sampling_error.unwrap_or(f64::NAN).powi(2) * trials;
                let doubt = if summary.is_reliable() { "" } else { "  (too short to be reliable)" };
                println!(
                    "{name:<26}{rate:>12.3e}{variance:>20.3e}{:>12.2e}{doubt}",
                    variance / rate
                );
            }
            Err(error) => println!("{name:<26}{error}"),
        }
    }
    Ok(())
}
