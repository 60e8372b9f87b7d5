//! The error that the series cannot see: it knows only the smooth part of the distribution of the
//! lines' sums, and nothing of their parity or other residues.
//!
//! For a sum of k cells among M, the leading such term is of the order of C(M/2, k/2) / C(M, k),
//! and the shortest sums matter most. The bound is that term, scaled to cover the gaps to unbiased
//! counts that `docs/series.md` lists. The gaps set only this bound, and never the estimate.

use crate::figure::Class;
use crate::stats::Approximation;

fn log_binomial(all: f64, some: f64) -> f64 {
    libm::lgamma(all + 1.0) - libm::lgamma(some + 1.0) - libm::lgamma(all - some + 1.0)
}

fn term(values: f64, length: f64) -> f64 {
    libm::exp(log_binomial(values / 2.0, length / 2.0) - log_binomial(values, length))
}

pub(in crate::methods) fn approximation(order: usize, class: Class) -> Approximation {
    let n = order as f64;
    let whole_lines = 2.0 * n * term(n * n, n);
    // Signs change no parity, so all the rows of an odd paired square together fix that of half its
    // middle row, and the columns likewise. The gaps at order 8 are of this size too.
    let half_lines = 2.0 * term(n * n / 2.0, n / 2.0);
    let (unseen_error, supported_from) = match (class, order % 2) {
        (Class::Magic | Class::SemiMagic, _) => (3.0 * whole_lines, 10),
        (Class::Associative, _) => (3.0 * half_lines, 11),
        // Pandiagonal squares have few counts to compare with, so they take the bound of
        // ultramagic squares, for which the series is worse.
        (Class::Pandiagonal | Class::Ultramagic, 1) => (15.0 * half_lines, 15),
        (Class::Pandiagonal | Class::Ultramagic, _) => (90.0 * half_lines, 15),
    };
    let caveat = match class {
        Class::Magic | Class::SemiMagic | Class::Associative => {
            "at so small an order the series misses the effects of odd and even sums, and its \
             systematic error rests only on the gaps to unbiased counts at orders 7 to 9; an \
             unbiased method serves this order"
        }
        Class::Pandiagonal | Class::Ultramagic => {
            "below order 15 the series misses effects of odd and even sums that may be large in \
             this class. Its systematic error rests only on the gaps to unbiased counts at \
             orders 7 to 11. At those orders the series falls short of the count by up to 36%"
        }
    };
    Approximation { unseen_error, caveat: (order < supported_from).then_some(caveat) }
}
