//! The permutations of cells that map solutions to solutions, found from the equations.
//!
//! A symmetry preserves two things: the projection onto the homogeneous solutions, and the solution
//! nearest to 0. Both are rational, and are compared modulo a 61-bit prime. Two different entries
//! have the same residue with a chance of 4e-19.
//!
//! The values are distinct, so no symmetry but the identity maps a solution to itself. For each
//! cell b in turn, take its orbit under the symmetries that fix all earlier cells. Requiring that b
//! hold the least value of that orbit keeps exactly one of each solution's images.

use std::collections::HashSet;
use std::hash::Hasher;

use num_bigint::BigUint;
use num_integer::Integer;
use siphasher::sip::SipHasher13;

use super::{Figure, System};
use crate::{Cancel, Error};

const PRIME: u64 = (1 << 61) - 1;

/// The most refinements that the search may try. After that it keeps the subgroup that it has
/// completed.
const MAX_REFINEMENTS: usize = 20_000;

fn times(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product >> 61) as u64 + (product as u64 & PRIME)) % PRIME
}

fn residue(number: i64) -> u64 {
    number.rem_euclid(PRIME as i64) as u64
}

/// By Fermat's little theorem.
fn inverse(number: u64) -> u64 {
    (0..61).rev().fold(1, |power, bit| {
        times(times(power, power), if (PRIME - 2) >> bit & 1 == 1 { number } else { 1 })
    })
}

/// A new colour, from two numbers and some further bytes.
///
/// The order of the colours decides which symmetries are found before [`MAX_REFINEMENTS`] runs
/// out, and so the subtrees of a saved count. The hash must therefore never change.
fn colour(numbers: [u64; 2], more: &[u8]) -> u64 {
    let mut hasher = SipHasher13::new();
    numbers.iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.write(more);
    hasher.finish()
}

/// A colour for each cell.
type Colouring = Vec<u64>;

struct Graph<'a> {
    projection: Vec<Vec<u64>>,
    centre: Colouring,
    refinements: usize,
    cancel: &'a Cancel,
}

impl<'a> Graph<'a> {
    fn of(system: &System, cancel: &'a Cancel) -> Result<Self, Error> {
        let cells = system.cells();
        let mut projection: Vec<Vec<u64>> =
            (0..cells).map(|i| (0..cells).map(|j| u64::from(i == j)).collect()).collect();
        let mut centre = vec![0; cells];
        for equation in &system.equations {
            cancel.check()?;
            let side = |vector: &[u64]| {
                let terms = equation
                    .terms
                    .iter()
                    .map(|&(cell, factor)| times(vector[cell], residue(factor)));
                terms.fold(0, |sum, term| (sum + term) % PRIME)
            };
            let direction: Vec<u64> = projection.iter().map(|row| side(row)).collect();
            let scale = inverse(side(&direction));
            let step = |vector: &mut [u64], surplus: u64| {
                let factor = times(surplus, scale);
                for (entry, &along) in vector.iter_mut().zip(&direction).filter(|_| factor != 0) {
                    *entry = (*entry + PRIME - times(factor, along)) % PRIME;
                }
            };
            let surplus = (side(&centre) + PRIME - residue(equation.sum)) % PRIME;
            step(&mut centre, surplus);
            projection.iter_mut().zip(&direction).for_each(|(row, &surplus)| step(row, surplus));
        }
        // No residue is this large, so no symmetry takes a spare cell to one of the figure's own.
        centre[system.own_cells..].iter_mut().for_each(|entry| *entry += PRIME);
        Ok(Self { projection, centre, refinements: 0, cancel })
    }

    /// Refines the colours by each cell's relation to `cell`.
    fn seen_from(&self, colours: &[u64], cell: usize) -> Colouring {
        let entries = colours.iter().zip(&self.projection[cell]).enumerate();
        entries
            .map(|(other, (&old, &entry))| colour([old, entry], &[(other == cell).into()]))
            .collect()
    }

    /// Whether some symmetry maps the colouring `from` to the colouring `to`. If so, it is left in
    /// `images`. The result is `None` once the refinements have run out.
    fn maps(&mut self, from: &[u64], to: &[u64], images: &mut [usize]) -> Option<bool> {
        self.refinements += 1;
        let [sources, targets] = [from, to].map(|colours| {
            let mut cells: Vec<(u64, usize)> = colours.iter().copied().zip(0..).collect();
            cells.sort_unstable();
            cells
        });
        if sources.iter().zip(&targets).any(|(source, target)| source.0 != target.0) {
            return Some(false);
        }
        sources.iter().zip(&targets).for_each(|(source, target)| images[source.1] = target.1);
        let is_kept = |cell: usize| {
            let (row, image) = (&self.projection[cell], &self.projection[images[cell]]);
            self.centre[cell] == self.centre[images[cell]]
                && row.iter().zip(&*images).all(|(&entry, &other)| entry == image[other])
        };
        if (0..from.len()).all(is_kept) {
            return Some(true);
        }
        let alike = sources.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
        let Some(&[(shared, cell), ..]) = alike.min_by_key(|alike| alike.len()) else {
            return Some(false);
        };
        let narrower = self.seen_from(from, cell);
        for image in (0..to.len()).filter(|&image| to[image] == shared) {
            if self.refinements > MAX_REFINEMENTS || self.cancel.is_cancelled() {
                return None;
            }
            if self.maps(&narrower, &self.seen_from(to, image), images)? {
                return Some(true);
            }
        }
        Some(false)
    }
}

/// A permutation of the cells, as the image of each.
pub(crate) type Permutation = Vec<usize>;

/// A group of symmetries, as a chain of stabilisers along some order of the cells.
#[derive(Default)]
pub(crate) struct Group {
    order: Vec<usize>,
    /// For each cell of the order, the other cells to which a symmetry that fixes all earlier ones
    /// takes it.
    pub orbits: Vec<Vec<usize>>,
    /// Symmetries that generate the group, each with the place in the order of the first cell it
    /// moves.
    generators: Vec<(usize, Permutation)>,
    /// Whether the search ended. Otherwise this is only a subgroup.
    is_whole: bool,
}

/// The order of a figure's group of symmetries, if that is sure not to be a multiple of the
/// `symmetries` that the figure claims. Complementing the values counts as one too.
pub(crate) fn contradicting_order(
    figure: &Figure,
    cancel: &Cancel,
) -> Result<Option<BigUint>, Error> {
    let Some(system) = System::of(figure).filter(|_| figure.symmetries > 1u8.into()) else {
        return Ok(None);
    };
    let group = find(&system, &Vec::from_iter(0..figure.cells.len()), cancel)?;
    let sizes = group.orbits.iter().map(|orbit| BigUint::from(orbit.len() + 1));
    let order = sizes.product::<BigUint>() << u8::from(system.is_self_complementary());
    Ok((group.is_whole && !order.is_multiple_of(&figure.symmetries)).then_some(order))
}

/// Finds the symmetries of the equations.
pub(crate) fn find(system: &System, order: &[usize], cancel: &Cancel) -> Result<Group, Error> {
    let (mut graph, cells) = (Graph::of(system, cancel)?, system.cells());
    let first =
        (0..cells).map(|cell| colour([graph.centre[cell], graph.projection[cell][cell]], &[]));
    let mut colourings: Vec<Colouring> = vec![first.collect()];
    for &cell in order {
        colourings.push(graph.seen_from(&colourings[colourings.len() - 1], cell));
    }
    // Working from the last cell back, each symmetry that is found also applies to the earlier
    // cells.
    let orbits = vec![Vec::new(); order.len()];
    let mut group =
        Group { order: order.to_vec(), orbits, generators: Vec::new(), is_whole: false };
    let mut images = vec![0; cells];
    let mut class: Vec<usize> = (0..cells).collect();
    for (place, &cell) in order.iter().enumerate().rev() {
        let (colours, fixed) = (&colourings[place], &colourings[place + 1]);
        for other in (0..cells).filter(|&other| colours[other] == colours[cell]) {
            if class[other] == class[cell] {
                continue;
            }
            cancel.check()?;
            match graph.maps(fixed, &graph.seen_from(colours, other), &mut images) {
                None => return Ok(group),
                Some(false) => {}
                Some(true) => {
                    for moved in 0..cells {
                        let (old, new) = (class[images[moved]], class[moved]);
                        class.iter_mut().filter(|each| **each == old).for_each(|each| *each = new);
                    }
                    group.generators.push((place, images.clone()));
                }
            }
        }
        group.orbits[place] =
            (0..cells).filter(|&other| other != cell && class[other] == class[cell]).collect();
    }
    Ok(Group { is_whole: true, ..group })
}

impl Group {
    /// For each cell of the order, one symmetry that takes it to each cell of its orbit and fixes
    /// all earlier cells. Every member of the group is the product of one from each list, in one
    /// way.
    pub fn transversals(&self) -> Vec<Vec<Permutation>> {
        let moved =
            self.order.iter().enumerate().filter(|&(place, _)| !self.orbits[place].is_empty());
        let lists = moved.map(|(place, &cell)| {
            let generators =
                self.generators.iter().filter(|(first_moved, _)| *first_moved >= place);
            let mut found = vec![Permutation::from_iter(0..self.generators[0].1.len())];
            let (mut done, mut reached) = (0, HashSet::from([cell]));
            while let Some(known) = found.get(done).cloned() {
                for (_, generator) in generators.clone() {
                    if reached.insert(generator[known[cell]]) {
                        found.push(known.iter().map(|&image| generator[image]).collect());
                    }
                }
                done += 1;
            }
            found
        });
        lists.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_are_those_of_release_0_2_0() {
        assert_eq!(
            [colour([1, 2], &[]), colour([1, 2], &[1])],
            [18088007599891946824, 8967480884914761567]
        );
    }
}
