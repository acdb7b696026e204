//! The grammars that are known, and building each one's language once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, panic, thread};

use treewright::Language;
use treewright_generator::CompileOptions;
use treewright_generator::inputs::Inputs;
use treewright_generator::source::JsRuntime;
use treewright_system::files::{FileError, real_path};
use treewright_tables::Tables;

use crate::cache::Cache;
use crate::grammar::Home;
use crate::manifest::{Entry, Manifest};
use crate::{BuiltIn, Grammar, LoadError, Notice, Origin, config, fragment, scanner, tables};

/// How languages are built.
#[derive(Clone, Debug)]
pub struct Options {
    /// A folder for the cache alone, or `None` to keep nothing. By default it is `treewright`
    /// inside `TREE_SITTER_LIBDIR`, or else inside the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// Whether to ignore what the cache holds. It is still written.
    pub rebuild: bool,
    /// What evaluates `grammar.js`.
    pub js_runtime: JsRuntime,
    /// The rule at which every language starts instead of its first, to parse fragments. It is the
    /// root of their trees, or, if it is hidden or a token, stands under a root named `fragment`.
    pub start: Option<String>,
    /// Whether scanners are compiled for a debugger, without optimisation.
    pub debug_scanners: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache_dir: config::default_cache_dir(),
            rebuild: false,
            js_runtime: JsRuntime::Automatic,
            start: None,
            debug_scanners: false,
        }
    }
}

/// Finds grammars and builds their languages. Once set up, it can be shared between threads.
///
/// A language is built once per loader, so make a new loader to see changes to the files.
pub struct Loader {
    /// Sorted by origin, and within one origin in the order added.
    grammars: Vec<Grammar>,
    pub(crate) cache: Cache,
    pub(crate) options: Options,
    /// The files that languages were built from, or failed to be.
    files_read: Mutex<BTreeSet<PathBuf>>,
    on_notice: Box<dyn Fn(Notice) + Send + Sync>,
}

impl Loader {
    /// A loader that knows no grammars yet.
    pub fn new(options: Options) -> Self {
        Self {
            grammars: Vec::new(),
            cache: Cache::new(options.cache_dir.clone(), options.rebuild),
            options,
            files_read: Mutex::default(),
            on_notice: Box::new(|_| {}),
        }
    }

    /// Sets where notices go, from whichever thread is loading. By default they are dropped.
    pub fn on_notice(&mut self, handler: impl Fn(Notice) + Send + Sync + 'static) {
        self.on_notice = Box::new(handler);
    }

    /// Adds the grammars of the folder that the user is working in, and says how many it has.
    pub fn add_directory(&mut self, dir: &Path) -> Result<usize, LoadError> {
        self.add_folder(dir, Origin::Local)
    }

    /// Adds the grammar that one `grammar.js` or `grammar.json` defines, whatever the file is called.
    /// Its scanner and queries are those of the file's folder or, if that is `src`, of the one above.
    pub fn add_file(&mut self, path: &Path) -> Result<(), LoadError> {
        let path = real_path(path).map_err(FileError::reading(path))?;
        let mut above = path.ancestors().skip(1);
        let dir = above.find(|dir| !(dir.ends_with("src") && path.parent() == Some(dir)));
        let dir = dir.unwrap_or(&path);
        let mut manifest = Manifest::of_directory(dir, &self.on_notice);
        let described = (manifest.entries.iter()).find(|it| it.dir(manifest.root()) == dir);
        let entry = described.cloned().unwrap_or_else(|| {
            manifest.path = dir.join("tree-sitter.json");
            Entry::default()
        });
        let mut grammar = Grammar::in_folder(&manifest, entry, Origin::Local);
        grammar.file = Some(path);
        self.add(grammar);
        Ok(())
    }

    /// Adds the grammars in each folder's children named `tree-sitter-*`. A folder that does not
    /// exist is passed over.
    pub fn add_parser_directories(&mut self, dirs: &[PathBuf]) {
        for folder in dirs.iter().flat_map(|dir| grammar_folders(dir)) {
            if let Err(error) = self.add_folder(&folder, Origin::Installed) {
                self.notify(Notice::Ignored(error));
            }
        }
    }

    /// Adds the grammars in the `node_modules` of `dir` and of the folders above it, the nearest first.
    pub fn add_node_modules(&mut self, dir: &Path) {
        for above in real_path(dir).iter().flat_map(|dir| dir.ancestors()) {
            let modules = above.join("node_modules");
            let scopes = children_starting_with(&modules, "@");
            self.add_parser_directories(&[vec![modules], scopes].concat());
        }
    }

    /// Adds a grammar that is part of the program.
    pub fn add_built_in(&mut self, built_in: BuiltIn) {
        self.add(Grammar::built_in(built_in));
    }

    /// Every known grammar: local ones, then installed ones, then built-in ones.
    pub fn grammars(&self) -> impl Iterator<Item = &Grammar> {
        self.grammars.iter()
    }

    /// The grammars from [`Loader::add_directory`], in the order of their description.
    pub fn local_grammars(&self) -> impl Iterator<Item = &Grammar> {
        self.grammars()
            .filter(|grammar| grammar.origin() == Origin::Local)
    }

    /// The language of one of this loader's grammars. The first call builds it or finds it in the
    /// cache, while other threads that want it wait. Later calls give the same result at once.
    ///
    /// This runs the grammar's code: its `grammar.js`, and later its scanner.
    pub fn language(&self, grammar: &Grammar) -> Result<Language, LoadError> {
        let build = || match &grammar.home {
            Home::Folder { dir, .. } => self.build(grammar, dir),
            Home::Program(built_in) => Ok(Language::from_tables(match &self.options.start {
                Some(rule) => fragment::tables(built_in.json, rule, &CompileOptions::default())?,
                None => Tables::from_bytes(built_in.tables)?,
            })?),
        };
        grammar.language.get_or_init(build).clone()
    }

    /// The files that the languages asked for so far were built from, or failed to be: modules
    /// that a `grammar.js` loads, and headers that a scanner includes, among them.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let files = self.files_read.lock();
        let files = files.unwrap_or_else(PoisonError::into_inner);
        files.iter().cloned().collect()
    }

    pub(crate) fn note_files(&self, inputs: &Inputs) {
        let files = self.files_read.lock();
        let mut files = files.unwrap_or_else(PoisonError::into_inner);
        files.extend(inputs.files().map(Path::to_owned));
    }

    pub(crate) fn notify(&self, notice: Notice) {
        (self.on_notice)(notice);
    }

    pub(crate) fn add_folder(&mut self, dir: &Path, origin: Origin) -> Result<usize, LoadError> {
        let dir = real_path(dir).map_err(FileError::reading(dir))?;
        let manifest = Manifest::of_directory(&dir, &self.on_notice);
        for entry in &manifest.entries {
            self.add(Grammar::in_folder(&manifest, entry.clone(), origin));
        }
        Ok(manifest.entries.len())
    }

    fn add(&mut self, grammar: Grammar) {
        let place = self
            .grammars
            .partition_point(|other| other.origin() <= grammar.origin());
        self.grammars.insert(place, grammar);
    }

    fn build(&self, grammar: &Grammar, dir: &Path) -> Result<Language, LoadError> {
        // What an installed grammar has to say is meant for its author.
        let notify = |notice| {
            if grammar.origin() == Origin::Local {
                self.notify(notice);
            }
        };
        let (tables, library) = thread::scope(|scope| {
            // The compiler works while the tables are generated.
            let library = scanner::find(dir).map(|source| {
                scope.spawn(move || scanner::build(&source, &grammar.external_files(), self))
            });
            let tables = tables::load(dir, grammar.file.as_deref(), self, &notify);
            let library = library.map(|job| job.join().unwrap_or_else(|e| panic::resume_unwind(e)));
            (tables, library)
        });
        let tables = tables?;
        if tables.get().vocabulary.external_tokens.is_empty() {
            // SAFETY: there is no scanner.
            return Ok(unsafe { tables.into_language(None) });
        }
        let library = library.ok_or_else(|| LoadError::NoScanner(dir.join("src/scanner.c")))??;
        library.into_language(tables)
    }
}

/// The children of one of the `parser-directories` that may hold grammars, by name.
pub(crate) fn grammar_folders(dir: &Path) -> Vec<PathBuf> {
    children_starting_with(dir, "tree-sitter-")
}

fn children_starting_with(dir: &Path, prefix: &str) -> Vec<PathBuf> {
    let children = fs::read_dir(dir).into_iter().flatten().flatten();
    let named = children.filter(|child| {
        child
            .file_name()
            .as_encoded_bytes()
            .starts_with(prefix.as_bytes())
    });
    let mut folders = Vec::from_iter(named.map(|child| child.path()).filter(|path| path.is_dir()));
    folders.sort();
    folders
}
