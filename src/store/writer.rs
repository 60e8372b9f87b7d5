//! Saving: what goes into each new file, and which old files it replaces.
//!
//! Each file has the latest record of every stream that the process runs, so it replaces the
//! previous file. Older records that must be kept are carried into each new file, until they
//! outnumber the latest ones. Then that file is left in place, and they need not be written again.
//! So the directory grows with the seeds and the doublings, and the time of a save depends only on
//! the seeds.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use serde::Serialize;

use super::name::{FINISHED, FileId, FileKind};
use super::{File, FileState, Key, LastJob, Ledger, Record, Store, StoredProblem};
use super::{Opaque, OwnTask, Task, TaskKind, TaskStart, Tasks, add_tasks};
use super::{add_jobs, disk, format, stored_run_for};
use crate::Error;
use crate::run::{Stops, WorkloadName};

/// A file with no more older records than this is always replaced, to keep small runs tidy.
const FEW_RECORDS: usize = 32;

#[derive(Debug)]
pub(super) struct Writer {
    problem: StoredProblem,
    workload: WorkloadName,
    seeds: Vec<u64>,
    /// Its own job, and those of the files that it has taken over.
    pub(super) jobs: Vec<LastJob>,
    /// The tasks of the files that it has taken over.
    pub(super) tasks: Tasks,
    /// Records that the next file must hold, unless longer ones have made them needless.
    carried: BTreeSet<Key>,
    /// Files that the next one replaces.
    replaced: Vec<PathBuf>,
    last_id: Option<FileId>,
    /// That of its last file without records. Those have a writer of their own, since a reader takes
    /// a writer's latest file for all its work.
    last_sign_of_life: Option<FileId>,
    has_saved: bool,
}

impl Writer {
    fn trials(&self, ledger: &Ledger) -> u64 {
        let heads = self.seeds.iter().filter_map(|&seed| ledger.head(&self.workload, seed));
        heads.fold(0, |sum, head| sum.saturating_add(head.trials()))
    }

    /// The tasks for the next file: its own, and then the last that had each other assignment.
    fn tasks_with(&self, own: Option<&Task>) -> Vec<Task> {
        let mut all = Vec::from_iter(self.tasks.values().map(Box::as_ref).chain(own));
        all.sort_by_key(|task| Reverse((task.started, task.saves)));
        let mut seen = HashSet::new();
        all.retain(|task| {
            seen.insert(task.assignment()) && own.is_none_or(|own| task.id != own.id)
        });
        own.into_iter().chain(all).cloned().collect()
    }
}

impl Store {
    /// Prepares to save these sorted seeds of a workload.
    pub fn begin(&mut self, problem: &StoredProblem, workload: &WorkloadName, seeds: &[u64]) {
        stored_run_for(&mut self.stored_runs, problem);
        // Drafts are what crashes left. A live writer whose draft goes simply writes it again.
        let drafts = self.scan.listing.iter().filter(|(_, kind)| {
            matches!(kind, FileKind::Draft(id) if id.is_none_or(|id| id.may_hold_any(seeds)))
        });
        self.writer = Some(Writer {
            problem: problem.clone(),
            workload: workload.clone(),
            seeds: seeds.to_vec(),
            jobs: Vec::new(),
            tasks: Tasks::new(),
            carried: self.only_in_damaged_files(problem),
            replaced: drafts.map(|(path, _)| path.clone()).collect(),
            last_id: None,
            last_sign_of_life: None,
            has_saved: false,
        });

        // Replace each file in which at least half the records are our own or superseded. Then at
        // most half of what remains is waste, and no process rewrites the whole of a large shared
        // directory.
        let is_ours = |(name, seed, _): &Key| name == workload && seeds.binary_search(seed).is_ok();
        self.take_over(|ledger, keys| {
            let wanted = keys.iter().filter(|key| is_ours(key) || ledger.get(key).is_none());
            2 * wanted.count() >= keys.len()
        });
        self.turn_task_to_writer();
    }

    /// Makes this the job that a plain resume goes on with, after [`Self::begin`].
    pub fn add_job(&mut self, stops: Stops) {
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let stored_run = stored_run_for(&mut self.stored_runs, &writer.problem);
        let job = [LastJob {
            started: stored_run.next_start(),
            workload: writer.workload.clone(),
            stops,
        }];
        add_jobs(&mut stored_run.jobs, &job);
        add_jobs(&mut writer.jobs, &job);
    }

    /// Has each save from now on say who wrote it and what for, after [`Self::begin`].
    pub fn begin_task(&mut self, start: TaskStart<'_>) {
        let Some(writer) = self.writer.as_ref().filter(|_| self.is_on_disk()) else { return };
        let started = self.stored_runs[&writer.problem.key].next_start();
        self.task = Some(OwnTask::new(start, &writer.workload, started));
        self.turn_task_to_writer();
    }

    fn turn_task_to_writer(&mut self) {
        if let (Some(own), Some(writer)) = (&mut self.task, &self.writer) {
            let trials = writer.trials(&self.stored_runs[&writer.problem.key].ledger);
            own.work_on(&writer.workload, &writer.seeds, trials);
        }
    }

    pub fn task_kind(&self) -> Option<TaskKind> {
        self.task.as_ref().map(|own| own.task.kind)
    }

    /// Changes the record of this process's task, for the next save.
    fn amend_task(&mut self, amend: impl FnOnce(&mut Task)) {
        if let (Some(own), Some(writer)) = (&mut self.task, &mut self.writer) {
            amend(&mut own.task);
            writer.has_saved = false;
        }
    }

    pub fn set_backend(&mut self, backend: String) {
        self.amend_task(|task| Arc::make_mut(&mut task.computer).backend = backend);
    }

    pub fn set_result(&mut self, result: &impl Serialize) {
        self.amend_task(|task| task.result = Some(Opaque::of(result)));
    }

    /// Has the next save say that the task has ended, and whether it got to one of its stops.
    pub fn end_task(&mut self, is_finished: bool) {
        self.amend_task(|task| task.finished = Some(is_finished));
    }

    /// The records that only damaged files hold. Saving them lets the user delete those files.
    fn only_in_damaged_files(&self, problem: &StoredProblem) -> BTreeSet<Key> {
        let files = self.files.values().filter(|file| file.problem.as_ref() == Some(&problem.key));
        let (damaged, sound): (Vec<_>, Vec<_>) =
            files.partition(|file| matches!(file.state, FileState::Faulty(_)));
        let mut keys: BTreeSet<Key> = damaged.iter().flat_map(|file| file.keys.clone()).collect();
        for key in sound.iter().flat_map(|file| &file.keys) {
            keys.remove(key);
        }
        keys
    }

    pub(super) fn own_writer(&self) -> Option<u64> {
        Some(self.writer.as_ref()?.last_id?.writer)
    }

    /// Arranges for the next file to replace those whose records pass this test.
    pub(super) fn take_over(&mut self, is_wanted: impl Fn(&Ledger, &[Key]) -> bool) {
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let ledger = &self.stored_runs[&writer.problem.key].ledger;
        for (path, file) in &self.files {
            let is_ours = file.problem.as_ref() == Some(&writer.problem.key);
            if is_ours && file.state == FileState::Sound && is_wanted(ledger, &file.keys) {
                writer.replaced.push(path.to_path_buf());
                writer.carried.extend(file.keys.iter().cloned());
                add_jobs(&mut writer.jobs, &file.jobs);
                add_tasks(&mut writer.tasks, file.tasks.iter().cloned());
            }
        }
    }

    /// Adds records to the ledger and saves. After a failure the next save tries again.
    pub fn save(&mut self, updates: Vec<Record>) -> Result<(), Error> {
        let is_on_disk = self.is_on_disk();
        let writer = self.writer.as_mut().expect("`begin` comes before `save`");
        let ledger = &mut stored_run_for(&mut self.stored_runs, &writer.problem).ledger;
        if !is_on_disk {
            updates.into_iter().for_each(|record| ledger.replace_head(record));
            return Ok(());
        }
        if updates.is_empty()
            && writer.has_saved
            && !self.task.as_ref().is_some_and(OwnTask::is_due)
        {
            return Ok(());
        }
        writer.carried.extend(updates.iter().map(Record::key));
        writer.has_saved = false;
        updates.into_iter().for_each(|record| ledger.insert(record));
        let key = writer.problem.key.clone();
        self.check_undisputed(&key)?;
        self.write().map_err(|error| self.save_failure(&error))
    }

    fn write(&mut self) -> io::Result<()> {
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let ledger = &self.stored_runs[&writer.problem.key].ledger;
        let heads = writer.seeds.iter().filter_map(|&seed| ledger.head(&writer.workload, seed));
        writer.carried.extend(heads.map(Record::key));
        writer.carried.retain(|key| ledger.get(key).is_some());
        let records: Vec<&Record> =
            writer.carried.iter().filter_map(|key| ledger.get(key)).collect();
        let seeds = || records.iter().map(|record| record.seed);
        let range = seeds().min().unwrap_or(0)..=seeds().max().unwrap_or(0);
        let id = *writer.last_id.insert(FileId::after(writer.last_id, range));
        self.task.iter_mut().for_each(|own| own.update(writer.trials(ledger)));
        let tasks = writer.tasks_with(self.task.as_ref().map(|own| &own.task));
        disk::write(&self.base.join(&self.path), id, |out| {
            format::write(out, &writer.problem, &writer.jobs, &tasks, &records)
        })?;
        writer.has_saved = true;
        let path = self.path.join(id.file_name(FINISHED));
        let problem = Some(writer.problem.key.clone());
        let keys = writer.carried.iter().cloned().collect();
        let file =
            File { problem, keys, jobs: writer.jobs.clone(), tasks, state: FileState::Sound };
        self.files.insert(path.as_path().into(), file);

        // A file that cannot be deleted wastes space and does no other harm.
        for old in writer.replaced.drain(..) {
            let _ = fs::remove_file(self.base.join(&old));
            self.files.remove(old.as_path());
        }
        if records.len().saturating_sub(writer.seeds.len()) > writer.seeds.len().max(FEW_RECORDS) {
            writer.carried.clear();
        } else {
            writer.replaced.push(path);
        }
        let known = &mut stored_run_for(&mut self.stored_runs, &writer.problem).tasks;
        add_tasks(known, self.task.as_ref().map(|own| own.task.clone()));
        Ok(())
    }

    /// Saves only the task, with its trials so far, if it is time to show that it is alive.
    pub fn save_sign_of_life(&mut self, trials: u64) -> Result<(), Error> {
        let own = self.task.as_mut().filter(|own| own.is_due());
        let Some((own, writer)) = own.zip(self.writer.as_mut()) else { return Ok(()) };
        own.update(trials);
        let directory = self.base.join(&self.path);
        let seeds = writer.seeds[0]..=writer.seeds[writer.seeds.len() - 1];
        let id = FileId::after(writer.last_sign_of_life, seeds);
        let tasks = std::slice::from_ref(&own.task);
        if let Err(error) =
            disk::write(&directory, id, |out| format::write(out, &writer.problem, &[], tasks, &[]))
        {
            return Err(self.save_failure(&error));
        }
        if let Some(old) = writer.last_sign_of_life.replace(id) {
            let _ = fs::remove_file(directory.join(old.file_name(FINISHED)));
        }
        writer.replaced.push(self.path.join(id.file_name(FINISHED)));
        Ok(())
    }

    fn save_failure(&self, error: &io::Error) -> Error {
        let remedy = match error.kind() {
            _ if disk::is_gone(error) => "it has been moved or deleted, so put it back",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "earlier saves are intact; allow writing there"
            }
            _ => "earlier saves are intact; make room or repair the disk",
        };
        Error::failure(format!(
            "cannot save to {} ({error}): {remedy}, then resume",
            self.path.display()
        ))
    }

    /// Saves for the last time, and leaves in the ledger what the directory holds now. Returns the
    /// trials that were once read from it and are no longer there.
    pub fn finish(&mut self, updates: Vec<Record>) -> Result<u64, Error> {
        self.save(updates)?;
        self.list()?;
        let writer = self.writer.as_ref().expect("`begin` comes first");
        let seeds = writer.seeds.clone();
        let key = writer.problem.key.clone();
        if !self.scan.has_lost_files {
            return self.refresh(&seeds).map(|()| 0);
        }
        // Files have vanished. Either another process has replaced them, or the directory itself
        // was replaced. So read it afresh, and put back any of this run's own records that are
        // missing.
        let all_trials = |store: &Self| {
            let ledger = store.ledger(&key);
            let heads = ledger.workloads().flat_map(|workload| ledger.heads(workload));
            heads.fold(0u64, |sum, (_, head)| sum.saturating_add(head.trials()))
        };
        let mut fresh =
            Self { path: self.path.clone(), base: self.base.clone(), ..Self::default() };
        fresh.refresh(&seeds)?;
        let own = self.ledger(&key).streams(&writer.workload);
        let own = own.filter(|(seed, _)| seeds.binary_search(seed).is_ok());
        let missing = own
            .flat_map(|(_, records)| records)
            .filter(|record| fresh.ledger(&key).get(&record.key()).is_none());
        let missing = missing.cloned().collect();
        (fresh.writer, fresh.task) = (self.writer.take(), self.task.take());
        let saved = fresh.save(missing);
        let gone = all_trials(self).saturating_sub(all_trials(&fresh));
        *self = fresh;
        saved.map(|()| if self.unread_writers() == 0 { gone } else { 0 })
    }
}
