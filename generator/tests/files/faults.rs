//! A faulty grammar gets a message with its file, line, rule and cause.

use std::time::Duration;

use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, JsRuntime, SourceOptions};

use crate::{Folder, on_node, script};

fn grammar_with(rule: &str, options: &str) -> Folder {
    script(&format!(
        "module.exports = grammar({{\nname: 'g',\n{options}\nrules: {{\na: $ => $.b,\nb: $ =>\n{rule},\n}}}})"
    ))
}

/// Columns are left out, since each engine has its own idea of them.
fn assert_message(folder: &Folder, options: &SourceOptions, place: &str, rest: &str) {
    let compile = |source: GrammarSource| source.compile(&CompileOptions::default(), &mut drop);
    let message = folder.message(folder.load_with(options).0.and_then(compile).unwrap_err());
    assert!(
        message.starts_with(place) && message.contains(rest),
        "{message}"
    );
}

fn check_misuses(options: &SourceOptions) {
    for (rule, option, line, rest) in [
        (
            "seq($.c)",
            "",
            7,
            "in `b`: there is no rule or external token named `c`",
        ),
        (
            "undefined",
            "",
            6,
            "in `b`: expected a rule, but found undefined",
        ),
        (
            "seq(['x'])",
            "",
            7,
            "in `b`: expected a rule, but found an array",
        ),
        (
            "repeat('x', 'y')",
            "",
            7,
            "in `b`: repeat() takes one rule, but was given 2",
        ),
        (
            "prec(null, 'x')",
            "",
            7,
            "in `b`: expected a precedence, but found null",
        ),
        ("field('1', 'x')", "", 7, "in `b`: expected a field name"),
        (
            "alias('x', /y/)",
            "",
            7,
            "in `b`: expected a string or a symbol as the alias",
        ),
        ("seq('x' 'y')", "", 7, "syntax error: "),
        (
            "'x'",
            "word: _ => 'x',",
            3,
            "in `word`: expected a symbol such as $.name, but found \"x\"",
        ),
        (
            "'x'",
            "extras: $ => $.b,",
            3,
            "in `extras`: expected an array, but found a SYMBOL rule",
        ),
        (
            "'x'",
            "conflicts: $ => [[$.c]],",
            3,
            "in `conflicts`: there is no rule",
        ),
    ] {
        assert_message(
            &grammar_with(rule, option),
            options,
            &format!("grammar.js:{line}:"),
            rest,
        );
    }
    assert_message(
        &script("grammar({name: 'g', rules: {}})"),
        options,
        "grammar.js:1:",
        "at least one rule",
    );
    assert_message(&script(""), options, "grammar.js: ", "exports no grammar");
}

#[test]
fn misuses_of_the_dsl_are_placed() {
    check_misuses(&SourceOptions::default());
}

#[test]
#[ignore = "needs Node"]
fn node_places_misuses_of_the_dsl() {
    check_misuses(&on_node());
    let options = SourceOptions {
        time_limit: Duration::from_millis(200),
        ..on_node()
    };
    assert_message(
        &script("for (;;) {}"),
        &options,
        "grammar.js: ",
        "limit of 200ms",
    );
}

#[test]
fn the_commonjs_wrapper_does_not_shift_columns() {
    let [commonjs, module] = ["module.exports =", "export default  "].map(|export| {
        let folder = script(&format!(
            "{export} grammar({{name: 'g', rules: {{a: _ => 1}}}})"
        ));
        folder.message(folder.load().unwrap_err())
    });
    assert_eq!(commonjs, module);
}

#[test]
fn faults_in_other_files_name_those_files() {
    let options = SourceOptions::default();
    let folder = Folder::with(&[
        ("grammar.js", "import './lib.js'"),
        ("lib.js", "export {};\nlet = = 1"),
    ]);
    assert_message(&folder, &options, "lib.js:2:", "syntax error");
    folder.write("lib.js", "import './absent.js'");
    assert_message(
        &folder,
        &options,
        "lib.js: ",
        "cannot find the module `./absent.js`",
    );
    folder.write("lib.js", b"\n// caf\xE9");
    assert_message(
        &folder,
        &options,
        "",
        "cannot read lib.js: line 2 is not valid UTF-8",
    );
}

#[test]
fn faults_found_by_compiling_are_traced_to_the_source() {
    let options = SourceOptions::default();
    assert_message(
        &grammar_with("/a(?=b)/", ""),
        &options,
        "grammar.js:6:",
        "in `b`",
    );
    assert_message(
        &grammar_with("prec(1.5, 'x')", ""),
        &options,
        "grammar.js:6:",
        "in `b`: ",
    );

    let folder = Folder::with(&[]);
    for (rule, place) in [
        (
            r#"{"type": "SYMBOL", "name": "c"}"#,
            "g.json:3:6: `b` refers to `c`",
        ),
        (r#"{"type": "SYMBOL",, }"#, "g.json:3:24: "),
    ] {
        let start = r#""a": {"type": "SYMBOL", "name": "b"}"#;
        folder.write(
            "g.json",
            format!("{{\"name\": \"g\", \"rules\": {{\n{start},\n\"b\": {rule}}}}}"),
        );
        let source = GrammarSource::load(&folder.path("g.json"), &options, &mut drop).unwrap();
        let message = folder.message(
            source
                .compile(&CompileOptions::default(), &mut drop)
                .unwrap_err(),
        );
        assert!(message.starts_with(place), "{message}");
    }
}

#[test]
fn scripts_that_never_finish_are_stopped() {
    let hurried = SourceOptions {
        time_limit: Duration::from_millis(100),
        ..SourceOptions::default()
    };
    for text in [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {}",
        "for (;;) await null",
        "/(a*)*b/.test('a'.repeat(99))",
        // The engine cannot be interrupted in this.
        "'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')",
    ] {
        assert_message(&script(text), &hurried, "grammar.js: ", "limit of 100ms");
    }
    let cramped = SourceOptions {
        memory_limit: 8 << 20,
        ..SourceOptions::default()
    };
    for text in [
        "const all = []; for (;;) all.push([all.length])",
        "let s = []; for (;;) s = [...s, ...s, 1]",
    ] {
        assert_message(&script(text), &cramped, "grammar.js: ", "limit of 8 MiB");
    }
    let options = SourceOptions::default();
    assert_message(
        &script("const f = () => [f()]; f()"),
        &options,
        "grammar.js:1:",
        "stack",
    );
    assert_message(
        &script("await new Promise(() => {})"),
        &options,
        "grammar.js: ",
        "never happens",
    );
}

/// A grammar whose one rule is `'x'`, put through `wrap` so many times.
fn wrapped(times: usize, wrap: &str) -> Folder {
    script(&format!(
        "module.exports = grammar({{name: 'g', rules: {{\ns: _ => Array({times}).fill().reduce({wrap}, 'x')}}}})"
    ))
}

/// A very deep rule meets whichever limit comes first in the runtime.
fn check_growth(runtime: JsRuntime, first_limit: &str) {
    let cramped = SourceOptions {
        runtime,
        memory_limit: 32 << 20,
        ..SourceOptions::default()
    };
    assert_message(
        &wrapped(30_000, "r => seq(r)"),
        &cramped,
        "grammar.js:",
        first_limit,
    );
    assert_message(
        &wrapped(60, "r => seq(r, r)"),
        &cramped,
        "grammar.js: ",
        "limit of 32 MiB",
    );
}

#[test]
fn rules_that_cannot_be_written_out_are_refused() {
    check_growth(JsRuntime::Embedded, "limit of 32 MiB");
}

#[test]
#[ignore = "needs Node"]
fn node_keeps_to_the_limits() {
    check_growth(JsRuntime::named("node"), "(the limit NESTING)");
    let hurried = SourceOptions {
        time_limit: Duration::from_millis(300),
        ..on_node()
    };
    assert_message(
        &script("for (;;) {}"),
        &hurried,
        "grammar.js: ",
        "limit of 300ms",
    );
}

#[test]
fn a_runtime_that_is_not_installed_is_named() {
    let options = SourceOptions {
        runtime: JsRuntime::named("/absent/node"),
        ..SourceOptions::default()
    };
    assert_message(
        &script(""),
        &options,
        "grammar.js: ",
        "cannot run the runtime `/absent/node`",
    );
}
