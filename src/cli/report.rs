//! `report`.

use std::path::PathBuf;

use clap::Args;

use super::flags::FormatFlags;
use super::{Exit, terminal};
use crate::Error;
use crate::output::{csv, json, plot, text};
use crate::run::Findings;
use crate::store::Merge;

/// Merge finished or live runs into one estimate, counting each trial once
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount report order7
  magicount report mine theirs --into merged --plot merged.svg
  magicount report order7 --csv > seeds.csv")]
pub(super) struct Report {
    /// Run directories
    #[arg(value_name = "DIR", required = true)]
    directories: Vec<PathBuf>,
    #[command(flatten)]
    format: FormatFlags,
    /// Draw the estimate as the work grows; for over four results, their errors by order
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the merge as one run directory
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::check_plot(self.plot.as_deref())?;
        let merge = Merge::read(&self.directories)?;
        let mut failures = merge.faults.clone();
        match self.into.map_or(Ok(()), |directory| merge.write_into(&directory)) {
            Err(failure @ Error::Failure(_)) => failures.push(failure),
            other => other?,
        }
        let problems = merge.problems.iter();
        let results: Vec<_> = problems
            .map(|(&problem, (ledger, overlap))| (Findings::from_ledger(problem, ledger), *overlap))
            .collect();
        let findings = || results.iter().map(|result| &result.0);

        if self.format.json {
            let faults: Vec<_> = failures.iter().map(Error::to_string).collect();
            terminal::print_json(&json::report(&results, &faults))?;
        } else if self.format.csv {
            terminal::print(csv::report(findings()))?;
        } else {
            terminal::print(text::report(&results))?;
        }
        for Findings { problem, warnings, .. } in findings() {
            warnings
                .iter()
                .for_each(|warning| terminal::warn(format_args!("{problem}: {warning}")));
        }
        let ledgers = merge.problems.values().map(|(ledger, _)| ledger);
        let draw = || plot::report(&findings().zip(ledgers).collect::<Vec<_>>());
        failures.extend(terminal::write_plot(self.plot.as_deref(), draw).err());
        Ok(Exit::after(&failures, None))
    }
}
