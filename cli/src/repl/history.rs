//! The entries of earlier sessions.

use std::path::{Path, PathBuf};
use std::{fs, process};

use etcetera::BaseStrategy;
use rustyline::Config;
use rustyline::history::{FileHistory, History};

pub const MAX_ENTRIES: usize = 1000;

pub fn file() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    let folder = folders.state_dir().unwrap_or_else(|| folders.data_dir());
    let folder = folder.join("treewright");
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

/// Adds to what the file holds now, since other sessions add to it too. The editor's own way
/// rewrites a full file in place, which a kill would leave empty.
pub fn add(file: &Path, entry: &str, config: &Config) -> rustyline::Result<()> {
    let mut history = FileHistory::with_config(config);
    if file.exists() {
        history.load(file)?;
    }
    if history.add(entry)? {
        let staged = file.with_extension(process::id().to_string());
        history.save(&staged)?;
        fs::rename(staged, file)?;
    }
    Ok(())
}
