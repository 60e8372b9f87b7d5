//! What is kept of a run of trials: counts and exact sums, which merge in any order.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::exact::{Exact, PowerSums};
use super::{MeanSums, Wide};

/// The totals of some trials.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub trials: u64,
    /// The trials above zero.
    pub hits: u64,
    /// Σx, Σx², Σx³ and Σx⁴. The last two describe the tail.
    pub sums: [Exact; 4],
    /// Σx and Σx² of each of Trump's cases A and B.
    #[serde(rename = "parts", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cases: BTreeMap<String, [Exact; 2]>,
    /// For an approximation, the bound on the relative error from cutting it off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<Exact>,
    /// For a mean. These alone depend on the order of merging, in their last bits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub means: Option<Box<MeanSums>>,
}

impl Tally {
    /// The tally of trials that are each `factor` times as large.
    pub fn times(mut self, factor: &BigUint) -> Self {
        for (sum, power) in self.sums.iter_mut().zip(1..) {
            *sum = Exact::new(factor.pow(power), 0) * sum;
        }
        self
    }

    /// The sum of trials that are whole numbers.
    pub fn whole_sum(&self) -> BigUint {
        self.sums[0].floor()
    }

    /// Those that the functions of a mean were given.
    pub fn solutions(&self) -> u64 {
        self.means.as_ref().map_or(0, |sums| sums.solutions)
    }

    pub fn merge(&mut self, other: &Tally) {
        fn add_all(sums: &mut [Exact], others: &[Exact]) {
            sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
        }
        self.trials = self.trials.saturating_add(other.trials);
        self.hits = self.hits.saturating_add(other.hits);
        add_all(&mut self.sums, &other.sums);
        self.cutoff = self.cutoff.take().or_else(|| other.cutoff.clone());
        if let Some(sums) = &other.means {
            self.means.get_or_insert_default().merge(sums);
        }
        for (name, sums) in &other.cases {
            add_all(self.cases.entry(name.clone()).or_default(), sums);
        }
    }
}

/// Collects trial values into a [`Tally`].
#[derive(Default)]
pub(crate) struct Accumulator {
    trials: u64,
    hits: u64,
    sums: PowerSums,
    cases: BTreeMap<&'static str, PowerSums>,
    /// For an approximation, the bound on the relative error from cutting it off.
    pub cutoff: Option<f64>,
    /// If this is set, each hit is added to it.
    pub listed: Option<Vec<Hit>>,
}

/// A trial above zero.
pub(crate) struct Hit {
    /// The trials that the accumulator took before it.
    pub place: u64,
    pub value: Wide,
    pub cases: Vec<Wide>,
}

impl Accumulator {
    pub fn new(lists_hits: bool) -> Self {
        Self { listed: lists_hits.then(Vec::new), ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, value: Wide) {
        self.trials += 1;
        if !value.is_zero() {
            self.add_hit(value, &[]);
        }
    }

    /// Adds trials whose value is zero.
    pub fn add_misses(&mut self, trials: u64) {
        self.trials += trials;
    }

    fn add_hit(&mut self, value: Wide, cases: &[(&'static str, Wide)]) {
        self.hits += 1;
        self.sums.add(value);
        for &(name, value) in cases {
            self.cases.entry(name).or_default().add(value);
        }
        if let Some(listed) = &mut self.listed {
            let cases = cases.iter().map(|case| case.1).collect();
            listed.push(Hit { place: self.trials - 1, value, cases });
        }
    }

    /// Adds one hit, whose value is the sum of its cases.
    pub fn add_cases(&mut self, cases: &[(&'static str, Wide)]) {
        self.trials += 1;
        self.add_hit(cases.iter().fold(Wide::ZERO, |sum, case| sum + case.1), cases);
    }

    pub fn finish(&self) -> Tally {
        let cases = self.cases.iter().map(|(name, sums)| (name.to_string(), sums.totals()));
        Tally {
            trials: self.trials,
            hits: self.hits,
            sums: self.sums.totals(),
            cases: cases.collect(),
            cutoff: self.cutoff.map(|error| Wide::new(error).into()),
            means: None,
        }
    }
}

impl Extend<Wide> for Accumulator {
    fn extend<I: IntoIterator<Item = Wide>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

impl FromIterator<Wide> for Tally {
    fn from_iter<I: IntoIterator<Item = Wide>>(values: I) -> Self {
        let mut accumulator = Accumulator::default();
        accumulator.extend(values);
        accumulator.finish()
    }
}

/// A tally with the time that went into it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub tally: Tally,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// CPU time spent past the end of the tally when it was last cut off.
    pub abandoned_seconds: f64,
}

impl Work {
    pub fn merge(&mut self, other: &Work) {
        self.tally.merge(&other.tally);
        self.cpu_seconds += other.cpu_seconds;
        self.wall_seconds += other.wall_seconds;
        self.abandoned_seconds += other.abandoned_seconds;
    }
}

impl<'a> std::iter::Sum<&'a Work> for Work {
    fn sum<I: Iterator<Item = &'a Work>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total.merge(part));
        total
    }
}
