//! Which of a sampler's saved hits an existing file holds. The sums in the records tell whether its
//! rows are that sampler's at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use itertools::Itertools;

use crate::engine::{Stream, Streams, WorkloadName};
use crate::stats::Work;
use crate::store::{Record, StoredRun};
use crate::text::file::is_space;

/// A value is read from its logarithm, which at order 1,000 leaves it nine digits.
const TOLERANCE: f64 = 1e-7;

#[derive(Default)]
pub(super) struct SavedRows {
    pub header: String,
    /// The bytes to keep, and the seed of any last row that a crash has cut short.
    pub length: u64,
    cut_seed: Option<u64>,
    /// The rows of this sampler, and of all.
    pub own: u64,
    pub all: u64,
    seeds: BTreeMap<u64, Rows>,
}

/// The rows of one seed so far.
#[derive(Default)]
struct Rows {
    hits: u64,
    /// Their sum, as a share of that of all the seed's saved trials.
    share: f64,
    next_trial: u64,
    /// The records that have been compared with them.
    checked: usize,
    has_matched: bool,
    /// Whether they begin after some saved hits, and so cannot be compared.
    begin_late: bool,
}

impl Rows {
    /// Takes the next row. One past the last save cannot be checked.
    fn add(&mut self, trial: u64, log10: f64, records: &[Record]) -> Option<()> {
        let head = &records.last()?.work.tally;
        self.check(records, |record| record.trials() <= trial)?;
        (trial >= self.next_trial).then_some(())?;
        self.next_trial = trial.checked_add(1)?;
        if trial < head.trials {
            (self.hits < head.hits).then_some(())?;
            self.hits += 1;
            self.share += 10f64.powf(log10 - head.sums[0].to_wide().log10());
        }
        Some(())
    }

    /// Compares the rows with the next records that should cover exactly those.
    fn check(&mut self, records: &[Record], covers_them: impl Fn(&Record) -> bool) -> Option<()> {
        let all = records.last()?.work.tally.sums[0].to_wide();
        for record in records[self.checked..].iter().take_while(|&record| covers_them(record)) {
            self.checked += 1;
            let tally = &record.work.tally;
            self.begin_late |= self.hits == 0 && tally.hits > 0;
            if self.begin_late || self.hits + tally.hits == 0 {
                continue;
            }
            let is_near = (self.share / tally.sums[0].to_wide().ratio(all) - 1.0).abs() < TOLERANCE;
            self.has_matched = true;
            (self.hits == tally.hits && is_near).then_some(())?;
        }
        Some(())
    }
}

/// The seed, the trial and the logarithm of the value in a row.
fn parse(row: &str) -> Option<(u64, u64, f64)> {
    let mut cells = row.split(',');
    Some((cells.next()?.parse().ok()?, cells.next()?.parse().ok()?, cells.nth(1)?.parse().ok()?))
}

impl SavedRows {
    /// It is `None` unless the file is one of this sampler's hits in this run. Rows past the last save
    /// cannot be checked, so those at its end are left out if their seed and trial are `to_be_run`.
    pub fn read(
        mut file: &File,
        path: &Path,
        run: &StoredRun,
        sampler: &WorkloadName,
        to_be_run: impl Fn(u64, u64) -> bool,
    ) -> Option<Self> {
        let streams = BTreeMap::from_iter(run.ledger.streams(sampler));
        let (mut saved, mut line) = (Self::default(), String::new());
        let (mut length, mut rows_ahead) = (0, Vec::new());
        file.rewind().ok()?;
        let mut file = BufReader::new(file);
        while file.read_line(&mut line).ok()? > 0 && line.ends_with('\n') {
            let row = line.trim_matches(is_space);
            length += line.len() as u64;
            if saved.header.is_empty() {
                saved.header = row.into();
            } else if !row.trim_matches(',').is_empty() {
                let (seed, trial, log10) = parse(row)?;
                saved.all += 1;
                // A replay of several samplers ends each row with a name.
                if !saved.header.ends_with(",sampler")
                    || row.rsplit(',').next()? == sampler.as_str()
                {
                    saved.own += 1;
                    rows_ahead.push((seed, trial, log10));
                    if trial < streams.get(&seed)?.last()?.trials() || !to_be_run(seed, trial) {
                        for (seed, trial, log10) in rows_ahead.drain(..) {
                            saved.seeds.entry(seed).or_default().add(
                                trial,
                                log10,
                                streams[&seed],
                            )?;
                        }
                    }
                }
            }
            if rows_ahead.is_empty() {
                saved.length = length;
            }
            line.clear();
        }
        // A crash or a full disk may have left half a row, or a run of zero bytes.
        let rest = line.trim_matches('\0');
        (rest.is_empty() || rest.starts_with(|first: char| first.is_ascii_digit())).then_some(())?;
        saved.cut_seed = rest.split_once(',').and_then(|(seed, _)| seed.parse().ok());
        for (seed, rows) in &mut saved.seeds {
            let hits = rows.hits;
            rows.check(streams[seed], |record| record.work.tally.hits == hits)?;
        }

        // Rows that begin late cannot be compared with any sum, but their task knows the file's name.
        let mut tasks = run.tasks.values().filter(|task| task.workload == *sampler);
        let is_confirmed = saved.own == 0
            || saved.seeds.values().any(|rows| rows.has_matched)
            || tasks.any(|task| task.request.hit_file() == path.file_name().map(Path::new));
        (is_confirmed && saved.header.starts_with("seed,trial,value,")).then_some(saved)
    }

    /// For each seed that has rows, the trial after its last.
    pub fn next_trials(&self) -> BTreeMap<u64, u64> {
        self.seeds.iter().map(|(&seed, rows)| (seed, rows.next_trial)).collect()
    }

    /// The saved trials whose hits the file lacks at the end of these seeds, or in a row that was cut.
    pub fn missing(&self, seeds: &[u64], run: &StoredRun, sampler: &WorkloadName) -> Streams {
        let seeds = seeds.iter().copied().merge(self.cut_seed).dedup();
        Streams::new(seeds.filter_map(|seed| {
            let head = run.ledger.head(sampler, seed)?;
            let (hits, next_trial) =
                self.seeds.get(&seed).map_or((0, 0), |rows| (rows.hits, rows.next_trial));
            let mut work = Work::default();
            work.tally.trials = next_trial;
            (hits < head.work.tally.hits).then(|| Stream { seed, work, goals: vec![head.trials()] })
        }))
    }
}
