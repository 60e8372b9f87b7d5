//! The one place that knows which samplers there are, what they are called and how to make them.

use std::fmt;
use std::sync::Arc;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::cells::CellSampler;
use crate::cells::order::Case;
use crate::lines::LineSampler;
use crate::lines::plan::MAX_BYTE_ORDER;
use crate::run::Sampler;
use crate::stats::{Calibration, Doubt};
use crate::{CellRange, Class, Error, Filler, Simd};

pub(crate) const ORDERS: std::ops::RangeInclusive<usize> = 3..=30;

// Whatever changes what a seed draws needs a new version here. Tallies of the old version still
// open and pool, and the digests in `selftest.rs` catch a change that nobody meant.
const LINES_VERSION: u32 = 1;
const GPU_LINES_VERSION: u32 = 1;
const CELLS_VERSION: u32 = 1;

/// How the squares are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A whole line at a time: any order, and by far the cheaper.
    #[default]
    Lines,
    /// Walter Trump's backtracking for magic squares of order 6, with these cells random.
    Cells(CellRange),
}

/// What runs the trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// The processor's cores
    #[default]
    Cpu,
    /// A graphics card, for the line method
    Gpu,
}

/// What is being counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub order: usize,
    pub class: Class,
}

impl Problem {
    /// Trump's, and the default.
    pub const MAGIC_6: Self = Self { order: 6, class: Class::Magic };
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} squares of order {}", self.class, self.order)
    }
}

/// All that decides the digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub problem: Problem,
    pub method: Method,
    pub device: Device,
}

/// All that decides only the speed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Machine {
    pub threads: Option<usize>,
    pub simd: Simd,
    pub filler: Filler,
    /// A GPU's number, or part of its name.
    pub adapter: Option<String>,
    /// Whether a GPU's trials are computed by their oracle, on the CPU.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    pub emulate_gpu: bool,
}

impl Spec {
    pub fn name(self) -> SamplerName {
        let Problem { order, class } = self.problem;
        let name = match (self.method, self.device) {
            (Method::Cells(range), _) => format!("cells-v{CELLS_VERSION}-{class}-{order}-{range}"),
            (_, Device::Cpu) => format!("lines-v{LINES_VERSION}-{class}-{order}"),
            (_, Device::Gpu) => format!("lines-gpu-v{GPU_LINES_VERSION}-{class}-{order}"),
        };
        SamplerName(name.into())
    }

    pub fn sampler(self, machine: &Machine) -> Result<Box<dyn Sampler>, Error> {
        self.check().map_err(Error::Input)?;
        let (name, simd) = (self.name().to_string(), machine.simd.resolve()?);
        Ok(match (self.method, self.device) {
            (Method::Cells(range), _) => {
                Box::new(CellSampler { name, range, filler: machine.filler })
            }
            (_, Device::Cpu) => Box::new(LineSampler::new(name, self.problem, simd)),
            #[cfg(feature = "gpu")]
            (_, Device::Gpu) if machine.emulate_gpu => {
                Box::new(crate::gpu::Emulator::new(name, self.problem))
            }
            #[cfg(feature = "gpu")]
            (_, Device::Gpu) => Box::new(crate::gpu::GpuSampler::new(
                name,
                self.problem,
                machine.adapter.as_deref(),
            )?),
            #[cfg(not(feature = "gpu"))]
            (_, Device::Gpu) => return Err(no_gpu_support(machine)),
        })
    }

    fn check(self) -> Result<(), String> {
        let (order, last) = (self.problem.order, ORDERS.end());
        let reason = match order {
            0 => "there is no square of order 0",
            1 => "order 1 has just the one square, so there is nothing to estimate",
            2 => "no square of order 2 is magic or semi-magic, so there is nothing to estimate",
            _ if order > *last => "the line method is tuned and tested only up to its limit",
            _ => "",
        };
        if !reason.is_empty() {
            return Err(format!("{reason}: choose an order from 3 to {last}"));
        }
        match (self.method, self.device) {
            (Method::Cells(_), _) if self.problem != Problem::MAGIC_6 => Err(format!(
                "Trump's cell method counts only {}: use --method lines for {}",
                Problem::MAGIC_6,
                self.problem
            )),
            (Method::Cells(_), Device::Gpu) => {
                Err("the cell method does not run on a GPU: use --method lines or --device cpu"
                    .into())
            }
            (_, Device::Gpu) if order > MAX_BYTE_ORDER => Err(format!(
                "the GPU runs orders 3 to {MAX_BYTE_ORDER}, whose sums fit bytes: use --device cpu for \
                 order {order}"
            )),
            _ => Ok(()),
        }
    }
}

#[cfg(not(feature = "gpu"))]
pub(crate) fn no_gpu_support(machine: &Machine) -> Error {
    let adapter = machine.adapter.as_deref().unwrap_or("a GPU");
    Error::Input(format!(
        "this build cannot use {adapter}: build without --no-default-features, or use --device cpu"
    ))
}

/// A sampler as run directories know it, such as `lines-v1-magic-6` or `cells-v1-magic-6-2..15`.
/// It may be one that this release cannot run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct SamplerName(Arc<str>);

impl SamplerName {
    /// `lines` or `cells`.
    pub fn method(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    pub fn range(&self) -> Option<CellRange> {
        self.0.rsplit('-').next()?.parse().ok()
    }

    /// The named parts of its trials.
    pub fn parts(&self) -> Vec<&'static str> {
        self.range().map_or(Vec::new(), |_| Case::BOTH.map(Case::name).into())
    }

    fn device(&self) -> Device {
        if self.0.contains("-gpu-") { Device::Gpu } else { Device::Cpu }
    }

    /// This release's version of the same sampler.
    pub fn successor(&self) -> Option<Spec> {
        let method = match self.method() {
            "lines" => Method::Lines,
            "cells" => Method::Cells(self.range()?),
            _ => return None,
        };
        let order = self.0.rsplit('-').find_map(|word| word.parse().ok())?;
        let class = if self.0.contains("-semi-magic-") { Class::SemiMagic } else { Class::Magic };
        Some(Spec { problem: Problem { order, class }, method, device: self.device() })
    }

    /// The sampler itself, unless it is retired.
    pub fn current_spec(&self) -> Option<Spec> {
        self.successor().filter(|spec| spec.name() == *self)
    }

    pub fn calibration(&self) -> Calibration {
        // A trial of `lines` averages hundreds of particles and is nearly normal. One of `cells`
        // follows a single path, and even its hits are skewed.
        let least_hits = if self.method() == "lines" { 200 } else { 400 };
        Calibration { least_hits, on_device: self.device() == Device::Gpu }
    }

    /// A doubt in words, with this sampler's remedy.
    pub fn explain(&self, doubt: Doubt) -> String {
        let usual = CellRange::default();
        match (doubt, self.range()) {
            (Doubt::NoTrials | Doubt::NoHits, Some(range)) if range != usual => {
                format!("{doubt}, or choose a range whose trials finish and hit, such as {usual}")
            }
            _ => doubt.to_string(),
        }
    }
}

impl TryFrom<String> for SamplerName {
    type Error = &'static str;

    /// Only plain names are read, so they are safe in CSV, SVG and a terminal.
    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        if is_plain { Ok(Self(name.into())) } else { Err("a sampler's name is not plain text") }
    }
}

impl From<SamplerName> for String {
    fn from(name: SamplerName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for SamplerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
