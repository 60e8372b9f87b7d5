//! What a process records about itself with each save: where it runs, and how it is doing.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::process::PID_SPACE;
use super::request::{JsonText, Request, TaskKind};
use crate::engine::{MAX_SEEDS, Stops, WorkloadName};
use crate::methods::sampler::rng::fresh_seed;
use crate::text::{short_hash, words};

/// A task saves this often even if it has nothing new, to show that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(7);

/// A task's present speed is its mean over about this long, or over this many trials if that is
/// longer.
const SPEED_SECONDS: f64 = 60.0;
const SPEED_TRIALS: f64 = 100.0;

/// Milliseconds since 1970.
pub(crate) fn timestamp(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// What computed some trials.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Computer {
    /// The release of magicount.
    pub release: String,
    /// The processor's model.
    pub processor: String,
    /// The SIMD level, or the GPU.
    pub backend: String,
    /// An anonymous label of the host, or the value of `MAGICOUNT_HOST`.
    pub host: String,
}

fn chosen_host() -> Option<String> {
    std::env::var_os("MAGICOUNT_HOST").map(|name| name.to_string_lossy().into())
}

/// The machine's own secret id keeps anyone from finding the name by trying likely ones.
fn label_of_host() -> String {
    let (id, name) =
        (machine_uid::get().unwrap_or_default(), System::host_name().unwrap_or_default());
    format!("host-{}", &short_hash(format!("magicount {id} {name}"))[..8])
}

impl Computer {
    /// This machine, with no back end chosen.
    pub fn this() -> Self {
        static PROCESSOR: LazyLock<String> = LazyLock::new(|| {
            let system = System::new_with_specifics(
                RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()),
            );
            system.cpus().first().map(|cpu| cpu.brand().trim().into()).unwrap_or_default()
        });
        static LABEL: LazyLock<String> = LazyLock::new(label_of_host);
        let host = chosen_host().unwrap_or_else(|| LABEL.clone());
        Self {
            release: crate::VERSION.into(),
            processor: PROCESSOR.clone(),
            backend: String::new(),
            host,
        }
    }
}

/// One process's work in a run directory, as of one of its saves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: String,
    /// If it is a later attempt at a task, the id of the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumes: Option<String>,
    /// Its saves so far. Unlike a time, this tells which of two copies is the later.
    pub saves: u64,
    pub kind: TaskKind,
    pub computer: Arc<Computer>,
    /// The name by which a user finds its process. It is saved only while the task runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) host_name: Option<String>,
    pub pid: u32,
    /// Where that id has its meaning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pid_space: Option<String>,
    pub slurm_job: Option<String>,
    #[serde(rename = "sampler")]
    pub workload: WorkloadName,
    /// Ascending runs of seeds, each as its first and its last.
    #[serde(with = "seed_list")]
    pub seeds: Vec<RangeInclusive<u64>>,
    pub stops: Stops,
    #[serde(default = "Request::missing")]
    pub request: Request,
    /// What it has found that is in no record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<JsonText>,
    /// It is later than every task before it, whatever their clocks say.
    pub started: u64,
    /// By its own clock.
    pub saved: u64,
    /// The time that it has used, in all its attempts.
    pub seconds: f64,
    /// Those of its seeds, with the ones that they had before.
    pub trials: u64,
    pub trials_per_second: f64,
    /// The time that its seeds had had from other tasks when it began, which counts toward its stop.
    #[serde(default)]
    pub credit: f64,
    /// Those that it was asked to use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads: Option<usize>,
    /// Whether its records have every block that had begun when their save fell due.
    #[serde(default)]
    pub whole: bool,
    /// Once it has ended, whether it got to one of its stops.
    pub finished: Option<bool>,
    /// The file that it wrote this to, if that is where it was read.
    #[serde(skip)]
    pub(super) source: Option<Arc<Path>>,
}

/// Seeds as text, such as `1..8,11`, since JSON readers round large numbers.
pub(crate) mod seed_list {
    use std::ops::RangeInclusive;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::text::words;

    /// The runs in a sorted list.
    pub fn runs_of(seeds: &[u64]) -> Vec<RangeInclusive<u64>> {
        seeds.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect()
    }

    pub fn serialize<S: Serializer>(
        runs: &[RangeInclusive<u64>],
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.serialize_str(&words::runs(runs))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(
        input: D,
    ) -> Result<Vec<RangeInclusive<u64>>, D::Error> {
        let run = |text: &str| -> Result<_, D::Error> {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            Ok(first.parse().map_err(Error::custom)?..=last.parse().map_err(Error::custom)?)
        };
        let text = String::deserialize(input)?;
        let mut runs: Vec<_> = text.split_terminator(',').map(run).collect::<Result<_, _>>()?;
        runs.shrink_to_fit();
        Ok(runs)
    }
}

impl Task {
    /// The id that all the attempts at this task share.
    pub fn first_id(&self) -> &str {
        self.resumes.as_ref().unwrap_or(&self.id)
    }

    /// The trials that each of its seeds is to have, or the most parts that one of its shards has.
    pub fn goal(&self) -> Option<u64> {
        match self.request {
            Request::Count { shards, parts } => Some(parts?.div_ceil(shards.max(1))),
            _ => self.stops.trials,
        }
    }

    /// The name of its host if that is known, and else the label.
    pub fn host(&self) -> &str {
        self.host_name.as_ref().unwrap_or(&self.computer.host)
    }

    /// The copy for a file that may be published.
    pub(super) fn anonymous(&self) -> Self {
        Self { host_name: None, ..self.clone() }
    }

    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        self.seeds.iter().cloned().flatten().take(MAX_SEEDS)
    }

    pub fn seed_list(&self) -> String {
        words::runs(&self.seeds)
    }

    /// Who computed what. Of the finished tasks that agree in this, the last says all that the others do.
    pub(super) fn assignment(&self) -> impl Hash + Eq {
        (JsonText::of(&self.request), &self.computer, &self.workload, &self.seeds)
    }
}

/// Tasks by their ids.
pub(super) type Tasks = BTreeMap<String, Box<Task>>;

/// Keeps the latest copy of each task.
pub(super) fn add_tasks(tasks: &mut Tasks, more: impl IntoIterator<Item = Task>) {
    for task in more {
        if tasks.get(&task.id).is_none_or(|known| known.saves < task.saves) {
            tasks.insert(task.id.clone(), task.into());
        }
    }
}

/// What is known of a task when it starts.
pub(crate) struct TaskStart<'a> {
    pub kind: TaskKind,
    pub request: Request,
    pub stops: Stops,
    /// When this attempt began.
    pub began: Instant,
    /// The last attempt at the same task, if there was one.
    pub resumes: Option<&'a Task>,
    pub credit: f64,
    pub threads: Option<usize>,
}

/// The task of this process.
#[derive(Debug)]
pub(super) struct OwnTask {
    pub task: Task,
    began: Instant,
    earlier_seconds: f64,
    last_save: Instant,
    /// The recent trials and the time that they took, each fading as time goes by.
    recent_trials: f64,
    recent_seconds: f64,
}

/// The job's number, and in an array the task's too, as Slurm's commands take them.
pub(super) fn slurm_job() -> Option<String> {
    let setting = |name| std::env::var(name).ok();
    let in_array = setting("SLURM_ARRAY_JOB_ID").zip(setting("SLURM_ARRAY_TASK_ID"));
    in_array.map(|(job, task)| format!("{job}_{task}")).or_else(|| setting("SLURM_JOB_ID"))
}

impl OwnTask {
    pub fn new(start: TaskStart<'_>, workload: &WorkloadName, started: u64) -> Self {
        let TaskStart { kind, request, stops, began, resumes, credit, threads } = start;
        let task = Task {
            id: format!("{:016x}", fresh_seed()),
            resumes: resumes.map(|earlier| earlier.first_id().into()),
            saves: resumes.map_or(0, |earlier| earlier.saves),
            kind,
            computer: Computer::this().into(),
            host_name: System::host_name().filter(|_| chosen_host().is_none()),
            pid_space: PID_SPACE.clone(),
            source: None,
            pid: std::process::id(),
            slurm_job: slurm_job(),
            workload: workload.clone(),
            seeds: Vec::new(),
            stops,
            request,
            result: None,
            started: resumes.map_or(started, |earlier| earlier.started),
            saved: 0,
            seconds: 0.0,
            credit,
            threads,
            trials: 0,
            trials_per_second: 0.0,
            whole: true,
            finished: None,
        };
        Self {
            task,
            began,
            earlier_seconds: resumes.map_or(0.0, |earlier| earlier.seconds),
            last_save: Instant::now(),
            recent_trials: 0.0,
            recent_seconds: 0.0,
        }
    }

    /// Turns to these sorted seeds of a workload, which have this many trials so far.
    pub fn work_on(&mut self, workload: &WorkloadName, seeds: &[u64], trials: u64) {
        self.task.workload = workload.clone();
        self.task.seeds = seed_list::runs_of(seeds);
        self.task.trials = trials;
        (self.recent_trials, self.recent_seconds) = (0.0, 0.0);
    }

    pub fn is_due(&self) -> bool {
        self.last_save.elapsed() >= HEARTBEAT
    }

    /// Brings the record up to date for a save.
    pub fn update(&mut self, trials: u64) {
        let seconds =
            std::mem::replace(&mut self.last_save, Instant::now()).elapsed().as_secs_f64();
        let task = &mut self.task;
        let has_few = self.recent_trials < SPEED_TRIALS;
        let kept = if has_few { 1.0 } else { SPEED_SECONDS / (SPEED_SECONDS + seconds) };
        self.recent_trials = self.recent_trials * kept + trials.saturating_sub(task.trials) as f64;
        self.recent_seconds = self.recent_seconds * kept + seconds;
        task.trials_per_second = self.recent_trials / self.recent_seconds.max(1e-9);
        task.saves = task.saves.saturating_add(1);
        task.saved = timestamp(SystemTime::now());
        task.seconds = self.earlier_seconds + self.began.elapsed().as_secs_f64();
        task.trials = trials;
    }
}
