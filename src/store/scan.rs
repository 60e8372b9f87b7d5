//! Reading a directory whose files are being replaced all the while, perhaps by a thousand writers.
//!
//! A writer's latest file supersedes its earlier saves. So a reader needs one file of each writer,
//! and does not need the directory to stand still. A running task must read the files of its own
//! seeds. It spends only a fixed time on the others, which bounds its load on the file system.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use rayon::prelude::*;

use super::format::{self, Contents, FORMAT, NewerFormat};
use super::name::FileKind;
use super::{Computer, Detail, File, FileState, Store, StoredRun, disk, earlier};
use crate::Error;
use crate::figure::Problem;

/// A bound on how often the directory is listed. Each listing leaves fewer writers to read, so it
/// is never reached in practice.
const MAX_LISTINGS: usize = 1000;

/// On a network an open is mostly waiting, so this many go on at once.
const READERS: usize = 32;
const FILES_PER_READER: usize = 32;

/// The time that one scan spends on the files of other seeds.
const TIME_FOR_OTHERS: Duration = Duration::from_millis(500);

/// The shortest time between a running task's scans, and the time that each file adds to it.
const MIN_PAUSE: Duration = Duration::from_secs(20);
const PAUSE_PER_FILE: Duration = Duration::from_millis(50);

pub(super) type Listing = BTreeMap<PathBuf, FileKind>;

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// When each writer was last read.
    read_at: HashMap<u64, Instant>,
    /// The last listing, and how many of its writers have never been read.
    pub listing: Listing,
    unread: usize,
    /// Whether a file has vanished without a later file of the same writer in its place.
    pub has_lost_files: bool,
    pub began: Option<SystemTime>,
    /// Thousands of tasks may share one.
    computers: BTreeSet<Arc<Computer>>,
}

fn writer_of(kind: &FileKind) -> Option<u64> {
    kind.id().map(|id| id.writer)
}

fn is_draft(kind: &FileKind) -> bool {
    matches!(kind, FileKind::Draft(_))
}

impl Store {
    /// The writers whose work is missing from the ledger, since there was no time to read it.
    pub fn unread_writers(&self) -> usize {
        self.scan.unread
    }

    /// How long a running task should wait before it looks again.
    pub fn pause_between_scans(&self) -> Duration {
        MIN_PAUSE.max(PAUSE_PER_FILE * self.scan.listing.len() as u32)
    }

    /// Lists the directory, and forgets the files that have gone.
    pub(super) fn list(&mut self) -> Result<(), Error> {
        let mut listing = Listing::new();
        // One listing that overlaps a save can miss both the old file and the new.
        for _ in 0..if self.is_on_disk() { 2 } else { 0 } {
            let entries = match fs::read_dir(&self.absolute) {
                Err(error) if disk::is_gone(&error) => break,
                entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
            };
            let entries = entries.map_err(|error| self.unusable(&error))?;
            let paths = entries.into_iter().map(|entry| self.path.join(entry.file_name()));
            listing.extend(paths.filter_map(|path| FileKind::of(&path).map(|kind| (path, kind))));
        }
        let mut writers: HashSet<u64> = listing.values().filter_map(writer_of).collect();
        self.own_writer().map(|own| writers.remove(&own));
        for (path, _) in self.files.extract_if(.., |path, _| !listing.contains_key(&**path)) {
            let writer = FileKind::of(&path).as_ref().and_then(writer_of);
            self.scan.has_lost_files |= !writer.is_some_and(|writer| writers.contains(&writer));
        }
        self.scan.listing = listing;
        Ok(())
    }

    /// The files of the last listing that have not been read, among those that pass this test.
    fn new_files(&self, is_wanted: impl Fn(&FileKind) -> bool) -> Vec<(PathBuf, FileKind)> {
        let listed = self.scan.listing.iter();
        let new = listed.filter(|(path, kind)| {
            !is_draft(kind) && !self.files.contains_key(path.as_path()) && is_wanted(kind)
        });
        new.map(|(path, &kind)| (path.clone(), kind)).collect()
    }

    /// Reads the files that are new since the last scan. With no seeds it reads them all. Otherwise
    /// it reads all that may hold these seeds, and as many others as there is time for.
    pub fn refresh(&mut self, seeds: &[u64]) -> Result<(), Error> {
        self.scan.began = Some(SystemTime::now());
        self.read_all_of(seeds)?;
        let mut others = if seeds.is_empty() { Vec::new() } else { self.new_files(|_| true) };
        others.sort_by_key(|(_, kind)| {
            writer_of(kind).and_then(|writer| self.scan.read_at.get(&writer).copied())
        });
        let began = Instant::now();
        let mut any_vanished = false;
        for (path, kind) in others.iter().take_while(|_| began.elapsed() < TIME_FOR_OTHERS) {
            any_vanished |=
                !self.add_file(path, *kind, read(&self.locate(path), *kind, self.detail))?;
        }
        // A small directory is read whole, whatever was going on in it.
        if any_vanished && (began.elapsed() < TIME_FOR_OTHERS / 2 || self.stored_runs.is_empty()) {
            self.read_all_of(&[])?;
        }
        let unread = self.new_files(|_| true).into_iter().filter_map(|(_, kind)| writer_of(&kind));
        let unread = unread.filter(|writer| !self.scan.read_at.contains_key(writer));
        self.scan.unread = unread.collect::<HashSet<_>>().len();
        if self.detail != Detail::All {
            // Only a writer needs the listing again.
            self.scan.listing.clear();
        }
        Ok(())
    }

    fn read_all_of(&mut self, seeds: &[u64]) -> Result<(), Error> {
        let mut done: HashSet<u64> = HashSet::new();
        for _ in 0..MAX_LISTINGS {
            self.list()?;
            let wanted = self.new_files(|kind| {
                kind.id().is_none_or(|id| {
                    !done.contains(&id.writer) && (seeds.is_empty() || id.may_hold_any(seeds))
                })
            });
            let mut any_vanished = false;
            for files in wanted.chunks(READERS * FILES_PER_READER) {
                for ((path, kind), reading) in files.iter().zip(self.read_together(files)) {
                    any_vanished |= !self.add_file(path, *kind, reading)?;
                }
            }
            if !any_vanished {
                return Ok(());
            }
            // Names sort by writer and then by save, so each writer's latest is the one that stays.
            let finished = self.scan.listing.iter().filter(|(_, kind)| !is_draft(kind));
            let latest: HashMap<u64, &PathBuf> =
                finished.filter_map(|(path, kind)| Some((writer_of(kind)?, path))).collect();
            done.extend(
                latest
                    .iter()
                    .filter(|(_, path)| self.files.contains_key(path.as_path()))
                    .map(|(writer, _)| writer),
            );
        }
        Err(Error::failure(format!(
            "the files of {} vanish faster than they can be read: try again",
            self.path.display()
        )))
    }

    fn read_together(&self, files: &[(PathBuf, FileKind)]) -> Vec<Reading> {
        let read = |(path, kind): &(PathBuf, _)| read(&self.locate(path), *kind, self.detail);
        match rayon::ThreadPoolBuilder::new().num_threads(files.len().min(READERS)).build() {
            Ok(pool) => pool.install(|| files.par_iter().map(read).collect()),
            // A limit on threads must not end a run.
            Err(_) => files.iter().map(read).collect(),
        }
    }

    /// Adds one file's contents, and says whether the file still existed.
    pub(super) fn add_file(
        &mut self,
        path: &Path,
        kind: FileKind,
        reading: Reading,
    ) -> Result<bool, Error> {
        let name = path.display();
        let source = Arc::<Path>::from(path);
        let file = match reading {
            Err(error) if disk::is_gone(&error) && !self.locate(path).is_symlink() => {
                return Ok(false);
            }
            Err(error) if kind != FileKind::Unknown => {
                let message = format!(
                    "{name} cannot be read ({error}) and is left out: check its permissions and \
                     its disk"
                );
                File { state: FileState::Faulty(message), ..File::default() }
            }
            Err(_) | Ok(None) => File::default(),
            Ok(Some(Ok(contents))) => self.add_contents(&source, kind, contents),
            Ok(Some(Err(NewerFormat { format, version }))) => {
                return Err(Error::input(format!(
                    "{name} has format {format}, written by magicount {}, and this release reads \
                     up to format {FORMAT}: install a newer magicount",
                    version.escape_debug()
                )));
            }
        };
        self.scan.read_at.extend(writer_of(&kind).map(|writer| (writer, Instant::now())));
        self.files.insert(source, file);
        Ok(true)
    }

    fn add_contents(&mut self, source: &Arc<Path>, kind: FileKind, contents: Contents) -> File {
        let name = source.display();
        let Contents { header, records, damage, mut is_newer } = contents;
        if let Some(header) = header.as_ref().filter(|h| !self.stored_runs.contains_key(&h.problem))
        {
            let run =
                Problem::from_key(&header.problem, header.figure.as_deref()).map(StoredRun::new);
            is_newer |= run.is_none();
            self.stored_runs.extend(run.map(|run| (header.problem.clone(), run)));
        }
        let state = match damage {
            // A file with a foreign name and no valid header may never have been ours.
            Some(_) if kind == FileKind::Unknown && header.is_none() => FileState::Foreign,
            Some(damage) => FileState::Faulty(format!(
                "{name} is damaged: {damage}. Restore it from a copy; or resume the run, which \
                 keeps the undamaged work and computes lost trials again, and then delete the file"
            )),
            None if is_newer => FileState::Newer(format!(
                "{name} was written by a newer release{}, and this one cannot read all of it. It is \
                 kept as it is: install a newer magicount",
                header
                    .as_ref()
                    .map_or(String::new(), |h| format!(", {}", h.version.escape_debug()))
            )),
            None if matches!(kind, FileKind::Finished(_)) => FileState::Sound,
            None => FileState::Foreign,
        };
        let Some(mut header) = header else { return File { state, ..File::default() } };
        let mut file = File { problem: Some(header.problem.clone()), state, ..File::default() };
        let Some(stored_run) = self.stored_runs.get_mut(&header.problem) else { return file };
        earlier::upgrade(&mut header.tasks, &mut header.jobs, &stored_run.problem);
        // Only a writer needs to know what each file holds.
        if self.detail == Detail::All {
            file.keys = records.iter().map(|record| record.key()).collect();
            file.jobs.clone_from(&header.jobs);
            file.tasks.clone_from(&header.tasks);
        }
        stored_run.add_jobs(&header.jobs);
        for task in &mut header.tasks {
            self.scan.computers.insert(task.computer.clone());
            task.computer = self.scan.computers.get(&task.computer).expect("just added").clone();
        }
        if let Some(writer) = header.tasks.first_mut() {
            writer.source = Some(source.clone());
        }
        header.tasks.into_iter().for_each(|task| stored_run.add_task(task));
        for mut record in records {
            record.source = Some(source.clone());
            stored_run.add_record(record);
        }
        file
    }
}

/// What came of reading a file. It is `None` if that turns out not to be one of ours.
type Reading = io::Result<Option<Result<Contents, NewerFormat>>>;

pub(super) fn read(path: &Path, kind: FileKind, detail: Detail) -> Reading {
    let mut parsed = disk::read(path, kind)?.map(|bytes| format::read(&bytes));
    if let Some(Ok(contents)) = &mut parsed
        && detail != Detail::All
    {
        contents.abridge(detail);
    }
    Ok(parsed)
}
