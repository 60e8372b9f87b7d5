//! Recomputes recorded trials and compares the digits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;

use super::Event;
use super::count::parts::Parts;
use super::driver::{Driver, SetUp};
use super::hit_file::HitFile;
use super::mean;
use super::trial_collector::TrialCollector;
use crate::engine::{Pool, Stops, Stream, Streams, WorkloadName, allowed_threads};
use crate::figure::Problem;
use crate::jobs::options::{Options, setters};
use crate::methods::sampler::Device;
use crate::methods::{self, Machine, Spec};
use crate::results::{Agreement, Replayed, ReplayedStream, SavedCount, SavedMean, Shard};
use crate::stats::{Summary, Tally, Work};
use crate::store::{Record, Store, StoredRun};
use crate::text::{Remedy, message};
use crate::{Cancel, Error};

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
    options: Options,
}

impl From<Options> for Replay {
    fn from(options: Options) -> Self {
        Self { options }
    }
}

impl Replay {
    /// Checks every seed in a run directory, on every allowed core.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Options::resuming(directory.into()).into()
    }

    setters!(
        /// Without any, it checks them all.
        seeds,
        threads,
        simd,
        filler,
        adapter,
        trials_out,
        vocabulary,
    );

    /// Where a GPU's trials are computed again. On the CPU their slow oracle does it.
    pub fn device(mut self, device: Device) -> Self {
        self.options.device = Some(device);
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
        let vocabulary = self.options.vocabulary;
        let mut driver =
            Driver::new(Instant::now(), Stops::default(), vocabulary, cancel, &mut observe);
        let replayed = self.check_all(&mut driver);
        replayed.map_err(|error| error.worded(self.options.vocabulary))
    }

    fn machine(&self) -> Machine {
        Machine { emulate_gpu: self.options.device == Some(Device::Cpu), ..self.options.machine() }
    }

    fn check_all(&self, driver: &mut Driver<'_>) -> Result<Replayed, Error> {
        let seeds = self.options.sorted_seeds()?;
        let directory = self.options.directory.clone().unwrap_or_default();
        let store = Store::open_existing(&directory, &[])?;
        if let (None, Some((_, newer))) = (store.stored_runs().next(), store.newer_files().next()) {
            return Err(Error::input(newer.clone()));
        }
        store.newer_files().for_each(|(_, warning)| driver.observer.warn(warning.as_str()));
        let is_recorded = |seed: u64| {
            let mut ledgers = store.stored_runs().map(|stored_run| &stored_run.ledger);
            ledgers.any(|ledger| ledger.workloads().any(|name| ledger.head(name, seed).is_some()))
        };
        if let Some(seed) = seeds.iter().find(|&&seed| !is_recorded(seed)) {
            let directory = directory.display();
            return Err(Error::input(message!(
                "{directory} has no record of seed {seed}: ",
                Remedy::ListSeeds,
                " lists its seeds"
            )));
        }
        let runs = store.stored_runs();
        let samplers =
            Vec::from_iter(runs.flat_map(|run| {
                run.samplers().filter_map(move |name| Some((run, run.spec(name)?)))
            }));
        let open = |path: &PathBuf| HitFile::of_replay(path, &samplers, &seeds, driver);
        let mut hit_file = self.options.trials_out.as_ref().map(open).transpose()?;
        let workloads =
            store.stored_runs().flat_map(|run| run.ledger.workloads().map(move |name| (run, name)));
        let checked =
            workloads.map(|(run, name)| self.check(name, &seeds, run, hit_file.as_mut(), driver));
        let streams: Result<Vec<_>, _> = checked.flatten_ok().collect();
        let is_sound = |stream: &ReplayedStream| {
            !matches!(stream.agreement, Agreement::Differs(_) | Agreement::Interrupted)
        };
        let is_whole = streams.as_ref().is_ok_and(|streams| streams.iter().all(is_sound));
        let closed = hit_file.map_or(Ok(()), |file| file.close_replay(is_whole, driver));
        let streams = streams.and_then(|streams| closed.map(|()| streams))?;
        if let ([], Some(advice)) = (&streams[..], driver.observer.warnings.last()) {
            return Err(Error::input(format!("nothing there can be replayed, since {advice}")));
        }
        let faults = store.faults().map(|fault| fault.worded(self.options.vocabulary)).collect();
        Ok(Replayed { streams, faults })
    }

    /// Checks the wanted seeds of one sampler.
    fn check(
        &self,
        name: &WorkloadName,
        seeds: &[u64],
        stored_run: &StoredRun,
        hit_file: Option<&mut HitFile>,
        driver: &mut Driver<'_>,
    ) -> Result<Vec<ReplayedStream>, Error> {
        let is_wanted = |seed: &u64| seeds.is_empty() || seeds.binary_search(seed).is_ok();
        let streams: Vec<_> =
            stored_run.ledger.streams(name).filter(|(seed, _)| is_wanted(seed)).collect();
        let (problem, spec) = (&stored_run.problem, stored_run.spec(name));
        let count = SavedCount::all(stored_run).into_iter().find(|count| count.name == *name);
        let mean = SavedMean::read(stored_run, name);
        if let Some(mean) = mean.as_ref().filter(|mean| !mean.is_shares()) {
            driver.observer.warn(mean.advice());
            return Ok(Vec::new());
        }
        let recomputed = match (&count, spec) {
            _ if streams.is_empty() => None,
            _ if mean.is_some() => {
                mean.map(|shares| self.shares_again(&shares, &streams, driver)).transpose()?
            }
            (Some(count), _) => self.count_again(problem, count, &streams, driver)?,
            (None, Some(spec)) if !spec.is_retired() => {
                Some(self.sample_again(spec, &streams, hit_file, driver)?)
            }
            (None, _) => None,
        };
        let is_newer = count.is_none() && spec.is_none();
        let checked = streams.into_iter().map(|(seed, records)| {
            let head = records.last().expect("a stream has a record");
            let agreement = match &recomputed {
                Some(recomputed) => compare(records, recomputed),
                None if is_newer => Agreement::Newer(head.version.to_string()),
                None => Agreement::Retired(head.version.to_string()),
            };
            ReplayedStream { sampler: name.to_string(), seed, trials: head.trials(), agreement }
        });
        Ok(checked.collect())
    }

    fn sample_again(
        &self,
        spec: &Spec,
        saved: &[(u64, &[Record])],
        hit_file: Option<&mut HitFile>,
        driver: &mut Driver<'_>,
    ) -> Result<Recomputed, Error> {
        let sampler = match driver.set_up(|interrupt| spec.prepare(&self.machine(), interrupt))? {
            SetUp::Ready(sampler) => sampler,
            SetUp::Proven(proof) => return Err(proof.refusal(&spec.problem)),
            SetUp::Stopped(_) => return Ok(Recomputed::new()),
        };
        let pool = Pool::new(sampler.threads(allowed_threads(self.options.threads)?))?;
        let mut streams = streams_up_to(saved, |_| u64::MAX);
        let mut collector = TrialCollector::new(spec, &*sampler, hit_file);
        driver.run(
            &pool,
            &collector.workload(),
            &mut streams,
            &mut collector,
            Stops::default(),
            None,
        )?;
        Ok(tallies(streams))
    }

    fn shares_again(
        &self,
        shares: &SavedMean,
        saved: &[(u64, &[Record])],
        driver: &mut Driver<'_>,
    ) -> Result<Recomputed, Error> {
        let mut streams = streams_up_to(saved, |_| u64::MAX);
        mean::shares_again(shares, &self.machine(), &mut streams, driver)?;
        Ok(tallies(streams))
    }

    /// Gives nothing if this release cuts the count into other parts.
    fn count_again(
        &self,
        problem: &Problem,
        count: &SavedCount,
        saved: &[(u64, &[Record])],
        driver: &mut Driver<'_>,
    ) -> Result<Option<Recomputed>, Error> {
        let simd = self.options.simd.resolve()?;
        let prepared = driver.set_up(|interrupt| {
            let prepared = methods::counter(problem, simd, interrupt)?;
            Ok(prepared.map(|counter| count.has_parts_of(&*counter).then_some(counter)))
        });
        let counter = match prepared? {
            SetUp::Ready(Some(counter)) => counter,
            SetUp::Ready(None) => return Ok(None),
            SetUp::Proven(proof) => return Err(proof.refusal(problem)),
            SetUp::Stopped(_) => return Ok(Some(Recomputed::new())),
        };
        let pool = Pool::new(allowed_threads(self.options.threads)?)?;
        let parts_of = |number| Shard { number, of: count.id.shards }.parts(count.parts);
        let mut streams = streams_up_to(saved, parts_of);
        let parts = Parts { counter: &*counter, shards: count.id.shards };
        let mut parts_done =
            |total: &Work| Summary { trials: total.tally.trials, ..Summary::unknown() };
        driver.run(&pool, &parts, &mut streams, &mut parts_done, Stops::default(), None)?;
        Ok(Some(tallies(streams)))
    }
}

/// Tallies by seed and length.
type Recomputed = BTreeMap<(u64, u64), Tally>;

/// Streams that start afresh, with the lengths of the saved records as their goals.
fn streams_up_to(saved: &[(u64, &[Record])], max_length: impl Fn(u64) -> u64) -> Streams {
    Streams::new(saved.iter().map(|&(seed, records)| {
        let lengths = records.iter().map(Record::trials);
        Stream::new(seed, lengths.filter(|&length| length <= max_length(seed)).collect())
    }))
}

fn tallies(mut streams: Streams) -> Recomputed {
    let updates = streams.take_updates().into_iter();
    updates.map(|(seed, work)| ((seed, work.tally.trials), work.tally)).collect()
}

fn compare(records: &[Record], recomputed: &Recomputed) -> Agreement {
    for record in records.iter().filter(|record| record.trials() > 0) {
        match recomputed.get(&(record.seed, record.trials())) {
            Some(tally) if *tally == record.work.tally => {}
            Some(_) => return Agreement::Differs(record.trials()),
            None => return Agreement::Interrupted,
        }
    }
    Agreement::Same
}
