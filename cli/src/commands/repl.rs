//! `treewright repl`

use anyhow::Result;

use super::Verdict;
use crate::languages::LanguageFlags;
use crate::repl::{self, Settings};
use crate::workbench::{LiveGrammar, Target};

#[derive(clap::Args)]
pub struct Repl {
    /// Parse fragments: each entry is one RULE, not a whole file
    #[arg(long, value_name = "RULE")]
    start: Option<String>,
    /// Print every node, with the text of the leaves
    #[arg(short, long)]
    cst: bool,
    /// Leave out the nodes' ranges
    #[arg(long)]
    no_ranges: bool,
    /// Build the tree of broken text from its best repair
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Repl {
    pub fn run(self) -> Result<Verdict> {
        let grammar = LiveGrammar::new(Target {
            flags: self.language,
            start: self.start,
            file: None,
            highlight_names: None,
        })?;
        let settings = Settings {
            cst: self.cst,
            ranges: !self.no_ranges,
            repair: self.repair,
            multiline: false,
            query: None,
        };
        repl::run(grammar, settings)?;
        Ok(Verdict::Passed)
    }
}
