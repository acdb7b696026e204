//! A grammar's query files, compiled by both runtimes.

use anyhow::Result;

use crate::grammar::{Grammar, Sample};

/// The files that both accept, in the same order in each list.
#[derive(Default)]
pub(crate) struct QueryFiles {
    pub names: Vec<String>,
    pub ours: Vec<treewright::Query>,
    pub stock: Vec<tree_sitter::Query>,
    /// Every file's name, with how the two disagree about it if they do.
    pub faults: Vec<(String, Option<String>)>,
}

impl QueryFiles {
    pub fn compile(
        grammar: &Grammar,
        ours: &treewright::Language,
        stock: &tree_sitter::Language,
    ) -> Result<Self> {
        let mut files = Self::default();
        for Sample { name, text } in grammar.query_files()? {
            let source = String::from_utf8(text)?;
            // A file can be meant for a sister grammar, as TSX's are, and then both must refuse it.
            let fault = match (
                treewright::Query::new(ours, &source),
                tree_sitter::Query::new(stock, &source),
            ) {
                (Ok(mine), Ok(theirs)) => {
                    files.names.push(name.clone());
                    files.ours.push(mine);
                    files.stock.push(theirs);
                    None
                }
                (Err(mine), Err(theirs)) if mine.offset == theirs.offset => None,
                (mine, theirs) => Some(format!("{:?} for {:?}", mine.err(), theirs.err())),
            };
            files.faults.push((name, fault));
        }
        Ok(files)
    }
}
