//! A folder of things that are slow to make, each named after what it was made from.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::process::{cargo, run};

/// This release of the program is built on the 0.27.3 libraries, unless `--locked` is given.
const STOCK_CLI: &str = "tree-sitter-cli@0.27.1";

/// The cache. Several processes can share it, and it can be deleted whenever none is running.
#[derive(Clone)]
pub struct Cache(PathBuf);

impl Cache {
    /// The cache in `dir`, which is made if need be.
    pub fn open(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
        Ok(Self(dir.canonicalize()?))
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The folder that `fill` makes from `inputs`. It appears whole or not at all.
    pub fn folder(
        &self,
        name: &str,
        inputs: impl Hash,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.0.join(format!("{name}-{:016x}", digest(inputs)));
        if !folder.exists() {
            let draft = tempfile::tempdir_in(&self.0)?;
            fill(draft.path()).with_context(|| format!("cannot make {name}"))?;
            // Another process may have made it meanwhile.
            if let Err(error) = fs::rename(draft.path(), &folder)
                && !folder.exists()
            {
                return Err(error.into());
            }
        }
        Ok(folder)
    }

    /// The `tree-sitter` program: the one named by `TREE_SITTER_BIN`, or else one installed here.
    pub fn stock_cli(&self) -> Result<PathBuf> {
        if let Some(path) = env::var_os("TREE_SITTER_BIN") {
            return Path::new(&path).canonicalize().context("TREE_SITTER_BIN");
        }
        let root = self.folder("stock-cli", STOCK_CLI, |root| {
            let mut install = cargo();
            install.args(["install", STOCK_CLI, "--root"]).arg(root);
            run(install.stderr(Stdio::inherit())).map(drop)
        })?;
        Ok(root.join("bin/tree-sitter"))
    }
}

/// A hash that is the same on every run.
pub(crate) fn digest(inputs: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    inputs.hash(&mut hasher);
    hasher.finish()
}
