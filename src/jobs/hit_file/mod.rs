//! The CSV file with a row for each hit of a run.
//!
//! It has one rule. Only an empty file or one of this run's hits is written to, by one process at a
//! time, and no row of it is ever lost.

mod output;
mod pipe;
mod saved_rows;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::driver::Driver;
use super::session::Session;
use crate::Error;
use crate::engine::{Block, Streams, WorkloadName};
use crate::methods::Spec;
use crate::stats::Hit;
use crate::store::StoredRun;
use crate::text::{Remedy, message};
use output::Output;
use saved_rows::SavedRows;

/// The run waits while a pipe's reader is this many bytes behind.
const MAX_WAITING: usize = 4 << 20;

/// After a stop, the time that the reader gets to take the last rows.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct HitFile {
    path: PathBuf,
    out: Output,
    cases: Vec<&'static str>,
    names_samplers: bool,
    /// For each seed that had rows already, the trial after its last.
    next_trials: BTreeMap<u64, u64>,
    /// For a draft, the file that it replaces once it is whole, with the lock on that.
    replaces: Option<(PathBuf, Output)>,
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    let path = path.display();
    format!(
        "cannot write the hits to {path} ({error}): name a file of its own, on a disk with room"
    )
}

impl HitFile {
    /// It has a column for each case and, if there are several, for the sampler. Nothing is written.
    fn open(path: &Path, specs: &[&Spec], driver: &Driver<'_>) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            out: Output::open(path, driver)
                .map_err(|error| Error::input(unwritable(path, &error)))?,
            cases: specs
                .iter()
                .map(|spec| spec.method.cases())
                .max_by_key(Vec::len)
                .unwrap_or_default(),
            names_samplers: specs.len() > 1,
            next_trials: BTreeMap::new(),
            replaces: None,
        })
    }

    /// The file of an estimate, and the saved trials whose rows it lacks.
    pub fn of_estimate(path: &Path, session: &mut Session<'_>) -> Result<(Self, Streams), Error> {
        let (job, run, is_new) = (&session.job, session.stored_run(), !path.exists());
        let (name, shown) = (job.spec.name(), path.display());
        let earlier = job.earlier.as_ref().filter(|task| task.workload == name);
        if is_new && earlier.is_some_and(|task| task.request.hit_file().is_some()) {
            return Err(Error::input(message!(
                "there is no file {shown} to add this task's hits to: give ",
                Remedy::TrialsOut,
                " the folder that it is in, too"
            )));
        }
        let mut file = Self::open(path, &[&job.spec], &session.driver)?;
        if let Some(contents) = file.out.earlier_contents() {
            let to_be_run = |seed, trial| {
                job.stops.trials > Some(trial) && job.seeds.binary_search(&seed).is_ok()
            };
            let rows = SavedRows::read(contents, path, run, &name, to_be_run)
                .filter(|rows| rows.header == file.header());
            let rows = rows.ok_or_else(|| file.refusal())?;
            file.next_trials = rows.next_trials();
            file.out.keep(rows.length).map_err(|error| file.failure(&error))?;
            return Ok((file, rows.missing(&job.seeds, run, &name)));
        }
        session.store().create().inspect_err(|_| {
            if is_new {
                let _ = fs::remove_file(path);
            }
        })?;
        let mut heads = job.seeds.iter().filter_map(|&seed| run.ledger.head(&name, seed));
        if heads.any(|head| head.work.tally.hits > 0) {
            let warning = message!(
                "{shown} will lack the hits that were saved before: ",
                Remedy::Replay,
                " can write them all"
            );
            session.driver.observer.warn(warning);
        }
        Ok((file.with_header()?, Streams::new([])))
    }

    /// The file of a replay of these samplers, and of these sorted seeds or else of all.
    pub fn of_replay(
        path: &Path,
        samplers: &[(&StoredRun, &Spec)],
        seeds: &[u64],
        driver: &Driver<'_>,
    ) -> Result<Self, Error> {
        let specs = Vec::from_iter(samplers.iter().map(|(_, spec)| *spec));
        let file = Self::open(path, &specs, driver)?;
        let Some(contents) = file.out.earlier_contents() else { return file.with_header() };
        let is_replayed = |seed: &u64| seeds.is_empty() || seeds.binary_search(seed).is_ok();
        let replayed = samplers.iter().filter(|(_, spec)| !spec.is_retired());
        let rows = replayed.filter_map(|(run, spec)| {
            SavedRows::read(contents, path, run, &spec.name(), |_, _| false)
        });
        let rows = Vec::from_iter(rows.filter(|rows| rows.next_trials().keys().all(is_replayed)));
        if rows
            .first()
            .is_none_or(|first| rows.iter().map(|rows| rows.own).sum::<u64>() < first.all)
        {
            return Err(file.refusal());
        }
        let real = fs::canonicalize(path).map_err(|error| file.failure(&error))?;
        let draft = real.with_added_extension(format!("{}.tmp", std::process::id()));
        Self { replaces: Some((real, file.out)), ..Self::open(&draft, &specs, driver)? }
            .with_header()
    }

    fn header(&self) -> String {
        let sampler = self.names_samplers.then_some("sampler");
        [&["seed", "trial", "value", "log10_value"], &self.cases[..], sampler.as_slice()]
            .concat()
            .join(",")
    }

    fn with_header(mut self) -> Result<Self, Error> {
        let written = self.out.write(format!("{}\n", self.header()).as_bytes());
        written.map_err(|error| Error::input(unwritable(&self.path, &error))).map(|()| self)
    }

    fn refusal(&self) -> Error {
        let path = self.path.display();
        Error::input(format!(
            "{path} holds something other than this job's saved hits, and that would be lost: name another file, or delete it"
        ))
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::failure(unwritable(&self.path, error))
    }

    /// Adds the hits of a block. Those of a file are written before the block can be saved.
    pub fn add(
        &mut self,
        sampler: &WorkloadName,
        block: &Block,
        hits: &[Hit],
    ) -> Result<(), Error> {
        let mut rows = Vec::new();
        let next_trial = self.next_trials.get(&block.seed).copied().unwrap_or(0);
        let mut new = hits.iter().filter(|hit| block.trials.start + hit.place >= next_trial);
        let written = new.try_for_each(|hit| self.write_row(&mut rows, sampler, block, hit));
        written.and_then(|()| self.out.write(&rows)).map_err(|error| self.failure(&error))
    }

    fn write_row(
        &self,
        out: &mut Vec<u8>,
        sampler: &WorkloadName,
        block: &Block,
        hit: &Hit,
    ) -> io::Result<()> {
        let Hit { place, value, cases } = hit;
        write!(out, "{},{},{value},{}", block.seed, block.trials.start + place, value.log10())?;
        for case in 0..self.cases.len() {
            write!(out, ",{}", cases.get(case).map(ToString::to_string).unwrap_or_default())?;
        }
        if self.names_samplers {
            write!(out, ",{sampler}")?;
        }
        writeln!(out)
    }

    pub fn has_room(&self) -> bool {
        self.out.waiting() < MAX_WAITING
    }

    /// Waits for a pipe's reader to take the last rows, but only for a moment past a stop.
    pub fn close(mut self, driver: &mut Driver<'_>) -> Result<(), Error> {
        let mut unstopped = Instant::now();
        while self.out.waiting() > 0 {
            if driver.stop_due().is_none() {
                unstopped = Instant::now();
            } else if unstopped.elapsed() > PATIENCE {
                let path = self.path.display();
                driver.observer.warn(message!(
                    "the last hits were not read from {path} in time: ",
                    Remedy::Replay,
                    " can write those of a saved run"
                ));
                break;
            }
            std::thread::sleep(PATIENCE / 100);
        }
        self.out.finish().map_err(|error| self.failure(&error))
    }

    /// Closes the file of a replay. A draft takes the place of the earlier file only if it is whole.
    pub fn close_replay(mut self, is_whole: bool, driver: &mut Driver<'_>) -> Result<(), Error> {
        let (draft, replaces) = (self.path.clone(), self.replaces.take());
        let closed = self.close(driver);
        let Some((path, _lock)) = replaces else { return closed };
        if is_whole && closed.is_ok() {
            return fs::rename(&draft, &path)
                .map_err(|error| Error::failure(unwritable(&path, &error)));
        }
        let _ = fs::remove_file(draft);
        closed
    }
}
