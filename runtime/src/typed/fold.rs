//! Working out a value for each node from those of its children, with a stack on the heap.

use super::children::slot_at;
use super::{Failure, Fault, Site, SyntaxError};
use crate::ids::FieldId;
use crate::tree::Node;

/// One way of giving nodes values. A node's *frame* collects the values of its children.
///
/// A child is handed to its parent as soon as it is done, before the next is begun, so that actions
/// run in the order in which an LR parser would run them.
pub trait Machine<'input, 'tree> {
    /// A node whose children are under way.
    type Frame;
    /// The value of any node.
    type Value;
    /// What actions fail with.
    type Error;

    /// Begins a node.
    fn open(&mut self, at: Site<'input, 'tree>) -> Result<Self::Frame, Failure<Self::Error>>;

    /// Whether the children in a slot are evaluated.
    fn wants(frame: &Self::Frame, slot: u16) -> bool;

    /// Takes the value of the child `at`.
    fn give(
        &mut self,
        frame: &mut Self::Frame,
        slot: u16,
        at: Site<'input, 'tree>,
        value: Self::Value,
    ) -> Result<(), Failure<Self::Error>>;

    /// Ends a node.
    fn close(
        &mut self,
        frame: Self::Frame,
        at: Site<'input, 'tree>,
    ) -> Result<Self::Value, Failure<Self::Error>>;
}

/// Evaluates a node, and gives its site too. A syntax error is reported before any action is run.
pub fn run<'input, 'tree, M: Machine<'input, 'tree>>(
    machine: &mut M,
    node: Node<'tree>,
    source: &'input str,
) -> Result<(Site<'input, 'tree>, M::Value), Failure<M::Error>> {
    if let Some(error) = SyntaxError::first_in(node) {
        return Err(error.into());
    }
    if source.get(node.byte_range()).is_none() {
        return Err(SyntaxError::new(node.range(), Fault::WrongText).into());
    }
    let root = Site { node, source };
    let (mut cursor, mut frame, mut parents) = (node.walk(), machine.open(root)?, Vec::new());
    let mut is_on_child = cursor.goto_first_child();
    loop {
        if is_on_child {
            if let Some(slot) = slot_at(&cursor).filter(|&slot| M::wants(&frame, slot)) {
                let inner = machine.open(root.of(cursor.node()))?;
                parents.push((std::mem::replace(&mut frame, inner), slot));
                is_on_child = cursor.goto_first_child();
                continue;
            }
        } else {
            let at = root.of(cursor.node());
            let value = machine.close(frame, at)?;
            let Some((parent, slot)) = parents.pop() else {
                return Ok((at, value));
            };
            frame = parent;
            machine.give(&mut frame, slot, at, value)?;
        }
        is_on_child = cursor.goto_next_sibling();
        if !is_on_child {
            cursor.goto_parent();
        }
    }
}

/// A child that [`fold`] has evaluated.
#[derive(Clone, Debug)]
pub struct Child<'tree, V> {
    /// Its node.
    pub node: Node<'tree>,
    /// Its field.
    pub field: Option<&'tree str>,
    /// Its value.
    pub value: V,
}

/// Evaluates a tree of any language with one function and one type of value, without recursion.
///
/// That suits a large grammar of which only a few rules matter. `action` is called for each node
/// that is named or has a field, extras aside, after its children. A tree with a syntax error gives
/// that error at once.
///
/// ```
/// # use treewright::{Parser, typed::{Failure, fold}};
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let text = r#"{"a": [1, 2], "b": 39}"#;
/// let tree = parser.parse(text, None).unwrap();
///
/// let sum: Result<u32, Failure<String>> = fold(tree.root_node(), text, |at, children| {
///     match at.node().kind() {
///         "number" => at.text().parse().map_err(|_| at.fail("not a natural number")),
///         _ => Ok(children.map(|child| child.value).sum()),
///     }
/// });
/// assert_eq!(sum, Ok(42));
/// # Ok::<(), treewright::LanguageError>(())
/// ```
pub fn fold<'input, 'tree, V, E>(
    node: Node<'tree>,
    source: &'input str,
    action: impl FnMut(
        Site<'input, 'tree>,
        std::vec::Drain<'_, Child<'tree, V>>,
    ) -> Result<V, Failure<E>>,
) -> Result<V, Failure<E>> {
    let children = Vec::new();
    let (_, value) = run(&mut Uniform { action, children }, node, source)?;
    Ok(value)
}

struct Uniform<'tree, V, F> {
    action: F,
    children: Vec<Child<'tree, V>>,
}

impl<'input, 'tree, V, E, F> Machine<'input, 'tree> for Uniform<'tree, V, F>
where
    F: FnMut(Site<'input, 'tree>, std::vec::Drain<'_, Child<'tree, V>>) -> Result<V, Failure<E>>,
{
    /// Where its children start.
    type Frame = usize;
    type Value = V;
    type Error = E;

    fn open(&mut self, _: Site<'input, 'tree>) -> Result<usize, Failure<E>> {
        Ok(self.children.len())
    }

    fn wants(_: &usize, _: u16) -> bool {
        true
    }

    fn give(
        &mut self,
        _: &mut usize,
        slot: u16,
        Site { node, .. }: Site<'input, 'tree>,
        value: V,
    ) -> Result<(), Failure<E>> {
        let field = node.grammar().field_name(FieldId(slot));
        self.children.push(Child { node, field, value });
        Ok(())
    }

    fn close(&mut self, first: usize, at: Site<'input, 'tree>) -> Result<V, Failure<E>> {
        (self.action)(at, self.children.drain(first..))
    }
}
