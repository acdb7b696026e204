//! The usual shifts and reductions, on a stack whose ends are kept in registers.
//!
//! Through `Stack`'s vectors, each action spends as many instructions on lengths and bounds as on its
//! work. A [`StackCursor`] borrows the stack, holds pointers to its ends, and hands anything unusual
//! back to the stack's own methods, which define what an action means. Together with the lexer's
//! unchecked reads, this measured 9% fewer instructions and 5% less time for a parse than the same
//! steps in safe code.
//!
//! Between calls, `top` points to a frame within the stack's [`CursorBounds`], and all frames up to it
//! are initialised, as are the first `length` nodes of the buffer. Only the vectors' lengths are out of
//! date, and [`StackCursor::settle`] sets them. The cursor trusts nothing else about the tables or the
//! frames.

use std::hint::cold_path;

use super::{Frame, Stack};
use crate::fast_path::FastPath;
use crate::ids::{StateId, SymbolId};
use crate::language::packed_action::PackedAction;
use crate::language::unit_chains::UnitChain;
use crate::language::{Grammar, Label};
use crate::lex::Token;
use crate::tree::record::{NodeData, PendingNode};

/// Returns early, by a branch of its own. Joined by `||`, such tests are all worked out before one branch.
macro_rules! unless {
    ($is_usual:expr, $otherwise:expr) => {
        if !$is_usual {
            cold_path();
            return $otherwise;
        }
    };
}

pub(in crate::parse) struct StackCursor<'s> {
    stack: &'s mut Stack,
    top: *mut Frame,
    length: usize,
}

/// The addresses of the frame at the barrier, and of the last frame that there is room for. They are
/// kept in the `Stack`, where they take no register.
#[derive(Default)]
pub(super) struct CursorBounds {
    barrier: usize,
    last_slot: usize,
}

impl<'s> StackCursor<'s> {
    #[inline(always)]
    pub fn new(stack: &'s mut Stack) -> Self {
        let (top, length) = Self::take_up(stack);
        Self { stack, top, length }
    }

    #[inline(always)]
    fn take_up(stack: &mut Stack) -> (*mut Frame, usize) {
        let Stack {
            frames,
            nodes,
            barrier,
            bounds,
            ..
        } = stack;
        assert!(*barrier < frames.len());
        let bottom = frames.as_mut_ptr();
        bounds.barrier = bottom.wrapping_add(*barrier).addr();
        bounds.last_slot = bottom.wrapping_add(frames.capacity() - 1).addr();
        (bottom.wrapping_add(frames.len() - 1), nodes.len())
    }

    /// Where a node is, or would be.
    #[inline(always)]
    fn record(&mut self, index: usize) -> *mut PendingNode {
        self.stack.nodes.as_vec().as_mut_ptr().wrapping_add(index)
    }

    #[inline(always)]
    fn settle(&mut self) {
        let Stack { frames, nodes, .. } = self.stack;
        // SAFETY: see the module's comment.
        unsafe {
            frames.set_len(self.top.offset_from_unsigned(frames.as_ptr()) + 1);
            nodes.as_vec().set_len(self.length);
        }
    }

    /// Does some work on the stack itself.
    #[inline(always)]
    pub fn with_stack<T>(&mut self, work: impl FnOnce(&mut Stack) -> T) -> T {
        self.settle();
        let result = work(self.stack);
        (self.top, self.length) = Self::take_up(self.stack);
        result
    }

    /// Brings the lengths of the stack's vectors up to date, and ends the borrow. A cursor that is only
    /// dropped leaves the lengths from its last [`Self::with_stack`]: a stack that is safe to clear,
    /// but not to go on with.
    #[inline(always)]
    pub fn release(mut self) {
        self.settle();
    }

    #[inline(always)]
    pub fn next_stop(&self) -> u32 {
        self.stack.next_stop
    }

    /// Notes that the token on top was shifted during a fork.
    #[inline(always)]
    pub fn mark_forked(&mut self) {
        self.top_mut().flags = Frame::FORKED;
    }

    #[inline(always)]
    fn top_mut(&mut self) -> &mut Frame {
        // SAFETY: see the module's comment.
        unsafe { &mut *self.top }
    }

    /// As [`Stack::shift`].
    #[inline(always)]
    pub fn shift(&mut self, token: &Token, state: StateId, has_node: bool) {
        let data = NodeData::token(token.symbol, token.state);
        let slowly = |stack: &mut Stack| stack.shift(token, state, data, has_node);
        unless!(FastPath::StackCursor.is_on(), self.with_stack(slowly));
        unless!(self.top_mut().start != token.start, self.with_stack(slowly));
        unless!(
            self.top.addr() < self.stack.bounds.last_slot,
            self.with_stack(slowly)
        );
        unless!(
            self.length < self.stack.nodes.as_vec().capacity(),
            self.with_stack(slowly)
        );
        let (start, end, first) = (token.start, token.end, self.length);
        // Cheaper than a branch on whether there is a node, which is hard to predict.
        self.length += usize::from(has_node);
        self.top = self.top.wrapping_add(1);
        let frame = (self.stack).frame_for(token, state, first as u32..self.length as u32);
        // SAFETY: both buffers had room for one more.
        unsafe {
            self.record(first).write(PendingNode { start, end, data });
            self.top.write(frame);
        }
    }

    /// Makes a reduction and the unit reductions after it, which `unit_chain` finds from the state
    /// below. If the reduction is not a usual one, the error is the action that [`Stack::reduce_by`]
    /// must still make.
    #[inline(always)]
    pub fn reduce(
        &mut self,
        grammar: &Grammar,
        action: PackedAction,
        unit_chain: impl FnOnce(StateId) -> UnitChain,
    ) -> Result<UnitChain, PackedAction> {
        unless!(FastPath::StackCursor.is_on(), Err(action));
        let reach = action.child_count() * size_of::<Frame>();
        unless!(
            reach.wrapping_sub(1) < self.top.addr() - self.stack.bounds.barrier,
            Err(action)
        );
        // SAFETY: that frame lies at or above the barrier, and below the top.
        let unit_chain = unit_chain(unsafe { (*self.top.byte_sub(reach)).state });
        if action.has_labels() {
            for label in grammar.labels(action.production()) {
                self.label(grammar, label, action.child_count());
            }
        }
        let rest = Err(action.without_labels());
        // SAFETY: as above. Labelling leaves the number of frames as it was.
        let first_child = unsafe { self.top.byte_sub(reach).add(1) };
        // SAFETY: the first child is one of the frames.
        let Frame {
            first,
            start,
            limit,
            ..
        } = unsafe { *first_child };
        let (top, length) = (
            *self.top_mut(),
            self.length + usize::from(action.is_visible()),
        );
        unless!(top.last == self.length as u32, rest);
        unless!(self.length < self.stack.nodes.as_vec().capacity(), rest);
        unless!(length as u32 + self.stack.nodes.link_weight() < limit, rest);
        let end = top.end;
        if top.start == end {
            cold_path();
            unless!(
                action.is_visible() || !self.ends_with_empty_node(start, end),
                rest
            );
        }

        let mut data = NodeData::branch(action.symbol(), top.last.wrapping_sub(first));
        data.provenance = unit_chain.provenance();
        // SAFETY: the node buffer has room for one more.
        unsafe {
            self.record(self.length)
                .write(PendingNode { start, end, data })
        };
        (self.top, self.length) = (first_child, length);
        let frame = self.top_mut();
        (frame.last, frame.end) = (length as u32, end);
        frame.reduce_by_way_of(action.symbol(), unit_chain.symbol(), unit_chain.state());

        if unit_chain.has_tags() {
            let tags = unit_chain.provenance();
            match self.only_node(first, length as u32) {
                Some(data) => {
                    data.provenance = grammar.provenances.with_tags_of(data.provenance, tags)
                }
                None => self.with_stack(|stack| stack.tag_top(grammar, tags)),
            }
        }
        Ok(unit_chain)
    }

    /// Whether a hidden node with these bounds would end with a node for [`Stack::tag_trailing`] to
    /// tag.
    #[inline(always)]
    fn ends_with_empty_node(&mut self, start: u32, end: u32) -> bool {
        let last = self.length.checked_sub(1).filter(|_| start < end);
        // SAFETY: the nodes below `length` are initialised.
        last.is_some_and(|last| unsafe { (*self.record(last)).start } == end)
    }

    /// Labels one of the top `count` frames, all of which lie above the barrier.
    #[inline(always)]
    fn label(&mut self, grammar: &Grammar, label: &Label, count: usize) {
        let Some(depth) = count.checked_sub(usize::from(label.position) + 1) else {
            return;
        };
        // SAFETY: it is one of those frames.
        let Frame {
            first,
            last,
            symbol,
            ..
        } = unsafe { *self.top.sub(depth) };
        match self.only_node(first, last) {
            Some(data) if label.alias == SymbolId::NONE => data.set_open_field(label.field),
            Some(data) if grammar.kind(symbol).visible => {
                data.kind = label.alias;
                data.set_open_field(label.field);
            }
            _ => {
                cold_path();
                self.with_stack(|stack| {
                    stack.label_child(grammar, stack.top_slot() - depth, *label)
                });
            }
        }
    }

    /// The one top-level node of a range of the buffer, if there is just one, and it is no extra and
    /// has no field.
    #[inline(always)]
    fn only_node(&mut self, first: u32, last: u32) -> Option<&mut NodeData> {
        let index = (last as usize).wrapping_sub(1);
        unless!(index < self.length, None);
        // SAFETY: the nodes below `length` are initialised.
        let data = unsafe { &mut (*self.record(index)).data };
        unless!(data.is_open(), None);
        unless!(data.size() + first as usize == index, None);
        Some(data)
    }
}
