//! The part of `tree-sitter.json` from which a project's other files are written.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use treewright_system::files::read_text;

pub const FILE_NAME: &str = "tree-sitter.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub grammars: Vec<Description>,
    pub metadata: Metadata,
    #[serde(default)]
    pub bindings: BTreeMap<String, bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Description {
    pub name: String,
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub file_types: Option<Vec<String>>,
    pub injection_regex: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Metadata {
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<Author>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Links>,
}

#[derive(Serialize, Deserialize)]
pub struct Author {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Links {
    pub repository: Option<String>,
}

/// A language from which a project's parser can be used.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Binding {
    C,
    Node,
    Python,
    Rust,
}

impl Binding {
    /// The `bindings` of a manifest that has just those `chosen`.
    fn switches(chosen: &[Self]) -> BTreeMap<String, bool> {
        let ours = Self::value_variants().iter();
        let ours = ours.map(|binding| (binding.key(), chosen.contains(binding)));
        // Tree-sitter takes these to be on unless it is told otherwise.
        let others = [("go", false), ("swift", false)];
        (ours.chain(others).map(|(key, on)| (key.to_owned(), on))).collect()
    }

    fn key(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Node => "node",
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }
}

impl Manifest {
    /// That of a new project, which by default has all the bindings.
    pub fn new(name: String, bindings: Option<&[Binding]>) -> Self {
        Self {
            metadata: Metadata {
                version: "0.1.0".to_owned(),
                license: None,
                description: Some(format!("A Tree-sitter grammar for {name}")),
                authors: Vec::new(),
                links: None,
            },
            grammars: vec![Description {
                scope: Some(format!("source.{name}")),
                path: None,
                file_types: Some(vec![name.clone()]),
                injection_regex: Some(format!("^{name}$")),
                name,
            }],
            bindings: Binding::switches(bindings.unwrap_or(Binding::value_variants())),
        }
    }

    /// The manifest in a folder, if it has one.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let manifest = serde_json::from_str(&read_text(&path)?);
        manifest.with_context(|| path.display().to_string())
    }

    pub fn has(&self, binding: Binding) -> bool {
        self.bindings.get(binding.key()).copied().unwrap_or(true)
    }
}

/// A name that is legal in all the bindings' languages, from one that may be a package's.
pub fn grammar_name(text: &str) -> Result<String> {
    let name = text.strip_prefix("tree-sitter-").unwrap_or(text);
    let name = name.replace(['-', ' ', '.'], "_");
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !name.ends_with('_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "a grammar's name is ASCII letters and digits, a letter first, with underscores between words"
    );
    Ok(name)
}
