//! `grammar.json`: a grammar is refused, or gives tables that every back end takes and that parse.
//!
//! An input is a byte of settings, a grammar, and a script as for [`edits`]. The grammar is JSON if it
//! starts with a brace, and otherwise in a shorthand in which any text means something.

use fastrand::Rng;
use treewright::{Language, Tables};
use treewright_generator::backend::{self, Abi, EmitError, ScannerKind, Typed};
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_generator::{CompileOptions, Compiled, check, node_types};

use crate::input::{self, Input, join};
use crate::{edits, languages, shorthand};

/// Compiles the grammar, and parses and edits a text with it.
pub fn check(input: &[u8]) {
    let mut input = Input(input);
    let [forbids_conflicts, keeps_states, emits, examines, ..] = input.flags();
    let mut json = input.text();
    if !json.starts_with('{') {
        json = shorthand::to_json(&json);
    }
    input::explain(|| json.clone());
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, &json).unwrap();
    let source = GrammarSource::load(file.path(), &SourceOptions::default(), &mut drop).unwrap();
    let options = CompileOptions {
        allow_conflicts: !forbids_conflicts,
        merge_states: !keeps_states,
        ..CompileOptions::default()
    };
    let compiled = match source.compile(&options, &mut |notice| drop(notice.to_string())) {
        Ok(compiled) => compiled,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    if let Err(error) = compiled.tables.verify() {
        panic!("{error}\n{json}");
    }
    if emits {
        check_outputs(&json, &compiled);
    }
    if examines && !keeps_states {
        check::check(&source).expect("a grammar that compiles can be checked");
    }
    let language = Language::from_tables(compiled.tables).unwrap();
    edits::run(&language, input, true);
}

fn check_outputs(json: &str, compiled: &Compiled) {
    let tables = &compiled.tables;
    assert_eq!(node_types(json).unwrap().node_types, compiled.node_types);
    serde_json::from_str::<serde_json::Value>(&compiled.node_types).unwrap();
    assert_eq!(Tables::from_bytes(&tables.to_bytes()).as_ref(), Ok(tables));
    assert_eq!(Tables::from_json(&tables.to_json()).as_ref(), Ok(tables));
    let typed = Typed::Actions { lazy: Vec::new() };
    let errors = [
        backend::parser_c(tables, Abi::default()).err(),
        backend::parser_rs(tables, Abi::V14, &ScannerKind::C).err(),
        backend::typed_rs(json, compiled, &typed).err(),
        backend::nodes_h(json, compiled, &typed).err(),
    ];
    for error in errors.into_iter().flatten() {
        let is_due = matches!(error, EmitError::Name(_) | EmitError::TooLarge(_));
        assert!(is_due, "{error}\n{json}");
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let (mut seeds, random) = (Vec::new(), &mut Rng::with_seed(1));
    let mut grammars = shorthand::EXAMPLES
        .map(|(grammar, text)| (grammar.to_owned(), text.to_owned()))
        .to_vec();
    for name in ["json", "calculator"] {
        let lines = languages::source(name).json().to_owned();
        let json = lines.lines().map(str::trim).collect();
        grammars.push((json, languages::samples(name).remove(0)));
    }
    for (grammar, text) in grammars {
        for settings in [0b0000, 0b1100, 0b0110, 0b0001] {
            let script = edits::script(&text, random);
            seeds.push(join(&[settings], &[grammar.as_bytes(), &script]));
        }
    }
    seeds
}

pub(crate) fn words() -> Vec<String> {
    input::words(
        r#"\p{L} \P{Lu} \d \s \w \b [^ {0} {2,} {1,9} (?i) (?: | \u{10FFFF} \x00 '' // () [] 'a' 'if'
        {"type":"BLANK"} {"type":"EOF"} "SEQ" "CHOICE" "REPEAT1" "TOKEN" "IMMEDIATE_TOKEN" "PREC_LEFT"
        "PREC_DYNAMIC" "RESERVED" "ALIAS" "FIELD" "PATTERN" "STRING" "flags":"i", "ERROR" 2147483648"#,
    )
}
