//! Signals that ask a run to save and stop.

use std::sync::Arc;

use magicount::Cancel;
use signal_hook::consts::signal;

/// A flag that INT, TERM and HUP set from now on, as do the warnings of schedulers: USR1 from
/// Slurm, and USR2 or XCPU from LSF and Grid Engine.
pub(super) fn cancel_on_signal() -> Cancel {
    let flag = Arc::default();
    let signals = [signal::SIGINT, signal::SIGTERM].into_iter();
    #[cfg(unix)]
    let signals = signals
        .chain([signal::SIGHUP, signal::SIGUSR1, signal::SIGUSR2, signal::SIGXCPU])
        .filter(|&signal| !is_ignored(signal));
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&flag))
            .expect("these signals can be caught");
    }
    flag.into()
}

/// `nohup` ignores HUP so that a run outlives its terminal, and a script ignores INT for its background
/// jobs. A handler would undo that.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes a write past `ulimit -f` fail like one to a full disk, where it would kill the process.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal::SIGXFSZ, Arc::default());
}
