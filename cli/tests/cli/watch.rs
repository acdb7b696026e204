//! `test --watch`.

use std::fs;

use crate::project::{LIST_GRAMMAR, Project, assert_contains};
use crate::running::{Running, project_with_scanner};

fn case(name: &str, tree: &str) -> String {
    format!("===\n{name}\n===\n1\n---\n{tree}\n")
}

#[test]
fn every_kind_of_change_runs_the_tests_again() {
    let project = Project::with_grammar("require('../kinds.js'); syntax error");
    project.write("../kinds.js", "exports.number = 'number';");
    let watch = Running::start(&project, &["test", "--watch"]);
    assert_contains(&watch.until("Failed. Watching"), "grammar.js:1");

    // Each step ends in what no earlier run can have printed.
    let grammar = LIST_GRAMMAR.replace("$.number", "$[kind]");
    let grammar = grammar.replace("number:", "[kind]:");
    project.write(
        "new.tmp",
        format!("const kind = require('../kinds.js').number; {grammar}"),
    );
    fs::rename(project.path("new.tmp"), project.path("grammar.js")).unwrap();
    watch.until("there are no tests");
    watch.until("Passed. Watching");

    project.write("test/corpus/deep/a.txt", case("first", "(items (number))"));
    watch.until("✓ first");
    project.write("../kinds.js", "exports.number = 'digits';");
    watch.until("✗ first");
    watch.until("Failed. Watching");

    fs::remove_dir_all(project.path("test")).unwrap();
    project.write("test/corpus/deep/a.txt", case("second", "(items (digits))"));
    watch.until("✓ second");
    project.write("test/corpus/deep/a.txt", case("third", "(items (digits))"));
    watch.until("✓ third");
    project.write("queries/highlights.scm", "(number) @number");
    watch.until("Invalid node type");
}

#[test]
fn a_scanner_that_crashes_or_hangs_does_not_end_the_watch() {
    let project = project_with_scanner("raise(SIGKILL);");
    project.write("test/corpus/a.txt", case("scanned", "(a (one))"));
    let watch = Running::start(&project, &["test", "--watch"]);
    watch.until("The tests were ended by signal");
    project.write("src/step.h", r#"fputs("stuck\n", stderr); sleep(100);"#);
    watch.until("stuck");
    project.write("src/step.h", "");
    watch.until("✓ scanned");
}

#[test]
fn a_change_is_told_by_content() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.write("test/corpus/a.txt", case("first", "(items (number))"));
    let watch = Running::start(&project, &["test", "--watch"]);
    watch.until("Passed. Watching");
    project.write("new.tmp", case("other", "(items (number))"));
    let time = project
        .path("test/corpus/a.txt")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();
    let new = fs::File::options()
        .write(true)
        .open(project.path("new.tmp"));
    new.unwrap().set_modified(time).unwrap();
    fs::rename(project.path("new.tmp"), project.path("test/corpus/a.txt")).unwrap();
    watch.until("✓ other");
}

#[test]
fn there_must_be_a_grammar_to_watch() {
    let output = Project::new().run(&["test", "--watch"]);
    output.fails_with("the current directory has no grammar");
}
