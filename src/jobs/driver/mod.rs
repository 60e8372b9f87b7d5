//! The one loop over blocks. The driver sets a workload up, hands its blocks to threads, counts them
//! in order, applies the stops, saves, reports progress and predicts the time left.

mod collector;
mod pass;
mod set_up;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::event::{Event, Observer};
use crate::engine::{Pool, Stop, Stops, Streams, Workload, run_blocks};
use crate::store::Store;
use crate::text::words::shell_word;
use crate::text::{Remedy, Vocabulary, message};
use crate::{Cancel, Error};
pub(super) use collector::{Collector, Outlook};
use pass::Pass;
pub(super) use set_up::SetUp;

/// A job of this many seconds saves itself.
pub(super) const LONG_JOB: f64 = 600.0;

pub(super) struct Driver<'a> {
    pub began: Instant,
    /// When the whole job's time is up.
    pub deadline: Option<Instant>,
    pub cancel: &'a Cancel,
    pub observer: Observer<'a>,
    /// What the progress shows in place of an estimate, such as `measuring 2..15`.
    pub activity: Option<String>,
    pub unit: Option<&'static str>,
    /// Where the job may yet make a directory for itself.
    pub folder_if_long: Option<PathBuf>,
}

impl<'a> Driver<'a> {
    pub fn new(
        began: Instant,
        stops: Stops,
        vocabulary: Vocabulary,
        cancel: &'a Cancel,
        observe: &'a mut dyn FnMut(Event<'_>),
    ) -> Self {
        let observer = Observer::new(observe, vocabulary);
        Self {
            began,
            deadline: stops.deadline(began),
            cancel,
            observer,
            activity: None,
            unit: None,
            folder_if_long: None,
        }
    }

    /// The stop that a signal or the job's clock calls for now.
    pub fn stop_due(&self) -> Option<Stop> {
        Stop::due(self.deadline, self.cancel)
    }

    /// Does not count this time against the job's.
    pub fn postpone(&mut self, time: Duration) {
        self.began += time;
        self.deadline = self.deadline.map(|deadline| deadline + time);
    }

    pub fn show(&mut self, activity: &str) {
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        self.observer.activity(activity, self.began.elapsed(), left);
    }

    /// Adds blocks to the streams until the first stop. The time counts from the job's beginning,
    /// and the trials are the goals of the streams. After an error, too, the streams and the store
    /// hold what counted.
    pub fn run<W: Workload>(
        &mut self,
        pool: &Pool,
        workload: &W,
        streams: &mut Streams,
        collector: &mut impl Collector<Detail = W::Detail>,
        stops: Stops,
        mut store: Option<&mut Store>,
    ) -> Result<Stop, Error> {
        if let Some(store) = &mut store {
            // The seeds are recorded at once, so that even a run killed now can be resumed.
            store.add_work(streams.take_updates());
            store.save()?;
            collector.refresh(store.own_run(), &streams.seeds());
        }
        if stops.seconds == Some(0.0) && streams.trials_left > 0 {
            return Ok(Stop::Time);
        }
        let ended = run_blocks(pool, workload, streams, |streams, results| {
            let store = store.as_deref_mut();
            Pass::new(self, streams, collector, stops, store, pool.threads())
                .run(results, |stop| workload.finishes_blocks(stop))
        });
        if let Some(store) = store {
            store.add_work(streams.take_updates());
        }
        ended
    }

    /// Gives a job that will take so many seconds in all a directory of its own, if that is long.
    pub fn save_if_long(&mut self, seconds: f64, store: &mut Store) {
        let Some(folder) = self.folder_if_long.take_if(|_| seconds >= LONG_JOB) else { return };
        match store.keep_in(&folder) {
            Ok(()) => self.observer.notice(message!(
                "This is a long job, so it saves itself in ",
                shell_word(store.path()),
                ". After a stop, give that to ",
                Remedy::ResumeEstimate,
                "."
            )),
            Err(error) => self.observer.warn(message!(
                "this is a long job, and nothing is being saved, since no directory can be written \
                 in the current folder ({error}): name one with ",
                Remedy::Directory
            )),
        }
    }
}
