//! `parse`: its formats and options.

use std::io::Read;
use std::process::Command;

use crate::project::{LIST_GRAMMAR, Project, assert_contains, in_repository, utf16, without_times};

fn json_project(text: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.write("a.json", text);
    project
}

#[test]
fn a_bare_grammar_parses_with_no_node_and_no_compiler() {
    let project = Project::with_grammar(
        "module.exports = grammar({
           name: 'tiny',
           rules: { document: $ => $.version, version: _ => seq('version', '1.1') },
         });",
    );
    let output = project.pipe("version 1.1\n", &["parse", "/dev/stdin"]);
    assert_eq!(
        output.exits(0),
        "(document [0, 0] - [1, 0]\n  (version [0, 0] - [0, 11]))\n"
    );
    assert_eq!(output.stderr, "");
}

#[test]
fn the_examples_parse_with_the_built_in_grammars() {
    let output = Project::new().run(&["parse", &in_repository("examples")]);
    for kind in [
        "(workflow_definition",
        "(function_definition",
        "(escape_sequence",
    ] {
        assert_contains(output.exits(0), kind);
    }
}

#[test]
fn a_changed_grammar_is_never_stale() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate"]).exits(0);
    assert_eq!(
        project.pipe("1", &["parse", "--no-ranges"]).exits(0),
        "\n(items\n  (number))\n"
    );
    project.write("grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    assert_eq!(
        project.pipe("1", &["parse", "--no-ranges"]).exits(0),
        "\n(items\n  (digits))\n"
    );
}

#[test]
fn an_error_gets_a_summary_line_and_exit_code_1() {
    let project = json_project("[1");
    project.write("long.json", "{\"a\": 1}");
    let expected = [
        "(document [0, 0] - [0, 2]",
        "  (array [0, 0] - [0, 2]",
        "    (number [0, 1] - [0, 2])))",
        "a.json\t(MISSING \"]\" [0, 2] - [0, 2])",
    ];
    assert_eq!(
        without_times(project.run(&["parse", "a.json"]).exits(1)),
        expected
    );

    let output = project.run(&["parse", "-q", "-t", "-s", "a.json", "long.json"]);
    let lines = without_times(output.exits(1));
    assert_eq!(
        lines[..3],
        [
            "a.json   \t(MISSING \"]\" [0, 2] - [0, 2])",
            "long.json",
            ""
        ]
    );
    assert_contains(
        &output.stdout,
        "Total parses: 2; successful parses: 1; failed parses: 1; success percentage: 50.00%;",
    );
}

#[test]
fn a_missing_hidden_token_is_an_error_too() {
    let project = Project::with_grammar(
        "module.exports = grammar({
           name: 'hidden',
           rules: { all: $ => seq('(', $.item, ')'), item: $ => seq('a', $._end), _end: _ => /;+/ },
         });",
    );
    let output = project.pipe("(a)", &["parse", "-q"]);
    assert_eq!(
        without_times(output.exits(1)),
        ["", "stdin\t(MISSING token in item [0, 1] - [0, 2])"]
    );
}

#[test]
fn the_concrete_tree_shows_every_node() {
    let expected = [
        "0:0 - 0:9   •document",
        "0:0 - 0:9     •object",
        "0:0 - 0:1        \"{\"",
        "0:1 - 0:9        pair",
        "0:1 - 0:4          key: string",
        "0:1 - 0:2            \"\\\"\"",
        "0:2 - 0:3            string_content `a`",
        "0:3 - 0:4            \"\\\"\"",
        "0:4 - 0:5         \":\"",
        "0:6 - 0:9         value: number `100`",
        "0:9 - 0:9       MISSING: \"}\"",
        "a.json\t(MISSING \"}\" [0, 9] - [0, 9])",
    ];
    let output = json_project("{\"a\": 100").run(&["parse", "--cst", "a.json"]);
    assert_eq!(without_times(output.exits(1)), expected);
}

#[test]
fn a_leaf_of_several_lines_gets_a_row_for_each() {
    let project = Project::new();
    project.write("a.wdl", "task t{command{a\n`b`}}");
    let expected = r"
0:15 - 1:3              command_text
0:15 - 0:17               `a\n`
1:15 - 1:3                `\`b\``
";
    assert_contains(project.run(&["parse", "-c", "a.wdl"]).exits(0), expected);
}

#[test]
fn text_stays_text_in_xml() {
    let project = Project::new();
    project.write("<&\">.json", "[\"<&\"]");
    let expected = r#"<?xml version="1.0"?>
<sources>
  <source name="&lt;&amp;&quot;&gt;.json">
    <document srow="0" scol="0" erow="0" ecol="6">
      <array srow="0" scol="0" erow="0" ecol="6">
        [
        <string srow="0" scol="1" erow="0" ecol="5">
          "
          <string_content srow="0" scol="2" erow="0" ecol="4">&lt;&amp;</string_content>
          "
        </string>
        ]
      </array>
    </document>
  </source>
</sources>
"#;
    assert_eq!(
        project.run(&["parse", "--xml", "<&\">.json"]).exits(0),
        expected
    );

    project.write("<.json", b"[\0\xff]");
    let output = project.run(&["parse", "--xml", "<.json"]);
    assert_contains(output.exits(1), "\u{fffd}\u{fffd}");
    assert_contains(&output.stdout, "\n&lt;.json\tParse:");
}

#[test]
fn the_json_summary_is_all_that_is_on_stdout() {
    let output = json_project("[1\n").run(&["parse", "-j", "a.json"]);
    let summary: serde_json::Value = serde_json::from_str(output.exits(1)).unwrap();
    let file = &summary["parse_summaries"][0];
    assert_eq!(
        (&file["file"], &file["successful"], &file["bytes"]),
        (&"a.json".into(), &false.into(), &3.into())
    );
    assert_eq!(file["end"], serde_json::json!({ "row": 1, "column": 0 }));
    assert_eq!(summary["cumulative_stats"]["total_parses"], 1);
}

#[test]
fn edits_lead_to_the_tree_of_the_edited_text() {
    let project = json_project("[1,\n 2");
    project.write("edited.json", "[true, 3,\n {}]");
    let edited = project.run(&[
        "parse",
        "-c",
        "a.json",
        "--edits",
        "$ 0 ]",
        "1,1 1 {}",
        "1 1",
        "1 0 true, 3",
    ]);
    assert_eq!(
        edited.exits(0),
        project.run(&["parse", "-c", "edited.json"]).exits(0)
    );

    for outside in [
        "7 0 x",
        "5 2",
        "0,4 0 x",
        "2,0 0 x",
        "1 18446744073709551615",
    ] {
        project
            .run(&["parse", "a.json", "--edits", outside])
            .fails_with("reaches outside the text");
    }
    project
        .run(&["parse", "--edits", "0 0 x", "a.json"])
        .exits(2);
}

#[test]
fn utf16_is_read_by_its_mark_or_by_flag() {
    let expected =
        "(document [0, 0] - [1, 2]\n  (array [0, 0] - [1, 2]\n    (number [0, 2] - [0, 4])))\n";
    for (name, to_bytes) in [
        ("utf16-le", u16::to_le_bytes as fn(_) -> _),
        ("utf16-be", u16::to_be_bytes),
    ] {
        let project = json_project(utf16("[1\n]", to_bytes));
        assert_eq!(
            project
                .run(&["parse", "a.json", "--encoding", name])
                .exits(0),
            expected
        );

        project.write("a.json", utf16("\u{feff}[\n]", to_bytes));
        let output = project.run(&["parse", "-c", "a.json", "--edits", "1,0 0 \"é🌳\""]);
        assert_contains(
            output.exits(0),
            "1:2  - 1:8          string_content `é🌳`\n",
        );
    }
}

#[test]
fn a_timeout_fails_that_file_alone() {
    let project = json_project(format!("[{}1]", "1,".repeat(2_000_000)));
    project.write("b.json", "1");
    let output = project.run(&[
        "parse",
        "--no-ranges",
        "-t",
        "--threads=1",
        "--timeout=2000",
        "a.json",
        "b.json",
    ]);
    assert_eq!(without_times(output.exits(1))[0], "a.json\t(timed out)");
    assert_contains(&output.stdout, "(document\n  (number))\nb.json\tParse:");
}

#[test]
fn the_log_goes_to_stderr() {
    let project = json_project("[1]");
    let output = project.run(&["parse", "a.json", "--debug"]);
    assert_eq!(output.exits(0), project.run(&["parse", "a.json"]).exits(0));
    assert_contains(&output.stderr, "number");
}

#[test]
fn a_compiled_parser_can_be_named() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate"]).exits(0);
    let mut compiler = Command::new("cc");
    compiler
        .args([
            "-shared",
            "-fPIC",
            "-Isrc",
            "src/parser.c",
            "-o",
            "parser.so",
        ])
        .current_dir(project.path(""));
    assert!(compiler.status().unwrap().success());
    project.write("grammar.js", "not used");

    let output = project.pipe(
        "a",
        &[
            "parse",
            "--no-ranges",
            "-l",
            "parser.so",
            "--lang-name",
            "list",
        ],
    );
    assert_eq!(output.exits(0), "\n(items\n  (word))\n");
    project
        .pipe("a", &["parse", "-l", "parser.so"])
        .fails_with("tree_sitter_parser");
}

#[test]
fn depth_is_no_limit_and_a_closed_pipe_is_no_error() {
    let depth = 200_000;
    let project = json_project(format!("{}@{}", "[".repeat(depth), "]".repeat(depth)));
    assert_contains(
        project.run(&["parse", "-q", "a.json"]).exits(1),
        "(ERROR [0, 200000] - [0, 200001])",
    );

    // In full, each of these would print many gigabytes.
    for format in [
        &["a.json"][..],
        &["-c", "a.json", "a.json"],
        &["-x", "a.json"],
    ] {
        let mut child = project.command(&["parse"]).args(format).spawn().unwrap();
        child
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0; 1000])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
