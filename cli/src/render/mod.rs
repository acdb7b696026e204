//! Highlighted pages, and the wording that the commands share.

mod page;

pub use page::{Layout, Page, Styling};

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
