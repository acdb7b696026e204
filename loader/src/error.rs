//! What the loader tells its caller.

use std::path::PathBuf;

#[cfg(feature = "generate")]
use treewright_generator::source::{self, SourceError};
use treewright_system::files::FileError;
use treewright_tables::TablesError;

/// Why a language or a configuration could not be loaded. Its text is complete on its own.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The grammar could not be evaluated, or is faulty.
    #[error(transparent)]
    #[cfg(feature = "generate")]
    Source(#[from] SourceError),
    /// A configuration file has the wrong shape.
    #[error("{}: {cause}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        cause: String,
    },
    /// A folder that should hold a grammar has none.
    #[error("{} has neither grammar.js nor src/grammar.json", .0.display())]
    NoGrammar(PathBuf),
    /// `grammar.js` loads a module that is not to be had, and `src/grammar.json` may be another
    /// grammar.
    #[error(
        "grammar.js needs the module `{module}`, which is not available, and {} cannot stand in: {cause}\n\
         Install the module, as with `npm install`.",
        path.display()
    )]
    OutdatedGrammarJson {
        /// The `grammar.json`.
        path: PathBuf,
        /// The module.
        module: String,
        /// Why the two may differ.
        cause: String,
    },
    /// No known grammar has this scope.
    #[error("no grammar has the name or scope `{scope}`; the known ones are: {}", known.join(", "))]
    UnknownScope {
        /// The scope.
        scope: String,
        /// Those that the grammars have, or else their names.
        known: Vec<String>,
    },
    /// The grammar has external tokens, but no scanner for them.
    #[error("the grammar has external tokens, but its scanner {} does not exist", .0.display())]
    NoScanner(PathBuf),
    /// The scanner could not be compiled.
    #[error("cannot compile {}: {cause}", path.display())]
    Compiler {
        /// The scanner's source.
        path: PathBuf,
        /// The compiler's output, or why it could not be run.
        cause: String,
    },
    /// A shared library could not be opened, or lacks a function.
    #[error("cannot load {}: {cause}", path.display())]
    Library {
        /// The library, or the scanner that it was compiled from.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// [`Options::start`](crate::Options::start) names something that a parse cannot start at.
    #[error("cannot start at `{rule}`: {cause}")]
    Start {
        /// The name.
        rule: String,
        /// Why not.
        cause: String,
    },
    /// The runtime refused the tables.
    #[error(transparent)]
    Tables(#[from] TablesError),
}

/// Something that the user should know, though loading went on.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[cfg(feature = "generate")]
pub enum Notice {
    /// Console output from `grammar.js`, or a warning about the grammar. These come only when the
    /// grammar is really evaluated or compiled, not when it is found in the cache.
    #[error(transparent)]
    Source(source::Notice),
    /// `grammar.js` loads a module that is not to be had, so `src/grammar.json` stood in for it.
    #[error("using {}, because grammar.js needs the module `{module}`, which is not available", path.display())]
    UsedGrammarJson {
        /// The `grammar.json`.
        path: PathBuf,
        /// The module.
        module: String,
    },
    /// A faulty configuration file or unreadable folder was passed over.
    #[error("ignoring {0}")]
    Ignored(LoadError),
}
