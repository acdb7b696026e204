//! The `generate` operation.

use std::fs;

use treewright_generator::backend::{Abi, Typed};
use treewright_generator::project::{GenerateOptions, Target, generate};
use treewright_generator::source::{JsRuntime, Notice};

use crate::{Folder, script};

const GRAMMAR: &str = "module.exports = grammar({name: 'g', rules: {a: _ => repeat('x')}})";

fn run(folder: &Folder, grammar: &str, options: &GenerateOptions) -> Result<String, String> {
    let written =
        generate(&folder.path(grammar), options, &mut drop).map_err(|e| folder.message(e))?;
    assert!(written.iter().all(|path| path.is_file()));
    Ok(written
        .iter()
        .map(|path| folder.message(path.display()))
        .collect::<Vec<_>>()
        .join(" "))
}

#[test]
fn each_option_writes_its_files() {
    let folder = script(GRAMMAR);
    let headers = "src/tree_sitter/alloc.h src/tree_sitter/array.h src/tree_sitter/parser.h";
    let options = GenerateOptions {
        no_parser: true,
        output_dir: Some(folder.path("out")),
        ..Default::default()
    };
    assert_eq!(
        run(&folder, "grammar.js", &options).unwrap(),
        "out/grammar.json out/node-types.json"
    );

    let written = run(&folder, "", &GenerateOptions::default()).unwrap();
    assert_eq!(
        written,
        format!("src/grammar.json src/node-types.json src/parser.c {headers}")
    );
    assert!(
        folder
            .read("src/parser.c")
            .contains("\n#define LANGUAGE_VERSION 15\n")
    );

    let options = GenerateOptions {
        abi: Abi::V14,
        ..Default::default()
    };
    let written = run(&folder, "out/grammar.json", &options).unwrap();
    assert_eq!(
        written,
        format!("src/node-types.json src/parser.c {headers}")
    );
    assert!(
        folder
            .read("src/parser.c")
            .contains("\n#define LANGUAGE_VERSION 14\n")
    );
}

#[test]
fn the_version_comes_from_the_nearest_manifest_above() {
    let manifest = r#"{"metadata": {"version": "1.22.3-beta.4"}}"#;
    let folder = Folder::with(&[("one/grammar.js", GRAMMAR), ("tree-sitter.json", manifest)]);
    run(&folder, "one", &GenerateOptions::default()).unwrap();
    assert!(
        folder
            .read("one/src/parser.c")
            .contains(".metadata = {1,22,3}")
    );

    folder.write("one/tree-sitter.json", manifest.replace("1.22.3", "1.x"));
    let message = run(&folder, "one", &GenerateOptions::default()).unwrap_err();
    assert!(
        message.starts_with("one/tree-sitter.json: `metadata.version`"),
        "{message}"
    );
}

#[test]
fn a_failure_changes_no_file() {
    let folder = script(GRAMMAR);
    run(&folder, "", &GenerateOptions::default()).unwrap();
    let snapshot = || {
        let count = fs::read_dir(folder.path("src")).unwrap().count();
        (
            count,
            ["src/grammar.json", "src/node-types.json", "src/parser.c"]
                .map(|name| folder.read(name)),
        )
    };
    let before = snapshot();

    folder.write("grammar.js", GRAMMAR.replace("'x'", "/^/"));
    run(&folder, "", &GenerateOptions::default()).unwrap_err();
    assert_eq!(snapshot(), before);

    folder.write("grammar.js", GRAMMAR.replace("'x'", "'y'"));
    fs::remove_file(folder.path("src/tree_sitter/parser.h")).unwrap();
    fs::create_dir(folder.path("src/tree_sitter/parser.h")).unwrap();
    let message = run(&folder, "", &GenerateOptions::default()).unwrap_err();
    assert!(
        message.starts_with("cannot write src/tree_sitter/parser.h"),
        "{message}"
    );
    assert_eq!(snapshot(), before);
}

#[test]
#[ignore = "needs Node"]
fn node_is_used_only_when_needed_and_no_runtime_was_named() {
    let folder = script(&GRAMMAR.replace("'x'", "require('path').basename('a/b')"));
    let mut notices = Vec::new();
    generate(&folder.path(""), &GenerateOptions::default(), &mut |n| {
        notices.push(n)
    })
    .unwrap();
    assert_eq!(
        notices,
        [Notice::UsingNode {
            built_in: "path".to_owned()
        }]
    );
    assert!(folder.read("src/grammar.json").contains(r#""value": "b""#));

    let options = GenerateOptions {
        js_runtime: Some(JsRuntime::Embedded),
        ..Default::default()
    };
    assert!(
        run(&folder, "", &options)
            .unwrap_err()
            .contains("depends on Node's `path`")
    );
}

#[test]
fn a_field_that_valid_text_can_lack_is_optional_in_the_typed_tree() {
    let folder = script(
        "module.exports = grammar({name: 'g', rules: {
           pair: $ => seq(field('key', $.word), '=', field('value', choice($.word, $._nothing))),
           word: _ => /[a-z]+/, _nothing: _ => /;/}})",
    );
    let options = GenerateOptions {
        target: Target::Rust,
        typed: Typed::Tree,
        ..Default::default()
    };
    run(&folder, "", &options).unwrap();
    let parser = folder.read("src/parser.rs");
    assert!(parser.contains("fn key(self) -> core::result::Result<Word<"));
    assert!(parser.contains("fn value(self) -> core::result::Result<core::option::Option<Word<"));
}
