//! Counts that are proven, and need no sampling.

use num_bigint::BigUint;
use num_integer::Integer;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::figure::Problem;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Proof {
    #[serde(with = "decimal")]
    pub arrangements: BigUint,
    /// The arrangements over the problem's symmetries.
    #[serde(with = "decimal")]
    pub count: BigUint,
    pub reason: String,
}

/// A large integer as text, since JSON readers round large numbers.
mod decimal {
    use num_bigint::BigUint;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &BigUint, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(number)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<BigUint, D::Error> {
        String::deserialize(input)?.parse().map_err(Error::custom)
    }
}

impl Proof {
    pub fn of_none(reason: &str) -> Self {
        Self { arrangements: BigUint::ZERO, count: BigUint::ZERO, reason: reason.into() }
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

    pub fn by_search(arrangements: BigUint, problem: &Problem) -> Result<Self, Error> {
        let (count, rest) = arrangements.div_rem(&problem.divisor());
        if rest != BigUint::ZERO {
            return Err(Error::input(format!(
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
        Ok(Self { arrangements, count, reason: reason.into() })
    }

    /// The error for a job that needs solutions to work on.
    pub fn refusal(&self, problem: &Problem) -> Error {
        let Self { count, reason, .. } = self;
        Error::input(format!(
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
    pub fn ready(self, problem: &Problem) -> Result<T, Error> {
        match self {
            Self::Ready(ready) => Ok(ready),
            Self::Proven(proof) => Err(proof.refusal(problem)),
        }
    }
}
