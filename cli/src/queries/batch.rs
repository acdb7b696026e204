//! What `query`, `highlight` and `tags` do alike with their inputs.

use std::io::{BufWriter, Write};

use anyhow::{Result, bail, ensure};
use treewright::Language;
use treewright_highlight::printable;
use treewright_loader::Grammar;
use treewright_tools::source::{Encoding, Source};

use crate::console;
use crate::inputs::{Input, InputFlags, Origin};
use crate::languages::{LanguageFlags, Languages};
use crate::ordered::{self, Threads};
use crate::unhandled::Unhandled;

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
    pub inputs: InputFlags,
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

    /// Gives `work` each input's text and its thread's `State`, on all cores, and prints what it writes in
    /// order. Says whether all went well. An input that cannot be read, is [`Unhandled`] or is over the match
    /// limit does not stop the others.
    pub fn run<State: Default>(
        &self,
        out: &mut (dyn Write + Send),
        work: impl Fn(&mut State, &Input, Source, &mut BufWriter<&mut dyn Write>) -> Result<Matches>
        + Sync,
    ) -> Result<bool> {
        let job = |state: &mut State, input: &Input, out: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
            let source = input
                .read()
                .map(|bytes| Source::new(bytes, self.flags.encoding));
            let outcome = match source.map(|source| work(state, input, source, &mut out)) {
                Ok(Ok(matches)) => matches.check(&input.name),
                Ok(Err(error)) if !error.is::<Unhandled>() => return Err(error),
                Ok(Err(error)) | Err(error) => Err(error),
            };
            out.flush()?;
            Ok(outcome.inspect_err(console::error).is_ok())
        };
        let outcomes = ordered::run(
            &self.inputs,
            self.flags.threads.count(),
            out,
            State::default,
            job,
        )?;
        Ok(!outcomes.contains(&false))
    }

    /// The inputs' languages, each once.
    pub fn languages_in_advance(&self) -> Result<Vec<Language>> {
        let mut languages = Vec::new();
        for input in &self.inputs {
            let language = input.language_in_advance(&self.languages)?;
            languages.extend(language.filter(|it| !languages.contains(it)));
        }
        Ok(languages)
    }

    /// The grammar whose queries suit an input. If it has none, that is an error for one that was named, and a warning for another.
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
        match grammar {
            None if input.is_named => bail!(Unhandled::no_grammar(path)),
            None => console::warning(Unhandled::no_grammar(path)),
            Some(_) => {}
        }
        Ok(grammar)
    }
}
