//! The grammar behind the language of a corpus test, as it is written.

use std::path::Path;

use anyhow::{Context, Result};
use treewright_generator::project::{ProjectError, load_grammar};
use treewright_generator::source::GrammarSource;
use treewright_loader::Grammar;
use treewright_system::files::real_path;

use crate::languages::{LanguageFlags, Languages};

/// The grammar of a test that has this `:language`, or none.
pub fn grammar_of<'a>(languages: &'a Languages, name: Option<&str>) -> Result<&'a Grammar> {
    let grammar = match name {
        Some(name) => languages.loader().by_name(name),
        None => languages.choose(None, b"")?,
    };
    grammar.context("this needs the grammar itself; name its directory with --grammar-path")
}

/// Loading its language has already said all that there is to say of it.
pub fn source_of(
    grammar: &Grammar,
    languages: &Languages,
    flags: &LanguageFlags,
) -> Result<GrammarSource> {
    let dir = grammar.dir().with_context(|| {
        format!(
            "`{}` is built in; name a grammar's directory with --grammar-path",
            grammar.name()
        )
    })?;
    // Places are shown as this path leads to them.
    let here = real_path(Path::new("."))?;
    let dir = &Path::new(".").join(dir.strip_prefix(here).unwrap_or(dir));
    match load_grammar(dir, flags.js_runtime.named().as_ref(), &mut drop) {
        Err(ProjectError::Source(error)) => Ok(languages
            .loader()
            .stand_in(&dir.join("grammar.js"), error)?),
        result => Ok(result?),
    }
}
