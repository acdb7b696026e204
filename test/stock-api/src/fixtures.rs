//! The languages and queries that the tests ask for.
//!
//! Published grammars come with their own `parser.c`, which `run` has compiled. All others go through
//! `treewright generate`, for both runtimes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use tree_sitter::Language;
use tree_sitter_highlight::HighlightConfiguration;
use tree_sitter_language::LanguageFn;

const WORK: &str = env!("STOCK_API_WORK");

pub fn fixtures_dir() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `path` is a published grammar's name, or its repository's and then its own.
pub fn get_language(path: &str) -> Language {
    let name = path.rsplit('/').next().unwrap();
    let library = Path::new(WORK).join(format!("published/{name}/parser.so"));
    load(&library, &name.replace('-', "_"))
}

pub fn get_language_queries_path(name: &str) -> PathBuf {
    Path::new(WORK).join(format!("published/{name}/queries"))
}

pub fn get_highlight_config(
    name: &str,
    injections: Option<&str>,
    highlight_names: &[String],
) -> HighlightConfiguration {
    let read = |file| fs::read_to_string(get_language_queries_path(name).join(file));
    let mut config = HighlightConfiguration::new(
        get_language(name),
        name,
        &read("highlights.scm").unwrap(),
        &injections.map_or(String::new(), |file| read(file).unwrap()),
        &read("locals.scm").unwrap_or_default(),
    )
    .unwrap();
    config.configure(highlight_names);
    config
}

pub fn get_test_fixture_language(name: &str) -> Language {
    let folder = fixtures_dir().join("test_grammars").join(name);
    let json = load_grammar_file(&folder.join("grammar.js"), None).unwrap();
    let (name, code) = generate_parser(&json).unwrap();
    get_test_language(&name, &code, Some(&folder))
}

/// The `grammar.json` of a `grammar.js`.
pub fn load_grammar_file(path: &Path, _runtime: Option<&str>) -> io::Result<String> {
    generate("grammar.js", &fs::read_to_string(path)?, "grammar.json")
}

/// The name and the `parser.c` of a `grammar.json`.
pub fn generate_parser(json: &str) -> io::Result<(String, String)> {
    let code = generate("grammar.json", json, "parser.c")?;
    let (_, rest) = json.split_once("\"name\"").expect("a grammar has a name");
    let name = rest.split('"').nth(1).expect("the name is a string");
    Ok((name.to_owned(), code))
}

/// Compiles a parser, with the `scanner.c` in `folder` if there is one.
pub fn get_test_language(name: &str, code: &str, folder: Option<&Path>) -> Language {
    let scratch = tempfile::tempdir().unwrap();
    let library = scratch.path().join("parser.so");
    fs::write(scratch.path().join("parser.c"), code).unwrap();
    let mut compiler = Command::new("cc");
    compiler.current_dir(&scratch);
    compiler.args(["-shared", "-fPIC", "parser.c", "-o", "parser.so"]);
    compiler.arg(format!("-I{WORK}/include"));
    compiler.arg(format!("-DGRAMMAR={name}"));
    compiler.args((folder.map(|it| it.join("scanner.c"))).filter(|it| it.exists()));
    assert!(compiler.status().unwrap().success());
    load(&library, name)
}

/// One of the files that `treewright generate` makes of a text.
fn generate(input: &str, text: &str, output: &str) -> io::Result<String> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join(input), text)?;
    // Without this file the parser would have ABI 14, which lists no subtypes.
    let manifest = r#"{"grammars": [], "metadata": {"version": "0.0.0"}}"#;
    fs::write(scratch.path().join("tree-sitter.json"), manifest)?;
    let result = Command::new(env::var_os("TREEWRIGHT_BIN").expect("`run` sets TREEWRIGHT_BIN"))
        .current_dir(&scratch)
        .args(["generate", input, "--output", "src"])
        .output()?;
    if !result.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&result.stderr)));
    }
    fs::read_to_string(scratch.path().join("src").join(output))
}

fn load(library: &Path, name: &str) -> Language {
    // SAFETY: the library is a parser, whose function has this type. It is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library).unwrap()));
        let function = library.get(format!("tree_sitter_{name}").as_bytes());
        LanguageFn::from_raw(*function.unwrap()).into()
    }
}
