//! `treewright init-config`

use std::env;

use anyhow::{Context, Result, bail};
use treewright_loader::Config;
use treewright_system::files::replace_file;

use super::Verdict;
use crate::console;

/// The folders of a home directory where people tend to keep checkouts.
const CHECKOUT_FOLDERS: [&str; 6] = ["github", "src", "source", "projects", "dev", "git"];

#[derive(clap::Args)]
pub struct InitConfig {}

impl InitConfig {
    pub fn run(&self) -> Result<Verdict> {
        let locations = Config::locations();
        if let Some(path) = locations.iter().find(|path| path.exists()) {
            bail!(
                "{} exists already; edit it, or remove it first",
                path.display()
            );
        }
        let path =
            (locations.first()).context("there is no home directory; set TREE_SITTER_DIR")?;
        let home = env::home_dir().unwrap_or_else(|| "~".into());
        let directories = CHECKOUT_FOLDERS.map(|name| home.join(name).display().to_string());
        let config = serde_json::json!({ "parser-directories": directories });
        replace_file(path, format!("{config:#}\n"))?;
        console::notice(format_args!("Wrote {}", path.display()));
        Ok(Verdict::Passed)
    }
}
