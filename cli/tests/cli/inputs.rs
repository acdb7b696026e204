//! Which files `parse` reads, and with which grammar.

use crate::project::{LIST_GRAMMAR, Output, Project, assert_contains, utf16, without_times};

const LIST_DESCRIPTION: &str =
    r#"{"grammars": [{"name": "list", "scope": "source.list", "file-types": ["list", "json"]}]}"#;

fn parsed_files(project: &Project, arguments: &[&str]) -> Vec<String> {
    let output = project.run(&[&["parse", "-q", "-t"], arguments].concat());
    without_times(output.exits(0))
        .iter()
        .map(|name| name.trim_end().to_owned())
        .collect()
}

fn root_kind(output: &Output) -> &str {
    output.exits(0).split_whitespace().next().unwrap()
}

#[test]
fn a_directory_gives_its_known_files_that_are_not_ignored() {
    let project = Project::new();
    for name in [
        "d/b.json",
        "d/a/z.calc",
        "d/notes.txt",
        "d/build/c.json",
        "d/.hidden.json",
    ] {
        project.write(name, "1");
    }
    project.write(".gitignore", "build/\n");
    assert_eq!(parsed_files(&project, &["d"]), ["d/a/z.calc", "d/b.json"]);
    assert_eq!(
        parsed_files(&project, &["d", "--scope", "source.json"]),
        ["d/b.json"]
    );
    assert_eq!(
        parsed_files(&project, &["d/build/c.json"]),
        ["d/build/c.json"]
    );
}

#[test]
fn output_is_in_order_on_any_number_of_threads() {
    let project = Project::new();
    for index in 0..150 {
        let elements = if index % 50 == 0 { 20_000 } else { index };
        project.write(
            &format!("{index:03}.json"),
            format!("[{}1]", "1,".repeat(elements)),
        );
    }
    let [one, many] =
        ["--threads=1", "--threads=5"].map(|threads| project.run(&["parse", ".", threads]));
    assert_eq!(one.exits(0).matches("(document").count(), 150);
    assert!(one.stdout == many.exits(0));
}

#[test]
fn globs_add_and_remove_files() {
    let project = Project::new();
    for name in ["a.json", "b.json", "d/c.json", "d/e/f.json"] {
        project.write(name, "1");
    }
    assert_eq!(
        parsed_files(&project, &["**/*.json", "!b.json", "!d/e"]),
        ["a.json", "d/c.json"]
    );
    project.write(
        "list",
        utf16("\u{feff}b.json\r\n\r\nd/*.json\r\n", u16::to_le_bytes),
    );
    assert_eq!(
        parsed_files(&project, &["--paths", "list"]),
        ["b.json", "d/c.json"]
    );

    project
        .run(&["parse", "*.wdl"])
        .fails_with("no file matches *.wdl");
    assert_contains(
        &project.run(&["parse", "a.json", "typo.json"]).stderr,
        "cannot read typo.json",
    );
}

#[cfg(unix)]
#[test]
fn links_that_lead_in_circles_give_each_file_once() {
    let project = Project::new();
    for name in ["d/a.json", "d/e/b.json", "other/c.json"] {
        project.write(name, "1");
    }
    for (link, target) in [
        ("d/again", "."),
        ("d/e/up", ".."),
        ("d/alias", "e"),
        ("d/far", "../other"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(parsed_files(&project, &["d"]), ["d/a.json", "d/e/b.json"]);
    for glob in ["d/**/*.json", "d/**/*", "d/**", "d/*"] {
        let expected = ["d/a.json", "d/e/b.json", "d/far/c.json"];
        assert_eq!(parsed_files(&project, &[glob]), expected, "{glob}");
    }

    project.write("grammar.js", LIST_GRAMMAR);
    project.write("test/corpus/a.txt", "===\none\n===\n---\n(items)");
    std::os::unix::fs::symlink(".", project.path("test/corpus/again")).unwrap();
    assert_contains(project.run(&["test"]).exits(0), "Total parses: 1;");
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_is_reported_once_and_the_other_files_are_read() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let project = Project::new();
    project.write("d/closed/a.json", "1");
    project.write("d/open.json", "1");
    project.write("numbers.scm", "(number) @number");
    let allow =
        |name, mode| fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
    allow("..", 0o755);
    allow("d/closed", 0);
    // The superuser can read any folder, and another user may not reach the program where it is.
    let is_superuser = project.path("d/closed").read_dir().is_ok();
    let mut program = env!("CARGO_BIN_EXE_treewright").to_owned();
    if is_superuser {
        let copied = project
            .command_of("/bin/cp")
            .args([&program, "program"])
            .status();
        assert!(copied.unwrap().success());
        program = project.path("program").display().to_string();
    }
    for line in [
        "parse d",
        "parse d/**/*.json",
        "parse d/*/a.json d/o*",
        "query numbers.scm d",
    ] {
        let mut command = project.command_of(&program);
        if is_superuser {
            command.uid(NOBODY);
        }
        let output = Output::of(command.args(line.split(' ')), "");
        assert_contains(output.exits(1), "number");
        assert_eq!(
            output.stderr.matches("cannot read d/closed").count(),
            1,
            "{}",
            output.stderr
        );
    }
    allow("d/closed", 0o755);
}

#[test]
fn a_corpus_test_can_be_the_input() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.write("test/corpus/a.txt", "===\nfirst\n===\na\n---\n");
    project.write("test/corpus/b.txt", "===\nsecond\n===\n1\n---\n");
    let output = project.run(&["parse", "-n", "2", "-t", "--no-ranges"]);
    assert_eq!(
        without_times(output.exits(0)),
        ["(items", "  (number))", "second"]
    );
    project
        .run(&["parse", "-n", "3"])
        .fails_with("there is no test 3: the corpus has 2");
}

#[test]
fn built_in_grammars_never_shadow_the_users() {
    let project = Project::new();
    project.write("a.json", "1");
    assert_eq!(root_kind(&project.run(&["parse", "a.json"])), "(document");

    project.write("all/tree-sitter-list/grammar.js", LIST_GRAMMAR);
    project.write("all/tree-sitter-list/tree-sitter.json", LIST_DESCRIPTION);
    project.write("config/config.json", r#"{"parser-directories": ["all"]}"#);
    let from_environment = Output::of(
        project
            .command(&["parse", "a.json"])
            .env("TREE_SITTER_DIR", "config"),
        "",
    );
    assert_eq!(root_kind(&from_environment), "(items");
    assert_eq!(
        root_kind(&project.run(&["parse", "a.json", "--config-path", "config/config.json"])),
        "(items"
    );
    assert_eq!(
        root_kind(&project.run(&["parse", "a.json", "-p", "all/tree-sitter-list"])),
        "(items"
    );

    project.write("grammar.js", LIST_GRAMMAR);
    assert_eq!(root_kind(&project.run(&["parse", "a.json"])), "(items");
    assert_eq!(
        root_kind(&project.run(&["parse", "a.json", "--scope", "source.json"])),
        "(document"
    );
}

#[test]
fn having_no_grammar_is_explained() {
    let project = Project::new();
    project.write("d/a.txt", "1");
    project
        .run(&["parse", "d/a.txt"])
        .fails_with("no grammar is known for d/a.txt");
    project
        .run(&["parse", "d/a.txt", "--scope", "source.none"])
        .fails_with("`source.none`");
    project
        .run(&["parse", "d/a.txt", "-p", "d"])
        .fails_with("d has no grammar");
    project.run(&["parse", "d"]).fails_with("no files to parse");
    project
        .run(&["test"])
        .fails_with("the current directory has no grammar");
}
