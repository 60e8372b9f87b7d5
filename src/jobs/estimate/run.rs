//! One run of an estimate: its set-up, what it says before it starts, and its outcome.

use std::path::Path;

use crate::Error;
use crate::engine::{Pool, RuleSource, Stop, StoppingRule, Stops, Streams, WorkloadName};
use crate::jobs::busy;
use crate::jobs::driver::SetUp;
use crate::jobs::hit_file::HitFile;
use crate::jobs::resolve::saved_seeds;
use crate::jobs::session::{Ending, Session};
use crate::jobs::trial_collector::{self, TrialCollector};
use crate::methods::sampler::Sampler;
use crate::methods::{Method, Spec, lifting};
use crate::results::{Findings, JustRun, Outcome, Predecessors};
use crate::text::words::{counted, grouped, quoted, shell_word};
use crate::text::{Message, Remedy, message};

pub(super) fn estimate(session: &mut Session<'_>) -> Result<Outcome, Error> {
    let spec = session.job.spec.clone();
    match session.set_up(|machine, interrupt| spec.prepare(machine, interrupt))? {
        SetUp::Ready(sampler) => run(session, &*sampler),
        SetUp::Stopped(stop) => {
            begin(session, None)?;
            session.record(&mut streams(session));
            let ending = session.end(Ok(stop))?;
            Ok(outcome(session, ending))
        }
        SetUp::Proven(proof) => {
            session.begin(&spec.name())?;
            session.set_result(&proof);
            let ending = session.end(Ok(Stop::Proof))?;
            let rule = StoppingRule { stops: session.options.stops(), source: RuleSource::Given };
            let findings = Findings::proven(spec.problem, proof);
            Ok(Outcome { findings, rule, threads: 1, ..outcome(session, ending) })
        }
    }
}

pub(super) fn run(session: &mut Session<'_>, sampler: &dyn Sampler) -> Result<Outcome, Error> {
    let stops = session.job.stops_left();
    check_precision(&session.job.spec, sampler, stops.precision)?;
    let name = session.job.spec.name();
    session.leave_out_busy_seeds(|task| busy::runs(task, &name))?;
    // If the threads cannot start, nothing has been said or written yet.
    let pool = Pool::new(sampler.threads(session.threads))?;
    let (mut hit_file, missing) = open_hit_file(session)?.unzip();
    let mut collector = TrialCollector::new(&session.job.spec, sampler, hit_file.as_mut());
    let caught_up = match missing {
        Some(missing) => catch_up(session, &pool, &mut collector, missing)?,
        None => Stop::Trials,
    };
    begin(session, Some(sampler))?;
    let mut streams = streams(session);
    session.record(&mut streams);
    let ended = match caught_up {
        Stop::Trials => {
            session.run(&pool, &collector.workload(), &mut streams, &mut collector, stops)
        }
        stop => Ok(stop),
    };
    // A pipe's reader may keep the file waiting, so the work is saved first.
    let mut ending = session.end(ended)?;
    if let Some(file) = hit_file {
        let failure = file.close(&mut session.driver).err();
        ending.warnings.clone_from(&session.driver.observer.warnings);
        if let Some(failure) = failure.filter(|_| ending.stop != Stop::Failure) {
            ending.stop = Stop::Failure;
            ending.failures.push(failure);
        }
    }
    let (backend, adapter, threads) = (sampler.backend(), sampler.adapter(), pool.threads());
    Ok(Outcome { backend, adapter, threads, ..outcome(session, ending) })
}

fn streams(session: &Session<'_>) -> Streams {
    let job = &session.job;
    trial_collector::streams_after_retired(
        session.stored_run(),
        &job.spec,
        &job.seeds,
        job.stops.trials,
    )
}

fn outcome(
    session: &Session<'_>,
    Ending { stop, directory, warnings, failures }: Ending,
) -> Outcome {
    let (job, vocabulary) = (&session.job, session.options.vocabulary);
    let just_run =
        JustRun { sampler: &job.spec.name(), has_precision: job.stops.precision.is_some() };
    let mut findings = Findings::of(session.stored_run(), Some(just_run), vocabulary);
    findings.warnings.extend(seeds_left_behind(session).map(|warning| warning.worded(vocabulary)));
    Outcome {
        directory,
        findings,
        spec: job.spec.clone(),
        rule: job.rule(),
        stop,
        failures,
        backend: "none".into(),
        adapter: None,
        threads: session.threads,
        early_warnings: warnings,
    }
}

/// Names the saved seeds that a resumed run left out, if they have fewer trials than it asked for.
fn seeds_left_behind(session: &Session<'_>) -> Option<Message> {
    const SHOWN: usize = 8;
    let (job, run) = (&session.job, session.stored_run());
    let trials =
        job.stops.trials.filter(|_| session.options.resumes && job.source != RuleSource::Task)?;
    let name = job.spec.name();
    let retired = Predecessors::of(&name, run);
    let own = |seed| run.ledger.head(&name, seed).map_or(0, |head| head.trials());
    let mut seeds = saved_seeds(&job.spec, run, job.seeds[0]);
    seeds.retain(|seed| job.seeds.binary_search(seed).is_err());
    seeds.retain(|&seed| own(seed) < trials.saturating_sub(retired.trials(seed)));
    let (count, trials) = (counted(seeds.len(), "earlier seed"), grouped(trials));
    let list = Vec::from_iter(seeds.iter().take(SHOWN).map(u64::to_string)).join(", ");
    let more = if seeds.len() > SHOWN { ", …" } else { "" };
    (!seeds.is_empty()).then(|| {
        message!(
            "{count} of fewer than {trials} trials did not run: {list}{more}. ",
            Remedy::ResumeEstimate,
            " with no seeds finishes them"
        )
    })
}

/// The file of hits, with the saved trials whose rows it lacks.
fn open_hit_file(session: &mut Session<'_>) -> Result<Option<(HitFile, Streams)>, Error> {
    let options = session.options;
    if let (None, Some(name)) =
        (&options.trials_out, session.job.request.hit_file().map(Path::display))
    {
        let warning = message!(
            "this task wrote its hits to {name}, which will lack the rest until you name it with ",
            Remedy::TrialsOut
        );
        session.driver.observer.warn(warning);
    }
    options.trials_out.as_ref().map(|path| HitFile::of_estimate(path, session)).transpose()
}

/// Computes the rows that a file of hits lacks.
fn catch_up(
    session: &mut Session<'_>,
    pool: &Pool,
    collector: &mut TrialCollector<'_>,
    mut missing: Streams,
) -> Result<Stop, Error> {
    if missing.trials_left == 0 {
        return Ok(Stop::Trials);
    }
    let trials = counted(missing.trials_left as usize, "trial");
    let note = format!("The file of hits is behind the run, so {trials} will be computed again.");
    session.driver.observer.note(note);
    let stops = Stops { precision: None, ..session.job.stops_left() };
    session.driver.run(pool, &collector.workload(), &mut missing, collector, stops, None)
}

/// Begins the task, and says what the user should know before a long run and not after it.
fn begin(session: &mut Session<'_>, sampler: Option<&dyn Sampler>) -> Result<(), Error> {
    let (name, rule) = (session.job.spec.name(), session.job.rule());
    session.begin(&name)?;
    let Spec { method, problem, .. } = &session.job.spec;
    if *method == Method::Series && lifting::served(problem).is_some() {
        session.driver.observer.note(message!(
            "The series is an approximation. For an unbiased estimate use ",
            Method::Lifting.remedy(),
            "."
        ));
    }
    let of_seeds = &session.options.samplers_of_seeds;
    if let Some(other) = of_seeds.first().filter(|_| !of_seeds.contains(&name.to_string())) {
        let other = quoted(other);
        session.driver.observer.warn(format!(
            "the seeds were run with {other}, and this job runs {name}, so their digits will differ"
        ));
    }
    if let Some(retired) = Predecessors::of(&name, session.stored_run()).names().last().cloned() {
        session.driver.observer.note(format!(
            "{retired} is retired, so this run goes on with {name}. Its saved trials are kept."
        ));
    } else if let Some(warning) = added_sampler(session) {
        session.driver.observer.warn(warning);
    }
    if let Some(sampler) = sampler {
        session.set_backend(sampler.adapter().unwrap_or_else(|| sampler.backend()));
        if let Some(warning) = sampler.warning(rule.stops.seconds) {
            session.driver.observer.warn(warning);
        }
    }
    if rule.source != RuleSource::Given && session.store().is_on_disk() {
        session.driver.observer.note(format!("Stopping at {rule}."));
    }
    Ok(())
}

/// The warning for a run that begins another sampler beside those of its directory.
fn added_sampler(session: &Session<'_>) -> Option<Message> {
    let (run, spec) = (session.stored_run(), &session.job.spec);
    let (name, others) = (spec.name(), Vec::from_iter(run.samplers().map(WorkloadName::as_str)));
    if others.is_empty() || others.contains(&name.as_str()) {
        return None;
    }
    let last = run.past_workloads().next().and_then(|last| run.spec(last));
    let earlier = last.map(|last| last.method).filter(|&method| method != spec.method);
    Some(message!(
        "this run adds the sampler {name} to a directory that already has ",
        others.join(", "),
        earlier.map(|method| how_to_continue(session.store().path(), method)).unwrap_or_default()
    ))
}

fn how_to_continue(directory: &Path, method: Method) -> Message {
    let (name, directory) = (method.name(), shell_word(directory));
    let choice = match method.schedule() {
        Some(schedule) => message!(Remedy::Schedule, " {schedule}"),
        None => method.remedy().into(),
    };
    message!(". To continue {name} instead, use: ", Remedy::ResumeIn, " {directory} ", choice)
}

/// Refuses a precision that an approximation could never reach.
fn check_precision(
    spec: &Spec,
    sampler: &dyn Sampler,
    precision: Option<f64>,
) -> Result<(), Error> {
    /// A precision within this factor of the systematic error would take practically for ever too.
    const MARGIN: f64 = 1.02;
    let (Some(precision), Some(approximation)) = (precision, spec.calibration().approximation)
    else {
        return Ok(());
    };
    let least = approximation.unseen_error + sampler.cutoff_error().unwrap_or(0.0);
    let problem = &spec.problem;
    let advised = least * 1.1;
    Err(Error::input(match approximation.caveat {
        Some(caveat) => message!(
            "no precision can be vouched for with the series for {problem}: {caveat}. Stop by ",
            Remedy::EstimateTime,
            " to get the figure all the same, with a systematic error of about {least:.1e}"
        ),
        None if precision < least * MARGIN => message!(
            "the series has a systematic error of {least:.2e} for {problem}, which no run can remove: \
             ask for a precision of {advised:.1e} or more"
        ),
        None => return Ok(()),
    }))
}

#[cfg(test)]
pub(super) mod tests {
    use std::ops::Range;

    use super::*;
    use crate::Cancel;
    use crate::jobs::{Event, Options};
    use crate::methods::sampler::Worker;
    use crate::stats::{Accumulator, Wide};
    use crate::store::TaskKind;

    /// Every trial has this value.
    #[derive(Clone, Copy)]
    struct Constant(f64);

    impl Sampler for Constant {
        fn backend(&self) -> String {
            "none".into()
        }

        fn block_size(&self) -> u64 {
            1
        }

        fn worker(&self) -> Box<dyn Worker + '_> {
            Box::new(*self)
        }
    }

    impl Worker for Constant {
        fn run(
            &mut self,
            _: u64,
            trials: Range<u64>,
            _: &Cancel,
            accumulator: &mut Accumulator,
        ) -> Result<(), Error> {
            accumulator.extend(trials.map(|_| Wide::new(self.0)));
            Ok(())
        }
    }

    /// An estimate with a sampler that the test has made.
    pub fn run_sampler(
        sampler: &dyn Sampler,
        options: &Options,
        mut observe: impl FnMut(Event<'_>),
    ) -> Outcome {
        let work = |session: &mut Session<'_>| run(session, sampler);
        Session::with(TaskKind::Estimate, options, &Cancel::new(), &mut observe, work).unwrap()
    }

    #[test]
    fn a_run_by_precision_ends_when_no_error_bar_can_come() {
        for value in [7.0, 0.0] {
            let options = Options { precision: Some(0.01), ..Options::default() };
            let outcome = run_sampler(&Constant(value), &options, |_| {});
            assert!(outcome.stop == Stop::Stalled && !outcome.summary().is_reliable());
        }
    }
}
