//! Gives each rule of the new grammar a legal name of its own, as near to the original's as can be.

use rustc_hash::FxHashSet;

/// These mean something else in a tree, a query or a corpus test.
const TAKEN: [&str; 3] = ["ERROR", "MISSING", "UNEXPECTED"];

#[derive(Clone)]
pub(crate) struct Names(FxHashSet<String>);

impl Names {
    pub fn new() -> Self {
        Self(TAKEN.into_iter().map(str::to_owned).collect())
    }

    pub fn visible(&mut self, wanted: &str) -> String {
        self.unique(identifier(wanted))
    }

    pub fn hidden(&mut self, wanted: &str) -> String {
        self.unique(format!("_{}", identifier(wanted)))
    }

    fn unique(&mut self, stem: String) -> String {
        let mut name = stem.clone();
        for number in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// It starts with a letter, since a leading underscore would hide the rule.
fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    match name.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => name,
        Some(_) => format!("symbol_{name}"),
        None => "symbol".to_owned(),
    }
}
