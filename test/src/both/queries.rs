//! What queries find, and how long they take.

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use super::api::{Language, Query, QueryCapture, QueryCursor, StreamingIterator, Tree};
use super::import_point;
use crate::bench::time;
pub use crate::survey::Capture;
use crate::survey::{Found, Survey};
use crate::text::point_at;

/// The most bytes in a range of a survey, which is about as much as an editor shows.
const SCREEN: usize = 2000;

fn export(capture: &QueryCapture<'_>) -> Capture {
    let node = capture.node;
    (
        capture.index,
        node.start_byte(),
        node.end_byte(),
        node.kind().to_owned(),
    )
}

/// The pattern and captures of each match that overlaps `bytes`, in order. `0..0` is everything.
pub fn matches(
    query: &Query,
    tree: &Tree,
    text: &[u8],
    bytes: Range<usize>,
) -> Vec<(usize, Vec<Capture>)> {
    matches_of(QueryCursor::new().set_byte_range(bytes), query, tree, text)
}

fn matches_of(
    cursor: &mut QueryCursor,
    query: &Query,
    tree: &Tree,
    text: &[u8],
) -> Vec<(usize, Vec<Capture>)> {
    (cursor.matches(query, tree.root_node(), text))
        .map_deref(|found| {
            (
                found.pattern_index,
                found.captures().iter().map(export).collect(),
            )
        })
        .collect()
}

/// Each capture that overlaps `bytes` with its pattern, in order.
pub fn captures(
    query: &Query,
    tree: &Tree,
    text: &[u8],
    bytes: Range<usize>,
) -> Vec<(usize, Capture)> {
    captures_of(QueryCursor::new().set_byte_range(bytes), query, tree, text)
}

fn captures_of(
    cursor: &mut QueryCursor,
    query: &Query,
    tree: &Tree,
    text: &[u8],
) -> Vec<(usize, Capture)> {
    (cursor.captures(query, tree.root_node(), text))
        .map_deref(|(found, index)| (found.pattern_index, export(&found.captures()[*index])))
        .collect()
}

/// The matches and captures in the whole text and in two ranges, which depend only on its length.
pub fn survey(query: &Query, tree: &Tree, text: &[u8]) -> Survey {
    // To a cursor, an end of 0 is no end.
    let end_of = |bytes: &Range<usize>| bytes.end.wrapping_sub(1).saturating_add(1);
    let find = |cursor: &mut QueryCursor, scope, end| Found {
        scope,
        end,
        matches: matches_of(cursor, query, tree, text),
        captures: captures_of(cursor, query, tree, text),
    };
    let stretch = |start: usize| start..text.len().min(start + (text.len() / 3).clamp(1, SCREEN));
    let (bytes, others) = (stretch(text.len() / 4), stretch(text.len() / 2));
    let [start, end] = [others.start, others.end].map(|it| import_point(point_at(text, it)));
    Survey(vec![
        find(
            &mut QueryCursor::new(),
            "the whole text".to_owned(),
            usize::MAX,
        ),
        find(
            QueryCursor::new().set_byte_range(bytes.clone()),
            format!("bytes {bytes:?}"),
            end_of(&bytes),
        ),
        find(
            QueryCursor::new().set_point_range(start..end),
            format!("the points of bytes {others:?}"),
            end_of(&others),
        ),
    ])
}

/// Compiles a query that is known to be valid.
pub fn time_compiling(language: &Language, source: &str) -> Duration {
    let mut query = None;
    let elapsed = time(|| query = Some(Query::new(language, source)));
    assert!(matches!(query, Some(Ok(_))), "{query:?}");
    elapsed
}

/// Reads the index and range of each capture that overlaps `bytes`.
pub fn time_running(query: &Query, tree: &Tree, text: &[u8], bytes: Range<usize>) -> Duration {
    time(|| {
        let mut cursor = QueryCursor::new();
        let mut captures = cursor
            .set_byte_range(bytes)
            .captures(query, tree.root_node(), text);
        while let Some((found, index)) = captures.next() {
            let capture = found.captures()[*index];
            black_box((capture.index, capture.node.byte_range()));
        }
    })
}
