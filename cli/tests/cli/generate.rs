//! `generate`, and the command line as a whole.

use crate::project::{LIST_GRAMMAR, Output, Project, assert_contains};

#[test]
fn the_parser_and_its_headers_are_written_silently() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let output = project.run(&["generate", "--no-bindings"]);
    assert_eq!((output.exits(0), &*output.stderr), ("", ""));
    assert_contains(&project.read("src/parser.c"), "tree_sitter_list");
    for name in [
        "grammar.json",
        "node-types.json",
        "tree_sitter/parser.h",
        "tree_sitter/alloc.h",
        "tree_sitter/array.h",
    ] {
        assert!(project.path("src").join(name).is_file(), "{name}");
    }
}

#[test]
fn generating_in_two_steps_gives_the_same_parser() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project
        .run(&["generate", "--no-parser", "grammar.js"])
        .exits(0);
    assert!(!project.path("src/parser.c").exists());
    project.run(&["generate", "src/grammar.json"]).exits(0);
    project.run(&["generate", "-o", "out"]).exits(0);
    assert_eq!(project.read("src/parser.c"), project.read("out/parser.c"));
}

#[test]
fn the_abi_comes_from_the_flag_or_else_the_environment() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let parser = |flags: &[&str], variable: &str| {
        Output::of(
            project
                .command(&["generate"])
                .args(flags)
                .env("TREE_SITTER_ABI_VERSION", variable),
            "",
        )
        .exits(0);
        project.read("src/parser.c")
    };
    assert_eq!(parser(&[], "14"), parser(&["--abi=14"], "15"));
    assert_eq!(parser(&[], ""), parser(&["--abi", "15"], "14"));
    assert_ne!(parser(&[], "14"), parser(&[], "latest"));
    project.run(&["generate", "--abi", "x"]).exits(2);
}

#[test]
fn a_faulty_grammar_is_located_and_leaves_earlier_files_whole() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate"]).exits(0);
    let earlier = ["src/parser.c", "src/grammar.json"].map(|name| (name, project.read(name)));

    for (right, wrong, line, rule, cause) in [
        ("$.word), ", "$.wrod), ", 6, "`list`", "wrod"),
        ("/[0-9]+/", "/\\b[0-9]+/", 8, "`number`", "\\b"),
        (
            "seq('(', field('head', $.word), repeat($._item), ')')",
            "seq($._item, '+', $._item)",
            6,
            "`list`",
            "onflict",
        ),
    ] {
        project.write("grammar.js", LIST_GRAMMAR.replace(right, wrong));
        for command in ["generate", "parse", "test"] {
            let output = project.run(&[command]);
            for part in [&format!("grammar.js:{line}:"), rule, cause] {
                output.fails_with(part);
            }
        }
    }
    for (name, text) in earlier {
        assert_eq!(project.read(name), text);
    }

    let output = project.run(&["generate", "--json-summary"]);
    output.exits(1);
    let summary: serde_json::Value = serde_json::from_str(&output.stderr).unwrap();
    assert_contains(summary["error"].as_str().unwrap(), "`list`");
}

#[cfg(unix)]
#[test]
fn node_is_run_for_a_grammar_that_needs_it_unless_another_runtime_is_named() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with_grammar(&format!("require('child_process');\n{LIST_GRAMMAR}"));
    project.write("bin/node", "#!/bin/sh\n: > \"$0.ran\"\n");
    std::fs::set_permissions(project.path("bin/node"), PermissionsExt::from_mode(0o755)).unwrap();
    let runs_node = |arguments: &[&str]| {
        Output::of(
            project.command(arguments).env("PATH", project.path("bin")),
            "",
        )
        .exits(1);
        std::fs::remove_file(project.path("bin/node.ran")).is_ok()
    };
    for command in ["generate", "parse", "test", "check"] {
        assert!(runs_node(&[command]), "{command}");
        assert!(
            !runs_node(&[command, "--js-runtime", "native"]),
            "{command}"
        );
    }
}

#[test]
fn a_bad_command_line_exits_with_2() {
    let project = Project::new();
    assert_eq!(
        project.run(&["--version"]).exits(0),
        format!("treewright {}\n", env!("CARGO_PKG_VERSION"))
    );
    for arguments in [
        &[][..],
        &["parse", "-s", "-j"],
        &["parse", "-n", "1", "a"],
        &["test", "-i", "("],
    ] {
        project.run(arguments).exits(2);
    }
}
