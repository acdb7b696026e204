//! What `query`, `highlight` and `tags` do alike with their inputs.

use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use treewright_highlight::printable;
use treewright_loader::Grammar;
use treewright_tools::source::{Encoding, Source};

use crate::console;
use crate::inputs::{Input, InputFlags, Origin};
use crate::languages::{LanguageFlags, Languages};
use crate::ordered::{self, Threads};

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

#[derive(clap::Args)]
pub struct BatchFlags {
    #[command(flatten)]
    inputs: InputFlags,
    /// The files' encoding [default: what a byte order mark says, or else utf8]
    #[arg(long, value_parser = crate::inputs::encoding_names())]
    encoding: Option<Encoding>,
    /// Do not print the results
    #[arg(short, long)]
    pub quiet: bool,
    /// Print how long each file took
    #[arg(short, long)]
    pub time: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    language: LanguageFlags,
}

pub struct Batch<'a> {
    flags: &'a BatchFlags,
    pub languages: Languages,
    pub inputs: Vec<Input>,
}

impl<'a> Batch<'a> {
    pub fn new(flags: &'a BatchFlags) -> Result<Self> {
        let languages = Languages::new(&flags.language)?;
        let inputs = flags.inputs.resolve(&languages, languages.directory())?;
        Ok(Self {
            flags,
            languages,
            inputs,
        })
    }

    /// Gives `work` each input's text, on all cores, and prints what it writes in order. Says whether
    /// all went well. An input that cannot be read or is over the match limit does not stop the others.
    pub fn run(
        &self,
        out: &mut (dyn Write + Send),
        work: impl Fn(&Input, &Source, &mut BufWriter<&mut dyn Write>) -> Result<Matches> + Sync,
    ) -> Result<bool> {
        let job = |(): &mut (), input: &Input, out: &mut dyn Write| {
            let outcome = match input.read() {
                Ok(bytes) => {
                    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
                    let matches = work(input, &Source::new(bytes, self.flags.encoding), &mut out)?;
                    out.flush()?;
                    matches.check(&input.name)
                }
                Err(error) => Err(error),
            };
            Ok(outcome.inspect_err(console::error).is_ok())
        };
        let outcomes = ordered::run(&self.inputs, self.flags.threads.count(), out, || (), job)?;
        Ok(!outcomes.contains(&false))
    }

    /// The grammar whose queries suit an input. A file that has none gets a warning.
    pub fn grammar_of(&self, input: &Input, text: &[u8]) -> Result<Option<&Grammar>> {
        let loader = self.languages.loader();
        let (path, named) = match &input.origin {
            Origin::File(path) => (Some(&**path), None),
            Origin::Stdin => (None, None),
            Origin::Test { language, .. } => {
                (None, language.as_deref().and_then(|it| loader.by_name(it)))
            }
        };
        let grammar = named.or(self.languages.grammar_with_queries(path, text));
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
}
