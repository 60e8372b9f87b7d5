//! Text that people write and read: files however they were saved, messages, and numbers in words.

pub mod file;
pub mod layout;
mod message;
pub(crate) mod printout;
pub mod words;

use sha2::{Digest, Sha256};

pub(crate) use message::message;
pub use message::{Message, Remedy, Vocabulary};

/// The first 16 hex digits of a SHA-256.
pub(crate) fn short_hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
