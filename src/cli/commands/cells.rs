//! `cells`.

use clap::Args;

use crate::Error;
use crate::cli::output::text;
use crate::cli::{Exit, terminal};
use crate::methods::CellRange;

/// Show the order in which Trump's method fills the cells, and which ones a range makes random
#[derive(Args)]
#[command(after_help = "Examples:\n  magicount cells\n  magicount cells 5..17")]
pub(crate) struct Cells {
    /// The free cells that are random, within 2..23
    #[arg(value_name = "A..B", default_value_t)]
    range: CellRange,
}

impl Cells {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::print(text::fill_order(self.range)).map(|()| Exit::Done)
    }
}
