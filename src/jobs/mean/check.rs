//! Which saved trials are computed again, to see that a mean goes on with the same function.
//!
//! If K trials carry the variance, the error is worth √K of them. If a share f of the trials agrees,
//! fewer than about 3/f differ. So f = 3/√K keeps an unseen change within the error bar.

use crate::results::SavedMean;
use crate::results::mean::Kind;
use crate::stats::Fingerprint;
use crate::store::StoredRun;

const MAX_SHARE: f64 = 0.25;

/// So much CPU time is spent on the check in any case, which covers all of a short run.
const MIN_SECONDS: f64 = 1.0;

/// The seeds to run again in ascending order, each with what its first trials must give.
pub(super) fn trials_to_check(saved: &SavedMean, run: &StoredRun) -> Vec<(u64, Fingerprint)> {
    let total = saved.total(run);
    let estimates =
        saved.subject.estimates(&total, &saved.subject.count(&total, saved.spec.calibration()));
    let wanted = saved.subject.wanted(&estimates).iter();
    let deciding = match saved.subject.kind {
        Kind::Histogram(_) => wanted.reduce(|a, b| if b.mean > a.mean { b } else { a }),
        Kind::Mean | Kind::Shares => {
            wanted.min_by(|a, b| a.dominant_trials.total_cmp(&b.dominant_trials))
        }
    };
    let trials = total.tally.trials as f64;
    let needed = trials * 3.0 / deciding.map_or(0.0, |each| each.dominant_trials).sqrt();
    // Fingerprints are at powers of two, so with twice the need a single seed still meets it.
    let mut left =
        (2.0 * needed).min(trials * MAX_SHARE).max(trials * MIN_SECONDS / total.cpu_seconds);

    let chosen = run.ledger.streams(&saved.workload).filter_map(|(seed, records)| {
        let all = records.iter().flat_map(|record| record.fingerprints());
        let longest = all
            .filter(|each| (1.0..=left).contains(&(each.trials as f64)))
            .max_by_key(|each| each.trials)?;
        left -= longest.trials as f64;
        Some((seed, longest))
    });
    chosen.collect()
}
