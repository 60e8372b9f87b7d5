//! The records of a run, in memory: for each stream its latest tally and those at doubling lengths.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use super::request::JsonText;
use crate::engine::WorkloadName;
use crate::stats::{Fingerprint, Work};
use crate::text::{Message, Remedy, message};

/// The first trials of one stream, which is one workload with one seed.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub workload: WorkloadName,
    pub seed: u64,
    /// The release that computed it.
    pub version: Cow<'static, str>,
    pub work: Work,
    /// For a mean, what it measures.
    pub subject: Option<JsonText>,
    /// For a mean, those of the earlier milestones, whose large sums are not kept.
    pub(super) fingerprints: Vec<Fingerprint>,
    /// The file that it was read from.
    pub(super) source: Option<Arc<Path>>,
    /// If its stream is abridged, a hash of each milestone that it stands for, by the logarithm of
    /// its length, or 0. They serve to find contradictions.
    pub(super) milestones: Box<[u32]>,
}

/// Names a record: its workload, seed and length.
pub(crate) type Key = (WorkloadName, u64, u64);

impl Record {
    pub fn new(workload: &WorkloadName, seed: u64, work: Work) -> Self {
        Self {
            workload: workload.clone(),
            seed,
            version: crate::VERSION.into(),
            work,
            subject: None,
            fingerprints: Vec::new(),
            source: None,
            milestones: Box::default(),
        }
    }

    pub fn trials(&self) -> u64 {
        self.work.tally.trials
    }

    /// For a mean, those of its milestones and its own, by ascending length.
    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        let own = Fingerprint::of(self.trials(), self.work.tally.means.as_deref());
        self.fingerprints.iter().copied().chain([own])
    }

    pub fn key(&self) -> Key {
        (self.workload.clone(), self.seed, self.trials())
    }

    /// A *milestone* is a record whose length is a power of two. It is kept for good, while any
    /// other record is superseded by a longer one.
    pub fn is_milestone(&self) -> bool {
        self.trials().is_power_of_two()
    }

    /// The longest of one stream's records, standing for them all.
    pub(super) fn abridged(stream: &[Self]) -> Self {
        let head = stream.iter().max_by_key(|record| record.trials()).expect("a record");
        let mut milestones =
            vec![0; head.trials().checked_ilog2().map_or(0, |last| last as usize + 1)];
        for record in stream.iter().filter(|record| record.is_milestone()) {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&record.work.tally);
            milestones[record.trials().ilog2() as usize] = hash as u32;
        }
        Self { milestones: milestones.into(), ..head.clone() }
    }

    /// The first length at which two records of one stream are known to differ.
    fn first_difference(&self, other: &Self) -> Option<u64> {
        let mut pairs = self.milestones.iter().zip(&other.milestones);
        let milestone = pairs.position(|(&a, &b)| a != b && a != 0 && b != 0);
        let differs = self.trials() == other.trials() && self.work.tally != other.work.tally;
        milestone.map(|place| 1 << place).or(differs.then_some(self.trials()))
    }
}

/// Two tallies of the same trials that differ, in words.
fn contradiction(first: &Record, second: &Record, trials: u64) -> Message {
    let [a, b] = [first, second].map(|record| {
        record.source.as_ref().map_or("this run".into(), |path| path.display().to_string())
    });
    let Record { workload, seed, .. } = first;
    message!(
        "{a} and {b} disagree on the first {trials} trials of seed {seed} of {workload}: run ",
        Remedy::Replay,
        " on each, and move the wrong one away"
    )
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    /// Each stream's records by ascending length. The last is its *head*.
    workloads: BTreeMap<WorkloadName, BTreeMap<u64, Vec<Record>>>,
    /// The streams whose records contradict each other, each with its first contradiction.
    pub(super) disputes: BTreeMap<(WorkloadName, u64), Message>,
}

impl Ledger {
    fn stream_mut(&mut self, record: &Record) -> &mut Vec<Record> {
        let streams = self.workloads.entry(record.workload.clone()).or_default();
        streams.entry(record.seed).or_insert_with(|| Vec::with_capacity(1))
    }

    /// Adds a record, unless a longer one makes it needless.
    pub(super) fn insert(&mut self, record: Record) {
        let records = self.stream_mut(&record);
        let difference = |known| Some((known, record.first_difference(known)?));
        if let Some((known, trials)) = records.iter().find_map(difference) {
            let message = contradiction(known, &record, trials);
            self.disputes.entry((record.workload, record.seed)).or_insert(message);
            return;
        }
        match records.binary_search_by_key(&record.trials(), Record::trials) {
            Ok(place) => {
                let abandoned = &mut records[place].work.abandoned_seconds;
                *abandoned = abandoned.max(record.work.abandoned_seconds);
            }
            Err(place) if place == records.len() => {
                records.pop_if(|head| !head.is_milestone());
                records.push(record);
            }
            Err(place) if record.is_milestone() => records.insert(place, record),
            Err(_) => {}
        }
        // The sums of a mean are large, so it keeps only one earlier record to fall back on.
        if records[0].subject.is_some() {
            records.drain(..records.len().saturating_sub(2));
        }
    }

    /// Keeps only this record of its stream, for runs that need no history.
    pub(super) fn replace_head(&mut self, record: Record) {
        let records = self.stream_mut(&record);
        records.clear();
        records.push(record);
    }

    /// Drops the streams whose records contradict each other, since either record could be the
    /// wrong one.
    pub fn remove_disputed(&mut self) {
        for (workload, seed) in self.disputes.keys() {
            self.workloads.get_mut(workload).and_then(|streams| streams.remove(seed));
        }
    }

    pub fn workloads(&self) -> impl Iterator<Item = &WorkloadName> {
        self.workloads.keys()
    }

    pub fn streams(&self, workload: &WorkloadName) -> impl Iterator<Item = (u64, &[Record])> {
        let streams = self.workloads.get(workload).into_iter().flatten();
        streams.map(|(&seed, records)| (seed, records.as_slice()))
    }

    pub fn heads(&self, workload: &WorkloadName) -> impl Iterator<Item = (u64, &Record)> {
        self.streams(workload).filter_map(|(seed, records)| Some((seed, records.last()?)))
    }

    pub fn head(&self, workload: &WorkloadName, seed: u64) -> Option<&Record> {
        self.workloads.get(workload)?.get(&seed)?.last()
    }

    pub fn get(&self, (workload, seed, trials): &Key) -> Option<&Record> {
        let records = self.workloads.get(workload)?.get(seed)?;
        records.iter().find(|record| record.trials() == *trials)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.workloads.values().flat_map(BTreeMap::values).flatten()
    }
}
