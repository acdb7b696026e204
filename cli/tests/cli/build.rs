//! `build`, and the program under the name `tree-sitter`.

use std::process::{Command, Stdio};

use crate::project::{LIST_GRAMMAR, Output, Project, assert_contains};

fn parses(project: &Project, library: &str, text: &str) -> bool {
    let flags = ["parse", "-q", "-l", library, "--lang-name", "list"];
    let output = project.pipe(text, &flags);
    // A syntax error is explained there. Any other would mean that the library did not load.
    assert!(!output.stderr.contains("Error:"), "{}", output.stderr);
    output.code == 0
}

#[test]
fn an_outdated_parser_is_generated_again_if_that_loses_nothing() {
    let project = Project::with_grammar(LIST_GRAMMAR).with_programs();
    let first = project.run(&["build", "-o", "out/list.so"]);
    assert_eq!((first.exits(0), &*first.stderr), ("", ""));
    assert!(parses(&project, "out/list.so", "(a 1)"));

    // This rewrites grammar.json, but the grammar is the same.
    project.run(&["generate", "--target", "rust"]).exits(0);
    assert_eq!(project.run(&["build", "-o", "out/list.so"]).stderr, "");

    project.write("grammar.js", format!("// A comment.\n{LIST_GRAMMAR}"));
    assert_eq!(project.run(&["build", "-o", "out/list.so"]).stderr, "");

    // Only the grammar's contents show that parser.c is older.
    project.write("grammar.js", LIST_GRAMMAR.replace("[a-z]", "[_]"));
    project.run(&["generate", "--no-parser"]).exits(0);
    project.write("src/parser.c", project.read("src/parser.c"));
    let stale = project.run(&["build", "-o", "out/list.so"]);
    assert_contains(&stale.stderr, "so it is generated again");
    assert!(parses(&project, "out/list.so", "(_ 1)"));

    // Another generator's parser is not replaced.
    let ours = project.read("src/parser.c");
    let foreign = Vec::from_iter(ours.lines().filter(|line| !line.starts_with('/'))).join("\n");
    project.write("src/parser.c", foreign);
    assert_eq!(project.run(&["build", "-o", "out/list.so"]).stderr, "");
    project.write("grammar.js", LIST_GRAMMAR.replace("[a-z]", "[A-Z]"));
    let stale = project.run(&["build", "-o", "out/list.so"]);
    assert_contains(&stale.stderr, "is compiled as it stands");
    assert!(parses(&project, "out/list.so", "(_ 1)"));

    let fresh = project.run(&["build", "-o", "out/list.so", "--regenerate"]);
    assert_eq!((fresh.exits(0), &*fresh.stderr), ("", ""));
    assert!(parses(&project, "out/list.so", "(A 1)"));
    assert!(!parses(&project, "out/list.so", "(a 1)"));
    assert_eq!(project.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn the_library_is_named_after_the_directory() {
    let project = Project::new().with_programs();
    project.write("tree-sitter-list/grammar.js", LIST_GRAMMAR);
    project.run(&["build", "tree-sitter-list"]).exits(0);
    let library = format!("list.{}", std::env::consts::DLL_EXTENSION);
    assert!(parses(&project, &library, "a"));
}

#[test]
fn a_failure_says_why_and_keeps_the_old_library() {
    let grammar = LIST_GRAMMAR.replace("rules:", "externals: $ => [$.number], rules:");
    let project = Project::with_grammar(&grammar).with_programs();
    project.write("old.so", "old");
    let build = || project.run(&["build", "-o", "old.so"]);
    build().fails_with("src/scanner.c does not exist");
    project.write("src/scanner.c", "int x = ;");
    build().fails_with("scanner.c:1:");
    assert_eq!(project.read("old.so"), "old");
    let wasm = project.run(&["build", "--wasm", "--clang", "absent", "-o", "old.so"]);
    wasm.fails_with("`absent` cannot be run");
    wasm.fails_with("WASI_SDK_PATH");
    assert_eq!(project.read("old.so"), "old");
}

#[test]
fn only_a_debug_build_defines_the_debug_macro() {
    let project = Project::with_grammar(LIST_GRAMMAR).with_programs();
    project.write(
        "src/scanner.c",
        "#ifdef TREE_SITTER_DEBUG\n#error it is defined\n#endif",
    );
    project.run(&["build"]).exits(0);
    project
        .run(&["build", "--debug"])
        .fails_with("it is defined");
}

#[test]
fn rust_output_has_no_c_beside_it() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate", "--target", "rust"]).exits(0);
    let files = project.path("src").read_dir().unwrap();
    let mut names = Vec::from_iter(files.map(|file| file.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["grammar.json", "node-types.json", "parser.rs"]);
    assert_contains(&project.read("src/parser.rs"), "pub const LANGUAGE");
}

#[cfg(unix)]
#[test]
fn installers_can_run_it_as_tree_sitter() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let link = project.path("tree-sitter");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_treewright"), &link).unwrap();
    let run = |line: &str| {
        let mut command = Command::new(&link);
        command.args(line.split(' ')).current_dir(project.path(""));
        command.env("TREE_SITTER_JS_RUNTIME", "native");
        command.env("TREE_SITTER_DIR", project.path(""));
        command.env("TREE_SITTER_LIBDIR", project.path("cache"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Output::of(&mut command, "").exits(0).to_owned()
    };
    assert_eq!(run("--version"), "tree-sitter 0.27.3\n");
    assert!(project.run(&["-V"]).exits(0).starts_with("treewright 0."));
    assert_contains(&run("complete -s fish"), "complete -c tree-sitter ");

    run("generate --no-parser grammar.js");
    run("generate src/grammar.json --abi=14");
    run("generate --no-bindings --abi 15");
    run("generate --abi 15 src/grammar.json");
    run("build -o parser.so");
    assert!(parses(&project, "parser.so", "(a 1)"));
    run("test");
    project.write("good", "a");
    project.write("paths", "good\n");
    let lines = run("parse -q -t --paths paths");
    assert!(lines.starts_with("good") && lines.lines().count() == 1 && !lines.contains(')'));
}
