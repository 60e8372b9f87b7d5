//! Measures how often the 95% intervals of means hold the truth, and prints a Markdown table.
//!
//! `cargo run --release --example mean_coverage`
//!
//! The seeds are fixed, and it takes some CPU minutes.

use magicount::{Class, Error, Mean, MeanEstimate, Problem};

const SEEDS: u64 = 400;
const FIRST_SEED: u64 = 1_000_000;

/// Every order of the rows and of the columns keeps a square semi-magic, which gives these shares.
const SEMI_MAGIC_6: [(&str, f64, Property); 3] = [
    ("1 is in the top row", 1.0 / 6.0, |square| square[..6].contains(&1)),
    ("the top row rises", 1.0 / 720.0, |square| square[..6].is_sorted()),
    ("it rises, and so does the left column below it", 1.0 / 720.0 / 120.0, |square| {
        square[..6].is_sorted() && square[6..].iter().step_by(6).is_sorted()
    }),
];

/// A magic square has 192 images that are magic, and these hold in a known number of them.
const MAGIC_6: [(&str, f64, Property); 2] = [
    ("1 is in the top row", 1.0 / 6.0, |square| square[..6].contains(&1)),
    ("the diagonal is in a standard order", 1.0 / 48.0, |square| {
        let at = |i: usize| square[7 * i];
        at(0) < at(1) && at(1) < at(2) && (0..3).all(|i| at(i) < at(5 - i))
    }),
];

type Property = fn(&[i64]) -> bool;

fn coverage(runs: &[MeanEstimate], truth: f64) -> String {
    let covers = |run: &&MeanEstimate| {
        run.interval95().is_some_and(|[low, high]| (low..=high).contains(&truth))
    };
    let share = runs.iter().filter(covers).count() as f64 / runs.len() as f64;
    if runs.is_empty() { String::new() } else { format!("{:.1}%", 100.0 * share) }
}

fn main() -> Result<(), Error> {
    println!(
        "| Squares | Property | Share | Trials | Called reliable | Their coverage | Coverage of all |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    let studies: [(_, &[_], _); 3] = [
        (Class::Magic, &MAGIC_6, 250),
        (Class::SemiMagic, &SEMI_MAGIC_6, 250),
        (Class::SemiMagic, &SEMI_MAGIC_6, 1000),
    ];
    for ((class, properties, trials), first) in
        studies.into_iter().zip((FIRST_SEED..).step_by(SEEDS as usize))
    {
        let evaluate = |square: &[i64], values: &mut [f64]| {
            values
                .iter_mut()
                .zip(properties)
                .for_each(|(value, property)| *value = property.2(square).into());
        };
        let mean = Mean::new(Problem::squares(6, class)).trials(trials);
        let runs = (first..first + SEEDS)
            .map(|seed| mean.clone().seeds([seed]).run_many(properties.len(), evaluate));
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        for (number, &(name, truth, _)) in properties.iter().enumerate() {
            let all = Vec::from_iter(runs.iter().map(|run| run.estimates()[number]));
            let reliable = Vec::from_iter(all.iter().copied().filter(MeanEstimate::is_reliable));
            let [of_reliable, of_all] = [&reliable, &all].map(|runs| coverage(runs, truth));
            println!(
                "| {class} | {name} | 1/{:.0} | {trials} | {} | {of_reliable} | {of_all} |",
                1.0 / truth,
                reliable.len()
            );
        }
    }
    bins()
}

/// The top row of a semi-magic square is in each of its 720 orders equally often. This numbers them.
fn number_of_order(square: &[i64]) -> f64 {
    let smaller_later = |i: usize| square[i..6].iter().filter(|&&value| value < square[i]).count();
    (0..6).fold(0, |number, i| number * (6 - i) + smaller_later(i)) as f64
}

fn bins() -> Result<(), Error> {
    println!(
        "\n| Share of a bin | Trials | Bins | Called reliable | Their coverage | Coverage of all |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    // The last bin includes its upper edge, so no edge may be a whole number.
    let edges = [0, 1, 2, 3, 4, 14, 24, 34, 44, 144, 244, 344, 444].map(|k| f64::from(k) - 0.5);
    for (trials, first) in [250, 1000].into_iter().zip((2 * FIRST_SEED..).step_by(SEEDS as usize)) {
        let mean = Mean::new(Problem::squares(6, Class::SemiMagic)).trials(trials);
        let runs = (first..first + SEEDS)
            .map(|seed| mean.clone().seeds([seed]).histogram(edges, number_of_order));
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        for (width, bins) in [(100, 8..12), (10, 4..8), (1, 0..4)] {
            let all =
                Vec::from_iter(runs.iter().flat_map(|run| run.shares()[bins.clone()].to_vec()));
            let reliable = Vec::from_iter(all.iter().copied().filter(MeanEstimate::is_reliable));
            let [of_reliable, of_all] =
                [&reliable, &all].map(|runs| coverage(runs, f64::from(width) / 720.0));
            let (all, reliable) = (all.len(), reliable.len());
            println!("| {width}/720 | {trials} | {all} | {reliable} | {of_reliable} | {of_all} |");
        }
    }
    Ok(())
}
