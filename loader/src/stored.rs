//! A language from a `tables.json`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use treewright::Language;
use treewright_generator::scanner::find_in;
use treewright_system::files::{read_text, real_path};
use treewright_tables::Tables;

use crate::config::read_json;
use crate::tables::ValidTables;
use crate::{LoadError, Loader, scanner};

impl Loader {
    /// The language of a `tables.json`. If it has external tokens, this compiles the scanner that
    /// lies beside it, or else that of the grammar in `dir`, and later runs it.
    pub fn language_of_tables(&self, path: &Path, dir: &Path) -> Result<Language, LoadError> {
        let tables = read_tables(path)?;
        let count = tables.vocabulary.external_tokens.len();
        if count == 0 {
            return Ok(Language::from_tables(tables)?);
        }
        let beside = path.with_file_name("scanner.c");
        let source = (beside.parent().and_then(find_in)).or_else(|| scanner::find(dir));
        let source = source.and_then(|source| real_path(source).ok());
        let source = source.ok_or(LoadError::NoScanner(beside))?;
        // A scanner reads one flag for each of the tokens that it was written for.
        if let Some(expected) = external_count(&source).filter(|&expected| expected != count) {
            let cause = format!(
                "it has {count} external tokens, but the grammar of {} has {expected}",
                source.display()
            );
            return Err(faulty(path, cause));
        }
        scanner::build(&source, &[], self)?.into_language(ValidTables::new(tables)?)
    }
}

/// The tables in a `tables.json`.
pub fn read_tables(path: &Path) -> Result<Tables, LoadError> {
    Tables::from_json(&read_text(path)?).map_err(|error| {
        let (line, column, cause) = (error.line, error.column, error.cause);
        faulty(path, format!("line {line}, column {column}: {cause}"))
    })
}

fn faulty(path: &Path, cause: String) -> LoadError {
    LoadError::Config {
        path: path.to_owned(),
        cause,
    }
}

/// How many `externals` the `grammar.json` beside a scanner has.
fn external_count(scanner: &Path) -> Option<usize> {
    #[derive(Deserialize)]
    struct Grammar {
        externals: Vec<IgnoredAny>,
    }
    let grammar: Grammar = read_json(&scanner.with_file_name("grammar.json")).ok()?;
    Some(grammar.externals.len())
}
