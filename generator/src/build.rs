//! Generating a parser from a Cargo build script.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), treewright_generator::build::BuildError> {
//!     treewright_generator::build::parser("grammar.js")
//! }
//! ```
//!
//! For a grammar named `json` that writes `$OUT_DIR/json/parser.rs`, which
//! `treewright::include_parser!(json)` makes into a module. [`Build`] can add a typed tree and
//! semantic actions to it.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use serde::Deserialize;
use treewright_system::files::{FileError, replace_file, replace_files};

use crate::backend::{Abi, HEADERS, ScannerKind, Typed, parser_rs, typed_rs};
use crate::build_id::BUILD_ID;
use crate::inputs::{Digest, Inputs};
use crate::passes::CompileOptions;
use crate::project::{self, ProjectError};
use crate::scanner;
use crate::source::{GrammarSource, JsRuntime, Notice};

/// Generates the Rust parser for a `grammar.js`, a `grammar.json` or a folder that has one, with
/// the defaults of [`Build`].
pub fn parser(grammar: impl AsRef<Path>) -> Result<(), BuildError> {
    Build::new(grammar).run()
}

/// Generates a Rust parser, compiles the grammar's `scanner.c` if it has one, and tells Cargo what
/// to watch and to link.
#[derive(Clone, Debug)]
#[must_use = "nothing is generated before `run`"]
pub struct Build {
    grammar: PathBuf,
    abi: Abi,
    typed: Typed,
    js_runtime: Option<JsRuntime>,
}

/// Why a build script's parser was not generated. `Debug` gives the same text as `Display`, since
/// that is what a failing `main` prints.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The caller is not a build script.
    #[error("OUT_DIR is not set; call this from a Cargo build script")]
    NoOutDir,
    /// The grammar is faulty, or a file could not be read or written.
    #[error(transparent)]
    Project(#[from] ProjectError),
    /// The scanner could not be compiled. Cargo shows the compiler's messages as warnings.
    #[error("cannot compile {}: {cause}", path.display())]
    Scanner {
        /// The scanner's source.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
}

impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<FileError> for BuildError {
    fn from(error: FileError) -> Self {
        Self::Project(error.into())
    }
}

/// What can be known of a grammar without compiling it.
#[derive(Default, Deserialize)]
struct Outline {
    name: String,
    #[serde(default)]
    externals: Vec<serde::de::IgnoredAny>,
}

impl Build {
    /// For a `grammar.js`, a `grammar.json` or a folder that has one, from the package's root.
    pub fn new(grammar: impl AsRef<Path>) -> Self {
        Self {
            grammar: grammar.as_ref().to_owned(),
            abi: Abi::default(),
            typed: Typed::No,
            js_runtime: None,
        }
    }

    /// Sets the parser's ABI, which is by default the latest.
    pub fn abi(self, abi: Abi) -> Self {
        Self { abi, ..self }
    }

    /// Adds the module `nodes`, with a type for each kind of node and a method for each field.
    pub fn typed(mut self) -> Self {
        if self.typed == Typed::No {
            self.typed = Typed::Tree;
        }
        self
    }

    /// Adds `nodes`, and the module `actions`, whose trait has a method for each rule.
    pub fn actions(mut self) -> Self {
        if !matches!(self.typed, Typed::Actions { .. }) {
            self.typed = Typed::Actions { lazy: Vec::new() };
        }
        self
    }

    /// Adds [`actions`](Self::actions), and has one of them receive a child as a node, to evaluate
    /// when and if it likes. `child` is `RULE.FIELD`, or `RULE` for all of that rule's children.
    pub fn lazy(self, child: &str) -> Self {
        let mut build = self.actions();
        if let Typed::Actions { lazy } = &mut build.typed {
            lazy.push(child.to_owned());
        }
        build
    }

    /// Sets what evaluates `grammar.js`. By default it is the embedded runtime, or Node if the
    /// grammar needs it and it is installed.
    pub fn js_runtime(self, runtime: JsRuntime) -> Self {
        Self {
            js_runtime: Some(runtime),
            ..self
        }
    }

    /// Writes `parser.rs` and `node-types.json` into `$OUT_DIR/<the grammar's name>`.
    pub fn run(&self) -> Result<(), BuildError> {
        let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or(BuildError::NoOutDir)?);
        let path = project::grammar_file(&self.grammar)?;
        let mut inputs = Inputs::default();
        let source = project::load(&path, self.js_runtime.as_ref(), &mut inputs, &mut warn)
            .map_err(ProjectError::from)?;
        let dir = project::folder_of(&path)?;
        let manifest = project::find_manifest(&dir);
        inputs.files().chain(manifest.as_deref()).for_each(watch);
        for name in inputs.variables() {
            println!("cargo::rerun-if-env-changed={name}");
        }
        if inputs.depends_on_absence() {
            // Cargo cannot wait for a module or variable to appear, but always reruns for a missing file.
            println!(
                "cargo::rerun-if-changed={}",
                out_dir.join("always").display()
            );
        }

        // A grammar of the wrong shape is reported, with its place, when it is compiled.
        let outline: Outline = serde_json::from_str(source.json()).unwrap_or_default();
        let has_externals = !outline.externals.is_empty();
        let c_scanner = scanner::find_for(&dir).filter(|_| has_externals);
        let kind = match c_scanner {
            Some(_) => ScannerKind::C,
            None => scanner::in_rust(&source),
        };
        let out_dir = out_dir.join(&outline.name);
        self.write_parser(&source, project::grammar_version(&dir)?, &kind, &out_dir)?;

        if let Some(path) = c_scanner {
            compile_scanner(&path, &outline.name, &out_dir)?;
        } else if has_externals {
            // To see a scanner.c appear. Cargo cannot watch a file that does not exist.
            let src = dir.join("src");
            watch(if src.is_dir() { &src } else { &dir });
        }
        Ok(())
    }

    /// Does nothing if the last run wrote the same parser, as after an edit to the scanner.
    fn write_parser(
        &self,
        source: &GrammarSource,
        version: [u8; 3],
        scanner: &ScannerKind,
        out_dir: &Path,
    ) -> Result<(), ProjectError> {
        let key = (
            BUILD_ID,
            source.json(),
            version,
            self.abi as u32,
            scanner,
            &self.typed,
        );
        let (stamp, digest) = (out_dir.join("inputs"), Digest::of_value(key).to_bytes());
        if fs::read(&stamp).is_ok_and(|old| old == digest) {
            return Ok(());
        }
        let options = CompileOptions {
            version,
            ..CompileOptions::default()
        };
        let compiled = source.compile(&options, &mut warn)?;
        let faulty = |cause| ProjectError::Emit {
            path: source.path().to_owned(),
            cause,
        };
        let parser = parser_rs(&compiled.tables, self.abi, scanner).map_err(faulty)?
            + &typed_rs(source.json(), &compiled, &self.typed).map_err(faulty)?;
        // A run that is cut short must not leave the old stamp on the new parser.
        replace_file(&stamp, "")?;
        replace_files(&[
            (out_dir.join("parser.rs"), parser.as_bytes()),
            (
                out_dir.join("node-types.json"),
                compiled.node_types.as_bytes(),
            ),
            (stamp, &digest),
        ])?;
        Ok(())
    }
}

fn compile_scanner(source: &Path, name: &str, out_dir: &Path) -> Result<(), BuildError> {
    let failure = |error: cc::Error| BuildError::Scanner {
        path: source.to_owned(),
        cause: error.to_string(),
    };
    replace_files(&HEADERS.map(|(name, text)| (out_dir.join(name), text)))?;
    let mut build = scanner::compiler(source, out_dir);
    let tool = build.try_get_compiler().map_err(failure)?;
    build
        .file(source)
        .flags(scanner::quiet_flags(&tool, source));
    build
        .try_compile(&format!("tree-sitter-{name}-scanner"))
        .map_err(failure)?;

    let listed = scanner::list_headers(&tool, source).output();
    let listed = listed.map_err(FileError::reading(source))?;
    let files = scanner::headers_in(&tool, &listed.stdout);
    let own = files.iter().filter(|path| !path.starts_with(out_dir));
    own.for_each(|path| watch(path));
    watch(source);
    Ok(())
}

/// Cargo takes a file that does not exist for one that always changes.
fn watch(path: &Path) {
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// Each line gets the prefix, so that nothing a grammar prints is taken for an order to Cargo.
fn warn(notice: Notice) {
    for line in notice.to_string().lines() {
        println!("cargo::warning={line}");
    }
}
