//! Nodes, cursors and query runs that keep their tree alive, for a binding to another language.
//!
//! Each holds a borrowing value with its lifetime erased, beside the owner of what that value borrows.
//! The owners are counted pointers, so moving a handle moves nothing that is borrowed. The value is only
//! ever lent out under a lifetime that ends before the handle does.

use std::mem::transmute;

use crate::tree::{Node, Tree, TreeCursor};
#[cfg(feature = "query")]
use {
    crate::query::{Query, QueryCursor, QueryRun},
    std::sync::Arc,
};

/// A [`Node`] without a lifetime. It stays as it was if the tree is edited or dropped.
///
/// ```
/// # use treewright::{OwnedCursor, OwnedNode, Parser};
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let root = OwnedNode::new(parser.parse("[1]", None).unwrap().root_node());
///
/// let mut cursor = OwnedCursor::new(root.get());
/// drop(root);
/// assert!(cursor.with_mut(|cursor| cursor.goto_first_child()));
/// assert_eq!(cursor.get().node().kind(), "array");
/// # Ok::<(), treewright::LanguageError>(())
/// ```
#[derive(Clone)]
pub struct OwnedNode {
    node: Node<'static>,
    tree: Tree,
}

impl OwnedNode {
    /// Takes a share in the node's tree, which costs no allocation.
    #[must_use]
    pub fn new(node: Node<'_>) -> Self {
        // SAFETY: all that a node borrows belongs to its tree.
        let erased = unsafe { transmute::<Node<'_>, Node<'static>>(node) };
        Self {
            node: erased,
            tree: node.inner.to_tree(),
        }
    }

    /// The node.
    #[must_use]
    #[inline]
    pub fn get(&self) -> Node<'_> {
        self.node
    }

    /// The tree that it is a node of.
    #[must_use]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }
}

/// A [`TreeCursor`] without a lifetime. See [`OwnedNode`].
#[derive(Clone)]
pub struct OwnedCursor {
    cursor: TreeCursor<'static>,
    tree: Tree,
}

impl OwnedCursor {
    /// A cursor on `node`, as from [`Node::walk`].
    #[must_use]
    pub fn new(node: Node<'_>) -> Self {
        let OwnedNode { node, tree } = OwnedNode::new(node);
        Self {
            cursor: node.walk(),
            tree,
        }
    }

    /// As [`TreeCursor::reset`], for a node of any tree.
    pub fn reset(&mut self, node: Node<'_>) {
        let OwnedNode { node, tree } = OwnedNode::new(node);
        self.cursor.reset(node);
        self.tree = tree;
    }

    /// As [`TreeCursor::reset_to`].
    pub fn reset_to(&mut self, other: &Self) {
        self.cursor.reset_to(&other.cursor);
        self.tree = other.tree.clone();
    }

    /// The cursor.
    #[must_use]
    #[inline]
    pub fn get(&self) -> &TreeCursor<'_> {
        &self.cursor
    }

    /// Lends the cursor to a function that moves it.
    #[inline]
    pub fn with_mut<T>(&mut self, change: impl FnOnce(&mut TreeCursor<'_>) -> T) -> T {
        change(&mut self.cursor)
    }
}

/// A [`QueryRun`] without lifetimes, which keeps its query alive too. See [`OwnedNode`].
#[cfg(feature = "query")]
pub struct OwnedQueryRun {
    /// It comes first, so that it is dropped before what it borrows.
    run: QueryRun<'static, 'static>,
    _query: Arc<Query>,
    _tree: Tree,
}

#[cfg(feature = "query")]
impl OwnedQueryRun {
    /// A run with the ranges and limits of `cursor`, as from [`QueryCursor::run`].
    #[must_use]
    pub fn new(cursor: &QueryCursor, query: Arc<Query>, node: Node<'_>) -> Self {
        let OwnedNode { node, tree } = OwnedNode::new(node);
        // SAFETY: the handle keeps the query alive for longer than the run.
        let run = cursor.run(unsafe { &*Arc::as_ptr(&query) }, node);
        Self {
            run,
            _query: query,
            _tree: tree,
        }
    }

    /// The run.
    #[must_use]
    pub fn get(&self) -> &QueryRun<'_, '_> {
        &self.run
    }

    /// Lends the run to a function that drives it.
    #[inline]
    pub fn with_mut<T>(&mut self, drive: impl FnOnce(&mut QueryRun<'_, '_>) -> T) -> T {
        drive(&mut self.run)
    }
}
