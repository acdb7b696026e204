//! A stream of captures shows the captures of matches, and no others.

use std::collections::BTreeSet;

use fastrand::Rng;
use treewright::{Language, Query, QueryCursor, QueryCursorOptions, StreamingIterator, Tree};
use treewright_test::ours;
use treewright_test::text::mutate;

use super::json;
use super::random::{Maker, samples};
use crate::languages::language_of;

/// Asserts that both ways to run a query give the same captures, and counts them.
fn compare(source: &str, query: &Query, tree: &Tree, text: &[u8], cursor: &QueryCursor) -> usize {
    let (root, mut matched, mut streamed) = (tree.root_node(), BTreeSet::new(), Vec::new());
    (cursor.clone().matches(query, root, text)).for_each(|found| {
        // As in stock, the stream has no empty node at the very start.
        for capture in found.captures().iter().filter(|it| it.node.end_byte() > 0) {
            matched.insert((capture.node.start_byte(), capture.node.id(), capture.index));
        }
    });
    (cursor.clone().captures(query, root, text)).for_each(|(found, at)| {
        let capture = found.captures()[*at];
        streamed.push((capture.node.start_byte(), capture.node.id(), capture.index));
    });
    // A wildcard at the top is captured only once its child has been found, as in stock.
    let is_late = !query.is_pattern_rooted(0);
    assert!(is_late || streamed.is_sorted_by_key(|it| it.0), "{source}");
    assert_eq!(BTreeSet::from_iter(streamed), matched, "{source}");
    matched.len()
}

fn count(language: &Language, source: &str, text: &str, cursor: &QueryCursor) -> usize {
    let (query, tree) = (Query::new(language, source), ours::parse(language, text));
    compare(source, &query.unwrap(), &tree, text.as_bytes(), cursor)
}

#[test]
fn a_wildcard_may_lack_its_children() {
    let source = "(pair key: (_) @key value: (_ (number) @n)) @pair";
    let text = r#"{"a": [null], "b": [null, 1], "c": 2}"#;
    assert_eq!(count(&json(), source, text, &QueryCursor::new()), 3);
}

#[test]
fn what_follows_the_first_fit_may_not_follow_a_later_one() {
    let language = language_of("rules: { sum: $ => seq($.n, '+', $.n, '=', $.n), n: _ => /\\d/ }");
    let source = r#"(sum (n) @term "+")"#;
    assert_eq!(count(&language, source, "1+2=3", &QueryCursor::new()), 1);
}

#[test]
fn the_rest_of_a_match_may_lie_outside_the_containing_range() {
    let mut cursor = QueryCursor::new();
    cursor.set_containing_byte_range(0..6);
    let source = r#"("[" @open (number)) (array "[" @open "]")"#;
    assert_eq!(count(&json(), source, "[[1], 2]", &cursor), 1);
}

#[test]
fn a_longer_match_may_fail_a_predicate() {
    let source = r#"(document (array . "[" (_)+ @item "]") (#eq? @item "1"))"#;
    let language = language_of(
        "rules: { document: $ => repeat($.array), array: $ => seq('[', repeat($.n), ']'), n: _ => /\\d/ }",
    );
    assert_eq!(
        count(&language, source, "[1 2] [1 1]", &QueryCursor::new()),
        2
    );
}

#[test]
fn random_patterns_on_valid_and_broken_texts() {
    let mut matched = 0;
    for (seed, (language, text)) in (0..).zip(samples()) {
        let (language, mut rng) = (Language::new(language), Rng::with_seed(seed));
        let mut broken = text.clone().into_bytes();
        for _ in 0..8 {
            mutate(&mut rng, &mut broken);
        }
        let trees = [text.as_bytes(), &broken].map(|text| (ours::parse(&language, text), text));
        let mut maker = Maker {
            rng,
            uses_quantifiers: true,
            is_unrestrained: true,
            captures: 0,
        };
        for _ in 0..600 {
            let source = maker.pattern(&trees[0].0).to_string();
            let Ok(query) = Query::new(&language, &source) else {
                continue;
            };
            for (tree, text) in &trees {
                matched +=
                    usize::from(compare(&source, &query, tree, text, &QueryCursor::new()) > 0);
            }
        }
    }
    assert!(matched > 2000, "only {matched} runs captured anything");
}

#[test]
fn a_match_can_be_removed_at_any_of_its_captures() {
    let tree = ours::parse(&json(), r#"{"a": [1], "b": [2]}"#);
    for source in [
        r#"(pair key: (_) @a ":" @b value: (_) @c @d)"#,
        r#"(pair key: (_) @a ":" @b value: (array "[" @c "]" @d))"#,
        r#"(pair key: (_) @a value: (_ "[" @b (number) @c "]" @d))"#,
    ] {
        let query = Query::new(&json(), source).unwrap();
        for last in 0..4 {
            let (mut run, mut seen) =
                (QueryCursor::new().run(&query, tree.root_node()), Vec::new());
            while let Some((found, at)) = run.next_capture(QueryCursorOptions::new()) {
                let id = found.id();
                seen.push((id, at));
                if (id, at) == (0, last) {
                    run.remove_match(id);
                }
            }
            let wanted = (0..=last).map(|at| (0, at)).chain((0..4).map(|at| (1, at)));
            assert_eq!(seen, Vec::from_iter(wanted), "{source}");
        }
    }
}
