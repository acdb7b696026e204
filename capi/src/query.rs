//! Queries.

use std::ffi::c_char;
use std::sync::Arc;

use treewright::{CaptureQuantifier, Query, QueryErrorKind, QueryPredicateStep};

use crate::language::LanguagePointer;
use crate::query_text::{Escapes, escape, unescape};
use crate::{Out, borrow, delete, give, guard, lend};

/// A match has 16 bits for the index of its pattern.
const MAX_PATTERNS: usize = 1 << 16;

#[derive(Clone)]
pub struct TSQuery {
    /// Shared with the cursors that run it, so that disabling something cannot disturb them.
    pub query: Arc<Query>,
    /// These two are lent as C strings, so each ends with a NUL. A string may hold others.
    capture_names: Vec<Vec<u8>>,
    strings: Vec<Vec<u8>>,
    /// By pattern.
    predicates: Vec<Vec<TSQueryPredicateStep>>,
    escapes: Escapes,
}

#[repr(C)]
#[derive(Clone, Copy)]
enum TSQueryPredicateStepType {
    Done,
    Capture,
    String,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct TSQueryPredicateStep(TSQueryPredicateStepType, u32);

#[repr(C)]
#[derive(Default)]
enum TSQuantifier {
    #[default]
    Zero,
    ZeroOrOne,
    ZeroOrMore,
    One,
    OneOrMore,
}

#[repr(C)]
enum TSQueryError {
    None,
    Syntax,
    NodeType,
    Field,
    Capture,
    Structure,
    Language,
}

impl TSQuery {
    fn compile(language: LanguagePointer, source: &[u8]) -> Result<Self, (TSQueryError, usize)> {
        let language = language.load().ok_or((TSQueryError::Language, 0))?;
        let (text, escapes) = escape(source);
        let query = Query::with_raw_predicates(&language, &text)
            .map_err(|error| (error.kind.into(), escapes.offset_in_source(error.offset)))?;
        if query.pattern_count() > MAX_PATTERNS {
            let start = query.start_byte_for_pattern(MAX_PATTERNS);
            return Err((TSQueryError::Syntax, escapes.offset_in_source(start)));
        }
        let steps = |pattern| {
            query
                .predicate_steps(pattern)
                .iter()
                .map(|&step| step.into())
        };
        Ok(Self {
            capture_names: query
                .capture_names()
                .iter()
                .map(|it| c_string(it))
                .collect(),
            strings: query.strings().iter().map(|it| c_string(it)).collect(),
            predicates: (0..query.pattern_count())
                .map(|it| steps(it).collect())
                .collect(),
            query: Arc::new(query),
            escapes,
        })
    }

    /// A pattern that does not exist gives null, false or 0.
    fn ask<T: Default>(&self, pattern: u32, question: impl FnOnce(&Query, usize) -> T) -> T {
        if pattern as usize >= self.query.pattern_count() {
            return T::default();
        }
        guard(|| question(&self.query, pattern as usize))
    }
}

impl From<QueryErrorKind> for TSQueryError {
    fn from(kind: QueryErrorKind) -> Self {
        match kind {
            QueryErrorKind::Syntax | QueryErrorKind::Predicate => Self::Syntax,
            QueryErrorKind::NodeType => Self::NodeType,
            QueryErrorKind::Field => Self::Field,
            QueryErrorKind::Capture => Self::Capture,
            QueryErrorKind::Structure => Self::Structure,
            QueryErrorKind::Language => Self::Language,
        }
    }
}

impl From<QueryPredicateStep> for TSQueryPredicateStep {
    fn from(step: QueryPredicateStep) -> Self {
        match step {
            QueryPredicateStep::Done => Self(TSQueryPredicateStepType::Done, 0),
            QueryPredicateStep::Capture(id) => Self(TSQueryPredicateStepType::Capture, id),
            QueryPredicateStep::String(id) => Self(TSQueryPredicateStepType::String, id),
        }
    }
}

fn c_string(text: &str) -> Vec<u8> {
    let mut bytes = unescape(text);
    bytes.push(0);
    bytes
}

fn lend_text(text: Option<&Vec<u8>>, length: Out<'_, u32>) -> *const c_char {
    give(length, text.map_or(0, |text| text.len() as u32 - 1));
    text.map_or(std::ptr::null(), |text| text.as_ptr().cast())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_query_new(
    language: LanguagePointer,
    source: *const u8,
    length: u32,
    error_offset: Out<'_, u32>,
    error: Out<'_, TSQueryError>,
) -> Option<Box<TSQuery>> {
    // SAFETY: the caller passes a string with its length.
    let source = unsafe { borrow(source, length) };
    let result = guard(|| Some(TSQuery::compile(language, source)));
    let (query, (kind, offset)) = match result {
        Some(Ok(query)) => (Some(Box::new(query)), (TSQueryError::None, 0)),
        Some(Err(fault)) => (None, fault),
        None => (None, (TSQueryError::Structure, 0)),
    };
    give(error, kind);
    give(error_offset, offset as u32);
    query
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_copy(query: &TSQuery) -> Box<TSQuery> {
    Box::new(query.clone())
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_delete(query: Option<Box<TSQuery>>) {
    delete(query);
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_pattern_count(query: &TSQuery) -> u32 {
    query.predicates.len() as u32
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_capture_count(query: &TSQuery) -> u32 {
    query.capture_names.len() as u32
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_string_count(query: &TSQuery) -> u32 {
    query.strings.len() as u32
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_start_byte_for_pattern(query: &TSQuery, pattern: u32) -> u32 {
    let start = query.ask(pattern, Query::start_byte_for_pattern);
    query.escapes.offset_in_source(start) as u32
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_end_byte_for_pattern(query: &TSQuery, pattern: u32) -> u32 {
    let end = query.ask(pattern, Query::end_byte_for_pattern);
    query.escapes.offset_in_source(end) as u32
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_predicates_for_pattern(
    query: &TSQuery,
    pattern: u32,
    count: Out<'_, u32>,
) -> *const TSQueryPredicateStep {
    lend(
        query
            .predicates
            .get(pattern as usize)
            .map_or(&[], Vec::as_slice),
        count,
    )
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_is_pattern_rooted(query: &TSQuery, pattern: u32) -> bool {
    query.ask(pattern, Query::is_pattern_rooted)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_is_pattern_non_local(query: &TSQuery, pattern: u32) -> bool {
    query.ask(pattern, Query::is_pattern_non_local)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_is_pattern_guaranteed_at_step(query: &TSQuery, offset: u32) -> bool {
    let offset = query.escapes.offset_in_text(offset as usize);
    guard(|| query.query.is_pattern_guaranteed_at_step(offset))
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_capture_name_for_id(
    query: &TSQuery,
    capture: u32,
    length: Out<'_, u32>,
) -> *const c_char {
    lend_text(query.capture_names.get(capture as usize), length)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_string_value_for_id(
    query: &TSQuery,
    string: u32,
    length: Out<'_, u32>,
) -> *const c_char {
    lend_text(query.strings.get(string as usize), length)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_capture_quantifier_for_id(
    query: &TSQuery,
    pattern: u32,
    capture: u32,
) -> TSQuantifier {
    query.ask(pattern, |query, pattern| {
        match query.capture_quantifiers(pattern).get(capture as usize) {
            None | Some(CaptureQuantifier::Zero) => TSQuantifier::Zero,
            Some(CaptureQuantifier::ZeroOrOne) => TSQuantifier::ZeroOrOne,
            Some(CaptureQuantifier::ZeroOrMore) => TSQuantifier::ZeroOrMore,
            Some(CaptureQuantifier::One) => TSQuantifier::One,
            Some(CaptureQuantifier::OneOrMore) => TSQuantifier::OneOrMore,
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_query_disable_capture(query: &mut TSQuery, name: *const u8, length: u32) {
    // SAFETY: the caller passes a string with its length.
    if let Ok(name) = str::from_utf8(unsafe { borrow(name, length) }) {
        guard(|| Arc::make_mut(&mut query.query).disable_capture(name));
    }
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_disable_pattern(query: &mut TSQuery, pattern: u32) {
    guard(|| Arc::make_mut(&mut query.query).disable_pattern(pattern as usize));
}

#[cfg(test)]
impl TSQuery {
    /// The error is an offset.
    pub fn for_json(source: &str) -> Result<Self, usize> {
        Self::compile(LanguagePointer::json(), source.as_bytes()).map_err(|(_, offset)| offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_may_hold_any_bytes() {
        let first = b"((null) @n (#has? @n \"\xE9\xF4\x8F\xBF\xA9\\\xFF\")) ; \x80\n";
        let compile =
            |rest: &[u8]| TSQuery::compile(LanguagePointer::json(), &[first, rest].concat());
        let query = compile(br#"(array "[")"#).ok().unwrap();
        assert_eq!(query.strings[1], b"\xE9\xF4\x8F\xBF\xA9\xFF\0");
        let second = first.len() as u32;
        assert_eq!(ts_query_end_byte_for_pattern(&query, 0), second);
        assert_eq!(ts_query_start_byte_for_pattern(&query, 1), second);
        let is_guaranteed =
            |offset| ts_query_is_pattern_guaranteed_at_step(&query, second + offset);
        assert_eq!([6, 7].map(is_guaranteed), [false, true]);
        assert_eq!(compile(b"(\xE9)").err().unwrap().1, first.len() + 1);
    }
}
