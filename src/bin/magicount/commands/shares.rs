//! `shares`.

use std::path::PathBuf;

use clap::Args;
use magicount::{Class, Error, Mean, Options, Simd, parse};

use crate::flags::{
    FormatFlags, MACHINE, MethodName, SaveFlags, SeedFlags, StopFlags, ThreadFlag, no_flags,
};
use crate::output::{means, plot};
use crate::progress::watched;
use crate::{Exit, terminal};

/// Estimate the share of the squares that have each value in each cell
///
/// Cells that symmetry makes alike are averaged, and so are a value and its complement. --precision
/// applies to every share. Add --run DIR to save the work, so that the same command continues it.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount shares
  magicount shares --order 7 --value 1 --plot ones.svg
  magicount shares --order 8 --seed 42 --precision 0.1% --csv")]
pub(crate) struct Shares {
    /// Order of the squares, which is their number of rows [default: the run directory's, or 6]
    #[arg(long, value_name = "N", value_parser = parse::order, allow_negative_numbers = true)]
    order: Option<usize>,
    /// Class of the squares [default: the run directory's, or magic]
    #[arg(long, value_enum, ignore_case = true)]
    class: Option<Class>,
    #[command(flatten)]
    save: SaveFlags,
    /// Show the grid of this value alone; the JSON always has every value
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    value: Option<i64>,
    /// The method, lines, search or lifting [default: by the class and the order]
    #[arg(long, value_enum, ignore_case = true, hide_possible_values = true)]
    method: Option<MethodName>,
    #[command(flatten)]
    format: FormatFlags,
    /// Draw the grid of --value, or else of 1, as a heat map
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    stops: StopFlags,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Which vector instructions to use; the digits are the same with all
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = MACHINE)]
    simd: Simd,
}

impl Shares {
    pub fn run(self) -> Result<Exit, Error> {
        let method = self.method.map(|name| name.method(None)).transpose()?;
        terminal::check_plot(self.plot.as_deref())?;
        let (options, seed_warnings) = self.seeds.add_to(self.stops.add_to(Options {
            order: self.order,
            class: self.class,
            method,
            threads: self.threads.threads,
            simd: self.simd,
            ..self.save.add_to(no_flags())
        }))?;
        let mean = Mean::from(options);
        let value = self.value.map(|value| checked_value(value, &mean)).transpose()?;
        let shares = watched(self.quiet, |cancel, observe| mean.shares_with(cancel, observe))?;
        shares.means().warnings().for_each(terminal::warn);

        let plotted = terminal::write_plot(self.plot.as_deref(), || {
            plot::shares(&shares, value.unwrap_or(1))
        });
        match (self.format, value) {
            (FormatFlags { json: true, .. }, _) => {
                terminal::print_result(&shares, true, &seed_warnings)
            }
            (FormatFlags { csv: true, .. }, _) => {
                let values = value.map_or(1..=shares.order().pow(2), |value| value..=value);
                terminal::print(means::of_shares(&shares, values).csv())
            }
            (_, Some(value)) => terminal::print(shares.grid_of(value)),
            (_, None) => terminal::print(&shares),
        }?;
        let failures = [shares.means().failures(), plotted.err().as_slice()].concat();
        Ok(Exit::after(&failures, Some(shares.means().stopped_by())))
    }
}

fn checked_value(value: i64, mean: &Mean) -> Result<usize, Error> {
    let order = mean.problem()?.order().unwrap_or(0);
    let area = order.saturating_mul(order);
    let refusal =
        || format!("a square of order {order} has no {value}: give a value from 1 to {area}");
    let value = usize::try_from(value).ok().filter(|value| (1..=area).contains(value));
    value.ok_or_else(|| Error::input(refusal()))
}
