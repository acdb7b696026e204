//! Decides a fork by running its alternatives on parse states alone.
//!
//! At most forks all alternatives but one get stuck within a few tokens, or lose to another on dynamic
//! precedence. No real nodes are needed to tell that. The scout runs, merges and splits the versions just
//! as the general engine would, on a small `graph` of states, until one is left that has one stack.
//! That survivor's steps are then taken on the flat stack. Most forks have the shape of an earlier
//! one, and `recall` decides those without running any version.
//!
//! At anything else (a tie that takes nodes to break, an error, an empty token or rule, a floor) it
//! gives up, and the general engine starts from the same fork. That engine asks for the same tokens in
//! the same order, so it gets them from a buffer, and the external scanner sees each place only once.

mod buffer;
mod foray;
mod graph;
mod meeting;
mod plan;
mod recall;
mod reduction;

use treewright_tables::StateId;

use self::buffer::TokenBuffer;
use self::foray::Foray;
use self::graph::{Graph, Span};
use self::recall::{Question, Recall, Recalled, Verdict};
use super::log::{Log, LogType};
use super::notes::Needs;
use super::stack::Stack;
use crate::lex::{Lexer, ScanState, Token};

#[derive(Clone, Copy)]
struct Version {
    state: StateId,
    is_running: bool,
    /// The top of its stack, as a vertex of the [`Graph`].
    top: u32,
    /// The extras that it has shifted since its last other token.
    extras: Span,
    position: u32,
    scanner: ScanState,
}

#[derive(Default)]
pub(super) struct Scout {
    versions: Vec<Version>,
    graph: Graph,
    tokens: Vec<Token>,
    /// What the foray under way has asked, and the answers.
    answers: Vec<(Question, u32)>,
    recall: Recall,
    /// The tokens that it has lexed in vain, for whoever goes over the same fork next.
    pub buffered: TokenBuffer,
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
        self.tokens.clear();
        self.tokens.push(*token);
        // A log has every token and renaming, which recalling leaves out.
        let may_recall = log.0.is_none() && recall::is_regular(token, None);
        let recalled = may_recall.then(|| self.recall.recall(stack, lexer, &mut self.tokens));
        let verdict = match recalled {
            Some(Recalled::Decided(verdict)) => Some(verdict),
            Some(Recalled::GaveUp) => None,
            Some(Recalled::Unknown) | None => {
                self.buffered.refill(&self.tokens[1..]);
                self.explore(stack, lexer, log, may_recall)
            }
        };
        let Some(Verdict {
            moves,
            next,
            popped,
        }) = verdict.filter(|verdict| self.tokens[verdict.next].lead <= limit)
        else {
            self.recall.drop_unkept_moves();
            self.buffered.refill(&self.tokens[1..]);
            lexer.notes.fold(notes_before, token.start, Needs::NOTHING);
            return None;
        };
        let slot = popped.map_or(u32::MAX, |popped| stack.frames.len() as u32 - popped);
        let needs = Needs {
            slot,
            ..Needs::NOTHING
        };
        lexer.notes.fold(notes_before, token.start, needs);
        let moves = &self.recall.moves[moves];
        if log.0.is_some() {
            log.say(LogType::Parse, || {
                format!("settle the fork at byte {} by looking ahead", token.start)
            });
            plan::describe(moves, &self.tokens, lexer.grammar, log);
        }
        plan::follow(moves, &self.tokens, stack, lexer);
        self.recall.drop_unkept_moves();
        Some(self.tokens[next])
    }

    /// Forgets the forks that it has decided.
    pub fn forget(&mut self) {
        self.recall = Recall::default();
    }

    /// Runs the versions, and if it `may_learn`, tries to remember the outcome.
    #[inline(never)]
    fn explore(
        &mut self,
        stack: &Stack,
        lexer: &mut Lexer<'_>,
        log: &mut Log,
        may_learn: bool,
    ) -> Option<Verdict> {
        let (grammar, folds) = (lexer.grammar, log.0.is_none());
        let mut foray = Foray::new(self, stack, lexer, log, may_learn);
        let next = foray.run();
        let (lowest_slot, is_regular) = (foray.lowest_slot, foray.is_regular);

        if is_regular {
            self.recall.make_room();
        }
        let verdict = next.map(|next| {
            let moves = &mut self.recall.moves;
            let first = moves.len();
            plan::write(
                grammar,
                self.graph.steps_backwards(&self.versions[0]),
                folds,
                moves,
            );
            Verdict {
                moves: first..moves.len(),
                next,
                popped: (stack.frames.len() as u32).checked_sub(lowest_slot),
            }
        });
        if is_regular {
            let fork = (stack.top().state, &self.tokens[0]);
            self.recall.learn(fork, &self.answers, verdict.as_ref());
        }
        verdict
    }
}
