//! One language's queries, compiled, and what their patterns and captures mean.

use std::collections::HashSet;

use treewright::{Language, PredicateFault, Query, QueryError};

use super::Highlight;
use super::injection::InjectionRule;
use super::names::{STANDARD_CAPTURE_NAMES, best_fit};
use crate::document::join_queries;
use crate::scope::{LocalCapture, LocalRules};

/// How to highlight one language. Threads can share it.
pub struct HighlightConfiguration {
    /// The language.
    pub language: Language,
    /// Its name, as `injection.self` and `injection.parent` give it.
    pub language_name: String,
    /// The injections, locals and highlights as one query, in that order, so that one walk serves all.
    pub query: Query,
    /// The injections that are gathered before that walk, with the same pattern and capture numbers.
    pub(super) gathered: Option<Query>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) captures: Vec<Capture>,
    pub(super) has_locals: bool,
    pub(super) has_combined: bool,
}

/// A pattern's job, which comes from the text that it is in.
pub(super) enum Pattern {
    Injection(InjectionRule),
    Locals(LocalRules),
    Highlight(LocalRules),
}

/// What a capture means to each kind of pattern.
pub(super) struct Capture {
    pub is_injection_content: bool,
    pub is_injection_language: bool,
    pub local: Option<LocalCapture>,
    pub highlight: Option<Highlight>,
}

impl HighlightConfiguration {
    /// Compiles a language's queries, of which any may be empty. Nothing is highlighted until
    /// [`Self::configure`] is called.
    ///
    /// An error's place counts through the injections, the locals and then the highlights, each of
    /// which is taken to end with a line feed unless it is empty.
    pub fn new(
        language: Language,
        name: impl Into<String>,
        highlights_query: &str,
        injection_query: &str,
        locals_query: &str,
    ) -> Result<Self, QueryError> {
        let (text, [injections_end, locals_end, _]) =
            join_queries([injection_query, locals_query, highlights_query]);
        let mut query = Query::new(&language, &text)?;
        let read_pattern = |index| match query.start_byte_for_pattern(index) {
            start if start < injections_end => Pattern::Injection(InjectionRule::of(&query, index)),
            start if start < locals_end => Pattern::Locals(LocalRules::of(&query, index)),
            _ => Pattern::Highlight(LocalRules::of(&query, index)),
        };
        let patterns: Vec<_> = (0..query.pattern_count()).map(read_pattern).collect();

        let rules = patterns.iter().map_while(|pattern| match pattern {
            Pattern::Injection(rule) => Some(rule),
            _ => None,
        });
        let has_combined = rules.clone().any(|rule| rule.is_combined);
        let mut gathered = None;
        if rules.clone().any(|rule| rule.is_gathered) {
            let gathered = gathered.insert(Query::new(&language, injection_query)?);
            // One that is gathered but not combined stays in `query` too. Its partial matches hold
            // back other captures, which decides their order at one offset.
            for (index, rule) in rules.enumerate() {
                if rule.is_combined {
                    query.disable_pattern(index);
                } else if !rule.is_gathered {
                    gathered.disable_pattern(index);
                }
            }
        }

        let read_capture = |&name: &&str| Capture {
            is_injection_content: name == "injection.content",
            is_injection_language: name == "injection.language",
            local: LocalCapture::named(name),
            highlight: None,
        };
        Ok(Self {
            language,
            language_name: name.into(),
            captures: query.capture_names().iter().map(read_capture).collect(),
            has_locals: patterns.iter().any(|it| matches!(it, Pattern::Locals(_))),
            has_combined,
            query,
            gathered,
            patterns,
        })
    }

    /// Has its queries [evaluate the editors' predicates](Query::read_editor_predicates), which Tree-sitter's
    /// highlighter takes to be true.
    pub fn read_editor_predicates(&mut self) -> Vec<PredicateFault> {
        self.gathered.as_mut().map(Query::read_editor_predicates);
        self.query.read_editor_predicates()
    }

    /// The names of the queries' captures.
    pub const fn names(&self) -> &[&str] {
        self.query.capture_names()
    }

    /// Sets the names that the caller has styles for. A [`Highlight`] is an index into them.
    ///
    /// A name fits a capture if each of its dot-separated parts is one of the capture's, so
    /// `function` and `function.builtin` both fit `@function.method.builtin`. The name with most
    /// parts wins, and then the first.
    pub fn configure(&mut self, recognized_names: &[impl AsRef<str>]) {
        for (capture, name) in self.captures.iter_mut().zip(self.query.capture_names()) {
            capture.highlight = best_fit(recognized_names, name).map(Highlight);
        }
    }

    /// The captures that are not in `capture_names`, or in [`STANDARD_CAPTURE_NAMES`] if that is
    /// empty. Helpers, whose names start with `_`, and the captures that steer injections and locals
    /// are never listed.
    pub fn nonconformant_capture_names(&self, capture_names: &HashSet<&str>) -> Vec<&str> {
        let is_known = |name: &str| match capture_names.is_empty() {
            true => STANDARD_CAPTURE_NAMES.contains(&name),
            false => capture_names.contains(name),
        };
        let is_special = |name: &str| {
            ["_", "local.", "injection."]
                .iter()
                .any(|it| name.starts_with(it))
        };
        let names = self.names().iter().copied();
        names
            .filter(|name| !is_known(name) && !is_special(name))
            .collect()
    }
}
