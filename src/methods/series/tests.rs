use clap::ValueEnum;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::controls::known_means;
use super::directions::Monomials;
use super::moments::Values;
use super::*;
use crate::figure::{Class, Figure, Lattice, System};
use crate::methods::sampler::rng::block_generator;
use crate::methods::sampler::tally_of;

fn geometries(orders: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Geometry> {
    let all = orders.into_iter().flat_map(|order| {
        Class::value_variants().iter().map(move |&class| Geometry { order, class })
    });
    all.filter(|geometry| !geometry.class.is_empty_by_parity(geometry.order))
}

/// Σ a[c] · value[c] for every arrangement, with every choice of signs if those are free.
fn all_sums(direction: &[i64], values: &[i64], signs: &[i64]) -> Vec<i64> {
    let Some((first, rest)) = direction.split_first() else { return vec![0] };
    let sums = (0..values.len()).flat_map(|place| {
        let others = all_sums(rest, &[&values[..place], &values[place + 1..]].concat(), signs);
        others
            .into_iter()
            .flat_map(move |sum| signs.iter().map(move |sign| sum + sign * first * values[place]))
    });
    sums.collect()
}

#[test]
fn the_moments_equal_brute_force_exactly() {
    for (cells, is_paired, direction) in [
        (7, false, &[5, -3, 1, 0, -7, 2, 2][..]),
        (6, false, &[9, -1, -1, -4, 0, -3]),
        (10, true, &[3, 1, -4, 1, 6]),
        (11, true, &[2, 7, 0, -1, 8]),
    ] {
        let all =
            (0..cells).map(|value| 2 * value + 1 - cells).filter(|&value| value > 0 || !is_paired);
        let sums =
            all_sums(direction, &all.collect::<Vec<_>>(), if is_paired { &[1, -1] } else { &[1] });
        let power_sum =
            |of: &[i64], power: u32| of.iter().map(|&x| BigInt::from(x).pow(power)).sum::<BigInt>();
        let values = Values::new(cells as usize, is_paired, 2 * TERMS);
        for (k, ratio) in (0..).zip(values.ratios(TERMS)) {
            // The direction is no unit vector, so each monomial is made up to degree 2k with p(2).
            let terms = ratio.numerators.iter().map(|(parts, factor)| {
                let missing = k - u32::from(parts.iter().sum::<u8>()) / 2;
                let monomial: BigInt =
                    parts.iter().map(|&part| power_sum(direction, part.into())).product();
                factor * monomial * power_sum(direction, 2).pow(missing)
            });
            let above: BigInt = (0..k).map(|i| values.squares() * (2 * i + 1)).product();
            let below: BigInt =
                (0..k).map(|i| BigInt::from(values.dimension() + 2 * i as usize)).product();
            assert_eq!(
                terms.sum::<BigInt>() * above * sums.len(),
                power_sum(&sums, 2 * k) * ratio.denominator * below,
                "{cells}, {k}"
            );
        }
    }
}

/// By Bareiss's elimination, which stays in whole numbers.
fn gram_determinant(vectors: &[Vec<BigInt>]) -> BigInt {
    let dot = |a: &Vec<BigInt>, b: &Vec<BigInt>| {
        a.iter().zip(b).filter(|p| !p.0.is_zero()).map(|(a, b)| a * b).sum()
    };
    let mut rows: Vec<Vec<BigInt>> =
        vectors.iter().map(|a| vectors.iter().map(|b| dot(a, b)).collect()).collect();
    let mut last = BigInt::from(1);
    while let Some(pivot) = rows.pop() {
        let (end, corner) = (rows.len(), pivot[rows.len()].clone());
        for row in &mut rows {
            *row = (0..end)
                .map(|j| (&row[j] * &corner - &row[end] * &pivot[j]).div_floor(&last))
                .collect();
        }
        last = corner;
    }
    last.abs()
}

/// The lattice of the sums has the determinant of the lattice of the solutions.
#[test]
#[ignore = "takes 10 CPU seconds"]
fn the_rank_and_the_determinant_follow_from_the_equations() {
    for geometry in geometries(7..=16) {
        let Geometry { order, class } = geometry;
        let lattice =
            Lattice::solve(&System::of(&Figure::squares(order, class)).unwrap(), &Cancel::new())
                .unwrap()
                .unwrap();
        let values = Values::new(order * order, geometry.is_paired(), 2);
        let basis: Vec<_> =
            lattice.basis.iter().map(|vector| vector[..values.count].to_vec()).collect();
        let (rank, [above, below]) = geometry.rank_and_determinant();
        let of_the_total = if geometry.is_paired() { 1 } else { values.count };
        assert_eq!(rank, values.dimension() - basis.len(), "{geometry:?}");
        assert_eq!(
            gram_determinant(&basis) * below,
            BigInt::from(order).pow(rank as u32) * above * of_the_total,
            "{geometry:?}"
        );
    }
}

#[test]
fn the_fast_power_sums_equal_those_of_the_cells() {
    let powers: Vec<_> = (3..=2 * TERMS as u8).map(|power| vec![power]).collect();
    let monomials = Monomials::new(powers.iter());
    for geometry in geometries([7, 8]) {
        let (n, mut directions) = (geometry.order, Directions::new(geometry, &monomials));
        directions.draw(&mut block_generator("test", 1, 0), &monomials);
        let count = (n * n) >> usize::from(geometry.is_paired());
        let cells: Vec<f64> =
            (0..count).map(|cell| directions.cell(cell / n, cell % n)[5]).collect();
        let mean = |power: i32| cells.iter().map(|a| a.powi(power)).sum::<f64>() / count as f64;
        for power in (3..=2 * TERMS as i32).filter(|power| power % 2 == 0 || !geometry.is_paired())
        {
            let expected = mean(power) / mean(2).sqrt().powi(power);
            let found = directions.monomials[monomials.place(&[power as u8]).unwrap()][5];
            assert!(
                (found - expected).abs() < 1e-9 * (1.0 + expected.abs()),
                "{geometry:?}, {power}"
            );
        }
    }
}

/// This ties the directions to the projection, and checks each control's formula and orbits.
#[test]
fn the_controls_have_the_means_that_are_claimed() {
    for geometry in geometries([7, 8]) {
        let known = known_means(geometry);
        let monomials = Monomials::new(known.iter().map(|control| &control.0));
        let (mut directions, mut draws) =
            (Directions::new(geometry, &monomials), block_generator("test", 2, 0));
        let mut sums = vec![[0.0; 2]; known.len()];
        const DRAWS: usize = 20_000;
        for _ in 0..DRAWS {
            directions.draw(&mut draws, &monomials);
            for ((parts, mean), sums) in known.iter().zip(&mut sums) {
                for share in directions.monomials[monomials.place(parts).unwrap()]
                    .map(|own| own / mean - 1.0)
                {
                    *sums = [sums[0] + share, sums[1] + share * share];
                }
            }
        }
        for ((parts, _), [sum, squares]) in known.iter().zip(sums) {
            assert!(sum.abs() < 4.0 * squares.sqrt(), "{geometry:?}, {parts:?}");
            assert!(squares.sqrt() < 0.01 * (DRAWS * LANES) as f64, "too little power");
        }
    }
}

#[test]
fn every_simd_level_gives_the_same_digits_however_the_run_is_cut() {
    for Geometry { order, class } in geometries([12]) {
        let problem = Problem::squares(order, class);
        let sampler =
            |simd| prepare("test".into(), &problem, simd).unwrap().ready(&problem).unwrap();
        let expected = tally_of(&sampler(Simd::Scalar), 1, 9, 1).unwrap().tally;
        let fast = sampler(Simd::available()[0]);
        let mut both = Accumulator::default();
        for trials in [0..4, 4..9] {
            fast.worker().run(1, trials, &Cancel::new(), &mut both).unwrap();
        }
        assert_eq!(both.finish(), expected, "{problem}");
    }
}
