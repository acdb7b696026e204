//! Starts a search for a repair from where the GLR engine took over.

use super::super::log::{self, LogType};
use super::Engine;
use super::forest::ForestId;
use super::limits::Retry;
use crate::ids::StateId;
use crate::lex::Token;
use crate::repair::{Remedy, SearchStart};

/// How many derivations of a stack that is still ambiguous a search starts from.
const MOST_STACKS: usize = 8;

impl Engine<'_, '_, '_> {
    /// What to do now that the best version is stuck.
    pub(super) fn repair_error(&mut self) -> Remedy {
        if !self.repair.is_on() || self.glr.best.is_some() || self.glr.needed.reads_stack {
            return Remedy::Recover;
        }
        let mut furthest: Option<Token> = None;
        for version in &self.glr.versions {
            let Some(token) = self.stuck_token(version) else {
                return Remedy::Recover;
            };
            furthest = furthest
                .filter(|it| it.padding_start >= token.padding_start)
                .or(Some(token));
        }
        let repair = &self.repair;
        match furthest.filter(|stuck| repair.is_new(stuck) && repair.can_afford(stuck)) {
            Some(stuck) => self.find_repair(Some(stuck)),
            None => Remedy::Recover,
        }
    }

    /// Searches for a repair from where the engine took over, and goes back there if it succeeds.
    #[cold]
    pub(super) fn find_repair(&mut self, stuck: Option<Token>) -> Remedy {
        #[cfg(feature = "trace")]
        self.log.record(|it| it.error(stuck.map(|it| it.start)));
        if let Some(stuck) = &stuck {
            self.log.say(LogType::Parse, || {
                let name = log::name(self.grammar, stuck.symbol);
                format!("look for a repair of {name} at byte {}", stuck.start)
            });
        }
        // The script will have the versions ask for other tokens.
        self.buffered.clear();
        let search_start = self.search_start();
        let hits = self.repair.cache_hits();
        let remedy = self.repair.find_repair(&search_start, stuck, self.lexer);
        if self.repair.cache_hits() != hits {
            self.log.say(LogType::Parse, || {
                format!("recall a search from byte {}", search_start.position)
            });
        }
        self.stack.stop_at(0);
        if remedy == Remedy::Follow {
            self.start(Retry::Possible);
        }
        remedy
    }

    fn search_start(&mut self) -> SearchStart {
        let (position, scanner, token) = self.glr.entry.parts();
        let stack = &*self.stack;
        let mut frames = stack.frames().iter().skip(1);
        let outermost = frames.find(|frame| !self.grammar.is_list(frame.symbol));
        SearchStart {
            position,
            scanner,
            token,
            outermost: outermost.map_or(position, |frame| frame.start.min(frame.end)),
            is_flush: outermost.is_some_and(|frame| {
                frame.start < frame.end
                    && self.lexer.input.reader.source().point(frame.start).column == 0
            }),
            stacks: self.stacks_at(position),
        }
    }

    /// The states of the flat stack from the top down, once for each way through its boundaries.
    fn stacks_at(&mut self, position: u32) -> Vec<Vec<StateId>> {
        let (graph, stack) = (&mut self.glr.graph, &*self.stack);
        if stack.boundaries().is_empty() {
            return vec![stack.frames().iter().rev().map(|it| it.state).collect()];
        }
        let head = graph.materialise_top(stack, position);
        let (mut done, mut open) = (Vec::new(), vec![(head, vec![graph[head].state])]);
        while let Some((at, mut states)) = open.pop() {
            graph.expand(self.grammar, stack, at);
            let mut ways: Vec<_> = graph.edges(at).map(|edge| graph[edge]).collect();
            ways.dedup_by_key(|edge| edge.below);
            ways.truncate(MOST_STACKS - done.len() - open.len());
            if ways.is_empty() {
                done.push(states);
                continue;
            }
            while let Some(edge) = ways.pop() {
                let mut states = match ways.is_empty() {
                    true => std::mem::take(&mut states),
                    false => states.clone(),
                };
                let is_extra = edge.node != ForestId::NONE && graph.forest[edge.node].is_extra;
                states.extend((!is_extra).then(|| graph[edge.below].state));
                open.push((edge.below, states));
            }
        }
        done
    }
}
