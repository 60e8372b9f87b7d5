//! What a running operation tells its caller.

use std::time::Duration;

use crate::stats::Summary;

/// News from a running job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know now, not at the end.
    Warning(&'a str),
    /// Something that is worth saying and is no cause for concern.
    Note(&'a str),
    /// The state of the run, some twenty times a second.
    #[non_exhaustive]
    Progress {
        /// The estimate so far.
        summary: &'a Summary,
        /// The time since the job began.
        elapsed: Duration,
        /// The expected time to the first stop, once that can be told.
        remaining: Option<Duration>,
    },
}
