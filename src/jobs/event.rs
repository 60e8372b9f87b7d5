//! What a running operation tells its caller.

use std::time::Duration;

use crate::stats::Summary;
use crate::text::{Message, Vocabulary};

/// News from a running job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know now, not at the end.
    Warning(&'a str),
    /// Something that the user must be told even where notes are not shown.
    Notice(&'a str),
    /// Something that is worth saying and is no cause for concern.
    Note(&'a str),
    /// The state of the run, some twenty times a second.
    #[non_exhaustive]
    Progress {
        /// The estimate so far.
        summary: &'a Summary,
        /// What its trials are, such as `part`, in a job whose progress is their number and not the estimate.
        unit: Option<&'static str>,
        /// The time since the job began.
        elapsed: Duration,
        /// The expected time to the first stop, once that can be told.
        remaining: Option<Duration>,
    },
    /// What is going on while there is no estimate to show, several times a second.
    #[non_exhaustive]
    Activity {
        /// A few words, such as `measuring 2..15`.
        task: &'a str,
        /// The time since the job began.
        elapsed: Duration,
        /// The expected time to the end of the job, if that can be told.
        remaining: Option<Duration>,
    },
}

/// A caller's callback, with the vocabulary in which it wants its messages.
pub(super) struct Observer<'a> {
    callback: &'a mut dyn FnMut(Event<'_>),
    pub vocabulary: Vocabulary,
    /// The warnings so far.
    pub warnings: Vec<String>,
}

impl<'a> Observer<'a> {
    pub fn new(callback: &'a mut dyn FnMut(Event<'_>), vocabulary: Vocabulary) -> Self {
        Self { callback, vocabulary, warnings: Vec::new() }
    }

    /// Gives a warning, unless it has been given already.
    pub fn warn(&mut self, warning: impl Into<Message>) {
        let warning = warning.into().worded(self.vocabulary);
        if !self.warnings.contains(&warning) {
            (self.callback)(Event::Warning(&warning));
            self.warnings.push(warning);
        }
    }

    pub fn notice(&mut self, notice: impl Into<Message>) {
        (self.callback)(Event::Notice(&notice.into().worded(self.vocabulary)));
    }

    pub fn note(&mut self, note: impl Into<Message>) {
        (self.callback)(Event::Note(&note.into().worded(self.vocabulary)));
    }

    pub fn activity(&mut self, task: &str, elapsed: Duration, remaining: Option<Duration>) {
        (self.callback)(Event::Activity { task, elapsed, remaining });
    }

    pub fn progress(
        &mut self,
        summary: &Summary,
        unit: Option<&'static str>,
        elapsed: Duration,
        remaining: Option<Duration>,
    ) {
        (self.callback)(Event::Progress { summary, unit, elapsed, remaining });
    }
}
