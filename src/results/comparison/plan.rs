//! What a comparison has decided and timed. Its task saves this, so that it can be resumed, and
//! shown again with the same figures.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::engine::WorkloadName;
use crate::figure::Problem;
use crate::methods::cells::predict::{self, Probes, Times};
use crate::methods::sampler::Device;
use crate::methods::{CellSchedule, Filler, Method, Spec};
use crate::stats::student_95;
use crate::store::{Computer, Entrant, StoredRun, Task, TaskKind, seed_list};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ComparisonPlan {
    pub is_survey: bool,
    pub rows: Vec<PlannedRow>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PlannedRow {
    pub entrant: Entrant,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prediction: Option<Prediction>,
    /// It has none if it is only predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measurement: Option<Measurement>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub sampler: WorkloadName,
    #[serde(with = "seed_list")]
    pub seeds: Vec<RangeInclusive<u64>>,
    pub backend: Option<String>,
    /// The trials that this comparison has timed, with its filler and on its processor. The saved
    /// trials may have been run in any way, so they give only the variance.
    pub trials: u64,
    pub cpu_seconds: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Prediction {
    pub seconds_per_trial: f64,
    pub variance: Option<PredictedVariance>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct PredictedVariance {
    pub absolute: f64,
    /// Over the squared mean.
    pub relative: f64,
    /// Half the width of the 95% interval of its logarithm.
    pub log_margin: f64,
}

impl Prediction {
    pub fn new(schedule: CellSchedule, times: &Times, probes: &[Probes]) -> Self {
        let variance = predict::variance(probes, schedule).map(|predicted| PredictedVariance {
            absolute: predicted.variance,
            relative: predicted.relative,
            log_margin: student_95(probes.len() as f64 - 1.0) * predicted.log_error,
        });
        Self { seconds_per_trial: times.seconds_per_trial(schedule), variance }
    }

    pub fn cost(self) -> Option<f64> {
        Some(self.variance?.relative * self.seconds_per_trial)
    }
}

impl PlannedRow {
    pub fn new(method: Method) -> Self {
        Self { entrant: Entrant(method), prediction: None, measurement: None }
    }

    pub fn method(&self) -> Method {
        self.entrant.0
    }
}

impl Measurement {
    /// The time in which each of its seeds would get so many trials, once some are timed.
    pub fn cpu_seconds_for(&self, trials: u64) -> Option<f64> {
        let seeds: f64 = self.seeds.iter().map(|run| (run.end() - run.start()) as f64 + 1.0).sum();
        (self.trials > 0).then(|| seeds * trials as f64 * self.cpu_seconds / self.trials as f64)
    }

    pub fn spec(&self) -> Option<Spec> {
        Spec::parse(self.sampler.as_str(), &Problem::MAGIC_6)
    }
}

/// What the time of a trial depends on, as far as it is known.
#[derive(Clone, Default)]
pub(crate) struct Conditions {
    pub filler: Option<Filler>,
    pub processor: Option<String>,
    /// That of Trump's method, since each version has its own fillers.
    pub version: Option<u32>,
}

fn version_of_cells(spec: &Spec) -> Option<u32> {
    spec.method.schedule().map(|_| spec.version)
}

impl Conditions {
    /// Those of this process.
    pub fn now(filler: Filler) -> Self {
        let cells =
            Spec::new(Problem::MAGIC_6, Method::Cells(CellSchedule::default()), Device::Cpu);
        let processor = Some(Computer::this().processor);
        Self { filler: Some(filler), processor, version: Some(cells.version) }
    }

    pub fn of(task: &Task, run: &StoredRun) -> Self {
        let plan = ComparisonPlan::of(task).unwrap_or_default();
        let specs = plan.specs().chain(run.spec(&task.workload).cloned());
        let (filler, version) =
            (task.request.filler(), specs.filter_map(|spec| version_of_cells(&spec)).max());
        Self { filler, processor: Some(task.computer.processor.clone()), version }
    }

    /// Whether a method is known to have another speed under the other conditions.
    pub fn differ_for(&self, method: Method, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let has_filler = method.schedule().is_some();
        differ(&self.processor, &other.processor)
            || has_filler
                && (differ(&self.filler, &other.filler) || differ(&self.version, &other.version))
    }

    /// Whether the CPU time in a sampler's records is that of these conditions alone.
    pub fn hold_for(&self, spec: &Spec, run: &StoredRun) -> bool {
        let name = spec.name();
        let has_run = |task: &&Task| {
            let plan = ComparisonPlan::of(task).unwrap_or_default();
            task.workload == name || plan.samplers().any(|sampler| *sampler == name)
        };
        let tasks =
            run.tasks.values().map(Box::as_ref).filter(has_run).map(|task| Self::of(task, run));
        let tasks = Vec::from_iter(
            tasks.chain([Self { version: version_of_cells(spec), ..Self::default() }]),
        );
        let all_agree_with =
            |one: &Self| !tasks.iter().any(|other| one.differ_for(spec.method, other));
        all_agree_with(self) && tasks.first().is_none_or(all_agree_with)
    }
}

impl ComparisonPlan {
    pub fn of(task: &Task) -> Option<Self> {
        task.result.as_ref().filter(|_| task.kind == TaskKind::Compare)?.read()
    }

    /// Those that it measures.
    pub fn samplers(&self) -> impl Iterator<Item = &WorkloadName> {
        self.rows.iter().flat_map(|planned| &planned.measurement).map(|each| &each.sampler)
    }

    pub fn specs(&self) -> impl Iterator<Item = Spec> {
        self.rows.iter().flat_map(|planned| &planned.measurement).filter_map(Measurement::spec)
    }

    /// Forgets the times that were taken under other conditions than those `now`.
    pub fn under(mut self, then: &Conditions, now: &Conditions) -> Self {
        for planned in self.rows.iter_mut().filter(|planned| then.differ_for(planned.method(), now))
        {
            if let Some(measurement) = &mut planned.measurement {
                (measurement.trials, measurement.cpu_seconds) = (0, 0.0);
            }
        }
        self
    }

    pub fn row(&self, method: Method) -> Option<&PlannedRow> {
        self.rows.iter().find(|planned| planned.method() == method)
    }
}
