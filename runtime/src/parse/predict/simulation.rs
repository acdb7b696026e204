//! One run of the predictor's versions. `None` from any function here means that the predictor gives
//! up.

use super::super::context::Context;
use super::super::log::Log;
use super::super::stack::Frame;
use super::cache::{MOST_QUESTIONS, Question, answer_for, are_contiguous, is_regular};
use super::graph::{Children, Item};
use super::{Predictor, TokenBuffer, Version};
use crate::ids::{Action, StateId, SymbolId};
use crate::language::packed_action::PackedAction;
use crate::language::packed_action::PackedLexMode;
use crate::language::{ERROR, Grammar};
use crate::lex::{EmptyTokens, Lexer, Token};

/// Bounds the work that is lost by giving up, as the [size](super::graph::StateGraph::size) of the graph.
const MOST_WORK: usize = 4096;
/// One version that has several stacks for longer is better left to the GLR engine, which suspends its
/// graph.
const MOST_ROUNDS_ALONE: u32 = 10;

pub(super) struct Simulation<'f, 'a> {
    pub predictor: &'f mut Predictor,
    pub frames: &'f [Frame],
    pub boundary: u32,
    pub lexer: &'f mut Lexer<'a>,
    log: &'f mut Log,
    buffered: &'f mut TokenBuffer,
    pub grammar: &'a Grammar,
    /// The index of the last token lexed, which other versions may share.
    last_lexed: usize,
    /// The lowest slot that any version has popped.
    pub lowest_slot: u32,
    /// Whether any version has shifted an extra.
    has_extras: bool,
    /// Whether the simulation's course follows from the predictor's `answers`, so that it can be
    /// cached.
    pub is_regular: bool,
}

impl<'f, 'a> Simulation<'f, 'a> {
    pub fn new(
        predictor: &'f mut Predictor,
        context: &'f mut Context<'_, 'a>,
        is_regular: bool,
    ) -> Self {
        let Context {
            stack,
            lexer,
            log,
            buffered,
            ..
        } = context;
        predictor.graph.reset(stack.frames().len());
        predictor.answers.clear();
        predictor.tokens.truncate(1);
        let token = predictor.tokens[0];
        predictor.versions.clear();
        predictor.versions.push(Version {
            state: stack.top().state,
            is_running: true,
            top: stack.top_slot() as u32,
            extras: Children::default(),
            position: token.padding_start,
            scanner: token.before,
        });
        Self {
            predictor,
            frames: stack.frames(),
            boundary: stack.boundary() as u32,
            grammar: lexer.input.grammar,
            lexer,
            log,
            buffered,
            last_lexed: 0,
            lowest_slot: u32::MAX,
            has_extras: false,
            is_regular,
        }
    }

    /// Runs rounds until one version with one stack is left, and returns the index of its next token.
    pub fn run(&mut self) -> Option<usize> {
        let mut furthest = self.predictor.versions[0].position;
        let (mut given, mut rounds_alone) = (Some(0), 0);
        loop {
            let mut index = 0;
            while let Some(version) = self.predictor.versions.get(index) {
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
            if let [only] = self.predictor.versions[..] {
                if only.position >= furthest && self.predictor.graph.has_one_stack(only.top) {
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
        } = self.predictor.versions[index];
        let mode = self.grammar.automaton.mode(state);
        if mode.ends_extra() {
            return None;
        }
        let tokens = &mut self.predictor.tokens;
        if !self
            .lexer
            .can_share(&tokens[self.last_lexed], state, position, scanner)
        {
            self.last_lexed = tokens.len();
            let buffered = self
                .buffered
                .take(state, position, scanner, self.lexer.input.states);
            let token = tokens.push_mut(buffered.unwrap_or(Token {
                end: position,
                after: scanner,
                ..Token::default()
            }));
            if buffered.is_none() {
                self.lexer
                    .advance_out_of_line(token, state, EmptyTokens::Allowed);
                self.log.token(&mut self.lexer.input, token);
            }
            self.note_last_token();
        }
        Some(self.last_lexed)
    }

    fn note_last_token(&mut self) {
        let Some((new, earlier)) = self
            .predictor
            .tokens
            .split_last()
            .filter(|_| self.is_regular)
        else {
            return;
        };
        let twin = earlier
            .iter()
            .position(|token| token.padding_start == new.padding_start);
        self.is_regular = is_regular(new, twin.map(|twin| &earlier[twin]));
        let before = || {
            earlier
                .iter()
                .rposition(|token| token.end == new.padding_start)
        };
        let PackedLexMode {
            lex_state,
            external_set,
        } = PackedLexMode::of(self.grammar, new.state);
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
        self.is_regular &= self.predictor.answers.len() < MOST_QUESTIONS;
        if self.is_regular {
            self.predictor.answers.push((question, answer));
        }
    }

    /// Notes a question about the frame in `slot`, unless it has been asked before.
    #[inline]
    pub fn note_frame(&mut self, slot: u32, question: impl FnOnce(u16) -> Question, answer: u32) {
        if !self.is_regular {
            return;
        }
        let depth = u16::try_from(self.frames.len() - 1 - slot as usize);
        self.is_regular &= depth.is_ok();
        let entry = (question(depth.unwrap_or_default()), answer);
        // The state of the top frame is part of the first question.
        let is_known = depth == Ok(0) && !matches!(entry.0, Question::Contiguous { .. });
        let is_same = |known: &(Question, u32)| known.1 == entry.1 && known.0 == entry.0;
        if !is_known && !self.predictor.answers.iter().any(is_same) {
            self.note(entry.0, entry.1);
        }
    }

    /// Gives up if the stacks above `vertex` may have an extra or an empty frame. The GLR engine counts
    /// extras when it orders paths and compares nodes, and the predictor does not know where they lie.
    pub fn require_contiguous_above(&mut self, vertex: u32) -> Option<()> {
        if self.has_extras {
            return None;
        }
        let Some(frames) = self.frames.get(vertex as usize + 1..) else {
            return Some(());
        };
        let is_contiguous = are_contiguous(frames, &self.predictor.tokens[0]);
        self.note_frame(
            vertex,
            |depth| Question::Contiguous { depth },
            is_contiguous.into(),
        );
        is_contiguous.then_some(())
    }

    /// Takes a version through a token, and returns it as it then is.
    #[inline]
    fn advance(&mut self, index: usize, mut token_index: usize) -> Option<Version> {
        let Token {
            mut symbol,
            padding_start,
            end,
            ..
        } = self.predictor.tokens[token_index];
        if end == padding_start {
            return None;
        }
        let mut version = self.predictor.versions[index];
        version.is_running = symbol != ERROR;
        while version.is_running {
            if self.predictor.graph.size() > MOST_WORK {
                return None;
            }
            let action = self.grammar.action(version.state, symbol);
            if action.is_shift() || action.is_shift_extra() {
                self.shift(&mut version, action, action.state(), token_index);
                break;
            } else if action.is_error() {
                let mut word = self.predictor.tokens[token_index];
                version.is_running = self.lexer.demote_keyword(&mut word, version.state);
                if version.is_running {
                    let token = token_index as u8;
                    self.note(Question::Demote { token }, 0);
                    (symbol, token_index) = (word.symbol, self.predictor.tokens.len());
                    self.predictor.tokens.push(word);
                }
                continue;
            }
            let mut successor = None;
            if action.is_reduce() && !action.has_precedence() {
                if let Some(new) = self.reduce_in_place(index, &version, action)? {
                    version = new;
                    continue;
                }
                successor = self.reduce(index, &version, action, 0)?;
            } else if let Some(state) = self.take_cell(index, &version, symbol, &mut successor)? {
                self.shift(&mut version, action, state, token_index);
                break;
            }
            match successor {
                Some(successor) => version = self.predictor.versions.remove(successor),
                None => version.is_running = false,
            }
        }
        self.predictor.versions[index] = version;
        Some(version)
    }

    /// Makes the reductions of a cell, and returns the state that it shifts to, if it does. `successor`
    /// becomes the new version that otherwise takes the place of this one.
    fn take_cell(
        &mut self,
        index: usize,
        version: &Version,
        token: SymbolId,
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
                    let action = self.grammar.reduction(symbol, production);
                    let action = action.with_child_count(children);
                    *successor =
                        (self.reduce(index, version, action, dynamic_precedence.into())?)
                            .or(*successor);
                }
                _ => return None,
            }
        }
        Some(None)
    }

    #[inline(always)]
    fn shift(&mut self, version: &mut Version, action: PackedAction, state: StateId, token: usize) {
        let Token { end, after, .. } = self.predictor.tokens[token];
        (version.position, version.scanner) = (end, after);
        let mut node = Item {
            action,
            state,
            token: token as u32,
            children: Children::default(),
            precedence: 0,
        };
        if action.is_shift_extra() {
            self.has_extras = true;
            version.extras = self.predictor.graph.with_extra(version.extras, node);
        } else {
            node.children = std::mem::take(&mut version.extras);
            (version.state, version.top) =
                (state, self.predictor.graph.push(version.top, node, version));
        }
    }
}
