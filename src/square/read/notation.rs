//! How single numbers, headers and LaTeX are written.

use std::borrow::Cow;

use crate::text::file::{is_minus, is_separator, unquoted, without_zero_decimals};
use crate::text::printout::regex;
use crate::text::words::quoted;

pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    // The edges of the matrices that SymPy draws.
    let is_edge = |c: char| ('⎛'..='⎦').contains(&c);
    text.split(move |c| is_separator(c) || is_edge(c))
        .map(unquoted)
        .filter(|token| !token.is_empty())
}

/// A number, or `None` for a word. What is numeric but cannot be a cell is an error.
pub(super) fn number(token: &str, line: usize) -> Result<Option<i64>, String> {
    if let Ok(value) = token.parse() {
        return Ok(Some(value));
    }
    // Markdown's bold.
    let plain = token.trim_matches('*').replacen(is_minus, "-", 1);
    let problem = match (without_zero_decimals(&plain).parse(), plain.parse::<f64>()) {
        (Ok(value), _) => return Ok(Some(value)),
        (_, Err(_)) => return Ok(None),
        _ if !plain.contains(|c: char| c.is_ascii_digit()) => return Ok(None),
        // NumPy writes 8 as 8.000000000000000000e+00.
        (_, Ok(value))
            if value.fract() == 0.0 && value.abs() < 1e5 && plain.contains(['e', 'E']) =>
        {
            return Ok(Some(value as i64));
        }
        (_, Ok(value)) if value.abs() >= i64::MAX as f64 => {
            "is too large: a cell must lie within ±9.2e18"
        }
        _ => "is not a plain whole number: write out its digits",
    };
    Err(format!("line {line}: {} {problem}", quoted(token)))
}

pub(super) fn word_error(line: usize, word: &str) -> String {
    format!("line {line}: {} stands among the numbers: replace it by a whole number", quoted(word))
}

/// Whether a line is a title although it has few words: `3 x 3`, R's `, , 2` above a slice of an
/// array, or pandas's `[3 rows x 3 columns]`.
pub(super) fn is_caption(line: &str) -> bool {
    match tokens(line).take(6).collect::<Vec<_>>()[..] {
        [a, "x" | "×" | "by", b] => a == b,
        [_] => line.starts_with(", , "),
        [_, "rows", "x", _, "columns]"] => true,
        _ => false,
    }
}

/// A line that numbers the columns below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Columns {
    pub first: usize,
    pub count: usize,
}

impl Columns {
    /// MATLAB's `Columns 4 through 6`, R's `[,4] [,5] [,6]`, or the `V4 V5 V6` of its data frames.
    pub fn of(line: &str) -> Option<Self> {
        let whole = |word: &str| word.trim_end_matches(':').parse::<u32>().ok().map(|n| n as usize);
        let matlab = regex!(r"^Columns? +(\d+)(?: +(?:through|and|to) +(\d+))?:?$");
        if let Some(ends) = line.starts_with('C').then(|| matlab.captures(line)).flatten() {
            let (first, last) = (whole(&ends[1])?, whole(ends.get(2).or(ends.get(1))?.as_str())?);
            return Some(Self { first, count: last.checked_sub(first)? + 1 });
        }
        let in_brackets = |word: &str| whole(word.strip_prefix("[,")?.strip_suffix(']')?);
        let named = |word: &str| whole(word.strip_prefix(['V', 'X'])?);
        Self::counting(line.split_whitespace().map(in_brackets))
            .or_else(|| Self::counting(tokens(line).map(named)))
    }

    pub fn counting(mut numbers: impl Iterator<Item = Option<usize>>) -> Option<Self> {
        let first = numbers.next()??;
        let count =
            numbers.try_fold(1, |count, number| (number? == first + count).then_some(count + 1))?;
        Some(Self { first, count })
    }
}

/// The commands whose first arguments are no part of the table, with how many those are.
fn skipped_arguments(command: &str, rest: &str) -> usize {
    match command {
        "begin" if regex!(r"^\{(tabular|array|longtable)\}").is_match(rest) => 2,
        "multicolumn" | "renewcommand" | "setlength" => 2,
        "begin" | "end" | "cline" | "cmidrule" | "label" | "cellcolor" | "color" | "textcolor"
        | "phantom" | "documentclass" | "usepackage" | "vspace" | "hspace" => 1,
        _ => 0,
    }
}

/// What follows the group that `text` opens with, or all of it if it opens none.
fn after_group(text: &str, [opener, closer]: [char; 2]) -> &str {
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from(c == opener) - i32::from(c == closer);
        depth == 0
    };
    if text.starts_with(opener) { text.split_once(ends).map_or("", |parts| parts.1) } else { text }
}

/// A line of LaTeX as plain rows, each on a line of its own. A caption becomes a comment.
pub(super) fn without_latex(line: &str) -> Cow<'_, str> {
    let has_command = line
        .split('\\')
        .skip(1)
        .any(|after| after.starts_with(|c: char| c.is_alphabetic() || "[]()".contains(c)));
    if !has_command && !line.contains('&') && !line.contains("\\\\") {
        return line.into();
    }
    let (mut plain, mut rest) = (String::new(), line);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            '%' => break,
            '\\' if rest.starts_with('\\') => {
                plain.push('\n');
                rest = after_group(&rest[1..], ['[', ']']);
            }
            '\\' => {
                let length = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
                let command;
                (command, rest) = rest.split_at(length);
                if command.ends_with("dots") {
                    plain.push_str(" ... ");
                } else if command == "times" {
                    plain.push_str(" x ");
                }
                let is_caption = ["caption", "section", "subsection", "title"].contains(&command);
                for _ in 0..skipped_arguments(command, rest) + usize::from(is_caption) {
                    rest = after_group(
                        after_group(after_group(rest, ['[', ']']), ['(', ')']),
                        ['{', '}'],
                    );
                }
                // Such as the brackets of `\left(`, the `[` of display mathematics, and `\%`.
                if ["left", "right", ""].contains(&command) {
                    rest = rest.strip_prefix(|c: char| c.is_ascii_punctuation()).unwrap_or(rest);
                } else if command == "begin" {
                    rest = after_group(rest, ['[', ']']);
                }
                plain.push(' ');
            }
            '&' | '~' => plain.push(' '),
            '$' | '{' | '}' => {}
            other => plain.push(other),
        }
    }
    plain.into()
}
