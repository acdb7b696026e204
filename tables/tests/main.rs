//! Validation and the binary form, on the tables of a grammar that accepts one `a`.

use treewright_tables::*;

fn sample() -> Tables {
    let symbol = |(public, name): (u16, &str)| Symbol {
        name: name.into(),
        public,
        ..Symbol::default()
    };
    let state = |first_entry, entry_count| ParseState {
        first_entry,
        entry_count,
        ..ParseState::default()
    };
    let list = |actions: Vec<_>| ActionList {
        actions: actions.into(),
        reusable: true,
    };
    let reduce = Action::Reduce {
        symbol: 2,
        child_count: 1,
        dynamic_precedence: -1,
        production: 1,
    };
    let field = FieldEntry {
        field: 1,
        position: 0,
        inherited: false,
    };
    let edge = |class, target| LexEdge {
        first_class: class,
        last_class: class,
        target,
        skip: false,
    };
    let lex_state = |edge_count, token| LexState {
        first_edge: 0,
        edge_count,
        token,
    };
    Tables {
        name: "é".into(),
        version: [1, 2, 3],
        vocabulary: Vocabulary {
            symbols: (0..)
                .zip(["end", "a", "start", "alias"])
                .map(symbol)
                .collect(),
            token_count: 2,
            grammar_symbol_count: 3,
            fields: vec!["f".into()],
            productions: vec![
                Production::default(),
                Production {
                    aliases: vec![3],
                    fields: vec![field],
                },
            ],
            ..Vocabulary::default()
        },
        parser: ParseTable {
            states: vec![state(0, 1), state(1, 2), state(3, 1), state(4, 1)],
            entries: [(0, 1), (1, 2), (2, 3), (0, 3), (0, 4)]
                .map(|(symbol, value)| Entry { symbol, value })
                .to_vec()
                .into(),
            action_lists: vec![
                list(vec![]),
                list(vec![Action::Recover]),
                list(vec![Action::Shift {
                    state: 2,
                    repetition: false,
                }]),
                list(vec![reduce]),
                list(vec![Action::Accept]),
            ],
            external_sets: vec![],
            reserved_sets: vec![vec![]],
        },
        lexer: Dfa {
            class_count: 4,
            ascii_classes: (0..128).map(|c| if c == b'a' { 3 } else { 2 }).collect(),
            range_starts: vec![128],
            range_classes: vec![2],
            states: vec![
                lex_state(2, LexState::NO_TOKEN),
                lex_state(0, 0),
                lex_state(0, 1),
            ],
            edges: vec![edge(0, 1), edge(3, 2)],
        },
        keyword_lexer: Dfa::default(),
    }
}

#[test]
fn the_binary_form_round_trips() {
    assert_eq!(Tables::from_bytes(&sample().to_bytes()), Ok(sample()));
}

#[test]
fn each_broken_rule_is_blamed_on_its_part() {
    type Damage = fn(&mut Tables);
    let cases: [(&str, Damage); 16] = [
        ("symbol 1", |t| t.vocabulary.symbols[1].public = 4),
        ("symbol 4", |t| t.vocabulary.token_count = 4),
        ("external token 0", |t| t.vocabulary.external_tokens.push(2)),
        ("external set 0", |t| t.vocabulary.external_tokens.push(1)),
        ("keyword lex state 0", |t| t.vocabulary.word_token = Some(1)),
        ("field 2", |t| t.vocabulary.fields.push("e".into())),
        ("production 1", |t| {
            t.vocabulary.productions[1].fields[0].field = 2
        }),
        ("action list 2", |t| {
            t.parser.action_lists[2].actions.push(Action::Accept)
        }),
        ("action list 3", |t| t.vocabulary.productions.truncate(1)),
        ("parse state 1", |t| t.parser.entries.swap(1, 2)),
        ("parse state 1", |t| t.parser.entries[2].value = 4),
        ("parse state 2", |t| t.parser.entries[3].value = 0),
        ("parse state 3", |t| t.parser.states[3].lex_state = 3),
        ("lex edge 1", |t| t.lexer.edges[1].target = 3),
        ("lex state 0", |t| t.lexer.edges[0].target = 0),
        ("lex state 0", |t| t.lexer.range_starts[0] = 129),
    ];
    for (part, damage) in cases {
        let mut tables = sample();
        damage(&mut tables);
        let message = tables.validate().unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("invalid tables: {part}:")),
            "{part}: {message}"
        );
    }
}

#[test]
fn damaged_bytes_give_an_error_or_the_tables_that_they_spell() {
    let bytes = sample().to_bytes();
    for at in 0..bytes.len() {
        assert_eq!(
            Tables::from_bytes(&bytes[..at]),
            Err(TablesError::Malformed)
        );
        for value in [0, 1, 2, 3, 4, 0x80, 0xFF] {
            let mut damaged = bytes.clone();
            damaged[at] = value;
            if let Ok(tables) = Tables::from_bytes(&damaged) {
                assert_eq!(tables.to_bytes(), damaged);
            }
        }
    }
    let mut later = bytes;
    later[4] += 1;
    assert!(matches!(
        Tables::from_bytes(&later),
        Err(TablesError::Version { .. })
    ));
}
