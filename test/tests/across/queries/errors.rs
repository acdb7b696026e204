//! Faulty queries.

use treewright::{Language, Query, QueryErrorKind};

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
        "(call (argument_list) (identifier))",
        "(pair (_) \":\" \":\")",
        "(list (list (block)))",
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
