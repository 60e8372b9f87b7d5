//! Floating-point numbers with a 64-bit exponent: counts pass 1e308 at order 15.
//!
//! The arithmetic is IEEE +, −, ×, ÷ and √ on the mantissa, so it gives the same bits everywhere.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigUint;

/// A finite number with the precision of an `f64` and practically no limit on its size.
///
/// It prints in scientific notation: with all 17 digits by default, or as `{:.3}` asks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide {
    /// Zero, or of magnitude in [1, 2).
    mantissa: f64,
    exponent: i64,
}

const FRACTION_BITS: i64 = 52;
const EXPONENT_MASK: u64 = 0x7ff << FRACTION_BITS;
const BIAS: i64 = 1023;

/// 2^exponent, for the exponents of normal doubles.
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

impl Wide {
    pub(crate) const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };

    /// `value` × 2^`exponent`.
    pub(crate) fn scaled(value: f64, exponent: i64) -> Self {
        debug_assert!(value.is_finite());
        if !value.is_normal() {
            return Self::ZERO;
        }
        let bits = value.to_bits();
        Self {
            mantissa: f64::from_bits(bits & !EXPONENT_MASK | 1f64.to_bits()),
            exponent: exponent + ((bits & EXPONENT_MASK) >> FRACTION_BITS) as i64 - BIAS,
        }
    }

    pub(crate) fn new(value: f64) -> Self {
        Self::scaled(value, 0)
    }

    /// `integer` × 2^`exponent`, rounded.
    pub(crate) fn from_integer(integer: &BigUint, exponent: i64) -> Self {
        let dropped = integer.bits().saturating_sub(64);
        let top = (integer >> dropped).iter_u64_digits().next().unwrap_or(0);
        Self::scaled(top as f64, exponent + dropped as i64)
    }

    /// `digits` × 10^`power`, rounded.
    pub(crate) fn from_decimal(digits: u128, power: u32) -> Self {
        Self::from_integer(&(BigUint::from(10u8).pow(power) * digits), 0)
    }

    /// The magnitude, exactly, as an integer and a power of two.
    pub(crate) fn to_integer(self) -> (u64, i64) {
        let integer = self.mantissa.abs() * power_of_two(FRACTION_BITS);
        (integer as u64, self.exponent - FRACTION_BITS)
    }

    /// The nearest `f64`: infinite or zero when the number is out of its range.
    pub fn to_f64(self) -> f64 {
        match self.exponent {
            1024.. => self.mantissa * f64::INFINITY,
            ..-1022 => 0.0,
            exponent => self.mantissa * power_of_two(exponent),
        }
    }

    /// The logarithm to base ten.
    pub fn log10(self) -> f64 {
        self.mantissa.log10() + self.exponent as f64 * std::f64::consts::LOG10_2
    }

    pub(crate) fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub(crate) fn squared(self) -> Self {
        self * self
    }

    pub(crate) fn sqrt(self) -> Self {
        let even = self.mantissa * power_of_two(self.exponent.rem_euclid(2));
        Self::scaled(even.sqrt(), self.exponent.div_euclid(2))
    }

    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// `self / other` as a plain number.
    pub(crate) fn ratio(self, other: Self) -> f64 {
        (self / other).to_f64()
    }

    /// The magnitude × 10^`power`, rounded to an integer.
    fn shifted_decimal(self, power: i64) -> BigUint {
        let (integer, exponent) = self.to_integer();
        let ten = |power: i64| BigUint::from(10u8).pow(power.max(0) as u32);
        let numerator = (ten(power) * integer) << exponent.max(0);
        let denominator = ten(-power) << (-exponent).max(0);
        (numerator * 2u8 + &denominator) / (denominator * 2u8)
    }
}

impl fmt::Display for Wide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let decimals = f.precision().unwrap_or(16);
        // The logarithm only gives a lower bound on the power; integers settle it.
        let mut power = ((self.exponent as f64) * std::f64::consts::LOG10_2).floor() as i64 - 1;
        let digits = loop {
            let digits = self.shifted_decimal(decimals as i64 - power).to_string();
            if digits.len() == decimals + 1 {
                break digits;
            }
            power += 1;
        };
        let sign = if self.mantissa < 0.0 { "-" } else { "" };
        let point = if decimals > 0 { "." } else { "" };
        write!(f, "{sign}{}{point}{}e{power}", &digits[..1], &digits[1..])
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::scaled(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Mul<f64> for Wide {
    type Output = Self;
    fn mul(self, other: f64) -> Self {
        Self::scaled(self.mantissa * other, self.exponent)
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        Self::scaled(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl Div<f64> for Wide {
    type Output = Self;
    fn div(self, other: f64) -> Self {
        Self::scaled(self.mantissa / other, self.exponent)
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self };
        }
        let exponent = self.exponent.max(other.exponent);
        let aligned = |x: Self| x.mantissa * power_of_two((x.exponent - exponent).max(-200));
        Self::scaled(aligned(self) + aligned(other), exponent)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Sub for Wide {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*self - *other).mantissa.partial_cmp(&0.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn agrees_with_doubles(a in -1e100..1e100f64, b in 1e-9..1e9f64) {
            let (x, y) = (Wide::new(a), Wide::new(b));
            prop_assert_eq!((x * y).to_f64(), a * b);
            prop_assert_eq!((x / y).to_f64(), a / b);
            prop_assert_eq!((x - y).to_f64(), a - b);
            prop_assert_eq!(y.sqrt().to_f64(), b.sqrt());
            prop_assert_eq!(x < y, a < b);
            prop_assert_eq!(x.to_string().parse::<f64>().unwrap(), a);
            prop_assert_eq!(format!("{y:.5}"), format!("{b:.5e}"));
        }
    }

    #[test]
    fn holds_the_square_of_the_order_30_count() {
        let count = Wide::from_decimal(656, 2054);
        assert_eq!(format!("{:.4}", count.squared()), "4.3034e4113");
        assert_eq!(format!("{:.2}", count.squared().sqrt()), "6.56e2056");
        assert!((count.log10() - 2_056.816_903_8).abs() < 1e-6);
    }

    #[test]
    fn rounding_carries_into_the_power() {
        assert_eq!(format!("{:.2}", Wide::new(999.9)), "1.00e3");
        assert_eq!(format!("{:.0}", Wide::new(1.0)), "1e0");
        assert_eq!(format!("{:.0}", Wide::new(9.7)), "1e1");
    }
}
