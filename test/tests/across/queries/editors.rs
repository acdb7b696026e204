//! The predicates that editors add, and queries that are written for several languages.

use fastrand::Rng;
use treewright::{Node, Query, QueryCursor, StreamingIterator};
use treewright_test::ours;

use super::{describe, find, json};
use crate::languages::JAVASCRIPT;

fn found(source: &str, text: &str) -> String {
    let mut query = Query::new(&json(), source).unwrap();
    assert_eq!(query.read_editor_predicates(), []);
    describe(&query, &json(), text).join(", ")
}

#[test]
fn a_capture_of_several_nodes_is_judged_as_in_neovim() {
    let holds = |predicate: &str| {
        !found(
            &format!("(array (number) @n (number) @n (#{predicate}))"),
            "[12, 13]",
        )
        .is_empty()
    };
    for (predicate, expected) in [
        ("contains? @n 1", true),
        ("contains? @n 2", false),
        ("contains? @n 1 2", false),
        ("any-contains? @n 4 2", true),
        ("any-contains? @n 4 5", false),
        ("lua-match? @n \"^1%d$\"", true),
        ("lua-match? @n 3", false),
        ("any-lua-match? @n 3", true),
        ("kind-eq? @n null number", true),
        ("has-parent? @n document", false),
        ("has-ancestor? @n pair document", true),
        ("has-ancestor? @n number", false),
    ] {
        assert_eq!(holds(predicate), expected, "{predicate}");
        assert_eq!(
            holds(&format!("not-{predicate}")),
            !expected,
            "not-{predicate}"
        );
    }
}

#[test]
fn lua_patterns_mean_what_they_do_in_lua() {
    let text = r#"["ab", "A-1", "a]", "é", "a$b", "f)"]"#;
    for (pattern, expected) in [
        ("^%l+$", "ab"),
        ("^%u%-%d", "A-1"),
        ("^a.-b$", "ab a$b"),
        ("[]]", "a]"),
        ("^[^%w]+$", "é"),
        ("^..$", "ab a] é f)"),
        ("a$b", "a$b"),
        ("^(%a)[$-]", "A-1 a$b"),
        ("[z-a]", ""),
        (")", "f)"),
    ] {
        let found = found(
            &format!("((string_content) @s (#lua-match? @s \"{pattern}\"))"),
            text,
        );
        assert_eq!(
            found.replace("s=", "").replace(',', ""),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn has_ancestor_agrees_with_a_climb_from_each_node() {
    let (language, random) = (JAVASCRIPT.tables(), &mut Rng::with_seed(1));
    let kinds = [
        "statement_block",
        "arguments",
        "call_expression",
        "class_body",
        "ERROR",
    ];
    let mut count = 0;
    for sample in JAVASCRIPT.samples(30) {
        let tree = ours::reparse(&mut ours::parser(language), &sample.text, None);
        let [yes, no] = [(); 2].map(|()| random.choice(kinds).unwrap());
        let nodes = |source: &str| {
            let mut query = Query::new(language, source).unwrap();
            query.read_editor_predicates();
            let mut cursor = QueryCursor::new();
            let matches = cursor.matches(&query, tree.root_node(), &b""[..]);
            Vec::from_iter(matches.map_deref(|it| it.captures()[0].node))
        };
        let is_in = |node: &Node, kind| {
            std::iter::successors(node.parent(), Node::parent).any(|it| it.kind() == kind)
        };
        let mut expected = nodes("(_) @n");
        expected.retain(|node| is_in(node, yes) && !is_in(node, no));
        count += expected.len();
        assert_eq!(
            nodes(&format!(
                "((_) @n (#has-ancestor? @n {yes}) (#not-has-ancestor? @n {no}))"
            )),
            expected
        );
    }
    assert!(count > 100);
}

#[test]
fn has_ancestor_does_not_climb_a_deep_tree_for_each_node() {
    let text = "[".repeat(200_000) + &"]".repeat(200_000);
    assert_eq!(
        found(
            "((array) @a (#not-has-ancestor? @a document object))",
            &text
        ),
        ""
    );
}

#[test]
fn a_lenient_query_matches_as_if_what_the_language_lacks_were_left_out() {
    let text = r#"{"a": [1, true], "b": 2}"#;
    for (source, same_as) in [
        ("[(integer) (number) \"=>\"] @n", "(number) @n"),
        ("(list (number) @n) (true) @t", "(true) @t"),
        ("(list/item) @n (true) @t", "(true) @t"),
        (
            "(pair [right: (_) value: (number)] @v)",
            "(pair value: (number) @v)",
        ),
        ("(pair !type key: (_) @k)", "(pair key: (_) @k)"),
        ("(array (integer)? @i (true) @t)", "(array (true) @t)"),
        ("(object [(number) (pair)] @p)", "(object (pair) @p)"),
        ("(object (number) @n) (_value (integer))", ""),
    ] {
        let (query, _) = Query::lenient(&json(), source).unwrap();
        assert_eq!(
            describe(&query, &json(), text),
            find(&json(), same_as, text),
            "{source}"
        );
        assert_eq!(
            (0..query.pattern_count()).any(|it| query.can_match(it)),
            !same_as.is_empty(),
            "{source}"
        );
    }
    assert!(Query::lenient(&json(), "(list (number)").is_err());
}
