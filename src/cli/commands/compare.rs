//! `compare`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::Error;
use crate::cli::flags::{FormatFlags, SeedFlags, ThreadFlag};
use crate::cli::input::quantities;
use crate::cli::output::{csv, json, plot, text};
use crate::cli::progress::Progress;
use crate::cli::vocabulary::FLAGS;
use crate::cli::{Exit, signals, terminal};
use crate::figure::Class;
use crate::methods::Method;
use crate::ops::Job;
use crate::ops::compare::Comparison;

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
        let mut entrants = Vec::new();
        for entrant in self.entrants {
            if !entrants.contains(&entrant) {
                entrants.push(entrant);
            }
        }
        let mut job = Job::new(6, Class::Magic).vocabulary(FLAGS).seeds(self.seeds.read()?.0);
        (job.directory, job.machine.threads) = (self.run, self.threads.threads);

        let (cancel, mut progress) = (signals::cancel_on_signal(), Progress::new(self.quiet));
        let comparison = Comparison { entrants, time: self.time, job };
        let mut table = comparison
            .run(&cancel, &mut |what, elapsed| {
                progress.show(|| what.into(), elapsed, Some(self.time.saturating_sub(elapsed)));
            })
            .map_err(|error| error.worded(FLAGS))?;
        drop(progress);

        let plotted = terminal::write_plot(self.plot.as_deref(), || plot::comparison(&table));
        table.failures.extend(plotted.err());
        if self.format.json {
            terminal::print_json(&json::comparison(&table))?;
        } else if self.format.csv {
            terminal::print(csv::comparison(&table))?;
        } else {
            terminal::print(text::comparison(&table))?;
        }
        Ok(Exit::after(&table.failures, Some(table.stop)))
    }
}
