//! The user's `config.json`, which is shared with Tree-sitter.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use treewright_system::files::read_text;

use crate::LoadError;

/// The contents of `config.json`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Config {
    /// The file that was read, if there was one.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// Folders whose children named `tree-sitter-*` are grammars, with `~` and `$HOME` expanded.
    pub parser_directories: Vec<PathBuf>,
    /// The other keys, such as `theme`.
    #[serde(flatten)]
    pub other: serde_json::Map<String, serde_json::Value>,
}

impl Config {
    /// Reads `path`, or else the first of [`Config::locations`] that exists. Having none is fine.
    pub fn load(path: Option<&Path>) -> Result<Self, LoadError> {
        let found = || Self::locations().into_iter().find(|path| path.is_file());
        let Some(path) = path.map(Path::to_owned).or_else(found) else {
            return Ok(Self::default());
        };
        let mut config: Self = read_json(&path)?;
        config.parser_directories.iter_mut().for_each(expand_home);
        config.path = Some(path);
        Ok(config)
    }

    /// Where `config.json` is looked for, in order. A new one belongs in the first place.
    pub fn locations() -> Vec<PathBuf> {
        if let Some(dir) = path_variable("TREE_SITTER_DIR") {
            return vec![dir.join("config.json")];
        }
        let Ok(dirs) = etcetera::choose_base_strategy() else {
            return Vec::new();
        };
        vec![
            dirs.config_dir().join("tree-sitter/config.json"),
            dirs.home_dir().join(".tree-sitter/config.json"),
        ]
    }
}

/// The cache has a folder of its own even inside `TREE_SITTER_LIBDIR`, because it deletes files.
pub(crate) fn default_cache_dir() -> Option<PathBuf> {
    let system = || Some(etcetera::choose_base_strategy().ok()?.cache_dir());
    Some(
        path_variable("TREE_SITTER_LIBDIR")
            .or_else(system)?
            .join("treewright"),
    )
}

/// The folder of the grammars that `treewright install` has added. It is like one of the `parser-directories`.
pub fn store_dir() -> Option<PathBuf> {
    let dirs = etcetera::choose_base_strategy().ok()?;
    Some(dirs.data_dir().join("treewright").join("grammars"))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    serde_json::from_str(&read_text(path)?).map_err(|error| LoadError::Config {
        path: path.to_owned(),
        cause: error.to_string(),
    })
}

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn expand_home(path: &mut PathBuf) {
    if let Ok(rest) = path
        .strip_prefix("~")
        .or_else(|_| path.strip_prefix("$HOME"))
        && let Some(home) = env::home_dir()
    {
        *path = home.join(rest);
    }
}
