//! The general engine's part in repair: it asks the mender about errors, and follows the script.
//!
//! The nodes that the script makes cost nothing, so versions compete just as on valid text.

use treewright_tables::StateId;

use super::super::log::{self, LogType};
use super::Engine;
use super::graph::NONE;
use super::limits::Retry;
use super::raw::RawId;
use super::versions::Status;
use crate::language::{ERROR, ERROR_STATE};
use crate::lex::Token;
use crate::repair::{EditKind, Origin, Remedy};

/// How many readings of a stack that is still ambiguous a search starts from.
const MOST_STACKS: usize = 8;

impl Engine<'_, '_, '_> {
    /// What to do now that the best version is stuck.
    pub(super) fn mend_error(&mut self) -> Remedy {
        if !self.run.mender.is_on() || self.glr.best.is_some() || self.glr.needs.context {
            return Remedy::Recover;
        }
        let mut furthest: Option<Token> = None;
        for version in &self.glr.versions {
            let Some(token) = self.stuck_token(version) else {
                return Remedy::Recover;
            };
            furthest = furthest.filter(|it| it.lead >= token.lead).or(Some(token));
        }
        let mender = &self.run.mender;
        match furthest.filter(|stuck| mender.is_new(stuck) && mender.can_afford(stuck)) {
            Some(stuck) => self.mend(Some(stuck)),
            None => Remedy::Recover,
        }
    }

    /// Has the mender search from where the engine took over, and goes back there if it succeeds.
    #[cold]
    pub(super) fn mend(&mut self, stuck: Option<Token>) -> Remedy {
        if let Some(stuck) = &stuck {
            self.run.log.say(LogType::Parse, || {
                let name = log::name(self.grammar, stuck.symbol);
                format!("look for a repair of {name} at byte {}", stuck.start)
            });
        }
        // The script will have the versions ask for other tokens.
        self.run.scout.buffered.clear();
        let origin = self.origin();
        let remedy = self.run.mender.mend(&origin, stuck, self.run.lexer);
        self.run.stack.next_stop = 0;
        if remedy == Remedy::Follow {
            self.glr.start(self.run, Retry::Possible);
        }
        remedy
    }

    fn origin(&mut self) -> Origin {
        let (position, scanner, token) = self.glr.origin.parts();
        let stack = &*self.run.stack;
        let mut frames = stack.frames.iter().skip(1);
        let outermost = frames.find(|frame| !self.grammar.is_list(frame.symbol));
        Origin {
            position,
            scanner,
            token,
            outermost: outermost.map_or(position, |frame| frame.start.min(frame.end)),
            stacks: self.stacks_at(position),
        }
    }

    /// The states of the flat stack from the top down, once for each way through its floors.
    fn stacks_at(&mut self, position: u32) -> Vec<Vec<StateId>> {
        let (graph, stack) = (&mut self.glr.graph, &*self.run.stack);
        if stack.floors.is_empty() {
            return vec![stack.frames.iter().rev().map(|it| it.state).collect()];
        }
        let head = graph.lift_top(stack, position);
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
                let is_extra = edge.raw != NONE && graph.raws[edge.raw].is_extra;
                states.extend((!is_extra).then(|| graph[edge.below].state));
                open.push((edge.below, states));
            }
        }
        done
    }

    /// The token that a version is to take, given the next one in the text.
    #[inline]
    pub(super) fn scripted(&mut self, index: usize, next: Option<Token>) -> Option<Token> {
        if self.run.mender.script.is_empty() {
            return next;
        }
        self.follow_script(index, next)
    }

    #[cold]
    fn follow_script(&mut self, index: usize, mut next: Option<Token>) -> Option<Token> {
        let mut deleted = Vec::new();
        let token = loop {
            let state = self.head(index).state;
            let (script, version) = (&self.run.mender.script, &mut self.glr.versions[index]);
            let Some(real) = next.filter(|_| state != ERROR_STATE) else {
                break next;
            };
            if !version.is_scripted && !script.is_due(&mut version.cursor, &real, self.grammar) {
                break next;
            }
            self.run.scout.buffered.clear();
            let edit = script.edit(version.cursor, version.scanner, self.run.lexer.states);
            if edit.kind != EditKind::Delete {
                version.is_scripted = true;
                break Some(edit.token);
            }
            version.cursor += 1;
            let (end, scanner) = (edit.token.end, version.scanner);
            deleted.push(edit.token);
            let stalls = crate::lex::Stalls::Allowed;
            next = Some(self.run.lexer.next(state, end, scanner, stalls));
        };
        self.delete(index, &deleted);
        token
    }

    /// Pushes an ERROR that holds some tokens, if there are any.
    fn delete(&mut self, index: usize, tokens: &[Token]) {
        if tokens.is_empty() {
            return;
        }
        let raws = &mut self.glr.graph.raws;
        let first = raws.children.len() as u32;
        for token in tokens {
            self.run.log.say(LogType::Parse, || {
                format!("delete {}", log::name(self.grammar, token.symbol))
            });
            let is_extra = self.grammar.is_extra_token(token.symbol);
            let raw = raws.token(self.grammar, token, is_extra);
            raws.children.push(raw);
        }
        let children = first..raws.children.len() as u32;
        let error = raws.branch(self.grammar, (ERROR, 0), children, 0);
        (raws[error].is_extra, raws[error].has_error) = (true, true);
        self.push(index, error, self.head(index).state);
    }

    /// The node for a token of the script, which a version is shifting.
    #[cold]
    pub(super) fn scripted_node(&mut self, index: usize, token: &Token, is_extra: bool) -> RawId {
        let version = &mut self.glr.versions[index];
        (version.is_scripted, version.cursor) = (false, version.cursor + 1);
        let raws = &mut self.glr.graph.raws;
        if token.start < token.end {
            return raws.token(self.grammar, token, is_extra);
        }
        self.run.log.say(LogType::Parse, || {
            format!("insert {}", log::name(self.grammar, token.symbol))
        });
        let raw = raws.missing(self.grammar, token);
        (raws[raw].cost, raws[raw].is_extra) = (0, is_extra);
        raw
    }

    /// Stops a version that has no action for a token of the script. Should it be the last, recovery
    /// must start from a real token.
    #[cold]
    pub(super) fn leave_script(&mut self, index: usize) {
        let cursor = (self.run.mender.script).cursor_at(self.head(index).position + 1);
        let version = &mut self.glr.versions[index];
        (version.is_scripted, version.cursor) = (false, cursor);
        match self.next_token(index) {
            Some(token) => self.get_stuck(index, &token),
            None => self.glr.versions[index].status = Status::Ended,
        }
    }
}
