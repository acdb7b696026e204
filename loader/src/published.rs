//! The published grammars that are known by name, without their folders.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::choice::{has_file_type, is_called};

static PUBLISHED: LazyLock<Vec<Published>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("published.json")).expect("a test reads the list")
});

/// One version of a package that has one or more grammars.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[cfg_attr(not(feature = "install"), expect(dead_code))]
pub struct Published {
    /// Its grammars. The first gives it its name.
    pub grammars: Vec<PublishedGrammar>,
    pub(crate) package: Package,
    /// Whether a package has no `tree-sitter.json`, so that `grammars` is all of one.
    #[serde(default)]
    pub(crate) lacks_manifest: bool,
    /// The package of the grammar that it extends, whose queries it looks for in `node_modules`.
    pub(crate) queries_from: Option<Package>,
}

/// A grammar as its `tree-sitter.json` describes it.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct PublishedGrammar {
    /// Its name.
    pub name: String,
    /// Its scope, such as `source.python`.
    pub scope: String,
    /// The file names and extensions that select it.
    #[serde(default)]
    pub file_types: Vec<String>,
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
}

/// The same sources in two registries.
#[derive(Debug, Deserialize)]
#[cfg_attr(not(feature = "install"), expect(dead_code))]
pub(crate) struct Package {
    pub version: String,
    #[serde(rename = "crate")]
    pub in_cargo: Archive,
    #[serde(rename = "npm")]
    pub in_npm: Archive,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(not(feature = "install"), expect(dead_code))]
pub(crate) struct Archive {
    pub name: String,
    pub sha256: String,
}

impl Published {
    /// All that are known, by name.
    pub fn all() -> &'static [Self] {
        &PUBLISHED
    }

    /// The one with a grammar that has this name, scope or file type.
    pub fn called(word: &str) -> Option<&'static Self> {
        let find = |fits: &dyn Fn(&PublishedGrammar) -> bool| {
            Self::all().iter().find(|it| it.grammars.iter().any(fits))
        };
        find(&|it| it.scope == word || is_called(&it.name, word))
            .or_else(|| find(&|it| it.file_types.iter().any(|kind| kind == word)))
    }

    /// The first with a grammar for this file's type.
    pub fn for_file(path: &Path) -> Option<&'static Self> {
        let fits = |grammar: &PublishedGrammar| has_file_type(path, &grammar.file_types);
        Self::all().iter().find(|it| it.grammars.iter().any(fits))
    }

    /// The name of its first grammar.
    pub fn name(&self) -> &str {
        &self.grammars[0].name
    }

    /// Its package's version.
    pub fn version(&self) -> &str {
        &self.package.version
    }
}

/// The file types of the published grammar with this name, for a compiled parser, which carries none.
pub fn published_file_types(name: &str) -> Option<&'static [String]> {
    let mut grammars = Published::all().iter().flat_map(|it| &it.grammars);
    Some(&grammars.find(|it| is_called(&it.name, name))?.file_types)
}
