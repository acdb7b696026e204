//! Copies a grammar's folder, without what its builds have left there.
//!
//! Each `grammar.js` is run where it is, and the copy gets its JSON instead. So the copy needs none of the
//! modules and files around the original.

use std::path::{Component, Path};
use std::{fs, io};

use treewright_generator::project::find_grammar;
use treewright_system::files::{FileError, real_path};
use walkdir::{DirEntry, WalkDir};

use super::{InstallError, InstallSource};
use crate::manifest::Manifest;
use crate::{LoadError, Loader, Options, tables};

/// Copies the grammar in `dir` to `to`, and says where it was. One of several in a repository comes
/// with the others, since they share files.
pub(super) fn grammar_folder(
    source: &InstallSource,
    dir: &Path,
    to: &Path,
    options: &Options,
) -> Result<String, InstallError> {
    let real = real_path(dir).map_err(FileError::reading(dir))?;
    let manifest = Manifest::of_directory(&real, &drop);
    if manifest.entries.is_empty() {
        return Err(InstallError::NoGrammar(source.to_string()));
    }
    let root = manifest.root();
    // The user's own links may lead anywhere, as those of pnpm do. A stranger's may not.
    copy_files(root, to, matches!(source, InstallSource::Folder(_)))?;

    let loader = Loader::new(options.clone());
    for entry in &manifest.entries {
        let (original, copy) = (entry.dir(root), entry.dir(to));
        if !copy.starts_with(to)
            || copy
                .components()
                .skip(to.iter().count())
                .any(|it| it == Component::ParentDir)
        {
            let cause = format!("{} lies outside the folder", original.display());
            return Err(source.refusal(LoadError::Config {
                path: manifest.path.clone(),
                cause,
            }));
        }
        let script = find_grammar(&original).ok_or(LoadError::NoGrammar(original));
        let evaluated = script.and_then(|script| tables::source(&script, &loader));
        let json = copy.join("src/grammar.json");
        let grammar = evaluated.map_err(|cause| source.refusal(cause))?;
        let written =
            fs::create_dir_all(copy.join("src")).and_then(|()| fs::write(&json, grammar.json()));
        written.map_err(FileError::writing(&json))?;
    }
    Ok(root.display().to_string())
}

fn copy_files(root: &Path, to: &Path, may_leave_root: bool) -> Result<(), FileError> {
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let is_taken = |entry: &DirEntry| {
        let stays_inside = || real_path(entry.path()).is_ok_and(|real| real.starts_with(root));
        is_wanted(&inside(entry.path())) && entry.path() != to && (may_leave_root || stays_inside())
    };
    for entry in WalkDir::new(root)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_taken)
    {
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
                return Err(FileError::reading(&path)(error.into()));
            }
        };
        let target = to.join(inside(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(&target).map_err(FileError::writing(&target))?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target).map_err(FileError::reading(entry.path()))?;
        }
    }
    Ok(())
}

/// Of `node_modules`, only other grammars are wanted, for their queries.
fn is_wanted(path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
    match &Vec::from_iter(parts.iter().map(|part| &**part))[..] {
        ["target" | "build" | super::SOURCE_FILE] | [.., "prebuilds" | "grammar.js"] => false,
        [.., "src", "parser.c" | "grammar.json"] | [.., "node_modules", "tree-sitter-cli"] => false,
        [.., "node_modules", name] => {
            name.starts_with("tree-sitter-") || name.starts_with("@tree-sitter")
        }
        [.., name] => !name.starts_with('.'),
        [] => true,
    }
}
