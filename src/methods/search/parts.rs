//! The search as a counter of parts. A part is a subtree, or where those are large a piece of one,
//! so that a count which is stopped loses little.

use std::sync::OnceLock;

use num_bigint::BigUint;

use super::Counter;
use crate::Cancel;
use crate::methods::PartCounter;
use crate::methods::shuffle::Shuffle;
use crate::text::short_hash;

/// The nodes of an average part, which take a few milliseconds, and the most parts of any count.
const NODES_IN_PART: f64 = 2e5;
const MAX_PARTS: f64 = 1e15;

pub(crate) struct SearchParts {
    counter: Counter,
    /// The number of subtrees, and then the ways to split each of the next depths.
    radices: OnceLock<Vec<u64>>,
}

impl SearchParts {
    pub fn new(counter: Counter) -> Self {
        Self { counter, radices: OnceLock::new() }
    }

    #[cfg(test)]
    pub(super) fn with_radices(counter: Counter, radices: &[u64]) -> Self {
        Self { radices: [&[counter.subtrees()], radices].concat().into(), counter }
    }

    fn radices(&self) -> &[u64] {
        self.radices.get_or_init(|| {
            let (nodes, children) = self.counter.shape(NODES_IN_PART * MAX_PARTS);
            let mut radices = vec![self.counter.subtrees()];
            let mut pieces = (nodes / NODES_IN_PART).min(MAX_PARTS) / radices[0] as f64;
            for mean in children.into_iter().skip(self.counter.paths()[0].len()) {
                if pieces < 2.0 {
                    break;
                }
                let radix = mean.min(pieces).round().max(1.0);
                radices.push(radix as u64);
                pieces /= radix;
            }
            radices
        })
    }
}

impl PartCounter for SearchParts {
    fn parts(&self) -> u64 {
        self.radices().iter().product()
    }

    fn digest(&self) -> String {
        match self.radices() {
            [_] => self.counter.partition(),
            radices => {
                short_hash(serde_json::json!([self.counter.partition(), radices]).to_string())
            }
        }
    }

    fn backend(&self) -> String {
        self.counter.simd.to_string()
    }

    fn multiplicity(&self) -> &BigUint {
        self.counter.multiplicity()
    }

    fn worker(&self, cancel: &Cancel) -> Box<dyn FnMut(u64) -> Option<u64> + '_> {
        let (radices, shuffle) = (self.radices(), Shuffle::new(self.parts()));
        // The subtrees by themselves are in a random order already.
        if let [_] = radices {
            return Box::new(self.counter.subtree_counter(cancel));
        }
        let mut count = self.counter.piece_counter(&radices[1..], cancel);
        Box::new(move |part| {
            let digits = shuffle.digits_at(part, radices);
            count(digits[0], &digits[1..])
        })
    }

    fn predicted_seconds(&self, enough: f64) -> f64 {
        self.counter.predicted_seconds(false, enough)
    }
}
