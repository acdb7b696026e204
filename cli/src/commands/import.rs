//! `treewright import`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use treewright_generator::project::{GenerateOptions, find_grammar, generate};
use treewright_import::{Options, Source, import};
use treewright_system::files::{read_text, replace_file};

use super::Verdict;
use crate::console;
use crate::scaffold::{self, Binding, Manifest};

#[derive(clap::Args)]
pub struct Import {
    /// A Yacc file (.y) with its Lex file (.l), a .lalrpop file, or a Pegasus .grammar file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The new project's directory, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The grammar's name [default: that of the first file]
    #[arg(long, value_parser = scaffold::grammar_name)]
    name: Option<String>,
    /// The rule to start from [default: the grammar's own]
    #[arg(long, value_name = "RULE")]
    start: Option<String>,
    /// The bindings to write, with commas between; none if the list is left out [default: all]
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',', num_args = 0..)]
    bindings: Option<Vec<Binding>>,
}

impl Import {
    pub fn run(&self) -> Result<Verdict> {
        let root = &self.output;
        let grammar = root.join("grammar.js");
        let is_taken = grammar.symlink_metadata().is_ok();
        if let Some(existing) = find_grammar(root).or(is_taken.then(|| grammar.clone())) {
            bail!(
                "{} exists already, and is not overwritten",
                existing.display()
            );
        }
        let manifest = self.manifest()?;
        let sources = self.files.iter().map(|path| {
            let (path, text) = (path.clone(), read_text(path)?);
            Ok(Source { path, text })
        });
        let options = Options {
            name: manifest.grammars[0].name.replace('-', "_"),
            start: self.start.clone(),
        };
        let imported = import(&sources.collect::<Result<Vec<_>>>()?, &options)?;
        imported.notes.iter().for_each(console::warning);

        replace_file(&grammar, &imported.grammar_js)?;
        scaffold::write_project(root, &manifest, false)?;
        console::notice(format_args!(
            "Wrote {}, and a project around it.",
            grammar.display()
        ));
        if root.join("src").symlink_metadata().is_ok() {
            console::notice(
                "Its src is left as it was; `treewright generate` writes the parser there.",
            );
        } else {
            let notify = &mut |notice| console::grammar_notice(&notice);
            generate(root, &GenerateOptions::default(), notify)?;
        }
        Ok(Verdict::Passed)
    }

    fn manifest(&self) -> Result<Manifest> {
        if let Some(manifest) = Manifest::read(&self.output)? {
            ensure!(
                manifest.grammars.len() == 1 && self.name.is_none() && self.bindings.is_none(),
                "tree-sitter.json in {} describes the project already; it must have one grammar, \
                 and takes the place of --name and --bindings",
                self.output.display()
            );
            return Ok(manifest);
        }
        let name = match &self.name {
            Some(name) => name.clone(),
            None => {
                let stem = self.files[0].file_stem().unwrap_or_default();
                let name = scaffold::grammar_name(&stem.to_string_lossy().to_lowercase());
                name.unwrap_or_else(|_| "imported".to_owned())
            }
        };
        Ok(Manifest::new(name, self.bindings.as_deref()))
    }
}
