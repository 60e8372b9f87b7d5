//! The compiled half of the Python package. Each function turns keywords into the library's options
//! and runs a job. `magicount/_api.py` has the typed functions that users call.

mod background;
mod keywords;
mod vocabulary;

use std::fmt::Display;
use std::ops::ControlFlow;

use magicount::{
    Compare, Comparison, Count, Counted, Error, Job, Mean, MeanResult, Means, Options, Outcome,
    Replay, Report, Resumed, Sample, Square, Status, Stop,
};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyTimeoutError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

use keywords::Keywords;
use magicount::parse;
use vocabulary::KEYWORDS;

pyo3::create_exception!(
    magicount,
    MagicountWarning,
    PyUserWarning,
    "Something to know about a result, such as that its error bar is not reliable."
);

fn exception(error: Error) -> PyErr {
    match error {
        Error::Input(message) => PyValueError::new_err(message.to_string()),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

/// A result's JSON and its text.
type Printed = (String, String);

fn printed(result: &(impl Serialize + Display)) -> Printed {
    (serde_json::to_string(result).expect("a result is plain data"), result.to_string())
}

fn finish_estimate(outcome: &Outcome, keywords: &Keywords) -> PyResult<Printed> {
    keywords.warn_of(outcome.warnings())?;
    keywords.warn_of(outcome.failures())?;
    Ok(printed(outcome))
}

#[pyfunction]
fn estimate(keywords: Keywords) -> PyResult<Printed> {
    let job = Job::from(keywords.options()?);
    let outcome =
        background::run(&keywords, |link| job.run_with(link.cancel, |event| link.tell(event)))?;
    finish_estimate(&outcome, &keywords)
}

/// The kind of job that went on, and its result.
#[pyfunction]
fn resume<'py>(keywords: Keywords<'py>) -> PyResult<(&'static str, Bound<'py, PyAny>)> {
    let options = Options {
        directory: Some(keywords.directory()?),
        // A saved sampler is chosen by its schedule if one is given, and else by its method.
        saved_sampler: keywords.text("mc_cells")?.or(keywords.text("method")?),
        ..keywords.options()?
    };
    let (keywords, py) = (&keywords, keywords.py());
    let resumed = background::run(keywords, |link| {
        magicount::resume(&options, link.cancel, |event| link.tell(event))
    })?;
    Ok(match &resumed {
        Resumed::Estimate(result) => {
            ("estimate", finish_estimate(result, keywords)?.into_bound_py_any(py)?)
        }
        Resumed::Count(result) => ("count", finish_count(result, keywords)?.into_bound_py_any(py)?),
        Resumed::Compare(result) => {
            ("compare", finish_comparison(result, keywords)?.into_bound_py_any(py)?)
        }
        Resumed::Shares(result) => {
            ("shares", finish_mean(result, result.means(), keywords)?.into_bound_py_any(py)?)
        }
    })
}

#[pyfunction]
fn report(keywords: Keywords) -> PyResult<(Printed, Vec<Printed>)> {
    let (paths, into) = (keywords.paths("paths")?, keywords.path("into")?);
    let (sampler, precision) =
        (keywords.text("sampler")?, keywords.parsed("precision", parse::precision)?);
    keywords.at_most_one_of(&["sampler", "into"])?;
    let report = background::run(&keywords, |_| {
        let mut report = Report::read_with(paths, KEYWORDS)?;
        if let Some(precision) = precision {
            report = report.precision(precision);
        }
        if let Some(name) = &sampler {
            report = report.sampler(name)?;
        }
        into.map_or(Ok(()), |directory| report.write_into(directory)).map(|()| report)
    })?;
    keywords.warn_of(report.warnings())?;
    for findings in report.results() {
        keywords.warn_of(
            findings.warnings().map(|warning| format!("{}: {warning}", findings.problem())),
        )?;
    }
    for means in report.means().iter().map(MeanResult::means) {
        let name = means.name().unwrap_or_default();
        keywords.warn_of(means.warnings().map(|warning| format!("{name}: {warning}")))?;
    }
    keywords.warn_of(report.faults())?;
    Ok((printed(&report), report.means().iter().map(printed).collect()))
}

#[pyfunction]
fn status(keywords: Keywords) -> PyResult<Printed> {
    let paths = keywords.paths("paths")?;
    let status = background::run(&keywords, |_| Status::read_with(paths, KEYWORDS))?;
    keywords.warn_of(&status.warnings)?;
    Ok(printed(&status))
}

#[pyfunction]
fn compare(keywords: Keywords) -> PyResult<Printed> {
    let job = Compare::from(keywords.options()?);
    let comparison =
        background::run(&keywords, |link| job.run_with(link.cancel, |event| link.tell(event)))?;
    finish_comparison(&comparison, &keywords)
}

fn finish_comparison(comparison: &Comparison, keywords: &Keywords) -> PyResult<Printed> {
    keywords.warn_of(comparison.failures())?;
    Ok(printed(comparison))
}

/// The digits of the count, or `None` while other shards are missing.
#[pyfunction]
fn count(keywords: Keywords) -> PyResult<Option<String>> {
    let job = Count::from(keywords.options()?);
    let counted =
        background::run(&keywords, |link| job.run_with(link.cancel, |event| link.tell(event)))?;
    finish_count(&counted, &keywords)
}

fn finish_count(counted: &Counted, keywords: &Keywords) -> PyResult<Option<String>> {
    keywords.warn_of(counted.failures())?;
    match (counted.count(), counted.stopped_by()) {
        (None, Stop::Time) => Err(PyTimeoutError::new_err(format!(
            "the time ran out: allow more with time=, and save the work with run=\n{counted}"
        ))),
        (None, Stop::Failure) => Err(PyRuntimeError::new_err(counted.to_string())),
        (count, _) => Ok(count.map(String::from)),
    }
}

/// A row for each solution.
#[pyfunction]
fn solutions<'py>(keywords: Keywords<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
    /// They take 1 GiB.
    const MAX_VALUES: usize = 1 << 27;
    let options = keywords.options()?;
    let (area, count) = (options.named_problem().cell_names().len(), Count::from(options));
    let mut cells = Vec::new();
    let listed = background::run(&keywords, |link| {
        let take = |solution: &[i64]| {
            if cells.len() + area > MAX_VALUES {
                return ControlFlow::Break(());
            }
            cells.extend_from_slice(solution);
            ControlFlow::Continue(())
        };
        count.list(link.cancel, |event| link.tell(event), take)
    })?;
    match listed.stopped_by() {
        Stop::Time => Err(PyTimeoutError::new_err("the time ran out: allow more with time=")),
        Stop::Cancelled if !keywords.is_interrupted() => Err(PyValueError::new_err(
            "the solutions take more than 1 GiB: draw some with `magicount.sample`, or write them \
             all with the command `magicount count --list`",
        )),
        _ => {
            let rows = cells.len() / area;
            cells.into_pyarray(keywords.py()).reshape([rows, area])
        }
    }
}

/// The JSON of the verdict on each square, which is a row of the array.
#[pyfunction]
fn verify(squares: PyReadonlyArray2<i64>) -> PyResult<String> {
    let squares = squares.as_array();
    let verdicts =
        squares.rows().into_iter().map(|row| Ok(Square::from_cells(row.to_vec())?.verify()));
    let verdicts = verdicts.collect::<Result<Vec<_>, _>>().map_err(exception)?;
    Ok(serde_json::to_string(&verdicts).expect("a verdict is plain data"))
}

#[pyfunction]
fn seeds(keywords: Keywords) -> PyResult<Vec<u64>> {
    Ok(keywords.seeds()?.0)
}

/// A row for each solution.
#[pyfunction]
fn sample<'py>(keywords: Keywords<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (options, wanted) =
        (keywords.options()?, keywords.parsed("count", parse::count)?.unwrap_or(1));
    let (problem, sample) = (options.named_problem(), Sample::from(options).count(wanted));
    let mut cells = Vec::new();
    let sampled = background::run(&keywords, |link| {
        sample.run_with(
            link.cancel,
            |event| link.tell(event),
            |solution| {
                // Growing past the memory would abort the interpreter, so the room is asked for at
                // once.
                let length =
                    usize::try_from(wanted).unwrap_or(usize::MAX).saturating_mul(solution.len());
                if cells.try_reserve_exact(length - cells.len()).is_err() {
                    return ControlFlow::Break(());
                }
                cells.extend_from_slice(solution);
                ControlFlow::Continue(())
            },
        )
    })?;
    let drawn = sampled.count;
    match sampled.stopped_by {
        Stop::Cancelled if !keywords.is_interrupted() => {
            return Err(PyValueError::new_err(format!(
                "{wanted} solutions do not fit in memory: lower count="
            )));
        }
        Stop::Time => keywords.warn_of([format!(
            "the time ran out after {drawn} of {wanted}: allow more with time="
        )])?,
        _ => {}
    }
    keywords.warn_of(sampled.distance_from_uniform.map(|distance| {
        format!("these are only nearly uniform: the total variation distance is up to about {distance:.0e}")
    }))?;
    cells.into_pyarray(keywords.py()).reshape([drawn as usize, problem.cell_names().len()])
}

/// A mean, or with `edges` a histogram. The keywords `function` and `where` take an array of
/// solutions, and give a flat one of floats.
#[pyfunction]
fn mean(keywords: Keywords) -> PyResult<Printed> {
    let (mean, has_condition) = (Mean::from(keywords.options()?), keywords.get("where")?.is_some());
    let edges = keywords.get("edges")?.map(|edges| edges.extract()).transpose()?;
    let result = background::run(&keywords, |link| {
        let order = mean.problem()?.order();
        let mut condition = |batch| {
            let meets = link.evaluate("where", batch, order)?;
            ControlFlow::Continue(meets.iter().map(|&each| each != 0.0).collect())
        };
        mean.run_batch_functions(
            link.cancel,
            |event| link.tell(event),
            edges,
            if has_condition { Some(&mut condition) } else { None },
            &mut |batch| link.evaluate("function", batch, order),
        )
    })?;
    finish_mean(&result, result.means(), &keywords)
}

#[pyfunction]
fn shares(keywords: Keywords) -> PyResult<Printed> {
    let job = Mean::from(keywords.options()?);
    let shares =
        background::run(&keywords, |link| job.shares_with(link.cancel, |event| link.tell(event)))?;
    finish_mean(&shares, shares.means(), &keywords)
}

fn finish_mean(
    result: &(impl Serialize + Display),
    means: &Means,
    keywords: &Keywords,
) -> PyResult<Printed> {
    keywords.warn_of(means.warnings())?;
    keywords.warn_of(means.failures())?;
    Ok(printed(result))
}

/// Computes a saved run again, and writes its hits to `trials_out`.
#[pyfunction]
fn write_hits(keywords: Keywords) -> PyResult<()> {
    let replay =
        Replay::from(Options { directory: Some(keywords.directory()?), ..keywords.options()? });
    let replayed =
        background::run(&keywords, |link| replay.run_with(link.cancel, |event| link.tell(event)))?;
    if replayed.passed() {
        return Ok(());
    }
    Err(PyRuntimeError::new_err(
        "this release did not compute the trials that were saved: `magicount replay` says which differ",
    ))
}

#[pyfunction]
fn cell_names(keywords: Keywords) -> PyResult<Vec<String>> {
    let figure =
        keywords.figure()?.ok_or_else(|| PyValueError::new_err("figure: give a path or a dict"))?;
    Ok(figure.cell_names())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        MagicountWarning, cell_names, compare, count, estimate, mean, report, resume, sample,
        seeds, shares, solutions, status, verify, write_hits,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
