use treewright_generator::limits::{self, Limit};
use treewright_generator::{CompileOptions, Compiled, GrammarError, compile};

use crate::{compiled, try_compile};

fn limit_met(result: Result<Compiled, GrammarError>) -> Option<Limit> {
    match result {
        Ok(_) => None,
        Err(GrammarError::TooLarge { limit, .. }) => Some(limit),
        Err(error) => panic!("{error}"),
    }
}

/// Rules `r0` to `r<count>`, where `link` makes each from `next`, and the last is a string.
fn chain(count: usize, link: &str) -> String {
    format!(
        "s: $.r0, ...Object.fromEntries(Array.from({{length: {count}}}, \
         (_, i) => ['r' + i, (next => {link})($['r' + (i + 1)])])), r{count}: 'y'"
    )
}

#[test]
fn explosive_grammars_are_refused_by_a_named_limit() {
    let inlined = |link| {
        format!(
            "{} | inline: Array.from({{length: 40}}, (_, i) => $['r' + i])",
            chain(40, link)
        )
    };
    for (grammar, limit) in [
        (
            "s: seq(...Array(256).fill('x'))".to_owned(),
            limits::CHILDREN,
        ),
        (inlined("seq(next, next)"), limits::CHILDREN),
        (
            inlined("choice(seq(next, 'a'), seq(next, 'b'))"),
            limits::ITEMS,
        ),
        (
            "s: seq('x', ...Array(100).fill(optional('y')))".to_owned(),
            limits::PRODUCTION_STEPS,
        ),
        ("s: /a((){99999}){99999}/".to_owned(), limits::NFA_STATES),
        (
            "s: choice(/(a{1009})+b/, /(a{1013})+b/)".to_owned(),
            limits::UNMERGED_LEX_STATES,
        ),
    ] {
        assert_eq!(limit_met(try_compile(&grammar)), Some(limit), "{grammar}");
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
}

#[test]
fn long_chains_compile() {
    for link in ["seq('x', next)", "seq(next, 'x')"] {
        assert!(compiled(&chain(3000, link)).tables.parser.states.len() > 6000);
    }
    assert!(compiled("s: /[a-z]{1,10000}/").tables.lexer.states.len() > 10_000);
}
