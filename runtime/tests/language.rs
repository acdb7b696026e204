//! A language is the C pointer, and all its uses share what is derived from it.

use std::sync::Arc;
use std::thread;

use treewright::{Language, Parser, Tree};

fn json() -> Language {
    tree_sitter_json::LANGUAGE.into()
}

fn parse(language: &Language, text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    parser.parse(text, None).unwrap()
}

#[test]
fn a_c_function_can_return_a_language() {
    unsafe extern "C" {
        fn tree_sitter_json() -> Language;
    }
    // SAFETY: the function takes nothing, and returns a `const TSLanguage *`.
    let language = unsafe { tree_sitter_json() };
    assert_eq!(language, json());
    assert_eq!(
        parse(&language, "1").root_node().to_sexp(),
        "(document (number))"
    );
}

#[test]
fn the_pointer_comes_back_out() {
    let raw = json().into_raw();
    assert_eq!(parse(&json(), "1").language().clone().into_raw(), raw);
    // SAFETY: the pointer leads to a static language.
    assert_eq!(unsafe { Language::from_raw(raw) }, json());
}

#[test]
fn a_library_is_kept_until_its_last_use_is_dropped() {
    let owner = Arc::new(());
    // SAFETY: the pointer leads to a static language.
    let language = unsafe { Language::from_library(json().into_raw(), Box::new(owner.clone())) };
    let tree = parse(&language.clone(), "1");
    drop(language);
    assert_eq!(Arc::strong_count(&owner), 2);
    drop(tree);
    assert_eq!(Arc::strong_count(&owner), 1);
}

#[test]
fn all_uses_share_one_copy_of_the_tables() {
    let [first, second] = [(); 2].map(|()| parse(&json(), "1"));
    assert!(std::ptr::eq(
        first.root_node().kind(),
        second.root_node().kind()
    ));
}

#[test]
fn the_compiled_parser_and_its_copy_give_the_same_names() {
    let (bare, copied) = (json(), parse(&json(), "1").language().clone());
    let describe = |language: &Language, id: u16| {
        let name = language.node_kind_for_id(id).map(str::to_owned);
        let named = language.node_kind_is_named(id);
        let found = name
            .as_ref()
            .map(|name| language.id_for_node_kind(name, named));
        let field = language.field_name_for_id(id).map(str::to_owned);
        let field_id = field
            .as_ref()
            .and_then(|name| language.field_id_for_name(name));
        let flags = (
            named,
            language.node_kind_is_visible(id),
            language.node_kind_is_supertype(id),
        );
        (
            name,
            found,
            field,
            field_id,
            flags,
            language.next_state(1, id),
        )
    };
    for id in (0..bare.node_kind_count() as u16 + 2).chain([u16::MAX - 1, u16::MAX]) {
        assert_eq!(describe(&bare, id), describe(&copied, id));
    }
}

/// The tables fill on demand and without locks, so each round starts with empty ones.
#[test]
fn threads_fill_the_tables_together() {
    let text =
        r#"{"a": [1, -2.5e3, true, null, "é\n"], "b": {"c": [[], {}, fals]}} // end"#.repeat(20);
    let expected = parse(&json(), &text).root_node().to_sexp();
    for _ in 0..30 {
        // SAFETY: the pointer leads to a static language.
        let fresh = unsafe { Language::from_library(json().into_raw(), Box::new(())) };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(parse(&fresh, &text).root_node().to_sexp(), expected));
            }
        });
    }
}
