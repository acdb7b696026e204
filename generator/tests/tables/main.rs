//! What grammars compile to, and which are rejected.

#![cfg(feature = "js")]

mod interpreter;
mod lexing;
mod limits;
mod parsing;
mod rejections;
mod vocabulary;

use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_generator::{CompileOptions, Compiled, GrammarError, compile};

fn grammar_json(shorthand: &str) -> String {
    source(shorthand).json().to_owned()
}

/// The grammar for a shorthand: rules as `name: expression`, and after ` | ` any options. Neither
/// is wrapped in functions.
fn source(shorthand: &str) -> GrammarSource {
    let (rules, options) = shorthand.split_once(" | ").unwrap_or((shorthand, ""));
    let script = format!(
        "const $ = new Proxy({{}}, {{get: (_, name) => sym(name)}});
         const many = (length, make) => Array.from({{length}}, (_, i) => make(i));
         const lazy = object => Object.fromEntries(
           Object.entries(object).map(([key, value]) => [key, () => value]));
         const {{reserved: sets = {{}}, ...options}} = {{{options}}};
         module.exports = grammar(
           {{name: 'test', rules: lazy({{{rules}}}), reserved: lazy(sets), ...lazy(options)}});"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grammar.js");
    std::fs::write(&path, script).unwrap();
    let source = GrammarSource::load(&path, &SourceOptions::default(), &mut |_| {});
    source.unwrap_or_else(|error| panic!("{shorthand}: {error}"))
}

fn try_compile(shorthand: &str) -> Result<Compiled, GrammarError> {
    let compiled = compile(&grammar_json(shorthand), &CompileOptions::default())?;
    compiled.tables.validate().unwrap();
    Ok(compiled)
}

fn compiled(shorthand: &str) -> Compiled {
    try_compile(shorthand).unwrap_or_else(|error| panic!("{shorthand}: {error}"))
}

/// Each case is a grammar, an input, and its tree or `ERROR`.
fn check_trees(cases: &[(&str, &[u8], &str)]) {
    for &(grammar, input, expected) in cases {
        let tree = interpreter::parse(&compiled(grammar).tables, input);
        let input = input.escape_ascii();
        assert_eq!(
            tree.as_deref().unwrap_or("ERROR"),
            expected,
            "{grammar} on {input}"
        );
    }
}
