//! `treewright fuzz`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use treewright::Parser;
use treewright_generator::scanner;
use treewright_grammars::BUILT_IN;
use treewright_system::files::read_text;
use treewright_tools::fuzz::{self, Escaped, Script, Step};
use treewright_tools::sentences;
use treewright_tools::source::{Encoding, Source};

use super::Verdict;
use crate::console::{self, GraphLogFlags, ParseLog};
use crate::corpus::source::{grammar_of, source_of};
use crate::corpus::{self, Filter};
use crate::inputs::{Input, InputFlags, Origin};
use crate::languages::{LanguageFlags, Languages};
use crate::ordered::{self, Threads};
use crate::progress::Progress;

/// A shrunk text that is longer than this does not go on the command line.
const LONGEST_QUOTED_TEXT: usize = 16 << 10;
/// How many sentences are derived at random, besides one for each production.
const RANDOM_SENTENCES: usize = 200;
/// The number of a text that is no corpus test.
const UNNUMBERED: usize = 0;

#[derive(clap::Args)]
#[command(mut_arg("lib_path", |arg| arg.short(None)))]
pub struct Fuzz {
    #[command(flatten)]
    inputs: InputFlags,
    /// Start from sentences that are derived from the grammar, instead of the corpus
    #[arg(long, conflicts_with_all = ["InputFlags", "Filter", "skip", "subdir", "replay", "encoding"])]
    sentences: bool,
    /// The most edits to make before undoing them
    #[arg(long, value_name = "N", env = "TREE_SITTER_EDITS", default_value = "3")]
    edits: NonZero<usize>,
    /// How many times to edit each text
    #[arg(
        long,
        value_name = "N",
        env = "TREE_SITTER_ITERATIONS",
        default_value_t = 10
    )]
    iterations: usize,
    /// The same seed gives the same edits [default: a random one]
    #[arg(long, value_name = "N", env = "TREE_SITTER_SEED")]
    seed: Option<u64>,
    #[command(flatten)]
    filter: Filter,
    /// Leave out the corpus test of this name
    #[arg(short, long, value_name = "NAME")]
    skip: Vec<String>,
    /// Take test/corpus from this directory, below the grammar's
    #[arg(long, value_name = "DIR")]
    subdir: Option<PathBuf>,
    /// Make these edits instead of random ones: "OFFSET DELETED_BYTES TEXT", or "parse" between two
    #[arg(long, num_args = 0.., value_name = "STEP")]
    replay: Option<Vec<Step>>,
    /// Replay on this text, in the input's language
    #[arg(long, requires = "replay", allow_hyphen_values = true)]
    text: Option<Escaped>,
    /// The encoding of the text [default: what a byte order mark says, or else utf8]
    #[arg(long, value_parser = crate::inputs::encoding_names())]
    encoding: Option<Encoding>,
    /// Log the parser's steps to standard error
    #[arg(short, long)]
    log: bool,
    #[command(flatten)]
    graph_log: GraphLogFlags,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    language: LanguageFlags,
}

/// How fuzzing one text went.
struct Tally {
    edit_count: usize,
    failure: Option<String>,
}

impl Fuzz {
    pub fn run(&self) -> Result<Verdict> {
        self.graph_log.refuse()?;
        let languages = Languages::new(&self.language)?;
        let mut inputs = match self.sentences {
            true => Vec::new(),
            false => self.inputs(&languages)?,
        };
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        if self.replay.is_none() {
            // Said first, in case a scanner crashes.
            console::notice(format_args!("Fuzzing with --seed {seed}"));
        }
        if self.sentences {
            inputs = self.derive(&languages, seed)?;
        }
        let mut seeds = Rng::with_seed(seed);
        let jobs: Vec<(Input, u64)> = inputs
            .into_iter()
            .map(|input| (input, seeds.u64(..)))
            .collect();

        let progress = Progress::new("Fuzzing", || {
            jobs.len().saturating_mul(self.iterations) as u64
        });
        let (log, threads) = if self.log {
            (ParseLog::Normal, 1)
        } else {
            (ParseLog::Quiet, self.threads.count())
        };
        let tallies = ordered::run(
            &jobs,
            threads,
            &mut progress.stdout(),
            || log.parser(),
            |parser, (input, seed), out| {
                let bytes = input.read()?;
                parser.set_language(&input.language(&languages, &bytes)?)?;
                let source = Source::new(
                    self.text.clone().map_or(bytes, |text| text.0),
                    self.encoding,
                );
                let tally = match &self.replay {
                    Some(steps) => replay(
                        parser,
                        Script {
                            source,
                            steps: steps.clone(),
                        },
                    )?,
                    None => self.fuzz(parser, input, source, *seed, &progress)?,
                };
                if let Some(failure) = &tally.failure {
                    out.write_all(format!("✗ {}: {failure}\n", input.name).as_bytes())?;
                }
                Ok(tally)
            },
        )?;
        drop(progress);

        let failures = tallies
            .iter()
            .filter(|tally| tally.failure.is_some())
            .count();
        let edits: usize = tallies.iter().map(|tally| tally.edit_count).sum();
        writeln!(
            io::stdout(),
            "Texts: {}; edits: {edits}; failures: {failures}",
            jobs.len()
        )?;
        Ok(Verdict::passed_if(failures == 0))
    }

    fn inputs(&self, languages: &Languages) -> Result<Vec<Input>> {
        let directory = languages
            .directory()
            .join(self.subdir.clone().unwrap_or_default());
        if !self.inputs.is_empty() {
            return self.inputs.resolve(languages, &directory);
        }
        if self.text.is_some() {
            return Ok(vec![unnumbered("text".into(), String::new())]);
        }
        let mut inputs = Vec::new();
        for test in corpus::read(&directory)
            .files
            .iter()
            .flat_map(corpus::File::tests)
        {
            if test.is_run() && !self.skip.contains(&test.case.name) && self.filter.admits(&test) {
                inputs.extend(Input::of_test(&test));
            }
        }
        ensure!(
            !inputs.is_empty(),
            "there is no corpus test to start from; name some files, or give --sentences"
        );
        Ok(inputs)
    }

    fn derive(&self, languages: &Languages, seed: u64) -> Result<Vec<Input>> {
        let mut parser = Parser::new();
        parser.set_language(&languages.for_test(None)?)?;
        let grammar = grammar_of(languages, None)?;
        let built_in = BUILT_IN.iter().find(|it| it.name == grammar.name());
        let json = match built_in.filter(|_| grammar.dir().is_none()) {
            Some(built_in) => built_in.json.to_owned(),
            None => source_of(grammar, languages, &self.language)?
                .json()
                .to_owned(),
        };
        let scanner = grammar
            .dir()
            .and_then(|dir| scanner::find_in(&dir.join("src")));
        // Its code only suggests texts to try.
        let scanner = scanner
            .and_then(|path| read_text(&path).ok())
            .unwrap_or_default();
        let judge = |text: &str| sentences::judge(&mut parser, text);
        let derived = sentences::derive(&json, &scanner, judge, seed, RANDOM_SENTENCES)
            .context("cannot derive sentences from the grammar")?;
        let sentences::Coverage {
            productions,
            proven,
            ..
        } = derived.coverage;
        console::notice(format_args!(
            "Found valid sentences for {proven} of {productions} productions"
        ));
        let texts = derived.proven.into_iter().chain(derived.others).zip(1..);
        let input = |(text, number)| unnumbered(format!("sentence {number}"), text);
        Ok(texts.map(input).collect())
    }

    /// Stops at the first fault, and reports it.
    fn fuzz(
        &self,
        parser: &mut Parser,
        input: &Input,
        source: Source,
        seed: u64,
        progress: &Progress,
    ) -> Result<Tally> {
        let mut random = Rng::with_seed(seed);
        let mut script = Script {
            source,
            steps: Vec::new(),
        };
        let mut edit_count = 0;
        for _ in 0..self.iterations {
            script.steps = fuzz::random_steps(&mut random, &script.source, self.edits.get());
            edit_count += script.edit_count();
            progress.advance(1);
            let Some(fault) = fuzz::run(parser, &script)? else {
                continue;
            };

            script.steps.truncate(fault.step_count);
            let mut shrunk_fault = None;
            let shrunk = fuzz::shrink(script.clone(), |candidate| {
                let found = fuzz::run(parser, candidate).ok().flatten();
                found.map(|found| shrunk_fault = Some(found)).is_some()
            });
            let (fault, command) = match shrunk_fault {
                Some(fault) if shrunk.source.bytes().len() <= LONGEST_QUOTED_TEXT => {
                    (fault, self.command(input, &shrunk, true))
                }
                _ => (fault, self.command(input, &script, false)),
            };
            let failure = format!("{}\n  To repeat it:\n    {command}", fault.description);
            return Ok(Tally {
                edit_count,
                failure: Some(failure),
            });
        }
        Ok(Tally {
            edit_count,
            failure: None,
        })
    }

    /// The shell command that plays `script`.
    fn command(&self, input: &Input, script: &Script, with_text: bool) -> String {
        let mut words = vec!["treewright".to_owned(), "fuzz".to_owned()];
        let is_unnumbered = matches!(
            input.origin,
            Origin::Test {
                number: UNNUMBERED,
                ..
            }
        );
        match input.origin {
            _ if is_unnumbered => {}
            Origin::Test { number, .. } => words.extend(["-n".into(), number.to_string()]),
            _ if input.name.starts_with('-') => words.push(format!("./{}", input.name)),
            _ => words.push(input.name.clone()),
        }
        words.extend(self.language.words());
        if let Some(directory) = &self.subdir {
            words.extend(["--subdir".into(), directory.display().to_string()]);
        }
        let (bytes, encoding) = (script.source.bytes(), script.source.encoding());
        if encoding != Encoding::of(bytes) {
            words.extend(["--encoding".into(), encoding.name().into()]);
        }
        if with_text || is_unnumbered {
            words.extend(["--text".into(), Escaped(bytes.to_vec()).to_string()]);
        }
        words.push("--replay".to_owned());
        words.extend(script.steps.iter().map(Step::to_string));
        shell_words::join(words)
    }
}

fn unnumbered(name: String, text: String) -> Input {
    let origin = Origin::Test {
        number: UNNUMBERED,
        text,
        language: None,
    };
    Input {
        name,
        origin,
        is_named: true,
    }
}

fn replay(parser: &mut Parser, script: Script) -> Result<Tally> {
    let fault = fuzz::run(parser, &script)?;
    Ok(Tally {
        edit_count: script.edit_count(),
        failure: fault.map(|fault| fault.description),
    })
}
