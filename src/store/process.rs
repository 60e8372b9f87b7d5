//! Whether a task's process has died, where this process can tell.

use std::sync::LazyLock;

use sysinfo::System;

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

/// Whether there is no such process, or only one that its parent has yet to collect. Clusters often
/// hide other users' processes, but a signal still finds them.
#[cfg(unix)]
pub(super) fn has_died(pid: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let is_zombie = stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z'));
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    is_zombie
        || pid.is_none_or(|pid| {
            rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH)
        })
}

#[cfg(not(unix))]
pub(super) fn has_died(pid: u32) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate};
    let processes = ProcessesToUpdate::Some(&[Pid::from_u32(pid)]);
    System::new().refresh_processes_specifics(processes, false, ProcessRefreshKind::nothing()) == 0
}
