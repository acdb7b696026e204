//! The ordinary forms that a text file takes give the same parser, and writing loses nothing.

use std::fs;

use treewright_generator::project::{GenerateOptions, generate};
use treewright_system::files::replace_file;

use crate::{Folder, on_node};

/// One of each kind of file that `generate` reads, each with a character beyond ASCII.
const FILES: [(&str, &str); 8] = [
    (
        "grammar.js",
        "#!/usr/bin/env node\nimport a from './à part.mjs'; // é\nimport b from 'package';\n\
         export default grammar({name: 'g', rules: {s: _ => seq(`é\n`, a, b, require('./c.json').c)}});\n",
    ),
    ("à part.mjs", "// é\nexport default 'à';\n"),
    ("c.json", "{\n\"c\": \"ç\"\n}\n"),
    (
        "package.json",
        "{\n\"author\": \"é\", \"type\": \"module\"\n}\n",
    ),
    (
        "node_modules/package/package.json",
        "{\n\"main\": \"entrée.js\"\n}\n",
    ),
    (
        "node_modules/package/entrée.js",
        "// é\nmodule.exports = 'b'; // the end\n",
    ),
    (
        "tree-sitter.json",
        "{\"metadata\":\n{\"version\": \"1.2.3\", \"description\": \"é\"}}\n",
    ),
    (
        "json/grammar.json",
        "{\"name\": \"g\",\n\"rules\": {\"s\": {\"type\": \"STRING\", \"value\": \"é\"}}}\n",
    ),
];

fn forms(text: &str) -> [Vec<u8>; 5] {
    let (marked, crlf) = (format!("\u{FEFF}{text}"), text.replace('\n', "\r\n"));
    let both = format!("\u{FEFF}{crlf}");
    [
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        both.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        crlf.into_bytes(),
        text.trim_end().into(),
    ]
}

/// The contents of the files that are generated from the script, and then from the JSON.
fn outputs(folder: &Folder) -> Result<Vec<Vec<u8>>, String> {
    let mut outputs = Vec::new();
    for grammar in ["grammar.js", "json/grammar.json"] {
        let written = generate(
            &folder.path(grammar),
            &GenerateOptions::default(),
            &mut drop,
        );
        let written = written.map_err(|error| folder.message(error))?;
        outputs.extend(written.iter().map(|path| fs::read(path).unwrap()));
    }
    Ok(outputs)
}

#[test]
fn each_form_of_each_file_gives_the_same_parser() {
    let folder = Folder::with(&FILES);
    let clean = outputs(&folder).unwrap();
    assert!(String::from_utf8_lossy(&clean[0]).contains(r#""value": "é\n""#));
    for (name, text) in FILES {
        for (number, bytes) in forms(text).into_iter().enumerate() {
            folder.write(name, bytes);
            let found = outputs(&folder).unwrap_or_else(|error| panic!("{name} {number}: {error}"));
            assert!(found == clean, "{name} in form {number}");
        }
        folder.write(name, text);
    }
}

#[test]
fn legacy_bytes_are_blamed_on_their_file_unless_they_do_no_harm() {
    let folder = Folder::with(&FILES);
    let clean = outputs(&folder).unwrap();
    for (name, text) in FILES {
        folder.write(name, Vec::from_iter(text.chars().map(|c| c as u8)));
        if name == "package.json" || name.ends_with("entrée.js") {
            assert!(outputs(&folder).unwrap() == clean, "{name}");
        } else {
            let message = outputs(&folder).map(drop).unwrap_err();
            let line = 1 + text.lines().position(|line| !line.is_ascii()).unwrap();
            let expected = format!("cannot read {name}: line {line} is not valid UTF-8");
            assert!(message.contains(&expected), "{name}: {message}");
        }
        folder.write(name, text);
    }
}

/// What a kill can leave is what a reader can see at some moment.
#[test]
fn a_reader_sees_only_whole_files_while_they_are_generated() {
    let grammar = |count| {
        format!(
            "module.exports = grammar({{name: 'g', rules: {{
               s: _ => choice(...Array.from({{length: {count}}}, (_, i) => 'k' + i))}}}})"
        )
    };
    let folder = Folder::with(&[
        ("a/grammar.js", &grammar(99)),
        ("b/grammar.js", &grammar(9)),
    ]);
    let options = GenerateOptions {
        output_dir: Some(folder.path("out")),
        ..GenerateOptions::default()
    };
    let run = |name| generate(&folder.path(name), &options, &mut drop).unwrap();
    let paths = run("a");
    let read = || Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    let (old, _, new) = (read(), run("b"), read());
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            ["a", "b"]
                .repeat(5)
                .into_iter()
                .for_each(|name| drop(run(name)))
        });
        while !writer.is_finished() {
            for (index, seen) in read().iter().enumerate() {
                assert!(*seen == old[index] || *seen == new[index]);
            }
        }
    });
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real", "old")]);
    fs::set_permissions(folder.path("real"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    replace_file(&folder.path("link"), "new").unwrap();
    assert_eq!(folder.read("real"), "new");
    let permissions = fs::metadata(folder.path("real")).unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o750);

    fs::remove_file(folder.path("real")).unwrap();
    symlink("link", folder.path("outer")).unwrap();
    replace_file(&folder.path("outer"), "newer").unwrap();
    assert_eq!(folder.read("real"), "newer");

    symlink("circle", folder.path("circle")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(folder.path("socket")).unwrap();
    for name in ["circle", "socket"] {
        replace_file(&folder.path(name), "text").unwrap_err();
        assert!(!folder.path(name).symlink_metadata().unwrap().is_file());
    }
}

#[test]
#[ignore = "needs Node"]
fn what_an_outside_runtime_misreads_is_refused() {
    let folder = Folder::with(&[]);
    folder.write(
        "grammar.js",
        b"module.exports = grammar({name: 'g', rules: {s: _ => '\xE9'}})",
    );
    let message = folder.message(folder.load_with(&on_node()).0.unwrap_err());
    assert_eq!(message, "cannot read grammar.js: line 1 is not valid UTF-8");
}
