//! The figures that a host program measures: what editors and tools wait for.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Bench;
use super::comparison::{Comparison, MICROSECONDS, Ratios, SPEED};
use super::host::{Hosts, Probe, Timing};
use super::shapes::shapes;
use crate::grammar::Grammar;
use crate::table::Table;

/// What is typed in one language.
#[derive(Deserialize)]
struct Typed {
    definition: String,
    bracket: String,
    comment: String,
}

/// A text that a figure has a column for.
struct Subject<'b> {
    name: String,
    grammar: &'b Grammar,
    file: OsString,
    typed: Typed,
}

pub(super) fn first_parse(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::of_each(["Our parser.c", "Published"], [SPEED, SPEED]);
    for (grammar, samples) in bench.languages()? {
        let bytes: usize = samples.iter().map(|sample| sample.text.len()).sum();
        let (published, emitted) = (grammar.published_library()?, grammar.emitted_library()?);
        let mut cost = |ours| -> Result<[f64; 2]> {
            let arguments = grammar
                .sample_files()?
                .into_iter()
                .map(OsString::from)
                .collect();
            let probe = Probe {
                name: "first-parse",
                parsers: [&published, ours],
                arguments,
                repairs: false,
            };
            let timing = bench.hosts()?.measure(&probe)?.remove(0);
            if !timing.is_same {
                table.note(format!("{} differs", grammar.name));
            }
            Ok(timing.seconds.map(|seconds| seconds / bytes as f64))
        };
        let costs = [cost(&emitted)?, cost(&published)?];
        table.row(&grammar.name, costs);
    }
    Ok(table.finish())
}

pub(super) fn typing(bench: &Bench) -> Result<Table> {
    ratios(bench, real_files(bench)?, typing_request, false)
}

pub(super) fn typing_with_repair(bench: &Bench) -> Result<Table> {
    let mut subjects = real_files(bench)?;
    subjects.retain(|it| bench.are_named || it.name == "c");
    ratios(bench, subjects, typing_request, true)
}

pub(super) fn typing_in_shapes(bench: &Bench) -> Result<Table> {
    ratios(bench, shaped_files(bench)?, typing_request, false)
}

pub(super) fn nodes(bench: &Bench) -> Result<Table> {
    ratios(
        bench,
        real_files(bench)?,
        |it| Ok(("nodes", vec![it.file.clone()])),
        false,
    )
}

pub(super) fn many_edits(bench: &Bench) -> Result<Table> {
    ratios(
        bench,
        real_files(bench)?,
        |it| Ok(("many-edits", vec![it.file.clone()])),
        false,
    )
}

pub(super) fn input(bench: &Bench) -> Result<Table> {
    let arguments = |subject: &Subject<'_>| {
        let text = fs::read_to_string(&subject.file)?;
        let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        Ok((
            "input",
            vec![subject.file.clone(), bench.hosts()?.file("utf-16", wide)?],
        ))
    };
    ratios(bench, real_files(bench)?, arguments, false)
}

pub(super) fn viewport(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::new([MICROSECONDS]);
    for subject in shaped_files(bench)? {
        let arguments = vec![subject.file.clone(), highlights(subject.grammar)];
        let timings = measure(
            bench.hosts()?,
            subject.grammar,
            ("viewport", arguments),
            false,
        )?;
        table.row(&subject.name, [timings[0].seconds]);
    }
    Ok(table.finish())
}

type Request = (&'static str, Vec<OsString>);

fn ratios(
    bench: &Bench,
    subjects: Vec<Subject<'_>>,
    request: impl Fn(&Subject<'_>) -> Result<Request>,
    repairs: bool,
) -> Result<Table> {
    let mut table = Ratios::default();
    for subject in subjects {
        table.column(
            &subject.name,
            measure(bench.hosts()?, subject.grammar, request(&subject)?, repairs)?,
        );
    }
    Ok(table.finish())
}

fn measure(
    hosts: &Hosts,
    grammar: &Grammar,
    (name, arguments): Request,
    repairs: bool,
) -> Result<Vec<Timing>> {
    let parsers = [&grammar.published_library()?, &grammar.emitted_library()?];
    hosts.measure(&Probe {
        name,
        parsers,
        arguments,
        repairs,
    })
}

fn highlights(grammar: &Grammar) -> OsString {
    grammar.dir.join("queries/highlights.scm").into()
}

fn typing_request(subject: &Subject<'_>) -> Result<Request> {
    let Typed {
        definition,
        bracket,
        comment,
    } = &subject.typed;
    let files = [subject.file.clone(), highlights(subject.grammar)];
    let texts = [definition, bracket, comment].map(OsString::from);
    Ok(("typing", files.into_iter().chain(texts).collect()))
}

fn typed_in(grammar: &Grammar) -> Result<Option<Typed>> {
    let mut all: BTreeMap<String, Typed> =
        serde_json::from_str(include_str!("../../bench/typed.json"))?;
    Ok(all.remove(&grammar.name))
}

/// For each language that has something to type, its largest sample of 50 to 200 KB.
fn real_files<'b>(bench: &Bench<'b>) -> Result<Vec<Subject<'b>>> {
    let mut subjects = Vec::new();
    for grammar in bench.grammars {
        let Some(typed) = typed_in(grammar)? else {
            continue;
        };
        let size = |file: &PathBuf| file.metadata().map_or(0, |it| it.len());
        let files = grammar.sample_files()?.into_iter();
        let file = files
            .filter(|it| (50_000..=200_000).contains(&size(it)))
            .max_by_key(size);
        let name = grammar.name.clone();
        let file = file
            .with_context(|| format!("{name} has no sample of 50 to 200 KB"))?
            .into();
        subjects.push(Subject {
            name,
            grammar,
            file,
            typed,
        });
    }
    Ok(subjects)
}

fn shaped_files<'b>(bench: &Bench<'b>) -> Result<Vec<Subject<'b>>> {
    let mut subjects = Vec::new();
    for (language, shape, text) in shapes() {
        if let Some(grammar) = bench.grammars.iter().find(|it| it.name == language)
            && let Some(typed) = typed_in(grammar)?
        {
            let name = format!("{language} {shape}");
            let file = bench.hosts()?.file(&name, text)?;
            subjects.push(Subject {
                name,
                grammar,
                file,
                typed,
            });
        }
    }
    Ok(subjects)
}
