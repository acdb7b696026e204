//! Turns another parser generator's grammar into a `grammar.js` that accepts the same language.
//!
//! ```
//! use treewright_import::{Options, Source, import};
//!
//! let source = Source {
//!     path: "sums.grammar".into(),
//!     text: r"token digit = /[0-9]/; token plus = /\+/; rule sum = digit | sum plus digit;".into(),
//! };
//! let imported = import(&[source], &Options::named("sums"))?;
//! assert!(imported.grammar_js.contains("seq($.sum, '+', $.digit)"));
//! # Ok::<(), treewright_import::ImportError>(())
//! ```

#![forbid(unsafe_code)]

mod conditions;
mod grammar;
mod lexer;
mod limits;
mod lr;
mod names;
mod read;
mod report;
mod rewrite;
mod write;

use std::path::PathBuf;

pub use report::{ImportError, Note, Place};

use self::report::{Fault, Notes};

type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// A file to import. Its extension gives its notation.
#[derive(Clone, Debug)]
pub struct Source {
    /// The file, as messages should name it.
    pub path: PathBuf,
    /// Its contents.
    pub text: String,
}

/// How to import.
#[derive(Clone, Debug)]
pub struct Options {
    /// The new grammar's name, which must be an identifier.
    pub name: String,
    /// The rule to start from, instead of the grammar's own.
    pub start: Option<String>,
}

impl Options {
    /// The defaults, for a grammar of this name.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            start: None,
        }
    }
}

/// What importing gives.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The text of `grammar.js`. It is known to generate.
    pub grammar_js: String,
    /// What was left behind or changed, in the order of the files and their lines.
    pub notes: Vec<Note>,
}

/// Imports one grammar: a Yacc file with its Lex file, a LALRPOP file or a Pegasus file.
pub fn import(sources: &[Source], options: &Options) -> Result<Imported, ImportError> {
    // Once here, so that no reader has to think of CRLF.
    let with_line_feeds = |source: &Source| Source {
        path: source.path.clone(),
        text: source.text.replace("\r\n", "\n"),
    };
    let sources = &Vec::from_iter(sources.iter().map(with_line_feeds));
    let files = read::Files::sort(sources)?;
    let mut notes = Notes::default();
    let script = convert(&files, options, &mut notes).map_err(|fault| fault.locate(sources))?;
    let notes = notes.locate(sources);
    Ok(Imported {
        grammar_js: write::javascript(&script, sources, &notes),
        notes,
    })
}

fn convert(
    files: &read::Files,
    options: &Options,
    notes: &mut Notes,
) -> Result<write::Script, Fault> {
    let mut grammar = files.read(options.start.as_deref(), notes)?;
    rewrite::note_unreachable_rules(&grammar, notes);
    match grammar.resolution.take() {
        Some(resolution) => lr::carry_over_decisions(&mut grammar, &resolution, notes)?,
        None => rewrite::remove_empty_rules(&mut grammar)?,
    }
    conditions::place_tokens(&mut grammar, notes)?;
    rewrite::name_token_rules(&mut grammar);
    rewrite::flatten_lists(&mut grammar);
    let lexicon = lexer::Lexicon::new(&grammar, notes)?;
    write::settle(&options.name, &grammar, lexicon, notes)
}
