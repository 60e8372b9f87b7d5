//! Saving: what goes into each new file, and which old files it replaces.
//!
//! Each file has the latest record of every stream that the process runs, so it replaces the
//! previous file. Older records that must be kept are carried into each new file, until they
//! outnumber the latest ones. Then that file is left in place, and they need not be written again.
//! So the directory grows with the seeds and the doublings, and the time of a save depends only on
//! the seeds.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::Serialize;

use super::name::{FINISHED, FileId, FileKind};
use super::{
    File, FileState, JsonText, Key, Ledger, OwnTask, Record, Store, StoredRun, Task, TaskStart,
    Tasks, add_tasks, check_undisputed, disk, earlier, format,
};
use crate::Error;
use crate::engine::WorkloadName;
use crate::figure::Problem;
use crate::methods::sampler::rng::fresh_seed;
use crate::stats::Work;

/// A file with no more older records than this is always replaced, to keep small runs tidy.
const FEW_RECORDS: usize = 32;

#[derive(Debug)]
pub(super) struct Writer {
    /// The key of its problem.
    problem: String,
    workload: WorkloadName,
    seeds: Vec<u64>,
    /// For a mean, what it measures.
    subject: Option<JsonText>,
    /// Those of the files that it has taken over.
    pub(super) jobs: Vec<earlier::Job>,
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

    /// The tasks for the next file: its own, and then the others that still say something.
    fn tasks_with(&self, own: Option<&Task>) -> Vec<Task> {
        let mut all = Vec::from_iter(self.tasks.values().map(Box::as_ref).chain(own));
        all.sort_by_key(|task| Reverse((task.started, task.saves)));
        let (mut assignments, mut goals) = (HashSet::new(), HashSet::new());
        let are_last = Vec::from_iter(all.iter().map(|task| {
            let is_last_with_stops = goals.insert((task.assignment(), JsonText::of(&task.stops)));
            assignments.insert(task.assignment())
                || is_last_with_stops && task.finished != Some(true)
        }));
        // The time of each task after an interrupted one may count toward what that was asked.
        let is_interrupted =
            |task: &Task| task.stops.seconds.is_some() && task.finished != Some(true);
        let interrupted =
            all.iter().zip(&are_last).rposition(|(task, &is_last)| is_last && is_interrupted(task));
        let all = all.into_iter().enumerate().filter_map(|(place, task)| {
            let is_needed = are_last[place] || Some(place) < interrupted;
            (is_needed && own.is_none_or(|own| task.id != own.id)).then_some(task)
        });
        own.into_iter().cloned().chain(all.map(Task::anonymous)).collect()
    }
}

impl Store {
    /// Prepares to save these sorted seeds of a workload.
    pub fn begin(&mut self, problem: &Problem, workload: &WorkloadName, seeds: &[u64]) {
        self.run_on(problem);
        // Drafts are what crashes left. A live writer whose draft goes simply writes it again.
        let drafts = self.scan.listing.iter().filter(|(_, kind)| {
            matches!(kind, FileKind::Draft(id) if id.is_none_or(|id| id.may_hold_any(seeds)))
        });
        self.writer = Some(Writer {
            problem: problem.key(),
            workload: workload.clone(),
            seeds: seeds.to_vec(),
            subject: None,
            jobs: Vec::new(),
            tasks: Tasks::new(),
            carried: self.only_in_damaged_files(&problem.key()),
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

    /// Has each save from now on say who wrote it and what for, after [`Self::begin`].
    pub fn begin_task(&mut self, start: TaskStart<'_>) {
        let writer = self.writer.as_ref().expect("`begin` comes first");
        let started = self.stored_runs[&writer.problem].next_start();
        self.task = Some(OwnTask::new(start, &writer.workload, started));
        self.turn_task_to_writer();
    }

    fn turn_task_to_writer(&mut self) {
        if let (Some(own), Some(writer)) = (&mut self.task, &self.writer) {
            let trials = writer.trials(&self.stored_runs[&writer.problem].ledger);
            own.work_on(&writer.workload, &writer.seeds, trials);
        }
    }

    /// Shows the task as a save would, in a store that is only in memory.
    #[cfg(test)]
    pub fn keep_task(&mut self) {
        let (own, writer) = self.task.as_mut().zip(self.writer.as_ref()).unwrap();
        own.update(0);
        self.stored_runs.get_mut(&writer.problem).unwrap().add_task(own.task.clone());
    }

    /// The run that it writes to.
    pub fn own_run(&self) -> &StoredRun {
        &self.stored_runs[&self.writer.as_ref().expect("`begin` comes first").problem]
    }

    /// Has the records of a mean say what it measures.
    pub fn set_subject(&mut self, subject: &impl Serialize) {
        self.writer.as_mut().expect("`begin` comes first").subject = Some(JsonText::of(subject));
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
        self.amend_task(|task| task.result = Some(JsonText::of(result)));
    }

    pub fn set_whole(&mut self, is_whole: bool) {
        self.task.iter_mut().for_each(|own| own.task.whole = is_whole);
    }

    /// Has the next save say that the task has ended, and whether it got to one of its stops.
    pub fn end_task(&mut self, is_finished: bool) {
        self.amend_task(|task| task.finished = Some(is_finished));
    }

    /// The records that only damaged files hold. Saving them lets the user delete those files.
    fn only_in_damaged_files(&self, problem: &String) -> BTreeSet<Key> {
        let files = self.files.values().filter(|file| file.problem.as_ref() == Some(problem));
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
        let ledger = &self.stored_runs[&writer.problem].ledger;
        for (path, file) in &self.files {
            let is_ours = file.problem.as_ref() == Some(&writer.problem);
            if is_ours && file.state == FileState::Sound && is_wanted(ledger, &file.keys) {
                writer.replaced.push(path.to_path_buf());
                writer.carried.extend(file.keys.iter().cloned());
                earlier::add_jobs(&mut writer.jobs, &file.jobs);
                add_tasks(&mut writer.tasks, file.tasks.iter().cloned());
            }
        }
    }

    /// Adds the work of some seeds to the ledger, for the next save.
    pub fn add_work(&mut self, updates: impl IntoIterator<Item = (u64, Work)>) {
        for (seed, work) in updates {
            let Writer { workload, subject, .. } =
                self.writer.as_ref().expect("`begin` comes first");
            let mut record =
                Record { subject: subject.clone(), ..Record::new(workload, seed, work) };
            if let Some(head) =
                self.own_run().ledger.head(workload, seed).filter(|_| subject.is_some())
            {
                let is_kept = |trials: u64| trials.is_power_of_two() && trials < record.trials();
                record.fingerprints =
                    head.fingerprints().filter(|each| is_kept(each.trials)).collect();
            }
            self.add([record]);
        }
    }

    pub(super) fn add(&mut self, updates: impl IntoIterator<Item = Record>) {
        let is_on_disk = self.is_on_disk();
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let run = self.stored_runs.get_mut(&writer.problem).expect("`begin` made it");
        for mut record in updates {
            if is_on_disk {
                writer.carried.insert(record.key());
                writer.has_saved = false;
                run.add_record(record);
            } else {
                run.learn(&mut record.workload);
                run.ledger.replace_head(record);
            }
        }
    }

    /// Moves a store that was in memory into a new directory in this folder, and saves it there.
    pub fn keep_in(&mut self, folder: &Path) -> io::Result<()> {
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let path = folder.join(format!("magicount-{}-{:08x}", writer.problem, fresh_seed() as u32));
        let absolute = std::path::absolute(&path)?;
        fs::create_dir(&absolute)?;
        writer.carried.extend(self.stored_runs[&writer.problem].ledger.records().map(Record::key));
        (self.path, self.absolute) = (path, absolute.clone());
        let synced = absolute.parent().map_or(Ok(()), disk::sync_directory);
        synced.and_then(|()| self.write()).inspect_err(|_| {
            let _ = fs::remove_dir(&absolute);
            self.path.clear();
        })
    }

    /// Saves what is new, or shows that the task is alive. After a failure the next save tries again.
    pub fn save(&mut self) -> Result<(), Error> {
        let Some(writer) = self.writer.as_ref().filter(|_| self.is_on_disk()) else {
            return Ok(());
        };
        if writer.has_saved && !self.task.as_ref().is_some_and(OwnTask::is_due) {
            return Ok(());
        }
        check_undisputed(self.own_run())?;
        self.write().map_err(|error| self.save_failure(&error))
    }

    fn write(&mut self) -> io::Result<()> {
        let writer = self.writer.as_mut().expect("`begin` comes first");
        let run = self.stored_runs.get_mut(&writer.problem).expect("`begin` made it");
        let ledger = &run.ledger;
        let heads = writer.seeds.iter().filter_map(|&seed| ledger.head(&writer.workload, seed));
        writer.carried.extend(heads.map(Record::key));
        writer.carried.retain(|key| ledger.get(key).is_some());
        let records: Vec<&Record> =
            writer.carried.iter().filter_map(|key| ledger.get(key)).collect();
        let seeds = || records.iter().map(|record| record.seed);
        let range = seeds().min().unwrap_or(0)..=seeds().max().unwrap_or(0);
        let id = *writer.last_id.insert(FileId::after(writer.last_id, range));
        self.task.iter_mut().for_each(|own| own.update(writer.trials(ledger)));
        let is_kept =
            records.len().saturating_sub(writer.seeds.len()) > writer.seeds.len().max(FEW_RECORDS);
        let mut tasks = writer.tasks_with(self.task.as_ref().map(|own| &own.task));
        // Only a file that the task will replace names its host.
        if let Some(own) = tasks.first_mut().filter(|own| is_kept || own.finished.is_some()) {
            *own = own.anonymous();
        }
        disk::write(&self.absolute, id, |out| {
            format::write(out, &run.problem, &writer.jobs, &tasks, &records)
        })?;
        writer.has_saved = true;
        let path = self.path.join(id.file_name(FINISHED));
        let problem = Some(writer.problem.clone());
        let keys = writer.carried.iter().cloned().collect();
        let file =
            File { problem, keys, jobs: writer.jobs.clone(), tasks, state: FileState::Sound };
        self.files.insert(path.as_path().into(), file);

        // A file that cannot be deleted wastes space and does no other harm.
        for old in writer.replaced.drain(..) {
            let _ = fs::remove_file(self.absolute.join(old.file_name().unwrap_or_default()));
            self.files.remove(old.as_path());
        }
        if is_kept {
            writer.carried.clear();
        } else {
            writer.replaced.push(path);
        }
        self.task.iter().for_each(|own| run.add_task(own.task.clone()));
        Ok(())
    }

    /// Saves only the task, with its trials so far, if it is time to show that it is alive.
    pub fn save_sign_of_life(&mut self, trials: u64) -> Result<(), Error> {
        let is_on_disk = self.is_on_disk();
        let own = self.task.as_mut().filter(|own| is_on_disk && own.is_due());
        let Some((own, writer)) = own.zip(self.writer.as_mut()) else { return Ok(()) };
        own.update(trials);
        let directory = &self.absolute;
        let seeds = writer.seeds[0]..=writer.seeds[writer.seeds.len() - 1];
        let id = FileId::after(writer.last_sign_of_life, seeds);
        let (problem, tasks) =
            (&self.stored_runs[&writer.problem].problem, std::slice::from_ref(&own.task));
        if let Err(error) =
            disk::write(directory, id, |out| format::write(out, problem, &[], tasks, &[]))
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
    pub fn finish(&mut self) -> Result<u64, Error> {
        self.save()?;
        self.list()?;
        let writer = self.writer.as_ref().expect("`begin` comes first");
        let seeds = writer.seeds.clone();
        let key = writer.problem.clone();
        if !self.scan.has_lost_files {
            return self.refresh(&seeds).map(|()| 0);
        }
        // Files have vanished. Either another process has replaced them, or the directory itself
        // was replaced. So read it afresh, and put back any of this run's own records that are
        // missing.
        let all_trials = |store: &Self| {
            let ledger = &store.stored_runs[&key].ledger;
            let heads = ledger.workloads().flat_map(|workload| ledger.heads(workload));
            heads.fold(0u64, |sum, (_, head)| sum.saturating_add(head.trials()))
        };
        let mut fresh =
            Self { path: self.path.clone(), absolute: self.absolute.clone(), ..Self::default() };
        fresh.refresh(&seeds)?;
        let run = &self.stored_runs[&key];
        let ledger = &fresh.run_on(&run.problem).ledger;
        let own = run.ledger.streams(&writer.workload);
        let own = own.filter(|(seed, _)| seeds.binary_search(seed).is_ok());
        let missing = own
            .flat_map(|(_, records)| records)
            .filter(|record| ledger.get(&record.key()).is_none());
        let missing = Vec::from_iter(missing.cloned());
        (fresh.writer, fresh.task) = (self.writer.take(), self.task.take());
        fresh.add(missing);
        let saved = fresh.save();
        let gone = all_trials(self).saturating_sub(all_trials(&fresh));
        *self = fresh;
        saved.map(|()| if self.unread_writers() == 0 { gone } else { 0 })
    }
}
