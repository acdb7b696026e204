//! A grammar means what it means in Node, or the embedded engine refuses it.

use serde_json::Value;
use treewright_generator::inputs::Inputs;
use treewright_generator::source::{GrammarSource, JsRuntime, SourceError, SourceOptions};

use crate::{Folder, on_node, script};

const LIBRARY: [(&str, &str); 4] = [
    ("modern.mjs", "export default 'modern'"),
    ("setup.mjs", "process.env.FLAVOUR = 'set'"),
    (
        "flavour.cjs",
        "module.exports = process.env.FLAVOUR ?? 'unset'",
    ),
    ("plain.js", "module.exports = 'plain'"),
];

/// Statements that set `x`, and what it then is in both runtimes.
const ALIKE: &[(&str, &str)] = &[
    (
        "x = [TREE_SITTER_CLI_VERSION_MAJOR, TREE_SITTER_CLI_VERSION_MINOR, TREE_SITTER_CLI_VERSION_PATCH]",
        "0,27,3",
    ),
    (
        "x = process.env.TREE_SITTER_GRAMMAR_PATH === __filename",
        "true",
    ),
    (
        "x = [typeof window, typeof process, typeof InternalError, process.browser]",
        "undefined,object,undefined,",
    ),
    ("x = require.main === module", "false"),
    ("x = require('./modern.mjs').__esModule", "true"),
    ("URL = 'own'; x = URL", "own"),
    (
        "x = ['bb', 'a', 'cc'].sort((a, b) => b.length - a.length)",
        "bb,cc,a",
    ),
    (
        "x = ['b', 'a', 'b'].sort((a, b) => (a > b ? 1 : -1))",
        "a,b,b",
    ),
    (
        "x = ['é/a-b/v', /(?::)==[a\\-]-/iv, /a&&b/v.test('a&&b')]",
        "é/a-b/v,/(?::)==[a\\-]-/iv,true",
    ),
    (
        "x = [new RegExp('a::b/', 'v'), RegExp(/a-b/v, 'i'), /a/.constructor === RegExp]",
        "/a::b\\//v,/a-b/i,true",
    ),
    ("x = /[\0a]/.source + '\0'", "[\0a]\0"),
    ("x = alias('a', new String('b')).value", "b"),
    ("import './plain.js'; x = /a::b/v", "/a::b/v"),
    ("import './plain.js'; x = typeof require", "undefined"),
    (
        "import './plain.js'; x = await import('./plain').catch(() => 'absent')",
        "absent",
    ),
];

/// The same where only Node can tell, with the name for want of which the embedded engine refuses.
const ONLY_IN_NODE: &[(&str, &str, &str)] = &[
    (
        "try { x = require('path').basename('a/b') } catch {}",
        "b",
        "path",
    ),
    (
        "x = await import('node:path').then(() => 'found', () => 'absent')",
        "found",
        "node:path",
    ),
    ("x = typeof Buffer", "function", "Buffer"),
    (
        "x = Boolean(globalThis.structuredClone)",
        "true",
        "structuredClone",
    ),
    (
        "try { x = Boolean(process.versions?.node) } catch {}",
        "true",
        "process.versions",
    ),
    ("x = 'argv' in process", "true", "process.argv"),
    ("x = Array.isArray(module.paths)", "true", "module.paths"),
    ("x = typeof require.cache", "object", "require.cache"),
    (
        "x = typeof import.meta.resolve",
        "function",
        "import.meta.resolve",
    ),
    (
        "x = ['B', 'a'].sort((a, b) => a.localeCompare(b))",
        "a,B",
        "localeCompare",
    ),
    ("x = ['b', 'a'].sort((a, b) => a > b)", "b,a", "sort"),
    ("/(a)/.test('a'); x = RegExp.$1", "a", "RegExp.$1"),
    (
        "import './setup.mjs'; import y from './flavour.cjs'; x = y",
        "set",
        "order of imports",
    ),
];

fn value_of(statements: &str, options: &SourceOptions) -> Result<String, SourceError> {
    let folder = Folder::with(&LIBRARY);
    let export = match statements.contains("import") {
        true => "export default",
        false => "module.exports =",
    };
    let rules = "{a: _ => String(x)}";
    folder.write(
        "grammar.js",
        format!("let x; {statements};\n{export} grammar({{name: 'g', rules: {rules}}})"),
    );
    let json: Value = serde_json::from_str(folder.load_with(options).0?.json()).unwrap();
    Ok(json["rules"]["a"]["value"].as_str().unwrap().to_owned())
}

#[test]
fn the_embedded_engine_agrees_with_node_or_refuses() {
    let options = SourceOptions::default();
    for (statements, expected) in ALIKE {
        let value = value_of(statements, &options).map_err(|error| error.to_string());
        assert_eq!(value.as_deref(), Ok(*expected), "{statements}");
    }
    for (statements, _, name) in ONLY_IN_NODE {
        match value_of(statements, &options) {
            Err(SourceError::NeedsNode(needed)) => assert_eq!(needed.cause, *name),
            other => panic!("{statements}: {other:?}"),
        }
    }
}

#[test]
#[ignore = "needs Node"]
fn node_gives_those_values_and_is_run_for_them() {
    for (statements, expected) in ALIKE {
        assert_eq!(value_of(statements, &on_node()).unwrap(), *expected);
    }
    let automatic = SourceOptions {
        runtime: JsRuntime::Automatic,
        ..SourceOptions::default()
    };
    for (statements, expected, _) in ONLY_IN_NODE {
        assert_eq!(value_of(statements, &automatic).unwrap(), *expected);
    }
    // The embedded engine allows only 255 groups.
    let groups = "x = new RegExp('(a)'.repeat(300)).source.length";
    assert_eq!(value_of(groups, &automatic).unwrap(), "900");
}

#[test]
fn what_only_tree_sitters_embedded_engine_allows_is_allowed() {
    for statements in [
        "import './setup.mjs'; x = require('./plain')",
        "import y from './plain'; x = y",
    ] {
        assert_eq!(
            value_of(statements, &SourceOptions::default()).unwrap(),
            "plain"
        );
    }
}

#[test]
fn a_grammar_is_found_however_it_is_exported() {
    for export in [
        "exports.__esModule = true; exports.default = g",
        "exports.grammar = g",
        "module.exports = {...g, default: 1}",
        "export { g as grammar }",
        "export const { grammar: x } = g; export { x as grammar }",
    ] {
        let text = format!("const g = grammar({{name: 'g', rules: {{a: _ => 'a'}}}}); {export}");
        assert_eq!(script(&text).json()["name"], "g", "{export}");
    }
}

#[test]
#[ignore = "needs Node"]
fn what_node_reads_can_be_watched() {
    let folder = Folder::with(&LIBRARY);
    folder.write("word.txt", "word");
    folder.write(
        "grammar.js",
        "import {readFileSync} from 'node:fs'; import './modern.mjs'; import './flavour.cjs';
         const word = readFileSync(new URL('word.txt', import.meta.url), 'utf8');
         export default grammar({name: 'g', rules: {a: _ => word}})",
    );
    let mut inputs = Inputs::default();
    GrammarSource::load_recording(
        &folder.path("grammar.js"),
        &on_node(),
        &mut inputs,
        &mut drop,
    )
    .unwrap();
    for name in ["modern.mjs", "flavour.cjs", "word.txt"] {
        assert!(
            inputs.files().any(|file| file == folder.path(name)),
            "{name}"
        );
    }
    assert!(inputs.variables().any(|name| name == "FLAVOUR"));
}
