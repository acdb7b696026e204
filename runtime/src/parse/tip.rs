//! The usual shifts and reductions, on a stack whose ends are kept in registers.
//!
//! Through `Stack`'s vectors, each action spends as many instructions on lengths and bounds as on its
//! work. A [`Tip`] borrows the stack, holds pointers to its ends, and hands anything unusual back to
//! the stack's own methods, which define what an action means. Together with the lexer's unchecked
//! reads, this measured 9% fewer instructions and 5% less time for a parse than the same steps in safe code.
//!
//! Between calls, `top` points to a frame within the stack's [`Fence`], and all frames up to it are
//! initialised, as are the first `length` records of the log. Only the vectors' lengths are out of
//! date, and [`Tip::settle`] sets them. What it needs of tables and frames, it checks.

use std::hint::cold_path;

use treewright_tables::StateId;

use super::stack::{Frame, Stack};
use crate::language::landings::Landing;
use crate::language::steps::Step;
use crate::language::{Grammar, Label};
use crate::lex::Token;
use crate::tree::record::{Draft, Facts};

/// Returns early, by a branch of its own. Joined by `||`, such tests are all worked out before one branch.
macro_rules! unless {
    ($is_usual:expr, $otherwise:expr) => {
        if !$is_usual {
            cold_path();
            return $otherwise;
        }
    };
}

pub(super) struct Tip<'s> {
    stack: &'s mut Stack,
    top: *mut Frame,
    length: usize,
}

/// The addresses of the watched frame, and of the last that there is room for. They are kept in the
/// stack, where they take no register.
#[derive(Default)]
pub(super) struct Fence {
    watch: usize,
    last_slot: usize,
}

impl<'s> Tip<'s> {
    #[inline(always)]
    pub fn new(stack: &'s mut Stack) -> Self {
        let (top, length) = Self::take_up(stack);
        Self { stack, top, length }
    }

    #[inline(always)]
    fn take_up(stack: &mut Stack) -> (*mut Frame, usize) {
        let Stack {
            frames,
            log,
            watch,
            fence,
            ..
        } = stack;
        assert!(*watch < frames.len());
        let bottom = frames.as_mut_ptr();
        fence.watch = bottom.wrapping_add(*watch).addr();
        fence.last_slot = bottom.wrapping_add(frames.capacity() - 1).addr();
        (bottom.wrapping_add(frames.len() - 1), log.len())
    }

    /// Where a record is, or would be.
    #[inline(always)]
    fn record(&mut self, index: usize) -> *mut Draft {
        self.stack.log.as_mut_ptr().wrapping_add(index)
    }

    #[inline(always)]
    fn settle(&mut self) {
        let Stack { frames, log, .. } = self.stack;
        // SAFETY: see the module's opening.
        unsafe {
            frames.set_len(self.top.offset_from_unsigned(frames.as_ptr()) + 1);
            log.set_len(self.length);
        }
    }

    /// Does some work on the stack itself.
    #[inline(always)]
    pub fn lend<T>(&mut self, work: impl FnOnce(&mut Stack) -> T) -> T {
        self.settle();
        let result = work(self.stack);
        (self.top, self.length) = Self::take_up(self.stack);
        result
    }

    /// Gives the stack back. Without this, it is left as it was after the last [`Self::lend`] in
    /// length, but not in content.
    #[inline(always)]
    pub fn release(mut self) {
        self.settle();
    }

    #[inline(always)]
    pub fn next_stop(&self) -> u32 {
        self.stack.next_stop
    }

    #[inline(always)]
    pub fn top_mut(&mut self) -> &mut Frame {
        // SAFETY: see the module's opening.
        unsafe { &mut *self.top }
    }

    /// As [`Stack::shift`].
    #[inline(always)]
    pub fn shift(&mut self, token: &Token, state: StateId, has_record: bool) {
        let facts = Facts::token(token.symbol, token.state);
        let slowly = |stack: &mut Stack| stack.shift(token, state, facts, has_record);
        unless!(self.top_mut().start != token.start, self.lend(slowly));
        unless!(
            self.top.addr() < self.stack.fence.last_slot,
            self.lend(slowly)
        );
        unless!(self.length < self.stack.log.capacity(), self.lend(slowly));
        let (start, end, first) = (token.start, token.end, self.length);
        // Cheaper than a branch on whether there is a record, which is hard to predict.
        self.length += usize::from(has_record);
        self.top = self.top.wrapping_add(1);
        let frame = (self.stack).frame_for(token, state, first as u32..self.length as u32);
        // SAFETY: both buffers had room for one more.
        unsafe {
            self.record(first).write(Draft { start, end, facts });
            self.top.write(frame);
        }
    }

    /// Makes the reduction that `step` stands for, and all the renamings that `landing` finds to follow
    /// from the state below it. If it is not a usual one, the error is what remains to be done.
    #[inline(always)]
    pub fn reduce(
        &mut self,
        grammar: &Grammar,
        step: Step,
        landing: impl FnOnce(StateId) -> Landing,
    ) -> Result<Landing, Step> {
        let reach = step.child_count() * size_of::<Frame>();
        unless!(
            reach.wrapping_sub(1) < self.top.addr() - self.stack.fence.watch,
            Err(step)
        );
        // SAFETY: it lies from the watched frame on, and below the top.
        let landing = landing(unsafe { (*self.top.byte_sub(reach)).state });
        if step.has_labels() {
            for label in grammar.labels(step.production()) {
                self.label(grammar, label, step.child_count());
            }
        }
        let rest = Err(step.without_labels());
        // SAFETY: as above. Labelling leaves the number of frames as it was.
        let first_child = unsafe { self.top.byte_sub(reach).add(1) };
        // SAFETY: it is one of the frames.
        let Frame {
            first,
            start,
            limit,
            ..
        } = unsafe { *first_child };
        let (top, length) = (
            *self.top_mut(),
            self.length + usize::from(step.is_visible()),
        );
        unless!(top.last == self.length as u32, rest);
        unless!(self.length < self.stack.log.capacity(), rest);
        unless!(length as u32 + self.stack.link_weight < limit, rest);
        let end = top.end;
        if top.start == end {
            cold_path();
            unless!(
                step.is_visible() || !self.ends_with_empty_node(start, end),
                rest
            );
        }

        let mut facts = Facts::branch(step.target(), top.last.wrapping_sub(first));
        facts.origin = landing.origin();
        // SAFETY: the log has room for one more.
        unsafe { self.record(self.length).write(Draft { start, end, facts }) };
        (self.top, self.length) = (first_child, length);
        let frame = self.top_mut();
        (frame.last, frame.end) = (length as u32, end);
        frame.rename_by_way_of(step.target(), landing.symbol(), landing.state());

        if landing.has_tags() {
            let tags = landing.origin();
            match self.only_node(first, length as u32) {
                Some(facts) => facts.origin = grammar.origins.with_tags_of(facts.origin, tags),
                None => self.lend(|stack| stack.tag_top(grammar, tags)),
            }
        }
        Ok(landing)
    }

    /// Whether a hidden node with these bounds would have any for [`Stack::tag_trailing`] to tag.
    #[inline(always)]
    fn ends_with_empty_node(&mut self, start: u32, end: u32) -> bool {
        let last = self.length.checked_sub(1).filter(|_| start < end);
        // SAFETY: the records below `length` are initialised.
        last.is_some_and(|last| unsafe { (*self.record(last)).start } == end)
    }

    /// Labels one of the top `count` frames, all of which lie above the watched one.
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
            Some(facts) if label.alias == 0 => facts.set_open_field(label.field),
            Some(facts) if grammar.kind(symbol).visible => {
                facts.kind = label.alias;
                facts.set_open_field(label.field);
            }
            _ => {
                cold_path();
                self.lend(|stack| stack.label_child(grammar, stack.top_slot() - depth, *label));
            }
        }
    }

    /// The record that a range of the log has at its top level, if it has just one, and that is no
    /// extra and has no field.
    #[inline(always)]
    fn only_node(&mut self, first: u32, last: u32) -> Option<&mut Facts> {
        let index = (last as usize).wrapping_sub(1);
        unless!(index < self.length, None);
        // SAFETY: the records below `length` are initialised.
        let facts = unsafe { &mut (*self.record(index)).facts };
        unless!(facts.is_open(), None);
        unless!(facts.size() + first as usize == index, None);
        Some(facts)
    }
}
