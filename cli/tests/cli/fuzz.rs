//! `fuzz`

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository};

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

fn switch(scanner: &str) -> Project {
    let project = Project::with_grammar(SWITCH_GRAMMAR).with_programs();
    project.write("src/scanner.c", scanner);
    project.write("test/corpus/a.txt", "===\nlamps\n===\noo!oo\n---\n");
    project
}

/// Checks that a run finds unsaved state, and that the command which it prints finds the same.
#[track_caller]
fn check_is_caught(project: &Project, arguments: &[&str]) {
    let found = project.run(arguments);
    assert_contains(found.exits(1), "`serialize` does not save");
    let mut lines = found.stdout.lines();
    let command = lines
        .find_map(|line| line.trim().strip_prefix("treewright "))
        .unwrap();
    assert!(command.len() < 40, "it was not shrunk: {command}");
    let words = shell_words::split(command).unwrap();
    let repeated = project.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
    let details = |output: &str| Vec::from_iter(output.lines().skip(1).take(2).map(str::to_owned));
    assert_eq!(details(repeated.exits(1)), details(&found.stdout));
}

#[test]
fn unsaved_state_is_caught_in_a_short_text_with_a_command_that_repeats_it() {
    let project = switch(FORGETFUL_SCANNER);
    check_is_caught(&project, &["fuzz", "--seed=1"]);
    check_is_caught(&project, &["fuzz", "--seed=1", "--sentences"]);
    let output = project.run(&["fuzz", "--text", "!o", "--replay"]);
    assert_contains(
        output.exits(1),
        "whole parse it finds:     \"on\" at bytes 1..2",
    );
    assert_contains(
        &output.stdout,
        "saved state it finds: \"off\" at bytes 1..2",
    );
}

#[test]
fn state_in_a_global_variable_is_caught_too() {
    // Nothing resets it, so a new scanner has the right value as long as the tokens come in order.
    let global = "static bool lamp; bool *is_on = &lamp; if (lexer->eof(lexer)) lamp = false;";
    let scanner = FORGETFUL_SCANNER.replace("bool *is_on = payload;", global);
    let output = switch(&scanner).run(&["fuzz", "--text", "o!o", "--replay"]);
    assert_contains(output.exits(1), "`serialize` does not save");
}

#[test]
fn a_scanner_that_saves_its_state_passes() {
    let scanner = FORGETFUL_SCANNER
        .replace("{ return 0; }", "{ *saved = *(bool *)is_on; return 1; }")
        .replace("size) {}", "size) { *(bool *)is_on = size && *saved; }");
    let project = switch(&scanner);
    project.run(&["fuzz", "--seed=1"]).exits(0);
    project.run(&["fuzz", "--seed=1", "--sentences"]).exits(0);
}

#[test]
fn a_reparse_that_differs_is_caught() {
    let project = switch(FORGETFUL_SCANNER);
    project.write("lamps", format!("{0}!{0}", "o".repeat(4000)));
    let found = project.run(&["fuzz", "lamps", "--replay", "8000 0 o"]);
    assert_contains(found.exits(1), "✗ lamps: the trees differ");
}

#[test]
fn sentences_need_no_corpus_and_reach_every_production() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["fuzz"]).fails_with("--sentences");
    let [first, second] = [(); 2].map(|()| project.run(&["fuzz", "--sentences", "--seed=3"]));
    assert_contains(first.exits(0), "failures: 0");
    assert_contains(&first.stderr, "for 11 of 11 productions");
    assert_eq!(first.stdout, second.exits(0));
    let built_in = [
        "fuzz",
        "--sentences",
        "--iterations=1",
        "--scope=source.json",
    ];
    assert_contains(Project::new().run(&built_in).exits(0), "failures: 0");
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
