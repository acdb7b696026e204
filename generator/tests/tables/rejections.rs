use treewright_generator::{CompileOptions, GrammarError, compile};

use crate::{compiled, try_compile};

/// Each case is a grammar, the error's variant, and the rules that it blames.
const REJECTED: &[(&str, &str, &str)] = &[
    ("s: $.x", "UndefinedSymbol", "s"),
    ("s: 'a' | extras: [$.x]", "UndefinedSymbol", "extras"),
    (
        "s: 'a' | reserved: {r: [$.x]}",
        "UndefinedSymbol",
        "reserved",
    ),
    (
        "s: 'a' | supertypes: [$.x]",
        "UndefinedSymbol",
        "supertypes",
    ),
    (
        "s: 'a' | conflicts: [[$.x]]",
        "UndefinedSymbol",
        "conflicts",
    ),
    ("s: 'a' | word: $.x", "UndefinedSymbol", "word"),
    ("s: reserved('r', 'a')", "UndefinedReservedSet", "s"),
    ("_s: 'a'", "HiddenStartRule", "_s"),
    ("s: 'a' | inline: [$.s]", "InlinedStartRule", "s"),
    ("s: prec('p', 'a')", "UndeclaredPrecedence", "s"),
    (
        "s: prec('p', 'a'), unused: 'b' | precedences: [['p', $.unused]]",
        "UndeclaredPrecedence",
        "s",
    ),
    ("s: seq('a', $.e), e: optional('b')", "EmptyRule", "e"),
    ("s: repeat(optional('a'))", "EmptyRepetition", "s"),
    ("s: ''", "EmptyString", "s"),
    ("s: 'a' | extras: ['']", "EmptyString", "extras"),
    ("s: token(choice('a', seq('', '')))", "EmptyString", "s"),
    ("s: $.a, a: choice('x', $.b), b: $.a", "RuleCycle", "a b"),
    (
        "s: seq($.a, 'x'), a: choice(prec(1, $.a), 't')",
        "RuleCycle",
        "a",
    ),
    ("s: token(seq('a', $.b)), b: 'b'", "NotLexical", "s"),
    ("s: token(seq('a', eof()))", "NotLexical", "s"),
    (
        "s: token(reserved('r', 'a')) | reserved: {r: []}",
        "NotLexical",
        "s",
    ),
    (
        "s: 'a', b: 'b' | extras: [seq('x', $.b)]",
        "NotLexical",
        "extras",
    ),
    ("s: /^a/", "Pattern", "s"),
    (r"s: /a\b/", "Pattern", "s"),
    ("s: /a(?=b)/", "Pattern", "s"),
    (r"s: /\uD83C(\uDF4B|\uDF4C)/", "Pattern", "s"),
    (r"s: /(a)\1/", "Pattern", "s"),
    (r"s: /\p{Nonsense}/", "Pattern", "s"),
    ("s: new RustRegex('(?-u)[^a]')", "Pattern", "s"),
    ("s: seq(eof(), 'a')", "MisplacedEof", "s"),
    (
        "s: seq($.i, 'a'), i: seq('b', eof()) | inline: [$.i]",
        "MisplacedEof",
        "s",
    ),
    ("s: repeat(choice('a', eof()))", "RepeatedEof", "s"),
    (
        "s: $.b, b: choice(seq($.b, $.b), eof(), 'x') | conflicts: [[$.b], [$.s, $.b]]",
        "EndlessAtEof",
        "b",
    ),
    (
        "s: repeat($.e), e: seq($.x, eof()) | externals: [$.x]",
        "RepeatedEof",
        "s",
    ),
    (
        "s: 'a' | externals: [seq('a', 'b')]",
        "ExternalNotAToken",
        "externals",
    ),
    (
        "s: $.r, r: seq('a', 'b') | externals: [$.r]",
        "ExternalIsNonTerminal",
        "r",
    ),
    (
        "s: seq($.w, /x/), w: /x/ | word: $.w",
        "WordIsNonTerminal",
        "w",
    ),
    (
        "s: 'a' | reserved: {r: ['b']}",
        "ReservedWordNotAToken",
        "reserved",
    ),
    ("s: $.t, t: 'a' | inline: [$.t]", "InlinedToken", "t"),
    (
        "s: $.x | externals: [$.x], inline: [$.x]",
        "InlinedToken",
        "x",
    ),
    (
        "s: $.a, a: choice('x', seq('(', $.a)) | inline: [$.a]",
        "InlineCycle",
        "a",
    ),
    (
        "s: $.a, a: choice('x', seq('(', $.b)), b: seq($.a, ')') | inline: [$.a, $.b]",
        "InlineCycle",
        "a b",
    ),
    (
        "s: $.t, t: /a/ | supertypes: [$.t]",
        "SupertypeIsToken",
        "t",
    ),
    (
        "s: $.t, t: choice('a', $._h), _h: seq('b', 'c') | supertypes: [$.t]",
        "SupertypeIsSequence",
        "t",
    ),
    (
        "s: seq($.t, alias('c', $.t)), t: choice('a', 'b') | supertypes: [$.t]",
        "AliasNamesSupertype",
        "s",
    ),
    (
        "s: $.t, t: choice('a', $.t) | supertypes: [$.t]",
        "SupertypeCycle",
        "t",
    ),
    (
        "s: 'a', c: seq($.d, 'x'), d: seq('y', 'z') | extras: [$.c]",
        "ExtraStartsWithRule",
        "c",
    ),
    (
        "s: 'a', c: seq('#', optional('x')) | extras: [$.c]",
        "ExtraEndIsAmbiguous",
        "c",
    ),
    ("s: choice('a', $.s)", "Conflicts", "s"),
    (
        "s: choice($.a, $.b), a: prec.left('x'), b: prec.left('x')",
        "Conflicts",
        "a b",
    ),
    (
        "s: choice($.a, $.b), a: 'x', b: 'x' | conflicts: [[$.s, $.a, $.b]]",
        "Conflicts",
        "a b",
    ),
    (
        "s: choice($.a, $.b), a: seq(prec(1, 'x'), 'y'), b: seq('x', 'y')",
        "Conflicts",
        "a b",
    ),
    ("s: repeat($.r), r: repeat1('x')", "Conflicts", "r"),
];

#[test]
fn faulty_grammars_are_rejected_with_the_rules_to_blame() {
    for &(grammar, variant, rules) in REJECTED {
        let error = try_compile(grammar)
            .err()
            .unwrap_or_else(|| panic!("accepted {grammar}"));
        let debug = format!("{error:?}");
        let found = (
            debug.split([' ', '(']).next().unwrap(),
            error.rules().join(" "),
        );
        assert_eq!(found, (variant, rules.to_owned()), "{grammar}: {error}");
    }
}

#[test]
fn malformed_json_is_rejected_with_its_line() {
    let rule = |body: &str| format!("{{\"name\": \"g\",\n\"rules\": {{\"s\": {body}}}}}");
    let option = |member: &str| rule(&format!("{{\"type\": \"BLANK\"}}}}, {member}, \"x\": {{"));
    for (json, message) in [
        ("\n[]".to_owned(), "expected a grammar"),
        ("{\"name\": \"g\",\n".to_owned(), "EOF"),
        (
            "{\"name\": \"g\",\n\"rules\": {}}".to_owned(),
            "at least one rule",
        ),
        (rule("3"), "an object with a `type` in `s`"),
        (
            rule(r#"{"type": "SEQUENCE"}"#),
            "in `s` has the unknown type `SEQUENCE`",
        ),
        (rule(r#"{"type": "SEQ"}"#), "needs `members`"),
        (rule(r#"{"type": "STRING", "value": 1}"#), "needs a string"),
        (rule(r#"{"type": "PREC", "value": 4000000000}"#), "32 bits"),
        (option(r#""reserved": {"r": 1}"#), "an array in `r`"),
        (
            option(r#""precedences": [[{"type": "BLANK"}]]"#),
            "only strings and symbols",
        ),
    ] {
        let error = compile(&json, &CompileOptions::default()).unwrap_err();
        assert!(error.to_string().contains(message), "{json}: {error}");
        assert_eq!(error.position().map(|(line, _)| line), Some(2), "{json}");
    }
    assert!(
        compile(
            &format!("\u{feff}{}", option("\"word\": null")),
            &CompileOptions::default()
        )
        .is_ok()
    );
}

#[test]
fn a_conflict_in_json_is_shown_in_the_dsl() {
    let grammar = "e: choice('n', $.sum, $.call), sum: prec(1, seq($.e, '+', $.e)), call: prec.left(1, seq($.e, '!'))";
    let error = try_compile(&format!("{grammar} | conflicts: [[$.sum]]")).unwrap_err();
    // `prec.left` would do too, but it would overrule the declared conflict.
    let report = error.to_string();
    for part in [
        "n + n • !",
        "+ sum: $ => prec(2, seq($.e, '+', $.e)),",
        "[$.sum, $.call]",
    ] {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
}

#[test]
fn a_misspelt_name_draws_a_suggestion() {
    for (wrong, meant) in [
        ("expresion", Some("_expression")),
        ("Expression", Some("_expression")),
        ("expr", Some("_expression")),
        ("nmae", Some("name")),
        ("indnet", Some("indent")),
        ("zebra", None),
        ("t", None),
    ] {
        let grammar =
            format!("s: $.{wrong}, _expression: $.name, name: /a/ | externals: [$.indent]");
        match try_compile(&grammar) {
            Err(GrammarError::UndefinedSymbol { suggestion, .. }) => {
                assert_eq!(suggestion.as_deref(), meant)
            }
            _ => panic!("{wrong} is taken as defined"),
        }
    }
}

#[test]
fn doubtful_grammars_draw_one_warning() {
    for (grammar, message) in [
        (
            "s: 'a' | conflicts: [[$.s]]",
            "`conflicts` lists [`s`], but that conflict never arises",
        ),
        (
            "s: 'a' | precedences: [['p', 'q'], ['q', 'p']]",
            "`precedences` puts 'p' above 'q', and later below it, which has no effect",
        ),
        (
            "s: /a/g",
            "the pattern /a/ in `s` has the flag `g`, which is ignored",
        ),
        (
            "s: seq('a')",
            "`s` has a `seq` around one string or pattern, which is not needed",
        ),
        (
            "s: 'a', c: /#*/ | extras: [$.c]",
            "the extra `c` can match the empty string",
        ),
        (
            "s: $.t, t: choice('a', 'b') | inline: [$.t], supertypes: [$.t]",
            "`t` is inlined, so listing it in `supertypes` has no effect",
        ),
    ] {
        let warnings = compiled(grammar).warnings;
        assert_eq!(
            warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
            [message]
        );
    }
}
