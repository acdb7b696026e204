//! The table loader: what loads is written back as it was, and can be run without harm.
//!
//! An input has three parts: patches, a text, and tables in either form or the number of an example.
//! Each patch sets a byte of the binary form, and is kept if the tables still pass, so that they get
//! far from any grammar's.

use std::sync::LazyLock;

use fastrand::Rng;
use treewright::{Language, Parser, Query, QueryCursor, StreamingIterator, Tables};
use treewright_generator::{CompileOptions, compile};

use crate::input::{self, Input, join, project_files};
use crate::{edits, languages, shorthand};

const MOST_PATCHES: usize = 24;
const PATTERNS: &str = "(_ (_) @a . _? @b) (ERROR) @a";

static EXAMPLES: LazyLock<Vec<Tables>> = LazyLock::new(|| {
    let options = CompileOptions {
        allow_conflicts: true,
        ..CompileOptions::default()
    };
    let tables = |(grammar, _)| {
        compile(&shorthand::to_json(grammar), &options)
            .unwrap()
            .tables
    };
    shorthand::EXAMPLES.map(tables).to_vec()
});

/// Loads the tables, and parses, edits and queries with them.
pub fn check(input: &[u8]) {
    let mut input = Input(input);
    let (patches, text) = (input.part(), input.part());
    let Some(tables) = load(input.0) else { return };
    let tables = patch(tables, patches);
    input::explain(|| format!("{}{:?}", tables.to_json(), tables.verify()));
    let runs = is_runnable(&tables);
    if patches.len() % 8 == 1 && tables.verify().is_ok() {
        let json = tables.to_json();
        let again = Tables::from_json(&json).expect("verified tables can be read back");
        assert_eq!(again.to_json(), json);
    }
    let language = Language::from_tables(tables).expect("tables that load make a language");
    inspect(&language);
    if runs {
        let script = edits::script("", &mut Rng::with_seed(text.len() as u64));
        let (settings, edits) = script.split_at(2);
        edits::run(&language, Input(&[settings, text, edits].concat()), false);
        query(&language, text);
    }
}

fn load(bytes: &[u8]) -> Option<Tables> {
    if let &[number] = bytes {
        return Some(EXAMPLES[usize::from(number) % EXAMPLES.len()].clone());
    }
    if let Ok(tables) = Tables::from_bytes(bytes) {
        assert_eq!(Tables::from_bytes(&tables.to_bytes()).as_ref(), Ok(&tables));
        return Some(tables);
    }
    let json = str::from_utf8(bytes).ok()?;
    let lines = 1..=json.split('\n').count();
    let tables = Tables::from_json(json);
    (tables.inspect_err(|error| assert!(lines.contains(&error.line), "{error}"))).ok()
}

fn patch(mut tables: Tables, patches: &[u8]) -> Tables {
    let mut bytes = tables.to_bytes();
    for patch in patches.chunks_exact(3).take(MOST_PATCHES) {
        let at = Input(patch).up_to(bytes.len() - 1);
        let old = std::mem::replace(&mut bytes[at], patch[2] % 64);
        match Tables::from_bytes(&bytes) {
            Ok(patched) if is_runnable(&patched) => tables = patched,
            _ => bytes[at] = old,
        }
    }
    tables
}

/// Tables that are only valid may send a parser round in a circle, which the fuzzer takes for a
/// finding. They must not break memory, though, so they are run on request.
fn is_runnable(tables: &Tables) -> bool {
    tables.verify().err().is_none_or(|error| {
        let is_endless = ["circle", "for ever"].map(|it| error.to_string().contains(it));
        std::env::var_os("TREEWRIGHT_FUZZ_UNVERIFIED").is_some() && is_endless == [false; 2]
    })
}

fn inspect(language: &Language) {
    for state in (0..language.parse_state_count() as u16).take(16) {
        for symbol in language.lookahead_iterator(state).unwrap() {
            assert!(language.node_kind_for_id(symbol).is_some());
            assert!(usize::from(language.next_state(state, symbol)) < language.parse_state_count());
        }
    }
}

fn query(language: &Language, text: &[u8]) {
    let mut parser = Parser::new();
    let tree = (parser.set_language(language).ok()).and_then(|()| parser.parse(text, None));
    let Some(tree) = tree else { return };
    let root = tree.root_node();
    assert!(root.end_byte() <= text.len(), "the tree outruns the text");
    // A pattern with kinds has the rules recovered from the parse table.
    let child = root.named_child(0).unwrap_or(root);
    let with_kinds = format!("({} ({}) @a)", root.kind(), child.kind());
    for source in [PATTERNS, &with_kinds] {
        if let Ok(query) = Query::new(language, source) {
            QueryCursor::new().matches(&query, root, text).count();
        }
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let stored = project_files("test/rust-output/tests/tables-v*.json");
    let text = languages::samples("features").remove(0);
    let stored = stored
        .iter()
        .map(|json| join(&[], &[b"", text.as_bytes(), json.as_bytes()]));
    let mut seeds = Vec::from_iter(stored);
    let random = &mut Rng::with_seed(1);
    for (number, (tables, (_, text))) in EXAMPLES.iter().zip(shorthand::EXAMPLES).enumerate() {
        let mut add = |patches: &[u8], form: &[u8]| {
            seeds.push(join(&[], &[patches, text.as_bytes(), form]));
        };
        add(b"", &tables.to_bytes());
        add(b"", tables.to_json().as_bytes());
        for _ in 0..8 {
            let patches =
                (0..MOST_PATCHES).flat_map(|_| [random.u8(16..), random.u8(16..), random.u8(..12)]);
            add(&Vec::from_iter(patches), &[number as u8]);
        }
    }
    seeds
}

pub(crate) fn words() -> Vec<String> {
    input::words(
        r#"true false null [] [0,1], 255 65534 65535 1114111 4294967295 "shift" "shift_extra"
        "reduce" "accept" "recover" {"type":"accept"},"#,
    )
}
