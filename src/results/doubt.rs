//! Why an error bar is not reliable, and what to do about it, in words.

use crate::methods::CellSchedule;
use crate::stats::Doubt;
use crate::text::words::rough_duration;
use crate::text::{Message, Remedy, message};

pub(super) fn explain(doubt: Doubt) -> Message {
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
pub(super) fn further_remedy(
    doubt: Doubt,
    schedule: Option<CellSchedule>,
    has_precision: bool,
) -> Message {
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

/// The CPU time that a run which is short of hits can expect to need, where that is long.
pub(super) fn time_needed(doubt: Doubt, seconds: f64) -> Message {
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
        let said = |doubt, seconds| time_needed(doubt, seconds).worded(Default::default());
        let few = Doubt::FewHits { hits: 4, needed: 400 };
        assert!(said(few, 7200.0).contains(&format!("about {}", rough_duration(7200.0))));
        assert!(said(Doubt::NoHits, 7200.0).contains("out of reach"));
        assert!(said(Doubt::NoTrials, 7200.0).contains("out of reach"));
        assert_eq!(said(few, 5.0), "");
    }
}
