//! `shares`.

use std::path::PathBuf;

use clap::Args;

use crate::Error;
use crate::cli::flags::{FormatFlags, MethodName, SeedFlags, SetIf, StopFlags, ThreadFlag};
use crate::cli::progress::Progress;
use crate::cli::vocabulary::FLAGS;
use crate::cli::{Exit, signals, terminal};
use crate::figure::{Class, Problem};
use crate::input::quantities;
use crate::ops::{Event, Mean};
use crate::output::{csv, plot, text};
use crate::sampler::Simd;
use crate::text::words::counted;

/// Estimate the share of the squares that have each value in each cell
///
/// Cells that symmetry makes alike are averaged, and so are a value and its complement. --precision
/// applies to every share. Nothing is saved, so a run that is stopped cannot be resumed.
#[derive(Args)]
#[command(mut_arg("trials", |flag| flag.help("Trials per seed: 100000, 100_000 or 1e5")))]
#[command(mut_arg("seed", |flag| flag.help("One seed, decimal or 0x hex [default: a fresh one]")))]
#[command(after_help = "\
Examples:
  magicount shares
  magicount shares --order 7 --value 1 --plot ones.svg
  magicount shares --order 8 --seed 42 --precision 0.1% --csv")]
pub(crate) struct Shares {
    /// Order of the squares, which is their number of rows
    #[arg(long, value_name = "N", default_value = "6", value_parser = quantities::order, allow_negative_numbers = true)]
    order: usize,
    /// Class of the squares
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    class: Class,
    /// Show the grid of this value alone; the JSON always has every value
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    value: Option<i64>,
    /// The method, lines, search or lifting [default: by the class and the order]
    #[arg(long, value_enum, ignore_case = true, hide_possible_values = true)]
    method: Option<MethodName>,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Which vector instructions to use; the digits are the same with all
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    simd: Simd,
    #[command(flatten)]
    format: FormatFlags,
    /// Draw the grid of --value, or else of 1, as a heat map
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    stops: StopFlags,
}

impl Shares {
    pub fn run(self) -> Result<Exit, Error> {
        let area = self.order.saturating_mul(self.order);
        let value = self.value.map(|value| {
            usize::try_from(value).ok().filter(|value| (1..=area).contains(value)).ok_or_else(
                || {
                    Error::Input(format!(
                        "a square of order {} has no {value}: give a value from 1 to {area}",
                        self.order
                    ))
                },
            )
        });
        let (value, method) =
            (value.transpose()?, self.method.map(|name| name.method(None)).transpose()?);
        terminal::check_plot(self.plot.as_deref())?;
        let (seeds, seed_warnings) = self.seeds.read()?;
        let mean = Mean::new(Problem::squares(self.order, self.class))
            .vocabulary(FLAGS)
            .seeds(seeds)
            .simd(self.simd)
            .set_if(method, Mean::method)
            .set_if(self.stops.trials, Mean::trials)
            .set_if(self.stops.time, Mean::time)
            .set_if(self.stops.precision, Mean::precision)
            .set_if(self.threads.threads, Mean::threads);

        let mut progress = Progress::new(self.quiet);
        let shares = mean.shares_with(&signals::cancel_on_signal(), |event| match event {
            Event::Progress { summary, elapsed, remaining } => {
                progress.show(|| counted(summary.trials as usize, "trial"), elapsed, remaining);
            }
            // The result repeats the warnings.
            Event::Warning(_) => {}
            other => progress.observe(other),
        })?;
        drop(progress);

        let plotted = terminal::write_plot(self.plot.as_deref(), || {
            plot::shares(&shares, value.unwrap_or(1))
        });
        match (self.format, value) {
            (FormatFlags { json: true, .. }, _) => {
                terminal::print_json_with(&shares, &seed_warnings)
            }
            (FormatFlags { csv: true, .. }, _) => {
                terminal::print(csv::shares(&shares, value.unwrap_or(1)..=value.unwrap_or(area)))
            }
            (_, Some(value)) => terminal::print(text::shares_of_value(&shares, value)),
            (_, None) => terminal::print(&shares),
        }?;
        shares.means().warnings().for_each(terminal::warn);
        Ok(Exit::after(plotted.err().as_slice(), Some(shares.means().stopped_by())))
    }
}
