//! Reductions on the flat stack, whatever is on it. `tip` has quicker ways for the usual ones.

use treewright_tables::StateId;

use super::stack::{Frame, Stack, change_top_level, has_error};
use crate::language::Grammar;
use crate::language::landings::Landing;
use crate::language::origins::{OriginId, Tag};
use crate::language::steps::Step;
use crate::lex::{Lexer, Token};
use crate::tree::record::{Draft, Facts};

impl Stack {
    /// Makes the reduction that `step` stands for, unless it reaches a floor. Returns the new state.
    /// If the deterministic loop made it, `next` is its lookahead.
    #[inline(never)]
    pub(super) fn reduce_by(
        &mut self,
        lexer: &mut Lexer<'_>,
        step: Step,
        next: Option<&Token>,
    ) -> Option<StateId> {
        let base = self.frames.len().saturating_sub(step.child_count());
        if base <= self.floor() || step.child_count() == 0 {
            return None;
        }
        let grammar = lexer.grammar;
        let state = grammar.goto(self.frames[base - 1].state, step.target());
        self.reduce(grammar, step, base, state);
        if self.is_top_due() && !step.is_renaming() {
            self.pack_top(lexer, next);
        }
        Some(state)
    }

    /// Replaces the frames from `base` up, which is above the floor, by one in `state`. The step's own
    /// number of children does not count.
    pub fn reduce(&mut self, grammar: &Grammar, step: Step, base: usize, state: StateId) {
        if step.has_labels() {
            self.label_children(grammar, step.production(), base);
        }

        let Frame {
            mut last,
            start,
            end,
            ..
        } = *self.top();
        if start == end && !step.is_visible() {
            self.tag_trailing(grammar, base);
        }
        let (symbol, frame) = (step.target(), &mut self.frames[base]);
        if step.is_visible() {
            let children = &self.log[frame.first as usize..last as usize];
            let facts = Facts::branch(symbol, last - frame.first)
                .with_error(base <= self.watch && has_error(children));
            let start = frame.start;
            self.log.insert(last as usize, Draft { start, end, facts });
            last += 1;
        }
        self.watch = self.watch.min(base);
        (frame.last, frame.end) = (last, end);
        frame.rename(symbol, state);
        self.frames.truncate(base + 1);
        if step.is_supertype() {
            self.tag_top(grammar, grammar.origins.with(0, Tag::Supertype(symbol)));
        }
    }

    /// Takes the renamings that `landing` has after the reduction that has just been made.
    pub(super) fn land(&mut self, grammar: &Grammar, landing: Landing) {
        self.top_mut().rename(landing.symbol(), landing.state());
        if !grammar.origins.tags(landing.origin()).is_empty() {
            self.tag_top(grammar, landing.origin());
        }
    }

    /// Gives the nodes of the top frame the tags of an origin.
    #[inline(never)]
    pub(super) fn tag_top(&mut self, grammar: &Grammar, tags: OriginId) {
        let Frame { first, last, .. } = *self.top();
        change_top_level(&mut self.log[first as usize..last as usize], |facts| {
            if !facts.is_detached() {
                facts.origin = grammar.origins.with_tags_of(facts.origin, tags);
            }
        });
    }
}
