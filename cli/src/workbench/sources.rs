//! The files that a grammar is made of, and whether they have changed.
//!
//! The loader knows the files that it read, but not those that have yet to be created. So the
//! grammar's own folder is searched as well.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use treewright_generator::inputs::Digest;
use treewright_loader::{Grammar, QueryKind};
use treewright_system::files::real_path;

use crate::folders;

const SCRIPT_TYPES: [&str; 4] = ["js", "mjs", "cjs", "ts"];
const SCANNER_TYPES: [&str; 5] = ["c", "cc", "cpp", "h", "hpp"];

/// A grammar may lie in a folder as large as the user's home.
const MAX_SEARCH_DEPTH: usize = 4;
const MAX_SEARCH_ENTRIES: usize = 5000;

#[derive(Default)]
pub struct Sources {
    includes_tests: bool,
    /// Grammars' folders.
    roots: BTreeSet<PathBuf>,
    /// Files that count wherever they are, and whatever their names.
    named: BTreeSet<PathBuf>,
    seen: Listing,
}

#[derive(Default)]
struct Listing {
    files: BTreeMap<PathBuf, Digest>,
    folders: BTreeSet<PathBuf>,
}

impl Sources {
    pub fn with_tests() -> Self {
        Self {
            includes_tests: true,
            ..Self::default()
        }
    }

    /// Call this before the grammar is built, so that an edit made meanwhile is a change.
    pub fn add_grammar(&mut self, grammar: &Grammar) {
        grammar.root().inspect(|root| self.add_folder(root));
        let kinds = [
            QueryKind::Highlights,
            QueryKind::Injections,
            QueryKind::Locals,
            QueryKind::Tags,
        ];
        self.add_files(kinds.into_iter().flat_map(|kind| grammar.query_paths(kind)));
    }

    pub fn add_folder(&mut self, root: &Path) {
        if let Ok(root) = real_path(root)
            && self.roots.insert(root.clone())
        {
            let mut listing = Listing::default();
            self.search(&root, &mut listing);
            self.seen.extend(listing);
        }
    }

    pub fn add_files(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            if self.named.insert(file.clone()) {
                self.seen.add_file(&file);
            }
        }
    }

    /// Whether a file has been changed, created or removed since the last call.
    pub fn take_change(&mut self) -> bool {
        let mut now = Listing::default();
        self.named.iter().for_each(|file| now.add_file(file));
        for root in &self.roots {
            self.search(root, &mut now);
        }
        std::mem::replace(&mut self.seen, now).files != self.seen.files
    }

    /// The folders in which such a change can happen.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        self.seen.folders.clone()
    }

    fn search(&self, root: &Path, listing: &mut Listing) {
        let mut project = ignore::WalkBuilder::new(root);
        project.require_git(false).parents(false);
        project.max_depth(Some(MAX_SEARCH_DEPTH));
        project.filter_entry(|entry| {
            !matches!(entry.file_name().to_str(), Some("node_modules" | "target"))
        });
        listing.add_sources(project.build().take(MAX_SEARCH_ENTRIES));
        for name in [
            "grammar.js",
            "tree-sitter.json",
            "package.json",
            "src/scanner.c",
        ] {
            listing.add_file(&root.join(name));
        }
        // These are read whatever `.gitignore` says.
        let tests = self.includes_tests.then_some("test");
        for name in ["queries"].into_iter().chain(tests) {
            listing
                .folders
                .extend(folders::shown_folders(&root.join(name)));
            folders::files_below(&root.join(name))
                .iter()
                .for_each(|file| listing.add_file(file));
        }
    }
}

impl Listing {
    fn add_sources(
        &mut self,
        entries: impl Iterator<Item = Result<ignore::DirEntry, ignore::Error>>,
    ) {
        for entry in entries.flatten() {
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                self.folders.insert(entry.into_path());
            } else if is_source(entry.path()) {
                self.add_file(entry.path());
            }
        }
    }

    fn add_file(&mut self, path: &Path) {
        // A link's target is written in its own folder.
        for path in [Some(path), real_path(path).ok().as_deref()] {
            self.folders
                .extend(path.and_then(Path::parent).map(Path::to_owned));
        }
        if let Some(digest) = digest(path) {
            self.files.entry(path.to_owned()).or_insert(digest);
        }
        if path.is_dir() {
            self.folders.insert(path.to_owned());
        }
    }

    /// A file that is listed already keeps its older digest.
    fn extend(&mut self, mut newer: Self) {
        newer.files.append(&mut self.files);
        self.files = newer.files;
        self.folders.append(&mut newer.folders);
    }
}

/// Of a file's contents, or of the names in a folder that a grammar has listed. A pipe has none.
fn digest(path: &Path) -> Option<Digest> {
    if path.is_file() {
        return Some(Digest::of(&fs::read(path).ok()?));
    }
    let names = path
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.file_name());
    Some(Digest::of_value(names.collect::<BTreeSet<_>>()))
}

/// Whether a file may be part of a grammar. What `generate` writes is not, unless it was read.
fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_type = |types: &[&str]| {
        path.extension()
            .is_some_and(|extension| types.iter().any(|known| extension == *known))
    };
    let is_generated =
        name == "parser.c" || path.parent().is_some_and(|it| it.ends_with("tree_sitter"));
    matches!(&*name, "tree-sitter.json" | "package.json")
        || has_type(&SCRIPT_TYPES)
        || (has_type(&SCANNER_TYPES) && !is_generated)
}
