//! The arguments of the commands that look at a grammar's source and never run its parser.

use std::path::{Path, PathBuf};

use anyhow::Result;
use treewright_generator::project::{ProjectError, load_grammar};
use treewright_generator::source::GrammarSource;
use treewright_loader::{Loader, Options};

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
    fn path(&self) -> &Path {
        let path = self.grammar.as_deref().or(self.grammar_path.as_deref());
        path.unwrap_or(Path::new("."))
    }

    /// The folder that holds the grammar's `src` and `queries`.
    pub fn directory(&self) -> &Path {
        let path = self.path();
        match path.parent().filter(|_| path.is_file()) {
            Some(folder) if folder.ends_with("src") => folder.parent().unwrap_or(folder),
            folder => folder.unwrap_or(path),
        }
    }

    /// Like `parse`, this falls back on `src/grammar.json` if `grammar.js` lacks a module.
    pub fn load(&self) -> Result<GrammarSource> {
        let path = self.path();
        let notify = &mut |notice| console::grammar_notice(&notice);
        match load_grammar(path, self.js_runtime.named().as_ref(), notify) {
            Err(ProjectError::Source(error)) if path.is_dir() => {
                let mut loader = Loader::new(Options::default());
                loader.on_notice(console::notice);
                let dir = path.strip_prefix(".").unwrap_or(path);
                Ok(loader.stand_in(&dir.join("grammar.js"), error)?)
            }
            result => Ok(result?),
        }
    }
}
