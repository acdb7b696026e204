//! `repl`, through pipes. `test/workbench/repl` checks it through a terminal.

use crate::project::{LIST_GRAMMAR, Project, assert_contains};
use crate::running::{Running, project_with_scanner};

#[track_caller]
fn answers(input: &str, arguments: &[&str]) -> String {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let output = project.pipe(input, &[&["repl", "--no-ranges"], arguments].concat());
    output.exits(0).to_owned()
}

#[test]
fn an_entry_goes_on_while_it_is_unfinished() {
    assert_eq!(
        answers("1\r\n\n(a\n  2)\nb", &[]),
        "(items\n  (number))\n(items\n  (list\n    head: (word)\n    (number)))\n(items\n  (word))\n"
    );
    assert_eq!(
        answers(":multiline\n1\n2\n\n3\n", &[]),
        "multiline: on\n(items\n  (number)\n  (number))\n(items\n  (number))\n"
    );
}

#[test]
fn an_entry_with_an_error_gets_a_diagnostic() {
    // Ended by its error, by an empty line, and by the end of the input.
    let output = answers("(1\n(a\n\n(b", &[]);
    assert_eq!(output.matches("\nerror").count(), 3, "{output}");
    assert_eq!(output.matches("insert `)`").count(), 2, "{output}");
}

#[test]
fn commands_change_what_is_parsed_and_shown() {
    let input = "(a)\n:start lst\n:start _item\n1\n:cst\n:cst\n:query (numbr)\n:query (number) @n\na\n:quit\n2\n";
    let output = answers(input, &["--start=list"]);
    for part in [
        "(list\n  head: (word))\nError: cannot start at `lst`",
        "(fragment\n  (number))\ncst: on\nfragment\n  number `1`\ncst: off\n",
        "did you mean `number`?",
        "@n [0, 0] - [0, 1] `1`\n",
    ] {
        assert_contains(&output, part);
    }
    assert!(output.ends_with("(word))\nThe query captures nothing.\n"));
}

#[test]
fn only_a_known_name_is_a_command() {
    let project = Project::with_grammar(
        "module.exports = grammar({name: 'g', extras: _ => [' '], rules: {line: _ => seq(/:\\w+/, '\\n')}})",
    );
    let output = project.pipe(":name\n :quit\n", &["repl", "--no-ranges"]);
    assert_eq!(output.exits(0), "(line)\n(line)\n");
}

#[test]
fn each_entry_meets_the_grammar_as_it_is_then() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let mut repl = Running::start(&project, &["repl"]);
    repl.type_line("1");
    repl.until("(number ");

    project.write("grammar.js", LIST_GRAMMAR.replace("$.number", "$.digits"));
    repl.type_line("1");
    let output = repl.until("(number ");
    assert_contains(&output, "grammar.js:5");
    assert_contains(&output, "the last grammar that worked");

    project.write("grammar.js", LIST_GRAMMAR.replace("number", "numerals"));
    repl.type_line("1");
    assert_contains(&repl.until("(numerals "), "reloaded");
}

#[test]
fn a_compiled_parser_is_loaded_again_when_it_changes() {
    let project = Project::with_grammar(LIST_GRAMMAR).with_programs();
    project.run(&["build", "-o", "list.so"]).exits(0);
    let mut repl = Running::start(&project, &["repl", "-l", "list.so"]);
    repl.type_line("1");
    repl.until("(number ");

    project.write("grammar.js", LIST_GRAMMAR.replace("number", "numerals"));
    project.run(&["build", "-o", "list.so"]).exits(0);
    repl.type_line("1");
    repl.until("(numerals ");
}

#[test]
#[ignore = "waits out the time limit; .ci/full runs it"]
fn a_scanner_that_never_returns_can_be_mended() {
    let project = project_with_scanner("pause();");
    let mut repl = Running::start(&project, &["repl"]);
    repl.type_line("1");
    repl.until("if the scanner loops");
    project.write("src/step.h", "");
    repl.type_line("1");
    repl.until("(one ");
}

#[test]
fn a_very_deep_tree_is_cut_short() {
    let output = answers(&("(a".repeat(50_000) + &")".repeat(50_000)), &[]);
    assert!(output.len() < 2 << 20);
    assert!(output.ends_with("`treewright parse` prints all of it.\n"));
}

#[test]
fn piped_entries_need_a_grammar_that_builds() {
    Project::new().run(&["repl"]).fails_with("no grammar");
    let broken = Project::with_grammar("nothing yet");
    broken.run(&["repl"]).fails_with("grammar.js:1");
}
