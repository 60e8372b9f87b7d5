//! Where the driver puts the work that counts.

use crate::RawError;
use crate::figure::Problem;
use crate::ops::event::Observer;
use crate::ops::stored;
use crate::ops::warning::Warning;
use crate::run::{Stop, Streams, WorkloadName};
use crate::store::{Record, Store, TaskKind};

/// A run of this many seconds is worth a warning if it is not saved.
const LONG_RUN: f64 = 600.0;

pub(in crate::ops) struct Saving<'a> {
    /// It has begun on the workload.
    pub store: &'a mut Store,
    pub problem: &'a Problem,
    pub workload: &'a WorkloadName,
    pub kind: TaskKind,
}

impl Saving<'_> {
    fn records(&self, streams: &mut Streams) -> Vec<Record> {
        let updates = streams.take_updates().into_iter();
        updates.map(|(seed, work)| Record::new(self.workload, seed, work)).collect()
    }

    pub(super) fn save(&mut self, streams: &mut Streams) -> Result<(), RawError> {
        self.store.save(self.records(streams))
    }

    pub fn warn_if_long_and_unsaved(&self, seconds: f64, observer: &mut Observer<'_>) {
        if !self.store.is_on_disk() && seconds >= LONG_RUN {
            observer.warn(Warning::NotSaved);
        }
    }

    /// Saves for the last time, and warns where the directory differs from what the result suggests.
    pub fn finish(
        self,
        streams: &mut Streams,
        ended: Result<Stop, RawError>,
        observer: &mut Observer<'_>,
    ) -> Result<Stop, RawError> {
        match self.kind {
            TaskKind::Estimate => {
                self.store.end_task(ended.as_ref().is_ok_and(|stop| stop.is_planned()))
            }
            TaskKind::Count => self.store.end_task(streams.trials_left == 0),
            // This was only one turn of it.
            TaskKind::Compare => {}
        }
        let saved = self.store.finish(self.records(streams));
        if let Ok(lost_trials) = saved {
            self.warn_of_directory(lost_trials, observer);
        }
        ended.and_then(|stop| saved.map(|_| stop))
    }

    fn warn_of_directory(&self, lost_trials: u64, observer: &mut Observer<'_>) {
        let directory = self.store.path();
        if lost_trials > 0 {
            observer.warn(Warning::FilesMoved { directory, trials: lost_trials });
        }
        let tasks = self.store.unread_writers();
        if tasks > 0 {
            observer.warn(Warning::UnreadTasks { directory, tasks });
        }
        let key = self.problem.key();
        let problems =
            stored::describe(self.store.stored_runs().filter(|run| run.problem.key != key));
        if !problems.is_empty() {
            observer.warn(Warning::OtherProblems { directory, problems: &problems });
        }
    }
}
