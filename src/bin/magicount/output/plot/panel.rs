//! A plot of the estimates of some samplers, beside the published value.

use magicount::{Findings, Published, SamplerFindings, Wide};
use plotters::prelude::*;

use super::key::Mark;
use super::{Area, Axis, COLOURS, Chart, Drawn, PALE, chart, power_of_ten, span};

/// Samplers share a panel if their errors are within this factor.
const MAX_RATIO_OF_ERRORS: f64 = 8.0;

pub(super) struct Panel<'a> {
    pub findings: &'a Findings,
    /// A problem that has only an exact count has none.
    pub samplers: Vec<&'a SamplerFindings>,
    title: String,
    published: Option<Published>,
    /// The counts are drawn in units of ten to this power.
    power: u32,
}

/// The samplers in groups that fit one pair of axes, the most precise first.
fn groups(findings: &Findings, keeps_apart: bool) -> Vec<Vec<&SamplerFindings>> {
    let error = |found: &SamplerFindings| found.summary().relative_error().unwrap_or(f64::INFINITY);
    let is_on_gpu = |found: &SamplerFindings| found.summary().device_seconds.is_some();
    let mut samplers = Vec::from_iter(findings.samplers());
    samplers.sort_by(|a, b| error(a).total_cmp(&error(b)));
    let mut groups = Vec::<Vec<&SamplerFindings>>::new();
    for found in samplers {
        let fits = |group: &&mut Vec<&SamplerFindings>| {
            !keeps_apart
                && group.len() < COLOURS.len()
                && is_on_gpu(group[0]) == is_on_gpu(found)
                && error(found) <= MAX_RATIO_OF_ERRORS * error(group[0])
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(found),
            None => groups.push(vec![found]),
        }
    }
    if groups.is_empty() { vec![Vec::new()] } else { groups }
}

impl<'a> Panel<'a> {
    pub fn all(findings: &'a Findings, keeps_apart: bool) -> impl Iterator<Item = Self> {
        let published = Published::of(findings.problem());
        let typical = published.map(Published::value).or(findings.summary().estimate);
        let power = typical.map_or(0, |value| value.log10().floor().max(0.0) as u32);
        let groups = groups(findings, keeps_apart);
        let is_alone = groups.len() == 1;
        groups.into_iter().map(move |samplers| {
            let by = match &samplers[..] {
                [only] if !is_alone => format!(": {}", only.in_words()),
                [first, second] if !is_alone => {
                    format!(": {} and {}", first.in_words(), second.in_words())
                }
                [first, more @ ..] if !is_alone => {
                    format!(": {}, and {} more", first.in_words(), more.len())
                }
                _ => String::new(),
            };
            let title = format!("The count of {}{by}", findings.problem());
            Self { findings, samplers, title, published, power }
        })
    }

    pub fn height(&self, count: Wide) -> f64 {
        count.ratio(Wide::from_decimal(1, self.power))
    }

    /// The chart with the published value. It shows at least these heights.
    pub fn chart<'b, 'c>(
        &self,
        area: &'b Area<'c>,
        x: (Axis, &str),
        heights: impl IntoIterator<Item = f64>,
    ) -> Drawn<Chart<'b, 'c>> {
        let level = self.published.map(|published| self.height(published.value()));
        let heights = span(heights.into_iter().chain(level));
        let margin = ((heights.end - heights.start) * 0.05).max(if heights.is_empty() {
            0.1
        } else {
            1e-11
        });
        let y = Axis::linear(heights.start - margin..heights.end + margin, 0.0);
        let across = x.0.range();
        let y_name = format!("count ÷ {}", power_of_ten(self.power.into()));
        let mut chart = chart(area, &self.title, x, (y, &y_name), PALE)?;
        let line = level
            .map(|level| PathElement::new([(across.start, level), (across.end, level)], BLACK));
        chart.draw_series(line)?;
        Ok(chart)
    }

    /// The entries of the key for the samplers' estimates and for the published value.
    pub fn key(&self) -> impl Iterator<Item = (Mark, RGBColor, String)> {
        let own = self.samplers.iter().zip(COLOURS).map(|(found, colour)| {
            let kind = if found.summary().is_approximate() { ", an approximation" } else { "" };
            (Mark::Band, colour, format!("{}{kind} (95% interval)", found.in_words()))
        });
        let published = self.published.map(|published| {
            let value = if published.is_exact() { "exact".into() } else { published.concise() };
            (Mark::Line, BLACK, format!("{value} ({})", published.source()))
        });
        let notes = self.samplers.iter().filter_map(|found| found.method()?.note_on_name());
        own.chain(published).chain(notes.map(|note| (Mark::None, BLACK, note)))
    }
}
