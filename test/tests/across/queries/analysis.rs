//! What the grammar says about patterns: which are refused, which are only noted, and which are local.

use fastrand::Rng;
use treewright::{Language, Query, QueryErrorKind};

use super::find;
use crate::languages::{C, JAVASCRIPT, JSON, PYTHON, YAML, language_of};

/// The source from each node on that is noted as impossible.
fn noted<'a>(language: &Language, source: &'a str) -> Vec<&'a str> {
    let query = Query::new(language, source).unwrap();
    query.impossible_offsets().map(|at| &source[at..]).collect()
}

/// A grammar of numbers and rows, which hold no number.
fn rows(rules: &str) -> Language {
    language_of(&format!(
        "extras: $ => [/\\s/, $.note],
         rules: {{
           sheet: $ => repeat(choice($.row, $.number)), {rules},
           letter: _ => /[a-z]/, number: _ => /\\d+/, note: _ => '#',
         }}"
    ))
}

#[test]
fn a_pattern_is_only_noted_where_stock_gives_up() {
    let nested = (0..8).map(|at| format!("_in{at}: $ => seq('(', $._in{}, ')'),", at + 1));
    for rules in [
        "row: $ => seq($._run, $._run, $._run, $._run), _run: $ => seq(...Array(70).fill($.letter))",
        "row: $ => seq('<', $._rest), _rest: $ => choice('>', seq($.letter, $._rest))",
        &format!(
            "row: $ => seq($._in0, ';'), {} _in8: $ => seq($.letter, '!')",
            String::from_iter(nested)
        ),
    ] {
        let (language, source) = (rows(rules), "(number) @n (row (number) @inner)");
        assert_eq!(noted(&language, source), ["(number) @inner)"], "{rules}");
        assert_eq!(find(&language, source, "1"), ["n=1"]);
    }
    let error = Query::new(&rows("row: $ => seq('<', $.letter)"), "(row (number))").unwrap_err();
    assert_eq!((error.kind, error.offset), (QueryErrorKind::Structure, 5));
}

#[test]
fn a_pattern_is_only_noted_where_stock_is_looser() {
    for (rules, source, rest) in [
        // Two rules begin alike, with different fields.
        (
            "row: $ => choice(seq(field('x', $.letter), '+'), seq(field('y', $.letter), '-'))",
            r#"(row x: (letter) "-")"#,
            r#""-")"#,
        ),
        // An extra stands where a child has a field.
        (
            "row: $ => seq('<', field('x', $.letter))",
            "(row x: (note))",
            "x: (note))",
        ),
        // A child has a field of its own, inside a hidden rule that has another.
        (
            "row: $ => seq(field('x', $._pair), ';'), _pair: $ => seq('<', field('y', $.letter))",
            "(row x: (letter))",
            "x: (letter))",
        ),
    ] {
        assert_eq!(noted(&rows(rules), source), [rest]);
    }
}

#[test]
fn what_a_hidden_extra_holds_is_possible_anywhere() {
    let language = language_of(
        "extras: $ => [/\\s/, $._aside],
         rules: { row: _ => seq('<', '>'), _aside: $ => seq('{', $.note, '}'), note: _ => '#' }",
    );
    assert!(noted(&language, "(row (note))").is_empty());
    assert_eq!(find(&language, "(row (note) @n)", "< {#} >"), ["n=#"]);
}

#[test]
fn a_supertype_must_be_possible_where_it_is_written() {
    for language in JAVASCRIPT.both_ways() {
        let error = Query::new(&language, "(while_statement condition: (expression))").unwrap_err();
        assert_eq!((error.kind, error.offset), (QueryErrorKind::Structure, 17));
        let source = "(while_statement body: (statement)) (arguments (primary_expression))";
        assert!(noted(&language, source).is_empty());
    }
}

#[test]
fn only_what_stock_refuses_is_refused() {
    let (mut rng, mut refused) = (Rng::with_seed(2), 0);
    for published in [&JSON, &YAML, &C, &JAVASCRIPT, &PYTHON] {
        let (theirs, ours) = (published.compiled.into(), Language::new(published.compiled));
        let is_named = |&id: &u16| ours.node_kind_is_named(id) || ours.node_kind_is_supertype(id);
        let ids = (1..ours.node_kind_count() as u16).filter(is_named);
        let kinds = Vec::from_iter(ids.map(|id| ours.node_kind_for_id(id).unwrap()));
        for _ in 0..60 {
            let mut source = format!("({}", kinds[rng.usize(..kinds.len())]);
            for _ in 0..rng.usize(1..4) {
                let field = ours.field_name_for_id(rng.u16(..=3 * ours.field_count() as u16));
                source += &field.map_or(String::new(), |name| format!(" {name}:"));
                source += &match rng.u8(..3) {
                    0 => format!(" ({})", kinds[rng.usize(..kinds.len())]),
                    1 => " (_)".into(),
                    _ => " _ ".into(),
                };
            }
            source += ")";
            if Query::new(&ours, &source).is_err() {
                let error = tree_sitter::Query::new(&theirs, &source).expect_err(&source);
                assert_eq!(error.kind, tree_sitter::QueryErrorKind::Structure);
                refused += 1;
            }
        }
    }
    assert!(refused > 150, "only {refused} queries were refused");
}

#[test]
fn siblings_are_non_local_if_a_repetition_can_hold_them() {
    let (theirs, languages) = (JSON.compiled.into(), JSON.both_ways());
    for (source, is_non_local) in [
        ("(pair)", false),
        (r#"((pair) ",")"#, true),
        ("(number)+", true),
        (r#"("[" (number))"#, false),
        (r#"((string) ":")"#, false),
        (r#"(_ "{" "}")"#, false),
        ("(_ (pair))", true),
        (r#"[(array) ("{" "}")]"#, false),
    ] {
        let stock = tree_sitter::Query::new(&theirs, source).unwrap();
        assert_eq!(stock.is_pattern_non_local(0), is_non_local, "{source}");
        for language in &languages {
            let query = Query::new(language, source).unwrap();
            assert_eq!(query.is_pattern_non_local(0), is_non_local, "{source}");
            assert_eq!(query.is_pattern_rooted(0), stock.is_pattern_rooted(0));
        }
    }
}

#[test]
fn the_children_of_a_wildcard_are_not_guaranteed() {
    let is_guaranteed =
        |source| (Query::new(&super::json(), source).unwrap()).is_pattern_guaranteed_at_step(6);
    assert!(is_guaranteed("(pair value: (_))"));
    assert!(!is_guaranteed("(pair value: (_ (number)))"));
}
