//! The sets of cells that the symmetries of a class make alike.

use crate::figure::Class;

/// The cells of a square, in *orbits*. Each value is as common in one cell of an orbit as in
/// another.
#[derive(Clone, Debug)]
pub(crate) struct Orbits {
    /// The orbit of each cell, along the rows.
    pub of_cell: Vec<usize>,
    /// For each orbit, a few words that say which cells it has.
    pub names: Vec<String>,
}

pub(crate) const CENTRE: &str = "centre";

impl Orbits {
    pub fn new(order: usize, class: Class) -> Self {
        let mut of_cell = Vec::new();
        let mut names = Vec::new();
        for cell in 0..order * order {
            let name = name_of_orbit(order, class, cell / order, cell % order);
            of_cell.push(names.iter().position(|known| *known == name).unwrap_or(names.len()));
            names.extend((!names.contains(&name)).then_some(name));
        }
        Self { of_cell, names }
    }

    /// The number of cells in an orbit.
    pub fn size(&self, orbit: usize) -> usize {
        self.of_cell.iter().filter(|&&own| own == orbit).count()
    }
}

fn name_of_orbit(order: usize, class: Class, row: usize, column: usize) -> String {
    // Every class keeps the rotations and reflections, so only the distances from the edges matter.
    let from_edge = |index: usize| index.min(order - 1 - index);
    let (near, far) =
        (from_edge(row).min(from_edge(column)), from_edge(row).max(from_edge(column)));
    let is_middle = |distance: usize| 2 * distance + 1 == order;
    let name = match class {
        // Any order of the rows and of the columns keeps the first class, and any shift the second.
        Class::SemiMagic | Class::Pandiagonal => "every cell",
        _ if is_middle(near) => CENTRE,
        Class::Ultramagic => return format!("like r{}c{}", near + 1, far + 1),
        _ if is_middle(far) => "middle lines",
        // The rows may take any order that is symmetric about the centre. In an associative square
        // so may the columns, and in a magic one they must take the same order.
        Class::Associative if order.is_multiple_of(2) => "every cell",
        Class::Magic if near == far => "diagonals",
        Class::Associative | Class::Magic => "other cells",
    };
    name.into()
}
