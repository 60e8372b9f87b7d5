//! What earlier releases wrote, and how it becomes today's types as it is read.

use serde::{Deserialize, Serialize};

use super::request::{Asked, Request, TaskKind};
use super::task::Task;
use crate::engine::{Stops, WorkloadName};
use crate::figure::Problem;
use crate::methods::CountName;

/// The last stopping rule of a workload. Releases up to 0.4.0 saved these, and those before 0.3.0
/// saved no tasks. A count has its number of parts in `stops.trials`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Job {
    /// Milliseconds since 1970.
    pub started: u64,
    #[serde(rename = "sampler")]
    pub workload: WorkloadName,
    stops: Stops,
}

impl Job {
    pub fn asked(&self, problem: &Problem) -> Asked<'_> {
        let (stops, request) = match CountName::parse(self.workload.as_str(), problem) {
            Some(CountName { shards, .. }) => {
                (Stops::default(), Request::Count { shards, parts: self.stops.trials })
            }
            None => (self.stops, Request::Estimate { filler: None, trials_out: None }),
        };
        Asked { workload: &self.workload, stops, request }
    }
}

/// Keeps the latest job of each workload.
pub(super) fn add_jobs(jobs: &mut Vec<Job>, more: &[Job]) {
    for job in more {
        jobs.retain(|known| known.workload != job.workload || known.started >= job.started);
        if jobs.iter().all(|known| known.workload != job.workload) {
            jobs.push(job.clone());
        }
    }
}

/// The first line of format 1, which release 0.1.0 wrote.
#[derive(Deserialize)]
pub(super) struct Format1Header {
    pub format: u64,
    pub version: String,
    order: usize,
    class: String,
    pub job: Job,
}

impl Format1Header {
    pub fn problem(&self) -> String {
        format!("{}-{}", self.class, self.order)
    }
}

/// Gives the tasks of one file all that its jobs say, and drops the jobs that then add nothing.
pub(super) fn upgrade(tasks: &mut [Task], jobs: &mut Vec<Job>, problem: &Problem) {
    let missing = Request::missing();
    for task in tasks.iter_mut() {
        if task.request == missing {
            task.request = nearest_request(task, problem).unwrap_or_else(Request::missing);
        }
        if let Request::Count { parts: parts @ None, .. } = &mut task.request {
            let job = jobs.iter().find(|job| job.workload == task.workload);
            *parts = job.and_then(|job| job.stops.trials);
            task.stops.trials = None;
        }
    }
    jobs.retain(|job| {
        let mut own = tasks.iter().filter(|task| task.workload == job.workload);
        !own.any(|task| task.kind != TaskKind::Compare && task.started >= job.started)
    });
}

/// Release 0.3.0 saved no request.
fn nearest_request(task: &Task, problem: &Problem) -> Option<Request> {
    Some(match task.kind {
        TaskKind::Estimate => Request::Estimate { filler: None, trials_out: None },
        TaskKind::Compare => Request::Compare { entrants: None, optimize: false, filler: None },
        TaskKind::Mean => Request::Mean,
        TaskKind::Count => {
            let CountName { shards, .. } = CountName::parse(task.workload.as_str(), problem)?;
            Request::Count { shards, parts: None }
        }
    })
}
