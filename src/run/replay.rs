//! Recomputes recorded trials and compares the digits.

use std::collections::BTreeMap;
use std::time::Instant;

use super::runner::Runner;
use super::schedule::{Schedule, Stream};
use super::{Cancel, Event, Stop};
use crate::Error;
use crate::samplers::{Machine, SamplerName};
use crate::stats::{Summary, Work};
use crate::store::{Ledger, Record};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    Same,
    /// The first recorded length at which the digits differ.
    Differs(u64),
    /// This release no longer has the sampler. Holds the version that wrote the record.
    Retired(String),
    Interrupted,
}

pub(crate) struct Replayed {
    pub sampler: SamplerName,
    pub seed: u64,
    pub trials: u64,
    pub verdict: Verdict,
}

/// Replays the streams of these sorted seeds, or all with no seeds.
pub(crate) fn replay(
    ledger: &Ledger,
    seeds: &[u64],
    machine: &Machine,
    cancel: &Cancel,
    observe: &mut dyn FnMut(Event<'_>),
) -> Result<Vec<Replayed>, Error> {
    let mut replayed = Vec::new();
    for name in ledger.samplers() {
        let is_wanted = |seed: &u64| seeds.is_empty() || seeds.binary_search(seed).is_ok();
        let streams: Vec<_> = ledger.streams(name).filter(|stream| is_wanted(&stream.0)).collect();
        let recomputed = match name.current_spec() {
            Some(_) if streams.is_empty() => continue,
            Some(spec) => {
                let sampler = spec.sampler(machine)?;
                let threads = sampler.threads(machine.allowed_threads()?);
                let runner = Runner::new(sampler.as_ref(), schedule(&streams), threads, &|_| false);
                Some(recompute(runner, name, &streams, cancel, observe)?)
            }
            None => None,
        };
        for (seed, records) in streams {
            let head = records.last().expect("a stream has a record");
            let verdict = match &recomputed {
                Some(recomputed) => compare(records, recomputed),
                None => Verdict::Retired(head.version.to_string()),
            };
            replayed.push(Replayed { sampler: name.clone(), seed, trials: head.trials(), verdict });
        }
    }
    Ok(replayed)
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
    name: &SamplerName,
    streams: &[(u64, &[Record])],
    cancel: &Cancel,
    observe: &mut dyn FnMut(Event<'_>),
) -> Result<Recomputed, Error> {
    let began = Instant::now();
    let heads = streams.iter().filter_map(|stream| stream.1.last());
    let all: f64 = heads.map(|head| head.trials() as f64).sum();
    let mut ending = runner.run(None, cancel, |runner| {
        let (summary, elapsed) =
            (Summary::new(&runner.total(), name.calibration()), began.elapsed());
        let seconds = elapsed.as_secs_f64() * (all / summary.trials as f64 - 1.0);
        let remaining = std::time::Duration::try_from_secs_f64(seconds).ok();
        observe(Event::Progress { summary: &summary, elapsed, remaining });
        Ok(())
    });
    if let (Stop::Failure, Some(failure)) = (ending.stop, ending.failure) {
        return Err(failure);
    }
    let news = ending.schedule.take_news().into_iter();
    Ok(news.map(|(seed, work)| ((seed, work.tally.trials), work)).collect())
}

fn compare(records: &[Record], recomputed: &Recomputed) -> Verdict {
    for record in records.iter().filter(|record| record.trials() > 0) {
        match recomputed.get(&(record.seed, record.trials())) {
            Some(work) if work.tally == record.work.tally => {}
            Some(_) => return Verdict::Differs(record.trials()),
            None => return Verdict::Interrupted,
        }
    }
    Verdict::Same
}
