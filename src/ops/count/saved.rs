//! Counts as a run directory holds them.
//!
//! A record holds the total of the first parts of one shard, which the store files where it would
//! file a seed. It means nothing unless today's parts are the same, so a count's name has a digest
//! of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rangemap::RangeInclusiveSet;

use super::Shard;
use super::counted::CountProgress;
use super::parts::Parts;
use crate::Error;
use crate::figure::Problem;
use crate::methods::{CountName, PartCounter, Proof};
use crate::ops::cuts::cuts;
use crate::ops::driver::Driver;
use crate::ops::published::Published;
use crate::run::{Pool, Stop, Stream, Streams, WorkloadName};
use crate::stats::{Summary, Wide, Work};
use crate::store::{Ledger, Record, Store, StoredRun};
use crate::text::{Message, Remedy, message};

/// The first parts of some shards of one count. A count that is not shared out has one shard.
pub(crate) struct SavedCount {
    pub name: WorkloadName,
    pub id: CountName,
    pub parts: u64,
    /// The finished parts of each shard that was begun.
    parts_done: BTreeMap<u64, u64>,
    /// The total of those parts.
    work: Work,
    cuts: u64,
}

impl SavedCount {
    /// A count that has not begun.
    pub fn new(problem: &Problem, counter: &dyn PartCounter, shards: u64) -> Self {
        let id = CountName { digest: Some(counter.digest()), shards };
        Self::unread(id.stored(problem), id, counter.parts())
    }

    fn unread(name: WorkloadName, id: CountName, parts: u64) -> Self {
        Self { name, id, parts, parts_done: BTreeMap::new(), work: Work::default(), cuts: 0 }
    }

    /// The counts of a problem in a run directory, the latest last. They differ in their parts or
    /// in their shards.
    pub fn all(problem: &Problem, stored_run: &StoredRun) -> Vec<Self> {
        let counts = stored_run.jobs.iter().filter_map(|job| {
            let id = CountName::parse(&job.workload, problem)?;
            Some(Self::unread(job.workload.clone(), id, job.stops.trials?).read_from(stored_run))
        });
        counts.collect()
    }

    /// This count, as a stored run has it now.
    pub fn read_from(self, run: &StoredRun) -> Self {
        Self {
            parts_done: self
                .heads(&run.ledger)
                .map(|(shard, head)| (shard, head.trials()))
                .collect(),
            work: self.heads(&run.ledger).map(|(_, head)| &head.work).sum(),
            cuts: cuts(run, &self.name),
            ..self
        }
    }

    fn heads<'a>(&self, ledger: &'a Ledger) -> impl Iterator<Item = (u64, &'a Record)> {
        ledger.heads(&self.name).filter(|(shard, _)| *shard < self.id.shards)
    }

    /// The one of these that has come furthest.
    pub fn furthest(counts: impl IntoIterator<Item = Self>) -> Option<Self> {
        counts.into_iter().max_by(|a, b| a.share_done().total_cmp(&b.share_done()))
    }

    /// The shards that were begun.
    pub fn shards(&self) -> impl Iterator<Item = Shard> {
        self.parts_done.keys().map(|&number| Shard { number, of: self.id.shards })
    }

    /// The finished parts of a shard, with all its parts as the goal.
    pub fn stream(&self, shard: Shard, ledger: &Ledger) -> Stream {
        let work = ledger.head(&self.name, shard.number).map(|head| head.work.clone());
        Stream {
            seed: shard.number,
            work: work.unwrap_or_default(),
            goals: vec![shard.parts(self.parts)],
        }
    }

    /// The total of the shards that are not among these sorted ones.
    pub fn work_besides(&self, shards: &[u64], ledger: &Ledger) -> Work {
        let others = self.heads(ledger).filter(|(shard, _)| shards.binary_search(shard).is_err());
        others.map(|(_, head)| &head.work).sum()
    }

    pub fn parts_left(&self, shard: Shard) -> u64 {
        shard.parts(self.parts).saturating_sub(*self.parts_done.get(&shard.number).unwrap_or(&0))
    }

    /// The runs of shards that have parts left.
    pub fn unfinished_shards(&self) -> Vec<RangeInclusive<u64>> {
        self.shards_besides(self.shards().filter(|&shard| self.parts_left(shard) == 0))
    }

    /// The runs of shards that no task has begun.
    pub fn missing_shards(&self) -> Vec<RangeInclusive<u64>> {
        self.shards_besides(self.shards())
    }

    fn shards_besides(&self, shards: impl Iterator<Item = Shard>) -> Vec<RangeInclusive<u64>> {
        let shards = RangeInclusiveSet::from_iter(shards.map(|shard| shard.number..=shard.number));
        shards.gaps(&(0..=self.id.shards.min(self.parts).saturating_sub(1))).collect()
    }

    pub fn progress(&self) -> CountProgress {
        let Work { ref tally, cpu_seconds, .. } = self.work;
        CountProgress { parts: self.parts, parts_done: tally.trials, cpu_seconds }
    }

    pub fn share_done(&self) -> f64 {
        self.progress().parts_done as f64 / self.parts as f64
    }

    /// The count, if every part is there once.
    pub fn proof(&self, problem: &Problem) -> Result<Option<Proof>, Error> {
        let is_finished = self.progress().is_finished() && self.unfinished_shards().is_empty();
        is_finished.then(|| Proof::by_search(self.work.tally.whole_sum(), problem)).transpose()
    }

    /// The estimate of the count from its finished parts. Each shard has an unbroken run of them,
    /// so the slow parts, which are the rich ones, have their due share.
    pub fn estimate(&self, problem: &Problem) -> Summary {
        self.estimate_from(&self.work, problem)
    }

    pub fn estimate_from(&self, finished: &Work, problem: &Problem) -> Summary {
        Summary::of_total(
            finished,
            self.parts,
            Wide::from_integer(&problem.divisor(), 0),
            self.cuts,
        )
    }

    /// Whether more parts can be added to it. Without a digest nothing says what its parts were.
    pub fn can_go_on(&self) -> bool {
        self.id.digest.is_some() || self.progress().is_finished()
    }

    pub fn has_parts_of(&self, counter: &dyn PartCounter) -> bool {
        self.parts == counter.parts() && self.id.digest == Some(counter.digest())
    }

    /// Refuses a counter with other parts.
    pub(super) fn check_parts(
        &self,
        counter: &dyn PartCounter,
        store: &Store,
        problem: &Problem,
    ) -> Result<(), Error> {
        if self.has_parts_of(counter) {
            return Ok(());
        }
        let last = self.heads(store.ledger(&problem.key())).last();
        Err(Error::input(format!(
            "the count in {} was cut into other parts than this release cuts it into, so going on would \
             give a wrong total: finish it with magicount {}, or start again in another directory",
            store.path().display(),
            last.map_or(crate::VERSION, |(_, record)| &record.version).escape_debug()
        )))
    }

    /// Counts the first parts of some shards again, and saves nothing.
    pub(in crate::ops) fn recount(
        &self,
        counter: &dyn PartCounter,
        streams: &mut Streams,
        driver: &mut Driver<'_>,
        pool: &Pool,
    ) -> Result<Stop, Error> {
        let mut parts_done =
            |total: &Work| Summary { trials: total.tally.trials, ..Summary::unknown() };
        driver.run(pool, &Parts { counter, shards: self.id.shards }, streams, &mut parts_done, None)
    }
}

/// The fault, if a finished count is not the published exact one.
pub(in crate::ops) fn contradiction(problem: &Problem, proof: &Proof) -> Option<Message> {
    let known = Published::of(problem)
        .filter(|known| known.is_exact() && known.text() != proof.count.to_string())?;
    let (found, published, source) = (&proof.count, known.text(), known.source());
    Some(message!(
        "the count gave {found}, but the published exact count is {published} ({source}), so a \
         machine may be faulty: run ",
        Remedy::SelfTest,
        " there, and ",
        Remedy::Replay,
        " on another"
    ))
}
