//! `query`, `highlight`, `tags`, and the stages of `test` that run queries.

use crate::project::{Project, assert_contains, in_repository, utf16};

const WORDS_GRAMMAR: &str = "module.exports = grammar({
  name: 'words',
  extras: $ => [/\\s/, $.comment],
  rules: {
    items: $ => repeat(choice($.word, $.number, $.quote)),
    quote: $ => seq('`', $.quoted, '`'),
    quoted: _ => /[^`#]+/,
    word: _ => /[a-z]+/,
    number: _ => /[0-9]+/,
    comment: _ => /#.*/,
  },
});";

fn with_files(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project
}

#[test]
fn query_prints_matches_or_captures() {
    let project = with_files(&[("q.scm", "(array (number) @n) @all"), ("a.json", "[1,\n2]")]);
    let query = |flags: &[&str]| {
        project
            .run(&[&["query", "q.scm", "a.json"], flags].concat())
            .exits(0)
            .to_owned()
    };
    assert_eq!(
        query(&[]),
        "a.json
  pattern: 0
    capture: all, start: (0, 0), end: (1, 2)
    capture: 0 - n, start: (0, 1), end: (0, 2), text: `1`
  pattern: 0
    capture: all, start: (0, 0), end: (1, 2)
    capture: 0 - n, start: (1, 0), end: (1, 1), text: `2`
"
    );
    assert_eq!(query(&["-q"]), "a.json\n");

    project.write("q.scm", "(number) @n");
    let second = "a.json\n    pattern:  0, capture: 0 - n, start: (1, 0), end: (1, 1), text: `2`\n";
    for range in [
        "--row-range=1:2",
        "--byte-range=3:6",
        "--containing-row-range=1:2",
        "--containing-byte-range=3:6",
    ] {
        assert_eq!(query(&["-c", range]), second);
    }
    project
        .run(&["query", "q.scm", "a.json", "--byte-range=5:2"])
        .exits(2);
}

#[test]
fn query_reads_utf16_and_standard_input() {
    let project = with_files(&[("q.scm", "\u{feff}((number) @n (#eq? @n \"2\"))\r\n")]);
    project.write("a.json", utf16("\u{feff}[1,2]", u16::to_le_bytes));
    assert_contains(
        project.run(&["query", "q.scm", "a.json"]).exits(0),
        "end: (0, 10), text: `2`",
    );
    let piped = project.pipe("[2]", &["query", "q.scm", "--scope", "source.json"]);
    assert!(piped.exits(0).starts_with("\n  pattern: 0\n"));
}

#[test]
fn a_faulty_query_is_shown_with_a_caret_and_the_nearest_name() {
    let project = with_files(&[("a.json", "1")]);
    let error = |query: &str| {
        project.write("q.scm", query);
        let output = project.run(&["query", "q.scm", "a.json"]);
        assert_eq!(output.exits(1), "");
        output.stderr
    };
    assert_eq!(
        error("(pair\n\tvaleu: (_))"),
        "Error: Query error at 2:2. Invalid field name \"valeu\"
 --> q.scm:2:2
2 |     valeu: (_))
  |     ^^^^^ did you mean `value`?
"
    );
    assert_contains(&error("(nubmer)"), " ^^^^^^ did you mean `number`?");
    assert_contains(&error("\"number\""), "did you mean `(number)`?");
    assert_contains(&error("(_absent)"), "a hidden rule makes no node");
    assert_contains(&error("((null) @n (#eq @n))"), "ends in `?` or `!`");
    assert_contains(
        &error("(pair\n"),
        "ends too early\n --> q.scm:1:6\n1 | (pair\n",
    );
    assert_contains(&error("(number (pair))"), "Impossible pattern");
    assert_contains(&error("(true)\n ((null) @n (#eq? @n))"), " --> q.scm:2:2");
}

#[test]
fn a_fault_is_traced_to_its_own_file() {
    let project = with_files(&[
        ("a.json", "1"),
        ("locals.scm", "(object) @local.scope\n; no line feed"),
        ("one.scm", "(true) @a\n"),
        ("two.scm", "(true) @a\n(flase) @a"),
    ]);
    let output = project.run(&[
        "highlight",
        "a.json",
        "--query-paths",
        "one.scm",
        "two.scm",
        "locals.scm",
    ]);
    output.fails_with("at 2:2. Invalid node type \"flase\"\n --> two.scm:2:2\n2 | (flase) @a\n");
}

#[test]
fn an_exceeded_match_limit_fails() {
    let query = format!("(array {} (null))", "(number) @number ".repeat(6));
    let project = with_files(&[("q.scm", &query), ("a.json", &format!("{:?}", [0; 300]))]);
    project
        .run(&["query", "-q", "q.scm", "a.json"])
        .fails_with("match limit was exceeded in a.json");
    project
        .run(&["highlight", "a.json", "--query-paths", "q.scm"])
        .fails_with("match limit");
}

#[test]
fn highlight_has_colour_only_if_asked() {
    let project = with_files(&[("a.json", "[1]\n")]);
    assert_eq!(project.run(&["highlight", "a.json"]).exits(0), "[1]\n");
    assert_eq!(
        project
            .run(&["highlight", "--color=always", "a.json"])
            .exits(0),
        "[\x1b[33m1\x1b[0m]\n"
    );

    project.write("config.json", r#"{"theme": {"number": 9}}"#);
    let themed = [
        "highlight",
        "--color=always",
        "--config-path=config.json",
        "a.json",
    ];
    assert_eq!(project.run(&themed).exits(0), "[\x1b[38;5;9m1\x1b[0m]\n");
    project.write("config.json", r#"{"theme": {"number": "mauve"}}"#);
    project
        .run(&themed)
        .fails_with("config.json: the style of `number` cannot be \"mauve\"");
}

#[test]
fn highlights_json_as_html() {
    let project = with_files(&[("a<.json", r#"{"k": ["<\n", true, null]}"#)]);
    let html = |flags: &[&str]| {
        project
            .run(&[&["highlight", "-H", "a<.json"], flags].concat())
            .exits(0)
            .to_owned()
    };
    let short = html(&["--layout=fragment"])
        .replace("<span class=", "«")
        .replace("</span>", "»");
    assert_eq!(
        short.replace("'punctuation'>", ""),
        "<div class=\"highlight\">\n<pre><code>«{»«'property'>&quot;k&quot;»«:» «[»\
         «'string'>&quot;&lt;«'string escape'>\\n»&quot;»«,» «'boolean'>true»«,» «'constant'>null»«]»«}»\
         </code></pre>\n</div>\n"
    );
    assert_contains(&html(&[]), "<title>a&lt;.json</title>");
    assert_contains(&html(&[]), ".highlight .string.escape{ color: #");
    assert!(!html(&["--style=minimal"]).contains(".string"));
    assert_contains(
        &html(&["--style=inline", "--layout=line-numbers"]),
        ">1</td><td class=line><span style=",
    );
}

#[test]
fn control_characters_are_never_printed_raw() {
    let project = with_files(&[
        ("a.wdl", "# \x1b[2J\ntask a {} # \x1b[2J\n"),
        ("q.scm", "(comment) @c"),
        ("bad.scm", "\x1b"),
    ]);
    for command in [
        &["tags"][..],
        &["highlight"],
        &["highlight", "-H"],
        &["query", "q.scm"],
        &["query", "bad.scm"],
    ] {
        let output = project.run(&[command, &["a.wdl"]].concat());
        let text = output.stdout + &output.stderr;
        assert!(text.contains('␛') && !text.contains('\x1b'), "{text:?}");
    }
}

#[test]
fn tags_are_listed_by_file() {
    let project = with_files(&[
        ("a.wdl", "# Two\n# \"lines\"\n  task count {}\n"),
        ("b.calc", "f(1)"),
        ("c.odd", ""),
    ]);
    let count =
        "count     \t | task    \tdef (2, 7) - (2, 12) `task count {}`\t\"Two\\n\\\"lines\\\"\"\n";
    assert_eq!(project.run(&["tags", "a.wdl"]).exits(0), count);

    let output = project.run(&["tags", "a.wdl", "c.odd", "b.calc"]);
    assert_eq!(
        output.exits(1),
        format!("a.wdl\n\t{count}b.calc\n\tf         \t | call    \tref (0, 0) - (0, 1) `f(1)`\n")
    );
    assert_contains(&output.stderr, "no grammar is known for c.odd");
}

#[test]
fn injects_a_known_grammar_and_checks_names() {
    let project = Project::with_grammar(WORDS_GRAMMAR);
    project.write("queries/highlights.scm", "(word) @odd");
    project.write(
        "queries/injections.scm",
        "((quoted) @injection.content (#set! injection.language json))",
    );
    let output = project.pipe("true `true`", &["highlight", "--color=always", "--check"]);
    assert_eq!(output.exits(0), "true `\x1b[33mtrue\x1b[0m`");
    assert_contains(&output.stderr, "do not have standard names: odd\n");
}

#[test]
fn test_reports_every_failed_assertion_with_its_line() {
    let project = Project::with_grammar(WORDS_GRAMMAR);
    project.write(
        "queries/highlights.scm",
        "(word) @variable (number) @number",
    );
    project.write("queries/tags.scm", "(word) @name @definition.word");
    project.write("queries/folds.scm", "(quote) @fold");
    project.write(
        "test/highlight/a.txt",
        "one 22 three\n# <- variable\n#   ^^ string\n#      ^ !variable\n",
    );
    project.write("test/tags/a.txt", "one 22\n# <- definition.word\n");
    project.write("test/folds/a.txt", "one `two`\n# <- fold\n#    ^ fold\n");
    assert_contains(
        project.run(&["test"]).exits(1),
        "syntax highlighting:
    1. ✗ test/highlight/a.txt
          --> test/highlight/a.txt:1:5
         1 | one 22 three
           |     ^^ expected the highlight `string`, found `number`
          --> test/highlight/a.txt:1:8
         1 | one 22 three
           |        ^ expected a highlight other than `variable`, found `variable`
tags:
    1. ✓ test/tags/a.txt (1 assertion)
queries:
    1. ✗ test/folds/a.txt
          --> test/folds/a.txt:1:1
         1 | one `two`
           | ^ expected the capture `fold`, found none
",
    );
}

#[test]
fn test_reports_every_faulty_query() {
    let project = Project::with_grammar(WORDS_GRAMMAR);
    project.write("queries/a.scm", "(wrod)");
    project.write("queries/editor/b.scm", "(nubmer)");
    let output = project.run(&["test"]);
    assert_contains(output.exits(1), "did you mean `word`?");
    assert_contains(output.exits(1), "--> queries/editor/b.scm:1:2");
}

#[test]
fn our_own_queries_pass_their_assertions_and_have_standard_names() {
    let project = Project::new();
    for name in ["calculator", "wdl"] {
        let output = project.run(&["test", "-p", &in_repository(&format!("grammars/{name}"))]);
        assert_contains(output.exits(0), "✓ test/highlight/");
        assert_contains(output.exits(0), "✓ test/tags/");
    }
    let output = project.run(&["highlight", "-q", "--check", &in_repository("examples")]);
    assert_eq!(
        (
            output.exits(0),
            output.stderr.matches("All highlight captures").count()
        ),
        ("", 3)
    );
}
