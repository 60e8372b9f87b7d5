//! What can go wrong.

use crate::text::{Message, Vocabulary};

/// Why a job was refused or failed. The message names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A wrong setting or input. Nothing was written.
    #[error("{0}")]
    Input(Message),
    /// The machine failed, or stored data contradicts itself.
    #[error("{0}")]
    Failure(Message),
}

impl Error {
    /// An [`Error::Input`] with this text.
    pub fn input(message: impl Into<Message>) -> Self {
        Self::Input(message.into())
    }

    /// An [`Error::Failure`] with this text.
    pub fn failure(message: impl Into<Message>) -> Self {
        Self::Failure(message.into())
    }

    pub(crate) fn message(self) -> Message {
        let (Self::Input(message) | Self::Failure(message)) = self;
        message
    }

    /// The same error, with its remedies in these words.
    pub(crate) fn worded(&self, vocabulary: Vocabulary) -> Self {
        match self {
            Self::Input(message) => Self::input(message.worded(vocabulary)),
            Self::Failure(message) => Self::failure(message.worded(vocabulary)),
        }
    }
}

impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
