//! Lists of seeds, typed or saved.
//!
//! Every number in a file is a seed, or is accounted for as a label, a header, an index or a
//! comment. Otherwise the file is refused with its line. A seed is never guessed.

mod heading;
mod json;
mod list;
mod table;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeSet;
use std::path::Path;

use crate::Error;
use crate::engine::MAX_SEEDS;
use crate::methods::sampler::rng::fresh_seed;
use crate::text::file::{self as text, without_comment};
use crate::text::printout::{after_prompt, without_calls};
use crate::text::words::{counted, grouped};
use crate::text::{Message, Vocabulary, message};
use table::SeedTable;
pub(crate) use value::seed;
use value::{items, looks_numeric, range, refuse_thousands};

const FILE_LIMIT_MIB: u64 = 64;

/// A seed comes with at most three other words or lines, such as a label, an index or a header. A
/// text with more than this is refused before it is taken apart.
const MAX_PIECES: usize = 4 * MAX_SEEDS;

/// Where a file's seeds are, as the user says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SeedColumn {
    /// From 0.
    Place(usize),
    Name(String),
    /// Every number below the titles.
    All,
}

impl SeedColumn {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.trim().parse::<usize>() {
            Ok(0) => Err("columns count from 1: give a number, a name or `all`".into()),
            Ok(number) => Ok(Self::Place(number - 1)),
            Err(_) if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            Err(_) => Ok(Self::Name(text.trim().into())),
        }
    }
}

/// Seeds, each once and in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Seeds {
    seeds: BTreeSet<u64>,
    /// How many were listed, repeats included, and the first few repeats.
    listed: usize,
    repeats: Vec<u64>,
    notices: Vec<String>,
    samplers: BTreeSet<String>,
}

impl Seeds {
    /// The seeds.
    pub fn to_vec(&self) -> Vec<u64> {
        self.seeds.iter().copied().collect()
    }

    /// The samplers that a report's table or JSON names beside them.
    pub fn samplers(&self) -> Vec<String> {
        self.samplers.iter().cloned().collect()
    }

    /// What the user should know about them, such as that some were repeated.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notices.clone();
        if !self.repeats.is_empty() {
            let examples: Vec<_> = self.repeats.iter().map(u64::to_string).collect();
            warnings.push(format!(
                "{} ignored, since a repeated seed counts once: {}",
                counted(self.listed - self.seeds.len(), "repeat"),
                examples.join(", ")
            ));
        }
        warnings
    }

    fn make_room(&mut self, more: u64) -> Result<(), String> {
        if more > (MAX_SEEDS - self.listed) as u64 {
            return Err(too_many());
        }
        self.listed += more as usize;
        Ok(())
    }

    fn add(&mut self, item: &str) -> Result<(), String> {
        let range = range(item)?;
        self.make_room((range.end() - range.start()).saturating_add(1))?;
        for seed in range {
            if !self.seeds.insert(seed) && self.repeats.len() < 5 && !self.repeats.contains(&seed) {
                self.repeats.push(seed);
            }
        }
        Ok(())
    }

    fn add_list(&mut self, line: &str) -> Result<(), String> {
        refuse_thousands(without_comment(line))?;
        items(line).try_for_each(|item| self.add(item))
    }

    /// `1,2,7..20`, or `random:N`.
    pub(crate) fn from_list(list: &str) -> Result<Self, String> {
        let mut seeds = Self::default();
        if let Some(count) = list.trim().strip_prefix("random:") {
            let count = super::quantities::trials(count)
                .map_err(|_| "give a number of fresh seeds from 1 up, such as random:8")?;
            seeds.make_room(count)?;
            while seeds.seeds.len() < seeds.listed {
                seeds.seeds.insert(fresh_seed());
            }
        } else {
            seeds.add_list(list)?;
        }
        if seeds.seeds.is_empty() {
            return Err("the list is empty: give seeds such as 1,2,7..20".into());
        }
        Ok(seeds)
    }

    pub(crate) fn from_file(
        path: &Path,
        column: Option<&SeedColumn>,
        words: Vocabulary,
    ) -> Result<Self, Error> {
        Self::from_text(&text::read(path, FILE_LIMIT_MIB)?, column).map_err(|problem| {
            Error::input(format!("{}: {}", text::name(path), problem.worded(words)))
        })
    }

    fn from_text(text: &str, column: Option<&SeedColumn>) -> Result<Self, Message> {
        let is_too_long =
            |part: &str| part.len() > MAX_PIECES && items(part).nth(MAX_PIECES).is_some();
        if text.split(['\n', '\r', '{']).any(is_too_long)
            || text.matches("\"seed\":").count() > MAX_SEEDS
        {
            return Err(too_many().into());
        }
        let plain = text::lines(text)
            .map(|(_, line)| without_calls(after_prompt(line).0, 2).replace("<-", "=") + "\n");
        let text = &plain.collect::<String>();
        let is_filled =
            |row: &NumberedLine| row.1.contains(char::is_alphanumeric) || row.1.contains("...");
        let rows: Vec<NumberedLine> =
            text::lines(text).filter(is_filled).take(MAX_PIECES).collect();
        let mut seeds = Self::default();
        if let Some(documents) = json::find(text, &rows)? {
            seeds.add_json(&documents, column)?;
        } else if rows.len() == MAX_PIECES {
            return Err(too_many().into());
        } else if let Some(table) = SeedTable::find(&rows, column)? {
            seeds.add_table(&table)?;
        } else {
            seeds.add_lines(&rows, column)?;
        }
        if seeds.seeds.is_empty() {
            let line = rows.last().map_or(1, |row| row.0);
            return Err(message!(
                "no seed up to its end at line {line}: list one a line, or name a column `seed`"
            ));
        }
        Ok(seeds)
    }
}

fn too_many() -> String {
    format!(
        "that is more than the limit of {} seeds: use fewer, with more trials each",
        grouped(MAX_SEEDS as u64)
    )
}

/// A line's number and text.
type NumberedLine<'a> = (usize, &'a str);

fn at<T: Into<Message>>(line: usize) -> impl Fn(T) -> Message {
    move |problem| message!("line {line}: ") + problem.into()
}

fn is_comment(row: &str) -> bool {
    without_comment(row).trim().is_empty()
}

/// Whether a line is a title, a header or a comment. It is not if it starts with a seed, or with a
/// failed cell such as `NaN`.
fn is_title(line: &str) -> bool {
    let is_blank =
        |item: &str| ["nan", "na", "n/a", "null", "none", "inf"].contains(&&*item.to_lowercase());
    items(line)
        .next()
        .is_none_or(|first| !looks_numeric(first) && !first.starts_with('#') && !is_blank(first))
}
