//! Runs tasks on many threads, and streams what they make in the order of the tasks.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Stop;
use super::threads::{thread_panicked, thread_pool};
use crate::{Cancel, Error};

/// How often the calling thread looks at the clock, and reports progress.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Takes an item from a task, or tells it to stop.
pub(crate) type Emit<'a, T> = &'a mut dyn FnMut(T) -> ControlFlow<()>;

/// How far each thread may run ahead of the consumer. This bounds the memory.
#[derive(Clone, Copy)]
pub(crate) struct LookAhead {
    pub tasks: usize,
    /// The items of one task.
    pub items: usize,
}

pub(crate) struct Pool(rayon::ThreadPool);

impl Pool {
    pub fn new(threads: usize) -> Result<Self, Error> {
        thread_pool(threads).map(Self)
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Runs the tasks, while `consume` takes their items on the calling thread.
    ///
    /// `worker` is called once on each thread, and returns the function that runs a task. That
    /// function should give up once the flag that `worker` was given is set.
    pub fn run<Task, T: Send, W: FnMut(Task, Emit<'_, T>), R>(
        &self,
        tasks: impl Iterator<Item = Task> + Send,
        ahead: LookAhead,
        worker: impl Fn(&Cancel) -> W + Sync,
        consume: impl FnOnce(&mut Items<T>) -> R,
    ) -> R {
        // Each task has a channel for its items, and those channels queue up in the tasks' order.
        let (queue, outputs) = sync_channel(ahead.tasks * self.threads());
        let closed = &Cancel::new();
        let interrupt = &Cancel::new();
        let tasks = &Mutex::new(tasks);
        let (worker, begun) = (&worker, &Arc::new(AtomicU64::new(0)));
        self.0.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                let mut work = None;
                while !closed.is_cancelled() {
                    let (items, output) = sync_channel(ahead.items);
                    // The lock is held until the output has its place in the queue.
                    let mut tasks = tasks.lock().expect("no panic holds it");
                    let Some(task) = tasks.next().filter(|_| queue.send(output).is_ok()) else {
                        return;
                    };
                    begun.fetch_add(1, Ordering::Relaxed);
                    drop(tasks);
                    let mut emit = |item| {
                        items.send(Ok(item)).map_or(ControlFlow::Break(()), ControlFlow::Continue)
                    };
                    let run = || work.get_or_insert_with(|| worker(interrupt))(task, &mut emit);
                    if catch_unwind(AssertUnwindSafe(run)).is_err() {
                        let _ = items.send(Err(thread_panicked()));
                        return;
                    }
                }
            });
            // Dropping the items closes the channels, on which the threads may be waiting.
            consume(&mut Items {
                outputs,
                current: None,
                begun: begun.clone(),
                closed: closed.clone(),
                interrupt: interrupt.clone(),
            })
        })
    }

    /// Passes every item to `consume`. The result is the stop that cut the tasks short, or `None`
    /// if they ended or `consume` broke off.
    pub fn for_each<Task, T: Send, W: FnMut(Task, Emit<'_, T>)>(
        &self,
        tasks: impl Iterator<Item = Task> + Send,
        deadline: Option<Instant>,
        cancel: &Cancel,
        worker: impl Fn(&Cancel) -> W + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, Error> {
        self.run(tasks, LookAhead { tasks: 4, items: 1024 }, worker, |items| {
            loop {
                if let Some(stop) = Stop::due(deadline, cancel) {
                    return Ok(Some(stop));
                }
                let flow = match items.next(TICK)? {
                    Next::Item(item) => consume(item),
                    Next::Nothing => ControlFlow::Continue(()),
                    Next::End => ControlFlow::Break(()),
                };
                if flow.is_break() {
                    return Ok(None);
                }
            }
        })
    }
}

/// The items of one task, and the error if it panicked.
type Output<T> = Receiver<Result<T, Error>>;

/// The consumer's end of a pool that is running.
pub(crate) struct Items<T> {
    outputs: Receiver<Output<T>>,
    current: Option<Output<T>>,
    begun: Arc<AtomicU64>,
    closed: Cancel,
    interrupt: Cancel,
}

pub(crate) enum Next<T> {
    Item(T),
    /// The time ran out, or a task ended.
    Nothing,
    /// Every task that was started has ended, and no other will start.
    End,
}

impl<T> Items<T> {
    /// Waits for the next item in the order.
    pub fn next(&mut self, timeout: Duration) -> Result<Next<T>, Error> {
        let output = match self.current.take() {
            Some(output) => output,
            None => match self.outputs.recv_timeout(timeout) {
                Ok(output) => output,
                Err(RecvTimeoutError::Timeout) => return Ok(Next::Nothing),
                Err(RecvTimeoutError::Disconnected) => return Ok(Next::End),
            },
        };
        let next = match output.recv_timeout(timeout) {
            Ok(item) => Next::Item(item?),
            Err(RecvTimeoutError::Timeout) => Next::Nothing,
            Err(RecvTimeoutError::Disconnected) => return Ok(Next::Nothing),
        };
        self.current = Some(output);
        Ok(next)
    }

    /// The tasks that have been started.
    pub fn begun(&self) -> u64 {
        self.begun.load(Ordering::Relaxed)
    }

    /// Lets no further task start.
    pub fn close(&self) {
        self.closed.cancel();
    }

    /// Tells the running tasks to give up, too.
    pub fn interrupt(&self) {
        self.close();
        self.interrupt.cancel();
    }
}

impl<T> Drop for Items<T> {
    fn drop(&mut self) {
        self.interrupt();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_end_at_a_panic_and_none_is_skipped() {
        let worker = |_: &Cancel| {
            |task: u64, emit: Emit<'_, u64>| {
                assert_ne!(task, 9);
                let _ = emit(task);
            }
        };
        let mut consumed = Vec::new();
        let ended = Pool::new(3).unwrap().for_each(0..100, None, &Cancel::new(), worker, |task| {
            consumed.push(task);
            ControlFlow::Continue(())
        });
        assert!(matches!(ended, Err(Error::Failure(_))));
        assert_eq!(consumed, Vec::from_iter(0..9));
    }
}
