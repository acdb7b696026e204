//! The text of a tree, as the caller gave it.

use std::borrow::Cow;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};
use treewright_system::files::decode_lossy;
use treewright_tools::source::{BYTE_ORDER_MARK, Encoding};

use crate::arguments::{type_name, wrong_type};
use crate::callbacks;
use crate::point::Point;

pub struct Source {
    pub text: Content,
    pub encoding: Encoding,
}

pub enum Content {
    Bytes(PyBackedBytes),
    /// It takes an offset and its point, and gives some of the text from there.
    Reader(Py<PyAny>),
}

impl Content {
    pub fn of(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        match bytes_of(source)? {
            Some(bytes) => Ok(Self::Bytes(bytes)),
            None if source.is_callable() => Ok(Self::Reader(source.clone().unbind())),
            None => Err(PyTypeError::new_err(format!(
                "source must be a bytestring or a callable, not {}",
                type_name(source)
            ))),
        }
    }
}

/// The bytes of any buffer. One that can change is copied, since it is read without the GIL.
pub fn bytes_of(object: &Bound<'_, PyAny>) -> PyResult<Option<PyBackedBytes>> {
    if let Ok(bytes) = object.cast::<PyBytes>() {
        return check_length(bytes.as_bytes().len()).map(|()| Some(bytes.clone().into()));
    }
    // SAFETY: it takes any object.
    if unsafe { pyo3::ffi::PyObject_CheckBuffer(object.as_ptr()) } == 0 {
        return Ok(None);
    }
    check_length(PyUntypedBuffer::get(object)?.len_bytes())?;
    // SAFETY: it takes any object, and gives a new reference or an error.
    let copy = unsafe {
        Bound::from_owned_ptr_or_err(object.py(), pyo3::ffi::PyBytes_FromObject(object.as_ptr()))
    };
    Ok(Some(copy?.cast_into::<PyBytes>()?.into()))
}

/// The UTF-8 of a `str`, or the bytes of a buffer.
pub fn str_or_bytes(object: &Bound<'_, PyAny>) -> PyResult<PyBackedBytes> {
    match object.cast::<PyString>() {
        Ok(text) => Ok(PyBytes::new(object.py(), text.to_string_lossy().as_bytes()).into()),
        Err(_) => bytes_of(object)?.ok_or_else(|| wrong_type("a str or bytes", object)),
    }
}

/// As [`str_or_bytes`], but a text with a byte order mark becomes UTF-8 without one.
pub fn as_utf8(object: &Bound<'_, PyAny>) -> PyResult<PyBackedBytes> {
    let bytes = str_or_bytes(object)?;
    let has_mark = bytes.starts_with(&Encoding::of(&bytes).encode(BYTE_ORDER_MARK));
    Ok(match has_mark {
        true => PyBytes::new(object.py(), decode_lossy(&bytes).as_bytes()).into(),
        false => bytes,
    })
}

fn check_length(length: usize) -> PyResult<()> {
    let most = treewright::Parser::TOO_MANY_BYTES - 1;
    if length > most {
        let message = format!("buffer length {length} exceeds the maximum {most}");
        return Err(PyBufferError::new_err(message));
    }
    Ok(())
}

/// What a reader gives. It is empty at the end of the text.
pub struct Piece(Option<PyBackedBytes>);

impl Piece {
    pub fn read(
        reader: &Bound<'_, PyAny>,
        byte: usize,
        point: treewright::Point,
    ) -> PyResult<Self> {
        let piece = callbacks::invoke(reader, (byte, Point(point)))?;
        match bytes_of(&piece)? {
            None if !piece.is_none() => Err(PyTypeError::new_err(
                "read callable must return a bytestring",
            )),
            bytes => Ok(Self(bytes)),
        }
    }

    pub const END: Self = Self(None);
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Source {
    pub fn clone_ref(&self, py: Python<'_>) -> Self {
        let text = match &self.text {
            Content::Bytes(bytes) => Content::Bytes(bytes.clone_ref(py)),
            Content::Reader(reader) => Content::Reader(reader.clone_ref(py)),
        };
        Self { text, ..*self }
    }

    /// The bytes of a range, as far as the text has them. A reader is told `start_point`.
    #[inline]
    pub fn bytes(
        &self,
        range: std::ops::Range<usize>,
        start_point: impl FnOnce() -> treewright::Point,
    ) -> PyResult<Cow<'_, [u8]>> {
        match &self.text {
            Content::Bytes(bytes) => Ok(slice(bytes, range).into()),
            // Attaching again tells PyO3 that it can drop the pieces at once.
            Content::Reader(reader) => {
                Python::attach(|py| Ok(self.gather(reader.bind(py), range, start_point())?.into()))
            }
        }
    }

    /// A node's text for a predicate. It needs no GIL unless there is a reader.
    #[inline]
    pub fn utf8(&self, node: treewright::Node<'_>) -> Cow<'_, [u8]> {
        match &self.text {
            Content::Bytes(bytes) => self.encoding.to_utf8(slice(bytes, node.byte_range())),
            Content::Reader(reader) => {
                let gather = |py: Python<'_>| {
                    self.gather(reader.bind(py), node.byte_range(), node.start_position())
                };
                let bytes = callbacks::call(gather).unwrap_or_default();
                self.encoding.to_utf8(&bytes).into_owned().into()
            }
        }
    }

    fn gather(
        &self,
        reader: &Bound<'_, PyAny>,
        range: std::ops::Range<usize>,
        mut point: treewright::Point,
    ) -> PyResult<Vec<u8>> {
        let line_feed: &[u8] = match self.encoding {
            Encoding::Utf8 => b"\n",
            Encoding::Utf16Le => b"\n\0",
            Encoding::Utf16Be => b"\0\n",
        };
        let (mut bytes, mut counted) = (Vec::new(), 0);
        while bytes.len() < range.len() {
            for unit in bytes[counted..].chunks_exact(line_feed.len()) {
                counted += unit.len();
                point = match unit == line_feed {
                    true => treewright::Point::new(point.row + 1, 0),
                    false => treewright::Point::new(point.row, point.column + unit.len()),
                };
            }
            let column = point.column + bytes.len() - counted;
            let piece = Piece::read(
                reader,
                range.start + bytes.len(),
                treewright::Point { column, ..point },
            )?;
            match slice(piece.as_ref(), 0..range.len() - bytes.len()) {
                [] => break,
                piece => bytes.extend_from_slice(piece),
            }
        }
        Ok(bytes)
    }
}

#[inline]
pub fn slice(bytes: &[u8], range: std::ops::Range<usize>) -> &[u8] {
    bytes
        .get(range.start..range.end.min(bytes.len()))
        .unwrap_or_default()
}
