//! What the generator tells a grammar's author, as data and as text. Nothing here works anything out.

mod conflict;
mod conflict_text;
mod listing;
mod place;
mod wording;

pub use conflict::{Cause, Change, Conflict, Conflicts, Reading, Remedy, Tree};
pub(crate) use listing::Listing;
pub use listing::{Line, Mark};
pub use place::{Located, Place};
pub(crate) use wording::{escaped, listed, quoted};
