//! How much memory trees take. Each number comes from a fresh process, which runs [`hold`].

use std::fs;
use std::hint::black_box;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::Bench;
use super::comparison::{Comparison, Unit};
use super::keystrokes::keystrokes;
use super::scaling::{can_be_long, long_text};
use crate::grammar::Grammar;
use crate::process::run;
use crate::table::Table;
use crate::{ours, stock};

const PER_BYTE: Unit = Unit::new("bytes per byte", |bytes| bytes);
const EDITS: usize = 100_000;

/// What a process holds.
#[derive(Clone, Copy, ValueEnum)]
pub enum Holding {
    /// Stock's tree of every sample.
    StockTrees,
    /// Our tree of every sample.
    OurTrees,
    /// Our tree of 1 MB of text.
    FreshTree,
    /// That tree after many edits.
    EditedTree,
}

pub(super) fn trees(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::new([PER_BYTE]);
    for (grammar, _) in bench.languages()? {
        let sides = [Holding::StockTrees, Holding::OurTrees];
        table.row(&grammar.name, [in_fresh_processes(bench, grammar, sides)?]);
    }
    Ok(table.finish())
}

pub(super) fn after_edits(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::between(["After 100,000 edits", "Fresh"], [PER_BYTE]);
    for grammar in bench.grammars.iter().filter(|grammar| can_be_long(grammar)) {
        let sides = [Holding::EditedTree, Holding::FreshTree];
        table.row(&grammar.name, [in_fresh_processes(bench, grammar, sides)?]);
    }
    Ok(table.finish())
}

fn in_fresh_processes(bench: &Bench, grammar: &Grammar, sides: [Holding; 2]) -> Result<[f64; 2]> {
    // Generating the tables there would leave gaps in the heap for trees to hide in.
    grammar.tables()?;
    let measure = |side: Holding| -> Result<f64> {
        let side = side.to_possible_value().context("no name")?;
        let mut command = bench.own_command()?;
        command.arg("hold").arg(bench.data).arg(side.get_name());
        Ok(run(command.args(["--only", &grammar.name]))?
            .trim()
            .parse()?)
    };
    Ok([measure(sides[0])?, measure(sides[1])?])
}

/// How far this process grows by holding some trees and their parser, per byte of their text.
pub fn hold(grammar: &Grammar, holding: Holding) -> Result<f64> {
    let samples = grammar.samples()?;
    let texts = || samples.iter().map(|sample| sample.text.as_slice());
    let size = texts().map(<[u8]>::len).sum();
    match holding {
        Holding::StockTrees => {
            let mut parser = stock::parser(&grammar.published()?.into());
            let parse = |text| stock::reparse(&mut parser, text, None);
            growth(size, || Vec::from_iter(texts().map(parse)))
        }
        Holding::OurTrees => {
            let mut parser = ours::parser(&grammar.tables()?);
            let parse = |text| ours::reparse(&mut parser, text, None);
            growth(size, || Vec::from_iter(texts().map(parse)))
        }
        Holding::FreshTree | Holding::EditedTree => {
            let language = grammar.tables()?;
            let mut text = long_text(grammar, &language, 10)?;
            text.reserve(1);
            // A keystroke is two edits.
            let count = if matches!(holding, Holding::EditedTree) {
                EDITS / 2
            } else {
                0
            };
            let keystrokes = keystrokes(&text, count)?;
            let mut parser = ours::parser(&language);
            growth(text.len(), || {
                let mut tree = ours::reparse(&mut parser, &text, None);
                for keystroke in &keystrokes {
                    ours::timing::keystroke(&mut parser, &mut tree, &mut text, keystroke);
                }
                // A keystroke that breaks the syntax can make a second tree for a moment.
                release_free_memory();
                tree
            })
        }
    }
}

fn growth<T>(text_size: usize, make: impl FnOnce() -> T) -> Result<f64> {
    release_free_memory();
    let before = resident_bytes()?;
    let _held = black_box(make());
    Ok((resident_bytes()? - before) / text_size as f64)
}

/// Memory that has been freed is still resident, and is reused without any growth.
fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Leaves out mapped files, since a compiled grammar's tables are paged in as they are used.
fn resident_bytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status").context("this figure needs Linux")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"));
    let kilobytes = line.context("no RssAnon")?.trim_end_matches("kB").trim();
    Ok(kilobytes.parse::<f64>()? * 1024.0)
}
