//! Gives the grammar the lexer that its inclusive modes share, and one for each exclusive mode.

use super::modes::{Entry, Search};
use super::{Gives, Mode, Reading};
use crate::IndexMap;
use crate::grammar::{Effect, Grammar, LexRule, TokenId, UNCLOSED};
use crate::report::Spot;

impl Search<'_, '_> {
    pub fn add_to(&mut self, grammar: &mut Grammar, entries: &[Vec<Entry>]) {
        let modes = self.modes.iter().map(|setting| {
            let condition = &self.scanner.conditions[setting.stack[0]];
            Mode {
                name: condition.name.clone(),
                spot: condition.spot,
                is_exclusive: condition.is_exclusive,
                refuses_end: self.actions.at_end(setting).gives == Gives::Error,
                readings: IndexMap::default(),
            }
        });
        let mut modes = Vec::from_iter(modes);
        self.add_shared_lexer(grammar, entries, &mut modes);
        for (id, mode) in modes.iter_mut().enumerate().filter(|it| it.1.is_exclusive) {
            let mut forms = IndexMap::default();
            for entry in &entries[id] {
                let mut rule = entry.lex_rule(mode.spot);
                if let Gives::Token(token) = entry.gives {
                    let form = *(forms.entry(token)).or_insert_with(|| grammar.copy_token(token));
                    rule.effect = Effect::Token(form);
                    entry.add_reading(mode, form);
                }
                grammar.lexer.push(LexRule { mode: id, ..rule });
            }
        }
        grammar.modes = modes;
    }

    /// A text that is one token in one mode and another in another, as `)` can be, gets a token of
    /// its own that stands for both.
    fn add_shared_lexer(&mut self, grammar: &mut Grammar, all: &[Vec<Entry>], modes: &mut [Mode]) {
        let shared = Vec::from_iter((0..modes.len()).filter(|&id| !modes[id].is_exclusive));
        let is_used = grammar.used_tokens();
        let mut rows = Vec::new();
        for entry in &all[0] {
            let spot = self.rules[entry.rule].spot;
            let is_skipped = |it: &Entry| matches!(it.gives, Gives::Nothing | Gives::End);
            let row = shared.iter().map(|&mode| {
                let first = all[mode].partition_point(|it| it.rule < entry.rule);
                let mut twins = all[mode][first..]
                    .iter()
                    .take_while(|it| it.rule == entry.rule);
                let twin = twins.find(|it| it.pattern == entry.pattern);
                let twin = twin.filter(|it| is_skipped(it) == is_skipped(entry));
                twin.unwrap_or_else(|| {
                    let name = &modes[mode].name;
                    let message = format!("what this rule does under `{name}` is left out");
                    self.notes.push((spot, message));
                    entry
                })
            });
            rows.push((spot, Vec::from_iter(row)));
        }
        let modes_differ =
            (rows.iter()).any(|(_, row)| row.iter().any(|it| it.gives != row[0].gives));
        for (index, (spot, row)) in rows.iter().enumerate() {
            // The parser sees no skipped text, so it cannot follow a switch that comes with it.
            let switches =
                |(&mode, it): (&usize, &&Entry)| it.gives == Gives::Nothing && it.next != [mode];
            if modes_differ && shared.iter().zip(row).any(switches) {
                let message = "this switch of start condition cannot be carried over, since it gives no token";
                self.notes.push((*spot, message.to_owned()));
            }
            let whole = rows[index + 1..]
                .iter()
                .take_while(|it| it.0 == *spot)
                .last();
            if whole.is_some_and(|(_, whole)| self.is_special_case(row, whole)) {
                continue;
            }
            let tokens = Vec::from_iter(row.iter().map(|entry| entry.token()));
            let mut rule = row[0].lex_rule(*spot);
            if tokens.iter().any(|token| *token != tokens[0])
                && let Some(&token) = tokens.iter().flatten().find(|&&token| is_used[token])
            {
                rule.effect = Effect::Token(grammar.copy_token(token));
            }
            if let (Effect::Token(form), true) = (&rule.effect, self.can_win(row[0].rule)) {
                let entries = shared.iter().zip(row);
                entries.for_each(|(&mode, entry)| entry.add_reading(&mut modes[mode], *form));
            }
            grammar.lexer.push(rule);
        }
    }

    /// Whether a rule for one first character does just what the rule for all the others does.
    fn is_special_case(&self, part: &[&Entry], whole: &[&Entry]) -> bool {
        let is_plain = |entry: &Entry| entry.pattern == self.rules[entry.rule].pattern;
        let mut pairs = part.iter().zip(whole);
        pairs.all(|(a, b)| is_plain(a) && is_plain(b) && a.gives == b.gives && a.next == b.next)
    }
}

impl Entry {
    fn token(&self) -> Option<TokenId> {
        match self.gives {
            Gives::Token(token) => Some(token),
            _ => None,
        }
    }

    fn add_reading(&self, mode: &mut Mode, form: TokenId) {
        if let Some(token) = self.token() {
            let next = self.next.clone();
            (mode.readings.entry(token).or_default()).push(Reading { form, next });
        }
    }

    fn lex_rule(&self, spot: Spot) -> LexRule {
        LexRule {
            pattern: self.pattern.clone(),
            effect: match self.gives {
                Gives::Nothing => Effect::Skip(self.is_unclosed.then(|| UNCLOSED.to_owned())),
                Gives::End => Effect::Skip(Some("after_end".to_owned())),
                Gives::Token(token) => Effect::Token(token),
                Gives::Error => Effect::Reject,
            },
            spot,
            ends_input: self.gives == Gives::End,
            mode: 0,
        }
    }
}
