//! Text files however they were saved: the one place where encodings and line ends are dealt with.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Error;

/// What to call a file in a message. `-` is standard input.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// Reads and decodes a file of at most `limit_mib` MiB.
pub fn read(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let (limit, mut bytes) = (limit_mib << 20, Vec::new());
    let mut read_all = |source: &mut dyn Read| source.take(limit + 1).read_to_end(&mut bytes);
    let length = if path == "-" {
        read_all(&mut io::stdin().lock()).map(|length| length as u64)
    } else {
        File::open(path).and_then(|mut file| match file.metadata()?.len() {
            length if length > limit => Ok(length),
            _ => read_all(&mut file).map(|length| length as u64),
        })
    };
    let problem = match length {
        Err(error) => format!("cannot be read ({error}): check the path"),
        Ok(length) if length > limit => format!("is over the limit of {limit_mib} MiB: split it"),
        Ok(_) => match decode(&bytes) {
            Some(text) => return Ok(text),
            None => {
                "is not a text file, or has a NUL character in it: save it as text or CSV in UTF-8"
                    .into()
            }
        },
    };
    Err(Error::input(format!("{} {problem}", name(path))))
}

/// UTF-8, unless a byte-order mark says otherwise. A workbook or any other binary file gives nothing.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    (!text.contains('\0')).then(|| text.into_owned())
}

/// The lines with their numbers from 1, whatever ends them. A tab at either end is an empty cell.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(|line| line.trim_matches(|c: char| is_space(c) && c != '\t')))
}

/// The message for broken JSON that starts on `first_line`.
pub(crate) fn broken_json(error: &serde_json::Error, first_line: usize) -> String {
    let (cause, line) = (error.to_string(), first_line + error.line().max(1) - 1);
    let cause = cause.split(" at line").next().unwrap_or_default();
    format!("line {line}: the JSON is broken ({cause}): correct it")
}

/// What comes before a `#` or a `//`.
pub(crate) fn without_comment(line: &str) -> &str {
    // In a spreadsheet these are cells that went wrong, and must not pass for comments.
    const ERRORS: [&str; 6] = ["#N/A", "#VALUE!", "#REF!", "#NUM!", "#DIV/0!", "#NAME?"];
    let mut hashes = line.match_indices('#').map(|found| found.0);
    let hash = hashes.find(|&at| !ERRORS.iter().any(|error| line[at..].starts_with(error)));
    &line[..[hash, line.find("//")].into_iter().flatten().fold(line.len(), usize::min)]
}

/// Any white space, and the invisible marks that editors and `cat` leave in the middle of files.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

pub(crate) fn is_separator(c: char) -> bool {
    is_space(c) || matches!(c, ',' | ';' | '|' | '│' | '║' | '，')
}

pub(crate) fn is_minus(c: char) -> bool {
    matches!(c, '-' | '−' | '–' | '‐' | '‑' | '‒' | '－')
}

/// A cell without the quotes around it, or the `=` by which a spreadsheet keeps it as text.
pub(crate) fn unquoted(cell: &str) -> &str {
    cell.trim_matches(|c| {
        is_space(c) || matches!(c, '"' | '\'' | '“' | '”' | '‘' | '’' | '`' | '=')
    })
}

/// A whole number as a spreadsheet may write it, such as `42.00`, without the zero decimals.
pub(crate) fn without_zero_decimals(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, decimals)) if decimals.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}
