//! Colour and wording that reports share.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Styles each line of a report of the generator's by its shape. The stream that it goes to strips
/// the styles where it should.
pub fn painted(report: &str) -> String {
    let mut painted = String::new();
    for line in report.lines() {
        let row = line
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .trim_start();
        let is_carets = line
            .trim_start()
            .strip_prefix("| ")
            .is_some_and(|rest| rest.trim_start().starts_with('^'));
        let style = match row {
            "" => Style::new(),
            _ if !line.starts_with(' ') => Style::new().bold(),
            _ if line.starts_with("  Fix") => AnsiColor::Cyan.on_default().bold(),
            _ if is_carets => AnsiColor::Yellow.on_default(),
            // An example may begin with a sign too, but a row of source has a margin before it.
            _ if line.len() - row.len() <= 4 => Style::new(),
            _ if row.starts_with("- ") && !row.contains('•') => BAD,
            _ if row.starts_with("+ ") && !row.contains('•') => GOOD,
            _ => Style::new(),
        };
        let _ = writeln!(painted, "{style}{line}{style:#}");
    }
    painted
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
