//! Streams solutions to standard output, so that a million need no more memory than one.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use magicount::{Error, Problem};
use serde::Serialize;

use super::terminal;
use crate::output::csv;

/// A solution that comes this long after the last flush is shown at once.
const FLUSH_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// A square as its rows with an empty line between squares, and any other solution as one line.
    Text,
    /// A row for each solution, under the cells' names.
    Csv,
    /// One object, with a list of squares or of solutions.
    Json,
}

pub(super) struct Writer<'a> {
    out: BufWriter<StdoutLock<'static>>,
    problem: &'a Problem,
    format: Format,
    /// The keys that come before the list.
    opening: String,
    /// Made for the first solution, by when the problem is known to be within the limits.
    names: Vec<String>,
    flushed: Option<Instant>,
    written: io::Result<()>,
}

/// An object's keys and values, without its braces.
fn entries(object: &impl Serialize) -> String {
    let text = serde_json::to_string(object).expect("plain data");
    text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or_default().into()
}

impl<'a> Writer<'a> {
    /// Nothing is written before the first solution, so that a refusal leaves the output empty.
    pub fn new(problem: &'a Problem, format: Format, opening: &impl Serialize) -> Self {
        let (out, opening) =
            (BufWriter::with_capacity(1 << 16, io::stdout().lock()), entries(opening));
        Self { out, problem, format, opening, names: Vec::new(), flushed: None, written: Ok(()) }
    }

    /// Breaks off once the output cannot be written.
    pub fn write(&mut self, solution: &[i64]) -> ControlFlow<()> {
        self.written = self.write_solution(solution);
        if self.written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn open_list(&mut self) -> io::Result<()> {
        let key = if self.problem.order().is_some() { "squares" } else { "solutions" };
        let comma = if self.opening.is_empty() { "" } else { "," };
        write!(self.out, "{{{}{comma}\"{key}\":[", self.opening)
    }

    fn write_solution(&mut self, solution: &[i64]) -> io::Result<()> {
        let is_first = self.names.is_empty();
        if is_first {
            self.names = self.problem.cell_names();
        }
        let order = self.problem.rows();
        match (self.format, is_first) {
            (Format::Json, true) => self.open_list()?,
            (Format::Json, false) => self.out.write_all(b",")?,
            (Format::Csv, true) => self.out.write_all(csv::header(&self.names).as_bytes())?,
            (Format::Text, false) if order.is_some() => writeln!(self.out)?,
            (Format::Csv | Format::Text, _) => {}
        }
        let (out, named) = (&mut self.out, self.names.iter().zip(solution));
        match (self.format, order) {
            (Format::Json, Some(order)) if self.problem.order().is_some() => {
                serde_json::to_writer(out, &solution.chunks(order).collect::<Vec<_>>())?;
            }
            (Format::Json, _) => {
                serde::Serializer::collect_map(&mut serde_json::Serializer::new(out), named)?
            }
            (Format::Csv, _) => write_rows(out, solution, solution.len(), 0, b',')?,
            (Format::Text, Some(order)) => {
                let extremes = [solution.iter().min(), solution.iter().max()].into_iter().flatten();
                let width = extremes
                    .map(|&value| itoa::Buffer::new().format(value).len())
                    .fold(0, usize::max);
                write_rows(out, solution, order, width, b' ')?;
            }
            (Format::Text, None) => {
                let cells: Vec<_> = named.map(|(name, value)| format!("{name}={value}")).collect();
                writeln!(out, "{}", cells.join(" "))?;
            }
        }
        if self.flushed.is_none_or(|flushed| flushed.elapsed() >= FLUSH_EVERY) {
            self.out.flush()?;
            self.flushed = Some(Instant::now());
        }
        Ok(())
    }

    /// Ends the output, in JSON with these further keys. Says whether the reader is still there.
    pub fn finish(mut self, closing: &impl Serialize) -> Result<bool, Error> {
        let written = std::mem::replace(&mut self.written, Ok(())).and_then(|()| {
            if self.format == Format::Json {
                if self.names.is_empty() {
                    self.open_list()?;
                }
                writeln!(self.out, "],{}}}", entries(closing))?;
            }
            self.out.flush()
        });
        let has_reader = written.is_ok();
        terminal::check_written(written).map(|()| has_reader)
    }
}

fn write_rows(
    out: &mut impl Write,
    values: &[i64],
    length: usize,
    width: usize,
    separator: u8,
) -> io::Result<()> {
    let (mut digits, mut text) = (itoa::Buffer::new(), Vec::with_capacity(8 * values.len()));
    for row in values.chunks(length) {
        for &value in row {
            let value = digits.format(value);
            text.extend(std::iter::repeat_n(b' ', width.saturating_sub(value.len())));
            text.extend(value.bytes().chain([separator]));
        }
        text.pop();
        text.push(b'\n');
    }
    out.write_all(&text)
}
