//! Grammars that are large in one way or another end in a result, or in a limit's name.

use treewright_generator::check::check;
use treewright_generator::inspect::inspect;
use treewright_generator::limits::{self, Limit};
use treewright_generator::{CompileOptions, Compiled, GrammarError, compile};

use crate::{check_trees, compiled, source, try_compile};

fn limit_met(result: Result<Compiled, GrammarError>) -> Option<Limit> {
    match result {
        Ok(_) => None,
        Err(ref error @ GrammarError::TooLarge { limit, .. }) => {
            let ending = format!("(the limit {}); {}", limit.name, limit.remedy);
            assert!(error.to_string().ends_with(&ending), "{error}");
            Some(limit)
        }
        Err(error) => panic!("{error}"),
    }
}

/// Rules `_r0` to `_r<count>`, where `link` makes each from `next` and `i`, and the last is a string.
fn chain(count: usize, link: &str) -> String {
    format!(
        "s: $._r0, ...Object.fromEntries(many({count}, \
         i => ['_r' + i, (next => {link})($['_r' + (i + 1)])])), _r{count}: /y/"
    )
}

#[test]
fn explosive_rules_are_refused() {
    let inlined = |link| format!("{} | inline: many(40, i => $['_r' + i])", chain(40, link));
    let optionals = |count| format!("s: seq('x', ...many({count}, i => optional('k' + i)))");
    for (grammar, limit) in [
        ("s: seq(...many(256, _ => 'x'))".into(), limits::CHILDREN),
        ("s: many(500, i => i).reduce(inner => seq('(', inner, ')'), 'x')".into(), limits::CHILDREN),
        (inlined("seq(next, next)"), limits::CHILDREN),
        (inlined("choice(seq(next, 'a'), seq(next, 'b'))"), limits::ITEMS),
        (optionals(20), limits::PRODUCTION_STEPS),
        (optionals(100), limits::PRODUCTION_STEPS),
        ("s: choice(...many(5001, i => 'k' + i))".into(), limits::TOKENS),
        ("s: 'x' | precedences: [many(9999, i => 'p' + i)]".into(), limits::PRECEDENCE_PAIRS),
        (
            "s: choice(...many(4, j => seq('x' + j, ...many(250, i => field(`f${i}_${j}`, $._any))))),
             _any: choice(...many(4000, i => 'k' + i))".into(),
            limits::NODE_TYPE_WORK,
        ),
        (
            "s: choice(...many(60, i => seq(...many(200, _ => 'k' + i), 'end' + i))) | externals: many(4800, i => $['e' + i])".into(),
            limits::TABLE_CELLS,
        ),
    ] {
        assert_eq!(limit_met(try_compile(&grammar)), Some(limit), "{grammar}");
    }
}

#[test]
fn explosive_tokens_are_refused() {
    let wide = "token(choice(...many(15000, i => String.fromCharCode(0x4e00 + i))))";
    for (rule, limit) in [
        ("/a((){99999}){99999}/", limits::NFA_STATES),
        ("/[ab]*a[ab]{30}/", limits::UNMERGED_LEX_STATES),
        ("/[a-z]{1,70000}/", limits::LEX_STATES),
        ("choice(/(a{1009})+b/, /(a{1013})+b/)", limits::LEXER_WORK),
        (
            &format!("choice({wide}, /a{{240000}}/)"),
            limits::LEXER_WORK,
        ),
    ] {
        assert_eq!(
            limit_met(try_compile(&format!("s: {rule}"))),
            Some(limit),
            "{rule}"
        );
    }
}

#[test]
fn nesting_is_allowed_up_to_its_limit() {
    let nested = |depth: usize| {
        let [open, close] =
            [r#"{"type": "SEQ", "members": ["#, "]}"].map(|text| text.repeat(depth - 1));
        let rule = format!(r#"{open}{{"type": "STRING", "value": "x"}}{close}"#);
        let json = format!(r#"{{"name": "g", "rules": {{"s": {rule}}}, "extras": [{rule}]}}"#);
        limit_met(compile(&json, &CompileOptions::default()))
    };
    assert_eq!(nested(limits::NESTING.maximum), None);
    assert_eq!(nested(limits::NESTING.maximum + 1), Some(limits::NESTING));
    assert_eq!(nested(100_000), Some(limits::NESTING));
}

#[test]
fn long_chains_compile() {
    assert!(
        compiled(&chain(3000, "seq(next, 'x')"))
            .tables
            .parser
            .states
            .len()
            > 6000
    );
    check_trees(&[(&chain(3000, "next"), b"y", "(s 'y')")]);
}

#[test]
fn a_long_chain_is_checked_and_inspected() {
    let source = source(&chain(10_000, "seq('x', next)"));
    let report = check(&source).unwrap();
    assert!(report.findings.is_empty() && report.states > 20_000);
    let (_, notes) = inspect(&source, &CompileOptions::default()).unwrap();
    let longest = notes
        .states
        .iter()
        .max_by_key(|state| state.path.len())
        .unwrap();
    assert!(longest.path.len() < 30 && longest.path[0] == "…" && longest.text.starts_with("… x x"));
}

#[test]
fn large_tokens_and_many_tokens_compile() {
    assert!(compiled("s: /[a-z]{1,10000}/").tables.lexer.states.len() > 10_000);
    let keywords = compiled(
        "s: repeat(choice($.id, ...many(1000, i => new RegExp(
           [...String(i * 7919 + 1e7)].map(digit => 'etaoinshrd'[digit]).join(''), 'i')))),
         id: /[a-zA-Z_]+/ | word: $.id",
    );
    let states = keywords.tables.keyword_lexer.states.iter();
    assert_eq!(states.filter(|state| state.token < 2000).count(), 1000);
    check_trees(&[(
        r"s: repeat(choice(...many(200, i => alias(new RustRegex('\\p{L}[\\p{L}\\p{N}]*#' + i), $['t' + i]))))",
        "é1#199 λ#7".as_bytes(),
        "(s (t199 'é1#199') (t7 'λ#7'))",
    )]);
}

#[test]
fn each_of_many_conflicts_is_reported() {
    let grammar = "s: choice(...many(300, i => $['b' + i])), ...Object.fromEntries(many(300, \
        i => ['b' + i, choice('x' + i, seq($['b' + i], '+', $['b' + i]))]))";
    let Err(GrammarError::Conflicts(conflicts)) = try_compile(grammar) else {
        panic!("no conflicts");
    };
    assert_eq!(conflicts.0.len(), 300);
    assert!(conflicts.0.iter().all(|conflict| conflict.ambiguous));
}
