//! Counts that are proven, and need no sampling.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::RawError;
use crate::figure::Problem;

#[derive(Clone, Debug)]
pub(crate) struct Proof {
    pub arrangements: BigUint,
    /// The arrangements over the problem's symmetries.
    pub count: BigUint,
    pub reason: &'static str,
}

impl Proof {
    pub fn of_none(reason: &'static str) -> Self {
        Self { arrangements: BigUint::ZERO, count: BigUint::ZERO, reason }
    }

    /// For the classes that parity leaves empty.
    pub fn by_parity(problem: &Problem) -> Option<Self> {
        let (order, class) = problem.as_squares()?;
        class.is_empty_by_parity(order).then(|| {
            Self::of_none(
                "at orders 2, 6, 10, … the equations make an even number equal an odd one",
            )
        })
    }

    pub fn by_search(arrangements: BigUint, problem: &Problem) -> Result<Self, RawError> {
        let (count, rest) = arrangements.div_rem(&problem.divisor());
        if rest != BigUint::ZERO {
            return Err(RawError::input(format!(
                "the figure has {arrangements} solutions, and `symmetries = {}` does not divide \
                 that: give the number of symmetries that keep its lines and its given cells",
                problem.divisor()
            )));
        }
        let reason = if count == BigUint::ZERO {
            "a complete search finds none"
        } else {
            "a complete search found them all"
        };
        Ok(Self { arrangements, count, reason })
    }

    /// The error for a job that needs solutions to work on.
    pub fn refusal(&self, problem: &Problem) -> RawError {
        let Self { count, reason, .. } = self;
        RawError::input(format!(
            "there are exactly {count} {problem}, since {reason}: choose another problem"
        ))
    }
}

/// A method that is ready to run, or a proof that makes running it needless.
pub(crate) enum Prepared<T> {
    Ready(T),
    Proven(Proof),
}

impl<T> Prepared<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Prepared<U> {
        match self {
            Self::Ready(ready) => Prepared::Ready(change(ready)),
            Self::Proven(proof) => Prepared::Proven(proof),
        }
    }

    /// The ready method, or an error that gives the exact count.
    pub fn ready(self, problem: &Problem) -> Result<T, RawError> {
        match self {
            Self::Ready(ready) => Ok(ready),
            Self::Proven(proof) => Err(proof.refusal(problem)),
        }
    }
}
