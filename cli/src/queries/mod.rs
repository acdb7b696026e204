//! Queries for the commands: read from their files, compiled once, and explained when faulty.

mod batch;
mod configurations;
mod excerpt;
mod files;
mod findings;
mod search;

pub use batch::{Batch, BatchFlags, Matches};
pub use configurations::{Configurations, HighlightNames};
pub use excerpt::excerpt;
pub use files::QueryFiles;
pub use findings::query_findings;
pub use search::{Search, is_helper};
