//! Inputs that are very large, deep or slow.

use std::fs::File;

use crate::project::{LIST_GRAMMAR, Project, assert_contains};
use crate::running::project_with_scanner;

#[test]
fn a_source_of_4_gib_is_refused_and_the_others_are_read() {
    let project = Project::new();
    let huge = File::create(project.path("huge.calc")).unwrap();
    // If this were read, no machine would have the memory.
    huge.set_len(1 << 40).unwrap();
    project.write("small.calc", "small = 1");
    project.write("q.scm", "(identifier) @name");
    for command in [
        &["parse", "-c"][..],
        &["query", "q.scm"],
        &["highlight"],
        &["tags"],
    ] {
        let output = project.run(&[command, &["huge.calc", "small.calc"]].concat());
        output.fails_with("cannot parse huge.calc: the limit is 4 GiB");
        assert_contains(&output.stdout, "small");
    }
}

#[test]
fn a_timeout_stops_a_parse_whose_scanner_is_slow() {
    // In full, this would take minutes.
    let project = project_with_scanner(
        "int usleep(unsigned); usleep(100); if (lexer->eof(lexer)) return false;",
    );
    project.write(
        "grammar.js",
        "module.exports = grammar({name: 'g', externals: $ => [$.one], rules: {a: $ => repeat($.one)}})",
    );
    File::create(project.path("a.txt"))
        .unwrap()
        .set_len(1 << 20)
        .unwrap();
    (project.run(&["parse", "--timeout", "1000", "a.txt"])).fails_with("(timed out)");
}

#[test]
fn a_deep_expected_tree_is_compared_shown_and_written_in_proportion() {
    let (project, depth) = (Project::with_grammar(LIST_GRAMMAR), 10_000);
    let input = "(a".repeat(depth) + &")".repeat(depth);
    let tree = "(list (word) ".repeat(depth) + &")".repeat(depth);
    let text = format!("===\ndeep\n===\n{input}\n---\n(items {tree} (number))\n");
    project.write("test/corpus/a.txt", text);
    let output = project.run(&["test"]);
    assert_contains(output.exits(1), "+     (number))");
    assert!(output.stdout.len() < 600 * depth);
    project.run(&["test", "--update"]).exits(0);
    assert!(project.read("test/corpus/a.txt").len() < 600 * depth);
    project.run(&["test"]).exits(0);
}

#[test]
fn columns_are_counted_from_one_error_to_the_next() {
    let project = Project::new();
    let line = format!("\"{}\" 1, [], [], [], [],", "é".repeat(1000));
    project.write("a.json", format!("\u{feff}[{line}{line}\n{line} 2]"));
    let output = project.run(&["parse", "-q", "a.json"]);
    let places = output
        .stderr
        .lines()
        .filter_map(|it| it.split("a.json:").nth(1));
    assert_eq!(Vec::from_iter(places), ["1:1005", "1:2026", "2:1004"]);
}

#[test]
fn graphs_of_the_parsers_steps_are_refused() {
    for arguments in [
        ["parse", "-D"],
        ["parse", "--open-log"],
        ["test", "--debug-graph"],
    ] {
        Project::new()
            .run(&arguments)
            .fails_with("`parse --dot` draws the tree");
    }
}
