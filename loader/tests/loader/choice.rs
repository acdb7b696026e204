//! Finding grammars, and choosing among them.

use std::path::Path;

use serde_json::json;
use treewright_generator::{CompileOptions, compile};
use treewright_loader::{BuiltIn, Config, Grammar, Loader, QueryKind};

use crate::{Folder, grammar_js, parse};

const BUILT_IN: BuiltIn = BuiltIn {
    name: "json",
    scope: "source.json",
    file_types: &["json", "x.h"],
    tables: &[],
    json: "",
    queries: &[(QueryKind::Highlights, "(a) @b")],
};

fn installed() -> Folder {
    let folder = Folder::with(&[("empty/file", ""), ("local/grammar.js", &grammar_js("'a'"))]);
    let c = json!({"grammars": [
        {"name": "cpp", "file-types": ["h"], "content-regex": "^class", "injection-regex": "c(pp)?"},
        {"name": "c", "scope": "source.c", "file-types": ["c", "h"], "injection-regex": "^c$"},
        {"name": "header", "file-types": ["d.h", "Headerfile"], "injection-regex": "^cpp-h"},
    ]});
    let old = json!({"tree-sitter": [{"file-types": ["sh"], "first-line-regex": "^#!.*sh$"}]});
    folder.write("all/tree-sitter-c/tree-sitter.json", format!("\u{FEFF}{c}"));
    folder.write("all/tree-sitter-old/package.json", old.to_string());
    folder.write(
        "all/tree-sitter-old/src/grammar.json",
        r#"{"name": "shell"}"#,
    );
    folder.write(
        "all/other/tree-sitter.json",
        r#"{"grammars": [{"file-types": ["txt"]}]}"#,
    );
    folder
}

fn loader(folder: &Folder, local: &str) -> Loader {
    let mut loader = folder.loader(folder.options(), local);
    loader.add_built_in(BUILT_IN);
    loader.add_parser_directories(&[folder.path("absent"), folder.path("all")]);
    loader
}

fn name(grammar: Option<&Grammar>) -> &str {
    grammar.map_or("none", Grammar::name)
}

#[test]
fn a_file_gets_its_grammar() {
    let folder = installed();
    let (away, inside) = (loader(&folder, "empty"), loader(&folder, "local"));
    for (path, text, when_away, when_inside) in [
        ("a.b/main.c", "", "c", "c"),
        ("a.h", "int x;", "c", "c"),
        ("a.h", "int x;\nclass A;", "cpp", "cpp"),
        ("a.h", "\u{FEFF}class A;", "cpp", "cpp"),
        ("a.d.h", "", "header", "header"),
        ("Headerfile", "", "header", "header"),
        ("a.x.h", "", "c", "c"),
        ("a.sh", "", "shell", "shell"),
        ("run", "#!/bin/sh\r\nls", "shell", "local"),
        ("run", "ls\n#!/bin/sh", "none", "local"),
        ("a.json", "", "json", "local"),
        ("a.txt", "", "none", "local"),
    ] {
        let (path, text) = (Path::new(path), text.as_bytes());
        assert_eq!(
            name(away.choose(None, Some(path), text).unwrap()),
            when_away,
            "{path:?}"
        );
        assert_eq!(
            name(inside.choose(None, Some(path), text).unwrap()),
            when_inside,
            "{path:?}"
        );
        assert_eq!(name(inside.by_file(path, text)), when_away, "{path:?}");
    }
    assert!(away.knows_file_type(Path::new("a.json")) && !away.knows_file_type(Path::new("a.txt")));
    let wide = "\u{FEFF}#!/bin/sh\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    assert_eq!(
        name(away.by_file(Path::new("run"), &wide.collect::<Vec<_>>())),
        "shell"
    );
    assert!(folder.notices().is_empty());
}

#[test]
fn scopes_names_and_injections_select_grammars() {
    let folder = installed();
    let loader = loader(&folder, "local");
    assert_eq!(
        name(
            loader
                .choose(Some("source.c"), Some(Path::new("a.sh")), b"")
                .unwrap()
        ),
        "c"
    );
    let error = loader.choose(Some("source.d"), None, b"").unwrap_err();
    let message = error.to_string();
    let known =
        message.strip_prefix("no grammar has the name or scope `source.d`; the known ones are: ");
    assert!(known.unwrap().split(", ").any(|it| it == "source.c"));
    assert_eq!(
        ["shell", "g", "d"].map(|n| name(loader.by_name(n))),
        ["shell", "local", "none"]
    );
    folder.write(
        "empty/tree-sitter.json",
        r#"{"grammars": [{"name": "c-sharp"}]}"#,
    );
    assert_eq!(
        name(folder.loader(folder.options(), "empty").by_name("c_sharp")),
        "c-sharp"
    );
    let injected = ["cpp", "cpp-h", "json", "lua"].map(|n| name(loader.by_injection(n)));
    assert_eq!(injected, ["cpp", "header", "json", "none"]);
}

#[test]
fn a_local_grammar_outranks_others_that_claim_the_same() {
    let folder = installed();
    let entry = json!({"name": "mine", "scope": "source.json", "file-types": ["json", "c"]});
    folder.write(
        "local/tree-sitter.json",
        json!({"grammars": [entry]}).to_string(),
    );
    let loader = loader(&folder, "local");
    assert_eq!(name(loader.by_scope("source.json")), "mine");
    assert_eq!(
        ["a.json", "a.c"].map(|path| name(loader.by_file(Path::new(path), b""))),
        ["mine"; 2]
    );
}

#[test]
fn queries_are_the_listed_files_or_the_usual_one() {
    let entry = json!({"name": "sub", "path": "./sub", "highlights": ["a.scm", "b.scm"], "locals": "absent.scm"});
    let folder = Folder::with(&[
        (
            "tree-sitter.json",
            &json!({"grammars": [{"name": "first"}, entry]}).to_string(),
        ),
        ("sub/grammar.js", ""),
        ("a.scm", "; a"),
        ("b.scm", "\u{FEFF}(b)\n"),
        ("queries/tags.scm", "(tags)\n"),
    ]);
    // From inside one grammar of a repository, the description above applies.
    let loader = folder.loader(folder.options(), "sub");
    let [grammar] = loader.grammars().collect::<Vec<_>>()[..] else {
        panic!("not one grammar")
    };
    assert_eq!(
        (grammar.name(), grammar.dir()),
        ("sub", Some(&*folder.path("sub")))
    );
    assert_eq!(grammar.query(QueryKind::Highlights).unwrap(), "; a\n(b)\n");
    assert_eq!(grammar.query(QueryKind::Tags).unwrap(), "(tags)\n");
    assert_eq!(grammar.query(QueryKind::Injections).unwrap(), "");
    assert!(
        grammar
            .query(QueryKind::Locals)
            .unwrap_err()
            .to_string()
            .contains("absent.scm")
    );
}

#[test]
fn a_faulty_description_is_reported_and_the_grammar_still_loads() {
    let folder = Folder::with(&[
        ("grammar.js", &grammar_js("'a'")),
        ("tree-sitter.json", "{\n\"grammars\": 1}"),
    ]);
    assert_eq!(folder.parse("x"), "(a)");
    let notice = &folder.notices()[0];
    assert!(
        notice.starts_with("ignoring tree-sitter.json: ") && notice.contains("line 2"),
        "{notice}"
    );
}

#[test]
fn a_built_in_grammar_has_a_language_and_queries() {
    let json = r#"{"name": "json", "rules": {"a": {"type": "STRING", "value": "x"}}}"#;
    let tables = compile(json, &CompileOptions::default())
        .unwrap()
        .tables
        .to_bytes()
        .leak();
    let mut loader = Loader::new(Folder::with(&[]).options());
    loader.add_built_in(BuiltIn { tables, ..BUILT_IN });
    let grammar = loader.by_name("json").unwrap();
    assert_eq!(parse(&loader.language(grammar).unwrap(), "x"), "(a)");
    assert_eq!(grammar.query(QueryKind::Highlights).unwrap(), "(a) @b");
}

#[test]
fn the_configuration_expands_the_home_folder_and_keeps_other_keys() {
    let json = json!({"parser-directories": ["~/a", "$HOME/b", "/c/~"], "theme": {"keyword": 1}});
    let folder = Folder::with(&[("config.json", &json.to_string())]);
    let config = Config::load(Some(&folder.path("config.json"))).unwrap();
    let home = std::env::home_dir().unwrap();
    assert_eq!(
        config.parser_directories,
        [home.join("a"), home.join("b"), "/c/~".into()]
    );
    assert_eq!(config.other["theme"], json["theme"]);
    assert!(Config::load(Some(&folder.path("absent.json"))).is_err());
}
