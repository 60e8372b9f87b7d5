//! What a task was asked to do, besides its workload, its seeds and its stops.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::{Stops, WorkloadName};
use crate::methods::{Filler, Method};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TaskKind {
    Estimate,
    Count,
    Compare,
    Mean,
}

/// What was once asked for.
pub(crate) struct Asked<'a> {
    pub workload: &'a WorkloadName,
    pub stops: Stops,
    pub request: Request,
}

/// What is not known is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Request {
    Estimate {
        filler: Option<Filler>,
        /// Only the file's own name, since a run directory may be published.
        trials_out: Option<String>,
    },
    Count {
        shards: u64,
        /// Of all the shards. A count that its equations settle has none.
        parts: Option<u64>,
    },
    Compare {
        /// An empty list, without `optimize`, is a survey.
        entrants: Option<Vec<Entrant>>,
        optimize: bool,
        filler: Option<Filler>,
    },
    /// Its records say what it measures.
    Mean,
    /// That of a later release.
    #[serde(untagged)]
    Unknown(JsonText),
}

impl Request {
    pub(super) fn missing() -> Self {
        Self::Unknown(JsonText::of(&()))
    }

    pub fn filler(&self) -> Option<Filler> {
        match self {
            Self::Estimate { filler, .. } | Self::Compare { filler, .. } => *filler,
            Self::Count { .. } | Self::Mean | Self::Unknown(_) => None,
        }
    }

    pub fn shards(&self) -> Option<u64> {
        if let Self::Count { shards, .. } = self { Some(*shards) } else { None }
    }

    /// The entrants of a comparison, and whether it searches for more.
    pub fn entrants(&self) -> (Vec<Method>, bool) {
        let Self::Compare { entrants, optimize, .. } = self else { return <_>::default() };
        (entrants.iter().flatten().map(|entrant| entrant.0).collect(), *optimize)
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Compare { .. })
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
pub(crate) struct Entrant(pub Method);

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

/// JSON that means nothing to the store. It is kept as text, which takes the least memory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub(crate) struct JsonText(Box<str>);

impl JsonText {
    pub fn of(data: &impl Serialize) -> Self {
        serde_json::json!(data).into()
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.0).ok()
    }
}

impl From<Value> for JsonText {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl From<JsonText> for Value {
    fn from(text: JsonText) -> Self {
        text.read().unwrap_or_default()
    }
}
