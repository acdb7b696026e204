//! Queries for the commands: read from their files, compiled once, and explained when faulty.

mod batch;
mod configurations;
mod excerpt;
mod files;
mod impossible;

pub use batch::{Batch, BatchFlags, Matches};
pub use configurations::{Configurations, HighlightNames};
pub use excerpt::excerpt;
pub use files::QueryFiles;
pub use impossible::impossible_patterns;
