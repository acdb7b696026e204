//! The prediction cache: how forks were decided, so that a fork of the same shape needs no simulation.
//! It plays the part of ANTLR's lookahead DFA.
//!
//! A simulation learns about its surroundings only by asking questions: where a reduction onto the flat
//! stack leads, and which token comes next in some state. Its next question, and in the end its
//! prediction, follow from the answers so far. So past simulations form a decision tree. Going down it
//! asks the same questions in the same order, and skips the versions that led to them.
//!
//! Offsets do not count as answers. That is sound for *regular* simulations, the only ones kept: all
//! versions cut the text into the same tokens, none of which is empty or changes the scanner's state.

use std::ops::Range;

use super::super::stack::{Frame, Stack};
use super::plan::Move;
use crate::ids::{LexStateId, StateId, SymbolId};
use crate::language::packed_action::PackedLexMode;
use crate::lex::{Lexer, Token, TokenSource};

/// A simulation that asks more is unlikely to be seen again.
pub(super) const MOST_QUESTIONS: usize = 120;
/// The tree is a hash table. When that is half full, it starts again, larger up to a point.
const TABLE_SIZES: [usize; 3] = [1 << 10, 1 << 13, 1 << 15];

/// Depths count down from the top of the flat stack. Tokens are numbered as they come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Question {
    /// The state after this symbol, above the frame at this depth.
    Goto {
        depth: u16,
        symbol: SymbolId,
    },
    State {
        depth: u16,
    },
    /// Whether the frames above this depth [are contiguous](are_contiguous).
    Contiguous {
        depth: u16,
    },
    /// The token in `state` that follows `token` or, if there is already one there, stands in for it.
    Lex {
        state: StateId,
        lex_state: LexStateId,
        external_set: u8,
        token: u8,
        follows: bool,
    },
    /// It has no answer, but makes a word out of a keyword.
    Demote {
        token: u8,
    },
    /// The end: an index into the predictions.
    Follow(u32),
    #[default]
    GiveUp,
}

const _: () = assert!(size_of::<Question>() == 8);

/// How a fork was decided.
#[derive(Clone)]
pub(super) struct Prediction {
    /// The survivor's moves, in [`PredictionCache::moves`].
    pub moves: Range<usize>,
    /// The token that it goes on with.
    pub next: usize,
    /// How many frames of the flat stack any version popped.
    pub popped: Option<u32>,
}

pub(super) enum Cached {
    Decided(Prediction),
    GaveUp,
    Unknown,
}

#[derive(Default)]
pub(super) struct PredictionCache {
    /// Each node with its key: its parent's index and the answer that leads to it. 0 is no key.
    nodes: Vec<(u64, Question)>,
    node_count: usize,
    predictions: Vec<Prediction>,
    pub moves: Vec<Move>,
}

/// Whether a token may be part of a regular simulation. `twin` is an earlier one from the same place.
#[inline]
pub(super) fn is_regular(token: &Token, twin: Option<&Token>) -> bool {
    token.start < token.end
        && token.before == token.after
        && twin.is_none_or(|twin| (twin.start, twin.end) == (token.start, token.end))
}

/// Whether each of the top frames has some text, and no extra lies between them or before `next`.
pub(super) fn are_contiguous(frames: &[Frame], next: &Token) -> bool {
    let leads = frames.iter().skip(1).map(|frame| frame.padding_start);
    (frames.iter().zip(leads.chain([next.padding_start])))
        .all(|(frame, padding_start)| frame.padding_start < frame.end && frame.end == padding_start)
}

#[inline]
pub(super) fn answer_for(token: &Token) -> u32 {
    let source = match token.source {
        TokenSource::Keyword => 1,
        TokenSource::Demoted => 2,
        _ => 0,
    };
    source << 16 | u32::from(token.symbol)
}

fn root_key(state: StateId, token: &Token) -> u64 {
    1 << 63 | u64::from(state) << 40 | u64::from(token.state) << 24 | u64::from(answer_for(token))
}

#[inline]
fn child_key(parent: usize, answer: u32) -> u64 {
    (parent as u64 + 1) << 32 | u64::from(answer)
}

impl PredictionCache {
    /// Goes down the tree for the fork at `tokens[0]`, and adds the tokens that it asks for.
    pub fn look_up<const UTF8: bool>(
        &self,
        stack: &Stack,
        lexer: &mut Lexer<'_>,
        tokens: &mut Vec<Token>,
    ) -> Cached {
        let frames = &stack.frames()[stack.boundary()..];
        let state_at = |depth: u16| Some(frames.iter().nth_back(depth.into())?.state);
        let mut key = root_key(stack.top().state, &tokens[0]);
        while let Ok(node) = self.find(key) {
            let answer = match self.nodes[node].1 {
                Question::Goto { depth, symbol } => {
                    state_at(depth).map(|below| lexer.input.grammar.goto(below, symbol).into())
                }
                Question::State { depth } => state_at(depth).map(u32::from),
                Question::Contiguous { depth } => state_at(depth).map(|_| {
                    are_contiguous(&frames[frames.len() - usize::from(depth)..], &tokens[0]).into()
                }),
                Question::Lex {
                    state,
                    lex_state,
                    external_set,
                    token,
                    follows,
                } => {
                    let known = tokens[usize::from(token)];
                    let end = if follows {
                        known.end
                    } else {
                        known.padding_start
                    };
                    let token = tokens.push_mut(Token { end, ..known });
                    lexer.advance::<UTF8>(
                        token,
                        state,
                        PackedLexMode {
                            lex_state,
                            external_set,
                        },
                    );
                    is_regular(token, Some(&known).filter(|_| !follows)).then(|| answer_for(token))
                }
                Question::Demote { token } => {
                    tokens.push(lexer.as_word(tokens[usize::from(token)]));
                    Some(0)
                }
                Question::Follow(prediction) => {
                    return Cached::Decided(self.predictions[prediction as usize].clone());
                }
                Question::GiveUp => return Cached::GaveUp,
            };
            let Some(answer) = answer else { break };
            key = child_key(node, answer);
        }
        Cached::Unknown
    }

    /// The index of the node with this key, or else where it would go.
    #[inline(always)]
    fn find(&self, key: u64) -> Result<usize, usize> {
        let mask = self.nodes.len().wrapping_sub(1);
        let mut at = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize & mask;
        loop {
            match self.nodes.get(at) {
                Some(&(found, _)) if found == key => return Ok(at),
                None | Some((0, _)) => return Err(at),
                Some(_) => at = (at + 1) & mask,
            }
        }
    }

    /// Removes the moves that no prediction in the tree has.
    #[inline]
    pub fn drop_unkept_moves(&mut self) {
        let kept = self
            .predictions
            .last()
            .map_or(0, |prediction| prediction.moves.end);
        self.moves.truncate(kept);
    }

    /// Makes room for one more simulation. Predictions from before no longer hold.
    pub fn make_room(&mut self) {
        let size = self.nodes.len();
        if 2 * (self.node_count + MOST_QUESTIONS + 1) > size || self.moves.len() > size {
            let larger = TABLE_SIZES.into_iter().find(|&larger| larger > size);
            *self = Self {
                nodes: vec![Default::default(); larger.unwrap_or(size)],
                ..Self::default()
            };
        }
    }

    /// Adds a regular simulation from `state` at `token`, for which room has been made.
    pub fn learn(
        &mut self,
        (state, token): (StateId, &Token),
        answers: &[(Question, u32)],
        prediction: Option<&Prediction>,
    ) {
        let last = prediction.map_or(Question::GiveUp, |prediction| {
            self.predictions.push(prediction.clone());
            Question::Follow(self.predictions.len() as u32 - 1)
        });
        let mut key = root_key(state, token);
        for &(question, answer) in answers.iter().chain([&(last, 0)]) {
            let node = self.find(key).unwrap_or_else(|vacant| {
                self.nodes[vacant] = (key, question);
                self.node_count += 1;
                vacant
            });
            debug_assert!(
                self.nodes[node].1 == question,
                "the same answers lead to the same question"
            );
            key = child_key(node, answer);
        }
    }
}
