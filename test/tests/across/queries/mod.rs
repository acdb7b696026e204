//! Queries: against a reference matcher, against stock, and on the inputs where stock goes wrong.

mod against_stock;
mod analysis;
mod cases;
mod cursor;
mod editors;
mod errors;
mod limits;
mod random;
mod reference;
mod streams;

use treewright::{Language, Query};
use treewright_test::ours;

fn json() -> Language {
    tree_sitter_json::LANGUAGE.into()
}

/// Each match as its captures, such as `a=1 b=2`.
fn find(language: &Language, source: &str, text: &str) -> Vec<String> {
    describe(&Query::new(language, source).unwrap(), language, text)
}

fn describe(query: &Query, language: &Language, text: &str) -> Vec<String> {
    let capture = |&(index, start, end, _): &ours::queries::Capture| {
        format!(
            "{}={}",
            query.capture_names()[index as usize],
            &text[start..end]
        )
    };
    ours::queries::matches(query, &ours::parse(language, text), text.as_bytes(), 0..0)
        .iter()
        .map(|(_, captures)| Vec::from_iter(captures.iter().map(capture)).join(" "))
        .collect()
}
