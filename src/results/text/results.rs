//! An estimate, an exact count, or a report on run directories.

use std::cmp::Ordering;

use super::notation::{decimals, with_error};
use super::page::{Page, seeds_in_brief, short_estimate, stopped_by};
use super::seeds::seeds;
use super::{means, or_dash};
use crate::engine::Stop;
use crate::figure::Problem;
use crate::methods::{CellSchedule, Method};
use crate::results::{
    CountProgress, Counted, Findings, Outcome, Published, Report, SamplerFindings,
};
use crate::stats::Summary;
use crate::store::Computer;
use crate::text::layout::fitted;
use crate::text::words::{counted, grouped, percent, printable, rough_duration};

impl Page {
    fn add_published(&mut self, problem: &Problem, summary: &Summary) {
        let Some(published) = Published::of(problem) else { return };
        let meaning = match published.note_on_bracket() {
            Some(_) if published.has_99_percent_interval() => " at 99%",
            Some(_) => ", over one standard error",
            None => "",
        };
        let bracket =
            published.uncertainty().map(|text| format!(" ± {text}{meaning}")).unwrap_or_default();
        let z = published.z(summary).map(|z| format!(", z = {z:+.2}")).unwrap_or_default();
        let is_estimated = published.is_exact() && summary.trials > 0;
        let label = if is_estimated { "exact count" } else { "published" };
        self.add(label, format!("{}{bracket} ({}){z}", published.text(), published.source()));
        self.add("disputed", published.dispute().map(String::from));
    }

    fn add_estimate(&mut self, problem: &Problem, summary: &Summary) {
        let doubt =
            if summary.is_reliable() || summary.estimate.is_none() { "" } else { ", not reliable" };
        self.add("estimate", short_estimate(summary) + doubt);
        self.add(
            "error",
            summary.systematic_error.zip(summary.sampling_error).map(|(systematic, sampling)| {
                format!(
                    "{systematic:.1e} systematic and {sampling:.1e} from sampling, both relative"
                )
            }),
        );
        self.add(
            "95% interval",
            summary.interval95().map(|[low, high]| {
                let decimals = decimals(high, summary.standard_error);
                format!("{low:.decimals$} to {high:.decimals$}")
            }),
        );
        self.add_published(problem, summary);
        self.add(
            "trials",
            format!("{}, with {}", grouped(summary.trials), counted(summary.hits as usize, "hit")),
        );
        self.add("variance", summary.variance.map(|variance| format!("{variance:.2} a trial")));
        let shape = summary.skewness.zip(summary.kurtosis);
        self.add(
            "shape",
            shape.map(|(skewness, kurtosis)| {
                format!("skewness {skewness:.2}, kurtosis {kurtosis:.2}")
            }),
        );
        let device =
            summary.device_seconds.map(|seconds| format!(", {} of GPU", rough_duration(seconds)));
        self.add(
            "time",
            format!("{} of CPU{}", rough_duration(summary.cpu_seconds), device.unwrap_or_default()),
        );
        self.add(
            "cost",
            summary.cost().map(|cost| format!("{cost:.2e} (relative error² × seconds)")),
        );
    }

    /// The parts and the time of an exact count, and what they say of the whole if some are
    /// missing.
    fn add_parts(
        &mut self,
        progress: Option<CountProgress>,
        estimate: Option<(&Problem, &Summary)>,
    ) {
        let Some(progress @ CountProgress { parts, parts_done, cpu_seconds }) = progress else {
            return;
        };
        if let Some((problem, summary)) = estimate {
            let doubt = if summary.is_reliable() { "" } else { ", and not reliable" };
            let text = format!("{}, which is not the count{doubt}", short_estimate(summary));
            self.add("estimate", summary.estimate.map(|_| text));
            self.add_published(problem, summary);
        }
        self.add("parts", format!("{} of {} are finished", grouped(parts_done), grouped(parts)));
        self.add("time", format!("{} of CPU", rough_duration(cpu_seconds)));
        let left = progress.predicted_cpu_seconds().filter(|_| !progress.is_finished());
        self.add(
            "time left",
            left.map(|all| format!("about {} of CPU", rough_duration(all - cpu_seconds))),
        );
    }

    fn add_sampler(&mut self, findings: &Findings, found: &SamplerFindings) {
        let seeds = seeds_in_brief(&Vec::from_iter(found.seeds.iter().map(|seed| seed.0)));
        self.add("sampler", format!("{}; {seeds}", found.in_words()));
        let tuned = found.method().filter(|method| method.is_tuned());
        self.add("  tuned is", tuned.map(Method::label));
        if findings.samplers.len() > 1 || !found.included {
            let left_out = if found.included { "" } else { ", left out" };
            let (estimate, trials) =
                (short_estimate(&found.summary), grouped(found.summary.trials));
            self.add("  estimate", format!("{estimate} from {trials} trials{left_out}"));
            self.add(
                "  variance",
                found.summary.variance.map(|variance| format!("{variance:.2} a trial")),
            );
            self.add(
                "  z",
                findings.z_of(found).map(|z| format!("{z:+.2} from the unbiased figure")),
            );
        }
        for case in found.cases() {
            let text = case.estimate.map(|estimate| with_error(estimate, case.standard_error));
            let variance = case.variance.map(|variance| format!(", variance {variance:.2}"));
            self.add(
                &format!("  case {}", case.name),
                or_dash(text) + &variance.unwrap_or_default(),
            );
        }
        self.add(
            "  seed spread",
            found.seed_spread().map(|spread| {
                let all = found.seed_findings().filter_map(|seed| Some((seed.seed, seed.z?)));
                let furthest = all.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
                let furthest =
                    furthest.map(|(seed, z)| format!("; seed {seed} is furthest, at z = {z:+.2}"));
                format!(
                    "{:.2} times what the error bars predict (p = {:.2}){}",
                    spread.ratio,
                    spread.p_value,
                    furthest.unwrap_or_default()
                )
            }),
        );
    }

    /// A line for each kind of machine, with its hosts.
    fn add_computers(&mut self, computers: &[Computer]) {
        let kind = |Computer { release, processor, backend, .. }: &Computer| {
            let comma = if backend.is_empty() { "" } else { ", " };
            format!("magicount {release} on {processor}{comma}{backend}")
        };
        for alike in computers.chunk_by(|a, b| kind(a) == kind(b)) {
            let hosts = match alike.len() {
                ..=3 => Vec::from_iter(alike.iter().map(|computer| &*computer.host)).join(", "),
                many => counted(many, "host"),
            };
            self.add("computed by", printable(&format!("{} ({hosts})", kind(&alike[0]))));
        }
    }

    fn of(findings: &Findings) -> Self {
        let mut page = Self::default();
        match &findings.proof {
            Some(proof) => {
                page.add("count", format!("{}, exactly", proof.count));
                page.add("reason", proof.reason.clone());
                page.add_published(&findings.problem, &findings.summary);
            }
            None if findings.count.is_some() => page.add("count", "not finished".to_owned()),
            None => {}
        }
        page.add_parts(
            findings.count,
            findings.is_unfinished_count().then_some((&findings.problem, &findings.summary)),
        );
        if findings.proof.is_none() && !findings.is_unfinished_count() {
            page.add_estimate(&findings.problem, &findings.summary);
        }
        findings.samplers.iter().for_each(|found| page.add_sampler(findings, found));
        page
    }
}

/// A legend for the symbols that these pages use.
fn legend(pages: &str) -> String {
    let meanings = [
        ("±", "± is one standard error."),
        (" hit", "A hit is a trial with a value above zero."),
        ("z = ", "z is the distance in standard errors; beyond ±3 it is suspect."),
    ];
    let used: Vec<_> =
        meanings.into_iter().filter(|meaning| pages.contains(meaning.0)).map(|m| m.1).collect();
    if used.is_empty() { String::new() } else { format!("\n{}\n", fitted(&used.join("\n"))) }
}

/// A hint about the series, where it would be far more precise than this unbiased estimate.
fn mention_of_series(Findings { problem, summary, samplers, .. }: &Findings) -> Option<String> {
    /// About what the default run of the series reaches at the orders where it is first supported.
    const USUAL_ERROR: f64 = 1e-5;
    let error = Method::error_of_series(problem)? + USUAL_ERROR;
    let is_news = !samplers.iter().any(|found| found.summary.is_approximate());
    (is_news && summary.relative_error().is_none_or(|own| own > 10.0 * error))
        .then(|| "--method series is an approximation, but far more precise at this order".into())
}

pub(super) fn estimate(outcome: &Outcome) -> String {
    let mut page = Page::of(&outcome.findings);
    if let Some(own) = outcome.own() {
        let threads = counted(outcome.threads, "thread");
        page.add(
            "ran on",
            match &outcome.adapter {
                Some(adapter) => adapter.clone(),
                None => format!("{threads}, {}", outcome.backend),
            },
        );
        page.add("stops at", outcome.rule.to_string());
        page.add("stopped by", stopped_by(outcome.stop));
        page.add_directory(outcome.directory.as_ref());
        page.add("see also", mention_of_series(&outcome.findings));
        let is_default = own.method() == Some(Method::Cells(CellSchedule::default()));
        page.add(
            "see also",
            is_default.then(|| {
                "--mc-cells tuned reaches the same precision in about half the time".into()
            }),
        );
    }
    let seeds = outcome.own().and_then(|own| seeds(own, false));
    let page = page.under(&outcome.findings.problem.title()) + &seeds.unwrap_or_default();
    format!("{page}{}", legend(&page))
}

pub(super) fn count(result: &Counted) -> String {
    let mut page = Page::default();
    page.add(
        "count",
        result.count().map_or("not finished".into(), |count| format!("{count}, exactly")),
    );
    page.add(
        "arrangements",
        result.arrangements().filter(|&all| Some(all) != result.count()).map(String::from),
    );
    page.add("reason", result.reason.clone().filter(|_| result.count() == Some("0")));
    if result.estimate().is_none() {
        page.add_published(&result.problem, &Summary::unknown());
    }
    page.add_parts(result.progress, result.estimate().map(|summary| (&result.problem, summary)));
    page.add(
        "stopped by",
        match result.stopped_by() {
            Stop::Trials => Some("the end of its shard".into()),
            other => stopped_by(other),
        },
    );
    page.add_directory(result.directory.as_ref());
    page.under(&result.problem.title())
}

pub(super) fn report(report: &Report) -> String {
    let pages = report.results().iter().map(|findings| {
        let (mut page, summary, overlap) =
            (Page::of(findings), &findings.summary, report.overlap(findings));
        let kind = if summary.device_seconds.is_some() { "the same work" } else { "CPU" };
        let pooled =
            findings.samplers.iter().filter(|found| found.included && findings.samplers.len() > 1);
        let cheapest = pooled.min_by(|a, b| {
            a.summary.cost().partial_cmp(&b.summary.cost()).unwrap_or(Ordering::Equal)
        });
        let by = cheapest.map(|found| format!(", by {}", found.in_words())).unwrap_or_default();
        let more = |seconds: f64| format!("{} more of {kind}{by}", rough_duration(seconds));
        page.add("next digit", summary.seconds_for_next_digit().map(more));
        if let Some(precision) = report.precision.filter(|_| !findings.is_unfinished_count()) {
            page.add(
                &format!("for {}", percent(precision)),
                match summary.seconds_for(precision) {
                    Some(0.0) => "nothing more is needed".into(),
                    Some(seconds) => more(seconds),
                    None if summary.is_approximate() => "out of reach of the series".into(),
                    None => "unknown until there are hits".into(),
                },
            );
        }
        page.add(
            "overlap",
            (overlap.trials > 0).then(|| {
                let (trials, time) = (grouped(overlap.trials), rough_duration(overlap.cpu_seconds));
                format!("{trials} trials ({time} of CPU) were repeats, and count once")
            }),
        );
        page.add_computers(findings.computers());
        let listed = findings.samplers.iter().filter(|_| report.lists_seeds);
        page.under(&findings.problem.title())
            + &String::from_iter(listed.filter_map(|found| seeds(found, true)))
    });
    let pages = Vec::from_iter(pages.chain(report.means().iter().map(means::any))).join("\n");
    format!("{pages}{}", legend(&pages))
}
