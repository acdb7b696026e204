//! Generates the tables of the grammars in this folder, and gathers their queries.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use treewright_generator::CompileOptions;
use treewright_generator::project::grammar_version;
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_system::files::read_text;

const GRAMMARS: [&str; 3] = ["calculator", "json", "wdl"];

fn main() -> ExitCode {
    match write_built_ins() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn write_built_ins() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    let mut entries = String::new();
    for name in GRAMMARS {
        entries += &built_in(name, &out_dir)?;
    }
    Ok(fs::write(
        out_dir.join("built_in.rs"),
        format!("[{entries}]"),
    )?)
}

/// Writes a grammar's tables, and returns the expression for its `BuiltIn`.
fn built_in(name: &str, out_dir: &Path) -> Result<String, Box<dyn Error>> {
    let folder = Path::new(name);
    let (script, manifest) = (folder.join("grammar.js"), folder.join("tree-sitter.json"));
    println!("cargo::rerun-if-changed={}", script.display());
    println!("cargo::rerun-if-changed={}", manifest.display());

    let warn = &mut |notice| println!("cargo::warning={notice}");
    let options = CompileOptions {
        version: grammar_version(&std::path::absolute(folder)?)?,
        ..CompileOptions::default()
    };
    let source = GrammarSource::load(&script, &SourceOptions::default(), warn)?;
    let compiled = source.compile(&options, warn)?;
    let json = source.json();
    fs::write(out_dir.join(name), compiled.tables.to_bytes())?;

    let manifest: serde_json::Value = serde_json::from_str(&read_text(&manifest)?)?;
    let description = &manifest["grammars"][0];
    let scope: String = serde_json::from_value(description["scope"].clone())?;
    let file_types: Vec<String> = serde_json::from_value(description["file-types"].clone())?;
    let queries = queries(&folder.join("queries"))?;
    Ok(format!(
        r#"BuiltIn {{
            name: {name:?},
            scope: {scope:?},
            file_types: &{file_types:?},
            tables: include_bytes!(concat!(env!("OUT_DIR"), "/{name}")),
            json: {json:?},
            queries: &[{queries}],
        }},"#
    ))
}

/// The entries of a `BuiltIn`'s `queries`, for the files that the folder has.
fn queries(folder: &Path) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut entries = String::new();
    for kind in ["Highlights", "Injections", "Locals", "Tags"] {
        let path = folder.join(kind.to_lowercase()).with_extension("scm");
        if path.exists() {
            let text = read_text(&path)?;
            entries += &format!("(treewright_loader::QueryKind::{kind}, {text:?}),");
        }
    }
    Ok(entries)
}
