//! What goes in a template's `{{blanks}}`. A user's own text only ever goes into JSON or TOML, as a
//! string.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use regex::{Captures, Regex};
use semver::Version;

use super::{Author, Binding, Description, Manifest, Skeleton};

pub struct Values {
    blank: Regex,
    values: HashMap<&'static str, String>,
}

impl Values {
    pub fn new(
        manifest: &Manifest,
        grammar: &Description,
        is_new: bool,
        scanner: Option<Skeleton>,
    ) -> Result<Self> {
        // Some published grammars spell their name with hyphens here.
        let name = grammar.name.replace('-', "_");
        ensure!(
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            "the grammar's name {name:?} must be made of letters, digits and underscores"
        );
        let version: Version = (manifest.metadata.version.parse())
            .context("`metadata.version` in tree-sitter.json is not a version like 1.2.3")?;
        let numbers = Version::new(version.major, version.minor, version.patch);
        let module = format!("tree_sitter_{}", name.to_lowercase());
        let package = module.replace('_', "-");
        let node = match manifest.has(Binding::Node) {
            true => include_str!("../../templates/node/package.json.in"),
            false => "  \"private\": true\n",
        };
        // Node would no longer run an existing grammar.js that is CommonJS.
        let module_type = if is_new {
            "\n  \"type\": \"module\","
        } else {
            ""
        };
        let (extras, externals) = match scanner {
            Some(_) => (
                ", $.block_comment",
                "\n\n  // The tokens that src/scanner.c finds.\n  externals: $ => [$.block_comment],",
            ),
            None => ("", ""),
        };
        let (tokens, body) = scanner.map(|it| (it.tokens, it.body)).unwrap_or_default();
        let values = HashMap::from([
            ("scanner_extras", extras.to_owned()),
            ("scanner_externals", externals.to_owned()),
            ("scanner_tokens", tokens),
            ("scanner_body", body),
            ("module_type", module_type.to_owned()),
            ("guard", format!("{}_H_", module.to_uppercase())),
            ("version", version.to_string()),
            ("version_numbers", numbers.to_string()),
            ("cargo_metadata", cargo_metadata(manifest)),
            ("npm_metadata", npm_metadata(manifest)),
            ("python_metadata", python_metadata(manifest)),
            ("node_package", node.trim_end().to_owned()),
            ("name", name),
            ("module", module),
            ("package", package),
        ]);
        Ok(Self {
            blank: Regex::new(r"\{\{(\w+)\}\}")?,
            values,
        })
    }

    pub fn fill(&self, template: &str) -> String {
        let value = |blank: &Captures<'_>| match self.values.get(&blank[1]) {
            Some(value) => value.clone(),
            None => blank[0].to_owned(),
        };
        self.blank.replace_all(template, value).into_owned()
    }
}

fn cargo_metadata(manifest: &Manifest) -> String {
    let metadata = &manifest.metadata;
    let authors = list(&metadata.authors, |author| quoted(&with_address(author)));
    toml_lines([
        ("description", metadata.description.as_deref().map(quoted)),
        ("license", metadata.license.as_deref().map(quoted)),
        ("authors", authors),
        ("repository", repository(manifest)),
    ])
}

fn python_metadata(manifest: &Manifest) -> String {
    let metadata = &manifest.metadata;
    let authors = list(&metadata.authors, |author| {
        let email = author.email.as_deref().map(quoted);
        let email = email.map_or_else(String::new, |email| format!(", email = {email}"));
        format!("{{ name = {}{email} }}", quoted(&author.name))
    });
    // A package's summary is one line.
    let summary = (metadata.description.as_deref()).and_then(|text| text.lines().next());
    toml_lines([
        ("description", summary.map(quoted)),
        ("license", metadata.license.as_deref().map(quoted)),
        ("authors", authors),
        ("urls.Repository", repository(manifest)),
    ])
}

fn npm_metadata(manifest: &Manifest) -> String {
    let metadata = &manifest.metadata;
    let author = metadata.authors.first().map(with_address);
    let members = [
        ("description", metadata.description.as_deref().map(quoted)),
        ("license", metadata.license.as_deref().map(quoted)),
        ("author", author.as_deref().map(quoted)),
        ("repository", repository(manifest)),
    ];
    (members.into_iter())
        .filter_map(|(key, value)| Some(format!("\n  \"{key}\": {},", value?)))
        .collect()
}

fn repository(manifest: &Manifest) -> Option<String> {
    let links = manifest.metadata.links.as_ref()?;
    links.repository.as_deref().map(quoted)
}

fn with_address(author: &Author) -> String {
    match &author.email {
        Some(email) => format!("{} <{email}>", author.name),
        None => author.name.clone(),
    }
}

fn toml_lines<const N: usize>(members: [(&str, Option<String>); N]) -> String {
    (members.into_iter())
        .filter_map(|(key, value)| Some(format!("\n{key} = {}", value?)))
        .collect()
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> Option<String> {
    let items: Vec<_> = items.iter().map(text).collect();
    (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
}

/// A string that JSON and TOML read alike. TOML alone forbids a bare DEL.
fn quoted(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\x7f', "\\u007f")
}
