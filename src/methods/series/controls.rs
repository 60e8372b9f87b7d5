//! Control variates: monomials whose mean over all directions is known exactly.
//!
//! A normal vector with the projection P as its covariance has a uniform direction, independent of
//! its length, and its moments follow from P by Isserlis's theorem.

use std::collections::BTreeMap;

use super::geometry::Geometry;
use super::moments::Partition;
use crate::figure::Class;

/// Ultramagic squares have too few symmetries to shorten the sum over all pairs of cells, which is
/// quick up to this order.
const MAX_ORDER_FOR_ALL_PAIRS: usize = 64;

/// One cell of each orbit of the class's symmetries, with the orbit's size. It is empty where there
/// are too many orbits.
fn representatives(
    geometry: Geometry,
    cells: impl Iterator<Item = [usize; 2]>,
) -> Vec<([usize; 2], f64)> {
    let n = geometry.order;
    let mut orbits = BTreeMap::new();
    for [row, column] in cells {
        let [from_row, from_column] = [row, column].map(|index| index.min(n - 1 - index));
        let orbit = match geometry.class {
            Class::SemiMagic | Class::Pandiagonal => [0; 2],
            // Rows and columns can be permuted alike about the centre.
            Class::Magic | Class::Associative => {
                [from_row == from_column, 2 * from_row.max(from_column) + 1 == n].map(usize::from)
            }
            Class::Ultramagic if n <= MAX_ORDER_FOR_ALL_PAIRS => [row, column],
            Class::Ultramagic => return Vec::new(),
        };
        orbits.entry(orbit).or_insert(([row, column], 0.0)).1 += 1.0;
    }
    orbits.into_values().collect()
}

/// Each monomial with its mean, scaled as the directions scale them.
pub(super) fn known_means(geometry: Geometry) -> Vec<(Partition, f64)> {
    let n = geometry.order;
    let count = (n * n) >> usize::from(geometry.is_paired());
    let cells = || (0..count).map(move |cell| [cell / n, cell % n]);
    let variances: Vec<f64> = cells().map(|cell| geometry.projection(cell, cell)).collect();
    let sum = |term: fn(f64) -> f64| {
        variances.chunks(n).map(|row| row.iter().map(|&v| term(v)).sum::<f64>()).sum::<f64>()
    };
    let mut normal = vec![
        (vec![4], 3.0 * sum(|v| v * v)),
        (vec![6], 15.0 * sum(|v| v * v * v)),
        (vec![8], 105.0 * sum(|v| v * v * v * v)),
    ];
    let representatives = representatives(geometry, cells());
    if !representatives.is_empty() {
        let mut totals = [0.0; 4];
        for (cell, size) in representatives {
            let (a, mut sums) = (geometry.projection(cell, cell), [0.0; 4]);
            for (other, &b) in cells().zip(&variances) {
                let (c, ab) = (geometry.projection(cell, other), a * b);
                let (c2, c4) = (c * c, c * c * c * c);
                sums[0] += 9.0 * ab * ab + 72.0 * ab * c2 + 24.0 * c4;
                sums[1] += a * (45.0 * ab * ab + 540.0 * ab * c2 + 360.0 * c4);
                sums[2] += c * (9.0 * ab + 6.0 * c2);
                sums[3] += a * c * (45.0 * ab + 60.0 * c2);
            }
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += size * sum);
        }
        // Odd powers play no part where signs are free.
        let products = [vec![4, 4], vec![6, 4], vec![3, 3], vec![5, 3]].into_iter().zip(totals);
        normal.extend(products.take(if geometry.is_paired() { 2 } else { 4 }));
    }
    let scaled = normal.into_iter().map(|(parts, moment): (Partition, f64)| {
        let halves = 0..usize::from(parts.iter().sum::<u8>()) / 2;
        let mean =
            halves.fold(moment, |mean, i| mean * count as f64 / (geometry.rank() + 2 * i) as f64);
        let mean = parts.iter().fold(mean, |mean, _| mean / count as f64);
        (parts, mean)
    });
    scaled.collect()
}

/// The factors of the controls that best predict the last number of each row from the others.
pub(super) fn regression(rows: &[Vec<f64>]) -> Vec<f64> {
    let width = rows[0].len();
    let means: Vec<f64> = (0..width)
        .map(|i| rows.iter().map(|row| row[i]).sum::<f64>() / rows.len() as f64)
        .collect();
    let product =
        |i: usize, j: usize| rows.iter().map(|row| (row[i] - means[i]) * (row[j] - means[j])).sum();
    let mut normal: Vec<Vec<f64>> =
        (0..width - 1).map(|i| (0..width).map(|j| product(i, j)).collect()).collect();
    // The controls are nearly dependent, and a slight ridge keeps the factors small.
    normal.iter_mut().enumerate().for_each(|(i, row)| row[i] *= 1.0 + 1e-10);
    for pivot in 0..normal.len() {
        let scaled: Vec<f64> =
            normal[pivot].iter().map(|entry| entry / normal[pivot][pivot]).collect();
        for row in &mut normal {
            let factor = row[pivot];
            row.iter_mut().zip(&scaled).for_each(|(entry, other)| *entry -= factor * other);
        }
        normal[pivot] = scaled;
    }
    normal.iter().map(|row| row[width - 1]).collect()
}
