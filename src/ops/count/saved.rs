//! Counts as a run directory holds them.
//!
//! A record holds the total of the first parts of one shard, which the store files where it would
//! file a seed. It means nothing unless today's parts are the same, so a count's name has a digest
//! of them.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, RangeInclusive};

use rangemap::RangeInclusiveSet;

use super::Shard;
use super::counted::CountProgress;
use crate::RawError;
use crate::figure::Problem;
use crate::methods::{CountName, PartCounter, Proof};
use crate::run::{OrderedPool, Stop, WorkloadName};
use crate::stats::{Summary, Wide, Work};
use crate::store::{Record, StoredRun};

/// Release 0.2.0 saved no digest, so this many of its parts are counted again as a check.
const PARTS_CHECKED: u64 = 16;

/// The first parts of some shards of one count. A count that is not shared out has one shard.
pub(crate) struct SavedCount {
    pub name: WorkloadName,
    pub id: CountName,
    pub parts: u64,
    /// For each shard that was begun, by ascending number of parts.
    records: BTreeMap<u64, Vec<Record>>,
}

impl SavedCount {
    /// A count that has not begun.
    pub fn new(problem: &Problem, counter: &dyn PartCounter, shards: u64) -> Self {
        let id = CountName { digest: Some(counter.digest()), shards };
        Self { name: id.stored(problem), id, parts: counter.parts(), records: BTreeMap::new() }
    }

    /// The counts of a problem in a run directory, the latest last. They differ in their parts or
    /// in their shards.
    pub fn all(problem: &Problem, stored_run: &StoredRun) -> Vec<Self> {
        let counts = stored_run.jobs.iter().filter_map(|job| {
            let id = CountName::parse(&job.workload, problem)?;
            let streams =
                stored_run.ledger.streams(&job.workload).filter(|stream| stream.0 < id.shards);
            let records = streams.map(|(shard, records)| (shard, records.to_vec())).collect();
            Some(Self { name: job.workload.clone(), id, parts: job.stops.trials?, records })
        });
        counts.collect()
    }

    /// The one of these that has come furthest.
    pub fn furthest(counts: impl IntoIterator<Item = Self>) -> Option<Self> {
        counts.into_iter().max_by(|a, b| a.share_done().total_cmp(&b.share_done()))
    }

    /// The shards that were begun.
    pub fn shards(&self) -> impl Iterator<Item = Shard> {
        self.records.keys().map(|&number| Shard { number, of: self.id.shards })
    }

    fn head(&self, shard: Shard) -> Option<&Record> {
        self.records.get(&shard.number)?.last()
    }

    /// The record of a shard's finished parts.
    pub fn record(&self, shard: Shard) -> Record {
        self.head(shard)
            .cloned()
            .unwrap_or_else(|| Record::new(&self.name, shard.number, Work::default()))
    }

    pub fn parts_left(&self, shard: Shard) -> u64 {
        shard.parts(self.parts).saturating_sub(self.head(shard).map_or(0, Record::trials))
    }

    /// The runs of shards that have parts left.
    pub fn unfinished_shards(&self) -> Vec<RangeInclusive<u64>> {
        let finished = self.shards().filter(|&shard| self.parts_left(shard) == 0);
        let finished =
            RangeInclusiveSet::from_iter(finished.map(|shard| shard.number..=shard.number));
        finished.gaps(&(0..=self.id.shards.min(self.parts).saturating_sub(1))).collect()
    }

    /// The total of the finished parts.
    pub fn work(&self) -> Work {
        self.records.values().filter_map(|records| Some(&records.last()?.work)).sum()
    }

    pub fn progress(&self) -> CountProgress {
        let Work { tally, cpu_seconds, .. } = self.work();
        CountProgress { parts: self.parts, parts_done: tally.trials, cpu_seconds }
    }

    pub fn share_done(&self) -> f64 {
        self.progress().parts_done as f64 / self.parts as f64
    }

    /// The count, if every part is there once.
    pub fn proof(&self, problem: &Problem) -> Result<Option<Proof>, RawError> {
        let is_finished = self.progress().is_finished() && self.unfinished_shards().is_empty();
        is_finished.then(|| Proof::by_search(self.work().tally.whole_sum(), problem)).transpose()
    }

    /// The estimate of the count from its finished parts. Each shard has an unbroken run of them,
    /// so the slow parts, which are the rich ones, have their due share.
    pub fn estimate(&self, problem: &Problem) -> Summary {
        Summary::of_total(&self.work(), self.parts, Wide::from_integer(&problem.divisor(), 0))
    }

    /// The release that last worked on it.
    pub fn release(&self) -> &str {
        self.records.values().flatten().last().map_or(crate::VERSION, |record| &record.version)
    }

    pub fn is_of_0_2_0(&self) -> bool {
        self.id.digest.is_none()
    }

    /// Whether its name and its number of parts allow that it has this counter's parts.
    pub fn may_match(&self, counter: &dyn PartCounter) -> bool {
        self.parts == counter.parts()
            && self.id.digest.as_ref().is_none_or(|own| *own == counter.digest())
    }

    /// Whether this counter can go on with it, or the stop that came before that was known.
    pub fn matches(
        &self,
        counter: &dyn PartCounter,
        threads: OrderedPool<'_>,
    ) -> Result<Result<bool, Stop>, RawError> {
        let checked =
            self.records.values().flatten().rfind(|record| record.trials() <= PARTS_CHECKED);
        let may_match = self.may_match(counter);
        let Some(saved) = checked.filter(|_| may_match && self.is_of_0_2_0()) else {
            return Ok(Ok(may_match));
        };
        let (shard, mut again) =
            (Shard { number: saved.seed, of: self.id.shards }, Work::default());
        let stop = super::run::count_parts(counter, shard, 0..saved.trials(), threads, |part| {
            part.inspect(|part| again.merge(part));
            ControlFlow::Continue(())
        })?;
        Ok(stop.map_or(Ok(again.tally == saved.work.tally), Err))
    }

    /// Adds a shard's next part. Returns the shard's record, for the store.
    pub fn add(&mut self, shard: Shard, part: &Work) -> &Record {
        let records = self.records.entry(shard.number).or_default();
        let mut total = records.pop().map(|record| record.work).unwrap_or_default();
        total.merge(part);
        *records = vec![Record::new(&self.name, shard.number, total)];
        &records[0]
    }
}
