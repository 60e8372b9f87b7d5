//! The comparison that a run directory holds.

use itertools::Itertools;

use super::plan::{ComparisonPlan, Conditions, PlannedRow};
use super::row::saved_samplers;
use crate::Error;
use crate::methods::{Filler, Method};
use crate::store::{StoredRun, Task};

/// The plan for these methods, or with none for all that the directory knows, and the conditions of
/// its times. Those are the latest comparison's, unless another filler is asked for.
pub(crate) fn saved_plan(
    run: &StoredRun,
    methods: &[Method],
    filler: Option<Filler>,
) -> Result<(ComparisonPlan, Conditions), Error> {
    let tasks = run.latest_attempts();
    let mut comparisons: Vec<(&Task, ComparisonPlan, Conditions)> = tasks
        .filter_map(|task| Some((task, ComparisonPlan::of(task)?, Conditions::of(task, run))))
        .collect();
    comparisons.sort_by_key(|(task, ..)| std::cmp::Reverse(task.started));
    let latest = comparisons.iter().find(|(.., then)| filler.is_none() || then.filler == filler);
    let conditions = match latest {
        Some((.., then)) => then.clone(),
        None => Conditions { filler, ..Conditions::default() },
    };

    let mut all = methods.to_vec();
    if all.is_empty() {
        all.extend(latest.iter().flat_map(|(_, plan, _)| &plan.rows).map(PlannedRow::method));
        all.extend(saved_samplers(run).map(|spec| spec.method));
    }
    if all.is_empty() {
        return Err(Error::input(
            "the directory holds no trials from a CPU to compare: run a comparison in it first",
        ));
    }
    let planned = |method| {
        let alike = comparisons.iter().filter(|(.., then)| !then.differ_for(method, &conditions));
        let saved = alike.filter_map(|(_, plan, _)| plan.row(method)).next();
        saved.cloned().unwrap_or_else(|| PlannedRow::new(method))
    };
    let is_survey = methods.is_empty() && latest.is_some_and(|(_, plan, _)| plan.is_survey);
    let rows = all.into_iter().unique().map(planned).collect();
    Ok((ComparisonPlan { is_survey, rows }, conditions))
}
