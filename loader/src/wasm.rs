//! A grammar's `src/parser.c` and scanner as a Wasm side module, which web-tree-sitter and our npm package load.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use treewright_generator::backend::HEADERS;
use treewright_system::children::ChildGuard;
use treewright_system::files::{FileError, decode_lossy, replace_file, replace_files};
use wasmparser::{Parser, Payload};

use crate::compiler::{WCTYPE, run};
use crate::{LoadError, scanner};

/// The functions of the C library that every host has.
const OFFERED: &str = "calloc free malloc realloc iswalnum iswalpha iswblank iswdigit iswlower iswpunct iswspace \
    iswupper iswxdigit towlower towupper memchr memcmp memcpy memmove memset strcmp strlen strncat strncmp strncpy \
    __assert_fail __cxa_atexit abort";
/// What a host gives any side module, to link it.
const LINKAGE: &str = "memory __indirect_function_table __memory_base __table_base __stack_pointer";

const FLAGS: &str = "--target=wasm32-wasip1 -fPIC -shared -nostdlib -fvisibility=hidden -fno-exceptions \
    -Wno-all -Werror=implicit-function-declaration -Wl,--allow-undefined -Wl,--no-entry";

/// Debian 12 has WASI's headers under the target's older name. Clang passes over a folder that does not exist.
const DEBIAN_HEADERS: &str = "/usr/include/wasm32-wasi";

const HOW_TO_GET_ONE: &str = "Wasm needs Clang 16 or later, with its linker and WASI's headers. On Debian or Ubuntu, \
    install the packages `clang-19`, `lld-19` and `wasi-libc`. Elsewhere, unpack a release of wasi-sdk and set \
    WASI_SDK_PATH to its folder. `--clang` names any other.";

/// How [`build_wasm`] compiles.
#[derive(Clone, Debug, Default)]
pub struct WasmOptions {
    /// The compiler. By default it is that of a WASI SDK which the environment names, or else the newest on the path.
    pub clang: Option<PathBuf>,
    /// Whether to leave out optimisation, keep debug information and define `TREE_SITTER_DEBUG`.
    pub debug: bool,
}

/// Compiles the `src/parser.c` of the grammar in `dir` as it stands, and gives the file that it wrote. That is
/// `output`, or else `tree-sitter-NAME.wasm`. It is replaced atomically.
pub fn build_wasm(
    dir: &Path,
    output: Option<&Path>,
    options: &WasmOptions,
) -> Result<PathBuf, LoadError> {
    let (parser, scanner) = (dir.join("src/parser.c"), scanner::find(dir));
    let failure = |cause| LoadError::Compiler {
        path: scanner.clone().unwrap_or(parser.clone()),
        cause,
    };
    let name = grammar_name(&parser)?;
    let clang = options.clang.clone().or_else(find_clang);
    let clang = clang.ok_or_else(|| failure(format!("there is no Clang. {HOW_TO_GET_ONE}")))?;

    let workspace = tempfile::tempdir().map_err(FileError::writing(&env::temp_dir()))?;
    let (workspace, guard) = (workspace.path(), ChildGuard::new(Some(workspace.path())));
    let probe = ("probe.c", "#include <stdlib.h>\n#include <wctype.h>\n");
    let files = HEADERS.into_iter().chain([WCTYPE, probe]);
    replace_files(&Vec::from_iter(
        files.map(|(name, text)| (workspace.join(name), text)),
    ))?;
    let module = workspace.join("module.wasm");
    let compile = |add_sources: &dyn Fn(&mut Command) -> &mut Command| {
        let mut command = Command::new(&clang);
        command
            .args(FLAGS.split_whitespace())
            .args(match options.debug {
                true => &["-g", "-DTREE_SITTER_DEBUG"],
                false => &["-O2", "-Wl,--strip-debug"],
            });
        command.args(["-isystem", DEBIAN_HEADERS]);
        command
            .arg("-I")
            .arg(dir.join("src"))
            .arg("-I")
            .arg(workspace);
        run(add_sources(command.arg("-o").arg(&module)), &guard)
    };
    let export = format!("-Wl,--export=tree_sitter_{name}");
    compile(&|command| command.arg(&export).arg(&parser).args(&scanner)).map_err(|cause| {
        // If it cannot even build an empty module, the fault is not the grammar's.
        match compile(&|command| command.arg(workspace.join(probe.0))) {
            Ok(_) => failure(cause),
            Err(cause) => failure(format!("{cause}\n{HOW_TO_GET_ONE}")),
        }
    })?;

    let bytes = fs::read(&module).map_err(FileError::reading(&module))?;
    match unoffered_imports(&bytes)
        .map_err(|error| failure(error.to_string()))?
        .as_slice()
    {
        [] => {}
        _ if scanner.is_none() => return Err(LoadError::NoScanner(dir.join("src/scanner.c"))),
        names if let Some(own) = names.iter().find(|name| name.starts_with("tree_sitter_")) => {
            return Err(failure(format!(
                "it does not define `{own}`, or not as a C function"
            )));
        }
        names => {
            let (names, offered) = (
                names.join("`, `"),
                Vec::from_iter(OFFERED.split_whitespace()).join(", "),
            );
            return Err(failure(format!(
                "it needs `{names}`, which Wasm hosts do not offer. They have only {offered}"
            )));
        }
    }
    let output = output.map_or_else(|| format!("tree-sitter-{name}.wasm").into(), Path::to_owned);
    replace_file(&output, bytes)?;
    Ok(output)
}

/// The name in the function that a parser ends with.
fn grammar_name(parser: &Path) -> Result<String, LoadError> {
    let source = fs::read(parser).map_err(FileError::reading(parser))?;
    let function =
        regex::Regex::new(r"TSLanguage\s*\*\s*tree_sitter_(\w+)\s*\(").expect("it is valid");
    let name = function
        .captures_iter(&decode_lossy(&source))
        .last()
        .map(|found| found[1].to_owned());
    name.ok_or_else(|| LoadError::Compiler {
        path: parser.to_owned(),
        cause: "it has no function `tree_sitter_NAME` that returns a language".into(),
    })
}

fn find_clang() -> Option<PathBuf> {
    let mut sdks = ["TREE_SITTER_WASI_SDK_PATH", "WASI_SDK_PATH"]
        .into_iter()
        .filter_map(env::var_os);
    if let Some(sdk) = sdks.find(|folder| !folder.is_empty()) {
        return Some(Path::new(&sdk).join("bin/clang"));
    }
    // Debian names each by its version, and a plain `clang` there may be older.
    let version = |path: &PathBuf| match path.file_stem()?.to_str()? {
        "clang" => Some(0),
        name => name.strip_prefix("clang-")?.parse::<u32>().ok(),
    };
    let folders = env::var_os("PATH")?;
    let programs = env::split_paths(&folders)
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let versions = programs.filter_map(|path| Some((version(&path)?, path)));
    versions
        .min_by_key(|&(version, _)| std::cmp::Reverse(version))
        .map(|(_, path)| path)
}

fn unoffered_imports(module: &[u8]) -> wasmparser::Result<Vec<&str>> {
    let mut names = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::ImportSection(imports) = payload? {
            for import in imports.into_imports() {
                names.push(import?.name);
            }
        }
    }
    names.retain(|name| {
        !OFFERED
            .split_whitespace()
            .chain(LINKAGE.split(' '))
            .any(|known| known == *name)
    });
    Ok(names)
}
