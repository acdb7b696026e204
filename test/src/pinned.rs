//! The lists of published grammars and sample files in `pinned.json` and `wide.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// By the name of its folder.
pub(crate) static PINNED: LazyLock<BTreeMap<String, Pin>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../pinned.json")).expect("pinned.json is well formed")
});

/// The wide set, which has no samples or corpus tests but those in its packages.
pub(crate) static WIDE: LazyLock<BTreeMap<String, Pin>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../wide.json")).expect("wide.json is well formed")
});

/// One language. A package is written `registry:name@version`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    /// The package that holds the grammar.
    pub package: String,
    /// The only folder to take, from a package that bundles unrelated grammars.
    pub part: Option<String>,
    /// Where the grammar is, in a package whose grammars share files.
    pub folder: Option<String>,
    /// A package with the `grammar.js` that the crate leaves out.
    pub script: Option<String>,
    /// The packages that `grammar.js` loads from `node_modules`.
    #[serde(default)]
    pub modules: Vec<String>,
    /// How many cases its authors' corpus has for this grammar.
    pub corpus_cases: Option<usize>,
    /// Its entry for `tree-sitter.json`, where the crate has none that fits the layout.
    pub description: Option<serde_json::Value>,
    /// Patterns for the files to take from each package. One that starts with `!` excludes.
    #[serde(default)]
    pub samples: BTreeMap<String, Vec<String>>,
}
