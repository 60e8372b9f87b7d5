//! Whether a task is still running, as far as its saves and its process tell.

use std::time::SystemTime;

use super::process::{PID_SPACE, has_died};
use super::task::{slurm_job, timestamp};
use super::{Store, Task, disk};

/// A task that has not saved for this many seconds is silent.
pub(crate) const SILENT_AFTER: f64 = 30.0;

/// A time that lies more seconds than this in the future is from a wrong clock.
const MAX_SECONDS_AHEAD: f64 = 5.0;

pub(crate) fn seconds_since(timestamp_then: u64, now: SystemTime) -> f64 {
    (timestamp(now) as f64 - timestamp_then as f64) / 1e3
}

/// Whether Slurm has started this process's job before.
pub(crate) fn is_requeued() -> bool {
    std::env::var("SLURM_RESTART_COUNT").is_ok_and(|count| count != "0")
}

impl Task {
    fn is_here(&self) -> bool {
        self.finished.is_none() && self.pid_space.is_some() && self.pid_space == *PID_SPACE
    }

    /// Whether it never ended, and its process is known to be gone.
    pub fn has_died(&self) -> bool {
        self.is_here() && has_died(self.pid)
    }

    /// Whether its process is known to be there. A container that is started again may give this
    /// process the number that its last one had.
    pub fn is_alive(&self) -> bool {
        self.is_here() && self.pid != std::process::id() && !has_died(self.pid)
    }

    fn is_earlier_attempt_of_this_job(&self) -> bool {
        is_requeued() && self.slurm_job.is_some() && self.slurm_job == slurm_job()
    }
}

impl Store {
    /// Two clocks have timed a save: the task's own, and that of the file system. The later time
    /// counts, unless it lies in the future. So one wrong clock can neither silence a task nor keep it
    /// alive. The age is that at the start of the reading, so a slow one silences nobody.
    pub fn seconds_since_save(&self, task: &Task) -> f64 {
        let age = |time: u64| seconds_since(time, self.read_at()).max(0.0);
        let is_believable =
            |time: &u64| seconds_since(*time, SystemTime::now()) >= -MAX_SECONDS_AHEAD;
        if task.finished.is_some() || is_believable(&task.saved) && age(task.saved) < SILENT_AFTER {
            return age(task.saved);
        }
        let file_time = task.source.as_ref().and_then(|file| disk::modified(&self.locate(file)));
        let times = [Some(task.saved), file_time.map(timestamp)];
        times.into_iter().flatten().filter(is_believable).max().map_or(0.0, age)
    }

    /// Whether nothing says that a task has ended, died or fallen silent.
    pub fn may_be_running(&self, task: &Task) -> bool {
        task.finished.is_none()
            && self.seconds_since_save(task) < SILENT_AFTER
            && !task.has_died()
            && !task.is_earlier_attempt_of_this_job()
    }
}
