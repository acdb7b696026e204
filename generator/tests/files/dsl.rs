//! What the DSL makes of each construct.

use serde_json::{Value, json};
use treewright_generator::source::{Notice, SourceOptions};

use crate::{on_node, script};

fn rule(body: &str) -> Value {
    let text =
        format!("module.exports = grammar({{name: 'g', rules: {{a: $ => {body}, b: _ => 'b'}}}})");
    script(&text).json()["rules"]["a"].take()
}

#[test]
fn each_construct_gives_its_json() {
    let b = json!({"type": "SYMBOL", "name": "b"});
    let around = |kind, value: Value| json!({"type": kind, "value": value, "content": b});
    let alias =
        |value, named| json!({"type": "ALIAS", "content": b, "named": named, "value": value});
    let pattern = |value| json!({"type": "PATTERN", "value": value});
    for (body, expected) in [
        ("'x'", json!({"type": "STRING", "value": "x"})),
        ("/a\\/[/]/", pattern("a\\/[/]")),
        ("new RegExp('a/[/]\\n')", pattern("a\\/[/]\\n")),
        ("new RustRegex('(?i)a/')", pattern("(?i)a/")),
        (
            "/a/ui",
            json!({"type": "PATTERN", "value": "a", "flags": "iu"}),
        ),
        ("eof()", json!({"type": "EOF"})),
        ("sym('b')", b.clone()),
        (
            "optional($.b)",
            json!({"type": "CHOICE", "members": [b, {"type": "BLANK"}]}),
        ),
        (
            "seq(...[$.b].map(repeat1))",
            json!({"type": "SEQ", "members": [{"type": "REPEAT1", "content": b}]}),
        ),
        (
            "token.immediate($.b)",
            json!({"type": "IMMEDIATE_TOKEN", "content": b}),
        ),
        ("prec(-1, $.b)", around("PREC", json!(-1))),
        ("prec.left($.b)", around("PREC_LEFT", json!(0))),
        ("prec.right('p', $.b)", around("PREC_RIGHT", json!("p"))),
        ("prec.dynamic(2, $.b)", around("PREC_DYNAMIC", json!(2))),
        ("alias($.b, 'c')", alias("c", false)),
        ("alias($.b, $.new_name)", alias("new_name", true)),
        ("alias($.b, $.a)", alias("a", true)),
        (
            "field('f', $.b)",
            json!({"type": "FIELD", "name": "f", "content": b}),
        ),
        (
            "reserved('r', $.b)",
            json!({"type": "RESERVED", "content": b, "context_name": "r"}),
        ),
    ] {
        assert_eq!(rule(body), expected, "{body}");
    }
}

const INHERITING: &str = "
const base = grammar({
  name: 'base', word: $ => $.id, externals: $ => [$.outside], inline: $ => [$.first],
  conflicts: $ => [[$.first]], precedences: $ => [['high', $.id]],
  reserved: { global: _ => ['if'], other: _ => [] },
  rules: { first: $ => $.id, id: _ => new RegExp('[a-z]/') },
});
module.exports = grammar(base, {
  name: 'child',
  conflicts: ($, old) => [...old, [$.id, $.added]],
  reserved: { global: (_, old) => [...old, 'else'] },
  rules: {
    added() { return this.outside; },
    first: ($, old) => choice(old, $.added),
  },
});";

#[test]
fn a_grammar_inherits_and_overrides() {
    let folder = script(INHERITING);
    let (source, json) = (folder.load().unwrap(), folder.json());
    let keys = |indent: &str| {
        let lines = source
            .json()
            .lines()
            .filter_map(|line| line.strip_prefix(indent));
        lines
            .map(|line| line.split('"').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        keys("  \""),
        "$schema name inherits word rules extras conflicts precedences externals inline supertypes reserved"
    );
    assert_eq!(keys("    \""), "first id added first global other");
    assert_eq!(
        (&json["inherits"], &json["word"]),
        (&json!("base"), &json!("id"))
    );
    assert_eq!(json["conflicts"], json!([["first"], ["id", "added"]]));
    assert_eq!(json["extras"], json!([{"type": "PATTERN", "value": "\\s"}]));
    assert_eq!(json["rules"]["first"]["members"][0]["name"], "id");
    assert_eq!(json["reserved"]["global"][1]["value"], "else");
    let line = |name| source.place_of(name).unwrap().position.unwrap().0;
    assert_eq!(
        ["id", "first", "added", "conflicts"].map(line),
        [6, 14, 13, 10]
    );
}

#[test]
#[ignore = "needs Node"]
fn node_gives_the_same_json_and_lines() {
    let folder = script(INHERITING);
    let (embedded, node) = (
        folder.load().unwrap(),
        folder.load_with(&on_node()).0.unwrap(),
    );
    assert_eq!(node.json(), embedded.json());
    let line = |name| node.place_of(name).unwrap().position.unwrap().0;
    assert_eq!(
        ["id", "first", "added", "conflicts"].map(line),
        [6, 14, 13, 10]
    );
}

#[test]
fn unknown_and_repeated_inline_names_are_dropped_with_a_warning() {
    let folder = script(
        "module.exports = grammar({name: 'g',\ninline: $ => [$.b, $.c, $.b], rules: {a: $ => $.b, b: _ => 'b'}})",
    );
    assert_eq!(folder.json()["inline"], json!(["b"]));
    let notices = folder.load_with(&SourceOptions::default()).1;
    assert_eq!(
        notices
            .iter()
            .map(|notice| folder.message(notice))
            .collect::<Vec<_>>(),
        [
            "grammar.js:2:9: in `inline`: there is no rule named `c`",
            "grammar.js:2:9: in `inline`: `b` is listed twice"
        ]
    );
}

#[test]
fn what_is_ignored_gets_a_warning() {
    let folder = script(
        "module.exports = grammar({name: 'g', extra: _ => [], rules: {\na: _ => field('f', 'x', 'y')}})",
    );
    let notices = folder.load_with(&SourceOptions::default()).1;
    let messages: Vec<_> = notices.iter().map(|it| folder.message(it)).collect();
    let [option, field] = &messages[..] else {
        panic!("{messages:?}");
    };
    assert!(option.starts_with("grammar.js:1:"), "{option}");
    assert!(
        option.ends_with("is ignored; did you mean `extras`?"),
        "{option}"
    );
    assert!(field.starts_with("grammar.js:2:"), "{field}");
    assert!(field.contains("`field` takes one rule"), "{field}");
}

#[test]
fn console_output_reaches_the_caller_even_before_a_failure() {
    let folder = script("console.log('%s=%d', 'n', 2, {a: [1]}); console.warn(/x/); throw 'stop'");
    let (source, notices) = folder.load_with(&SourceOptions::default());
    let line = |text: &str, is_error| Notice::Console {
        text: text.to_owned(),
        is_error,
    };
    assert_eq!(
        notices,
        [line(r#"n=2 {"a":[1]}"#, false), line("/x/", true)]
    );
    assert_eq!(folder.message(source.unwrap_err()), "grammar.js: stop");
}
