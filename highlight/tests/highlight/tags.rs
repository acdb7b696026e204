use std::sync::atomic::{AtomicUsize, Ordering};

use treewright::{Point, QueryErrorKind};
use treewright_highlight::tags::{Error, Tag, TagsConfiguration, TagsContext};

use crate::javascript;

const CALLS: &str = "(call_expression function: (identifier) @name) @reference.call";

fn tags(config: &TagsConfiguration, source: &str) -> Vec<Tag> {
    let (tags, _) = TagsContext::new()
        .generate_tags(config, source.as_bytes(), None)
        .unwrap();
    tags.map(Result::unwrap).collect()
}

fn names(query: &str, locals: &str, source: &str) -> Vec<String> {
    let config = TagsConfiguration::new(javascript(), query, locals).unwrap();
    let name = |tag: Tag| {
        format!(
            "{} {}",
            config.syntax_type_name(tag.syntax_type_id),
            &source[tag.name_range]
        )
    };
    tags(&config, source).into_iter().map(name).collect()
}

#[test]
fn the_first_pattern_wins_a_name_and_ignore_claims_one() {
    let query = format!(
        "((identifier) @ignore (#eq? @ignore \"no\")) {CALLS} (identifier) @name @reference.other"
    );
    assert_eq!(names(&query, "", "f(x, no()); no"), ["call f", "other x"]);
}

#[test]
fn a_match_can_take_over_a_name_until_a_later_one_has_a_tag() {
    let query =
        "(array (identifier) @name (number)) @definition.late (identifier) @name @reference.early";
    assert_eq!(names(query, "", "[a, 1]"), ["late a"]);
    assert_eq!(
        names(query, "", "[a, b, 1]"),
        ["early a", "late a", "late b"]
    );
}

#[test]
fn locals_can_be_left_out() {
    let locals = "(arrow_function) @local.scope
        ((function_expression) @local.scope (#set! local.scope-inherits false))
        (formal_parameters (identifier) @local.definition)";
    let source = "(f, g) => [f(), () => f(), function () { g() }, f()]; f()";
    assert_eq!(
        names(&format!("({CALLS} (#is-not? local))"), locals, source),
        ["call g", "call f"]
    );
}

#[test]
fn a_name_is_local_in_every_scope_that_defines_it_however_deep() {
    let locals = "(statement_block) @local.scope
        (variable_declarator name: (identifier) @local.definition)";
    let query = format!("({CALLS} (#is-not? local))");
    let source = "{ { let a } a(); { let a; { let a, b } a(); b() } let a; a() }{ a() }";
    assert_eq!(
        names(&query, locals, source),
        ["call a", "call b", "call a"]
    );

    let depth = 50_000;
    let source = format!("let a; {}{} b()", "{ a();".repeat(depth), "}".repeat(depth));
    assert_eq!(names(&query, locals, &source), ["call b"]);
}

#[test]
fn docs_are_the_adjacent_comments_stripped() {
    let config =
        TagsConfiguration::new(javascript(), tree_sitter_javascript::TAGS_QUERY, "").unwrap();
    let source =
        "// Apart.\n\n// One,\n/* two\n three */\nfunction f() {}\n// Apart.\n\nfunction g() {}";
    for source in [source, &source.replace('\n', "\r\n")] {
        let docs = Vec::from_iter(tags(&config, source).into_iter().map(|tag| tag.docs));
        assert_eq!(docs, [Some("One,\ntwo\n three */".to_owned()), None]);
    }
}

#[test]
fn a_tag_knows_its_place_in_a_long_line() {
    let config = TagsConfiguration::new(javascript(), CALLS, "").unwrap();
    let source = format!("\n  '😀'; é(); '{}'; g()  \n", "€".repeat(100));
    let [first, second] = &tags(&config, &source)[..] else {
        panic!("two calls")
    };
    assert_eq!(
        (&source[first.range.clone()], first.is_definition),
        ("é()", false)
    );
    assert_eq!(first.span, Point::new(1, 10)..Point::new(1, 12));
    assert_eq!(
        [&first.utf16_column_range, &second.utf16_column_range],
        [&(8..9), &(117..118)]
    );
    assert_eq!(
        source[second.line_range.clone()],
        format!("'😀'; é(); '{}", "€".repeat(55))
    );
}

#[test]
fn reports_a_bad_regex_by_its_row_and_lists_stray_captures() {
    let error =
        TagsConfiguration::new(javascript(), "\n((comment) @doc (#strip! @doc \"(\"))", "").err();
    assert!(
        matches!(error, Some(Error::Query(it)) if it.row == 1 && it.kind == QueryErrorKind::Predicate)
    );

    let config =
        TagsConfiguration::new(javascript(), "(identifier) @name @_x @defintion.x", "").unwrap();
    assert_eq!(
        Vec::from_iter(config.unknown_capture_names()),
        ["defintion.x"]
    );
}

#[test]
fn cancelling_ends_the_tags() {
    let config = TagsConfiguration::new(javascript(), CALLS, "").unwrap();
    let flag = AtomicUsize::new(0);
    let (mut tags, _) = TagsContext::new()
        .generate_tags(&config, b"a(); b(); c();", Some(&flag))
        .unwrap();
    assert!(matches!(tags.next(), Some(Ok(_))));
    flag.store(1, Ordering::Relaxed);
    assert!(matches!(tags.next(), Some(Err(Error::Cancelled))));
    assert!(tags.next().is_none());
}
