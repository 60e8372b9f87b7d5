//! What a share costs from `Mean`, and from the independent squares of `Sample`, and what a
//! histogram costs, on one thread.
//!
//! `cargo bench --bench mean`

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use magicount::{Cancel, Class, Error, Job, Mean, Problem, Sample, Summary};

/// The things that are timed take turns, and each is given its best time.
const TURNS: usize = 8;
const TURN: Duration = Duration::from_millis(400);

/// Whether the values 1 and 2 are in one row or in one column. No order of the rows and columns
/// changes that, so the random transforms that `Mean` applies do not help it.
fn has_1_and_2_in_line(square: &[i64], order: usize) -> bool {
    let [one, two] = [1, 2].map(|value| square.iter().position(|&cell| cell == value).unwrap_or(0));
    one / order == two / order || one % order == two % order
}

fn seconds_for_a_trial(summary: &Summary) -> f64 {
    summary.cpu_seconds / summary.trials as f64
}

/// The time to the first square is left out, since it has the set-up in it.
fn seconds_for_a_sampled_square(problem: &Problem) -> Result<f64, Error> {
    let (mut first, mut last, mut squares) = (None, Instant::now(), -1.0);
    let sample = Sample::new(problem.clone()).threads(1).count(u64::MAX).time(TURN);
    sample.run_with(
        &Cancel::new(),
        |_| {},
        |_| {
            (last, squares) = (Instant::now(), squares + 1.0);
            first.get_or_insert(last);
            ControlFlow::Continue(())
        },
    )?;
    Ok(first.map_or(f64::NAN, |first| (last - first).as_secs_f64() / squares))
}

/// The time of a histogram with 1,000 bins, over that of a mean of the same function. Nearly every
/// square of a trial falls in a bin of its own, which is the worst case.
fn histogram_over_mean() -> Result<f64, Error> {
    let mean = Mean::new(Problem::squares(6, Class::Magic)).threads(1).time(TURN);
    let function = |square: &[i64]| (36 * square[0] + square[1]) as f64;
    let edges = (0..=1000).map(|edge| 37.0 + 1.3 * f64::from(edge));
    let mut best = [f64::INFINITY; 2];
    for _ in 0..TURNS {
        best[0] = best[0].min(seconds_for_a_trial(mean.run(function)?.count()));
        best[1] = best[1]
            .min(seconds_for_a_trial(mean.histogram(edges.clone(), function)?.means().count()));
    }
    Ok(best[1] / best[0])
}

fn main() -> Result<(), Error> {
    println!(
        "A histogram of 1,000 bins takes {:.2} times as long as a mean.\n",
        histogram_over_mean()?
    );
    println!(
        "order        cost   cost of sample   ratio   squares a trial is worth   ns to finish one"
    );
    for order in [6, 8, 16] {
        let (problem, mut best) = (Problem::squares(order, Class::Magic), [f64::INFINITY; 4]);
        let (mean, function) = (Mean::new(problem.clone()).threads(1), |square: &[i64]| {
            has_1_and_2_in_line(square, order)
        });
        for _ in 0..TURNS {
            let times = [
                seconds_for_a_trial(
                    Job::of(problem.clone()).threads(1).time(TURN).run()?.summary(),
                ),
                seconds_for_a_trial(mean.clone().time(TURN).run_many(0, |_, _| {})?.count()),
                seconds_for_a_trial(mean.clone().time(TURN).run(function)?.count()),
                seconds_for_a_sampled_square(&problem)?,
            ];
            best = std::array::from_fn(|timed| best[timed].min(times[timed]));
        }
        let [bare, with_squares, with_function, sampled] = best;

        // These are the relative variances of one independent square and of one trial.
        let means = mean.seeds([1]).trials(4000).run(function)?;
        let (estimate, trials) = (means.estimates()[0], means.count().trials as f64);
        let of_square = estimate.mean.map_or(f64::NAN, |share| (1.0 - share) / share);
        let of_trial = estimate.relative_error().map_or(f64::NAN, |error| error * error * trials);
        let (cost, cost_of_sample) = (of_trial * with_function, of_square * sampled);
        println!(
            "{order:>5}{cost:>12.2e}{cost_of_sample:>17.2e}{:>8.0}{:>27.0}{:>19.0}",
            cost_of_sample / cost,
            of_square / of_trial,
            (with_squares - bare) * 1e9 * trials / means.solutions() as f64,
        );
    }
    Ok(())
}
