//! The general engine: GLR with error recovery, for the stretches that are not deterministic.
//!
//! It starts from the flat stack, runs its versions in rounds of about one token, and hands back as
//! soon as one healthy version is left. If that version has a single reading, the reading is
//! replayed onto the flat stack. If it still has several, which only a later reduction will decide
//! between, the graph is left as it is, and the deterministic loop goes on above it, on a *floor*.

mod actions;
mod graph;
mod mending;
mod plain;
mod raw;
mod recovery;
mod replay;
mod versions;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use self::actions::Reading;
use self::graph::{Graph, NONE, Path, Vertex};
use self::recovery::Foothold;
pub(crate) use self::recovery::{RecoveryOptions, SUMMARY_DEPTH};
use self::replay::Replay;
use self::versions::{Status, Version};
use super::log::LogType;
use super::notes::Needs;
use super::session::{Resume, Run};
use super::stack::{Floor, Frame};
use crate::language::{ERROR, ERROR_STATE, Grammar};
use crate::lex::Token;
use crate::repair::Remedy;
use crate::tree::block::Block;

const ROUNDS_BETWEEN_PROGRESS_CALLS: u32 = 16;
/// Once this many readings of the whole text have been found, no further recovery starts.
const MOST_READINGS: u32 = 6;

/// Caps that keep the work for each token bounded, however ambiguous the text.
#[derive(Clone, Copy, PartialEq)]
struct Limits {
    /// How many versions survive a round, and the highest index that one may have during it.
    versions: usize,
    versions_in_round: usize,
    /// How many edges a vertex may have.
    edges: usize,
    /// How many ways back are followed at once.
    paths: usize,
}

impl Limits {
    /// Tree-sitter's.
    const USUAL: Self = Self {
        versions: 6,
        versions_in_round: 10,
        edges: 8,
        paths: 64,
    };
    /// For a second try at a stretch in which the usual ones may have dropped the valid reading.
    const WIDE: Self = Self {
        versions: 64,
        versions_in_round: 128,
        edges: 64,
        paths: 512,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::USUAL
    }
}

/// Whether to try again with wide limits when every version is stuck.
#[derive(Clone, Copy, Default, PartialEq)]
enum Retry {
    #[default]
    Possible,
    /// This is the second try. The first got stuck at this offset.
    UnderWay(u32),
    NoMore,
}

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
    /// The furthest offset that any version has reached.
    furthest: u32,
    rounds: u32,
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
        self.start(run, Retry::Possible);
    }

    fn start(&mut self, run: &Run<'_, '_>, retry: Retry) {
        let (position, scanner, token) = match self.origin {
            Resume::Lex(position, scanner) => (position, scanner, None),
            Resume::Token(token) => (token.lead, token.before, Some(token)),
        };
        self.graph.limits = if let Retry::UnderWay(_) = retry {
            Limits::WIDE
        } else {
            Limits::USUAL
        };
        self.graph.has_dropped = false;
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
            if let Some(outcome) = engine.round() {
                return outcome;
            }
        }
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
        let mut index = 0;
        while index < self.glr.versions.len() {
            self.catch_up(index);
            index += 1;
        }
        let lowest_cost = self.prune();
        let lowest_cost = match self.handle_stuck_versions() {
            ControlFlow::Continue(cost) => cost.unwrap_or(lowest_cost),
            ControlFlow::Break(outcome) => return outcome,
        };

        if let Some(start) = self.glr.shape_needed {
            // What is ambiguous here is likely to go on being so.
            let end = self.glr.furthest;
            return Some(Outcome::NeedsShape(
                start..end.saturating_add(end.saturating_sub(start)),
            ));
        }
        let best_cost = self
            .glr
            .best
            .as_ref()
            .map(|best| self.glr.graph.raws[best.root].cost);
        if self.glr.versions.is_empty() || best_cost.is_some_and(|cost| cost < lowest_cost) {
            return Some(Outcome::Finished(self.finish()));
        }
        if self.is_settled()
            && let Some(resume) = self.hand_back()
        {
            return Some(Outcome::Resolved(resume));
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
        if let (Status::Stuck(token), true) = (first.status, may_recover) {
            let token = self.glr.graph.raws.tokens[token as usize];
            cost = Some(self.cost(first));
            if self.try_again(&token) {
                return ControlFlow::Continue(None);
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

    /// Starts the stretch again if its limits may be to blame for an error at `token`, or if wider
    /// ones have not helped.
    fn try_again(&mut self, token: &Token) -> bool {
        let retry = match self.glr.retry {
            _ if self.glr.best.is_some() => Retry::Possible,
            Retry::Possible if self.glr.graph.has_dropped => Retry::UnderWay(token.start),
            Retry::UnderWay(first_failure) if token.start <= first_failure => Retry::NoMore,
            _ => Retry::Possible,
        };
        if retry == Retry::Possible {
            (self.glr.retry, self.glr.graph.limits) = (Retry::NoMore, Limits::USUAL);
            return false;
        }
        self.glr.start(self.run, retry);
        true
    }

    /// Whether one version is left, and all that the engine knows beyond its stack has lapsed.
    fn is_settled(&self) -> bool {
        let [version] = &self.glr.versions[..] else {
            return false;
        };
        let head = &self.glr.graph[version.head];
        let is_past_error = version.nodes_at_error.is_none_or(|nodes| {
            let last = (head.raw != NONE).then(|| &self.glr.graph.raws[head.raw]);
            head.nodes > nodes && last.is_some_and(|raw| raw.end > raw.start && !raw.has_error)
        });
        version.status == Status::Running
            && head.state != ERROR_STATE
            && version.summary.is_empty()
            && head.position >= self.glr.furthest
            && head.position > self.glr.origin_bounds().0
            && is_past_error
            && self.glr.best.is_none()
            && self.run.zones.next_start(head.position) > head.position
            && self.run.mender.script.next_zone(head.position) > head.position
    }

    fn hand_back(&mut self) -> Option<Resume> {
        let token = self.next_token(0);
        let Version {
            head,
            scanner,
            guard,
            ..
        } = self.glr.versions[0];
        let Vertex {
            state, position, ..
        } = self.glr.graph[head];
        let base = self.queue_only_reading();
        let shifts = |token: Token| {
            token.symbol != ERROR && self.grammar.step(state, token.symbol).is_shift()
        };
        if base.is_none() && !token.is_some_and(shifts) {
            // The loop would only come straight back.
            self.glr.given_token = token;
            return None;
        }

        if self.glr.needs.context {
            self.run.mender.note_recovery(position);
        }
        self.run.lexer.notes.fold(
            self.glr.notes_before,
            self.glr.origin_bounds().1,
            self.glr.needs,
        );
        let stack = &mut *self.run.stack;
        if let Some(slot) = base {
            self.glr
                .replay
                .run(&self.glr.graph.raws, slot, stack, self.run.lexer);
        } else {
            self.run.log.say(LogType::Parse, || {
                format!("postpone a choice at byte {position}")
            });
            let slot = stack.frames.len();
            stack
                .frames
                .push(Frame::base(state, position, stack.log.len()));
            stack.floors.push(Floor { slot, vertex: head });
            stack.watch_top();
            let vertex = &mut self.glr.graph[head];
            (vertex.slot, vertex.is_flat) = (slot as u32, true);
        }
        *self.run.guard = guard;
        Some(token.map_or(Resume::Lex(position, scanner), Resume::Token))
    }

    /// If the one version has one reading above the flat stack, queues that for replay and returns
    /// the slot that it stands on.
    fn queue_only_reading(&mut self) -> Option<usize> {
        let Glr {
            graph,
            versions,
            replay,
            ..
        } = &mut *self.glr;
        replay.clear();
        let mut at = versions[0].head;
        while !graph[at].is_flat {
            graph.expand(self.grammar, self.run.stack, at);
            let vertex = &graph[at];
            if vertex.next_edge != NONE || vertex.raw == NONE {
                return None;
            }
            replay.queue(vertex.raw, vertex.state);
            at = vertex.below;
        }
        Some(graph[at].slot as usize)
    }

    fn finish(&mut self) -> Option<Arc<Block>> {
        let Glr {
            graph,
            best,
            replay,
            ..
        } = &mut *self.glr;
        let best = best.take()?;
        replay.clear();
        for at in best.nodes.rev() {
            replay.queue(graph.raws.children[at as usize], ERROR_STATE);
        }
        replay.run(&graph.raws, 0, self.run.stack, self.run.lexer);
        Some(self.run.stack.finish(self.run.lexer, &best.end))
    }
}
