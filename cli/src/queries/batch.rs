//! What `query`, `highlight` and `tags` do alike with their inputs.

use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use treewright_generator::files::decode_lossy;
use treewright_highlight::printable;
use treewright_loader::Grammar;

use crate::console;
use crate::inputs::{Input, Origin};
use crate::languages::Languages;
use crate::ordered::{self, Threads};
use crate::source::Encoding;

const BUFFER_BYTES: usize = 64 * 1024;

/// Whether a query found all its matches in a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matches {
    Complete,
    OverLimit,
}

impl Matches {
    pub fn over_limit_if(did_exceed: bool) -> Self {
        if did_exceed {
            Self::OverLimit
        } else {
            Self::Complete
        }
    }

    pub fn check(self, name: &str) -> Result<()> {
        ensure!(
            self == Self::Complete,
            "the match limit was exceeded in {}, so some results are missing: a pattern can match in too many \
             ways. Anchor its repetitions with `.`, or capture fewer nodes",
            printable(name)
        );
        Ok(())
    }
}

/// Gives `work` each input's bytes, on all cores, and prints what it writes in order. Says whether
/// all went well. An input that cannot be read or is over the match limit does not stop the others.
pub fn for_each_input(
    inputs: &[Input],
    threads: &Threads,
    out: &mut dyn Write,
    work: impl Fn(&Input, Vec<u8>, &mut BufWriter<&mut dyn Write>) -> Result<Matches> + Sync,
) -> Result<bool> {
    let outcomes = ordered::run(
        inputs,
        threads.count(),
        out,
        || (),
        |(), input, out| {
            let outcome = match input.read() {
                Ok(bytes) => {
                    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
                    let matches = work(input, bytes, &mut out)?;
                    out.flush()?;
                    matches.check(&input.name)
                }
                Err(error) => Err(error),
            };
            Ok(outcome.inspect_err(console::error).is_ok())
        },
    )?;
    Ok(!outcomes.contains(&false))
}

/// A text as UTF-8 without a byte order mark, which is how it is highlighted and tagged.
pub fn decode(bytes: &[u8], encoding: Option<Encoding>) -> std::borrow::Cow<'_, str> {
    match encoding {
        Some(encoding) => encoding.codec().decode_with_bom_removal(bytes).0,
        None => decode_lossy(bytes),
    }
}

/// The grammar whose queries suit an input. A file that has none gets a warning.
pub fn grammar_of<'a>(
    input: &Input,
    text: &str,
    languages: &'a Languages,
) -> Result<Option<&'a Grammar>> {
    let loader = languages.loader();
    let (path, named) = match &input.origin {
        Origin::File(path) => (Some(&**path), None),
        Origin::Stdin => (None, None),
        Origin::Test { language, .. } => {
            (None, language.as_deref().and_then(|it| loader.by_name(it)))
        }
    };
    let grammar = named.or(languages.grammar_with_queries(path, text.as_bytes()));
    ensure!(
        grammar.is_some() || path.is_some(),
        "no grammar is known for standard input; give --scope, or name a grammar's directory with --grammar-path"
    );
    if grammar.is_none() {
        console::warning(format_args!(
            "no grammar is known for {}; give --scope, or list its type in the grammar's `file-types`",
            printable(&input.name)
        ));
    }
    Ok(grammar)
}
