//! Where a language came from, which tells its queries and its file types.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use pyo3::create_exception;
use pyo3::exceptions::{PyDeprecationWarning, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyInt};
use treewright_loader::{Grammar, LoadError, Loader, Options, QueryKind, published_file_types};
use treewright_system::files::{FileError, real_path};

use super::{Language, turns};

create_exception!(
    treewright,
    GrammarError,
    PyValueError,
    "A grammar is faulty, or could not be built."
);

pub enum Origin {
    Compiled {
        address: usize,
        /// The capsule, which may be what keeps the parser loaded.
        _owner: Option<Py<PyAny>>,
    },
    Grammar {
        path: PathBuf,
        name: Option<String>,
        loader: Box<Loader>,
    },
}

impl Origin {
    pub fn of_pointer(pointer: &Bound<'_, PyAny>) -> PyResult<(treewright::Language, Self)> {
        let py = pointer.py();
        let invalid = || PyValueError::new_err("invalid language ID");
        let address = if let Ok(capsule) = pointer.cast::<PyCapsule>() {
            capsule
                .pointer_checked(Some(c"tree_sitter.Language"))?
                .as_ptr() as usize
        } else if pointer.is_instance_of::<PyInt>() {
            let is_in_a_library =
                |&address: &usize| !cfg!(unix) || turns::library_at(address).is_some();
            let address = pointer
                .extract()
                .ok()
                .filter(is_in_a_library)
                .ok_or_else(invalid)?;
            let category = py.get_type::<PyDeprecationWarning>();
            PyErr::warn(py, &category, c"int argument support is deprecated", 1)?;
            address
        } else {
            return Err(PyTypeError::new_err(format!(
                "expected what a grammar package's language() returns, not {}; for a path, use Language.from_grammar",
                crate::arguments::type_name(pointer)
            )));
        };
        if address == 0 || !address.is_multiple_of(align_of::<usize>()) {
            return Err(invalid());
        }
        // SAFETY: the capsule's name, or else the caller, says that this is a language.
        let language = unsafe { treewright::Language::from_raw(address as *const c_void) };
        let _owner = Some(pointer.clone().unbind());
        Ok((language, Self::Compiled { address, _owner }))
    }

    pub fn of_library(path: &Path, name: Option<&str>) -> PyResult<(treewright::Language, Self)> {
        let pointer = treewright_loader::load_library(path, name)
            .map_err(exception)?
            .into_raw();
        // SAFETY: `into_raw` keeps the library loaded for good.
        let language = unsafe { treewright::Language::from_raw(pointer) };
        Ok((
            language,
            Self::Compiled {
                address: pointer as usize,
                _owner: None,
            },
        ))
    }

    pub fn of_grammar(path: &Path, name: Option<String>) -> PyResult<(treewright::Language, Self)> {
        let path =
            real_path(path).map_err(|error| exception(FileError::reading(path)(error).into()))?;
        let mut loader = Box::new(Loader::new(Options::default()));
        match path.is_dir() {
            true => loader.add_directory(&path).map(drop),
            false => loader.add_file(&path),
        }
        .map_err(exception)?;
        let language = loader
            .language(choose(&loader, &path, name.as_deref())?)
            .map_err(exception)?;
        Ok((language, Self::Grammar { path, name, loader }))
    }

    pub fn query(&self, kind: QueryKind) -> PyResult<Option<String>> {
        let Self::Grammar { path, name, loader } = self else {
            return Ok(None);
        };
        choose(loader, path, name.as_deref())?
            .query(kind)
            .map(Some)
            .map_err(exception)
    }

    pub fn file_types(&self, language: &Bound<'_, Language>) -> PyResult<Vec<String>> {
        let name: Option<String> = match self {
            Self::Grammar { path, name, loader } => {
                match choose(loader, path, name.as_deref())?.file_types() {
                    [] => language.get().raw.name().map(String::from),
                    listed => return Ok(listed.to_vec()),
                }
            }
            Self::Compiled { .. } => helper(language.py(), "name")?
                .call1((language,))?
                .extract()?,
        };
        let types = name
            .and_then(|name| published_file_types(&name))
            .unwrap_or_default();
        Ok(types.into())
    }
}

/// A function of the Python module that finds the package of a compiled parser.
pub fn helper<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("treewright._origins")?.getattr(name)
}

fn choose<'a>(loader: &'a Loader, path: &Path, name: Option<&str>) -> PyResult<&'a Grammar> {
    let grammars = Vec::from_iter(loader.grammars());
    let chosen = match (name, &grammars[..]) {
        (_, []) => return Err(exception(LoadError::NoGrammar(path.to_owned()))),
        (Some(name), _) => loader.by_name(name),
        (None, &[only]) => Some(only),
        (None, _) => None,
    };
    chosen.ok_or_else(|| {
        let names = Vec::from_iter(grammars.iter().map(|grammar| grammar.name())).join(", ");
        GrammarError::new_err(format!(
            "give `name` as one of the grammars in {}: {names}",
            path.display()
        ))
    })
}

fn exception(error: LoadError) -> PyErr {
    match &error {
        LoadError::File(file) if file.cause.raw_os_error().is_some() => {
            std::io::Error::new(file.cause.kind(), error.to_string()).into()
        }
        _ => GrammarError::new_err(error.to_string()),
    }
}
