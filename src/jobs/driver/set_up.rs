//! The work before the first trial, which for a large figure can take minutes.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::Driver;
use crate::engine::{Stop, TICK};
use crate::figure::{Problem, symmetry};
use crate::methods::{Prepared, Proof};
use crate::{Cancel, Error};

/// After a stop, the time that a set-up gets to finish. Most need far less, and can then report a
/// wrong input or an exact answer.
const GRACE: Duration = Duration::from_millis(250);

/// A set-up that is quicker than this is not shown.
const SHOWN_AFTER: Duration = Duration::from_millis(300);

/// How a set-up ended.
pub(in crate::jobs) enum SetUp<T> {
    Ready(T),
    /// Nothing needs to run.
    Proven(Proof),
    Stopped(Stop),
}

impl Driver<'_> {
    /// Runs `work` on a thread of its own, while this one shows that it is working and watches for a
    /// stop. `work` must return soon after the flag that it is given is set, and its result is then
    /// replaced by the stop.
    pub fn set_up<T: Send>(
        &mut self,
        work: impl FnOnce(&Cancel) -> Result<Prepared<T>, Error> + Send,
    ) -> Result<SetUp<T>, Error> {
        /// As much as a main thread has, since the search recurses once for each cell.
        const STACK_BYTES: usize = 8 << 20;
        let began = Instant::now();
        let interrupt = &Cancel::new();
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(
                scope,
                move || {
                    // Dropping the sender, on a panic too, ends the wait below.
                    let _running = running;
                    work(interrupt)
                },
            );
            let thread = thread.map_err(|error| {
                Error::failure(format!(
                    "cannot start a thread ({error}): raise the limit on processes"
                ))
            })?;
            let mut stopped = None;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if began.elapsed() >= SHOWN_AFTER {
                    self.observer.activity("setting up", began.elapsed(), None);
                }
                stopped = stopped
                    .or(Stop::due(self.deadline, self.cancel).map(|stop| (stop, Instant::now())));
                if stopped.is_some_and(|(_, since)| since.elapsed() >= GRACE) {
                    interrupt.cancel();
                }
            }
            let result = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Some((stop, _)) = stopped.filter(|_| interrupt.is_cancelled()) {
                return Ok(SetUp::Stopped(stop));
            }
            Ok(match result? {
                Prepared::Ready(ready) => SetUp::Ready(ready),
                Prepared::Proven(proof) => SetUp::Proven(proof),
            })
        })
    }

    /// Warns if a figure claims more symmetries than its lines and its given cells have.
    pub fn check_symmetries(&mut self, problem: &Problem) -> Result<(), Error> {
        let Some(figure) = problem.as_figure() else { return Ok(()) };
        let order = self.set_up(|interrupt| {
            symmetry::contradicting_order(figure, interrupt).map(Prepared::Ready)
        })?;
        if let SetUp::Ready(Some(found)) = order {
            let claimed = &figure.symmetries;
            self.observer.warn(format!(
                "`symmetries = {claimed}` does not divide {found}, the number of symmetries that \
                 keep the figure's lines and given cells, so the result may not count anything: \
                 check it"
            ));
        }
        Ok(())
    }
}
