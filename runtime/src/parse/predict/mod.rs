//! The predictor decides a fork by simulating its alternatives on parse states alone.
//!
//! At most forks all alternatives but one get stuck within a few tokens, or lose to another on dynamic
//! precedence. No real nodes are needed to tell that. The predictor runs, merges and splits the
//! versions just as the GLR engine would, on a small `graph` of states, until one is left that has one
//! stack. The survivor's actions are then taken on the flat stack. Most forks have the shape of an
//! earlier one, and the prediction `cache` decides those without running any version.
//!
//! At anything else (a tie that only real nodes can break, an error, an empty token or rule, a
//! boundary) it gives up, and the GLR engine starts from the same fork. That engine asks for the same
//! tokens in the same order, so it gets them from a buffer, and the external scanner sees each place
//! only once.

mod buffer;
mod cache;
mod graph;
mod merge;
mod plan;
mod reduction;
mod simulation;

pub(super) use self::buffer::TokenBuffer;
use self::cache::{Cached, Prediction, PredictionCache, Question};
use self::graph::{Children, StateGraph};
use self::simulation::Simulation;
use super::context::Context;
use super::log::LogType;
use crate::fast_path::FastPath;
use crate::ids::StateId;
use crate::lex::Dependencies;
use crate::lex::{ScanState, Token, TokenSource};

#[derive(Clone, Copy)]
struct Version {
    state: StateId,
    is_running: bool,
    /// The top of its stack, as a vertex of the [`StateGraph`].
    top: u32,
    /// The extras that it has shifted since its last other token.
    extras: Children,
    position: u32,
    scanner: ScanState,
}

#[derive(Default)]
pub(super) struct Predictor {
    versions: Vec<Version>,
    graph: StateGraph,
    tokens: Vec<Token>,
    /// What the simulation under way has asked, and the answers.
    answers: Vec<(Question, u32)>,
    cache: PredictionCache,
}

impl Predictor {
    /// Takes the stack past the fork at `token` and returns the next token, if it can decide the fork
    /// without shifting one that starts at or past `limit`.
    pub fn decide(
        &mut self,
        context: &mut Context<'_, '_>,
        token: &Token,
        limit: u32,
    ) -> Option<Token> {
        let Context {
            stack,
            lexer,
            log,
            buffered,
            ..
        } = context;
        let dependencies_before = lexer.input.dependencies.count();
        self.tokens.clear();
        self.tokens.push(*token);
        let may_use_cache = FastPath::PredictionCache.is_on() && cache::is_regular(token, None);
        let cached = may_use_cache.then(|| match lexer.input.reader.is_utf8() {
            true => self.cache.look_up::<true>(stack, lexer, &mut self.tokens),
            false => self.cache.look_up::<false>(stack, lexer, &mut self.tokens),
        });
        if log.is_on() {
            let lexed = self.tokens[1..]
                .iter()
                .filter(|it| it.source != TokenSource::Demoted);
            lexed.for_each(|token| log.token(&mut lexer.input, token));
        }
        let prediction = match cached {
            Some(Cached::Decided(prediction)) => Some(prediction),
            Some(Cached::GaveUp) => None,
            Some(Cached::Unknown) | None => {
                buffered.refill(&self.tokens[1..]);
                self.explore(context, may_use_cache)
            }
        };
        let Context {
            stack,
            lexer,
            log,
            buffered,
            ..
        } = context;
        let Some(Prediction {
            moves,
            next,
            popped,
        }) = prediction.filter(|prediction| self.tokens[prediction.next].padding_start <= limit)
        else {
            self.cache.drop_unkept_moves();
            buffered.refill(&self.tokens[1..]);
            lexer
                .input
                .dependencies
                .fold(dependencies_before, token.start, Dependencies::NOTHING);
            return None;
        };
        let slot = popped.map_or(u32::MAX, |popped| stack.frames().len() as u32 - popped);
        let needed = Dependencies {
            slot,
            ..Dependencies::NOTHING
        };
        lexer
            .input
            .dependencies
            .fold(dependencies_before, token.start, needed);
        let moves = &self.cache.moves[moves];
        if log.is_on() {
            log.say(LogType::Parse, || {
                format!("settle the fork at byte {} by looking ahead", token.start)
            });
            plan::describe(moves, &self.tokens, lexer.input.grammar, log);
        }
        plan::follow(moves, &self.tokens, stack, &mut lexer.input);
        self.cache.drop_unkept_moves();
        Some(self.tokens[next])
    }

    /// Forgets the forks that it has decided.
    pub fn forget(&mut self) {
        self.cache = PredictionCache::default();
    }

    /// Runs the versions, and if it `may_learn`, tries to remember the outcome.
    #[inline(never)]
    fn explore(&mut self, context: &mut Context<'_, '_>, may_learn: bool) -> Option<Prediction> {
        let mut simulation = Simulation::new(self, context, may_learn);
        let next = simulation.run();
        let (lowest_slot, is_regular) = (simulation.lowest_slot, simulation.is_regular);
        let (grammar, stack) = (context.lexer.input.grammar, &*context.stack);

        if is_regular {
            self.cache.make_room();
        }
        let prediction = next.map(|next| {
            let moves = &mut self.cache.moves;
            let first = moves.len();
            plan::write(
                grammar,
                self.graph.actions_backwards(&self.versions[0]),
                moves,
            );
            Prediction {
                moves: first..moves.len(),
                next,
                popped: (stack.frames().len() as u32).checked_sub(lowest_slot),
            }
        });
        if is_regular {
            let fork = (stack.top().state, &self.tokens[0]);
            self.cache.learn(fork, &self.answers, prediction.as_ref());
        }
        prediction
    }
}
