//! Reductions on the flat stack, whatever is on it. `cursor` has quicker ways for the usual ones.

use super::{Frame, Stack, change_top_level, has_error};
use crate::ids::{ProvenanceId, StateId, SymbolId};
use crate::language::packed_action::PackedAction;
use crate::language::provenance::Tag;
use crate::language::unit_chains::UnitChain;
use crate::language::{END_OF_INPUT, Grammar, HIDDEN_ERROR};
use crate::lex::{Input, Token};
use crate::tree::record::{NodeData, PendingNode};

impl Stack {
    /// Makes a reduction and returns the new state, unless its children reach down to a boundary. If
    /// the LR loop asks for it, `next` is the lookahead.
    #[inline(never)]
    pub fn reduce_by(
        &mut self,
        input: &mut Input<'_>,
        action: PackedAction,
        next: Option<&Token>,
    ) -> Option<StateId> {
        let base = self.frames.len().saturating_sub(action.child_count());
        if base <= self.boundary() || action.child_count() == 0 {
            return None;
        }
        let grammar = input.grammar;
        let state = grammar.goto(self.frames[base - 1].state, action.symbol());
        self.reduce(grammar, action, base, state);
        if self.is_top_due() && !action.is_unit_reduction() {
            self.chunk_top(input, next);
        }
        Some(state)
    }

    /// Replaces the frames from `base` up, which lie above every boundary, by one frame in `state`. The
    /// action's own number of children is ignored.
    pub fn reduce(&mut self, grammar: &Grammar, action: PackedAction, base: usize, state: StateId) {
        if action.has_labels() {
            self.label_children(grammar, action.production(), base);
        }

        let Frame {
            mut last,
            start,
            end,
            ..
        } = *self.top();
        if start == end && !action.is_visible() {
            self.tag_trailing(grammar, base);
        }
        let (symbol, frame) = (action.symbol(), &self.frames[base]);
        if action.is_visible() {
            let children = &self.nodes[frame.first as usize..last as usize];
            let data = NodeData::branch(symbol, last - frame.first)
                .with_error(base <= self.barrier && has_error(children));
            let start = frame.start;
            self.nodes
                .as_vec()
                .insert(last as usize, PendingNode { start, end, data });
            last += 1;
        }
        self.merge_frames(base, symbol, state, last);
        if action.is_supertype() {
            self.tag_top(
                grammar,
                grammar
                    .provenances
                    .with(ProvenanceId::NONE, Tag::Supertype(symbol)),
            );
        }
    }

    /// Joins the top two frames, which are children of an error node. That is no hidden node, so a search by
    /// position must still find an empty child at its end.
    pub fn join_in_error(&mut self, input: &mut Input<'_>) {
        let is_empty = self.top().start == self.top().end;
        if is_empty {
            self.keep_empty_token();
        }
        let (base, last) = (self.top_slot() - 1, self.top().last);
        self.merge_frames(base, HIDDEN_ERROR, Self::UNKNOWN_STATE, last);
        // An empty child may yet be tagged as trailing, which cannot be done in a block.
        if !is_empty {
            self.chunk_if_due(input);
        }
    }

    #[inline]
    fn merge_frames(&mut self, base: usize, symbol: SymbolId, state: StateId, last: u32) {
        let end = self.top().end;
        let frame = &mut self.frames[base];
        (frame.last, frame.end) = (last, end);
        frame.reduce_to(symbol, state);
        self.frames.truncate(base + 1);
        self.barrier = self.barrier.min(base);
    }

    /// Makes the reductions that end a non-terminal extra. False if one of them needs the GLR engine.
    #[inline(never)]
    pub fn finish_extra(&mut self, input: &mut Input<'_>) -> bool {
        let grammar = input.grammar;
        while grammar.automaton.mode(self.top().state).ends_extra() {
            let action = grammar.action(self.top().state, END_OF_INPUT);
            let base = self.frames.len().saturating_sub(action.child_count());
            if !action.is_reduce() || base <= self.boundary() {
                return false;
            }
            let (state, is_extra) =
                grammar.goto_at_end_of_extra(self.frames[base - 1].state, action.symbol());
            self.reduce(grammar, action, base, state);
            self.chunk_if_due(input);
            if is_extra {
                self.demote_top(grammar);
                self.chunk_gap(input);
            }
        }
        true
    }

    /// Applies the unit reductions of a chain whose first reduction has just been made.
    pub fn take_unit_chain(&mut self, grammar: &Grammar, unit_chain: UnitChain) {
        self.top_mut()
            .reduce_to(unit_chain.symbol(), unit_chain.state());
        if !grammar.provenances.tags(unit_chain.provenance()).is_empty() {
            self.tag_top(grammar, unit_chain.provenance());
        }
    }

    /// Gives the top-level nodes of the top frame the tags of a provenance.
    #[inline(never)]
    pub(super) fn tag_top(&mut self, grammar: &Grammar, tags: ProvenanceId) {
        let Frame { first, last, .. } = *self.top();
        change_top_level(&mut self.nodes[first as usize..last as usize], |data| {
            if !data.is_closed_to_labels() {
                data.provenance = grammar.provenances.with_tags_of(data.provenance, tags);
            }
        });
    }
}
