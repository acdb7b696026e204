//! Every stage of compiling a grammar, kept for looking at.

use treewright_tables::Tables;

use crate::conflict::explain;
use crate::error::GrammarError;
use crate::excerpt::Excerpts;
use crate::grammar;
use crate::lex::{Relations, TokenDfas};
use crate::lr::{Automaton, StateId};
use crate::model::{Model, Texts, join};
use crate::node_types::describe;
use crate::passes::CompileOptions;
use crate::passes::{Merged, analyse_tokens};
use crate::source::{GrammarSource, SourceError};
use crate::threads::on_deep_stack;
use crate::warning::Warning;

/// Conflicts do not stop it being built: the tables fork at all of them.
pub(crate) struct Built<'a> {
    pub model: &'a Model,
    pub automaton: Automaton<'a>,
    pub dfas: TokenDfas,
    pub relations: Relations,
    pub merged: Merged,
    pub tables: Tables,
    pub warnings: Vec<Warning>,
}

/// How many symbols of the way to a state are shown. All of every way would be quadratic.
const SHOWN_SYMBOLS: usize = 24;

impl Built<'_> {
    /// The last symbols of a shortest way to a state, and a text of them. Each starts with `…` if
    /// there are more.
    pub fn way_to(&self, state: StateId, texts: &Texts) -> (Vec<String>, String) {
        let mut before = self.automaton.symbols_before(state);
        let mut symbols = Vec::from_iter(before.by_ref().take(SHOWN_SYMBOLS));
        symbols.reverse();
        let mut names = Vec::from_iter(symbols.iter().map(|&symbol| self.model.display(symbol)));
        let mut text = join(&texts.spell(&symbols));
        if before.next().is_some() {
            names.insert(0, "…".to_owned());
            text.insert_str(0, "… ");
        }
        (names, text)
    }

    /// Builds the grammar for `look`, which may recurse on the depth of expressions.
    pub fn with<T: Send>(
        source: &GrammarSource,
        options: &CompileOptions,
        look: impl FnOnce(Built) -> T + Send,
    ) -> Result<T, SourceError> {
        let result = on_deep_stack(|| {
            let mut warnings = Vec::new();
            let model = Model::new(grammar::read(source.json(), &mut warnings)?, &mut warnings)?;
            let (syntax, contents) = (&model.syntax, &model.contents);
            let (automaton, tokens) = rayon::join(
                || model.automaton(&mut warnings),
                || {
                    describe(syntax, contents)
                        .and_then(|_| analyse_tokens(syntax, &model.nfa, &model.corners))
                },
            );
            let ((dfas, relations), mut automaton) = (tokens?, automaton?);
            let finished =
                Merged::new(&mut automaton, &dfas, &relations, options).and_then(|merged| {
                    Ok((
                        merged.tables(syntax, contents, &dfas, &relations, options)?,
                        merged,
                    ))
                });
            let (tables, merged) = match finished {
                // Forks can outgrow a limit that the table would keep to without them.
                Err(_) if !automaton.undeclared.is_empty() => {
                    let (texts, excerpts) = (
                        Texts::new(&model, &dfas),
                        &mut Excerpts::new(&model, Some(source)),
                    );
                    return Err(GrammarError::Conflicts(explain(
                        &model, &automaton, &texts, excerpts,
                    )));
                }
                finished => finished?,
            };
            Ok(look(Built {
                model: &model,
                automaton,
                dfas,
                relations,
                merged,
                tables,
                warnings,
            }))
        });
        result.map_err(|error| source.blame(error))
    }
}
