//! The contents of one file, in format 1 or 2. `docs/formats.md` describes both.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};

use memchr::memmem;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checksum::Checksum;
use super::earlier::{Format1Header, Job};
use super::{Detail, JsonText, Record, Task};
use crate::engine::WorkloadName;
use crate::figure::{Figure, Problem};
use crate::stats::{Fingerprint, Tally, Work};
use crate::text::words::{counted, grouped};

pub(super) const FORMAT: u64 = 2;

/// How the header and each record begin.
pub(super) const HEADER_OPENING: &[u8] = b"{\"format\":";
const RECORD_OPENING: &[u8] = b"{\"sampler\":";

/// With more damaged lines than this the cause is not a flipped bit, so no more repairs are tried.
const MAX_REPAIRS: usize = 8;

/// The first line of format 2, and the last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    format: u64,
    /// The release that wrote the file.
    pub version: String,
    pub problem: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figure: Option<String>,
    pub jobs: Vec<Job>,
    records: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Task>,
}

/// What the header of every format, past or future, begins with.
#[derive(Deserialize)]
struct Opening {
    format: u64,
    #[serde(default)]
    version: String,
}

#[derive(Serialize, Deserialize)]
struct RecordLine<'a> {
    #[serde(rename = "sampler")]
    workload: WorkloadName,
    /// A string, because JSON readers round large numbers.
    seed: String,
    version: Cow<'a, str>,
    tally: Cow<'a, Tally>,
    cpu_seconds: f64,
    wall_seconds: f64,
    abandoned_seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<JsonText>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fingerprints: Vec<Fingerprint>,
}

/// The parts of a file whose checksums are right.
#[derive(Default)]
pub(super) struct Contents {
    pub header: Option<Header>,
    pub records: Vec<Record>,
    /// What is wrong with the file, and what that has cost.
    pub damage: Option<String>,
    /// Whether sound lines hold something that this release does not know.
    pub is_newer: bool,
}

pub(super) struct NewerFormat {
    pub format: u64,
    pub version: String,
}

pub(super) fn write(
    out: &mut impl Write,
    problem: &Problem,
    jobs: &[Job],
    tasks: &[Task],
    records: &[&Record],
) -> io::Result<()> {
    fn write_line(out: &mut impl Write, object: &impl Serialize) -> io::Result<()> {
        let mut body = serde_json::to_vec(object)?;
        body.pop();
        [&body[..], &Checksum::LINE.of(&body), b"\n"]
            .iter()
            .try_for_each(|part| out.write_all(part))
    }
    let header = Header {
        format: FORMAT,
        version: crate::VERSION.into(),
        problem: problem.key(),
        figure: problem.as_figure().map(Figure::to_text),
        jobs: jobs.to_vec(),
        records: records.len(),
        tasks: tasks.to_vec(),
    };
    write_line(out, &header)?;
    for Record { workload, seed, version, work, subject, fingerprints, .. } in records {
        let line = RecordLine {
            workload: workload.clone(),
            seed: seed.to_string(),
            version: Cow::Borrowed(version),
            tally: Cow::Borrowed(&work.tally),
            cpu_seconds: work.cpu_seconds,
            wall_seconds: work.wall_seconds,
            abandoned_seconds: work.abandoned_seconds,
            subject: subject.clone(),
            fingerprints: fingerprints.clone(),
        };
        write_line(out, &line)?;
    }
    write_line(out, &header)
}

pub(super) fn read(bytes: &[u8]) -> Result<Contents, NewerFormat> {
    // Git and editors may add carriage returns or a byte-order mark. They change no meaning.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_end();
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    let lines = ends.scan(0, |start, end| Some(&bytes[std::mem::replace(start, end + 1)..end]));
    let lines = Vec::from_iter(lines.map(<[u8]>::trim_ascii_end));
    let has = |checksum: Checksum| memmem::find(bytes, checksum.opening.as_bytes()).is_some();
    let mut contents = Contents::default();
    if has(Checksum::LINE) {
        contents.read_format_2(&lines)?;
    } else if bytes.is_empty() {
        contents.damage = Some("it is empty".into());
    } else {
        // A later format may have other checksums, so its number is taken on trust.
        if !has(Checksum::FILE) {
            refuse_newer(lines[0])?;
        }
        contents.read_format_1(&lines.join(&b'\n'))?;
    }
    Ok(contents)
}

fn refuse_newer(header: &[u8]) -> Result<(), NewerFormat> {
    match serde_json::from_slice(header) {
        Ok(Opening { format, version }) if format > FORMAT => Err(NewerFormat { format, version }),
        _ => Ok(()),
    }
}

impl Contents {
    pub fn abridge(&mut self, detail: Detail) {
        let streams = self.records.chunk_by(|a, b| {
            (&a.workload, a.seed) == (&b.workload, b.seed)
                && a.trials() < b.trials()
                && detail.abridges(&a.workload)
        });
        let abridged = |stream: &[Record]| {
            if detail.abridges(&stream[0].workload) {
                Record::abridged(stream)
            } else {
                stream[0].clone()
            }
        };
        self.records = streams.map(abridged).collect();
    }

    /// Parses a line whose checksum is right. Anything unknown in it must come from a later
    /// release.
    fn parse<T: DeserializeOwned>(&mut self, line: &[u8]) -> Option<T> {
        let mut json = serde_json::Deserializer::from_slice(line);
        let parsed = serde_ignored::deserialize(&mut json, |_| self.is_newer = true).ok();
        self.is_newer |= parsed.is_none();
        parsed
    }

    fn add_record(&mut self, line: &[u8]) {
        let Some(line) = self.parse::<RecordLine>(line) else { return };
        let RecordLine { workload, cpu_seconds, wall_seconds, abandoned_seconds, .. } = line;
        let version = line.version.into_owned().into();
        let tally = line.tally.into_owned();
        let work = Work { tally, cpu_seconds, wall_seconds, abandoned_seconds };
        match line.seed.parse() {
            Ok(seed) => self.records.push(Record {
                version,
                subject: line.subject,
                fingerprints: line.fingerprints,
                ..Record::new(&workload, seed, work)
            }),
            Err(_) => self.is_newer = true,
        }
    }

    fn read_format_1(&mut self, bytes: &[u8]) -> Result<(), NewerFormat> {
        let Some(body) = Checksum::FILE.verified_body(bytes) else {
            self.damage =
                Some("it is cut short or its checksum is wrong, and all its work is lost".into());
            return Ok(());
        };
        let mut lines = body.trim_ascii_end().split(|&byte| byte == b'\n');
        let first = lines.next().unwrap_or_default();
        refuse_newer(first)?;
        let header = self.parse::<Format1Header>(first);
        lines.for_each(|line| self.add_record(line));
        self.header = header.map(|header| Header {
            problem: header.problem(),
            format: header.format,
            version: header.version,
            figure: None,
            jobs: vec![header.job],
            records: self.records.len(),
            tasks: Vec::new(),
        });
        Ok(())
    }

    fn read_format_2(&mut self, lines: &[&[u8]]) -> Result<(), NewerFormat> {
        let mut first_damaged = None;
        let mut lost = Vec::new();
        let mut repairs = 0;
        let mut objects = Vec::new();
        for (number, &line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty()) {
            let mut bodies = Vec::from_iter(Checksum::LINE.verified_body(line).map(Cow::from));
            if bodies.is_empty() {
                first_damaged.get_or_insert(number);
                for piece in pieces(line) {
                    let body = Checksum::LINE.verified_body(piece).map(Cow::from).or_else(|| {
                        repairs += 1;
                        (repairs <= MAX_REPAIRS).then(|| Checksum::LINE.repair(piece))?
                    });
                    lost.extend(seed_in(piece).filter(|_| body.is_none()));
                    bodies.extend(body);
                }
            }
            objects.extend(bodies.iter().map(|body| (number, [body, &b"}"[..]].concat())));
        }
        let LineCounts { headers, announced, distinct, first_repeat, other_problem } =
            self.add_objects(&objects)?;
        if let Some(line) = other_problem {
            self.damage = Some(format!(
                "it joins the files of different problems, and only the first is used: split it \
                 before line {line}"
            ));
            return Ok(());
        }
        let missing = self.header.as_ref().map(|_| announced.saturating_sub(distinct));
        let cause = match (first_damaged, first_repeat) {
            (Some(line), _) => format!("line {line} fails its checksum"),
            (None, Some(line)) => format!("line {line} repeats an earlier one"),
            (None, None) if headers % 2 == 1 || headers == 0 || missing > Some(0) => {
                "lines are missing".into()
            }
            (None, None) => return Ok(()),
        };
        lost.dedup();
        let seeds = match &lost[..lost.len().min(5)] {
            [] => String::new(),
            seeds => format!(", apparently of seed {}", seeds.join(", ")),
        };
        self.damage = Some(match missing {
            None => format!("{cause}, and all its work is lost"),
            Some(0) => format!("{cause}, but no record is lost"),
            Some(missing) => format!(
                "{cause}; lost: {}{seeds}; sound and used: {}",
                counted(missing, "record"),
                grouped(distinct as u64)
            ),
        });
        Ok(())
    }

    /// Adds the headers and records, each with its line. `cat` may have joined several files, each
    /// between two copies of its header, and they are read for as long as their problem is the
    /// same.
    fn add_objects(&mut self, objects: &[(usize, Vec<u8>)]) -> Result<LineCounts, NewerFormat> {
        let mut counts = LineCounts::default();
        let mut open_header = None;
        let mut seen = BTreeSet::new();
        for (line, object) in objects {
            if !object.starts_with(HEADER_OPENING) {
                if seen.insert(object) {
                    self.add_record(object);
                    counts.distinct += 1;
                } else {
                    counts.first_repeat.get_or_insert(*line);
                }
                continue;
            }
            counts.headers += 1;
            seen.clear();
            if open_header.take().is_some_and(|open| open == object) {
                continue;
            }
            refuse_newer(object)?;
            open_header = Some(object);
            let Some(header) = self.parse::<Header>(object) else { continue };
            counts.announced += header.records;
            match &mut self.header {
                Some(first) if first.problem != header.problem => {
                    counts.other_problem = Some(*line);
                    break;
                }
                Some(first) => {
                    first.jobs.extend(header.jobs);
                    first.tasks.extend(header.tasks);
                }
                None => self.header = Some(header),
            }
        }
        Ok(counts)
    }
}

/// What the sound lines of a file of format 2 add up to.
#[derive(Default)]
struct LineCounts {
    headers: usize,
    /// The records that the headers announce, and the different ones that are there.
    announced: usize,
    distinct: usize,
    /// The first line that repeats a record, and the first header of another problem.
    first_repeat: Option<usize>,
    other_problem: Option<usize>,
}

/// Splits a damaged line into the lines that it may have been, and drops what follows each
/// checksum.
fn pieces(line: &[u8]) -> Vec<&[u8]> {
    let openings = [HEADER_OPENING, RECORD_OPENING].map(|opening| memmem::find_iter(line, opening));
    let mut cuts: Vec<usize> = openings.into_iter().flatten().chain([0, line.len()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let pieces = cuts.windows(2).map(|ends| &line[ends[0]..ends[1]]).map(|piece| {
        let checksum = memmem::find(piece, Checksum::LINE.opening.as_bytes());
        checksum.and_then(|start| piece.get(..start + Checksum::LINE.len())).unwrap_or(piece)
    });
    pieces.collect()
}

/// The seed that a damaged record names. It is used only in a message.
fn seed_in(piece: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"\"seed\":\"";
    let rest = piece[memmem::find(piece, KEY)? + KEY.len()..].iter();
    let digits: String = rest.take_while(|b| b.is_ascii_digit()).map(|&b| char::from(b)).collect();
    (1..=20).contains(&digits.len()).then_some(digits)
}
