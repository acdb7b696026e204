//! Chooses the tokens that the error state accepts.
//!
//! While it skips broken text the parser has no context, so it leaves out the tokens, such as the
//! inside of a string, that would swallow text better read as others.

use crate::lex::{Relation, Relations};
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id};

/// `together` holds, for each terminal, those that are valid beside it in some state.
pub(crate) fn recovery_tokens(
    syntax: &Syntax,
    relations: &Relations,
    together: &[BitSet],
    keywords: &BitSet,
) -> BitSet {
    let strangers = |token: usize| {
        syntax
            .internal_tokens()
            .filter(move |&other| !together[token].contains(other))
    };
    let steals_from = |token, other| {
        relations
            .of(token, other)
            .any(Relation::EXTENDS_HARMFULLY.or(Relation::ENDS_IN_SEPARATORS))
            && !relations.of(other, token).any(Relation::ENDS_IN_SEPARATORS)
    };
    let is_safe = |&token: &usize| !strangers(token).any(|other| steals_from(token, other));
    let safe = syntax.terminal_set(syntax.internal_tokens().filter(is_safe).map(Sym::new));

    let spares_the_safe = |&token: &usize| {
        let harms =
            |other| safe.contains(other) && relations.of(token, other).any(Relation::CONFLICTS);
        !strangers(token).any(harms)
    };
    let harmless = syntax
        .internal_tokens()
        .filter(spares_the_safe)
        .map(Sym::new);
    let pure_externals = syntax
        .externals
        .iter()
        .copied()
        .filter(|&external| external < syntax.end);
    let mut tokens = syntax.terminal_set(harmless.chain(pure_externals).chain(syntax.word));
    tokens.union_with(&safe);
    tokens.union_with(keywords);
    tokens.insert(syntax.end.index());
    tokens
}
