//! Runs an estimate with a progress callback, and cancels it from there after two seconds.

use std::time::Duration;

use magicount::{Cancel, Class, Error, Event, Job};

fn main() -> Result<(), Error> {
    let cancel = Cancel::new();
    let job = Job::new(7, Class::Magic).seeds([42]).time(Duration::from_secs(300));
    let outcome = job.run_with(&cancel, |event| match event {
        Event::Progress { summary, elapsed, .. } => {
            eprint!("\r{:>10} trials after {:.1} s", summary.trials, elapsed.as_secs_f64());
            if elapsed > Duration::from_secs(2) {
                cancel.cancel();
            }
        }
        Event::Warning(warning) => eprintln!("{warning}"),
        _ => {}
    })?;
    eprintln!();
    let summary = outcome.summary();
    if let (Some(estimate), Some(error)) = (summary.estimate, summary.standard_error) {
        println!("{estimate:.4} ± {error:.1}, stopped by {:?}", outcome.stopped_by());
    }
    Ok(())
}
