//! The `magicount` command.

#[allow(unsafe_code)]
fn main() -> std::process::ExitCode {
    // With no desktop, Mesa's device-select layer prints an "error" about XDG_RUNTIME_DIR. All
    // that the layer does is sort the GPUs, which we do ourselves.
    if cfg!(feature = "gpu") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    magicount::cli::main()
}
