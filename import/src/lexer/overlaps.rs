//! Where a lexer that knows only the expected tokens would find one that the original does not.

use fixedbitset::FixedBitSet;
use regex_syntax::hir::ClassUnicode;

use super::Lexicon;
use super::dfa::Dfa;
use super::pattern::overlap;
use crate::grammar::{Effect, Grammar};
use crate::rewrite::Followers;

/// The word is the pattern that matches all the texts of the most other tokens, which beat it.
pub(super) fn find_keywords(lexicon: &mut Lexicon, dfa: &Dfa) {
    // For each lexeme, the one that comes second to it wherever it matches, and so can stand in.
    let mut within: Vec<Option<Option<usize>>> = vec![None; lexicon.lexemes.len()];
    for found in &dfa.matches {
        for (place, &id) in found.iter().enumerate() {
            let second = found.get(1).copied().filter(|_| place == 0);
            let wider = within[id].get_or_insert(second);
            *wider = wider.filter(|_| *wider == second);
        }
    }
    let is_skipped = |id: usize| matches!(lexicon.lexemes[id].effect, Effect::Skip(_));
    let is_alphabetic = |id: usize| {
        let first = lexicon.lexemes[id].first_characters();
        let mut characters = first.iter().flat_map(|range| range.start()..=range.end());
        characters.all(|c| c.is_alphabetic() || c == '_')
    };
    let mut keywords = vec![Vec::new(); within.len()];
    for (id, wider) in within.iter().enumerate() {
        if let Some(word) = wider.flatten()
            && !is_skipped(id)
            && !is_skipped(word)
            && is_alphabetic(id)
        {
            keywords[word].push(id);
        }
    }
    let words = (0..keywords.len())
        .rev()
        .filter(|&w| !keywords[w].is_empty());
    lexicon.word = words.max_by_key(|&word| keywords[word].len());
    for &keyword in lexicon.word.iter().flat_map(|&word| &keywords[word]) {
        lexicon.lexemes[keyword].is_keyword = true;
    }
}

/// A token is guarded if an expected one matches one of its texts, or the start of one and can be
/// followed by the rest.
pub(super) fn find_guards(lexicon: &mut Lexicon, dfa: &Dfa, grammar: &Grammar) {
    let ahead = dfa.winners_ahead(lexicon.lexemes.len());
    let after = classes_after(lexicon, dfa, grammar);
    let mut words = FixedBitSet::with_capacity(lexicon.lexemes.len());
    words.extend((0..lexicon.lexemes.len()).filter(|&id| lexicon.lexemes[id].is_keyword));
    words.extend(lexicon.word);

    let mut guarded = FixedBitSet::with_capacity(lexicon.lexemes.len());
    for (state, found) in dfa.matches.iter().enumerate() {
        for &impostor in found {
            if !lexicon.is_expected(&lexicon.lexemes[impostor]) {
                continue;
            }
            let mut victims = FixedBitSet::with_capacity(lexicon.lexemes.len());
            victims.insert(found[0]);
            for (class, next) in dfa.edges(state) {
                if after[impostor].contains(class) {
                    victims.union_with(&ahead[next]);
                }
            }
            victims.remove(impostor);
            if words.contains(impostor) {
                victims.difference_with(&words);
            }
            guarded.union_with(&victims);
        }
    }
    for id in guarded.ones() {
        let lexeme = &mut lexicon.lexemes[id];
        lexeme.is_guarded = !matches!(lexeme.effect, Effect::Skip(_));
    }
}

/// For each lexeme, the classes of the characters that can come directly after it in valid text.
fn classes_after(lexicon: &Lexicon, dfa: &Dfa, grammar: &Grammar) -> Vec<FixedBitSet> {
    let classes_in = |characters: &ClassUnicode| {
        let classes = 0..dfa.classes.len();
        FixedBitSet::from_iter(classes.filter(|&class| overlap(&dfa.classes[class], characters)))
    };
    let mut skipped = classes_in(&lexicon.separators);
    let mut of_token = vec![FixedBitSet::new(); grammar.tokens.len()];
    for lexeme in lexicon.lexemes.iter().chain(&lexicon.immediate) {
        let first = classes_in(&lexeme.first_characters());
        match lexeme.effect {
            Effect::Token(token) => of_token[token].union_with(&first),
            Effect::Skip(_) => skipped.union_with(&first),
            Effect::Reject => {}
        }
    }
    let followers = Followers::new(grammar);
    let after = lexicon.lexemes.iter().map(|lexeme| {
        let mut classes = skipped.clone();
        for (next, first) in of_token.iter().enumerate() {
            if !matches!(lexeme.effect, Effect::Token(t) if !followers.of_token[t].contains(next)) {
                classes.union_with(first);
            }
        }
        classes
    });
    after.collect()
}
