//! A grammar's external scanner as a loaded library, compiled only when the cache has none.

use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use treewright::{ExternalScanner, Language};
use treewright_generator::inputs::{Digest, Inputs};
use treewright_system::files::FileError;

use crate::cache::Key;
use crate::compiler::{self, Compiler, Imports};
use crate::library::Library;
use crate::tables::ValidTables;
use crate::{LoadError, Loader};

/// Which library a scanner's source gave, and from which files.
#[derive(Serialize, Deserialize)]
struct Trace {
    inputs: Inputs,
    library: Digest,
}

pub(crate) struct Scanner {
    library: Library,
    /// Holds the library's file when the cache cannot.
    _workspace: Option<TempDir>,
}

/// The scanner's source in a grammar's folder.
pub(crate) fn find(dir: &Path) -> Option<PathBuf> {
    treewright_generator::scanner::find_in(&dir.join("src"))
}

pub(crate) fn build(
    source: &Path,
    external_files: &[PathBuf],
    loader: &Loader,
) -> Result<Scanner, LoadError> {
    let (cache, debug) = (&loader.cache, loader.options.debug_scanners);
    let key = Key::new(
        "scanner",
        (source, external_files, debug, compiler::settings()),
    );
    if let Some(trace) = cache.get_json::<Trace>(&key)
        && trace.inputs.are_current()
        && let Some(path) = cache.get_file(DLL_EXTENSION, trace.library)
        && let Ok(library) = Library::open(&path, source)
    {
        loader.note_files(&trace.inputs);
        return Ok(Scanner {
            library,
            _workspace: None,
        });
    }

    let workspace = tempfile::tempdir().map_err(FileError::writing(&std::env::temp_dir()))?;
    let compiler = Compiler::new(source, workspace.path(), debug)?;
    let included = compiler.included_files()?;
    // Recorded before compiling, so that an edit made meanwhile is seen.
    let mut inputs = Inputs::default();
    for path in included.iter().chain(external_files) {
        inputs.record_file(path);
    }
    let own_headers = source.with_file_name("tree_sitter");
    for dir in included
        .iter()
        .filter_map(|path| path.parent())
        .chain([&*own_headers])
    {
        inputs.record_headers(dir);
    }
    loader.note_files(&inputs);
    let built = workspace
        .path()
        .join("scanner")
        .with_extension(DLL_EXTENSION);
    compiler.link(&[compiler.object(&[])?], Imports::AtLoad, &built)?;
    let bytes = fs::read(&built).map_err(FileError::reading(&built))?;
    if let Some(path) = cache.put_file(DLL_EXTENSION, &bytes)
        && let Ok(library) = Library::open(&path, source)
    {
        if inputs.are_current() {
            cache.put_json(
                &key,
                &Trace {
                    inputs,
                    library: Digest::of(&bytes),
                },
            );
        }
        return Ok(Scanner {
            library,
            _workspace: None,
        });
    }
    Ok(Scanner {
        library: Library::open(&built, source)?,
        _workspace: Some(workspace),
    })
}

impl Scanner {
    pub fn into_language(self, tables: ValidTables) -> Result<Language, LoadError> {
        let name = |function| {
            format!(
                "tree_sitter_{}_external_scanner_{function}",
                tables.get().name
            )
        };
        let (library, may_have_globals) = (&self.library, self.library.may_have_globals);
        // SAFETY: these names have these signatures in Tree-sitter's scanner interface, and the
        // language owns the library for as long as it can call them.
        let language = unsafe {
            let functions = ExternalScanner {
                create: library.function(&name("create"))?,
                destroy: library.function(&name("destroy"))?,
                scan: library.function(&name("scan"))?,
                serialize: library.function(&name("serialize"))?,
                deserialize: library.function(&name("deserialize"))?,
            };
            tables.into_language(Some((functions, Box::new(self))))
        };
        language.set_parses_one_at_a_time(may_have_globals);
        Ok(language)
    }
}
