//! Where a grammar project's files state its version. Only those characters are ever replaced, so
//! the files keep their layout, comments and encoding.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use semver::Version;
use serde_json::value::RawValue;
use toml_edit::{Document, Item};
use treewright_system::files::read_text;

use crate::files::TextFile;

const MANIFEST: &str = "tree-sitter.json";
const MAKEFILE: &str = r"(?m)^VERSION[ \t]*[:?]?=[ \t]*(\d[^\s#]*)";
const CMAKE: &str = r#"(?i)\bproject\s*\([^)]*?\sVERSION\s+"?(\d[\d.]*)"#;
const ZIG: &str = r#"\.version\s*=\s*"([^"]*)""#;

/// The version in `tree-sitter.json`.
pub fn current(root: &Path) -> Result<Version> {
    let path = root.join(MANIFEST);
    let text = read_text(&path)?;
    let read = || Ok::<_, anyhow::Error>(text[manifest_field(&text)?].trim_matches('"').parse()?);
    read().with_context(|| format!("cannot read the version in {}", path.display()))
}

/// The new bytes of each file that states the version.
pub fn with_version(root: &Path, version: &Version) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (bare, quoted) = (version.to_string(), format!("\"{version}\""));
    // CMake takes only numbers.
    let numbers = Version::new(version.major, version.minor, version.patch).to_string();
    let mut changed = Vec::new();
    let mut set = |name: &str, value: &str, find: &mut dyn FnMut(&str) -> Result<Fields>| {
        let path = root.join(name);
        if name != MANIFEST && !path.is_file() {
            return Ok(());
        }
        let file = TextFile::read(&path)?;
        let mut text = file.text.clone();
        let mut fields =
            find(&text).with_context(|| format!("cannot set the version in {}", path.display()))?;
        fields.sort_by_key(|field| field.start);
        for field in fields.iter().rev() {
            text.replace_range(field.clone(), value);
        }
        changed.extend((!fields.is_empty()).then(|| (path, file.encode(&text))));
        anyhow::Ok(())
    };

    set(MANIFEST, &quoted, &mut |text| {
        Ok(Vec::from_iter([manifest_field(text)?]))
    })?;
    let mut crates = Vec::new();
    set("Cargo.toml", &quoted, &mut |text| {
        let document = Document::parse(text)?;
        let name = toml_item(document.as_item(), &["package", "name"]);
        crates.extend(name.and_then(Item::as_str).map(str::to_owned));
        let paths: [&[&str]; 2] = [
            &["package", "version"],
            &["workspace", "package", "version"],
        ];
        let mut fields = paths.into_iter();
        let first = fields.find_map(|path| toml_string(document.as_item(), path));
        Ok(Vec::from_iter(first))
    })?;
    set("Cargo.lock", &quoted, &mut |text| {
        lock_fields(text, &crates)
    })?;
    set("package.json", &quoted, &mut |text| {
        Ok(Vec::from_iter(json_string(text, &["version"])?))
    })?;
    set("package-lock.json", &quoted, &mut |text| {
        let own = json_string(text, &["packages", "", "version"])?;
        Ok(json_string(text, &["version"])?
            .into_iter()
            .chain(own)
            .collect())
    })?;
    set("pyproject.toml", &quoted, &mut |text| {
        let field = toml_string(Document::parse(text)?.as_item(), &["project", "version"]);
        Ok(Vec::from_iter(field))
    })?;
    for (name, value, pattern) in [
        ("Makefile", &bare, MAKEFILE),
        ("common/common.mak", &bare, MAKEFILE),
        ("CMakeLists.txt", &numbers, CMAKE),
        ("build.zig.zon", &bare, ZIG),
    ] {
        set(name, value, &mut |text| {
            let found = Regex::new(pattern)?.captures(text);
            Ok(Vec::from_iter(found.and_then(|c| Some(c.get(1)?.range()))))
        })?;
    }
    Ok(changed)
}

type Fields = Vec<Range<usize>>;

fn manifest_field(text: &str) -> Result<Range<usize>> {
    json_string(text, &["metadata", "version"])?.context("it has no `metadata.version`")
}

/// Where the string at `path` is written, with its quotes.
fn json_string(text: &str, path: &[&str]) -> Result<Option<Range<usize>>> {
    let mut value = text;
    for key in path {
        let object: HashMap<String, &RawValue> = serde_json::from_str(value)?;
        match object.get(*key) {
            Some(raw) => value = raw.get(),
            None => return Ok(None),
        }
    }
    ensure!(value.starts_with('"'), "`{}` is no string", path.join("."));
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    Ok(Some(start..start + value.len()))
}

fn toml_item<'a>(root: &'a Item, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(root, |item, key| item.get(key))
}

/// As [`json_string`].
fn toml_string(root: &Item, path: &[&str]) -> Option<Range<usize>> {
    toml_item(root, path).filter(|item| item.is_str())?.span()
}

/// The versions of the project's own crates, which are those without a `source`.
fn lock_fields(text: &str, crates: &[String]) -> Result<Fields> {
    let document = Document::parse(text)?;
    let packages = document.get("package").and_then(Item::as_array_of_tables);
    let own = packages.into_iter().flatten().filter(|package| {
        let name = package.get("name").and_then(Item::as_str);
        !package.contains_key("source") && crates.iter().any(|own| Some(own.as_str()) == name)
    });
    Ok(own.filter_map(|p| p.get("version")?.span()).collect())
}
