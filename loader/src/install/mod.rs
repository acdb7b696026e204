//! Adds grammars to the user's store, and removes them.
//!
//! The store is a folder like those of `parser-directories`. A grammar is put together beside it under a
//! hidden name, and is renamed only once it has been built, so a failure or a kill leaves what was there.

mod copy;
mod download;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use treewright_system::children::ChildGuard;
use treewright_system::files::{FileError, read_text};

use crate::choice::is_called;
use crate::{LoadError, Loader, Options, Origin, Published};

/// The file in an installed grammar's folder that says where it came from.
const SOURCE_FILE: &str = "installed-from.txt";

/// Where a grammar is to come from.
#[derive(Debug)]
pub enum InstallSource {
    /// A package, through the user's `cargo` or else `npm`.
    Published(&'static Published),
    /// A repository.
    Git {
        /// Anything that `git fetch` takes.
        url: String,
        /// A branch, a tag, the whole hash of a commit, or `HEAD`.
        revision: String,
    },
    /// A folder, which is copied.
    Folder(PathBuf),
}

/// Why a grammar could not be installed or removed. Its text is complete on its own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// The word is no source.
    #[error(
        "`{0}` is not a folder, a Git URL or a known language; `treewright install --list` shows those"
    )]
    UnknownSource(String),
    /// No installed grammar has this name.
    #[error("`{0}` is not installed")]
    NotInstalled(String),
    /// A program that fetches is absent, or has failed.
    #[error("cannot fetch {what}: {cause}")]
    Fetch {
        /// The package or the URL.
        what: String,
        /// The program's output, or why it could not be run.
        cause: String,
    },
    /// What arrived is not the package that was pinned.
    #[error("{what} has the SHA-256 {found}, and not {wanted}, so it was not installed")]
    Checksum {
        /// The package.
        what: String,
        /// That of the archive.
        found: String,
        /// That of the list.
        wanted: String,
    },
    /// The source holds no grammar.
    #[error("{0} has no grammar: no grammar.js, src/grammar.json or tree-sitter.json")]
    NoGrammar(String),
    /// It would replace only some of these grammars, which were installed together.
    #[error("that would replace only some of {}, which were installed together; remove those first", .0.join(" and "))]
    Overlap(Vec<String>),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A grammar could not be built.
    #[error("{from} was not installed: {cause}")]
    Build {
        /// The source.
        from: String,
        /// Why not.
        cause: LoadError,
    },
}

/// One folder of the store.
#[derive(Debug)]
pub struct Installed {
    /// The folder.
    pub dir: PathBuf,
    /// The names of its grammars.
    pub names: Vec<String>,
    /// Their file types.
    pub file_types: Vec<String>,
    /// The package, the URL and commit, or the folder that it came from.
    pub source: String,
}

/// The folder that holds a user's installed grammars, such as [`store_dir`](crate::store_dir).
pub struct Store(pub PathBuf);

impl InstallSource {
    /// Reads a known language's name, `URL[#REVISION]`, or a folder's path, in that order.
    pub fn named(word: &str) -> Result<Self, InstallError> {
        let is_url =
            word.contains("://") || word.split_once(':').is_some_and(|it| it.0.contains('@'));
        if let Some(published) = Published::called(word) {
            Ok(Self::Published(published))
        } else if is_url {
            let (url, revision) = word.rsplit_once('#').unwrap_or((word, "HEAD"));
            Ok(Self::Git {
                url: url.into(),
                revision: revision.into(),
            })
        } else if Path::new(word).is_dir() {
            Ok(Self::Folder(word.into()))
        } else {
            Err(InstallError::UnknownSource(word.into()))
        }
    }

    fn refusal(&self, cause: LoadError) -> InstallError {
        InstallError::Build {
            from: self.to_string(),
            cause,
        }
    }
}

impl fmt::Display for InstallSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Published(it) => write!(f, "{} {}", it.name(), it.version()),
            Self::Git { url, .. } => f.write_str(&download::without_credentials(url)),
            Self::Folder(dir) => dir.display().fmt(f),
        }
    }
}

impl Store {
    /// Fetches a source's grammars and builds them, in place of any of those names. That runs a
    /// `grammar.js` and compiles a scanner, but runs no script of a package or hook of a repository.
    pub fn install(
        &self,
        source: &InstallSource,
        options: &Options,
    ) -> Result<Installed, InstallError> {
        fs::create_dir_all(&self.0).map_err(FileError::writing(&self.0))?;
        let scratch = tempfile::tempdir_in(&self.0).map_err(FileError::writing(&self.0))?;
        let _cleans_up_after_a_kill = ChildGuard::new(Some(scratch.path()));
        let staged = scratch.path().join("grammar");
        let origin = match source {
            InstallSource::Published(published) => {
                download::package(published, scratch.path(), &staged)?
            }
            InstallSource::Git { url, revision } => {
                let checkout = scratch.path().join("checkout");
                let origin = download::repository(url, revision, &checkout)?;
                copy::grammar_folder(source, &checkout, &staged, options)?;
                origin
            }
            InstallSource::Folder(dir) => copy::grammar_folder(source, dir, &staged, options)?,
        };
        let note = staged.join(SOURCE_FILE);
        fs::write(&note, origin + "\n").map_err(FileError::writing(&note))?;

        let names = build_all(&staged, options).map_err(|cause| source.refusal(cause))?;
        let first = names
            .first()
            .ok_or_else(|| InstallError::NoGrammar(source.to_string()))?;
        let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let dir = self.0.join(format!(
            "tree-sitter-{}",
            first.replace(|it| !is_plain(it), "-")
        ));

        let is_new = |name: &String| names.iter().any(|new| is_called(new, name));
        let mut replaced = self.list();
        replaced.retain(|old| old.dir == dir || old.names.iter().any(is_new));
        if let Some(wider) = replaced
            .iter()
            .find(|old| old.dir != dir && !old.names.iter().all(is_new))
        {
            return Err(InstallError::Overlap(wider.names.clone()));
        }
        for (index, old) in replaced.iter().enumerate() {
            fs::rename(&old.dir, scratch.path().join(index.to_string()))
                .map_err(FileError::writing(&old.dir))?;
        }
        fs::rename(&staged, &dir).map_err(FileError::writing(&dir))?;
        // This only fills those entries of the cache that are keyed by the folder.
        let _ = build_all(&dir, options);
        Ok(Installed::at(dir))
    }

    /// What is installed, by name.
    pub fn list(&self) -> Vec<Installed> {
        let folders = crate::loader::grammar_folders(&self.0);
        folders.into_iter().map(Installed::at).collect()
    }

    /// Removes the folder that has the grammar with this name, and says what it held.
    pub fn remove(&self, name: &str) -> Result<Installed, InstallError> {
        let is_meant =
            |it: &Installed| it.has(name) || it.dir.ends_with(format!("tree-sitter-{name}"));
        let is_published =
            |it: &Installed| Published::called(name).is_some_and(|known| it.has(known.name()));
        let found = self
            .list()
            .into_iter()
            .find(is_meant)
            .or_else(|| self.list().into_iter().find(is_published));
        let found = found.ok_or_else(|| InstallError::NotInstalled(name.into()))?;
        let scratch = tempfile::tempdir_in(&self.0).map_err(FileError::writing(&self.0))?;
        fs::rename(&found.dir, scratch.path().join("old"))
            .map_err(FileError::writing(&found.dir))?;
        Ok(found)
    }
}

impl Installed {
    fn at(dir: PathBuf) -> Self {
        let mut loader = Loader::new(Options::default());
        // One that cannot be read is still listed, so that it can be removed.
        let _ = loader.add_folder(&dir, Origin::Installed);
        let source = read_text(&dir.join(SOURCE_FILE)).unwrap_or_default();
        Self {
            names: loader.grammars().map(|it| it.name().into()).collect(),
            file_types: loader
                .grammars()
                .flat_map(|it| it.file_types())
                .cloned()
                .collect(),
            source: source.trim_end().into(),
            dir,
        }
    }

    /// Whether one of its grammars has this name.
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| is_called(own, name))
    }
}

/// Gives the names of the grammars in a folder.
fn build_all(dir: &Path, options: &Options) -> Result<Vec<String>, LoadError> {
    let mut loader = Loader::new(options.clone());
    loader.add_folder(dir, Origin::Installed)?;
    let name = |grammar: &crate::Grammar| {
        let language = loader.language(grammar)?;
        let name = grammar.entry.name.as_deref().or(language.name());
        Ok(name.unwrap_or(grammar.name()).to_owned())
    };
    loader.grammars().map(name).collect()
}

/// Runs a program that fetches `what`, and gives its output. `None` if there is no such program.
fn run(command: &mut Command, what: &str) -> Result<Option<String>, InstallError> {
    let program = command.get_program().display().to_string();
    let cause = match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            return Ok(Some(String::from_utf8_lossy(&output.stdout).into()));
        }
        Ok(output) => format!(
            "{program} failed:\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        ),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => format!("cannot run {program}: {error}"),
    };
    Err(InstallError::Fetch {
        what: what.into(),
        cause,
    })
}
