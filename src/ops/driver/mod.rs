//! The one way to run a job. The driver sets a workload up, hands its blocks to threads, counts
//! them in order, applies the stops, saves, reports progress and predicts the time left.

mod collector;
mod pass;
mod saving;
mod set_up;
#[cfg(test)]
mod tests;

use std::time::Instant;

use super::event::{Event, Observer};
use super::settings::Settings;
use crate::run::{Pool, Stop, Stops, Streams, Workload, run_blocks};
use crate::{Cancel, Error};
pub(super) use collector::{Collector, Outlook};
use pass::Pass;
pub(super) use saving::Saving;
pub(super) use set_up::{SET_UP_UNFINISHED, SetUp};

pub(super) struct Driver<'a> {
    /// The driver applies the time and the precision. The trials are the goals of the streams.
    pub stops: Stops,
    /// When the time began to run.
    pub began: Instant,
    pub cancel: &'a Cancel,
    pub observer: Observer<'a>,
}

impl<'a> Driver<'a> {
    /// Starts the clock.
    pub fn new(
        settings: &Settings,
        cancel: &'a Cancel,
        observe: &'a mut dyn FnMut(Event<'_>),
    ) -> Self {
        let observer = Observer::new(observe, settings.vocabulary);
        Self { stops: settings.stops_left(), began: Instant::now(), cancel, observer }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.stops.deadline(self.began)
    }

    /// Adds blocks to the streams until the first stop. After an error, too, the streams hold what
    /// counted, and that is saved if it can be.
    pub fn run<W: Workload>(
        &mut self,
        pool: &Pool,
        workload: &W,
        streams: &mut Streams,
        collector: &mut impl Collector<Detail = W::Detail>,
        mut saving: Option<Saving<'_>>,
    ) -> Result<Stop, Error> {
        if let Some(saving) = &mut saving {
            // The seeds are recorded at once, so that even a run killed now can be resumed.
            saving.save(streams)?;
            collector.refresh(saving.store);
        }
        let ended = if self.stops.seconds == Some(0.0) && streams.trials_left > 0 {
            Ok(Stop::Time)
        } else {
            run_blocks(pool, workload, streams, |streams, results| {
                let mut pass = Pass::new(self, streams, collector, saving.as_mut(), pool.threads());
                pass.run(results, W::FINISHES_BLOCKS)
            })
        };
        match saving {
            Some(saving) => saving.finish(streams, ended, &mut self.observer),
            None => ended,
        }
    }
}
