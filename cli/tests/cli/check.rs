//! `check`: a snapshot of each kind of finding, and proof that it is true and that its fix works.

use serde_json::{Value, json};
use treewright_generator::check::Kind;

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository};

struct Case {
    kind: &'static str,
    /// The members of the grammar's object, but for `name`.
    grammar: &'static str,
    /// What the fix replaces, and with what.
    fix: (&'static str, &'static str),
    /// A text whose tree the fix changes.
    witness: Option<&'static str>,
}

const CASES: &[Case] = &[
    Case {
        kind: "unused-rule",
        grammar: "rules: {\n  list: $ => repeat($.word),\n  word: _ => /[a-z]+/,\n  pair: $ => seq($.key, ':'),\n  key: _ => /[A-Z]+/,\n}",
        fix: ("repeat($.word)", "repeat(choice($.word, $.pair))"),
        witness: Some("A:"),
    },
    Case {
        kind: "duplicate-rule",
        grammar: "rules: {\n  list: $ => repeat($.item),\n  item: _ => /[a-z]+/,\n  'item'($) { return /[0-9]+/; },\n}",
        fix: (
            "/[a-z]+/,\n  'item'($) { return /[0-9]+/; }",
            "choice(/[a-z]+/, /[0-9]+/)",
        ),
        witness: Some("a"),
    },
    Case {
        kind: "endless-rule",
        grammar: "rules: {\n  file: $ => choice('x', $.list),\n  list: $ => seq('(', $.item),\n  item: $ => seq($.list, ')'),\n}",
        fix: ("seq($.list, ')')", "seq(optional($.list), ')')"),
        witness: Some("()"),
    },
    Case {
        kind: "needless-conflict",
        grammar: "conflicts: $ => [\n  [$.sum],\n  [$.file, $.sum],\n],\nrules: {\n  file: $ => $.sum,\n  sum: $ => choice('1', seq($.sum, '+', $.sum)),\n}",
        fix: ("[$.file, $.sum],", ""),
        witness: None,
    },
    Case {
        kind: "dropped-precedences",
        grammar: "externals: $ => [$.old],\nprecedences: $ => [[$.old, $.file]],\nrules: {\n  file: _ => repeat('x'),\n  old: _ => 'y',\n}",
        fix: ("$.old, $.file", "$.file"),
        witness: None,
    },
    Case {
        kind: "contradictory-precedences",
        grammar: "precedences: _ => [['a', 'b'], ['b', 'a']],\nrules: {\n  file: _ => repeat('x'),\n}",
        fix: (", ['b', 'a']", ""),
        witness: None,
    },
    Case {
        kind: "token-never-wins",
        grammar: "rules: {\n  file: $ => repeat(choice($.name, $.unit)),\n  name: _ => /[a-z]+/,\n  unit: _ => /[cm]m/,\n}",
        fix: ("/[cm]m/", "token(prec(1, /[cm]m/))"),
        witness: Some("cm"),
    },
    Case {
        kind: "shadowed-token",
        grammar: "rules: {\n  file: $ => choice($.name, 'nil', seq('!', 'nil')),\n  name: _ => token(prec(1, /[a-z]+/)),\n}",
        fix: ("$.name, 'nil'", "$.name, token(prec(1, 'nil'))"),
        witness: Some("nil"),
    },
    Case {
        kind: "empty-token",
        grammar: "rules: {\n  tally: $ => seq('[', $.strokes, ']'),\n  strokes: _ => /[|]*/,\n}",
        fix: (
            "$.strokes, ']'),\n  strokes: _ => /[|]*/",
            "optional($.strokes), ']'),\n  strokes: _ => /[|]+/",
        ),
        witness: Some("[]"),
    },
    Case {
        kind: "space-joins-token",
        grammar: "rules: {\n  menu: $ => repeat(choice($.dish, $.vegan_mark)),\n  dish: _ => /[a-z]+/,\n  vegan_mark: _ => ' *',\n}",
        fix: ("' *'", "'*'"),
        witness: Some("soup   rice"),
    },
    Case {
        kind: "immediate-lost-by-shared-extra",
        grammar: "extras: _ => [/ +/],\nrules: {\n  length: $ => seq($.amount, $.unit, optional(seq(/ +/, 'wide'))),\n  amount: _ => /[0-9]+/,\n  unit: _ => token.immediate('cm'),\n}",
        fix: ("seq(/ +/", "seq(token(prec(0, / +/))"),
        witness: Some("12 cm"),
    },
    Case {
        kind: "immediate-lost-by-word",
        grammar: "word: $ => $.label,\nrules: {\n  length: $ => seq($.label, $.amount, token.immediate('cm')),\n  amount: _ => /[0-9]+/,\n  label: _ => /[a-z]+/,\n}",
        fix: ("token.immediate('cm')", "token.immediate(prec(-1, 'cm'))"),
        witness: Some("width 12 cm"),
    },
    Case {
        kind: "keywords-without-word",
        grammar: "rules: {\n  file: $ => repeat(seq(choice('let', 'var'), $.name, '=', $.number)),\n  number: _ => /[0-9]+/,\n  name: _ => /[a-z]+/,\n}",
        fix: ("rules:", "word: $ => $.name,\nrules:"),
        witness: Some("leta = 1"),
    },
    Case {
        kind: "lazy-quantifier",
        grammar: "rules: {\n  file: $ => repeat($.string),\n  string: _ => token(choice(/\"[^\"]*?\"/, /\"\"\"(.|\\n)*?\"\"\"/)),\n}",
        fix: (r"(.|\n)*?", r#"([^"]|"[^"]|""[^"])*"#),
        witness: Some(r#""""a""" """b""""#),
    },
    Case {
        kind: "open-count",
        grammar: "rules: {\n  code: _ => /x[0-9]{2,}/,\n}",
        fix: ("[0-9]{2,}", "[0-9]{2}[0-9]*"),
        witness: Some("x123"),
    },
    Case {
        kind: "escaped-shorthand",
        grammar: "rules: {\n  command: _ => /\\\\section/,\n}",
        fix: (r"\\s", r"\x5Cs"),
        witness: Some(r"\section"),
    },
    Case {
        kind: "ignored-flag",
        grammar: "rules: {\n  line: _ => /a.b/s,\n}",
        fix: ("/s", "/"),
        witness: None,
    },
    Case {
        kind: "repeat-in-reserved",
        grammar: "reserved: { none: _ => [] },\nrules: {\n  list: $ => seq('(', reserved('none', repeat($.name)), ')'),\n  name: _ => /[a-z]+/,\n}",
        fix: (
            "reserved('none', repeat($.name))",
            "repeat(reserved('none', $.name))",
        ),
        witness: Some("(a)"),
    },
    Case {
        kind: "lost-dynamic-precedence",
        grammar: "conflicts: $ => [[$.a, $.b]],\nrules: {\n  file: $ => choice($.a, $._favourite),\n  _favourite: $ => prec.dynamic(5, $.b),\n  a: _ => seq('x', 'y'),\n  b: _ => seq('x', 'y'),\n}",
        fix: (
            "prec.dynamic(5, $.b),\n  a: _ => seq('x', 'y'),\n  b: _ => seq('x', 'y')",
            "$.b,\n  a: _ => seq('x', 'y'),\n  b: _ => prec.dynamic(5, seq('x', 'y'))",
        ),
        witness: Some("x y"),
    },
    Case {
        kind: "overridden-precedence",
        grammar: "rules: {\n  e: $ => choice(\n    '1',\n    prec.left(1, seq($.e, '+', $.e)),\n    prec.left(prec(2, seq($.e, '*', $.e))),\n  ),\n}",
        fix: (
            "prec.left(prec(2, seq($.e, '*', $.e)))",
            "prec.left(2, seq($.e, '*', $.e))",
        ),
        witness: Some("1+1*1"),
    },
    Case {
        kind: "idle-precedence",
        grammar: "rules: {\n  pair: _ => seq(prec(1, 'a'), 'b'),\n}",
        fix: ("seq(prec(1, 'a'), 'b')", "prec(1, seq('a', 'b'))"),
        witness: None,
    },
    Case {
        kind: "inlined-supertype",
        grammar: "inline: $ => [$.value],\nsupertypes: $ => [$.value],\nrules: {\n  list: $ => repeat($.value),\n  value: _ => choice('a', 'b'),\n}",
        fix: ("inline: $ => [$.value],", ""),
        witness: None,
    },
    Case {
        kind: "end-as-first-token",
        grammar: "rules: {\n  file: $ => choice($.keyword, $.both),\n  keyword: _ => seq('if', '!'),\n  both: $ => seq($.group, $.name, $.group),\n  group: _ => seq('(', ')'),\n  name: _ => /[a-z]+/,\n}",
        fix: (
            "choice($.keyword, $.both)",
            "choice('!', $.keyword, $.both)",
        ),
        witness: None,
    },
];

fn project_of(members: &str) -> Project {
    Project::with_grammar(&format!(
        "export default grammar({{\nname: 'g',\n{members},\n}});"
    ))
}

fn kinds(project: &Project) -> Vec<String> {
    let output = project.run(&["check", "--all", "--json"]);
    let report: Value = serde_json::from_str(output.exits(0)).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let kind = |finding: &Value| {
        assert_ne!(finding["rules"], json!([]));
        finding["kind"].as_str().unwrap().to_owned()
    };
    findings.map(kind).collect()
}

#[test]
fn each_finding_is_reported_and_goes_with_its_fix() {
    let in_grammar =
        |kind: &&Kind| !matches!(kind, Kind::ImpossiblePattern | Kind::FaultyPredicate);
    let names = Kind::ALL.iter().filter(in_grammar).map(|kind| kind.name());
    assert!(names.eq(CASES.iter().map(|case| case.kind)));
    for case in CASES {
        let (kind, project) = (case.kind, project_of(case.grammar));
        let output = project.run(&["check", "--all", "--top", "0"]);
        insta::assert_snapshot!(kind, output.exits(0));
        assert!(kinds(&project).iter().any(|found| found == kind), "{kind}");

        let fixed = project_of(&case.grammar.replace(case.fix.0, case.fix.1));
        assert!(kinds(&fixed).iter().all(|found| found != kind), "{kind}");
        if let Some(text) = case.witness {
            let tree = |project: &Project| project.pipe(text, &["parse", "--json-tree"]).stdout;
            assert_ne!(tree(&project), tree(&fixed), "{kind}");
        }
    }
}

#[test]
fn a_token_that_only_shares_the_lexer_state_is_blamed_for_blanks() {
    let grammar = "extras: _ => [/ /],\nrules: {\n  orders: $ => repeat(choice($.pour, $.say)),\n  \
        pour: $ => seq('pour', $.drink, ';'),\n  say: $ => seq('say', $.text, ';'),\n  \
        drink: _ => 'tea',\n  text: _ => token.immediate(/ +![0-9]+/),\n}";
    let tree = |project: &Project| project.pipe("pour   tea;", &["parse"]).stdout;
    let project = project_of(grammar);
    let output = project.run(&["check", "--top", "0"]);
    insta::assert_snapshot!("space-joins-token-shared-state", output.exits(0));
    assert_contains(&tree(&project), "(drink [0, 4]");

    let fixed = project_of(&grammar.replace("token.immediate(/ +![0-9]+/)", "/![0-9]+/"));
    assert_eq!(kinds(&fixed), [""; 0]);
    assert_contains(&tree(&fixed), "(drink [0, 7]");
}

#[test]
fn what_replaces_a_lazy_quantifier_ends_at_the_first_delimiter() {
    for (lazy, delimiter) in [
        (".*?", ";"),
        (r"[\s\S]*?", "*/"),
        ("[^]*?", "-->"),
        (".*?", "]]"),
    ] {
        let escaped = regex::escape(delimiter).replace('/', r"\/");
        let grammar = format!("extras: _ => [],\nrules: {{ note: _ => /#{lazy}{escaped}/ }}");
        let output = project_of(&grammar).run(&["check", "--json"]);
        let report: Value = serde_json::from_str(output.exits(0)).unwrap();
        let remedy = report["findings"][0]["remedy"].as_str().unwrap();
        let replacement = remedy.split('`').nth(1).unwrap();
        assert_eq!(
            kinds(&project_of(&grammar.replace(lazy, replacement))),
            [""; 0]
        );

        let pattern = regex::Regex::new(&format!("^{replacement}{escaped}$")).unwrap();
        let mut texts = vec![String::new()];
        for index in 0..1000 {
            let text = texts[index].clone() + delimiter;
            let ends_there = text.find(delimiter) == Some(texts[index].len());
            assert_eq!(pattern.is_match(&text), ends_there, "{text} by {pattern}");
            let letters = ["a", &delimiter[..1], &delimiter[delimiter.len() - 1..]];
            texts.extend(letters.map(|letter| texts[index].clone() + letter));
        }
    }
}

#[test]
fn the_delimiter_of_a_lazy_quantifier_may_be_written_in_pieces() {
    let remedy = |token: &str| {
        let grammar = format!("rules: {{ note: _ => {token} }}");
        let output = project_of(&grammar).run(&["check", "--json"]);
        let report: Value = serde_json::from_str(output.exits(0)).unwrap();
        report["findings"][0]["remedy"].as_str().unwrap().to_owned()
    };
    let whole = remedy(r"/#.*?\*\//");
    assert_eq!(remedy(r"/#(.*?\*)\//"), whole);
    assert_eq!(remedy("token(seq('#', /.*?/, '*/'))"), whole);
}

#[test]
fn what_only_looks_like_a_mistake_is_no_finding() {
    for members in [
        // The lazy quantifiers never have a choice.
        r#"rules: { s: _ => choice(/"(\\.|[^"\\])*?"/, token(seq('<', /[a-z]*?/, '>'))) }"#,
        r#"rules: { s: _ => token(seq('"', /[^"]*?/, '"', optional('i'))) }"#,
        // The longer match wins wherever a keyword is valid.
        "rules: { s: $ => repeat(choice(seq('let', $.name), $.name)), name: _ => /[a-z]+/ }",
        // No letter can follow the keyword.
        "rules: { s: $ => seq('let', '(', $.name), name: _ => /[a-z]+/ }",
        // A `word` would not help, since the other token keeps the keyword from being extracted.
        "rules: { s: $ => choice(seq('let', $.name), /[a-k]+-?/), name: _ => /[a-z]+/ }",
        // One key is in an object of the author's, and the other replaces a spread one.
        "rules: { s: $ => $.t, ...{ t: _ => 'a' }, t: _ => ({ a: 'b', a: 'c' }).a }",
    ] {
        assert_eq!(kinds(&project_of(members)), [""; 0], "{members}");
    }
}

#[test]
fn duplicates_are_found_among_options_in_other_files_and_in_json() {
    let project = project_of("extras: _ => [],\nextras: _ => [' '],\nrules: require('./rules.js')");
    let grammar = project
        .read("grammar.js")
        .replace("export default", "module.exports =");
    project.write("grammar.js", grammar);
    project.write(
        "rules.js",
        "module.exports = {\n  s: _ => 'a',\n  s: _ => 'b',\n};",
    );
    let output = project.run(&["check"]);
    assert_contains(output.exits(0), "grammar.js:3:1: duplicate-rule: `extras`");
    assert_contains(output.exits(0), "rules.js:2:3: duplicate-rule: `s`");

    let rule = r#""s": {"type": "STRING", "value": "a"}"#;
    let json = format!("{{\"name\": \"g\", \"rules\": {{\n{rule},\n{rule}\n}}}}");
    project.write("other.json", json);
    let output = project.run(&["check", "other.json"]);
    assert_contains(output.exits(0), "other.json:2:1: duplicate-rule: `s`");
}

#[test]
fn the_costliest_rules_are_listed() {
    let project = project_of(
        "rules: {\n  file: $ => repeat(choice($.form, $.pair)),\n  pair: _ => seq('(', ')'),\n  \
         form: _ => seq('[', optional('a'), optional('b'), optional('c'), ']'),\n}",
    );
    insta::assert_snapshot!("costs", project.run(&["check"]).exits(0));
}

#[test]
fn findings_fail_only_a_strict_check() {
    let project = project_of(CASES[0].grammar);
    project.run(&["check"]).exits(0);
    project.run(&["check", "--strict"]).exits(1);
    project
        .run(&["check", "--strict", "--allow", "empty-token,unused-rule"])
        .exits(0);
    project.run(&["check", "--allow", "unused"]).exits(2);
    assert!(!project.path("src").exists());
}

#[test]
fn findings_come_beside_conflicts_but_another_fault_is_an_error() {
    let project = project_of("rules: {\n  e: $ => choice(/1{2,}/, seq($.e, '+', $.e)),\n}");
    assert_contains(project.run(&["check"]).exits(1), "1 conflict, 1 finding\n");
    project.write("grammar.js", LIST_GRAMMAR.replace("/[0-9]+/", "/^/"));
    project.run(&["check"]).fails_with("grammar.js:8:");
    Project::new()
        .run(&["check"])
        .fails_with("neither grammar.js nor src/grammar.json");
}

#[test]
fn findings_in_an_extended_package_are_minor() {
    let project = Project::with_grammar(
        "module.exports = grammar(require('base'), {\nname: 'g',\n\
         conflicts: ($, old) => old.concat([\n[$.word],\n]),\nrules: { _item: $ => $.word },\n});",
    );
    let base = LIST_GRAMMAR.replace("rules:", "conflicts: $ => [[$.items]],\nrules:");
    project.write("node_modules/base/index.js", base);
    let output = project.run(&["check"]);
    assert_contains(output.exits(0), "grammar.js:4:1: needless-conflict");
    assert_contains(
        &output.stdout,
        "0 conflicts, 1 finding; --all shows 3 minor ones",
    );
}

#[test]
fn our_own_grammars_are_clean() {
    for name in ["json", "calculator", "wdl"] {
        let grammar = in_repository(&format!("grammars/{name}"));
        Project::new()
            .run(&["check", "--strict", &grammar])
            .exits(0);
    }
}

#[test]
fn a_pattern_that_can_never_match_is_a_finding() {
    let project = project_of(
        "rules: {\n  sheet: $ => repeat(choice($.row, $.number)),\n  row: $ => seq('<', $._rest),\n  \
         _rest: $ => choice('>', seq('x', $._rest)),\n  number: _ => /[0-9]+/,\n}",
    );
    let query = "(number) @number\n(row (number) @inner)\n";
    project.write("queries/highlights.scm", query);
    project.write("queries/folds.scm", "(number (row))\n");
    let output = project.run(&["check", "--strict", "--top", "0"]);
    insta::assert_snapshot!("impossible-pattern", output.exits(1));
    let output = project.pipe("1", &["query", "queries/highlights.scm"]);
    assert_contains(output.exits(0), "`1`");

    let allowed = ["check", "--strict", "--allow", "impossible-pattern"];
    project.run(&allowed).exits(0);
    project.write("queries/highlights.scm", query.replace("(row", "(sheet"));
    project.write("queries/folds.scm", "(row)\n");
    project.run(&["check", "--strict"]).exits(0);
}
