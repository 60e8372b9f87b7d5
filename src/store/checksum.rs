//! The checksums of stored bytes, which can also undo a single flipped bit.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// A checksum that follows the bytes it covers.
#[derive(Clone, Copy)]
pub(super) struct Checksum {
    pub opening: &'static str,
    hex_digits: usize,
}

/// The time to find a flipped bit grows with the square of the length, and is two seconds at this
/// length.
const MAX_REPAIRED_BYTES: usize = 1 << 15;

impl Checksum {
    /// Format 1 ends a file with this line.
    pub const FILE: Self = Self { opening: "{\"sha256\":\"", hex_digits: 64 };
    /// Format 2 ends each line's object with this key.
    pub const LINE: Self = Self { opening: ",\"check\":\"", hex_digits: 16 };

    pub fn len(self) -> usize {
        self.opening.len() + self.hex_digits + 2
    }

    pub fn of(self, body: &[u8]) -> Vec<u8> {
        self.text(Sha256::new_with_prefix(body))
    }

    fn text(self, hash: Sha256) -> Vec<u8> {
        let nibbles = hash.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let digits = nibbles.take(self.hex_digits).map(|n| b"0123456789abcdef"[usize::from(n)]);
        self.opening.bytes().chain(digits).chain(*b"\"}").collect()
    }

    /// The bytes before the checksum, if that is right.
    pub fn verified_body(self, bytes: &[u8]) -> Option<&[u8]> {
        let (body, checksum) = bytes.split_at(bytes.len().checked_sub(self.len())?);
        (self.of(body) == checksum).then_some(body)
    }

    /// The body as it was written, if one flipped bit is all that is wrong.
    pub fn repair(self, bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
        let (body, checksum) = bytes.split_at(bytes.len().checked_sub(self.len())?);
        let flips = self.of(body).into_iter().zip(checksum).map(|(a, b)| (a ^ b).count_ones());
        if flips.sum::<u32>() <= 1 {
            return Some(body.into());
        }
        if body.len() > MAX_REPAIRED_BYTES || !checksum.starts_with(self.opening.as_bytes()) {
            return None;
        }
        let mut before = Sha256::new();
        for (place, &byte) in body.iter().enumerate() {
            let after = &body[place + 1..];
            for other in (0..8).map(|bit| byte ^ 1 << bit) {
                if self.text(before.clone().chain_update([other]).chain_update(after)) == checksum {
                    return Some([&body[..place], &[other], after].concat().into());
                }
            }
            before.update([byte]);
        }
        None
    }
}
