//! What queries find, and how long they take.

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use super::api::{Language, Query, QueryCapture, QueryCursor, StreamingIterator, Tree};
use crate::bench::time;

/// A capture's index, and its node's start, end and kind. Generators number kinds differently.
pub type Capture = (u32, usize, usize, String);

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
    (QueryCursor::new().set_byte_range(bytes))
        .matches(query, tree.root_node(), text)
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
    (QueryCursor::new().set_byte_range(bytes))
        .captures(query, tree.root_node(), text)
        .map_deref(|(found, index)| (found.pattern_index, export(&found.captures()[*index])))
        .collect()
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
