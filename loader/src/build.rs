//! A grammar's `src/parser.c` and scanner as one shared library, which any runtime can load.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use treewright_generator::backend::BANNER;
use treewright_generator::files::FileError;
use treewright_generator::project::find_grammar;

use crate::compiler::{Compiler, DEBUG_FLAGS};
use crate::{LoadError, scanner};

/// How [`build_library`] compiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct LibraryOptions {
    /// Whether to leave out optimisation and keep debug information.
    pub debug: bool,
    /// Whether the scanner allocates through the `ts_current_malloc` of the program that loads it.
    pub reuse_allocator: bool,
}

/// Compiles the `src/parser.c` of the grammar in `dir` as it stands, whichever generator wrote it.
///
/// `output` is replaced atomically, so a program that has the old library loaded is not disturbed.
pub fn build_library(dir: &Path, output: &Path, options: LibraryOptions) -> Result<(), LoadError> {
    let mut flags = Vec::new();
    if options.debug {
        flags.extend(DEBUG_FLAGS);
    }
    if options.reuse_allocator {
        flags.push("-DTREE_SITTER_REUSE_ALLOCATOR");
    }
    let link_flags: &[&str] = match options.reuse_allocator {
        true if cfg!(target_os = "macos") => &["-Wl,-undefined,dynamic_lookup"],
        // An undefined function would otherwise come to light only in the editor.
        false if cfg!(target_os = "linux") => &["-Wl,--no-undefined"],
        _ => &[],
    };

    // Beside the output, since a file cannot be renamed across file systems.
    let folder = std::path::absolute(output).map_err(FileError::writing(output))?;
    let folder = folder.parent().unwrap_or(&folder);
    let workspace = fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempdir_in(folder))
        .map_err(FileError::writing(output))?;
    let (parser, scanner) = (dir.join("src/parser.c"), scanner::find(dir));
    let mut compiler = Compiler::new(&parser, workspace.path())?;
    let mut objects = vec![compiler.object(&flags)?];
    if let Some(scanner) = &scanner {
        // This one also links, since it knows whether C++'s library is needed.
        compiler = Compiler::new(scanner, workspace.path())?;
        objects.push(compiler.object(&flags)?);
    }
    let library = workspace.path().join("library.out");
    match compiler.link(&objects, link_flags, &library) {
        Err(LoadError::Compiler { cause, .. })
            if scanner.is_none() && cause.contains("_external_scanner_") =>
        {
            Err(LoadError::NoScanner(dir.join("src/scanner.c")))
        }
        Err(error) => Err(error),
        Ok(()) => Ok(fs::rename(&library, output).map_err(FileError::writing(output))?),
    }
}

/// Whether the grammar in `dir` has a `src/parser.c` that Treewright wrote before the grammar last
/// changed.
pub fn is_outdated(dir: &Path) -> bool {
    let parser = dir.join("src/parser.c");
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let mut start = [0; BANNER.len()];
    let read = File::open(&parser).and_then(|mut file| file.read_exact(&mut start));
    let is_ours = read.is_ok() && start == BANNER.as_bytes();
    is_ours && find_grammar(dir).is_some_and(|grammar| modified(&grammar) > modified(&parser))
}
