//! Floating-point numbers with a 64-bit exponent: counts pass 1e308 at order 15.
//!
//! The arithmetic is IEEE +, −, ×, ÷ and √ on the mantissa, so it gives the same bits everywhere.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigUint;

/// A number with the precision of an `f64` and practically no limit on its size. As with an `f64`,
/// dividing by zero gives an infinity or a NaN.
///
/// It prints in scientific notation: with all 17 digits by default, or as `{:.3}` asks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide {
    /// Of magnitude in [1, 2), or else zero or not finite, with an exponent of 0.
    mantissa: f64,
    exponent: i64,
}

const FRACTION_BITS: i64 = 52;
const EXPONENT_MASK: u64 = 0x7ff << FRACTION_BITS;
const BIAS: i64 = 1023;

/// Past this a number is infinite or zero. It has some 300 billion digits by then.
const MAX_EXPONENT: i64 = 1 << 40;

/// 2^exponent, for the exponents of normal doubles.
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

impl Wide {
    pub(crate) const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };

    /// `value` × 2^`exponent`.
    pub(crate) fn scaled(value: f64, exponent: i64) -> Self {
        if !value.is_normal() {
            return Self::abnormal(value, exponent);
        }
        let bits = value.to_bits();
        let exponent = exponent + ((bits & EXPONENT_MASK) >> FRACTION_BITS) as i64 - BIAS;
        if exponent.abs() > MAX_EXPONENT {
            return Self::abnormal(if exponent > 0 { value * f64::INFINITY } else { 0.0 }, 0);
        }
        Self { mantissa: f64::from_bits(bits & !EXPONENT_MASK | 1f64.to_bits()), exponent }
    }

    #[cold]
    fn abnormal(value: f64, exponent: i64) -> Self {
        if value.is_subnormal() {
            Self::scaled(value * power_of_two(FRACTION_BITS), exponent - FRACTION_BITS)
        } else if value == 0.0 {
            Self::ZERO
        } else {
            Self { mantissa: value, exponent: 0 }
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
    pub fn from_decimal(digits: u128, power: u32) -> Self {
        let (leading, dropped) = power_of_ten(power.into(), 256);
        Self::from_integer(&(leading * digits), dropped)
    }

    /// The magnitude, exactly, as an integer and a power of two.
    pub(crate) fn to_integer(self) -> (u64, i64) {
        let integer = self.mantissa.abs() * power_of_two(FRACTION_BITS);
        (integer as u64, self.exponent - FRACTION_BITS)
    }

    /// The nearest `f64`: infinite or zero when the number is out of its range.
    pub fn to_f64(self) -> f64 {
        libm::scalbn(self.mantissa, self.exponent.clamp(-2000, 2000) as i32)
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
    pub fn ratio(self, other: Self) -> f64 {
        (self / other).to_f64()
    }

    /// The magnitude × 10^`power`, rounded to an integer.
    fn shifted_decimal(self, power: i64, decimals: usize) -> BigUint {
        let (integer, exponent) = self.to_integer();
        let bits = if power.abs() < 10_000 { u64::MAX } else { 256 + 4 * decimals as u64 };
        let (above, dropped_above) = power_of_ten(power.max(0), bits);
        let (below, dropped_below) = power_of_ten((-power).max(0), bits);
        let exponent = exponent + dropped_above - dropped_below;
        let (numerator, denominator) =
            ((above * integer) << exponent.max(0), below << (-exponent).max(0));
        (numerator * 2u8 + &denominator) / (denominator * 2u8)
    }
}

/// The leading `bits` of 10^`power`, and the number of bits after them. Printing a count with
/// millions of digits needs only its first few.
fn power_of_ten(power: i64, bits: u64) -> (BigUint, i64) {
    if power == 0 {
        return (1u8.into(), 0);
    }
    let (root, dropped) = power_of_ten(power / 2, bits);
    let whole = root.pow(2) * if power % 2 == 1 { 10u8 } else { 1 };
    let surplus = whole.bits().saturating_sub(bits);
    (whole >> surplus, 2 * dropped + surplus as i64)
}

impl fmt::Display for Wide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.mantissa.is_normal() {
            return write!(f, "{}", self.mantissa);
        }
        let decimals = f.precision().unwrap_or(16);
        // The logarithm gives a lower bound on the power of ten, and exact integer arithmetic finds
        // the right one.
        let mut power = ((self.exponent as f64) * std::f64::consts::LOG10_2).floor() as i64 - 1;
        let digits = loop {
            let digits = self.shifted_decimal(decimals as i64 - power, decimals).to_string();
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

/// As text, since it may outgrow a double.
impl serde::Serialize for Wide {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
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
        self * Self::new(other)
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
        self / Self::new(other)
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
        if self == other {
            return Some(Ordering::Equal);
        }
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
    fn factors_at_the_ends_of_a_doubles_range_lose_nothing() {
        let count = Wide::from_decimal(656, 2054);
        assert_eq!(format!("{:.3}", count / 1e308), "6.560e1748");
        assert_eq!(format!("{:.3}", count * f64::MAX), "1.179e2365");
        assert_eq!(format!("{:.3}", count * 1e-320 / 1e-320), "6.560e2056");
        assert_eq!(format!("{:.3}", count / 5e-324), "1.328e2380");
        assert_eq!((Wide::new(1e-300) * 1e-20).to_f64(), 1e-320);
        assert_eq!([count, -count].map(Wide::to_f64), [f64::INFINITY, f64::NEG_INFINITY]);
    }

    #[test]
    fn what_has_no_finite_value_says_so() {
        let count = Wide::from_decimal(656, 2054);
        let squared_often = (0..64).fold(count, |value, _| value.squared());
        assert_eq!([count / 0.0, squared_often].map(|value| value.to_string()), ["inf"; 2]);
        assert!((count * f64::NAN).to_f64().is_nan() && count / 0.0 > count);
    }

    /// 2^20,000,000 is 10^6,020,599.913279623904…
    #[test]
    fn a_number_with_millions_of_digits_prints_rightly() {
        assert_eq!(format!("{:.9}", Wide::scaled(1.0, 20_000_000)), "8.189919328e6020599");
    }

    #[test]
    fn rounding_carries_into_the_power() {
        assert_eq!(format!("{:.2}", Wide::new(999.9)), "1.00e3");
        assert_eq!(format!("{:.0}", Wide::new(1.0)), "1e0");
        assert_eq!(format!("{:.0}", Wide::new(9.7)), "1e1");
    }
}
