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

/// A script and the files that it names, and so on. They are found in the text,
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
        let names = file_names(&text).filter(|name| !name.contains("node_modules"));
        pending.extend(names.map(|name| path.with_file_name(name)));
    }
    found
}

/// What the strings of a script may stand for, from its folder. Strings with only commas between them
/// are also taken together, as `path.join` would.
fn file_names(text: &str) -> impl Iterator<Item = String> {
    /// Of a path that is given in pieces.
    const MOST_PIECES: usize = 4;
    let mut names = Vec::new();
    let (mut pieces, mut is_joined) = (Vec::new(), false);
    for string in text.split(['"', '\'', '`']) {
        if !std::mem::replace(&mut is_joined, string.trim() == ",") && !is_joined {
            pieces.clear();
        }
        if is_joined {
            continue;
        }
        pieces.push(
            string
                .trim_start_matches("${__dirname}")
                .trim_start_matches('/'),
        );
        for first in pieces.len().saturating_sub(MOST_PIECES)..pieces.len() {
            names.push(pieces[first..].join("/"));
        }
    }
    names.into_iter().flat_map(|name| {
        // A bare word is far more likely to be a keyword, such as `package`, than a file.
        let endings: &[&str] = if name.starts_with("./") || name.starts_with("../") {
            &["", ".js", ".json", "/index.js"]
        } else if Path::new(&name).extension().is_some() {
            &[""]
        } else {
            &[]
        };
        endings.iter().map(move |ending| format!("{name}{ending}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_can_be_named_in_several_ways() {
        for script in [
            "require('./lib/words')",
            "require(path.join(__dirname, 'lib/words.js'))",
            "require(path.join(__dirname, 'lib', \"words.js\"))",
            "fs.readFileSync(__dirname + '/lib/words.js', 'utf8')",
            "require(`${__dirname}/lib/words.js`)",
        ] {
            let is_it = |name: String| name.trim_start_matches("./") == "lib/words.js";
            assert!(file_names(script).any(is_it), "{script}");
        }
        assert!(!file_names("seq('package', 'src')").any(|name| name.contains("package")));
    }
}
