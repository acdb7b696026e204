//! A load is never stale, and a warm one runs no JavaScript.

use std::time::{Duration, SystemTime};
use std::{fs, thread};

use treewright_loader::Options;

use crate::{Folder, grammar_js, parse};

const STAND_IN: &str = r#"{"name": "g", "rules": {"from_json": {"type": "STRING", "value": "x"}}}"#;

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
fn grammar_json_does_not_stand_in_for_a_grammar_that_has_been_edited_since() {
    let files = [
        (
            "grammar.js",
            &*grammar_js("require('absent') + require('./rules')"),
        ),
        ("rules/index.js", "require('../words.json')"),
        ("words.json", "[]"),
        ("src/grammar.json", STAND_IN),
        ("example.js", ""),
    ];
    let folder = Folder::with(&files);
    let unpacked = SystemTime::now() - Duration::from_secs(1000);
    let write_after = |name: &str, seconds| {
        let file = fs::File::options().write(true).open(folder.path(name));
        let time = unpacked + Duration::from_secs(seconds);
        file.unwrap().set_modified(time).unwrap();
    };
    files.iter().for_each(|file| write_after(file.0, 1));
    write_after("src/grammar.json", 0);
    write_after("example.js", 60);
    for (name, _) in &files[..3] {
        assert_eq!(folder.parse("x"), "(from_json)");
        write_after(name, 60);
        let cause = format!("src/grammar.json cannot stand in, because {name} is newer");
        assert!(folder.error().contains(&cause), "{}", folder.error());
        write_after(name, 1);
    }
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
