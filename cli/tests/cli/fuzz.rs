//! `fuzz`

use crate::project::{Project, assert_contains, in_repository};

const SWITCH_GRAMMAR: &str = "module.exports = grammar({
  name: 'switch',
  externals: $ => [$.flip, $.off, $.on],
  rules: { lamps: $ => repeat(choice($.flip, $.off, $.on)) },
});";

/// A `!` turns the following `o`s on or off. The fault is that this state is not serialised.
const FORGETFUL_SCANNER: &str = r#"
#include <stdlib.h>
#include "tree_sitter/parser.h"
void *tree_sitter_switch_external_scanner_create(void) { return calloc(1, sizeof(bool)); }
void tree_sitter_switch_external_scanner_destroy(void *is_on) { free(is_on); }
unsigned tree_sitter_switch_external_scanner_serialize(void *is_on, char *saved) { return 0; }
void tree_sitter_switch_external_scanner_deserialize(void *is_on, const char *saved, unsigned size) {}
bool tree_sitter_switch_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  bool *is_on = payload;
  if (lexer->lookahead != '!' && lexer->lookahead != 'o') return false;
  if (lexer->lookahead == '!') *is_on = !*is_on;
  lexer->result_symbol = lexer->lookahead == '!' ? 0 : 1 + *is_on;
  lexer->advance(lexer, false);
  return true;
}
"#;

#[test]
fn our_grammars_survive_and_a_seed_repeats_a_run() {
    let project = Project::new();
    for name in ["json", "calculator", "wdl"] {
        let grammar = in_repository(&format!("grammars/{name}"));
        let [one, many] = ["--threads=1", "--threads=3"]
            .map(|threads| project.run(&["fuzz", "--seed=7", threads, "-p", &grammar]));
        assert_contains(one.exits(0), "failures: 0");
        assert_eq!(one.stdout, many.exits(0));
    }
    assert_contains(
        project
            .run(&["fuzz", "--seed=7", &in_repository("examples")])
            .exits(0),
        "Texts: 3;",
    );
}

#[test]
fn a_faulty_scanner_is_caught_with_a_command_that_repeats_it() {
    let project = Project::with_grammar(SWITCH_GRAMMAR).with_programs();
    project.write("src/scanner.c", FORGETFUL_SCANNER);
    project.write("lamps", format!("{0}!{0}", "o".repeat(4000)));
    let found = project.run(&["fuzz", "--seed=1", "lamps"]);
    assert_contains(found.exits(1), "✗ lamps: the trees differ");

    let command = found
        .stdout
        .lines()
        .find_map(|line| line.trim().strip_prefix("treewright "))
        .unwrap();
    assert!(command.len() < 4000, "it was not shrunk");
    let words = shell_words::split(command).unwrap();
    let repeated = project.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(
        repeated
            .exits(1)
            .lines()
            .take(3)
            .eq(found.stdout.lines().take(3))
    );
}

#[test]
fn a_replayed_edit_must_lie_in_the_text() {
    let project = Project::new();
    project.write("a.json", "[1]");
    assert_eq!(
        project
            .run(&["fuzz", "a.json", "--replay", "1 1 \\n", "parse", "1 0 2"])
            .exits(0),
        "Texts: 1; edits: 2; failures: 0\n"
    );
    project
        .run(&["fuzz", "a.json", "--replay", "4 0 x"])
        .fails_with("reaches outside the text");
}
