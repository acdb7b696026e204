//! Seeded random grammars and texts, through both generators and both runtimes.

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value, json};
use tree_sitter_generate::{OptLevel, PARSER_HEADER, generate_parser_for_grammar};
use treewright::Language;
use treewright_generator::backend::{Abi, HEADERS, parser_c};
use treewright_generator::{CompileOptions, compile};
use treewright_test::edits::{Change, Findings};
use treewright_test::grammar::load_parser_c;
use treewright_test::{ours, stock};

const GRAMMARS: u64 = 60;
const TEXTS: usize = 40;

/// A rule refers to itself and to earlier ones only between brackets.
const RULES: [&str; 5] = ["start", "one", "_two", "three", "_four"];
const STRINGS: [&str; 9] = ["if", "in", "+", "++", "-", ",", ";", "=", "=="];
/// Each with a text that it matches.
const TOKENS: [(&str, &str, &str); 3] = [
    ("word", "[a-z]+", "inn"),
    ("number", r"\d+", "42"),
    ("note", "#[^\\n]*", "# é\n"),
];

#[test]
fn generators_and_runtimes_agree() {
    let results: Vec<_> = (0..GRAMMARS).into_par_iter().filter_map(check).collect();
    assert!(
        results.len() as u64 > GRAMMARS / 3,
        "only {} generated",
        results.len()
    );
    let faults: String = results.iter().map(Findings::to_string).collect();
    assert!(faults.is_empty(), "{faults}");
}

/// Stock may never end on these, so they are checked on their own.
#[test]
fn a_parse_ends_when_tokens_can_be_empty() {
    let parses_to_the_end = |&seed: &u64| {
        let random = &mut Rng::with_seed(seed);
        let (grammar, rules) = random_grammar(random);
        let grammar = grammar
            .replace(r"\\d+", r"\\d*")
            .replace("[a-z]+", "[a-z]*");
        let Ok(compiled) = compile(&grammar, &CompileOptions::default()) else {
            return false;
        };
        let language = Language::from_tables(compiled.tables).unwrap();
        for number in 0..TEXTS {
            let text = random_text(&rules, number % 3, random);
            let end = ours::parse(&language, &text).root_node().end_byte();
            assert_eq!(end, text.len(), "seed {seed}: {}", text.escape_ascii());
        }
        true
    };
    // With 448, a reading has one empty token twice. With 3051, versions fork on them without end.
    let seeds = (0..GRAMMARS).into_par_iter().chain([448, 3051]);
    let count = seeds.filter(parses_to_the_end).count();
    assert!(count as u64 > GRAMMARS / 3, "only {count} generated");
}

/// Gives nothing if both generators reject the grammar.
fn check(seed: u64) -> Option<Findings> {
    let random = &mut Rng::with_seed(seed);
    let (grammar, rules) = random_grammar(random);
    let theirs = generate_parser_for_grammar(
        &grammar,
        Some((0, 0, 0)),
        OptLevel::default(),
        &mut Vec::new(),
    );
    let (tables, stock_c) = match (compile(&grammar, &CompileOptions::default()), theirs) {
        (Ok(compiled), Ok((_, stock_c))) => (compiled.tables, stock_c),
        (Err(_), Err(_)) => return None,
        (mine, theirs) => panic!(
            "{grammar}\nours: {:?}\nstock: {:?}",
            mine.err(),
            theirs.err()
        ),
    };
    let header = HEADERS
        .iter()
        .find(|(name, _)| name.ends_with("parser.h"))
        .unwrap()
        .1;
    let emitted = load_parser_c(
        "random",
        &parser_c(&tables, Abi::default()).unwrap(),
        header,
    )
    .unwrap();
    let compiled = load_parser_c("random", &stock_c, PARSER_HEADER).unwrap();
    let languages = [
        ("our tables", Language::from_tables(tables).unwrap()),
        ("our parser.c", emitted.into()),
        ("stock's parser.c", compiled.into()),
    ];

    let mut findings = Findings::default();
    for number in 0..TEXTS {
        let text = random_text(&rules, number % 3, random);
        let tree = stock::parse(&compiled.into(), &text);
        let expected = stock::outline(&tree);
        let mut add = |way: &str, difference: Option<String>| {
            if let Some(difference) = difference {
                findings.add(way, &format!("seed {seed}"), &text, || {
                    format!("{difference}\n{grammar}")
                });
            }
        };
        add(
            "our parser.c on stock",
            stock::outline(&stock::parse(&emitted.into(), &text)).difference(&expected),
        );
        add("repair", repair_fault(&languages[0].1, &text));
        for (way, language) in &languages {
            let mine = ours::parse(language, &text);
            // Stock's cap on versions can lose the only valid reading.
            if mine.root_node().has_error() || !tree.root_node().has_error() {
                add(way, ours::outline(&mine).difference(&expected));
            }
        }
    }
    Some(findings)
}

/// Repair and diagnostics must find errors in just the texts that have them.
fn repair_fault(language: &Language, text: &[u8]) -> Option<String> {
    let mut parser = ours::parser(language);
    let recovered = ours::reparse(&mut parser, text, None);
    parser.set_repair(true);
    let repaired = ours::reparse(&mut parser, text, None);
    let is_diagnosed = !parser.diagnose(text, &recovered).is_empty();
    let [is_broken, is_repaired] = [recovered, repaired].map(|it| it.root_node().has_error());
    (is_broken != is_repaired || is_broken != is_diagnosed)
        .then(|| format!("broken {is_broken}, repaired {is_repaired}, diagnosed {is_diagnosed}"))
}

/// A `grammar.json`, and the body of each of `RULES`.
fn random_grammar(random: &mut Rng) -> (String, Vec<Value>) {
    let body = |rule| match rule {
        0 => {
            json!({"type": "REPEAT", "content": {"type": "CHOICE", "members": [symbol("one"), expression(random, 0, 2)]}})
        }
        _ => {
            json!({"type": "SEQ", "members": [expression(random, rule, 0), expression(random, rule, 2)]})
        }
    };
    let bodies: Vec<_> = (0..RULES.len()).map(body).collect();
    // The order of rules matters, so they are not put through a map.
    let tokens =
        TOKENS.map(|(name, pattern, _)| (name, json!({"type": "PATTERN", "value": pattern})));
    let rules = RULES.into_iter().zip(bodies.iter().cloned()).chain(tokens);
    let rules: Vec<_> = rules
        .map(|(name, body)| format!("\"{name}\":{body}"))
        .collect();

    let is_inlined = random.u8(..4) == 0;
    let ambiguous = &RULES[..RULES.len() - usize::from(is_inlined)];
    let subset = |bits: u32| {
        Vec::from_iter(
            (0..ambiguous.len())
                .filter(|i| bits >> i & 1 == 1)
                .map(|i| ambiguous[i]),
        )
    };
    let subsets = if random.u8(..6) == 0 {
        0..0
    } else {
        1..1 << ambiguous.len()
    };
    let options = json!({
        "name": "random",
        "word": random.bool().then_some("word"),
        "extras": [{"type": "PATTERN", "value": r"\s"}, symbol("note")],
        "inline": Vec::from_iter(is_inlined.then_some("_four")),
        "conflicts": Vec::from_iter(subsets.map(subset)),
    });
    (
        format!(
            "{{\"rules\":{{{}}},{}",
            rules.join(","),
            &options.to_string()[1..]
        ),
        bodies,
    )
}

fn expression(random: &mut Rng, rule: usize, depth: u32) -> Value {
    let string = |value: &str| json!({"type": "STRING", "value": value});
    if depth == 0 {
        return match random.u8(..8) {
            0..3 if rule + 1 < RULES.len() => symbol(RULES[random.usize(rule + 1..RULES.len())]),
            3 => {
                json!({"type": "SEQ", "members": [string("("), symbol(RULES[random.usize(1..RULES.len())]), string(")")]})
            }
            4 | 5 => symbol(TOKENS[random.usize(..2)].0),
            _ => string(STRINGS[random.usize(..STRINGS.len())]),
        };
    }
    let (first, second) = (
        expression(random, rule, depth - 1),
        expression(random, rule, depth - 1),
    );
    let value = random.i32(-1..2);
    match random.u8(..12) {
        0..3 => json!({"type": "SEQ", "members": [first, second]}),
        3..5 => json!({"type": "CHOICE", "members": [first, second]}),
        5 => json!({"type": "CHOICE", "members": [first, {"type": "BLANK"}]}),
        6 => json!({"type": "REPEAT1", "content": first}),
        7 | 8 => {
            json!({"type": "FIELD", "name": random.choice(["left", "right"]), "content": first})
        }
        9 => {
            json!({"type": "ALIAS", "value": random.choice(["other", "one"]), "named": random.bool(), "content": first})
        }
        _ => {
            json!({"type": random.choice(["PREC", "PREC_LEFT", "PREC_RIGHT", "PREC_DYNAMIC"]), "value": value, "content": first})
        }
    }
}

fn symbol(name: &str) -> Value {
    json!({"type": "SYMBOL", "name": name})
}

/// A text of the grammar, with some changes.
fn random_text(rules: &[Value], changes: usize, random: &mut Rng) -> Vec<u8> {
    let mut text = Vec::new();
    derive(&rules[0], rules, 0, random, &mut text);
    for _ in 0..changes {
        Change::random(random, &text).apply(&mut text);
    }
    text
}

/// Writes a text that the expression matches, unless that would be long.
fn derive(expression: &Value, rules: &[Value], depth: u32, random: &mut Rng, text: &mut Vec<u8>) {
    let members = expression["members"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let parts = match expression["type"].as_str().unwrap() {
        _ if depth > 30 || text.len() > 80 => return,
        "BLANK" => return,
        "STRING" => {
            return text.extend(expression["value"].as_str().unwrap().bytes().chain([b' ']));
        }
        "SYMBOL" => match RULES.iter().position(|name| expression["name"] == *name) {
            Some(rule) => vec![&rules[rule]],
            None => {
                let token = TOKENS
                    .iter()
                    .find(|token| expression["name"] == token.0)
                    .unwrap();
                let after = if random.u8(..8) == 0 {
                    TOKENS[2].2
                } else {
                    " "
                };
                return text.extend(token.2.bytes().chain(after.bytes()));
            }
        },
        "SEQ" => members.iter().collect(),
        "CHOICE" => vec![random.choice(members).unwrap()],
        "REPEAT" | "REPEAT1" => vec![&expression["content"]; random.usize(1..4)],
        _ => vec![&expression["content"]],
    };
    for part in parts {
        derive(part, rules, depth + 1, random, text);
    }
}
