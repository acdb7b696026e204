//! `treewright build`

use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use treewright_generator::backend::Abi;
use treewright_generator::project::{GenerateOptions, generate};
use treewright_loader::{LibraryOptions, WasmOptions, build_library, build_wasm, outdated};
use treewright_system::files::{FileError, real_path};

use super::Verdict;
use super::generate::abi;
use crate::console;
use crate::languages::JsRuntimeFlag;

#[derive(clap::Args)]
pub struct Build {
    /// The grammar's directory
    #[arg(default_value = ".")]
    directory: PathBuf,
    /// The library to write [default: X.so for a directory tree-sitter-X, else parser.so]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Generate src/parser.c first, even if there is one
    #[arg(long)]
    regenerate: bool,
    /// The ABI version of a parser that is generated: 14, 15 or latest
    #[arg(long, value_name = "VERSION", env = "TREE_SITTER_ABI_VERSION", default_value = "latest", value_parser = abi)]
    abi: Abi,
    #[command(flatten)]
    js_runtime: JsRuntimeFlag,
    /// Make the scanner allocate through the runtime that loads it
    #[arg(long)]
    reuse_allocator: bool,
    /// Compile without optimisation, with debug information, and with TREE_SITTER_DEBUG defined
    #[arg(short = '0', long)]
    debug: bool,
    /// Say what is written
    #[arg(short, long)]
    verbose: bool,
    /// Write a Wasm module, by default tree-sitter-NAME.wasm, for web-tree-sitter or Treewright's npm package
    #[arg(short, long)]
    wasm: bool,
    /// The Clang for --wasm [default: that of WASI_SDK_PATH, else the newest on the path]
    #[arg(long, value_name = "FILE", requires = "wasm")]
    clang: Option<PathBuf>,
}

impl Build {
    pub fn run(&self) -> Result<Verdict> {
        let dir = &self.directory;
        let parser = dir.join("src/parser.c");
        let mut written = Vec::new();
        let mut abi = Some(self.abi);
        if !self.regenerate && parser.is_file() {
            let found = outdated(dir, self.js_runtime.named().unwrap_or_default())?;
            abi = found.and_then(|outdated| outdated.replaceable);
            let (parser, differs) = (parser.display(), "was generated from another grammar");
            match (found, abi) {
                (None, _) => {}
                (_, Some(_)) => {
                    console::notice(format_args!("{parser} {differs}, so it is generated again"))
                }
                (_, None) => console::warning(format_args!(
                    "{parser} {differs} or environment, and is compiled as it stands; --regenerate replaces it"
                )),
            }
        }
        if let Some(abi) = abi {
            ensure!(dir.is_dir(), "{} is not a directory", dir.display());
            let options = GenerateOptions {
                abi,
                js_runtime: self.js_runtime.named(),
                ..GenerateOptions::default()
            };
            written = generate(dir, &options, &mut |n| console::grammar_notice(&n))?;
        }
        let output = self.compile()?;
        for path in written.iter().chain([&output]).filter(|_| self.verbose) {
            console::notice(format_args!("Wrote {}", path.display()));
        }
        Ok(Verdict::Passed)
    }

    /// Gives the file that it wrote.
    fn compile(&self) -> Result<PathBuf> {
        let (dir, debug) = (&self.directory, self.debug);
        if self.wasm {
            let options = WasmOptions {
                clang: self.clang.clone(),
                debug,
            };
            return Ok(build_wasm(dir, self.output.as_deref(), &options)?);
        }
        let output = match &self.output {
            Some(output) => output.clone(),
            None => default_output(dir)?,
        };
        build_library(
            dir,
            &output,
            LibraryOptions {
                debug,
                reuse_allocator: self.reuse_allocator,
            },
        )?;
        Ok(output)
    }
}

fn default_output(dir: &Path) -> Result<PathBuf> {
    let dir = real_path(dir).map_err(FileError::reading(dir))?;
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    let stem = folder.strip_prefix("tree-sitter-").unwrap_or("parser");
    Ok(format!("{stem}.{DLL_EXTENSION}").into())
}
