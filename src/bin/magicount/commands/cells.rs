//! `cells`.

use clap::Args;
use magicount::{CellSchedule, Error};

use crate::{Exit, terminal};

/// Show the order in which Trump's method fills the cells, and which ones a schedule makes random
#[derive(Args)]
#[command(
    after_help = "Examples:\n  magicount cells\n  magicount cells 5..17\n  magicount cells tuned"
)]
pub(crate) struct Cells {
    /// The free cells that are random: a range within 2..23, a list such as 2..8,12..15,16x2, or `tuned`
    #[arg(value_name = "SCHEDULE", default_value_t)]
    schedule: CellSchedule,
}

impl Cells {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::print(self.schedule.fill_order()).map(|()| Exit::Done)
    }
}
