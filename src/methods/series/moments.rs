//! The exact moments of T = Σ aᵢ · valueᵢ under a uniform arrangement, as polynomials in the
//! power sums of the unit vector a.
//!
//! Expanding T^K by which indices are equal gives a sum over the partitions λ of K. Each term is
//! the number of ways to group K factors so, times the mean of the values' powers on distinct
//! cells, times D(λ): the sum of a₁^λ₁ · a₂^λ₂ ⋯ over distinct cells. That obeys
//!
//! ```text
//! D(λ, r) = p(r) · D(λ) − Σᵢ D(λ with r added to part i)
//! ```
//!
//! where p(r) is the sum of r-th powers. Here p(1) = 0 and p(2) = 1.

use std::collections::{BTreeMap, HashMap};

use num_bigint::BigInt;
use num_traits::Zero;

/// Parts in descending order.
pub(super) type Partition = Vec<u8>;

/// Consecutive values, centred on 0 and doubled so that they are whole. Of paired ones, the
/// positive.
pub(super) struct Values {
    pub count: usize,
    pub is_paired: bool,
    /// The sums of their powers. Signs are free where they are paired, so odd powers never count.
    power_sums: Vec<BigInt>,
}

/// A moment divided by the same moment on the sphere. Each monomial is a product of power sums from
/// p(3) up.
pub(super) struct Ratio {
    pub numerators: BTreeMap<Partition, BigInt>,
    pub denominator: BigInt,
}

fn product(factors: impl IntoIterator<Item = usize>) -> BigInt {
    factors.into_iter().map(BigInt::from).product()
}

fn partitions(total: u8, largest: u8, step: usize) -> Vec<Partition> {
    if total == 0 {
        return vec![Vec::new()];
    }
    let firsts = (step as u8..=total.min(largest)).step_by(step);
    let all = firsts.flat_map(|first| {
        partitions(total - first, first, step)
            .into_iter()
            .map(move |rest| [&[first], &rest[..]].concat())
    });
    all.collect()
}

/// The partitions that adding `last` to one part gives, each with the number of ways.
fn merged(rest: &[u8], last: u8) -> impl Iterator<Item = (Partition, usize)> {
    let mut place = 0;
    rest.chunk_by(u8::eq).map(move |equal| {
        let mut parts = rest.to_vec();
        parts[place] += last;
        parts[..=place].sort_unstable_by(|a, b| b.cmp(a));
        place += equal.len();
        (parts, equal.len())
    })
}

impl Values {
    /// The values of this many cells, with power sums up to the `highest`.
    pub fn new(cells: usize, is_paired: bool, highest: usize) -> Self {
        // Summing (v + 1)^(k+1) − (v − 1)^(k+1) over the values leaves only the two ends.
        let mut power_sums: Vec<BigInt> = Vec::new();
        for k in 0..=highest {
            let binomial = |j: usize| product(k + 2 - j..=k + 1) / product(1..=j);
            let lower: BigInt = (0..k).step_by(2).map(|j| binomial(j) * &power_sums[j]).sum();
            let even = (BigInt::from(cells).pow(k as u32 + 1) - lower) / (k + 1);
            power_sums.push(if k % 2 == 0 { even } else { BigInt::ZERO });
        }
        if is_paired {
            power_sums.iter_mut().for_each(|sum| *sum /= 2);
        }
        Self { count: cells >> usize::from(is_paired), is_paired, power_sums }
    }

    /// The dimension of the sphere on which all arrangements lie.
    pub fn dimension(&self) -> usize {
        self.count - usize::from(!self.is_paired)
    }

    /// The sum of the squares of the doubled values.
    pub fn squares(&self) -> &BigInt {
        &self.power_sums[2]
    }

    /// D(λ) of the values.
    fn distinct(&self, parts: &[u8], known: &mut HashMap<Partition, BigInt>) -> BigInt {
        let Some((&last, rest)) = parts.split_last() else { return 1.into() };
        if let Some(sum) = known.get(parts) {
            return sum.clone();
        }
        let power_sum = &self.power_sums[usize::from(last)];
        let mut sum =
            if power_sum.is_zero() { BigInt::ZERO } else { power_sum * self.distinct(rest, known) };
        for (parts, ways) in merged(rest, last) {
            sum -= self.distinct(&parts, known) * ways;
        }
        known.insert(parts.to_vec(), sum.clone());
        sum
    }

    /// E[T^2k] over that on the sphere, for each k up to `most`.
    pub fn ratios(&self, most: usize) -> Vec<Ratio> {
        let mut known = HashMap::new();
        (0..=most).map(|k| self.ratio(k, &mut known)).collect()
    }

    fn ratio(&self, k: usize, known: &mut HashMap<Partition, BigInt>) -> Ratio {
        let (power, longest) = (2 * k, (2 * k).min(self.count));
        let falling = |from: usize| product((from..longest).map(|taken| self.count - taken));
        // `terms[length]` holds the coefficient of each D(λ) · monomial, for the λ with that many
        // parts.
        let mut terms = vec![HashMap::<(Partition, Partition), BigInt>::new(); longest + 1];
        let all = partitions(power as u8, power as u8, 1 + usize::from(self.is_paired));
        for parts in all.into_iter().filter(|parts| parts.len() <= longest) {
            let repeats = parts.chunk_by(u8::eq).map(<[u8]>::len);
            let symmetries =
                product(parts.iter().map(|&part| part.into()).chain(repeats).flat_map(|n| 1..=n));
            let factor = product(1..=power) / symmetries
                * self.distinct(&parts, known)
                * falling(parts.len());
            terms[parts.len()].insert((parts, Vec::new()), factor);
        }
        for length in (1..=longest).rev() {
            for ((parts, monomial), factor) in std::mem::take(&mut terms[length]) {
                let ((&last, rest), shorter) =
                    (parts.split_last().expect("a part"), &mut terms[length - 1]);
                for (parts, ways) in merged(rest, last) {
                    *shorter.entry((parts, monomial.clone())).or_default() -= &factor * ways;
                }
                if last > 1 {
                    // The parts that are peeled off never shrink, so the monomial stays sorted.
                    let longer = [last].into_iter().filter(|&part| part > 2).chain(monomial);
                    *shorter.entry((rest.to_vec(), longer.collect())).or_default() += factor;
                }
            }
        }
        let sphere_below = product((0..k).map(|i| self.dimension() + 2 * i));
        let sphere_above = product((0..k).map(|i| 2 * i + 1)) * self.squares().pow(k as u32);
        let numerators = terms
            .swap_remove(0)
            .into_iter()
            .map(|((_, monomial), factor)| (monomial, factor * &sphere_below));
        Ratio { numerators: numerators.collect(), denominator: falling(0) * sphere_above }
    }
}
