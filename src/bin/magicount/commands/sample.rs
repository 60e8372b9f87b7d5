//! `sample`.

use std::time::Duration;

use clap::Args;
use magicount::text::words::grouped;
use magicount::{Error, Options, Simd, Stop, parse};
use serde_json::json;

use crate::flags::{FormatFlags, MACHINE, MethodName, ProblemFlags, ThreadFlag};
use crate::progress::Progress;
use crate::solutions::{Format, Writer};
use crate::{Exit, signals, terminal};

/// Print uniformly random squares, or solutions of a figure
#[derive(Args)]
#[command(after_help = "\
Examples:
  magicount sample --order 8
  magicount sample --order 7 --class associative --count 1000 --seed 42 --csv
  magicount sample --order 30 | magicount verify")]
pub(crate) struct Sample {
    #[command(flatten)]
    problem: ProblemFlags,
    /// How many to print
    #[arg(long, value_name = "K", default_value = "1", value_parser = parse::count, allow_hyphen_values = true)]
    count: u64,
    /// The seed, decimal or 0x hex [default: a fresh one, which is shown]
    #[arg(long, value_name = "S", value_parser = parse::seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// The method, lines, search or lifting [default: by the class and the order]
    #[arg(long, value_enum, ignore_case = true, hide_possible_values = true)]
    method: Option<MethodName>,
    /// Give up after this long, with exit code 1
    #[arg(long, value_name = "D", value_parser = parse::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    #[command(flatten)]
    threads: ThreadFlag,
    /// Which vector instructions to use; the squares are the same with all
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = MACHINE)]
    simd: Simd,
    #[command(flatten)]
    format: FormatFlags,
    /// Show no progress, and not the seed
    #[arg(long, short)]
    quiet: bool,
}

impl Sample {
    pub fn run(self) -> Result<Exit, Error> {
        let options = Options {
            method: self.method.map(|name| name.method(None)).transpose()?,
            seeds: Vec::from_iter(self.seed),
            time: self.time,
            threads: self.threads.threads,
            simd: self.simd,
            ..self.problem.options()?
        };
        let problem = options.named_problem();
        let sample = magicount::Sample::from(options).count(self.count);

        let format = match self.format {
            FormatFlags { json: true, .. } => Format::Json,
            FormatFlags { csv: true, .. } => Format::Csv,
            _ => Format::Text,
        };
        let opening = json!({"seed": sample.chosen_seed().to_string(), "method": sample.chosen_method().name()});
        let mut writer = Writer::new(&problem, format, &opening);
        let sampled = Progress::new(self.quiet).until_first_solution(
            |solution| writer.write(solution),
            |observe, take| sample.run_with(&signals::cancel_on_signal(), observe, take),
        )?;
        let has_reader =
            writer.finish(&json!({"distance_from_uniform": sampled.distance_from_uniform}))?;
        if let Some(distance) = sampled.distance_from_uniform {
            terminal::warn(format_args!(
                "these are only nearly uniform: judged by the largest trials, the total variation \
                 distance is up to about {distance:.0e}"
            ));
        }
        if !has_reader {
            return Ok(Exit::Done);
        }
        if self.seed.is_none() && !self.format.json && !self.quiet {
            terminal::note(format_args!("To draw the same again, add --seed {}", sampled.seed));
        }
        let late = (sampled.stopped_by == Stop::Time).then(|| {
            let (drawn, wanted) = (grouped(sampled.count), grouped(self.count));
            Error::failure(format!(
                "the time ran out after {drawn} of {wanted}: allow more with --time"
            ))
        });
        Ok(Exit::after(late.as_slice(), Some(sampled.stopped_by)))
    }
}
