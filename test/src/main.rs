//! Compares Treewright with Tree-sitter on published grammars. See `docs/testing.md`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};
use treewright_test::bench::{self, Bench, Holding};
use treewright_test::cache::Cache;
use treewright_test::grammar::Grammar;
use treewright_test::{chart, conformance, edits, fetch, repairs, wide};

const DEFAULT_CACHE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/compare");

/// Compares Treewright with Tree-sitter on published grammars
#[derive(Parser)]
struct Arguments {
    /// Where downloads and builds are kept [default: target/compare]
    #[arg(long, global = true, value_name = "DIR", env = "TREEWRIGHT_TEST_CACHE")]
    cache: Option<PathBuf>,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Download the pinned grammars and samples
    Fetch {
        #[command(flatten)]
        data: Data,
        /// Download the wide set instead
        #[arg(long)]
        wide: bool,
    },
    /// Check generated files, corpus tests and the samples' trees
    Conformance {
        #[command(flatten)]
        data: Data,
        /// The checks to run [default: all]
        #[arg(value_delimiter = ',', value_parser = PossibleValuesParser::new(conformance::names()))]
        checks: Vec<String>,
        /// Leave out these checks, since one that has no input fails
        #[arg(long, value_name = "CHECK,CHECK", value_delimiter = ',', value_parser = PossibleValuesParser::new(conformance::names()))]
        without: Vec<String>,
    },
    /// Check generated files, trees and queries on texts that are derived from each grammar
    Wide {
        #[command(flatten)]
        data: Data,
        #[command(flatten)]
        options: wide::Options,
    },
    /// Check reparsing after random edits, and the answers of every node's methods
    Edits {
        #[command(flatten)]
        data: Data,
        /// How many edits to make for each grammar
        #[arg(long, default_value_t = 10_000)]
        count: usize,
        /// How many of each grammar's samples to call every method on, besides its corpus
        #[arg(long, default_value_t = 10)]
        files: usize,
        /// The same seed makes the same edits
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Break the samples by one token, and measure repair and diagnostics
    Repairs {
        #[command(flatten)]
        data: Data,
        /// How many slips of each kind to make for each grammar
        #[arg(long, default_value_t = 400)]
        count: usize,
        /// The same seed makes the same slips
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// Print each wreck, and each first repair that fails
        #[arg(long)]
        list: bool,
    },
    /// Measure speed and memory
    Bench {
        #[command(flatten)]
        data: Data,
        /// The figures to measure [default: all]
        #[arg(value_delimiter = ',', value_parser = PossibleValuesParser::new(bench::names()))]
        figures: Vec<String>,
    },
    /// Print the README's chart for the figures in docs/performance.md
    Chart { page: PathBuf },
    #[command(hide = true)]
    Examine {
        #[command(flatten)]
        data: Data,
        library: PathBuf,
        #[command(flatten)]
        options: wide::Options,
    },
    #[command(hide = true)]
    Hold {
        #[command(flatten)]
        data: Data,
        holding: Holding,
    },
    #[command(hide = true)]
    Measure {
        cores: usize,
        command: Vec<OsString>,
    },
}

#[derive(Args)]
struct Data {
    /// The folder that holds grammars/ and samples/
    dir: PathBuf,
    /// Use only these grammars
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let Arguments { cache, task } = Arguments::parse();
    let cache = &Cache::open(&cache.unwrap_or(DEFAULT_CACHE.into()))?;
    let grammars = |data: &Data| Grammar::list(&data.dir, &data.only, cache);
    let mut passed = true;
    match task {
        Task::Fetch { data, wide } => fetch::fetch(&data.dir, &data.only, wide, cache)?,
        Task::Conformance {
            data,
            checks,
            without,
        } => {
            let is_wanted = |name: &&str| {
                let is_in = |list: &[String]| list.iter().any(|it| it == name);
                (checks.is_empty() || is_in(&checks)) && !is_in(&without)
            };
            let checks: Vec<_> = conformance::names().filter(is_wanted).collect();
            ensure!(!checks.is_empty(), "no check is left");
            passed = conformance::run(&grammars(&data)?, &checks, cache)?;
        }
        Task::Wide { data, options } => {
            passed = wide::run(&data.dir, &grammars(&data)?, &options, cache)?;
        }
        Task::Examine {
            data,
            library,
            options,
        } => {
            wide::examine(&grammars(&data)?[0], &options, &library, cache)?;
        }
        Task::Edits {
            data,
            count,
            files,
            seed,
        } => {
            // Some broken texts trip a scanner's own assertion on either runtime, as a Ruby heredoc name of
            // 256 bytes does.
            let flags = env::var("CFLAGS").unwrap_or_default() + " -DNDEBUG";
            // SAFETY: no other thread has started.
            unsafe { env::set_var("CFLAGS", flags) };
            passed = edits::run(&grammars(&data)?, count, files, seed)?;
        }
        Task::Repairs {
            mut data,
            count,
            seed,
            list,
        } => {
            if data.only.is_empty() {
                data.only = repairs::USUAL.map(String::from).into();
            }
            let options = repairs::Options {
                count,
                seed,
                lists_failures: list,
            };
            passed = repairs::run(&grammars(&data)?, &options)?;
        }
        Task::Bench { data, figures } => {
            Bench::new(&data.dir, &grammars(&data)?, !data.only.is_empty(), cache).run(&figures)?
        }
        Task::Chart { page } => print!("{}", chart::draw(&std::fs::read_to_string(page)?)?),
        Task::Hold { data, holding } => println!("{}", bench::hold(&grammars(&data)?[0], holding)?),
        Task::Measure { cores, command } => bench::measure_command(cores, &command)?,
    }
    Ok(ExitCode::from(u8::from(!passed)))
}
