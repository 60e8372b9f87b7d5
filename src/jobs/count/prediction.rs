//! What is said of a count's predicted time before it starts.

use crate::Error;
use crate::jobs::event::Observer;
use crate::text::words::{capitalised, counted, rough_duration};
use crate::text::{Remedy, message};

/// A count that is predicted to take this many seconds gets a warning.
const LONG: f64 = 3600.0;

/// One that is predicted to take this many is refused, unless it has a time limit or is in shards.
/// So is one that would take `MAX_THREADS_FOR_HOPE` threads as long.
const HOPELESS: f64 = 365.25 * 86_400.0;
const MAX_THREADS_FOR_HOPE: usize = 64;

/// A prediction gives up once it has reached this many CPU seconds.
pub(super) const MAX_PREDICTION: f64 = 1e9 * HOPELESS;

/// What a count has to work with.
#[derive(Clone, Copy)]
pub(super) struct Resources {
    pub threads: usize,
    pub may_take_years: bool,
}

impl Resources {
    pub fn suffice_for(self, cpu_seconds: f64) -> bool {
        self.may_take_years
            || cpu_seconds / self.threads.min(MAX_THREADS_FOR_HOPE) as f64 <= HOPELESS
    }

    /// Refuses a hopeless count, and announces a long one.
    pub fn check(self, cpu_seconds: f64, observer: &mut Observer<'_>) -> Result<(), Error> {
        let seconds = cpu_seconds / self.threads as f64;
        let about = if cpu_seconds > MAX_PREDICTION { "over" } else { "about" };
        let prediction = format!(
            "the count is predicted to take {about} {} on {}",
            rough_duration(seconds.min(MAX_PREDICTION)),
            counted(self.threads, "thread")
        );
        if !self.suffice_for(cpu_seconds) {
            return Err(Error::input(message!(
                "{prediction}: get an estimate with ",
                Remedy::Estimate,
                ", share it out with ",
                Remedy::Shard,
                ", or set ",
                Remedy::CountTime,
                " to try all the same"
            )));
        }
        if seconds > LONG {
            observer.warn(message!(
                "{prediction}: ",
                Remedy::Estimate,
                " gives an estimate in seconds"
            ));
        } else if seconds > 10.0 {
            observer.note(format!("{}.", capitalised(&prediction)));
        }
        Ok(())
    }
}
