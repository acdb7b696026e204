//! Names and texts as a sentence mentions them.

use crate::support::IndexSet;

pub(crate) fn quoted(rules: &[impl AsRef<str>]) -> String {
    let names: Vec<String> = rules.iter().map(|r| format!("`{}`", r.as_ref())).collect();
    names.join(", ")
}

/// The distinct phrases as one, with a count in the place of those past the first few.
pub(crate) fn listed(phrases: impl Iterator<Item = String>, conjunction: &str) -> String {
    const SHOWN: usize = 4;
    let mut phrases: Vec<String> = phrases.collect::<IndexSet<_>>().into_iter().collect();
    if phrases.len() > SHOWN + 1 {
        let others = phrases.drain(SHOWN..).count();
        phrases.push(format!("{others} more"));
    }
    match phrases.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => phrases.concat(),
    }
}

/// The text on one line, with each control character but the tab as a string literal has it.
pub(crate) fn escaped(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(character.escape_debug()),
            _ => shown.push(character),
        }
    }
    shown
}
