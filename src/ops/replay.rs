//! Recomputes recorded trials and compares the digits.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::count::Shard;
use super::count::run::count_parts;
use super::count::saved::SavedCount;
use super::event::Observer;
use super::hit_file::HitFile;
use super::set_up::set_up;
use super::{Event, stored};
use crate::figure::Problem;
use crate::methods::{self, Origin, PartCounter};
use crate::ops::settings::{Settings, setters};
use crate::run::{
    OrderedPool, Runner, Schedule, Stop, Stream, TICK, WorkloadName, allowed_threads,
};
use crate::sampler::Device;
use crate::stats::{Calibration, Summary, Work};
use crate::store::{Record, Store, StoredRun};
use crate::text::words::grouped;
use crate::text::{Remedy, message};
use crate::{Cancel, Error, RawError};

/// A check of a stored run: its trials are computed again, and must give the same exact sums.
///
/// ```
/// use magicount::{Class, Job, Replay};
///
/// let directory = tempfile::tempdir().expect("a scratch directory");
/// Job::new(5, Class::Magic).trials(300).directory(directory.path()).run()?;
/// assert!(Replay::new(directory.path()).run()?.passed());
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replay {
    directory: PathBuf,
    /// Sorted.
    seeds: Vec<u64>,
    settings: Settings,
}

/// The result of a [`Replay`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replayed {
    /// Each sampler with each of its seeds.
    pub streams: Vec<ReplayedStream>,
    /// Damaged files, and records that contradict each other.
    pub faults: Vec<Error>,
}

/// The check of one sampler with one seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayedStream {
    /// The sampler's name.
    pub sampler: String,
    /// The seed.
    pub seed: u64,
    /// The trials that are stored.
    pub trials: u64,
    /// What came of computing them again.
    pub agreement: Agreement,
}

/// How recomputed trials compare with the stored ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// Every digit is the same.
    Same,
    /// They differ within this many trials.
    Differs(u64),
    /// This release no longer has the sampler. The release named here ran it.
    Retired(String),
    /// This release does not have the sampler yet. The release named here ran it.
    Newer(String),
    /// The replay was cancelled first.
    Interrupted,
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, release) = match self {
            Self::Same => return f.write_str("the same digits"),
            Self::Differs(trials) => {
                return write!(f, "DIFFERS within the first {} trials", grouped(*trials));
            }
            Self::Interrupted => return f.write_str("not finished"),
            Self::Retired(release) => ("retired", release),
            Self::Newer(release) => ("newer", release),
        };
        write!(f, "a {kind} sampler: install magicount {} to replay it", release.escape_debug())
    }
}

impl Replayed {
    /// Whether every stream gave the same digits, and no file is damaged.
    pub fn passed(&self) -> bool {
        self.faults.is_empty() && self.streams.iter().all(|each| each.agreement == Agreement::Same)
    }
}

impl Replay {
    /// Checks every seed in a run directory, on every allowed core.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), seeds: Vec::new(), settings: Settings::default() }
    }

    /// Checks only these seeds.
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.seeds = seeds.into_iter().collect();
        self.seeds.sort_unstable();
        self
    }

    setters!(threads, simd, filler, adapter, trials_out, vocabulary,);

    /// Where a GPU's trials are computed again. On the CPU their slow oracle does it.
    pub fn device(mut self, device: Device) -> Self {
        self.settings.machine.emulate_gpu = device == Device::Cpu;
        self
    }

    /// Runs the check to its end.
    pub fn run(&self) -> Result<Replayed, Error> {
        self.run_with(&Cancel::new(), |_| {})
    }

    /// Runs the check until it ends or is cancelled, and tells `observe` how it goes.
    pub fn run_with(
        &self,
        cancel: &Cancel,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<Replayed, Error> {
        let replayed =
            self.check_all(cancel, &mut Observer::new(&mut observe, self.settings.vocabulary));
        replayed.map_err(|error| error.worded(self.settings.vocabulary))
    }

    fn check_all(
        &self,
        cancel: &Cancel,
        observer: &mut Observer<'_>,
    ) -> Result<Replayed, RawError> {
        let store = Store::open_existing(&self.directory, &[])?;
        if let (None, Some((_, newer))) = (store.stored_runs().next(), store.newer_files().next()) {
            return Err(RawError::input(newer.clone()));
        }
        store.newer_files().for_each(|(_, warning)| observer.warn(warning.as_str()));
        let is_recorded = |seed: u64| {
            let mut ledgers = store.stored_runs().map(|stored_run| &stored_run.ledger);
            ledgers.any(|ledger| ledger.workloads().any(|name| ledger.head(name, seed).is_some()))
        };
        if let Some(seed) = self.seeds.iter().find(|&&seed| !is_recorded(seed)) {
            let directory = self.directory.display();
            return Err(RawError::input(message!(
                "{directory} has no record of seed {seed}: ",
                Remedy::ListSeeds,
                " lists its seeds"
            )));
        }
        let hit_file =
            self.settings.trials_out.as_ref().map(|path| hit_file(path, &store)).transpose()?;
        let mut streams = Vec::new();
        for stored_run in store.stored_runs() {
            let problem = stored::problem(stored_run).map_err(RawError::input)?;
            for name in stored_run.ledger.workloads() {
                streams.extend(self.check(
                    &problem,
                    name,
                    stored_run,
                    hit_file.as_ref(),
                    cancel,
                    observer,
                )?);
            }
        }
        hit_file.as_ref().map_or(Ok(()), HitFile::flush)?;
        let faults = store.faults().map(|fault| fault.worded(self.settings.vocabulary)).collect();
        Ok(Replayed { streams, faults })
    }

    /// Checks the wanted seeds of one sampler.
    fn check(
        &self,
        problem: &Problem,
        name: &WorkloadName,
        stored_run: &StoredRun,
        hit_file: Option<&HitFile>,
        cancel: &Cancel,
        observer: &mut Observer<'_>,
    ) -> Result<Vec<ReplayedStream>, RawError> {
        let is_wanted =
            |seed: &u64| self.seeds.is_empty() || self.seeds.binary_search(seed).is_ok();
        let streams: Vec<_> =
            stored_run.ledger.streams(name).filter(|stream| is_wanted(&stream.0)).collect();
        let origin = Origin::of(name, problem);
        let recomputed = match &origin {
            _ if streams.is_empty() => None,
            Origin::Current(spec) => {
                match set_up(None, cancel, observer, |interrupt| {
                    spec.sampler(&self.settings.machine, interrupt)
                })? {
                    Ok(sampler) => {
                        let threads =
                            sampler.threads(allowed_threads(self.settings.machine.threads)?);
                        let sink = hit_file.map(|file| file.sink(name));
                        let runner =
                            Runner::new(sampler.as_ref(), schedule(&streams), threads, &|_| None)
                                .with_hit_sink(sink.as_deref());
                        Some(recompute(runner, origin.calibration(), &streams, cancel, observer)?)
                    }
                    Err(_) => Some(Recomputed::new()),
                }
            }
            Origin::Count => {
                let count = SavedCount::all(problem, stored_run)
                    .into_iter()
                    .find(|count| count.name == *name);
                let counter = set_up(None, cancel, observer, |interrupt| {
                    let Some(count) = &count else { return Ok(None) };
                    let simd = self.settings.machine.simd.resolve()?;
                    let counter = methods::counter(problem, count.is_of_0_2_0(), simd, interrupt)?
                        .ready(problem)?;
                    Ok(count.may_match(&*counter).then_some((counter, count.id.shards)))
                });
                let threads = allowed_threads(self.settings.machine.threads)?;
                let threads = OrderedPool { threads, deadline: None, cancel };
                match counter? {
                    Ok(Some((counter, of))) => {
                        let mut all = Recomputed::new();
                        for &(number, records) in &streams {
                            all.extend(recount(
                                &*counter,
                                Shard { number, of },
                                records,
                                threads,
                                observer,
                            )?);
                        }
                        Some(all)
                    }
                    Ok(None) => None,
                    Err(_) => Some(Recomputed::new()),
                }
            }
            Origin::Retired(_) | Origin::Newer => None,
        };
        let checked = streams.into_iter().map(|(seed, records)| {
            let head = records.last().expect("a stream has a record");
            let agreement = match &recomputed {
                Some(recomputed) => compare(records, recomputed),
                None if origin == Origin::Newer => Agreement::Newer(head.version.to_string()),
                None => Agreement::Retired(head.version.to_string()),
            };
            ReplayedStream { sampler: name.to_string(), seed, trials: head.trials(), agreement }
        });
        Ok(checked.collect())
    }
}

/// A file of hits with the columns that the directory's samplers need.
fn hit_file(path: &Path, store: &Store) -> Result<HitFile, RawError> {
    let mut methods = Vec::new();
    for stored_run in store.stored_runs() {
        let problem = stored::problem(stored_run).map_err(RawError::input)?;
        methods.extend(
            stored_run.ledger.workloads().filter_map(|name| Origin::of(name, &problem).method()),
        );
    }
    let cases = methods.iter().map(|method| method.cases()).max_by_key(Vec::len);
    HitFile::create(&store.fixed(path), &cases.unwrap_or_default(), methods.len() > 1)
}

/// Tallies by seed and length.
type Recomputed = BTreeMap<(u64, u64), Work>;

fn schedule(streams: &[(u64, &[Record])]) -> Schedule {
    let streams = streams.iter().map(|&(seed, records)| Stream {
        seed,
        work: Work::default(),
        goals: records.iter().map(Record::trials).collect(),
    });
    Schedule::new(streams.collect())
}

fn recompute(
    runner: Runner<'_>,
    calibration: Calibration,
    streams: &[(u64, &[Record])],
    cancel: &Cancel,
    observer: &mut Observer<'_>,
) -> Result<Recomputed, RawError> {
    let began = Instant::now();
    let heads = streams.iter().filter_map(|stream| stream.1.last());
    let all: f64 = heads.map(|head| head.trials() as f64).sum();
    let mut ending = runner.run(None, cancel, |runner| {
        show_progress(observer, &Summary::new(&runner.total(), calibration), all, began);
        Ok(())
    })?;
    if let (Stop::Failure, Some(failure)) = (ending.stop, ending.failure) {
        return Err(failure);
    }
    let updates = ending.schedule.take_updates().into_iter();
    Ok(updates.map(|(seed, work)| ((seed, work.tally.trials), work)).collect())
}

/// Counts the parts of one shard of an exact count again, as far as its records go.
fn recount(
    counter: &dyn PartCounter,
    shard: Shard,
    records: &[Record],
    threads: OrderedPool<'_>,
    observer: &mut Observer<'_>,
) -> Result<Recomputed, RawError> {
    let (began, parts) = (Instant::now(), records.last().map_or(0, Record::trials));
    let (mut total, mut recomputed, mut shown) = (Work::default(), Recomputed::new(), began);
    count_parts(counter, shard, 0..parts.min(shard.parts(counter.parts())), threads, |part| {
        part.inspect(|part| total.merge(part));
        if let Some(record) = records.iter().find(|record| record.trials() == total.tally.trials) {
            recomputed.insert((record.seed, record.trials()), total.clone());
        }
        if shown.elapsed() >= TICK {
            shown = Instant::now();
            let summary = Summary { trials: total.tally.trials, ..Summary::unknown() };
            show_progress(observer, &summary, parts as f64, began);
        }
        ControlFlow::Continue(())
    })?;
    Ok(recomputed)
}

fn show_progress(observer: &mut Observer<'_>, so_far: &Summary, all_trials: f64, began: Instant) {
    let elapsed = began.elapsed();
    let seconds_left = elapsed.as_secs_f64() * (all_trials / so_far.trials as f64 - 1.0);
    observer.progress(so_far, elapsed, Duration::try_from_secs_f64(seconds_left).ok());
}

fn compare(records: &[Record], recomputed: &Recomputed) -> Agreement {
    for record in records.iter().filter(|record| record.trials() > 0) {
        match recomputed.get(&(record.seed, record.trials())) {
            Some(work) if work.tally == record.work.tally => {}
            Some(_) => return Agreement::Differs(record.trials()),
            None => return Agreement::Interrupted,
        }
    }
    Agreement::Same
}
