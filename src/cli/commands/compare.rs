//! `compare`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::Error;
use crate::cli::flags::{FormatFlags, SeedFlags, SetIf, ThreadFlag};
use crate::cli::input::quantities;
use crate::cli::output::{csv, plot, text};
use crate::cli::progress::Progress;
use crate::cli::vocabulary::FLAGS;
use crate::cli::{Exit, signals, terminal};
use crate::methods::Method;
use crate::ops;

/// Compare the cost of methods, and of ranges of random cells in Trump's method
///
/// Cost is (relative error)² × CPU seconds for magic squares of order 6, and lower is better.
/// `magicount cells A..B` shows which cells a range makes random.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount compare 2..14 2..16 5..17 lines --time 60s
  magicount compare --plot survey.svg")]
pub(crate) struct Compare {
    /// Ranges within 2..23, `lines` or `search`; with none, all ranges are surveyed
    #[arg(value_name = "A..B|lines|search", value_parser = entrant)]
    entrants: Vec<Method>,
    /// How long the whole comparison may take
    #[arg(long, value_name = "D", default_value = "60s", value_parser = quantities::time, allow_hyphen_values = true)]
    time: Duration,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Save the measurements in this directory, and add to those that are there
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    #[command(flatten)]
    format: FormatFlags,
    /// Draw a heat map of a survey, or the costs of a list
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    seeds: SeedFlags,
}

fn entrant(text: &str) -> Result<Method, String> {
    if let Some(method) =
        [Method::Lines, Method::Search].into_iter().find(|m| text.eq_ignore_ascii_case(m.name()))
    {
        return Ok(method);
    }
    text.parse().map(Method::Cells).map_err(|error| format!("{error}; or give `lines` or `search`"))
}

impl Compare {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::check_plot(self.plot.as_deref())?;
        let compare = ops::Compare::new(self.entrants)
            .vocabulary(FLAGS)
            .time(self.time)
            .seeds(self.seeds.read()?.0)
            .set_if(self.threads.threads, ops::Compare::threads)
            .set_if(self.run, ops::Compare::directory);
        let (cancel, mut progress) = (signals::cancel_on_signal(), Progress::new(self.quiet));
        let comparison = compare.run_with(&cancel, |event| progress.observe(event))?;
        drop(progress);

        let mut failures = comparison.failures().to_vec();
        failures.extend(
            terminal::write_plot(self.plot.as_deref(), || plot::comparison(&comparison)).err(),
        );
        if self.format.json {
            terminal::print_json(&comparison)?;
        } else if self.format.csv {
            terminal::print(csv::comparison(&comparison))?;
        } else {
            terminal::print(text::comparison(&comparison))?;
        }
        Ok(Exit::after(&failures, Some(comparison.stopped_by())))
    }
}
