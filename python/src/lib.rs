//! The compiled half of the Python package. Each function turns keywords into one of the library's
//! builders and runs it. `magicount/_api.py` has the typed functions that users call.

mod background;
mod keywords;
mod vocabulary;

use std::fmt::Display;
use std::ops::ControlFlow;

use magicount::{
    Compare, Count, Error, Job, Mean, MeanResult, Replay, Report, Sample, Square, Status, Stop,
};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::{PyRuntimeError, PyTimeoutError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

use keywords::{Keywords, SetIf, choice, number};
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

/// The settings that `Job`, `Mean` and `Compare` have alike.
macro_rules! with_seeds_and_stops {
    ($builder:expr, $keywords:expr) => {
        $builder
            .vocabulary(KEYWORDS)
            .seeds($keywords.seeds()?)
            .set_if($keywords.parsed("trials", parse::count)?, |builder, value| {
                builder.trials(value)
            })
            .set_if($keywords.parsed("time", parse::time)?, |builder, value| builder.time(value))
            .set_if($keywords.parsed("threads", number)?, |builder, value| builder.threads(value))
    };
}

fn run_job(job: Job, keywords: &Keywords) -> PyResult<Printed> {
    let job = with_seeds_and_stops!(job, keywords)
        .set_if(keywords.parsed("precision", parse::precision)?, Job::precision)
        .set_if(keywords.parsed("simd", choice)?, Job::simd)
        .set_if(keywords.parsed("filler", choice)?, Job::filler)
        .set_if(keywords.parsed("device", choice)?, Job::device)
        .set_if(keywords.trials_out()?, Job::trials_out);
    let outcome =
        background::run(keywords, |link| job.run_with(link.cancel, |event| link.tell(event)))?;
    keywords.warn_of(outcome.warnings())?;
    keywords.warn_of(outcome.failures())?;
    Ok(printed(&outcome))
}

#[pyfunction]
fn estimate(keywords: Keywords) -> PyResult<Printed> {
    let job = keywords
        .figure()?
        .map(Job::of)
        .unwrap_or_default()
        .set_if(keywords.parsed("order", number)?, Job::order)
        .set_if(keywords.parsed("class_", choice)?, Job::class)
        .set_if(keywords.method()?, Job::method)
        .set_if(keywords.path("run")?, Job::directory);
    run_job(job, &keywords)
}

#[pyfunction]
fn resume(keywords: Keywords) -> PyResult<Printed> {
    // A saved sampler is chosen by its schedule if one is given, and else by its method.
    keywords.method()?;
    let sampler = keywords.text("mc_cells")?.or(keywords.text("method")?);
    run_job(Job::resume(keywords.directory()?).set_if(sampler, Job::saved_sampler), &keywords)
}

#[pyfunction]
fn report(keywords: Keywords) -> PyResult<(Printed, Vec<Printed>)> {
    let (paths, into) = (keywords.paths("paths")?, keywords.path("into")?);
    let (sampler, precision) =
        (keywords.text("sampler")?, keywords.parsed("precision", parse::precision)?);
    keywords.at_most_one_of(&["sampler", "into"])?;
    let report = background::run(&keywords, |_| {
        let mut report = Report::read_with(paths, KEYWORDS)?.set_if(precision, Report::precision);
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
    let compare = with_seeds_and_stops!(
        Compare::new(keywords.each("entrants", magicount::parse::entrant)?),
        keywords
    )
    .set_if(keywords.flag("optimize")?, |compare, ()| compare.optimize())
    .set_if(keywords.flag("saved")?, |compare, ()| compare.saved())
    .set_if(keywords.parsed("filler", choice)?, Compare::filler)
    .set_if(keywords.path("run")?, Compare::directory);
    let comparison =
        background::run(&keywords, |link| compare.run_with(link.cancel, |event| link.tell(event)))?;
    keywords.warn_of(comparison.failures())?;
    Ok(printed(&comparison))
}

fn count_of(keywords: &Keywords) -> PyResult<Count> {
    Ok(keywords
        .figure()?
        .map(Count::new)
        .unwrap_or_default()
        .vocabulary(KEYWORDS)
        .set_if(keywords.parsed("order", number)?, Count::order)
        .set_if(keywords.parsed("class_", choice)?, Count::class)
        .set_if(keywords.parsed("shard", str::parse)?, Count::shard)
        .set_if(keywords.parsed("time", parse::time)?, Count::time)
        .set_if(keywords.parsed("threads", number)?, Count::threads)
        .set_if(keywords.parsed("simd", choice)?, Count::simd)
        .set_if(keywords.path("run")?, Count::directory))
}

/// The digits of the count, or `None` while other shards are missing.
#[pyfunction]
fn count(keywords: Keywords) -> PyResult<Option<String>> {
    let count = count_of(&keywords)?;
    let counted =
        background::run(&keywords, |link| count.run_with(link.cancel, |event| link.tell(event)))?;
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
    let (count, area) = (count_of(&keywords)?, keywords.problem()?.cell_names().len());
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
    keywords.seeds()
}

/// A row for each solution.
#[pyfunction]
fn sample<'py>(keywords: Keywords<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (problem, wanted) =
        (keywords.problem()?, keywords.parsed("count", parse::count)?.unwrap_or(1));
    let sample = Sample::new(problem.clone())
        .vocabulary(KEYWORDS)
        .count(wanted)
        .set_if(keywords.parsed("seed", parse::seed)?, Sample::seed)
        .set_if(keywords.method()?, Sample::method)
        .set_if(keywords.parsed("time", parse::time)?, Sample::time)
        .set_if(keywords.parsed("threads", number)?, Sample::threads)
        .set_if(keywords.parsed("simd", choice)?, Sample::simd);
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

fn mean_of(keywords: &Keywords) -> PyResult<Mean> {
    Ok(with_seeds_and_stops!(keywords.figure()?.map(Mean::new).unwrap_or_default(), keywords)
        .set_if(keywords.parsed("order", number)?, Mean::order)
        .set_if(keywords.parsed("class_", choice)?, Mean::class)
        .set_if(keywords.path("run")?, Mean::directory)
        .set_if(keywords.text("name")?, Mean::name)
        .set_if(keywords.parsed("precision", parse::precision)?, Mean::precision)
        .set_if(keywords.method()?, Mean::method)
        .set_if(keywords.parsed("simd", choice)?, Mean::simd))
}

/// A mean, or with `edges` a histogram. The keywords `function` and `where` take an array of
/// solutions, and give a flat one of floats.
#[pyfunction]
fn mean(keywords: Keywords) -> PyResult<Printed> {
    let (mean, has_condition) = (mean_of(&keywords)?, keywords.get("where")?.is_some());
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
    keywords.warn_of(result.means().warnings())?;
    keywords.warn_of(result.means().failures())?;
    Ok(printed(&result))
}

#[pyfunction]
fn shares(keywords: Keywords) -> PyResult<Printed> {
    let mean = mean_of(&keywords)?;
    let shares =
        background::run(&keywords, |link| mean.shares_with(link.cancel, |event| link.tell(event)))?;
    keywords.warn_of(shares.means().warnings())?;
    keywords.warn_of(shares.means().failures())?;
    Ok(printed(&shares))
}

/// Computes a saved run again, and writes its hits to `trials_out`.
#[pyfunction]
fn write_hits(keywords: Keywords) -> PyResult<()> {
    let replay = Replay::new(keywords.directory()?)
        .vocabulary(KEYWORDS)
        .seeds(keywords.seeds()?)
        .set_if(keywords.parsed("threads", number)?, Replay::threads)
        .set_if(keywords.trials_out()?, Replay::trials_out);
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
