//! The one way from a job's options to its last save. No other code writes a job's directory.

use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use super::driver::{Collector, Driver, LONG_JOB, SetUp};
use super::event::Event;
use super::options::Options;
use super::resolve::{Resolved, resolve};
use crate::engine::{
    Pool, RuleSource, Stop, Stops, Streams, Workload, WorkloadName, allowed_threads,
};
use crate::figure::Problem;
use crate::methods::sampler::rng::fresh_seed;
use crate::methods::{Machine, Prepared};
use crate::store::{Store, StoredRun, TaskKind, TaskStart};
use crate::text::words::{counted, shell_word};
use crate::text::{Remedy, message};
use crate::{Cancel, Error};

/// A job [sets up](Self::set_up), [begins](Self::begin), [runs](Self::run) and [ends](Self::end).
/// Nothing is written before it begins.
pub(super) struct Session<'a> {
    pub options: &'a Options,
    pub job: Resolved,
    pub machine: Machine,
    pub threads: usize,
    pub driver: Driver<'a>,
    store: Store,
}

/// How a job ended.
pub(super) struct Ending {
    pub stop: Stop,
    pub directory: Option<PathBuf>,
    /// Those that were given as events.
    pub warnings: Vec<String>,
    /// Damaged files, and any failure of the disk or the GPU.
    pub failures: Vec<Error>,
}

impl<'a> Session<'a> {
    /// Gives `work` the session for some options, and words its error as they ask.
    pub fn with<T>(
        kind: TaskKind,
        options: &'a Options,
        cancel: &'a Cancel,
        observe: &'a mut dyn FnMut(Event<'_>),
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = Self::open(kind, options, cancel, observe).and_then(|mut own| work(&mut own));
        result.map_err(|error| error.worded(options.vocabulary))
    }

    fn open(
        kind: TaskKind,
        options: &'a Options,
        cancel: &'a Cancel,
        observe: &'a mut dyn FnMut(Event<'_>),
    ) -> Result<Self, Error> {
        let began = Instant::now();

        let mut store = match kind {
            TaskKind::Count => options.read_store(options.shard.map(|s| s.number).as_slice())?,
            _ => options.read_store(&options.sorted_seeds()?)?,
        };
        let job = resolve(kind, options, &store, |task| store.may_be_running(task), fresh_seed())?;
        let threads = allowed_threads(job.threads)?;
        store.run_on(&job.spec.problem);
        let machine = Machine {
            filler: options.filler.or(job.request.filler()),
            threads: job.threads,
            ..options.machine()
        };
        let mut driver = Driver::new(began, job.stops_left(), options.vocabulary, cancel, observe);
        driver.unit = match kind {
            TaskKind::Count => Some("part"),
            TaskKind::Mean => Some("trial"),
            TaskKind::Estimate | TaskKind::Compare => None,
        };
        let may_be_long =
            !store.is_on_disk() && job.stops.seconds.is_none_or(|time| time >= LONG_JOB);
        driver.folder_if_long = options.folder_if_long.clone().filter(|_| may_be_long);
        Ok(Self { options, job, machine, threads, driver, store })
    }

    pub fn problem(&self) -> &Problem {
        &self.job.spec.problem
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Reads what other processes have saved since.
    pub fn refresh(&mut self) -> Result<(), Error> {
        self.store.refresh(&self.job.seeds)
    }

    pub fn stored_run(&self) -> &StoredRun {
        self.store.stored_run(self.problem()).expect("it was made when the session opened")
    }

    /// Checks the problem, and does the work before the first trial.
    pub fn set_up<T: Send>(
        &mut self,
        work: impl FnOnce(&Machine, &Cancel) -> Result<Prepared<T>, Error> + Send,
    ) -> Result<SetUp<T>, Error> {
        self.driver.check_symmetries(&self.job.spec.problem)?;
        let set_up = self.driver.set_up(|interrupt| work(&self.machine, interrupt))?;
        if let SetUp::Stopped(_) = set_up {
            self.driver.observer.warn(
                "it was stopped while it was still setting up, which takes long for a large figure \
                 with many lines, and starts afresh each time",
            );
        }
        Ok(set_up)
    }

    /// Makes the directory, and has each save from now on say what this task was asked to do.
    pub fn begin(&mut self, workload: &WorkloadName) -> Result<(), Error> {
        let Self { job, store, driver, .. } = self;
        store.create()?;
        store.faults().for_each(|fault| driver.observer.warn(fault.message()));
        store.newer_files().for_each(|(_, warning)| driver.observer.warn(warning.as_str()));
        store.begin(&job.spec.problem, workload, &job.seeds);
        // With other seeds it is a task of its own, and the earlier one keeps its record.
        let resumes =
            job.earlier.as_ref().filter(|task| task.seeds().eq(job.seeds.iter().copied()));
        store.begin_task(TaskStart {
            kind: job.kind,
            request: job.request.clone(),
            stops: job.stops,
            began: driver.began,
            resumes,
            credit: resumes.map_or(job.seconds_had, |task| task.credit),
            threads: job.threads,
        });
        Ok(())
    }

    /// Has the job save itself, if it is expected to take long in all.
    pub fn expect_seconds(&mut self, seconds: f64) {
        self.driver
            .save_if_long(seconds.min(self.job.stops.seconds.unwrap_or(seconds)), &mut self.store);
    }

    /// Saves, and turns the task to other streams.
    pub fn turn_to(&mut self, workload: &WorkloadName, seeds: &[u64]) -> Result<(), Error> {
        self.save()?;
        self.store.begin(&self.job.spec.problem, workload, seeds);
        Ok(())
    }

    pub fn set_backend(&mut self, backend: String) {
        self.store.set_backend(backend);
    }

    /// Has the records of a mean say what it measures.
    pub fn set_subject(&mut self, subject: &impl Serialize) {
        self.store.set_subject(subject);
    }

    /// Has the task hold what it has found that is in no record.
    pub fn set_result(&mut self, result: &impl Serialize) {
        self.store.set_result(result);
    }

    /// Records streams to which nothing can be added now.
    pub fn record(&mut self, streams: &mut Streams) {
        self.store.add_work(streams.take_updates());
    }

    /// Adds blocks to the streams until the first of these stops, and saves as it goes.
    pub fn run<W: Workload>(
        &mut self,
        pool: &Pool,
        workload: &W,
        streams: &mut Streams,
        collector: &mut impl Collector<Detail = W::Detail>,
        stops: Stops,
    ) -> Result<Stop, Error> {
        if let Stops { trials: None, seconds: Some(seconds), precision: None } = self.job.stops
            && self.job.kind != TaskKind::Count
        {
            self.record(streams);
            self.expect_seconds(seconds);
        }
        let before = streams.total.tally.trials;
        let stop =
            self.driver.run(pool, workload, streams, collector, stops, Some(&mut self.store))?;
        let was_idle =
            streams.total.tally.trials == before && matches!(stop, Stop::Trials | Stop::Precision);
        if was_idle && self.job.source == RuleSource::Stored {
            self.driver.observer.note(message!(
                "Nothing was left to do. Ask for more with ",
                Remedy::Trials,
                ", ",
                Remedy::EstimateTime,
                " or ",
                Remedy::Precision,
                "."
            ));
        }
        Ok(stop)
    }

    /// Saves, reads the directory again, and warns if work has left it.
    pub fn save(&mut self) -> Result<(), Error> {
        let lost = self.store.finish()?;
        if lost > 0 {
            let (directory, trials) =
                (self.store.path().display(), counted(lost as usize, "trial"));
            self.driver.observer.warn(format!(
                "files were moved out of {directory} during the run, so the figures leave out their \
                 {trials}; this run's own seeds are saved whole"
            ));
        }
        Ok(())
    }

    /// Saves for the last time. A failure is part of the ending, since the work before it is sound.
    pub fn end(&mut self, ended: Result<Stop, Error>) -> Result<Ending, Error> {
        // A count whose time has run out has parts left.
        let is_cut_short = self.job.kind == TaskKind::Count && ended == Ok(Stop::Time);
        self.store.end_task(ended.as_ref().is_ok_and(|stop| stop.is_planned()) && !is_cut_short);
        let saved = self.save().inspect(|()| self.warn_of_other_work());
        if self.store.is_on_disk() && self.options.directory.is_none() {
            self.driver
                .observer
                .notice(format!("The work is saved in {}.", shell_word(self.store.path())));
        }
        match ended.and_then(|stop| saved.map(|()| stop)) {
            Ok(stop) => Ok(self.ending(stop, None)),
            Err(failure @ Error::Failure(_)) => Ok(self.ending(Stop::Failure, Some(failure))),
            Err(refusal) => Err(refusal),
        }
    }

    /// The ending of a job that may not have begun.
    pub fn ending(&self, stop: Stop, failure: Option<Error>) -> Ending {
        let failures = self.store.faults().chain(failure);
        Ending {
            stop,
            directory: self.store.is_on_disk().then(|| self.store.path().into()),
            warnings: self.driver.observer.warnings.clone(),
            failures: failures.map(|error| error.worded(self.options.vocabulary)).collect(),
        }
    }

    /// Warns where the directory holds more than the result suggests.
    fn warn_of_other_work(&mut self) {
        let directory = self.store.path().display();
        let tasks = self.store.unread_writers();
        if tasks > 0 {
            let tasks = counted(tasks, "other task");
            self.driver.observer.warn(message!(
                "the figures leave out the work of {tasks} in {directory}, which has too many files \
                 for every task to read: ",
                Remedy::Report,
                " reads them all"
            ));
        }
        let problems = self.store.problems_besides(Some(self.problem()));
        if !problems.is_empty() {
            self.driver.observer.warn(message!(
                "{directory} also holds a run on {problems}: ",
                Remedy::Report,
                " shows each apart"
            ));
        }
    }
}
