//! The texts that the page offers: the file that was named, and the inputs of the corpus.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use treewright_system::files::read_text;

use super::MAX_TEXT_BYTES;
use crate::corpus;
use crate::workbench::Built;

#[derive(Serialize)]
pub struct Texts {
    /// What the page files its drafts under. It outlasts a grammar's faults and changes of name.
    project: String,
    file: Option<FileText>,
    tests: Vec<Text>,
}

#[derive(Serialize)]
struct Text {
    name: String,
    text: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FileText {
    Read(Text),
    Faulty { fault: String },
}

pub enum NamedFile {
    /// It is read again for each request.
    Regular(PathBuf),
    /// Such as a pipe, which gives its text only once.
    Spent(PathBuf, String),
}

impl Texts {
    pub fn of(file: Option<&NamedFile>, built: Option<&Built>) -> Self {
        let project = match built {
            Some(built) => built.root.clone().unwrap_or_else(|| (&built.name).into()),
            None => env::current_dir().unwrap_or_default(),
        };
        Self {
            project: project.display().to_string(),
            file: file.map(NamedFile::text),
            tests: built.and_then(tests).unwrap_or_default(),
        }
    }
}

fn tests(built: &Built) -> Option<Vec<Text>> {
    let files = corpus::read(built.root.as_ref()?).files;
    let is_ours = |name: &Option<&str>| name.is_none_or(|name| name == built.name);
    let all = files.iter().flat_map(corpus::File::tests);
    let ours = all.filter(|test| test.languages().iter().any(is_ours));
    let texts = ours.map(|test| Text {
        name: test.case.name.clone(),
        text: test.input().to_owned(),
    });
    Some(texts.collect())
}

impl NamedFile {
    pub fn new((path, text): (PathBuf, String)) -> Self {
        if path.is_file() {
            Self::Regular(path)
        } else {
            Self::Spent(path, text)
        }
    }

    /// It changes when the file does.
    pub fn version(&self) -> Option<String> {
        let Self::Regular(path) = self else {
            return None;
        };
        let file = path.metadata().ok()?;
        Some(format!("{:?} {}", file.modified().ok(), file.len()))
    }

    fn text(&self) -> FileText {
        let (path, text) = match self {
            Self::Regular(path) => (path, read_file(path)),
            Self::Spent(path, text) => (path, Ok(text.clone())),
        };
        let name = path.display().to_string();
        match text {
            Ok(text) => FileText::Read(Text { name, text }),
            Err(error) => FileText::Faulty {
                fault: format!("{error:#}"),
            },
        }
    }
}

pub fn read_file(path: &Path) -> Result<String> {
    let size = path.metadata().map_or(0, |file| file.len());
    ensure!(
        size <= MAX_TEXT_BYTES as u64,
        "{} is too long: the playground takes {} MiB of text",
        path.display(),
        MAX_TEXT_BYTES >> 20
    );
    Ok(read_text(path)?)
}
