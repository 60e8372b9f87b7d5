//! From text to rows of numbers, a line at a time, with titles and labels set aside.

use std::num::NonZeroU32;

use super::brackets::{self, Brackets};
use super::json;
use super::notation::{Columns, is_caption, number, tokens, without_latex, word_error};
use super::rows::{Gap, Part, Rows};
use crate::text::file::{lines, without_comment};
use crate::text::printout::{after_prompt, without_calls};

/// A line with this many different numbers in a row cannot be a title.
const MIN_ROW_LENGTH: usize = 3;

/// A line with this many numbers in a row may be a whole square, with labels on either side.
const MIN_SQUARE_CELLS: usize = 9;

/// A longer run of numbers beside such a square is likely the rest of a larger one, cut by a word.
const MAX_LABELS: usize = 4;

#[derive(Default)]
struct Reader {
    rows: Rows,
    brackets: Brackets,
    /// Whether pandas has said that more columns follow.
    expects_columns: bool,
}

pub(super) fn read(text: &str) -> Result<Rows, String> {
    let (mut reader, mut read_up_to) = (Reader::default(), 0);
    for (line, content) in lines(text) {
        reader.rows.last_line = line;
        let start = content.as_ptr().addr() - text.as_ptr().addr();
        let mut rest = Some(&content[read_up_to.clamp(start, start + content.len()) - start..])
            .filter(|_| start + content.len() >= read_up_to);
        while let Some(content) = rest.take() {
            let offset = content.as_ptr().addr() - text.as_ptr().addr();
            let start =
                json::start(content, &text[offset..]).filter(|_| !reader.brackets.is_open());
            let read = start.map(|at| json::read(&text[offset + at..], line, &mut reader.rows));
            let Some((at, length)) = start.zip(read.transpose()?.flatten()) else {
                reader.read_line(line, content)?;
                break;
            };
            check_title(line, &content[..at])?;
            (read_up_to, rest) = (offset + at + length, content.get(at + length..));
        }
    }
    if let Some(part) = reader.rows.parts.last().filter(|_| reader.expects_columns) {
        return Err(format!(
            "line {}: this header says that more columns follow, and none do: give each part of a \
             wrapped matrix all its rows and columns",
            part.line
        ));
    }
    reader.brackets.finish().map(|()| reader.rows)
}

/// Refuses a title that contains a row's worth of numbers, since they would be skipped.
fn check_title(line: usize, text: &str) -> Result<(), String> {
    let mut run = Vec::new();
    for word in text.split(|c| "[]{}()=".contains(c)).flat_map(tokens) {
        match number(word.trim_end_matches('.'), line) {
            Ok(Some(value)) => run.extend((!run.contains(&value)).then_some(value)),
            _ => run.clear(),
        }
        if run.len() == MIN_ROW_LENGTH {
            return Err(format!(
                "line {line}: numbers stand in a row among words, and would be skipped: put them on a \
                 line of their own, or make the line a comment with #"
            ));
        }
    }
    Ok(())
}

/// The row that follows a label such as `m =` or `Square 1:`.
fn after_label(text: &str) -> Option<&str> {
    let (label, rest) = text.rsplit_once([':', '='])?;
    let is_label = !label.contains(['[', '{', '(']) && check_title(0, label).is_ok();
    (is_label && !rest.contains(char::is_alphabetic) && check_title(0, rest).is_err())
        .then_some(rest.trim())
}

/// How many numbers follow the empty cell of a row, if it has just one between others.
fn after_hole(text: &str, line: usize) -> Option<NonZeroU32> {
    let marks = [',', ';', '\t', '|'];
    let cells = text.trim_matches(|c| c == ' ' || marks.contains(&c)).split(marks);
    let mut rest = cells.skip_while(|cell| !cell.trim().is_empty());
    rest.next()?;
    let is_only = rest.clone().all(|cell| !cell.trim().is_empty());
    let is_number = |token: &&str| matches!(number(token, line), Ok(Some(_)));
    NonZeroU32::new(is_only.then(|| rest.flat_map(tokens).take_while(is_number).count())? as u32)
}

impl Reader {
    fn read_line(&mut self, line: usize, text: &str) -> Result<(), String> {
        let (text, is_command) =
            if self.brackets.is_open() { (text, false) } else { after_prompt(text) };
        let text = if text.starts_with('%') { "" } else { without_comment(text) };
        let text = &*if is_command { text.into() } else { without_calls(text, MIN_ROW_LENGTH) };
        if self.brackets.is_open() {
            // Python and R mark the lines that continue a command.
            let rest = ["...:", "... ", "+ "].iter().find_map(|mark| text.strip_prefix(mark));
            return self.brackets.read(line, rest.unwrap_or(text), &mut self.rows);
        }
        let text = after_label(text).filter(|_| !is_command).unwrap_or(text);
        if self.read_header(line, text) {
            return Ok(());
        }
        let (plain, ends_square) = (without_latex(text), text.contains("\\end{"));
        for text in plain.split('\n') {
            match brackets::list_start(text).filter(|_| !is_caption(text)) {
                Some(start) => {
                    if !is_command {
                        check_title(line, &text[..start])?;
                    }
                    self.brackets.read(line, &text[start..], &mut self.rows)?;
                }
                None if is_command || is_caption(text) => self.rows.add_title(line),
                None => self.read_plain(line, text)?,
            }
        }
        self.rows.widen_gap(if ends_square { Gap::Bracket } else { Gap::None });
        Ok(())
    }

    /// Takes in a line that numbers the columns, and says whether it was one.
    fn read_header(&mut self, line: usize, text: &str) -> bool {
        // pandas ends a header with a backslash where the other columns follow below.
        let before_more = text.strip_suffix(" \\");
        let follows_gap = self.expects_columns && self.rows.gap == Gap::Blank;
        let numbered = || {
            Columns::counting(tokens(before_more.unwrap_or(text)).map(|token| token.parse().ok()))
        };
        let of_pandas = (before_more.is_some() || follows_gap).then(numbered).flatten();
        let Some(columns) = of_pandas.or_else(|| Columns::of(text)) else { return false };
        let continues = if of_pandas.is_some() { self.expects_columns } else { columns.first > 1 };
        self.expects_columns = before_more.is_some();
        self.rows.parts.push(Part { line, first_row: self.rows.rows.len(), columns, continues });
        self.rows.add_title(line);
        true
    }

    fn read_plain(&mut self, line: usize, text: &str) -> Result<(), String> {
        if !text.contains(char::is_alphanumeric) && !text.contains("...") {
            self.rows.widen_gap(Gap::Blank);
            return Ok(());
        }
        // R's `[2,]` is the row's number.
        let text = text
            .split_once(",]")
            .filter(|parts| parts.0.starts_with('['))
            .map_or(text, |parts| parts.1);
        let mut tokens: Vec<_> = tokens(text).map(|token| (token, number(token, line))).collect();
        let is_word = |token: &(&str, Result<Option<i64>, String>)| token.1 == Ok(None);
        let words = tokens.iter().filter(|token| is_word(token)).count();
        let longest = tokens.split(is_word).map(<[_]>::len).max().unwrap_or(0);
        let last = tokens.rsplit(is_word).next().map_or(0, <[_]>::len);

        // "Square 2" and "4 x 4 magic square" are titles; "8 x 6" and "x 1 6" are rows.
        let is_wordy = 2 * words + usize::from(tokens.first().is_some_and(is_word)) > tokens.len();
        if tokens.is_empty() || is_wordy && longest < MIN_SQUARE_CELLS {
            check_title(line, text)?;
            self.rows.add_title(line);
            return Ok(());
        }
        let label = tokens.iter().rfind(|token| is_word(token)).map(|token| token.0);
        let mut runs = tokens.split_mut(is_word).filter(|run| !run.is_empty());
        let mut earlier = 0;
        let run = runs.find(|run| {
            earlier = earlier.max(if run.len() < longest { run.len() } else { 0 });
            run.len() == longest
        });
        let others = runs.map(|run| run.len()).fold(earlier, usize::max);
        // Labels stand before a row. Only a whole square may have some after it, or numbers among
        // them.
        let are_labels = if longest >= MIN_SQUARE_CELLS {
            others <= MAX_LABELS
        } else {
            last == longest && others <= 1 && (others == 0 || longest >= MIN_ROW_LENGTH)
        };
        let Some(run) = run.filter(|_| are_labels) else {
            return Err(word_error(line, label.unwrap_or_default()));
        };
        let first_value = self.rows.values.len();
        for (_, number) in run {
            self.rows.values.extend(std::mem::replace(number, Ok(None))?);
        }
        self.rows.end_row(line, first_value, label);
        if let Some(row) = self.rows.rows.last_mut().filter(|_| longest >= MIN_SQUARE_CELLS) {
            row.after_hole = after_hole(text, line);
        }
        Ok(())
    }
}
