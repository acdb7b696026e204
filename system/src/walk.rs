//! The source files below a folder, as a search tool sees them.

use std::path::{Path, PathBuf};

/// Whose lists of files to ignore count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IgnoreFiles {
    /// Those in the folder, those above it, and the user's own.
    All,
    /// Only those in the folder and below it.
    Inside,
}

/// The files that `is_wanted` accepts, by name, without hidden ones and those that a `.gitignore` or an
/// `.ignore` lists. A folder that cannot be read is given like a file, and reading it then tells why.
/// An error is a fault that does not end the walk, such as a bad line in a `.gitignore`.
pub fn source_files<F: Fn(&Path) -> bool>(
    folder: &Path,
    ignore_files: IgnoreFiles,
    is_wanted: F,
) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> + use<F> {
    let walk = ignore::WalkBuilder::new(folder)
        .require_git(false)
        .parents(ignore_files == IgnoreFiles::All)
        .git_global(ignore_files == IgnoreFiles::All)
        // Siblings differ only in their names, and whole paths are quicker to get at.
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .build();
    walk.filter_map(move |entry| match entry {
        Ok(entry) => {
            // The walk knows this of all but links, without asking the system again.
            let is_plain = entry.file_type().is_some_and(|kind| kind.is_file());
            let is_taken = is_wanted(entry.path()) && (is_plain || entry.path().is_file());
            is_taken.then(|| Ok(entry.into_path()))
        }
        Err(ignore::Error::WithPath { path, err }) if err.is_io() && path.is_dir() => {
            Some(Ok(path))
        }
        Err(error) => Some(Err(error)),
    })
}
