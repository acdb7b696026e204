//! The grammars that tests use: published ones from their crates, and small ones written in place.

use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use tree_sitter_generate::{GenerateError, OptLevel, PARSER_HEADER, generate_parser_for_grammar};
use tree_sitter_language::LanguageFn;
use treewright::{Language, Tree};
use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_test::cache::Cache;
use treewright_test::grammar::{Grammar, Sample, load_parser_c};
use treewright_test::text::mutate;
use treewright_test::{ours, stock};

pub struct Published {
    pub name: &'static str,
    pub compiled: LanguageFn,
    /// A valid text that uses much of the grammar.
    pub text: &'static str,
    tables: OnceLock<Language>,
}

macro_rules! published {
    ($name:literal, $krate:ident) => {
        Published {
            name: $name,
            compiled: $krate::LANGUAGE,
            text: include_str!(concat!("../../inputs/sample.", $name)),
            tables: OnceLock::new(),
        }
    };
}

pub static C: Published = published!("c", tree_sitter_c);
pub static HTML: Published = published!("html", tree_sitter_html);
pub static JAVASCRIPT: Published = published!("javascript", tree_sitter_javascript);
pub static JSON: Published = published!("json", tree_sitter_json);
pub static PYTHON: Published = published!("python", tree_sitter_python);
pub static YAML: Published = published!("yaml", tree_sitter_yaml);
pub static ALL: [&Published; 6] = [&JSON, &HTML, &YAML, &C, &JAVASCRIPT, &PYTHON];

impl Published {
    pub fn grammar(&self) -> Grammar {
        static METADATA: LazyLock<serde_json::Value> = LazyLock::new(|| {
            let output = Command::new(env!("CARGO"))
                .args([
                    "metadata",
                    "--format-version=1",
                    "--filter-platform=host-tuple",
                ])
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            serde_json::from_slice(&output.stdout).unwrap()
        });
        let name = format!("tree-sitter-{}", self.name);
        let mut packages = METADATA["packages"].as_array().unwrap().iter();
        let package = packages.find(|package| package["name"] == name).unwrap();
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        let cache = Cache::open(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("compare")).unwrap();
        Grammar::open(manifest.parent().unwrap(), &cache).unwrap()
    }

    pub fn tables(&self) -> &Language {
        self.tables.get_or_init(|| self.grammar().tables().unwrap())
    }

    /// Our runtime lexes in one way with our tables, and in another with a compiled grammar.
    pub fn both_ways(&self) -> [Language; 2] {
        [self.tables().clone(), self.compiled.into()]
    }

    pub fn stock_parser(&self) -> tree_sitter::Parser {
        stock::parser(&self.compiled.into())
    }

    /// Its text, and then variants of it with a few seeded changes each.
    pub fn samples(&self, count: usize) -> Vec<Sample> {
        let mut random = fastrand::Rng::with_seed(7);
        let variant = |number| {
            let mut text = self.text.as_bytes().to_vec();
            for _ in 0..number % 4 + usize::from(number > 0) {
                mutate(&mut random, &mut text);
            }
            let name = format!("{} {number}", self.name);
            Sample { name, text }
        };
        (0..count).map(variant).collect()
    }
}

fn source_of(options: &str) -> GrammarSource {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("grammar.js");
    let script = format!("module.exports = grammar({{ name: 'small', {options} }});");
    std::fs::write(&path, script).unwrap();
    GrammarSource::load(&path, &SourceOptions::default(), &mut drop).unwrap()
}

/// The language of a `grammar.js` whose options, apart from its name, are given.
pub fn language_of(options: &str) -> Language {
    let compiled = source_of(options).compile(&CompileOptions::default(), &mut drop);
    Language::from_tables(compiled.unwrap().tables).unwrap()
}

/// The parser that stock generates from such options, with the code of its scanner.
pub fn compiled_by_stock(options: &str, scanner: &str) -> LanguageFn {
    let parser = parser_by_stock(source_of(options).json()).unwrap();
    load_parser_c("small", &with_scanner(&parser, scanner), PARSER_HEADER).unwrap()
}

/// Stock's `parser.c` for a `grammar.json`.
pub fn parser_by_stock(json: &str) -> Result<String, GenerateError> {
    let (version, level) = (Some((0, 0, 0)), OptLevel::default());
    Ok(generate_parser_for_grammar(json, version, level, &mut Vec::new())?.1)
}

/// A `parser.c` of the grammar `small` and its scanner as one text. The scanner names its functions
/// by `SCANNER(scan)` and the like.
pub fn with_scanner(parser: &str, scanner: &str) -> String {
    let names = "#define SCANNER(name) tree_sitter_small_external_scanner_##name";
    format!("{parser}\n#include <stdlib.h>\n{names}\n{scanner}")
}

#[track_caller]
pub fn assert_same(mine: &Tree, theirs: &tree_sitter::Tree, text: impl AsRef<[u8]>) {
    if let Some(difference) = ours::outline(mine).difference(&stock::outline(theirs)) {
        panic!("{difference}, in \"{}\"", text.as_ref().escape_ascii());
    }
}
