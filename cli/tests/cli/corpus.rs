//! `test`: running and updating a corpus.

use std::fs;

use crate::project::{FORMS, LIST_GRAMMAR, Project, assert_contains, in_repository};

fn corpus(text: impl AsRef<[u8]>) -> Project {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.write("test/corpus/a.txt", text);
    project
}

fn case(header: &str, input: &str, expected: &str) -> String {
    format!("===\n{header}\n===\n{input}\n---\n\n{expected}\n\n")
}

/// Each test's number, mark and name.
fn results(output: &str) -> Vec<&str> {
    output
        .lines()
        .filter(|line| line.contains(['✓', '✗', '⌀']))
        .map(str::trim)
        .collect()
}

#[test]
fn our_grammars_pass_their_tests() {
    for (name, count) in [("json", 23), ("calculator", 20), ("wdl", 95)] {
        let output = Project::new().run(&[
            "test",
            "-r",
            "-p",
            &in_repository(&format!("grammars/{name}")),
        ]);
        assert_contains(
            output.exits(0),
            &format!("Total parses: {count}; successful parses: {count};"),
        );
        assert_eq!(output.stderr, "");
    }
}

#[test]
fn a_failure_shows_its_place_and_difference() {
    let project = corpus(
        case("right", "a", "(items (word))") + &case("wrong", "a 1", "(items (word) (word))"),
    );
    let output = project.run(&["test"]);
    assert_eq!(results(output.exits(1)), ["1. ✓ right", "2. ✗ wrong"]);
    let difference =
        "wrong (test/corpus/a.txt:9):\n    (items\n      (word)\n-     (number))\n+     (word))\n";
    assert_contains(&output.stdout, difference);

    let summary: serde_json::Value =
        serde_json::from_str(project.run(&["test", "--json-summary"]).exits(1)).unwrap();
    assert_eq!(
        summary["parse_results"][0]["children"][1]["outcome"],
        "Failed"
    );
    assert_eq!(
        summary["parse_failures"][0]["actual"],
        "(items (word) (number))"
    );
}

#[test]
fn fields_are_compared_all_or_none() {
    let project = corpus(
        case("none", "(a)", "(items (list (word)))")
            + &case(
                "some",
                "(a) (b)",
                "(items (list head: (word)) (list (word)))",
            )
            + &case("all", "(a)", "(items (list head: (word)))"),
    );
    assert_eq!(
        results(project.run(&["test"]).exits(1)),
        ["1. ✓ none", "2. ✗ some", "3. ✓ all"]
    );
    assert_eq!(
        results(project.run(&["test", "--show-fields"]).exits(1))[0],
        "1. ✗ none"
    );
}

#[test]
fn attributes_decide_what_runs_and_what_passes() {
    let project = corpus(
        [
            case("skipped\n:skip\n:error", "a", ""),
            case("elsewhere\n:platform(none)", "a", ""),
            case("broken\n:error\n:fail-fast", "(", ""),
            case(
                "concrete\n:cst\n:language(list)",
                "a",
                "0:0 - 0:1   items\n0:0 - 0:1     word `a`",
            ),
            case("sound\n:error\n:fail-fast", "a", ""),
            case("not reached", "a", "(items (word))"),
        ]
        .concat(),
    );
    let expected = [
        "1. ⌀ skipped",
        "2. ⌀ elsewhere",
        "3. ✓ broken",
        "4. ✓ concrete",
        "5. ✗ sound",
    ];
    assert_eq!(results(project.run(&["test"]).exits(1)), expected);
    corpus(case("foreign\n:language(json)", "1", ""))
        .run(&["test"])
        .fails_with("a.txt:1: tree-sitter.json has no grammar named `json`");
}

#[test]
fn filters_do_not_shift_numbers() {
    let project = corpus(case("one", "", "(items)") + &case("two", "", "(items)"));
    project.write("test/corpus/more/b", case("three", "", "(items)"));
    project.write("test/corpus/.swap", "not a test");
    assert_eq!(
        results(project.run(&["test", "-i", "^t", "-e", "two"]).exits(0)),
        ["2. ✓ two", "3. ✓ three"]
    );
    assert_eq!(
        results(project.run(&["test", "-e", "two"]).exits(0)),
        ["1. ✓ one", "3. ✓ three"]
    );
    assert_eq!(
        results(project.run(&["test", "--file-name", "b"]).exits(0)),
        ["3. ✓ three"]
    );
}

#[test]
fn updating_keeps_the_tests_that_do_not_run() {
    let text = |tree| {
        case("runs", "a", tree)
            + &case("parked\n:skip", "a", "(x)")
            + &case("other system\n:platform(none)", "a", "(y)")
    };
    for (before, after) in [
        ("(items (word))", "(items (word))"),
        ("(stale)", "(items\n  (word))"),
    ] {
        let project = corpus(text(before));
        project.run(&["test", "--update"]).exits(0);
        assert_eq!(project.read("test/corpus/a.txt"), text(after));
    }
}

#[test]
fn updating_changes_only_the_trees_that_differ_in_any_encoding() {
    let text = |first: &str, last: &str| {
        format!(
            "Notes.\n====|\nstale\n:language(list)\n:language(list)\n===|\n(a)\n-----|\n; why\n{first}\n\n\n\
             ===|\nfiltered\n:cst\n===|\na\n---|\nstale\n===|\nright\n===|\n1\n---|\n(items   (number) )\n\
             ===|\nnew\n===|\n1\n---|{last}"
        )
    };
    let (before, after) = (
        text("(items head: (x))", ""),
        text(
            "(items\n  (list\n    head: (word)))",
            "\n\n(items\n  (number))\n",
        ),
    );
    // All but the last form, in which the new last line would lack its line feed.
    let forms = FORMS[..FORMS.len() - 1].iter().map(|form| form.1);
    for form in forms.chain([(|text| text.into()) as fn(&str) -> Vec<u8>]) {
        let project = corpus(form(&before));
        project.run(&["test", "-e", "filtered", "-u"]).exits(0);
        assert_eq!(
            fs::read(project.path("test/corpus/a.txt")).unwrap(),
            form(&after)
        );
        project.run(&["test", "-e", "filtered"]).exits(0);
    }
}

#[test]
fn a_tree_with_an_error_is_not_written() {
    let project = corpus(case("broken", "(a", "(items)") + &case("stale", "a", "(items)"));
    project.run(&["test", "-u"]).exits(1);
    assert_eq!(
        project.read("test/corpus/a.txt"),
        case("broken", "(a", "(items)") + &case("stale", "a", "(items\n  (word))")
    );
}

#[test]
fn a_corpus_without_a_readable_test_is_an_error_but_no_corpus_is_not() {
    corpus("==\nname\n==\na\n---\n(items)")
        .run(&["test"])
        .fails_with("test/corpus/a.txt holds no test");
    corpus(b"===\ncaf\xe9\n===\n---\n")
        .run(&["test"])
        .fails_with("test/corpus/a.txt: line 2 is not valid UTF-8");
    Project::with_grammar(LIST_GRAMMAR).run(&["test"]).exits(0);
}

#[test]
fn a_file_without_tests_does_not_stop_the_others() {
    let project = corpus("");
    project.write("test/corpus/b.txt", case("one", "a", "(items (word))"));
    let output = project.run(&["test"]);
    assert_eq!(results(output.exits(0)), ["1. ✓ one"]);
    assert_contains(&output.stderr, "Warning: test/corpus/a.txt holds no test");

    project.write("test/corpus/a.txt", b"\xe9");
    assert_eq!(results(project.run(&["test"]).exits(1)), ["1. ✓ one"]);
}

#[test]
fn updating_deletes_nothing_that_it_does_not_understand() {
    let first = "===\none\n===\na\n-----\n(stale)\n\n";
    for rest in [
        "===\ntwo\n\n===\nb\n---\n(items (word))\n",
        "=== \ntwo\n===\nb\n---\n(items (word))\n",
        "==\ntwo\n==\nb\n---\n(items (word))\n",
        "A note without a semicolon.\n",
        "(another (tree))\n",
    ] {
        let project = corpus(format!("{first}{rest}"));
        project
            .run(&["test", "-u"])
            .fails_with("a.txt:1: \"one\" is not updated");
        assert_eq!(project.read("test/corpus/a.txt"), format!("{first}{rest}"));
    }

    // Here the second divider wins, and the grammar takes the first test's tree as input.
    let text = "===\none\n===\na\n---\n(a)\n\n=== \ntwo\n===\nb\n---\n(b)\n";
    let project = corpus(text);
    project.write(
        "grammar.js",
        "module.exports = grammar({name: 'any', rules: {text: _ => repeat(/./)}})",
    );
    project.run(&["test", "-u"]).fails_with("is not updated");
    assert_eq!(project.read("test/corpus/a.txt"), text);
}

#[test]
fn an_updated_test_does_not_count_as_failed() {
    let stale = "===\nstale\n===\na\n---\n(stale)\n";
    let project = corpus(stale);
    let totals = "successful parses: 1; failed parses: 0;";
    assert_contains(project.run(&["test", "-u"]).exits(0), totals);

    let project = corpus(format!("{stale}===\nbroken\n===\n(\n---\n(stale)\n"));
    let output = project.run(&["test", "-u", "--json-summary"]);
    let summary: serde_json::Value = serde_json::from_str(output.exits(1)).unwrap();
    assert_eq!(summary["parse_stats"]["successful_parses"], 1);
    assert_eq!(summary["parse_stats"]["total_parses"], 2);
}
