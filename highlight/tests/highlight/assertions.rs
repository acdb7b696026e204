use treewright_highlight::assertions::Assertion;

use crate::{javascript, parse};

/// Each assertion as its name and the text that it points at.
fn read(source: &str) -> Vec<String> {
    let describe = |found: Result<Assertion, _>| match found {
        Ok(it) => format!(
            "{}{} {}",
            if it.is_negated { "!" } else { "" },
            it.name,
            &source[it.target]
        ),
        Err(_) => "no target".to_owned(),
    };
    Assertion::find_all(&parse(&javascript(), source), source)
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn arrows_point_past_other_assertions_and_short_lines() {
    let source =
        "// ^ first-row\nlet answer = 42\n// <- a.b\n;\n//  ^^^^^^ ! c, and more\n// no arrow\n";
    assert_eq!(read(source), ["a.b l", "!c answer"]);
    assert_eq!(read(&source.replace('\n', "\r\n")), read(source));
}

#[test]
fn columns_count_graphemes() {
    assert_eq!(read("'e\u{301}😀' + x\n// é   ^ name\n"), ["name x"]);
}

#[test]
fn an_arrow_needs_a_line_above() {
    assert_eq!(read("x\n//   ^ name\n"), ["no target"]);
}

#[test]
fn a_negated_assertion_wants_another_name() {
    let assertion = |is_negated| Assertion {
        target: 0..1,
        name: "a".into(),
        is_negated,
    };
    let found: [&[&str]; 4] = [&[], &["a"], &["a.b"], &["a", "b"]];
    assert_eq!(
        found.map(|names| assertion(false).holds_for(names)),
        [false, true, false, true]
    );
    assert_eq!(
        found.map(|names| assertion(true).holds_for(names)),
        [false, false, true, true]
    );
}
