//! `parser.rs` must give, on both runtimes, the trees that the grammar's tables give.

mod released;
mod tables_json;
mod typed;

use std::ffi::c_void;
use std::path::Path;

use treewright::tree_sitter_language::LanguageFn;
use treewright_loader::{Loader, Options};
use treewright_tables::handshake;
use treewright_test_rust_output::{features, runs, workflow};

/// A line for each node. The two runtimes have the same methods, but no trait in common.
macro_rules! nodes {
    ($runtime:ident, $language:expr, $text:expr) => {{
        let mut parser = $runtime::Parser::new();
        parser.set_language(&$language).unwrap();
        let tree = parser.parse($text, None).unwrap();
        let mut cursor = tree.walk();
        let describe = |index| {
            cursor.goto_descendant(index);
            let (node, depth, field) = (cursor.node(), cursor.depth(), cursor.field_name());
            let flags = (node.is_named(), node.is_extra(), node.is_missing());
            format!(
                "{} {:?} {depth} {field:?} {flags:?}",
                node.kind(),
                node.byte_range()
            )
        };
        Vec::from_iter((0..tree.root_node().descendant_count()).map(describe))
    }};
}

fn on_both_runtimes(language: LanguageFn, text: &[u8]) -> Vec<String> {
    let ours = nodes!(treewright, language.into(), text);
    let stock = nodes!(tree_sitter, language.into(), text);
    assert_eq!(ours, stock, "{}", text.escape_ascii());
    ours
}

/// Checks the text, and copies of it with bytes moved about or replaced.
fn check_against_tables(language: LanguageFn, folder: &str, text: &[u8]) {
    let mut loader = Loader::new(Options {
        cache_dir: None,
        ..Options::default()
    });
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    loader.add_directory(&folder).unwrap();
    let tables = loader.language(loader.grammars().next().unwrap()).unwrap();
    let root = on_both_runtimes(language, text).concat();
    assert!(!root.contains("ERROR"), "{root}");

    let mut random = fastrand::Rng::with_seed(1);
    for changes in (0..100).map(|round| round % 4) {
        let mut text = text.to_vec();
        for _ in 0..changes {
            let choices = [0, 0xFF, text[random.usize(..text.len())]];
            let place = random.usize(..text.len());
            text[place] = choices[random.usize(..3)];
        }
        let expected = nodes!(treewright, tables, &text);
        assert_eq!(on_both_runtimes(language, &text), expected);
    }
}

#[test]
fn every_table_and_a_scanner_in_c() {
    let text = "if iffy + 1.5 { żółw ## 字 } % 1.x (a) 1 (2) */\"\\ é→ 1 'a\n😀'";
    check_against_tables(features::LANGUAGE, "features", text.as_bytes());

    let language = tree_sitter::Language::new(features::LANGUAGE);
    assert_eq!(language.name(), Some(features::NAME));
    let subtypes = language.subtypes_for_supertype(language.supertypes()[0]);
    assert_eq!(subtypes.len(), 8);
    let reserved = on_both_runtimes(features::LANGUAGE, b"if a { if b }").concat();
    assert!(reserved.contains("ERROR"), "{reserved}");
}

#[test]
fn a_real_grammar_in_abi_14() {
    let text =
        b"version 1.1\ntask t {\n  input { Int n = 1 + 2 * 3 }\n  command <<< echo ~{n} >>>\n  \
                 output { String s = \"a~{n}\" } # done\n}\n";
    check_against_tables(workflow::LANGUAGE, "../../grammars/wdl", text);
    let language = tree_sitter::Language::new(workflow::LANGUAGE);
    assert_eq!(language.abi_version(), 14);
}

#[test]
fn a_scanner_in_rust_keeps_its_state() {
    let nodes = on_both_runtimes(runs::LANGUAGE, b"a \xC3\xA9a\0}\n}\xFF\xFE");
    let leaves = nodes[1..].iter().map(|node| node.split(" 1 None").next());
    let expected = [
        "new 0..1",
        "new 2..4",
        "again 4..5",
        "new 5..6",
        "new 6..7",
        "} 8..9",
        "new 9..10",
        "again 10..11",
    ];
    assert_eq!(Vec::from_iter(leaves.flatten()), expected);
}

#[test]
fn a_state_that_does_not_fit_is_a_syntax_error() {
    // Each of these characters adds two bytes to the state.
    let has_error = |count| {
        let text = String::from_iter(('\u{100}'..).take(count));
        (on_both_runtimes(runs::LANGUAGE, text.as_bytes()).concat()).contains("ERROR")
    };
    assert!(!has_error(512));
    assert!(has_error(513));
}

#[test]
fn the_lexer_answers_the_handshake() {
    /// `TSLanguage`, as far as `lex_fn`.
    #[repr(C)]
    struct Language {
        counts: [u32; 10],
        tables: [*const c_void; 13],
        lex: unsafe extern "C" fn(*mut Request, u16) -> bool,
    }
    #[repr(C)]
    #[derive(Default)]
    struct Request {
        lexer: [u32; 2],
        functions: [usize; 6],
        magic: u32,
        version: u32,
        dfas: usize,
    }
    let mut request = Request::default();
    // SAFETY: these are the layouts of the ABI, and our lexers call no function for this state.
    unsafe {
        let language = features::LANGUAGE.into_raw()().cast::<Language>();
        ((*language).lex)(&raw mut request, handshake::LEX_STATE);
    }
    assert_eq!(request.magic, handshake::MAGIC);
    assert_eq!(request.version, handshake::VERSION);
    assert_ne!(request.dfas, 0);
}
