//! Runs numbered tasks on many threads, and streams what they make in the order of their numbers.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::{Stop, thread_pool};
use crate::RawError;
use crate::sampler::Cancel;

/// How far each thread may run ahead, in tasks and in the items of one. This bounds the memory.
const TASKS_AHEAD: usize = 4;
const ITEMS_AHEAD: usize = 1024;

const TICK: Duration = Duration::from_millis(50);

/// Takes an item from a task, or tells it to stop.
pub(crate) type Sink<'a, T> = &'a mut dyn FnMut(T) -> ControlFlow<()>;

pub(crate) struct Ordered<'a> {
    pub threads: usize,
    pub deadline: Option<Instant>,
    pub cancel: &'a Cancel,
}

impl Ordered<'_> {
    /// `worker` makes each thread's function for a task, which should give up once its flag is set.
    /// Returns the stop that cut the tasks short, or `None` if they ended or `consume` broke off.
    pub fn run<T: Send, W: FnMut(u64, Sink<'_, T>)>(
        &self,
        tasks: Range<u64>,
        worker: impl Fn(&Cancel) -> W + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, RawError> {
        let (sender, outputs) = sync_channel::<Receiver<T>>(TASKS_AHEAD * self.threads);
        let (tasks, interrupt, worker) = (&Mutex::new(tasks), &Cancel::new(), &worker);
        thread_pool(self.threads)?.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                let mut work = worker(interrupt);
                loop {
                    let (items, output) = sync_channel(ITEMS_AHEAD);
                    // The lock is held until the output has its place in the queue.
                    let mut tasks = tasks.lock().expect("no panic holds it");
                    let Some(task) = tasks.next().filter(|_| sender.send(output).is_ok()) else {
                        return;
                    };
                    drop(tasks);
                    work(task, &mut |item| {
                        items.send(item).map_or(ControlFlow::Break(()), ControlFlow::Continue)
                    });
                }
            });
            let mut drain = move || -> Result<(), Stop> {
                while let Some(output) = self.receive(&outputs)? {
                    while let Some(item) = self.receive(&output)? {
                        if consume(item).is_break() {
                            return Ok(());
                        }
                    }
                }
                Ok(())
            };
            let stop = drain().err();
            interrupt.cancel();
            // This closes the channels, on which the threads may be waiting.
            drop(drain);
            Ok(stop)
        })
    }

    /// The next message, or `None` when there will be no more.
    fn receive<T>(&self, channel: &Receiver<T>) -> Result<Option<T>, Stop> {
        loop {
            if self.cancel.is_cancelled() {
                return Err(Stop::Cancelled);
            }
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Stop::Time);
            }
            match channel.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => {}
                other => return Ok(other.ok()),
            }
        }
    }
}
