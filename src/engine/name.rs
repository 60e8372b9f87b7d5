//! The name under which a sampler's trials, or the parts of a count, are stored.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Such as `lines-v1-magic-6` or `count-v1-magic-5`. It may be that of a sampler which this release
/// does not have, so the run directory gives it no meaning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct WorkloadName(Arc<str>);

impl WorkloadName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for WorkloadName {
    type Error = &'static str;

    /// Only plain names are read, so they are safe in CSV, SVG and a terminal.
    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:".contains(&byte));
        if is_plain { Ok(Self(name.into())) } else { Err("a sampler's name is not plain text") }
    }
}

impl From<WorkloadName> for String {
    fn from(name: WorkloadName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for WorkloadName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
