//! The way from the origin to the error, as the places at which an edit could be made.

use super::super::Origin;
use super::layout::Offence;
use super::runner::{Runner, Thread};
use crate::lex::Token;

/// Of readings that stay ambiguous, any one will nearly always do.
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
}

/// Runs the unedited text into `history`. Returns whether it got stuck where the parser did.
pub(super) fn record(
    runner: &mut Runner<'_, '_>,
    origin: &Origin,
    stuck: &Token,
    history: &mut Vec<Checkpoint>,
) -> bool {
    history.clear();
    let mut threads = Vec::new();
    for states in &origin.stacks {
        let top = runner.stacks.add(states);
        if let Some(top) = runner.stacks.finish_extra(runner.grammar, top) {
            let mut thread = Thread::new(top, origin.position, origin.scanner, runner.script);
            thread.last_start = origin.start();
            threads.push(thread);
        }
    }
    let (mut given, mut next) = (origin.token, Vec::new());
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
            });
        }
        given = None;
        for thread in next.drain(..) {
            let is_new = !threads.iter().any(|known| runner.are_alike(known, &thread));
            if is_new && threads.len() < MOST_THREADS {
                threads.push(thread);
            }
        }
    }
    (history.last()).is_some_and(|last| last.thread.position >= stuck.lead)
}
