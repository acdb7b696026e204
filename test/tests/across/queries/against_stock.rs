//! The same results as stock, in the same order.

use fastrand::Rng;
use tree_sitter_language::LanguageFn;
use treewright_test::{ours, stock};

use super::random::{Maker, samples};

/// Compares everything about a query, on the whole text and on a part of it.
fn check(language: LanguageFn, source: &str, text: &str) {
    let (published, language, text) = (language.into(), language.into(), text.as_bytes());
    let (expected, tree) = (stock::parse(&published, text), ours::parse(&language, text));
    let theirs = tree_sitter::Query::new(&published, source).unwrap();
    let mine = treewright::Query::new(&language, source).unwrap();
    macro_rules! describe {
        ($query:ident) => {
            Vec::from_iter((0..$query.pattern_count()).map(|at| {
                let bytes = $query.start_byte_for_pattern(at)..$query.end_byte_for_pattern(at);
                let captures = ($query.capture_names(), $query.capture_quantifiers(at));
                let properties = ($query.property_settings(at), $query.property_predicates(at));
                format!(
                    "{:?}",
                    (bytes, captures, properties, $query.general_predicates(at))
                )
            }))
        };
    }
    assert_eq!(describe!(mine), describe!(theirs));
    for bytes in [0..0, text.len() / 3..text.len() / 2] {
        let wanted = stock::queries::matches(&theirs, &expected, text, bytes.clone());
        assert!(
            !(wanted.is_empty() && bytes.is_empty()),
            "{source} tests nothing"
        );
        assert_eq!(
            ours::queries::matches(&mine, &tree, text, bytes.clone()),
            wanted,
            "{source} in {bytes:?}"
        );
        let wanted = stock::queries::captures(&theirs, &expected, text, bytes.clone());
        assert_eq!(
            ours::queries::captures(&mine, &tree, text, bytes.clone()),
            wanted,
            "{source} in {bytes:?}"
        );
    }
}

#[test]
fn published_queries() {
    let sources = [
        vec![tree_sitter_json::HIGHLIGHTS_QUERY],
        vec![
            tree_sitter_python::HIGHLIGHTS_QUERY,
            tree_sitter_python::TAGS_QUERY,
        ],
        vec![
            tree_sitter_javascript::HIGHLIGHT_QUERY,
            tree_sitter_javascript::LOCALS_QUERY,
        ],
        vec![tree_sitter_c::HIGHLIGHT_QUERY, tree_sitter_c::TAGS_QUERY],
    ];
    for ((language, text), sources) in samples().into_iter().zip(sources) {
        check(language, &sources.join("\n"), &text);
    }
}

#[test]
fn each_form_of_pattern() {
    let text = "f(a, b, /*x*/ /*y*/ c, 1, d); g(); h(e.f, 2, 2); let i = j, k;";
    for source in [
        "(expression) @e (primary_expression/identifier) @i",
        "(arguments (primary_expression) @first (primary_expression/number) @second)",
        "(variable_declarator !value) @bare",
        "(_ function: (identifier) @f) (_ (number) @n) @parent",
        r#"(arguments _ @a . _ @b) (arguments "(" . (_) @first) (arguments (_) @last .)"#,
        r#"(arguments ((identifier) @a ",")+ (number) @n)"#,
        "(arguments (comment)* @doc . (identifier) @name)",
        "(arguments . (number)? @n (identifier) @i) (arguments (identifier)? @i) @list",
        r#"(arguments (_) @a . (_) @b (#eq? @a @b)) ((identifier) @i (#not-any-of? @i "a" "f"))"#,
        r#"((identifier) @i (#match? @i "^[a-c]$") (#set! key "value") (#is-not? local) (#odd! @i x))"#,
    ] {
        check(tree_sitter_javascript::LANGUAGE, source, text);
    }
    check(
        tree_sitter_c::LANGUAGE,
        r#"(MISSING ";") @m (MISSING) @any (ERROR) @e (_) @n"#,
        "int a\nint f() { @ return 1 }",
    );
}

#[test]
fn random_queries() {
    let mut compared = 0;
    for (seed, (language, text)) in (0..).zip(samples()) {
        let (published, language, text) = (language.into(), language.into(), text.as_bytes());
        let (expected, tree) = (stock::parse(&published, text), ours::parse(&language, text));
        let mut maker = Maker {
            rng: Rng::with_seed(seed),
            uses_quantifiers: false,
            is_unrestrained: false,
            captures: 0,
        };
        for round in 0..80 {
            maker.uses_quantifiers = round % 2 == 1;
            let source = format!("{}\n{}", maker.pattern(&tree), maker.pattern(&tree));
            let Ok(theirs) = tree_sitter::Query::new(&published, &source) else {
                continue;
            };
            let mine = treewright::Query::new(&language, &source).unwrap();
            // Stock repeats some matches that capture nothing, or only their root.
            let distinct = |matches: Vec<(usize, Vec<ours::queries::Capture>)>| {
                let is_first = |&at: &usize| {
                    !matches[at].1.is_empty() && !matches[..at].contains(&matches[at])
                };
                Vec::from_iter(
                    (0..matches.len())
                        .filter(is_first)
                        .map(|at| matches[at].clone()),
                )
            };
            let mut wanted = distinct(stock::queries::matches(&theirs, &expected, text, 0..0));
            let mut found = distinct(ours::queries::matches(&mine, &tree, text, 0..0));
            if maker.uses_quantifiers {
                wanted.sort();
                found.sort();
            }
            assert_eq!(found, wanted, "{source}");
            compared += usize::from(!wanted.is_empty());
        }
    }
    assert!(compared > 200, "only {compared} queries matched anything");
}
