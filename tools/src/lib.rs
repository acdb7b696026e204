//! What a front end needs besides the runtime, so that each is written once.
//!
//! ```
//! use treewright_tools::source::{Edit, Source};
//!
//! let mut source = Source::new(b"[1,\n 2]".to_vec(), None);
//! let edit = source.apply(&Edit { deleted: 5..6, inserted: b"true".to_vec() }).unwrap();
//! assert_eq!(edit.new_end_position, treewright::Point::new(1, 5));
//! ```

#![forbid(unsafe_code)]

pub mod corpus;
pub mod formats;
pub mod fuzz;
pub mod profile;
pub mod sentences;
pub mod source;
pub mod walk;

/// Why a test could not be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The parser has no language, or passed one of its limits.
    #[error("the parse was abandoned")]
    Abandoned,
    /// A step of a script, as it is written, does not fit the text.
    #[error("the edit \"{0}\" reaches outside the text")]
    EditOutsideText(String),
}
