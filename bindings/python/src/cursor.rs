//! `TreeCursor`.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};
use treewright::OwnedCursor;

use crate::arguments::Unsigned;
use crate::cell::GilCell;
use crate::direct::{Object, define_object, members, object};
use crate::node::{Found, Node};
use crate::point::Point;
use crate::tree::Tree;

/// Walks a tree. It cannot leave the node that it was made on.
pub struct TreeCursor(GilCell<State>);

struct State {
    /// It is on `tree` as that was when the cursor was made or reset.
    cursor: OwnedCursor,
    tree: Py<Tree>,
    /// The node that it is on, once that has been asked for.
    node: Option<Py<PyAny>>,
}

object!(TreeCursor);

impl Object for TreeCursor {
    const NAME: &std::ffi::CStr = c"treewright.TreeCursor";

    fn known_class() -> &'static PyOnceLock<Py<PyType>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        &CLASS
    }

    fn define(py: Python<'_>) -> PyResult<Bound<'_, PyType>> {
        // SAFETY: there are no slots.
        let class = unsafe {
            define_object::<Self>(
                py,
                c"Walks a tree. It cannot leave the node that it was made on.",
                &[],
            )
        }?;
        members!(&class, TreeCursor;
            get node: ?, get field_id, get field_name, get depth, get descendant_index,
            call goto_first_child(), call goto_last_child(), call goto_parent(), call goto_descendant(index),
            call goto_next_sibling(), call goto_previous_sibling(),
            call goto_first_child_for_byte(byte), call goto_first_child_for_point(point),
            call reset(node), call reset_to(cursor), call copy(), call copy() = "__copy__",
        )?;
        Ok(class)
    }

    fn release(self, py: Python<'_>) {
        let State { cursor, tree, node } = self.0.into_inner();
        drop(cursor);
        release(py, tree, node);
    }
}

#[inline]
fn release(py: Python<'_>, tree: Py<Tree>, node: Option<Py<PyAny>>) {
    node.into_iter().for_each(|node| node.drop_ref(py));
    tree.drop_ref(py);
}

impl TreeCursor {
    pub fn on(py: Python<'_>, node: &Node) -> Self {
        Self::of(node.read(py, OwnedCursor::new), node.tree.clone_ref(py))
    }

    pub fn of(cursor: OwnedCursor, tree: Py<Tree>) -> Self {
        Self(GilCell::new(State {
            cursor,
            tree,
            node: None,
        }))
    }

    #[inline(always)]
    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(&treewright::TreeCursor<'_>) -> T) -> T {
        self.0.with(py, |state| read(state.cursor.get()))
    }

    #[inline(always)]
    fn go<T>(&self, py: Python<'_>, go: impl FnOnce(&mut treewright::TreeCursor<'_>) -> T) -> T {
        let (result, left) = self
            .0
            .with(py, |state| (state.cursor.with_mut(go), state.node.take()));
        if let Some(node) = left {
            node.drop_ref(py);
        }
        result
    }

    fn state(&self, py: Python<'_>) -> State {
        self.0.with(py, |state| State {
            cursor: state.cursor.clone(),
            tree: state.tree.clone_ref(py),
            node: None,
        })
    }
}

impl TreeCursor {
    /// The node that it is on.
    fn node(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        // Making a node runs no Python code, since the collector does not count it.
        self.0.with(py, |state| {
            if let Some(node) = &state.node {
                return Ok(node.clone_ref(py));
            }
            let (tree, node) = (state.tree.bind(py), state.cursor.get().node());
            let handle = tree.get().held.with(py, |held| Found::new(held, node));
            // SAFETY: the cursor is on a version of that tree.
            let node = unsafe { Node::new(tree, handle) }
                .into_pyobject(py)?
                .unbind();
            Ok(state.node.insert(node).clone_ref(py))
        })
    }

    fn field_id(&self, py: Python<'_>) -> Option<u16> {
        self.read(py, |cursor| Some(cursor.field_id()?.get()))
    }

    fn field_name(&self, py: Python<'_>) -> Option<Py<PyString>> {
        self.0.with(py, |state| {
            let field = state.cursor.get().field_id()?;
            state.tree.get().language.get().field_name(py, field.get())
        })
    }

    /// How far it is below the node that it was made on.
    fn depth(&self, py: Python<'_>) -> u32 {
        self.read(py, |cursor| cursor.depth())
    }

    /// The current node's index in pre-order.
    fn descendant_index(&self, py: Python<'_>) -> u32 {
        self.read(py, |cursor| cursor.descendant_index() as u32)
    }

    fn goto_first_child(&self, py: Python<'_>) -> bool {
        self.go(py, |cursor| cursor.goto_first_child())
    }

    fn goto_last_child(&self, py: Python<'_>) -> bool {
        self.go(py, |cursor| cursor.goto_last_child())
    }

    fn goto_parent(&self, py: Python<'_>) -> bool {
        self.go(py, |cursor| cursor.goto_parent())
    }

    fn goto_next_sibling(&self, py: Python<'_>) -> bool {
        self.go(py, |cursor| cursor.goto_next_sibling())
    }

    fn goto_previous_sibling(&self, py: Python<'_>) -> bool {
        self.go(py, |cursor| cursor.goto_previous_sibling())
    }

    /// Moves to the node with this `descendant_index`.
    fn goto_descendant(&self, py: Python<'_>, index: Unsigned) {
        self.go(py, |cursor| cursor.goto_descendant(index.size()));
    }

    /// Moves to the first child that ends after this offset, and returns its index.
    fn goto_first_child_for_byte(&self, py: Python<'_>, byte: Unsigned) -> Option<usize> {
        self.go(py, |cursor| cursor.goto_first_child_for_byte(byte.size()))
    }

    fn goto_first_child_for_point(&self, py: Python<'_>, point: Point) -> Option<usize> {
        self.go(py, |cursor| cursor.goto_first_child_for_point(point.0))
    }

    /// Starts over, as a cursor made on `node`.
    fn reset(&self, py: Python<'_>, node: &Node) {
        let tree = node.tree.clone_ref(py);
        let (tree, node) = self.0.with(py, |state| {
            node.read(py, |node| state.cursor.reset(node));
            (std::mem::replace(&mut state.tree, tree), state.node.take())
        });
        release(py, tree, node);
    }

    /// Becomes a copy of another cursor.
    fn reset_to(&self, py: Python<'_>, cursor: &Self) {
        Self(GilCell::new(self.0.replace(py, cursor.state(py)))).release(py);
    }

    fn copy(&self, py: Python<'_>) -> Self {
        Self(GilCell::new(self.state(py)))
    }
}
