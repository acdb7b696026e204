//! Copies a grammar's folder, without what its builds have left there.

use std::fs;
use std::io;
use std::path::Path;

use treewright_system::files::{FileError, real_path};
use walkdir::WalkDir;

use super::InstallError;
use crate::manifest::Manifest;

/// Copies the grammar in `dir` to `to`, and says where it was. One of several in a repository comes
/// with the others, since they share files.
pub(super) fn grammar_folder(dir: &Path, to: &Path) -> Result<String, InstallError> {
    let real = real_path(dir).map_err(FileError::reading(dir))?;
    let manifest = Manifest::of_directory(&real, &drop);
    if manifest.entries.is_empty() {
        return Err(InstallError::NoGrammar(dir.display().to_string()));
    }
    let root = manifest.root();
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    for entry in walk.filter_entry(|it| is_wanted(&inside(it.path())) && it.path() != to) {
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads nowhere, or in a circle, has nothing to copy.
            Err(error)
                if error
                    .io_error()
                    .is_none_or(|it| it.kind() == io::ErrorKind::NotFound) =>
            {
                continue;
            }
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                return Err(FileError::reading(&path)(error.into()).into());
            }
        };
        let target = to.join(inside(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(&target).map_err(FileError::writing(&target))?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target).map_err(FileError::reading(entry.path()))?;
        }
    }
    Ok(root.display().to_string())
}

/// Of `node_modules`, only other grammars are wanted, since a grammar may extend them.
fn is_wanted(path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
    match &Vec::from_iter(parts.iter().map(|part| &**part))[..] {
        ["target" | "build"] | [.., "prebuilds"] | [.., "src", "parser.c"] => false,
        [.., "node_modules", "tree-sitter-cli"] => false,
        [.., "node_modules", name] => {
            name.starts_with("tree-sitter-") || name.starts_with("@tree-sitter")
        }
        [.., name] => !name.starts_with('.'),
        [] => true,
    }
}
