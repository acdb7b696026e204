//! `treewright generate`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use treewright_generator::CompileOptions;
use treewright_generator::backend::{Abi, EmitError, Typed};
use treewright_generator::inspect::inspect;
use treewright_generator::project::{
    GenerateOptions, ProjectError, Target, generate, load_grammar,
};
use treewright_generator::source::{Notice, SourceError};
use treewright_report::Report as _;

use super::Verdict;
use crate::console;
use crate::inspect::{Automata, Selection, text, write_costs};
use crate::languages::JsRuntimeFlag;
use crate::render::counted;

#[derive(clap::Args)]
pub struct Generate {
    /// A grammar.js, a grammar.json, or a grammar's directory
    #[arg(default_value = ".")]
    grammar: PathBuf,
    /// The language that the parser is written in
    #[arg(long, value_enum, value_name = "LANGUAGE", default_value = "c")]
    target: TargetFlag,
    /// Also write a type for each kind of node (Rust), or nodes.h with the ids of kinds and fields (C)
    #[arg(long, conflicts_with = "no_parser")]
    typed: bool,
    /// As --typed, and semantic actions too: a trait (Rust), or a fold with callbacks (C)
    #[arg(long, conflicts_with = "no_parser")]
    actions: bool,
    /// Have a Rust action receive this child as a node, unevaluated
    #[arg(long, value_name = "RULE[.FIELD]", requires = "actions")]
    lazy: Vec<String>,
    /// The parser's ABI version: 14, 15 or latest
    #[arg(long, value_name = "VERSION", env = "TREE_SITTER_ABI_VERSION", default_value = "latest", value_parser = abi)]
    abi: Abi,
    /// Write only grammar.json and node-types.json
    #[arg(long)]
    no_parser: bool,
    /// Where the files go [default: src in the grammar's directory]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    js_runtime: JsRuntimeFlag,
    /// Do not merge parse states
    #[arg(long)]
    disable_optimizations: bool,
    /// Write each rule's number of states to standard error, and then the states of this rule; `-`
    /// for only the numbers, `*` for every state
    #[arg(long, value_name = "RULE", conflicts_with = "json_summary")]
    report_states_for_rule: Option<String>,
    /// List the files written
    #[arg(short, long)]
    log: bool,
    /// Write the warnings and the error to standard error as JSON
    #[arg(long, alias = "json")]
    json_summary: bool,
    /// Installers pass this, but no bindings are ever written.
    #[arg(long, hide = true)]
    no_bindings: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TargetFlag {
    /// parser.c
    C,
    /// parser.rs
    Rust,
    /// tables.json
    Json,
}

impl Generate {
    pub fn run(&self) -> Result<Verdict> {
        let options = GenerateOptions {
            output_dir: self.output.clone(),
            target: match self.target {
                TargetFlag::C => Target::C,
                TargetFlag::Rust => Target::Rust,
                TargetFlag::Json => Target::Json,
            },
            typed: self.typed_output()?,
            abi: self.abi,
            no_parser: self.no_parser,
            js_runtime: self.js_runtime.named(),
            merge_states: !self.disable_optimizations,
        };
        let mut diagnostics = Vec::new();
        let written = generate(&self.grammar, &options, &mut |notice| match notice {
            // Whether anyone reads what the grammar prints is no reason to stop.
            Notice::Console {
                text,
                is_error: false,
            } => drop(writeln!(io::stdout(), "{text}")),
            _ if self.json_summary => diagnostics.push(notice.to_string()),
            _ => console::grammar_notice(&notice),
        });
        let conflicts = match &written {
            Err(ProjectError::Source(SourceError::Conflicts(conflicts))) => Some(conflicts),
            _ => None,
        };
        if self.json_summary {
            let error = written.as_ref().err().map(ToString::to_string);
            console::notice(format_args!(
                "{:#}",
                serde_json::json!({ "diagnostics": diagnostics, "error": error, "conflicts": conflicts.map_or(&[][..], |conflicts| &conflicts.0) })
            ));
            return Ok(Verdict::passed_if(error.is_none()));
        }
        if let Some(conflicts) = conflicts {
            console::notice(conflicts.colored() + "\n");
            bail!(
                "the grammar has {}",
                counted(conflicts.0.len(), "unresolved conflict")
            );
        }
        for path in written?.iter().filter(|_| self.log) {
            console::notice(format_args!("Wrote {}", path.display()));
        }
        if let Some(rule) = &self.report_states_for_rule {
            self.report_states(rule, &options)?;
        }
        Ok(Verdict::Passed)
    }

    fn typed_output(&self) -> Result<Typed> {
        ensure!(
            !(self.typed || self.actions) || !matches!(self.target, TargetFlag::Json),
            "--typed and --actions are for the targets c and rust"
        );
        ensure!(
            self.lazy.is_empty() || matches!(self.target, TargetFlag::Rust),
            "--lazy is for the target rust; in C, the callback `enter` makes a node lazy"
        );
        Ok(match (self.actions, self.typed) {
            (true, _) => Typed::Actions {
                lazy: self.lazy.clone(),
            },
            (false, true) => Typed::Tree,
            (false, false) => Typed::No,
        })
    }

    /// Compiles again, since generating keeps no items. Whatever that says has been said.
    fn report_states(&self, rule: &str, options: &GenerateOptions) -> Result<()> {
        let source = load_grammar(&self.grammar, options.js_runtime.as_ref(), &mut drop)?;
        let options = CompileOptions {
            merge_states: options.merge_states,
            ..CompileOptions::default()
        };
        let (tables, notes) = inspect(&source, &options)?;
        let out = &mut io::BufWriter::new(io::stderr().lock());
        write_costs(out, &notes.costs)?;
        let automata = Automata::new(tables, Some(notes));
        let selection = match rule {
            "-" => return Ok(out.flush()?),
            "*" => Ok(Selection::All),
            _ => automata.named(rule),
        };
        writeln!(out)?;
        out.flush()?;
        // The parser is written, so a wrong name is no failure.
        match selection {
            Ok(Selection::Tokens(_)) => console::warning(format_args!(
                "`{rule}` is a token, so it has no parse states"
            )),
            Ok(selection) => text::states(out, &automata, &automata.parse_states(&selection))?,
            Err(error) => console::warning(error),
        }
        Ok(out.flush()?)
    }
}

/// Build scripts set the variable even when they have no value for it.
pub(super) fn abi(version: &str) -> Result<Abi, EmitError> {
    if version.is_empty() {
        Ok(Abi::default())
    } else {
        version.parse()
    }
}
