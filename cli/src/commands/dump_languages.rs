//! `treewright dump-languages`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use treewright_grammars::BUILT_IN;
use treewright_loader::{Config, Loader, Options, store_dir};

use super::Verdict;
use crate::console;

#[derive(clap::Args)]
pub struct DumpLanguages {
    /// Read this config.json instead of the user's
    #[arg(long, value_name = "FILE")]
    config_path: Option<PathBuf>,
}

impl DumpLanguages {
    pub fn run(&self) -> Result<Verdict> {
        let config = Config::load(self.config_path.as_deref())?;
        let mut loader = Loader::new(Options::default());
        loader.on_notice(console::warning);
        loader.add_directory(Path::new("."))?;
        loader.add_parser_directories(&config.parser_directories);
        loader.add_parser_directories(store_dir().as_slice());
        for &built_in in BUILT_IN {
            loader.add_built_in(built_in);
        }

        let mut out = io::stdout().lock();
        for grammar in loader.grammars() {
            let place = grammar.dir().map(Path::to_string_lossy);
            let file_types = grammar.file_types().join(", ");
            let lines = [
                ("name", Some(grammar.name())),
                ("scope", grammar.scope()),
                ("parser", place.as_deref().or(Some("built in"))),
                ("file_types", Some(&*file_types).filter(|t| !t.is_empty())),
                ("first_line_regex", grammar.first_line_regex()),
                ("content_regex", grammar.content_regex()),
                ("injection_regex", grammar.injection_regex()),
            ];
            for (key, value) in lines {
                if let Some(value) = value {
                    writeln!(out, "{key}: {value}")?;
                }
            }
            writeln!(out)?;
        }
        Ok(Verdict::Passed)
    }
}
