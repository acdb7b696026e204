//! Runs the scout's versions. `None` from any function here means that it gives up.

use treewright_tables::{Action, StateId};

use super::super::log::Log;
use super::super::stack::{Frame, Stack};
use super::recall::{MOST_QUESTIONS, Question, answer_for, is_regular};
use super::{Event, NO_EVENT, Scout, Version};
use crate::language::steps::Step;
use crate::language::{ERROR, Grammar};
use crate::lex::{Lexer, Stalls, Token, Way};
use crate::parse::glr::limits::Limits;

/// With no more versions than this during a round, the general engine drops none. What is left of
/// them after it is checked by `prune`.
const MOST_VERSIONS_IN_ROUND: usize = Limits::USUAL.versions_in_round;
/// Bounds the work that is lost by giving up.
const MOST_EVENTS: usize = 2048;

pub(super) struct Foray<'f, 'a> {
    pub scout: &'f mut Scout,
    pub frames: &'f [Frame],
    floor: u32,
    pub lexer: &'f mut Lexer<'a>,
    log: &'f mut Log,
    grammar: &'a Grammar,
    /// The index of the last token lexed, which other versions may share.
    last_lexed: usize,
    /// The lowest slot that any version has popped.
    pub lowest_slot: u32,
    /// Whether the versions are just those that the general engine would have, in its order. That
    /// ends when two meet that it would have merged into one with two stacks.
    pub is_in_order: bool,
    /// For how many rounds on end there have been such a two.
    pub rounds_in_step: u32,
    /// Whether its course follows from the scout's `answers`, so that it can be recalled.
    pub is_regular: bool,
}

/// What is left to do in a cell once its reductions have been made.
enum Remainder {
    Shift(StateId),
    /// Go on as this version.
    Become(Version),
    /// Every reduction has merged with another version.
    End,
}

impl<'f, 'a> Foray<'f, 'a> {
    pub fn new(
        scout: &'f mut Scout,
        stack: &'f Stack,
        lexer: &'f mut Lexer<'a>,
        log: &'f mut Log,
        is_regular: bool,
    ) -> Self {
        scout.events.clear();
        scout.answers.clear();
        scout.tokens.truncate(1);
        let token = scout.tokens[0];
        scout.versions.clear();
        scout.versions.push(Version {
            state: stack.top().state,
            is_running: true,
            top: stack.top_slot() as u32,
            last: NO_EVENT,
            position: token.lead,
            scanner: token.before,
            precedence: 0,
        });
        Self {
            scout,
            frames: &stack.frames,
            floor: stack.floor() as u32,
            grammar: lexer.grammar,
            lexer,
            log,
            last_lexed: 0,
            lowest_slot: u32::MAX,
            is_in_order: true,
            rounds_in_step: 0,
            is_regular,
        }
    }

    /// Runs rounds until one version is left, and returns the index of its next token.
    pub fn run(&mut self) -> Option<usize> {
        let mut furthest = self.scout.versions[0].position;
        let mut given = Some(0);
        loop {
            let mut index = 0;
            while let Some(version) = self.scout.versions.get(index) {
                let mut is_behind = version.is_running;
                while is_behind {
                    let token = given.take().or_else(|| self.next_token(index))?;
                    let Version {
                        is_running,
                        position,
                        ..
                    } = self.advance(index, token)?;
                    is_behind =
                        is_running && (position < furthest || (index == 0 && position == furthest));
                    furthest = furthest.max(position);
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
        let mode = self.grammar.automaton.mode(state);
        if mode.ends_extra() {
            return None;
        }
        let tokens = &mut self.scout.tokens;
        if !self
            .lexer
            .can_share(&tokens[self.last_lexed], state, position, scanner)
        {
            self.last_lexed = tokens.len();
            let token = tokens.push_mut(Token {
                end: position,
                after: scanner,
                ..Token::default()
            });
            self.lexer
                .advance_out_of_line(token, state, Stalls::Allowed);
            self.log.token(self.grammar, token);
            self.note_last_token();
        }
        Some(self.last_lexed)
    }

    fn note_last_token(&mut self) {
        let Some((new, earlier)) = self.scout.tokens.split_last().filter(|_| self.is_regular)
        else {
            return;
        };
        let twin = earlier.iter().position(|token| token.lead == new.lead);
        self.is_regular = is_regular(new, twin.map(|twin| &earlier[twin]));
        let before = || earlier.iter().rposition(|token| token.end == new.lead);
        let Way {
            lex_state,
            external_set,
        } = Way::of(self.grammar, new.state);
        let question = Question::Lex {
            state: new.state,
            lex_state,
            external_set,
            token: twin.or_else(before).unwrap_or_default() as u8,
            follows: twin.is_none(),
        };
        self.note(question, answer_for(new));
    }

    fn note(&mut self, question: Question, answer: u32) {
        self.is_regular &= self.scout.answers.len() < MOST_QUESTIONS;
        if self.is_regular {
            self.scout.answers.push((question, answer));
        }
    }

    /// Notes a question about the frame in `slot`, unless it has been asked before.
    fn note_frame(&mut self, slot: u32, question: impl FnOnce(u16) -> Question, answer: StateId) {
        let depth = u16::try_from(self.frames.len() - 1 - slot as usize);
        self.is_regular &= depth.is_ok();
        let entry = (question(depth.unwrap_or_default()), answer.into());
        if self.is_regular && depth != Ok(0) && !self.scout.answers.contains(&entry) {
            self.note(entry.0, entry.1);
        }
    }

    /// Takes a version through a token, and returns it as it then is.
    #[inline]
    fn advance(&mut self, index: usize, mut token_index: usize) -> Option<Version> {
        let Token {
            mut symbol,
            lead,
            end,
            after,
            ..
        } = self.scout.tokens[token_index];
        if end == lead || self.scout.events.len() > MOST_EVENTS {
            return None;
        }
        let mut version = self.scout.versions[index];
        version.is_running = symbol != ERROR;
        while version.is_running {
            let step = self.grammar.step(version.state, symbol);
            let state = if step.is_reduce() && !step.has_precedence() {
                self.reduce(&mut version, step, step.child_count() as u32)?;
                version.is_running = !self.merges_with_another(&version, index)?;
                continue;
            } else if step.is_shift() {
                step.target()
            } else if step.is_shift_extra() {
                version.state
            } else if step.is_error() {
                let mut word = self.scout.tokens[token_index];
                version.is_running = self.lexer.demote_keyword(&mut word, version.state);
                if version.is_running {
                    self.note(
                        Question::Demote {
                            token: token_index as u8,
                        },
                        0,
                    );
                }
                (symbol, token_index) = (word.symbol, self.scout.tokens.len());
                self.scout.tokens.extend(version.is_running.then_some(word));
                continue;
            } else {
                match self.fork(index, &version, symbol)? {
                    Remainder::Shift(state) => state,
                    remainder => {
                        version = match remainder {
                            Remainder::Become(successor) => successor,
                            _ => Version {
                                is_running: false,
                                ..version
                            },
                        };
                        continue;
                    }
                }
            };
            let below = version.top;
            (version.position, version.scanner) = (end, after);
            self.record(&mut version, step, state, below, token_index as u32);
            version.top = if step.is_shift_extra() {
                below
            } else {
                version.top
            };
            break;
        }
        self.scout.versions[index] = version;
        Some(version)
    }

    /// Makes a version for each reduction of a cell.
    fn fork(&mut self, index: usize, version: &Version, token: u16) -> Option<Remainder> {
        let count = self.scout.versions.len();
        for action in self.grammar.automaton.actions(version.state, token) {
            match action {
                Action::Shift {
                    repetition: true, ..
                } => {}
                Action::Shift { state, .. } => return Some(Remainder::Shift(state)),
                Action::Reduce {
                    symbol,
                    child_count: children @ 1..,
                    dynamic_precedence,
                    production,
                } => {
                    if self.scout.versions.len() > MOST_VERSIONS_IN_ROUND
                        || self.scout.events.len() > MOST_EVENTS
                    {
                        return None;
                    }
                    let mut new = *version;
                    self.reduce(
                        &mut new,
                        (self.grammar.reduction(symbol, production)).with_child_count(children),
                        children.into(),
                    )?;
                    new.precedence += i32::from(dynamic_precedence);
                    if !self.merges_with_another(&new, index)? {
                        self.scout.versions.push(new);
                    }
                }
                _ => return None,
            }
        }
        let has_successor = self.scout.versions.len() > count;
        Some(
            self.scout
                .versions
                .pop_if(|_| has_successor)
                .map_or(Remainder::End, Remainder::Become),
        )
    }

    #[inline(always)]
    fn reduce(&mut self, version: &mut Version, step: Step, count: u32) -> Option<()> {
        let flat = self.frames.len() as u32;
        let (mut below, mut second) = (version.top, version.top);
        for _ in 0..count {
            second = below;
            below = match below.checked_sub(flat) {
                Some(event) => self.scout.events[event as usize].below,
                None if below > self.floor => below - 1,
                None => {
                    self.is_regular = false;
                    return None;
                }
            };
        }
        let state = self.grammar.goto(self.state_at(below), step.target());
        self.record(version, step, state, below, count);
        if below >= flat {
            return Some(());
        }
        let symbol = step.target();
        self.note_frame(below, |depth| Question::Goto { depth, symbol }, state);
        if below + 1 < self.lowest_slot {
            // Adding to a list leaves the stack as it was, so the list does not count as popped.
            let mut extends_list = count == 2 && self.grammar.is_list(symbol) && below + 1 < flat;
            if extends_list {
                let list = self.state_at(below + 1);
                self.note_frame(below + 1, |depth| Question::State { depth }, list);
                extends_list = list == state && self.state_at(second) == state;
            }
            self.lowest_slot = self.lowest_slot.min(below + 1 + u32::from(extends_list));
        }
        Some(())
    }

    #[inline]
    fn state_at(&self, entry: u32) -> StateId {
        match self.frames.get(entry as usize) {
            Some(frame) => frame.state,
            None => self.scout.events[entry as usize - self.frames.len()].state,
        }
    }

    #[inline]
    fn record(
        &mut self,
        version: &mut Version,
        step: Step,
        state: StateId,
        below: u32,
        detail: u32,
    ) {
        let index = self.scout.events.len() as u32;
        let (position, previous) = (version.position, version.last);
        self.scout.events.push(Event {
            step,
            state,
            position,
            below,
            detail,
            previous,
        });
        (version.state, version.last, version.top) =
            (state, index, index + self.frames.len() as u32);
    }
}
