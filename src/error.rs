//! What can go wrong.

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
