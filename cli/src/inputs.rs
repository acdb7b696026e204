//! Which texts a command works on: files, directories, globs, a corpus test or standard input.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use treewright::{Language, Parser};
use treewright_system::files::read_text;
use treewright_system::walk::{IgnoreFiles, source_files};
use treewright_tools::source::Encoding;

use crate::languages::Languages;
use crate::unhandled::Unhandled;
use crate::{console, corpus, folders};

const TOO_MANY_BYTES: u64 = Parser::TOO_MANY_BYTES as u64;

#[derive(clap::Args)]
pub struct InputFlags {
    /// Files, directories or globs; `!GLOB` takes earlier ones off the list
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the paths from this file, one to a line
    #[arg(long = "paths", value_name = "FILE")]
    list: Option<PathBuf>,
    /// Use the input of this corpus test, counting from 1
    #[arg(short = 'n', long, value_name = "N", conflicts_with_all = ["paths", "list"])]
    test_number: Option<usize>,
}

pub struct Input {
    /// What to call it in output.
    pub name: String,
    pub origin: Origin,
    /// Whether the user asked for this very input, and not for a directory or a glob.
    pub is_named: bool,
}

pub enum Origin {
    File(PathBuf),
    Stdin,
    Test {
        number: usize,
        text: String,
        language: Option<String>,
    },
}

impl InputFlags {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.list.is_none() && self.test_number.is_none()
    }

    pub fn prepend(&mut self, path: PathBuf) {
        self.paths.insert(0, path);
    }

    /// The inputs in order. With none named, that is standard input.
    pub fn resolve(&self, languages: &Languages, grammar_directory: &Path) -> Result<Vec<Input>> {
        if let Some(number) = self.test_number {
            let files = corpus::read(grammar_directory).files;
            let tests = files.iter().flat_map(corpus::File::tests);
            let test = tests.clone().find(|test| test.number == number);
            let test = test.with_context(|| {
                format!(
                    "there is no test {number}: the corpus has {}",
                    tests.count()
                )
            })?;
            return Ok(Input::of_test(&test).collect());
        }
        let listed;
        let paths = match &self.list {
            Some(list) => {
                let text = read_text(list)?;
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                listed = Vec::from_iter(lines.map(PathBuf::from).chain(self.paths.clone()));
                &listed
            }
            None if self.paths.is_empty() => {
                return Ok(vec![Input {
                    name: "stdin".into(),
                    origin: Origin::Stdin,
                    is_named: true,
                }]);
            }
            None => &self.paths,
        };
        let (files, named) = (
            expand(paths, languages)?,
            HashSet::<&PathBuf>::from_iter(paths),
        );
        let input = |path: PathBuf| Input {
            name: path.display().to_string(),
            is_named: named.contains(&path),
            origin: Origin::File(path),
        };
        Ok(files.into_iter().map(input).collect())
    }
}

impl Input {
    /// One input for each language of a corpus test.
    pub fn of_test(test: &corpus::Test) -> impl Iterator<Item = Self> {
        test.languages().into_iter().map(|language| Self {
            name: test.case.name.clone(),
            origin: Origin::Test {
                number: test.number,
                text: test.input().to_owned(),
                language: language.map(str::to_owned),
            },
            is_named: true,
        })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let bytes = match &self.origin {
            Origin::File(path) => read_file(path),
            Origin::Test { text, .. } => Ok(Some(text.clone().into())),
            Origin::Stdin => read_stream(io::stdin()).map(Some),
        };
        let bytes = bytes.with_context(|| format!("cannot read {}", self.name))?;
        bytes
            .filter(|bytes| (bytes.len() as u64) < TOO_MANY_BYTES)
            .with_context(|| {
                format!(
                    "cannot parse {}: the limit is 4 GiB, so split it",
                    self.name
                )
            })
    }

    /// The size in bytes, where that is known without reading.
    pub fn size(&self) -> u64 {
        match &self.origin {
            Origin::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            Origin::Test { text, .. } => text.len() as u64,
            Origin::Stdin => 0,
        }
    }

    /// Its language, unless none is known. A pipe is not read for that, since it can be read only once.
    pub fn language_in_advance(&self, languages: &Languages) -> Result<Option<Language>> {
        let must_read = matches!(&self.origin, Origin::File(path) if languages.must_read(path));
        let content = (must_read && self.size() > 0)
            .then(|| self.read().ok())
            .flatten();
        match self.language(languages, &content.unwrap_or_default()) {
            Err(error) if error.is::<Unhandled>() => Ok(None),
            result => result.map(Some),
        }
    }

    pub fn language(&self, languages: &Languages, content: &[u8]) -> Result<Language> {
        match &self.origin {
            Origin::File(path) => languages.for_text(Some(path), content),
            Origin::Stdin => languages.for_text(None, content),
            Origin::Test { language, .. } => languages.for_test(language.as_deref()),
        }
    }
}

/// Gives nothing for a file that is known to be too long.
fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = File::open(path)?;
    match file.metadata()? {
        metadata if !metadata.is_file() => read_stream(file).map(Some),
        metadata if metadata.len() >= TOO_MANY_BYTES => Ok(None),
        _ => {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map(|_| Some(bytes))
        }
    }
}

/// A pipe or a device may never end.
fn read_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(TOO_MANY_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn expand(paths: &[PathBuf], languages: &Languages) -> Result<Vec<PathBuf>> {
    let (mut files, mut unmatched) = (Vec::<PathBuf>::new(), Vec::new());
    let absent = RefCell::new(BTreeSet::new());
    let claims = |file: &Path| {
        let is_claimed = languages.claims(file);
        if !is_claimed {
            absent
                .borrow_mut()
                .extend(languages.installable(file).map(|it| it.name()));
        }
        is_claimed
    };
    for path in paths {
        let written = path.to_string_lossy();
        // A file that is absent is reported in its turn, like one that cannot be read.
        if path.exists() || !(written.contains(['*', '?', '[']) || written.starts_with('!')) {
            add(path.clone(), claims, &mut files);
        } else if let Some(excluded) = written.strip_prefix('!') {
            exclude(&mut files, excluded)?;
        } else {
            let matches = folders::matches(&written)
                .with_context(|| format!("{written} is neither a file nor a glob"))?;
            if matches.is_empty() {
                unmatched.push(written);
            }
            // A glob can match a file and its directory too, or reach it through links.
            let mut found = Vec::new();
            matches
                .into_iter()
                .for_each(|path| add(path, claims, &mut found));
            files.extend(folders::without_repeats(found));
        }
    }
    if let names @ [_, ..] = &Vec::from_iter(absent.take())[..] {
        console::notice(format_args!(
            "Some files are left out for want of a grammar. To add them, run `treewright install {}`",
            names.join(" ")
        ));
    }
    match (files.is_empty(), unmatched.is_empty()) {
        (true, true) => bail!(
            "there are no files to parse; in a directory, only those of a known file type count"
        ),
        (true, false) => bail!("no file matches {}", unmatched.join(" or ")),
        (false, _) => unmatched
            .iter()
            .for_each(|path| console::warning(format_args!("no file matches {path}"))),
    }
    Ok(files)
}

/// Takes off the list each file that `pattern` names or matches, or whose directory it does.
fn exclude(files: &mut Vec<PathBuf>, pattern: &str) -> Result<()> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let glob =
        glob::Pattern::new(pattern).with_context(|| format!("!{pattern} is not a valid glob"))?;
    files.retain(|file| {
        let mut ancestors = file.strip_prefix(".").unwrap_or(file).ancestors();
        !ancestors.any(|path| path == Path::new(pattern) || glob.matches_path(path))
    });
    Ok(())
}

/// Adds a file, or those of a directory. A directory that cannot be read is added itself, so that it
/// is reported in its turn like a file that cannot.
fn add(path: PathBuf, claims: impl Fn(&Path) -> bool, files: &mut Vec<PathBuf>) {
    if !path.is_dir() {
        return files.push(path);
    }
    for entry in source_files(&path, IgnoreFiles::All, claims) {
        match entry {
            Ok(file) => files.push(file),
            Err(error) => console::warning(error),
        }
    }
}

/// Reads the value of an `--encoding` flag.
pub fn encoding_names() -> impl TypedValueParser<Value = Encoding> {
    PossibleValuesParser::new(Encoding::ALL.map(Encoding::name)).try_map(|name| {
        let mut all = Encoding::ALL.into_iter();
        all.find(|it| it.name() == name).ok_or("no such encoding")
    })
}
