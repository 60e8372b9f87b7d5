//! The progress bar, which indicatif draws on standard error.

use std::io;

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, TermLike};

/// The steps from an empty bar to a full one.
const STEPS: u64 = 1000;

/// A bar with a message. It clears itself when it is dropped.
pub(super) struct Bar(ProgressBar);

impl Bar {
    /// A bar, if standard error is a terminal that can show one.
    pub fn new() -> Option<Self> {
        let term = Term::buffered_stderr();
        let can_draw = term.is_term() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        // A Windows console reads escape codes only when told to, and this question tells it.
        let can_draw = can_draw && (!cfg!(windows) || term.features().colors_supported());
        can_draw.then(|| {
            let target = ProgressDrawTarget::term_like(Box::new(BarLine(term)));
            Self(
                ProgressBar::with_draw_target(Some(STEPS), target)
                    .with_finish(ProgressFinish::AndClear),
            )
        })
    }

    pub fn draw(&self, share_done: f64, message: String) {
        // On a narrow terminal the message needs the room.
        let template =
            if Term::stderr().width() < 72 { "{bar:6} {wide_msg}" } else { "{bar:20} {wide_msg}" };
        self.0.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.0.set_position((share_done * STEPS as f64) as u64);
        self.0.set_message(message);
    }

    /// Takes the bar away while `print` writes.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }
}

/// The terminal as indicatif sees it: one line, with the cursor left at its start.
///
/// indicatif leaves the cursor at the end of a full line. The echo of Ctrl-C, or a terminal that
/// wraps the line as it is made narrower, would then move the cursor down and strand the bar above
/// it.
#[derive(Debug)]
struct BarLine(Term);

impl BarLine {
    /// A background job must not draw over the shell's prompt. A job can be moved there at any
    /// time.
    fn write(&self, text: &str) -> io::Result<()> {
        if is_in_background() { Ok(()) } else { self.0.write_str(text) }
    }
}

impl TermLike for BarLine {
    fn width(&self) -> u16 {
        self.0.width()
    }

    /// Turns wrapping off meanwhile, in case the terminal has just been made narrower.
    fn write_str(&self, text: &str) -> io::Result<()> {
        self.write(&format!("\x1b[?7l{text}\x1b[?7h"))
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.write(&format!("{text}\n"))
    }

    /// Erases to the end of the screen, since the line may have been wrapped.
    fn clear_line(&self) -> io::Result<()> {
        self.write("\r\x1b[J")
    }

    fn flush(&self) -> io::Result<()> {
        self.write("\r").and_then(|()| self.0.flush())
    }

    // The bar is a single line, so the cursor never has to move.
    fn move_cursor_up(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_down(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_right(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_left(&self, _: usize) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(unix)]
fn is_in_background() -> bool {
    rustix::termios::tcgetpgrp(io::stderr()).is_ok_and(|group| group != rustix::process::getpgrp())
}

#[cfg(not(unix))]
fn is_in_background() -> bool {
    false
}
