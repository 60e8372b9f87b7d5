//! Checks the exact counter by partitions, at each SIMD level.

use super::{Check, same};
use crate::figure::{Class, Problem};
use crate::methods::sampler::Simd;
use crate::stats::Tally;
use crate::text::short_hash;
use crate::{Cancel, Error, methods};

/// Each order with the number of its first parts that are counted. Order 4 has no more.
const PARTS: [(usize, u64); 3] = [(4, 76), (5, 16), (6, 3)];

/// That of the arrangements in those parts. Saved counts rest on them, so they never change.
const DIGEST: &str = "b360e0a42cfaea15";

pub(super) fn check(observe: &mut dyn FnMut(Check)) -> Result<(), Error> {
    for simd in Simd::available() {
        let mut tallies = Vec::new();
        for (order, parts) in PARTS {
            for class in [Class::Magic, Class::SemiMagic] {
                tallies.extend(first_parts(&Problem::squares(order, class), parts, simd)?);
            }
        }
        let digest = short_hash(serde_json::json!(tallies).to_string());
        observe(same(
            format!("the counter by partitions finds its pinned totals with {simd}"),
            &digest,
            DIGEST,
        ));
    }
    Ok(())
}

fn first_parts(problem: &Problem, parts: u64, simd: Simd) -> Result<Vec<Tally>, Error> {
    let cancel = Cancel::new();
    let counter = methods::counter(problem, simd, &cancel)?.ready(problem)?;
    let finds = (0..parts).filter_map(counter.worker(&cancel));
    Ok(finds.map(|found| counter.tally(found)).collect())
}
