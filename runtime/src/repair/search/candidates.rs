//! Which edits are tried in each stage of a search, and what they cost.

use super::super::lexicon::{self, Role};
use super::super::script::TokenEdit;
use super::super::spelling;
use super::completion::Completion;
use super::history::Checkpoint;
use super::layout;
use super::places::{self, Suspect};
use super::runner::Last;
use super::trials::Trials;
use crate::language::END_OF_INPUT;

/// How many tokens before the error every single edit is tried, in the first stage and the second.
const NEAR_TOKENS: usize = 1;
const BACK_TOKENS: usize = 10;
/// At the starts of how many unfinished constructs punctuation is tried at first, and any edit later.
const NEAR_BEGINNINGS: usize = 4;
const MOST_BEGINNINGS: usize = 16;
const MOST_DELETIONS: usize = 12;
/// How many tokens may be inserted to finish constructs, before more text and at the end of it.
const MOST_INSERTIONS: usize = 8;
const MOST_INSERTIONS_AT_END: usize = 1000;

/// What a replacement saves on a deletion and an insertion, and what more if the two are of a kind.
const REPLACEMENT_DISCOUNT: u32 = 6;
const LIKENESS_DISCOUNT: u32 = 3;
const UNFINISHED_DISCOUNT: u32 = 4;
const COST_OF_MISSPELLING: u32 = 8;
/// For an opener at the end of the line that the error's line stands under.
const LAYOUT_DISCOUNT: u32 = 4;
/// For an insertion on the less likely side of a gap.
const COST_OF_ODD_SIDE: u32 = 2;

impl Trials<'_, '_, '_> {
    /// One edit at the error or just before it, or a bracket where the indentation wants one.
    pub(super) fn near(&mut self) {
        let history = self.history;
        let first = places::tokens_back(history, NEAR_TOKENS);
        for at in (first..history.len()).rev() {
            self.edit_once(at);
            self.cut(at);
        }
        for at in places::beginnings(history, first).take(NEAR_BEGINNINGS) {
            self.insert(at, &[Role::Separator, Role::Opener], 0);
        }
        let last = history.len() - 1;
        if let Some(column) = layout::opening_column(self.runner.lexer, &history[last].token) {
            for at in places::opening_line(history, last, column) {
                let is_deeper = history[at].column > Some(column);
                let discount = u32::from(is_deeper) * LAYOUT_DISCOUNT;
                self.insert(at, &[Role::Opener], discount);
            }
        }
        for suspect in places::suspects(history) {
            match suspect {
                Suspect::Unclosed(at) => self.insert(at, &[Role::Closer, Role::Keyword], 0),
                Suspect::Unopened(at) => self.insert(at, &[Role::Opener, Role::Keyword], 0),
                Suspect::Stray(at) => self.delete(at, &[], 0, 1),
                Suspect::Unquoted(at) => {
                    self.insert(at, &[Role::Quote], 0);
                    self.cut(at);
                }
            }
        }
    }

    /// One edit further back, but not from the offset on that has been `searched` before.
    pub(super) fn back(&mut self, searched: Option<u32>) {
        let history = self.history;
        let first = places::tokens_back(history, BACK_TOKENS);
        let is_new = |&at: &usize| searched.is_none_or(|from| history[at].thread.position <= from);
        for at in (first..places::tokens_back(history, NEAR_TOKENS))
            .rev()
            .filter(is_new)
        {
            self.edit_once(at);
            self.cut(at);
        }
        for at in places::beginnings(history, first)
            .take(MOST_BEGINNINGS)
            .filter(is_new)
        {
            self.edit_once(at);
        }
    }

    /// Several edits at the error.
    pub(super) fn several(&mut self) {
        let history = self.history;
        // This includes the place before any comments, and those between tokens without text.
        let first = places::tokens_back(history, 0);
        let at_error = places::at_error(history);
        let is_edge = |&at: &usize| {
            history[at].thread.position == history[first].thread.position || at_error.contains(&at)
        };
        let stuck = (first..history.len()).filter(is_edge);
        for at in stuck.clone() {
            self.delete(at, &[], 0, MOST_DELETIONS);
            self.complete(at);
        }
        for at in (places::tokens_back(history, 2)..first).rev() {
            self.delete(at, &[], 0, MOST_DELETIONS / 2);
        }
        for at in stuck {
            self.insert_twice(at);
        }
    }

    /// Where a token would be written in the gap at a checkpoint, and where else it might be.
    fn sides(&self, at: usize, role: Role) -> (u32, Option<u32>) {
        let Checkpoint { thread, token, .. } = &self.history[at];
        let (left, right) = (token.padding_start, token.start);
        let is_outdented = self.history[at].column.is_some_and(|it| it < thread.indent);
        let ends_something = is_outdented || self.role(token.symbol) <= Role::Closer;
        match role {
            // To the left, it might become part of a comment.
            _ if thread.last != Last::Token => (right, None),
            _ if token.symbol == END_OF_INPUT => (left, None),
            Role::Separator | Role::Closer | Role::Hidden => (left, None),
            Role::Quote if left < right => (left, Some(right)),
            _ if !self.has_line_break_before(token) => (right, None),
            Role::Keyword | Role::Word | Role::Named if !ends_something => (right, Some(left)),
            _ => (left, Some(right)),
        }
    }

    /// What ends something is written before a comment rather than after it.
    fn oddness(&self, at: usize, role: Role) -> u32 {
        let is_odd = role <= Role::Closer && self.history[at].thread.last == Last::Extra;
        u32::from(is_odd) * COST_OF_ODD_SIDE
    }

    fn edit_once(&mut self, at: usize) {
        // Between two comments, nothing can be done that cannot be done before or after both.
        let is_after_extra = |it: &Checkpoint| it.thread.last == Last::Extra;
        if self.history.get(at..at + 2).is_some_and(|pair| {
            pair.iter().all(is_after_extra) && pair[0].thread.position < pair[1].thread.position
        }) {
            return;
        }
        self.insert(at, &Role::ALL, 0);
        self.delete(at, &[], 0, 1);
        self.replace(at);
    }

    fn insert(&mut self, at: usize, roles: &[Role], discount: u32) {
        if !self.is_editable(at) {
            return;
        }
        let (grammar, thread) = (self.runner.grammar, &self.history[at].thread);
        let role_of = |symbol| lexicon::role(grammar, symbol);
        for symbols in (self.tokens_of(thread)).chunk_by(|&a, &b| role_of(a) == role_of(b)) {
            let role = role_of(symbols[0]);
            if roles.contains(&role) {
                let cost = role.cost_of_insertion() + self.oddness(at, role) - discount;
                let sides = self.sides(at, role);
                for &symbol in symbols {
                    self.insert_on(at, self.insertion(thread, symbol, 0), sides, cost);
                }
            }
        }
        if roles.contains(&Role::Quote) {
            let sides = self.sides(at, Role::Quote);
            for edit in self.scanned_quotes(thread, 0) {
                self.insert_on(at, edit, sides, Role::Quote.cost_of_insertion());
            }
        }
    }

    fn insert_on(&mut self, at: usize, mut edit: TokenEdit, sides: (u32, Option<u32>), cost: u32) {
        let odd = sides.1.map(|side| (side, cost + COST_OF_ODD_SIDE));
        for (side, cost) in std::iter::once((sides.0, cost)).chain(odd) {
            (edit.token.start, edit.token.end) = (side, side);
            self.attempt(at, &[edit], cost);
        }
    }

    /// Tries some edits, which cost `cost`, with up to `most` deletions after them.
    fn delete(&mut self, at: usize, before: &[TokenEdit], mut cost: u32, most: usize) {
        if !self.is_editable(at) || !self.apply(at, before) {
            return;
        }
        let (mut edits, mut thread) = (before.to_vec(), self.sketches.threads[0]);
        let limit = self.runner.script.next_forced(thread.position);
        for _ in 0..most {
            let Some(edit) = self.deletion(&thread).filter(|it| it.token.end < limit) else {
                return;
            };
            if edits.is_empty() && self.is_before_line_end(at, &edit.token) {
                return;
            }
            thread.position = edit.token.end;
            cost += self.role(edit.token.symbol).cost_of_deletion();
            edits.push(edit);
            self.attempt(at, &edits, cost);
        }
    }

    fn replace(&mut self, at: usize) {
        if !self.is_editable(at) {
            return;
        }
        let thread = &self.history[at].thread;
        let Some(mut deletion) = self.deletion(thread) else {
            return;
        };
        let (old, old_role) = (deletion.token, self.role(deletion.token.symbol));
        if self.is_before_line_end(at, &old) {
            return;
        }
        deletion.token.padding_start = old.start;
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
                role.cost_of_insertion() + old_role.cost_of_deletion()
                    - REPLACEMENT_DISCOUNT
                    - LIKENESS_DISCOUNT * u32::from(role == old_role)
            };
            let insertion = self.insertion(thread, symbol, old.start);
            self.attempt(at, &[insertion, deletion], cost);
        }
    }

    /// Tries to finish more and more of the open constructs, and to drop tokens after that.
    fn complete(&mut self, at: usize) {
        if !self.is_editable(at) {
            return;
        }
        let thread = self.history[at].thread;
        let is_at_end = self.deletion(&thread).is_none();
        let most = match is_at_end {
            true => MOST_INSERTIONS_AT_END,
            false => MOST_INSERTIONS,
        };
        let (side, _) = self.sides(at, Role::Closer);
        let mut completion = Completion::new(thread.top, self.runner.stacks);
        let (mut edits, mut cost, mut threads) =
            (Vec::new(), self.oddness(at, Role::Closer), vec![thread]);
        while edits.len() < most
            && let Some(leg) = completion.next_leg(self.runner.grammar, self.runner.stacks)
        {
            for symbol in leg {
                let mut edit = self.insertion(&threads[0], symbol, side);
                if self.role(symbol) >= Role::Named {
                    let mut quotes = self.scanned_quotes(&threads[0], side).into_iter();
                    edit = quotes.find(|it| it.token.symbol == symbol).unwrap_or(edit);
                }
                self.sketches.threads.clone_from(&threads);
                if !self.apply_next(&edit) {
                    return;
                }
                threads.clone_from(&self.sketches.threads);
                // What is left unfinished is one slip, and at the end of the text no worse for its length.
                let price = self.role(symbol).cost_of_insertion();
                cost += match (edits.is_empty(), is_at_end) {
                    (true, _) => price,
                    (false, false) => price - UNFINISHED_DISCOUNT,
                    (false, true) => 1,
                };
                edits.push(edit);
                self.enter(at, &edits, cost);
                if !is_at_end {
                    self.delete(at, &edits, cost, MOST_DELETIONS / 3);
                }
            }
        }
    }

    /// Tries any token but a rare one, and then punctuation.
    fn insert_twice(&mut self, at: usize) {
        let thread = &self.history[at].thread;
        for &first in self.tokens_of(thread) {
            let role = self.role(first);
            let (side, _) = self.sides(at, role);
            let edit = self.insertion(thread, first, side);
            if role > Role::Operator || !self.is_editable(at) || !self.apply(at, &[edit]) {
                continue;
            }
            let between = self.sketches.threads[0];
            for &second in self.tokens_of(&between) {
                if self.role(second) <= Role::Quote {
                    let cost = role.cost_of_insertion() + self.role(second).cost_of_insertion();
                    self.attempt(at, &[edit, self.insertion(&between, second, side)], cost);
                }
            }
        }
    }
}
