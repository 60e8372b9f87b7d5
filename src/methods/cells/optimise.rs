//! Searches the predictions for cheap schedules.

use super::CellSchedule;
use super::order::FREE_CELLS;
use super::predict::{Probes, Times};
use super::schedule::max_values;

/// The longest trial of each schedule that is proposed, in seconds. Longer trials are a little
/// cheaper, but take longer to give a reliable error bar.
const LIMITS: [f64; 5] = [1e-2, 3e-3, 1e-3, 1e-4, 1e-5];

/// For each limit on a trial's time, the schedule that is predicted to be cheapest within it.
pub(crate) fn cheapest_schedules(times: &Times, batches: &[Probes]) -> Vec<CellSchedule> {
    let probes = Probes::pooled(batches);
    let mut schedules = Vec::new();
    // Each search starts from the result of the one before, which is within its limit too.
    let mut best = CellSchedule::default();
    for limit in LIMITS.into_iter().rev() {
        best = descend(best, |schedule| {
            let (seconds, variance) =
                (times.seconds_per_trial(schedule), probes.variance(schedule));
            if seconds < limit && variance > 0.0 { seconds * variance } else { f64::INFINITY }
        });
        schedules.push(best);
    }
    schedules.dedup();
    schedules
}

/// Moves to the cheapest schedule that differs in one or two cells, until none is cheaper. At the
/// limit on the time, one cell can draw more only if another draws less.
fn descend(mut best: CellSchedule, cost: impl Fn(CellSchedule) -> f64) -> CellSchedule {
    let changes = |schedule: CellSchedule, cell: usize| {
        let draws = schedule.draws(cell).unwrap_or(max_values(cell));
        [draws, draws + 1, (draws - 1).max(1), 2 * draws, draws.div_ceil(2), 1, max_values(cell)]
            .map(|draws| schedule.with_draws(cell, draws))
    };
    loop {
        let pairs = (2..=FREE_CELLS).flat_map(|cell| (2..cell).map(move |other| (cell, other)));
        let neighbours = pairs.flat_map(|(cell, other)| {
            changes(best, cell).into_iter().flat_map(move |changed| changes(changed, other))
        });
        let priced = neighbours.map(|schedule| (cost(schedule), schedule));
        match priced.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((least, schedule)) if least < cost(best) => best = schedule,
            _ => return best,
        }
    }
}
