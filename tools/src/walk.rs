//! A tree as a flat sequence of steps, so that no reader of it recurses on its depth.

use treewright::{Node, Tree, TreeCursor};

/// Each node is entered, then its children are visited, then it is left.
#[derive(Clone, Copy)]
pub enum Step<'tree> {
    /// Before a node's children.
    Enter(Visit<'tree>),
    /// After them.
    Leave(Visit<'tree>),
}

/// A node, and where it stands.
#[derive(Clone, Copy)]
pub struct Visit<'tree> {
    /// The node.
    pub node: Node<'tree>,
    /// The field that it fills.
    pub field: Option<&'tree str>,
    /// The number of ancestors.
    pub depth: usize,
    /// Whether it has no children.
    pub is_leaf: bool,
}

/// The steps through a whole tree.
pub struct Walk<'tree> {
    cursor: TreeCursor<'tree>,
    /// The nodes entered and not yet left.
    open: Vec<Visit<'tree>>,
    /// Whether the cursor is on a node that has yet to be entered.
    is_on_new_node: bool,
}

impl<'tree> Walk<'tree> {
    /// Starts before the root.
    pub fn new(tree: &'tree Tree) -> Self {
        Self {
            cursor: tree.walk(),
            open: Vec::new(),
            is_on_new_node: true,
        }
    }
}

impl<'tree> Iterator for Walk<'tree> {
    type Item = Step<'tree>;

    #[inline]
    fn next(&mut self) -> Option<Step<'tree>> {
        if self.is_on_new_node {
            let (node, field) = (self.cursor.node(), self.cursor.field_name());
            self.is_on_new_node = self.cursor.goto_first_child();
            let visit = Visit {
                node,
                field,
                depth: self.open.len(),
                is_leaf: !self.is_on_new_node,
            };
            self.open.push(visit);
            return Some(Step::Enter(visit));
        }
        let visit = self.open.pop()?;
        self.is_on_new_node = self.cursor.goto_next_sibling();
        if !self.is_on_new_node {
            self.cursor.goto_parent();
        }
        Some(Step::Leave(visit))
    }
}
