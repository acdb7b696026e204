//! `Parser`.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyList;
use pyo3::{PyTraverseError, PyVisit};
use treewright::{LogType, ParseOptions, ParseState};
use treewright_tools::source::Encoding;

use crate::arguments::type_name;
use crate::callbacks;
use crate::cell::GilCell;
use crate::language::Language;
use crate::range::Range;
use crate::source::{Content, Piece, Source};
use crate::tree::Tree;

/// A text of this length takes some tens of microseconds, which is worth letting go of the GIL for.
pub const LONG_TEXT: usize = 2048;

/// Makes trees from texts, for one thread at a time.
#[pyclass(frozen, module = "treewright")]
pub struct Parser {
    parser: Mutex<treewright::Parser>,
    /// These change only while `parser` is locked, but can be read during a parse.
    language: GilCell<Option<Py<Language>>>,
    logger: Logger,
    /// Whether a cancelled parse waits to be resumed.
    is_suspended: AtomicBool,
}

/// The runtime's logger shares it, so that there is one reference for the garbage collector to be told of.
type Logger = Arc<Mutex<Option<Py<PyAny>>>>;

fn logger_in(logger: &Logger, py: Python<'_>) -> Option<Py<PyAny>> {
    Some(logger.lock().ok()?.as_ref()?.clone_ref(py))
}

impl Drop for Parser {
    fn drop(&mut self) {
        if let (true, Ok(mut parser)) = (self.is_suspended.load(Relaxed), self.parser.lock())
            && Python::attach(|py| self.abandon(py, &mut parser)).is_err()
        {
            // Its scanner is in use further up this thread's stack, and so cannot be told to let go.
            std::mem::forget(std::mem::take(&mut *parser));
        }
    }
}

impl Parser {
    /// Ending a cancelled parse calls its scanner, and so may have to wait its turn.
    #[inline]
    fn abandon(&self, py: Python<'_>, parser: &mut treewright::Parser) -> PyResult<()> {
        if self.is_suspended.load(Relaxed)
            && let Some(language) = self.language(py)
        {
            language.get().parse(py, false, || parser.reset())?;
            self.is_suspended.store(false, Relaxed);
        }
        Ok(())
    }

    fn lock(&self) -> PyResult<MutexGuard<'_, treewright::Parser>> {
        self.parser.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => PyRuntimeError::new_err("the parser is already in use"),
            TryLockError::Poisoned(_) => {
                PyRuntimeError::new_err("the parser has failed, so make a new one")
            }
        })
    }
}

#[pymethods]
impl Parser {
    #[new]
    #[pyo3(signature = (language = None, *, included_ranges = None, logger = None, repair = false))]
    fn new(
        py: Python<'_>,
        language: Option<Bound<'_, Language>>,
        included_ranges: Option<Bound<'_, PyAny>>,
        logger: Option<Bound<'_, PyAny>>,
        repair: bool,
    ) -> PyResult<Self> {
        let mut parser = treewright::Parser::new();
        parser.set_repair(repair);
        if let Some(language) = &language {
            language.get().give_to(&mut parser)?;
        }
        let this = Self {
            parser: Mutex::new(parser),
            language: GilCell::new(language.map(Bound::unbind)),
            logger: Logger::default(),
            is_suspended: false.into(),
        };
        if included_ranges.is_some() {
            this.set_included_ranges(included_ranges)?;
        }
        if logger.is_some() {
            this.set_logger(py, logger)?;
        }
        Ok(this)
    }

    #[getter]
    fn language(&self, py: Python<'_>) -> Option<Py<Language>> {
        self.language
            .with(py, |it| Some(it.as_ref()?.clone_ref(py)))
    }

    #[setter]
    fn set_language(&self, py: Python<'_>, language: Option<Bound<'_, Language>>) -> PyResult<()> {
        let mut parser = self.lock()?;
        self.abandon(py, &mut parser)?;
        if let Some(language) = &language {
            language.get().give_to(&mut parser)?;
        }
        drop(self.language.replace(py, language.map(Bound::unbind)));
        Ok(())
    }

    #[deleter]
    fn delete_language(&self, py: Python<'_>) -> PyResult<()> {
        self.set_language(py, None)
    }

    /// The ranges of the text that it parses, as for a language that is embedded in another.
    #[getter]
    fn included_ranges(&self) -> PyResult<Vec<Range>> {
        Ok(self
            .lock()?
            .included_ranges()
            .into_iter()
            .map(Range::from)
            .collect())
    }

    #[setter]
    fn set_included_ranges(&self, ranges: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        let mut read = Vec::new();
        let items = match &ranges {
            Some(ranges) => Vec::from_iter(sequence(ranges)?),
            None => Vec::new(),
        };
        for (index, item) in items.iter().enumerate() {
            let wrong =
                |_| PyTypeError::new_err(format!("item at index {index} is not a Range object"));
            read.push(item.extract::<&Range>().map_err(wrong)?.get(item.py()));
        }
        let result = self.lock()?.set_included_ranges(&read);
        result.map_err(|_| PyValueError::new_err("Included ranges cannot overlap"))
    }

    #[deleter]
    fn delete_included_ranges(&self) -> PyResult<()> {
        self.set_included_ranges(None)
    }

    /// A function that is told of each token and each action.
    #[getter]
    fn logger(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        logger_in(&self.logger, py)
    }

    #[setter]
    fn set_logger(&self, py: Python<'_>, logger: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        callbacks::check("logger", logger.as_ref())?;
        let forward = logger
            .is_some()
            .then(|| forward_to(py, self.logger.clone()))
            .transpose()?;
        let mut parser = self.lock()?;
        parser.set_logger(forward);
        let replace =
            |mut old: MutexGuard<'_, _>| std::mem::replace(&mut *old, logger.map(Bound::unbind));
        drop(self.logger.lock().map(replace));
        Ok(())
    }

    #[deleter]
    fn delete_logger(&self, py: Python<'_>) -> PyResult<()> {
        self.set_logger(py, None)
    }

    /// Whether a broken text gets the tree of what was most likely meant, rather than Tree-sitter's.
    #[getter]
    fn repair(&self) -> PyResult<bool> {
        Ok(self.lock()?.repair())
    }

    #[setter]
    fn set_repair(&self, repair: bool) -> PyResult<()> {
        self.lock()?.set_repair(repair);
        Ok(())
    }

    /// Parses bytes, or what a function gives for each offset and point. `old_tree` is the edited tree of an
    /// earlier version. It makes the parse faster.
    #[pyo3(signature = (source, /, old_tree = None, encoding = "utf8", progress_callback = None))]
    fn parse(
        &self,
        source: &Bound<'_, PyAny>,
        old_tree: Option<&Tree>,
        encoding: &str,
        progress_callback: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Tree> {
        let py = source.py();
        let source = Source {
            encoding: encoding_named(encoding)?,
            text: Content::of(source)?,
        };
        if let Content::Reader(_) = source.text {
            callbacks::check("progress_callback", progress_callback.as_ref())?;
        } else if progress_callback.is_some() {
            let message = c"The progress_callback is ignored when parsing a bytestring";
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), message, 1)?;
        }
        let is_long = matches!(&source.text, Content::Bytes(bytes) if bytes.len() >= LONG_TEXT);
        let progress = progress_callback.map(Bound::unbind);
        let failed = || PyValueError::new_err("Parsing failed");

        let parser = &mut *self.lock()?;
        let language = self.language(py).ok_or_else(failed)?;
        let old = old_tree.map(|tree| tree.snapshot(py));
        let old = old.as_ref().map(|held| held.get());
        let is_long = is_long && parser.logger().is_none();
        let tree =
            (language.get()).parse(py, is_long, || run(parser, &source, old, progress.as_ref()))?;
        self.is_suspended.store(tree.is_none(), Relaxed);
        if let Err(error) = callbacks::finish() {
            // Otherwise the next call would resume this parse.
            return self.abandon(py, parser).and(Err(error));
        }
        Ok(Tree::new(tree.ok_or_else(failed)?, source, language))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.logger
            .try_lock()
            .map_or(Ok(()), |logger| visit.call(logger.as_ref()))
    }

    /// Abandons a cancelled parse, which the next call would otherwise resume.
    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        self.abandon(py, &mut *self.lock()?)
    }

    /// From now on, writes the log of each parse to this file as a DOT graph. None ends that.
    #[pyo3(signature = (file, /))]
    fn print_dot_graphs(&self, file: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        match file.as_ref().map(file_of).transpose()? {
            Some(file) => self.lock()?.print_dot_graphs(&file),
            None => self.lock()?.stop_printing_dot_graphs(),
        }
        Ok(())
    }
}

fn run(
    parser: &mut treewright::Parser,
    source: &Source,
    old: Option<&treewright::Tree>,
    progress: Option<&Py<PyAny>>,
) -> Option<treewright::Tree> {
    let encoding = source.encoding.for_runtime();
    let reader = match &source.text {
        Content::Bytes(bytes) => return parser.parse_slice(bytes, encoding, old, None),
        Content::Reader(reader) => reader,
    };
    let mut read = |byte, point| {
        callbacks::call(|py| Piece::read(reader.bind(py), byte, point)).unwrap_or(Piece::END)
    };
    let mut watch = progress.map(|progress| {
        |state: &ParseState| {
            let arguments = (state.current_byte_offset(), state.has_error());
            match callbacks::call(|py| callbacks::invoke(progress.bind(py), arguments)?.is_truthy())
            {
                Some(false) => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        }
    });
    let options = watch
        .as_mut()
        .map(|watch| ParseOptions::new().progress_callback(watch));
    parser.parse_pieces(&mut read, encoding, old, options)
}

fn encoding_named(name: &str) -> PyResult<Encoding> {
    match name {
        "utf8" => Ok(Encoding::Utf8),
        "utf16" if cfg!(target_endian = "big") => Ok(Encoding::Utf16Be),
        "utf16" | "utf16le" => Ok(Encoding::Utf16Le),
        "utf16be" => Ok(Encoding::Utf16Be),
        _ => Err(PyValueError::new_err(format!(
            "encoding must be 'utf8', 'utf16', 'utf16le', or 'utf16be', not '{name}'"
        ))),
    }
}

fn sequence<'py>(ranges: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
    let wrong = |_| {
        let name = type_name(ranges);
        PyTypeError::new_err(format!(
            "'included_ranges' must be assigned a list, not {name}"
        ))
    };
    ranges
        .cast::<pyo3::types::PySequence>()
        .map_err(wrong)?
        .to_list()
}

fn forward_to(py: Python<'_>, logger: Logger) -> PyResult<treewright::Logger> {
    let log_type = py.import("treewright")?.getattr("LogType")?;
    let (parse, lex) = (
        log_type.getattr("PARSE")?.unbind(),
        log_type.getattr("LEX")?.unbind(),
    );
    Ok(Box::new(move |kind, message| {
        let kind = if kind == LogType::Lex { &lex } else { &parse };
        callbacks::call(|py| {
            logger_in(&logger, py)
                .map(|it| callbacks::invoke(it.bind(py), (kind, message)))
                .transpose()
                .map(drop)
        });
    }))
}

/// The descriptor of a file object, or an integer that is one.
#[cfg(unix)]
pub fn file_of(file: &Bound<'_, PyAny>) -> PyResult<std::os::fd::RawFd> {
    descriptor_of(file)
}

#[cfg(windows)]
pub fn file_of<'a>(
    file: &'a Bound<'_, PyAny>,
) -> PyResult<std::os::windows::io::BorrowedHandle<'a>> {
    let handle = file
        .py()
        .import("msvcrt")?
        .call_method1("get_osfhandle", (descriptor_of(file)?,))?;
    // SAFETY: it is only borrowed to be duplicated, which fails for a handle that is not open.
    Ok(
        unsafe {
            std::os::windows::io::BorrowedHandle::borrow_raw(handle.extract::<isize>()? as _)
        },
    )
}

fn descriptor_of(file: &Bound<'_, PyAny>) -> PyResult<std::ffi::c_int> {
    // SAFETY: it takes any object.
    match unsafe { pyo3::ffi::PyObject_AsFileDescriptor(file.as_ptr()) } {
        ..0 => Err(PyErr::fetch(file.py())),
        // The runtime would pass over one that is not open.
        descriptor => file
            .py()
            .import("os")?
            .call_method1("fstat", (descriptor,))
            .map(|_| descriptor),
    }
}
