//! What loading and compiling a grammar's source tell the caller.

use std::path::PathBuf;

use treewright_system::files::FileError;

use super::Located;
use crate::error::GrammarError;
use crate::report::Conflicts;

/// Why a grammar's source gave no parser. Its text is complete on its own.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The JavaScript does not parse, threw, or misused the DSL.
    #[error("{0}")]
    Script(Box<Located<String>>),
    /// The JavaScript loads a module that cannot be found. The cause is its name.
    #[error("{}: cannot find the module `{}`", .0.place, .0.cause)]
    ModuleAbsent(Box<Located<String>>),
    /// The JavaScript uses something that the embedded runtime lacks, or does otherwise than Node.
    /// The cause is its name.
    #[error("{}: the grammar depends on Node's `{}`, so it needs Node installed, and no `--js-runtime native`", .0.place, .0.cause)]
    NeedsNode(Box<Located<String>>),
    /// The JavaScript passed a limit, or its runtime could not be run.
    #[error("{}: {cause}", path.display())]
    Runtime {
        /// The grammar's file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// The grammar has conflicts that it does not settle.
    #[error("{0}")]
    Conflicts(Conflicts),
    /// The grammar has another fault.
    #[error("{0}")]
    Grammar(Box<Located<GrammarError>>),
}

impl SourceError {
    /// The module, absent or part of Node, for want of which the JavaScript failed.
    pub fn missing_module(&self) -> Option<&str> {
        match self {
            Self::ModuleAbsent(located) | Self::NeedsNode(located) => Some(&located.cause),
            _ => None,
        }
    }
}

/// Something for the user to see, though work goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Notice {
    /// What the JavaScript printed, without its last newline.
    #[error("{text}")]
    Console {
        /// The text.
        text: String,
        /// Whether it was meant for standard error, as with `console.warn`.
        is_error: bool,
    },
    /// A likely mistake in the grammar.
    #[error("{0}")]
    Warning(Located<String>),
    /// The embedded runtime would not do, so Node is being run.
    #[error("running Node, because the grammar uses its `{built_in}`")]
    UsingNode {
        /// The module or global.
        built_in: String,
    },
    /// The grammar failed in the embedded runtime, but not in Node.
    #[error("running Node, because the embedded engine stops at {0}")]
    RetriedInNode(Located<String>),
}
