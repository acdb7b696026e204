//! Follows the script of repairs, which puts its own tokens in the place of some in the text.
//!
//! The nodes that the script makes cost nothing, so versions compete just as on valid text.

use super::super::log::{self, LogType};
use super::Engine;
use super::forest::ForestId;
use super::versions::Status;
use crate::ids::ProductionId;
use crate::language::{ERROR, ERROR_STATE};
use crate::lex::Token;
use crate::repair::EditKind;

impl Engine<'_, '_, '_> {
    /// The token that a version is to take, given the next one in the text.
    #[inline]
    pub(super) fn scripted(&mut self, index: usize, next: Option<Token>) -> Option<Token> {
        if self.repair.script.is_empty() {
            return next;
        }
        self.follow_script(index, next)
    }

    #[cold]
    fn follow_script(&mut self, index: usize, mut next: Option<Token>) -> Option<Token> {
        let mut deleted = Vec::new();
        let token = loop {
            let state = self.head(index).state;
            let (script, version) = (&self.repair.script, &mut self.glr.versions[index]);
            let Some(real) = next.filter(|_| state != ERROR_STATE) else {
                break next;
            };
            if !version.is_scripted && !script.is_due(&mut version.cursor, &real, self.grammar) {
                break next;
            }
            self.buffered.clear();
            let edit = script.edit(version.cursor, version.scanner, self.lexer.input.states);
            if edit.kind != EditKind::Delete {
                version.is_scripted = true;
                break Some(edit.token);
            }
            version.cursor += 1;
            let (end, scanner) = (edit.token.end, version.scanner);
            deleted.push(edit.token);
            let empty_tokens = crate::lex::EmptyTokens::Allowed;
            next = Some(self.lexer.next(state, end, scanner, empty_tokens));
        };
        self.delete(index, &deleted);
        token
    }

    /// Pushes an ERROR that holds some tokens, if there are any.
    fn delete(&mut self, index: usize, tokens: &[Token]) {
        if tokens.is_empty() {
            return;
        }
        let forest = &mut self.glr.graph.forest;
        let first = forest.children.len() as u32;
        for token in tokens {
            self.log.say(LogType::Parse, || {
                format!("delete {}", log::name(self.grammar, token.symbol))
            });
            let is_extra = self.grammar.is_extra_token(token.symbol);
            let node = forest.token(self.grammar, token, is_extra);
            forest.children.push(node);
        }
        let children = first..forest.children.len() as u32;
        let error = forest.branch(self.grammar, (ERROR, ProductionId::PLAIN), children, 0);
        (forest[error].is_extra, forest[error].has_error) = (true, true);
        self.push(index, error, self.head(index).state);
    }

    /// The node for a token of the script, which a version is shifting.
    #[cold]
    pub(super) fn scripted_node(
        &mut self,
        index: usize,
        token: &Token,
        is_extra: bool,
    ) -> ForestId {
        let version = &mut self.glr.versions[index];
        (version.is_scripted, version.cursor) = (false, version.cursor + 1);
        let forest = &mut self.glr.graph.forest;
        if token.start < token.end {
            return forest.token(self.grammar, token, is_extra);
        }
        self.log.say(LogType::Parse, || {
            format!("insert {}", log::name(self.grammar, token.symbol))
        });
        let node = forest.missing(self.grammar, token);
        (forest[node].cost, forest[node].is_extra) = (0, is_extra);
        node
    }

    /// Stops a version that has no action for a token of the script. Should it be the last, recovery
    /// must start from a real token.
    #[cold]
    pub(super) fn leave_script(&mut self, index: usize) {
        let cursor = (self.repair.script).cursor_at(self.head(index).position + 1);
        let version = &mut self.glr.versions[index];
        (version.is_scripted, version.cursor) = (false, cursor);
        match self.next_token(index) {
            Some(token) => self.get_stuck(index, &token),
            None => self.glr.versions[index].status = Status::Ended,
        }
    }
}
