//! Leaves the GLR engine for the flat stack, in the middle of the text or at its end.

use super::forest::{ForestId, NeedsShape};
use super::graph::{Vertex, VertexId};
use super::limits::Retry;
use super::versions::{Status, Version};
use super::{Engine, Glr, Outcome};
use crate::language::{ERROR, ERROR_STATE};
use crate::lex::Token;
use crate::parse::context::HandOver;
use crate::parse::log::LogType;

impl Engine<'_, '_, '_> {
    /// Whether one version is left, and the engine knows nothing that matters beyond that version's
    /// stack.
    pub(super) fn is_settled(&self) -> bool {
        let [version] = &self.glr.versions[..] else {
            return false;
        };
        let head = &self.glr.graph[version.head];
        let is_past_error = version.nodes_at_error.is_none_or(|nodes| {
            let last = (head.node != ForestId::NONE).then(|| &self.glr.graph.forest[head.node]);
            head.nodes > nodes && last.is_some_and(|node| node.end > node.start && !node.has_error)
        });
        version.status == Status::Running
            && head.state != ERROR_STATE
            && version.resume_points.is_empty()
            && head.position >= self.glr.furthest
            && head.position > self.glr.entry_bounds().0
            && is_past_error
            && self.glr.best.is_none()
            && self.forced_ranges.next_start(head.position) > head.position
            && self.repair.script.next_forced(head.position) > head.position
    }

    pub(super) fn exit_glr(&mut self) -> Option<Outcome> {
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
        if !self.buffered.give_up(self.grammar) {
            self.glr.given_token = token;
            return None;
        }
        let base = self.queue_only_derivation();
        let shifts = |token: Token| {
            token.symbol != ERROR && self.grammar.action(state, token.symbol).is_shift()
        };
        if base.is_none() && !token.is_some_and(shifts) {
            // The LR loop would only come straight back.
            self.glr.given_token = token;
            return None;
        }

        if matches!(self.glr.retry, Retry::UnderWay { .. }) {
            self.end_second_try(true);
        }
        if self.glr.needed.reads_stack {
            self.repair.note_recovery(position);
        }
        self.lexer.input.dependencies.fold(
            self.glr.dependencies_before,
            self.glr.entry_bounds().1,
            self.glr.needed,
        );
        let stack = &mut *self.stack;
        if let Some(slot) = base {
            let Glr { graph, replay, .. } = &mut *self.glr;
            if let Err(need) = replay.run(&graph.forest, slot, stack, &mut self.lexer.input) {
                return Some(self.start_again(need));
            }
        } else {
            self.log.say(LogType::Parse, || {
                format!("postpone a choice at byte {position}")
            });
            let slot = stack.push_boundary(head, state, position);
            let vertex = &mut self.glr.graph[head];
            (vertex.slot, vertex.is_flat) = (slot as u32, true);
        }
        *self.guard = guard;
        let resume = token.map_or(HandOver::Lex(position, scanner), HandOver::Token);
        Some(Outcome::Resolved(resume))
    }

    /// If the one version has one derivation above the flat stack, queues that for replay and returns
    /// the slot that it stands on.
    fn queue_only_derivation(&mut self) -> Option<usize> {
        let Glr {
            graph,
            versions,
            replay,
            ..
        } = &mut *self.glr;
        replay.clear();
        let mut at = versions[0].head;
        while !graph[at].is_flat {
            graph.expand(self.grammar, self.stack, at);
            let vertex = &graph[at];
            if vertex.next_edge != VertexId::NONE || vertex.node == ForestId::NONE {
                return None;
            }
            replay.queue(vertex.node, vertex.state);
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
            replay.queue(graph.forest.children[at as usize], ERROR_STATE);
        }
        match replay.run(&graph.forest, 0, self.stack, &mut self.lexer.input) {
            Ok(()) => Outcome::Finished(Some(self.stack.finish(&mut self.lexer.input, &best.end))),
            Err(need) => self.start_again(need),
        }
    }

    pub(super) fn start_again(&self, NeedsShape(start): NeedsShape) -> Outcome {
        // The ambiguity is likely to go on, so twice the length seen so far is forced.
        let end = self.glr.furthest;
        Outcome::NeedsShape(start..end.saturating_add(end.saturating_sub(start)))
    }
}
