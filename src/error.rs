//! What can go wrong.

use crate::text::{Message, Vocabulary};

/// Why a job was refused or failed. The message names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A wrong setting or input. Nothing was written.
    #[error("{0}")]
    Input(String),
    /// The machine failed, or stored data contradicts itself.
    #[error("{0}")]
    Failure(String),
}

/// An [`Error`] whose remedies have not been worded yet. Inner code returns these, and each public
/// operation words them in its caller's vocabulary.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RawError {
    Input(Message),
    Failure(Message),
}

impl RawError {
    pub fn input(message: impl Into<Message>) -> Self {
        Self::Input(message.into())
    }

    pub fn failure(message: impl Into<Message>) -> Self {
        Self::Failure(message.into())
    }

    pub fn message(self) -> Message {
        let (Self::Input(message) | Self::Failure(message)) = self;
        message
    }

    pub fn worded(&self, vocabulary: Vocabulary) -> Error {
        match self {
            Self::Input(message) => Error::Input(message.worded(vocabulary)),
            Self::Failure(message) => Error::Failure(message.worded(vocabulary)),
        }
    }
}
