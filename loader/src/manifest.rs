//! Which grammars a folder holds, by its `tree-sitter.json`, the older `"tree-sitter"` section of
//! its `package.json`, or just its files.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use treewright_generator::project::find_grammar;

use crate::config::read_json;
use crate::{LoadError, Notice, QueryKind};

/// One grammar's description. Paths start from the folder of the file that holds it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Entry {
    pub name: Option<String>,
    pub scope: Option<String>,
    pub path: Option<PathBuf>,
    pub file_types: Option<Vec<String>>,
    pub first_line_regex: Option<String>,
    pub content_regex: Option<String>,
    pub injection_regex: Option<String>,
    pub external_files: Option<OneOrMany<PathBuf>>,
    highlights: Option<OneOrMany<PathBuf>>,
    injections: Option<OneOrMany<PathBuf>>,
    locals: Option<OneOrMany<PathBuf>>,
    tags: Option<OneOrMany<PathBuf>>,
}

impl Entry {
    pub fn listed_queries(&self, kind: QueryKind) -> Option<&[PathBuf]> {
        let paths = match kind {
            QueryKind::Highlights => &self.highlights,
            QueryKind::Injections => &self.injections,
            QueryKind::Locals => &self.locals,
            QueryKind::Tags => &self.tags,
        };
        paths.as_ref().map(OneOrMany::as_slice)
    }

    /// The folder that holds `grammar.js` and `src`.
    pub fn dir(&self, root: &Path) -> PathBuf {
        root.join(self.path.as_deref().unwrap_or(Path::new(".")))
            .components()
            .collect()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
pub(crate) enum OneOrMany<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::Many(items) => items,
            Self::One(item) => std::slice::from_ref(item),
        }
    }
}

/// The grammars of a folder.
pub(crate) struct Manifest {
    /// The file that describes them, which need not exist for a bare grammar.
    pub path: PathBuf,
    pub entries: Vec<Entry>,
}

impl Manifest {
    /// `dir` must be canonical. A faulty file is reported, and the next source is tried.
    pub fn of_directory(dir: &Path, notify: &dyn Fn(Notice)) -> Self {
        if let Some(manifest) = Self::written_in(dir, notify) {
            return manifest;
        }
        let mut bare = Self {
            path: dir.join("tree-sitter.json"),
            entries: Vec::new(),
        };
        if find_grammar(dir).is_none() {
            return bare;
        }
        // In a repository of several grammars, the description is further up.
        let mut above = dir.ancestors().skip(1);
        if let Some(mut manifest) = above.find_map(|root| Self::written_in(root, &|_| {})) {
            let root = manifest.root().to_owned();
            manifest.entries.retain(|entry| entry.dir(&root) == dir);
            if !manifest.entries.is_empty() {
                return manifest;
            }
        }
        bare.entries.push(Entry::default());
        bare
    }

    pub fn root(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn written_in(dir: &Path, notify: &dyn Fn(Notice)) -> Option<Self> {
        type Reader = fn(&Path) -> Result<Vec<Entry>, LoadError>;
        let readers: [(&str, Reader); 2] = [
            ("tree-sitter.json", read_tree_sitter_json),
            ("package.json", read_package_json),
        ];
        readers.into_iter().find_map(|(name, read)| {
            let path = Some(dir.join(name)).filter(|path| path.is_file())?;
            let entries = read(&path)
                .map_err(|error| notify(Notice::Ignored(error)))
                .ok()?;
            (!entries.is_empty()).then_some(Self { path, entries })
        })
    }
}

fn read_tree_sitter_json(path: &Path) -> Result<Vec<Entry>, LoadError> {
    #[derive(Deserialize)]
    struct File {
        grammars: Vec<Entry>,
    }
    Ok(read_json::<File>(path)?.grammars)
}

fn read_package_json(path: &Path) -> Result<Vec<Entry>, LoadError> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default, rename = "tree-sitter")]
        grammars: Vec<Entry>,
    }
    Ok(read_json::<File>(path)?.grammars)
}
