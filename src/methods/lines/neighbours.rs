//! Measures the tunings that are one change away from an order's own, for `benches/tune.rs`.

use super::plan::LinePlan;
use super::plan::tuning::{Candidates, DiagonalSteps, StepTuning, Tuning};
use super::sampler::engine;
use super::{Populations, Target};
use crate::figure::{Class, Problem};
use crate::methods::sampler::Simd;
use crate::methods::sampler::rng::block_generator;
use crate::stats::Tally;

/// Each setting with its name. Neighbouring steps that are tuned alike share their settings.
fn settings(tuning: &mut Tuning) -> Vec<(String, Vec<&mut usize>)> {
    let mut all = Vec::new();
    for (stage, step_tunings) in [("row", &mut tuning.rows), ("column", &mut tuning.columns)] {
        let mut first = 1;
        for steps in step_tunings.chunk_by_mut(|a, b| a == b) {
            let name = format!("{stage} {first}..{}", first + steps.len() - 1);
            first += steps.len();
            let (mut populations, mut budgets) = (Vec::new(), Vec::new());
            for StepTuning { particles, candidates, .. } in steps {
                populations.push(particles);
                if let Candidates::Even(budget) | Candidates::Bundled { budget, .. } = candidates {
                    budgets.push(budget);
                }
            }
            all.push((format!("{name} particles"), populations));
            all.push((format!("{name} candidates"), budgets));
        }
    }
    let DiagonalSteps { main_particles, other_particles, .. } = &mut tuning.diagonals;
    all.push(("main diagonal".into(), vec![main_particles]));
    all.push(("other diagonal".into(), vec![other_particles]));
    all.retain(|setting| !setting.1.is_empty());
    all
}

/// Measures an order's settings, and those one change away, for some seconds each. Gives each
/// one's name, the relative variance of its trials and its cost.
pub fn neighbours(order: usize, class: Class, simd: Simd, seconds: f64) -> Vec<(String, f64, f64)> {
    let target = Target::of(&Problem::squares(order, class)).expect("an order of this method");
    let mut released = Tuning::cpu(target, Populations::Large);
    let mut tunings = vec![("as released".to_owned(), released.clone())];
    for number in 0..settings(&mut released).len() {
        for quarters in [2, 8] {
            let mut tuning = released.clone();
            let (name, mut values) = settings(&mut tuning).swap_remove(number);
            values.iter_mut().for_each(|value| **value = **value * quarters / 4);
            tunings.push((format!("{name} = {}", values[0]), tuning));
        }
    }
    let measure = |tuning: &Tuning| {
        let plan = LinePlan::new(target, tuning);
        let mut engine = engine(&plan, simd.resolve().expect("a level of this processor"));
        let (mut draws, mut found) = (block_generator("tuning", 0, 0), Vec::new());
        let clock = cpu_time::ThreadTime::now();
        let values = std::iter::from_fn(|| {
            engine.trial(&mut draws, &mut found);
            (clock.elapsed().as_secs_f64() < seconds).then(|| plan.value(&found))
        });
        let moments = values.collect::<Tally>().moments()?;
        let variance = moments.variance?.ratio(moments.mean.squared());
        Some((variance, variance * seconds / moments.trials))
    };
    // A plan that does not fit the lanes refuses with a panic, and is left out.
    let measured = tunings.into_iter().filter_map(|(name, tuning)| {
        let (variance, cost) = std::panic::catch_unwind(|| measure(&tuning)).ok()??;
        Some((name, variance, cost))
    });
    measured.collect()
}
