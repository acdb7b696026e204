//! Runs the system's C or C++ compiler on a scanner or a parser.

use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use object::{Object, ObjectSymbol};
use treewright_generator::backend::HEADERS;
use treewright_generator::scanner;
use treewright_system::children::ChildGuard;
use treewright_system::files::{FileError, replace_files};

use crate::LoadError;

const TARGET: &str = env!("BUILD_TARGET");

/// On Linux and for Wasm, this stands in for the system's header of that name.
pub(crate) const WCTYPE: (&str, &str) = ("wctype.h", include_str!("wctype.h"));
/// These let a scanner's calls to the C library and to its own functions go straight there.
const ELF_FLAGS: [&str; 2] = ["-fno-plt", "-fno-semantic-interposition"];

/// GCC for x86 otherwise copies a short string with `rep movs`, which is slow to start. That was 8% of
/// the time of parsing HTML.
const GCC_X86_FLAG: &str = "-mstringop-strategy=libcall";

/// What a compiled scanner depends on besides files. It is known without a compiler at hand.
pub(crate) fn settings() -> impl Hash {
    // The `cc` crate also reads each of these with a prefix or suffix, as in `HOST_CFLAGS`.
    let words = [
        "CC",
        "CXX",
        "CFLAGS",
        "CPPFLAGS",
        "CXXFLAGS",
        "CXXSTDLIB",
        "CPATH",
        "INCLUDE",
    ];
    let mut variables: Vec<_> = env::vars_os()
        .filter(|(name, _)| {
            name.to_string_lossy()
                .split('_')
                .any(|word| words.contains(&word))
        })
        .collect();
    variables.sort();
    // This file holds the flags.
    (TARGET, include_str!("compiler.rs"), WCTYPE, variables)
}

/// When a library's undefined symbols are looked up. Left to the first call, a missing one would end the process.
#[derive(Clone, Copy)]
pub(crate) enum Imports {
    /// Now, among the system's libraries.
    AtLink,
    /// When this program loads the library.
    AtLoad,
    /// Later, in a host program that defines some of them.
    InHost,
}

pub(crate) struct Compiler<'a> {
    tool: cc::Tool,
    source: &'a Path,
    /// An empty folder for our headers and the compiler's output.
    workspace: &'a Path,
    guard: ChildGuard,
}

impl<'a> Compiler<'a> {
    /// With `debug`, it compiles for a debugger.
    pub fn new(source: &'a Path, workspace: &'a Path, debug: bool) -> Result<Self, LoadError> {
        let guard = ChildGuard::new(Some(workspace));
        let mut build = scanner::compiler(source, workspace);
        build
            .target(TARGET)
            .host(TARGET)
            .opt_level(if debug { 0 } else { 2 })
            .debug(debug)
            .cargo_metadata(false)
            .cargo_warnings(false)
            .out_dir(workspace);
        let find = |build: &cc::Build| {
            build
                .try_get_compiler()
                .map_err(|error| failure(source, error.to_string()))
        };
        let tool = find(&build)?;
        let mut headers = Vec::from(HEADERS);
        build.flags(scanner::quiet_flags(&tool, source));
        if makes_elf(&tool) {
            headers.push(WCTYPE);
            build.flags(ELF_FLAGS);
        }
        if tool.is_like_gnu() && cfg!(target_arch = "x86_64") {
            build.flag(GCC_X86_FLAG);
        }
        let placed = |(name, text)| (workspace.join(name), text);
        replace_files(&Vec::from_iter(headers.into_iter().map(placed)))?;
        Ok(Self {
            tool: find(&build)?,
            source,
            workspace,
            guard,
        })
    }

    /// The source and the files that it includes, apart from our own.
    pub fn included_files(&self) -> Result<Vec<PathBuf>, LoadError> {
        let listed = self.run(&mut scanner::list_headers(&self.tool, self.source))?;
        let mut files = scanner::headers_in(&self.tool, &listed);
        files.retain(|path| !path.starts_with(self.workspace));
        Ok(files)
    }

    /// Compiles the source as it stands, with any headers beside it, and gives the object file.
    pub fn object(&self, macros: &[&str]) -> Result<PathBuf, LoadError> {
        let name = self.source.file_name().unwrap_or_default();
        let extension = if self.tool.is_like_msvc() { "obj" } else { "o" };
        let object = self.workspace.join(name).with_extension(extension);
        let mut command = self.tool.to_command();
        command.args(macros.iter().map(|name| format!("-D{name}")));
        command.arg(self.output("-Fo", &object));
        self.run(command.arg("-c").arg(self.source))?;
        Ok(object)
    }

    /// Links objects into a shared library, which exports their functions.
    pub fn link(&self, objects: &[PathBuf], imports: Imports, to: &Path) -> Result<(), LoadError> {
        let mut command = self.tool.to_command();
        command.args(objects).arg(self.output("-Fe", to));
        if self.tool.is_like_msvc() {
            command.args(["-LD", "-link"]);
            for object in objects {
                let names = exports_of(object)?;
                command.args(names.iter().map(|name| format!("-EXPORT:{name}")));
            }
        } else {
            command.arg("-shared").args(match imports {
                Imports::AtLink if makes_elf(&self.tool) => Some("-Wl,--no-undefined"),
                Imports::AtLoad if makes_elf(&self.tool) => Some("-Wl,-z,now"),
                Imports::InHost if cfg!(target_os = "macos") => {
                    Some("-Wl,-undefined,dynamic_lookup")
                }
                _ => None,
            });
        }
        self.run(&mut command).map(drop)
    }

    /// The argument that names the output.
    fn output(&self, msvc_flag: &str, path: &Path) -> OsString {
        let mut argument = OsString::from(if self.tool.is_like_msvc() {
            msvc_flag
        } else {
            "-o"
        });
        argument.push(path);
        argument
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>, LoadError> {
        run(command, &self.guard).map_err(|cause| failure(self.source, cause))
    }
}

/// Gives a compiler's output, or what went wrong.
pub(crate) fn run(command: &mut Command, guard: &ChildGuard) -> Result<Vec<u8>, String> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let output = guard
        .spawn(command)
        .and_then(Child::wait_with_output)
        .map_err(|error| {
            let program = command.get_program().display();
            format!("it needs a compiler, but `{program}` cannot be run: {error}")
        })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    // MSVC prints its errors on standard output, unless it only preprocesses.
    let is_preprocessed = command.get_args().any(|argument| argument == "-E");
    let stdout = if is_preprocessed {
        &[]
    } else {
        &*output.stdout
    };
    let messages = [stdout, &output.stderr].concat();
    Err(format!(
        "the compiler ended with {}\n{}",
        output.status,
        String::from_utf8_lossy(&messages).trim_end()
    ))
}

fn makes_elf(tool: &cc::Tool) -> bool {
    cfg!(target_os = "linux") && !tool.is_like_msvc()
}

/// The functions of a scanner in an object file. MSVC's linker exports only what it is told to.
fn exports_of(path: &Path) -> Result<Vec<String>, LoadError> {
    let bytes = fs::read(path).map_err(FileError::reading(path))?;
    let file = object::File::parse(&*bytes).map_err(|error| failure(path, error.to_string()))?;
    let defined = file
        .symbols()
        .filter(|it| it.is_global() && it.is_definition());
    // Names have an underscore before them on 32-bit x86.
    let names = defined.filter_map(|it| Some(it.name().ok()?.trim_start_matches('_')));
    let wanted =
        |name: &&str| name.starts_with("tree_sitter_") && name.contains("_external_scanner_");
    Ok(names.filter(wanted).map(str::to_owned).collect())
}

fn failure(source: &Path, cause: String) -> LoadError {
    LoadError::Compiler {
        path: source.to_owned(),
        cause,
    }
}
