//! Writes the surviving derivation onto the flat stack, as the shifts and reductions that make it.

use super::super::stack::{Detached, Frame, Stack};
use super::forest::{Content, Forest, ForestId, ForestNode, NeedsShape};
use crate::ids::StateId;
use crate::language::{ERROR, HIDDEN_ERROR};
use crate::lex::{Input, Token, TokenSource};
use crate::tree::record::NodeData;

#[derive(Clone, Copy)]
enum Task {
    /// Build a node. In an error node, even an extra gets a frame, since it may come first or last.
    Build { node: ForestId, in_error: bool },
    /// Reduce the frames from `base` up to this node.
    Close {
        node: ForestId,
        base: usize,
        in_error: bool,
    },
    /// Join the top two frames, so that an error node with any number of children is chunked as it
    /// grows.
    Join,
    /// The top frame is in this state.
    Enter(StateId),
}

#[derive(Default)]
pub(super) struct Replay {
    tasks: Vec<Task>,
    /// A derivation usually begins with frames and extras that are on the stack already, and those stay in place.
    /// This is the slot and the node index just past them. The first new token, reduction or piece that is out
    /// of order sets it to `None`.
    in_place: Option<(usize, usize)>,
    /// The old frames and nodes that `move_aside` took off the stack when `in_place` became `None`.
    detached: Detached,
}

impl Replay {
    pub fn clear(&mut self) {
        self.tasks.clear();
    }

    /// Puts a node before those queued so far. `state` is the one above it.
    pub fn queue(&mut self, node: ForestId, state: StateId) {
        self.tasks.extend([
            Task::Enter(state),
            Task::Build {
                node,
                in_error: false,
            },
        ]);
    }

    /// Replaces all that is above the frame in `slot` by the queued nodes.
    ///
    /// Merging can make a derivation that has one zero-width node twice. If that is a frame which has
    /// already been used up where it lay, the stack is spoilt, and the parse must start again.
    pub fn run(
        &mut self,
        forest: &Forest,
        slot: usize,
        stack: &mut Stack,
        input: &mut Input<'_>,
    ) -> Result<(), NeedsShape> {
        stack.drop_boundaries_above(slot);
        self.in_place = Some((slot + 1, stack.frames()[slot].last as usize));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Build { node, in_error } => {
                    self.build(forest, node, in_error, stack, input)?
                }
                Task::Enter(state) => stack.set_state(self.height(stack) - 1, state),
                Task::Close {
                    node,
                    base,
                    in_error,
                } => {
                    self.move_aside(stack);
                    close(&forest[node], base, in_error, stack, input);
                }
                Task::Join => {
                    self.move_aside(stack);
                    stack.join_in_error(input);
                }
            }
        }
        self.move_aside(stack);
        Ok(())
    }

    fn height(&self, stack: &Stack) -> usize {
        self.in_place
            .map_or(stack.frames().len(), |(frames, _)| frames)
    }

    /// Clears the stack above what has stayed in place.
    #[inline]
    fn move_aside(&mut self, stack: &mut Stack) {
        if let Some((slot, index)) = self.in_place.take() {
            stack.detach(slot, index, &mut self.detached);
        }
    }

    fn build(
        &mut self,
        forest: &Forest,
        id: ForestId,
        in_error: bool,
        stack: &mut Stack,
        input: &mut Input<'_>,
    ) -> Result<(), NeedsShape> {
        let node = &forest[id];
        let is_in_gap = node.is_extra && !in_error;
        match (node.content, &mut self.in_place) {
            (Content::Branch { .. }, _) => {
                self.tasks.push(Task::Close {
                    node: id,
                    base: self.height(stack),
                    in_error,
                });
                let in_error = node.symbol >= HIDDEN_ERROR;
                let children = forest.children_of(id);
                // The last child is left to the reduction, which knows whether the node is hidden.
                let joined = 1..children.len().saturating_sub(1);
                for (index, &node) in children.iter().enumerate().rev() {
                    self.tasks
                        .extend((in_error && joined.contains(&index)).then_some(Task::Join));
                    self.tasks.push(Task::Build { node, in_error });
                }
                return Ok(());
            }
            (Content::Frame(slot), Some((frames, records)))
                if slot as usize == *frames
                    && stack.frames()[*frames].first as usize == *records =>
            {
                (*frames, *records) = (*frames + 1, stack.frames()[*frames].last as usize);
                return Ok(());
            }
            (Content::Records { first, last }, Some((_, records)))
                if is_in_gap && first as usize == *records =>
            {
                *records = last as usize;
                return Ok(());
            }
            _ => self.move_aside(stack),
        }

        match node.content {
            Content::Frame(slot) if !self.detached.has_frame(slot) => {
                return Err(NeedsShape(node.padding_start));
            }
            Content::Records { first, .. } if !self.detached.has_node(first) => {
                return Err(NeedsShape(node.padding_start));
            }
            Content::Token(token) | Content::Missing(token) => {
                let token = &forest.tokens[token as usize];
                let data = leaf_data(node, token, input.grammar.kind(node.symbol).visible);
                if is_in_gap {
                    stack.shift_extra(token, data);
                } else {
                    stack.shift_forked(token, data);
                }
                if data.is_some_and(NodeData::has_error) {
                    stack.raise_barrier();
                }
            }
            Content::Frame(slot) => stack.restore_frame(&self.detached, slot),
            Content::Records { first, last } if is_in_gap => {
                stack.restore_extras(&self.detached, first..last)
            }
            Content::Records { first, last } => {
                stack.restore_as_skipped(&self.detached, first..last, outline(node));
                // These were the children of an ERROR, which has become a hidden node in a new one.
                if node.symbol == HIDDEN_ERROR {
                    stack.tag_trailing(input.grammar, stack.top_slot());
                }
            }
            Content::Branch { .. } => {}
        }
        if node.has_error {
            stack.raise_barrier();
        }
        if is_in_gap {
            stack.chunk_gap(input);
        }
        Ok(())
    }
}

fn outline(node: &ForestNode) -> Frame {
    Frame::outline(node.symbol, node.padding_start, node.start..node.end)
}

fn leaf_data(node: &ForestNode, token: &Token, is_visible: bool) -> Option<NodeData> {
    let data = match (token.source, is_visible) {
        (TokenSource::Unrecognised(character), _) => NodeData::unrecognised(character),
        (_, true) => NodeData::token(token.symbol, token.state),
        (_, false) if node.has_error => NodeData::hidden_leaf(token.symbol),
        (_, false) => return None,
    };
    Some(data.with_error(node.has_error).with_extra(node.is_extra))
}

fn close(node: &ForestNode, base: usize, in_error: bool, stack: &mut Stack, input: &mut Input<'_>) {
    let Content::Branch { production, .. } = node.content else {
        return;
    };
    let grammar = input.grammar;
    if base == stack.frames().len() {
        stack.push_childless(outline(node));
    }
    stack.reduce(
        grammar,
        grammar.reduction(node.symbol, production),
        base,
        Stack::UNKNOWN_STATE,
    );
    if node.symbol == ERROR {
        stack.mark_top_error();
    } else {
        // The children of an ERROR were chunked as they were joined. To make one block of them as well
        // would nest them one deeper each time that recovery absorbs it.
        stack.chunk_if_due(input);
    }
    if node.is_extra && in_error {
        stack.mark_top_extra(grammar);
    } else if node.is_extra {
        stack.demote_top(grammar);
        stack.chunk_gap(input);
    }
}
