//! Faulty queries.

use treewright::{Language, Query, QueryErrorKind};

use crate::languages::ALL;

#[test]
fn faults_are_found_where_stock_finds_them() {
    let language = tree_sitter_python::LANGUAGE;
    let (published, language) = (language.into(), language.into());
    for source in [
        "(",
        "(call",
        "(call))",
        "[]",
        "[(call)",
        "call",
        "(call) @",
        "(call .)",
        "((call) .)",
        "(call !)",
        "\"def",
        "(call (#eq @a))",
        "(call function:)",
        "\n  (cal)",
        "\"deff\"",
        "(_statement)",
        "(call functon: (identifier))",
        "(call !nam)",
        "((call) @a (#eq? @b \"\"))",
        "(call/identifier)",
        "(expression/pass_statement)",
        "(expression (pass_statement))",
        "(identifier (call))",
        "(call (pass_statement))",
        "(call name: (identifier))",
        "(keyword_argument \"=\" \"=\")",
        "(pair (_) \":\" \":\")",
        "((call) @a (#eq? @a))",
        "\n((call) @a (#match? @a \"(\"))",
        "((call) @a (#match? \"a\" @a))",
        "((call) @a (#set!))",
        "((call) @a (#is? @a @a))",
        "((call) @a (#any-of? @a @a))",
    ] {
        let theirs = tree_sitter::Query::new(&published, source).unwrap_err();
        let mine = Query::new(&language, source).expect_err(source);
        let place = (
            format!("{:?}", mine.kind),
            mine.row,
            mine.column,
            mine.offset,
        );
        assert_eq!(
            place,
            (
                format!("{:?}", theirs.kind),
                theirs.row,
                theirs.column,
                theirs.offset
            ),
            "{source}"
        );
        if mine.kind != QueryErrorKind::Predicate {
            assert_eq!(mine.to_string(), theirs.to_string());
        }
    }
}

/// Stock's analysis may give up on a node this large, so refusing could lose a query that it takes.
#[test]
fn a_pattern_that_stock_might_have_compiled_is_only_reported() {
    let language = tree_sitter_python::LANGUAGE;
    let (published, language) = (language.into(), language.into());
    for source in [
        "(call (argument_list) (identifier))",
        "(list (list (block)))",
    ] {
        let theirs = tree_sitter::Query::new(&published, source).unwrap_err();
        let mine = Query::new(&language, source).unwrap();
        assert_eq!(Vec::from_iter(mine.impossible_offsets()), [theirs.offset]);
    }
}

/// The two kinds of table are read in different ways.
#[test]
fn tables_and_compiled_parsers_give_the_same_analysis() {
    let (mut rng, mut counts) = (fastrand::Rng::with_seed(1), [0; 3]);
    for published in ALL {
        let languages = published.both_ways();
        let language = &languages[0];
        let name = |id| language.node_kind_for_id(id).unwrap();
        let named =
            (1..language.node_kind_count() as u16).filter(|&id| language.node_kind_is_named(id));
        let kinds = Vec::from_iter(named.map(name));
        for parent in &kinds {
            for count in [1, 1, 1, 2, 2, 3] {
                let mut child = |_| match rng.u8(..3) {
                    0 => format!("({})", kinds[rng.usize(..kinds.len())]),
                    1 => "(_)".into(),
                    _ => "_ ".into(),
                };
                let source = format!(
                    "({parent} {})",
                    String::from_iter((0..count).map(&mut child))
                );
                let [first, second] = languages.each_ref().map(|language| {
                    let query = Query::new(language, &source)?;
                    Ok::<_, treewright::QueryError>(
                        query.is_pattern_guaranteed_at_step(parent.len() + 2),
                    )
                });
                assert_eq!(first, second, "{}: {source}", published.name);
                counts[first.map_or(2, usize::from)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn the_nearest_name_is_offered() {
    let language = Language::new(tree_sitter_python::LANGUAGE);
    let nearest = |source| {
        Query::new(&language, source)
            .unwrap_err()
            .nearest_name(&language, source)
    };
    assert_eq!(nearest("(identifer)").unwrap(), "identifier");
    assert_eq!(nearest("\"retrun\"").unwrap(), "return");
    assert_eq!(nearest("(call funtion: (_))").unwrap(), "function");
    assert_eq!(
        nearest("((call) @callee (#eq? @calee x))").unwrap(),
        "callee"
    );
    assert_eq!(nearest("(zzzzzzzz)"), None);
}

#[test]
fn no_prefix_of_a_query_panics() {
    let source = "\u{feff}; é\r\n([(array . \"\\[\" (_)* @é.x !key) value: _]+ @b (#eq? @b \"\\é\") (MISSING \",\"))";
    let language = super::json();
    assert_eq!(
        Query::new(&language, source).unwrap().capture_names(),
        ["é.x", "b"]
    );
    for (end, _) in source.char_indices() {
        if let Err(error) = Query::new(&language, &source[..end]) {
            assert!(error.offset <= end);
        }
    }
}
