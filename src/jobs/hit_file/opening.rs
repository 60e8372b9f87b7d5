//! Opens the file of hits of an estimate, without losing any that are there.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::saved_rows::SavedRows;
use super::{HitFile, header};
use crate::Error;
use crate::engine::{Streams, WorkloadName};
use crate::methods::Spec;
use crate::store::{Store, StoredRun};
use crate::text::{Message, Remedy, message};

pub(in crate::jobs) struct Opening<'a> {
    pub path: &'a Path,
    pub store: &'a Store,
    pub run: &'a StoredRun,
    pub spec: &'a Spec,
    pub seeds: &'a [u64],
    /// Whether this goes on with a task that wrote a file of hits.
    pub is_expected: bool,
}

impl Opening<'_> {
    /// The file, the saved trials whose rows it lacks, and any warning. Rows past the last save are
    /// cut off, since their trials will be run again.
    pub fn open(&self) -> Result<(HitFile, Streams, Option<Message>), Error> {
        let Self { path, store, spec, .. } = *self;
        let shown = path.display();
        let file = fs::metadata(path);
        if self.is_expected && file.is_err() {
            return Err(Error::input(message!(
                "there is no file {shown} to add this task's hits to: give ",
                Remedy::TrialsOut,
                " the folder that it is in, too"
            )));
        }
        let name = spec.name();
        let cases = spec.method.cases();
        let ledger = &self.run.ledger;
        let has_hits = ledger.heads(&name).any(|(_, head)| head.work.tally.hits > 0);
        if file.is_ok_and(|file| file.is_file() && file.len() > 0) {
            let saved = SavedRows::read(path, &header(&cases, false), ledger, &name);
            if !saved.as_ref().is_some_and(SavedRows::is_confirmed) {
                self.refuse_hits_of_others()?;
            }
            if has_hits || self.is_expected {
                let saved = saved.filter(|saved| self.is_expected || !saved.begins_late()).ok_or_else(|| {
                    Error::input(message!(
                        "{shown} does not hold the hits that this run has saved: name a new file, or \
                         write it whole with ",
                        Remedy::Replay
                    ))
                })?;
                let heads = self.seeds.iter().filter_map(|&seed| ledger.head(&name, seed));
                let missing = Streams::new(heads.filter_map(|head| saved.missing(head)));
                return Ok((HitFile::append(path, &cases, saved.length)?, missing, None));
            }
        }
        let file = HitFile::create(path, store, &cases, false)?;
        let warning = has_hits.then(|| {
            message!(
                "{shown} will lack the hits that were saved before: ",
                Remedy::Replay,
                " can write them all"
            )
        });
        Ok((file, Streams::new([]), warning))
    }

    fn refuse_hits_of_others(&self) -> Result<(), Error> {
        let run = self.run;
        let own = self.spec.name();
        let mut others = run.ledger.workloads().filter(|&name| *name != own);
        let Some(other) = others.find(|name| self.has_hits_of(name, run)) else { return Ok(()) };
        Err(Error::input(format!(
            "{} holds the hits of {other}, another sampler of this directory: name another file",
            self.path.display()
        )))
    }

    fn has_hits_of(&self, sampler: &WorkloadName, run: &StoredRun) -> bool {
        let Some(method) = run.spec(sampler).map(|spec| spec.method) else { return false };
        let path = self.path;
        // A replay of several samplers ends each row with a name.
        let second_line =
            File::open(path).ok().and_then(|file| BufReader::new(file).lines().nth(1)?.ok());
        let is_named = second_line.is_some_and(|row| row.ends_with(&format!(",{sampler}")));
        // Rows that began late cannot be confirmed, but their task knows the file's name.
        let mut requests =
            run.tasks.values().filter(|task| task.workload == *sampler).map(|task| &task.request);
        let was_asked_for =
            requests.any(|request| request.hit_file() == path.file_name().map(Path::new));
        let saved = SavedRows::read(path, &header(&method.cases(), false), &run.ledger, sampler);
        is_named
            || saved.is_some_and(|saved| saved.is_confirmed() || saved.has_rows() && was_asked_for)
    }
}
