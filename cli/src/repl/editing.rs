//! What the line editor asks while an entry is typed: its colours, its completions, and whether
//! Enter ends it.

use std::borrow::Cow;
use std::cell::Cell;

use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};
use treewright_highlight::write_ansi;

use super::Shared;
use super::command::{self, Command};
use crate::console;
use crate::workbench::Built;

/// A longer entry is not coloured, since that is done again for every key.
const MAX_COLOURED_BYTES: usize = 16 * 1024;

pub struct Editing {
    session: Shared,
    unfinished: Cell<Option<String>>,
}

impl Editing {
    pub fn new(session: Shared) -> Self {
        Self {
            session,
            unfinished: Cell::new(None),
        }
    }

    /// The entry so far, if the last line did not end it.
    pub fn take_unfinished(&self) -> Option<String> {
        self.unfinished.take()
    }
}

impl Helper for Editing {}

impl Hinter for Editing {
    type Hint = String;
}

impl Validator for Editing {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let entry = context.input();
        let last_line = entry.rsplit('\n').next().unwrap_or_default();
        let goes_on = !last_line.trim().is_empty()
            && Command::read(entry).is_none()
            && self.session.lock().wants_more(entry);
        self.unfinished.set(goes_on.then(|| entry.to_owned()));
        Ok(if goes_on {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Editing {
    type Candidate = String;

    fn complete(
        &self,
        entry: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &entry[..cursor];
        let (word, names) = match typed.strip_prefix(":start ") {
            Some(word) => {
                let built = self.session.lock().built();
                (word, built.as_deref().map(rule_names).unwrap_or_default())
            }
            None if typed.starts_with(':') => (typed, command::names().map(Into::into).collect()),
            // In text, Tab is itself.
            None => return Ok((cursor, vec!["\t".to_owned()])),
        };
        let names = names.into_iter().filter(|name| name.starts_with(word));
        Ok((cursor - word.len(), names.collect()))
    }
}

fn rule_names(built: &Built) -> Vec<String> {
    let language = &built.whole;
    let kinds = (0..=u16::MAX).take(language.node_kind_count());
    let rules = kinds
        .filter(|&kind| language.node_kind_is_named(kind) || language.node_kind_is_supertype(kind));
    let names = rules.filter_map(|kind| language.node_kind_for_id(kind));
    let mut names: Vec<String> = names.map(Into::into).collect();
    names.sort();
    names.dedup();
    names
}

impl Highlighter for Editing {
    fn highlight<'l>(&self, entry: &'l str, _: usize) -> Cow<'l, str> {
        // The editor lays out the text as typed, so it must not get pictures for control characters.
        let is_plain = |character: char| !character.is_control() || "\n\t".contains(character);
        let is_suitable = entry.len() <= MAX_COLOURED_BYTES
            && entry.chars().all(is_plain)
            && Command::read(entry).is_none()
            && console::stdout_has_color();
        // Typing does not wait for a grammar that is being built.
        let built = is_suitable.then(|| self.session.0.try_lock().ok()?.built());
        let coloured = built.flatten().and_then(|built| {
            let entry = entry.to_owned();
            built.run(move |built| coloured(built, &entry)).ok()?
        });
        coloured.map_or(entry.into(), Cow::Owned)
    }

    fn highlight_char(&self, entry: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor && entry.len() <= MAX_COLOURED_BYTES
    }
}

fn coloured(built: &Built, entry: &str) -> Option<String> {
    let (config, text) = (built.highlights.as_ref()?, entry.as_bytes());
    let mut highlighter = treewright_highlight::Highlighter::new();
    let events = highlighter.highlight(config, text, None, None, |_| None);
    let mut out = Vec::new();
    write_ansi(&mut out, events.ok()?, text, Some(&built.theme)).ok()?;
    String::from_utf8(out).ok()
}
