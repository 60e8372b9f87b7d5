//! Messages whose remedies each front end words in its own way.
//!
//! The library finds the cause of a problem, but only the front end knows whether the remedy is a
//! method, a flag or a keyword. So a [`Message`] keeps each [`Remedy`] apart from its text, and is
//! worded once, as it leaves the library. Text is never searched, so a user's own is never changed.

use std::fmt;
use std::ops::Add;

use super::words::capitalised;

/// An operation or a setting that a message tells the user to use. It prints as the library's own
/// name for it, such as `` `Job::precision` ``.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Making an estimate.
    Estimate,
    /// Making an estimate of a named order and class.
    EstimateProblem,
    /// Making an estimate by a named method.
    EstimateWithMethod,
    /// Continuing a saved estimate.
    ResumeEstimate,
    /// Continuing the estimate in the directory whose name follows.
    ResumeIn,
    /// Choosing the schedule of random cells that follows.
    Schedule,
    /// Saying which column of a file holds the seeds.
    SeedColumn,
    /// Continuing a saved count.
    ResumeCount,
    /// Reporting on saved runs.
    Report,
    /// Listing the seeds of a saved run.
    ListSeeds,
    /// Computing a saved run again.
    Replay,
    /// Running the self-test.
    SelfTest,
    /// Choosing the method with this name, such as `lines`.
    Method(&'static str),
    /// Saving in a run directory.
    Directory,
    /// Stopping an estimate by time.
    EstimateTime,
    /// Stopping a count by time.
    CountTime,
    /// Counting one shard.
    Shard,
    /// Stopping by the number of trials.
    Trials,
    /// Stopping by precision.
    Precision,
    /// Setting the number of threads.
    Threads,
    /// Letting the program choose the SIMD level.
    AutoSimd,
    /// Running on the CPU.
    Cpu,
    /// Choosing a GPU.
    Adapter,
    /// Giving the order of the squares in a text.
    LayoutOrder,
    /// Giving the number of labels before each row of a text.
    LayoutLabels,
    /// Saying that the squares in a text stand side by side.
    LayoutSideBySide,
    /// Seeing how saved runs are going.
    Status,
    /// Continuing a task in the directory whose name follows.
    TaskIn,
    /// Choosing the saved task whose id follows.
    Task,
    /// Writing the hits to the file whose name follows.
    TrialsOut,
    /// Continuing saved shares.
    Shares,
    /// Continuing the saved mean of a function.
    Mean,
    /// Continuing a saved histogram.
    Histogram,
    /// Choosing a sampler, by its problem, method and schedule.
    Sampler,
    /// Giving a figure file.
    Figure,
    /// Naming a saved mean.
    Name,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = match self {
            Self::Method(name) => return write!(f, "`Method::{}`", capitalised(name)),
            Self::SelfTest => return f.write_str("the self-test"),
            Self::SeedColumn => return f.write_str("the seed column"),
            Self::Estimate => "Job",
            Self::EstimateProblem => "Job::new",
            Self::Figure => "Problem::from_figure_file",
            Self::EstimateWithMethod | Self::Sampler => "Job::method",
            Self::ResumeEstimate | Self::ResumeIn => "Job::resume",
            Self::Schedule => "Method::Cells",
            Self::ResumeCount => "Count::resume",
            Self::Report => "Report",
            Self::ListSeeds => "SamplerFindings::seeds",
            Self::Replay => "Replay",
            Self::Directory => "Job::directory",
            Self::EstimateTime => "Job::time",
            Self::CountTime => "Count::time",
            Self::Shard => "Count::shard",
            Self::Trials => "Job::trials",
            Self::Precision => "Job::precision",
            Self::Threads => "Job::threads",
            Self::AutoSimd => "Simd::Auto",
            Self::Cpu => "Device::Cpu",
            Self::Status => "Status",
            Self::TaskIn => "SavedTask::read",
            Self::Task => return f.write_str("with the id"),
            Self::TrialsOut => "Job::trials_out",
            Self::Shares => "Mean::shares",
            Self::Mean => "Mean::run",
            Self::Histogram => "Mean::histogram",
            Self::Name => "Mean::name",
            Self::Adapter => "Job::adapter",
            Self::LayoutOrder => "Layout::order",
            Self::LayoutLabels => "Layout::labels",
            Self::LayoutSideBySide => "Layout::side_by_side",
        };
        write!(f, "`{item}`")
    }
}

/// A front end's words for the remedies in errors and warnings. The default names the library's
/// items.
///
/// ```
/// use magicount::{Class, Job, Remedy, Vocabulary};
///
/// let keywords = Vocabulary::new(|remedy| match remedy {
///     Remedy::Method(name) => format!("method=\"{name}\""),
///     other => other.to_string(),
/// });
/// let job = Job::new(31, Class::Magic).method(magicount::Method::Lines).vocabulary(keywords);
/// assert!(job.run().unwrap_err().to_string().ends_with("estimate with method=\"series\""));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(fn(Remedy) -> String);

impl Vocabulary {
    /// The vocabulary in which this function words each remedy.
    pub const fn new(words_for: fn(Remedy) -> String) -> Self {
        Self(words_for)
    }
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self(|remedy| remedy.to_string())
    }
}

/// The text of an [`Error`](crate::Error), with its remedies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Remedy(Remedy),
}

impl Message {
    pub(crate) fn worded(&self, Vocabulary(words_for): Vocabulary) -> String {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Remedy(remedy) => words_for(*remedy),
        });
        pieces.collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Vocabulary::default()))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Remedy> for Message {
    fn from(remedy: Remedy) -> Self {
        Self(vec![Piece::Remedy(remedy)])
    }
}

impl Add for Message {
    type Output = Self;

    fn add(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

/// Joins format strings, strings, remedies and other messages into one [`Message`]:
/// `message!("{name} needs a processor: use ", Remedy::Cpu)`.
macro_rules! message {
    () => { $crate::text::Message::default() };
    ($text:literal $(, $($rest:tt)*)?) => { message!(format!($text) $(, $($rest)*)?) };
    ($piece:expr $(, $($rest:tt)*)?) => {
        $crate::text::Message::from($piece) + message!($($($rest)*)?)
    };
}
pub(crate) use message;
