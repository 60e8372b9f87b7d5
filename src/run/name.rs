//! The name under which a sampler's trials, or the parts of a count, are stored.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::figure::Problem;

/// Such as `lines-v1-magic-6` or `count-v1-magic-5`. It may be that of a sampler which this release
/// does not have, so the run directory gives it no meaning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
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

/// The name under which the finished parts of an exact count are stored:
/// `count-v1-PROBLEM[-DIGEST][-of-SHARDS]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CountName {
    /// That of its parts. Release 0.2.0 saved none.
    pub digest: Option<String>,
    pub shards: u64,
}

impl CountName {
    pub fn stored(&self, problem: &Problem) -> WorkloadName {
        let digest = self.digest.as_ref().map(|digest| format!("-{digest}")).unwrap_or_default();
        let shards = if self.shards > 1 { format!("-of-{}", self.shards) } else { String::new() };
        format!("count-v1-{}{digest}{shards}", problem.key()).try_into().expect("a plain name")
    }

    pub fn parse(name: &WorkloadName, problem: &Problem) -> Option<Self> {
        let rest = name.as_str().strip_prefix("count-v1-")?.strip_prefix(&problem.key())?;
        let (digest, shards) = rest.split_once("-of-").unwrap_or((rest, "1"));
        let digest =
            digest.strip_prefix('-').filter(|digest| !digest.contains('-')).map(String::from);
        Some(Self { digest, shards: shards.parse().ok()? })
            .filter(|parsed| parsed.stored(problem) == *name)
    }
}
