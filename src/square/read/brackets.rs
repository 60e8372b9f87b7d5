//! Lists in brackets, which may nest and run over many lines. Each innermost one is a row.

use super::notation::{number, tokens, word_error};
use super::rows::{Gap, Rows};
use crate::text::printout::regex;
use crate::text::words::quoted;

const OPENERS: [char; 3] = ['[', '{', '('];
const CLOSERS: [char; 3] = [']', '}', ')'];

const MAX_DEPTH: usize = 32;

/// A bracket that is still open.
#[derive(Default)]
struct Bracket {
    line: usize,
    closer: char,
    first_value: usize,
    holds_lists: bool,
    has_semicolon: bool,
    /// Whether semicolons have ended rows in it, as they do in MATLAB.
    has_rows: bool,
    /// The first thing in it that is no number, with its line.
    word: Option<(usize, String)>,
    /// Whether it is a dictionary, of which only the lists count.
    is_object: bool,
}

#[derive(Default)]
pub(super) struct Brackets(Vec<Bracket>);

/// Where a line starts a bracketed list, as opposed to a title or a label that has brackets.
pub(super) fn list_start(line: &str) -> Option<usize> {
    let mut starts = line.match_indices(OPENERS).map(|found| found.0);
    // R's `[2,]` and a label such as `(2)` or `[2]` hold one number, and a row follows them.
    let labelled = regex!(r"^.\d+(,[\])}]|[\])}][^\[{(\d]*\d)[^\[{(]*$");
    let first = starts.next().filter(|_| !labelled.is_match(line))?;
    let is_list = |&start: &usize| {
        let (before, after) = (line[..start].trim_end(), line[start + 1..].trim_start());
        regex!("^$|=$|<-$").is_match(before) || after.is_empty() || after.starts_with(OPENERS)
    };
    let start = std::iter::once(first).chain(starts).find(is_list)?;
    // The list may be the argument of a call that is still open, such as `Grid[m = {…}]`.
    let depth = |text: &str| {
        text.matches(OPENERS).count() as isize - text.matches(CLOSERS).count() as isize
    };
    Some(if depth(&line[..start]) > 0 { first } else { start })
}

fn stray_error(line: usize, token: &str) -> String {
    format!(
        "line {line}: {} stands outside every row: move it into the brackets of one",
        quoted(token)
    )
}

impl Brackets {
    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn finish(&self) -> Result<(), String> {
        let unclosed = |open: &Bracket| {
            format!("line {}: a bracket is never closed: add `{}`", open.line, open.closer)
        };
        self.0.last().map_or(Ok(()), |open| Err(unclosed(open)))
    }

    pub fn read(&mut self, line: usize, text: &str, rows: &mut Rows) -> Result<(), String> {
        let is_mark = |c: char| OPENERS.contains(&c) || CLOSERS.contains(&c) || c == ';';
        for piece in text.split_inclusive(is_mark) {
            let mark = piece.chars().last().filter(|&c| is_mark(c));
            self.read_content(line, &piece[..piece.len() - usize::from(mark.is_some())], rows)?;
            match mark.map(|c| (c, OPENERS.iter().position(|&opener| opener == c))) {
                Some((';', _)) => self.end_row_early(line, rows),
                Some((_, Some(kind))) => self.open(line, CLOSERS[kind], rows)?,
                Some((closer, None)) => self.close(line, closer, rows)?,
                None => {}
            }
        }
        Ok(())
    }

    fn read_content(&mut self, line: usize, content: &str, rows: &mut Rows) -> Result<(), String> {
        let Some(open) = self.0.last_mut() else {
            // What follows the last bracket, such as a full stop, may be anything but a number.
            let stray = tokens(content).find(|token| matches!(number(token, line), Ok(Some(_))));
            return stray.map_or(Ok(()), |token| Err(stray_error(line, token)));
        };
        open.is_object |= open.closer == '}' && content.contains(':');
        for token in tokens(content).filter(|_| !open.is_object) {
            match number(token, line)? {
                Some(_) if open.holds_lists => return Err(stray_error(line, token)),
                Some(value) => rows.values.push(value),
                None if token.contains("...") => {
                    return Err(format!(
                        "line {line}: `...` stands for cells that were left out: print the whole square"
                    ));
                }
                None => drop(open.word.get_or_insert_with(|| (line, token.into()))),
            }
        }
        Ok(())
    }

    /// A semicolon after a single number only separates the cells.
    fn end_row_early(&mut self, line: usize, rows: &mut Rows) {
        let Some(open) = self.0.last_mut().filter(|open| !open.holds_lists && open.word.is_none())
        else {
            return;
        };
        if rows.values.len() > open.first_value + usize::from(!open.has_rows)
            && (open.has_rows || !open.has_semicolon)
        {
            if !std::mem::replace(&mut open.has_rows, true) {
                rows.widen_gap(Gap::Bracket);
            }
            rows.end_row(line, std::mem::replace(&mut open.first_value, rows.values.len()), None);
        }
        open.has_semicolon = true;
    }

    fn open(&mut self, line: usize, closer: char, rows: &mut Rows) -> Result<(), String> {
        if self.0.len() == MAX_DEPTH {
            return Err(format!(
                "line {line}: brackets nest over {MAX_DEPTH} deep: give a list of rows"
            ));
        }
        if let Some(outer) = self.0.last_mut().filter(|outer| !outer.holds_lists) {
            outer.holds_lists = true;
            rows.widen_gap(Gap::Bracket);
            if let Some(value) = rows.values.get(outer.first_value) {
                return Err(stray_error(line, &value.to_string()));
            }
        }
        let first_value = rows.values.len();
        self.0.push(Bracket { line, closer, first_value, ..Bracket::default() });
        Ok(())
    }

    fn close(&mut self, line: usize, closer: char, rows: &mut Rows) -> Result<(), String> {
        let Some(open) = self.0.pop().filter(|open| open.closer == closer) else {
            return Err(format!("line {line}: `{closer}` closes nothing: balance the brackets"));
        };
        let has_numbers = rows.values.len() > open.first_value && !open.holds_lists;
        match open.word {
            Some((line, word)) if has_numbers => return Err(word_error(line, &word)),
            _ if has_numbers => {
                rows.end_row(if open.has_rows { line } else { open.line }, open.first_value, None)
            }
            _ => {}
        }
        if open.holds_lists || open.has_rows {
            rows.widen_gap(Gap::Bracket);
        }
        Ok(())
    }
}
