//! Runs the scout's versions. `None` from any function here means that it gives up.

use treewright_tables::{Action, StateId};

use super::super::log::Log;
use super::super::stack::{Frame, Stack};
use super::graph::{Node, Span};
use super::recall::{MOST_QUESTIONS, Question, answer_for, are_plain, is_regular};
use super::{Scout, Version};
use crate::language::steps::Step;
use crate::language::{ERROR, Grammar};
use crate::lex::{Lexer, Stalls, Token, Way};

/// Bounds the work that is lost by giving up, as the [size](super::graph::Graph::size) of the graph.
const MOST_WORK: usize = 4096;
/// One version that has several stacks for longer is better left to the general engine, which suspends it.
const MOST_ROUNDS_ALONE: u32 = 10;

pub(super) struct Foray<'f, 'a> {
    pub scout: &'f mut Scout,
    pub frames: &'f [Frame],
    pub floor: u32,
    pub lexer: &'f mut Lexer<'a>,
    log: &'f mut Log,
    pub grammar: &'a Grammar,
    /// The index of the last token lexed, which other versions may share.
    last_lexed: usize,
    /// The lowest slot that any version has popped.
    pub lowest_slot: u32,
    /// Whether any version has shifted an extra.
    has_extras: bool,
    /// Whether its course follows from the scout's `answers`, so that it can be recalled.
    pub is_regular: bool,
}

impl<'f, 'a> Foray<'f, 'a> {
    pub fn new(
        scout: &'f mut Scout,
        stack: &'f Stack,
        lexer: &'f mut Lexer<'a>,
        log: &'f mut Log,
        is_regular: bool,
    ) -> Self {
        scout.graph.reset(stack.frames.len());
        scout.answers.clear();
        scout.tokens.truncate(1);
        let token = scout.tokens[0];
        scout.versions.clear();
        scout.versions.push(Version {
            state: stack.top().state,
            is_running: true,
            top: stack.top_slot() as u32,
            extras: Span::default(),
            position: token.lead,
            scanner: token.before,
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
            has_extras: false,
            is_regular,
        }
    }

    /// Runs rounds until one version with one stack is left, and returns the index of its next token.
    pub fn run(&mut self) -> Option<usize> {
        let mut furthest = self.scout.versions[0].position;
        let (mut given, mut rounds_alone) = (Some(0), 0);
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
            if let [only] = self.scout.versions[..] {
                if only.position >= furthest && self.scout.graph.has_one_stack(only.top) {
                    return self.next_token(0);
                }
                rounds_alone += 1;
                if rounds_alone > MOST_ROUNDS_ALONE {
                    return None;
                }
            } else {
                rounds_alone = 0;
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
            let buffered = (self.scout.buffered).take(state, position, scanner, self.lexer.states);
            let token = tokens.push_mut(buffered.unwrap_or(Token {
                end: position,
                after: scanner,
                ..Token::default()
            }));
            if buffered.is_none() {
                self.lexer
                    .advance_out_of_line(token, state, Stalls::Allowed);
                self.log.token(self.lexer, token);
            }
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
    #[inline]
    pub fn note_frame(
        &mut self,
        slot: u32,
        question: impl FnOnce(u16) -> Question,
        answer: StateId,
    ) {
        if !self.is_regular {
            return;
        }
        let depth = u16::try_from(self.frames.len() - 1 - slot as usize);
        self.is_regular &= depth.is_ok();
        let entry = (question(depth.unwrap_or_default()), answer.into());
        // The state of the top frame is part of the first question.
        let is_known = depth == Ok(0) && !matches!(entry.0, Question::Plain { .. });
        let is_same = |known: &(Question, u32)| known.1 == entry.1 && known.0 == entry.0;
        if !is_known && !self.scout.answers.iter().any(is_same) {
            self.note(entry.0, entry.1);
        }
    }

    /// Gives up if the stacks above `vertex` may have an extra or an empty frame. The general engine counts
    /// extras when it orders paths and compares nodes, and the scout does not know where they lie.
    pub fn require_plain_above(&mut self, vertex: u32) -> Option<()> {
        if self.has_extras {
            return None;
        }
        let Some(frames) = self.frames.get(vertex as usize + 1..) else {
            return Some(());
        };
        let is_plain = are_plain(frames, &self.scout.tokens[0]);
        self.note_frame(vertex, |depth| Question::Plain { depth }, is_plain.into());
        is_plain.then_some(())
    }

    /// Takes a version through a token, and returns it as it then is.
    #[inline]
    fn advance(&mut self, index: usize, mut token_index: usize) -> Option<Version> {
        let Token {
            mut symbol,
            lead,
            end,
            ..
        } = self.scout.tokens[token_index];
        if end == lead {
            return None;
        }
        let mut version = self.scout.versions[index];
        version.is_running = symbol != ERROR;
        while version.is_running {
            if self.scout.graph.size() > MOST_WORK {
                return None;
            }
            let step = self.grammar.step(version.state, symbol);
            if step.is_shift() || step.is_shift_extra() {
                self.shift(&mut version, step, step.target(), token_index);
                break;
            } else if step.is_error() {
                let mut word = self.scout.tokens[token_index];
                version.is_running = self.lexer.demote_keyword(&mut word, version.state);
                if version.is_running {
                    let token = token_index as u8;
                    self.note(Question::Demote { token }, 0);
                    (symbol, token_index) = (word.symbol, self.scout.tokens.len());
                    self.scout.tokens.push(word);
                }
                continue;
            }
            let mut successor = None;
            if step.is_reduce() && !step.has_precedence() {
                if let Some(new) = self.reduce_in_place(index, &version, step)? {
                    version = new;
                    continue;
                }
                successor = self.reduce(index, &version, step, 0)?;
            } else if let Some(state) = self.fork(index, &version, symbol, &mut successor)? {
                self.shift(&mut version, step, state, token_index);
                break;
            }
            match successor {
                Some(successor) => version = self.scout.versions.remove(successor),
                None => version.is_running = false,
            }
        }
        self.scout.versions[index] = version;
        Some(version)
    }

    /// Makes the reductions of a cell, and returns the state that it shifts to, if it does. `successor`
    /// becomes the new version that otherwise takes the place of this one.
    fn fork(
        &mut self,
        index: usize,
        version: &Version,
        token: u16,
        successor: &mut Option<usize>,
    ) -> Option<Option<StateId>> {
        for action in self.grammar.automaton.actions(version.state, token) {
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
                    let step = step.with_child_count(children);
                    *successor = (self.reduce(index, version, step, dynamic_precedence.into())?)
                        .or(*successor);
                }
                _ => return None,
            }
        }
        Some(None)
    }

    #[inline(always)]
    fn shift(&mut self, version: &mut Version, step: Step, state: StateId, token: usize) {
        let Token { end, after, .. } = self.scout.tokens[token];
        (version.position, version.scanner) = (end, after);
        let mut node = Node {
            step,
            state,
            token: token as u32,
            children: Span::default(),
            precedence: 0,
        };
        if step.is_shift_extra() {
            self.has_extras = true;
            version.extras = self.scout.graph.with_extra(version.extras, node);
        } else {
            node.children = std::mem::take(&mut version.extras);
            (version.state, version.top) =
                (state, self.scout.graph.push(version.top, node, version));
        }
    }
}
