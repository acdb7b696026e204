//! A language from a `tables.json`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use treewright::Language;
use treewright_generator::files::read_text;
use treewright_generator::scanner::find_in;
use treewright_tables::Tables;

use crate::{LoadError, Loader, scanner};

impl Loader {
    /// The language of a `tables.json`. If it has external tokens, this compiles the scanner that
    /// lies beside it, or else that of the grammar in `dir`, and later runs it.
    pub fn language_of_tables(&self, path: &Path, dir: &Path) -> Result<Language, LoadError> {
        let faulty = |cause| LoadError::Config {
            path: path.to_owned(),
            cause,
        };
        let tables = Tables::from_json(&read_text(path)?).map_err(|error| {
            faulty(format!(
                "line {}, column {}: {}",
                error.line, error.column, error.cause
            ))
        })?;
        let count = tables.vocabulary.external_tokens.len();
        if count == 0 {
            return Ok(Language::from_tables(tables)?);
        }
        let beside = path.with_file_name("scanner.c");
        let source = (beside.parent().and_then(find_in)).or_else(|| scanner::find(dir));
        let source = source.and_then(|source| source.canonicalize().ok());
        let source = source.ok_or(LoadError::NoScanner(beside))?;
        // A scanner reads one flag for each of the tokens that it was written for.
        if let Some(expected) = external_count(&source).filter(|&expected| expected != count) {
            return Err(faulty(format!(
                "it has {count} external tokens, but the grammar of {} has {expected}",
                source.display()
            )));
        }
        scanner::build(&source, &[], self)?.into_language(tables)
    }
}

/// How many `externals` the `grammar.json` beside a scanner has.
fn external_count(scanner: &Path) -> Option<usize> {
    #[derive(Deserialize)]
    struct Grammar {
        externals: Vec<IgnoredAny>,
    }
    let json = read_text(&scanner.with_file_name("grammar.json")).ok()?;
    Some(serde_json::from_str::<Grammar>(&json).ok()?.externals.len())
}
