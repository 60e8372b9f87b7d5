//! Runs numbered tasks on many threads, and streams what they make in the order of their numbers.

use std::ops::{ControlFlow, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Instant;

use super::Stop;
use super::pool::{Emit, TICK};
use super::threads::{thread_panicked, thread_pool};
use crate::{Cancel, RawError};

/// How far each thread may usually run ahead, in tasks and in the items of one. This bounds the
/// memory.
const TASKS_AHEAD: usize = 4;
const ITEMS_AHEAD: usize = 1024;

/// Some threads, and what stops them.
#[derive(Clone, Copy)]
pub(crate) struct OrderedPool<'a> {
    pub threads: usize,
    pub deadline: Option<Instant>,
    pub cancel: &'a Cancel,
}

impl OrderedPool<'_> {
    /// Runs the tasks, and passes their items to `consume` in order.
    ///
    /// `worker` is called once on each thread, and returns the function that runs a task. That
    /// function should give up once the flag that `worker` was given is set. The result is the stop
    /// that cut the tasks short, or `None` if they ended or `consume` broke off.
    pub fn run<T: Send, W: FnMut(u64, Emit<'_, T>)>(
        &self,
        tasks: Range<u64>,
        worker: impl Fn(&Cancel) -> W + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, RawError> {
        self.run_with_ticks(tasks, TASKS_AHEAD, worker, |item| {
            item.map_or(ControlFlow::Continue(()), &mut consume)
        })
    }

    /// The same, but `consume` also gets a `None` whenever a [`TICK`] passes without an item.
    pub fn run_with_ticks<T: Send, W: FnMut(u64, Emit<'_, T>)>(
        &self,
        tasks: Range<u64>,
        tasks_ahead: usize,
        worker: impl Fn(&Cancel) -> W + Sync,
        consume: impl FnMut(Option<T>) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, RawError> {
        // Each task has a channel for its items, and those channels queue up in the tasks' order.
        let (queue, outputs) = sync_channel::<Receiver<T>>(tasks_ahead * self.threads);
        let (tasks, worker) = (&Mutex::new(tasks), &worker);
        let (interrupt, panicked) = (&Cancel::new(), &Cancel::new());
        let stop = thread_pool(self.threads)?.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                let mut work = worker(interrupt);
                loop {
                    let (items, output) = sync_channel(ITEMS_AHEAD);
                    // The lock is held until the output has its place in the queue.
                    let mut tasks = tasks.lock().expect("no panic holds it");
                    let Some(task) = tasks.next().filter(|_| queue.send(output).is_ok()) else {
                        return;
                    };
                    drop(tasks);
                    let mut emit = |item| {
                        items.send(item).map_or(ControlFlow::Break(()), ControlFlow::Continue)
                    };
                    if catch_unwind(AssertUnwindSafe(|| work(task, &mut emit))).is_err() {
                        // The flag is set before the channel closes, so no later task is consumed.
                        return panicked.cancel();
                    }
                }
            });
            // Returning closes the channels, on which the threads may be waiting.
            let stop = self.drain(outputs, panicked, consume).break_value().flatten();
            interrupt.cancel();
            stop
        });
        if stop == Some(Stop::Failure) { Err(thread_panicked()) } else { Ok(stop) }
    }

    /// Consumes every task's items. Breaks with the stop, or with `None` if `consume` broke off.
    fn drain<T>(
        &self,
        outputs: Receiver<Receiver<T>>,
        panicked: &Cancel,
        mut consume: impl FnMut(Option<T>) -> ControlFlow<()>,
    ) -> ControlFlow<Option<Stop>> {
        for output in outputs {
            loop {
                if let Some(stop) = Stop::due(self.deadline, self.cancel) {
                    return ControlFlow::Break(Some(stop));
                }
                let item = match output.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    received => received.ok(),
                };
                consume(item).map_break(|()| None)?;
            }
            if panicked.is_cancelled() {
                return ControlFlow::Break(Some(Stop::Failure));
            }
        }
        ControlFlow::Continue(())
    }
}
