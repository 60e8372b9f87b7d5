//! The names of files. A name tells who wrote the file and which seeds it may hold, so that one of
//! a thousand writers finds its own work without opening the others'.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::methods::sampler::rng::fresh_seed;

const PREFIX: &str = "magicount-";
pub(super) const FINISHED: &str = "jsonl";
pub(super) const DRAFT: &str = "tmp";

/// The first 4 of a name's 32 hex digits. Format 1 drew all 32 at random.
const MARK: u128 = 0x0002;

const SEED_BITS: u32 = 24;
const ANY_SEED: u64 = 0xffff;

/// What the other 28 digits of a name say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileId {
    /// 12 digits, drawn by the process that writes.
    pub writer: u64,
    /// 6 digits that count its saves.
    pub save: u64,
    /// The last 6 digits of the lowest seed, and 4 for the distance to the highest.
    low_seed: u64,
    span: u64,
}

fn low_bits(value: u64, bits: u32) -> u64 {
    value & ((1 << bits) - 1)
}

impl FileId {
    /// The name of a writer's next file.
    pub fn after(last: Option<Self>, seeds: RangeInclusive<u64>) -> Self {
        let (writer, save) = match last.map(|last| (last.writer, low_bits(last.save + 1, 24))) {
            Some(next @ (_, 1..)) => next,
            _ => (low_bits(fresh_seed(), 48), 0),
        };
        let span = (seeds.end() - seeds.start()).min(ANY_SEED);
        Self { writer, save, low_seed: low_bits(*seeds.start(), SEED_BITS), span }
    }

    fn from_digits(digits: u128) -> Option<Self> {
        let field = |shift: u32, bits| low_bits((digits >> shift) as u64, bits);
        (digits >> 112 == MARK).then(|| Self {
            writer: field(64, 48),
            save: field(40, 24),
            low_seed: field(16, SEED_BITS),
            span: field(0, 16),
        })
    }

    pub fn file_name(self, extension: &str) -> String {
        let Self { writer, save, low_seed, span } = self;
        format!("{PREFIX}{MARK:04x}{writer:012x}{save:06x}{low_seed:06x}{span:04x}.{extension}")
    }

    /// Whether the file may hold any of these seeds. It has no false negatives.
    pub fn may_hold_any(self, seeds: &[u64]) -> bool {
        let is_near =
            |seed: &u64| low_bits(seed.wrapping_sub(self.low_seed), SEED_BITS) <= self.span;
        self.span == ANY_SEED || seeds.iter().any(is_near)
    }
}

/// What a name says about an entry of the directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Finished(Option<FileId>),
    Draft(Option<FileId>),
    /// One of ours that a sync tool or a browser has renamed. It is read and never deleted.
    Renamed,
    /// Some other `.jsonl` file. It is read if it begins as ours do, and never deleted.
    Unknown,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        // Hidden files are what rsync is still receiving, and the metadata of macOS.
        let name = path.file_name()?.to_string_lossy();
        let name = Some(&*name).filter(|name| !name.starts_with('.'))?;
        let ours = name.split_once(PREFIX).and_then(|(before, rest)| {
            let (digits, after) = rest.split_at_checked(32)?;
            Some((before, FileId::from_digits(u128::from_str_radix(digits, 16).ok()?), after))
        });
        match ours.map(|(before, id, after)| (before, id, after.strip_prefix('.'))) {
            Some(("", id, Some(FINISHED))) => Some(Self::Finished(id)),
            Some(("", id, Some(DRAFT))) => Some(Self::Draft(id)),
            Some(_) => Some(Self::Renamed),
            None => path.extension()?.eq_ignore_ascii_case(FINISHED).then_some(Self::Unknown),
        }
    }

    pub fn id(self) -> Option<FileId> {
        match self {
            Self::Finished(id) | Self::Draft(id) => id,
            Self::Renamed | Self::Unknown => None,
        }
    }
}
