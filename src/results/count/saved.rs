//! Counts as a run directory holds them.
//!
//! A record holds the total of the first parts of one shard, which the store files where it would
//! file a seed. It means nothing unless today's parts are the same, so a count's name has a digest
//! of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use rangemap::RangeInclusiveSet;

use super::Shard;
use super::counted::CountProgress;
use crate::Error;
use crate::engine::{Stream, WorkloadName};
use crate::figure::Problem;
use crate::methods::{CountName, PartCounter, Proof};
use crate::results::{Published, cuts};
use crate::stats::{Summary, Wide, Work};
use crate::store::{Asked, Ledger, Record, Request, StoredRun, WorkloadKind};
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
    pub fn all(run: &StoredRun) -> Vec<Self> {
        let mut counts = Vec::<Self>::new();
        for Asked { workload, request, .. } in run.history() {
            if let (WorkloadKind::Count(id), Request::Count { parts: Some(parts), .. }) =
                (run.kind(workload), request)
            {
                counts.retain(|count| count.name != *workload);
                counts.push(Self::unread(workload.clone(), id.clone(), parts));
            }
        }
        counts.into_iter().map(|count| count.read_from(run)).collect()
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
    pub(crate) fn check_parts(
        &self,
        counter: &dyn PartCounter,
        run: &StoredRun,
        directory: &Path,
    ) -> Result<(), Error> {
        if self.has_parts_of(counter) {
            return Ok(());
        }
        let last = self.heads(&run.ledger).last();
        Err(Error::input(format!(
            "the count in {} was cut into other parts than this release cuts it into, so going on would \
             give a wrong total: finish it with magicount {}, or start again in another directory",
            directory.display(),
            last.map_or(crate::VERSION, |(_, record)| &record.version).escape_debug()
        )))
    }
}

/// The fault, if a finished count is not the published exact one.
pub(crate) fn contradiction(problem: &Problem, proof: &Proof) -> Option<Message> {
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
