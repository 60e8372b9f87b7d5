//! Every warning that an operation can give, and its words.

use std::ops::RangeInclusive;
use std::path::Path;

use num_bigint::BigUint;

use crate::methods::{CellSchedule, Method};
use crate::run::WorkloadName;
use crate::stats::Doubt;
use crate::text::words::{counted, first_runs, grouped, rough_duration, shell_word};
use crate::text::{Message, Remedy, message};

/// Something that the user should know, and that does not stop the work.
pub(super) enum Warning<'a> {
    /// A sampler's error bar is not reliable.
    Doubt {
        doubt: Doubt,
        /// The random cells, if it is Trump's method.
        schedule: Option<CellSchedule>,
        /// Whether the run stops by precision already, and needs no advice to do so.
        has_precision: bool,
        /// The CPU time for the hits that it needs, at its rate so far or at one hit in its time.
        seconds_for_hits: f64,
    },
    /// Of `all` means so many are not reliable, the first of them for this reason.
    DoubtedMeans {
        doubt: Doubt,
        doubted: usize,
        all: usize,
    },
    /// The count is reliable, but so many bins of a histogram are too rare for that.
    DoubtedBins {
        doubted: usize,
        all: usize,
    },
    ConditionNotMet {
        is_proven: bool,
    },
    /// The only stop is a precision, and a mean may be 0.
    NearZero,
    /// A sampler is no part of the pooled estimate, for the reason in another warning.
    LeftOut {
        sampler: &'a WorkloadName,
        reason: &'a Warning<'a>,
    },
    /// Version 1 of the search was run on a figure.
    StarvedBranches,
    /// The seeds scatter this many times as widely as they should.
    SeedsScatter {
        sampler: &'a WorkloadName,
        ratio: f64,
    },
    SamplersDisagree {
        ratio: f64,
    },
    /// A run of only some seeds has left these others short of their trials.
    UnfinishedSeeds {
        seeds: &'a [u64],
        trials: u64,
    },
    UnfinishedCount {
        parts_done: u64,
        parts: u64,
        /// The runs of shards that have parts left, if it is in shards, and the number of all.
        shards: &'a [RangeInclusive<u64>],
        of: u64,
    },
    CountLeftOut {
        count: &'a WorkloadName,
        kept: &'a WorkloadName,
    },
    CountsDisagree {
        counts: [&'a WorkloadName; 2],
    },
    /// A finished count is not the published exact one.
    WrongCount {
        found: &'a BigUint,
        published: &'a str,
        source: &'a str,
    },
    SlowCount {
        prediction: &'a str,
    },
    /// A figure's `symmetries` does not divide the order of its group.
    WrongSymmetries {
        claimed: &'a BigUint,
        found: &'a BigUint,
    },
    /// A stop came before the first trial could begin.
    SetUpUnfinished,
    /// A new file of hits is begun in the middle of a saved run.
    EarlierHits {
        path: &'a Path,
    },
    /// A task that wrote a file of hits is resumed without it.
    HitsNotWritten {
        name: &'a Path,
    },
    /// The reader of a pipe had not taken all its hits when the run stopped.
    HitsNotRead {
        path: &'a Path,
    },
    /// A long run has no run directory.
    NotSaved,
    AddedSampler {
        sampler: &'a WorkloadName,
        others: &'a [&'a str],
        directory: &'a Path,
        /// The method that was run before, if it is another.
        earlier: Option<Method>,
    },
    /// Files with this many trials left the directory during the run.
    FilesMoved {
        directory: &'a Path,
        trials: u64,
    },
    UnreadTasks {
        directory: &'a Path,
        tasks: usize,
    },
    OtherProblems {
        directory: &'a Path,
        problems: &'a str,
    },
}

impl From<Warning<'_>> for Message {
    fn from(warning: Warning<'_>) -> Self {
        warning.message()
    }
}

impl Warning<'_> {
    pub fn message(&self) -> Message {
        match *self {
            Self::Doubt { doubt, schedule, has_precision, seconds_for_hits } => {
                explain(doubt)
                    + further_remedy(doubt, schedule, has_precision)
                    + outlook(doubt, seconds_for_hits)
            }
            Self::DoubtedMeans { doubt, doubted, all } if doubted == all => explain(doubt),
            Self::DoubtedMeans { doubt, doubted, all } => {
                message!("for {doubted} of the {all} means ", explain(doubt))
            }
            Self::DoubtedBins { doubted, all } => message!(
                "{doubted} of the {all} bins have no reliable error bar, because too few trials met \
                 them or missed them: run longer, or use other bins"
            ),
            Self::ConditionNotMet { is_proven: true } => {
                message!("there is no mean, since no solution meets the condition")
            }
            Self::ConditionNotMet { is_proven: false } => message!(
                "there is no mean: no solution has met the condition so far; if some do, run longer"
            ),
            Self::NearZero => message!(
                "a mean is so near 0 that its relative error may never be small, and this run has no \
                 other stop: add ",
                Remedy::EstimateTime
            ),
            Self::LeftOut { sampler, reason } => {
                message!("{sampler} is left out of the estimate, because ", reason.message())
            }
            Self::StarvedBranches => message!(
                "search-v1 can miss many of a figure's solutions where the values are skewed, and \
                 its error bar does not show that: ",
                Remedy::ResumeEstimate,
                " replaces its trials with sound ones"
            ),
            Self::SeedsScatter { sampler, ratio } => message!(
                "the seeds of {sampler} scatter {ratio:.1} times as widely as their error bars \
                 predict: check them with ",
                Remedy::Replay
            ),
            Self::SamplersDisagree { ratio } => message!(
                "the samplers disagree, by {ratio:.1} times what their error bars predict: run ",
                Remedy::SelfTest,
                " and ",
                Remedy::Replay
            ),
            Self::UnfinishedSeeds { seeds, trials } => {
                const SHOWN: usize = 8;
                let count = counted(seeds.len(), "earlier seed");
                let trials = grouped(trials);
                let list = Vec::from_iter(seeds.iter().take(SHOWN).map(u64::to_string)).join(", ");
                let more = if seeds.len() > SHOWN { ", …" } else { "" };
                message!(
                    "{count} of fewer than {trials} trials did not run: {list}{more}. ",
                    Remedy::ResumeEstimate,
                    " with no seeds finishes them"
                )
            }
            Self::UnfinishedCount { parts_done, parts, shards, of } => {
                let (parts_done, parts) = (grouped(parts_done), grouped(parts));
                let remedy = match shards {
                    [] => message!(Remedy::ResumeCount, " continues it"),
                    _ => message!(
                        "these of its {of} shards are missing or unfinished: ",
                        first_runs(shards),
                        ". Count each with ",
                        Remedy::Shard
                    ),
                };
                message!("an exact count has finished {parts_done} of its {parts} parts: ", remedy)
            }
            Self::CountLeftOut { count, kept } => message!(
                "{count} is left out, because it was cut into other parts or shards than {kept}, which has come further"
            ),
            Self::CountsDisagree { counts: [one, other] } => message!(
                "the finished counts {one} and {other} have different totals: run ",
                Remedy::Replay,
                " on each, and move the wrong one away"
            ),
            Self::WrongCount { found, published, source } => message!(
                "the count gave {found}, but the published exact count is {published} ({source}), so a \
                 machine may be faulty: run ",
                Remedy::SelfTest,
                " there, and ",
                Remedy::Replay,
                " on another"
            ),
            Self::SlowCount { prediction } => {
                message!("{prediction}: ", Remedy::Estimate, " gives an estimate in seconds")
            }
            Self::WrongSymmetries { claimed, found } => message!(
                "`symmetries = {claimed}` does not divide {found}, the number of symmetries that keep \
                 the figure's lines and given cells, so the result may not count anything: check it"
            ),
            Self::SetUpUnfinished => message!(
                "it was stopped while it was still setting up, which takes long for a large figure \
                 with many lines, and starts afresh each time"
            ),
            Self::EarlierHits { path } => {
                let path = path.display();
                message!(
                    "{path} will lack the hits that were saved before: ",
                    Remedy::Replay,
                    " can write them all"
                )
            }
            Self::HitsNotWritten { name } => {
                let name = name.display();
                message!(
                    "this task wrote its hits to {name}, which will lack the rest: name it with ",
                    Remedy::TrialsOut
                )
            }
            Self::HitsNotRead { path } => {
                let path = path.display();
                message!(
                    "the last hits were not read from {path} in time: ",
                    Remedy::Replay,
                    " can write those of a saved run"
                )
            }
            Self::NotSaved => message!(
                "nothing is being saved, and this is a long run: add ",
                Remedy::Directory,
                " to be able to resume it"
            ),
            Self::AddedSampler { sampler, others, directory, earlier } => message!(
                "this run adds the sampler {sampler} to a directory that already has ",
                others.join(", "),
                earlier.map(|method| how_to_continue(directory, method)).unwrap_or_default()
            ),
            Self::FilesMoved { directory, trials } => {
                let directory = directory.display();
                let trials = counted(trials as usize, "trial");
                message!(
                    "files were moved out of {directory} during the run, so the figures leave out \
                     their {trials}; this run's own seeds are saved whole"
                )
            }
            Self::UnreadTasks { directory, tasks } => {
                let directory = directory.display();
                let tasks = counted(tasks, "other task");
                message!(
                    "the figures leave out the work of {tasks} in {directory}, which has too many \
                     files for every task to read: ",
                    Remedy::Report,
                    " reads them all"
                )
            }
            Self::OtherProblems { directory, problems } => {
                let directory = directory.display();
                message!(
                    "{directory} also holds a run on {problems}: ",
                    Remedy::Report,
                    " shows each apart"
                )
            }
        }
    }
}

/// The setting that chooses a method, with its schedule if it has one.
fn method_choice(method: Method) -> Message {
    match method.schedule() {
        Some(schedule) => message!(Remedy::Schedule, " {schedule}"),
        None => Remedy::Method(method.name()).into(),
    }
}

fn how_to_continue(directory: &Path, method: Method) -> Message {
    let name = method.name();
    let directory = shell_word(directory);
    message!(
        ". To continue {name} instead, use: ",
        Remedy::ResumeIn,
        " {directory} ",
        method_choice(method)
    )
}

fn explain(doubt: Doubt) -> Message {
    const BAR: &str = "the error bar is not reliable:";
    match doubt {
        Doubt::Newer => message!(
            "it was run by a newer release, and this one cannot judge its trials; they are kept as \
             they are, so install a newer magicount to use them"
        ),
        Doubt::NoTrials => message!(
            "there is no estimate: no trial finished, and an unfinished one cannot be counted; \
             allow more time"
        ),
        Doubt::NothingSaved => message!(
            "nothing is saved yet: a running task saves its finished trials every four seconds"
        ),
        Doubt::NoHits => message!(
            "there is no estimate: no trial found a solution, which means unknown, not zero; run longer"
        ),
        Doubt::FewHits { hits, needed } => {
            let factor = (needed as f64 / hits as f64).ceil();
            message!(
                "{BAR} it rests on {hits} of the {needed} hits that it needs; run about {factor:.0} \
                 times as long"
            )
        }
        Doubt::Unsupported(caveat) => message!("{BAR} {caveat}"),
        Doubt::NoVariance => message!(
            "{BAR} every trial gave the same value, which may or may not be the count; an \
             exact count would settle it"
        ),
        Doubt::FewEffectiveTrials { effective, needed } => message!(
            "{BAR} the effective sample size is {effective:.0} and needs to be {needed:.0}; run longer"
        ),
        Doubt::HeavyTail { dominant_trials } => message!(
            "{BAR} about {dominant_trials:.0} large trials carry the variance; run several times as long"
        ),
        Doubt::ConstantFunction => message!(
            "there is no error bar: every trial gave the same mean, so any solutions that differ are \
             too rare to have been met; if there are some, run longer"
        ),
        Doubt::RareProperty { dominant_trials, needed } => message!(
            "{BAR} about {dominant_trials:.0} trials carry the variance where {needed:.0} are needed, as \
             happens when few solutions have a property, or few lack it; run longer"
        ),
        Doubt::Cuts { cuts, bias } => message!(
            "{BAR} {cuts} tasks were cut off in mid-run, and the slow trials that they left out tend to \
             have large values, so the estimate may be low by up to {bias:.1} standard errors; run them \
             longer, or let them finish"
        ),
        Doubt::Abandoned { share } => {
            let percent = share * 100.0;
            message!(
                "{BAR} {percent:.0}% of the work was cut off unfinished, and slow trials tend to \
                 have large values; run longer, or stop by ",
                Remedy::Trials
            )
        }
    }
}

/// What else would settle a doubt, apart from a longer run.
fn further_remedy(doubt: Doubt, schedule: Option<CellSchedule>, has_precision: bool) -> Message {
    let usual = CellSchedule::default();
    match doubt {
        Doubt::NoTrials | Doubt::NoHits if schedule.is_some_and(|schedule| schedule != usual) => {
            message!(", or choose a schedule whose trials finish and hit, such as {usual}")
        }
        Doubt::FewHits { .. } | Doubt::FewEffectiveTrials { .. } | Doubt::HeavyTail { .. }
            if !has_precision =>
        {
            message!(", or use ", Remedy::Precision)
        }
        _ => message!(),
    }
}

/// The time that a run which is short of hits can expect to need, where that is long.
fn outlook(doubt: Doubt, seconds: f64) -> Message {
    const NOTABLE_SECONDS: f64 = 60.0;
    let time = rough_duration(seconds);
    match doubt {
        _ if seconds < NOTABLE_SECONDS => message!(),
        Doubt::FewHits { .. } => message!(". Expect to need about {time} of CPU time in all"),
        Doubt::NoTrials | Doubt::NoHits => message!(
            ". Expect to need more than {time} of CPU time in all, and it may be out of reach"
        ),
        _ => message!(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_is_far_from_its_hits_says_what_time_to_expect() {
        let said = |doubt, seconds| outlook(doubt, seconds).worded(Default::default());
        let few = Doubt::FewHits { hits: 4, needed: 400 };
        assert!(said(few, 7200.0).contains(&format!("about {}", rough_duration(7200.0))));
        assert!(said(Doubt::NoHits, 7200.0).contains("out of reach"));
        assert!(said(Doubt::NoTrials, 7200.0).contains("out of reach"));
        assert_eq!(said(few, 5.0), "");
    }
}
