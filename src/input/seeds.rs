//! Lists of seeds, typed or saved. A seed is never guessed: what is unclear is refused by line.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use super::text::{self, is_minus, is_separator, unquoted, without_zero_decimals};
use crate::Error;
use crate::run::{MAX_SEEDS, fresh_seed};
use crate::words::{counted, grouped, quoted};

const FILE_LIMIT_MIB: u64 = 64;

/// Seeds, each once and in ascending order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seeds {
    seeds: BTreeSet<u64>,
    /// How many were listed, repeats included, and the first few repeats.
    listed: usize,
    repeats: Vec<u64>,
    notices: Vec<String>,
}

impl Seeds {
    pub fn to_vec(&self) -> Vec<u64> {
        self.seeds.iter().copied().collect()
    }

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
            return Err(format!(
                "that is more than the limit of {} seeds: use fewer, with more trials each",
                grouped(MAX_SEEDS as u64)
            ));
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
        refuse_thousands(line)?;
        items(line).try_for_each(|item| self.add(item))
    }

    /// `1,2,7..20`, or `random:N`.
    pub fn from_list(list: &str) -> Result<Self, String> {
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

    pub fn from_file(path: &Path) -> Result<Self, Error> {
        Self::from_text(&text::read(path, FILE_LIMIT_MIB)?)
            .map_err(|problem| Error::Input(format!("{}: {problem}", text::name(path))))
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        let rows: Vec<(usize, &str)> =
            text::lines(text).filter(|row| row.1.contains(char::is_alphanumeric)).collect();
        let at = |line: usize| move |problem: String| format!("line {line}: {problem}");
        let mut seeds = Self::default();
        let titles = rows.iter().take_while(|row| is_title(row.1)).count();
        for (index, &(line, header)) in rows[..titles].iter().enumerate() {
            let body = &rows[index + 1..];
            let is_last_title = index + 1 == titles;
            if let Some(column) = Column::find(header, body, is_last_title).map_err(at(line))? {
                if column.delimiter.is_none() {
                    let name = quoted(&column.name);
                    seeds
                        .notices
                        .push(format!("line {line} is read as a header, and only column {name}"));
                }
                // Files joined by `cat` repeat their header.
                for &(line, row) in body.iter().filter(|row| row.1 != header) {
                    column.cell(row).and_then(|cell| seeds.add(&cell)).map_err(at(line))?;
                }
                return Ok(seeds);
            }
        }
        for &(line, title) in &rows[..titles] {
            if items(title).rev().take_while(|item| range(item).is_ok()).count() > 1 {
                return Err(at(line)(
                    "words and seeds share it: put a title on a line of its own".into(),
                ));
            }
        }
        for &(line, row) in &rows[titles..] {
            seeds.add_list(row).map_err(at(line))?;
        }
        if seeds.seeds.is_empty() {
            let line = rows.last().map_or(1, |row| row.0);
            return Err(format!(
                "no seed up to its end at line {line}: list one a line, or name a table's column `seed`"
            ));
        }
        Ok(seeds)
    }
}

fn items(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let items = line.split(|c| is_separator(c) || "[]{}()".contains(c));
    items.map(unquoted).filter(|item| !item.is_empty())
}

fn looks_numeric(item: &str) -> bool {
    item.trim_start_matches(|c| is_minus(c) || c == '+' || c == '.')
        .starts_with(|c: char| c.is_ascii_digit())
}

fn is_title(line: &str) -> bool {
    items(line).next().is_none_or(|first| !looks_numeric(first) && !first.starts_with('#'))
}

/// `"1,234"` in quotes, or `1,000`, is one number with its thousands marked, not two seeds.
fn refuse_thousands(line: &str) -> Result<(), String> {
    let is_grouped = |text: &str| {
        let groups: Vec<&str> = text.split(',').collect();
        groups.len() > 1
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
            && (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
    };
    let mut in_quotes = line.split('"').skip(1).step_by(2);
    match in_quotes
        .find(|text| is_grouped(text))
        .or(Some(line).filter(|l| is_grouped(l) && l.contains(",0")))
    {
        Some(text) => {
            Err(format!("{} looks like one number with commas: leave them out", quoted(text)))
        }
        None => Ok(()),
    }
}

fn range(item: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = item.split_once("..=").or(item.split_once("..")).unwrap_or((item, item));
    if first.is_empty() || last.is_empty() {
        return Err(format!("{} lacks an end: write a range as 7..20", quoted(item)));
    }
    let (first, last) = (seed(first)?, seed(last)?);
    if first > last {
        return Err(format!("{} runs backwards: write {last}..{first}", quoted(item)));
    }
    Ok(first..=last)
}

/// One seed, in decimal or `0x` hex.
pub(crate) fn seed(text: &str) -> Result<u64, String> {
    /// The digits that a spreadsheet keeps.
    const EXACT_DIGITS: usize = 15;
    let plain = text.trim().replace('_', "").to_lowercase();
    let whole = without_zero_decimals(&plain);
    let parsed = match plain.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None if whole.len() <= EXACT_DIGITS => whole.parse(),
        None => plain.parse(),
    };
    parsed.map_err(|error| {
        let cause = if *error.kind() == std::num::IntErrorKind::PosOverflow {
            "is too large"
        } else if plain.starts_with(is_minus) && looks_numeric(&plain) {
            "is negative"
        } else if looks_numeric(&plain) && plain.replace(',', ".").parse::<f64>().is_ok_and(|x| x >= 1e5) {
            return format!(
                "{} looks rounded by a spreadsheet: format the column as text and enter every digit",
                quoted(text)
            );
        } else {
            "is not a seed"
        };
        format!("{} {cause}: a seed is a whole number from 0 to {}, in decimal or 0x hex", quoted(text), u64::MAX)
    })
}

/// The seed column of a table.
struct Column {
    name: String,
    index: usize,
    /// `None` where spaces separate the cells.
    delimiter: Option<u8>,
    width: usize,
}

fn cells(row: &str, delimiter: Option<u8>) -> Vec<String> {
    let Some(delimiter) = delimiter else { return items(row).map(String::from).collect() };
    let cells: Vec<String> = if row.contains('"') {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).buffer_capacity(row.len() + 1);
        let record = builder.from_reader(row.as_bytes()).into_records().flatten().next();
        record.iter().flatten().map(String::from).collect()
    } else {
        row.split(char::from(delimiter)).map(String::from).collect()
    };
    cells.iter().map(|cell| unquoted(cell).to_owned()).collect()
}

impl Column {
    /// The seed column, if `header` heads a table of several columns rather than a list.
    fn find(
        header: &str,
        body: &[(usize, &str)],
        is_last_title: bool,
    ) -> Result<Option<Self>, String> {
        let delimiter =
            b"\t;,|".iter().copied().max_by_key(|&d| header.matches(char::from(d)).count());
        let delimiter = delimiter.filter(|&d| header.contains(char::from(d)));
        let names = cells(header, delimiter);
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let first_row = body.first().map_or(Vec::new(), |row| cells(row.1, delimiter));
        let words = |name: &str| {
            name.to_lowercase()
                .split(|c: char| !c.is_alphabetic())
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let is_table = first_row.iter().any(|cell| looks_numeric(cell))
            && !names.iter().any(|name| looks_numeric(name))
            && match delimiter {
                // An unnamed first column is the index that R and pandas write.
                Some(_) if filled(&names) == 1 => names[0].is_empty() && filled(&first_row) > 1,
                Some(_) => first_row.len() > 1,
                // "Seed list" and "My seeds" are titles, even above two seeds a line.
                None => {
                    names.len() > 1
                        && body.iter().all(|row| items(row.1).count() == names.len())
                        && !words(header)
                            .iter()
                            .any(|w| ["seeds", "list", "file"].contains(&w.as_str()))
                }
            };
        if !is_table {
            return Ok(None);
        }
        let named = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&index| is_match(&names[index])).collect()
        };
        let mut found = named(&|name| name.eq_ignore_ascii_case("seed"));
        if found.is_empty() {
            found = named(&|name| words(name).iter().any(|word| word == "seed" || word == "seeds"));
        }
        match found[..] {
            [index] => {
                Ok(Some(Self { name: names[index].clone(), index, delimiter, width: names.len() }))
            }
            [] if !is_last_title => Ok(None),
            _ => Err("it is unclear which column holds the seeds: name exactly one of them `seed`"
                .into()),
        }
    }

    fn cell(&self, row: &str) -> Result<String, String> {
        let mut cells = cells(row, self.delimiter);
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(
                "it has more cells than the header, so its seed is unclear: mend the row".into()
            );
        }
        let cell = cells.get_mut(self.index).map(std::mem::take).filter(|cell| !cell.is_empty());
        cell.ok_or_else(|| {
            format!("column {} is empty: fill it in, or delete the row", quoted(&self.name))
        })
    }
}

#[cfg(test)]
mod tests;
