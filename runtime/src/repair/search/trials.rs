//! Tries edits at a checkpoint, and enters those in the race that survive one token of the text.

use std::ops::Range;

use super::super::lexicon::{self, Role};
use super::super::script::{EditKind, TokenEdit, is_valid_empty_token};
use super::Plan;
use super::history::Checkpoint;
use super::race::{Race, Standings};
use super::runner::{Last, Runner, Thread};
use crate::ids::SymbolId;
use crate::language::END_OF_INPUT;
use crate::lex::{EmptyTokens, Token, TokenSource};

/// For an insertion that makes a longer token of what follows, as the start of a comment does.
const COST_OF_SWALLOWING: u32 = 8;
/// How many derivations are followed through a run of edits.
const MOST_THREADS: usize = 8;

/// Some edits at one checkpoint.
struct Sketch {
    checkpoint: usize,
    edits: Range<usize>,
    cost: u32,
}

/// The sketches of one search, and the buffers for trying them.
#[derive(Default)]
pub(super) struct Sketches {
    sketches: Vec<Sketch>,
    edits: Vec<TokenEdit>,
    /// What the edits that are being tried have led to.
    pub threads: Vec<Thread>,
    next: Vec<Thread>,
}

impl Sketches {
    pub fn clear(&mut self) {
        self.sketches.clear();
        self.edits.clear();
    }
}

/// In its methods, `at` is an index into the history.
pub(super) struct Trials<'t, 'r, 'a> {
    pub runner: &'t mut Runner<'r, 'a>,
    pub history: &'t [Checkpoint],
    pub race: &'t mut Race,
    pub sketches: &'t mut Sketches,
}

impl<'a> Trials<'_, '_, 'a> {
    /// Whether an edit at a checkpoint would mean the same to the script, and in the text.
    pub fn is_editable(&self, at: usize) -> bool {
        let checkpoint = &self.history[at];
        let Checkpoint { thread, token, .. } = checkpoint;
        // A token without text, such as an automatic semicolon, may be there only because of the
        // token after it, unless a line ends between them.
        let may_follow_empty_token = || {
            self.is_late(at) && (token.symbol == END_OF_INPUT || self.has_line_break_before(token))
        };
        (thread.last != Last::Empty || may_follow_empty_token())
            && !checkpoint.is_in_extra
            && self.runner.script.next_forced(thread.position) > token.end
            && !self.runner.stacks.is_spent()
    }

    pub fn is_late(&self, at: usize) -> bool {
        !is_valid_empty_token(&self.history[at].token, self.runner.grammar)
    }

    /// Whether an edit of the next token with text would also take away a token without text that a
    /// line break stands for, such as the end of a statement.
    pub fn is_before_line_end(&self, at: usize, next: &Token) -> bool {
        !self.is_late(at) && self.has_line_break_before(next)
    }

    pub fn has_line_break_before(&self, token: &Token) -> bool {
        let padding = token.start - token.padding_start;
        padding > 0
            && self
                .runner
                .lexer
                .input
                .reader
                .source()
                .point(token.start)
                .column
                < padding
    }

    pub fn role(&self, symbol: SymbolId) -> Role {
        lexicon::role(self.runner.grammar, symbol)
    }

    pub fn tokens_of(&self, thread: &Thread) -> &'a [SymbolId] {
        &lexicon::state_facts(self.runner.grammar, self.runner.state(thread)).tokens
    }

    /// An edit that deletes a thread's next token that has text.
    pub fn deletion(&mut self, thread: &Thread) -> Option<TokenEdit> {
        let token = self.runner.lex_with(thread, EmptyTokens::Refused);
        let after = token.before;
        (token.symbol != END_OF_INPUT && token.end > token.padding_start).then_some(TokenEdit {
            kind: EditKind::Delete,
            is_late: false,
            token: Token { after, ..token },
        })
    }

    /// An edit that inserts `symbol` at `offset`, and leaves the scanner as it is.
    pub fn insertion(&self, thread: &Thread, symbol: SymbolId, offset: u32) -> TokenEdit {
        let token = Token {
            symbol,
            state: self.runner.state(thread),
            source: TokenSource::Lexer,
            padding_start: thread.position,
            start: offset,
            end: offset,
            before: thread.scanner,
            after: thread.scanner,
        };
        TokenEdit {
            kind: EditKind::Insert,
            is_late: false,
            token,
        }
    }

    pub fn attempt(&mut self, at: usize, edits: &[TokenEdit], cost: u32) {
        if self.apply(at, edits) {
            self.enter(at, edits, cost);
        }
    }

    /// Sets `sketches.threads` to what some edits make of a checkpoint. Returns whether there are any.
    pub fn apply(&mut self, at: usize, edits: &[TokenEdit]) -> bool {
        self.sketches.threads.clear();
        self.sketches.threads.push(self.history[at].thread);
        edits.iter().all(|edit| self.apply_next(edit))
    }

    pub fn apply_next(&mut self, edit: &TokenEdit) -> bool {
        let Sketches { threads, next, .. } = self.sketches;
        for thread in threads.drain(..).take(MOST_THREADS) {
            self.runner.apply(thread, edit, next);
        }
        std::mem::swap(threads, next);
        !threads.is_empty()
    }

    /// Enters `sketches.threads`, which `edits` have made, if they can take the next token.
    pub fn enter(&mut self, at: usize, edits: &[TokenEdit], cost: u32) {
        let Sketches { threads, next, .. } = self.sketches;
        for thread in threads.drain(..) {
            self.runner.advance(thread, next);
        }
        std::mem::swap(threads, next);
        if threads.is_empty() {
            return;
        }
        let Checkpoint { token, depth, .. } = &self.history[at];
        let only_inserts = edits.iter().all(|edit| edit.kind == EditKind::Insert);
        let is_quote = |edit: &TokenEdit| {
            let Token {
                symbol,
                before,
                after,
                ..
            } = edit.token;
            before != after || lexicon::role(self.runner.grammar, symbol) == Role::Quote
        };
        let has_requoted = edits.iter().any(is_quote);
        for thread in threads {
            thread.has_requoted = has_requoted;
            let has_swallowed = token.end > token.start && thread.position > token.end;
            if only_inserts && has_swallowed && !thread.has_accepted() {
                thread.score += COST_OF_SWALLOWING;
            }
            // Other things being equal, the fault is where it shows.
            thread.score += cost + u32::from(depth.is_some());
        }

        let is_late = self.is_late(at);
        let sketches = &mut *self.sketches;
        let first = sketches.edits.len();
        self.runner.stacks.steps += edits.len() as u64;
        sketches.edits.extend_from_slice(edits);
        sketches.edits[first].is_late = is_late;
        self.race
            .enter(sketches.sketches.len() as u32, &sketches.threads);
        sketches.sketches.push(Sketch {
            checkpoint: at,
            edits: first..sketches.edits.len(),
            cost,
        });
    }

    /// Enters the winners of the last race in the next.
    pub fn enter_again(&mut self, standings: &Standings) {
        for &(plan, _) in &standings.plans {
            let sketch = &self.sketches.sketches[plan as usize];
            let (at, cost) = (sketch.checkpoint, sketch.cost);
            let edits = self.sketches.edits[sketch.edits.clone()].to_vec();
            self.attempt(at, &edits, cost);
        }
    }

    pub fn deletes(&self, plan: u32) -> bool {
        let edits = &self.sketches.edits[self.sketches.sketches[plan as usize].edits.clone()];
        edits.iter().any(|edit| edit.kind == EditKind::Delete)
    }

    pub fn plans(&self, standings: &Standings) -> Vec<Plan> {
        let best = standings.plans.first().map_or(0, |&(_, score)| score);
        let plan = |&(plan, score): &(u32, u32)| {
            let sketch = &self.sketches.sketches[plan as usize];
            Plan {
                forced_start: self.history[sketch.checkpoint].thread.last_start,
                edits: self.sketches.edits[sketch.edits.clone()].to_vec(),
                handicap: score - best,
            }
        };
        standings.plans.iter().map(plan).collect()
    }
}
