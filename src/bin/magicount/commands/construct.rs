//! `construct`.

use clap::Args;
use magicount::{Error, Rule, Square, parse};
use serde::Serialize;

use crate::flags::FormatFlags;
use crate::{Exit, terminal};

/// Build a magic square
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount construct 6
  magicount construct 13 --rule \"start top, move up and left, else down\"
  magicount construct 5 --rule bdru --csv")]
pub(crate) struct Construct {
    /// The order: 1, or 3 to 3000
    #[arg(value_name = "N", value_parser = parse::order, allow_negative_numbers = true)]
    order: usize,
    /// The Siamese rule of an odd order, in words or initials [default: top up right down]
    #[arg(long)]
    rule: Option<Rule>,
    #[command(flatten)]
    format: FormatFlags,
}

#[derive(Serialize)]
struct Constructed<'a> {
    order: usize,
    square: Vec<&'a [i64]>,
}

impl Construct {
    pub fn run(self) -> Result<Exit, Error> {
        let square = match self.rule {
            Some(rule) => Square::siamese(self.order, rule)?,
            None => Square::construct(self.order)?,
        };
        if self.format.json {
            terminal::print_json(&Constructed {
                order: square.order(),
                square: square.rows().collect(),
            })?;
        } else if self.format.csv {
            terminal::print_with(|out| {
                square.rows().try_for_each(|row| {
                    writeln!(
                        out,
                        "{}",
                        row.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
                    )
                })
            })?;
        } else {
            terminal::print(format_args!("{square}\n"))?;
        }
        Ok(Exit::Done)
    }
}
