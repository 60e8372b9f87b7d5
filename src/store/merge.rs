//! Several run directories as one, with every stream counted once.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::name::FileId;
use super::{Detail, Store, StoredRun, StoredRuns, Task, add_tasks, disk, earlier, no_run};
use crate::Error;

/// How far below a parent folder runs are looked for.
const MAX_DEPTH: usize = 4;

/// The work that more than one directory holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overlap {
    pub trials: u64,
    pub cpu_seconds: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Merge {
    pub stored_runs: StoredRuns,
    overlaps: BTreeMap<String, Overlap>,
    /// Damaged files and contradictions.
    pub faults: Vec<Error>,
    /// The files of a later release, each with its warning.
    pub newer_files: Vec<(PathBuf, String)>,
}

/// Reads run directories, folders of them, and single files. Each goes to `take` with its path.
pub(crate) fn for_each_store(
    paths: &[PathBuf],
    detail: Detail,
    take: &mut dyn FnMut(&Path, Store),
) -> Result<(), Error> {
    let is_searched = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || entry.file_type().is_dir() && !is_hidden
    };
    for path in paths {
        let walk = WalkDir::new(path).max_depth(MAX_DEPTH).follow_links(true).sort_by_file_name();
        let (mut entries, mut has_run) = (walk.into_iter().filter_entry(is_searched), false);
        while let Some(entry) = entries.next() {
            // A broken link or a loop holds no run.
            let Ok(entry) = entry else { continue };
            let is_folder = entry.file_type().is_dir();
            let store = if is_folder {
                Store::open_with(entry.path(), &[], detail)?
            } else {
                Store::of_file(entry.path(), detail)?
            };
            if !store.is_empty() {
                take(entry.path(), store);
                has_run = true;
                if is_folder {
                    entries.skip_current_dir();
                }
            }
        }
        if !has_run {
            return Err(no_run(path));
        }
    }
    Ok(())
}

impl Merge {
    /// Reads run directories, folders of them, and single files.
    pub fn read(paths: &[PathBuf], detail: Detail) -> Result<Self, Error> {
        let mut merge = Self::default();
        for_each_store(paths, detail, &mut |_, store| merge.add(store))?;
        merge.settle();
        Ok(merge)
    }

    /// Leaves out the streams that are disputed, once every store has been added.
    pub fn settle(&mut self) {
        for StoredRun { ledger, .. } in self.stored_runs.values_mut() {
            ledger.remove_disputed();
            self.faults.extend(ledger.disputes.values().cloned().map(Error::failure));
        }
    }

    pub fn add(&mut self, store: Store) {
        self.faults.extend(store.damage().cloned().map(Error::failure));
        self.newer_files
            .extend(store.newer_files().map(|(path, text)| (path.into(), text.clone())));
        for (key, added) in store.stored_runs {
            let overlap = self.overlaps.entry(key.clone()).or_default();
            let Some(stored_run) = self.stored_runs.get_mut(&key) else {
                self.stored_runs.insert(key, added);
                continue;
            };
            let StoredRun { ledger: added, jobs, tasks, .. } = added;
            stored_run.add_jobs(&jobs);
            tasks.into_values().for_each(|task| stored_run.add_task(*task));
            for (_, head) in added.workloads().flat_map(|workload| added.heads(workload)) {
                if let Some(known) = stored_run.ledger.head(&head.workload, head.seed) {
                    let shorter = if head.trials() < known.trials() { head } else { known };
                    overlap.trials = overlap.trials.saturating_add(shorter.trials());
                    overlap.cpu_seconds += shorter.work.cpu_seconds;
                }
            }
            added.records().for_each(|record| stored_run.add_record(record.clone()));
            stored_run.ledger.disputes.extend(added.disputes);
        }
    }

    pub fn overlap(&self, key: &str) -> Overlap {
        self.overlaps[key]
    }

    /// Adds the one stored run to `target`, as a single file. Files of later releases are copied as
    /// they are.
    pub fn write_into(&self, mut target: Store) -> Result<(), Error> {
        let sound =
            self.stored_runs.values().find(|stored_run| stored_run.ledger.disputes.is_empty());
        let Some(run @ StoredRun { problem, ledger, jobs, tasks, .. }) = sound else {
            return Err(Error::failure(format!(
                "nothing was written to {}: repair these faults first",
                target.path.display()
            )));
        };
        target.create()?;
        let last = run.history().pop().map(|asked| asked.workload);
        let Some(workload) = last.or(ledger.workloads().next()) else { return Ok(()) };
        target.begin(
            problem,
            workload,
            &Vec::from_iter(ledger.heads(workload).map(|(seed, _)| seed)),
        );
        let writer = target.writer.as_mut().expect("begun above");
        earlier::add_jobs(&mut writer.jobs, jobs);
        add_tasks(&mut writer.tasks, tasks.values().map(|task| Task::clone(task)));
        target.take_over(|_, _| true);
        target.add(ledger.records().cloned());
        target.save()?;

        let mut kept: Vec<_> =
            target.newer_files().filter_map(|(path, _)| fs::read(path).ok()).collect();
        for (path, _) in &self.newer_files {
            let copied = fs::read(path).and_then(|bytes| {
                if !kept.contains(&bytes) {
                    disk::write(&target.absolute, FileId::after(None, 0..=u64::MAX), |out| {
                        out.write_all(&bytes)
                    })?;
                    kept.push(bytes);
                }
                Ok(())
            });
            copied.map_err(|error| {
                Error::failure(format!(
                    "cannot copy {} ({error}): copy it yourself",
                    path.display()
                ))
            })?;
        }
        Ok(())
    }
}
