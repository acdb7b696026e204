//! The generator's two ends: grammars' files in, and parsers' files out.

#![cfg(feature = "js")]

mod dsl;
mod faults;
mod forms;
mod headers;
mod modules;
mod node;
mod project;
mod sketch;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use treewright_generator::source::{GrammarSource, JsRuntime, Notice, SourceError, SourceOptions};

/// A temporary folder whose path has a space and an accent.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(
            tempfile::Builder::new()
                .prefix("my grámmar (")
                .tempdir()
                .unwrap(),
        );
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn load_with(
        &self,
        options: &SourceOptions,
    ) -> (Result<GrammarSource, SourceError>, Vec<Notice>) {
        let mut notices = Vec::new();
        let source =
            GrammarSource::load(&self.path("grammar.js"), options, &mut |n| notices.push(n));
        (source, notices)
    }

    fn load(&self) -> Result<GrammarSource, SourceError> {
        self.load_with(&SourceOptions::default()).0
    }

    fn json(&self) -> Value {
        serde_json::from_str(self.load().unwrap().json()).unwrap()
    }

    /// A message, with paths as they would be from inside the folder.
    fn message(&self, error: impl ToString) -> String {
        error
            .to_string()
            .replace(self.path("").to_str().unwrap(), "")
    }
}

fn script(text: &str) -> Folder {
    Folder::with(&[("grammar.js", text)])
}

fn on_node() -> SourceOptions {
    SourceOptions {
        runtime: JsRuntime::named("node"),
        ..SourceOptions::default()
    }
}
