//! What a task was asked to do, as plain data that it saves. The task's record has the rest: the
//! problem, the workload, the seeds and the stops.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored;
use crate::figure::Problem;
use crate::methods::{CountName, Filler, Method, Origin};
use crate::store::{Ledger, Task, TaskKind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum Request {
    Estimate {
        filler: Filler,
        /// Only the file's own name, since a run directory may be published.
        trials_out: Option<String>,
    },
    Count {
        shards: u64,
    },
    Compare {
        /// With none, and without `optimize`, it is a survey.
        entrants: Vec<Entrant>,
        optimize: bool,
        filler: Filler,
    },
    /// Its records say what it measures.
    Mean,
}

impl Request {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Estimate { .. } => TaskKind::Estimate,
            Self::Count { .. } => TaskKind::Count,
            Self::Compare { .. } => TaskKind::Compare,
            Self::Mean => TaskKind::Mean,
        }
    }

    /// A task's request, unless it is one of a later release.
    pub fn of(task: &Task, problem: &Problem, ledger: &Ledger) -> Option<Self> {
        match &task.request {
            Some(_) => Self::saved_in(task),
            None => Self::of_0_3_0(task, problem, ledger),
        }
    }

    pub fn saved_in(task: &Task) -> Option<Self> {
        task.request.as_ref()?.read()
    }

    /// Release 0.3.0 saved no request, so this is the nearest that its records allow.
    fn of_0_3_0(task: &Task, problem: &Problem, ledger: &Ledger) -> Option<Self> {
        let filler = Filler::default();
        Some(match task.kind {
            TaskKind::Estimate => Self::Estimate { filler, trials_out: None },
            TaskKind::Mean => Self::Mean,
            TaskKind::Count => {
                Self::Count { shards: CountName::parse(&task.workload, problem)?.shards }
            }
            TaskKind::Compare => {
                let methods = stored::samplers(ledger, problem)
                    .filter_map(|name| Origin::of(name, problem).method());
                let entrants = methods.filter(|method| method.can_be_compared()).map(Entrant);
                Self::Compare { entrants: entrants.collect(), optimize: false, filler }
            }
        })
    }

    pub fn filler(&self) -> Option<Filler> {
        match self {
            Self::Estimate { filler, .. } | Self::Compare { filler, .. } => Some(*filler),
            Self::Count { .. } | Self::Mean => None,
        }
    }

    /// The name of its file of hits. A folder that a stranger's directory gives is dropped.
    pub fn hit_file(&self) -> Option<&Path> {
        let Self::Estimate { trials_out: Some(name), .. } = self else { return None };
        let is_plain = !name.contains(char::is_control);
        Path::new(name).file_name().filter(|_| is_plain).map(Path::new)
    }
}

/// A method of a comparison, which is saved as its label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Entrant(pub Method);

impl From<Entrant> for String {
    fn from(Entrant(method): Entrant) -> Self {
        method.label()
    }
}

impl TryFrom<String> for Entrant {
    type Error = String;

    fn try_from(label: String) -> Result<Self, String> {
        Method::from_label(&label).map(Self)
    }
}
