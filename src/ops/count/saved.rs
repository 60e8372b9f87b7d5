//! Counts as a run directory holds them.
//!
//! A record of a count holds the total of its first parts, and means nothing unless today's parts are
//! the same. So a count's name ends with a digest of its *partition* into parts.

use std::ops::ControlFlow;

use super::counted::CountProgress;
use crate::RawError;
use crate::figure::Problem;
use crate::methods::search::Counter;
use crate::methods::{Origin, Proof, count_name};
use crate::run::{OrderedPool, Stop};
use crate::sampler::SamplerName;
use crate::stats::Work;
use crate::store::{Record, StoredRun};

/// A count has one list of records, which the store files where it would file a seed.
pub(super) const SHARD: u64 = 0;

/// Release 0.2.0 saved no digest, so this many of its parts are counted again as a check.
const PARTS_CHECKED: u64 = 16;

/// The first parts of one count.
pub(crate) struct SavedCount {
    pub name: SamplerName,
    pub parts: u64,
    /// By ascending number of parts.
    records: Vec<Record>,
}

impl SavedCount {
    /// A count that has not begun.
    pub fn new(problem: &Problem, counter: &Counter) -> Self {
        let name = count_name(problem, Some(&counter.partition()));
        Self { name, parts: counter.subtrees(), records: Vec::new() }
    }

    /// The counts of a problem in a run directory. There are several only if their partitions differ.
    pub fn all(problem: &Problem, stored_run: &StoredRun) -> Vec<Self> {
        let jobs =
            stored_run.jobs.iter().filter(|job| Origin::of(&job.sampler, problem) == Origin::Count);
        let counts = jobs.filter_map(|job| {
            let (_, records) = stored_run.ledger.streams(&job.sampler).next()?;
            Some(Self {
                name: job.sampler.clone(),
                parts: job.stops.trials?,
                records: records.to_vec(),
            })
        });
        counts.collect()
    }

    /// The count that has come furthest.
    pub fn furthest(problem: &Problem, stored_run: &StoredRun) -> Option<Self> {
        Self::all(problem, stored_run)
            .into_iter()
            .max_by(|a, b| a.share_done().total_cmp(&b.share_done()))
    }

    /// The total of the finished parts.
    pub fn work(&self) -> Work {
        self.records.last().map(|record| record.work.clone()).unwrap_or_default()
    }

    pub fn progress(&self) -> CountProgress {
        let Work { tally, cpu_seconds, .. } = self.work();
        CountProgress { parts: self.parts, parts_done: tally.trials, cpu_seconds }
    }

    pub fn share_done(&self) -> f64 {
        self.progress().parts_done as f64 / self.parts as f64
    }

    /// The count, if every part is finished.
    pub fn proof(&self, problem: &Problem) -> Result<Option<Proof>, RawError> {
        let is_finished = self.progress().is_finished();
        is_finished.then(|| Proof::by_search(self.work().tally.whole_sum(), problem)).transpose()
    }

    /// The release that last worked on it.
    pub fn release(&self) -> &str {
        self.records.last().map_or(crate::VERSION, |record| &record.version)
    }

    /// Whether its name and its number of parts allow that it has this counter's partition.
    pub fn may_match(&self, problem: &Problem, counter: &Counter) -> bool {
        self.parts == counter.subtrees()
            && (self.lacks_digest(problem) || self.name == Self::new(problem, counter).name)
    }

    fn lacks_digest(&self, problem: &Problem) -> bool {
        self.name == count_name(problem, None)
    }

    /// Whether this counter can go on with it, or the stop that came before that was known.
    pub fn matches(
        &self,
        problem: &Problem,
        counter: &Counter,
        threads: OrderedPool<'_>,
    ) -> Result<Result<bool, Stop>, RawError> {
        let checked = self.records.iter().rfind(|record| record.trials() <= PARTS_CHECKED);
        let may_match = self.may_match(problem, counter);
        let Some(saved) = checked.filter(|_| may_match && self.lacks_digest(problem)) else {
            return Ok(Ok(may_match));
        };
        let mut again = Work::default();
        let stop = super::run::count_parts(counter, 0..saved.trials(), threads, |part| {
            part.inspect(|part| again.merge(part));
            ControlFlow::Continue(())
        })?;
        Ok(stop.map_or(Ok(again.tally == saved.work.tally), Err))
    }

    /// Adds the next part. Returns its record, for the store.
    pub fn add(&mut self, part: &Work) -> &Record {
        let mut total = self.work();
        total.merge(part);
        self.records = vec![Record::new(&self.name, SHARD, total)];
        &self.records[0]
    }

    /// The record of all the finished parts.
    pub fn record(&self) -> Record {
        self.records
            .last()
            .cloned()
            .unwrap_or_else(|| Record::new(&self.name, SHARD, Work::default()))
    }
}
