//! Counts parts on many threads, and hands their totals over in order.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use cpu_time::ThreadTime;

use crate::methods::search::Counter;
use crate::run::{OrderedPool, Sink, Stop};
use crate::stats::Work;
use crate::{Cancel, RawError};

/// Parts differ widely in size, so a thread may run this far ahead of an unfinished one.
const PARTS_AHEAD: usize = 64;

/// Gives `take` each part's total in order, and `None` now and then while it waits for one. Returns
/// the stop that cut the parts short, unless they ended or `take` broke off.
pub(crate) fn count_parts(
    counter: &Counter,
    parts: Range<u64>,
    threads: OrderedPool<'_>,
    mut take: impl FnMut(Option<&Work>) -> ControlFlow<()>,
) -> Result<Option<Stop>, RawError> {
    let worker = |interrupt: &Cancel| {
        let mut count = counter.subtree_counter(interrupt);
        move |part: u64, emit: Sink<'_, (u64, f64)>| {
            let clock = ThreadTime::now();
            if let Some(found) = count(part) {
                let _ = emit((found, clock.elapsed().as_secs_f64()));
            }
        }
    };
    let mut last_part = Instant::now();
    threads.run_with_ticks(parts, PARTS_AHEAD, worker, |part| {
        let work = part.map(|(found, cpu_seconds)| Work {
            tally: counter.tally(found),
            cpu_seconds,
            wall_seconds: std::mem::replace(&mut last_part, Instant::now()).elapsed().as_secs_f64(),
            abandoned_seconds: 0.0,
        });
        take(work.as_ref())
    })
}
