//! Decides a fork by running its alternatives on parse states alone.
//!
//! At most forks all alternatives but one get stuck within a few tokens, or arrive at the same stack
//! as another that outranks them. No nodes are needed to tell that. The scout runs the versions in
//! the general engine's order, each on a stack of states of its own, and only notes what each did.
//! The survivor's steps are then taken on the flat stack.
//!
//! At anything else (a tie that takes nodes to break, an error, an empty token or rule, a floor) it
//! gives up, having changed nothing, and the general engine starts from the same fork.

mod foray;
mod meeting;

use treewright_tables::StateId;

use self::foray::Foray;
use super::log::{Log, LogType};
use super::notes::Needs;
use super::stack::{Frame, Stack};
use crate::language::steps::Step;
use crate::lex::{Lexer, ScanState, Token};
use crate::tree::record::Facts;

const NO_EVENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Version {
    state: StateId,
    is_running: bool,
    /// The top of its stack: a slot of the flat stack or, above those, the event that pushed it.
    top: u32,
    /// Its last event.
    last: u32,
    position: u32,
    scanner: ScanState,
    precedence: i32,
}

/// A shift or a reduction.
#[derive(Clone, Copy)]
struct Event {
    /// The cell's step. That of a cell with several actions stands for its shift.
    step: Step,
    /// The state that it led to, at which offset, and the entry of the stack below that.
    state: StateId,
    position: u32,
    below: u32,
    /// For a shift, the index of its token. For a reduction, its number of children.
    detail: u32,
    previous: u32,
}

#[derive(Default)]
pub(super) struct Scout {
    versions: Vec<Version>,
    events: Vec<Event>,
    tokens: Vec<Token>,
    trail: Vec<u32>,
}

impl Scout {
    /// Takes the stack past the fork at `token` and returns the next token, if scouting decides it
    /// without shifting one that starts at or past `limit`.
    pub fn decide(
        &mut self,
        stack: &mut Stack,
        lexer: &mut Lexer<'_>,
        log: &mut Log,
        token: &Token,
        limit: u32,
    ) -> Option<Token> {
        let notes_before = lexer.notes.count();
        let mut foray = Foray::new(self, stack, lexer, log, token);
        let (next, slot) = (foray.run(), foray.lowest_slot);
        let Some(next) = next.filter(|&next| self.tokens[next].lead <= limit) else {
            lexer.notes.truncate(notes_before);
            return None;
        };
        log.say(LogType::Parse, || {
            format!("settle the fork at byte {} by looking ahead", token.start)
        });
        lexer.notes.fold(
            notes_before,
            token.start,
            Needs {
                slot,
                ..Needs::NOTHING
            },
        );
        self.follow_survivor(stack, lexer, log);
        Some(self.tokens[next])
    }

    fn follow_survivor(&mut self, stack: &mut Stack, lexer: &mut Lexer<'_>, log: &mut Log) {
        let grammar = lexer.grammar;
        let mut at = self.versions[0].last;
        while let Some(event) = self.events.get(at as usize) {
            self.trail.push(at);
            at = event.previous;
        }
        while let Some(at) = self.trail.pop() {
            let Event {
                step,
                state,
                detail,
                ..
            } = self.events[at as usize];
            if step.is_reduce() {
                log.reduce(grammar, step.target(), detail as usize);
                if step.is_renaming() {
                    stack.top_mut().rename(step.target(), state);
                } else if stack.reduce(grammar, step, stack.frames.len() - detail as usize, state) {
                    stack.pack_top(lexer, None);
                }
                continue;
            }
            let token = &self.tokens[detail as usize];
            log.shift(grammar, token.symbol, state);
            let facts = Facts::token(token.symbol, token.state);
            if step.is_shift_extra() {
                stack.shift_extra(token, step.is_visible().then_some(facts));
                stack.pack_gap(lexer);
            } else {
                stack.shift(token, state, facts, step.is_visible());
                stack.top_mut().flags = Frame::FORKED;
            }
        }
    }
}
