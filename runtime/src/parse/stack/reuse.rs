//! Reuses a block of an old tree in a new parse.
//!
//! A block that can be reused is a recording of the LR loop. It starts as the loop is about to shift
//! some token in some state, and ends with one more frame on the stack (or more elements in the list on
//! top), some extras above that, and the next token lexed. Whatever forks and errors came between, none
//! of them reached below where it started. So if a reparse is about to shift the same token in the same
//! state, and the text is unchanged as far as the recording looked, it would do exactly the same, and
//! may jump to the end. That is why a reparse always equals a fresh parse, on broken text too.
//!
//! A run of a list's elements may also be reused in another state of the same list, as when an opening bracket
//! has been typed above it. Usually a run reads only those cells of its state that begin an element, and every state of
//! that list has those. Then it is enough that the two states agree wherever both have a cell. A run *relies on
//! its state* if it did more there: if it lexed, demoted a keyword, or had a fork or an error reach that far down.
//!
//! Error recovery also weighs going back below where the block started. What it saw there is kept as the
//! block's surroundings, which must be the same too. Going further back only costs more, so for a place that
//! was too costly it is enough that the place is still at least as far away.

use std::sync::Arc;

use super::chunk::LINK_WEIGHT;
use super::{Frame, LinkedBlock, Stack, has_error};
use crate::language::Grammar;
use crate::lex::{Dependencies, Input, MAX_LENGTH, ScanState, ScanStates, Token, TokenSource};
use crate::position::Position;
use crate::tree::block::Block;
use crate::tree::record::{NodeData, PendingNode};
use crate::tree::reuse_info::{ReuseEntry, ReuseInfo, Surroundings};

/// How many nodes recovery may give up in order to resume. So that many states below a block can affect
/// it.
pub(in crate::parse) const RECOVERY_DEPTH: u32 = 16;

/// Where a recording began.
#[derive(Clone, Copy)]
pub(super) struct RecordingStart {
    pub slot: usize,
    /// The end of the token before it, if that is known.
    pub padding_start: Option<u32>,
}

impl Stack {
    /// The surroundings of a block that starts at `start` in `slot`. The states below a boundary are
    /// unknown.
    fn surroundings(
        &self,
        needed: Dependencies,
        slot: usize,
        start: u32,
        input: &mut Input<'_>,
    ) -> Option<Surroundings> {
        if needed.reads_stack && self.boundary() > 0 {
            return None;
        }
        let below = &self.frames[slot.saturating_sub(RECOVERY_DEPTH as usize + 1)..slot];
        Some(Surroundings {
            column: needed.column.then(|| input.reader.column_at(start)),
            states: needed
                .reads_stack
                .then(|| below.iter().map(|frame| frame.state).collect()),
            distance: start.checked_sub(needed.too_far),
            padding: start.checked_sub(needed.recovery_start).map(|bytes| {
                let row = |byte| input.reader.source().point(byte).row;
                (bytes, row(start).wrapping_sub(row(needed.recovery_start)))
            }),
        })
    }

    /// Notes that the parser does more at `position` than to take a cell of the top state. If that is a list's
    /// state, the slot above the list is recorded, by which [`Self::restrict`] knows that a run relies on its state.
    #[inline]
    pub fn rely_on_state(&self, input: &mut Input<'_>, position: u32) {
        if self.top().flags & Frame::LIST != 0 {
            let needed = Dependencies {
                slot: self.frames.len() as u32,
                ..Dependencies::NOTHING
            };
            input.dependencies.add(position, needed);
        }
    }

    /// The recording that ends with the stack as it is now, and `next` as the lookahead.
    pub(super) fn recording(
        &self,
        entry: ReuseEntry,
        first_state: ScanState,
        next: &Token,
        states: &ScanStates,
    ) -> Option<ReuseInfo> {
        let Frame { last, end, .. } = *self.top();
        let tail = &self.nodes[last as usize..];
        // Whether an empty token is refused depends on the empty tokens before it.
        let may_be_refused = next.is_empty() && next.source != TokenSource::Scanner;
        if may_be_refused
            || tail
                .iter()
                .any(|pending| pending.data.link_number().is_some())
        {
            return None;
        }
        let tail = tail
            .iter()
            .map(|pending| move_node(*pending, end.wrapping_neg()))
            .collect();
        let states = [first_state, next.before, next.after].map(|state| states.get(state));
        Some(ReuseInfo::new(
            entry,
            states,
            tail,
            next.moved(end.wrapping_neg()),
        ))
    }

    /// Completes a recording that was built in some slot from `start` on. Gives `None` if it depended on
    /// the stack below that, or if recovery considered going back further than to the token before.
    pub(super) fn restrict(
        &self,
        mut reuse_info: ReuseInfo,
        mut needed: Dependencies,
        RecordingStart {
            slot,
            padding_start,
        }: RecordingStart,
        start: u32,
        input: &mut Input<'_>,
    ) -> Option<ReuseInfo> {
        // The place that was too far may be the start of the padding.
        if needed.too_far <= start {
            needed.recovery_start = needed.recovery_start.min(padding_start?);
        }
        // Below an empty frame, recovery would find a second place at the same offset.
        let is_at_padding = padding_start == Some(needed.recovery_start)
            && self.frames[slot - 1].padding_start < needed.recovery_start;
        if (needed.slot as usize) < slot || (needed.recovery_start <= start && !is_at_padding) {
            return None;
        }
        reuse_info.relies_on_state = needed.slot as usize == slot || needed.reads_stack;
        if needed.column || needed.reads_stack || needed.recovery_start <= start {
            reuse_info.surroundings =
                Some(Box::new(self.surroundings(needed, slot, start, input)?));
        }
        Some(reuse_info)
    }

    /// Whether the recording applies to a parser that is about to shift `token`.
    pub fn fits(&mut self, reuse_info: &ReuseInfo, token: &Token, input: &mut Input<'_>) -> bool {
        let entry = reuse_info.entry;
        // The recording would depend on the empty tokens before it, as in `recording`.
        let starts_empty = token.start == token.end && token.source != TokenSource::Scanner;
        !starts_empty
            && (entry.first_symbol, entry.first_length) == (token.symbol, token.end - token.start)
            && reuse_info.states()[0] == input.states.get(token.after)
            && !(entry.extends_list && self.top_slot() == self.boundary())
            && (entry.state == self.top().state
                || (!reuse_info.relies_on_state && self.is_in_same_list(entry, input.grammar)))
            && reuse_info.surroundings.as_deref().is_none_or(|recorded| {
                let needed = reuse_info.needed(token.start);
                // Recovery that went back to an ERROR would take it in.
                let is_after_error = || has_error(&self.nodes[self.top().last as usize..]);
                self.top().padding_start <= needed.too_far
                    && (recorded.padding.is_none()
                        || (needed.recovery_start == token.padding_start && !is_after_error()))
                    && self
                        .surroundings(needed, self.frames.len(), token.start, input)
                        .as_ref()
                        == Some(recorded)
            })
    }

    /// Whether the top frame is the list that a run extends, in a state that parses its elements alike.
    #[cold]
    fn is_in_same_list(&mut self, entry: ReuseEntry, grammar: &Grammar) -> bool {
        let [.., below, top] = &self.frames[..] else {
            return false;
        };
        let states = [entry.state, top.state];
        let agree = || grammar.automaton.agree(states);
        entry.extends_list
            && grammar.automaton.next_state(below.state, entry.symbol) == top.state
            && *self.agreements.entry(states).or_insert_with(agree)
    }

    /// Plays back a block that [fits](Self::fits), in place of shifting `token`. Returns the next
    /// token, or `None` if the block would end past the longest text.
    pub fn reuse(
        &mut self,
        input: &mut Input<'_>,
        block: &Arc<Block>,
        token: &Token,
    ) -> Option<Token> {
        let reuse_info = block.reuse_info.as_ref()?;
        let lookahead_end = token
            .start
            .checked_add(block.lookahead_length)
            .filter(|&lookahead_end| lookahead_end < MAX_LENGTH)?;
        let grammar = input.grammar;
        let ReuseEntry {
            symbol,
            extends_list,
            state,
            ..
        } = reuse_info.entry;
        if !extends_list {
            self.shift(
                token,
                grammar.goto(state, symbol),
                NodeData::default(),
                false,
            );
        } else if grammar.is_list(self.top().symbol) {
            self.cut_list(input, token);
        }

        let is_list = grammar.is_list(symbol);
        let needed = Dependencies {
            lookahead_end: lookahead_end - super::blocks::CHARACTER_MARGIN,
            slot: match reuse_info.relies_on_state {
                true => self.top_slot() as u32 + u32::from(extends_list),
                false => u32::MAX,
            },
            ..reuse_info.needed(token.start)
        };
        let linked = LinkedBlock {
            block: block.clone(),
            needed,
            list: is_list.then(|| self.top_slot()),
        };
        let link = self
            .nodes
            .link(self.nodes.len()..self.nodes.len(), linked, token.start);
        if grammar.kind(symbol).visible {
            self.nodes.as_vec().push(PendingNode {
                data: NodeData::branch(symbol, 1).with_error(block.has_error),
                ..link
            });
        }
        let last = self.nodes.len() as u32;
        let limit = if is_list {
            0
        } else {
            last + self.nodes.link_weight() + self.chunker.block_weight - LINK_WEIGHT
        };
        let top = self.top_mut();
        (top.symbol, top.last, top.end, top.limit) = (symbol, last, link.end, limit);
        top.flags = (top.flags & !Frame::OPEN_RUN) | (u16::from(is_list) * Frame::LIST);

        self.nodes.as_vec().extend(
            reuse_info
                .tail
                .iter()
                .map(|&pending| move_node(pending, link.end)),
        );
        if block.has_error || has_error(&reuse_info.tail) {
            self.raise_barrier();
        }
        let [_, before, after] = reuse_info.states();
        let mut next = reuse_info.next.moved(link.end);
        next.before = input.states.add(before);
        next.after = if after == before {
            next.before
        } else {
            input.states.add(after)
        };
        let point = input.reader.source().point(token.start).plus(block.extent);
        input.reader.skip_to(
            Position {
                byte: link.end,
                point,
            },
            next.end,
        );
        // The dependencies of that token are not known apart from the block's, so it gets all of those.
        input.dependencies.add(
            next.start,
            Dependencies {
                slot: u32::MAX,
                reads_stack: false,
                recovery_start: u32::MAX,
                too_far: u32::MAX,
                ..needed
            },
        );
        Some(next)
    }
}

fn move_node(pending: PendingNode, by: u32) -> PendingNode {
    PendingNode {
        start: pending.start.wrapping_add(by),
        end: pending.end.wrapping_add(by),
        ..pending
    }
}
