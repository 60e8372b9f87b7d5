//! Where the driver puts the work that counts.

use std::time::{Duration, Instant};

use crate::Error;
use crate::figure::Problem;
use crate::methods::Proof;
use crate::ops::event::Observer;
use crate::ops::request::Request;
use crate::ops::settings::Settings;
use crate::ops::stored;
use crate::run::{Stop, Stops, Streams, WorkloadName};
use crate::store::{Opaque, Record, Store, TaskKind, TaskStart};
use crate::text::words::counted;
use crate::text::{Remedy, message};

/// A run of this many seconds is worth a warning if it is not saved.
const LONG_RUN: f64 = 600.0;

/// With the time to the driver's next turn, this keeps full saves under a minute apart.
const MAX_PAUSE: Duration = Duration::from_secs(55);

pub(in crate::ops) struct Saving<'a> {
    pub store: &'a mut Store,
    problem: &'a Problem,
    workload: WorkloadName,
    /// For a mean, what it measures.
    pub subject: Option<Opaque>,
    /// Until then a mean saves only signs of life.
    next_full_save: Instant,
}

impl<'a> Saving<'a> {
    /// Turns the store to these sorted seeds of a workload.
    pub fn new(
        store: &'a mut Store,
        problem: &'a Problem,
        workload: WorkloadName,
        seeds: &[u64],
    ) -> Self {
        store.begin(&stored::stored_form(problem), &workload, seeds);
        Self { store, problem, workload, subject: None, next_full_save: Instant::now() }
    }

    /// Makes these the stops that a plain resume goes on with. A later attempt at a task leaves
    /// that to the jobs which have come since.
    pub fn add_job(&mut self, stops: Stops, settings: &Settings) {
        if settings.resumes.as_ref().is_none_or(|task| task.workload != self.workload) {
            self.store.add_job(stops);
        }
    }

    /// Has every save say what this task was asked to do.
    pub fn begin_task(
        &mut self,
        request: &Request,
        stops: Stops,
        settings: &Settings,
        began: Instant,
    ) {
        let resumes = settings.resumes.as_deref();
        self.store.begin_task(TaskStart {
            kind: request.kind(),
            request: Opaque::of(request),
            stops,
            began,
            resumes,
        });
    }

    /// Ends a task that had nothing to run.
    pub fn finish_with(self, proof: &Proof) -> Result<(), Error> {
        self.store.set_result(proof);
        self.store.end_task(true);
        self.store.save(Vec::new())
    }

    fn records(&self, streams: &mut Streams) -> Vec<Record> {
        let updates = streams.take_updates().into_iter();
        let record = |(seed, work)| {
            let mut record = Record::new(&self.workload, seed, work);
            record.subject.clone_from(&self.subject);
            record
        };
        updates.map(record).collect()
    }

    pub(super) fn save(&mut self, streams: &mut Streams) -> Result<(), Error> {
        self.store.save(self.records(streams))
    }

    /// Saves during a run. The sums of a mean can be large, and then get a hundredth of the time.
    pub(super) fn save_in_passing(&mut self, streams: &mut Streams) -> Result<(), Error> {
        let began = Instant::now();
        if self.subject.is_some() && began < self.next_full_save {
            return self.store.save_sign_of_life(streams.total.tally.trials);
        }
        self.save(streams)?;
        self.next_full_save = began + (100 * began.elapsed()).min(MAX_PAUSE);
        Ok(())
    }

    pub fn warn_if_long_and_unsaved(&self, seconds: f64, observer: &mut Observer<'_>) {
        if !self.store.is_on_disk() && seconds >= LONG_RUN {
            observer.warn(message!(
                "nothing is being saved, and this is a long run: add ",
                Remedy::Directory,
                " to be able to resume it"
            ));
        }
    }

    /// Saves for the last time, and warns where the directory differs from what the result suggests.
    pub fn finish(
        self,
        streams: &mut Streams,
        ended: Result<Stop, Error>,
        observer: &mut Observer<'_>,
    ) -> Result<Stop, Error> {
        match self.store.task_kind() {
            Some(TaskKind::Estimate | TaskKind::Mean) => {
                self.store.end_task(ended.as_ref().is_ok_and(|stop| stop.is_planned()))
            }
            Some(TaskKind::Count) => self.store.end_task(streams.trials_left == 0),
            // This was only one turn of it.
            Some(TaskKind::Compare) | None => {}
        }
        let saved = self.store.finish(self.records(streams));
        if let Ok(lost_trials) = saved {
            self.warn_of_directory(lost_trials, observer);
        }
        ended.and_then(|stop| saved.map(|_| stop))
    }

    fn warn_of_directory(&self, lost_trials: u64, observer: &mut Observer<'_>) {
        let directory = self.store.path().display();
        if lost_trials > 0 {
            let trials = counted(lost_trials as usize, "trial");
            observer.warn(format!(
                "files were moved out of {directory} during the run, so the figures leave out their \
                 {trials}; this run's own seeds are saved whole"
            ));
        }
        let tasks = self.store.unread_writers();
        if tasks > 0 {
            let tasks = counted(tasks, "other task");
            observer.warn(message!(
                "the figures leave out the work of {tasks} in {directory}, which has too many files \
                 for every task to read: ",
                Remedy::Report,
                " reads them all"
            ));
        }
        let key = self.problem.key();
        let problems =
            stored::describe(self.store.stored_runs().filter(|run| run.problem.key != key));
        if !problems.is_empty() {
            observer.warn(message!(
                "{directory} also holds a run on {problems}: ",
                Remedy::Report,
                " shows each apart"
            ));
        }
    }
}
