//! A fixed pseudo-random order of more numbers than could be listed.

use siphasher::sip::SipHasher13;

/// A permutation of the numbers below `length`, by a Feistel network.
#[derive(Clone, Copy)]
pub(super) struct Shuffle {
    length: u64,
    key: u64,
}

impl Shuffle {
    pub fn new(length: u64) -> Self {
        Self { length, key: 0 }
    }

    /// The key decides which parts a saved count holds, so only tests can choose it.
    #[cfg(test)]
    pub fn with_key(length: u64, key: u64) -> Self {
        Self { length, key }
    }

    /// The number at a place, as a digit for each of these radices, whose product is the length.
    pub fn digits_at(self, place: u64, radices: &[u64]) -> Vec<usize> {
        let mut number = self.at(place);
        let digit = |radix: &u64| {
            let digit = number % radix;
            number /= radix;
            digit as usize
        };
        radices.iter().map(digit).collect()
    }

    /// The network permutes all the numbers of so many bits. Applying it until the result is below
    /// the length permutes just those.
    pub fn at(self, place: u64) -> u64 {
        const ROUNDS: u64 = 8;
        let half_bits = self.length.ilog2() / 2 + 1;
        let (mask, mut number) = ((1 << half_bits) - 1, place);
        loop {
            let (mut high, mut low) = (number >> half_bits, number & mask);
            for round in 0..ROUNDS {
                let mixed = SipHasher13::new_with_keys(self.key, round).hash(&low.to_le_bytes());
                (high, low) = (low, high ^ mixed & mask);
            }
            number = high << half_bits | low;
            if number < self.length {
                return number;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_once() {
        for length in (1..70).chain([255, 256, 257, 5000]) {
            let mut numbers =
                Vec::from_iter((0..length).map(|place| Shuffle::new(length).at(place)));
            numbers.sort_unstable();
            assert!(numbers.into_iter().eq(0..length));
        }
    }
}
