//! A grammar's corpus tests: the files under `test/corpus`.

pub mod coverage;
mod report;
mod run;
pub mod source;

use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;
use treewright_system::files::{read_text, replace_file};
use treewright_tools::corpus::{self, Case};

pub use report::{Rates, Report};
pub use run::Runner;

use crate::console;
use crate::files::TextFile;
use crate::folders::files_below;

pub struct File {
    stored: TextFile,
    /// The directories below `corpus`, and then the file's stem.
    groups: Vec<String>,
    cases: Vec<Case>,
    first_number: usize,
}

pub struct Test<'a> {
    pub file: &'a File,
    pub case: &'a Case,
    /// Its place in the whole corpus, from 1.
    pub number: usize,
}

#[derive(Default)]
pub struct Corpus {
    pub files: Vec<File>,
    /// Whether a file or folder could not be read, which has been reported.
    pub has_unreadable: bool,
}

/// The corpus of the grammar in `directory`, in order. It is empty if there is none.
pub fn read(directory: &Path) -> Corpus {
    let root = directory.join("test/corpus");
    let (mut corpus, mut next_number) = (Corpus::default(), 1);
    for path in files_below(&root) {
        match File::read(&path, &root, next_number).inspect_err(console::error) {
            Ok(file) => {
                next_number += file.cases.len();
                corpus.files.push(file);
            }
            Err(_) => corpus.has_unreadable = true,
        }
    }
    corpus
}

impl File {
    fn read(path: &Path, root: &Path, first_number: usize) -> Result<Self> {
        let groups = path.strip_prefix(root)?.with_extension("");
        let path = path.strip_prefix(".").unwrap_or(path);
        let name = path.display();
        let stored = TextFile::read(path)?;
        let (cases, oddities) = corpus::read(&stored.text);
        for (line, oddity) in oddities {
            console::warning(format_args!("{name}:{line}: {oddity}"));
        }
        if cases.is_empty() {
            console::warning(format_args!(
                "{name} holds no test; a test is a name between two `===` lines, the input, a `---` line and the tree"
            ));
        }
        Ok(Self {
            stored,
            groups: groups
                .iter()
                .map(|group| group.to_string_lossy().into())
                .collect(),
            cases,
            first_number,
        })
    }

    pub fn tests(&self) -> impl Iterator<Item = Test<'_>> + Clone {
        self.cases
            .iter()
            .zip(self.first_number..)
            .map(|(case, number)| Test {
                file: self,
                case,
                number,
            })
    }

    /// Gives these cases, which are in order, new expected trees. No other byte changes.
    fn update(&self, trees: &[(&Case, String)]) -> Result<()> {
        let TextFile {
            path, text: old, ..
        } = &self.stored;
        ensure!(
            read_text(path)? == *old,
            "{} changed while its tests ran, so it is not updated",
            path.display()
        );
        let text = corpus::updated(old, trees);
        Ok(replace_file(path, self.stored.encode(&text))?)
    }
}

impl<'a> Test<'a> {
    pub fn input(&self) -> &'a str {
        &self.file.stored.text[self.case.input.clone()]
    }

    /// Whether its attributes let it run here.
    pub fn is_run(&self) -> bool {
        !self.case.attributes.skip && self.case.attributes.allow_this_platform()
    }

    /// The languages to run it in, where `None` is the first grammar.
    pub fn languages(&self) -> Vec<Option<&'a str>> {
        match self.case.attributes.languages.as_slice() {
            [] => vec![None],
            names => names.iter().map(|name| Some(name.as_str())).collect(),
        }
    }

    fn place(&self) -> String {
        format!("{}:{}", self.file.stored.path.display(), self.case.line)
    }
}

#[derive(clap::Args)]
pub struct Filter {
    /// Use only the corpus tests whose name matches
    #[arg(short, long, value_name = "REGEX")]
    include: Option<Regex>,
    /// Leave out the corpus tests whose name matches, unless --include is given
    #[arg(short, long, value_name = "REGEX")]
    exclude: Option<Regex>,
    /// Use only the corpus files of this name
    #[arg(long, value_name = "NAME")]
    file_name: Option<String>,
}

impl Filter {
    pub fn admits(&self, test: &Test) -> bool {
        let name = &test.case.name;
        let admits_name = match (&self.include, &self.exclude) {
            (Some(include), _) => include.is_match(name),
            (None, Some(exclude)) => !exclude.is_match(name),
            (None, None) => true,
        };
        admits_name
            && self
                .file_name
                .as_ref()
                .is_none_or(|name| test.file.stored.path.ends_with(name))
    }
}
