//! Reports on conflicts. Fixes are read from the printed text and pasted, as a user would.

use std::fs;

use serde_json::Value;

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository, utf16};

fn fixture(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("cli/tests/cli/conflicts/{name}.js"))).unwrap()
}

fn report(project: &Project) -> String {
    let output = project.run(&["generate"]);
    assert_eq!(output.exits(1), "");
    output.stderr
}

fn conflicts(grammar: &str) -> Vec<Value> {
    let output = Project::with_grammar(grammar).run(&["check", "--json"]);
    let report: Value = serde_json::from_str(&output.stdout)
        .unwrap_or_else(|_| panic!("{}\n{grammar}", output.stderr));
    report["conflicts"].as_array().unwrap().clone()
}

/// The fixes that the report prints for each conflict.
pub fn fixes(report: &str) -> Vec<Vec<&str>> {
    let conflicts = report.split("\n\ngrammar.js:");
    let is_fix = |paragraph: &&str| paragraph.starts_with("  Fix ");
    conflicts
        .map(|text| text.split("\n\n").filter(is_fix).collect())
        .collect()
}

pub fn paste(grammar: &str, fix: &str) -> String {
    let mut lines: Vec<String> = grammar.lines().map(str::to_owned).collect();
    let mut rows = fix.lines().skip(1).map(str::trim_start);
    let heading = rows.next().unwrap();
    for row in rows {
        if heading == "grammar.js" {
            let (number, rest) = row.split_once(' ').unwrap();
            let line = &mut lines[number.parse::<usize>().unwrap() - 1];
            let text = rest.get(2..).unwrap_or_default();
            match &rest[..1] {
                "-" => assert_eq!(text, line),
                "+" => *line = text.to_owned(),
                _ => panic!("{row}"),
            }
            continue;
        }
        let text = row.strip_prefix("+ ").unwrap();
        if let Some((_, place)) = heading.split_once(", at grammar.js:") {
            let line = &mut lines[place.split(':').next().unwrap().parse::<usize>().unwrap() - 1];
            line.insert_str(line.find('[').unwrap() + 1, text);
        } else {
            assert_eq!(heading, "add beside `rules`");
            let position = lines.iter().position(|line| line.contains("rules: {"));
            lines.insert(position.unwrap(), text.to_owned());
        }
    }
    lines.join("\n")
}

/// Pastes the entry for `conflicts` until none is left.
fn declare_all(mut grammar: String) -> Project {
    for _ in 0..50 {
        let project = Project::with_grammar(&grammar);
        let output = project.run(&["generate"]);
        if output.code == 0 {
            return project;
        }
        let fixes = fixes(&output.stderr);
        grammar = paste(
            &grammar,
            fixes[0]
                .iter()
                .find(|fix| fix.contains("every reading"))
                .unwrap(),
        );
    }
    panic!("declaring does not end:\n{grammar}");
}

fn parses(project: &Project, text: &str) -> bool {
    project.pipe(text, &["parse", "--quiet"]).code == 0
}

fn text_of(reading: &Value) -> String {
    ["before", "after"]
        .map(|part| reading[part].as_str().unwrap())
        .concat()
}

/// Checks the snapshot, and then each claim that the report makes.
fn check_report(name: &str) {
    let grammar = fixture(name);
    let report = report(&Project::with_grammar(&grammar));
    insta::assert_snapshot!(name, report);

    let (before, forking) = (conflicts(&grammar), declare_all(grammar.clone()));
    assert_eq!(fixes(&report).len(), before.len());
    for (index, fixes) in fixes(&report).into_iter().enumerate() {
        for reading in before[index]["readings"].as_array().unwrap() {
            assert!(parses(&forking, &text_of(reading)), "{reading}");
        }
        assert!(!fixes.is_empty());
        for (fix, remedy) in fixes
            .iter()
            .zip(before[index]["remedies"].as_array().unwrap())
        {
            let fixed = paste(&grammar, fix);
            let summaries = |all: &[Value]| {
                Vec::from_iter(all.iter().map(|conflict| conflict["summary"].clone()))
            };
            let mut others = summaries(&before);
            others.remove(index);
            assert_eq!(summaries(&conflicts(&fixed)), others, "after\n{fix}");
            if let Some(text) = remedy["breaks"].as_str() {
                assert!(
                    parses(&forking, text) && !parses(&declare_all(fixed), text),
                    "{fix}"
                );
            }
        }
    }
}

macro_rules! reports {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check_report(stringify!($name));
        }
    )*};
}

reports!(operators dangling_else reduce_reduce inside_repeat after_repeat lookahead existing_precedence several one_rule in_extra nested_repeat);

#[test]
fn the_first_fix_for_operators_gives_the_usual_trees() {
    let grammar = fixture("operators");
    let report = report(&Project::with_grammar(&grammar));
    let project = Project::with_grammar(&paste(&grammar, fixes(&report)[0][0]));
    let output = project.pipe("a - b + -c() * d;", &["parse", "--no-ranges"]);
    let tree = Vec::from_iter(output.exits(0).split_whitespace()).join(" ");
    let left = "(sum left: (name) right: (name))";
    assert_eq!(
        tree,
        format!("(program (sum left: {left} right: (product (negation (call (name))) (name))))")
    );
}

#[test]
fn the_encoding_and_line_ends_of_the_file_change_nothing() {
    let grammar = fixture("several");
    let project = Project::with_grammar(&grammar);
    let plain = report(&project);
    let windows = format!("\u{feff}{}", grammar.replace('\n', "\r\n"));
    for bytes in [
        windows.clone().into_bytes(),
        utf16(&windows, u16::to_le_bytes),
    ] {
        project.write("grammar.js", bytes);
        assert_eq!(report(&project), plain);
    }
}

#[test]
fn every_command_gives_the_report() {
    let project = Project::with_grammar(&fixture("dangling_else"));
    let expected = report(&project);
    let expected = expected.split("\n\nError").next().unwrap();
    project
        .run(&["parse"])
        .fails_with("if a then if b then c ; • else d ;");
    assert_contains(project.run(&["check"]).exits(1), expected);
    let summary = project.run(&["generate", "--json-summary"]);
    let summary: Value = serde_json::from_str(&summary.stderr).unwrap();
    assert_eq!(
        (&summary["error"], &summary["conflicts"][0]["cause"]),
        (&expected.into(), &"optional-end".into())
    );
}

#[test]
fn the_entry_for_a_grammar_json_is_json() {
    let project = Project::with_grammar(&fixture("reduce_reduce"));
    project.run(&["generate", "--no-parser"]).exits(0);
    let output = project.run(&["generate", "src/grammar.json"]);
    output.fails_with("+ variable: $ => prec(1, $.name),");
    let (_, entry) = fixes(&output.stderr)[0][2].split_once("+ ").unwrap();
    let json = project.read("src/grammar.json");
    project.write(
        "src/grammar.json",
        json.replace(r#""conflicts": []"#, &format!(r#""conflicts": [{entry}]"#)),
    );
    project.run(&["generate", "src/grammar.json"]).exits(0);
}

#[test]
fn a_rule_that_is_just_itself_is_never_made_to_win() {
    let grammar = "export default grammar({ name: 'g', rules: { s: $ => choice('a', $.s) } });";
    let report = report(&Project::with_grammar(grammar));
    assert!(!report.contains("to always end `s`"), "{report}");
    assert!(parses(
        &Project::with_grammar(&paste(grammar, fixes(&report)[0][0])),
        "a"
    ));
}

#[test]
fn a_rule_in_another_file_is_quoted_from_there() {
    let project = Project::with_grammar(
        "module.exports = grammar({name: 'g', rules: {\ns: $ => $.sum,\n...require('./sum.js')}});",
    );
    project.write(
        "sum.js",
        "module.exports = {\n\n  sum: $ => choice('1', seq($.sum, '+', $.sum)),\n};",
    );
    let report = report(&project);
    assert_contains(&report, "sum.js:3:");
    assert_contains(
        &report,
        "3 +   sum: $ => choice('1', prec.left(seq($.sum, '+', $.sum))),",
    );
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    let project = Project::with_grammar(&LIST_GRAMMAR.replace("$.number", "$.nubmer"));
    project
        .run(&["generate"])
        .fails_with("named `nubmer`; did you mean `number`?");
    project.write(
        "grammar.js",
        LIST_GRAMMAR.replace("rules:", "inline: $ => [$.item], rules:"),
    );
    assert_contains(&project.run(&["generate"]).stderr, "did you mean `_item`?");
}

fn random_expression(random: &mut fastrand::Rng, depth: u32) -> String {
    let mut inner = || random_expression(&mut random.fork(), depth - 1);
    let [a, b, c] = if depth > 0 {
        [inner(), inner(), inner()]
    } else {
        Default::default()
    };
    match random.u32(..if depth > 0 { 12 } else { 3 }) {
        0 | 1 => format!("'{}'", random.choice(["x", "y", "z", "+", "("]).unwrap()),
        2 => format!("$.{}", random.choice(["a", "_b", "c"]).unwrap()),
        3 | 4 => format!("seq({a}, {b})"),
        5 => format!("seq({a}, {b}, {c})"),
        6 => format!("seq({a}, optional({b}))"),
        7 => format!("choice({a},\n{b})"),
        8 => format!("repeat1({a})"),
        9 => format!("field('f', {a})"),
        10 => format!("prec({}, {a})", random.i32(-1..=1)),
        _ => format!("prec.left({a})"),
    }
}

/// Its tokens are `x`, `y`, `z`, `+` and `(`.
pub fn random_grammar(random: &mut fastrand::Rng) -> String {
    let inline = if random.bool() {
        "inline: $ => [$._b],"
    } else {
        ""
    };
    let mut rule = |name| {
        let [a, b] = [1, 2].map(|depth| random_expression(random, depth));
        format!("{name}: $ => choice('x', seq({a}, {b})),\n")
    };
    let rules = ["a", "_b", "c"].map(&mut rule).concat();
    format!(
        "export default grammar({{ name: 'g', {inline}\nrules: {{\ns: $ => seq($.a, optional($.c)),\n{rules}}}}});"
    )
}

#[test]
fn pasting_any_fixes_ends_the_conflicts_of_random_grammars() {
    let mut pasted = 0;
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut grammar = random_grammar(random);
        for round in 0.. {
            assert!(round < 40, "seed {seed} does not end:\n{grammar}");
            let output = Project::with_grammar(&grammar).run(&["generate", "--json-summary"]);
            let summary: Value = serde_json::from_str(&output.stderr)
                .unwrap_or_else(|_| panic!("{}\n{grammar}", output.stderr));
            let found = summary["conflicts"].as_array().unwrap();
            if found.is_empty() {
                assert!(
                    round == 0 || output.code == 0,
                    "seed {seed}: {summary}\n{grammar}"
                );
                break;
            }
            let index = random.usize(..found.len());
            let fix = *random
                .choice(&fixes(summary["error"].as_str().unwrap())[index])
                .unwrap();
            grammar = paste(&grammar, fix);
            pasted += 1;
        }
    }
    assert!(pasted > 20, "only {pasted} fixes were tried");
}
