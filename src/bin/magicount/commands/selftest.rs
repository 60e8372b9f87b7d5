//! `selftest`.

use clap::Args;
use magicount::{Computer, Device, Error, Options, selftest};
use serde_json::json;

use crate::flags::no_flags;
use crate::{Exit, terminal};

/// Check that this binary computes correctly on this machine
///
/// It compares the fast code with the simple code, each method with the digits that it gave when it
/// was released, and the estimates with known exact counts. It ends with the label under which run
/// directories record this host.
#[derive(Args)]
#[command(after_help = "Examples:\n  magicount selftest\n  magicount selftest --device gpu --json")]
pub(crate) struct Selftest {
    /// Whether to check the CPU or a GPU
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: Device,
    /// Which GPU, by number or part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Selftest {
    pub fn run(self) -> Result<Exit, Error> {
        let (mut checks, mut printed) = (Vec::new(), Ok(()));
        let options = Options { device: Some(self.device), adapter: self.adapter, ..no_flags() };
        selftest::run(&options, &mut |check| {
            if !self.json && printed.is_ok() {
                let mark = if check.passed { "ok    " } else { "FAILED" };
                printed =
                    terminal::print(format_args!("{mark} {}: {}\n", check.name, check.detail));
            }
            checks.push(check);
        })?;
        printed?;
        let host = Computer::this().host;
        let passed = checks.iter().all(|check| check.passed);
        match (self.json, passed) {
            (true, _) => {
                terminal::print_json(&json!({"passed": passed, "checks": checks, "host": host}))
            }
            (_, true) => {
                terminal::print(format_args!("All {} checks passed on {host}.\n", checks.len()))
            }
            (_, false) => terminal::print(format_args!(
                "A check failed: do not trust this binary on {host}.\n"
            )),
        }?;
        Ok(Exit::passed(passed))
    }
}
