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
use crate::stand_in::{GRAMMAR_JSON, stand_in};
use crate::{LoadError, Loader, Notice, fragment, mapped};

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
    // On every load, since files that the script never got to are not among a trace's inputs.
    let check_stand_in = |trace: &Trace| {
        if let Some(module) = trace.missing_module.clone()
            && let Some(path) = stand_in(dir, &module)?
        {
            loader.notify(Notice::UsedGrammarJson { path, module });
        }
        Ok::<_, LoadError>(())
    };

    let trace_key = Key::new("trace", (&path, &loader.options.js_runtime));
    if let Some(trace) = cache.get_json::<Trace>(&trace_key)
        && trace.inputs.are_current()
        && let Some(tables) = cached(trace.json, start)
    {
        loader.note_files(&trace.inputs);
        check_stand_in(&trace)?;
        return Ok(tables);
    }

    let (source, trace) = evaluate(dir, &path, loader)?;
    check_stand_in(&trace)?;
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

fn evaluate(dir: &Path, path: &Path, loader: &Loader) -> Result<(GrammarSource, Trace), LoadError> {
    let options = SourceOptions {
        runtime: loader.options.js_runtime.clone(),
        ..SourceOptions::default()
    };
    let mut inputs = Inputs::default();
    let mut load = |path: &Path| {
        let notify = &mut |notice| loader.notify(Notice::Source(notice));
        let source = GrammarSource::load_recording(path, &options, &mut inputs, notify);
        loader.note_files(&inputs);
        source
    };
    let json_path = dir.join(GRAMMAR_JSON);
    let (source, missing_module) = match load(path) {
        Ok(source) => (source, None),
        Err(error) => match error.missing_module() {
            Some(module) if json_path.is_file() => (load(&json_path)?, Some(module.to_owned())),
            _ => return Err(error.into()),
        },
    };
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
