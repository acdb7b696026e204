//! One language's tags query, compiled, and what its patterns and captures mean.

use regex::Regex;
use treewright::{Language, Query, QueryError, QueryErrorKind, QueryPredicateArg};

use crate::Error;
use crate::document::join_queries;
use crate::scope::{LocalCapture, LocalRules};

/// How to find the tags of one language. Threads can share it.
pub struct TagsConfiguration {
    /// The language.
    pub language: Language,
    /// The locals and tags as one query, in that order.
    pub query: Query,
    pub(super) patterns: Vec<Pattern>,
    pub(super) captures: Vec<Capture>,
    kinds: Vec<String>,
}

pub(super) struct Pattern {
    pub is_in_locals: bool,
    pub local_rules: LocalRules,
    /// What `#strip!` deletes from each doc.
    pub strip: Option<Regex>,
    /// The capture that `#select-adjacent!` wants the docs to lead up to.
    pub docs_lead_to: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Capture {
    Name,
    Doc,
    Ignore,
    Subject { kind: u32, is_definition: bool },
    Local(LocalCapture),
    Other,
}

impl TagsConfiguration {
    /// Compiles a language's queries. An error's place counts through the locals and then the tags,
    /// each of which is taken to end with a line feed unless it is empty.
    pub fn new(language: Language, tags_query: &str, locals_query: &str) -> Result<Self, Error> {
        let (text, [locals_end, _]) = join_queries([locals_query, tags_query]);
        let query = Query::new(&language, &text)?;
        let mut kinds = Vec::new();
        let names = query.capture_names().iter();
        let captures: Vec<_> = names.map(|name| Capture::named(name, &mut kinds)).collect();

        let read_pattern = |index| {
            let start = query.start_byte_for_pattern(index);
            let mut pattern = Pattern {
                is_in_locals: start < locals_end,
                local_rules: LocalRules::of(&query, index),
                strip: None,
                docs_lead_to: None,
            };
            for directive in query.general_predicates(index) {
                use QueryPredicateArg::{Capture as Of, String as Text};
                match (&*directive.operator, &*directive.args) {
                    (_, [Of(first), ..]) if captures[*first as usize] != Capture::Doc => {}
                    ("select-adjacent!", [Of(_), Of(target)]) => {
                        pattern.docs_lead_to = Some(*target)
                    }
                    ("strip!", [Of(_), Text(regex)]) => {
                        let fault = |error| bad_regex(&text[..start], &error);
                        pattern.strip = Some(Regex::new(regex).map_err(fault)?);
                    }
                    _ => {}
                }
            }
            Ok(pattern)
        };
        let patterns = (0..query.pattern_count())
            .map(read_pattern)
            .collect::<Result<_, Error>>()?;
        Ok(Self {
            language,
            query,
            patterns,
            captures,
            kinds,
        })
    }

    /// The kind of a tag, such as `function`. It is empty for an id that this query does not give.
    pub fn syntax_type_name(&self, id: u32) -> &str {
        self.kinds.get(id as usize).map_or("", String::as_str)
    }

    /// The captures that mean nothing to tags and may be misspelt. Helpers, whose names start with
    /// `_`, and the names under `local` are not listed.
    pub fn unknown_capture_names(&self) -> impl Iterator<Item = &str> {
        let named = self.query.capture_names().iter().zip(&self.captures);
        named
            .filter(|(_, capture)| **capture == Capture::Other)
            .map(|(name, _)| *name)
            .filter(|name| !name.starts_with('_') && !name.starts_with("local."))
    }
}

impl Capture {
    /// Adds its kind to `kinds`, if it has one that is new.
    fn named(name: &str, kinds: &mut Vec<String>) -> Self {
        match (name, name.split_once('.')) {
            ("name", _) => Self::Name,
            ("doc", _) => Self::Doc,
            ("ignore", _) => Self::Ignore,
            (_, Some((role @ ("definition" | "reference"), kind))) => {
                let index = kinds
                    .iter()
                    .position(|known| known == kind)
                    .unwrap_or_else(|| {
                        kinds.push(kind.to_owned());
                        kinds.len() - 1
                    });
                Self::Subject {
                    kind: index as u32,
                    is_definition: role == "definition",
                }
            }
            _ => LocalCapture::named(name).map_or(Self::Other, Self::Local),
        }
    }
}

/// As the runtime reports a bad regex in a predicate: by the row of its pattern.
fn bad_regex(before_pattern: &str, error: &regex::Error) -> QueryError {
    QueryError {
        row: before_pattern.matches('\n').count(),
        column: 0,
        offset: 0,
        message: format!("the regex of #strip! is invalid: {error}"),
        kind: QueryErrorKind::Predicate,
    }
}
