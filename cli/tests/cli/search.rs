//! `query` as a search tool, and the editors' predicates in each command.

use serde_json::{Value, json};

use crate::project::{FORMS, LIST_GRAMMAR, Project, assert_contains, utf16};

fn project() -> Project {
    let project = Project::new();
    project.write("a.calc", "x = f(1)\ny = 2\n");
    project.write("b.json", "{\"k\": [42,\n true]}\n");
    project.write("c.json", "null\n");
    project
}

fn lines(project: &Project, pattern: &str) -> String {
    let output = project.run(&[
        "query", "--lines", "-e", pattern, "a.calc", "b.json", "c.json",
    ]);
    assert_eq!(output.stderr, "");
    output.exits(0).to_owned()
}

fn json_lines(output: &str) -> Vec<Value> {
    Vec::from_iter(
        output
            .lines()
            .map(|line| serde_json::from_str(line).unwrap()),
    )
}

#[test]
fn each_file_is_searched_in_its_own_language_and_what_one_lacks_is_no_fault() {
    let project = project();
    let numbers = "a.calc:1:7: 1\na.calc:2:5: 2\nb.json:1:8: 42\n";
    assert_eq!(lines(&project, "(number) @n"), numbers);
    assert_eq!(lines(&project, "(true) @t"), "b.json:2:2: true\n");
    let either = "a.calc:1:5: f(1)\nb.json:1:7: [42,\n";
    assert_eq!(lines(&project, "[(call) (array)] @it"), either);
    assert_eq!(lines(&project, "(call) @a (pair value: (_) @b)"), either);
    assert_eq!(lines(&project, "(call (true)? @t) @a (array) @b"), either);
    assert_eq!(lines(&project, "(array (number) @n)"), "b.json:1:8: 42\n");
}

#[test]
fn what_every_language_lacks_is_refused_before_any_output() {
    for (pattern, message) in [
        ("(pairr)", "did you mean `pair`?"),
        ("[(number) (cal)]", "did you mean `call`?"),
        ("(pair kee: (_))", "did you mean `key`?"),
        ("(call) (pair kee: (_))", "did you mean `key`?"),
        ("(call) (object (number))", "in between lies (pair …)"),
        ("(call (true))", "Invalid node type"),
        (
            "(object (number))",
            "in between lies (pair …); #has-ancestor?",
        ),
        (
            "(assignment value: (arguments))",
            "in between lies (call …)",
        ),
    ] {
        let output = project().run(&["query", "-e", pattern, "."]);
        output.fails_with(message);
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_pattern_that_shows_no_node_shows_its_outermost() {
    let project = project();
    assert_eq!(lines(&project, "(null) ; why not"), "c.json:1:1: null\n");
    let pattern = "(assignment name: (_) @_name (#eq? @_name y))";
    assert_eq!(lines(&project, pattern), "a.calc:2:1: y = 2\n");
}

#[test]
fn json_has_a_line_for_each_match() {
    let project = project();
    let arguments = [
        "query",
        "--json",
        "-e",
        "(true)",
        "-e",
        "(pair key: (_) @k value: (_) @v)",
        ".",
    ];
    let found = json_lines(project.run(&arguments).exits(0));
    let file = std::path::Path::new(".").join("b.json");
    assert_eq!(found.len(), 2);
    assert_eq!(found[0]["captures"][1]["text"], "[42,\n true]");
    assert_eq!(found[0]["captures"][0]["text"], "\"k\"");
    let capture = json!({"name": "match", "kind": "true", "start": {"row": 1, "column": 1},
        "end": {"row": 1, "column": 5}, "start_byte": 12, "end_byte": 16, "text": "true"});
    assert_eq!(
        found[1],
        json!({"file": file, "pattern": 0, "captures": [capture]})
    );

    let tags = json_lines(project.run(&["tags", "--json", "a.calc"]).exits(0));
    let tag = json!({"file": "a.calc", "name": "f", "kind": "call", "definition": false, "docs": null,
        "start": {"row": 0, "column": 4}, "end": {"row": 0, "column": 5}, "line": "x = f(1)"});
    assert_eq!((tags.len(), &tags[1]), (3, &tag));
}

#[test]
fn lines_are_the_same_however_a_file_is_saved() {
    let (project, text) = (Project::new(), "[\"é\", [1,\n2]]\n");
    for (form, save) in FORMS {
        project.write("a.json", save(text));
        let output = project.run(&["query", "--lines", "-e", "(array (array) @a)", "a.json"]);
        assert_eq!(output.exits(0), "a.json:1:8: [1,\n", "{form}");
    }
}

#[test]
fn a_byte_range_counts_the_files_own_bytes_in_every_format() {
    let project = Project::new();
    project.write("a.json", utf16("\u{feff}[1, 2, 3]", u16::to_le_bytes));
    project.write("list", "a.json");
    let output = project.run(&[
        "query",
        "--lines",
        "--byte-range",
        "10:12",
        "-e",
        "(number)",
        "--paths",
        "list",
        "a.json",
    ]);
    assert_eq!(output.exits(0), "a.json:1:5: 2\n".repeat(2));
}

#[test]
fn it_says_how_many_files_had_syntax_errors() {
    let project = project();
    project.write("d.json", "[1,");
    let output = project.run(&["query", "--lines", "-e", "(true)", "."]);
    assert_eq!(output.exits(0).lines().count(), 1);
    assert_contains(&output.stderr, "1 of 3 files had syntax errors");
}

#[test]
fn a_named_file_that_cannot_be_handled_fails_the_command_and_the_others_are_done() {
    let project = project();
    project.write("d.txt", "");
    for command in [
        &["query", "-e", "(number)"][..],
        &["highlight"],
        &["tags"],
        &["parse"],
    ] {
        let alone = project.run(&[command, &["a.calc"]].concat());
        for file in ["d.txt", "absent.calc"] {
            let output = project.run(&[command, &[file, "a.calc"]].concat());
            output.fails_with(file);
            assert_contains(&output.stdout, alone.exits(0).lines().last().unwrap());
        }
        project.run(&[command, &["."]].concat()).exits(0);
    }
    project
        .run(&["tags", "b.json"])
        .fails_with("no queries/tags.scm");
}

#[test]
fn a_predicate_is_evaluated_or_refused() {
    let project = project();
    assert_eq!(
        lines(&project, "((number) @n (#has-ancestor? @n call pair))"),
        "a.calc:1:7: 1\nb.json:1:8: 42\n"
    );
    let run = |pattern| project.run(&["query", "--lines", "-e", pattern, "."]);
    run("((number) @n (#eqq? @n 1))").fails_with("did you mean #eq?");
    run("((number) @n (#eq! @n 1))").fails_with("did you mean #eq?");
    run("((number) @n (#same-line? @n @n))").fails_with("not a known predicate");
    run("((number) @n (#has-parent? @n))").fails_with("takes a capture and then strings");
    run("((number) @n (#lua-match? @n \"%b()\"))").fails_with("not supported");
    run("(number) @n (#eq? @n 1)").fails_with("put parentheses around the two");
    run("((number) @n (#has-parent? @n aray))").fails_with("\"aray\", which is no kind");
    assert_contains(
        &run("((number) @n (#is-not? local))").stderr,
        "taken to be true",
    );
    assert_eq!(
        lines(&project, "((null) @n (#mine! @n))"),
        "c.json:1:1: null\n"
    );
}

#[test]
fn highlight_evaluates_the_editors_predicates_and_check_finds_a_misspelt_one() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let query = "((word) @function (#has-parent? @function list))\n((number) @number (#lua-match? @number \"^%d$\"))\n";
    project.write("queries/highlights.scm", query);
    let html = project.pipe(
        "a (b 1 23)",
        &["highlight", "--html", "--layout", "fragment"],
    );
    assert_contains(
        html.exits(0),
        "a (<span class='function'>b</span> <span class='number'>1</span> 23)",
    );
    project.run(&["check", "--strict"]).exits(0);

    project.write(
        "queries/highlights.scm",
        query.replace("lua-match", "lua-mach"),
    );
    let output = project.pipe("1", &["highlight"]);
    assert_eq!(output.exits(0), "1");
    assert_contains(&output.stderr, "did you mean #lua-match?");
    let output = project.run(&["check", "--strict"]);
    assert_contains(output.exits(1), "highlights.scm:2:21");
    assert_contains(&output.stdout, "write #lua-match?");
}
