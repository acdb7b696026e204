//! A grammar that the loader knows of, whether or not its language has been built.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use treewright::Language;
use treewright_system::files::read_text;

use crate::LoadError;
use crate::config::read_json;
use crate::manifest::{Entry, Manifest};

/// A grammar's description. [`Loader::language`](crate::Loader::language) builds its language.
#[derive(Debug)]
pub struct Grammar {
    origin: Origin,
    pub(crate) entry: Entry,
    pub(crate) home: Home,
    /// The file that defines it, if that was named and need not be the folder's usual one.
    pub(crate) file: Option<PathBuf>,
    name: OnceLock<String>,
    pub(crate) first_line_regex: Pattern,
    pub(crate) content_regex: Pattern,
    pub(crate) injection_regex: Pattern,
    pub(crate) language: OnceLock<Result<Language, LoadError>>,
}

/// How a grammar became known. An earlier origin outranks a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// In the folder that the user is working in.
    Local,
    /// In one of the `parser-directories`, or a folder like them.
    Installed,
    /// Part of the program.
    BuiltIn,
}

/// A query that a grammar can supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueryKind {
    /// Syntax highlighting.
    Highlights,
    /// Other languages inside this one.
    Injections,
    /// Scopes, definitions and references.
    Locals,
    /// Code navigation.
    Tags,
}

impl QueryKind {
    /// The query's usual file name.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Highlights => "highlights.scm",
            Self::Injections => "injections.scm",
            Self::Locals => "locals.scm",
            Self::Tags => "tags.scm",
        }
    }
}

/// A grammar that is part of the program. It has no external scanner.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its name, which also selects it for injections.
    pub name: &'static str,
    /// Its scope, such as `source.json`.
    pub scope: &'static str,
    /// The file names and extensions that select it.
    pub file_types: &'static [&'static str],
    /// Its tables, from `Tables::to_bytes`.
    pub tables: &'static [u8],
    /// The text of its `grammar.json`, from which the tables for a fragment are made.
    pub json: &'static str,
    /// The text of its queries.
    pub queries: &'static [(QueryKind, &'static str)],
}

#[derive(Debug)]
pub(crate) enum Home {
    Folder { manifest: PathBuf, dir: PathBuf },
    Program(BuiltIn),
}

impl Grammar {
    pub(crate) fn in_folder(manifest: &Manifest, entry: Entry, origin: Origin) -> Self {
        let dir = entry.dir(manifest.root());
        Self::new(
            origin,
            entry,
            Home::Folder {
                manifest: manifest.path.clone(),
                dir,
            },
        )
    }

    pub(crate) fn built_in(built_in: BuiltIn) -> Self {
        let mut entry = Entry::default();
        entry.name = Some(built_in.name.to_owned());
        entry.scope = Some(built_in.scope.to_owned());
        entry.file_types = Some(
            built_in
                .file_types
                .iter()
                .map(ToString::to_string)
                .collect(),
        );
        Self::new(Origin::BuiltIn, entry, Home::Program(built_in))
    }

    fn new(origin: Origin, entry: Entry, home: Home) -> Self {
        Self {
            name: OnceLock::new(),
            first_line_regex: Pattern::new(&entry.first_line_regex),
            content_regex: Pattern::new(&entry.content_regex),
            injection_regex: Pattern::new(&entry.injection_regex),
            language: OnceLock::new(),
            file: None,
            origin,
            entry,
            home,
        }
    }

    /// The name from its description, or else from `src/grammar.json`, or else from its folder.
    pub fn name(&self) -> &str {
        self.name.get_or_init(|| {
            let from_files = || self.dir().map(name_from_files);
            self.entry
                .name
                .clone()
                .or_else(from_files)
                .unwrap_or_default()
        })
    }

    /// How it became known.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// Its scope, such as `source.rust`.
    pub fn scope(&self) -> Option<&str> {
        self.entry.scope.as_deref()
    }

    /// The file names and extensions that select it.
    pub fn file_types(&self) -> &[String] {
        self.entry.file_types.as_deref().unwrap_or_default()
    }

    /// The pattern that selects it by a file's first line.
    pub fn first_line_regex(&self) -> Option<&str> {
        self.entry.first_line_regex.as_deref()
    }

    /// The pattern that prefers it among grammars with the same file type.
    pub fn content_regex(&self) -> Option<&str> {
        self.entry.content_regex.as_deref()
    }

    /// The pattern that selects it by an injection's language name.
    pub fn injection_regex(&self) -> Option<&str> {
        self.entry.injection_regex.as_deref()
    }

    /// The folder that holds its `tree-sitter.json`, `queries` and `test`, unless it is built in.
    pub fn root(&self) -> Option<&Path> {
        self.manifest()?.parent()
    }

    /// The folder that holds its `grammar.js` and `src`, unless it is built in.
    pub fn dir(&self) -> Option<&Path> {
        match &self.home {
            Home::Folder { dir, .. } => Some(dir),
            Home::Program(_) => None,
        }
    }

    /// The files that make up a query: those listed, or else the usual one if it exists.
    pub fn query_paths(&self, kind: QueryKind) -> Vec<PathBuf> {
        let (Some(root), Some(dir)) = (self.root(), self.dir()) else {
            return Vec::new();
        };
        if let Some(listed) = self.entry.listed_queries(kind) {
            return listed.iter().map(|path| root.join(path)).collect();
        }
        let usual = [root, dir].map(|dir| dir.join("queries").join(kind.file_name()));
        usual
            .into_iter()
            .filter(|path| path.is_file())
            .take(1)
            .collect()
    }

    /// The text of a query, which is empty if the grammar has none. Each of its files ends a line.
    pub fn query(&self, kind: QueryKind) -> Result<String, LoadError> {
        if let Home::Program(built_in) = &self.home {
            let texts = built_in.queries.iter().filter(|query| query.0 == kind);
            return Ok(texts.map(|query| query.1).collect());
        }
        let mut text = String::new();
        for path in self.query_paths(kind) {
            text += &read_text(&path)?;
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
        }
        Ok(text)
    }

    pub(crate) fn manifest(&self) -> Option<&Path> {
        match &self.home {
            Home::Folder { manifest, .. } => Some(manifest),
            Home::Program(_) => None,
        }
    }

    /// The files outside `src` that its description says the scanner depends on.
    pub(crate) fn external_files(&self) -> Vec<PathBuf> {
        let listed = self
            .entry
            .external_files
            .iter()
            .flat_map(|files| files.as_slice());
        listed
            .filter_map(|path| Some(self.root()?.join(path)))
            .collect()
    }
}

fn name_from_files(dir: &Path) -> String {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let from_folder = |_| {
        let folder = dir.file_name().unwrap_or_default().to_string_lossy();
        folder.trim_start_matches("tree-sitter-").replace('-', "_")
    };
    read_json(&dir.join("src/grammar.json")).map_or_else(from_folder, |json: Named| json.name)
}

/// An optional regex, compiled on first use: a run needs few of those that are installed.
#[derive(Debug)]
pub(crate) struct Pattern {
    source: Option<String>,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    fn new(source: &Option<String>) -> Self {
        Self {
            source: source.clone(),
            compiled: OnceLock::new(),
        }
    }

    /// An invalid regex is reported once, and then counts as absent.
    pub fn get(&self, report: impl FnOnce(regex::Error)) -> Option<&Regex> {
        let source = self.source.as_ref()?;
        let compile = || {
            RegexBuilder::new(source)
                .multi_line(true)
                .crlf(true)
                .build()
        };
        self.compiled
            .get_or_init(|| compile().map_err(report).ok())
            .as_ref()
    }
}
