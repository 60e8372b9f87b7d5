//! The CSV file with a row for each hit of a run.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::RawError;
use crate::run::{Block, WorkloadName};
use crate::stats::Hit;
use crate::store::Ledger;
use crate::text::{Remedy, message};

pub(super) struct HitFile {
    path: PathBuf,
    out: BufWriter<File>,
    cases: usize,
    names_samplers: bool,
}

fn header(cases: &[&str], names_samplers: bool) -> String {
    let sampler = &["sampler"][..names_samplers.into()];
    [&["seed", "trial", "value", "log10_value"], cases, sampler].concat().join(",") + "\n"
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    let path = path.display();
    format!(
        "cannot write the trials to {path} ({error}): name a file on a disk with room that you can write to"
    )
}

impl HitFile {
    /// Starts the file afresh, with a column for each case and, if there are several, for the
    /// sampler.
    pub fn create(path: &Path, cases: &[&str], names_samplers: bool) -> Result<Self, RawError> {
        let file = File::create(path).and_then(|mut file| {
            file.write_all(header(cases, names_samplers).as_bytes()).map(|()| file)
        });
        Self::writing(path, file, cases, names_samplers)
    }

    /// Goes on with the file of a saved run, which must hold the hits that these seeds have so far.
    /// Rows past the last save are cut off, since their trials will be run again.
    pub fn resume(
        path: &Path,
        cases: &[&str],
        ledger: &Ledger,
        sampler: &WorkloadName,
        seeds: &[u64],
    ) -> Result<Self, RawError> {
        let saved = |seed: u64| ledger.head(sampler, seed).map(|head| &head.work.tally);
        let is_own = |seed: &u64| seeds.binary_search(seed).is_ok();
        let is_saved = |row: &str| {
            let mut numbers = row.split(',').map(|cell| cell.parse::<u64>().ok());
            let (seed, trial) = (numbers.next()??, numbers.next()??);
            // A row may have been cut off in the middle of its trial's number.
            (numbers.next().is_some() && trial < saved(seed)?.trials).then_some(seed)
        };
        let header = header(cases, false);
        let mut rows = File::open(path)
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n'))
            .map_while(|row| String::from_utf8(row.ok()?).ok());
        let has_header = rows.next().is_some_and(|first| first == header.trim_end());
        let (mut hits, mut length) = (0, header.len() as u64);
        for (seed, bytes) in rows.map_while(|row| Some((is_saved(&row)?, row.len() + 1))) {
            (hits, length) = (hits + u64::from(is_own(&seed)), length + bytes as u64);
        }
        let expected: u64 =
            seeds.iter().filter_map(|&seed| saved(seed)).map(|tally| tally.hits).sum();
        if !has_header || hits != expected {
            let path = path.display();
            return Err(RawError::input(message!(
                "{path} does not hold the {expected} hits that this run has saved: name a new file, or \
                 write it whole with ",
                Remedy::Replay
            )));
        }
        let file = File::options().append(true).open(path);
        Self::writing(path, file.and_then(|file| file.set_len(length).map(|()| file)), cases, false)
    }

    /// Whether there is a file whose rows a resumed run could keep.
    pub fn exists(path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    fn writing(
        path: &Path,
        file: io::Result<File>,
        cases: &[&str],
        names_samplers: bool,
    ) -> Result<Self, RawError> {
        let file = file.map_err(|error| RawError::input(unwritable(path, &error)))?;
        Ok(Self {
            path: path.into(),
            out: BufWriter::new(file),
            cases: cases.len(),
            names_samplers,
        })
    }

    fn failure(&self, error: &io::Error) -> RawError {
        RawError::failure(unwritable(&self.path, error))
    }

    /// Adds the hits of a block.
    pub fn add(
        &mut self,
        sampler: &WorkloadName,
        block: &Block,
        hits: &[Hit],
    ) -> Result<(), RawError> {
        let written = hits.iter().try_for_each(|hit| self.write_row(sampler, block, hit));
        written.map_err(|error| self.failure(&error))
    }

    fn write_row(&mut self, sampler: &WorkloadName, block: &Block, hit: &Hit) -> io::Result<()> {
        let Hit { place, value, cases } = hit;
        write!(
            self.out,
            "{},{},{value},{}",
            block.seed,
            block.trials.start + place,
            value.log10()
        )?;
        for case in 0..self.cases {
            write!(self.out, ",{}", cases.get(case).map(ToString::to_string).unwrap_or_default())?;
        }
        if self.names_samplers {
            write!(self.out, ",{sampler}")?;
        }
        writeln!(self.out)
    }

    pub fn flush(&mut self) -> Result<(), RawError> {
        self.out.flush().map_err(|error| self.failure(&error))
    }
}
