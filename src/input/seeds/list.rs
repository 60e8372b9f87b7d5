//! Seed files with no header: titles, and then seeds, which may have labels or numbers before them.

use super::value::{count_up, has_word, items, range, refuse_thousands};
use super::{MAX_PIECES, NumberedLine, SeedColumn, Seeds, at, is_comment, is_title, too_many};
use crate::engine::MAX_SEEDS;
use crate::text::file::without_comment;
use crate::text::printout::regex;
use crate::text::words::quoted;
use crate::text::{Message, Remedy, message};

/// A number after one of these words, as in "Run 3", is part of a title and no seed.
const NUMBERED_THINGS: &str =
    "batch day experiment figure job list order page part run series set sheet table version week";

/// What follows a label such as `seed 11`, `Seeds: 1, 2` or `seed 3 = 4711`.
pub(super) fn after_label(line: &str) -> Option<&str> {
    let line = without_comment(line).trim_start_matches(['"', '\'']);
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic())?);
    let rest = rest
        .split_once([':', '='])
        .filter(|parts| !parts.0.contains(char::is_alphabetic) && !parts.0.ends_with('.'))
        .map_or(rest, |parts| parts.1);
    let mut items = items(rest).peekable();
    (has_word(word, "seed seeds")
        && items.peek().is_some()
        && items.all(|item| range(item).is_ok()))
    .then_some(rest)
}

/// The number of a list's item, as in `1. 4711`, `2) 815` or R's `[3] 5 6`, and what follows it.
fn split_number(line: &str) -> Option<(u64, &str)> {
    let (mark, rest) = line.split_once(char::is_whitespace)?;
    let number =
        mark.strip_suffix(['.', ')', ':', ']'])?.trim_start_matches(['(', '[']).parse().ok()?;
    // NumPy prints whole doubles as `11. 22.`, and brackets may hold a seed each.
    let last = mark.chars().last()?;
    let mut others = without_comment(rest).split_whitespace().peekable();
    let is_alone = others.peek().is_some()
        && others.all(|other| {
            !other.trim_end_matches([',', ']']).ends_with(last) && !other.starts_with('[')
        });
    (is_alone && mark.starts_with('[') == (last == ']')).then_some((number, rest))
}

/// Refuses a title that may be seeds with a label. Says whether it holds any number.
fn check_title(title: &str) -> Result<bool, Message> {
    let words: Vec<&str> = items(title).collect();
    let is_seed = |word: &&str| range(word).is_ok();
    let is_label = |word: &str| word.ends_with([':', '=']) || has_word(word, "seed seeds");
    let may_be_seeds = match words[..] {
        _ if words.windows(3).any(|run| run.iter().all(is_seed)) => true,
        [.., a, b] if is_seed(&a) && is_seed(&b) => true,
        [word, last] if is_seed(&last) => !has_word(word, NUMBERED_THINGS),
        [.., word, last] if is_seed(&last) => {
            is_label(word) && !has_word(word, NUMBERED_THINGS) || title.contains('=')
        }
        _ => false,
    };
    if may_be_seeds {
        return Err(message!(
            "words and seeds share it: give a title its own line, make it a comment with #, or \
            name the seeds' column with ",
            Remedy::SeedColumn
        ));
    }
    Ok(words.iter().any(is_seed))
}

impl Seeds {
    pub(super) fn add_lines(
        &mut self,
        rows: &[NumberedLine],
        column: Option<&SeedColumn>,
    ) -> Result<(), Message> {
        let mut rows: Vec<NumberedLine> =
            rows.iter().copied().filter(|row| !is_comment(row.1)).collect();
        // pandas prints a series as its index and its values, above a line like this.
        let is_series = rows.pop_if(|row| row.1.contains("dtype: ")).is_some();
        let mut titles = 0;
        while let Some(&(line, title)) = rows
            .get(titles)
            .filter(|row| is_title(row.1) && after_label(row.1).is_none() && !is_bullet(row.1))
        {
            if check_title(title).map_err(at(line))? {
                self.notices
                    .push(format!("line {line} is taken for a title, so its numbers are no seeds"));
            }
            titles += 1;
            // Below a header nothing is a title.
            if items(title).map(str::to_lowercase).eq(["seed"]) {
                break;
            }
        }
        let has_header =
            titles > 0 && items(rows[titles - 1].1).map(str::to_lowercase).eq(["seed"]);
        if rows.len() - titles > MAX_SEEDS
            || rows.iter().flat_map(|row| items(row.1)).count() > MAX_PIECES
        {
            return Err(too_many().into());
        }
        let lines = without_marks(&rows[titles..])?;

        let widths = || lines.iter().map(|line| line.1.len());
        let is_grid = lines.len() > 1
            && widths().all(|width| width == lines[0].1.len())
            && lines[0].1.len() > 1;
        let down = |place: usize| lines.iter().map(move |line| line.1[place]);
        let is_indexed = (is_grid || is_series)
            && widths().all(|width| width == 2)
            && (is_series || has_header && count_up(down(0)));
        if is_grid && !is_indexed && column.is_none() {
            let is_constant = |place: usize| down(place).all(|item| item == lines[0].1[place]);
            if let Some(place) =
                (0..lines[0].1.len()).find(|&place| count_up(down(place)) || is_constant(place))
            {
                let (column, what) = (
                    place + 1,
                    if is_constant(place) {
                        "holds one number throughout"
                    } else {
                        "counts the rows"
                    },
                );
                return Err(at(lines[0].0)(message!(
                    "column {column} {what}, so it is unclear which numbers are seeds: set ",
                    Remedy::SeedColumn,
                    " to a column's number, or to all"
                )));
            }
        }
        for (line, items) in &lines {
            items[usize::from(is_indexed && column.is_none())..]
                .iter()
                .try_for_each(|item| self.add(item))
                .map_err(at(*line))?;
        }
        Ok(())
    }
}

fn is_bullet(line: &str) -> bool {
    regex!(r"^[-*•] \W*\d").is_match(line)
}

/// Each line's items, without the label, bullet or number before them.
fn without_marks<'a>(rows: &[NumberedLine<'a>]) -> Result<Vec<(usize, Vec<&'a str>)>, Message> {
    let (mut lines, mut next_numbers) = (Vec::<(usize, Vec<&str>)>::new(), None);
    for &(line, text) in rows {
        refuse_thousands(without_comment(text)).map_err(at(line))?;
        if text.contains("...") {
            return Err(at(line)(
                "`...` stands for seeds that were left out: list them all, or write a range as 7..20",
            ));
        }
        let rest = match split_number(text) {
            Some((number, rest)) => {
                // R numbers each line by its first item, and Markdown allows 1 throughout.
                if number > 1 && !next_numbers.is_some_and(|next: [u64; 2]| next.contains(&number))
                {
                    return Err(at(line)(format!(
                        "{} looks like an item's number, and does not follow on: number the items from 1, or leave the numbers out",
                        quoted(text[..text.len() - rest.len()].trim_end())
                    )));
                }
                next_numbers =
                    Some([1, items(rest).count() as u64].map(|step| number.saturating_add(step)));
                rest
            }
            None if is_bullet(text) => text.trim_start_matches(['-', '*', '•']),
            None => after_label(text).unwrap_or(text),
        };
        lines.push((line, items(rest).collect()));
    }
    Ok(lines)
}
