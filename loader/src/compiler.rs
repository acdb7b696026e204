//! Runs the system's C or C++ compiler on a scanner or a parser.

use std::env;
use std::env::consts::DLL_EXTENSION;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::Command;

use treewright_generator::backend::HEADERS;
use treewright_generator::scanner::{self, LIST_HEADERS, prerequisites};
use treewright_system::children::ChildGuard;
use treewright_system::files::replace_files;

use crate::LoadError;

const TARGET: &str = env!("BUILD_TARGET");

/// For a debugger. They come after the usual flags, which they override.
pub(crate) const DEBUG_FLAGS: [&str; 2] = ["-O0", "-g"];

/// Stands in for the system's header of that name.
const WCTYPE: (&str, &str) = ("wctype.h", include_str!("wctype.h"));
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

pub(crate) struct Compiler<'a> {
    tool: cc::Tool,
    source: &'a Path,
    /// An empty folder for our headers and the compiler's output.
    workspace: &'a Path,
    guard: ChildGuard,
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a Path, workspace: &'a Path) -> Result<Self, LoadError> {
        let guard = ChildGuard::new(Some(workspace));
        let headers = HEADERS.into_iter().chain([WCTYPE]);
        replace_files(&Vec::from_iter(
            headers.map(|(name, text)| (workspace.join(name), text)),
        ))?;
        let mut build = scanner::compiler(source, workspace);
        build
            .target(TARGET)
            .host(TARGET)
            .opt_level(2)
            .flags(ELF_FLAGS.iter().filter(|_| cfg!(target_os = "linux")))
            .debug(false)
            .flags(scanner::warning_flags(source))
            .cargo_metadata(false)
            .cargo_warnings(false)
            .out_dir(workspace);
        let find = |build: &cc::Build| {
            build
                .try_get_compiler()
                .map_err(|error| failure(source, error.to_string()))
        };
        let mut tool = find(&build)?;
        if tool.is_like_msvc() {
            let cause = "MSVC is not supported; set CC (or CXX) to GCC or Clang";
            return Err(failure(source, cause.to_owned()));
        }
        if tool.is_like_gnu() && cfg!(target_arch = "x86_64") {
            tool = find(build.flag(GCC_X86_FLAG))?;
        }
        Ok(Self {
            tool,
            source,
            workspace,
            guard,
        })
    }

    /// The source and the files that it includes, apart from the system's and our own.
    pub fn included_files(&self) -> Result<Vec<PathBuf>, LoadError> {
        let mut command = self.tool.to_command();
        let rule = self.run(command.args(LIST_HEADERS).arg(self.source))?;
        let mut files = prerequisites(&rule);
        files.retain(|path| !path.starts_with(self.workspace));
        Ok(files)
    }

    /// Compiles the scanner into a shared library, and gives its path.
    pub fn compile(&self, flags: &[&str]) -> Result<PathBuf, LoadError> {
        let library = self.workspace.join("scanner").with_extension(DLL_EXTENSION);
        let mut command = self.tool.to_command();
        // An undefined function would otherwise end the process when it is first called.
        if cfg!(target_os = "linux") {
            command.arg("-Wl,-z,now");
        }
        self.run(
            command
                .args(flags)
                .arg(self.source)
                .args(["-shared", "-o"])
                .arg(&library),
        )?;
        Ok(library)
    }

    /// Compiles the source as it stands, with any headers beside it, and gives the object file.
    pub fn object(&self, flags: &[&str]) -> Result<PathBuf, LoadError> {
        let name = self.source.file_name().unwrap_or_default();
        let object = self.workspace.join(name).with_extension("o");
        let mut command = self.tool.to_command();
        command.args(flags).arg("-c").arg(self.source);
        self.run(command.arg("-o").arg(&object))?;
        Ok(object)
    }

    /// Links objects into a shared library.
    pub fn link(&self, objects: &[PathBuf], flags: &[&str], to: &Path) -> Result<(), LoadError> {
        let mut command = self.tool.to_command();
        command.args(flags).args(objects);
        self.run(command.args(["-shared", "-o"]).arg(to)).map(drop)
    }

    fn run(&self, command: &mut Command) -> Result<String, LoadError> {
        let output = self.guard.hold(command).output().map_err(|error| {
            let program = self.tool.path().display();
            let cause = format!("it needs a compiler, but `{program}` cannot be run: {error}");
            failure(self.source, cause)
        })?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() {
            return Ok(text(&output.stdout));
        }
        let messages = if output.stderr.is_empty() {
            &output.stdout
        } else {
            &output.stderr
        };
        let cause = format!(
            "the compiler ended with {}\n{}",
            output.status,
            text(messages).trim_end()
        );
        Err(failure(self.source, cause))
    }
}

fn failure(source: &Path, cause: String) -> LoadError {
    LoadError::Compiler {
        path: source.to_owned(),
        cause,
    }
}
