//! The table of what each seed has measured.

use comfy_table::CellAlignment;

use super::notation::decimals;
use super::or_dash;
use super::page::MAX_ROWS;
use crate::results::{SamplerFindings, SeedFindings};
use crate::stats::Wide;
use crate::text::layout::{fitted, wide_table};
use crate::text::words::grouped;

/// Where the seeds are too many, this many are shown.
const FURTHEST: usize = 8;

fn figures([mean, error, variance]: [Option<Wide>; 3]) -> [String; 3] {
    [
        mean.map(|mean| format!("{mean:.*}", decimals(mean, error))),
        error.map(|error| format!("{error:.1}")),
        variance.map(|variance| format!("{variance:.2}")),
    ]
    .map(or_dash)
}

/// The table under its heading, if the sampler has several seeds. Unless it `is_whole`, it fits a screen.
pub(super) fn seeds(found: &SamplerFindings, is_whole: bool) -> Option<String> {
    let mut seeds = Vec::from_iter(found.seed_findings());
    let rows: usize = seeds.iter().map(|seed| 1 + seed.cases.len()).sum();
    let heading = match seeds.len() {
        ..=1 => return None,
        all if is_whole || rows <= MAX_ROWS || all <= FURTHEST => {
            format!("The seeds ({}), each with its z against the others", found.in_words())
        }
        _ => {
            let distance = |seed: &SeedFindings| seed.z.unwrap_or(0.0).abs();
            seeds.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            seeds.truncate(FURTHEST);
            seeds.iter_mut().for_each(|seed| seed.cases.clear());
            format!(
                "The seeds ({}) that lie furthest from the others; the JSON has them all",
                found.in_words()
            )
        }
    };
    let mut rows =
        vec![["seed", "trials", "mean", "error", "variance", "z"].map(String::from).to_vec()];
    for SeedFindings { seed, summary, z, cases } in seeds {
        let own = figures([summary.estimate, summary.standard_error, summary.variance]);
        let z = or_dash(z.map(|z| format!("{z:+.2}")));
        rows.push([&[seed.to_string(), grouped(summary.trials)][..], &own, &[z]].concat());
        rows.extend(cases.iter().map(|case| {
            let own = figures([case.estimate, case.standard_error, case.variance]);
            [&[format!("  case {}", case.name), String::new()][..], &own].concat()
        }));
    }
    Some(format!("\n{}\n{}\n", fitted(&heading), wide_table(rows, CellAlignment::Right)))
}
