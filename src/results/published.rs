//! Published counts, up to rotation and reflection. They are for comparing with, in output and in
//! checks: no estimator reads them.

use crate::figure::{Class, Problem};
use crate::stats::{Summary, Wide};

#[derive(Clone, Copy, Debug)]
struct Publication {
    name: &'static str,
    citation: &'static str,
    /// How many standard errors its uncertainties are, if it says.
    bracket: Option<f64>,
    /// What a reader must know if they are not one standard error.
    note: Option<&'static str>,
}

const fn publication(name: &'static str, citation: &'static str) -> Publication {
    Publication { name, citation, bracket: None, note: None }
}

/// His table says that its brackets are 99% intervals.
const TRUMP: Publication = Publication {
    bracket: Some(2.576),
    note: Some("Trump's brackets are 99% intervals, and z allows for that."),
    ..publication(
        "Trump",
        "W. Trump, How many magic squares are there? Results of historical and computer enumeration, www.trump.de/magic-squares/howmany.html",
    )
};
const FRENICLE: Publication = publication(
    "Frénicle de Bessy",
    "B. Frénicle de Bessy, Des quarrez ou tables magiques (1693); OEIS A006052",
);
const SCHROEPPEL: Publication =
    publication("Schroeppel 1973", "R. Schroeppel, computer enumeration (1973); OEIS A006052");
const MINO: Publication = publication(
    "Mino 2024",
    "H. Mino, The number of magic squares of order 6 (2024), magicsquare6.net; OEIS A006052",
);
const RIPATTI: Publication = publication(
    "Ripatti 2018",
    "A. Ripatti, On the number of semi-magic squares of order 6, arXiv:1807.02983 (2018)",
);
const KATO: Publication = publication(
    "Kato and Minato 2019",
    "G. Kato and S. Minato, Enumeration of associative magic squares of order 7, arXiv:1906.07461 (2019)",
);
/// Their values lie far closer to the exact counts than their brackets suggest.
const KITAJIMA: Publication = Publication {
    note: Some(
        "Kitajima and Kikuchi's bracket is probably three standard errors, but z takes it for one.",
    ),
    ..publication(
        "Kitajima and Kikuchi 2015",
        "A. Kitajima and M. Kikuchi, Numerous but rare: an exploration of magic squares, PLOS ONE 10(5), e0125062 (2015)",
    )
};

macro_rules! oeis {
    ($number:literal) => {
        publication(
            concat!("OEIS ", $number),
            concat!("The On-Line Encyclopedia of Integer Sequences, oeis.org/", $number),
        )
    };
}

/// A count or an estimate from the literature, up to rotation and reflection.
///
/// ```
/// use magicount::{Class, Problem, Published};
///
/// let published = Published::of(&Problem::squares(5, Class::Magic)).expect("a known count");
/// assert_eq!((published.text(), published.source()), ("275305224", "Schroeppel 1973"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Published {
    text: &'static str,
    uncertainty: Option<&'static str>,
    source: Publication,
    dispute: Option<&'static str>,
}

fn look_up(problem: &Problem) -> Option<Published> {
    let exact = |text, source| Some(Published { text, uncertainty: None, source, dispute: None });
    let estimate = |text, bracket, source| {
        Some(Published { uncertainty: Some(bracket), ..exact(text, source)? })
    };
    let (order, class) = problem.as_squares()?;
    match class {
        Class::Magic => match order {
            3 => exact("1", oeis!("A006052")),
            4 => exact("880", FRENICLE),
            5 => exact("275305224", SCHROEPPEL),
            6 => exact("17753889197660635632", MINO),
            7 => estimate("3.79809e34", "5.0e30", TRUMP),
            8 => estimate("5.2225e54", "1.8e51", TRUMP),
            9 => estimate("7.8448e79", "3.8e76", TRUMP),
            10 => estimate("2.4149e110", "1.2e107", TRUMP),
            30 => estimate("6.56e2056", "2.9e2055", KITAJIMA),
            _ => None,
        },
        Class::SemiMagic => match order {
            3..=5 => exact(["9", "68688", "579043051200"][order - 3], oeis!("A271103")),
            6 => exact("94590660245399996601600", RIPATTI),
            7 => estimate("4.2848e38", "1.7e35", TRUMP),
            8 => estimate("1.0806e59", "1.2e56", TRUMP),
            9 => estimate("2.9008e84", "2.2e81", TRUMP),
            10 => estimate("1.4626e115", "1.6e112", TRUMP),
            _ => None,
        },
        Class::Associative => match order {
            3..=6 => exact(["1", "48", "48544", "0"][order - 3], oeis!("A081262")),
            7 => exact("1125154039419854784", KATO),
            8 => Some(Published {
                dispute: Some(
                    "we disagree with the published 2.5228e27: three independent methods of ours find far fewer",
                ),
                ..estimate("2.5228e27", "1.4e24", TRUMP)?
            }),
            9 => estimate("7.28e40", "1.5e39", TRUMP),
            _ => None,
        },
        Class::Pandiagonal => match order {
            3..=6 => exact(["0", "48", "3600", "0"][order - 3], oeis!("A027567")),
            7 => estimate("1.21e17", "1.2e16", TRUMP),
            _ => None,
        },
        Class::Ultramagic => match order {
            3..=7 => exact(["0", "0", "16", "0", "20190684"][order - 3], oeis!("A081263")),
            8 => estimate("4.677e15", "1.7e13", TRUMP),
            9 => estimate("1.363e24", "2.1e22", TRUMP),
            _ => None,
        },
    }
}

fn parse(text: &str) -> Wide {
    let (digits, power) = text.split_once('e').unwrap_or((text, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
    let power: u32 = power.parse().expect("a published power");
    Wide::from_decimal(digits.replace('.', "").parse().expect("published digits"), power - decimals)
}

impl Published {
    /// The best published value for a problem, if we know of one.
    pub fn of(problem: &Problem) -> Option<Self> {
        look_up(problem)
    }

    /// The value as it was published: every digit of an exact count, or else scientific notation.
    pub fn text(self) -> &'static str {
        self.text
    }

    /// The value as a number.
    pub fn value(self) -> Wide {
        parse(self.text)
    }

    /// Whether it is an exact count.
    pub fn is_exact(self) -> bool {
        self.uncertainty.is_none()
    }

    /// The uncertainty as it was published, which is not always one standard error.
    pub fn uncertainty(self) -> Option<&'static str> {
        self.uncertainty
    }

    /// One standard error, or the whole uncertainty where the source does not say what that means.
    pub fn standard_error(self) -> Wide {
        self.bracket() / self.source.bracket.unwrap_or(1.0)
    }

    /// A short name for its source, such as `Mino 2024`.
    pub fn source(self) -> &'static str {
        self.source.name
    }

    /// The full citation.
    pub fn citation(self) -> &'static str {
        self.source.citation
    }

    /// What we find instead, where our results contradict it.
    pub fn dispute(self) -> Option<&'static str> {
        self.dispute
    }

    /// How far an estimate lies from it, in units of the two standard errors together.
    pub fn z(self, summary: &Summary) -> Option<f64> {
        summary.z_against(self.value(), self.standard_error())
    }

    /// The published uncertainty as a number.
    pub(crate) fn bracket(self) -> Wide {
        self.uncertainty.map_or(Wide::ZERO, parse)
    }

    /// What a reader must know if its uncertainty is not one standard error.
    pub fn note_on_bracket(self) -> Option<&'static str> {
        self.source.note.filter(|_| !self.is_exact())
    }

    /// Whether it is an estimate whose source says that its uncertainty is a 99% interval.
    pub(crate) fn has_99_percent_interval(self) -> bool {
        !self.is_exact() && self.source.bracket.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trumps_brackets_are_99_percent_intervals() {
        let error =
            |order| Published::of(&Problem::squares(order, Class::Magic)).unwrap().standard_error();
        assert_eq!(
            [7, 30, 6].map(|order| format!("{:.2}", error(order))),
            ["1.94e30", "2.90e2055", "0"]
        );
    }
}
