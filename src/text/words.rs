//! Numbers as people read them.

use std::ops::RangeInclusive;
use std::path::Path;

use textwrap::{Options, WordSeparator, WordSplitter};

/// A length of time to two or three digits, in the unit that suits it.
pub fn rough_duration(seconds: f64) -> String {
    const YEAR: f64 = 365.25 * 86_400.0;
    let units = [
        (2.0 * YEAR, YEAR, "years"),
        (47.5 * 3600.0, 86_400.0, "days"),
        (7200.0, 3600.0, "h"),
        (120.0, 60.0, "min"),
        (1.0, 1.0, "s"),
        (1e-3, 1e-3, "ms"),
        (1e-6, 1e-6, "µs"),
        (1e-12, 1e-9, "ns"),
    ];
    let (_, size, unit) =
        units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((0.0, 1.0, "s"));
    format!("{} {unit}", rough(seconds / size))
}

/// A positive number to two or three digits.
pub fn rough(value: f64) -> String {
    match value {
        1e6.. => format!("{value:.1e}"),
        10.0.. => grouped(value.round() as u64),
        1.0.. | 0.0 => format!("{value:.1}"),
        1e-6.. => format!("{value:.*}", (1.0 - value.log10().floor()) as usize),
        _ => format!("{value:.1e}"),
    }
}

/// A user's number as they would type it: 3, 1e200, or 0.3 for what adding 0.1 has made of that.
pub fn as_typed(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().ok().filter(|_| number.fract() != 0.0);
    format!("{:?}", rounded.unwrap_or(number) + 0.0).trim_end_matches(".0").into()
}

/// A share as a percentage, to two or three digits.
pub fn percent(share: f64) -> String {
    format!("{}%", rough(share * 100.0))
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// `1 seed`, `2 seeds`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// A user's text, made short and harmless enough to quote in a message.
pub fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// Breaks lines between words so that they fit this many columns, if they can.
pub fn wrapped(text: &str, width: usize) -> String {
    let options = Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options.word_separator(WordSeparator::AsciiSpace))
}

/// For the start of a sentence.
pub fn capitalised(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// A path as one word of a shell command, which no command can take for a flag.
pub fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = format!("{}{path}", if path.starts_with('-') { "./" } else { "" });
    shlex::try_quote(&path).expect("a path has no NUL").into_owned()
}

/// Text from a file, without the characters that would control a terminal, or that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// The first few [`runs`], for a message that must stay short.
pub(crate) fn first_runs(all: &[RangeInclusive<u64>]) -> String {
    const SHOWN: usize = 10;
    let (shown, rest) = all.split_at(all.len().min(SHOWN));
    match rest.iter().map(|run| run.end() - run.start() + 1).sum() {
        0 => runs(shown),
        more => format!("{} and {} more", runs(shown), grouped(more)),
    }
}

/// Runs of numbers, such as `1..8,11`.
pub(crate) fn runs(runs: &[RangeInclusive<u64>]) -> String {
    let runs = runs.iter().map(|run| match (run.start(), run.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}..{last}"),
    });
    Vec::from_iter(runs).join(",")
}
