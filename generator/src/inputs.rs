//! A record of what a computation looked at, which later says whether its result still holds.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use treewright_system::files::{FileError, decode_text, real_path};

/// A 128-bit hash. It tells contents apart, but is no defence against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(u128);

impl Digest {
    /// The digest of some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    /// The digest of a value, which may differ between builds.
    pub fn of_value(value: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }

    /// The digest as bytes.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// The questions that were put to the outside world, each with a digest of its answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    answers: Vec<(Question, Digest)>,
    /// Something was used whose inputs cannot be seen, such as an outside JavaScript runtime.
    incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Question {
    File(PathBuf),
    /// Where a path leads, after symbolic links.
    RealPath(PathBuf),
    Variable(String),
    VariableNames,
    /// The names of the C headers in a folder.
    Headers(PathBuf),
    /// Which file a module name means. Installing or removing a package changes the answer.
    #[cfg(feature = "js")]
    Module(crate::modules::ModuleRequest),
}

impl Question {
    fn answer(&self) -> Digest {
        match self {
            Self::File(path) => Digest::of_value(fs::read(path).ok()),
            Self::RealPath(path) => Digest::of_value(real_path(path).ok()),
            Self::Variable(name) => Digest::of_value(env::var(name).ok()),
            Self::VariableNames => Digest::of_value(variable_names()),
            Self::Headers(dir) => Digest::of_value(header_names(dir)),
            #[cfg(feature = "js")]
            Self::Module(request) => Digest::of_value(request.resolve()),
        }
    }
}

impl Inputs {
    /// Whether every question still has the same answer.
    pub fn are_current(&self) -> bool {
        !self.incomplete
            && self
                .answers
                .iter()
                .all(|(question, old)| question.answer() == *old)
    }

    /// The files that were read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.answers
            .iter()
            .filter_map(|(question, _)| match question {
                Question::File(path) => Some(path.as_path()),
                _ => None,
            })
    }

    /// The files whose contents are no longer those that were read.
    pub fn files_that_changed(&self) -> impl Iterator<Item = &Path> {
        self.answers
            .iter()
            .filter_map(|(question, old)| match question {
                Question::File(path) if question.answer() != *old => Some(path.as_path()),
                _ => None,
            })
    }

    /// The environment variables that were read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.answers
            .iter()
            .filter_map(|(question, _)| match question {
                Question::Variable(name) => Some(name.as_str()),
                _ => None,
            })
    }

    /// Records a file's contents, or that it is absent.
    pub fn record_file(&mut self, path: &Path) {
        self.record(Question::File(path.to_owned()), fs::read(path).ok());
    }

    /// Records which headers a folder has. A new one can hide another of its name from a compiler.
    pub fn record_headers(&mut self, dir: &Path) {
        self.record(Question::Headers(dir.to_owned()), header_names(dir));
    }

    /// Whether the result can change while the [`files`](Self::files) that exist and the
    /// [`variables`](Self::variables) stay the same.
    pub(crate) fn depends_on_absence(&self) -> bool {
        self.answers.iter().any(|(question, _)| match question {
            Question::VariableNames => true,
            #[cfg(feature = "js")]
            Question::Module(request) => request.is_absent(),
            _ => false,
        })
    }

    pub(crate) fn read_variable(&mut self, name: String) -> Option<String> {
        let value = env::var(&name).ok();
        self.record(Question::Variable(name), &value);
        value
    }

    #[cfg(feature = "js")]
    pub(crate) fn read_lossy(&mut self, path: &Path) -> Result<String, FileError> {
        Ok(treewright_system::files::decode_lossy(&self.read(path)?).into_owned())
    }

    pub(crate) fn read_text(&mut self, path: &Path) -> Result<String, FileError> {
        decode_text(path, &self.read(path)?)
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>, FileError> {
        let bytes = fs::read(path);
        self.record(Question::File(path.to_owned()), bytes.as_ref().ok());
        bytes.map_err(FileError::reading(path))
    }

    pub(crate) fn real_path(&mut self, path: &Path) -> Result<PathBuf, FileError> {
        let real = real_path(path);
        self.record(Question::RealPath(path.to_owned()), real.as_ref().ok());
        real.map_err(FileError::reading(path))
    }

    /// `answer` must hash as the value in [`Question::answer`] does.
    pub(crate) fn record(&mut self, question: Question, answer: impl Hash) {
        let entry = (question, Digest::of_value(answer));
        if !self.answers.contains(&entry) {
            self.answers.push(entry);
        }
    }

    pub(crate) fn mark_incomplete(&mut self) {
        self.incomplete = true;
    }
}

fn header_names(dir: &Path) -> BTreeSet<OsString> {
    let names = fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name());
    let is_header = |name: &OsString| {
        let extension = Path::new(name).extension().and_then(|it| it.to_str());
        matches!(extension, Some("h" | "hh" | "hpp" | "inc" | "def"))
    };
    names.filter(is_header).collect()
}

pub(crate) fn variable_names() -> Vec<String> {
    env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .collect()
}
