//! The CSV file with a row for each hit of a run.

mod opening;
mod pipe;
mod saved_rows;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::driver::Driver;
use crate::Error;
use crate::engine::{Block, WorkloadName};
use crate::stats::Hit;
use crate::store::Store;
use crate::text::{Remedy, message};
pub(super) use opening::Opening;
use pipe::Pipe;

/// The run waits while a pipe's reader is this many bytes behind.
const MAX_WAITING: usize = 4 << 20;

/// After a stop, the time that the reader gets to take the last rows.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct HitFile {
    path: PathBuf,
    out: Output,
    cases: usize,
    names_samplers: bool,
}

enum Output {
    File(File),
    Pipe(Pipe),
}

impl Output {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Pipe(pipe) => pipe,
        }
    }

    fn waiting(&self) -> usize {
        match self {
            Self::File(_) => 0,
            Self::Pipe(pipe) => pipe.waiting(),
        }
    }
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
    pub fn create(
        path: &Path,
        store: &Store,
        cases: &[&str],
        names_samplers: bool,
    ) -> Result<Self, Error> {
        if store.has_file(path) {
            let path = path.display();
            return Err(Error::input(format!(
                "{path} is one of the run's own files: name another for the hits"
            )));
        }
        let fixed =
            std::path::absolute(path).map_err(|error| Error::input(unwritable(path, &error)))?;
        let is_pipe = fs::metadata(&fixed).is_ok_and(|file| !file.is_file() && !file.is_dir());
        let out = if is_pipe {
            Pipe::open(fixed).map(Output::Pipe)
        } else {
            File::create(fixed).map(Output::File)
        };
        let out = out.and_then(|mut out| {
            out.writer().write_all(header(cases, names_samplers).as_bytes()).map(|()| out)
        });
        let out = out.map_err(|error| Error::input(unwritable(path, &error)))?;
        Ok(Self { path: path.into(), out, cases: cases.len(), names_samplers })
    }

    /// Goes on after the first bytes of a file.
    fn append(path: &Path, cases: &[&str], length: u64) -> Result<Self, Error> {
        let cut = File::options().write(true).open(path).and_then(|file| file.set_len(length));
        let file = cut.and_then(|()| File::options().append(true).open(path));
        let file = file.map_err(|error| Error::input(unwritable(path, &error)))?;
        Ok(Self {
            path: path.into(),
            out: Output::File(file),
            cases: cases.len(),
            names_samplers: false,
        })
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::failure(unwritable(&self.path, error))
    }

    /// Adds the hits of a block. Those of a file are written before the block can be saved.
    pub fn add(
        &mut self,
        sampler: &WorkloadName,
        block: &Block,
        hits: &[Hit],
    ) -> Result<(), Error> {
        let mut rows = Vec::new();
        let written =
            hits.iter().try_for_each(|hit| self.write_row(&mut rows, sampler, block, hit));
        written
            .and_then(|()| self.out.writer().write_all(&rows))
            .map_err(|error| self.failure(&error))
    }

    fn write_row(
        &self,
        out: &mut Vec<u8>,
        sampler: &WorkloadName,
        block: &Block,
        hit: &Hit,
    ) -> io::Result<()> {
        let Hit { place, value, cases } = hit;
        write!(out, "{},{},{value},{}", block.seed, block.trials.start + place, value.log10())?;
        for case in 0..self.cases {
            write!(out, ",{}", cases.get(case).map(ToString::to_string).unwrap_or_default())?;
        }
        if self.names_samplers {
            write!(out, ",{sampler}")?;
        }
        writeln!(out)
    }

    pub fn has_room(&self) -> bool {
        self.out.waiting() < MAX_WAITING
    }

    /// Waits for a pipe's reader to take the last rows, but only for a moment past a stop.
    pub fn close(mut self, driver: &mut Driver<'_>) -> Result<(), Error> {
        let mut unstopped = Instant::now();
        while self.out.waiting() > 0 {
            if driver.stop_due().is_none() {
                unstopped = Instant::now();
            } else if unstopped.elapsed() > PATIENCE {
                let path = self.path.display();
                driver.observer.warn(message!(
                    "the last hits were not read from {path} in time: ",
                    Remedy::Replay,
                    " can write those of a saved run"
                ));
                break;
            }
            std::thread::sleep(PATIENCE / 100);
        }
        self.out.writer().flush().map_err(|error| self.failure(&error))
    }
}
