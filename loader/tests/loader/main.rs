//! The loader, on grammar folders made for each test.

mod cache;
mod choice;
mod emitted;
mod scanners;

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use treewright::{Language, Parser};
use treewright_loader::{LoadError, Loader, Options};

/// A temporary folder that has its own cache, and a path that tools have to escape.
struct Folder {
    dir: tempfile::TempDir,
    notices: Arc<Mutex<Vec<String>>>,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::Builder::new()
            .prefix("my grámmar #$")
            .tempdir()
            .unwrap();
        let folder = Self {
            dir,
            notices: Arc::default(),
        };
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn options(&self) -> Options {
        Options {
            cache_dir: Some(self.path("cache")),
            ..Options::default()
        }
    }

    fn loader(&self, options: Options, local: &str) -> Loader {
        let mut loader = Loader::new(options);
        let notices = Arc::clone(&self.notices);
        loader.on_notice(move |notice| notices.lock().unwrap().push(notice.to_string()));
        loader.add_directory(&self.path(local)).unwrap();
        loader
    }

    /// Loads a grammar as a new process would.
    fn load_with(&self, options: Options, local: &str) -> Result<Language, LoadError> {
        let loader = self.loader(options, local);
        loader.language(loader.local_grammars().next().unwrap())
    }

    fn parse(&self, text: &str) -> String {
        parse(&self.load_with(self.options(), "").unwrap(), text)
    }

    fn error(&self) -> String {
        self.relative(&self.load_with(self.options(), "").unwrap_err().to_string())
    }

    /// The notices since the last call.
    fn notices(&self) -> Vec<String> {
        self.notices
            .lock()
            .unwrap()
            .drain(..)
            .map(|notice| self.relative(&notice))
            .collect()
    }

    fn relative(&self, message: &str) -> String {
        message.replace(self.path("").to_str().unwrap(), "")
    }

    fn cache_entries(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("cache")).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

/// A grammar named `g`, whose one rule is named by a JavaScript expression.
fn grammar_js(rule: &str) -> String {
    format!(
        "console.log('ran'); module.exports = grammar({{name: 'g', rules: {{[{rule}]: _ => 'x'}}}})"
    )
}

fn parse(language: &Language, text: &str) -> String {
    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    parser.parse(text, None).unwrap().root_node().to_sexp()
}
