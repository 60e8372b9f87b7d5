//! Reads a call's keywords. A value is read from its `str`, as a flag is from its text, so that
//! both take the same notations.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::CString;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use magicount::{Error, Method, Options, Problem, parse};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::vocabulary::KEYWORDS;
use crate::{MagicountWarning, exception};

fn number<T: FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "give a small whole number")
}

/// One of the values that the flag of the same name takes.
fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(&text.replace('_', "-"), true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        format!(
            "choose one of {}",
            Vec::from_iter(values.map(|value| value.get_name().to_owned())).join(", ")
        )
    })
}

fn wrong(name: &str, cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("{name}: {cause}"))
}

fn as_path(name: &str, value: &Bound<'_, PyAny>) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong(name, "give a path, as a str or a pathlib.Path"))
}

/// The keywords of one call. One whose value is `None` was not given.
pub struct Keywords<'py> {
    values: Bound<'py, PyDict>,
    /// The warnings that the call has given.
    warned: RefCell<BTreeSet<String>>,
}

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(values: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self { values: values.cast::<PyDict>()?.to_owned(), warned: RefCell::default() })
    }
}

impl<'py> Keywords<'py> {
    pub fn py(&self) -> Python<'py> {
        self.values.py()
    }

    pub fn get(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.values.get_item(name)?.filter(|value| !value.is_none()))
    }

    pub fn set_interruption(&self, exception: PyErr) -> PyResult<()> {
        self.values.set_item("interruption", exception.into_value(self.py()))
    }

    pub fn is_interrupted(&self) -> bool {
        self.values.contains("interruption").unwrap_or(false)
    }

    pub fn text(&self, name: &str) -> PyResult<Option<String>> {
        self.get(name)?.map(|value| value.str()?.extract()).transpose()
    }

    pub fn parsed<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        self.text(name)?.map(|text| parse(&text).map_err(|cause| wrong(name, cause))).transpose()
    }

    /// The items of a list, each read from its `str`.
    fn each<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Vec<T>> {
        let item = |item: Bound<'_, PyAny>| {
            parse(&item.str()?.extract::<String>()?).map_err(|cause| wrong(name, cause))
        };
        self.items(name)?.into_iter().map(item).collect()
    }

    fn items(&self, name: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.get(name)?
            .map_or(Ok(Vec::new()), |list| list.extract().map_err(|_| wrong(name, "give a list")))
    }

    fn flag(&self, name: &str) -> PyResult<bool> {
        self.get(name)?.map_or(Ok(false), |value| value.is_truthy())
    }

    pub fn path(&self, name: &str) -> PyResult<Option<PathBuf>> {
        self.get(name)?.map(|value| as_path(name, &value)).transpose()
    }

    pub fn paths(&self, name: &str) -> PyResult<Vec<PathBuf>> {
        let paths = self
            .items(name)?
            .iter()
            .map(|value| as_path(name, value))
            .collect::<PyResult<Vec<_>>>()?;
        if paths.is_empty() { Err(wrong(name, "give a run directory")) } else { Ok(paths) }
    }

    /// The run directory of a call that must have one.
    pub fn directory(&self) -> PyResult<PathBuf> {
        self.path("run")?.ok_or_else(|| wrong("run", "give a run directory"))
    }

    pub fn at_most_one_of(&self, names: &[&str]) -> PyResult<()> {
        let given = names.iter().filter(|name| self.get(name).is_ok_and(|value| value.is_some()));
        match Vec::from_iter(given)[..] {
            [one, other, ..] => {
                Err(wrong(one, format_args!("it cannot be given with {other}: drop one of them")))
            }
            _ => Ok(()),
        }
    }

    /// The seeds, and the samplers that their file names.
    pub fn seeds(&self) -> PyResult<(Vec<u64>, Vec<String>)> {
        self.at_most_one_of(&["seed", "seeds", "seed_file"])?;
        let seeds = match (self.path("seed_file")?, self.text("seed_column")?) {
            (Some(path), column) => {
                Some(parse::seed_file(&path, column.as_deref(), KEYWORDS).map_err(exception)?)
            }
            (None, Some(_)) => return Err(wrong("seed_column", "it needs a seed_file")),
            (None, None) => self.parsed("seeds", parse::seeds)?,
        };
        let Some(seeds) = seeds else {
            return Ok((Vec::from_iter(self.parsed("seed", parse::seed)?), Vec::new()));
        };
        self.warn_of(seeds.warnings())?;
        Ok((seeds.to_vec(), seeds.samplers()))
    }

    fn method(&self) -> PyResult<Option<Method>> {
        match (self.parsed("method", parse::method)?, self.parsed("mc_cells", str::parse)?) {
            (None | Some(Method::Cells(_)), Some(schedule)) => Ok(Some(Method::Cells(schedule))),
            (Some(_), Some(_)) => Err(wrong(
                "mc_cells",
                "it belongs to method=\"cells\": drop it, or the other method",
            )),
            (method, None) => Ok(method),
        }
    }

    /// The figure in a file, or in a dict, which has been made into `figure_json`.
    pub fn figure(&self) -> PyResult<Option<Problem>> {
        self.at_most_one_of(&["figure", "order"])?;
        self.at_most_one_of(&["figure", "class_"])?;
        match self.text("figure_json")? {
            Some(json) => figure_of_json(&json).map(Some).map_err(|cause| wrong("figure", cause)),
            None => {
                self.path("figure")?.map(Problem::from_figure_file).transpose().map_err(exception)
            }
        }
    }

    /// The options of any job. A keyword that a function does not take is never there.
    pub fn options(&self) -> PyResult<Options> {
        let (method, (seeds, samplers_of_seeds)) = (self.method()?, self.seeds()?);
        Ok(Options {
            problem: self.figure()?,
            order: self.parsed("order", number)?,
            class: self.parsed("class_", choice)?,
            directory: self.path("run")?,
            folder_if_long: self.path("folder_if_long")?,
            task: self.text("task")?,
            method,
            lacks_schedule: matches!(method, Some(Method::Cells(_)))
                && self.get("mc_cells")?.is_none(),
            device: self.parsed("device", choice)?,
            entrants: self.each("entrants", parse::entrant)?,
            optimize: self.flag("optimize")?,
            saved: self.flag("saved")?,
            shard: self.parsed("shard", str::parse)?,
            name: self.text("name")?,
            seeds,
            samplers_of_seeds,
            trials: self.parsed("trials", parse::count)?,
            time: self.parsed("time", parse::time)?,
            precision: self.parsed("precision", parse::precision)?,
            threads: self.parsed("threads", number)?,
            simd: self.parsed("simd", choice)?.unwrap_or_default(),
            filler: self.parsed("filler", choice)?,
            trials_out: self.path("trials_out")?,
            vocabulary: KEYWORDS,
            ..Options::default()
        })
    }

    /// Gives each warning that this call has not given yet, at the line of the user's call.
    pub fn warn_of(&self, warnings: impl IntoIterator<Item = impl Display>) -> PyResult<()> {
        let category = self.py().get_type::<MagicountWarning>();
        for warning in warnings {
            let text = warning.to_string().replace('\0', "");
            if !self.is_interrupted() && self.warned.borrow_mut().insert(text.clone()) {
                // The user's line is the third frame, after `call` and the package's function.
                PyErr::warn(self.py(), &category, &CString::new(text)?, 3)?;
            }
        }
        Ok(())
    }
}

fn figure_of_json(json: &str) -> Result<Problem, String> {
    let figure: serde_json::Value =
        serde_json::from_str(json).map_err(|error| error.to_string())?;
    let text = toml::to_string(&figure)
        .map_err(|error| format!("{error}: give numbers of 64 bits, text, lists and dicts"))?;
    // The number of a line in that text would mean nothing to the caller.
    let cause = |error: Error| {
        error.to_string().split_once(": ").map(|parts| parts.1.into()).unwrap_or_default()
    };
    Problem::from_figure(&text).map_err(cause)
}
