//! From a grammar as written to numbered symbols, flat productions and an NFA for each token.

mod default_aliases;
mod flatten;
mod production_checks;
mod prune;
mod repeats;
mod source_checks;
mod symbols;
mod syntax;
mod tokens;

pub(crate) mod nfa;
pub(crate) mod regex;

pub(crate) use crate::grammar::Sym;
pub(crate) use nfa::Nfa;
pub(crate) use symbols::Written;
pub(crate) use syntax::{Kind, Production, Step, SymbolInfo, Syntax};

use crate::error::GrammarError;
use crate::grammar::Grammar;
use crate::warning::Warning;

/// Recurses on the depth of expressions.
pub(crate) fn prepare(
    mut grammar: Grammar,
    warnings: &mut Vec<Warning>,
) -> Result<(Syntax, Nfa, Written), GrammarError> {
    prune::drop_unused_rules(&mut grammar);
    source_checks::check(&mut grammar, warnings)?;
    let tokens = tokens::collect(&mut grammar)?;
    let (mut syntax, mut written) = symbols::number(grammar, &tokens)?;
    repeats::expand(&mut syntax, &mut written)?;
    flatten::flatten(&mut syntax, &written)?;
    production_checks::check(&mut syntax)?;
    default_aliases::assign(&mut syntax);

    let nfa = Nfa::new(
        &syntax,
        &written.exprs,
        &written.tokens,
        &written.separators,
    )?;
    for &extra in &syntax.extras {
        if syntax[extra].kind == Kind::Named && nfa.matches_empty(extra) {
            let rule = syntax.origin(extra);
            warnings.push(Warning::EmptyExtra { rule });
        }
    }
    Ok((syntax, nfa, written))
}
