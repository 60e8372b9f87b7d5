//! A job leaves out the seeds that a live task of its directory is running.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rangemap::RangeInclusiveSet;

use super::session::Session;
use crate::Error;
use crate::engine::{TICK, WorkloadName};
use crate::results::comparison::ComparisonPlan;
use crate::store::{SILENT_AFTER, Task, TaskKind};
use crate::text::words::{counted, printable};
use crate::text::{Remedy, message};

/// The time between two looks at a task that may have died.
const PAUSE: Duration = Duration::from_secs(1);

/// Whether a task adds to this workload.
pub(super) fn runs(task: &Task, workload: &WorkloadName) -> bool {
    let is_entrant = |plan: ComparisonPlan| plan.samplers().any(|sampler| sampler == workload);
    task.workload == *workload || ComparisonPlan::of(task).is_some_and(is_entrant)
}

impl Session<'_> {
    /// Refuses a job that is left with no seed. One that has none yet would take any that are saved.
    pub fn leave_out_busy_seeds(
        &mut self,
        has_same_work: impl Fn(&Task) -> bool,
    ) -> Result<(), Error> {
        let tasks = self.live_tasks(has_same_work)?;
        let Some(task) = tasks.first() else { return Ok(()) };
        let busy = RangeInclusiveSet::from_iter(tasks.iter().flat_map(|task| task.seeds.clone()));
        let noun = if self.job.kind == TaskKind::Count { "shard" } else { "seed" };
        let (id, host, others) = (task.first_id(), task.host(), tasks.len() - 1);
        let others =
            if others > 0 { format!(" or {}", counted(others, "other")) } else { String::new() };
        let holder = printable(&format!("task {id} (process {} on {host}){others}", task.pid));
        let all = self.job.seeds.len();
        self.job.seeds.retain(|seed| !busy.contains(seed));
        if self.job.seeds.is_empty() {
            return Err(Error::input(message!(
                "every {noun} of this job is being run by {holder}: give other {noun}s, or follow it with ",
                Remedy::Status
            )));
        }
        let left_out = counted(all - self.job.seeds.len(), noun);
        self.driver
            .observer
            .warn(format!("this job leaves out {left_out} that {holder} is running"));
        Ok(())
    }

    /// The tasks with the same work and some of the job's seeds that are known to be alive. Where that
    /// cannot be told, it waits until they save or fall silent. The job's time stands still meanwhile.
    fn live_tasks(&mut self, has_same_work: impl Fn(&Task) -> bool) -> Result<Vec<Task>, Error> {
        let (began, mut first_saves) = (Instant::now(), HashMap::new());
        let own = RangeInclusiveSet::from_iter(self.job.seeds.iter().map(|&seed| seed..=seed));
        let has_own_seeds =
            |task: &Task| own.is_empty() || task.seeds.iter().any(|run| own.overlaps(run));
        loop {
            self.refresh()?;
            let tasks = self.stored_run().latest_attempts();
            let tasks = tasks.filter(|task| {
                has_own_seeds(task) && has_same_work(task) && self.store().may_be_running(task)
            });
            let (live, doubtful): (Vec<Task>, Vec<Task>) = tasks.cloned().partition(|task| {
                task.is_alive()
                    || *first_saves.entry(task.id.clone()).or_insert(task.saves) < task.saves
            });
            let is_over =
                self.driver.cancel.is_cancelled() || began.elapsed().as_secs_f64() > SILENT_AFTER;
            let Some(task) = doubtful.first().filter(|_| !is_over) else {
                self.driver.postpone(began.elapsed());
                return Ok(live);
            };
            let (looked, id) = (Instant::now(), printable(task.first_id()));
            while looked.elapsed() < PAUSE && !self.driver.cancel.is_cancelled() {
                let activity =
                    format!("waiting to see whether task {id}, which has these seeds, is alive");
                self.driver.observer.activity(&activity, began.elapsed(), None);
                std::thread::sleep(TICK);
            }
        }
    }
}
