//! The instruction sets that the methods can use, chosen at run time.

use std::fmt;

use clap::ValueEnum;
use fearless_simd::Level;

use crate::Error;
use crate::text::{Remedy, message};

/// Makes a phase a function of its own, compiled for this SIMD level.
macro_rules! vectorized {
    ($simd:expr, $phase:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $phase,
        )
    };
}

/// Evaluates `make` with the token of a level, if that is one of [`Simd`]. fearless_simd's own
/// `dispatch!` would also compile it for levels that cannot be chosen, such as SSE2.
macro_rules! at_level {
    ($level:expr, $simd:ident => $make:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => Some($make),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => Some($make),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse4_2($simd) => Some($make),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => Some($make),
            _ => None,
        }
    };
}

pub(crate) use {at_level, vectorized};

/// A SIMD level. Every level gives the same digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Simd {
    /// The widest that the processor has
    #[default]
    Auto,
    /// AVX-512, as on Ice Lake, Zen 4 and later
    Avx512,
    /// AVX2
    Avx2,
    /// SSE4.2
    Sse,
    /// Arm's NEON
    Neon,
    /// None: the simple, slow code that the others are tested against
    Scalar,
}

impl Simd {
    /// The levels that this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        let all = Self::value_variants().iter().copied();
        all.filter(|&simd| simd == Self::Scalar || simd.level().is_some()).collect()
    }

    /// Replaces `Auto` by the best level, and refuses one that the processor lacks.
    pub(crate) fn resolve(self) -> Result<Self, Error> {
        let available = Self::available();
        if self == Self::Auto {
            return Ok(available[0]);
        }
        if available.contains(&self) {
            return Ok(self);
        }
        let names: Vec<_> = available.iter().map(Self::to_string).collect();
        Err(Error::input(message!(
            "this processor lacks {self}: use ",
            Remedy::AutoSimd,
            ", or one of ",
            names.join(", ")
        )))
    }

    /// The vector level, or for `Scalar` the level that every processor of this architecture has.
    pub(crate) fn level_or_baseline(self) -> Level {
        self.level().unwrap_or_else(Level::baseline)
    }

    /// The token with which fearless_simd runs this level, if the processor has it.
    pub(crate) fn level(self) -> Option<Level> {
        match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse => Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Level::new().as_neon().map(Level::Neon),
            _ => None,
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
