//! Progress on standard error: a live bar on a terminal, and otherwise a plain line now and then.

use std::time::Duration;

use console::Term;

use super::output::text::short_estimate;
use super::terminal;
use crate::ops::Event;
use crate::text::words::rough_duration;

/// The gaps between plain lines double from the first of these to the second.
const LINE_GAPS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(600)];

/// The bar leaves this many columns free. A terminal echoes Ctrl-C as `^C`, which would otherwise
/// start a new line and leave the bar behind.
const SPARE_COLUMNS: usize = 6;

enum Style {
    Quiet,
    Bar(Term),
    /// With the time at which the next is due.
    Lines(Duration),
}

pub(super) struct Progress(Style);

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let can_draw =
            Term::stderr().is_term() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self(match (quiet, can_draw) {
            (true, _) => Style::Quiet,
            (_, true) => Style::Bar(Term::stderr()),
            (_, false) => Style::Lines(LINE_GAPS[0]),
        })
    }

    fn clear(&self) {
        if let Style::Bar(term) = &self.0 {
            let _ = term.clear_line();
        }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Warning(warning) => {
                self.clear();
                terminal::warn(warning);
            }
            Event::Note(_) if matches!(self.0, Style::Quiet) => {}
            Event::Note(note) => {
                self.clear();
                terminal::note(note);
            }
            Event::Activity { task, elapsed, remaining } => {
                self.show(|| task.into(), elapsed, remaining)
            }
            Event::Progress { summary, elapsed, remaining } => {
                self.show(|| short_estimate(summary), elapsed, remaining);
            }
        }
    }

    pub fn show(
        &mut self,
        state: impl Fn() -> String,
        elapsed: Duration,
        remaining: Option<Duration>,
    ) {
        let text = || match remaining {
            Some(left) => {
                format!("{}, {} left", state(), rough_duration(left.as_secs_f64().ceil()))
            }
            None => state(),
        };
        match &mut self.0 {
            Style::Bar(term) => {
                let width = usize::from(term.size().1).saturating_sub(SPARE_COLUMNS);
                let share = remaining.map_or(0.0, |left| elapsed.div_duration_f64(elapsed + left));
                let length = if width < 66 { 6 } else { 20 };
                let done = ((share * length as f64) as usize).min(length);
                let line = format!("{}{} {}", "█".repeat(done), "░".repeat(length - done), text());
                let line = console::pad_str(&line, width, console::Alignment::Left, Some(""));
                let _ = term.write_str(&format!("\r{line}"));
            }
            Style::Lines(next) if elapsed >= *next => {
                terminal::note(format_args!(
                    "after {}: {}",
                    rough_duration(elapsed.as_secs_f64()),
                    text()
                ));
                *next = elapsed + (elapsed + LINE_GAPS[0]).min(LINE_GAPS[1]);
            }
            Style::Lines(_) | Style::Quiet => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
