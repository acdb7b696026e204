//! Loading other files, and knowing when they change.

use std::fs;

use treewright_generator::inputs::Inputs;
use treewright_generator::source::{GrammarSource, SourceError, SourceOptions};

use crate::{Folder, script};

const LIBRARY: [(&str, &str); 9] = [
    (
        "common.js",
        "exports.word = require('./lib').word + require('./data').word",
    ),
    (
        "lib/index.js",
        "module.exports = {word: __filename.slice(__dirname.length + 1)}",
    ),
    ("data.json", r#"{"word": "!"}"#),
    (
        "modern.js",
        "import {word} from './common.js'; export const loud = word.toUpperCase()",
    ),
    (
        "node_modules/dual/package.json",
        r#"{"exports": {"import": "./a.mjs", "require": "./b.cjs"}}"#,
    ),
    (
        "node_modules/dual/a.mjs",
        "export default await Promise.resolve('imported')",
    ),
    ("node_modules/dual/b.cjs", "module.exports = 'required'"),
    (
        "node_modules/base/grammar.js",
        "export default grammar({name: 'base', rules: {a: _ => 'base'}})",
    ),
    (
        "cycle.js",
        "exports.early = 'early'; exports.seen = require('./cycle.js').early",
    ),
];

#[test]
fn commonjs_and_es_modules_load_each_other() {
    let folder = Folder::with(&LIBRARY);
    for (prelude, expected) in [
        ("const x = require('./common').word", "index.js!"),
        ("const x = require('./modern.js').loud", "INDEX.JS!"),
        ("const x = require('dual')", "required"),
        ("const x = require('./cycle').seen", "early"),
        (
            "let x; try { require('absent') } catch (e) { x = e.code }",
            "MODULE_NOT_FOUND",
        ),
        ("import x from 'dual'", "imported"),
        ("import {word as x} from './common.js'", "index.js!"),
        (
            "import all from './common.js'; const x = all.word",
            "index.js!",
        ),
        (
            "import data from './data.json' with {type: 'json'}; const x = data.word",
            "!",
        ),
        ("const x = (await import('./modern.js')).loud", "INDEX.JS!"),
        ("const x = import.meta.url.split('/').pop()", "grammar.js"),
    ] {
        let export = if prelude.contains("import") {
            "export default"
        } else {
            "module.exports ="
        };
        folder.write(
            "grammar.js",
            format!("{prelude}\n{export} grammar({{name: 'g', rules: {{a: _ => x}}}})"),
        );
        assert_eq!(folder.json()["rules"]["a"]["value"], expected, "{prelude}");
    }
}

#[test]
fn a_commonjs_grammar_extends_an_es_module() {
    let folder = Folder::with(&LIBRARY);
    folder.write(
        "grammar.js",
        "module.exports = grammar(require('base/grammar'), {name: 'g'})",
    );
    let source = folder.load().unwrap();
    assert!(source.json().contains(r#""inherits": "base""#));
    assert_eq!(
        source.place_of("a").unwrap().path,
        folder.path("node_modules/base/grammar.js")
    );
}

#[test]
fn absent_modules_and_parts_of_node_are_told_apart() {
    for (text, name, is_node) in [
        ("require('./absent')", "./absent", false),
        (
            "import 'tree-sitter-absent/grammar.js'",
            "tree-sitter-absent/grammar.js",
            false,
        ),
        (
            "grammar({name: 'g', rules: {a: _ => require('late')}})",
            "late",
            false,
        ),
        ("require('fs')", "fs", true),
        ("import path from 'node:path'", "node:path", true),
        ("process.cwd()", "process.cwd", true),
        ("Buffer.from('a')", "Buffer", true),
    ] {
        let error = script(text).load().unwrap_err();
        assert_eq!(error.missing_module(), Some(name), "{text}: {error}");
        assert_eq!(
            matches!(error, SourceError::NeedsNode(_)),
            is_node,
            "{text}"
        );
    }
}

#[test]
fn inputs_go_stale_exactly_when_the_result_could_change() {
    let folder = Folder::with(&LIBRARY);
    folder.write(
        "grammar.js",
        "try { require('optional') } catch {}
         const a = require('./common').word + process.env.CARGO_PKG_NAME;
         module.exports = grammar({name: 'g', rules: {a: _ => a}})",
    );
    assert_eq!(
        folder.json()["rules"]["a"]["value"],
        "index.js!treewright-generator"
    );
    let record = || {
        let (mut inputs, options) = (Inputs::default(), SourceOptions::default());
        let path = folder.path("grammar.js");
        GrammarSource::load_recording(&path, &options, &mut inputs, &mut drop).unwrap();
        assert!(inputs.are_current());
        inputs
    };
    let inputs = record();
    let files =
        ["grammar.js", "common.js", "lib/index.js", "data.json"].map(|name| folder.path(name));
    assert_eq!(inputs.files().collect::<Vec<_>>(), files);
    assert_eq!(inputs.variables().collect::<Vec<_>>(), ["CARGO_PKG_NAME"]);
    folder.write("modern.js", "not loaded");
    folder.write("data.json", folder.read("data.json"));
    assert!(inputs.are_current());

    // An edit, a file that shadows another, and a package that was absent.
    for (name, text) in [
        ("data.json", "{}"),
        ("lib.js", ""),
        ("node_modules/optional.js", ""),
    ] {
        let inputs = record();
        folder.write(name, text);
        assert!(!inputs.are_current(), "{name}");
    }
    let inputs = record();
    fs::remove_file(folder.path("lib.js")).unwrap();
    assert!(!inputs.are_current());
}
