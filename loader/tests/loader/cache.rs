//! A load is never stale, and a warm one runs no JavaScript.

use std::{fs, thread};

use treewright_loader::{JsRuntime, Options};

use crate::{Folder, grammar_js, parse};

const STAND_IN: &str = r#"{"name": "g", "extras": [{"type": "PATTERN", "value": "\\s"}],
    "rules": {"from_json": {"type": "STRING", "value": "x"}}}"#;

#[test]
fn javascript_runs_again_only_when_something_that_it_read_has_changed() {
    let folder = Folder::with(&[
        ("grammar.js", &grammar_js("require('./name')")),
        ("name.json", "\"one\""),
    ]);
    assert_eq!(folder.parse("x"), "(one)");
    assert_eq!(folder.notices(), ["ran"]);
    assert_eq!(folder.parse("x"), "(one)");
    assert!(folder.notices().is_empty());

    let time = fs::metadata(folder.path("name.json"))
        .unwrap()
        .modified()
        .unwrap();
    folder.write("name.json", "\"two\"");
    fs::File::options()
        .write(true)
        .open(folder.path("name.json"))
        .unwrap()
        .set_modified(time)
        .unwrap();
    assert_eq!(folder.parse("x"), "(two)");
    assert_eq!(folder.notices(), ["ran"]);

    folder
        .load_with(
            Options {
                rebuild: true,
                ..folder.options()
            },
            "",
        )
        .unwrap();
    assert_eq!(folder.notices(), ["ran"]);
}

#[test]
fn checkouts_share_tables_only_if_their_grammars_are_equal() {
    let folder = Folder::with(&[]);
    for (checkout, rule) in [("a", "one"), ("b", "two"), ("c", "one")] {
        folder.write(
            &format!("{checkout}/grammar.js"),
            grammar_js(&format!("'{rule}'")),
        );
        assert_eq!(
            parse(&folder.load_with(folder.options(), checkout).unwrap(), "x"),
            format!("({rule})")
        );
    }
    let entries = folder.cache_entries();
    assert_eq!(
        entries
            .iter()
            .filter(|path| path.extension().unwrap() == "tables")
            .count(),
        2
    );
}

#[test]
fn grammar_json_stands_in_only_while_grammar_js_is_absent_or_lacks_a_module() {
    let folder = Folder::with(&[("src/grammar.json", STAND_IN)]);
    assert_eq!(folder.parse("x"), "(from_json)");
    assert!(folder.notices().is_empty());

    folder.write("grammar.js", grammar_js("require('name')"));
    let notice = "using src/grammar.json, because grammar.js needs the module `name`, which is not available";
    assert_eq!(folder.parse("x"), "(from_json)");
    assert_eq!(folder.notices(), ["ran", notice]);
    assert_eq!(folder.parse("x"), "(from_json)");
    assert_eq!(folder.notices(), [notice]);

    folder.write("node_modules/name/index.js", "module.exports = 'installed'");
    assert_eq!(folder.parse("x"), "(installed)");
    folder.write("node_modules/name/index.js", "throw new Error('faulty')");
    assert!(folder.error().ends_with(": faulty"));

    fs::remove_dir_all(folder.path("node_modules")).unwrap();
    fs::remove_dir_all(folder.path("src")).unwrap();
    assert!(folder.error().ends_with("cannot find the module `name`"));
}

#[test]
fn grammar_json_does_not_stand_in_for_a_grammar_that_has_been_edited() {
    let script = "const {pick} = require('absent'), words = require('./words.json');
        module.exports = grammar({name: 'g', rules: {from_json: _ => pick(words)}})";
    let files = [
        ("grammar.js", script),
        ("words.json", "[]"),
        ("src/grammar.json", STAND_IN),
    ];
    let folder = Folder::with(&files);
    folder.write("grammar.js", script.replace("pick(words)", "'y'"));
    let cause = "src/grammar.json cannot stand in: they differ in `from_json`";
    assert!(folder.error().contains(cause), "{}", folder.error());

    // Only the absent module could tell what these edits do.
    folder.write("grammar.js", script);
    for (name, text) in &files[..2] {
        assert_eq!(folder.parse("x"), "(from_json)");
        folder.write(name, format!("{text} "));
        let cause = format!("cannot stand in: {name} has been edited");
        assert!(folder.error().contains(&cause), "{}", folder.error());
        folder.write(name, text);
    }
}

#[test]
fn a_condition_on_an_absent_module_may_have_gone_either_way() {
    let script = "const options = require('absent');
        module.exports = grammar({name: 'g', rules: {
            from_json: _ => (options.wantsY ? 'y' : 'x'),
            ...(options.wantsMore ? {more: _ => 'z'} : {}),
        }})";
    let folder = Folder::with(&[("grammar.js", script), ("src/grammar.json", STAND_IN)]);
    assert_eq!(folder.parse("x"), "(from_json)");
}

#[test]
fn grammar_json_does_not_stand_in_for_a_grammar_that_needs_node() {
    let script = grammar_js("require('path').basename('a/from_json')");
    let folder = Folder::with(&[("grammar.js", &script), ("src/grammar.json", STAND_IN)]);
    let options = Options {
        js_runtime: JsRuntime::Embedded,
        ..folder.options()
    };
    let error = folder.load_with(options, "").unwrap_err().to_string();
    assert!(error.contains("depends on Node's `path`"), "{error}");
}

#[test]
fn a_new_version_is_seen() {
    let folder = Folder::with(&[("grammar.js", &grammar_js("'a'"))]);
    for minor in [1, 2] {
        let manifest =
            format!(r#"{{"grammars": [{{}}], "metadata": {{"version": "0.{minor}.0"}}}}"#);
        folder.write("tree-sitter.json", manifest);
        let language = folder.load_with(folder.options(), "").unwrap();
        assert_eq!(language.metadata().unwrap().minor_version, minor);
    }
}

#[test]
fn damaged_entries_are_rebuilt() {
    let folder = Folder::with(&[("grammar.js", &grammar_js("'sound'"))]);
    folder.parse("x");
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            bytes
                .iter_mut()
                .filter(|byte| **byte == b's')
                .for_each(|byte| *byte = b'r')
        },
    ];
    for (path, damage) in folder
        .cache_entries()
        .iter()
        .flat_map(|path| damages.map(|d| (path, d)))
    {
        let whole = fs::read(path).unwrap();
        let mut bytes = whole.clone();
        damage(&mut bytes);
        fs::write(path, bytes).unwrap();
        assert_eq!(folder.parse("x"), "(sound)");
        assert_eq!(fs::read(path).unwrap(), whole);
    }
}

#[test]
fn threads_share_a_loader_and_loaders_share_a_cache() {
    let folder = Folder::with(&[("grammar.js", &grammar_js("'a'"))]);
    let loader = folder.loader(
        Options {
            cache_dir: None,
            ..Options::default()
        },
        "",
    );
    let at_once = |job: &(dyn Fn() -> String + Sync)| {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(job(), "(a)"));
            }
        });
    };
    at_once(&|| {
        parse(
            &loader.language(loader.grammars().next().unwrap()).unwrap(),
            "x",
        )
    });
    assert_eq!(folder.notices(), ["ran"]);
    at_once(&|| folder.parse("x"));
    assert_eq!(folder.cache_entries().len(), 2);
}
