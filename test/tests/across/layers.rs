//! Imports among a crate's top-level modules run one way, and no crate reaches into another's source.

use std::fs;
use std::path::{Path, PathBuf};

/// From the lowest. A module may only use those before it.
const RUNTIME: &[&str] = &[
    "fast_path",
    "ids",
    "include",
    "lossy",
    "sort",
    "position",
    "lines",
    "language",
    "lex",
    "tree",
    "repair",
    "parse",
    "query",
    "dot",
    "owned",
    "raw",
    "typed",
];

const GENERATOR: &[&str] = &[
    "support",
    "suggestion",
    "report",
    "error",
    "warning",
    "limits",
    "threads",
    "grammar",
    "prepare",
    "lex",
    "node_types",
    "lr",
    "assemble",
    "passes",
    "build_id",
    "backend",
    "modules",
    "inputs",
    "source",
    "model",
    "excerpt",
    "conflict",
    "built",
    "compile",
    "inspect",
    "coverage",
    "check",
    "scanner",
    "project",
    "build",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("target") => sources(&path),
        Some(extension) if extension == "rs" => vec![path],
        _ => Vec::new(),
    };
    entries.flat_map(below).collect()
}

/// A file without its comments and its tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

#[test]
fn a_module_uses_only_lower_layers() {
    check_layers("runtime", RUNTIME);
    check_layers("generator", GENERATOR);
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn check_layers(folder: &str, layers: &[&str]) {
    let root = workspace().join(folder).join("src");
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let mut imports = 0;
    for path in sources(&root)
        .iter()
        .filter(|path| !path.ends_with("lib.rs"))
    {
        let inside = path.strip_prefix(&root).unwrap();
        let module = Path::new(inside.iter().next().unwrap())
            .file_stem()
            .unwrap();
        let own =
            rank(module.to_str().unwrap()).unwrap_or_else(|| panic!("{module:?} has no layer"));
        let code = code(path);
        // The crate's root has the names of all layers, and `super` could lead there too.
        let depth = inside.iter().count() - usize::from(path.ends_with("mod.rs"));
        let to_root = format!("\nuse {}", "super::".repeat(depth));
        assert!(!code.contains(&to_root), "{inside:?} goes through the root");
        for (at, _) in code
            .match_indices("crate::")
            .filter(|&(at, _)| !code[..at].ends_with('$'))
        {
            let mut words =
                code[at + "crate::".len()..].split(|it: char| !it.is_alphanumeric() && it != '_');
            let used = words.next().unwrap();
            assert!(
                rank(used).is_some_and(|used| used <= own),
                "{inside:?} uses `crate::{used}`"
            );
            imports += 1;
        }
    }
    assert!(imports > 100);
}

#[test]
fn no_module_is_read_from_another_crate() {
    let attribute = concat!("#[", "path = \"..");
    for path in sources(workspace()) {
        assert!(!code(&path).contains(attribute), "{path:?}");
    }
}

/// A package must hold its own copy, and a symbolic link would be a mere path in a checkout on Windows.
#[test]
fn each_published_crate_has_the_licence_as_a_file() {
    let licence = fs::read(workspace().join("LICENSE")).unwrap();
    let folders = fs::read_dir(workspace())
        .unwrap()
        .map(|it| it.unwrap().path());
    let manifest = |it: &PathBuf| fs::read_to_string(it.join("Cargo.toml"));
    let published =
        folders.filter(|it| manifest(it).is_ok_and(|it| !it.contains("publish = false")));
    let copies = Vec::from_iter(published.map(|it| it.join("LICENSE")));
    assert!(copies.len() > 10);
    for copy in copies {
        assert!(
            !copy.is_symlink() && fs::read(&copy).unwrap() == licence,
            "{copy:?}"
        );
    }
}
