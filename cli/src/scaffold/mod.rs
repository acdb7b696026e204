//! The files of a grammar project, made from `templates` and the project's `tree-sitter.json`.

mod manifest;
mod scanner;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use treewright_generator::inputs::Digest;
use treewright_generator::project::find_grammar;
use treewright_system::files::{read_text, replace_files};

use self::Binding::{C, Node, Python, Rust};
use self::Need::{Always, Glue, Package, Scanner, Starter, StarterScanner};
pub use self::manifest::{Author, Binding, Description, Links, Manifest, grammar_name};
pub use self::scanner::Skeleton;
use self::values::Values;

/// When a project gets a file.
#[derive(Clone, Copy)]
enum Need {
    Always,
    /// It has no grammar yet.
    Starter,
    /// It is to get a scanner.
    Scanner,
    /// Both of those.
    StarterScanner,
    /// It has this binding.
    Package(Binding),
    /// As `Package`, for a file that nobody needs to edit, and whose comments start like this.
    Glue(Binding, &'static str),
}

macro_rules! templates {
    ($($need:expr, $path:literal, $template:literal;)*) => {
        &[$(($need, $path, include_str!(concat!("../../templates/", $template, ".in")))),*]
    };
}

const TEMPLATES: &[(Need, &str, &str)] = templates! {
    Always, ".editorconfig", "editorconfig";
    Always, ".gitattributes", "gitattributes";
    Always, ".gitignore", "gitignore";
    Always, "package.json", "package.json";
    Starter, "grammar.js", "starter/grammar.js";
    Starter, "queries/highlights.scm", "starter/highlights.scm";
    Starter, "test/corpus/definitions.txt", "starter/corpus.txt";
    Scanner, "src/scanner.c", "scanner/scanner.c";
    StarterScanner, "test/corpus/comments.txt", "scanner/corpus.txt";
    Package(C), "Makefile", "c/Makefile";
    Package(C), "CMakeLists.txt", "c/CMakeLists.txt";
    Glue(C, "#"), "bindings/c/{{package}}.pc.in", "c/pkg-config";
    Glue(C, "//"), "bindings/c/tree_sitter/{{package}}.h", "c/header.h";
    Glue(Node, "#"), "binding.gyp", "node/binding.gyp";
    Glue(Node, "//"), "bindings/node/binding.cc", "node/binding.cc";
    Glue(Node, "//"), "bindings/node/binding_test.js", "node/binding_test.js";
    Glue(Node, "//"), "bindings/node/index.d.ts", "node/index.d.ts";
    Glue(Node, "//"), "bindings/node/index.js", "node/index.js";
    Package(Node), "bindings/node/package.json", "node/module.json";
    Package(Python), "pyproject.toml", "python/pyproject.toml";
    Glue(Python, "#"), "MANIFEST.in", "python/MANIFEST";
    Glue(Python, "#"), "setup.py", "python/setup.py";
    Glue(Python, "#"), "bindings/python/tests/test_binding.py", "python/test_binding.py";
    Glue(Python, "#"), "bindings/python/{{module}}/__init__.py", "python/init.py";
    Glue(Python, "#"), "bindings/python/{{module}}/__init__.pyi", "python/init.pyi";
    Glue(Python, "//"), "bindings/python/{{module}}/binding.c", "python/binding.c";
    Package(Python), "bindings/python/{{module}}/py.typed", "python/py.typed";
    Package(Rust), "Cargo.toml", "rust/Cargo.toml";
    Glue(Rust, "//"), "bindings/rust/build.rs", "rust/build.rs";
    Glue(Rust, "//"), "bindings/rust/lib.rs", "rust/lib.rs";
};

/// Writes the files that a project lacks, and lists them. With `update`, it also replaces glue that
/// is as an earlier run left it. Nothing that a user wrote is ever replaced.
pub fn write_project(root: &Path, manifest: &Manifest, update: bool) -> Result<Vec<PathBuf>> {
    write_project_with(root, manifest, None, update)
}

/// The same, with the skeleton of a scanner if one is given.
pub fn write_project_with(
    root: &Path,
    manifest: &Manifest,
    scanner: Option<Skeleton>,
    update: bool,
) -> Result<Vec<PathBuf>> {
    let grammar = match &manifest.grammars[..] {
        [only] if matches!(only.path.as_deref(), None | Some("." | "./")) => only,
        _ => bail!("init writes only the files of a project with one grammar, at its root"),
    };
    let is_new = find_grammar(root).is_none();
    let has_scanner = scanner.is_some();
    let values = Values::new(manifest, grammar, is_new, scanner)?;

    let mut files = Vec::new();
    let path = root.join(manifest::FILE_NAME);
    if !path.exists() {
        files.push((path, serde_json::to_string_pretty(manifest)? + "\n"));
    }
    for &(need, path, template) in TEMPLATES {
        let (path, text) = (root.join(values.fill(path)), values.fill(template));
        let (is_needed, text) = match need {
            Always => (true, text),
            Starter => (is_new, text),
            Scanner => (has_scanner, text),
            StarterScanner => (is_new && has_scanner, text),
            Package(binding) => (manifest.has(binding), text),
            Glue(binding, comment) => (manifest.has(binding), stamped(comment, &text)),
        };
        let is_outdated = || match need {
            Glue(_, comment) if update => {
                let is_old = |old: &str| old.lines().ne(text.lines());
                read_text(&path).is_ok_and(|old| is_old(&old) && is_unedited(comment, &old))
            }
            _ => false,
        };
        if is_needed && (path.symlink_metadata().is_err() || is_outdated()) {
            files.push((path, text));
        }
    }
    replace_files(&files)?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

/// Puts a digest of the text before it, by which a later run knows whether it has been edited.
fn stamped(comment: &str, text: &str) -> String {
    let digest = Digest::of(text.as_bytes()).to_string();
    format!(
        "{comment} `treewright init --update` refreshes this file until you edit it. ({digest:.12})\n{text}"
    )
}

fn is_unedited(comment: &str, text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    (text.split_once('\n')).is_some_and(|(_, rest)| stamped(comment, rest) == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_outlives_line_endings_but_not_an_edit() {
        let text = stamped("#", "one\ntwo\n");
        assert!(is_unedited("#", &text));
        assert!(is_unedited("#", &text.replace('\n', "\r\n")));
        assert!(!is_unedited("#", &text.replace("two", "three")));
        assert!(!is_unedited("#", "one\ntwo\n"));
    }
}
