//! One query, compiled for each language that is searched.
//!
//! What one language lacks is no fault, since the query may be meant for another. What they all lack is.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use treewright::{CaptureQuantifier, Language, PredicateFault, Query, QueryError, QueryErrorKind};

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
    pub can_match: bool,
    lacks: Vec<QueryError>,
    /// The places and texts of what is likely a mistake, though Tree-sitter accepts it.
    doubts: Vec<(usize, String)>,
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
        // The language that it was meant for is likely to lack least, and so to give the best hint.
        let distance = |it: &&Arc<Compiled>| {
            let has_hint = |lack: &QueryError| {
                lack.kind == QueryErrorKind::Structure
                    || lack.nearest_name(&it.language, self.files.text()).is_some()
            };
            (it.lacks.len(), !it.lacks.iter().any(has_hint))
        };
        let Some(nearest) = all.iter().min_by_key(distance) else {
            return Ok(());
        };
        let lacks_at = |it: &Compiled, offset| it.lacks.iter().any(|lack| lack.offset == offset);
        let shared = nearest
            .lacks
            .iter()
            .find(|lack| all.iter().all(|it| lacks_at(it, lack.offset)));
        let is_hopeless = !all.iter().any(|it| it.can_match);
        if let Some(lack) = shared.or(nearest.lacks.first().filter(|_| is_hopeless)) {
            return Err(self.files.explain(&nearest.language, lack));
        }
        for (offset, doubt) in &nearest.doubts {
            let has_it = |it: &&Arc<Compiled>| it.doubts.iter().any(|own| own.0 == *offset);
            if all.iter().filter(|it| it.can_match).all(|it| has_it(&it)) {
                console::warning(doubt);
            }
        }
        Ok(())
    }

    fn compile(&self, language: &Language) -> Result<Compiled> {
        let lenient = |text: &str| {
            Query::lenient(language, text).map_err(|error| self.files.explain(language, &error))
        };
        let (mut query, lacks) = lenient(self.files.text())?;
        let faults = self.files.evaluate_predicates(&mut query)?;
        let absent_kind = |fault: &PredicateFault| {
            (
                self.files.place_of(&query, fault).start,
                self.files.explain_predicate(&query, fault),
            )
        };
        let impossible = query
            .impossible_offsets()
            .map(|at| (at, self.files.explain_impossible(language, at)));
        let doubts = faults.iter().map(absent_kind).chain(impossible).collect();
        if let Some(text) = self.with_implied_captures(&query) {
            query = lenient(&text)?.0;
            query.read_editor_predicates();
        }
        Ok(Compiled {
            language: language.clone(),
            can_match: query.can_match(),
            query,
            lacks,
            doubts,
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
