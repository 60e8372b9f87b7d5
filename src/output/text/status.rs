//! How runs are going. Healthy tasks are summed up, and the others are listed with their remedies.

use std::collections::{BTreeMap, BTreeSet};

use comfy_table::CellAlignment;

use super::results::short_estimate;
use super::{fitted, or_dash, table, wide_table};
use crate::ops::{RunStatus, State, Status, TaskStatus};
use crate::text::words::{counted, grouped, printable, rough, rough_duration, runs};

/// Healthy tasks are listed one by one only if there are no more than this.
const MAX_HEALTHY_LISTED: usize = 4;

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

pub(crate) fn status(status: &Status) -> String {
    Vec::from_iter(status.runs.iter().map(run)).join("\n")
}

fn run(run: &RunStatus) -> String {
    let (findings, summary) = (&run.findings, run.findings.summary());
    let result = match (&findings.proof, findings.count) {
        (Some(proof), _) => ("count", format!("{}, exactly", proof.count)),
        (None, Some(count)) if run.is_count => (
            "parts",
            format!("{} of {} are finished", grouped(count.parts_done), grouped(count.parts)),
        ),
        _ if summary.trials == 0 => ("estimate", "nothing is saved yet".into()),
        _ => {
            let doubt = if summary.is_reliable() { "" } else { ", not reliable" };
            (
                "estimate",
                format!(
                    "{}{doubt}, from {} trials",
                    short_estimate(summary),
                    grouped(summary.trials)
                ),
            )
        }
    };
    let unit = if run.is_count { "parts" } else { "trials" };
    let is_running = run.state == Some(State::Running);
    let lines = [
        (result.0, Some(result.1)),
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
    let (path, state) = (run.path.display(), run.state.map_or("state unknown", name));
    let heading = fitted(&printable(&format!("{path}: {}, {state}", findings.problem())));
    format!(
        "{heading}\n{}\n{}{}",
        table(lines, CellAlignment::Left),
        task_table(&run.tasks),
        restarts(&run.tasks)
    )
}

fn missing_shards(run: &RunStatus) -> Option<String> {
    let missing = counted(run.missing_shards.filter(|&missing| missing > 0)? as usize, "shard");
    let numbers = runs(&run.missing_runs);
    let numbers = console::truncate_str(&numbers, MAX_SEED_TEXT, "…");
    let of = run.shards;
    Some(format!("{missing} that no task has begun: {numbers}. Count each with --shard I/{of}"))
}

fn task_counts(tasks: &[TaskStatus]) -> String {
    if tasks.is_empty() {
        return "unknown: releases before 0.3.0 did not record their tasks, or whether they had ended".into();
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
    let healthy = tasks.iter().filter(|task| task.restart.is_none()).count();
    let listed =
        tasks.iter().filter(|task| task.restart.is_some() || healthy <= MAX_HEALTHY_LISTED);
    let rows = listed.map(|task| {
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
    let commands = ailing.iter().flat_map(|task| &task.restart);
    let commands = String::from_iter(commands.map(|command| format!("  {}\n", printable(command))));
    let in_array = ailing
        .iter()
        .filter_map(|task| task.slurm_job.as_ref()?.split_once('_')?.1.parse::<u32>().ok());
    let array = match Vec::from_iter(in_array.map(|number| number.to_string())).join(",") {
        numbers if numbers.is_empty() => numbers,
        numbers => format!(
            "{}\n",
            fitted(&format!("Or repeat your sbatch command with --array={numbers}"))
        ),
    };
    let folder = if ailing.iter().any(|task| task.has_hit_file) {
        format!(
            "{}\n",
            fitted("The folder of a file of hits is not saved, so add it after --trials-out.")
        )
    } else {
        String::new()
    };
    format!(
        "\nTo restart {}:\n{commands}{folder}{array}",
        if ailing.len() == 1 { "it" } else { "them" }
    )
}
