//! Progress on standard error: a live bar on a terminal, and otherwise a plain line now and then.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use magicount::text::words::{counted, rough_duration};
use magicount::{Cancel, Event};

use super::bar::Bar;
use super::{signals, terminal};

/// The gaps between plain lines double from the first of these to the second.
const FIRST_GAP: Duration = Duration::from_secs(5);
const MAX_GAP: Duration = Duration::from_secs(600);

/// Runs a job that signals cancel, and shows its progress meanwhile.
pub(super) fn watched<T>(
    quiet: bool,
    job: impl FnOnce(&Cancel, &mut dyn FnMut(Event<'_>)) -> T,
) -> T {
    let mut progress = Progress::new(quiet);
    job(&signals::cancel_on_signal(), &mut |event| progress.observe(event))
}

pub(super) enum Progress {
    Quiet,
    Bar(Bar),
    Lines { next_due: Duration },
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        if quiet {
            Self::Quiet
        } else {
            Bar::new().map_or(Self::Lines { next_due: FIRST_GAP }, Self::Bar)
        }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Warning(warning) => self.print(|| terminal::warn(warning)),
            Event::Notice(notice) => self.print(|| terminal::note(notice)),
            Event::Note(_) if matches!(self, Self::Quiet) => {}
            Event::Note(note) => self.print(|| terminal::note(note)),
            Event::Activity { task, elapsed, remaining, .. } => {
                self.show(|| task.into(), elapsed, remaining)
            }
            Event::Progress { summary, unit, elapsed, remaining, .. } => {
                let done = |unit| format!("{} done", counted(summary.trials as usize, unit));
                self.show(|| unit.map_or_else(|| summary.to_string(), done), elapsed, remaining);
            }
            _ => {}
        }
    }

    /// Runs work that reports events and hands over solutions. The progress makes way for the first
    /// solution.
    pub fn until_first_solution<T>(
        self,
        mut write: impl FnMut(&[i64]) -> ControlFlow<()>,
        work: impl FnOnce(&mut dyn FnMut(Event<'_>), &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> T,
    ) -> T {
        let progress = RefCell::new(self);
        work(&mut |event| progress.borrow_mut().observe(event), &mut |solution| {
            progress.replace(Self::Quiet);
            write(solution)
        })
    }

    fn print(&self, print: impl FnOnce()) {
        match self {
            Self::Bar(bar) => bar.suspend(print),
            Self::Quiet | Self::Lines { .. } => print(),
        }
    }

    /// Shows a `state`, which is worked out only if it will be seen.
    fn show(&mut self, state: impl Fn() -> String, elapsed: Duration, remaining: Option<Duration>) {
        let text = || match remaining {
            Some(left) => {
                format!("{}, {} left", state(), rough_duration(left.as_secs_f64().ceil()))
            }
            None => state(),
        };
        match self {
            Self::Bar(bar) => {
                let share = remaining
                    .map_or(0.0, |left| elapsed.div_duration_f64(elapsed.saturating_add(left)));
                bar.draw(share, text());
            }
            Self::Lines { next_due } if elapsed >= *next_due => {
                terminal::note(format_args!(
                    "after {}: {}",
                    rough_duration(elapsed.as_secs_f64()),
                    text()
                ));
                *next_due = elapsed + (elapsed + FIRST_GAP).min(MAX_GAP);
            }
            Self::Lines { .. } | Self::Quiet => {}
        }
    }
}
