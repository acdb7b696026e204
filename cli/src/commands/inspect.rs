//! `treewright inspect`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use treewright_generator::CompileOptions;
use treewright_generator::inspect::inspect;
use treewright_loader::read_tables;
use treewright_tables::StateId;

use super::Verdict;
use crate::console;
use crate::grammar_flags::GrammarFlags;
use crate::inspect::{Automata, Selection, dot, text};

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    grammar: GrammarFlags,
    /// Read this tables.json instead of a grammar
    #[arg(long, value_name = "FILE", conflicts_with_all = ["grammar", "grammar_path"])]
    tables: Option<PathBuf>,
    /// Only these parse states
    #[arg(short, long, value_name = "N", value_delimiter = ',', group = "part")]
    state: Vec<usize>,
    /// Only the states of this rule or token
    #[arg(
        short,
        long,
        value_name = "NAME",
        group = "part",
        allow_hyphen_values = true
    )]
    rule: Option<String>,
    /// Every state, which is the default for --dot and --lexer
    #[arg(short, long, group = "part")]
    all: bool,
    /// Show the lexer instead of the parser
    #[arg(long)]
    lexer: bool,
    /// Print a graph for Graphviz
    #[arg(long)]
    dot: bool,
}

impl Inspect {
    pub fn run(&self) -> Result<Verdict> {
        let automata = self.load()?;
        let count = automata.tables.parser.states.len();
        let selection = match &self.rule {
            Some(name) => automata.named(name)?,
            None if self.state.is_empty() => Selection::All,
            None => {
                let id = |&state: &usize| {
                    ensure!(
                        state < count,
                        "there is no parse state {state}; they go from 0 to {}",
                        count - 1
                    );
                    Ok(state as StateId)
                };
                Selection::States(self.state.iter().map(id).collect::<Result<_>>()?)
            }
        };

        let out = &mut BufWriter::new(io::stdout().lock());
        if self.lexer || matches!(selection, Selection::Tokens(_)) {
            let parts = automata.lexer_parts(&selection);
            ensure!(
                !parts.is_empty(),
                "the lexer has no states for that: it reads no token, or only the scanner's"
            );
            let write = if self.dot { dot::lexer } else { text::lexer };
            write(out, &automata, &parts)?;
        } else if self.dot {
            dot::parser(out, &automata, &selection)?;
        } else if self.all || !matches!(selection, Selection::All) {
            text::states(out, &automata, &automata.parse_states(&selection))?;
        } else {
            text::summary(out, &automata)?;
        }
        out.flush()?;
        Ok(Verdict::Passed)
    }

    fn load(&self) -> Result<Automata> {
        if let Some(path) = &self.tables {
            return Ok(Automata::new(read_tables(path)?, None));
        }
        let (tables, notes) = inspect(&self.grammar.load()?, &CompileOptions::default())?;
        if notes.has_conflicts {
            console::warning(
                "the grammar has conflicts, which are shown as forks; `check` explains them",
            );
        }
        Ok(Automata::new(tables, Some(notes)))
    }
}
