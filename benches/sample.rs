//! What a random square costs, in the trials of `lines-v1` that it is drawn from, on one thread.
//!
//! `cargo bench --bench sample`

use std::time::Instant;

use magicount::{Class, Error, Job, Problem, Sample};

fn main() -> Result<(), Error> {
    println!("{:>5}{:>12}{:>20}", "order", "squares/s", "trials for a square");
    for (order, count) in [(6, 10_000), (16, 500), (30, 100)] {
        let start = Instant::now();
        Sample::new(Problem::squares(order, Class::Magic)).seed(1).threads(1).count(count).run()?;
        let time = start.elapsed();
        let outcome = Job::new(order, Class::Magic)
            .sampler_version(1)
            .seeds([1])
            .threads(1)
            .time(time)
            .run()?;
        let summary = outcome.summary();
        let squares = count as f64 / time.as_secs_f64();
        let trials = summary.trials as f64 / summary.cpu_seconds;
        println!("{order:>5}{squares:>12.3e}{:>20.1}", trials / squares);
    }
    Ok(())
}
