//! Reading text and replacing files, the one way that every part of Treewright does it.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

/// A file that could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {verb} {}: {cause}", path.display())]
pub struct FileError {
    verb: &'static str,
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: Arc<io::Error>,
}

impl FileError {
    /// Names the file in an error from reading it.
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        Self::doing("read", path)
    }

    /// Names the file in an error from writing it.
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        Self::doing("write", path)
    }

    fn doing(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self {
            verb,
            path: path.to_owned(),
            cause: Arc::new(cause),
        }
    }
}

/// The absolute path without symbolic links. On Windows it has the usual form, since compilers and Node
/// refuse the `\\?\` form that the standard library gives.
pub use dunce::canonicalize as real_path;

/// Reads a file as [`decode_text`] does.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode_text(path, &fs::read(path).map_err(FileError::reading(path))?)
}

/// The text in a file's bytes: UTF-8, or what its byte order mark says, without that mark.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text
            .lines()
            .take_while(|line| !line.contains('\u{FFFD}'))
            .count()
            + 1;
        let cause = format!("line {line} is not valid {}", encoding.name());
        return Err(FileError::reading(path)(io::Error::new(
            io::ErrorKind::InvalidData,
            cause,
        )));
    }
    Ok(text.into_owned())
}

/// As [`decode_text`], with U+FFFD for what does not decode.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Gives a file new contents, as [`replace_files`] does.
pub fn replace_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    replace_files(&[(path, contents)])
}

/// Gives files new contents, so that at any moment each is wholly old or wholly new.
///
/// All are written out before any is put in place, so a full disk leaves all as they were. Folders
/// are made as needed, and permissions and symbolic links are kept.
pub fn replace_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), FileError> {
    let mut staged = Vec::new();
    for (path, contents) in files {
        let path = path.as_ref();
        let target = through_links(path).map_err(FileError::writing(path))?;
        let file = stage(&target, contents.as_ref()).map_err(FileError::writing(path))?;
        staged.push((file, target, path));
    }
    for (file, target, path) in staged {
        file.persist(target)
            .map_err(|failure| FileError::writing(path)(failure.error))?;
    }
    Ok(())
}

/// Where a path leads, even if the file at the end of its links does not exist yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    match (real_path(path), path.read_link()) {
        (Ok(real), _) => Ok(real),
        // The system refuses a circle of links with another error, so this ends.
        (Err(error), Ok(next)) if error.kind() == io::ErrorKind::NotFound => {
            through_links(&path.with_file_name(next))
        }
        (Err(error), Ok(_)) => Err(error),
        (Err(_), Err(_)) => Ok(path.to_owned()),
    }
}

fn stage(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let old = fs::metadata(target).ok();
    match &old {
        Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        _ => {}
    }
    let dir = target.parent().unwrap_or(target);
    fs::create_dir_all(dir)?;
    // Made as an ordinary file, since a temporary one would be readable by its owner alone.
    let mut file = tempfile::Builder::new().make_in(dir, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    Ok(file)
}
