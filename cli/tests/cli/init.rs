//! `init`, `version` and the commands about the user's set-up.

use serde_json::{Value, json};

use crate::project::{LIST_GRAMMAR, Project, assert_contains};

fn read_json(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).unwrap()
}

#[test]
fn a_new_project_passes_its_own_test() {
    let project = Project::new();
    project.run(&["init", "-p", "tree-sitter-my-lang"]).exits(0);
    let tests = project.run(&["test", "-p", "tree-sitter-my-lang"]);
    assert_contains(tests.exits(0), "✓ Definitions");
    let parser = project.read("tree-sitter-my-lang/src/parser.c");
    assert_contains(&parser, "tree_sitter_my_lang(void)");

    let files = ignore::WalkBuilder::new(project.path(""))
        .hidden(false)
        .build();
    let blank = regex::Regex::new(r"\{\{[a-z_]+\}\}").unwrap();
    for path in files.map(|file| file.unwrap().into_path()) {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(!blank.is_match(&format!("{path:?}{text}")), "{path:?}");
    }
}

#[test]
fn the_users_text_stays_text() {
    let project = Project::new();
    let text = "a \"b\" \\ {{name}} $(c) é\x7f";
    let flags = ["--description", text, "--author", text, "--email", "a@b"];
    let init = ["init", "--name", "x", "--file-types", ".x, y"];
    project.run(&[&init[..], &flags].concat()).exits(0);
    assert_eq!(read_json(&project, "package.json")["description"], text);
    let manifest = read_json(&project, "tree-sitter.json");
    assert_eq!(manifest["grammars"][0]["file-types"], json!(["x", "y"]));
    for (name, table) in [("Cargo.toml", "package"), ("pyproject.toml", "project")] {
        let document = toml_edit::Document::parse(project.read(name)).unwrap();
        assert_eq!(document[table]["description"].as_str(), Some(text));
    }
}

#[test]
fn a_bad_name_writes_nothing() {
    let project = Project::new();
    project.run(&["init"]).fails_with("give one with --name");
    project.run(&["init", "--name", "../x"]).exits(2);
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn an_existing_grammar_gets_only_what_it_lacks() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.write("Makefile", "mine");
    project.run(&["init", "--bindings", "c"]).exits(0);
    assert_eq!(project.read("grammar.js"), LIST_GRAMMAR);
    assert_eq!(project.read("Makefile"), "mine");
    assert!(
        project
            .path("bindings/c/tree_sitter/tree-sitter-list.h")
            .exists()
    );
    for absent in ["Cargo.toml", "binding.gyp", "test", "queries"] {
        assert!(!project.path(absent).exists(), "{absent}");
    }
    // Node would take a CommonJS grammar for an ES module.
    assert_ne!(read_json(&project, "package.json")["type"], "module");
}

#[test]
fn update_replaces_only_what_nobody_edited() {
    let project = Project::new();
    project.run(&["init", "--name", "old"]).exits(0);
    let edited = project.read("bindings/rust/lib.rs") + "// Mine\n";
    project.write("bindings/rust/lib.rs", &edited);
    let manifest = project.read("tree-sitter.json").replace("old", "new");
    project.write("tree-sitter.json", manifest);

    project.run(&["init"]).exits(0);
    assert_contains(&project.read("setup.py"), "tree_sitter_old");
    project.run(&["init", "--update"]).exits(0);
    assert_contains(&project.read("setup.py"), "tree_sitter_new");
    assert_eq!(project.read("bindings/rust/lib.rs"), edited);
}

#[test]
fn version_changes_the_projects_own_version_and_no_other_byte() {
    let project = Project::new();
    let files = [
        (
            "tree-sitter.json",
            r#"{"version": "0.1.0", "metadata" : {"version":"@"}}"#,
        ),
        (
            "package.json",
            "{\r\n\"x\": {\"version\": \"0.1.0\"},\r\n\"version\": \"@\"}",
        ),
        (
            "package-lock.json",
            r#"{"version": "@", "packages": {"a": {"version": "0.1.0"}, "": {"version": "@"}}}"#,
        ),
        (
            "Cargo.toml",
            "[dependencies.a]\nversion = \"0.1.0\"\n[package]\nname = \"g\"\nversion = \"@\" # x\n",
        ),
        (
            "Cargo.lock",
            "[[package]]\nname = \"a\"\nversion = \"0.1.0\"\n[[package]]\nname = \"g\"\nversion = \"@\"\n",
        ),
        ("pyproject.toml", "[project]\nversion = \"@\"\n"),
        ("Makefile", "ABI_VERSION := 15\nVERSION := @\n"),
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.1)\nproject(g\n VERSION \"@\")",
        ),
        ("build.zig.zon", ".{ .version = \"@\" }"),
    ];
    for (name, text) in files {
        project.write(name, text.replace('@', "0.1.0"));
    }
    assert_eq!(
        project.run(&["version"]).exits(0),
        "Current version: 0.1.0\n"
    );
    let has = |version: &str| {
        for (name, text) in files {
            assert_eq!(project.read(name), text.replace('@', version));
        }
    };
    project.run(&["version", "1.2.30"]).exits(0);
    has("1.2.30");
    project.run(&["version", "--bump", "minor"]).exits(0);
    has("1.3.0");

    project.run(&["version", "1.2"]).exits(2);
    project.write("pyproject.toml", "[project");
    project
        .run(&["version", "2.0.0"])
        .fails_with("pyproject.toml");
    assert_contains(project.run(&["version"]).exits(0), "1.3.0");
}

#[test]
fn a_new_config_finds_the_users_grammars() {
    let project = Project::new();
    project
        .run(&["init", "-p", "../src/tree-sitter-found"])
        .exits(0);
    let before = project.run(&["dump-languages"]);
    assert_contains(
        before.exits(0),
        "name: wdl\nscope: source.wdl\nparser: built in\n",
    );
    assert!(!before.stdout.contains("found"));

    project.run(&["init-config"]).exits(0);
    let after = project.run(&["dump-languages"]);
    assert_contains(after.exits(0), "name: found\nscope: source.found\n");
    project
        .run(&["init-config"])
        .fails_with("config.json exists already");
}

#[test]
fn every_shell_can_complete_the_flags() {
    for shell in ["bash", "elvish", "fish", "nushell", "power-shell", "zsh"] {
        let script = Project::new().run(&["complete", "--shell", shell]);
        assert_contains(script.exits(0), "regenerate");
    }
}

#[test]
fn a_new_project_with_a_scanner_passes_its_tests_and_the_fuzzer() {
    let project = Project::new().with_programs();
    project.run(&["init", "--name", "x", "--scanner"]).exits(0);
    assert_contains(project.run(&["test"]).exits(0), "✓ Block comments");
    project.run(&["fuzz", "--seed=1"]).exits(0);
    assert_contains(
        &project.read("src/parser.c"),
        "tree_sitter_x_external_scanner_scan",
    );
}

#[test]
fn a_skeleton_has_the_grammars_external_tokens_and_replaces_nothing() {
    let project = Project::with_grammar(LIST_GRAMMAR).with_programs();
    let init = ["init", "--scanner"];
    project.run(&init).fails_with("has no external tokens");
    assert!(!project.path("tree-sitter.json").exists());

    let externals = r"externals: $ => [$._end, $.end, '\\', '*/\n', $.EOF], rules:";
    project.write("grammar.js", LIST_GRAMMAR.replace("rules:", externals));
    project.run(&init).exits(0);
    let tokens = "  TOKEN_END,\n  TOKEN_END_,\n  TOKEN_2, // \"\\\\\"\n  TOKEN_3, // \"*/\\n\"\n  TOKEN_EOF,\n}";
    assert_contains(&project.read("src/scanner.c"), tokens);
    assert_contains(project.pipe("(a 1)", &["parse"]).exits(0), "(number");

    project.write("src/scanner.c", "mine");
    project.run(&["init", "--scanner", "--update"]).exits(0);
    assert_eq!(project.read("src/scanner.c"), "mine");
}
