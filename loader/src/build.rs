//! A grammar's `src/parser.c` and scanner as one shared library, which any runtime can load.

use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::Path;

use treewright_generator::backend::{Abi, BANNER};
use treewright_generator::inputs::Inputs;
use treewright_generator::project::{STAMP_PREFIX, find_grammar, grammar_stamp};
use treewright_generator::source::{GrammarSource, JsRuntime, SourceOptions};
use treewright_system::files::{FileError, decode_lossy};

use crate::compiler::{Compiler, Imports};
use crate::{LoadError, scanner};

/// How [`build_library`] compiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct LibraryOptions {
    /// Whether to leave out optimisation, keep debug information and define `TREE_SITTER_DEBUG`.
    pub debug: bool,
    /// Whether the scanner allocates through the `ts_current_malloc` of the program that loads it.
    pub reuse_allocator: bool,
}

/// Compiles the `src/parser.c` of the grammar in `dir` as it stands, whichever generator wrote it.
///
/// `output` is replaced atomically, so a program that has the old library loaded is not disturbed.
pub fn build_library(dir: &Path, output: &Path, options: LibraryOptions) -> Result<(), LoadError> {
    let (mut macros, mut imports) = (Vec::new(), Imports::AtLink);
    if options.debug {
        macros.push("TREE_SITTER_DEBUG");
    }
    if options.reuse_allocator {
        macros.push("TREE_SITTER_REUSE_ALLOCATOR");
        imports = Imports::InHost;
    }

    // Beside the output, since a file cannot be renamed across file systems.
    let folder = std::path::absolute(output).map_err(FileError::writing(output))?;
    let folder = folder.parent().unwrap_or(&folder);
    let workspace = fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempdir_in(folder))
        .map_err(FileError::writing(output))?;
    let (parser, scanner) = (dir.join("src/parser.c"), scanner::find(dir));
    let mut compiler = Compiler::new(&parser, workspace.path(), options.debug)?;
    let mut objects = vec![compiler.object(&macros)?];
    if let Some(scanner) = &scanner {
        // This one also links, since it knows whether C++'s library is needed.
        compiler = Compiler::new(scanner, workspace.path(), options.debug)?;
        objects.push(compiler.object(&macros)?);
    }
    let library = workspace
        .path()
        .join("library")
        .with_extension(DLL_EXTENSION);
    match compiler.link(&objects, imports, &library) {
        Err(LoadError::Compiler { cause, .. })
            if scanner.is_none() && cause.contains("_external_scanner_") =>
        {
            Err(LoadError::NoScanner(dir.join("src/scanner.c")))
        }
        Err(error) => Err(error),
        Ok(()) => Ok(fs::rename(&library, output).map_err(FileError::writing(output))?),
    }
}

/// A `src/parser.c` that was generated from another grammar than its folder now has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outdated {
    /// Its ABI, if generating it again is sure to lose nothing. That is not so if another generator
    /// wrote it, or if the grammar depends on the environment, which may since have changed.
    pub replaceable: Option<Abi>,
}

/// Compares the `src/parser.c` in `dir` with its grammar. It is not outdated if that cannot be told,
/// as when `grammar.js` lacks a module.
pub fn outdated(dir: &Path, runtime: JsRuntime) -> Result<Option<Outdated>, LoadError> {
    let (parser, json) = (dir.join("src/parser.c"), dir.join("src/grammar.json"));
    let Some(grammar) = find_grammar(dir) else {
        return Ok(None);
    };
    let parser = fs::read(&parser).map_err(FileError::reading(&parser))?;
    let parser = decode_lossy(&parser);
    let stamp = parser
        .lines()
        .next_back()
        .filter(|line| line.starts_with(STAMP_PREFIX));
    let options = SourceOptions {
        runtime,
        ..SourceOptions::default()
    };
    let mut inputs = Inputs::default();
    let source = GrammarSource::load_recording(&grammar, &options, &mut inputs, &mut drop);
    let is_current = match (source, stamp) {
        (Ok(source), Some(stamp)) => stamp == grammar_stamp(&source),
        // Without a stamp, the JSON that was written with the parser speaks for it.
        (Ok(source), None) => match GrammarSource::load(&json, &options, &mut drop) {
            Ok(stored) if stored.digest() != source.digest() => stored
                .check_against(&grammar, &mut Inputs::default())
                .is_ok(),
            _ => true,
        },
        (Err(error), _) => error.missing_module().is_some(),
    };
    let abi = parser
        .lines()
        .find_map(|line| line.strip_prefix("#define LANGUAGE_VERSION "));
    let is_replaceable = parser.starts_with(BANNER) && inputs.variables().next().is_none();
    let replaceable = abi
        .filter(|_| is_replaceable)
        .and_then(|abi| abi.parse().ok());
    Ok((!is_current).then_some(Outdated { replaceable }))
}
