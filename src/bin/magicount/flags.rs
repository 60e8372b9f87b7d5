//! Flags that several commands share.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use magicount::parse::Seeds;
use magicount::{CellSchedule, Class, Error, Filler, Method, Options, Problem, Simd, parse};

use super::terminal;
use super::vocabulary::FLAGS;
use crate::output::table::Table;

/// The heading of the flags that most users never need.
pub(super) const MACHINE: &str = "The machine";

/// The options of a command that was given no flags.
pub(super) fn no_flags() -> Options {
    Options { vocabulary: FLAGS, ..Options::default() }
}

#[derive(Args)]
pub(super) struct ProblemFlags {
    /// Order of the squares, which is their number of rows [default: the run directory's, or 6]
    #[arg(long, value_name = "N", value_parser = parse::order, allow_negative_numbers = true)]
    order: Option<usize>,
    /// Class of the squares [default: the run directory's, or magic]
    #[arg(long, value_enum, ignore_case = true)]
    class: Option<Class>,
    /// A TOML file that describes a figure of your own, in place of an order and a class
    #[arg(long, value_name = "FILE", conflicts_with_all = ["order", "class"])]
    figure: Option<PathBuf>,
}

impl ProblemFlags {
    pub fn options(&self) -> Result<Options, Error> {
        let problem = self.figure.as_ref().map(Problem::from_figure_file).transpose()?;
        Ok(Options { problem, order: self.order, class: self.class, ..no_flags() })
    }
}

#[derive(Args)]
pub(super) struct SaveFlags {
    /// Save the work in this directory, and continue what is there [default: a new one, for a job of ten minutes or more]
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// Make no directory, however long the job takes
    #[arg(long, conflicts_with = "run")]
    no_save: bool,
}

impl SaveFlags {
    pub fn add_to(&self, options: Options) -> Options {
        Options {
            directory: self.run.clone(),
            folder_if_long: (!self.no_save).then(PathBuf::new),
            ..options
        }
    }
}

/// A value of `--method`. It is `None` for `trump`, which people try.
#[derive(Clone, Copy)]
pub(super) struct MethodName(Option<Method>);

impl ValueEnum for MethodName {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<MethodName>> =
            LazyLock::new(|| Method::all().map(Some).chain([None]).map(MethodName).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self.0 {
            Some(method) => PossibleValue::new(method.name()).help(method.about()),
            None => PossibleValue::new("trump").hide(true),
        })
    }
}

impl MethodName {
    pub fn method(self, schedule: Option<CellSchedule>) -> Result<Method, Error> {
        let refusal = match (self.0, schedule) {
            (None, _) => "Trump's method is called `cells` here: use --method cells",
            (Some(method), None) => return Ok(method),
            (Some(Method::Cells(_)), Some(schedule)) => return Ok(Method::Cells(schedule)),
            (Some(_), Some(_)) => {
                "--mc-cells belongs to --method cells: drop it, or the other method"
            }
        };
        Err(Error::input(refusal))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Seeds")]
pub(super) struct SeedFlags {
    /// One seed, decimal or 0x hex [default: the directory's, or a fresh one]
    #[arg(long, value_name = "S", group = "seeding", value_parser = parse::seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Several seeds, such as 1,2,7..20, or random:N for N fresh ones
    #[arg(long, value_name = "LIST", group = "seeding", value_parser = parse::seeds, allow_hyphen_values = true)]
    seeds: Option<Seeds>,
    /// A file of seeds, or a table with a `seed` column, whose `sampler` an estimate takes too; - is standard input
    #[arg(long, value_name = "FILE", group = "seeding")]
    seed_file: Option<PathBuf>,
    /// Which column of that file holds the seeds: its number from 1, its header, or `all`
    #[arg(long, value_name = "COLUMN", requires = "seed_file", conflicts_with_all = ["seed", "seeds"])]
    seed_column: Option<String>,
}

impl SeedFlags {
    /// The options with the seeds, and the warnings that were given about them.
    pub fn add_to(&self, options: Options) -> Result<(Options, Vec<String>), Error> {
        let from_file = self
            .seed_file
            .as_ref()
            .map(|path| parse::seed_file(path, self.seed_column.as_deref(), FLAGS));
        let Some(seeds) = from_file.transpose()?.or_else(|| self.seeds.clone()) else {
            return Ok((Options { seeds: Vec::from_iter(self.seed), ..options }, Vec::new()));
        };
        let warnings = seeds.warnings();
        warnings.iter().for_each(terminal::warn);
        Ok((
            Options { seeds: seeds.to_vec(), samplers_of_seeds: seeds.samplers(), ..options },
            warnings,
        ))
    }
}

#[derive(Args)]
#[command(next_help_heading = "When to stop (the first one reached ends the run)")]
pub(super) struct StopFlags {
    /// Trials per seed, including those already saved: 100000, 100_000 or 1e5
    #[arg(long, value_name = "T", value_parser = parse::trials, allow_hyphen_values = true)]
    pub trials: Option<u64>,
    /// Run for this long: 90s, 1h30m, 2d or 1-12:00:00 [default: 10s]
    #[arg(long, value_name = "D", value_parser = parse::time, allow_hyphen_values = true)]
    pub time: Option<Duration>,
    /// Run until the relative standard error is this small, and reliable: 1e-4 or 0.01%
    #[arg(long, value_name = "P", value_parser = parse::precision, allow_hyphen_values = true)]
    pub precision: Option<f64>,
}

impl StopFlags {
    pub fn add_to(&self, options: Options) -> Options {
        Options { trials: self.trials, time: self.time, precision: self.precision, ..options }
    }
}

#[derive(Args)]
pub(super) struct ThreadFlag {
    /// How many threads to use; the digits are the same with any [default: every allowed core]
    #[arg(long, help_heading = MACHINE, value_name = "J", value_parser = parse::threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = MACHINE)]
pub(super) struct MachineFlags {
    #[command(flatten)]
    pub threads: ThreadFlag,
    /// Which vector instructions to use; the digits are the same with all
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub simd: Simd,
    /// How the cell method fills a square: with vector instructions, or in the classic way [default: fast]
    #[arg(long, value_enum, ignore_case = true)]
    pub filler: Option<Filler>,
    /// Which GPU, by number or part of its name; a wrong one lists them all
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl MachineFlags {
    pub fn add_to(&self, options: Options) -> Options {
        let (threads, adapter) = (self.threads.threads, self.adapter.clone());
        Options { threads, simd: self.simd, filler: self.filler, adapter, ..options }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Show no progress
    #[arg(long, short)]
    pub quiet: bool,
}

#[derive(Args)]
#[group(multiple = false)]
pub(super) struct FormatFlags {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print CSV
    #[arg(long)]
    pub csv: bool,
}

#[derive(Args)]
pub(super) struct PaperFlags {
    /// Print the table as Markdown
    #[arg(long, conflicts_with_all = ["json", "csv", "latex"])]
    markdown: bool,
    /// Print the table as LaTeX, to fit the page of a plain article
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    latex: bool,
    /// The table's columns, by their names in the CSV, such as order,estimate,z
    #[arg(long, value_name = "LIST", value_delimiter = ',', conflicts_with = "json")]
    pub columns: Vec<String>,
}

impl PaperFlags {
    pub fn are_given(&self) -> bool {
        self.markdown || self.latex || !self.columns.is_empty()
    }

    pub fn render(&self, table: Table, is_csv: bool) -> Result<String, Error> {
        if is_csv {
            return Ok(table.select(&self.columns)?.csv());
        }
        let table = table.for_people(&self.columns, self.latex)?;
        Ok(match self {
            Self { latex: true, .. } => table.latex(),
            Self { markdown: true, .. } => table.markdown(),
            _ => table.text(),
        })
    }
}
