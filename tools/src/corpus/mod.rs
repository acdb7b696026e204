//! Corpus tests: reading a file of them, running one, and updating its expected tree.

pub mod expected;
mod run;
mod syntax;

pub use run::Attempt;
pub use syntax::{Attributes, Case, Oddity, read};

/// A file's text in which these cases, which are in order, have new expected trees. No other byte
/// changes.
pub fn updated(old: &str, trees: &[(&Case, String)]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (case, tree) in trees {
        let before = &old[..case.expected.start];
        let last_line_feed = before.rfind('\n').unwrap_or(0);
        let newline = if before[..last_line_feed].ends_with('\r') {
            "\r\n"
        } else {
            "\n"
        };
        text += &before[copied..];
        if !before.ends_with('\n') {
            text += newline;
        }
        text += &expected::replace(&old[case.expected.clone()], tree, newline);
        copied = case.expected.end;
    }
    text += &old[copied..];
    text
}
