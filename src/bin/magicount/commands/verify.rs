//! `verify`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use magicount::text::file as text;
use magicount::text::words::{capitalised, counted, grouped};
use magicount::{Error, Layout, Square, Verdict};
use serde::Serialize;

use crate::vocabulary::FLAGS;
use crate::{Exit, terminal};

/// Holds the largest square that `construct` prints.
const LIMIT_MIB: u64 = 100;

/// Check squares: exit 0 if all are magic, or as required, 1 if one is not, 2 if the input cannot be read
#[derive(Args)]
#[command(
    after_help = "Examples:\n  magicount verify squares.csv\n  magicount construct 7 | magicount verify --require normal,associative"
)]
pub(crate) struct Verify {
    /// One square or many, as text, CSV, JSON, Markdown, LaTeX or a program's printout, up to 100 MiB; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// What every square must be for the exit code to be 0
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "magic",
        ignore_case = true
    )]
    require: Vec<Property>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Every square has this order
    #[arg(long, value_name = "N", help_heading = LAYOUT, value_parser = clap::value_parser!(u16).range(1..))]
    order: Option<u16>,
    /// This many numbers at the start of each row are labels
    #[arg(long, value_name = "K", help_heading = LAYOUT)]
    labels: Option<u16>,
    /// Several squares stand side by side
    #[arg(long, help_heading = LAYOUT)]
    side_by_side: bool,
}

const LAYOUT: &str = "Layout (needed only where a file can be read in two ways)";

#[derive(Clone, Copy, ValueEnum)]
enum Property {
    Magic,
    #[value(alias = "semimagic", alias = "semi_magic")]
    SemiMagic,
    Normal,
    Associative,
    Pandiagonal,
    Ultramagic,
}

impl Property {
    fn holds(self, verdict: &Verdict) -> bool {
        match self {
            Self::Magic => verdict.magic,
            Self::SemiMagic => verdict.semi_magic,
            Self::Normal => verdict.normal,
            Self::Associative => verdict.associative,
            Self::Pandiagonal => verdict.pandiagonal,
            Self::Ultramagic => verdict.ultramagic,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Magic => "magic",
            Self::SemiMagic => "semi-magic",
            Self::Normal => "normal",
            Self::Associative => "associative",
            Self::Pandiagonal => "pandiagonal",
            Self::Ultramagic => "ultramagic",
        }
    }
}

#[derive(Serialize)]
struct Verified {
    order: usize,
    #[serde(flatten)]
    verdict: Verdict,
}

fn write_json(
    out: &mut dyn Write,
    verdicts: impl Iterator<Item = (usize, Verdict)>,
) -> io::Result<()> {
    write!(out, "{{\"squares\":[")?;
    for (index, (order, verdict)) in verdicts.enumerate() {
        write!(out, "{}", if index > 0 { "," } else { "" })?;
        serde_json::to_writer(&mut *out, &Verified { order, verdict })?;
    }
    writeln!(out, "]}}")
}

fn write_text(
    out: &mut dyn Write,
    verdicts: impl Iterator<Item = (usize, Verdict)>,
) -> io::Result<()> {
    for (number, (order, verdict)) in (1..).zip(verdicts) {
        let named = |property: &Property| match (property.holds(&verdict), property) {
            (true, _) => Some(property.name().to_string()),
            // The two properties before it already say so.
            (false, Property::Ultramagic) => None,
            (false, _) => Some(format!("not {}", property.name())),
        };
        let properties = Vec::from_iter(Property::value_variants().iter().filter_map(named));
        writeln!(
            out,
            "square {number}, order {order}, sum {}: {}",
            verdict.sum,
            properties.join(", ")
        )?;
        verdict.faults.iter().try_for_each(|fault| writeln!(out, "  {fault}"))?;
    }
    Ok(())
}

impl Verify {
    fn layout(&self) -> Layout {
        let mut layout = Layout::new().vocabulary(FLAGS);
        if let Some(order) = self.order {
            layout = layout.order(order.into());
        }
        if let Some(labels) = self.labels {
            layout = layout.labels(labels.into());
        }
        if self.side_by_side { layout.side_by_side() } else { layout }
    }

    pub fn run(self) -> Result<Exit, Error> {
        if self.file.as_os_str() == "-" && io::stdin().is_terminal() {
            terminal::note("Type or paste the squares, then press Ctrl-D.");
        }
        let squares = Square::parse_each(&text::read(&self.file, LIMIT_MIB)?, self.layout())
            .map_err(|error| Error::input(format!("{}: {error}", text::name(&self.file))))?;
        // Verdicts are written as they come, since there may be millions.
        let (mut passed, mut all) = (0, 0);
        let mut verdicts = squares.map(|square| {
            all += 1;
            let verdict = square.verify();
            passed += usize::from(self.require.iter().all(|property| property.holds(&verdict)));
            (square.order(), verdict)
        });
        let write = if self.json { write_json } else { write_text };
        terminal::print_with(|out| write(out, &mut verdicts))?;
        // The exit code covers them all even if the reader has left.
        verdicts.for_each(drop);
        if !self.json && all > 1 {
            let required =
                Vec::from_iter(self.require.iter().map(|property| property.name())).join(", ");
            terminal::print(format_args!(
                "{}: {} of {}.\n",
                capitalised(&required),
                grouped(passed as u64),
                counted(all, "square")
            ))?;
        }
        Ok(Exit::passed(passed == all))
    }
}
