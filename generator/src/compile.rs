//! The passes in order, from the text of `grammar.json` to tables.

use crate::conflict;
use crate::error::GrammarError;
use crate::grammar;
use crate::lr::{Automaton, Corners};
use crate::node_types::{Contents, describe};
use crate::passes::{CompileOptions, Compiled, Merged, NodeTypes, analyse_tokens};
use crate::prepare::{Nfa, Syntax, prepare};
use crate::source::{GrammarSource, Notice, SourceError};
use crate::threads::{in_a_pool, on_deep_stack};
use crate::warning::Warning;

/// Compiles the text of a `grammar.json`.
///
/// The result is the same on every run and for any number of threads.
pub fn compile(grammar_json: &str, options: &CompileOptions) -> Result<Compiled, GrammarError> {
    in_a_pool(|| run_passes(grammar_json, None, options))
}

impl GrammarSource {
    /// As [`compile`], with each error and warning traced to its source.
    pub fn compile(
        &self,
        options: &CompileOptions,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Compiled, SourceError> {
        let compiled = in_a_pool(|| run_passes(self.json(), Some(self), options))
            .map_err(|error| self.blame(error))?;
        self.warn(&compiled.warnings, notify);
        Ok(compiled)
    }

    /// As [`node_types`], with each error and warning traced to its source.
    pub fn node_types(&self, notify: &mut dyn FnMut(Notice)) -> Result<NodeTypes, SourceError> {
        let types = node_types(self.json()).map_err(|error| self.blame(error))?;
        self.warn(&types.warnings, notify);
        Ok(types)
    }
}

/// Reports of conflicts quote the `source`.
fn run_passes(
    grammar_json: &str,
    source: Option<&GrammarSource>,
    options: &CompileOptions,
) -> Result<Compiled, GrammarError> {
    let mut warnings = Vec::new();
    let (syntax, nfa) = read_and_prepare(grammar_json, &mut warnings)?;
    let contents = Contents::new(&syntax)?;
    let corners = Corners::new(&syntax);
    let (automaton, (node_types, tokens)) = rayon::join(
        || Automaton::build(&syntax, &contents, &corners, &mut warnings),
        || {
            (
                describe(&syntax, &contents),
                analyse_tokens(&syntax, &nfa, &corners),
            )
        },
    );
    let (node_types, mut automaton, (dfas, relations)) = (node_types?, automaton?, tokens?);
    if !automaton.undeclared.is_empty() && !options.allow_conflicts {
        drop(automaton);
        return Err(GrammarError::Conflicts(conflict::find(
            grammar_json,
            source,
        )?));
    }
    let undeclared_conflicts = automaton.missing_declarations();
    let merged = Merged::new(&mut automaton, &dfas, &relations, options)?;
    drop(automaton);
    let tables = merged.tables(&syntax, &contents, &dfas, &relations, options)?;
    Ok(Compiled {
        tables,
        node_types,
        warnings,
        undeclared_conflicts,
    })
}

/// Works out `node-types.json` alone, which is much quicker than building tables.
pub fn node_types(grammar_json: &str) -> Result<NodeTypes, GrammarError> {
    let mut warnings = Vec::new();
    let (syntax, _) = read_and_prepare(grammar_json, &mut warnings)?;
    let node_types = describe(&syntax, &Contents::new(&syntax)?)?;
    Ok(NodeTypes {
        node_types,
        warnings,
    })
}

fn read_and_prepare(
    json: &str,
    warnings: &mut Vec<Warning>,
) -> Result<(Syntax, Nfa), GrammarError> {
    on_deep_stack(|| {
        let (syntax, nfa, _) = prepare(grammar::read(json, warnings)?, warnings)?;
        Ok((syntax, nfa))
    })
}
