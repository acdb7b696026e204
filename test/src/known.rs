//! The list of known differences from stock, in `known-differences.json`. A difference that is not
//! in it fails a run, and so does an entry that is no longer a difference.

use std::sync::LazyLock;

use serde::Deserialize;

static KNOWN: LazyLock<Vec<Cause>> = LazyLock::new(|| {
    let list = include_str!("../known-differences.json");
    serde_json::from_str(list).expect("known-differences.json is well formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cause {
    cause: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    grammar: String,
    checks: Vec<String>,
    /// The texts themselves for a check of the wide set, and otherwise the names that the check gives them.
    texts: Vec<String>,
}

/// The known differences of one grammar in one check.
pub(crate) struct Known(Vec<(&'static str, &'static str)>);

impl Known {
    pub fn of(grammar: &str, check: &str) -> Self {
        let entries = KNOWN.iter().flat_map(|Cause { cause, cases }| {
            let is_meant =
                |it: &&Case| it.grammar == grammar && it.checks.iter().any(|c| c == check);
            let texts = cases.iter().filter(is_meant).flat_map(|case| &case.texts);
            texts.map(move |text| (&**text, &**cause))
        });
        Self(entries.collect())
    }

    pub fn texts(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|&(text, _)| text)
    }

    pub fn cause(&self, text: &[u8]) -> Option<&'static str> {
        let entry = self.0.iter().find(|(known, _)| known.as_bytes() == text);
        entry.map(|&(_, cause)| cause)
    }

    /// A line for each entry that is not among the differences that were found.
    pub fn gone(&self, found: &[&[u8]]) -> Vec<String> {
        let gone = self
            .texts()
            .filter(|text| !found.contains(&text.as_bytes()));
        gone.map(|text| {
            format!("{text:?} is listed in known-differences.json, but does not differ")
        })
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pinned::{PINNED, WIDE};
    use crate::{conformance, wide};

    /// An entry with a misspelt name would never be looked at, and so never be found to be gone.
    #[test]
    fn each_entry_names_a_pinned_grammar_and_a_check() {
        let checks: Vec<_> = conformance::names().chain(wide::names()).collect();
        for case in KNOWN.iter().flat_map(|cause| &cause.cases) {
            let name = &case.grammar;
            assert!(
                PINNED.contains_key(name) || WIDE.contains_key(name),
                "{name}"
            );
            assert!(!case.checks.is_empty(), "{name}");
            for check in &case.checks {
                assert!(checks.contains(&&**check), "{check}");
            }
        }
    }

    #[test]
    fn an_entry_excuses_one_text_and_must_still_differ() {
        let known = Known(vec![("a", "first"), ("b", "second")]);
        assert_eq!(known.cause(b"b"), Some("second"));
        assert_eq!(known.cause(b"ab"), None);
        assert_eq!(known.gone(&[b"a", b"b"]), [""; 0]);
        assert!(matches!(&known.gone(&[b"a"])[..], [line] if line.starts_with("\"b\"")));
    }
}
