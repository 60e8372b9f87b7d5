//! Whether a task's process has died, where this process can tell.

use std::sync::LazyLock;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::text::short_hash;

/// A digest that two processes share only if a process id means the same to both. Containers may
/// share a host name and a kernel, so on Linux it has the boot's id and the namespace of the ids.
pub(super) static PID_SPACE: LazyLock<Option<String>> = LazyLock::new(|| {
    let boot = if cfg!(target_os = "linux") {
        let id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        format!("{id}{}", std::fs::read_link("/proc/self/ns/pid").ok()?.display())
    } else {
        System::boot_time().to_string()
    };
    Some(short_hash(System::host_name()? + &boot))
});

/// Whether there is no such process, or only one that its parent has yet to collect.
pub(super) fn has_died(pid: u32) -> bool {
    let mut system = System::new();
    let own = [Pid::from_u32(pid)];
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&own),
        false,
        ProcessRefreshKind::nothing(),
    );
    match system.process(own[0]) {
        Some(process) => process.status() == ProcessStatus::Zombie,
        None => !is_hidden(pid),
    }
}

/// Clusters often hide other users' processes, but a signal still finds them.
#[cfg(unix)]
fn is_hidden(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_hidden(_: u32) -> bool {
    false
}
