//! Counts parts on many threads, and hands their totals over in order.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use cpu_time::ThreadTime;

use super::Shard;
use crate::methods::PartCounter;
use crate::run::{Emit, OrderedPool, Stop};
use crate::stats::Work;
use crate::{Cancel, RawError};

/// Parts differ widely in size, so a thread may run this far ahead of an unfinished one.
const PARTS_AHEAD: usize = 64;

/// Gives `take` the total of the part at each of these places of a shard, in order, and
/// `None` now and then while it waits for one. Returns
/// the stop that cut the parts short, unless they ended or `take` broke off.
pub(crate) fn count_parts(
    counter: &dyn PartCounter,
    shard: Shard,
    places: Range<u64>,
    threads: OrderedPool<'_>,
    mut take: impl FnMut(Option<&Work>) -> ControlFlow<()>,
) -> Result<Option<Stop>, RawError> {
    let worker = |interrupt: &Cancel| {
        let mut count = counter.worker(interrupt);
        move |place: u64, emit: Emit<'_, (u64, f64)>| {
            let clock = ThreadTime::now();
            if let Some(found) = count(shard.part(place)) {
                let _ = emit((found, clock.elapsed().as_secs_f64()));
            }
        }
    };
    let mut last_part = Instant::now();
    threads.run_with_ticks(places, PARTS_AHEAD, worker, |part| {
        let work = part.map(|(found, cpu_seconds)| Work {
            tally: counter.tally(found),
            cpu_seconds,
            wall_seconds: std::mem::replace(&mut last_part, Instant::now()).elapsed().as_secs_f64(),
            abandoned_seconds: 0.0,
        });
        take(work.as_ref())
    })
}
