//! `test --coverage`

use serde_json::{Value, json};

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository};

/// What is said of a grammar with these members, whose tests have these inputs.
fn coverage(members: &str, inputs: &[&str]) -> Vec<String> {
    let project = Project::with_grammar(&format!(
        "module.exports = grammar({{ name: 'g',\n{members} }});"
    ));
    let tests = inputs.iter().map(|it| format!("===\nt\n===\n{it}\n---\n"));
    project.write("test/corpus/a.txt", String::from_iter(tests));
    let output = project.run(&["test", "--coverage"]).stdout;
    let lines = output
        .lines()
        .skip_while(|it| !it.starts_with("Total parses"))
        .skip(1);
    let lines = lines.filter(|it| !it.is_empty() && *it != "No test reaches:");
    lines
        .map(|it| it.strip_prefix("  grammar.js:").unwrap_or(it).to_owned())
        .collect()
}

#[test]
fn rules_and_alternatives_are_listed_with_their_places() {
    let members = "rules: {
  file: $ => repeat(choice($.call, $.block)),
  call: $ => seq($.name, '(', optional($.name), ')', optional(';')),
  block: $ => seq('{', choice('a', 'b'), '}'),
  name: _ => /[a-z]+/,
  spare: _ => '?',
}";
    assert_eq!(
        coverage(members, &["f();"]),
        [
            "3:36: `file` with $.block",
            "4:40: `call` with $.name",
            "4:54: `call` without ';'",
            "5:3: the rule `block`",
            "7:3: the rule `spare`, which the grammar does not use",
            "Coverage of g: 3 of 5 rules; 3 of 8 alternatives",
        ]
    );
    let all = coverage(members, &["f();", "f(x) {a} {b}"]);
    assert_eq!(
        all[1..],
        ["Coverage of g: 4 of 5 rules; 8 of 8 alternatives"]
    );
}

#[test]
fn what_a_tree_hides_is_told_apart() {
    let members = "inline: $ => [$.sign], rules: {
  file: $ => repeat(choice($._one, $._two, $._digits, seq($.sign, alias($.name, $.other)))),
  _one: $ => seq('1', $._wrapper),
  _two: $ => seq('2', choice(/x/, /y/)),
  _wrapper: $ => choice($.name, $._inner),
  _inner: $ => $.upper,
  _digits: _ => prec.right(repeat1(choice('8', '9'))),
  sign: _ => choice('+', '-'),
  name: _ => /[a-c]+/,
  upper: _ => /[A-Z]/,
}";
    let gaps = coverage(members, &["1 A 2 y - a 9"]);
    let gaps = gaps.iter().map(|it| it.split_once(": ").unwrap().1);
    assert_eq!(
        Vec::from_iter(gaps),
        [
            "`_two` with /x/",
            "`_wrapper` with $.name",
            "`_digits` with '8'",
            "`sign` with '+'",
            "9 of 9 rules; 8 of 12 alternatives",
        ]
    );
}

#[test]
fn equal_repetitions_and_lost_forks_do_not_count_for_each_other() {
    let members = "conflicts: $ => [[$.left, $.right]], rules: {
  file: $ => choice($.round, $.square, seq($.left, '=', '<'), seq($.right, '=', '>'), $._all),
  round: _ => seq('(', repeat(choice('a', 'b')), ')'),
  square: _ => seq('[', repeat(choice('a', 'b')), ']'),
  left: _ => 'x',
  right: _ => 'x',
  _all: _ => repeat1(choice('p', 'q', 'r')),
}";
    // The last `round` has an error, so it counts for nothing.
    let gaps = coverage(members, &["(a a a)", "[b]", "x = >", "p q p", "(b"]);
    let gaps = gaps.iter().map(|it| it.split_once(": ").unwrap().1);
    assert_eq!(
        Vec::from_iter(gaps),
        [
            "`file` with seq($.left, '=', '<')",
            "`round` with 'b'",
            "`square` with 'a'",
            "the rule `left`",
            "`_all` with 'r'",
            "5 of 6 rules; 8 of 12 alternatives",
        ]
    );
}

#[test]
fn the_json_summary_has_the_tests_that_the_filter_leaves() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let tests = "===\nflat\n===\na 1\n---\n(items (word) (number))\n\
                 ===\nnested\n===\n(a b)\n---\n(items (list (word) (word)))\n";
    project.write("test/corpus/a.txt", tests);
    let all = project.run(&["test", "--coverage"]);
    assert_contains(all.exits(0), "5 of 5 rules; 5 of 5 alternatives");

    let output = project.run(&["test", "--coverage", "--json-summary", "-i", "flat"]);
    let summary: Value = serde_json::from_str(output.exits(0)).unwrap();
    let report = &summary["coverage"][0];
    assert_eq!(report["rules"], json!({"reached": 4, "total": 5}));
    let gap = &report["gaps"][0];
    assert_eq!(
        [&gap["rule"], &gap["kind"], &gap["expression"]],
        ["_item", "alternative", "$.list"]
    );
}

#[test]
fn every_node_of_our_grammars_matches_its_rule() {
    // A debug build asserts that.
    for name in ["json", "calculator", "wdl"] {
        let grammar = in_repository(&format!("grammars/{name}"));
        let output = Project::new().run(&["test", "--coverage", "-p", &grammar]);
        assert_contains(output.exits(0), &format!("Coverage of {name}: "));
    }
}

#[test]
fn what_a_function_copies_counts_once() {
    let members = "rules: {
  file: _ => (item => seq(item, repeat(seq(',', item))))(choice('a', 'b', 'c')),
}";
    let expected = [
        "3:14: `file` with 'c'",
        "Coverage of g: 1 of 1 rules; 3 of 4 alternatives",
    ];
    assert_eq!(coverage(members, &["a, b"]), expected);
}

#[test]
fn the_sound_parts_of_a_broken_input_count() {
    let members = "rules: {
  file: $ => repeat($.item),
  item: _ => seq(choice('a', 'b', 'c'), ';'),
}";
    let gaps = coverage(members, &["a; b; ? a;"]);
    let in_item = gaps.iter().filter(|it| it.contains("`item`"));
    assert_eq!(Vec::from_iter(in_item), ["4:35: `item` with 'c'"]);
}
