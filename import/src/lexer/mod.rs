//! Makes Tree-sitter's lexer cut text up as the original's does.
//!
//! Lex takes the longest match among *all* rules, and then the earliest. Tree-sitter takes the
//! longest among the tokens that the parser can use at that point, and then a string before a pattern,
//! and then the earliest. One automaton for all the rules shows where that matters:
//!
//! - A rule that never wins is dropped. Any string that is left does win its ties, and the patterns
//!   keep their order.
//! - Keywords are carved out of a `word`, and reserved.
//! - Any other token that could be misread where it is not expected, as `--` could for two minus signs,
//!   is *guarded*: it is expected everywhere, by an extra that leads to an error.

mod dfa;
mod first_match;
mod immediate;
mod overlaps;
mod pattern;
mod print;
mod read_back;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{ClassUnicode, Hir};

pub(crate) use self::dfa::Dfa;
use self::dfa::Preference;
pub(crate) use self::first_match::as_longest_match;
pub(crate) use self::pattern::{
    any_character, as_run, as_text, first_characters, fixed_length, map_pattern,
    misses_a_character, parse_regex, starting_with, without_empty,
};
use self::pattern::{as_class, class_hir, with_classes_joined};
pub(crate) use self::print::{class_literal, regex_literal};
pub(crate) use self::read_back::read_back;
use crate::grammar::{Effect, Grammar};
use crate::report::{Fault, Notes, Spot};

/// The tokens of the new grammar.
pub(crate) struct Lexicon {
    /// In the order that breaks ties.
    pub lexemes: Vec<Lexeme>,
    /// Those of the exclusive modes, before which nothing is skipped.
    pub immediate: Vec<Lexeme>,
    /// Characters that can be skipped with no regard for any token.
    pub separators: ClassUnicode,
    pub word: Option<usize>,
    /// For each of the original's tokens, whether a rule uses it.
    pub is_used: Vec<bool>,
}

/// One token to Tree-sitter: one or more of the original's rules that have the same effect.
#[derive(Clone)]
pub(crate) struct Lexeme {
    pub patterns: Vec<Hir>,
    pub effect: Effect,
    pub is_keyword: bool,
    pub is_guarded: bool,
    spot: Spot,
}

impl Lexicon {
    pub fn new(grammar: &Grammar, notes: &mut Notes) -> Result<Self, Fault> {
        let mut lexicon = Self::of_mode(grammar, 0, notes)?;
        lexicon.take_separators();
        let mut modes = Vec::new();
        for (id, mode) in grammar
            .modes
            .iter()
            .enumerate()
            .filter(|it| it.1.is_exclusive)
        {
            let own = Self::of_mode(grammar, id, notes)?;
            let expected = own.lexemes.iter().filter(|it| own.is_expected(it));
            lexicon.immediate.extend(expected.cloned());
            modes.push((own, mode));
        }
        lexicon.note_missing_tokens(grammar, notes);
        let dfa = automaton(&lexicon.lexemes)?;
        overlaps::find_keywords(&mut lexicon, &dfa);
        overlaps::find_guards(&mut lexicon, &dfa, grammar);
        for (own, mode) in modes {
            immediate::check_mode(&lexicon, own, mode, grammar, notes)?;
        }
        Ok(lexicon)
    }

    fn of_mode(grammar: &Grammar, mode: usize, notes: &mut Notes) -> Result<Self, Fault> {
        Ok(Self {
            lexemes: winning_rules(grammar, mode, notes)?,
            immediate: Vec::new(),
            separators: ClassUnicode::empty(),
            word: None,
            is_used: grammar.used_tokens(),
        })
    }

    /// Guards keywords like any other tokens, for when the generator would carve out other ones.
    pub fn do_without_word(&mut self, grammar: &Grammar) -> Result<(), Fault> {
        self.word = None;
        (self.lexemes.iter_mut()).for_each(|lexeme| lexeme.is_keyword = false);
        let dfa = automaton(&self.lexemes)?;
        overlaps::find_guards(self, &dfa, grammar);
        Ok(())
    }

    /// Whether valid text can have it.
    pub fn is_expected(&self, lexeme: &Lexeme) -> bool {
        match lexeme.effect {
            Effect::Token(token) => self.is_used[token],
            Effect::Skip(_) => true,
            Effect::Reject => false,
        }
    }

    fn note_missing_tokens(&self, grammar: &Grammar, notes: &mut Notes) {
        for (id, token) in grammar.tokens.iter().enumerate() {
            let effect = Effect::Token(id);
            let (true, Some(name)) = (self.is_used[id], &token.name) else {
                continue;
            };
            let mut lexemes = self.lexemes.iter().chain(&self.immediate);
            if token.at_end.is_some() || lexemes.any(|lexeme| lexeme.effect == effect) {
                continue;
            }
            let (spot, cause) = match grammar.lexer.iter().find(|rule| rule.effect == effect) {
                Some(rule) => (rule.spot, "other rules of the lexer take all of its texts"),
                None => (token.spot, "no imported rule of the lexer gives it"),
            };
            notes.add(spot, format!("the token `{name}` matches nothing: {cause}"));
        }
    }

    /// Tree-sitter's separators merge into any token that can start with them, so other skipped text
    /// stays a token.
    fn take_separators(&mut self) {
        let run_of = |lexeme: &Lexeme| match (&lexeme.effect, &lexeme.patterns[..]) {
            (Effect::Skip(_), [only]) => as_run(only),
            _ => None,
        };
        let mut runs = Vec::from_iter(self.lexemes.iter().map(run_of));
        loop {
            let mut starts = ClassUnicode::empty();
            for (lexeme, _) in self.lexemes.iter().zip(&runs).filter(|(_, r)| r.is_none()) {
                starts.union(&lexeme.first_characters());
            }
            let clashes = |run: &&mut Option<ClassUnicode>| {
                Option::as_ref(run).is_some_and(|run| pattern::overlap(run, &starts))
            };
            match runs.iter_mut().find(clashes) {
                Some(run) => *run = None,
                None => break,
            }
        }
        (runs.iter().flatten()).for_each(|run| self.separators.union(run));
        let mut runs = runs.iter();
        self.lexemes.retain(|_| matches!(runs.next(), Some(None)));
    }
}

impl Lexeme {
    pub fn text(&self) -> Option<&str> {
        match &self.patterns[..] {
            [only] => as_text(only),
            _ => None,
        }
    }

    pub fn first_characters(&self) -> ClassUnicode {
        first_characters(&self.whole())
    }

    fn whole(&self) -> Hir {
        Hir::alternation(self.patterns.clone())
    }
}

fn automaton(lexemes: &[Lexeme]) -> Result<Dfa, Fault> {
    let patterns = Vec::from_iter(lexemes.iter().map(|lexeme| (lexeme.whole(), lexeme.spot)));
    Dfa::new(&patterns, Preference::Longest)
}

/// The rules that win on some text. Those for one token are joined, unless a rule between them must
/// go on beating the later one.
fn winning_rules(grammar: &Grammar, mode: usize, notes: &mut Notes) -> Result<Vec<Lexeme>, Fault> {
    let originals = Vec::from_iter(grammar.lexer.iter().filter(|rule| rule.mode == mode));
    let rules = originals.iter().map(|rule| {
        Ok(Lexeme {
            patterns: vec![with_classes_joined(&without_empty(
                &rule.pattern,
                rule.spot,
            )?)],
            effect: rule.effect.clone(),
            is_keyword: false,
            is_guarded: false,
            spot: rule.spot,
        })
    });
    let rules = rules.collect::<Result<Vec<_>, Fault>>()?;
    let dfa = automaton(&rules)?;
    let mut lexemes = Vec::<Lexeme>::new();
    let mut lexeme_of = vec![None; rules.len()];
    for (id, mut rule) in rules.into_iter().enumerate() {
        let winners = dfa.matches.iter().filter(|found| found.contains(&id));
        let mut winners = Vec::from_iter(winners.map(|found| found[0]));
        if !winners.contains(&id) {
            continue;
        }
        if as_class(&rule.patterns[0]).is_some() {
            // A catch-all is cut down to what it does catch, and so loses no ties.
            rule.patterns[0] = class_hir(dfa.characters_won_by(id));
            winners.clear();
        }
        if originals[id].ends_input {
            take_rest_of_input(&mut rule, id, &dfa, notes)?;
        }
        let twin = lexemes.iter().rposition(|l| l.effect == rule.effect);
        let twin = twin.filter(|&twin| {
            matches!(rule.effect, Effect::Token(_))
                && winners
                    .iter()
                    .all(|&winner| lexeme_of[winner] <= Some(twin))
        });
        lexeme_of[id] = twin.or(Some(lexemes.len()));
        match twin {
            Some(twin) => lexemes[twin].patterns.append(&mut rule.patterns),
            None => lexemes.push(rule),
        }
    }
    Ok(lexemes)
}

/// A rule that ends the input skips all that is left, but must not beat a longer token by that.
fn take_rest_of_input(
    rule: &mut Lexeme,
    id: usize,
    dfa: &Dfa,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let is_word = rule
        .text()
        .is_some_and(|text| text.chars().all(char::is_alphanumeric));
    let with_rest = |start: Hir, rest: &str| {
        let rest = parse_regex(rest, &ParserBuilder::new(), rule.spot)?;
        Ok(Hir::concat(vec![start, rest]))
    };
    let pattern = match (dfa.can_go_on_after(id), is_word) {
        (false, _) => with_rest(rule.whole(), "(?s).*")?,
        (true, true) => with_rest(rule.whole(), "(?s)([^0-9A-Za-z_].*)?")?,
        (true, false) => {
            let message = "this rule ends the input; where its text can start a longer match, it is only skipped";
            notes.add(rule.spot, message);
            let mut last = ClassUnicode::empty();
            for (class, next) in dfa.edges(0) {
                if dfa.winner(next) == Some(id) && dfa.edges(next).next().is_none() {
                    last.union(&dfa.classes[class]);
                }
            }
            match last.ranges() {
                [] => return Ok(()),
                _ => Hir::alternation(vec![with_rest(class_hir(last), "(?s).*")?, rule.whole()]),
            }
        }
    };
    rule.patterns = vec![pattern];
    Ok(())
}
