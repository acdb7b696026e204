//! The general engine: GLR with error recovery, for the stretches that are not deterministic.
//!
//! It starts from the flat stack, runs its versions in rounds of about one token, and hands back as
//! soon as one healthy version is left. If that version has a single reading, the reading is
//! replayed onto the flat stack. If it still has several, which only a later reduction will decide
//! between, the graph is left as it is, and the deterministic loop goes on above it, on a *floor*.

mod actions;
mod graph;
mod hand_back;
pub(super) mod limits;
mod mending;
mod plain;
mod raw;
mod recovery;
mod replay;
mod ties;
mod versions;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use self::actions::Reading;
use self::graph::{Graph, Path};
use self::limits::{FirstTry, Retry};
use self::raw::NeedsShape;
use self::recovery::Foothold;
pub(crate) use self::recovery::{RecoveryOptions, SUMMARY_DEPTH};
use self::replay::Replay;
use self::versions::{Status, Version};
use super::log::LogType;
use super::notes::Needs;
use super::session::{Resume, Run};
use super::stack::Floor;
use crate::language::Grammar;
use crate::lex::Token;
use crate::repair::Remedy;
use crate::tree::block::Block;

const ROUNDS_BETWEEN_PROGRESS_CALLS: u32 = 16;
/// Once this many readings of the whole text have been found, no further recovery starts.
const MOST_READINGS: u32 = 6;

pub(super) enum Outcome {
    /// The deterministic loop can go on.
    Resolved(Resume),
    /// The root block. Only inconsistent tables can leave none.
    Finished(Option<Arc<Block>>),
    Cancelled,
    /// The parse must start again, with this zone.
    NeedsShape(Range<u32>),
    /// It must start again, to look for a repair from an earlier place.
    Rewind,
}

#[derive(Default)]
pub(super) struct Glr {
    graph: Graph,
    versions: Vec<Version>,
    /// Where the engine took over, and how many notes there were then.
    origin: Resume,
    notes_before: usize,
    needs: Needs,
    retry: Retry,
    first_try: FirstTry,

    /// The furthest offset that any version has reached.
    furthest: u32,
    rounds: u32,
    /// How many have been taken at each offset, if this round is crowded.
    empty_tokens: BTreeMap<u32, u32>,
    /// The token that the first version goes on with, if that is already known.
    given_token: Option<Token>,
    /// The last one lexed, which other versions may share.
    last_token: Option<Token>,
    summaries: Vec<Foothold>,
    best: Option<Reading>,
    accepted: u32,
    shape_needed: Option<u32>,
    paths: Vec<Path>,
    replay: Replay,
}

struct Engine<'e, 'r, 'a> {
    glr: &'e mut Glr,
    run: &'e mut Run<'r, 'a>,
    grammar: &'a Grammar,
}

impl Glr {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.graph.bytes()
    }

    /// Takes over from the deterministic loop.
    pub fn begin(&mut self, run: &mut Run<'_, '_>, from: Resume) {
        if run.stack.floors.is_empty() {
            self.graph.clear();
        }
        (self.origin, self.notes_before) = (from, run.lexer.notes.count());
        self.needs = Needs::NOTHING;
        let position = self.origin_bounds().1;
        run.log
            .say(LogType::Parse, || format!("fork at byte {position}"));
        self.first_try.clear();
        self.start(run, Retry::Possible);
    }

    fn start(&mut self, run: &Run<'_, '_>, retry: Retry) {
        let (position, scanner, token) = self.origin.parts();
        (self.graph.limits, self.graph.has_dropped, self.graph.work) = (retry.limits(), false, 0);
        self.versions.clear();
        self.versions.push(Version {
            head: self.graph.lift_top(run.stack, position),
            status: Status::Running,
            scanner,
            guard: *run.guard,
            nodes_at_error: None,
            summary: 0..0,
            cursor: run.mender.script.cursor_at(position),
            is_scripted: false,
        });
        self.summaries.clear();
        (self.retry, self.furthest, self.given_token, self.last_token) =
            (retry, position, token, token);
        (self.best, self.accepted, self.shape_needed) = (None, 0, None);
    }

    pub fn proceed(&mut self, run: &mut Run<'_, '_>) -> Outcome {
        let grammar = run.lexer.grammar;
        let mut engine = Engine {
            glr: self,
            run,
            grammar,
        };
        let is_due = engine.run.mender.is_due(engine.glr.origin_bounds().1);
        if is_due && engine.mend(None) == Remedy::Rewind {
            return Outcome::Rewind;
        }
        loop {
            if engine.glr.graph.is_due_for_collection() && engine.glr.best.is_none() {
                engine.glr.collect(&mut engine.run.stack.floors);
            }
            if let Some(outcome) = engine.round() {
                return outcome;
            }
        }
    }

    /// Frees what only dead versions had. Between rounds none is stuck.
    #[cold]
    fn collect(&mut self, floors: &mut [Floor]) {
        let old = std::mem::take(&mut self.summaries);
        let mut roots: Vec<_> = floors.iter_mut().map(|floor| &mut floor.vertex).collect();
        for Version { head, summary, .. } in &mut self.versions {
            let first = self.summaries.len() as u32;
            self.summaries
                .extend(&old[summary.start as usize..summary.end as usize]);
            *summary = first..self.summaries.len() as u32;
            roots.push(head);
        }
        roots.extend(self.first_try.heads());
        self.graph.collect(roots);
    }

    /// Where the engine took over: the end of the last token before, and the start of the next.
    fn origin_bounds(&self) -> (u32, u32) {
        match self.origin {
            Resume::Lex(position, _) => (position, position),
            Resume::Token(token) => (token.lead, token.start),
        }
    }
}

impl Engine<'_, '_, '_> {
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
            && let Some(outcome) = self.hand_back()
        {
            return Some(outcome);
        }
        self.glr.rounds = self.glr.rounds.wrapping_add(1);
        let is_due = self
            .glr
            .rounds
            .is_multiple_of(ROUNDS_BETWEEN_PROGRESS_CALLS);
        let is_recovering = self.glr.needs.context;
        (is_due && self.run.is_cancelled(self.glr.furthest, is_recovering))
            .then_some(Outcome::Cancelled)
    }

    /// That of the best reading of the whole text so far.
    fn best_cost(&self) -> Option<i64> {
        Some(self.glr.graph.raws[self.glr.best.as_ref()?.root].cost)
    }

    /// Runs a version until it is ahead of all others or, unless it is the first, level with them.
    fn catch_up(&mut self, index: usize) {
        let count = self.glr.versions.len();
        if count > 1 {
            self.run.log.say(LogType::Parse, || {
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
        let may_recover = self.glr.accepted < MOST_READINGS;
        let Some(first) = self.glr.versions.first() else {
            return ControlFlow::Continue(None);
        };
        let mut cost = None;
        // Recovery only adds to a version's cost, so it could not beat such a reading.
        let is_beaten = self.best_cost().is_some_and(|best| best < self.cost(first));
        if let (Some(token), true) = (self.stuck_token(first), may_recover) {
            cost = Some(self.cost(first));
            if is_beaten {
                return ControlFlow::Continue(cost);
            }
            match self.mend_error() {
                Remedy::Recover => self.start_recovery(0, &token),
                Remedy::Follow => return ControlFlow::Break(None),
                Remedy::Rewind => return ControlFlow::Break(Some(Outcome::Rewind)),
            }
        }
        self.glr.versions.retain(|version| !is_stuck(version));
        ControlFlow::Continue(cost)
    }
}
