//! Which of a sampler's saved hits an existing file holds. The sums in the records tell whether its
//! rows are that sampler's at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::engine::{Stream, WorkloadName};
use crate::stats::Work;
use crate::store::{Ledger, Record};

/// A value is read from its logarithm, which at order 1,000 leaves it nine digits.
const TOLERANCE: f64 = 1e-7;

pub(super) struct SavedRows {
    /// The bytes before the first row that is not saved.
    pub length: u64,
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
    let mut cells = row.trim_end().split(',');
    Some((cells.next()?.parse().ok()?, cells.next()?.parse().ok()?, cells.nth(1)?.parse().ok()?))
}

impl SavedRows {
    /// It is `None` if the file is not one of this sampler's hits in this run.
    pub fn read(
        path: &Path,
        header: &str,
        ledger: &Ledger,
        sampler: &WorkloadName,
    ) -> Option<Self> {
        let streams = BTreeMap::from_iter(ledger.streams(sampler));
        let mut file = BufReader::new(File::open(path).ok()?);
        let mut row = String::new();
        file.read_line(&mut row).ok().filter(|_| row == header)?;
        let mut saved = Self { length: header.len() as u64, seeds: BTreeMap::new() };
        row.clear();
        // A crash or a full disk may have left half a row, or a run of zero bytes.
        while file.read_line(&mut row).is_ok() && row.ends_with('\n') {
            let Some((seed, trial, log10)) = parse(&row) else { break };
            let records = streams.get(&seed)?;
            let head = &records.last()?.work.tally;
            if trial >= head.trials {
                break;
            }
            let rows = saved.seeds.entry(seed).or_default();
            rows.check(records, |record| record.trials() <= trial)?;
            (rows.hits < head.hits && trial >= rows.next_trial).then_some(())?;
            rows.hits += 1;
            rows.share += 10f64.powf(log10 - head.sums[0].to_wide().log10());
            rows.next_trial = trial + 1;
            saved.length += row.len() as u64;
            row.clear();
        }
        for (seed, rows) in &mut saved.seeds {
            let hits = rows.hits;
            rows.check(streams[seed], |record| record.work.tally.hits == hits)?;
        }
        Some(saved)
    }

    /// Whether the sum of some rows has confirmed whose they are.
    pub fn is_confirmed(&self) -> bool {
        self.seeds.values().any(|rows| rows.has_matched)
    }

    pub fn has_rows(&self) -> bool {
        !self.seeds.is_empty()
    }

    pub fn begins_late(&self) -> bool {
        self.seeds.values().any(|rows| rows.begin_late)
    }

    /// The saved trials of a seed whose hits the file lacks at its end.
    pub fn missing(&self, head: &Record) -> Option<Stream> {
        let (hits, next_trial) =
            self.seeds.get(&head.seed).map_or((0, 0), |rows| (rows.hits, rows.next_trial));
        let mut work = Work::default();
        work.tally.trials = next_trial;
        (hits < head.work.tally.hits).then(|| Stream {
            seed: head.seed,
            work,
            goals: vec![head.trials()],
        })
    }
}
