//! Seeded random grammars and texts, through both generators and both runtimes.

use fastrand::Rng;
use rayon::prelude::*;
use tree_sitter_generate::PARSER_HEADER;
use treewright::Language;
use treewright_generator::backend::{Abi, HEADERS, parser_c};
use treewright_generator::{CompileOptions, compile};
use treewright_test::edits::Findings;
use treewright_test::grammar::load_parser_c;
use treewright_test::{ours, stock};

use crate::languages::parser_by_stock;
use crate::random_grammar::RandomGrammar;

const GRAMMARS: u64 = 90;
const TEXTS: usize = 100;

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
        let rules = RandomGrammar::new(random, &[]);
        let grammar = (rules.json)
            .replace(r"\\d+", r"\\d*")
            .replace("[a-z]+", "[a-z]*");
        let Ok(compiled) = compile(&grammar, &CompileOptions::default()) else {
            return false;
        };
        let language = Language::from_tables(compiled.tables).unwrap();
        for number in 0..TEXTS {
            let text = rules.text(number % 3, random);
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
    let rules = RandomGrammar::new(random, &[]);
    let (grammar, theirs) = (&rules.json, parser_by_stock(&rules.json));
    let (tables, stock_c) = match (compile(grammar, &CompileOptions::default()), theirs) {
        (Ok(compiled), Ok(stock_c)) => (compiled.tables, stock_c),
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
    let emitted =
        load_parser_c("small", &parser_c(&tables, Abi::default()).unwrap(), header).unwrap();
    let compiled = load_parser_c("small", &stock_c, PARSER_HEADER).unwrap();
    let languages = [
        ("our tables", Language::from_tables(tables).unwrap()),
        ("our parser.c", emitted.into()),
        ("stock's parser.c", compiled.into()),
    ];

    let mut findings = Findings::default();
    for number in 0..TEXTS {
        let text = rules.text(number % 3, random);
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
