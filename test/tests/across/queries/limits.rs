//! Large inputs end, with all their matches or with the flag set.

use treewright::{Query, QueryCursor, StreamingIterator};
use treewright_test::ours;

use super::json;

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
fn nesting_has_a_limit() {
    let nested = |depth| {
        Query::new(
            &json(),
            &format!("{}(array){} @a", "[".repeat(depth), "]".repeat(depth)),
        )
    };
    assert!(nested(127).is_ok());
    assert!(
        nested(200_000)
            .unwrap_err()
            .message
            .contains("at most 128 deep")
    );
    assert!(Query::new(&json(), &"key: ".repeat(200_000)).is_err());
    let optionals = format!("(array {})", "(number)? ".repeat(10_000));
    assert!(
        Query::new(&json(), &optionals)
            .unwrap_err()
            .message
            .contains("at most")
    );
}
