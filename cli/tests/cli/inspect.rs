//! `inspect` and `generate --report-states-for-rule`. `.ci/graphviz` runs the graphs through Graphviz.

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository};

const FORKING: &str = r#"export default grammar({
  name: 'forking',
  word: $ => $.name,
  conflicts: $ => [[$.sum]],
  externals: $ => [$.heredoc],
  rules: {
    term: $ => choice($.name, $.sum, $.heredoc, seq('not', '"', $.name)),
    sum: $ => prec.dynamic(1, seq($.term, '+', $.term)),
    name: _ => /[a-z\p{Greek}]+/,
  },
});"#;

fn state_numbers(output: &str) -> Vec<&str> {
    output
        .lines()
        .filter(|line| line.starts_with("state "))
        .collect()
}

#[test]
fn each_view_is_as_in_its_snapshot() {
    let project = Project::with_grammar(FORKING);
    project.run(&["generate", "--target", "json"]).exits(0);
    for (name, arguments) in [
        ("summary", ""),
        ("start_state", "--state 1"),
        ("rule", "--rule sum"),
        ("rule_from_tables", "--rule sum --tables src/tables.json"),
        ("lexer", "--lexer"),
        ("parser_graph", "--dot"),
        ("rule_graph", "--dot --rule sum"),
        ("state_graph", "--dot --state 1"),
        ("lexer_graph", "--dot --lexer"),
        ("rule_lexer_graph", "--dot --lexer --rule sum"),
        ("keyword_graph", "--dot --rule not"),
    ] {
        let arguments = Vec::from_iter(["inspect"].into_iter().chain(arguments.split_whitespace()));
        insta::assert_snapshot!(name, project.run(&arguments).exits(0));
    }
}

#[test]
fn tables_alone_give_a_rule_the_same_states_as_its_items_do() {
    let (project, grammar) = (Project::new(), in_repository("grammars/wdl"));
    project
        .run(&["generate", &grammar, "--target", "json", "-o", "."])
        .exits(0);
    // Rules without a copy for draft-2: tables know a copy only by its alias.
    for rule in ["document", "meta_array", "import", "map_type"] {
        let from_items = project.run(&["inspect", "-p", &grammar, "--rule", rule]);
        let from_tables = project.run(&["inspect", "--tables", "tables.json", "--rule", rule]);
        assert_eq!(
            state_numbers(from_items.exits(0)),
            state_numbers(from_tables.exits(0)),
            "{rule}"
        );
    }
}

#[test]
fn a_grammar_with_conflicts_can_be_inspected() {
    let project = Project::with_grammar(&FORKING.replace("[$.sum]", ""));
    let output = project.run(&["inspect", "--all"]);
    assert_contains(output.exits(0), "fork: reduce 3 to sum");
    assert_contains(&output.stderr, "has conflicts");
}

#[test]
fn what_does_not_exist_is_an_error() {
    let project = Project::with_grammar(FORKING);
    project.write("tables.json", "{\n\"format\": 1}");
    for (arguments, message) in [
        (["--state", "70000"], "there is no parse state 70000"),
        (["--rule", "summ"], "did you mean `sum`?"),
        (["--rule", "heredoc"], "only the scanner's"),
        (["--tables", "tables.json"], "tables.json: line 2, column"),
        (["--tables", "absent.json"], "cannot read absent.json"),
    ] {
        project
            .run(&[&["inspect"], &arguments[..]].concat())
            .fails_with(message);
    }
}

#[test]
fn generate_reports_states_on_standard_error() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let report = |rule| {
        let output = project.run(&["generate", "--report-states-for-rule", rule]);
        assert_eq!(output.exits(0), "");
        output.stderr
    };
    let counts = report("-");
    assert!(project.path("src/parser.c").is_file());
    insta::assert_snapshot!("counts", counts);
    for (rule, arguments) in [
        ("list", &["inspect", "--rule", "list"][..]),
        ("*", &["inspect", "--all"]),
    ] {
        assert_eq!(
            report(rule),
            format!("{counts}\n{}", project.run(arguments).exits(0))
        );
    }
    assert_contains(&report("lsit"), "did you mean `list`?");
}
