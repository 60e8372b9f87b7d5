//! `report`.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use magicount::text::words::{counted, printable, shell_word};
use magicount::{Error, Findings, MeanResult, parse};
use serde_json::json;

use crate::flags::{FormatFlags, PaperFlags};
use crate::output::{counts, grid, means, plot};
use crate::vocabulary::FLAGS;
use crate::{Exit, terminal};

/// Show the result of saved runs, merged into one estimate
///
/// The runs may still be going. A trial that is in several directories counts once.
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount report order7
  magicount report mine theirs --into merged --plot merged.svg
  magicount report order7 --csv > seeds.csv
  magicount report runs --table --latex --columns order,estimate,z
  magicount report runs --grid")]
pub(crate) struct Report {
    /// Run directories, folders of run directories, or single files from one
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show only this sampler: its name, or enough to pick it out, such as lines, 2..16 or tuned; or only the mean of this name
    #[arg(long, value_name = "NAME", conflicts_with = "into")]
    sampler: Option<String>,
    /// List what each seed has found
    #[arg(long)]
    per_seed: bool,
    /// Print a table with one row for each order and class
    #[arg(long)]
    table: bool,
    /// Print Trump's table, with the orders down and the classes across
    #[arg(long, conflicts_with_all = ["table", "json"])]
    grid: bool,
    /// Say how much more time this relative error needs: 1e-5 or 0.001%
    #[arg(long, value_name = "P", value_parser = parse::precision, allow_hyphen_values = true)]
    precision: Option<f64>,
    #[command(flatten)]
    format: FormatFlags,
    #[command(flatten)]
    paper: PaperFlags,
    /// Draw the estimate as the work grows; for over four orders, their counts and errors
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// What the plot shows [default: convergence, or the overview of many orders]
    #[arg(long, value_enum, requires = "plot", ignore_case = true)]
    plot_of: Option<plot::View>,
    /// Save the merged runs as one new run directory
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> Result<Exit, Error> {
        terminal::check_plot(self.plot.as_deref())?;
        let mut report = magicount::Report::read_with(self.paths, FLAGS)?;
        if let Some(precision) = self.precision {
            report = report.precision(precision);
        }
        if self.per_seed {
            report = report.per_seed();
        }
        if let Some(name) = &self.sampler {
            report = report.sampler(name)?;
        }
        let mut failures = report.faults().to_vec();
        if let Some(directory) = &self.into {
            match report.write_into(directory) {
                Ok(()) => terminal::note(merged(&report, directory)),
                Err(failure @ Error::Failure(_)) => failures.push(failure),
                refusal => refusal?,
            }
        }
        let (results, precision) = (report.results(), self.precision);
        match self.format {
            FormatFlags { json: true, .. } if failures == report.faults() => {
                terminal::print_json(&report)
            }
            FormatFlags { json: true, .. } => {
                let mut object = json!(report);
                object["faults"] = failures.iter().map(Error::to_string).collect();
                terminal::print_json(&object)
            }
            _ if self.grid
                && results.iter().all(|findings| findings.problem().order().is_none()) =>
            {
                Err(Error::input(
                    "a grid has counts of squares, and there are none here: use --table for figures and means",
                ))
            }
            FormatFlags { csv, .. } if self.grid => {
                terminal::print(self.paper.render(grid::grid(results), csv)?)
            }
            FormatFlags { csv, .. } if csv || self.table || self.paper.are_given() => {
                if !results.is_empty() && !report.means().is_empty() {
                    terminal::note(
                        "This table has the counts. For that of a mean, give its name to --sampler.",
                    );
                }
                let table = match results {
                    [] => means::of_results(report.means(), csv),
                    _ if csv && !self.table => counts::of_seeds(results),
                    _ => counts::of_problems(results, precision),
                };
                terminal::print(self.paper.render(table, csv)?)
            }
            _ => terminal::print(&report),
        }?;
        report.warnings().for_each(terminal::warn);
        warn_once_each(results);
        for means in report.means().iter().map(MeanResult::means) {
            let name = printable(means.name().unwrap_or_default());
            means.warnings().for_each(|warning| terminal::warn(format_args!("{name}: {warning}")));
        }
        failures.extend(
            terminal::write_plot(self.plot.as_deref(), || plot::report(&report, self.plot_of))
                .err(),
        );
        Ok(Exit::after(&failures, None))
    }
}

/// Gives each warning once, after the problems that it is about.
fn warn_once_each(results: &[Findings]) {
    for warning in results.iter().flat_map(Findings::warnings).unique() {
        let all = results.iter().filter(|findings| findings.warnings().contains(warning));
        let problems = all.map(Findings::problem).sorted_by_key(|problem| problem.class());
        let by_class = problems.chunk_by(|problem| problem.class().ok_or(*problem));
        let named = by_class.into_iter().map(|(_, mut alike)| {
            let first = alike.next().map(ToString::to_string);
            first
                .into_iter()
                .chain(alike.filter_map(|problem| Some(problem.order()?.to_string())))
                .join(", ")
        });
        terminal::warn(format_args!("{}: {warning}", Vec::from_iter(named).join("; ")));
    }
}

/// Says what `--into` has written, and where.
fn merged(report: &magicount::Report, directory: &Path) -> String {
    let samplers = report.results().iter().flat_map(Findings::samplers).map(|found| {
        let trials = counted(found.summary().trials as usize, "trial");
        format!("{trials} from {} of {}", counted(found.seeds().len(), "seed"), found.in_words())
    });
    let counts = report.results().iter().filter_map(|findings| findings.count);
    let counts =
        counts.map(|count| counted(count.parts_done as usize, "part") + " of an exact count");
    let means = report.means().len();
    let means = (means > 0).then(|| counted(means, "mean"));
    let lines = samplers.chain(counts).chain(means).map(|line| format!("\n  {line}"));
    format!("The merged run is saved in {}:{}", shell_word(directory), String::from_iter(lines))
}
