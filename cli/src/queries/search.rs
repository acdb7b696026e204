//! One query, compiled for each language that is searched.
//!
//! What one language lacks is no fault, since the query may be meant for another. What they all lack is.

use std::collections::HashSet;
use std::iter;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use treewright::{CaptureQuantifier, Language, PredicateFault, Query, QueryError, QueryErrorKind};
use treewright_highlight::printable;

use super::QueryFiles;
use crate::console;

/// What a pattern that shows no node gets for its outermost one.
const IMPLIED_CAPTURE: &str = "match";

pub struct Search {
    files: QueryFiles,
    /// Whether every pattern must capture something.
    implies_captures: bool,
    compiled: Mutex<Vec<Arc<Compiled>>>,
}

pub struct Compiled {
    language: Language,
    pub query: Query,
    patterns: Vec<Pattern>,
}

/// What one language makes of a pattern.
struct Pattern {
    can_match: bool,
    lacks: Vec<QueryError>,
    /// The places and messages of the kinds that its predicates name in vain.
    absent_kinds: Vec<(usize, String)>,
    /// The same for what is likely a mistake, though Tree-sitter accepts it.
    doubts: Vec<(usize, String)>,
}

impl Compiled {
    pub fn can_match(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.can_match)
    }
}

impl Search {
    pub fn new(files: QueryFiles, implies_captures: bool) -> Self {
        Self {
            files,
            implies_captures,
            compiled: Mutex::default(),
        }
    }

    pub fn for_language(&self, language: &Language) -> Result<Arc<Compiled>> {
        let mut all = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.iter().find(|it| it.language == *language) {
            return Ok(known.clone());
        }
        Ok(all.push_mut(Arc::new(self.compile(language)?)).clone())
    }

    /// Refuses the query if it has a fault in all of these languages, and warns of the doubts that all share.
    pub fn judge(&self, languages: &[Language]) -> Result<()> {
        let all = languages.iter().map(|it| self.for_language(it));
        let all = all.collect::<Result<Vec<_>>>()?;
        let mut warned = HashSet::new();
        for index in 0..all.first().map_or(0, |it| it.patterns.len()) {
            let readings = Vec::from_iter(all.iter().map(|it| (&it.language, &it.patterns[index])));
            for doubt in self.judge_pattern(&readings)? {
                if warned.insert(doubt) {
                    console::warning(doubt);
                }
            }
        }
        Ok(())
    }

    /// Gives the doubts that all languages share.
    fn judge_pattern<'a>(&self, all: &[(&Language, &'a Pattern)]) -> Result<Vec<&'a str>> {
        // The language that it was meant for is likely to lack least, and so to give the best hint.
        let distance = |&&(language, pattern): &&(&Language, &Pattern)| {
            let has_hint = |lack: &QueryError| {
                lack.kind == QueryErrorKind::Structure
                    || lack.nearest_name(language, self.files.text()).is_some()
            };
            (
                !pattern.can_match,
                pattern.lacks.len(),
                !pattern.lacks.iter().any(has_hint),
            )
        };
        let Some(&(language, nearest)) = all.iter().min_by_key(distance) else {
            return Ok(Vec::new());
        };
        let is_shared = |lack: &&QueryError| {
            all.iter()
                .all(|it| it.1.lacks.iter().any(|own| own.offset == lack.offset))
        };
        let fatal = nearest.lacks.iter().find(is_shared);
        if let Some(lack) = fatal.or(nearest.lacks.first().filter(|_| !nearest.can_match)) {
            return Err(self.files.explain(language, lack));
        }
        let shared = |list: fn(&Pattern) -> &[(usize, String)]| {
            let others = || all.iter().filter(|it| it.1.can_match).map(|it| list(it.1));
            let is_shared = |offset| others().all(|own| own.iter().any(|it| it.0 == offset));
            Vec::from_iter(
                list(nearest)
                    .iter()
                    .filter(|it| is_shared(it.0))
                    .map(|it| &*it.1),
            )
        };
        match shared(|it| &it.absent_kinds).first() {
            Some(message) => bail!("{message}"),
            None => Ok(shared(|it| &it.doubts)),
        }
    }

    fn compile(&self, language: &Language) -> Result<Compiled> {
        let lenient = |text: &str| {
            Query::lenient(language, text).map_err(|error| self.files.explain(language, &error))
        };
        let (mut query, lacks) = lenient(self.files.text())?;
        let faults = self.files.evaluate_predicates(&mut query)?;
        let mut lacks = lacks.into_iter().peekable();
        let read = |index| {
            let bytes = query.start_byte_for_pattern(index)..query.end_byte_for_pattern(index);
            let absent_kind = |fault: &PredicateFault| {
                (
                    self.files.place_of(&query, fault).start,
                    self.files.explain_predicate(&query, fault),
                )
            };
            let impossible = query.impossible_offsets().filter(|at| bytes.contains(at));
            let impossible = impossible.map(|at| (at, self.files.explain_impossible(language, at)));
            let properties = query.property_predicates(index).iter().map(|(property, _)| {
                let key = printable(&property.key);
                (bytes.start, format!("only a highlighter knows the property `{key}`, so #is? and #is-not? are taken to be true"))
            });
            Pattern {
                can_match: query.can_match(index),
                lacks: iter::from_fn(|| lacks.next_if(|it| it.offset < bytes.end)).collect(),
                absent_kinds: faults
                    .iter()
                    .filter(|it| it.pattern == index)
                    .map(absent_kind)
                    .collect(),
                doubts: impossible.chain(properties).collect(),
            }
        };
        let patterns = (0..query.pattern_count()).map(read).collect();
        if let Some(text) = self.with_implied_captures(&query) {
            query = lenient(&text)?.0;
            query.read_editor_predicates();
        }
        Ok(Compiled {
            language: language.clone(),
            query,
            patterns,
        })
    }

    /// The query's text with a capture after each pattern that has none but helpers, if there is such a pattern.
    fn with_implied_captures(&self, query: &Query) -> Option<String> {
        let is_bare = |&pattern: &usize| {
            let mut captures = query
                .capture_names()
                .iter()
                .zip(query.capture_quantifiers(pattern));
            captures.all(|(name, &count)| is_helper(name) || count == CaptureQuantifier::Zero)
        };
        let mut text = self.files.text().to_owned();
        for pattern in (0..query.pattern_count())
            .filter(|_| self.implies_captures)
            .filter(is_bare)
            .rev()
        {
            text.insert_str(
                query.end_byte_for_pattern(pattern),
                &format!("@{IMPLIED_CAPTURE}\n"),
            );
        }
        (text != self.files.text()).then_some(text)
    }
}

/// Whether a capture is there only for predicates.
pub fn is_helper(capture: &str) -> bool {
    capture.starts_with('_')
}
