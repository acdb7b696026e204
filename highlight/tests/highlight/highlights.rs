use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use treewright::Encoding;
use treewright_highlight::{Error, HighlightEvent, Highlighter};

use crate::{config, javascript, mark, marked};

fn highlighted(query: &str, source: &str) -> String {
    marked(&[&config(javascript(), query, "", "")], source)
}

fn with_locals(locals: &str, more_highlights: &str, source: &str) -> String {
    let highlights = format!(
        "(identifier) @variable (formal_parameters (identifier) @parameter) {more_highlights}"
    );
    let locals = format!(
        "{locals} (formal_parameters (identifier) @local.definition) (identifier) @local.reference"
    );
    let text = marked(&[&config(javascript(), &highlights, "", &locals)], source);
    text.replace("«variable ", "«")
        .replace("«parameter ", "«p ")
}

#[test]
fn the_last_pattern_wins_a_node_even_with_an_unknown_name() {
    assert_eq!(highlighted("(number) @a (number) @b", "1"), "«b 1»");
    assert_eq!(highlighted("(number) @a (number) @_helper", "1"), "1");
}

#[test]
fn a_match_that_loses_a_node_loses_its_later_ones() {
    let query = "(array (identifier) @a (number) @b) (identifier) @c";
    assert_eq!(highlighted(query, "[x, 1]"), "[«c x», 1]");
}

#[test]
fn different_nodes_nest_and_neighbours_do_not() {
    let query = "(expression_statement) @a (array) @b [(number) \",\"] @c";
    assert_eq!(highlighted(query, "[1,2]"), "«a «b [«c 1»«c ,»«c 2»]»»");
}

#[test]
fn the_name_with_most_parts_and_then_the_first_stands_for_a_capture() {
    assert_eq!(highlighted("(number) @b.x.a", "1"), "«a.b 1»");
    assert_eq!(highlighted("(number) @c.b", "1"), "«b 1»");
    assert_eq!(highlighted("(number) @numbers", "1"), "1");
}

#[test]
fn a_comment_at_the_end_of_one_query_does_not_swallow_the_next() {
    assert_eq!(
        marked(&[&config(javascript(), "(number) @a", "; x", "; y")], "1"),
        "«a 1»"
    );
}

#[test]
fn lists_captures_with_unusual_names() {
    let config = config(
        javascript(),
        "(number) @number @odd @_helper",
        "",
        "(program) @local.scope",
    );
    assert_eq!(config.nonconformant_capture_names(&HashSet::new()), ["odd"]);
    assert_eq!(
        config.nonconformant_capture_names(&["odd"].into()),
        ["number"]
    );
}

#[test]
fn a_reference_takes_its_definitions_highlight_inside_the_scope() {
    assert_eq!(
        with_locals(
            "(arrow_function) @local.scope",
            "",
            "x; (x) => (y) => x + y ; x"
        ),
        "«x»; («p x») => («p y») => «p x» + «p y» ; «x»"
    );
}

#[test]
fn a_scope_can_hide_those_around_it() {
    let scopes = "((arrow_function) @local.scope (#set! local.scope-inherits false))";
    assert_eq!(
        with_locals(scopes, "", "(x) => [(y) => x + y , x]"),
        "(«p x») => [(«p y») => «x» + «p y» , «p x»]"
    );
}

#[test]
fn a_definition_is_not_seen_in_its_own_value_nor_after_its_scope() {
    let locals = "(statement_block) @local.scope
        (variable_declarator name: (_) @local.definition value: (_) @local.definition-value)";
    assert_eq!(
        with_locals(
            locals,
            "(variable_declarator name: (_) @a)",
            "(x) => { let x = -x; x } ; x"
        ),
        "(«p x») => { let «a x» = -«p x»; «a x» } ; «p x»"
    );
}

#[test]
fn a_pattern_can_pass_over_locals() {
    let builtin = "((identifier) @a (#is-not? local))";
    assert_eq!(
        with_locals("", builtin, "(x) => x + y"),
        "(«p x») => «p x» + «a y»"
    );
}

#[test]
fn predicates_see_utf16_as_text() {
    let config = config(javascript(), "((identifier) @a (#eq? @a \"é\"))", "", "");
    let source: Vec<u8> = "x+é".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let mut highlighter = Highlighter::new();
    let events = highlighter.highlight(&config, &source, Some(Encoding::Utf16Be), None, |_| None);
    assert_eq!(mark(events.unwrap(), "xx++éé"), "xx++«a é»");
}

#[test]
fn cancelling_ends_the_events_and_leaves_the_highlighter_usable() {
    let (config, flag) = (
        config(javascript(), "(number) @a", "", ""),
        AtomicUsize::new(0),
    );
    let mut highlighter = Highlighter::new();
    let mut events = highlighter
        .highlight(&config, b"1 + 2", None, Some(&flag), |_| None)
        .unwrap();
    assert!(matches!(
        events.next(),
        Some(Ok(HighlightEvent::HighlightStart(_)))
    ));
    flag.store(1, Ordering::Relaxed);
    assert!(matches!(events.next(), Some(Err(Error::Cancelled))));
    assert!(events.next().is_none());
    drop(events);

    let refusal = highlighter
        .highlight(&config, b"3", None, Some(&flag), |_| None)
        .err();
    assert!(matches!(refusal, Some(Error::Cancelled)));
    assert_eq!(
        mark(
            highlighter
                .highlight(&config, b"3", None, None, |_| None)
                .unwrap(),
            "3"
        ),
        "«a 3»"
    );
}

#[test]
fn cancelling_at_an_injection_is_an_event() {
    let injections = r#"((number) @injection.content (#set! injection.language "x"))"#;
    let (config, flag) = (
        config(javascript(), "", injections, ""),
        AtomicUsize::new(0),
    );
    let cancel = |_: &str| {
        flag.store(1, Ordering::Relaxed);
        None
    };
    let mut highlighter = Highlighter::new();
    let events = highlighter.highlight(&config, b"1", None, Some(&flag), cancel);
    assert!(matches!(
        events.unwrap().last(),
        Some(Err(Error::Cancelled))
    ));
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let source = "[".repeat(50_000) + &"]".repeat(50_000);
    let text = marked(
        &[&config(
            tree_sitter_json::LANGUAGE.into(),
            "(array) @a",
            "",
            "",
        )],
        &source,
    );
    assert!(text == "«a [".repeat(50_000) + &"]»".repeat(50_000));
}
