//! The tokens of an exclusive mode, such as the parts of a string.
//!
//! They are immediate, and have a precedence, so that they beat the extras that Tree-sitter expects
//! everywhere. Nothing can guard them, so where one would need that there is a note.

use regex_syntax::hir::{ClassUnicode, Hir};

use super::dfa::{Dfa, Preference};
use super::pattern::{class_hir, repeated};
use super::{Lexeme, Lexicon, automaton, overlaps};
use crate::conditions::Mode;
use crate::grammar::{Effect, Grammar};
use crate::report::{Fault, Notes};
use crate::rewrite::Followers;

/// Says where a mode's own tokens cannot be read just as the original reads them.
pub(super) fn check_mode(
    main: &Lexicon,
    mut own: Lexicon,
    mode: &Mode,
    grammar: &Grammar,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let mut note = |fault: &str| {
        let message = format!("under the start condition `{}`, {fault}", mode.name);
        notes.add(mode.spot, message);
    };
    let dfa = automaton(&own.lexemes)?;
    overlaps::find_guards(&mut own, &dfa, grammar);
    if own.lexemes.iter().any(|lexeme| lexeme.is_guarded) {
        note("a token that is an error may be read as shorter ones");
    }
    if lets_extras_in(main, &own, &dfa, grammar) || can_be_overtaken(main, &own, mode)? {
        note("text may be taken for a comment, or for something else that stands only outside it");
    }
    Ok(())
}

/// A precedence stops an extra only where a token is complete. This is whether an extra can match,
/// or be the only one to go on, where a token has started and is not complete.
fn can_be_overtaken(main: &Lexicon, own: &Lexicon, mode: &Mode) -> Result<bool, Fault> {
    let either =
        |lexemes: Vec<&Lexeme>| Hir::alternation(lexemes.into_iter().map(Lexeme::whole).collect());
    let tokens = either(
        own.lexemes
            .iter()
            .filter(|it| own.is_expected(it))
            .collect(),
    );
    let is_extra = |it: &&Lexeme| it.is_guarded || matches!(it.effect, Effect::Skip(_));
    let extras = Hir::concat(vec![
        repeated(class_hir(main.separators.clone()), 0, None),
        either(main.lexemes.iter().filter(is_extra).collect()),
    ]);
    let (token, extra) = (0, 1);
    let dfa = Dfa::new(
        &[(tokens, mode.spot), (extras, mode.spot)],
        Preference::Longest,
    )?;
    let ahead = dfa.winners_ahead(2);
    let is_only_extra =
        |state: usize| ahead[state].contains(extra) && !ahead[state].contains(token);
    Ok((1..dfa.matches.len()).any(|state| {
        ahead[state].contains(token)
            && dfa.winner(state) != Some(token)
            && (dfa.winner(state).is_some()
                || dfa.edges(state).any(|(_, next)| is_only_extra(next)))
    }))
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
