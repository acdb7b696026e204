//! Our `parser.c`, compiled: both runtimes must give the trees that the tables give.

use std::path::{Path, PathBuf};
use std::process::Command;

use treewright_generator::backend::Abi;
use treewright_generator::project::{GenerateOptions, generate};
use treewright_loader::load_library;

use crate::Folder;
use crate::scanners::SCANNER;

/// Something for each table of the ABI, and names that C has to escape.
const GRAMMAR: &str = r#"module.exports = grammar({
  name: 'g', word: $ => $.id, externals: $ => [$.one], extras: $ => [/\s/, $.comment],
  supertypes: $ => [$._value], reserved: {global: _ => ['if']},
  rules: {
    file: $ => repeat(choice($.test, $._value)),
    test: $ => seq('if', field('when', $._value), alias($._pair, $.block)),
    _pair: $ => seq('{', field('first', $.id), alias($.id, $.second), '}'),
    _value: $ => choice($.id, $.number, $.text, $.sum, $.odd, $.one),
    sum: $ => prec.left(seq($._value, '+', $._value)),
    odd: _ => choice('??/', '*/"\\', 'é→1', '.'),
    id: _ => /\p{L}+/, number: _ => /\d+(\.\d+)?/, text: _ => /'[^']*'/,
    comment: _ => seq('#', '#'),
  },
})"#;

const INPUTS: [&[u8]; 7] = [
    b"",
    "if iffy + 1.5 { żółw ## 字 } % 1.x".as_bytes(),
    "??/ */\"\\ é→1 é 'a\n😀'".as_bytes(),
    b"if a { if b }",
    b"'\xFF' \xFF a",
    b"a \0 '\0' b",
    b"1 + + 'open",
];

fn compiled(folder: &Folder, abi: Abi) -> PathBuf {
    generate(
        &folder.path(""),
        &GenerateOptions {
            abi,
            ..Default::default()
        },
        &mut drop,
    )
    .unwrap();
    let library = folder.path(&format!("abi{}.so", abi as u32));
    let output = Command::new("cc")
        .current_dir(folder.path("src"))
        .args([
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "-fPIC",
            "-shared",
        ])
        .args(["parser.c", "scanner.c", "-o"])
        .arg(&library)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    library
}

fn stock_language(path: &Path) -> tree_sitter::Language {
    // SAFETY: the library is a parser that this test has just built, and it is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
        let language =
            library.get::<extern "C" fn() -> *const tree_sitter::ffi::TSLanguage>(b"tree_sitter_g");
        tree_sitter::Language::from_raw(language.unwrap()())
    }
}

/// Every node's kind, field and bytes, from either runtime.
macro_rules! nodes {
    ($runtime:ident, $language:expr, $input:expr) => {{
        let mut parser = $runtime::Parser::new();
        parser.set_language($language).unwrap();
        let tree = parser.parse($input, None).unwrap();
        let mut cursor = tree.walk();
        let nodes = (0..tree.root_node().descendant_count()).map(|index| {
            cursor.goto_descendant(index);
            format!(
                "{} {:?} {:?}",
                cursor.node().kind(),
                cursor.field_name(),
                cursor.node().byte_range()
            )
        });
        nodes.collect::<Vec<_>>()
    }};
}

#[test]
fn a_compiled_parser_agrees_with_its_tables_on_both_runtimes() {
    let folder = Folder::with(&[
        ("grammar.js", GRAMMAR),
        ("src/scanner.c", SCANNER),
        ("common/token.h", "#define TOKEN 0"),
    ]);
    let tables = folder.load_with(folder.options(), "").unwrap();
    for abi in [Abi::V14, Abi::V15] {
        let library = compiled(&folder, abi);
        let (ours, stock) = (
            load_library(&library, Some("g")).unwrap(),
            stock_language(&library),
        );
        assert_eq!(
            (ours.abi_version(), stock.abi_version()),
            (abi as usize, abi as usize)
        );
        for input in INPUTS {
            let expected = nodes!(tree_sitter, &stock, input);
            assert_eq!(nodes!(treewright, &ours, input), expected);
            // Only ABI 15 has reserved words.
            let differs = abi == Abi::V14 && input == b"if a { if b }";
            assert_eq!(
                nodes!(treewright, &tables, input) != expected,
                differs,
                "{}",
                input.escape_ascii()
            );
        }
        let error = load_library(&library, None).unwrap_err().to_string();
        assert!(
            error.contains(&format!("define `tree_sitter_abi{}`; give", abi as u32)),
            "{error}"
        );
    }
    let stock = stock_language(&folder.path("abi15.so"));
    let subtypes = stock.subtypes_for_supertype(stock.supertypes()[0]).iter();
    let subtypes: Vec<_> = subtypes
        .filter_map(|&id| stock.node_kind_for_id(id))
        .collect();
    assert_eq!(subtypes, ["id", "number", "odd", "one", "sum", "text"]);
}
