//! Measures how often a saved mean notices that its function has changed, and what the check costs.
//!
//! `cargo run --release --example mean_check`, which takes a few CPU minutes.

use std::sync::atomic::{AtomicU64, Ordering};

use magicount::{Class, Error, Mean, Problem};

const REPEATS: u64 = 20;

/// Whether a square is in a set that holds this share of all squares. Each salt gives another set.
fn is_in_set(square: &[i64], salt: u64, share: f64) -> bool {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, &value: &i64| (hash ^ value as u64).wrapping_mul(ODD).rotate_left(29);
    (square.iter().fold(salt, mix).wrapping_mul(ODD) as f64) < share * u64::MAX as f64
}

fn main() -> Result<(), Error> {
    println!("| Share | Trials | Reliable | Caught | Computed again |\n|--:|--:|--:|--:|--:|");
    for trials in [2_000, 50_000] {
        for share in [1e-2, 1e-3, 1e-4, 1e-5] {
            let (mut reliable, mut caught, mut again) = (0, 0, 0.0);
            for seed in 1..=REPEATS {
                let directory = tempfile::tempdir().expect("a scratch directory");
                let mean = Mean::new(Problem::squares(6, Class::Magic))
                    .seeds([seed])
                    .trials(trials)
                    .directory(directory.path());
                let calls = AtomicU64::new(0);
                let own = |square: &[i64]| {
                    calls.fetch_add(1, Ordering::Relaxed);
                    is_in_set(square, 2 * seed, share)
                };
                reliable += u64::from(mean.run(own)?.estimates()[0].is_reliable());
                let first = calls.swap(0, Ordering::Relaxed);
                mean.run(own)?;
                again += calls.into_inner() as f64 / first as f64;
                let other = mean.run(|square| is_in_set(square, 2 * seed + 1, share));
                caught += u64::from(matches!(other, Err(Error::Input(_))));
            }
            let again = 100.0 * again / REPEATS as f64;
            println!("| {share:e} | {trials} | {reliable} | {caught} of {REPEATS} | {again:.0}% |");
        }
    }
    Ok(())
}
