//! `parse --start`.

use crate::project::{LIST_GRAMMAR, Project};

#[track_caller]
fn tree(project: &Project, rule: &str, text: &str) -> String {
    let output = project.pipe(text, &["parse", "--no-ranges", "--start", rule]);
    let words: Vec<&str> = output.exits(0).split_whitespace().collect();
    words.join(" ")
}

#[test]
fn any_rule_can_be_the_start() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    for _cached in [false, true] {
        assert_eq!(
            tree(&project, "list", "(a 1)"),
            "(list head: (word) (number))"
        );
        assert_eq!(tree(&project, "_item", "a"), "(fragment (word))");
        assert_eq!(tree(&project, "number", "1"), "(fragment (number))");
        assert_eq!(tree(&project, "items", "a 1"), "(items (word) (number))");
    }
    project.pipe("a 1", &["parse"]).exits(0);
    project.pipe("a 1", &["parse", "--start=_item"]).exits(1);
    project.pipe("", &["parse", "--start=list"]).exits(1);
}

#[test]
fn a_fragment_has_the_nodes_that_it_has_in_a_file() {
    let project = Project::with_grammar(
        "module.exports = grammar({
           name: 'g',
           extras: $ => [' ', $.comment],
           precedences: $ => [[$.product, $.sum, $.fragment]],
           conflicts: $ => [[$.a, $.b, $.c]],
           rules: {
             all: $ => repeat(choice($.fragment, seq($.either, '!'), seq($.c, '!'))),
             fragment: $ => seq('this', $._value, '\\n'),
             _value: $ => choice($.this, $.sum, $.product),
             sum: $ => prec.left(seq($._value, '+', $._value)),
             product: $ => prec.left(seq($._value, '*', $._value)),
             this: _ => 'this',
             either: $ => choice($.a, $.b),
             a: _ => seq('x', 'y'),
             b: _ => prec.dynamic(1, seq('x', 'y')),
             c: _ => seq('x', 'y'),
             comment: _ => seq('#', token.immediate(/[ab]/)),
           },
         });",
    );
    assert_eq!(
        tree(&project, "sum", "#a this + this * this #b\r\n"),
        "(sum (comment) (this) (product (this) (this)) (comment))"
    );
    assert_eq!(tree(&project, "_value", "this\n"), "(fragment_ (this))");
    assert_eq!(
        tree(&project, "fragment", "this this\n"),
        "(fragment (this))"
    );
    assert_eq!(tree(&project, "comment", "#a"), "(comment)");
    assert_eq!(tree(&project, "either", "x y"), "(either (b))");
}

#[test]
fn a_built_in_grammar_has_fragments_too() {
    let arguments = [
        "parse",
        "--scope=source.json",
        "--start=pair",
        "--no-ranges",
    ];
    assert_eq!(
        Project::new().pipe("\"\": 1", &arguments).exits(0),
        "\n(pair\n  key: (string)\n  value: (number))\n"
    );
}

#[test]
fn a_start_that_cannot_be_is_explained() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let start = |rule| project.run(&["parse", "--start", rule]);
    start("item").fails_with("cannot start at `item`: the grammar has no such rule; did you mean");
    let compiled = project.run(&["parse", "--start=list", "-l", "list.so"]);
    compiled.fails_with("a compiled parser can start only at its first rule");
    project.write("grammar.js", LIST_GRAMMAR.replace("$.number", "$.digits"));
    start("word").fails_with("grammar.js:5");
}
