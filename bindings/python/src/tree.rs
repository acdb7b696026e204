//! `Tree`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use treewright::raw::HeldTree;
use treewright::{InputEdit, OwnedCursor};
use treewright_tools::source::Encoding;

use crate::arguments::Unsigned;
use crate::bulk::{self, Batch};
use crate::cell::GilCell;
use crate::cursor::TreeCursor;
use crate::diagnostics::{self, Diagnostic};
use crate::direct::members;
use crate::language::Language;
use crate::node::{Found, Node};
use crate::parser::file_of;
use crate::point::Point;
use crate::range::Range;
use crate::source::{Content, Source};

/// The syntax tree of one text.
#[pyclass(frozen, module = "treewright")]
pub struct Tree {
    /// Its nodes' handles stay valid through edits, as they must for the C API.
    pub held: GilCell<HeldTree>,
    source: Source,
    is_edited: AtomicBool,
    /// A number that only its copies share. They share its nodes' handles too.
    pub parse: u64,
    /// The language that it was parsed with.
    #[pyo3(get)]
    pub language: Py<Language>,
}

impl Tree {
    pub fn new(tree: treewright::Tree, source: Source, language: Py<Language>) -> Self {
        static PARSES: AtomicU64 = AtomicU64::new(0);
        Self {
            held: GilCell::new(HeldTree::new(tree)),
            source,
            is_edited: false.into(),
            parse: PARSES.fetch_add(1, Relaxed),
            language,
        }
    }

    /// The tree as it is now, for work during which it may be edited.
    pub fn snapshot(&self, py: Python<'_>) -> HeldTree {
        self.held.with(py, |held| held.clone())
    }

    /// After an edit, the text is no longer that of the tree.
    #[inline]
    pub fn source(&self) -> Option<&Source> {
        (!self.is_edited.load(Relaxed)).then_some(&self.source)
    }

    /// The tree with all of its text.
    pub fn with_text<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&treewright::Tree, &[u8], Encoding) -> PyResult<T>,
    ) -> PyResult<T> {
        let held = self.snapshot(py);
        let edited =
            || PyValueError::new_err("the tree has been edited, so parse the new text first");
        let source = self.source().ok_or_else(edited)?;
        let end = held.get().root_node().end_byte();
        let text = match &source.text {
            Content::Bytes(bytes) => bytes.as_ref().into(),
            _ => source.bytes(0..end, treewright::Point::default)?,
        };
        work(held.get(), &text, source.encoding)
    }
}

impl Tree {
    pub fn add_members(py: Python<'_>) -> PyResult<()> {
        members!(&py.get_type::<Self>(), Tree;
            get root_node, get included_ranges, call root_node_with_offset(bytes, extent), call walk(), edit edit,
            call changed_ranges(new_tree), call copy(), call copy() = "__copy__",
        )
    }

    /// The node that holds all others.
    fn root_node(this: Borrowed<'_, '_, Self>, py: Python<'_>) -> Node {
        let root = (this.get().held).with(py, |held| Found::new(held, held.get().root_node()));
        // SAFETY: the handle is from this tree.
        unsafe { Node::new(&this, root) }
    }

    /// The root node, as if the text began at this offset and point.
    fn root_node_with_offset(
        this: Borrowed<'_, '_, Self>,
        py: Python<'_>,
        offset_bytes: Unsigned,
        offset_extent: Point,
    ) -> Node {
        let root = this.get().held.with(py, |held| {
            Found::new(
                held,
                held.get()
                    .root_node_with_offset(offset_bytes.size(), offset_extent.0),
            )
        });
        // SAFETY: the handle is from this tree.
        unsafe { Node::new(&this, root) }
    }

    /// The ranges of the text that were parsed.
    fn included_ranges(&self, py: Python<'_>) -> Vec<Range> {
        let ranges = self.held.with(py, |held| held.get().included_ranges());
        ranges.into_iter().map(Range::from).collect()
    }

    /// A cursor on the root node.
    fn walk(this: Borrowed<'_, '_, Self>, py: Python<'_>) -> TreeCursor {
        let cursor = (this.get().held).with(py, |held| OwnedCursor::new(held.get().root_node()));
        TreeCursor::of(cursor, this.to_owned().unbind())
    }

    /// Moves its nodes to where they are after an edit to the text. They then have no `text`.
    fn edit(&self, py: Python<'_>, edit: &InputEdit) {
        self.is_edited.store(true, Relaxed);
        self.held.with(py, |held| held.edit(edit));
    }

    /// The ranges whose syntax differs between this edited tree and the one that was parsed from it.
    fn changed_ranges(&self, py: Python<'_>, new_tree: Bound<'_, Self>) -> Vec<Range> {
        let (old, new) = (self.snapshot(py), new_tree.get().snapshot(py));
        old.get()
            .changed_ranges(new.get())
            .map(Range::from)
            .collect()
    }

    /// A copy that can be edited on its own. It takes constant time.
    fn copy(&self, py: Python<'_>) -> Self {
        Self {
            held: GilCell::new(self.snapshot(py)),
            source: self.source.clone_ref(py),
            is_edited: self.is_edited.load(Relaxed).into(),
            parse: self.parse,
            language: self.language.clone_ref(py),
        }
    }
}

#[pymethods]
impl Tree {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        match &self.source.text {
            Content::Reader(reader) => visit.call(reader),
            Content::Bytes(_) => Ok(()),
        }
    }

    /// Writes the tree to a file as a DOT graph.
    #[pyo3(signature = (file, /))]
    fn print_dot_graph(&self, file: &Bound<'_, PyAny>) -> PyResult<()> {
        self.snapshot(file.py())
            .get()
            .print_dot_graph(&file_of(file)?);
        Ok(())
    }

    /// Describes the first syntax errors, each with its repairs.
    #[pyo3(signature = (limit = treewright::Parser::MOST_DIAGNOSTICS))]
    fn diagnostics(&self, py: Python<'_>, limit: usize) -> PyResult<Vec<Diagnostic>> {
        diagnostics::of(py, self, limit)
    }

    /// All nodes as a table, in pre-order.
    fn nodes(&self, py: Python<'_>) -> PyResult<Batch> {
        self.with_text(py, |tree, text, encoding| {
            Ok(py.detach(|| bulk::nodes(tree, text, encoding)))
        })
    }
}
