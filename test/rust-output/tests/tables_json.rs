//! `tables.json`: what is written reads back, old files stay readable, and no damage to one can
//! make the runtime panic or hang.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use treewright::{InputEdit, Language, Parser, Point, Query, QueryCursor, StreamingIterator};
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_generator::{CompileOptions, compile};
use treewright_tables::{Action, Tables};

/// Written by the first release from a grammar much like `features`. Never regenerate it.
const VERSION_1: &str = include_str!("tables-v1.json");
const TEXT: &str = "if iffy + 1.5 { a ## b } (a) 1 (2 + 'x') . ## é ; note\n";

fn generate(grammar: &str) -> Tables {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(grammar);
    let source = GrammarSource::load(&path, &SourceOptions::default(), &mut drop).unwrap();
    let compiled = compile(source.json(), &CompileOptions::default());
    compiled.unwrap().tables
}

fn parser_for(tables: Tables) -> Parser {
    let mut parser = Parser::new();
    (parser.set_language(&Language::from_tables(tables).unwrap())).unwrap();
    parser
}

#[test]
fn tables_read_back_as_they_were() {
    for grammar in [
        "features/grammar.js",
        "runs/grammar.json",
        "../../grammars/wdl/grammar.js",
    ] {
        let tables = generate(grammar);
        assert_eq!(
            Tables::from_json(&tables.to_json()),
            Ok(tables),
            "{grammar}"
        );
    }
}

#[test]
fn version_1_stays_readable() {
    let with_mark_and_crlf = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let with_new_member = VERSION_1.replacen('{', "{\"added\": [1],", 1);
    for json in [VERSION_1, &with_mark_and_crlf, &with_new_member] {
        let tree = parser_for(Tables::from_json(json).unwrap()).parse(TEXT, None);
        assert_eq!(
            tree.unwrap().root_node().to_sexp(),
            "(file (test when: (sum (id) (number)) (block first: (id) (comment) (second))) \
             (group (id)) (number) (group (sum (number) (text))) (odd) (comment) (id) (note))"
        );
    }
}

#[test]
fn a_fault_is_reported_with_its_line_and_cause() {
    let cases = [
        (
            "\"format\": \"tree",
            "\"format\": \"",
            "not Treewright's tables",
        ),
        (
            "\"format_version\": 1",
            "\"format_version\": 2",
            "have format version 2",
        ),
        ("\"token_count\": ", "\"token_count\": -", "expected u16"),
        ("\"public\":3}", "\"public\":3", "key must be a string"),
        (",\"public\":3}", "}", "missing field `public`"),
        (
            "\"public\":3}",
            "\"public\":999}",
            "symbol 3: its public symbol",
        ),
        ("\"shift_extra\"", "\"jump\"", "unknown variant `jump`"),
        (
            "\"shift\",\"state\":",
            "\"shift\",\"state\":99",
            "a state is out of range",
        ),
        (
            "\"actions\":[[0,",
            "\"actions\":[[0,99",
            "state 0: an action list is out of range",
        ),
        (
            "\"gotos\":[[",
            "\"gotos\":[[0,0],[",
            "a goto is for a token",
        ),
        (
            "\"edges\":[[",
            "\"edges\":[[9",
            "lex state 0: an edge's classes",
        ),
        (
            "      [0,",
            "      [1,",
            "lex range 0: it must exist, and start at 0",
        ),
    ];
    for (old, new, cause) in cases {
        let before = &VERSION_1[..VERSION_1.find(old).expect(old)];
        let error = Tables::from_json(&VERSION_1.replacen(old, new, 1)).unwrap_err();
        assert!(error.cause.contains(cause), "{new}: {error}");
        // A brace that is left out shows only on the next line.
        let line = before.matches('\n').count() + 1 + usize::from(cause.starts_with("key"));
        assert_eq!(error.line, line, "{new}: {error}");
    }
    for json in [
        "",
        "[]",
        "{}",
        "null",
        &"[".repeat(100_000),
        &VERSION_1[..999],
    ] {
        assert!(Tables::from_json(json).is_err());
    }
}

#[test]
fn reductions_that_cannot_work_are_refused() {
    let refusal = |change: &dyn Fn(&mut u16, &mut u8)| {
        let mut tables = Tables::from_json(VERSION_1).unwrap();
        let lists = tables.parser.action_lists.iter_mut();
        for action in lists.flat_map(|list| &mut list.actions) {
            if let Action::Reduce {
                symbol,
                child_count,
                ..
            } = action
            {
                change(symbol, child_count);
            }
        }
        Tables::from_json(&tables.to_json()).unwrap_err().cause
    };
    let symbols = Tables::from_json(VERSION_1).unwrap().vocabulary.symbols;
    let id = |name: &str| symbols.iter().position(|s| s.name == name).unwrap() as u16;
    let (file, value) = (id("file"), id("_value"));

    let too_long = refusal(&|symbol, count| *count += 9 * u8::from(*symbol == file));
    assert!(
        too_long.ends_with("more children than the stack holds"),
        "{too_long}"
    );
    let lost = refusal(&|symbol, _| *symbol = if *symbol == value { file } else { *symbol });
    assert!(lost.ends_with("no goto for it"), "{lost}");
    let circle = refusal(&|symbol, count| {
        *symbol = if (*symbol, *count) == (file, 1) {
            value
        } else {
            *symbol
        };
    });
    assert!(circle.ends_with("go round in a circle"), "{circle}");
    let pile = refusal(&|symbol, count| {
        if *symbol == file {
            (*symbol, *count) = (value, 0);
        }
    });
    assert!(pile.contains("reduction"), "{pile}");
}

/// Changes one number or flag to another that is likely to be in range.
fn damage(tables: &mut Tables, random: &mut Rng) {
    fn any<'a, T>(list: &'a mut [T], random: &mut Rng) -> &'a mut T {
        &mut list[random.usize(..list.len())]
    }
    let Tables {
        vocabulary,
        parser,
        lexer,
        keyword_lexer,
        ..
    } = tables;
    let symbol = random.u16(..vocabulary.symbols.len() as u16);
    let state = random.u16(..parser.states.len() as u16);
    let (small, flag) = (random.u16(..4), random.bool());
    let dfa = if flag { lexer } else { keyword_lexer };
    let lex_state = random.u16(..dfa.states.len() as u16);
    match random.u8(..24) {
        0 => any(&mut vocabulary.symbols, random).visible ^= true,
        1 => any(&mut vocabulary.symbols, random).named ^= true,
        2 => any(&mut vocabulary.symbols, random).supertype ^= true,
        3 => any(&mut vocabulary.symbols, random).public = symbol,
        4 => any(&mut vocabulary.productions, random)
            .aliases
            .push(symbol),
        5 => vocabulary.word_token = flag.then_some(symbol),
        6 => any(&mut vocabulary.supertypes, random).0 = symbol,
        7 => any(&mut vocabulary.supertypes, random).1.push(symbol),
        8 => any(&mut parser.states, random).lex_state = if flag { lex_state } else { u16::MAX },
        9 => any(&mut parser.states, random).primary = state,
        10 => any(&mut dfa.states, random).token = if random.bool() { small } else { symbol },
        11 => any(&mut dfa.edges, random).target = lex_state,
        12 => any(&mut dfa.edges, random).skip ^= true,
        13 => any(&mut parser.entries, random).symbol = symbol,
        14..18 => any(&mut parser.entries, random).value = if flag { small } else { state },
        18 => {
            let other = any(&mut parser.action_lists[1..], random).actions[0];
            any(&mut parser.action_lists, random)
                .actions
                .insert(0, other);
        }
        _ => match any(
            &mut any(&mut parser.action_lists[1..], random).actions,
            random,
        ) {
            Action::Shift { repetition, .. } if small == 0 => *repetition ^= true,
            Action::Shift { state: next, .. } => *next = state,
            Action::Reduce { production, .. } if small == 0 => *production = random.u16(..4),
            Action::Reduce { child_count, .. } if flag => *child_count = small as u8,
            Action::Reduce {
                symbol: reduced, ..
            } => *reduced = symbol,
            other => *other = [Action::Accept, Action::Recover][usize::from(flag)],
        },
    }
}

/// Parses, diagnoses, walks, queries and reparses a few texts, of which only the first is valid.
fn exercise(tables: Tables, random: &mut Rng) {
    let mut parser = parser_for(tables);
    let language = parser.language().unwrap().clone();
    let patterns = [
        "(_ (_) @a)",
        "(test when: (_value/id) @a)",
        "(file (sum (id) @a))",
    ];
    let queries = Vec::from_iter(patterns.iter().flat_map(|p| Query::new(&language, p)));
    let mut text = TEXT.repeat(3).into_bytes();
    for round in 0..6 {
        // Tables that are no grammar's may leave a parse with no tree.
        let Some(mut tree) = parser.parse(&text, None) else {
            continue;
        };
        parser.diagnose(&text, &tree);
        parser.set_repair(round % 2 == 1);
        let root = tree.root_node();
        let mut cursor = root.walk();
        for index in 0..root.descendant_count() {
            cursor.goto_descendant(index);
            let node = cursor.node();
            assert!(node.start_byte() <= node.end_byte() && node.end_byte() <= text.len());
            _ = (
                node.parent(),
                node.next_named_sibling(),
                node.next_parse_state(),
            );
        }
        drop((cursor, root.to_sexp()));
        for query in &queries {
            QueryCursor::new().matches(query, root, &text[..]).count();
        }
        let at = random.usize(..text.len());
        text[at] = text[random.usize(..text.len())];
        tree.edit(&InputEdit {
            start_byte: at,
            old_end_byte: at + 1,
            new_end_byte: at + 1,
            start_position: Point::new(0, at),
            old_end_position: Point::new(0, at + 1),
            new_end_position: Point::new(0, at + 1),
        });
        parser.parse(&text, Some(&tree));
        text.truncate(if round == 3 { at + 1 } else { text.len() });
    }
    parser.parse("", None);
}

/// Set `ROUNDS` for a longer run.
#[test]
fn damaged_tables_are_refused_or_harmless() {
    let rounds = std::env::var("ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let (sender, progress) = mpsc::channel();
    let worker = std::thread::spawn(move || {
        let sound = Tables::from_json(VERSION_1).unwrap();
        let (mut kept, mut failures) = (0, Vec::new());
        for seed in 0..rounds {
            sender.send(seed).unwrap();
            let (mut tables, random) = (sound.clone(), &mut Rng::with_seed(seed));
            // Damage that passes is built on, so that the tables end up far from any grammar's.
            for _ in 0..1 << (seed % 8) {
                let mut damaged = tables.clone();
                damage(&mut damaged, random);
                if damaged.verify().is_ok() {
                    (tables, kept) = (damaged, kept + 1);
                }
            }
            let outcome = catch_unwind(AssertUnwindSafe(|| exercise(tables, random)));
            failures.extend(outcome.is_err().then_some(seed));
        }
        assert!(kept > rounds, "only {kept} changes passed");
        failures
    });
    let mut seed = 0;
    let end = loop {
        match progress.recv_timeout(Duration::from_secs(60)) {
            Ok(next) => seed = next,
            Err(end) => break end,
        }
    };
    assert_eq!(
        end,
        mpsc::RecvTimeoutError::Disconnected,
        "seed {seed} hangs"
    );
    assert_eq!(worker.join().unwrap(), [0; 0], "these seeds panic");
}
