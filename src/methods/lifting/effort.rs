//! How much work each plane gets. A change here changes the digits, and needs a new version.

use crate::figure::Class;

#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// At most 2 to this power of a parent's candidates are sifted.
    pub dimension: usize,
    /// About so many children are kept. The last plane keeps all that it finds.
    pub kept: usize,
}

/// It leaves nothing to chance in the orders that [`tuned`] omits.
pub(super) const COMPLETE: Effort = Effort { dimension: 24, kept: usize::MAX };

/// The effort of every plane, as it gave the lowest cost with trials of a few milliseconds. It is
/// `None` for orders so small that a complete search is as quick.
///
/// Pandiagonal squares are rare, and their variance is that of the hits, so nearly all the work
/// goes into the last planes. The other classes have many hits, and need more of the low planes.
pub(super) fn tuned(order: usize, class: Class) -> Option<Vec<Effort>> {
    const ALL: usize = 1 << 15;
    let (dimensions, kept): (&[usize], &[usize]) = match (class, order) {
        (Class::Pandiagonal, 7) => (&[9, 9, 9, 14, 12], &[8, 16, 32, 3000, ALL]),
        (Class::Pandiagonal, 8) => (&[9, 9, 9, 13, 17], &[8, 8, 16, 8, 8000]),
        (Class::Pandiagonal, 9) => (&[9, 9, 10, 13, 17, 17], &[8, 8, 8, 8, 16, ALL]),
        (Class::Ultramagic, 7) => (&[12, 9, 9, 9, 12], &[32, 128, 300, 2000, ALL]),
        (Class::Ultramagic, 8) => (&[9, 9, 9, 9, 12], &[128, 128, 128, 128, 8000]),
        (Class::Ultramagic, 9) => (&[9, 9, 9, 9, 11, 12], &[16, 16, 32, 32, 1000, ALL]),
        (Class::Ultramagic, 11) => (&[9, 9, 9, 11, 13, 15], &[16, 16, 16, 16, 16, 4000]),
        (Class::Associative, 5) => (&[9, 9, 9, 9], &[256, 256, 256, 256]),
        (Class::Associative, 7) => (&[12, 9, 9, 9, 9], &[64, 64, 64, 64, 1000]),
        (Class::Associative, 8) => (&[9, 9, 9, 9, 9], &[256, 256, 256, 256, 1000]),
        (Class::Associative, 9) => (&[9, 9, 9, 9, 12, 12], &[64, 64, 64, 64, 256, 4000]),
        (Class::Associative, 11) => (&[9, 9, 9, 10, 12, 14], &[64, 64, 64, 64, 64, 256]),
        _ => return None,
    };
    let lower = dimensions.iter().zip(kept).map(|(&dimension, &kept)| Effort { dimension, kept });
    Some(lower.chain([Effort { dimension: 12, ..COMPLETE }]).collect())
}
