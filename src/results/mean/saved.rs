//! The means in a run directory, and their results.

use super::histogram::Histogram;
use super::means::Means;
use super::shares::Shares;
use super::subject::{Kind, Subject};
use crate::Error;
use crate::engine::WorkloadName;
use crate::methods::Spec;
use crate::results::cuts;
use crate::stats::Work;
use crate::store::{MEAN_PREFIX, Store, StoredRun, WorkloadKind};
use crate::text::words::quoted;
use crate::text::{Message, Remedy, Vocabulary, message, short_hash};

/// The result of any kind of [`Mean`](crate::Mean).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MeanResult {
    /// The means of one function or several.
    Means(Means),
    /// The histogram of a function.
    Histogram(Histogram),
    /// The share of each value in each cell.
    Shares(Shares),
}

impl MeanResult {
    pub(crate) fn of(means: Means) -> Self {
        match means.kind {
            Kind::Mean => Self::Means(means),
            Kind::Histogram(_) => Self::Histogram(Histogram(means)),
            Kind::Shares => Self::Shares(Shares::of(means)),
        }
    }

    /// The run that it comes from, with its name, seeds, trials and warnings.
    pub fn means(&self) -> &Means {
        match self {
            Self::Means(means) => means,
            Self::Histogram(histogram) => histogram.means(),
            Self::Shares(shares) => shares.means(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedMean {
    /// `mean:SAMPLER:DIGEST`. The digest keeps the sums of different subjects apart.
    pub workload: WorkloadName,
    pub spec: Spec,
    pub subject: Subject,
}

impl SavedMean {
    pub(crate) fn new(spec: &Spec, subject: Subject) -> Self {
        let digest = short_hash(serde_json::json!(subject).to_string());
        let workload = format!("{MEAN_PREFIX}{}:{digest}", spec.name());
        Self { workload: workload.try_into().expect("a plain name"), spec: spec.clone(), subject }
    }

    /// It is `None` for other workloads, and for a mean that only a later release can read.
    pub fn read(run: &StoredRun, workload: &WorkloadName) -> Option<Self> {
        let WorkloadKind::Mean(Some(spec)) = run.kind(workload) else { return None };
        let subject = run.ledger.heads(workload).find_map(|(_, head)| head.subject.as_ref())?;
        Some(Self::new(spec, subject.read()?)).filter(|mean| mean.workload == *workload)
    }

    /// They are in the order of their names.
    pub fn all(run: &StoredRun) -> Vec<Self> {
        let all = run.ledger.workloads().filter_map(|name| Self::read(run, name));
        let mut all = Vec::from_iter(all);
        all.sort_by(|a, b| a.subject.name.cmp(&b.subject.name));
        all
    }

    /// Those of one name. There are several only if different ones were begun at once.
    pub fn called(name: &str, run: &StoredRun) -> impl Iterator<Item = Self> {
        Self::all(run).into_iter().filter(move |saved| saved.subject.name == name)
    }

    pub fn is_shares(&self) -> bool {
        self.subject.kind == Kind::Shares
    }

    /// The work of all its seeds.
    pub(crate) fn total(&self, run: &StoredRun) -> Work {
        run.ledger.heads(&self.workload).map(|(_, head)| &head.work).sum()
    }

    pub(crate) fn means(&self, run: &StoredRun, total: &Work, vocabulary: Vocabulary) -> Means {
        let seeds = run.ledger.heads(&self.workload).map(|(seed, _)| seed).collect();
        let cuts = cuts(run, &self.workload);
        Means { seeds, ..Means::new(&self.spec, &self.subject, total, cuts, vocabulary) }
    }

    pub fn result(&self, run: &StoredRun, vocabulary: Vocabulary) -> MeanResult {
        MeanResult::of(self.means(run, &self.total(run), vocabulary))
    }

    /// Says which call goes on with it.
    pub fn advice(&self) -> Message {
        let name = quoted(&self.subject.name);
        let (what, call) = match self.subject.kind {
            Kind::Shares => return message!("the saved shares go on with ", Remedy::Shares),
            Kind::Mean => ("mean", Remedy::Mean),
            Kind::Histogram(_) => ("histogram", Remedy::Histogram),
        };
        message!("the {what} {name} needs its function, which is not saved: go on with ", call)
    }

    /// The error for a run whose name is that of a different saved mean.
    pub(crate) fn refusal(&self, saved: &Self, store: &Store) -> Error {
        let (path, name) = (store.path().display(), quoted(&self.subject.name));
        if self.spec.method != saved.spec.method {
            let method = saved.spec.method.remedy();
            return Error::input(message!(
                "{path} holds {name} by another method: go on with ",
                method,
                ", or choose another directory"
            ));
        }
        let difference = self.subject.difference(&saved.subject);
        Error::input(message!(
            "{path} holds {name} {difference}: repeat the call that began it, or start a new one \
             beside it with another ",
            Remedy::Name
        ))
    }
}
