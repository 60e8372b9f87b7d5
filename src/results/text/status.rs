//! How runs are going. Healthy tasks are summed up, and the others are listed with their remedies.

use std::collections::{BTreeMap, BTreeSet};

use comfy_table::CellAlignment;
use rangemap::RangeInclusiveSet;

use super::or_dash;
use super::page::short_estimate;
use crate::results::{RunStatus, State, Status, TaskStatus};
use crate::text::layout::{fitted, table, wide_table};
use crate::text::words::{counted, first_runs, grouped, printable, rough, rough_duration, runs};

/// No more tasks than this are listed, and no more runs are shown in full, so that the text stays
/// within a screen.
const MAX_TASKS: usize = 4;
const MAX_RUNS: usize = 3;

/// A longer list for `sbatch --array` is left out.
const MAX_ARRAY_TEXT: usize = 160;

/// A longer list of seeds is cut short in the table of tasks.
const MAX_SEED_TEXT: usize = 44;

fn name(state: State) -> &'static str {
    match state {
        State::Running => "running",
        State::Silent => "silent",
        State::Stopped => "stopped",
        State::Finished => "finished",
    }
}

fn ago(seconds: f64) -> String {
    format!("{} ago", rough_duration(seconds))
}

pub(super) fn status(status: &Status) -> String {
    let mut unfinished =
        Vec::from_iter(status.runs.iter().filter(|run| run.state != Some(State::Finished)));
    unfinished.sort_by_key(|run| run.tasks.iter().all(|task| task.restart.is_none()));
    let finished = status.runs.iter().filter(|run| run.state == Some(State::Finished));
    let (in_full, in_brief) = unfinished.split_at(unfinished.len().min(MAX_RUNS));
    let lines = String::from_iter(finished.chain(in_brief.iter().copied()).map(one_line));
    let pages = in_full.iter().map(|shown| run(shown));
    Vec::from_iter([lines].into_iter().filter(|lines| !lines.is_empty()).chain(pages)).join("\n")
}

fn heading(run: &RunStatus) -> String {
    let state = run.state.map_or("state unknown", name);
    printable(&format!("{}: {}, {state}", run.path.display(), run.findings.problem()))
}

fn one_line(run: &RunStatus) -> String {
    let (label, result) = result(run);
    format!("{}; {label} {result}\n", heading(run))
}

/// What a run has found so far, with its label.
fn result(run: &RunStatus) -> (&'static str, String) {
    let summary = run.findings.summary();
    match (&run.findings.proof, run.findings.count) {
        (Some(proof), _) => ("count", format!("{}, exactly", proof.count)),
        (None, Some(count)) if run.is_count => (
            "parts",
            format!("{} of {} are finished", grouped(count.parts_done), grouped(count.parts)),
        ),
        _ if summary.trials == 0 && !run.means.is_empty() => ("means", means(run)),
        _ if summary.trials == 0 => ("estimate", "nothing is saved yet".into()),
        _ => {
            let doubt = if summary.is_reliable() { "" } else { ", not reliable" };
            let trials = grouped(summary.trials);
            ("estimate", format!("{}{doubt}, from {trials} trials", short_estimate(summary)))
        }
    }
}

fn means(run: &RunStatus) -> String {
    let mean = |(name, trials): &(String, u64)| {
        format!("{} with {}", printable(name), counted(*trials as usize, "trial"))
    };
    Vec::from_iter(run.means.iter().map(mean)).join(", ")
}

fn run(run: &RunStatus) -> String {
    let (label, result) = result(run);
    let unit = if run.is_count { "parts" } else { "trials" };
    let is_running = run.state == Some(State::Running);
    let lines = [
        (label, Some(result)),
        ("means", Some(means(run)).filter(|means| label != "means" && !means.is_empty())),
        ("stops at", run.stopping_rule.map(|rule| rule.to_string())),
        // Rounded down, so that 100% means done.
        ("done", run.share_done.map(|share| format!("{:.1}%", (share * 1e3).floor() / 10.0))),
        ("speed", run.trials_per_second.map(|speed| format!("{} {unit} a second", rough(speed)))),
        (
            "time left",
            is_running.then(|| run.seconds_left.map_or("not known yet".into(), rough_duration)),
        ),
        ("last save", run.seconds_since_save.map(ago)),
        ("tasks", Some(task_counts(&run.tasks))),
        ("missing", missing_shards(run)),
    ];
    let lines = lines.into_iter().filter_map(|(label, text)| Some(vec![label.into(), text?]));
    let heading = fitted(&heading(run));
    format!(
        "{heading}\n{}\n{}{}",
        table(lines, CellAlignment::Left),
        task_table(&run.tasks),
        restarts(&run.tasks)
    )
}

fn missing_shards(run: &RunStatus) -> Option<String> {
    let missing = counted(run.missing_shards.filter(|&missing| missing > 0)? as usize, "shard");
    let numbers = first_runs(&run.missing_runs);
    let of = run.shards;
    Some(format!("{missing} that no task has begun: {numbers}. Count each with --shard I/{of}"))
}

fn task_counts(tasks: &[TaskStatus]) -> String {
    if tasks.is_empty() {
        return "unknown: the release that ran it did not record its tasks, or whether they had ended".into();
    }
    let mut by_state = BTreeMap::<_, Vec<_>>::new();
    tasks.iter().for_each(|task| by_state.entry(task.state).or_default().push(&task.computer.host));
    let counts = by_state.into_iter().map(|(state, hosts)| {
        format!(
            "{} {} on {}",
            hosts.len(),
            name(state),
            counted(BTreeSet::from_iter(hosts).len(), "host")
        )
    });
    Vec::from_iter(counts).join(", ")
}

fn task_table(tasks: &[TaskStatus]) -> String {
    let listed = Vec::from_iter(
        tasks.iter().filter(|task| task.restart.is_some() || tasks.len() <= MAX_TASKS),
    );
    let rows = listed.into_iter().take(MAX_TASKS).map(|task| {
        let seeds = task
            .seeds
            .as_ref()
            .map(|seeds| console::truncate_str(seeds, MAX_SEED_TEXT, "…").into());
        vec![
            name(task.state).into(),
            printable(&task.computer.host),
            task.pid.to_string(),
            or_dash(task.slurm_job.as_deref().map(printable)),
            or_dash(seeds),
            ago(task.seconds_since_save),
        ]
    });
    let header = ["task", "host", "process", "Slurm job", "seeds", "last save"].map(String::from);
    let rows = Vec::from_iter([header.to_vec()].into_iter().chain(rows));
    if rows.len() > 1 {
        format!("\n{}\n", wide_table(rows, CellAlignment::Left))
    } else {
        String::new()
    }
}

/// The commands are never wrapped, so that they can be copied.
fn restarts(tasks: &[TaskStatus]) -> String {
    let ailing = Vec::from_iter(tasks.iter().filter(|task| task.restart.is_some()));
    if ailing.is_empty() {
        return String::new();
    }
    let commands = ailing.iter().take(MAX_TASKS).flat_map(|task| &task.restart);
    let commands = String::from_iter(commands.map(|command| format!("  {}\n", printable(command))));
    let more = ailing.len().saturating_sub(MAX_TASKS);
    let notes = [
        (more > 0).then(|| format!("--json has the commands for {}.", counted(more, "more task"))),
        ailing.iter().any(|task| task.has_hit_file).then(|| {
            "The folder of a file of hits is not saved, so add it after --trials-out.".into()
        }),
        array_of(&ailing)
            .map(|array| format!("Or repeat your sbatch command with --array={array}")),
    ];
    let notes = String::from_iter(notes.into_iter().flatten().map(|note| fitted(&note) + "\n"));
    format!("\nTo restart {}:\n{commands}{notes}", if ailing.len() == 1 { "it" } else { "them" })
}

/// The places of these tasks in their Slurm array, if they are all of one.
fn array_of(tasks: &[&TaskStatus]) -> Option<String> {
    let mut jobs = BTreeSet::new();
    let mut places = RangeInclusiveSet::<u32>::new();
    for (job, place) in tasks.iter().filter_map(|task| task.slurm_job.as_ref()?.split_once('_')) {
        jobs.insert(job);
        places.extend(place.parse().map(|place| place..=place));
    }
    let places =
        Vec::from_iter(places.iter().map(|run| u64::from(*run.start())..=u64::from(*run.end())));
    Some(runs(&places).replace("..", "-"))
        .filter(|text| jobs.len() == 1 && text.len() <= MAX_ARRAY_TEXT)
}
