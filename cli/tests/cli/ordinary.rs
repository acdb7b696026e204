//! Files as editors and other systems save them give the same results as clean ones.

use std::fs;

use crate::project::{FORMS, Project, assert_contains, utf16};

const GRAMMAR: &str = "module.exports = grammar({
  name: 'words',
  extras: $ => [/\\s/, $.comment],
  rules: {
    items: $ => repeat(choice($.word, $.number, $.quote)),
    quote: _ => /'[^']*'/,
    word: _ => /[a-zé]+/,
    number: _ => /[0-9]+/,
    comment: _ => /#.*/,
  },
});";

const SOURCE: &str = "my téxts/a b.words";

/// Each kind of file, with its text and the commands that read it. Commas separate arguments.
#[rustfmt::skip]
const KINDS: &[(&str, &str, &[&str])] = &[
    (SOURCE, "café 1\ntwo '[3]'\n", &[
        "parse,@", "parse,--cst,@", "parse,--xml,@", "parse,--json-tree,@", "parse,--dot,@",
        "query,queries/tags.scm,@", "highlight,--color=always,@", "highlight,--html,@", "tags,@",
    ]),
    ("queries/highlights.scm", "; é\n(number) @number\n(word) @variable\n((word) @keyword\n (#eq? @keyword \"café\"))\n", &[
        "highlight,--html,@", "highlight,--html,--query-paths,queries/highlights.scm,--,@", "query,queries/highlights.scm,@", "test",
    ]),
    ("queries/injections.scm", "((quote) @injection.content\n (#set! injection.language \"json\")) ; é\n", &["highlight,--html,@"]),
    ("queries/locals.scm", "; é\n((word) @local.definition\n (#eq? @local.definition \"café\"))\n", &["tags,@"]),
    ("queries/tags.scm", "((word) @name @reference.call (#is-not? local))\n(number) @name @definition.constant\n", &["tags,@", "test"]),
    ("queries/folds.scm", "; é\n(quote) @fold\n", &["test"]),
    ("test/corpus/ä b.txt", "===\nthé\n:language(words)\n===\ncafé\n1\n---\n; why\n(items\n  (word)\n  (number))\n\n===\nlast\n:cst\n===\na\n---\n0:0 - 0:1   items\n0:0 - 0:1     word `a`\n", &[
        "test", "test,--update", "parse,-n,1", "highlight,-n,1", "fuzz,--seed,1,--iterations,1,-i,thé,--replay",
    ]),
    ("test/highlight/ä b.words", "café 1\n# <- keyword\n#    ^ number\n", &["test"]),
    ("test/tags/ä b.words", "né 1\n# <- reference.call\n#  ^ definition.constant\n", &["test"]),
    ("test/folds/ä b.words", "é 'a'\n#  ^ fold\n", &["test"]),
    ("tree-sitter.json", "{\"grammars\": [{\"name\": \"words\", \"scope\": \"source.wörds\", \"file-types\": [\"words\"]}],\n\"metadata\": {\"version\": \"1.2.3\"}}\n", &[
        "parse,--scope,source.wörds,@", "dump-languages", "version", "generate,-o,out", "init,--yes,--name,other",
    ]),
    ("öld/package.json", "{\"tree-sitter\": [\n{\"path\": \"..\", \"scope\": \"source.öld\"}]}\n", &["parse,-p,öld,--scope,source.öld,@"]),
    ("my cönfig.json", "{\"parser-directories\": [\"é\"],\n\"theme\": {\"number\": \"#123456\"}}\n", &[
        "highlight,--html,--config-path,my cönfig.json,@", "dump-languages,--config-path,my cönfig.json",
    ]),
    ("my päths", "my téxts/a b.words\n\ntest/tags/*\n", &["parse,--paths,my päths", "tags,--paths,my päths"]),
    ("my nämes", "number ; é\n\"keyword\"\n", &["highlight,-q,--check,--captures-path,my nämes,@"]),
];

const TABLES: &str = "my täbles/tables.json";

fn project() -> Project {
    let project = Project::with_grammar(GRAMMAR);
    for (name, text, _) in KINDS {
        project.write(name, text);
    }
    project.run(&["test"]).exits(0);
    project
}

/// All that a command says, but for its speed. A source's form changes positions, so for one of
/// those the numbers and the padding go too.
fn result(project: &Project, command: &str, changed: &str) -> String {
    let output = project.run(&Vec::from_iter(command.replace('@', SOURCE).split(',')));
    let all = format!("{}{}", output.stdout, output.stderr);
    let lines = all
        .lines()
        .filter_map(|it| it.split("average speed").next());
    let mut text = Vec::from_iter(lines).join("\n");
    text.retain(|it| changed != SOURCE || !(it.is_ascii_digit() || it == ' '));
    format!("{text}\nexit {}", output.code)
}

#[test]
fn every_kind_of_file_gives_the_same_results_in_every_form() {
    let project = project();
    (project.run(&["generate", "--target", "json", "-o", "my täbles"])).exits(0);
    let tables = project.read(TABLES);
    let with_tables = [
        "parse,--tables,my täbles/tables.json,@",
        "inspect,--tables,my täbles/tables.json",
    ];
    for &(name, text, commands) in KINDS.iter().chain([&(TABLES, &*tables, &with_tables[..])]) {
        for command in commands {
            project.write(name, "");
            let without = result(&project, command, name);
            project.write(name, text);
            let clean = result(&project, command, name);
            assert_ne!(without, clean, "{command} does not depend on {name}");
            for (form, save) in FORMS {
                project.write(name, save(text));
                assert_eq!(
                    result(&project, command, name),
                    clean,
                    "{command}, {name}, {form}"
                );
            }
            project.write(name, text);
        }
    }
}

#[test]
fn legacy_bytes_outside_a_source_get_the_file_and_the_cause() {
    let project = project();
    for &(name, text, commands) in &KINDS[1..] {
        project.write(name, [b"\n\xe9", text.as_bytes()].concat());
        let message = format!("{name}: line 2 is not valid UTF-8");
        assert_contains(&result(&project, commands[0], name), &message);
        project.write(name, text);
    }
}

#[test]
fn positions_refer_to_the_files_own_bytes() {
    let project = project();
    project.write("queries/tags.scm", "(quote) @name @definition.constant");
    let marked = "\u{feff}é 'a\né🌳'";
    for (bytes, start, end) in [
        (marked.as_bytes()[3..].to_vec(), 3, 7),
        (marked.as_bytes().to_vec(), 6, 7),
        (utf16(marked, u16::to_le_bytes), 6, 8),
        (utf16(marked, u16::to_be_bytes), 6, 8),
    ] {
        project.write("a.words", bytes);
        let says = |arguments: &[&str], part: String| {
            assert_contains(
                project.run(&[arguments, &["a.words"]].concat()).exits(0),
                &part,
            );
        };
        says(&["parse"], format!("(quote [0, {start}] - [1, {end}])"));
        says(&["parse", "--cst"], format!("- 1:{end} "));
        says(&["tags"], format!("def (0, {start}) - (1, {end}) `é 'a`"));
        says(
            &["query", "queries/tags.scm"],
            format!("start: (0, {start}), end: (1, {end})"),
        );
    }
}

#[test]
fn legacy_bytes_in_a_source_are_parsed_as_they_are() {
    let project = project();
    project.write("a.words", b"'\xe9\xe9\n\xe9' 12\n");
    let output = |arguments: &[&str]| project.run(&[arguments, &["a.words"]].concat()).stdout;
    assert_contains(&output(&["parse"]), "(number [1, 3] - [1, 5])");
    assert_contains(&output(&["tags"]), "def (1, 3) - (1, 5) `\u{fffd}' 12`");
    assert_contains(
        &output(&["query", "queries/tags.scm"]),
        "start: (1, 3), end: (1, 5)",
    );
    assert_eq!(output(&["highlight"]), "'\u{fffd}\u{fffd}\n\u{fffd}' 12\n");
}

#[test]
fn version_keeps_each_files_form() {
    let project = Project::new();
    let files = |version: &str| {
        [
            (
                "tree-sitter.json",
                format!("{{\"metadata\":\n{{\"version\": \"{version}\"}}}}\n"),
            ),
            (
                "Cargo.toml",
                format!("[package] # é\nversion = \"{version}\"\n"),
            ),
            ("Makefile", format!("# é\nVERSION := {version}\n")),
        ]
    };
    for (form, save) in FORMS {
        for (name, text) in files("1.2.3") {
            project.write(name, save(&text));
        }
        project.run(&["version", "--bump", "minor"]).exits(0);
        for (name, text) in files("1.3.0") {
            assert_eq!(
                fs::read(project.path(name)).unwrap(),
                save(&text),
                "{name}, {form}"
            );
        }
    }
}
