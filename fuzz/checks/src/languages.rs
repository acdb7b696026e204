//! The languages that texts are parsed in, each made on first use.

use std::ffi::{c_char, c_uint, c_void};
use std::sync::OnceLock;

use treewright::{ExternalScanner, Language, Tables};
use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, JsRuntime, SourceOptions};

use crate::corpus;
use crate::input::{project_files, project_path};

/// An input's first byte chooses one, so a new one takes the place of a repeated one.
pub const NAMES: [&str; 8] = [
    "tangle",
    "calculator",
    "json",
    "wdl",
    "features",
    "python",
    "html",
    "tangle",
];

pub fn chosen_by(byte: u8) -> &'static Language {
    static MADE: [OnceLock<Language>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
    let index = usize::from(byte) % NAMES.len();
    MADE[index].get_or_init(|| match NAMES[index] {
        "python" => tree_sitter_python::LANGUAGE.into(),
        "html" => tree_sitter_html::LANGUAGE.into(),
        "tangle" => tangle(),
        name => Language::from_tables(tables(name)).unwrap(),
    })
}

/// One of the project's own grammars.
pub fn source(name: &str) -> GrammarSource {
    let folder = match name {
        "tangle" => "fuzz/checks",
        "features" => "test/rust-output",
        _ => "grammars",
    };
    let mut options = SourceOptions::default();
    if !cfg!(feature = "js") {
        options.runtime = JsRuntime::named("node");
    }
    let path = project_path(&format!("{folder}/{name}/grammar.js"));
    GrammarSource::load(&path, &options, &mut drop).unwrap_or_else(|error| panic!("{error}"))
}

pub fn tables(name: &str) -> Tables {
    let compiled = source(name).compile(&CompileOptions::default(), &mut drop);
    compiled.unwrap_or_else(|error| panic!("{error}")).tables
}

/// Some short texts in a language. With tiny blocks they reach as much as long ones, and sooner.
pub fn samples(name: &str) -> Vec<String> {
    let texts = match name {
        "tangle" => project_files("fuzz/checks/tangle/sample"),
        "features" => vec!["if iffy + 1.5 { a ## b } (a) 1 (2 + 'x') . ## é\n".to_owned()],
        "python" | "html" => project_files(&format!("test/inputs/sample.{name}")),
        _ => {
            let files = project_files(&format!("grammars/{name}/test/corpus/*.txt"));
            files.iter().flat_map(|file| corpus::inputs(file)).collect()
        }
    };
    let paragraphs = texts.iter().flat_map(|text| text.split("\n\n"));
    let start = |text: &str| text[..text.floor_char_boundary(160)].to_owned();
    paragraphs.map(start).collect()
}

/// The names of all the languages' named nodes and fields, or else the text of their tokens.
pub fn kinds(are_named: bool) -> Vec<String> {
    let mut kinds = Vec::new();
    for language in (0..NAMES.len() as u8).map(chosen_by) {
        let ids = 1..language.node_kind_count() as u16;
        let ids = ids.filter(|&id| language.node_kind_is_visible(id));
        let ids = ids.filter(|&id| language.node_kind_is_named(id) == are_named);
        kinds.extend(ids.filter_map(|id| language.node_kind_for_id(id)));
        let fields = (1..=language.field_count() as u16).filter(|_| are_named);
        kinds.extend(fields.filter_map(|id| language.field_name_for_id(id)));
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds.into_iter().map(str::to_owned).collect()
}

fn tangle() -> Language {
    unsafe extern "C" {
        fn tangle_create() -> *mut c_void;
        fn tangle_destroy(scanner: *mut c_void);
        fn tangle_scan(scanner: *mut c_void, lexer: *mut c_void, valid: *const bool) -> bool;
        fn tangle_serialize(scanner: *mut c_void, state: *mut c_char) -> c_uint;
        fn tangle_deserialize(scanner: *mut c_void, state: *const c_char, length: c_uint);
    }
    let scanner = ExternalScanner {
        create: tangle_create,
        destroy: tangle_destroy,
        scan: tangle_scan,
        serialize: tangle_serialize,
        deserialize: tangle_deserialize,
    };
    // SAFETY: it is this grammar's scanner, and is linked into the program.
    unsafe { Language::from_tables_with_scanner(tables("tangle"), scanner, Box::new(())) }.unwrap()
}
