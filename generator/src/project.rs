//! A grammar's folder, and the `generate` operation on it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use treewright_system::files::{FileError, read_text, real_path, replace_files};

use crate::backend::{
    Abi, EmitError, HEADERS, ScannerKind, Typed, nodes_h, parser_c, parser_rs, tables_json,
    typed_rs,
};
use crate::inputs::Inputs;
use crate::passes::CompileOptions;
use crate::scanner;
use crate::source::{GrammarSource, JsRuntime, Notice, SourceError, SourceOptions, is_json};

/// How a [`grammar_stamp`] begins.
pub const STAMP_PREFIX: &str = "// Digest of the grammar: ";

/// The language that a parser is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// `parser.c`, with the headers that it includes.
    #[default]
    C,
    /// `parser.rs`. Its scanner is the grammar's `scanner.c` if there is one, and else Rust.
    Rust,
    /// `tables.json`, for other back ends.
    Json,
}

/// What [`generate`] does.
#[derive(Clone, Debug)]
pub struct GenerateOptions {
    /// Where the files go. By default, `src` in the grammar's folder.
    pub output_dir: Option<PathBuf>,
    /// The language of the parser.
    pub target: Target,
    /// What is written beside a C or Rust parser, to get at its trees.
    pub typed: Typed,
    /// The ABI of the parser.
    pub abi: Abi,
    /// Whether to write only `grammar.json` and `node-types.json`.
    pub no_parser: bool,
    /// What evaluates `grammar.js`. With `None` it is the embedded runtime, or Node if the grammar
    /// needs it and it is installed.
    pub js_runtime: Option<JsRuntime>,
    /// As [`CompileOptions::merge_states`].
    pub merge_states: bool,
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            output_dir: None,
            target: Target::default(),
            typed: Typed::No,
            abi: Abi::default(),
            no_parser: false,
            js_runtime: None,
            merge_states: true,
        }
    }
}

/// Why nothing was generated. Its text is complete on its own.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// The folder has no grammar.
    #[error("{} has neither grammar.js nor src/grammar.json", .0.display())]
    NoGrammar(PathBuf),
    /// The grammar could not be evaluated, or is faulty.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// `tree-sitter.json` is faulty.
    #[error("{}: {cause}", path.display())]
    Manifest {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// The tables do not fit the ABI.
    #[error("{}: {cause}", path.display())]
    Emit {
        /// The grammar's file.
        path: PathBuf,
        /// What does not fit.
        cause: EmitError,
    },
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Generates a parser from a `grammar.js`, a `grammar.json` or a folder that has one, and lists
/// the files written. Each is replaced atomically, and a faulty grammar leaves all as they were.
pub fn generate(
    grammar: &Path,
    options: &GenerateOptions,
    notify: &mut dyn FnMut(Notice),
) -> Result<Vec<PathBuf>, ProjectError> {
    let path = grammar_file(grammar)?;
    let source = load(
        &path,
        options.js_runtime.as_ref(),
        &mut Inputs::default(),
        notify,
    )?;
    let root = root_of(&path)?;
    let dir = options
        .output_dir
        .clone()
        .unwrap_or_else(|| root.join("src"));

    let mut files = Vec::new();
    if source.is_script() {
        files.push(("grammar.json", source.json().to_owned()));
    }
    if options.no_parser {
        files.push(("node-types.json", source.node_types(notify)?.node_types));
    } else {
        let version = grammar_version(&root)?;
        let compile_options = CompileOptions {
            version,
            merge_states: options.merge_states,
            ..CompileOptions::default()
        };
        let compiled = source.compile(&compile_options, notify)?;
        let (tables, abi) = (&compiled.tables, options.abi);
        let (name, parser, has_c) = match options.target {
            Target::C => {
                let stamped = |parser| format!("{parser}\n{}\n", grammar_stamp(&source));
                ("parser.c", parser_c(tables, abi).map(stamped), true)
            }
            Target::Rust => {
                let kind = match scanner::find_for(&folder_of(&path)?) {
                    Some(_) => ScannerKind::C,
                    None => scanner::in_rust(&source),
                };
                let parser = parser_rs(tables, abi, &kind).and_then(|parser| {
                    Ok(parser + &typed_rs(source.json(), &compiled, &options.typed)?)
                });
                ("parser.rs", parser, kind == ScannerKind::C)
            }
            Target::Json => ("tables.json", tables_json(tables), false),
        };
        let faulty = |cause| ProjectError::Emit {
            path: path.clone(),
            cause,
        };
        let parser = parser.map_err(faulty)?;
        if options.target == Target::C {
            let typed = match &options.typed {
                // A header that was left as it is would have the last parser's ids.
                Typed::No => {
                    &Typed::of_header(&read_text(&dir.join("nodes.h")).unwrap_or_default())
                }
                typed => typed,
            };
            let header = nodes_h(source.json(), &compiled, typed).map_err(faulty)?;
            files.extend(header.map(|text| ("nodes.h", text)));
        }
        files.extend([("node-types.json", compiled.node_types), (name, parser)]);
        if has_c {
            files.extend(HEADERS.map(|(name, text)| (name, text.to_owned())));
        }
    }

    let files: Vec<_> = files
        .into_iter()
        .map(|(name, text)| (dir.join(name), text))
        .collect();
    replace_files(&files)?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

/// Reads a grammar as [`generate`] does. `runtime` is as [`GenerateOptions::js_runtime`].
pub fn load_grammar(
    grammar: &Path,
    runtime: Option<&JsRuntime>,
    notify: &mut dyn FnMut(Notice),
) -> Result<GrammarSource, ProjectError> {
    Ok(load(
        &grammar_file(grammar)?,
        runtime,
        &mut Inputs::default(),
        notify,
    )?)
}

/// `grammar` itself, or the grammar in it if it is a folder.
pub(crate) fn grammar_file(grammar: &Path) -> Result<PathBuf, ProjectError> {
    if !grammar.is_dir() {
        return Ok(grammar.to_owned());
    }
    find_grammar(grammar).ok_or_else(|| ProjectError::NoGrammar(grammar.to_owned()))
}

/// A folder's `grammar.js`, or else its `src/grammar.json`.
pub fn find_grammar(dir: &Path) -> Option<PathBuf> {
    let dir = if dir == Path::new(".") {
        Path::new("")
    } else {
        dir
    };
    let names = ["grammar.js", "src/grammar.json"];
    names
        .into_iter()
        .map(|name| dir.join(name))
        .find(|path| path.is_file())
}

/// The `metadata.version` of the nearest `tree-sitter.json` in or above an absolute path, or else
/// 0.0.0. A parser has one byte for each number, and keeps the low eight bits.
pub fn grammar_version(dir: &Path) -> Result<[u8; 3], ProjectError> {
    #[derive(Deserialize)]
    struct Manifest {
        metadata: Option<Metadata>,
    }
    #[derive(Deserialize)]
    struct Metadata {
        version: Option<String>,
    }

    let Some(path) = find_manifest(dir) else {
        return Ok([0; 3]);
    };
    let faulty = |cause| ProjectError::Manifest {
        path: path.clone(),
        cause,
    };
    let manifest: Manifest =
        serde_json::from_str(&read_text(&path)?).map_err(|error| faulty(error.to_string()))?;
    let Some(version) = manifest.metadata.and_then(|metadata| metadata.version) else {
        return Ok([0; 3]);
    };
    parse_version(&version).ok_or_else(|| {
        faulty(format!(
            "`metadata.version` is {version:?}, not a version like 1.2.3"
        ))
    })
}

/// The nearest `tree-sitter.json` in or above an absolute path.
pub(crate) fn find_manifest(dir: &Path) -> Option<PathBuf> {
    let mut candidates = dir.ancestors().map(|dir| dir.join("tree-sitter.json"));
    candidates.find(|path| path.is_file())
}

fn parse_version(version: &str) -> Option<[u8; 3]> {
    let numbers = version.split(['-', '+']).next()?.split('.');
    let bytes = numbers.map(|number| Some(number.parse::<u64>().ok()? as u8));
    bytes.collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(crate) fn load(
    path: &Path,
    runtime: Option<&JsRuntime>,
    inputs: &mut Inputs,
    notify: &mut dyn FnMut(Notice),
) -> Result<GrammarSource, SourceError> {
    let options = SourceOptions {
        runtime: runtime.cloned().unwrap_or_default(),
        ..SourceOptions::default()
    };
    GrammarSource::load_recording(path, &options, inputs, notify)
}

/// The last line of a `parser.c` that [`generate`] wrote for this grammar.
pub fn grammar_stamp(source: &GrammarSource) -> String {
    format!("{STAMP_PREFIX}{}", source.digest())
}

/// The folder of `grammar.js`, or the parent of the folder of `grammar.json`.
fn root_of(path: &Path) -> Result<PathBuf, FileError> {
    let mut root = folder_of(path)?;
    if is_json(path) {
        root.pop();
    }
    Ok(root)
}

/// The absolute path of the folder that holds a file.
pub(crate) fn folder_of(path: &Path) -> Result<PathBuf, FileError> {
    let dir = path
        .parent()
        .filter(|dir| *dir != Path::new(""))
        .unwrap_or(Path::new("."));
    real_path(dir).map_err(FileError::reading(dir))
}
