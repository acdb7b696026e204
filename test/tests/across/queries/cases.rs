//! Queries to which stock gives a wrong answer, or none.

use treewright::{Language, Query};
use treewright_test::ours;

use super::{describe, find, json};
use crate::languages::language_of;

fn language(rules: &str) -> Language {
    language_of(&format!("rules: {{{rules}}}"))
}

fn shelves() -> Language {
    language(
        "shelf: $ => repeat($._thing),
         _thing: $ => choice($.note, $.book, $.gap, $.box),
         box: $ => seq('[', repeat($._thing), ']'),
         note: _ => /#[a-z]+/, book: _ => /[A-Z][a-z]*/, gap: _ => '_'",
    )
}

#[test]
fn a_node_can_have_any_number_of_captures() {
    assert_eq!(
        find(&shelves(), "(book) @a @b @c @d", "Emma"),
        ["a=Emma b=Emma c=Emma d=Emma"]
    );
}

#[test]
fn a_run_can_lie_between_anchors() {
    let (shelves, source) = (shelves(), "(shelf . (book) @first . (gap)+ @rest .)");
    assert_eq!(
        find(&shelves, source, "Emma _ _ _ _"),
        ["first=Emma rest=_ rest=_ rest=_ rest=_"]
    );
    assert!(find(&shelves, source, "Emma _ _ #x").is_empty());
}

#[test]
fn nested_stars_come_to_an_end() {
    let (shelves, source) = (
        shelves(),
        "(box . (book) @title (box . (book) (gap)* (note) @note)*)",
    );
    let text = |boxes| format!("[Top {}]", "[Aa #x #y] ".repeat(boxes));
    let outer = |boxes| {
        find(&shelves, source, &text(boxes))
            .iter()
            .filter(|m| m.contains("Top"))
            .count()
    };
    assert_eq!(outer(6), 1 << 6);
    assert_eq!(outer(12), 1 << 12);
}

#[test]
fn a_wildcard_pattern_can_be_disabled() {
    let shelves = shelves();
    let whole = Query::new(&shelves, "(_) @node").unwrap();
    let mut query = whole.deep_clone();
    query.disable_pattern(0);
    assert!(describe(&query, &shelves, "Emma").is_empty());
    assert_eq!(describe(&whole, &shelves, "Emma").len(), 2);
}

#[test]
fn a_field_is_found_under_deep_hidden_nodes() {
    let chain = language(
        "chain: $ => $._link,
         _link: $ => choice(seq('>', $._link, field('last', $.hook)), field('last', $.hook)),
         hook: _ => 'J'",
    );
    let text = ">".repeat(100_000) + &"J".repeat(100_001);
    assert!(find(&chain, "(chain !last) @c", &text).is_empty());
    let tree = ours::parse(&chain, &text);
    let first = tree.root_node().child_by_field_name("last").unwrap();
    assert_eq!(first.start_byte(), 100_000);
    assert_eq!(
        find(&chain, "(chain last: (hook) @h)", &text).len(),
        100_001
    );
}

#[test]
fn a_field_does_not_leak_through_an_alias() {
    let trip = language(
        "trip: $ => seq('go', alias($._leg, $.leg)),
         _leg: $ => seq(field('origin', $.city), '>', $.city),
         city: _ => /[A-Z][a-z]+/",
    );
    assert_eq!(
        find(&trip, "(trip !origin) @t", "go Oslo > Rome"),
        ["t=go Oslo > Rome"]
    );
    assert_eq!(
        find(&trip, "(leg origin: (city) @c)", "go Oslo > Rome"),
        ["c=Oslo"]
    );
}

#[test]
fn the_any_predicates_ask_for_some_node() {
    let count = |predicate: &str| {
        let source = format!(r#"(array . (number) @n ("," (number) @n)+ . "]" ({predicate}))"#);
        find(&json(), &source, "[1, 2]").len()
    };
    assert_eq!(
        [count(r##"#any-eq? @n "2""##), count(r##"#any-eq? @n "3""##)],
        [1, 0]
    );
    assert_eq!(
        [
            count(r##"#any-not-match? @n "1""##),
            count(r##"#any-not-match? @n "[12]""##)
        ],
        [1, 0]
    );
}

#[test]
fn every_node_is_tried_before_an_anchor() {
    assert_eq!(
        find(&json(), r#"(array (_) . "]" @end)"#, "[1, 2, 3]"),
        ["end=]"]
    );
}

#[test]
fn only_the_end_of_a_run_is_last_as_in_stock() {
    assert_eq!(
        find(&shelves(), "(shelf (book)+ @b .)", "Aa Bb Cc"),
        ["b=Cc"]
    );
}

#[test]
fn a_capture_before_an_optional_node_is_shown_once() {
    let language = language(
        "entry: $ => seq($.key, $.value), value: $ => seq(optional('?'), $.word),
         key: _ => /[A-Z]/, word: _ => /[a-z]/",
    );
    let source = r#"(entry (key) @key (value "?"? @mark (word) @word))"#;
    let (query, text) = (Query::new(&language, source).unwrap(), "A ? b");
    let tree = ours::parse(&language, text);
    let captures = ours::queries::captures(&query, &tree, text.as_bytes(), 0..0);
    assert_eq!(captures.len(), 3, "{captures:?}");
}
