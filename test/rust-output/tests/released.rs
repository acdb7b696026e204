//! The parsers in `released` were written by the first release from the grammar `shapes`. Never regenerate them.

use std::path::Path;

use treewright::typed::TypedNode;
use treewright::{Language, Parser};
use treewright_loader::{LibraryOptions, build_library, load_library};

#[allow(dead_code)]
mod shapes {
    use treewright::{self, tree_sitter_language};

    include!("../released/src/parser.rs");
}

fn assert_parses(language: &Language) {
    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    let tree = parser
        .parse("# a\nfrom 1 to 2; [nil <3> @4] (5", None)
        .unwrap();
    assert_eq!(
        tree.root_node().to_sexp(),
        "(file (comment) (range start: (number) end: (number)) (list (number) element: (tagged inner: (number))) \
         (group (number) (MISSING \"]\")))"
    );
}

#[test]
fn parser_c_still_builds_and_parses() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("released");
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released.so");
    build_library(&folder, &library, LibraryOptions::default()).unwrap();
    assert_parses(&load_library(&library, Some("shapes")).unwrap());
}

#[test]
fn parser_rs_still_parses_and_has_its_types() {
    assert_parses(&shapes::LANGUAGE.into());
    let text = "from 1 to 22;";
    let tree = shapes::nodes::parse(text).unwrap();
    let item = shapes::nodes::root(&tree).unwrap().children().next();
    let Some(Ok(shapes::nodes::Item::Range(range))) = item else {
        panic!("{item:?} is no range");
    };
    assert_eq!(range.end().unwrap().unwrap().text(text), "22");
}
