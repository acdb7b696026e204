//! What a search is given, taken a little at a time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{ArrowError, DataType};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyList, PyMapping, PyString};
use treewright_loader::has_file_type;
use treewright_system::walk::{IgnoreFiles, source_files};

use super::arrow::{self, Chunks};
use crate::arguments::wrong_type;
use crate::callbacks;
use crate::source::str_or_bytes;

/// How much is taken from an iterable each time that the GIL is.
const ITEMS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 256 << 10;

/// One text to search.
pub enum Input {
    /// With its size, as far as that is known.
    File(PathBuf, u64),
    /// With its index in its column.
    Text(u64, Vec<u8>),
    /// A folder, and what went wrong in walking it.
    Fault(PathBuf, String),
}

impl Input {
    pub fn size(&self) -> u64 {
        match self {
            Self::File(_, size) => *size,
            Self::Text(_, text) => text.len() as u64,
            Self::Fault(..) => 0,
        }
    }
}

#[derive(Clone)]
pub struct Inputs {
    /// An iterable, or an Arrow column.
    column: Arc<Py<PyAny>>,
    /// For paths, the types of the files to take from folders.
    file_types: Option<Arc<[String]>>,
    was_opened: Arc<AtomicBool>,
}

impl Inputs {
    pub fn of_paths(paths: &Bound<'_, PyAny>, file_types: Vec<String>) -> PyResult<Self> {
        let is_one = is_string(paths) || paths.hasattr("__fspath__")?;
        let column = if is_one {
            PyList::new(paths.py(), [paths])?.into_any()
        } else {
            paths.clone()
        };
        // People write an extension with its dot too, and a whole name such as `.bashrc` has one.
        let bare =
            Vec::from_iter(file_types.iter().filter_map(|kind| {
                Some(kind.trim_start_matches('*').strip_prefix('.')?.to_owned())
            }));
        Self::new(column, Some(file_types.into_iter().chain(bare).collect()))
    }

    pub fn of_texts(texts: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::new(texts.clone(), None)
    }

    fn new(column: Bound<'_, PyAny>, file_types: Option<Arc<[String]>>) -> PyResult<Self> {
        let ways = [
            "__iter__",
            "__getitem__",
            "__arrow_c_array__",
            "__arrow_c_stream__",
        ];
        let is_iterable = ways
            .iter()
            .any(|&way| column.hasattr(way).unwrap_or_default());
        // These can be iterated too, but would give characters and keys.
        if !is_iterable || is_string(&column) || column.cast::<PyMapping>().is_ok() {
            return Err(wrong_type("a list or a column of inputs", &column));
        }
        Ok(Self {
            column: Arc::new(column.unbind()),
            file_types,
            was_opened: Arc::default(),
        })
    }

    pub fn are_texts(&self) -> bool {
        self.file_types.is_none()
    }

    pub fn open(&self, py: Python<'_>) -> PyResult<Reader> {
        let column = self.column.bind(py);
        if self.was_opened.swap(true, Relaxed) && column.is_instance_of::<PyIterator>() {
            return Err(PyValueError::new_err(
                "the search's inputs are an iterator that has been used up; give a list to read it again",
            ));
        }
        let items = match arrow::import_column(column)? {
            Some(chunks) => Items::Arrow { chunks, rest: None },
            None => Items::Python {
                iterator: column.try_iter()?.unbind(),
                taken: VecDeque::new(),
            },
        };
        Ok(Reader {
            items,
            count: 0,
            file_types: self.file_types.clone(),
            folder: None,
        })
    }
}

fn is_string(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyString>() || object.is_instance_of::<PyBytes>()
}

pub struct Reader {
    items: Items,
    count: u64,
    file_types: Option<Arc<[String]>>,
    /// The rest of the folder that is being walked.
    folder: Option<Box<dyn Iterator<Item = Input> + Send>>,
}

enum Items {
    Python {
        iterator: Py<PyIterator>,
        taken: VecDeque<Item>,
    },
    Arrow {
        chunks: Chunks,
        rest: Option<(ArrayRef, usize)>,
    },
}

enum Item {
    Null,
    Bytes(Vec<u8>),
    Path(PathBuf),
}

impl Reader {
    /// It takes the GIL only when it needs it.
    pub fn next(&mut self) -> PyResult<Option<Input>> {
        loop {
            if let Some(input) = self.folder.as_mut().and_then(Iterator::next) {
                return Ok(Some(input));
            }
            self.folder = None;
            let Some(item) = self.items.next(self.file_types.is_some(), self.count)? else {
                return Ok(None);
            };
            self.count += 1;
            let (path, file_types) = match (item, &self.file_types) {
                (Item::Bytes(text), None) => return Ok(Some(Input::Text(self.count - 1, text))),
                (Item::Bytes(path), Some(types)) => (path_of(path), types),
                (Item::Path(path), Some(types)) => (path, types),
                _ => continue,
            };
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    self.folder = Some(Box::new(walk(path, file_types.clone())?))
                }
                metadata => return Ok(Some(Input::File(path, metadata.map_or(0, |it| it.len())))),
            }
        }
    }
}

fn walk(folder: PathBuf, file_types: Arc<[String]>) -> PyResult<impl Iterator<Item = Input>> {
    if file_types.is_empty() {
        return Err(PyValueError::new_err(format!(
            "cannot search the folder {}: the language's file types are not known, so give file_types, such as [\"py\"]",
            folder.display()
        )));
    }
    let none = format!(
        "the folder has no files of the types {}, unless they are hidden or ignored",
        file_types.join(", ")
    );
    let is_wanted = move |file: &Path| has_file_type(file, &file_types);
    // What is above the folder may well ignore it, as a project does its data or its environment.
    let mut files = source_files(&folder, IgnoreFiles::Inside, is_wanted).peekable();
    let fault = files
        .peek()
        .is_none()
        .then(|| Input::Fault(folder.clone(), none));
    Ok(fault.into_iter().chain(files.map(move |file| match file {
        Ok(path) => {
            let size = path.metadata().map_or(0, |it| it.len());
            Input::File(path, size)
        }
        Err(fault) => Input::Fault(folder.clone(), fault.to_string()),
    })))
}

fn path_of(bytes: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(&bytes).into_owned();
    path.into()
}

impl Items {
    /// `index` is that of the item, for an error to name.
    fn next(&mut self, are_paths: bool, index: u64) -> PyResult<Option<Item>> {
        match self {
            Self::Python { iterator, taken } => {
                if taken.is_empty() {
                    Python::attach(|py| take_some(iterator.bind(py), are_paths, index, taken))?;
                }
                Ok(taken.pop_front())
            }
            Self::Arrow { chunks, rest } => loop {
                if let Some((chunk, row)) = rest.as_mut().filter(|(chunk, row)| *row < chunk.len())
                {
                    *row += 1;
                    return Ok(Some(
                        cell(chunk, *row - 1)?
                            .map_or(Item::Null, |bytes| Item::Bytes(bytes.into())),
                    ));
                }
                match chunks.next().transpose().map_err(arrow::exception)? {
                    Some(chunk) => *rest = Some((plain(chunk).map_err(arrow::exception)?, 0)),
                    None => return Ok(None),
                }
            },
        }
    }
}

fn take_some(
    iterator: &Bound<'_, PyIterator>,
    are_paths: bool,
    first: u64,
    taken: &mut VecDeque<Item>,
) -> PyResult<()> {
    let mut bytes = 0;
    while taken.len() < ITEMS_AT_ONCE
        && bytes < BYTES_AT_ONCE
        && let Some(item) = callbacks::next_of(iterator)?
    {
        let read = match &item {
            item if item.is_none() => Ok(Item::Null),
            item if are_paths && !item.is_instance_of::<PyBytes>() => {
                item.extract().map(Item::Path)
            }
            item => str_or_bytes(item)
                .inspect(|text| bytes += text.len())
                .map(|text| Item::Bytes(text.to_vec())),
        };
        let place = |error: &PyErr| {
            _ = error.add_note(
                item.py(),
                format!("It is the input at index {}.", first + taken.len() as u64),
            )
        };
        taken.push_back(read.inspect_err(place)?);
    }
    Ok(())
}

/// The values of a table with one column, or of a column of categories.
fn plain(chunk: ArrayRef) -> Result<ArrayRef, ArrowError> {
    match (
        chunk.as_struct_opt().map(|table| table.columns()),
        chunk.as_any_dictionary_opt(),
    ) {
        (Some([only]), _) => plain(only.clone()),
        (_, Some(categories)) => {
            arrow_select::take::take(categories.values(), categories.keys(), None)
        }
        _ => Ok(chunk),
    }
}

fn cell(column: &dyn Array, row: usize) -> PyResult<Option<&[u8]>> {
    Ok(Some(match column.data_type() {
        DataType::Null => return Ok(None),
        _ if column.is_null(row) => return Ok(None),
        DataType::Utf8 => column.as_string::<i32>().value(row).as_bytes(),
        DataType::LargeUtf8 => column.as_string::<i64>().value(row).as_bytes(),
        DataType::Utf8View => column.as_string_view().value(row).as_bytes(),
        DataType::Binary => column.as_binary::<i32>().value(row),
        DataType::LargeBinary => column.as_binary::<i64>().value(row),
        DataType::BinaryView => column.as_binary_view().value(row),
        other => {
            return Err(PyTypeError::new_err(format!(
                "expected one column of strings or of binary, not {other}"
            )));
        }
    }))
}
