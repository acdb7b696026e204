//! When `src/grammar.json` may stand in for a `grammar.js` that lacks a module.
//!
//! Published packages hold both files but not their dependencies, and they must work as they are.
//! But once `grammar.js` has been edited, the JSON is another grammar, and its trees would be wrong.
//! Without the module, only the files' times can tell the two cases apart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use treewright_generator::files::read_text;

use crate::LoadError;

pub(crate) const GRAMMAR_JSON: &str = "src/grammar.json";

/// Unpacking or copying a package writes its files in any order.
const UNPACKING_TIME: Duration = Duration::from_secs(5);

/// The `src/grammar.json` to use because the `grammar.js` in `dir` lacks `module`, if there is one.
/// It is an error if that script, or a file that it names, has been changed since.
pub fn stand_in(dir: &Path, module: &str) -> Result<Option<PathBuf>, LoadError> {
    let json = dir.join(GRAMMAR_JSON);
    let Some(written) = modified(&json) else {
        return Ok(None);
    };
    let is_newer = |path: &PathBuf| {
        let later_by = modified(path).and_then(|time| time.duration_since(written).ok());
        later_by > Some(UNPACKING_TIME)
    };
    match own_files(dir.join("grammar.js")).into_iter().find(is_newer) {
        None => Ok(Some(json)),
        Some(changed) => Err(LoadError::OutdatedGrammarJson {
            path: json,
            module: module.to_owned(),
            changed,
        }),
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// A script and the files that it names by a relative path, and so on. They are found in the text,
/// because running it stops at the module that is missing.
fn own_files(script: PathBuf) -> BTreeSet<PathBuf> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![script]);
    while let Some(path) = pending.pop() {
        let Some(path) = path.canonicalize().ok().filter(|path| path.is_file()) else {
            continue;
        };
        if !found.insert(path.clone()) {
            continue;
        }
        let text = read_text(&path).unwrap_or_default();
        let is_relative = |name: &&str| {
            (name.starts_with("./") || name.starts_with("../")) && !name.contains("node_modules")
        };
        for name in text.split(['"', '\'', '`']).filter(is_relative) {
            let endings = ["", ".js", ".json", "/index.js"];
            pending.extend(endings.map(|ending| path.with_file_name(format!("{name}{ending}"))));
        }
    }
    found
}
