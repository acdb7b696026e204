//! The GLR engine, with error recovery, for the stretches that are not deterministic.
//!
//! It starts from the flat stack, runs its versions in rounds of about one token, and exits as soon as
//! one healthy version is left. If that version has a single derivation, the derivation is replayed
//! onto the flat stack. If it still has several, which only a later reduction will decide between, the
//! graph is left as it is, and the LR loop goes on above it, on a *boundary*.

mod actions;
mod deterministic;
mod exit;
mod forest;
mod graph;
pub(super) mod limits;
mod recovery;
#[cfg(feature = "repair")]
mod repair;
mod replay;
mod script;
mod ties;
mod versions;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use self::actions::Derivation;
use self::forest::NeedsShape;
use self::graph::{Graph, Path};
use self::limits::{FirstTry, Retry};
use self::recovery::ResumePoint;
use self::replay::Replay;
use self::versions::{Status, Version};
use super::context::{Context, HandOver};
use super::forced::ForcedRanges;
use super::log::{Log, LogType};
use super::predict::TokenBuffer;
use super::progress::Progress;
use super::stack::Stack;
use crate::language::Grammar;
use crate::lex::Dependencies;
use crate::lex::{EmptyTokenGuard, Lexer, Token};
use crate::repair::{Remedy, RepairState};
use crate::tree::block::Block;

const ROUNDS_BETWEEN_PROGRESS_CALLS: u32 = 16;
/// Once this many derivations of the whole text have been found, no further recovery starts.
const MOST_DERIVATIONS: u32 = 6;

pub(super) enum Outcome {
    /// The LR loop can go on.
    Resolved(HandOver),
    /// The root block. Only inconsistent tables can leave none.
    Finished(Option<Arc<Block>>),
    Cancelled,
    /// The parse must start again, with this range forced.
    NeedsShape(Range<u32>),
    /// It must start again, to look for a repair from an earlier place.
    Rewind,
}

#[derive(Default)]
pub(super) struct Glr {
    graph: Graph,
    versions: Vec<Version>,
    /// Where the engine took over, and how many dependencies had been recorded by then.
    entry: HandOver,
    dependencies_before: usize,
    needed: Dependencies,
    retry: Retry,
    first_try: FirstTry,

    /// The furthest offset that any version has reached.
    furthest: u32,
    rounds: u32,
    /// How many empty tokens this round has taken at each offset. They count only among many versions.
    empty_tokens: BTreeMap<u32, u32>,
    /// The token that the first version goes on with, if that is already known.
    given_token: Option<Token>,
    /// The last one lexed, which other versions may share.
    last_token: Option<Token>,
    resume_points: Vec<ResumePoint>,
    best: Option<Derivation>,
    accepted: u32,
    shape_needed: Option<u32>,
    paths: Vec<Path>,
    replay: Replay,
}

/// The engine's state together with all that it works on. [`Context`] describes the other fields.
struct Engine<'e, 'r, 'a> {
    glr: &'e mut Glr,
    grammar: &'a Grammar,
    stack: &'e mut Stack,
    lexer: &'e mut Lexer<'a>,
    buffered: &'e mut TokenBuffer,
    guard: &'e mut EmptyTokenGuard,
    forced_ranges: &'e ForcedRanges,
    repair: &'e mut RepairState,
    log: &'e mut Log,
    progress: &'e mut Progress<'r>,
}

impl Glr {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.graph.bytes()
    }

    /// Parses until the LR loop can go on, or the parse ends. It takes over at `from`, or without that,
    /// goes on where it was cancelled.
    pub fn parse(&mut self, context: &mut Context<'_, '_>, from: Option<HandOver>) -> Outcome {
        let mut engine = Engine {
            glr: self,
            grammar: context.lexer.input.grammar,
            stack: context.stack,
            lexer: &mut context.lexer,
            buffered: context.buffered,
            guard: context.guard,
            forced_ranges: context.forced_ranges,
            repair: context.repair,
            log: context.log,
            progress: &mut context.progress,
        };
        if let Some(from) = from {
            engine.enter(from);
        }
        engine.run()
    }

    /// Frees what only dead versions had. Between rounds none is stuck.
    #[cold]
    fn collect(&mut self, stack: &mut Stack) {
        let old = std::mem::take(&mut self.resume_points);
        let mut roots: Vec<_> = stack.boundary_vertices().collect();
        for Version {
            head,
            resume_points,
            ..
        } in &mut self.versions
        {
            let first = self.resume_points.len() as u32;
            self.resume_points
                .extend(&old[resume_points.start as usize..resume_points.end as usize]);
            *resume_points = first..self.resume_points.len() as u32;
            roots.push(head);
        }
        roots.extend(self.first_try.heads());
        self.graph.collect(roots);
    }

    /// Where the engine took over: the end of the last token before, and the start of the next.
    fn entry_bounds(&self) -> (u32, u32) {
        match self.entry {
            HandOver::Lex(position, _) => (position, position),
            HandOver::Token(token) => (token.padding_start, token.start),
        }
    }
}

impl Engine<'_, '_, '_> {
    fn enter(&mut self, from: HandOver) {
        if self.stack.boundaries().is_empty() {
            self.glr.graph.clear();
        }
        (self.glr.entry, self.glr.dependencies_before) =
            (from, self.lexer.input.dependencies.count());
        self.glr.needed = Dependencies::NOTHING;
        let position = self.glr.entry_bounds().1;
        self.stack.rely_on_state(&mut self.lexer.input, position);
        self.log
            .say(LogType::Parse, || format!("fork at byte {position}"));
        self.glr.first_try.clear();
        self.start(Retry::Possible);
    }

    /// Starts with one version, at the place where the engine took over.
    fn start(&mut self, retry: Retry) {
        let glr = &mut *self.glr;
        let (position, scanner, token) = glr.entry.parts();
        (glr.graph.limits, glr.graph.has_dropped, glr.graph.work) = (retry.limits(), false, 0);
        glr.versions.clear();
        glr.versions.push(Version {
            head: glr.graph.materialise_top(self.stack, position),
            status: Status::Running,
            scanner,
            guard: *self.guard,
            nodes_at_error: None,
            resume_points: 0..0,
            cursor: self.repair.script.cursor_at(position),
            is_scripted: false,
        });
        glr.resume_points.clear();
        (glr.retry, glr.furthest, glr.given_token, glr.last_token) =
            (retry, position, token, token);
        (glr.best, glr.accepted, glr.shape_needed) = (None, 0, None);
    }

    fn run(&mut self) -> Outcome {
        #[cfg(feature = "repair")]
        if self.repair.is_due(self.glr.entry_bounds().1) && self.find_repair(None) == Remedy::Rewind
        {
            return Outcome::Rewind;
        }
        loop {
            if self.glr.graph.is_due_for_collection() && self.glr.best.is_none() {
                self.glr.collect(self.stack);
            }
            if let Some(outcome) = self.round() {
                return outcome;
            }
        }
    }

    fn round(&mut self) -> Option<Outcome> {
        if !self.glr.empty_tokens.is_empty() {
            self.glr.empty_tokens.clear();
        }
        let mut index = 0;
        while index < self.glr.versions.len() {
            self.catch_up(index);
            index += 1;
        }
        let lowest_cost = self.prune();
        self.review_limits();
        let lowest_cost = match self.handle_stuck_versions() {
            ControlFlow::Continue(cost) => cost.unwrap_or(lowest_cost),
            ControlFlow::Break(outcome) => return outcome,
        };

        if let Some(start) = self.glr.shape_needed {
            return Some(self.start_again(NeedsShape(start)));
        }
        if self.glr.versions.is_empty() || self.best_cost().is_some_and(|cost| cost < lowest_cost) {
            return Some(self.finish());
        }
        if self.is_settled()
            && let Some(outcome) = self.exit_glr()
        {
            return Some(outcome);
        }
        self.glr.rounds = self.glr.rounds.wrapping_add(1);
        let is_due = self
            .glr
            .rounds
            .is_multiple_of(ROUNDS_BETWEEN_PROGRESS_CALLS);
        let is_recovering = self.glr.needed.reads_stack;
        (is_due && self.progress.is_cancelled(self.glr.furthest, is_recovering))
            .then_some(Outcome::Cancelled)
    }

    /// The cost of the best derivation of the whole text so far.
    fn best_cost(&self) -> Option<i64> {
        Some(self.glr.graph.forest[self.glr.best.as_ref()?.root].cost)
    }

    /// Runs a version until it is ahead of all others or, unless it is the first, level with them.
    fn catch_up(&mut self, index: usize) {
        let count = self.glr.versions.len();
        if count > 1 {
            self.log.say(LogType::Parse, || {
                format!("version {} of {count}", index + 1)
            });
        }
        while self.glr.versions[index].status == Status::Running {
            let before = self.head(index).position;
            self.advance(index);
            let position = self.head(index).position;
            let is_level = index > 0 && position == self.glr.furthest && position > before;
            if position > self.glr.furthest || is_level {
                self.glr.furthest = position;
                break;
            }
        }
    }

    /// Starts recovery if the best version is stuck, and drops all other stuck ones. Returns the
    /// cost of the version that recovery started from, unless a repair ends the round.
    fn handle_stuck_versions(&mut self) -> ControlFlow<Option<Outcome>, Option<i64>> {
        let is_stuck = |version: &Version| matches!(version.status, Status::Stuck(_));
        let may_recover = self.glr.accepted < MOST_DERIVATIONS;
        let Some(first) = self.glr.versions.first() else {
            return ControlFlow::Continue(None);
        };
        let mut cost = None;
        // Recovery only adds to a version's cost, so it could not beat such a derivation.
        let is_beaten = self.best_cost().is_some_and(|best| best < self.cost(first));
        if let (Some(token), true) = (self.stuck_token(first), may_recover) {
            cost = Some(self.cost(first));
            if is_beaten {
                return ControlFlow::Continue(cost);
            }
            let remedy = cfg_select! {
                feature = "repair" => { self.repair_error() }
                _ => { Remedy::Recover }
            };
            match remedy {
                Remedy::Recover => self.start_recovery(0, &token),
                Remedy::Follow => return ControlFlow::Break(None),
                Remedy::Rewind => return ControlFlow::Break(Some(Outcome::Rewind)),
            }
        }
        self.glr.versions.retain(|version| !is_stuck(version));
        ControlFlow::Continue(cost)
    }
}
