//! `Node`.

use std::num::NonZeroU16;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PyString, PyType};
use smallvec::SmallVec;
use treewright::InputEdit;
use treewright::raw::{self, HeldTree, NodeHandle};

use crate::arguments::{Text, Unsigned};
use crate::cell::GilValue;
use crate::cursor::TreeCursor;
use crate::direct::{Keyed, Object, comparisons, define_object, field, members, object, slot};
use crate::language::{Language, Name};
use crate::point::Point;
use crate::range::Range;
use crate::tree::Tree;

/// One node of a tree, which it keeps alive.
pub struct Node {
    handle: GilValue<NodeHandle>,
    /// Null, or the list that `children` gave, which it owns. `node.children[i]` in a loop is common.
    children: AtomicPtr<ffi::PyObject>,
    pub tree: Py<Tree>,
    /// Nearly every use of a node reads its `type`, and Python reads a field several times as fast as a property.
    kind: Name,
}

/// All that a [`Node`] is made from besides its tree. Getting it needs no GIL.
#[derive(Clone, Copy)]
pub struct Found {
    pub handle: NodeHandle,
    kind: u16,
}

impl Found {
    #[inline(always)]
    pub fn new(tree: &HeldTree, node: treewright::Node<'_>) -> Self {
        Self {
            handle: tree.handle(node),
            kind: raw::kind_symbol(&node),
        }
    }
}

// With its header it fills one line of the cache. A walk was a tenth slower with one word more.
#[cfg(all(target_pointer_width = "64", not(Py_GIL_DISABLED)))]
const _: () = assert!(size_of::<Node>() == 48);

object!(Node);

impl Object for Node {
    const NAME: &std::ffi::CStr = c"treewright.Node";

    fn known_class() -> &'static PyOnceLock<Py<PyType>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        &CLASS
    }

    fn define(py: Python<'_>) -> PyResult<Bound<'_, PyType>> {
        let fields = [
            field::<Self>(c"type", std::mem::offset_of!(Self, kind)),
            Default::default(),
        ];
        let [compare, hash] = comparisons::<Self>();
        let slots = [
            compare,
            hash,
            slot(ffi::Py_tp_members, fields.as_ptr().cast()),
        ];
        // SAFETY: the slots are for this type. `kind` points to a string that the node's tree keeps alive.
        let class = unsafe {
            define_object::<Self>(py, c"One node of a tree, which it keeps alive.", &slots)
        }?;
        members!(&class, Node;
            get id, get kind_id, get grammar_name, get grammar_id, get is_named, get is_extra,
            get is_error, get is_missing, get has_error, get has_changes, get parse_state, get next_parse_state,
            get start_byte, get end_byte, get byte_range, get start_point, get end_point, get range, get text: ?,
            get children: ?, get named_children: ?, get child_count, get named_child_count, get descendant_count,
            get parent, get next_sibling, get prev_sibling, get next_named_sibling, get prev_named_sibling,
            call child(index): ?, call named_child(index): ?, call child_with_descendant(node),
            call child_by_field_id(id), call child_by_field_name(name),
            call children_by_field_id(id): ?, call children_by_field_name(name): ?,
            call field_name_for_child(index): ?, call field_name_for_named_child(index): ?,
            call first_child_for_byte(byte), call first_named_child_for_byte(byte),
            call descendant_for_byte_range(start, end), call named_descendant_for_byte_range(start, end),
            call descendant_for_point_range(start, end), call named_descendant_for_point_range(start, end),
            call walk(), edit edit, call __str__(), call __repr__(),
        )?;
        Ok(class)
    }

    #[inline]
    fn release(self, py: Python<'_>) {
        // SAFETY: it owns the list, if there is one.
        unsafe { ffi::Py_XDECREF(self.children.into_inner()) };
        self.tree.drop_ref(py);
    }
}

impl Keyed for Node {
    type Key = (usize, u64);

    fn key(&self, py: Python<'_>) -> Self::Key {
        (self.tree.as_ptr().addr(), self.id(py))
    }
}

impl Node {
    /// # Safety
    /// It must have been found in `tree`, or in a snapshot of it.
    #[inline(always)]
    pub unsafe fn new(tree: &Bound<'_, Tree>, Found { handle, kind }: Found) -> Self {
        Self {
            handle: GilValue::new(handle),
            children: AtomicPtr::default(),
            kind: tree.get().language.get().lend_kind_name(tree.py(), kind),
            tree: tree.clone().unbind(),
        }
    }

    /// # Safety
    /// As for [`Self::new`].
    #[inline(always)]
    pub unsafe fn list<'py>(
        tree: &Bound<'py, Tree>,
        nodes: &[Found],
    ) -> PyResult<Bound<'py, PyList>> {
        // SAFETY: the list is new, and no Python code runs before it is full. It can be dropped with gaps.
        unsafe {
            let list =
                Bound::from_owned_ptr_or_err(tree.py(), ffi::PyList_New(nodes.len() as isize))?;
            for (index, &found) in nodes.iter().enumerate() {
                let node = Self::new(tree, found).into_pyobject(tree.py())?;
                ffi::PyList_SET_ITEM(list.as_ptr(), index as isize, node.into_ptr());
            }
            Ok(list.cast_into_unchecked())
        }
    }

    #[inline(always)]
    pub fn handle(&self, py: Python<'_>) -> NodeHandle {
        self.handle.get(py)
    }

    #[inline(always)]
    pub fn read<T>(&self, py: Python<'_>, read: impl FnOnce(treewright::Node<'_>) -> T) -> T {
        let handle = self.handle(py);
        // SAFETY: the handle is of this tree.
        self.tree
            .get()
            .held
            .with(py, |held| read(unsafe { held.node(handle) }))
    }

    /// Another node of the same tree.
    #[inline(always)]
    fn find(
        &self,
        py: Python<'_>,
        find: impl for<'t> FnOnce(treewright::Node<'t>) -> Option<treewright::Node<'t>>,
    ) -> Option<Self> {
        let handle = self.handle(py);
        let found = self.tree.get().held.with(py, |held| {
            // SAFETY: the handle is of this tree.
            Some(Found::new(held, find(unsafe { held.node(handle) })?))
        });
        // SAFETY: so is the one that was found.
        Some(unsafe { Self::new(self.tree.bind(py), found?) })
    }

    /// The children that `is_wanted` accepts, given each with its field.
    #[inline(always)]
    fn select<'py>(
        &self,
        py: Python<'py>,
        is_wanted: impl Fn(treewright::Node<'_>, Option<NonZeroU16>) -> bool,
    ) -> PyResult<Bound<'py, PyList>> {
        let (handle, mut found) = (self.handle(py), SmallVec::<[Found; 16]>::new());
        self.tree.get().held.with(py, |held| {
            // SAFETY: the handle is of this tree.
            raw::for_each_child(unsafe { held.node(handle) }, |child, field| {
                if is_wanted(child, field) {
                    found.push(Found::new(held, child));
                }
            });
        });
        // SAFETY: so are those that were found.
        unsafe { Self::list(self.tree.bind(py), &found) }
    }

    #[inline]
    fn language(&self) -> &Language {
        self.tree.get().language.get()
    }

    fn field_of_child(
        &self,
        py: Python<'_>,
        index: isize,
        is_named: bool,
    ) -> PyResult<Option<Py<PyString>>> {
        let index = child_index(index)?;
        let field = self.read(py, |node| {
            let exists = || match is_named {
                true => node.named_child(index).is_some(),
                false => node.child(index).is_some(),
            };
            Some(raw::field_of_child(&node, index, is_named))
                .filter(|&field| field != 0 || exists())
        });
        Ok(self
            .language()
            .field_name(py, field.ok_or_else(no_such_child)?))
    }
}

#[inline]
fn child_index(index: isize) -> PyResult<u32> {
    match index {
        ..0 => Err(PyValueError::new_err("child index must be positive")),
        _ => index.try_into().map_err(|_| no_such_child()),
    }
}

#[cold]
fn no_such_child() -> PyErr {
    PyIndexError::new_err("child index out of range")
}

impl Node {
    /// A number that no other node of its tree has. A node that a reparse took over keeps it.
    fn id(&self, py: Python<'_>) -> u64 {
        // A handle's id has the index in its top 16 bits and an aligned address below, but a dict looks
        // at the low bits of an integer first.
        let id = self.handle(py).id() as u64;
        let (address, index) = (id << 16 >> 19, id >> 48);
        address << 16 | (address ^ index) & 0xFFFF
    }

    fn kind_id(&self, py: Python<'_>) -> u16 {
        self.read(py, |node| node.kind_id())
    }

    /// Its type before its parent renamed it with an alias.
    fn grammar_name(&self, py: Python<'_>) -> Option<Py<PyString>> {
        self.language().kind_name(py, self.grammar_id(py))
    }

    fn grammar_id(&self, py: Python<'_>) -> u16 {
        self.read(py, |node| node.grammar_id())
    }

    /// Whether it stands for a rule, rather than for a string in the grammar.
    fn is_named(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.is_named())
    }

    /// Whether it is something that may appear anywhere, such as a comment.
    fn is_extra(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.is_extra())
    }

    fn is_error(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.is_error())
    }

    /// Whether it is a token that the text lacks, which the parser made up in order to go on.
    fn is_missing(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.is_missing())
    }

    /// Whether it is, or holds, an ERROR or a MISSING node.
    fn has_error(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.has_error())
    }

    /// Whether an edit has touched it.
    fn has_changes(&self, py: Python<'_>) -> bool {
        self.read(py, |node| node.has_changes())
    }

    fn parse_state(&self, py: Python<'_>) -> u16 {
        self.read(py, |node| node.parse_state())
    }

    fn next_parse_state(&self, py: Python<'_>) -> u16 {
        self.read(py, |node| node.next_parse_state())
    }

    fn start_byte(&self, py: Python<'_>) -> u32 {
        self.handle(py).start_byte()
    }

    fn end_byte(&self, py: Python<'_>) -> u32 {
        self.read(py, |node| node.end_byte() as u32)
    }

    fn byte_range(&self, py: Python<'_>) -> (u32, u32) {
        (self.start_byte(py), self.end_byte(py))
    }

    fn start_point(&self, py: Python<'_>) -> Point {
        Point(self.read(py, |node| node.start_position()))
    }

    fn end_point(&self, py: Python<'_>) -> Point {
        Point(self.read(py, |node| node.end_position()))
    }

    fn range(&self, py: Python<'_>) -> Range {
        self.read(py, |node| node.range()).into()
    }

    /// Its bytes, or None if the tree has been edited.
    fn text<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let Some(source) = self.tree.get().source() else {
            return Ok(None);
        };
        let range = self.read(py, |node| node.byte_range());
        let bytes = source.bytes(range, || self.start_point(py).0)?;
        Ok(Some(PyBytes::new(py, &bytes)))
    }

    fn children<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut list = self.children.load(Acquire);
        if list.is_null() {
            if self.read(py, |node| raw::is_leaf(&node)) {
                return Ok(PyList::empty(py).into_any());
            }
            let fresh = self.select(py, |_, _| true)?;
            // SAFETY: it is a list, and Python copes with those that are not tracked. Nodes are opaque to the
            // collector, so it could free nothing through this one, and would only visit it again and again.
            unsafe { ffi::PyObject_GC_UnTrack(fresh.as_ptr().cast()) };
            let exchange =
                self.children
                    .compare_exchange(null_mut(), fresh.as_ptr(), AcqRel, Acquire);
            list = exchange.err().unwrap_or_else(|| fresh.into_ptr());
        }
        // SAFETY: this node owns the list for as long as it lives.
        Ok(unsafe { Bound::from_borrowed_ptr(py, list) })
    }

    fn named_children<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.select(py, |child, _| child.is_named())
    }

    fn children_by_field_id<'py>(
        &self,
        py: Python<'py>,
        id: Unsigned,
    ) -> PyResult<Bound<'py, PyList>> {
        self.select(py, |_, field| {
            field.is_some_and(|field| field.get() == id.id())
        })
    }

    fn children_by_field_name<'py>(
        &self,
        py: Python<'py>,
        name: Text<'_>,
    ) -> PyResult<Bound<'py, PyList>> {
        let id = self.read(py, |node| node.language().field_id_for_name(name.0));
        self.children_by_field_id(py, Unsigned(id.map_or(0, |id| id.get().into())))
    }

    fn child_count(&self, py: Python<'_>) -> u32 {
        self.read(py, |node| node.child_count())
    }

    fn named_child_count(&self, py: Python<'_>) -> u32 {
        self.read(py, |node| node.named_child_count() as u32)
    }

    /// How many nodes its subtree has, itself included.
    fn descendant_count(&self, py: Python<'_>) -> u32 {
        self.read(py, |node| node.descendant_count() as u32)
    }

    fn parent(&self, py: Python<'_>) -> Option<Self> {
        self.find(py, |node| node.parent())
    }

    fn next_sibling(&self, py: Python<'_>) -> Option<Self> {
        self.find(py, |node| node.next_sibling())
    }

    fn prev_sibling(&self, py: Python<'_>) -> Option<Self> {
        self.find(py, |node| node.prev_sibling())
    }

    fn next_named_sibling(&self, py: Python<'_>) -> Option<Self> {
        self.find(py, |node| node.next_named_sibling())
    }

    fn prev_named_sibling(&self, py: Python<'_>) -> Option<Self> {
        self.find(py, |node| node.prev_named_sibling())
    }

    fn child(&self, py: Python<'_>, index: isize) -> PyResult<Self> {
        let index = child_index(index)?;
        self.find(py, |node| node.child(index))
            .ok_or_else(no_such_child)
    }

    fn named_child(&self, py: Python<'_>, index: isize) -> PyResult<Self> {
        let index = child_index(index)?;
        self.find(py, |node| node.named_child(index))
            .ok_or_else(no_such_child)
    }

    fn child_by_field_id(&self, py: Python<'_>, id: Unsigned) -> Option<Self> {
        self.find(py, |node| node.child_by_field_id(id.id()))
    }

    fn child_by_field_name(&self, py: Python<'_>, name: Text<'_>) -> Option<Self> {
        self.find(py, |node| node.child_by_field_name(name.0))
    }

    fn field_name_for_child(
        &self,
        py: Python<'_>,
        child_index: isize,
    ) -> PyResult<Option<Py<PyString>>> {
        self.field_of_child(py, child_index, false)
    }

    fn field_name_for_named_child(
        &self,
        py: Python<'_>,
        child_index: isize,
    ) -> PyResult<Option<Py<PyString>>> {
        self.field_of_child(py, child_index, true)
    }

    /// Its first child that ends after this offset.
    fn first_child_for_byte(&self, py: Python<'_>, byte: Unsigned) -> Option<Self> {
        self.find(py, |node| node.first_child_for_byte(byte.size()))
    }

    fn first_named_child_for_byte(&self, py: Python<'_>, byte: Unsigned) -> Option<Self> {
        self.find(py, |node| node.first_named_child_for_byte(byte.size()))
    }

    /// Its child that is, or holds, `descendant`.
    fn child_with_descendant(&self, py: Python<'_>, descendant: &Self) -> Option<Self> {
        let handles = [self, descendant].map(|node| node.handle(py));
        let found = (self.tree.get().parse == descendant.tree.get().parse).then(|| {
            self.tree.get().held.with(py, |held| {
                // SAFETY: both handles are of this tree, or of a copy.
                let [node, descendant] = handles.map(|handle| unsafe { held.node(handle) });
                Some(Found::new(held, node.child_with_descendant(descendant)?))
            })
        });
        // SAFETY: so is the one that was found.
        Some(unsafe { Self::new(self.tree.bind(py), found??) })
    }

    /// The smallest node in it that covers this range.
    fn descendant_for_byte_range(
        &self,
        py: Python<'_>,
        start_byte: Unsigned,
        end_byte: Unsigned,
    ) -> Option<Self> {
        self.find(py, |node| {
            node.descendant_for_byte_range(start_byte.size(), end_byte.size())
        })
    }

    fn named_descendant_for_byte_range(
        &self,
        py: Python<'_>,
        start_byte: Unsigned,
        end_byte: Unsigned,
    ) -> Option<Self> {
        self.find(py, |node| {
            node.named_descendant_for_byte_range(start_byte.size(), end_byte.size())
        })
    }

    fn descendant_for_point_range(
        &self,
        py: Python<'_>,
        start_point: Point,
        end_point: Point,
    ) -> Option<Self> {
        self.find(py, |node| {
            node.descendant_for_point_range(start_point.0, end_point.0)
        })
    }

    fn named_descendant_for_point_range(
        &self,
        py: Python<'_>,
        start_point: Point,
        end_point: Point,
    ) -> Option<Self> {
        self.find(py, |node| {
            node.named_descendant_for_point_range(start_point.0, end_point.0)
        })
    }

    /// A cursor that starts on this node and cannot leave it.
    fn walk(&self, py: Python<'_>) -> TreeCursor {
        TreeCursor::on(py, self)
    }

    /// Moves it to where it starts after an edit. Nodes taken from the tree after `Tree.edit` do not need this.
    fn edit(&self, py: Python<'_>, edit: &InputEdit) {
        let mut handle = self.handle(py);
        // SAFETY: it keeps its tree alive.
        unsafe { handle.edit(edit) };
        self.handle.set(py, handle);
    }

    fn __str__(&self, py: Python<'_>) -> String {
        self.read(py, |node| node.to_sexp())
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.read(py, |node| {
            let (kind, quote) = (node.kind(), if node.is_named() { "" } else { "\"" });
            let (start, end) = (node.start_position(), node.end_position());
            format!("<Node type={quote}{kind}{quote}, start_point={start}, end_point={end}>")
        })
    }
}
