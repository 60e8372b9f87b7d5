//! `compare`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use magicount::{Error, Filler, Method, Options, parse};

use crate::flags::{FormatFlags, MACHINE, PaperFlags, SaveFlags, SeedFlags, ThreadFlag, no_flags};
use crate::output::{comparison, plot};
use crate::progress::watched;
use crate::{Exit, terminal};

/// Compare the cost of methods, and of schedules of random cells in Trump's method
///
/// Cost is (relative error)² × CPU seconds for magic squares of order 6, and lower is better.
/// `magicount cells SCHEDULE` shows which cells a schedule makes random.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount compare 2..14 2..16 5..17 lines --time 60s
  magicount compare 2..15 2..8,12..16 tuned --seed 1 --trials 1e4 --latex
  magicount compare --optimize
  magicount compare --plot survey.svg")]
pub(crate) struct Compare {
    /// Schedules such as 2..16, 2..8,12..15,16x2 or tuned, or `lines` or `search`; with none, all ranges are surveyed
    #[arg(value_name = "SCHEDULE|lines|search", value_parser = parse::entrant)]
    entrants: Vec<Method>,
    /// Search for the cheapest schedules whose trials take under 10 ms, and measure them
    #[arg(long, alias = "optimise")]
    optimize: bool,
    /// Print the comparison that --run DIR holds, and add nothing to it
    #[arg(long, requires = "run", conflicts_with_all = ["optimize", "time", "trials", "seeding"])]
    saved: bool,
    /// List the predicted ranges of a survey too; CSV and JSON always have them
    #[arg(long)]
    all: bool,
    /// Trials per seed for each entrant; with --seed the variances repeat to the digit
    #[arg(long, value_name = "T", value_parser = parse::trials, allow_hyphen_values = true)]
    trials: Option<u64>,
    /// How long the whole comparison may take [default: 60s, or no limit with --trials]
    #[arg(long, value_name = "D", value_parser = parse::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    format: FormatFlags,
    #[command(flatten)]
    paper: PaperFlags,
    /// Draw a heat map of a survey, or the intervals of a list
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// What the plot shows; variance does not depend on the machine
    #[arg(long, value_enum, default_value = "cost", requires = "plot", ignore_case = true)]
    plot_of: plot::Measure,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    threads: ThreadFlag,
    /// How the cell method fills a square: with vector instructions, or in the classic way [default: fast, or with --saved the last one used]
    #[arg(long, value_enum, ignore_case = true, help_heading = MACHINE)]
    filler: Option<Filler>,
}

impl Compare {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::check_plot(self.plot.as_deref())?;
        // A wrong column is refused before the comparison has taken its time.
        comparison::table(&[]).select(&self.paper.columns)?;
        let (options, _) = self.seeds.add_to(Options {
            entrants: self.entrants,
            optimize: self.optimize,
            saved: self.saved,
            trials: self.trials,
            time: self.time,
            threads: self.threads.threads,
            filler: self.filler,
            ..self.save.add_to(no_flags())
        })?;
        let compare = magicount::Compare::from(options);
        let mut comparison =
            watched(self.quiet, |cancel, observe| compare.run_with(cancel, observe))?;

        comparison.lists_all = self.all || self.format.csv;
        let mut failures = comparison.failures().to_vec();
        failures.extend(
            terminal::write_plot(self.plot.as_deref(), || {
                plot::comparison(&comparison, self.plot_of)
            })
            .err(),
        );
        if self.format.json {
            terminal::print_json(&comparison)?;
        } else if self.format.csv || self.paper.are_given() {
            terminal::print(
                self.paper.render(comparison::table(&comparison.listed_rows()), self.format.csv)?,
            )?;
        } else {
            terminal::print(&comparison)?;
        }
        Ok(Exit::after(&failures, Some(comparison.stopped_by())))
    }
}
