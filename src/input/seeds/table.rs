//! Seed files that are tables: finding the seed column, and reading it.

use super::heading::{Heading, RowsBelow, cells, delimiter_of, records, unclear};
use super::value::{has_word, items, looks_numeric, range};
use super::{NumberedLine, SeedColumn, Seeds, at, is_comment, is_title};
use crate::text::file::{is_space, without_comment};
use crate::text::printout::regex;
use crate::text::words::quoted;
use crate::text::{Message, Remedy, message};

pub(super) struct SeedTable<'a> {
    /// The header, or with none the first row.
    header: NumberedLine<'a>,
    has_header: bool,
    body: &'a [NumberedLine<'a>],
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

impl<'a> SeedTable<'a> {
    /// Reads the rows as a table, or returns `None` if they are a plain list.
    pub fn find(
        rows: &'a [NumberedLine<'a>],
        column: Option<&SeedColumn>,
    ) -> Result<Option<Self>, Message> {
        match column {
            Some(SeedColumn::All) => return Ok(None),
            Some(&SeedColumn::Place(index)) => return Ok(Self::by_place(rows, index)),
            Some(SeedColumn::Name(_)) | None => {}
        }
        let wanted = if let Some(SeedColumn::Name(name)) = column { name.as_str() } else { "seed" };
        let mut below = RowsBelow::default();
        let mut is_above_data = true;
        // A header that is named exactly may stand below any lines that have words.
        for (place, &header) in rows
            .iter()
            .enumerate()
            .take_while(|row| row.1.1.contains(char::is_alphabetic) || is_comment(row.1.1))
        {
            let body = &rows[place + 1..];
            if below.first_line <= header.0 {
                below = RowsBelow::of(body);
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
            Some(_) => Err(message!(
                "line 1: no header has a column ",
                quoted(wanted),
                ": check ",
                Remedy::SeedColumn
            )),
            None => Ok(None),
        }
    }

    /// The table that starts at the first row with a seed in column `index`.
    fn by_place(rows: &'a [NumberedLine<'a>], index: usize) -> Option<Self> {
        let has_seed = |row: &NumberedLine| {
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

    /// The table under `header`, if that line is one.
    fn under(
        header: NumberedLine<'a>,
        body: &'a [NumberedLine<'a>],
        wanted: &str,
        may_guess: bool,
        below: &mut RowsBelow,
    ) -> Result<Option<Self>, Message> {
        let line = Heading::new(header.1, wanted);
        let (is_named, delimiter) = (line.is_named(), line.delimiter);
        if line.names.len() < 2 && wanted == "seed" || !is_named && (line.is_comment || !may_guess)
        {
            return Ok(None);
        }
        let shift = match delimiter {
            Some(_) => line.over_delimited_rows(&below.first)?,
            None => line.over_spaced_rows(body, wanted, below)?,
        };
        let Some(shift) = shift else { return Ok(None) };
        let loose = line.places(|name| has_word(name, "seed seeds"));
        match (if is_named { &line.exact } else { &loose })[..] {
            [index] => Ok(Some(Self {
                header,
                has_header: true,
                body,
                name: line.names[index].clone(),
                index: index + shift,
                width: line.names.len() + shift,
                delimiter,
                is_guessed: !is_named
                    || delimiter.is_none()
                    || line.is_comment && !line.names[0].is_empty(),
                is_chosen: false,
            })),
            // The real header may yet come.
            [] if is_title(&below.first) => Ok(None),
            _ => Err(unclear()),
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
    pub(super) fn add_table(&mut self, table: &SeedTable) -> Result<(), Message> {
        let read_it =
            || message!("read it with ", Remedy::SeedColumn, format!(" {}", table.index + 1));
        let name = quoted(&table.name);
        if table.is_guessed && !table.is_chosen {
            self.notices.push(format!(
                "line {} is taken for a header, so only column {name} is read",
                table.header.0
            ));
        }
        let header = if table.has_header { table.cells_of(table.header.1) } else { Vec::new() };
        let sampler = header.iter().position(|name| name.eq_ignore_ascii_case("sampler"));
        // Files joined by `cat` repeat their header.
        let is_skipped = |row: &str| {
            is_comment(row) && !table.may_be_row(row) || table.has_header && row == table.header.1
        };
        let (mut total, mut all_labelled) = (0u64, true);
        for (line, row) in records(table.body, is_skipped) {
            let cells = table.cells_of(&row);
            let cell = cells.get(table.index).map_or("", |cell| without_comment(cell).trim());
            let mut surplus = cells.iter().skip(table.width).filter(|cell| !cell.is_empty());
            // A spreadsheet labels a row that it has added below the data.
            let summary = regex!(
                r"(?i)^\**((grand |sub)?totals?|sum(me)?|gesamt|mean|average|median|count|min|max)[:*]*$"
            );
            let is_summary = |cell: &&String| !looks_numeric(cell) && summary.is_match(cell);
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
                Err(message!(
                    "it may be a comment or a row: put a space after its #, or ",
                    read_it()
                ))
            } else if surplus.next().is_some_and(|cell| !is_comment(cell)) {
                Err("it has more cells than the header, so its seed is unclear: correct the row"
                    .into())
            } else if cell.is_empty() {
                Err(message!("column {name} is empty: fill it in, or delete the row"))
            } else if all_labelled
                && !is_labelled
                && self.listed > 1
                && seed == Some(total)
                && !table.is_chosen
            {
                Err(message!(
                    "it has no label and is the total of the seeds above: delete it, or ",
                    read_it()
                ))
            } else {
                self.add(cell).map_err(Message::from)
            };
            added.map_err(at(line))?;
            self.samplers.extend(sampler.and_then(|place| cells.get(place).cloned()));
            (total, all_labelled) =
                (total.wrapping_add(seed.unwrap_or(0)), all_labelled && is_labelled);
        }
        Ok(())
    }
}
