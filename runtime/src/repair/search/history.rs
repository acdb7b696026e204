//! The way from the search's start to the error, as the places at which an edit could be made.

use super::super::SearchStart;
use super::super::lexicon::{self, Role};
use super::layout::Offence;
use super::runner::{Last, Runner, Thread};
use crate::lex::Token;

/// Of derivations that stay ambiguous, any one will nearly always do.
const MOST_THREADS: usize = 16;

/// A thread between two tokens.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub thread: Thread,
    /// The token that came next.
    pub token: Token,
    /// The depth of the stack once that was shifted, unless it could not be.
    pub depth: Option<u32>,
    /// The column of that token, if it was shifted and starts a line.
    pub column: Option<u16>,
    pub offence: Option<Offence>,
    /// Whether the token is a hidden one, as those for line breaks are.
    pub is_hidden: bool,
    /// Whether it lies inside a non-terminal extra, such as a comment with parts.
    pub is_in_extra: bool,
}

/// Runs the unedited text into `history`. Returns whether it got stuck where the parser did.
pub(super) fn record(
    runner: &mut Runner<'_, '_>,
    search_start: &SearchStart,
    stuck: &Token,
    history: &mut Vec<Checkpoint>,
) -> bool {
    history.clear();
    let mut threads = Vec::new();
    for states in &search_start.stacks {
        let top = runner.stacks.add(states);
        if let Some(top) = runner.stacks.finish_extra(runner.grammar, top) {
            let mut thread = Thread::new(
                (top, runner.stacks[top].hash),
                search_start.position,
                search_start.scanner,
                runner.script,
            );
            thread.last_start = search_start.start();
            threads.push(thread);
        }
    }
    let (mut given, mut next) = (search_start.token, Vec::new());
    while let Some(position) = threads.iter().map(|thread| thread.position).min() {
        if position > stuck.start || runner.stacks.is_spent() {
            return false;
        }
        for mut thread in threads.drain(..) {
            if thread.position != position {
                next.push(thread);
                continue;
            }
            let token = given.unwrap_or_else(|| runner.lex(&mut thread));
            let count = next.len();
            runner.proceed(thread, token, &mut next);
            let after: Option<&Thread> = next.get(count);
            let starts_line = |after: &&Thread| after.tokens_in_line == 1;
            history.push(Checkpoint {
                thread,
                token,
                depth: after.map(|after| runner.stacks[after.top].depth),
                column: after.filter(starts_line).map(|after| after.indent),
                offence: after.and_then(|after| after.offence),
                is_hidden: lexicon::role(runner.grammar, token.symbol) == Role::Hidden,
                is_in_extra: false,
            });
            if let Some(after) = after.filter(|after| after.last == Last::Extra) {
                let depth = |thread: &Thread| runner.stacks[thread.top].depth;
                // Reductions for the extra's first token may have made the stack lower.
                let is_inside = |it: &&mut Checkpoint| {
                    it.thread.last != Last::Extra
                        && depth(&it.thread) > depth(after)
                        && runner.stacks.holds(it.thread.top, after.top)
                };
                let inside = history.iter_mut().rev().take_while(is_inside);
                inside.for_each(|it| it.is_in_extra = true);
            }
        }
        given = None;
        for thread in next.drain(..) {
            let is_new = !threads.iter().any(|known| runner.are_alike(known, &thread));
            if is_new && threads.len() < MOST_THREADS {
                threads.push(thread);
            }
        }
    }
    (history.last()).is_some_and(|last| last.thread.position >= stuck.padding_start)
}

/// The starts of the tokens that have text, as the first thread to get to each read them.
pub(super) fn token_starts(history: &[Checkpoint]) -> Vec<u32> {
    let mut end = 0;
    let tokens = history.iter().map(|it| it.token);
    let is_next = |token: &Token| {
        let is_next = token.start >= end && token.end > token.start;
        end = if is_next { token.end } else { end };
        is_next
    };
    tokens.filter(is_next).map(|token| token.start).collect()
}
