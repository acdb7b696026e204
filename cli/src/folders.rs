//! Searching folders through links, and by globs. No folder is searched twice, so a loop of links
//! is harmless. One that cannot be read is listed like a file, and reading it then tells why.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use glob::{Pattern, PatternError};

use treewright_system::files::real_path;

/// The files in a folder at any depth, by name, without hidden ones. An absent folder has none.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in shown_folders(folder) {
        match entries(&folder) {
            Ok(entries) => {
                let paths = entries
                    .into_iter()
                    .filter(is_shown)
                    .map(|entry| folder.join(entry.file_name()));
                files.extend(
                    paths.filter(|path| {
                        path.metadata().map_or_else(is_forbidden, |it| it.is_file())
                    }),
                );
            }
            Err(_) => files.push(folder),
        }
    }
    files.sort();
    files
}

/// The folders that [`files_below`] searches.
pub fn shown_folders(folder: &Path) -> Vec<PathBuf> {
    folders_from(folder, is_shown)
}

/// What a glob matches, in no order, and the folders on the way that cannot be read.
pub fn matches(glob: &str) -> Result<Vec<PathBuf>, PatternError> {
    Pattern::new(glob)?;
    let (mut found, mut unreadable) = (vec![PathBuf::new()], Vec::new());
    for part in Path::new(glob) {
        let text = part.to_string_lossy();
        let pattern = Pattern::new(&text)?;
        for folder in std::mem::take(&mut found) {
            if text == "**" {
                found.extend(folders_from(&folder, |_| true));
            } else if !text.contains(['*', '?', '[']) {
                match folder.join(part).symlink_metadata().map_err(is_forbidden) {
                    Ok(_) => found.push(folder.join(part)),
                    Err(true) => unreadable.push(folder),
                    Err(false) => {}
                }
            } else if or_current(&folder).is_dir() {
                let Ok(entries) = entries(&folder) else {
                    unreadable.push(folder);
                    continue;
                };
                let names = entries.iter().map(DirEntry::file_name);
                let names = names.filter(|name| pattern.matches(&name.to_string_lossy()));
                found.extend(names.map(|name| folder.join(name)));
            }
        }
    }
    found.retain(|path| !glob.ends_with('/') || or_current(path).is_dir());
    found.append(&mut unreadable);
    Ok(found
        .iter()
        .map(|path| or_current(path).to_owned())
        .collect())
}

/// Keeps one path to each entry of a folder, which is one without links if there is one, and sorts them.
pub fn without_repeats(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut last = (PathBuf::new(), real_path(".").unwrap_or_default());
    let mut entries = Vec::new();
    for path in paths {
        let folder = path.parent().unwrap_or(&path);
        if folder != last.0 {
            last = (
                folder.to_owned(),
                real_path(or_current(folder)).unwrap_or_else(|_| folder.to_owned()),
            );
        }
        let real = last.1.join(path.file_name().unwrap_or_default());
        entries.push((
            !real.ends_with(path.strip_prefix(".").unwrap_or(&path)),
            path.iter().count(),
            path,
            real,
        ));
    }
    entries.sort();
    let mut seen = HashSet::new();
    let firsts = entries
        .into_iter()
        .filter_map(|(.., path, real)| seen.insert(real).then_some(path));
    let mut paths = Vec::from_iter(firsts);
    paths.sort();
    paths
}

/// A folder and those below it. Links come last, so that a folder has its own name if it can.
fn folders_from(root: &Path, enters: impl Fn(&DirEntry) -> bool) -> Vec<PathBuf> {
    let (mut folders, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from([root.to_owned()]);
    while let Some(folder) = pending.pop_front() {
        let real = real_path(or_current(&folder));
        if !real.is_ok_and(|real| real.is_dir() && seen.insert(real)) {
            continue;
        }
        for entry in entries(&folder).into_iter().flatten().filter(&enters) {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => pending.push_front(folder.join(entry.file_name())),
                Ok(kind) if kind.is_symlink() => pending.push_back(folder.join(entry.file_name())),
                _ => {}
            }
        }
        folders.push(folder);
    }
    folders
}

fn entries(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let mut entries = fs::read_dir(or_current(folder))?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries)
}

fn is_shown(entry: &DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_forbidden(error: io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}

fn or_current(folder: &Path) -> &Path {
    match folder.as_os_str().is_empty() {
        true => Path::new("."),
        false => folder,
    }
}
