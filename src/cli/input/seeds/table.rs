//! Seed files that are tables: finding the seed column, and reading it.

use super::list::after_label;
use super::value::{count_up, has_word, items, looks_numeric, range};
use super::{Column, Row, Seeds, at, is_comment, is_title};
use crate::text::file::{is_space, unquoted, without_comment};
use crate::text::words::quoted;

/// A row that a spreadsheet has added below the data is labelled with one of these.
const SUMMARIES: [&str; 13] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "mean",
    "average",
    "median",
    "count",
    "min",
    "max",
];

const UNCLEAR: &str = "it is unclear which column holds the seeds: name exactly one `seed`, or choose with --seed-column";

pub(super) struct Table<'a> {
    /// The header, or with none the first row.
    header: Row<'a>,
    has_header: bool,
    body: &'a [Row<'a>],
    name: String,
    index: usize,
    width: usize,
    /// `None` where spaces separate the cells.
    delimiter: Option<u8>,
    /// Whether the header might have been meant as a title or a comment.
    is_guessed: bool,
    /// Whether the user has chosen the column.
    is_chosen: bool,
}

fn delimiter_of(row: &str) -> Option<u8> {
    let count = |&delimiter: &u8| row.matches(char::from(delimiter)).count();
    b"\t;,|".iter().copied().max_by_key(count).filter(|delimiter| count(delimiter) > 0)
}

fn cells(row: &str, delimiter: Option<u8>) -> Vec<String> {
    let Some(delimiter) = delimiter else { return items(row).map(String::from).collect() };
    let tidy = |cell: &str| unquoted(cell).to_owned();
    if !row.contains('"') {
        return row.split(char::from(delimiter)).map(tidy).collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).buffer_capacity(row.len() + 1);
    let record = builder.from_reader(row.as_bytes()).into_records().flatten().next();
    record.iter().flatten().map(tidy).collect()
}

/// The rows, with those that `is_skipped` left out. A quoted cell may run over several lines.
fn records<'a>(
    body: &'a [Row],
    is_skipped: impl Fn(&str) -> bool + 'a,
) -> impl Iterator<Item = (usize, String)> + 'a {
    let mut rows = body.iter();
    std::iter::from_fn(move || {
        let &(line, first) = rows.find(|row| !is_skipped(row.1))?;
        let is_odd = |text: &str| text.matches('"').count() % 2 == 1;
        let mut record = first.to_owned();
        let opens_cell =
            first.starts_with('"') || [",\"", ";\"", "\t\""].iter().any(|s| first.contains(s));
        if opens_cell && is_odd(first) {
            // A quote that is never closed takes nothing with it.
            let length =
                rows.clone().take(100).position(|row| is_odd(row.1)).map_or(0, |last| last + 1);
            rows.by_ref().take(length).for_each(|row| record.extend([" ", row.1]));
        }
        Some((line, record))
    })
}

/// What is known of the rows below a possible header. It is worked out once for all the comments
/// that stand above the same rows, so that many comments take no more than linear time.
struct Below {
    first_line: usize,
    first: String,
    /// The least and the most items in a row, and the number of rows.
    widths: Option<[usize; 3]>,
}

impl Below {
    fn widths(&mut self, body: &[Row]) -> [usize; 3] {
        *self.widths.get_or_insert_with(|| {
            let widths = records(body, is_comment).map(|row| items(&row.1).count());
            widths.fold([usize::MAX, 0, 0], |[least, most, rows], width| {
                [least.min(width), most.max(width), rows + 1]
            })
        })
    }
}

impl<'a> Table<'a> {
    /// The table that the rows are, unless they are a list.
    pub fn find(rows: &'a [Row<'a>], column: Option<&Column>) -> Result<Option<Self>, String> {
        match column {
            Some(Column::All) => return Ok(None),
            Some(&Column::Place(index)) => return Ok(Self::by_place(rows, index)),
            Some(Column::Name(_)) | None => {}
        }
        let wanted = if let Some(Column::Name(name)) = column { name.as_str() } else { "seed" };
        let mut below = Below { first_line: 0, first: String::new(), widths: None };
        let mut is_above_data = true;
        // A header that is named exactly may stand below any lines that have words.
        for (place, &header) in rows
            .iter()
            .enumerate()
            .take_while(|row| row.1.1.contains(char::is_alphabetic) || is_comment(row.1.1))
        {
            let body = &rows[place + 1..];
            if below.first_line <= header.0 {
                let (first_line, first) =
                    records(body, is_comment).next().unwrap_or((usize::MAX, String::new()));
                below = Below { first_line, first, widths: None };
            }
            is_above_data &= is_title(header.1);
            let may_guess = is_above_data && column.is_none();
            if let Some(table) =
                Self::under(header, body, wanted, may_guess, &mut below).map_err(at(header.0))?
            {
                return Ok(Some(Self { is_chosen: column.is_some(), ..table }));
            }
            if items(header.1).map(str::to_lowercase).eq([wanted.to_lowercase()])
                && column.is_none()
            {
                break;
            }
        }
        match column {
            Some(_) => Err(format!(
                "line 1: no header has a column {}: check --seed-column",
                quoted(wanted)
            )),
            None => Ok(None),
        }
    }

    /// The rows from the first that has a seed in that place.
    fn by_place(rows: &'a [Row<'a>], index: usize) -> Option<Self> {
        let has_seed = |row: &Row| {
            cells(row.1, delimiter_of(row.1)).get(index).is_some_and(|cell| looks_numeric(cell))
        };
        let first = rows
            .iter()
            .position(|row| has_seed(row) && !row.1.starts_with("# "))
            .or((!rows.is_empty()).then_some(0))?;
        Some(Self {
            header: rows[first],
            has_header: false,
            body: &rows[first..],
            name: (index + 1).to_string(),
            index,
            width: usize::MAX,
            delimiter: delimiter_of(rows[first].1),
            is_guessed: false,
            is_chosen: true,
        })
    }

    fn under(
        header: Row<'a>,
        body: &'a [Row<'a>],
        wanted: &str,
        may_guess: bool,
        below: &mut Below,
    ) -> Result<Option<Self>, String> {
        let (text, delimiter) = (header.1, delimiter_of(header.1));
        // NumPy writes its header as a comment.
        let names = cells(text.trim_start_matches('#'), delimiter);
        let positions = |is_match: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..names.len()).filter(|&index| is_match(&names[index])))
        };
        let exact = positions(&|name| name.eq_ignore_ascii_case(wanted));
        let is_named = !exact.is_empty();
        let is_label = after_label(text).is_some()
            && (delimiter.is_none() || after_label(&below.first).is_some() || !is_named);
        if names.len() < 2 && wanted == "seed" || !is_named && (is_comment(text) || !may_guess) {
            return Ok(None);
        }
        let first_row = cells(&below.first, delimiter);
        let has_data = first_row.iter().any(|cell| looks_numeric(cell));
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let mut shift = 0;
        let is_table = match delimiter {
            _ if is_label
                && (delimiter.is_some() || after_label(&below.first).is_some() || !has_data) =>
            {
                false
            }
            // A spreadsheet pads a title with empty cells.
            Some(_)
                if is_named
                    && filled(&names) == 1
                    && !names[0].is_empty()
                    && filled(&first_row) > 1
                    && !is_comment(text) =>
            {
                return Err(UNCLEAR.into());
            }
            Some(_) if is_named && (!is_comment(text) || names[0].is_empty()) => {
                let is_row = filled(&names) > 1
                    && first_row.len() == names.len()
                    && !has_word(&below.first, &["seed", "seeds"]);
                has_data || is_row || !is_title(&below.first) || below.first.is_empty()
            }
            _ if !has_data || !is_named && names.iter().any(|name| looks_numeric(name)) => false,
            // An unnamed first column is the index that R and pandas write.
            Some(_) if filled(&names) == 1 => names[0].is_empty() && filled(&first_row) > 1,
            Some(_) if is_named => first_row.len() > 1,
            Some(_) => first_row.len() == names.len(),
            // "Seed list" and "My seeds" are titles, even above two seeds a line.
            None if has_word(text, &["seeds", "list", "file"]) && wanted == "seed" => false,
            None => {
                let [least, most, rows] = below.widths(body);
                let is_indexed = || {
                    count_up(
                        records(body, is_comment)
                            .collect::<Vec<_>>()
                            .iter()
                            .map(|row| items(&row.1).next().unwrap_or_default()),
                    )
                };
                shift = usize::from(
                    is_named
                        && !is_comment(text)
                        && [least, most] == [names.len() + 1; 2]
                        && is_indexed(),
                );
                let fits = most == names.len() + shift
                    && (least == most || exact == [0] && !is_comment(text));
                // The names may have spaces in them, or the line may be a title.
                if is_named
                    && !is_comment(text)
                    && (is_label && fits
                        || !is_label && !fits && least == most && most > 1 && rows > 1)
                {
                    return Err(UNCLEAR.into());
                }
                fits
            }
        };
        // R leaves out the cell above its rows' names.
        if delimiter.is_some()
            && first_row.len() == names.len() + 1
            && below.first.starts_with("\"1\"")
        {
            shift = 1;
        }
        let is_guessed =
            !is_named || delimiter.is_none() || is_comment(text) && !names[0].is_empty();
        match (if is_named { exact } else { positions(&|name| has_word(name, &["seed", "seeds"])) })
            [..]
        {
            _ if !is_table => Ok(None),
            [index] => {
                let (name, index, width) =
                    (names[index].clone(), index + shift, names.len() + shift);
                Ok(Some(Self {
                    header,
                    has_header: true,
                    body,
                    name,
                    index,
                    width,
                    delimiter,
                    is_guessed,
                    is_chosen: false,
                }))
            }
            // The real header may yet come.
            [] if is_title(&below.first) => Ok(None),
            _ => Err(UNCLEAR.into()),
        }
    }

    /// A row's cells, even if it begins with a `#`.
    fn cells_of(&self, row: &str) -> Vec<String> {
        cells(
            if self.delimiter.is_none() { row.trim_start_matches('#') } else { row },
            self.delimiter,
        )
    }

    /// Whether a line that begins with `#` could be a row whose first cell does, such as `#1,5`.
    fn may_be_row(&self, row: &str) -> bool {
        let is_glued = row.strip_prefix('#').is_some_and(|rest| !rest.starts_with(is_space));
        is_glued
            && self.index > 0
            && self.cells_of(row).get(self.index).is_some_and(|cell| range(cell).is_ok())
    }
}

impl Seeds {
    pub(super) fn add_table(&mut self, table: &Table) -> Result<(), String> {
        let name = quoted(&table.name);
        if table.is_guessed && !table.is_chosen {
            self.notices.push(format!(
                "line {} is taken for a header, so only column {name} is read",
                table.header.0
            ));
        }
        // Files joined by `cat` repeat their header.
        let is_skipped = |row: &str| {
            is_comment(row) && !table.may_be_row(row) || table.has_header && row == table.header.1
        };
        let (mut total, mut all_labelled) = (0u64, true);
        for (line, row) in records(table.body, is_skipped) {
            let cells = table.cells_of(&row);
            let cell = cells.get(table.index).map_or("", |cell| without_comment(cell).trim());
            let mut surplus = cells.iter().skip(table.width).filter(|cell| !cell.is_empty());
            let is_summary = |cell: &&String| {
                SUMMARIES
                    .iter()
                    .any(|word| cell.trim_matches([':', '*']).eq_ignore_ascii_case(word))
            };
            if let Some(label) = cells.iter().take(table.index + 1).find(is_summary) {
                self.notices
                    .push(format!("line {line} is labelled {}, so it is no seed", quoted(label)));
                continue;
            }
            let is_labelled = cells
                .iter()
                .enumerate()
                .any(|(place, cell)| place < table.index && !cell.is_empty());
            let seed = cell.parse::<u64>().ok();
            let added = if is_comment(&row) && !table.is_chosen {
                Err(format!(
                    "it may be a comment or a row: put a space after its #, or read it with --seed-column {}",
                    table.index + 1
                ))
            } else if surplus.next().is_some_and(|cell| !is_comment(cell)) {
                Err("it has more cells than the header, so its seed is unclear: correct the row"
                    .into())
            } else if cell.is_empty() {
                Err(format!("column {name} is empty: fill it in, or delete the row"))
            } else if all_labelled
                && !is_labelled
                && self.listed > 1
                && seed == Some(total)
                && !table.is_chosen
            {
                Err(format!(
                    "it has no label and is the total of the seeds above: delete it, or read it with --seed-column {}",
                    table.index + 1
                ))
            } else {
                self.add(cell)
            };
            added.map_err(at(line))?;
            (total, all_labelled) =
                (total.wrapping_add(seed.unwrap_or(0)), all_labelled && is_labelled);
        }
        Ok(())
    }
}
