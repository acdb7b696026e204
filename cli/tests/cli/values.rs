//! `generate --target json`, `--typed` and `--actions`, and `parse --tables`.

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository};

#[test]
fn stored_tables_parse_as_their_grammar_does() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate", "--target", "json"]).exits(0);
    let elsewhere = Project::new();
    elsewhere.write("t.json", project.read("src/tables.json"));
    let expected = project.pipe("(a 1 (b))", &["parse"]);
    let actual = elsewhere.pipe("(a 1 (b))", &["parse", "--tables", "t.json"]);
    assert_eq!(actual.exits(0), expected.exits(0));
    (elsewhere.pipe("(a", &["parse", "--tables", "t.json"])).exits(1);
}

#[test]
fn malformed_tables_get_their_place_and_cause() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate", "--target", "json"]).exits(0);
    let tables = project.read("src/tables.json");
    for (damaged, message) in [
        (String::new(), "t.json: line 1, column 1: EOF"),
        (project.read("src/grammar.json"), "not Treewright's tables"),
        (
            tables.replace("\"public\":1}", "\"public\":99}"),
            "t.json: line 15, column 5: symbol 1: its public symbol is out of range",
        ),
    ] {
        project.write("t.json", damaged);
        (project.pipe("a", &["parse", "--tables", "t.json"])).fails_with(message);
    }
}

#[test]
fn stored_tables_need_their_own_scanner() {
    let (project, grammar) = (
        Project::new().with_programs(),
        in_repository("test/rust-output/features"),
    );
    (project.run(&["generate", &grammar, "--target", "json", "-o", "."])).exits(0);
    let parse = || project.pipe("a %", &["parse", "--tables", "tables.json"]);
    parse().fails_with("its scanner scanner.c does not exist");
    project.write(
        "scanner.c",
        std::fs::read(grammar + "/src/scanner.c").unwrap(),
    );
    assert_contains(parse().exits(0), "(percent");
    project.write("grammar.json", r#"{"externals": [1, 2]}"#);
    parse().fails_with("it has 1 external tokens, but the grammar of");
}

#[test]
fn a_header_is_written_on_request_and_then_kept_current() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate"]).exits(0);
    assert!(!project.path("src/nodes.h").exists());
    project.run(&["generate", "--typed"]).exits(0);
    assert_contains(&project.read("src/nodes.h"), "_FIELD_HEAD = 1");
    assert!(!project.read("src/nodes.h").contains("on_list"));

    project.run(&["generate", "--actions"]).exits(0);
    project.write("grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    project.run(&["generate"]).exits(0);
    assert_contains(&project.read("src/nodes.h"), "on_digits");

    project.write("src/nodes.h", "/* mine */");
    project.run(&["generate"]).exits(0);
    assert_eq!(project.read("src/nodes.h"), "/* mine */");
}

#[test]
fn a_lazy_child_must_exist() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let generate = |lazy| project.run(&["generate", "--target=rust", "--actions", "--lazy", lazy]);
    generate("list.tail").fails_with("`list.tail` cannot be lazy");
    generate("list.head").exits(0);
    assert_contains(&project.read("src/parser.rs"), "head: nodes::Word<");
}
