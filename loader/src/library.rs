//! Shared libraries: compiled scanners, and whole parsers that were compiled elsewhere.

use std::error::Error;
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::{env, fs};

use object::ReadCache;
use treewright::Language;
use treewright_system::files::{FileError, real_path};

use crate::{LoadError, globals};

/// The language in a compiled parser, whichever generator wrote it.
///
/// `name` defaults to the file's stem. The library is trusted, as any code that a program loads is.
pub fn load_library(path: &Path, name: Option<&str>) -> Result<Language, LoadError> {
    // A bare file name would be searched for among the system's libraries.
    let absolute = real_path(path).map_err(FileError::reading(path))?;
    language_in(Library::open(&absolute, path)?, name)
}

/// As [`load_library`], for a file that may have changed since this process last loaded it. The
/// system would give the old library for the same path, so this loads a copy.
pub fn reload_library(path: &Path, name: Option<&str>) -> Result<Language, LoadError> {
    let folder = tempfile::tempdir().map_err(FileError::writing(&env::temp_dir()))?;
    let copy = folder.path().join(path.file_name().unwrap_or_default());
    fs::copy(path, &copy).map_err(FileError::reading(path))?;
    language_in(Library::open(&copy, path)?, name)
}

/// Whether parsers must take turns with the scanner in this library. It is true unless the file shows that
/// it keeps no state in global variables. See [`Language::set_parses_one_at_a_time`].
pub fn may_have_globals(library: &Path) -> bool {
    // Only the symbols are read, which are a small part of a parser.
    fs::File::open(library).map_or(true, |file| {
        globals::may_have_globals(&ReadCache::new(file))
    })
}

fn language_in(library: Library, name: Option<&str>) -> Result<Language, LoadError> {
    let path = &library.shown_as;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem
        .strip_prefix("libtree-sitter-")
        .or_else(|| stem.strip_prefix("tree-sitter-"))
        .unwrap_or(&stem);
    let symbol = format!("tree_sitter_{}", name.unwrap_or(stem).replace('-', "_"));
    let explain = |error| match error {
        LoadError::Library { path, cause } if name.is_none() => LoadError::Library {
            path,
            cause: cause + "; give the grammar's name, as with `--lang-name`",
        },
        error => error,
    };
    // SAFETY: in a parser, the function of this name takes nothing and returns its language.
    let raw = unsafe {
        let function = library.function::<unsafe extern "C" fn() -> *const c_void>(&symbol);
        function.map_err(explain)?()
    };
    // SAFETY: in every ABI, a language starts with its version.
    let abi = unsafe { raw.cast::<u32>().as_ref() }
        .copied()
        .unwrap_or_default();
    let supported = treewright::MIN_COMPATIBLE_LANGUAGE_VERSION..=treewright::LANGUAGE_VERSION;
    if !supported.contains(&(abi as usize)) {
        let (oldest, newest) = supported.into_inner();
        let cause = format!("its ABI is {abi}, but only {oldest} to {newest} can be loaded");
        return Err(LoadError::Library {
            path: path.to_owned(),
            cause,
        });
    }
    let may_have_globals = library.may_have_globals;
    // SAFETY: `raw` is a language of a known ABI, in a library that the language now owns.
    let language = unsafe { Language::from_library(raw, Box::new(library)) };
    language.set_parses_one_at_a_time(may_have_globals);
    Ok(language)
}

pub(crate) struct Library {
    handle: libloading::Library,
    /// The file that the user knows it by.
    shown_as: PathBuf,
    pub may_have_globals: bool,
}

impl Library {
    pub fn open(path: &Path, shown_as: &Path) -> Result<Self, LoadError> {
        // SAFETY: this runs the library's initialisers, which is what loading a grammar asks for.
        let handle =
            unsafe { libloading::Library::new(path) }.map_err(|error| LoadError::Library {
                path: shown_as.to_owned(),
                cause: error.source().unwrap_or(&error).to_string(),
            })?;
        Ok(Self {
            handle,
            may_have_globals: may_have_globals(path),
            shown_as: shown_as.to_owned(),
        })
    }

    /// # Safety
    ///
    /// `F` must be the function's type, and it must not be called after the library is dropped.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, LoadError> {
        // SAFETY: the caller vouches for the type.
        let symbol = unsafe { self.handle.get::<F>(name.as_bytes()) };
        symbol
            .map(|function| *function)
            .map_err(|_| LoadError::Library {
                path: self.shown_as.clone(),
                cause: format!("it does not define `{name}`"),
            })
    }
}
