//! A grammar folder's tables, by way of two kinds of cache entry.
//!
//! The tables are keyed by the text of the grammar's JSON, so an edit that leaves that alone costs
//! no generation, and two checkouts share them. A *trace*, keyed by the folder, says which JSON
//! its `grammar.js` gave and all that it looked at on the way. While those are unchanged, no
//! JavaScript is run.

use std::any::Any;
use std::path::Path;

use serde::{Deserialize, Serialize};
use treewright::{ExternalScanner, Language};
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

/// Tables that have been validated, by this process or by the one that put them in the cache.
pub(crate) struct ValidTables(Tables);

impl ValidTables {
    pub fn new(tables: Tables) -> Result<Self, LoadError> {
        tables.validate()?;
        Ok(Self(tables))
    }

    pub fn get(&self) -> &Tables {
        &self.0
    }

    /// # Safety
    /// The scanner must be this grammar's, and callable for as long as its owner lives.
    pub unsafe fn into_language(
        self,
        scanner: Option<(ExternalScanner, Box<dyn Any + Send + Sync>)>,
    ) -> Language {
        // SAFETY: an entry of the cache has a checksum, and is trusted as the libraries beside it are.
        unsafe { Language::from_valid_tables(self.0, scanner) }
    }
}

pub(crate) fn load(
    dir: &Path,
    file: Option<&Path>,
    loader: &Loader,
    notify: &dyn Fn(Notice),
) -> Result<ValidTables, LoadError> {
    let (cache, start) = (&loader.cache, loader.options.start.as_deref());
    let path = file.map(Path::to_owned).or_else(|| find_grammar(dir));
    let path = path.ok_or_else(|| LoadError::NoGrammar(dir.to_owned()))?;
    // The version is only a label, and a faulty `tree-sitter.json` has been reported already.
    let version = grammar_version(dir).unwrap_or_default();
    let tables_key = |json: Digest, start: Option<&str>| {
        // A key knows the generator's build, but a fragment is also made by code of ours.
        let start = start.map(|rule| (rule, include_str!("fragment.rs")));
        Key::new("tables", (json, version, start))
    };
    let cached =
        |json, start| mapped::tables(cache.map(&tables_key(json, start))?).map(ValidTables);
    let announce_stand_in = |trace: &Trace| {
        if let Some(module) = trace.missing_module.clone() {
            notify(stand_in::notice(&path, module));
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

    let (source, trace) = evaluate(&path, loader, notify)?;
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
        ValidTables::new(tables)
            .inspect(|it| cache.put(&tables_key(trace.json, start), &it.0.to_bytes()))
    };
    // Even for a fragment, so that the grammar's faults are found and traced to their source.
    let whole = match cached(trace.json, None) {
        Some(tables) => tables,
        None => {
            let notify = &mut |notice| notify(Notice::Source(notice));
            keep(source.compile(&options, notify)?.tables, None)?
        }
    };
    Ok(match start {
        Some(rule) => keep(fragment::tables(source.json(), rule, &options)?, start)?,
        None => whole,
    })
}

/// What a `grammar.js` or `grammar.json` defines, with nothing said to its author.
#[cfg(feature = "install")]
pub(crate) fn source(path: &Path, loader: &Loader) -> Result<GrammarSource, LoadError> {
    Ok(evaluate(path, loader, &drop)?.0)
}

fn evaluate(
    path: &Path,
    loader: &Loader,
    notify: &dyn Fn(Notice),
) -> Result<(GrammarSource, Trace), LoadError> {
    let options = SourceOptions {
        runtime: loader.options.js_runtime.clone(),
        ..SourceOptions::default()
    };
    let mut inputs = Inputs::default();
    let notify = &mut |notice| notify(Notice::Source(notice));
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
