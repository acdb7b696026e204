//! A cursor's settings.

use std::ops::ControlFlow;

use treewright::{
    Node, Point, Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator,
};
use treewright_test::ours;

use super::{describe, json};

/// The text of each capture.
fn captured(cursor: &mut QueryCursor, source: &str, text: &str) -> Vec<String> {
    let (query, tree) = (
        Query::new(&json(), source).unwrap(),
        ours::parse(&json(), text),
    );
    (cursor.captures(&query, tree.root_node(), text.as_bytes()))
        .map_deref(|(found, at)| text[found.captures()[*at].node.byte_range()].to_owned())
        .collect()
}

#[test]
fn ranges_and_depth() {
    let (text, new) = ("[[1, 2],\n[3, [4]], 5]", QueryCursor::new);
    for source in ["(array (number) @n)", r#"(array "[" (number) @n)"#] {
        assert_eq!(
            captured(new().set_byte_range(5..11), source, text),
            ["2", "3"]
        );
        assert_eq!(
            captured(
                new().set_point_range(Point::new(1, 2)..Point::new(0, 0)),
                source,
                text
            ),
            ["4", "5"]
        );
        assert_eq!(
            captured(new().set_containing_byte_range(3..17), source, text),
            ["3", "4"]
        );
        assert_eq!(
            captured(new().set_max_start_depth(Some(2)), source, text),
            ["1", "2", "3", "5"]
        );
    }
}

#[test]
fn a_range_is_reached_without_a_walk() {
    let text = format!("[{}2]", "[1],".repeat(100_000));
    let query = Query::new(
        &json(),
        r#"(array (number) @n) (array ["[" "]"] @bracket) (_ "," @comma)"#,
    )
    .unwrap();
    let tree = ours::parse(&json(), &text);
    let mut reports = 0;
    let mut report = |_: &QueryCursorState| {
        reports += 1;
        ControlFlow::Continue(())
    };
    let options = QueryCursorOptions::new().progress_callback(&mut report);
    let count = (QueryCursor::new().set_byte_range(200_001..200_041))
        .captures_with_options(&query, tree.root_node(), text.as_bytes(), options)
        .count();
    assert_eq!((count, reports), (40, 0));
}

#[test]
fn a_run_can_be_cancelled_or_narrowed() {
    let text = format!("[{}2]", "1,".repeat(5000));
    let (query, tree) = (
        Query::new(&json(), "(number) @n").unwrap(),
        ours::parse(&json(), &text),
    );
    let mut stop = |state: &QueryCursorState| match state.current_byte_offset() {
        0..1000 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let (mut cursor, options) = (
        QueryCursor::new(),
        QueryCursorOptions::new().progress_callback(&mut stop),
    );
    let count = cursor
        .matches_with_options(&query, tree.root_node(), text.as_bytes(), options)
        .count();
    assert!((500..600).contains(&count), "{count}");

    let mut matches = cursor.matches(&query, tree.root_node(), text.as_bytes());
    matches.next();
    matches.set_byte_range(2001..2005);
    assert_eq!(matches.count(), 2);
}

#[test]
fn narrowing_drops_the_matches_that_were_found_ahead() {
    let text = "[[1, 2], [3, 4], [5, 6]] ";
    let (query, tree) = (
        Query::new(&json(), "(array (number) @n)").unwrap(),
        ours::parse(&json(), text),
    );
    let mut cursor = QueryCursor::new();
    let mut matches =
        cursor
            .set_byte_range(0..100)
            .matches(&query, tree.root_node(), text.as_bytes());
    matches.next();
    matches.set_byte_range(17..20);
    let mut rest = Vec::new();
    matches.for_each(|it| rest.push(&text[it.captures()[0].node.byte_range()]));
    // The first array had begun to match.
    assert_eq!(rest, ["2", "5", "6"]);
}

#[test]
fn siblings_before_a_range_are_passed_over_unless_a_pattern_can_start_there() {
    let text = format!("[null, {}true]", "1,".repeat(20_000));
    let tree = ours::parse(&json(), &text);
    let query = Query::new(&json(), "((false) @a (true) @b) ((null) @a . (number) @b)").unwrap();
    let mut reports = 0;
    let mut count = |_: &QueryCursorState| {
        reports += 1;
        ControlFlow::Continue(())
    };
    let (mut cursor, options) = (
        QueryCursor::new(),
        QueryCursorOptions::new().progress_callback(&mut count),
    );
    cursor.set_byte_range(text.len() - 5..text.len());
    let found = cursor
        .matches_with_options(&query, tree.root_node(), text.as_bytes(), options)
        .count();
    // There is a report for every 128 nodes that are visited.
    assert!(
        found == 1 && reports < 10,
        "{found} matches, {reports} reports"
    );
}

#[test]
fn progress_is_reported_by_work_as_well_as_by_nodes() {
    let text = format!("[{}2]", "1,".repeat(50));
    let query = Query::new(&json(), "(array (_) @a (_) @b (_) @c (null))").unwrap();
    let tree = ours::parse(&json(), &text);
    let mut offsets = Vec::new();
    let mut report = |state: &QueryCursorState| {
        offsets.push(state.current_byte_offset());
        ControlFlow::Continue(())
    };
    let options = QueryCursorOptions::new().progress_callback(&mut report);
    let count = QueryCursor::new()
        .matches_with_options(&query, tree.root_node(), text.as_bytes(), options)
        .count();
    assert!(count == 0 && offsets.len() > 3, "{offsets:?}");
}

#[test]
fn a_removed_match_delivers_no_more() {
    let text = r#"{"a": 1, "b": null}"#;
    let tree = ours::parse(&json(), text);
    for source in [
        "(pair key: (_) @k value: (_) @v)",
        "(pair key: (_) @k value: [(null) (number)] @v)",
        "(string) @k @v",
    ] {
        let (query, mut cursor, mut seen) = (
            Query::new(&json(), source).unwrap(),
            QueryCursor::new(),
            Vec::new(),
        );
        let mut captures = cursor.captures(&query, tree.root_node(), text.as_bytes());
        while let Some((found, at)) = captures.next() {
            seen.push((found.id(), found.captures()[*at].index));
            if found.id() == 0 {
                found.remove();
            }
        }
        assert_eq!(seen, [(0, 0), (1, 0), (1, 1)], "{source}");
    }
}

#[test]
fn the_match_limit_gives_up_the_earliest() {
    let mut cursor = QueryCursor::new();
    cursor.set_match_limit(2);
    assert_eq!(
        captured(
            &mut cursor,
            "(array (number) @n (null))",
            "[1, 2, 3, 4, null]"
        ),
        ["3", "4"]
    );
    assert!(cursor.did_exceed_match_limit());
    assert_eq!(
        captured(&mut cursor, "(array (number) @n (null))", "[1, null]"),
        ["1"]
    );
    assert!(!cursor.did_exceed_match_limit());
}

#[test]
fn a_disabled_capture_is_left_out() {
    let mut query = Query::new(&json(), "(pair key: (_) @k value: (_) @v)").unwrap();
    query.disable_capture("k");
    assert_eq!(describe(&query, &json(), r#"{"a": 1}"#), ["v=1"]);
}

#[test]
fn text_can_come_in_pieces() {
    let text = "[12, 123, 123]";
    let source = r#"((number) @a . (number) @b (#eq? @a @b) (#match? @a "^12.$"))"#;
    let (query, tree) = (
        Query::new(&json(), source).unwrap(),
        ours::parse(&json(), text),
    );
    let pieces = |node: Node<'_>| text.as_bytes()[node.byte_range()].chunks(1);
    assert_eq!(
        QueryCursor::new()
            .matches(&query, tree.root_node(), pieces)
            .count(),
        1
    );
}
