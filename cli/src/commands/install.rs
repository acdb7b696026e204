//! `treewright install`

use std::io::{self, Write};

use anyhow::{Context, Result};
use treewright_highlight::printable;
use treewright_loader::{InstallSource, Installed, Options, Published, Store, store_dir};

use super::Verdict;
use crate::console;
use crate::languages::JsRuntimeFlag;

#[derive(clap::Args)]
pub struct Install {
    /// A language's name, a Git URL with an optional #REVISION, or a grammar's folder
    #[arg(value_name = "SOURCE", required_unless_present = "list")]
    sources: Vec<String>,
    /// List the installed grammars, and the others that are known by name
    #[arg(long, conflicts_with_all = ["sources", "remove"])]
    list: bool,
    /// Remove the grammars with these names instead
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    js_runtime: JsRuntimeFlag,
}

impl Install {
    pub fn run(&self) -> Result<Verdict> {
        let store = Store(store_dir().context("there is no home folder to keep grammars in")?);
        if self.list {
            list(&store.list())?;
        }
        let change = |word: &String| {
            let result = if self.remove {
                remove(&store, word)
            } else {
                self.install(&store, word)
            };
            result.inspect_err(console::error).is_err()
        };
        let failures = self.sources.iter().filter(|word| change(word)).count();
        Ok(Verdict::passed_if(failures == 0))
    }

    fn install(&self, store: &Store, word: &str) -> Result<()> {
        let source = InstallSource::named(word)?;
        console::notice(format_args!("Installing {source}"));
        let options = Options {
            js_runtime: self.js_runtime.named().unwrap_or_default(),
            ..Options::default()
        };
        let installed = store.install(&source, &options)?;
        for other in store.list().iter().filter(|it| it.dir != installed.dir) {
            if let Some(kind) = other
                .file_types
                .iter()
                .find(|it| installed.file_types.contains(it))
            {
                let first = if other.dir < installed.dir {
                    other
                } else {
                    &installed
                };
                console::warning(printable(&format!(
                    "{} has the file type {kind} too. Without --scope or a `content-regex`, {} gets such files",
                    other.names.join(" and "),
                    first.names.join(" and ")
                )));
            }
        }
        let usage = match &installed.file_types[..] {
            [] => "; it lists no file types, so choose it with --scope".into(),
            types => format!(", for the file types {}", types.join(", ")),
        };
        console::notice(printable(&format!(
            "Installed {}{usage}",
            installed.names.join(" and ")
        )));
        Ok(())
    }
}

fn remove(store: &Store, name: &str) -> Result<()> {
    let names = store.remove(name)?.names.join(" and ");
    console::notice(format_args!("Removed {}", printable(&names)));
    Ok(())
}

fn list(installed: &[Installed]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut row = |state: &str, names: &[String], types: &[String], source: &str| {
        let line = format!(
            "{state:<10} {:<26} {source:<30} {}",
            names.join(", "),
            types.join(" ")
        );
        writeln!(out, "{}", printable(line.trim_end()))
    };
    for it in installed {
        row("installed", &it.names, &it.file_types, &it.source)?;
    }
    let is_absent = |published: &&Published| !installed.iter().any(|it| it.has(published.name()));
    for published in Published::all().iter().filter(is_absent) {
        let grammars = published.grammars.iter();
        let names = Vec::from_iter(grammars.clone().map(|it| it.name.clone()));
        let types = Vec::from_iter(grammars.flat_map(|it| it.file_types.clone()));
        row("available", &names, &types, published.version())?;
    }
    Ok(())
}
