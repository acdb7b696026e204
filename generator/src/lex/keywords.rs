//! Finds the tokens that can be lexed as the word token and told apart afterwards.

use super::{Relation, Relations, TokenDfas};
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id};

/// `together_without_word` holds, for each terminal, those that are valid beside it in some state
/// where the word token is not.
pub(crate) fn find_keywords(
    syntax: &Syntax,
    dfas: &TokenDfas,
    relations: &Relations,
    together_without_word: &[BitSet],
) -> BitSet {
    let Some(word) = syntax.internal_word().map(Sym::index) else {
        return syntax.terminal_set([]);
    };
    let letters = letter_classes(dfas);
    let is_candidate = |&token: &usize| {
        let relation = relations.of(token, word);
        let mut first_edges = dfas[dfas.start(Sym::new(token))].edges.iter();
        relation.any(Relation::BEATS)
            && !relation.any(Relation::DIVERGES)
            && first_edges.all(|edge| edge.separator || edge.classes.is_subset(&letters))
    };
    let candidates = syntax.internal_tokens().filter(is_candidate);
    let candidates = syntax.terminal_set(candidates.map(Sym::new));

    let shadowed = |token| {
        candidates
            .ones()
            .any(|other| relations.of(other, token).any(Relation::BEATS))
    };
    // Putting the word token in its place must not change how any neighbour is lexed.
    let word_can_stand_in = |token: usize| {
        let mut neighbours = together_without_word[token].difference(&candidates);
        neighbours.all(|other| relations.of(token, other) == relations.of(word, other))
    };
    let keywords = candidates
        .ones()
        .filter(|&token| !shadowed(token) && word_can_stand_in(token));
    syntax.terminal_set(keywords.map(Sym::new))
}

/// The classes made only of letters and `_`.
fn letter_classes(dfas: &TokenDfas) -> BitSet {
    let mut letters = BitSet::with_capacity(dfas.alphabet.class_count);
    letters.insert_range(..);
    for (code_points, class) in dfas.alphabet.intervals() {
        let mut chars = code_points.filter_map(char::from_u32);
        if letters.contains(class.into()) && !chars.all(|c| c.is_alphabetic() || c == '_') {
            letters.remove(class.into());
        }
    }
    letters
}
