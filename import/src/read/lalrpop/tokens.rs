//! The lexer that LALRPOP makes from a grammar's terminals and its `match` block.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

use super::syntax::{File, MatchItem, Terminal};
use crate::grammar::{Effect, Expr, Grammar, TokenId};
use crate::lexer::parse_regex;
use crate::report::{Fault, Notes, Spot};
use crate::{IndexMap, IndexSet};

pub(super) struct Tokens {
    ids: IndexMap<Terminal, TokenId>,
    /// The group in which terminals that are not declared go, if they are allowed.
    others: Option<usize>,
    /// Each with its group.
    entries: Vec<(usize, Terminal, Effect, Spot)>,
    /// How many of them come from the `match` block.
    declared_count: usize,
    /// Those that are written in the rules, though only declared ones are allowed.
    undeclared: Vec<TokenId>,
}

impl Tokens {
    pub fn declare(file: &File, grammar: &mut Grammar) -> Self {
        let is_open = file.groups.is_empty() && file.external.is_none();
        let mut tokens = Self {
            ids: IndexMap::default(),
            others: is_open.then_some(0),
            entries: Vec::new(),
            declared_count: 0,
            undeclared: Vec::new(),
        };
        for (terminal, spot, _) in &file.external_tokens {
            tokens.add(terminal, *spot, grammar);
        }
        for (group, items) in file.groups.iter().enumerate() {
            for (item, spot) in items {
                let (literal, effect) = match item {
                    MatchItem::AllOthers => {
                        tokens.others = Some(group);
                        continue;
                    }
                    MatchItem::Skip(literal) => (literal, Effect::Skip(None)),
                    MatchItem::Token(literal, name) => {
                        (literal, Effect::Token(tokens.add(name, *spot, grammar)))
                    }
                };
                tokens.entries.push((group, literal.clone(), effect, *spot));
            }
        }
        tokens.declared_count = tokens.entries.len();
        tokens
    }

    fn add(&mut self, terminal: &Terminal, spot: Spot, grammar: &mut Grammar) -> TokenId {
        let name = match terminal {
            Terminal::Quoted(name) | Terminal::Bare(name) => Some(&**name),
            Terminal::Regex(_) => None,
        };
        *(self.ids.entry(terminal.clone())).or_insert_with(|| grammar.add_token(name, spot))
    }

    pub fn bare(&self, name: &str) -> Option<TokenId> {
        self.ids.get(&Terminal::Bare(name.to_owned())).copied()
    }

    /// The text of a token that is written as a string.
    pub fn quoted(&self, token: TokenId) -> Option<&str> {
        self.ids.iter().find_map(|(terminal, &id)| match terminal {
            Terminal::Quoted(text) if id == token => Some(&**text),
            _ => None,
        })
    }

    /// The token for a string or pattern in a rule. It need be declared only if a rule comes to
    /// have it, since a macro may take it just for its conditions.
    pub fn literal(&mut self, terminal: &Terminal, spot: Spot, grammar: &mut Grammar) -> TokenId {
        if let Some(&token) = self.ids.get(terminal) {
            return token;
        }
        let token = self.add(terminal, spot, grammar);
        match self.others {
            Some(group) => {
                (self.entries).push((group, terminal.clone(), Effect::Token(token), spot))
            }
            None => self.undeclared.push(token),
        }
        token
    }

    pub fn add_lexer(
        mut self,
        file: &File,
        grammar: &mut Grammar,
        notes: &mut Notes,
    ) -> Result<(), Fault> {
        // A string that is only compared in a macro's conditions is no token.
        let mut used = IndexSet::default();
        for rule in &grammar.rules {
            rule.body.visit(&mut |expr| {
                if let Expr::Token(token) = expr {
                    used.insert(*token);
                }
            });
        }
        if let Some(&token) = self.undeclared.iter().find(|token| used.contains(*token)) {
            let cause = "this terminal is not declared in the `match` or `extern` block";
            return Err(grammar.tokens[token].spot.fault(cause));
        }
        if let Some(spot) = file.external {
            self.stand_in_for_lexer(file, spot, grammar, notes);
            return Ok(());
        }
        let mut others = self.entries.split_off(self.declared_count);
        others.retain(|(_, _, effect, _)| matches!(effect, Effect::Token(t) if used.contains(t)));
        self.entries.append(&mut others);

        let flags = ParserBuilder::new();
        let mut effects = self.entries.iter().map(|(_, _, effect, _)| effect);
        if !effects.any(|effect| matches!(effect, Effect::Skip(_))) {
            let spot = file.definitions[0].spot;
            grammar.add_lex_rule(parse_regex(r"\s+", &flags, spot)?, Effect::Skip(None), spot);
        }
        (self.entries)
            .sort_by_key(|(group, literal, ..)| (*group, matches!(literal, Terminal::Regex(_))));
        for (_, literal, effect, spot) in self.entries {
            let pattern = match literal {
                Terminal::Regex(regex) => parse_regex(&regex, &flags, spot)?,
                Terminal::Quoted(text) | Terminal::Bare(text) => Hir::literal(text.into_bytes()),
            };
            if !pattern.properties().look_set().is_empty() {
                return Err(spot.fault(r"a pattern cannot have `^`, `$` or `\b`"));
            }
            grammar.add_lex_rule(pattern, effect, spot);
        }
        Ok(())
    }

    /// A quoted terminal with no value is taken to be its own text.
    fn stand_in_for_lexer(
        &self,
        file: &File,
        spot: Spot,
        grammar: &mut Grammar,
        notes: &mut Notes,
    ) {
        let message = "an external lexer cannot be carried over, so white space is skipped and each token matches its spelling here";
        notes.add(spot, message);
        let mut tokens = Vec::from_iter(&file.external_tokens);
        // A stand-in must not take the text of a keyword, so those come first.
        tokens.sort_by_key(|(it, _, has_value)| (!matches!(it, Terminal::Quoted(_)), *has_value));
        for (terminal, spot, has_value) in tokens {
            let token = self.ids[terminal];
            match terminal {
                Terminal::Quoted(text) if !has_value => {
                    let pattern = Hir::literal(text.as_bytes());
                    grammar.add_lex_rule(pattern, Effect::Token(token), *spot);
                }
                Terminal::Quoted(text) | Terminal::Bare(text) | Terminal::Regex(text) => {
                    grammar.add_placeholder(token, text, notes);
                }
            }
        }
        grammar.skip_white_space(spot);
    }
}
