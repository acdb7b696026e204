use serde_json::{Value, json};

use crate::{compiled, grammar_json};

/// Symbols after the end of input: literals in quotes, hidden ones in brackets, and after `=` the
/// public symbol if it is another.
fn symbols(grammar: &str) -> String {
    let symbols = compiled(grammar).tables.vocabulary.symbols;
    let shown = (0..).zip(&symbols).skip(1).map(|(id, symbol)| {
        let name = match (symbol.visible, symbol.named) {
            (true, true) => symbol.name.clone(),
            (true, false) => format!("'{}'", symbol.name),
            (false, _) => format!("[{}]", symbol.name),
        };
        if symbol.public == id {
            name
        } else {
            format!("{name}={}", symbol.public)
        }
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn symbols_are_named_and_numbered_as_in_tree_sitter() {
    for (grammar, expected) in [
        (
            "s: seq($.a, $._b, $._c), a: 'a', _b: 'b', _c: /c/, unused: 'u'",
            "a 'b' [_c] s [_b]",
        ),
        ("s: seq($.c, 'c', token('c')), c: 'c'", "'c' s c"),
        ("s: seq($.a, $.b), a: /x/, b: /x/", "[a_token1] s a b"),
        (
            "s: seq($.a, $.b), a: prec(1, 'a'), b: choice('b')",
            "'a' 'b' s a b",
        ),
        ("s: seq('c', token(prec(1, 'c')))", "'c' 'c'=1 s"),
        (
            "s: seq('if', $.w, $.x), w: /[a-z]+/ | word: $.w, externals: [$.x, 'if']",
            "w 'if' x s",
        ),
        (
            "s: repeat(seq('a', repeat('b'), 'c'))",
            "'a' 'b' 'c' s [s_repeat1] [s_repeat2]",
        ),
        (
            "s: seq(alias('a', $.x), alias('a', $.y), alias('a', $.y))",
            "y s x",
        ),
        (
            "s: seq('a', alias('a', $.z), alias('a', 'z'), alias('a', $.s))",
            "'a' s 'z' z",
        ),
    ] {
        assert_eq!(symbols(grammar), expected, "{grammar}");
    }
}

#[test]
fn node_types_look_through_hidden_rules_but_not_supertypes() {
    let grammar = "s: seq(field('head', $._h), repeat($.e)), _h: choice('-', $.n), e: choice($.n, $.m), \
                   n: /1/, m: /2/, c: /#/ | supertypes: [$.e], extras: [$.c]";
    let text = compiled(grammar).node_types;
    let kind = |name, named| json!({"type": name, "named": named});
    let expected = json!([
        {"type": "e", "named": true, "subtypes": [kind("m", true), kind("n", true)]},
        {
            "type": "s", "named": true, "root": true,
            "fields": {"head": {"multiple": false, "required": true, "types": [kind("-", false), kind("n", true)]}},
            "children": {"multiple": true, "required": false, "types": [kind("e", true)]},
        },
        kind("-", false),
        {"type": "c", "named": true, "extra": true},
        kind("m", true),
        kind("n", true),
    ]);
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
    let alone = treewright_generator::node_types(&grammar_json(grammar)).unwrap();
    assert_eq!(alone.node_types, text);
}
