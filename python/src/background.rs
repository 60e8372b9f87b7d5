//! Runs the library on a thread of its own, without the GIL.
//!
//! The calling thread waits for that one. It looks for Ctrl-C, gives the warnings, and calls the
//! user's functions, so those run where the user expects and can be interrupted as usual.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::Duration;

use magicount::{Batch, Cancel, Error, Event};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::exception;
use crate::keywords::Keywords;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The arguments of Python's `Progress`.
#[derive(Default, IntoPyObject)]
struct Progress {
    task: Option<String>,
    elapsed: f64,
    remaining: Option<f64>,
    trials: u64,
    estimate: Option<String>,
    relative_error: Option<f64>,
}

/// What the library's thread asks of the calling one.
enum Request {
    Warn(String),
    /// With the name of the level.
    Log(&'static str, String),
    Show(Progress),
    Evaluate {
        keyword: &'static str,
        cells: Vec<i64>,
        shape: Vec<usize>,
        reply: Sender<Vec<f64>>,
    },
}

/// The library's end of the connection. Once the caller has raised an exception, nobody listens.
pub struct Link<'a> {
    pub cancel: &'a Cancel,
    requests: SyncSender<Request>,
}

impl Link<'_> {
    pub fn tell(&self, event: Event<'_>) {
        // Progress is dropped while the caller is busy, so a slow callback never holds a run back.
        let show = |elapsed: Duration, remaining: Option<Duration>, progress| {
            let (elapsed, remaining) =
                (elapsed.as_secs_f64(), remaining.map(|time| time.as_secs_f64()));
            let _ =
                self.requests.try_send(Request::Show(Progress { elapsed, remaining, ..progress }));
        };
        match event {
            Event::Warning(text) => drop(self.requests.send(Request::Warn(text.into()))),
            Event::Note(text) => drop(self.requests.send(Request::Log("info", text.into()))),
            // Python shows this level even where logging has not been set up.
            Event::Notice(text) => drop(self.requests.send(Request::Log("warning", text.into()))),
            Event::Activity { task, elapsed, remaining, .. } => {
                show(
                    elapsed,
                    remaining,
                    Progress { task: Some(task.into()), ..Progress::default() },
                );
            }
            Event::Progress { summary, elapsed, remaining, .. } => {
                let (estimate, relative_error) =
                    (summary.estimate.map(|count| count.to_string()), summary.relative_error());
                show(
                    elapsed,
                    remaining,
                    Progress {
                        trials: summary.trials,
                        estimate,
                        relative_error,
                        ..Progress::default()
                    },
                );
            }
            _ => {}
        }
    }

    /// The values that the function under a keyword gives a batch. Squares have an `order`.
    pub fn evaluate(
        &self,
        keyword: &'static str,
        batch: Batch,
        order: Option<usize>,
    ) -> ControlFlow<(), Vec<f64>> {
        if batch.cells.is_empty() {
            return ControlFlow::Continue(Vec::new());
        }
        let (reply, values) = channel();
        let solutions = batch.solutions();
        let shape =
            order.map_or(vec![solutions, batch.cells.len() / solutions], |n| vec![solutions, n, n]);
        let _ = self.requests.send(Request::Evaluate { keyword, cells: batch.cells, shape, reply });
        values.recv().map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

/// Runs `work`. An exception on this thread cancels it. That is left in the keywords, for the caller
/// to raise with the result so far.
pub fn run<T: Send>(
    keywords: &Keywords,
    work: impl FnOnce(&Link) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (cancel, (requests, inbox)) = (&Cancel::new(), sync_channel(1));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, move || work(&Link { cancel, requests }))?;
        let served = serve(keywords, inbox).inspect_err(|_| cancel.cancel());
        let result = keywords.py().detach(|| thread.join());
        served.or_else(|exception| keywords.set_interruption(exception))?;
        let failed =
            |_| PyRuntimeError::new_err("magicount failed: please report the message above");
        result.map_err(failed)?.map_err(exception)
    })
}

/// Answers requests until the work ends.
fn serve(keywords: &Keywords, mut inbox: Receiver<Request>) -> PyResult<()> {
    let py = keywords.py();
    loop {
        // A receiver can be sent to another thread, but not shared with one.
        let waiting = &mut inbox;
        let request = py.detach(move || waiting.recv_timeout(BETWEEN_SIGNAL_CHECKS));
        py.check_signals()?;
        keywords.get("check_exit")?.map(|check| check.call0()).transpose()?;
        match request {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Request::Warn(text)) => keywords.warn_of([text])?,
            Ok(Request::Log(level, text)) => {
                let logger = py.import("logging")?.call_method1("getLogger", ("magicount",))?;
                logger.call_method1(level, (text,))?;
            }
            Ok(Request::Show(progress)) => {
                keywords
                    .get("progress")?
                    .map(|callback| callback.call1((progress,)))
                    .transpose()?;
            }
            Ok(Request::Evaluate { keyword, cells, shape, reply }) => {
                let function = keywords.get(keyword)?.expect("only a mean has batches");
                let values = function.call1((cells.into_pyarray(py).reshape(shape)?,))?;
                let _ = reply.send(values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec());
            }
        }
    }
}
