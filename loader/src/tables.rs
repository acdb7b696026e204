//! A grammar folder's tables, by way of two kinds of cache entry.
//!
//! The tables are keyed by the text of the grammar's JSON, so an edit that leaves that alone costs
//! no generation, and two checkouts share them. A *trace*, keyed by the folder, says which JSON
//! its `grammar.js` gave and all that it looked at on the way. While those are unchanged, no
//! JavaScript is run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use treewright_generator::CompileOptions;
use treewright_generator::inputs::{Digest, Inputs};
use treewright_generator::project::{find_grammar, grammar_version};
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_tables::Tables;

use crate::cache::Key;
use crate::{LoadError, Loader, Notice, fragment, mapped, stand_in};

#[derive(Serialize, Deserialize)]
struct Trace {
    inputs: Inputs,
    json: Digest,
    /// The module for want of which `src/grammar.json` was used.
    missing_module: Option<String>,
}

pub(crate) fn load(dir: &Path, loader: &Loader) -> Result<Tables, LoadError> {
    let (cache, start) = (&loader.cache, loader.options.start.as_deref());
    let path = find_grammar(dir).ok_or_else(|| LoadError::NoGrammar(dir.to_owned()))?;
    // The version is only a label, and a faulty `tree-sitter.json` has been reported already.
    let version = grammar_version(dir).unwrap_or_default();
    let tables_key = |json: Digest, start: Option<&str>| {
        // A key knows the generator's build, but a fragment is also made by code of ours.
        let start = start.map(|rule| (rule, include_str!("fragment.rs")));
        Key::new("tables", (json, version, start))
    };
    let cached = |json, start| mapped::tables(cache.map(&tables_key(json, start))?);
    let announce_stand_in = |trace: &Trace| {
        if let Some(module) = trace.missing_module.clone() {
            loader.notify(stand_in::notice(&path, module));
        }
    };

    let trace_key = Key::new("trace", (&path, &loader.options.js_runtime));
    if let Some(trace) = cache.get_json::<Trace>(&trace_key)
        && trace.inputs.are_current()
        && let Some(tables) = cached(trace.json, start)
    {
        loader.note_files(&trace.inputs);
        announce_stand_in(&trace);
        return Ok(tables);
    }

    let (source, trace) = evaluate(&path, loader)?;
    announce_stand_in(&trace);
    cache.put_json(&trace_key, &trace);
    if let Some(tables) = cached(trace.json, start) {
        return Ok(tables);
    }
    let options = CompileOptions {
        version,
        ..CompileOptions::default()
    };
    let keep = |tables: Tables, start| {
        cache.put(&tables_key(trace.json, start), &tables.to_bytes());
        tables
    };
    // Even for a fragment, so that the grammar's faults are found and traced to their source.
    let whole = match cached(trace.json, None) {
        Some(tables) => tables,
        None => {
            let notify = &mut |notice| loader.notify(Notice::Source(notice));
            keep(source.compile(&options, notify)?.tables, None)
        }
    };
    Ok(match start {
        Some(rule) => keep(fragment::tables(source.json(), rule, &options)?, start),
        None => whole,
    })
}

fn evaluate(path: &Path, loader: &Loader) -> Result<(GrammarSource, Trace), LoadError> {
    let options = SourceOptions {
        runtime: loader.options.js_runtime.clone(),
        ..SourceOptions::default()
    };
    let mut inputs = Inputs::default();
    let notify = &mut |notice| loader.notify(Notice::Source(notice));
    let loaded = match GrammarSource::load_recording(path, &options, &mut inputs, notify) {
        Ok(source) => Ok((source, None)),
        Err(error) => (loader.stand_in_recording(path, error, &mut inputs))
            .map(|(source, module)| (source, Some(module))),
    };
    loader.note_files(&inputs);
    let (source, missing_module) = loaded?;
    let json = Digest::of(source.json().as_bytes());
    Ok((
        source,
        Trace {
            inputs,
            json,
            missing_module,
        },
    ))
}
