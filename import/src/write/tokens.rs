//! The tokens of the new grammar: their rules, the extras, the word and the reserved words.

use super::dsl::{Dsl, Function};
use super::script::{Definition, Ends, Script, Writer};
use crate::grammar::{END, Effect, Level, NOTHING, TokenId, UNCLOSED};
use crate::lexer::{Lexeme, as_text, class_literal, regex_literal};

const NO_CHARACTER: &str = r"[^\s\S]";

impl Writer<'_> {
    fn define(&mut self, name: String, body: Dsl, remark: Option<&str>) -> Dsl {
        let start = &self.grammar.rules[self.grammar.start];
        self.token_rules.push(Definition {
            name: name.clone(),
            body,
            remark: remark.map(str::to_owned),
            origin: start.origin.clone(),
            spot: start.spot,
        });
        Dsl::Symbol(name)
    }

    /// Defines one form of a token. All its forms are shown by one name, in trees and diagnostics.
    fn define_token(&mut self, id: TokenId, body: Dsl, remark: Option<&str>) -> Dsl {
        let token = &self.grammar.tokens[id];
        let origin = token.name.as_deref().unwrap_or("token");
        let name = self.names.visible(origin);
        let plain = self.define(name.clone(), body, remark);
        if let Some(rule) = self.token_rules.last_mut() {
            (rule.origin, rule.spot) = (origin.to_owned(), token.spot);
        }
        if !self.lexicon.is_used[id] {
            return plain;
        } else if let Some(sign) = &token.sign {
            return Dsl::Sign(name, sign.clone());
        }
        match self
            .shown_tokens
            .entry(token.spot)
            .or_insert_with(|| name.clone())
        {
            shown if *shown == name => plain,
            shown => Dsl::Alias(name, shown.clone()),
        }
    }

    pub fn add_tokens(&mut self, script: &mut Script) {
        let (grammar, lexicon) = (self.grammar, self.lexicon);
        if !lexicon.separators.ranges().is_empty() {
            (script.extras).push(Dsl::Pattern(class_literal(&lexicon.separators)));
        }
        let mut parts = vec![Vec::new(); grammar.tokens.len()];
        let mut guarded = Vec::new();
        for (id, lexeme) in lexicon.lexemes.iter().enumerate() {
            let is_word = lexicon.word == Some(id);
            if !(lexicon.is_expected(lexeme) || lexeme.is_keyword || lexeme.is_guarded || is_word) {
                continue;
            }
            let reference = self.add_lexeme(lexeme);
            if let (true, Dsl::Symbol(name)) = (is_word, reference.unaliased()) {
                script.word = Some(name);
            }
            (script.reserved).extend(lexeme.is_keyword.then(|| reference.clone()));
            guarded.extend(lexeme.is_guarded.then(|| reference.clone()));
            match lexeme.effect {
                Effect::Token(token) => parts[token].push(reference),
                Effect::Skip(_) => script.extras.push(reference),
                Effect::Reject => {}
            }
        }
        for lexeme in &lexicon.immediate {
            if let Effect::Token(token) = lexeme.effect {
                parts[token].push(self.add_immediate(lexeme, token));
            }
        }
        for (id, mut parts) in parts.into_iter().enumerate() {
            if !lexicon.is_used[id] || id == END || id == NOTHING {
                continue;
            }
            let name = grammar.tokens[id].name.as_deref().unwrap_or_default();
            self.tokens[id] = match parts.len() {
                1 => parts.remove(0),
                0 if grammar.tokens[id].at_end.is_some() && self.ends == Ends::Everywhere => {
                    continue;
                }
                0 => {
                    // Its number keeps it apart from other such tokens.
                    let body = Dsl::Pattern(format!("/{NO_CHARACTER}{id}/"));
                    let remark = "TODO: write its pattern. This matches nothing.";
                    self.define_token(id, body, Some(remark))
                }
                _ => {
                    let name = self.names.hidden(name);
                    self.define(name, Dsl::choice(parts), None)
                }
            };
        }
        if lexicon.is_used[NOTHING] || !guarded.is_empty() {
            let (name, body) = (self.names.hidden("nothing"), format!("/{NO_CHARACTER}/"));
            let remark = "Matches no text, so whatever needs it is an error.";
            self.tokens[NOTHING] = self.define(name, Dsl::Pattern(body), Some(remark));
        }
        if !guarded.is_empty() {
            let body = vec![Dsl::choice(guarded), self.tokens[NOTHING].clone()];
            let remark =
                "Keeps these tokens whole even where they are an error, as the original does.";
            let name = self.names.hidden("misplaced");
            (script.extras).push(self.define(name, Dsl::Call(Function::Seq, body), Some(remark)));
        }
    }

    /// Defines it, unless it can be written in place, and returns how to refer to it.
    fn add_lexeme(&mut self, lexeme: &Lexeme) -> Dsl {
        let mut body = spell(lexeme);
        if lexeme.patterns.len() > 1 {
            body = Dsl::Call(Function::Token, vec![body]);
        }
        let mut remark = None;
        let name = match &lexeme.effect {
            Effect::Token(id) => {
                let token = &self.grammar.tokens[*id];
                let lexemes = self.lexicon.lexemes.iter();
                let is_part = lexemes.filter(|l| l.effect == lexeme.effect).count() > 1;
                let is_named = token.is_placeholder || token.was_rule || is_part;
                if lexeme.text().is_some() && self.lexicon.is_expected(lexeme) && !is_named {
                    return body;
                }
                if token.is_placeholder {
                    remark = Some("TODO: write its pattern. This only stands in for it.");
                }
                return self.define_token(*id, body, remark);
            }
            Effect::Skip(name) => {
                // A hidden rule that is only a string would not be a token.
                body = Dsl::Pattern(regex_literal(&lexeme.patterns[0]));
                let first = lexeme.first_characters();
                let starts_with = |marks: &str| {
                    (first.iter().flat_map(|r| r.start()..=r.end())).all(|c| marks.contains(c))
                };
                let is_long = lexeme.patterns[0].properties().maximum_len().is_none();
                if name.as_deref() == Some(UNCLOSED) {
                    remark = Some(
                        "The original drops this at the end of input. Delete it to make that an error.",
                    );
                }
                match name {
                    _ if starts_with(" \t\r\n\x0b\x0c") => {
                        self.names.hidden(name.as_deref().unwrap_or("blank"))
                    }
                    Some(name) => self.names.visible(name),
                    None if is_long && starts_with("#/;-({%!") => self.names.visible("comment"),
                    None => self.names.hidden("skipped"),
                }
            }
            Effect::Reject => self.names.visible("invalid"),
        };
        self.define(name, body, remark)
    }

    fn add_immediate(&mut self, lexeme: &Lexeme, token: TokenId) -> Dsl {
        let above_extras = Function::Prec(Level {
            number: 1,
            side: None,
        });
        let body = Dsl::Call(above_extras, vec![spell(lexeme)]);
        let body = Dsl::Call(Function::Immediate, vec![body]);
        match lexeme.text() {
            Some(_) => body,
            None => self.define_token(token, body, None),
        }
    }
}

fn spell(lexeme: &Lexeme) -> Dsl {
    let ways = lexeme
        .patterns
        .iter()
        .map(|pattern| match as_text(pattern) {
            Some(text) => Dsl::Text(text.to_owned()),
            None => Dsl::Pattern(regex_literal(pattern)),
        });
    Dsl::choice(ways.collect())
}
