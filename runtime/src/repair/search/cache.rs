//! Remembers searches, so that a keystroke does not repair the other errors of its text again.
//!
//! A search is a function of its request and of the text from its start to where it stopped reading. So the
//! cache is keyed by those, with offsets counted from the search's start, and needs to know nothing of edits.
//! The steps that were left are not part of the key: a search is kept, and given to a later request, only if
//! its `ample_steps` were left, so that the limit made no difference.

use std::collections::HashMap;

use super::super::script::TokenEdit;
use super::{Finding, Plan, Request, Workspace};
use crate::lex::{Encoding, Lexer, ScanStates, Token, TokenSource};
use crate::position::Span;

/// Once the newer searches hold this many bytes, the older ones are forgotten.
const GENERATION_BYTES: usize = 1 << 19;

/// All that is known of a search before it runs, with the text up to the error.
#[derive(Default, PartialEq, Eq, Hash)]
struct Key(Vec<u8>);

struct Entry {
    /// The text after the error that the search read. It is short of `Finding::reach` at the end of the text.
    rest: Vec<u8>,
    finding: Finding,
    /// The scanner's states that the finding's tokens refer to.
    states: ScanStates,
}

#[derive(Default)]
pub(in super::super) struct SearchCache {
    newer: HashMap<Key, Vec<Entry>>,
    older: HashMap<Key, Vec<Entry>>,
    newer_bytes: usize,
    /// How many requests it has answered. It wraps.
    pub hits: u32,
}

impl SearchCache {
    /// Like [`super::run`]. Only a reparse is answered from the cache, so that a fresh parse depends on no
    /// earlier one, even if the scanner has global variables.
    pub fn run(
        &mut self,
        request: &Request<'_>,
        is_reparse: bool,
        workspace: &mut Workspace,
        lexer: &mut Lexer<'_>,
    ) -> Finding {
        let Some(key) = Key::of(request, lexer) else {
            return super::run(request, workspace, lexer);
        };
        let (origin, error) = (request.search_start.position, request.stuck.end);
        let mut applies = |entry: &Entry| {
            let rest = error..origin.saturating_add(entry.finding.reach);
            is_reparse
                && entry.finding.ample_steps <= request.steps
                && lexer.input.reader.copy(rest) == entry.rest
        };
        let known = [&mut self.newer, &mut self.older]
            .into_iter()
            .find_map(|searches| {
                let entries = searches.get_mut(&key)?;
                let index = entries.iter().rposition(&mut applies)?;
                Some(entries.swap_remove(index))
            });
        if let Some(entry) = known {
            self.hits = self.hits.wrapping_add(1);
            let finding = moved(&entry.finding, origin, &entry.states, lexer.input.states);
            self.keep(key, entry);
            return finding;
        }
        let finding = super::run(request, workspace, lexer);
        if finding.ample_steps <= request.steps
            && finding.reach.saturating_sub(origin) as usize <= GENERATION_BYTES
        {
            let mut states = ScanStates::default();
            let entry = Entry {
                rest: lexer.input.reader.copy(error..finding.reach),
                finding: moved(
                    &finding,
                    origin.wrapping_neg(),
                    lexer.input.states,
                    &mut states,
                ),
                states,
            };
            self.keep(key, entry);
        }
        finding
    }

    fn keep(&mut self, key: Key, entry: Entry) {
        /// Errors that look alike up to their tokens share a key, and are told apart one by one.
        const MOST_ALIKE: usize = 8;
        if self.newer_bytes > GENERATION_BYTES {
            (self.older, self.newer_bytes) = (std::mem::take(&mut self.newer), 0);
        }
        let edits: usize = entry.finding.plans.iter().map(|it| it.edits.len()).sum();
        self.newer_bytes +=
            key.0.len() + entry.rest.len() + edits * size_of::<TokenEdit>() + size_of::<Entry>();
        let entries = self.newer.entry(key).or_default();
        entries.drain(..entries.len().saturating_sub(MOST_ALIKE - 1));
        entries.push(entry);
    }
}

impl Key {
    /// `None` if the tokens depend on more than bytes: on the bounds of ranges, or on a caller's decoder.
    fn of(request: &Request<'_>, lexer: &mut Lexer<'_>) -> Option<Self> {
        let (start, stuck) = (request.search_start, request.stuck);
        let (origin, reader, states) = (
            start.position,
            &mut lexer.input.reader,
            &*lexer.input.states,
        );
        let encoding = match (reader.source().encoding, reader.source().ranges) {
            (Encoding::Utf8, [Span::EVERYTHING]) => 0,
            (Encoding::Utf16Le, [Span::EVERYTHING]) => 1,
            (Encoding::Utf16Be, [Span::EVERYTHING]) => 2,
            _ => return None,
        };
        let relative = |offset: u32| offset.wrapping_sub(origin);
        let mut key = Self::default();
        key.add([
            encoding,
            request.describes.into(),
            (origin == 0).into(),
            reader.source().point(origin).column,
            request.searched_from.map_or(u32::MAX, relative),
        ]);
        // Only a scanner can ask for a column in characters.
        key.add(
            lexer
                .input
                .grammar
                .scanner()
                .map(|_| reader.column_at(origin)),
        );
        key.add([start.stacks.len() as u32]);
        for stack in &start.stacks {
            key.add(stack.iter().map(|state| state.0.into()));
        }
        key.add_bytes(states.get(start.scanner));
        key.add_token(stuck, origin);
        key.add([start.token.is_some().into()]);
        if let Some(token) = &start.token {
            key.add_token(token, origin);
            key.add_bytes(states.get(token.after));
        }
        let forced = request.script.forced_from(origin).iter();
        key.add(forced.flat_map(|range| [*range.start(), *range.end()].map(relative)));
        key.add_bytes(&reader.copy(origin..stuck.end));
        for (edit, scanner) in request.script.edits_from(origin) {
            key.add([
                edit.kind as u32,
                edit.is_late.into(),
                scanner.is_some().into(),
            ]);
            key.add_token(&edit.token, origin);
            key.add_bytes(scanner.unwrap_or_default());
        }
        Some(key)
    }

    /// Each part is followed by its length, so that no two lists of parts give the same key.
    fn add(&mut self, numbers: impl IntoIterator<Item = u32>) {
        let start = self.0.len();
        self.0
            .extend(numbers.into_iter().flat_map(u32::to_le_bytes));
        self.0.extend((self.0.len() - start).to_le_bytes());
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.0.extend(bytes.len().to_le_bytes());
    }

    fn add_token(&mut self, token: &Token, origin: u32) {
        let source = match token.source {
            TokenSource::Lexer => 0,
            TokenSource::Keyword => 1,
            TokenSource::Demoted => 2,
            TokenSource::Scanner => 3,
            TokenSource::Unrecognised(character) => 5_u32.wrapping_add_signed(character),
        };
        self.add([token.symbol.0.into(), token.state.0.into(), source]);
        self.add([token.padding_start, token.start, token.end].map(|at| at.wrapping_sub(origin)));
    }
}

/// A finding with a distance, which wraps, added to its offsets, and with its scanner states copied over.
fn moved(finding: &Finding, by: u32, from: &ScanStates, to: &mut ScanStates) -> Finding {
    let mut move_token = |token: Token| {
        let before = to.add(from.get(token.before));
        let after = match token.before == token.after {
            true => before,
            false => to.add(from.get(token.after)),
        };
        Token {
            before,
            after,
            ..token.moved(by)
        }
    };
    let found = move_token(finding.found);
    let move_plan = |plan: &Plan| Plan {
        forced_start: plan.forced_start.wrapping_add(by),
        edits: Vec::from_iter(plan.edits.iter().map(|&edit| TokenEdit {
            token: move_token(edit.token),
            ..edit
        })),
        handicap: plan.handicap,
    };
    Finding {
        found,
        plans: finding.plans.iter().map(move_plan).collect(),
        expectation: finding.expectation.clone(),
        begun: finding.begun.clone(),
        reach: finding.reach.wrapping_add(by),
        ..*finding
    }
}
