//! `completions` and `man`, both made from the definitions of the flags.

use clap::{Args, CommandFactory};
use clap_mangen::Man as Page;
use magicount::Error;

use crate::{Cli, Exit, terminal};

/// Print completions for a shell
#[derive(Args)]
#[command(
    after_help = "Examples:\n  source <(magicount completions bash)\n  magicount completions zsh > ~/.zfunc/_magicount"
)]
pub(crate) struct Completions {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit, Error> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "magicount", &mut script);
        terminal::print_with(|out| out.write_all(&script)).map(|()| Exit::Done)
    }
}

/// Print the manual page
#[derive(Args)]
#[command(
    after_help = "Examples:\n  magicount man | man -l -\n  magicount man > ~/.local/share/man/man1/magicount.1"
)]
pub(crate) struct Man {}

impl Man {
    /// One page, with a section for each command.
    pub fn run(self) -> Result<Exit, Error> {
        let mut cli = Cli::command().disable_help_subcommand(true);
        cli.build();
        terminal::print_with(|out| {
            let page = Page::new(cli.clone());
            page.render_title(out)?;
            page.render_name_section(out)?;
            page.render_synopsis_section(out)?;
            write_verbatim(out, &cli)?;
            for command in cli.get_subcommands() {
                let (page, mut roff) = (Page::new(command.clone()), Vec::new());
                page.render_description_section(&mut roff)?;
                page.render_synopsis_section(&mut roff)?;
                page.render_options_section(&mut roff)?;
                writeln!(out, ".SH \"MAGICOUNT {}\"", command.get_name().to_uppercase())?;
                out.write_all(
                    String::from_utf8_lossy(&roff).replace("\n.SH ", "\n.SS ").as_bytes(),
                )?;
                write_verbatim(out, command)?;
            }
            Ok(())
        })?;
        Ok(Exit::Done)
    }
}

/// A command's examples, with their lines kept.
fn write_verbatim(out: &mut dyn std::io::Write, command: &clap::Command) -> std::io::Result<()> {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    writeln!(out, ".PP\n.nf\n{}\n.fi", examples.replace('-', "\\-"))
}
