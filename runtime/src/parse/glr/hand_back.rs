//! Returning to the flat stack, in the middle of the text or at its end.

use super::graph::{NONE, Vertex};
use super::limits::Retry;
use super::raw::NeedsShape;
use super::versions::{Status, Version};
use super::{Engine, Glr, Outcome};
use crate::language::{ERROR, ERROR_STATE};
use crate::lex::Token;
use crate::parse::log::LogType;
use crate::parse::session::Resume;
use crate::parse::stack::{Floor, Frame};

impl Engine<'_, '_, '_> {
    /// Whether one version is left, and all that the engine knows beyond its stack has lapsed.
    pub(super) fn is_settled(&self) -> bool {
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

    pub(super) fn hand_back(&mut self) -> Option<Outcome> {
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
        if !self.run.scout.buffered.give_up(self.grammar) {
            self.glr.given_token = token;
            return None;
        }
        let base = self.queue_only_reading();
        let shifts = |token: Token| {
            token.symbol != ERROR && self.grammar.step(state, token.symbol).is_shift()
        };
        if base.is_none() && !token.is_some_and(shifts) {
            // The loop would only come straight back.
            self.glr.given_token = token;
            return None;
        }

        if matches!(self.glr.retry, Retry::UnderWay { .. }) {
            self.end_second_try(true);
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
            let Glr { graph, replay, .. } = &mut *self.glr;
            if let Err(need) = replay.run(&graph.raws, slot, stack, self.run.lexer) {
                return Some(self.start_again(need));
            }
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
        let resume = token.map_or(Resume::Lex(position, scanner), Resume::Token);
        Some(Outcome::Resolved(resume))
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

    pub(super) fn finish(&mut self) -> Outcome {
        let Glr {
            graph,
            best,
            replay,
            ..
        } = &mut *self.glr;
        let Some(best) = best.take() else {
            return Outcome::Finished(None);
        };
        replay.clear();
        for at in best.nodes.rev() {
            replay.queue(graph.raws.children[at as usize], ERROR_STATE);
        }
        match replay.run(&graph.raws, 0, self.run.stack, self.run.lexer) {
            Ok(()) => Outcome::Finished(Some(self.run.stack.finish(self.run.lexer, &best.end))),
            Err(need) => self.start_again(need),
        }
    }

    pub(super) fn start_again(&self, NeedsShape(start): NeedsShape) -> Outcome {
        // What is ambiguous here is likely to go on being so.
        let end = self.glr.furthest;
        Outcome::NeedsShape(start..end.saturating_add(end.saturating_sub(start)))
    }
}
