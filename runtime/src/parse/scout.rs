//! Decides a fork by running its alternatives on parse states alone.
//!
//! At most forks all alternatives but one get stuck within a few tokens, or arrive at the same stack
//! as another with less dynamic precedence. No nodes are needed to tell that. The scout runs the
//! versions abreast, each on a stack of states of its own, and only notes what each did. The
//! survivor's steps are then taken on the flat stack.
//!
//! At anything else (a tie, an error, an empty token or rule, a floor) it gives up, having changed
//! nothing, and the general engine starts from the same fork.

use std::cmp::Ordering;

use treewright_tables::{Action, StateId};

use super::log::{Log, LogType};
use super::notes::Needs;
use super::stack::{Frame, Stack};
use crate::language::steps::Step;
use crate::language::{ERROR, Grammar};
use crate::lex::{Lexer, ScanState, Stalls, Token};
use crate::tree::record::Facts;

/// With no more versions than this, none of the general engine's limits applies.
const MOST_VERSIONS: usize = 6;
/// Bounds the work that is lost by giving up.
const MOST_EVENTS: usize = 2048;
/// Versions that stay in one state for this many rounds are better served by a shared stack.
const MOST_ROUNDS_IN_STEP: u32 = 10;
const NO_EVENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Version {
    state: StateId,
    is_stuck: bool,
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
    /// The index of the last token lexed, which other versions may share.
    last_lexed: usize,
    /// The lowest slot that any version has popped.
    lowest_slot: u32,
    trail: Vec<u32>,
}

struct Foray<'f, 'a> {
    scout: &'f mut Scout,
    frames: &'f [Frame],
    floor: u32,
    rounds_in_step: u32,
    lexer: &'f mut Lexer<'a>,
    log: &'f mut Log,
    grammar: &'a Grammar,
}

impl Scout {
    /// Takes the stack past the fork at `token` and returns the next token, if scouting decides it.
    pub fn decide(
        &mut self,
        stack: &mut Stack,
        lexer: &mut Lexer<'_>,
        log: &mut Log,
        token: &Token,
    ) -> Option<Token> {
        let notes_before = lexer.notes.count();
        self.events.clear();
        self.tokens.clear();
        self.tokens.push(*token);
        self.versions.clear();
        self.versions.push(Version {
            state: stack.top().state,
            is_stuck: false,
            top: stack.top_slot() as u32,
            last: NO_EVENT,
            position: token.lead,
            scanner: token.before,
            precedence: 0,
        });
        (self.last_lexed, self.lowest_slot) = (0, u32::MAX);

        let (frames, floor, grammar) = (&stack.frames[..], stack.floor() as u32, lexer.grammar);
        let Some(next) = (Foray {
            scout: self,
            frames,
            floor,
            rounds_in_step: 0,
            lexer,
            log,
            grammar,
        })
        .run() else {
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
                slot: self.lowest_slot,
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
                if stack.reduce(grammar, step, stack.frames.len() - detail as usize, state) {
                    stack.pack_top(lexer, None);
                }
                continue;
            }
            let token = &self.tokens[detail as usize];
            log.shift(grammar, token.symbol, state);
            let (facts, is_visible) = (
                Facts::token(token.symbol, token.state),
                grammar.kind(token.symbol).visible,
            );
            if step.is_shift_extra() {
                stack.shift_extra(token, is_visible.then_some(facts));
                stack.pack_gap(lexer);
            } else {
                stack.shift(token, state, facts, is_visible);
                stack.top_mut().flags = Frame::FORKED;
            }
        }
    }
}

impl Foray<'_, '_> {
    /// Runs rounds until one version is left, and returns the index of its next token.
    fn run(&mut self) -> Option<usize> {
        let mut furthest = self.scout.versions[0].position;
        let mut given = Some(0);
        loop {
            let mut index = 0;
            while index < self.scout.versions.len() {
                loop {
                    let token = given.take().or_else(|| self.next_token(index))?;
                    let Version {
                        is_stuck, position, ..
                    } = self.advance(index, token)?;
                    if is_stuck || position > furthest || (index > 0 && position == furthest) {
                        furthest = furthest.max(position);
                        break;
                    }
                }
                index += 1;
            }
            self.prune()?;
            if matches!(self.scout.versions[..], [only] if only.position >= furthest) {
                return self.next_token(0);
            }
        }
    }

    #[inline]
    fn next_token(&mut self, index: usize) -> Option<usize> {
        let Version {
            state,
            position,
            scanner,
            ..
        } = self.scout.versions[index];
        if self.grammar.automaton.mode(state).ends_extra() {
            return None;
        }
        let tokens = &mut self.scout.tokens;
        if !self
            .lexer
            .can_share(&tokens[self.scout.last_lexed], state, position, scanner)
        {
            self.scout.last_lexed = tokens.len();
            tokens.push(self.lexer.next(state, position, scanner, Stalls::Allowed));
            self.log.token(self.grammar, &tokens[self.scout.last_lexed]);
        }
        Some(self.scout.last_lexed)
    }

    /// Takes a version through a token, and returns it as it then is.
    #[inline]
    fn advance(&mut self, index: usize, mut token_index: usize) -> Option<Version> {
        let mut token = self.scout.tokens[token_index];
        if token.end == token.lead || self.scout.events.len() > MOST_EVENTS {
            return None;
        }
        let mut version = self.scout.versions[index];
        version.is_stuck = token.symbol == ERROR;
        while !version.is_stuck {
            let step = self.grammar.step(version.state, token.symbol);
            let next_state = if step.is_reduce() && !step.has_precedence() {
                version = self.reduce(version, step, step.child_count() as u32)?;
                continue;
            } else if step.is_shift() {
                step.target()
            } else if step.is_shift_extra() {
                version.state
            } else if step.is_error() {
                version.is_stuck = !self.lexer.demote_keyword(&mut token, version.state);
                token_index = self.scout.tokens.len();
                self.scout.tokens.push(token);
                continue;
            } else if let Some(state) = self.fork(&mut version, &token)? {
                state
            } else {
                continue;
            };

            let below = version.top;
            self.record(
                &mut version,
                Event {
                    step,
                    state: next_state,
                    position: token.end,
                    below,
                    detail: token_index as u32,
                    previous: 0,
                },
            );
            version.top = if step.is_shift_extra() {
                below
            } else {
                version.top
            };
            (version.position, version.scanner) = (token.end, token.after);
            break;
        }
        self.scout.versions[index] = version;
        Some(version)
    }

    /// Makes a version for each reduction of a cell. Returns the state that the cell shifts to. If
    /// it does not shift, the last of the new versions takes the place of `version`.
    fn fork(&mut self, version: &mut Version, token: &Token) -> Option<Option<StateId>> {
        let count = self.scout.versions.len();
        for action in self.grammar.automaton.actions(version.state, token.symbol) {
            match action {
                Action::Shift {
                    repetition: true, ..
                } => {}
                Action::Shift { state, .. } => return Some(Some(state)),
                Action::Reduce {
                    symbol,
                    child_count: children @ 1..,
                    dynamic_precedence,
                    production,
                } => {
                    let step = self.grammar.reduction(symbol, production);
                    let mut new = self.reduce(*version, step, children.into())?;
                    new.precedence += i32::from(dynamic_precedence);
                    self.scout.versions.push(new);
                }
                _ => return None,
            }
        }
        let is_within_limit = (count + 1..=MOST_VERSIONS + 1).contains(&self.scout.versions.len())
            && self.scout.events.len() <= MOST_EVENTS;
        *version = self.scout.versions.pop().filter(|_| is_within_limit)?;
        Some(None)
    }

    /// The version after a reduction, unless that reaches below the floor.
    #[inline(always)]
    fn reduce(&mut self, mut version: Version, step: Step, count: u32) -> Option<Version> {
        let flat = self.frames.len() as u32;
        let (mut below, mut second) = (version.top, version.top);
        for _ in 0..count {
            second = below;
            below = match below.checked_sub(flat) {
                Some(event) => self.scout.events[event as usize].below,
                None if below > self.floor => below - 1,
                None => return None,
            };
        }
        let state = self.grammar.goto(self.state_at(below), step.target());
        let position = version.position;
        self.record(
            &mut version,
            Event {
                step,
                state,
                position,
                below,
                detail: count,
                previous: 0,
            },
        );
        if second < flat
            && count == 2
            && self.state_at(second) == state
            && self.grammar.is_list(step.target())
        {
            // Adding to a list leaves the stack as it was, so the list does not count as popped.
            (version.top, below) = (second, second);
        }
        self.scout.lowest_slot = self.scout.lowest_slot.min(below + 1);
        Some(version)
    }

    #[inline]
    fn state_at(&self, entry: u32) -> StateId {
        match self.frames.get(entry as usize) {
            Some(frame) => frame.state,
            None => self.scout.events[entry as usize - self.frames.len()].state,
        }
    }

    #[inline]
    fn record(&mut self, version: &mut Version, event: Event) {
        let index = self.scout.events.len() as u32;
        self.scout.events.push(Event {
            previous: version.last,
            ..event
        });
        (version.state, version.last, version.top) =
            (event.state, index, index + self.frames.len() as u32);
    }

    /// Drops the versions that are stuck or outranked, unless that leaves none or a tie.
    fn prune(&mut self) -> Option<()> {
        if self.scout.versions.len() > MOST_VERSIONS {
            return None;
        }
        self.scout.versions.retain(|version| !version.is_stuck);
        let mut are_in_step = false;
        for index in (1..self.scout.versions.len()).rev() {
            let later = self.scout.versions[index];
            for earlier in 0..index {
                let rival = self.scout.versions[earlier];
                if (rival.state, rival.position) != (later.state, later.position) {
                    continue;
                }
                if !self.have_same_stack(&rival, &later) {
                    are_in_step = true;
                    continue;
                }
                match later.precedence.cmp(&rival.precedence) {
                    Ordering::Equal => return None,
                    Ordering::Greater => self.scout.versions[earlier] = later,
                    Ordering::Less => {}
                }
                self.scout.versions.remove(index);
                break;
            }
        }
        self.rounds_in_step = if are_in_step {
            self.rounds_in_step + 1
        } else {
            0
        };
        (!self.scout.versions.is_empty() && self.rounds_in_step <= MOST_ROUNDS_IN_STEP)
            .then_some(())
    }

    /// Whether two versions have the same states at the same offsets all the way down, so that no
    /// later text can tell them apart.
    fn have_same_stack(&self, a: &Version, b: &Version) -> bool {
        let event = |entry: u32| {
            self.scout
                .events
                .get((entry as usize).checked_sub(self.frames.len())?)
        };
        let (mut x, mut y) = (a.top, b.top);
        while x != y {
            match event(x).zip(event(y)) {
                Some((a, b)) if (a.state, a.position) == (b.state, b.position) => {
                    (x, y) = (a.below, b.below)
                }
                _ => return false,
            }
        }
        self.lexer.states.are_equal(a.scanner, b.scanner)
    }
}
