//! The tokens of an exclusive mode, such as the parts of a string.
//!
//! They are immediate, and have a precedence, so that they beat the extras that Tree-sitter expects
//! everywhere. Nothing can guard them, so where one would need that there is a note.

use regex_syntax::hir::ClassUnicode;

use super::dfa::Dfa;
use super::{Lexicon, automaton, overlaps};
use crate::grammar::{Effect, Grammar};
use crate::report::{Fault, Notes};
use crate::rewrite::Followers;

pub(super) fn add_mode(
    main: &mut Lexicon,
    grammar: &Grammar,
    mode: usize,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let mut own = Lexicon::of_mode(grammar, mode, notes)?;
    let dfa = automaton(&own.lexemes)?;
    overlaps::find_guards(&mut own, &dfa, grammar);
    let (name, spot) = (&grammar.modes[mode].name, grammar.modes[mode].spot);
    if own.lexemes.iter().any(|lexeme| lexeme.is_guarded) {
        let message = format!(
            "under the start condition `{name}`, a token that is an error may be read as shorter ones"
        );
        notes.add(spot, message);
    }
    if lets_extras_in(main, &own, &dfa, grammar) {
        let message = format!(
            "under the start condition `{name}`, text that is skipped elsewhere may be skipped where it is an error"
        );
        notes.add(spot, message);
    }
    own.lexemes.retain(|lexeme| main.is_expected(lexeme));
    main.immediate.append(&mut own.lexemes);
    Ok(())
}

/// Whether an extra can start with a character that neither the token before nor any token that
/// is expected after that would take.
fn lets_extras_in(main: &Lexicon, own: &Lexicon, dfa: &Dfa, grammar: &Grammar) -> bool {
    let mut starts = ClassUnicode::empty();
    let skipped = main
        .lexemes
        .iter()
        .filter(|it| matches!(it.effect, Effect::Skip(_)));
    skipped.for_each(|lexeme| starts.union(&lexeme.first_characters()));
    let followers = Followers::new(grammar);
    followers.of_token.iter().enumerate().any(|(token, next)| {
        let is_next = |effect: &Effect| matches!(effect, Effect::Token(it) if next.contains(*it));
        let mut expected = own
            .lexemes
            .iter()
            .filter(|it| is_next(&it.effect))
            .peekable();
        let mut open = starts.clone();
        if expected.peek().is_none() {
            return false;
        }
        expected.for_each(|lexeme| open.difference(&lexeme.first_characters()));
        let is_token = |&state: &usize| {
            (dfa.winner(state)).is_some_and(|it| own.lexemes[it].effect == Effect::Token(token))
        };
        let ends = Vec::from_iter((0..dfa.matches.len()).filter(is_token));
        for (class, characters) in dfa.classes.iter().enumerate() {
            let goes_on =
                |&end: &usize| dfa.next[end][class].is_some_and(|it| is_token(&(it as usize)));
            if !ends.is_empty() && ends.iter().all(goes_on) {
                open.difference(characters);
            }
        }
        !open.ranges().is_empty()
    })
}
