//! The arguments of the commands that look at a grammar's source and never run its parser.

use std::path::{Path, PathBuf};

use anyhow::Result;
use treewright_generator::project::{ProjectError, load_grammar};
use treewright_generator::source::GrammarSource;
use treewright_loader::{Notice, stand_in};

use crate::console;
use crate::languages::JsRuntimeFlag;

#[derive(clap::Args)]
pub struct GrammarFlags {
    /// A grammar.js, a grammar.json, or a grammar's directory [default: .]
    grammar: Option<PathBuf>,
    /// The same, as other commands take it
    #[arg(short = 'p', long, value_name = "DIR", conflicts_with = "grammar")]
    grammar_path: Option<PathBuf>,
    #[command(flatten)]
    js_runtime: JsRuntimeFlag,
}

impl GrammarFlags {
    /// Like `parse`, this falls back on `src/grammar.json` if `grammar.js` lacks a module.
    pub fn load(&self) -> Result<GrammarSource> {
        let path = self.grammar.as_deref().or(self.grammar_path.as_deref());
        let path = path.unwrap_or(Path::new("."));
        let runtime = self.js_runtime.named().unwrap_or_default();
        let load = |path: &Path| {
            load_grammar(path, Some(&runtime), &mut |notice| {
                console::grammar_notice(&notice)
            })
        };
        let result = load(path);
        if let Err(ProjectError::Source(error)) = &result
            && let Some(module) = error.missing_module()
            && let Some(json) = stand_in(path, module)?
        {
            console::notice(Notice::UsedGrammarJson {
                path: json.clone(),
                module: module.to_owned(),
            });
            return Ok(load(&json)?);
        }
        Ok(result?)
    }
}
