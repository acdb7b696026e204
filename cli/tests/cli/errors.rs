//! `parse` on broken text: diagnostics and `--repair`.

use serde_json::{Value, json};

use crate::project::{Project, assert_contains, utf16};

fn errors_of(text: impl AsRef<[u8]>) -> String {
    let project = Project::new();
    project.write("a.json", text);
    let output = project.run(&["parse", "a.json"]);
    assert!(!output.exits(1).contains("expected"));
    output.stderr
}

#[test]
fn an_error_is_shown_with_its_line_and_repairs() {
    let expected = "\
error: expected `,` or `]`, found `2`
 --> a.json:2:11
  |
2 |   \"é\": [1 2]
  |           ^ in this array
help: insert `,`
2 |   \"é\": [1, 2]
  |          +
  = or: delete `2`

";
    let text = "{\n  \"é\": [1 2]\n}\n";
    assert_eq!(errors_of(text), expected);
    assert_eq!(errors_of(text.replace('\n', "\r\n")), expected);
    let text = &format!("\u{feff}{text}");
    assert_eq!(errors_of(text), expected);
    assert_eq!(errors_of(utf16(text, u16::to_le_bytes)), expected);
    assert_eq!(errors_of(utf16(text, u16::to_be_bytes)), expected);
}

#[test]
fn the_help_shows_a_lost_bracket_on_its_own_line() {
    let errors = errors_of("{\n  \"a\": {\n    \"b\": 1\n  ,\n  \"c\": 2\n}\n");
    assert_contains(&errors, "found end of input\n --> a.json:6:2\n");
    assert_contains(&errors, "help: insert `}`\n3 |     \"b\": 1}\n");
}

#[test]
fn control_characters_are_shown_and_not_sent() {
    let errors = errors_of("[1, \x1b[31m\x07\u{9b}\u{202e} 2]\r");
    assert_contains(&errors, "found `\\u{1b}`");
    assert_contains(&errors, "␛[31m");
    assert!(!errors.contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn a_long_line_is_cut() {
    let errors = errors_of(format!("[{0} 1 1, {0} 1]", "1, ".repeat(50_000)));
    assert_contains(&errors, "a.json:1:150005");
    assert!(errors.len() < 1000, "{errors}");
}

#[test]
fn only_so_many_errors_are_shown() {
    let project = Project::new();
    let text = format!("[\n{}0]", "[1, 2, 3 4, 5, 6],\n".repeat(3000));
    project.write("a.json", &text);
    let count = |arguments: &[&str]| {
        let output = project.run(&[&["parse", "-q"], arguments].concat());
        output.exits(1);
        let notes = output.stderr.matches("note: ").count();
        (output.stderr.matches("error: ").count(), notes)
    };
    assert_eq!(count(&["a.json"]), (20, 1));
    assert_eq!(count(&["a.json", "--max-errors", "50"]), (50, 1));
    assert_eq!(count(&["a.json", "--max-errors", "0"]), (0, 0));

    for number in 10..50 {
        project.write(&format!("many/{number}.json"), "[1 2, 3, 4, 5 6]");
    }
    assert_eq!(count(&["many", "--max-errors", "2"]), (80, 0));
    let errors = project
        .run(&["parse", "-q", "many", "--threads", "4"])
        .stderr;
    let places: Vec<_> = errors.lines().filter(|it| it.contains("-->")).collect();
    let first_ten = (10..20).map(|number| format!(" --> many/{number}.json:1:4"));
    assert_eq!(places, first_ten.collect::<Vec<_>>());
}

#[test]
fn the_json_summary_has_the_diagnostics() {
    let project = Project::new();
    project.write("a.json", "[1,]");
    project.write("b.json", "[1]");
    let output = project.run(&["parse", "--json-summary", "a.json", "b.json"]);
    let summary: Value = serde_json::from_str(output.exits(1)).unwrap();
    assert_eq!(summary["parse_summaries"][1].get("diagnostics"), None);

    let error = &summary["parse_summaries"][0]["diagnostics"][0];
    assert_eq!(error["start"], json!({"row": 0, "column": 3}));
    assert_eq!(error["found"], json!({"kind": "]", "named": false}));
    assert_eq!(error["construct"]["kind"], "array");
    let expected = error["expected"].as_array().unwrap();
    assert!(expected.contains(&json!({"kind": "number", "named": true})));
    let edit = json!({
        "action": "delete",
        "token": {"kind": ",", "named": false},
        "start": {"row": 0, "column": 2},
        "end": {"row": 0, "column": 3},
        "start_byte": 2,
        "end_byte": 3,
        "text": "",
    });
    let repair = json!({"message": "delete `,`", "edits": [edit]});
    assert_eq!(error["repairs"][0], repair);
}

#[test]
fn repair_changes_the_tree_and_not_the_diagnostics() {
    let project = Project::new();
    project.write("a.json", "[[1, 2");
    let plain = project.run(&["parse", "--no-ranges", "a.json"]);
    let repaired = project.run(&["parse", "--no-ranges", "--repair", "a.json"]);
    assert!(plain.exits(1).contains("(ERROR"));
    let tree = "(document\n  (array\n    (array\n      (number)\n      (number))))\n";
    assert!(repaired.exits(1).starts_with(tree));
    assert_contains(&repaired.stderr, "help: insert `]` `]`");
    assert_eq!(plain.stderr, repaired.stderr);
}

#[test]
fn stat_groups_the_failures_by_cause() {
    let project = Project::new();
    project.write("all/0.json", "{\"a\": 1,}");
    for number in 10..25 {
        project.write(&format!("all/{number}.json"), format!("[\"é\" {number}]"));
    }
    project.write("all/sound.json", "[]");
    let output = project.run(&["parse", "-q", "--stat", "all"]);
    assert_contains(output.exits(1), "failed parses: 16;");
    let expected = "\
Failures by their first error, each with an example:
  15  unexpected number in `array`  all/10.json:1:6
   1  unexpected `}` in `object`    all/0.json:1:9
";
    assert!(output.stderr.ends_with(expected), "{}", output.stderr);
    for quiet in [
        &["all"][..],
        &["-s", "all/sound.json"],
        &["-s", "--max-errors=0", "all"],
    ] {
        let output = project.run(&[&["parse", "-q"], quiet].concat());
        assert!(!output.stderr.contains("Failures"));
    }
}

#[test]
fn a_profile_names_the_rules_of_forks_and_errors() {
    let project = Project::with_grammar(
        "module.exports = grammar({ name: 'g', conflicts: $ => [[$.value, $.parameter]], rules: {
           file: $ => repeat(seq($.value, ';')),
           value: $ => choice($.name, $.group, $.arrow),
           group: $ => seq('(', $.value, ')'),
           arrow: $ => seq('(', $.parameter, ')', '=>', $.value),
           parameter: $ => $.name,
           name: _ => /[a-z]+/,
         }});",
    );
    project.write("a", "(a) => b; (c); d;");
    project.write("b", "(a);\n((a) ? );");
    // Each row without its time.
    let rows = |arguments: &[&str]| {
        let output = project.run(&[&["parse", "-q", "--profile"], arguments].concat());
        let rows = output
            .stdout
            .lines()
            .skip_while(|it| !it.contains("count"))
            .skip(1);
        let mut rows = Vec::from_iter(rows.map(|row| row[6..].trim().to_owned()));
        rows.sort();
        rows
    };
    // A repair goes back, and so meets the two forks of `b` again.
    for (mode, forks) in [("--threads=2", 4), ("--repair", 6)] {
        let rows = rows(&["a", "b", mode]);
        assert_eq!(rows.len(), 2, "{rows:?}");
        assert_eq!(rows[0], "1  recovery in `group`: b [1, 5]");
        assert!(
            rows[1].starts_with(&format!("{forks}  fork: end `parameter` or `value`: ")),
            "{rows:?}"
        );
    }
    project.write("c", "a; b;");
    let output = project.run(&["parse", "-q", "--profile", "c"]);
    assert!(
        output
            .exits(0)
            .ends_with("forks took 0.0% and recovery 0.0%\n")
    );
}

#[test]
fn a_construct_that_only_the_repair_makes_is_not_named() {
    let project = Project::with_grammar(
        "module.exports = grammar({ name: 'g', rules: {
           file: $ => repeat($.statement),
           statement: $ => seq('do', $._value, ';'),
           _value: $ => choice($.name, $.sum, $.group, $.tuple),
           sum: $ => prec.left(seq($._value, '+', $._value)),
           group: $ => seq('(', $._value, ')'),
           tuple: $ => seq('(', $._value, repeat1(seq(',', $._value)), ')'),
           name: _ => /[a-c]/,
         }});",
    );
    for (text, repair, construct) in [
        ("do a b;", "insert `+`", "statement"),
        ("do (a b);", "insert `,`", "statement"),
        ("do (a, (b c));", "insert `,`", "tuple 3"),
        ("do (a, b c);", "insert `,`", "tuple 3"),
        ("do (a +);", "delete `+`", "group 3"),
        ("do (a;", "insert `)`", "group 3"),
    ] {
        let output = project.pipe(text, &["parse", "--json-summary"]);
        let summary: Value = serde_json::from_str(output.exits(1)).unwrap();
        let error = &summary["parse_summaries"][0]["diagnostics"][0];
        let (kind, start) = construct.split_once(' ').unwrap_or((construct, "0"));
        assert_eq!(error["repairs"][0]["message"], repair, "{text}");
        assert_eq!(error["construct"]["kind"], kind, "{text}");
        assert_eq!(
            error["construct"]["start_byte"].to_string(),
            start,
            "{text}"
        );
    }
}
