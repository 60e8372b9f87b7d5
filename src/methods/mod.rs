//! The table of methods, and which of them is the default. The flags, Python, the self-test and the
//! benchmarks all read the table.

pub(crate) mod cells;
mod counter;
mod entry;
pub(crate) mod lifting;
pub(crate) mod lines;
mod partitions;
mod proof;
pub(crate) mod sampler;
pub(crate) mod search;
mod series;
mod shuffle;
mod solution_list;
mod spec;

use std::mem::discriminant;

use crate::figure::{Class, Problem, ProblemKind};
use crate::methods::sampler::{Device, Sampler, Simd, SolutionSampler};
use crate::stats::Calibration;
use crate::text::{Remedy, message};
use crate::{Cancel, Error};
pub use cells::{CellSchedule, Filler};
pub(crate) use counter::{CountName, PartCounter};
pub(crate) use entry::Entry;
pub(crate) use proof::{Prepared, Proof};
use solution_list::SolutionList;
pub(crate) use spec::Spec;

/// How the squares are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// A whole line at a time: magic and semi-magic squares up to order 30.
    #[default]
    Lines,
    /// Walter Trump's backtracking for magic squares of order 6, with these cells random.
    Cells(CellSchedule),
    /// Guided backtracking: any class up to order 16, and any figure.
    Search,
    /// The moment series: an approximation, for any class from order 7 to 1,000.
    Series,
    /// A bit plane at a time: pandiagonal squares up to order 9, and associative and ultramagic
    /// ones up to 11.
    Lifting,
}

pub(crate) const TABLE: [&Entry; 5] = [
    &lines::entry::ENTRY,
    &cells::entry::ENTRY,
    &search::entry::ENTRY,
    &series::entry::ENTRY,
    &lifting::entry::ENTRY,
];

/// The settings that change the speed and no digit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Machine {
    pub threads: Option<usize>,
    pub simd: Simd,
    pub filler: Option<Filler>,
    /// A GPU's number, or part of its name.
    pub adapter: Option<String>,
    /// Whether a GPU's trials are computed by their oracle, on the CPU.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub emulate_gpu: bool,
}

impl Machine {
    fn with(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }
}

impl Method {
    /// Every method, and Trump's with its default schedule.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.into_iter().map(|entry| entry.method)
    }

    pub(crate) fn entry(self) -> &'static Entry {
        let is_own = |entry: &&Entry| discriminant(&entry.method) == discriminant(&self);
        TABLE.into_iter().find(is_own).expect("every method has a row")
    }

    /// The method for a problem when none is chosen. It is the cheapest unbiased one, at the orders
    /// where that finds solutions within the default time, and else the series.
    pub(crate) fn default_for(problem: &Problem) -> Self {
        let (order, class) = match problem.0 {
            ProblemKind::Squares { order, class } => (order, class),
            ProblemKind::Figure(_) => return Self::Search,
        };
        match (class, order) {
            (Class::Magic | Class::SemiMagic, _) if order <= *lines::ORDERS.end() => Self::Lines,
            (Class::Pandiagonal, 7 | 8) | (Class::Associative | Class::Ultramagic, 7..=9 | 11) => {
                Self::Lifting
            }
            (Class::Associative, ..=16) | (Class::Pandiagonal | Class::Ultramagic, ..=6) => {
                Self::Search
            }
            _ => Self::Series,
        }
    }

    /// The systematic error that the series would have, where it is known to be small.
    pub(crate) fn error_of_series(problem: &Problem) -> Option<f64> {
        let (order, class) = problem.as_squares()?;
        Some(series::approximation(order, class))
            .filter(|a| a.caveat.is_none())
            .map(|a| a.unseen_error)
    }

    /// The first word of its samplers' names.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// A line of help, with the problems that it serves.
    pub fn about(self) -> &'static str {
        self.entry().about
    }

    /// A schedule as `2..15`, and any other method by its name.
    pub fn label(self) -> String {
        self.schedule().map_or(self.name().into(), |schedule| schedule.to_string())
    }

    pub(crate) fn is_tuned(self) -> bool {
        self == Self::Cells(CellSchedule::TUNED)
    }

    /// The label for people, who know one schedule as `tuned`.
    pub fn short_name(self) -> String {
        if self.is_tuned() { "tuned".into() } else { self.label() }
    }

    /// A sentence that spells out a schedule which has a name.
    pub fn note_on_name(self) -> Option<String> {
        self.is_tuned().then(|| format!("The schedule called tuned is {}.", self.label()))
    }

    /// The inverse of [`Self::label`], for a method that can be compared.
    pub(crate) fn from_label(text: &str) -> Result<Self, String> {
        let named = Self::from_name(&text.to_ascii_lowercase(), None);
        match named.filter(|method| method.can_be_compared()) {
            Some(method) => Ok(method),
            None => text
                .parse()
                .map(Self::Cells)
                .map_err(|error| format!("{error}; or give `lines` or `search`")),
        }
    }

    pub(crate) fn can_be_compared(self) -> bool {
        self.entry().can_be_compared
    }

    /// The advice to use this method.
    pub(crate) fn remedy(self) -> Remedy {
        Remedy::Method(self.name())
    }

    /// The inverse of [`Self::name`] and [`Self::schedule`]. A test checks it for every method.
    fn from_name(name: &str, schedule: Option<CellSchedule>) -> Option<Self> {
        let entry = TABLE.into_iter().find(|entry| entry.name == name)?;
        let fits = entry.method.schedule().is_some() == schedule.is_some();
        fits.then(|| schedule.map_or(entry.method, Self::Cells))
    }

    /// Its random cells, if it is Trump's method.
    pub fn schedule(self) -> Option<CellSchedule> {
        if let Self::Cells(schedule) = self { Some(schedule) } else { None }
    }

    /// The cases whose values add up to a trial.
    pub(crate) fn cases(self) -> Vec<&'static str> {
        let both = self.schedule().map(|_| cells::order::Case::BOTH);
        both.into_iter().flatten().map(cells::order::Case::name).collect()
    }
}

/// The name of each method, with the method and a problem that the benchmark measures it on.
pub fn benchmarks() -> impl Iterator<Item = (&'static str, Method, Problem)> {
    Method::all().flat_map(|method| {
        method.entry().benchmarks.iter().flat_map(move |&(class, orders)| {
            orders.iter().map(move |&order| (method.name(), method, Problem::squares(order, class)))
        })
    })
}

/// The exact counter of a problem.
pub(crate) fn counter(
    problem: &Problem,
    simd: Simd,
    cancel: &Cancel,
) -> Result<Prepared<Box<dyn PartCounter>>, Error> {
    if let Some(partitions) = partitions::Partitions::new(problem, simd) {
        return Ok(Prepared::Ready(Box::new(partitions)));
    }
    Ok(search::Counter::new(problem, simd, cancel)?
        .map(|counter| Box::new(search::SearchParts::new(counter)) as _))
}

impl Spec {
    /// Makes the sampler, or says why the method cannot take the problem.
    pub fn prepare(
        &self,
        machine: &Machine,
        cancel: &Cancel,
    ) -> Result<Prepared<Box<dyn Sampler>>, Error> {
        self.check_order()?;
        assert!(!self.is_retired(), "no trial is added under the name of another version");
        machine.simd.resolve()?;
        let entry = self.method.entry();
        let make = match self.device {
            Device::Cpu => entry.sampler,
            Device::Gpu => entry.gpu_sampler.ok_or_else(|| {
                Error::input(message!(entry.name, " does not run on a GPU: use ", Remedy::Cpu))
            })?,
        };
        make(self, machine, cancel)
    }

    /// Makes the sampler of a problem that is known to have no exact answer, such as one
    /// of the self-test.
    pub fn sampler(&self, machine: &Machine, cancel: &Cancel) -> Result<Box<dyn Sampler>, Error> {
        self.prepare(machine, cancel)?.ready(&self.problem)
    }

    /// Makes the sampler that a sample accepts or rejects trials of, with the name that keys its draws.
    pub fn rejection_sampler(
        &self,
        machine: &Machine,
        cancel: &Cancel,
    ) -> Result<(Box<dyn SolutionSampler>, String), Error> {
        if self.method != Method::Lines {
            let sampler = self.solution_sampler(machine, cancel)?.ready(&self.problem)?;
            return Ok((sampler, format!("sample-{}", self.name())));
        }
        let name = format!("sample-lines-v1-{}", self.problem.key());
        let (target, simd) = (lines::Target::of(&self.problem)?, machine.simd.resolve()?);
        Ok((
            Box::new(lines::LineSampler::new(
                name.clone(),
                target,
                lines::Populations::Small,
                simd,
            )),
            name,
        ))
    }

    /// Makes the sampler of weighted solutions, or says why the method has none.
    pub fn solution_sampler(
        &self,
        machine: &Machine,
        cancel: &Cancel,
    ) -> Result<Prepared<Box<dyn SolutionSampler>>, Error> {
        let make = self.method.entry().solution_sampler.ok_or_else(|| {
            let [lines, search, lifting] =
                [Method::Lines, Method::Search, Method::Lifting].map(Method::remedy);
            Error::input(message!(
                self.method.name(),
                " cannot draw squares: use ",
                lines,
                ", ",
                search,
                " or ",
                lifting
            ))
        })?;
        make(self, machine, cancel)
    }

    fn check_order(&self) -> Result<(), Error> {
        let reason = match self.problem.order() {
            Some(0) => "there is no square of order 0",
            Some(1) => "order 1 has just the one square, so there is nothing to estimate",
            Some(2) => {
                "no square of order 2 is magic or semi-magic, so there is nothing to estimate"
            }
            _ => return Ok(()),
        };
        Err(Error::input(format!("{reason}: choose an order from 3 up")))
    }

    /// Whether it is the retired search on a figure file, which could give a rich branch a chance that no run would meet.
    pub fn can_starve(&self) -> bool {
        self.method == Method::Search && self.problem.as_figure().is_some() && self.version == 1
    }

    pub fn calibration(&self) -> Calibration {
        let squares = self.problem.as_squares().filter(|_| self.method == Method::Series);
        let approximation = squares.map(|(order, class)| series::approximation(order, class));
        Calibration {
            approximation,
            on_device: self.device == Device::Gpu,
            can_starve: self.can_starve(),
            ..Calibration::with_hits(self.method.entry().min_hits)
        }
    }
}
