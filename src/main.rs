//! The `magicount` command.

fn main() -> std::process::ExitCode {
    magicount::cli::main()
}
