//! The list of published grammars and sample files in `pinned.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// By the name of its folder.
pub(crate) static PINNED: LazyLock<BTreeMap<String, Pin>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../pinned.json")).expect("pinned.json is well formed")
});

/// One language. A package is written `registry:name@version`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    /// The crate that holds the grammar.
    pub package: String,
    /// Where the grammar is, in a crate that has several.
    pub folder: Option<String>,
    /// A package with the `grammar.js` that the crate leaves out.
    pub script: Option<String>,
    /// A package that `grammar.js` loads from `node_modules`.
    pub module: Option<String>,
    /// How many cases its authors' corpus has for this grammar.
    pub corpus_cases: usize,
    /// The cases that also fail when stock regenerates the grammar.
    #[serde(default)]
    pub stock_fails: Vec<String>,
    /// Its entry for `tree-sitter.json`, where the crate has none that fits the layout.
    pub description: Option<serde_json::Value>,
    /// Patterns for the files to take from each package. One that starts with `!` excludes.
    #[serde(default)]
    pub samples: BTreeMap<String, Vec<String>>,
}
