//! Binary fractions of any length. Their sums do not round, so they do not depend on the order of
//! the terms: not on scheduling, on where a run was cut, or on how runs were merged.

use std::ops::{AddAssign, Mul};

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::Wide;

/// `integer` × 2^`exponent`, with an odd or zero integer so that equal numbers compare equal.
/// It is stored as a hexadecimal floating-point literal, such as `0x1a3p-7`.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Exact {
    integer: BigUint,
    exponent: i64,
}

/// A bound on a stored exponent. The fourth power of the count for order 1,000 is within it, and a
/// shift by it is still quick.
const MAX_STORED_EXPONENT: i64 = 1 << 27;

impl Exact {
    pub fn new(integer: BigUint, exponent: i64) -> Self {
        match integer.trailing_zeros() {
            Some(zeros) => Self { integer: integer >> zeros, exponent: exponent + zeros as i64 },
            None => Self::default(),
        }
    }

    pub fn to_wide(&self) -> Wide {
        Wide::from_integer(&self.integer, self.exponent)
    }

    pub fn floor(&self) -> BigUint {
        &self.integer << self.exponent.max(0) >> (-self.exponent).max(0)
    }

    /// `self − other`, rounded only after the subtraction.
    pub fn minus(&self, other: &Self) -> Wide {
        let (a, b, exponent) = self.aligned(other);
        if a >= b {
            Wide::from_integer(&(a - b), exponent)
        } else {
            -Wide::from_integer(&(b - a), exponent)
        }
    }

    fn aligned(&self, other: &Self) -> (BigUint, BigUint, i64) {
        // Zero has no exponent of its own, and aligning to 0 would write out every digit.
        let nonzero = [self, other].into_iter().filter(|x| x.integer != BigUint::ZERO);
        let exponent = nonzero.map(|x| x.exponent).min().unwrap_or(0);
        let shifted = |x: &Self| &x.integer << (x.exponent - exponent).max(0);
        (shifted(self), shifted(other), exponent)
    }
}

impl From<u64> for Exact {
    fn from(integer: u64) -> Self {
        Self::new(integer.into(), 0)
    }
}

impl From<Wide> for Exact {
    fn from(magnitude: Wide) -> Self {
        let (integer, exponent) = magnitude.to_integer();
        Self::new(integer.into(), exponent)
    }
}

impl AddAssign<&Exact> for Exact {
    fn add_assign(&mut self, other: &Exact) {
        let (a, b, exponent) = self.aligned(other);
        *self = Self::new(a + b, exponent);
    }
}

impl Mul<&Exact> for Exact {
    type Output = Exact;
    fn mul(self, other: &Exact) -> Exact {
        Exact::new(self.integer * &other.integer, self.exponent + other.exponent)
    }
}

impl From<Exact> for String {
    fn from(value: Exact) -> Self {
        format!("0x{:x}p{}", value.integer, value.exponent)
    }
}

impl TryFrom<String> for Exact {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (digits, exponent) = text.strip_prefix("0x")?.split_once('p')?;
            let exponent = exponent.parse::<i32>().ok()?.into();
            let integer = BigUint::parse_bytes(digits.as_bytes(), 16)?;
            (i64::abs(exponent) <= MAX_STORED_EXPONENT).then(|| Self::new(integer, exponent))
        };
        parse().ok_or_else(|| "a sum is not a hexadecimal float".to_owned())
    }
}

/// Adds up the first four powers of many doubles exactly, with no allocation for each term.
///
/// Terms with the same exponent share a bin. There each 64-bit limb of each power has a 128-bit
/// total of its own, so nothing carries until the end.
#[derive(Default)]
pub(crate) struct PowerSums {
    bins: Vec<(i64, [[u128; 4]; 4])>,
}

impl PowerSums {
    pub fn add(&mut self, value: Wide) {
        let (mantissa, exponent) = value.to_integer();
        let bin = self.bins.iter().position(|bin| bin.0 == exponent).unwrap_or_else(|| {
            self.bins.push((exponent, [[0; 4]; 4]));
            self.bins.len() - 1
        });
        let mut power = [1u64, 0, 0, 0];
        for totals in &mut self.bins[bin].1 {
            let mut carry = 0;
            for (limb, total) in power.iter_mut().zip(totals) {
                let product = u128::from(*limb) * u128::from(mantissa) + carry;
                (*limb, carry) = (product as u64, product >> 64);
                *total += u128::from(*limb);
            }
        }
    }

    pub fn totals<const POWERS: usize>(&self) -> [Exact; POWERS] {
        std::array::from_fn(|index| {
            let mut sum = Exact::default();
            for (exponent, totals) in &self.bins {
                let limbs = totals[index].iter().rev();
                let integer = limbs.fold(BigUint::ZERO, |high, &limb| (high << 64u8) + limb);
                sum += &Exact::new(integer, exponent * (index as i64 + 1));
            }
            sum
        })
    }
}
