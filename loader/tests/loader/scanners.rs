//! Compiling and caching external scanners.

use std::env::consts::DLL_EXTENSION;
use std::fs;

use treewright_loader::Options;

use crate::{Folder, grammar_js, parse};

const GRAMMAR: &str = "module.exports = grammar({name: 'g', externals: $ => [$.one, $.two], rules: {a: $ => choice($.one, $.two)}})";

pub const SCANNER: &str = r#"
#include "tree_sitter/parser.h"
#include "../common/token.h"
#ifdef __cplusplus
#include <string>
extern "C" {
#endif
void *tree_sitter_g_external_scanner_create(void) { return NULL; }
void tree_sitter_g_external_scanner_destroy(void *s) { (void)s; }
unsigned tree_sitter_g_external_scanner_serialize(void *s, char *b) { (void)s, (void)b; return 0; }
void tree_sitter_g_external_scanner_deserialize(void *s, const char *b, unsigned n) { (void)s, (void)b, (void)n; }
bool tree_sitter_g_external_scanner_scan(void *s, TSLexer *lexer, const bool *valid) {
  (void)s;
  lexer->result_symbol = TOKEN;
  if (lexer->lookahead != '%' || !valid[lexer->result_symbol]) return false;
  lexer->advance(lexer, false);
  return true;
}
#ifdef __cplusplus
}
#endif
"#;

fn with_scanner(name: &str) -> Folder {
    Folder::with(&[
        ("grammar.js", GRAMMAR),
        (name, SCANNER),
        ("common/token.h", "#define TOKEN 0"),
    ])
}

#[test]
fn a_scanner_is_compiled_again_only_when_a_file_that_it_includes_has_changed() {
    let folder = with_scanner("src/scanner.c");
    let times = || {
        let entries = folder.cache_entries().into_iter();
        entries
            .map(|path| fs::metadata(path).unwrap().modified().unwrap())
            .max()
    };
    assert_eq!(folder.parse("%"), "(a (one))");
    let written = times();
    assert_eq!(folder.parse("%"), "(a (one))");
    assert_eq!(times(), written);
    folder.write("common/token.h", "#define TOKEN 1");
    assert_eq!(folder.parse("%"), "(a (two))");
}

#[test]
fn a_header_that_appears_beside_the_scanner_replaces_ours() {
    let folder = with_scanner("src/scanner.c");
    folder.write("common/token.h", "#ifndef TOKEN\n#define TOKEN 0\n#endif");
    assert_eq!(folder.parse("%"), "(a (one))");
    let header = format!("{}#define TOKEN 1\n", treewright::PARSER_HEADER);
    folder.write("src/tree_sitter/parser.h", header);
    assert_eq!(folder.parse("%"), "(a (two))");
}

#[test]
fn a_feature_macro_takes_effect_and_an_undeclared_function_is_an_error() {
    let folder = with_scanner("src/scanner.c");
    folder.write(
        "common/token.h",
        "#include <string.h>\n#define TOKEN strnlen(\"a\", 1)",
    );
    let error = folder.error();
    assert!(
        error.starts_with("cannot compile") && error.contains("strnlen"),
        "{error}"
    );
    folder.write(
        "src/scanner.c",
        format!("#define _POSIX_C_SOURCE 200809L{SCANNER}"),
    );
    assert_eq!(folder.parse("%"), "(a (two))");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_cpp_scanner_is_compiled() {
    let folder = with_scanner("src/scanner.cc");
    folder.write(
        "common/token.h",
        "#define TOKEN std::to_string(lexer->lookahead).size() - 1",
    );
    assert_eq!(folder.parse("%"), "(a (two))");
}

#[test]
fn a_damaged_library_is_rebuilt() {
    let folder = with_scanner("src/scanner.c");
    folder.parse("%");
    let mut entries = folder.cache_entries().into_iter();
    let library = entries
        .find(|path| path.extension().unwrap() == DLL_EXTENSION)
        .unwrap();
    let bytes = fs::read(&library).unwrap();
    fs::remove_file(&library).unwrap();
    fs::write(&library, &bytes[..bytes.len() / 3]).unwrap();
    assert_eq!(folder.parse("%"), "(a (one))");
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let folder = with_scanner("src/scanner.c");
    let options = Options {
        cache_dir: Some(folder.path("grammar.js/cache")),
        ..Options::default()
    };
    assert_eq!(
        parse(&folder.load_with(options, "").unwrap(), "%"),
        "(a (one))"
    );
}

#[test]
fn faults_in_a_scanner_are_explained() {
    let folder = Folder::with(&[
        ("grammar.js", GRAMMAR),
        ("common/token.h", "#define TOKEN 0"),
    ]);
    assert_eq!(
        folder.error(),
        "the grammar has external tokens, but its scanner src/scanner.c does not exist"
    );

    folder.write("src/scanner.c", "\nint x = ;");
    let error = folder.error();
    assert!(
        error.starts_with("cannot compile src/scanner.c") && error.contains("scanner.c:2:"),
        "{error}"
    );

    folder.write("src/scanner.c", SCANNER.replace("_destroy", "_delete"));
    let expected =
        "cannot load src/scanner.c: it does not define `tree_sitter_g_external_scanner_destroy`";
    assert_eq!(folder.error(), expected);

    folder.write("src/scanner.c", SCANNER);
    folder.write(
        "common/token.h",
        "int nowhere(void);\n#define TOKEN nowhere()",
    );
    assert!(folder.error().contains("nowhere"));

    // A grammar without external tokens has no use for the file.
    folder.write("grammar.js", grammar_js("'a'"));
    assert_eq!(folder.parse("x"), "(a)");
}

#[test]
#[cfg(target_os = "linux")]
fn a_scanner_with_global_state_is_never_run_on_two_threads_at_once() {
    let folder = with_scanner("src/scanner.c");
    // Between `create` and `destroy`, any other parse would be counted too.
    let counting = SCANNER
        .replace(
            "void *tree_sitter_g",
            "#include <sched.h>\nstatic volatile int parses;\nvoid *tree_sitter_g",
        )
        .replace(
            "{ return NULL; }",
            "{ parses++; sched_yield(); return (void *)&parses; }",
        )
        .replace("(void *s) { (void)s; }", "(void *s) { (void)s; parses--; }")
        .replace("= TOKEN", "= parses != 1");
    folder.write("src/scanner.c", counting);
    // Two languages, with one library and so one set of globals.
    let languages = [(); 2].map(|()| folder.load_with(folder.options(), "").unwrap());
    std::thread::scope(|scope| {
        for language in languages.iter().cycle().take(4) {
            scope.spawn(|| (0..200).for_each(|_| assert_eq!(parse(language, "%"), "(a (one))")));
        }
    });
}

#[test]
fn a_scanner_for_a_debugger_is_not_optimised_and_is_cached_apart() {
    let folder = with_scanner("src/scanner.c");
    let header = "#ifdef __OPTIMIZE__\n#define TOKEN 0\n#else\n#define TOKEN 1\n#endif";
    folder.write("common/token.h", header);
    for (debug_scanners, tree) in [(false, "(a (one))"), (true, "(a (two))")].repeat(2) {
        let options = Options {
            debug_scanners,
            ..folder.options()
        };
        assert_eq!(parse(&folder.load_with(options, "").unwrap(), "%"), tree);
    }
}

#[test]
fn the_files_that_were_read_are_known_from_the_cache_and_after_a_failure() {
    let folder = with_scanner("src/scanner.c");
    let files = |is_sound: bool| {
        let loader = folder.loader(folder.options(), "");
        let language = loader.language(loader.local_grammars().next().unwrap());
        assert_eq!(language.is_ok(), is_sound);
        let files = loader.files_read().into_iter();
        let files: Vec<_> = files.filter_map(|path| path.canonicalize().ok()).collect();
        for name in ["grammar.js", "src/scanner.c", "common/token.h"] {
            assert!(files.contains(&folder.path(name)), "{name} in {files:?}");
        }
    };
    files(true);
    files(true);
    folder.write("grammar.js", "not a grammar");
    folder.write("common/token.h", "not C");
    files(false);
}
