//! `install`, and the other ways to have a language by name.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;
use treewright_loader::Published;

use crate::project::{LIST_GRAMMAR, Output, Project, assert_contains, in_repository};

const MANIFEST: &str =
    r#"{"grammars": [{"name": "list", "scope": "source.list", "file-types": ["list"]}]}"#;

/// A project with a grammar in `folder`, which has something to say to its author.
fn project_with(folder: &str) -> Project {
    let project = Project::new();
    project.write(
        &format!("{folder}/grammar.js"),
        format!("console.warn('to do');\n{LIST_GRAMMAR}"),
    );
    project.write(&format!("{folder}/tree-sitter.json"), MANIFEST);
    project.write(
        &format!("{folder}/queries/tags.scm"),
        "(word) @name @reference.word @odd",
    );
    project.write("a.list", "a 1");
    project
}

#[track_caller]
fn assert_parses(project: &Project, flags: &[&str]) {
    let output = project.run(&[&["parse", "--no-ranges", "a.list"], flags].concat());
    assert_eq!(output.exits(0), "(items\n  (word)\n  (number))\n");
    assert_eq!(output.stderr, "");
}

#[test]
fn a_file_without_a_grammar_says_what_to_install() {
    let project = Project::new();
    project.write("src/a.py", "");
    for arguments in [
        &["parse", "src/a.py"][..],
        &["parse", "src"],
        &["highlight", "src/a.py"],
        &["parse", "--scope", "python"],
        &["parse", "--scope", "source.python"],
    ] {
        project
            .run(arguments)
            .fails_with("`treewright install python`");
    }
    project
        .run(&["install", "python"])
        .fails_with("cargo or npm");
    project.run(&["install", "pyhton"]).fails_with("--list");
    project
        .pipe("1", &["parse", "--scope", "calculator"])
        .exits(0);
}

#[test]
fn a_folder_is_installed_listed_replaced_and_removed() {
    let project = project_with("mine");
    assert_contains(&project.run(&["install", "mine"]).stderr, "Installed list");
    project.write("mine/grammar.js", "module.exports = grammar({");
    assert_parses(&project, &[]);
    assert_parses(&project, &["--rebuild", "--scope", "list"]);
    assert_eq!(project.run(&["tags", "a.list"]).stderr, "");

    project
        .run(&["install", "mine"])
        .fails_with("was not installed");
    assert_parses(&project, &[]);
    project.write("mine/grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    project.run(&["install", "mine"]).exits(0);
    assert_contains(project.run(&["parse", "a.list"]).exits(0), "digits");

    let list = project.run(&["install", "--list"]);
    assert_eq!(
        list.exits(0)
            .lines()
            .filter(|it| it.starts_with("installed  list "))
            .count(),
        1
    );
    assert_contains(&list.stdout, "available  python");
    project.run(&["install", "--remove", "list"]).exits(0);
    project
        .run(&["install", "--remove", "list"])
        .fails_with("is not installed");
    project
        .run(&["parse", "a.list"])
        .fails_with("no grammar is known");
    assert_eq!(
        fs::read_dir(project.path("../.local/share/treewright/grammars"))
            .unwrap()
            .count(),
        0
    );
    assert!(project.path("mine/grammar.js").exists());
}

#[test]
fn a_bare_grammar_keeps_its_name_and_no_name_leads_out_of_the_store() {
    let project = project_with("mine");
    fs::remove_file(project.path("mine/tree-sitter.json")).unwrap();
    project.run(&["install", "mine"]).exits(0);
    assert_parses(&project, &["--scope", "list"]);

    project.write(
        "mine/tree-sitter.json",
        MANIFEST.replacen("list", "x/../../../out", 1),
    );
    project.run(&["install", "mine"]).exits(0);
    assert_eq!(
        fs::read_dir(project.path("../.local/share/treewright/grammars"))
            .unwrap()
            .count(),
        2
    );
}

#[test]
fn a_copy_needs_nothing_around_its_original() {
    let project = project_with("mine");
    project.write("common.js", LIST_GRAMMAR);
    project.write("mine/node_modules/helper/index.js", "");
    project.write(
        "mine/grammar.js",
        "require('helper'); module.exports = require('../common.js');",
    );
    project.run(&["install", "mine"]).exits(0);
    fs::remove_file(project.path("common.js")).unwrap();
    assert_parses(&project, &["--rebuild"]);

    project.write(
        "mine/tree-sitter.json",
        MANIFEST.replace("\"scope", "\"path\": \"../mine\", \"scope"),
    );
    project
        .run(&["install", "mine"])
        .fails_with("lies outside the folder");
}

#[test]
fn one_grammar_does_not_take_another_away_in_silence() {
    let project = project_with("one");
    let both = r#"{"grammars": [{"name": "first", "file-types": ["list"]}, {"name": "list"}]}"#;
    project.write("both/tree-sitter.json", both);
    project.write("both/grammar.js", LIST_GRAMMAR);
    project.run(&["install", "both"]).exits(0);
    project
        .run(&["install", "one"])
        .fails_with("first and list");
    assert_parses(&project, &["--scope", "first"]);

    project.write("one/tree-sitter.json", MANIFEST.replacen("list", "a", 1));
    assert_contains(
        &project.run(&["install", "one"]).stderr,
        "has the file type list too",
    );
}

#[test]
fn a_grammar_in_node_modules_is_used_only_when_it_is_named() {
    for folder in [
        "../node_modules/tree-sitter-list",
        "node_modules/@some/tree-sitter-list",
    ] {
        let project = project_with(folder);
        project
            .run(&["parse", "a.list"])
            .fails_with("`--scope list`");
        assert_parses(&project, &["--scope", "list"]);
        let above = Path::new(folder).parent().unwrap().to_str().unwrap();
        assert_parses(&project, &["--parser-directory", above]);
    }
}

#[cfg(unix)]
#[test]
fn a_package_with_another_checksum_is_refused() {
    let project = Project::new();
    fs::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink("/usr/bin/true", project.path("bin/cargo")).unwrap();
    let version = Published::called("python").unwrap().version();
    project.write(
        &format!("../.cargo/registry/cache/mock/tree-sitter-python-{version}.crate"),
        "other",
    );
    let mut command = project.command(&["install", "python"]);
    Output::of(command.env("PATH", project.path("bin")), "").fails_with("SHA-256");
    assert!(
        !project
            .run(&["install", "--list"])
            .stdout
            .contains("installed")
    );
}

#[test]
fn the_known_languages_are_those_that_are_compared_with_stock() {
    let pinned: Value =
        serde_json::from_slice(&fs::read(in_repository("test/pinned.json")).unwrap()).unwrap();
    for (name, pin) in pinned.as_object().unwrap() {
        let version = Published::called(name).unwrap().version();
        assert!(
            pin["package"]
                .as_str()
                .unwrap()
                .ends_with(&format!("@{version}")),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs git"]
fn a_repository_is_installed_at_a_revision() {
    let project = project_with("mine").with_programs();
    let git = |arguments: &str| {
        let mut git = project.command_of("git");
        git.args([
            "-C",
            "mine",
            "-c",
            "user.name=x",
            "-c",
            "user.email=x@example.com",
        ]);
        Output::of(git.args(arguments.split(' ')), "")
            .exits(0)
            .to_owned()
    };
    _ = ["init", "add .", "commit -m first", "tag first"].map(git);
    project.write("mine/grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    git("commit -am second");
    let url = format!("file://{}", project.path("mine").display());
    project.run(&["install", &url]).exits(0);
    assert_contains(project.run(&["parse", "a.list"]).exits(0), "digits");
    project.run(&["install", &format!("{url}#first")]).exits(0);
    assert_parses(&project, &[]);
    assert_contains(
        project.run(&["install", "--list"]).exits(0),
        git("rev-parse first").trim(),
    );
    project
        .run(&["install", &format!("{url}#absent")])
        .fails_with("cannot fetch");
}

/// Installs every known language with only one of the two clients on the PATH, and highlights with each grammar.
#[cfg(unix)]
fn install_all(programs: &[&str]) {
    let project = Project::new();
    fs::create_dir(project.path("bin")).unwrap();
    for program in programs.iter().chain(&["cc", "as", "ld"]) {
        let mut found = env::split_paths(&env::var_os("PATH").unwrap())
            .map(|it| it.join(program))
            .collect::<Vec<_>>();
        found.retain(|it| it.exists());
        std::os::unix::fs::symlink(&found[0], project.path("bin").join(program)).unwrap();
    }
    let run = |arguments: &[&str]| {
        // The clients need the user's own settings.
        let mut command = project.command(arguments);
        command
            .envs(env::vars_os())
            .env("PATH", project.path("bin"));
        command
            .env("XDG_DATA_HOME", project.path("data"))
            .env("XDG_CACHE_HOME", project.path("cache"));
        Output::of(&mut command, "a = 1\n")
    };
    for published in Published::all() {
        run(&["install", published.name()]).exits(0);
        for grammar in &published.grammars {
            let output = run(&["highlight", "--scope", &grammar.name]);
            assert_eq!(
                (output.exits(0), &*output.stderr),
                ("a = 1\n", ""),
                "{}",
                grammar.name
            );
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "downloads packages"]
fn every_known_language_is_installed_through_cargo() {
    install_all(&["cargo", "rustc"]);
}

#[cfg(unix)]
#[test]
#[ignore = "downloads packages"]
fn every_known_language_is_installed_through_npm() {
    install_all(&["npm", "node"]);
}
