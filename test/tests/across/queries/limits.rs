//! Large queries and texts end: with all their matches, with the flag set, or with a refusal. None of this
//! is timed, but work that grew with the square of these sizes would take minutes.

use treewright::{Query, QueryCursor, StreamingIterator};
use treewright_test::ours;

use super::{find, json};

/// The number of matches, and whether any was given up. Captures must say the same of the limit.
fn count(source: &str, text: &str) -> (usize, bool) {
    let language = json();
    let (query, tree) = (
        Query::new(&language, source).unwrap(),
        ours::parse(&language, text),
    );
    let mut cursor = QueryCursor::new();
    cursor
        .captures(&query, tree.root_node(), text.as_bytes())
        .count();
    let exceeded = cursor.did_exceed_match_limit();
    let matches = cursor
        .matches(&query, tree.root_node(), text.as_bytes())
        .count();
    assert_eq!(cursor.did_exceed_match_limit(), exceeded);
    (matches, exceeded)
}

fn numbers(count: usize) -> String {
    format!("[{}1]", "1,".repeat(count - 1))
}

#[test]
fn deep_trees_are_within_the_limit() {
    let text = "[".repeat(30_000) + &"]".repeat(30_000);
    assert_eq!(count("(_ (_ (_) @c))", &text), (29_999, false));
    assert_eq!(
        count(r#"(array "[" @open (array) "]" @close) @all"#, &text),
        (29_999, false)
    );
}

#[test]
fn long_lists_are_within_the_limit() {
    assert_eq!(
        count(r#"(array (number) @n "]")"#, &numbers(30_000)),
        (30_000, false)
    );
    let comments = "/**/".repeat(30_000) + "1";
    assert_eq!(
        count("((comment)* @doc . (number) @n)", &comments),
        (1, false)
    );
    assert_eq!(
        count("(document (comment)+ @doc) @all", &comments),
        (1, false)
    );
    assert_eq!(
        count("((comment) @c (number) @n)", &comments),
        (30_000, false)
    );
    assert_eq!(
        count(
            r#"(array ((number) @n ",")* (number) @last .)"#,
            &numbers(30_000)
        ),
        (1, false)
    );
    assert_eq!(
        count("(array (number) @a (number) @b)", &numbers(500)),
        (500 * 499 / 2, false)
    );
}

#[test]
fn combinatorial_patterns_meet_the_limit_and_spare_the_others() {
    let optionals = format!("(array {})", "(number)? @a ".repeat(50));
    assert!(count(&optionals, &numbers(60)).1);
    let choices = format!("(array {} (null))", "(_) @a ".repeat(6));
    assert_eq!(
        count(
            &format!("{choices} (array (number) @n . (number))"),
            &numbers(300)
        ),
        (299, true)
    );
}

#[test]
fn a_pattern_that_starts_again_and_again_is_kept_short() {
    let text = numbers(30_000);
    let (query, tree) = (
        Query::new(&json(), "((number) @a (number) @b)").unwrap(),
        ours::parse(&json(), &text),
    );
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(&query, tree.root_node(), text.as_bytes());
    let mut late = 0;
    while let Some(found) = matches.next() {
        late += usize::from(found.captures()[0].node.start_byte() > text.len() / 2);
    }
    assert!(matches.did_exceed_match_limit());
    assert!(late < 15_000 * 16, "{late}");
}

#[test]
fn many_ways_to_match_are_all_found() {
    let stars = "(array (_)* @a (_)* @b)";
    assert_eq!(count(stars, &numbers(150)), (150 * 149 / 2 + 2, false));
}

#[test]
fn dead_partial_matches_leave_the_live_ones_whole() {
    let source = r#"(array . (number) @first (number) @n . "," . (null) @null . "]")"#;
    let text = format!("[7,{}2,null]", "1,".repeat(50_000));
    assert_eq!(find(&json(), source, &text), ["first=7 n=2 null=null"]);
}

#[test]
fn captures_that_wait_their_turn_have_a_limit() {
    // The first pattern holds up all the captures of the second until the array ends.
    let source = |captures| {
        format!(
            "(array . (true) @first (null)) (number) {}",
            "@n ".repeat(captures)
        )
    };
    let text = format!("[true,{}null]", "1,".repeat(30_000));
    let (language, tree) = (json(), ours::parse(&json(), &text));
    let run = |captures| {
        let (query, mut cursor) = (
            Query::new(&language, &source(captures)).unwrap(),
            QueryCursor::new(),
        );
        let found = cursor
            .captures(&query, tree.root_node(), text.as_bytes())
            .count();
        (found, cursor.did_exceed_match_limit())
    };
    assert_eq!(run(4), (120_001, false));
    assert_eq!(run(80), (2_400_000, true));
}

#[test]
fn matches_are_removed_cheaply_in_a_deep_tree() {
    let text = "[".repeat(60_000) + &"]".repeat(60_000);
    let source = r#"(array (true) (null)) (array "[" @open "]" @close)"#;
    let (query, tree) = (
        Query::new(&json(), source).unwrap(),
        ours::parse(&json(), &text),
    );
    let mut cursor = QueryCursor::new();
    let captures = cursor.captures(&query, tree.root_node(), text.as_bytes());
    assert_eq!(
        captures.inspect(|(found, _)| found.remove()).count(),
        60_000
    );
}

#[test]
fn large_queries_are_run() {
    let series = |count, item: &dyn Fn(usize) -> String| String::from_iter((0..count).map(item));
    let patterns = series(50_000, &|n| format!("(number) @c{n} "));
    assert_eq!(count(&patterns, "[1]"), (50_000, false));
    let siblings = series(20_000, &|n| format!("(array (number) @c{n} (null))"));
    assert_eq!(count(&siblings, "[1, 2, null]"), (40_000, false));
    let captures = series(50_000, &|n| format!("@c{n} "));
    let source = format!("(array (number) {captures} (number)? @last)");
    assert_eq!(count(&source, "[1, 2]"), (2, false));
    let branches = "(null) (true) ".repeat(25_000);
    let source = format!("(array (number) @a [{branches} (string)] @b)");
    assert_eq!(count(&source, r#"[1, 2, 3, ""]"#), (3, false));
    let predicates = series(50_000, &|n| format!("(#not-eq? @c{n} \"{n}\")"));
    let source = format!("((array (number) {captures}) {predicates})");
    assert_eq!(count(&source, "[-1]"), (1, false));
    let words = series(100_000, &|n| format!("{n}|"));
    let source = format!(r#"((number) @n (#match? @n "^({words}x)$"))"#);
    assert_eq!(count(&source, "[99999, 100000]"), (1, false));
    let source = format!("(array {}) @a", "!key !value ".repeat(50_000));
    assert_eq!(count(&source, &"[]".repeat(10_000)), (10_000, false));
    let chain = format!("(array . (number) @first {})", ". (number) ".repeat(2000));
    assert_eq!(count(&chain, &numbers(2001)), (1, false));
}

#[test]
fn a_pattern_may_nest_up_to_the_limit() {
    let source = format!(
        "{}(number) @n{}",
        "(array !key . ".repeat(127),
        " .)".repeat(127)
    );
    let text = format!("{}1{}", "[".repeat(500), "]".repeat(500));
    assert_eq!(count(&source, &text), (1, false));
}

#[test]
fn a_query_past_a_limit_is_refused() {
    let check = |source: String, limit: &str| {
        let message = Query::new(&json(), &source).unwrap_err().message;
        assert!(message.contains(limit), "{message:.200}");
    };
    check("[".repeat(200_000), "at most 128 deep");
    check("key: ".repeat(200_000), "at most 128 deep");
    check(
        format!("(array {})", "(number)? ".repeat(10_000)),
        "ways from one node",
    );
    check(
        format!("[{}]+", "(number) ".repeat(50_000)),
        "ways from one node",
    );
    check(
        format!("[{}] {}", "_ ".repeat(50_000), "@a ".repeat(50_000)),
        "captures, counting",
    );
    check(
        r#"((number) @n (#match? @n "((1{99}){99}){99}"))"#.into(),
        "at most 10 MiB",
    );
}
