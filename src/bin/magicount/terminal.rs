//! Writing results, messages and plots, without a panic whatever has become of the destination.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use console::style;
use magicount::Error;
use magicount::text::words::{shell_word, wrapped};
use serde::Serialize;

/// Whether standard output is a terminal. After a hang-up it no longer seems to be one, so `main`
/// evaluates this at the start.
pub(super) static PRINTS_TO_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// Writes to standard output. A reader that has gone away is no error.
pub(super) fn print_with(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    check_written(write(&mut out).and_then(|()| out.flush()))
}

pub(super) fn check_written(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe && !*PRINTS_TO_TERMINAL => {
            Err(Error::failure(format!("cannot write the result ({error}): send it elsewhere")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print(text: impl Display) -> Result<(), Error> {
    print_with(|out| write!(out, "{text}"))
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Error> {
    print_with(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints a result. Its JSON has the warnings about its input before its own.
pub(super) fn print_result(
    result: &(impl Serialize + Display),
    as_json: bool,
    warnings: &[String],
) -> Result<(), Error> {
    if !as_json {
        return print(result);
    }
    if warnings.is_empty() {
        return print_json(result);
    }
    let mut object = serde_json::json!(result);
    if let Some(own) = object.get_mut("warnings").and_then(|own| own.as_array_mut()) {
        own.splice(..0, warnings.iter().map(|warning| warning.as_str().into()));
    }
    print_json(&object)
}

/// Text on a terminal that is replaced each time it is drawn.
#[derive(Default)]
pub(super) struct Screen {
    lines: usize,
}

impl Screen {
    /// What does not fit the terminal is cut off, since it could not be erased again.
    pub fn draw(&mut self, text: &str) {
        let terminal = console::Term::buffered_stdout();
        let (height, width) = terminal.size();
        if self.lines > 0 {
            let _ = terminal.clear_last_lines(self.lines);
        }
        let shown = text.lines().take(usize::from(height).saturating_sub(1));
        let written =
            shown.map(|line| terminal.write_line(&console::truncate_str(line, width.into(), "…")));
        self.lines = written.filter(Result::is_ok).count();
        let _ = terminal.flush();
    }
}

pub(super) fn note(text: impl Display) {
    let width = console::Term::stderr().size_checked().map_or(usize::MAX, |size| size.1.into());
    let _ = io::stderr().write_all(wrapped(&format!("{text}\n"), width).as_bytes());
}

pub(super) fn advise_resuming(directory: Option<&Path>) {
    if let Some(directory) = directory.map(shell_word) {
        note(format_args!("The work is saved. To continue it, run: magicount resume {directory}"));
    }
}

/// Gives a warning, unless it has been given already.
pub(super) fn warn(text: impl Display) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if GIVEN.lock().expect("no panic holds it").insert(text.to_string()) {
        note(format_args!("{} {text}", style("warning:").for_stderr().yellow().bold()));
    }
}

pub(super) fn error(error: &Error) {
    note(format_args!("{} {error}", style("error:").for_stderr().red().bold()));
}

/// Refuses a plot's path before any work is done, and leaves the disk as it was.
pub(super) fn check_plot(path: Option<&Path>) -> Result<(), Error> {
    let Some(path) = path else { return Ok(()) };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Err(Error::input(format!(
            "plots are SVG, and {} is not: end the name in .svg",
            path.display()
        )));
    }
    let opened = match fs::File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            fs::File::options().append(true).open(path).map(drop)
        }
        created => created.and_then(|_| fs::remove_file(path)),
    };
    opened.map_err(|error| Error::input(plot_problem(path, &error)))
}

pub(super) fn write_plot(path: Option<&Path>, draw: impl FnOnce() -> String) -> Result<(), Error> {
    let Some(path) = path else { return Ok(()) };
    fs::write(path, draw()).map_err(|error| Error::failure(plot_problem(path, &error)))
}

fn plot_problem(path: &Path, error: &io::Error) -> String {
    format!(
        "cannot write the plot {} ({error}): name a file in a folder that you can write to",
        path.display()
    )
}
