//! Makes the edits that are worth a try, and enters those in the race that survive one token.

use std::ops::Range;

use treewright_tables::SymbolId;

use super::super::lexicon::{self, Role};
use super::super::script::{Edit, EditKind, is_valid_stall};
use super::super::spelling;
use super::Plan;
use super::completion::Completion;
use super::history::Checkpoint;
use super::layout;
use super::places::{self, Suspect};
use super::race::{Race, Standings};
use super::runner::{Last, Runner, Thread};
use crate::language::END_OF_INPUT;
use crate::lex::{Stalls, Token, TokenSource};

/// How many tokens before the error every single edit is tried, in the first stage and the second.
const NEAR_TOKENS: usize = 1;
const BACK_TOKENS: usize = 10;
const MOST_BEGINNINGS: usize = 16;
const MOST_DELETIONS: usize = 12;
/// How many tokens may be inserted to finish constructs, before more text and at the end of it.
const MOST_INSERTIONS: usize = 8;
const MOST_INSERTIONS_AT_END: usize = 1000;
const MOST_CUTS: usize = 12;

/// What a replacement saves on a deletion and an insertion.
const REPLACEMENT_DISCOUNT: u32 = 6;
const COST_OF_MISSPELLING: u32 = 8;
/// For an insertion that makes a longer token of what follows, as the start of a comment does.
const COST_OF_SWALLOWING: u32 = 8;
/// For an insertion on the less likely side of a gap.
const COST_OF_ODD_SIDE: u32 = 2;

/// Some edits at one checkpoint.
struct Draft {
    checkpoint: usize,
    edits: Range<usize>,
    cost: u32,
}

/// The drafts of one search, and the buffers for trying them.
#[derive(Default)]
pub(super) struct Drafts {
    drafts: Vec<Draft>,
    edits: Vec<Edit>,
    threads: Vec<Thread>,
    next: Vec<Thread>,
}

impl Drafts {
    pub fn clear(&mut self) {
        self.drafts.clear();
        self.edits.clear();
    }
}

pub(super) struct Candidates<'c, 'r, 'a> {
    pub runner: &'c mut Runner<'r, 'a>,
    pub history: &'c [Checkpoint],
    pub race: &'c mut Race,
    drafts: &'c mut Drafts,
}

impl<'c, 'r, 'a> Candidates<'c, 'r, 'a> {
    pub fn new(
        runner: &'c mut Runner<'r, 'a>,
        history: &'c [Checkpoint],
        drafts: &'c mut Drafts,
        race: &'c mut Race,
    ) -> Self {
        Self {
            runner,
            history,
            race,
            drafts,
        }
    }

    pub fn near(&mut self) {
        let history = self.history;
        for at in (places::tokens_back(history, NEAR_TOKENS)..history.len()).rev() {
            self.edit_once(at);
        }
        let last = history.len() - 1;
        let column = layout::opening_column(self.runner.lexer, &history[last].token);
        if column.is_some() {
            for at in places::opening_line(history, last, column) {
                self.insert(at, |role| role == Role::Opener);
            }
        }
        for suspect in places::suspects(history) {
            match suspect {
                Suspect::Unclosed(at) => {
                    let is_closer = |role| matches!(role, Role::Closer | Role::Keyword);
                    self.insert(self.before_extras(at), is_closer);
                }
                Suspect::Unopened(at) => {
                    self.insert(at, |role| matches!(role, Role::Opener | Role::Keyword));
                }
                Suspect::Stray(at) => self.delete(at, &[], 0, 1),
            }
        }
    }

    pub fn back(&mut self) {
        let history = self.history;
        let first = places::tokens_back(history, BACK_TOKENS);
        for at in (first..places::tokens_back(history, NEAR_TOKENS)).rev() {
            self.edit_once(at);
        }
        for at in (first..history.len()).rev() {
            self.cut(at);
        }
        for at in places::beginnings(history, first).take(MOST_BEGINNINGS) {
            self.edit_once(at);
        }
    }

    pub fn several(&mut self) {
        let stuck = places::at_error(self.history);
        for at in stuck.clone() {
            self.delete(at, &[], 0, MOST_DELETIONS);
            self.complete(at);
        }
        let before = places::tokens_back(self.history, 2)..stuck.start;
        for at in before.rev() {
            self.delete(at, &[], 0, MOST_DELETIONS / 2);
        }
        for at in stuck {
            self.insert_twice(at);
        }
    }

    /// The checkpoint before the comments that precede the one at `at`.
    fn before_extras(&self, mut at: usize) -> usize {
        while at > 0 && self.history[at].thread.last == Last::Extra {
            at -= 1;
        }
        let depth = |at: usize| self.runner.stacks[self.history[at].thread.top].depth;
        // A non-terminal extra has tokens of its own.
        while at > 0 && self.history[at].column.is_none() && depth(at - 1) < depth(at) {
            if self.history[at].offence.is_some() || self.history[at + 1].thread.last != Last::Extra
            {
                break;
            }
            at -= 1;
        }
        at
    }

    /// Whether the script can say "here" of a checkpoint, and has nothing to say there yet.
    fn is_editable(&self, at: usize) -> bool {
        let Checkpoint { thread, token, .. } = &self.history[at];
        let is_amid_stalls = thread.last == Last::Stall && !self.is_late(at);
        !is_amid_stalls
            && self.runner.script.next_zone(thread.position) > token.end
            && !self.runner.stacks.is_spent()
    }

    fn is_late(&self, at: usize) -> bool {
        !is_valid_stall(&self.history[at].token, self.runner.grammar)
    }

    fn role(&self, symbol: SymbolId) -> Role {
        lexicon::role(self.runner.grammar, symbol)
    }

    /// The next token of a thread that has text, as an edit that deletes it.
    fn deletion(&mut self, thread: &Thread) -> Option<Edit> {
        let token = self.runner.lex_with(thread, Stalls::Refused);
        let after = token.before;
        (token.symbol != END_OF_INPUT && token.end > token.lead).then_some(Edit {
            kind: EditKind::Delete,
            is_late: false,
            token: Token { after, ..token },
        })
    }

    /// An edit that inserts `symbol` at the offset `at`.
    fn insertion(&mut self, thread: &Thread, symbol: SymbolId, at: u32) -> Edit {
        let token = Token {
            symbol,
            state: self.runner.state(thread),
            source: TokenSource::Lexer,
            lead: thread.position,
            start: at,
            end: at,
            before: thread.scanner,
            after: thread.scanner,
        };
        let after = spelling::scanner_after(self.runner.lexer, &token);
        Edit {
            kind: EditKind::Insert,
            is_late: false,
            token: Token { after, ..token },
        }
    }

    /// Where a token would be written in the gap at a checkpoint, and where else it might be.
    fn sides(&mut self, at: usize, role: Role) -> (u32, Option<u32>) {
        let Checkpoint { thread, token, .. } = &self.history[at];
        let (left, right) = (token.lead, token.start);
        if thread.last != Last::Token {
            return (right, None);
        }
        let source = self.runner.lexer.reader.source();
        let spans_lines = left < right && source.point(right).column < right - left;
        match role {
            _ if token.symbol == END_OF_INPUT => (left, None),
            Role::Separator | Role::Closer | Role::Hidden => (left, None),
            Role::Quote if left < right => (left, Some(right)),
            Role::Keyword | Role::Named if spans_lines => (right, Some(left)),
            _ if spans_lines => (left, Some(right)),
            _ => (right, None),
        }
    }

    fn tokens_of(&self, thread: &Thread) -> &'a [SymbolId] {
        &lexicon::outlook(self.runner.grammar, self.runner.state(thread)).tokens
    }

    /// Tries each single edit.
    fn edit_once(&mut self, at: usize) {
        self.insert(at, |_| true);
        self.delete(at, &[], 0, 1);
        self.replace(at);
    }

    fn insert(&mut self, at: usize, is_wanted: impl Fn(Role) -> bool) {
        if !self.is_editable(at) {
            return;
        }
        let thread = &self.history[at].thread;
        for run in (self.tokens_of(thread)).chunk_by({
            let grammar = self.runner.grammar;
            move |&a, &b| lexicon::role(grammar, a) == lexicon::role(grammar, b)
        }) {
            let role = self.role(run[0]);
            if !is_wanted(role) {
                continue;
            }
            let (side, other) = self.sides(at, role);
            for &symbol in run {
                let edit = self.insertion(thread, symbol, side);
                self.attempt(at, &[edit], role.cost_of_insertion());
                if let Some(other) = other {
                    let edit = self.insertion(thread, symbol, other);
                    self.attempt(at, &[edit], role.cost_of_insertion() + COST_OF_ODD_SIDE);
                }
            }
        }
    }

    /// Tries some edits, which cost `cost`, with up to `most` deletions after them.
    fn delete(&mut self, at: usize, before: &[Edit], mut cost: u32, most: usize) {
        if !self.is_editable(at) || !self.apply(at, before) {
            return;
        }
        let (mut edits, mut thread) = (before.to_vec(), self.drafts.threads[0]);
        for _ in 0..most {
            let Some(edit) = self.deletion(&thread) else {
                return;
            };
            if self.runner.script.next_zone(thread.position) <= edit.token.end {
                return;
            }
            thread.position = edit.token.end;
            cost += self.role(edit.token.symbol).cost_of_deletion();
            edits.push(edit);
            self.attempt(at, &edits, cost);
        }
    }

    fn replace(&mut self, at: usize) {
        if !self.is_editable(at) || !self.is_late(at) {
            return;
        }
        let thread = &self.history[at].thread;
        let Some(mut deletion) = self.deletion(thread) else {
            return;
        };
        let old = deletion.token;
        deletion.token.lead = old.start;
        let word = spelling::word_at(self.runner.lexer, &old);
        for &symbol in self.tokens_of(thread) {
            let role = self.role(symbol);
            if symbol == old.symbol || role == Role::Hidden {
                continue;
            }
            let name = self.runner.grammar.name(symbol).unwrap_or_default();
            let cost = if role == Role::Keyword && spelling::is_misspelling(&word, name) {
                COST_OF_MISSPELLING
            } else {
                let old_role = self.role(old.symbol);
                role.cost_of_insertion() + old_role.cost_of_deletion()
                    - REPLACEMENT_DISCOUNT * (1 + u32::from(role == old_role) / 2)
            };
            let insertion = self.insertion(thread, symbol, old.start);
            self.attempt(at, &[insertion, deletion], cost);
        }
    }

    /// Tries to end the text of a string early, with a quote.
    fn cut(&mut self, at: usize) {
        let Checkpoint { token, .. } = self.history[at];
        let whole = Edit {
            kind: EditKind::Cut,
            is_late: false,
            token,
        };
        let is_text = matches!(self.role(token.symbol), Role::Named | Role::Hidden);
        if !is_text || !self.is_editable(at) || !self.apply(at, &[whole]) {
            return;
        }
        let (grammar, mut inside) = (self.runner.grammar, self.drafts.threads[0]);
        for &quote in self.tokens_of(&inside) {
            if self.role(quote) != Role::Quote || !spelling::closes(grammar, &token, quote) {
                continue;
            }
            let ends = spelling::ends_of_text(self.runner.lexer, &token);
            for &end in ends.iter().rev().take(MOST_CUTS) {
                inside.position = end;
                let token = Token { end, ..token };
                let edits = [Edit { token, ..whole }, self.insertion(&inside, quote, end)];
                self.attempt(at, &edits, Role::Quote.cost_of_insertion());
            }
        }
    }

    /// Tries to finish more and more of the open constructs, and to drop tokens after that.
    fn complete(&mut self, at: usize) {
        if !self.is_editable(at) {
            return;
        }
        let Checkpoint { thread, token, .. } = self.history[at];
        let is_at_end = self.deletion(&thread).is_none();
        let most = match is_at_end {
            true => MOST_INSERTIONS_AT_END,
            false => MOST_INSERTIONS,
        };
        let side = match thread.last {
            Last::Extra => token.start,
            _ => token.lead,
        };
        let mut completion = Completion::new(thread.top, self.runner.stacks);
        let (mut edits, mut cost, mut threads) = (Vec::new(), 0, vec![thread]);
        while !completion.is_complete() && edits.len() < most {
            let Some(leg) = completion.next_leg(self.runner.grammar, self.runner.stacks) else {
                return;
            };
            for symbol in leg {
                let edit = self.insertion(&threads[0], symbol, side);
                self.drafts.threads.clone_from(&threads);
                if !self.apply_one(&edit) {
                    return;
                }
                threads.clone_from(&self.drafts.threads);
                // What is left unfinished at the end of the text is one slip, however long.
                let price = self.role(symbol).cost_of_insertion();
                cost += if is_at_end && cost > 0 { 1 } else { price };
                edits.push(edit);
                if self.step_on(at, &edits, cost) {
                    self.keep(at, &edits, cost);
                }
                if !is_at_end {
                    self.delete(at, &edits, cost, MOST_DELETIONS / 3);
                }
            }
        }
    }

    fn insert_twice(&mut self, at: usize) {
        let thread = &self.history[at].thread;
        for &first in self.tokens_of(thread) {
            let role = self.role(first);
            let (side, _) = self.sides(at, role);
            let edit = self.insertion(thread, first, side);
            if role >= Role::Keyword && role != Role::Named {
                continue;
            }
            if !self.is_editable(at) || !self.apply(at, &[edit]) {
                continue;
            }
            let between = self.drafts.threads[0];
            for &second in self.tokens_of(&between) {
                if self.role(second) <= Role::Quote {
                    let cost = role.cost_of_insertion() + self.role(second).cost_of_insertion();
                    let edits = [edit, self.insertion(&between, second, side)];
                    self.attempt(at, &edits, cost);
                }
            }
        }
    }

    /// Leaves in `drafts.threads` what some edits make of a checkpoint, and says if that is anything.
    fn apply(&mut self, at: usize, edits: &[Edit]) -> bool {
        self.drafts.threads.clear();
        self.drafts.threads.push(self.history[at].thread);
        edits.iter().all(|edit| self.apply_one(edit))
    }

    fn apply_one(&mut self, edit: &Edit) -> bool {
        let Drafts { threads, next, .. } = self.drafts;
        for thread in threads.drain(..).take(8) {
            self.runner.apply(thread, edit, next);
        }
        std::mem::swap(threads, next);
        !threads.is_empty()
    }

    /// Takes `drafts.threads`, which some edits have made, through the next token of the text.
    fn step_on(&mut self, at: usize, edits: &[Edit], cost: u32) -> bool {
        let Drafts { threads, next, .. } = self.drafts;
        for thread in threads.drain(..) {
            self.runner.advance(thread, next);
        }
        std::mem::swap(threads, next);
        let Checkpoint { token, .. } = &self.history[at];
        let only_inserts = edits.iter().all(|edit| edit.kind == EditKind::Insert);
        let is_early = token.end <= self.runner.error && at + 1 < self.history.len();
        for thread in threads.iter_mut() {
            let swallows = only_inserts && token.end > token.start && thread.position > token.end;
            thread.score += cost
                + u32::from(is_early)
                + u32::from(swallows && !thread.has_accepted()) * COST_OF_SWALLOWING;
        }
        !threads.is_empty()
    }

    fn attempt(&mut self, at: usize, edits: &[Edit], cost: u32) {
        if self.apply(at, edits) && self.step_on(at, edits, cost) {
            self.keep(at, edits, cost);
        }
    }

    /// Enters `drafts.threads` in the race, as a new draft.
    fn keep(&mut self, at: usize, edits: &[Edit], cost: u32) {
        let is_late = self.is_late(at);
        let drafts = &mut *self.drafts;
        let first = drafts.edits.len();
        drafts.edits.extend_from_slice(edits);
        drafts.edits[first].is_late = is_late;
        self.race.enter(drafts.drafts.len() as u32, &drafts.threads);
        drafts.drafts.push(Draft {
            checkpoint: at,
            edits: first..drafts.edits.len(),
            cost,
        });
    }

    /// Enters the winners of the last stage in the next.
    pub fn enter_again(&mut self, standings: &Standings) {
        for &(plan, _) in &standings.plans {
            let draft = &self.drafts.drafts[plan as usize];
            let (at, cost) = (draft.checkpoint, draft.cost);
            let edits = self.drafts.edits[draft.edits.clone()].to_vec();
            self.attempt(at, &edits, cost);
        }
    }

    pub fn plans(&self, standings: &Standings) -> Vec<Plan> {
        let best = standings.plans.first().map_or(0, |&(_, score)| score);
        let plan = |&(plan, score): &(u32, u32)| {
            let draft = &self.drafts.drafts[plan as usize];
            Plan {
                zone_start: self.history[draft.checkpoint].thread.last_start,
                edits: self.drafts.edits[draft.edits.clone()].to_vec(),
                handicap: score - best,
            }
        };
        standings.plans.iter().map(plan).collect()
    }
}
