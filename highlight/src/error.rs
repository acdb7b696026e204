//! What can go wrong in highlighting and tagging.

use std::io;

use treewright::{LanguageError, QueryError};

/// Why there are no highlights or tags.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tags query does not compile.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// The caller's cancellation flag was set.
    #[error("cancelled")]
    Cancelled,
    /// The runtime cannot run the language.
    #[error(transparent)]
    InvalidLanguage(#[from] LanguageError),
    /// The text has 4 GiB or more.
    #[error("the text is too long: the limit is 4 GiB")]
    TooLong,
    /// The tree is of another language than the configuration, or is longer than the text.
    #[error("the tree was not parsed from this text with this language")]
    WrongTree,
    /// The output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
