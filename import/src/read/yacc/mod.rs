//! Yacc, in the dialects of Bison and grmtools.
//!
//! They differ in what quotes mean. To Bison, `'+'` is a character and `"+"` another name for a token.
//! To grmtools, `'INT'`, `"INT"` and `INT` are all the token that the lexer calls `INT`.

mod syntax;

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::Hir;

use self::syntax::{Element, File, Mention, Name};
use super::{Cursor, flex, lrlex, start_rule, undefined};
use crate::IndexMap;
use crate::grammar::{
    END, Effect, Expr, Grammar, Production, RECOVERY, Resolution, RuleId, Shown, Symbol, TokenId,
};
use crate::report::{Fault, Notes};

static OWN_LEXER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\byylex\s*\([^(){};]*\)\s*\{").expect("the pattern is fixed"));

/// What a lexer can call the grammar's tokens.
#[derive(Default)]
pub(super) struct TokenNames {
    pub by_name: IndexMap<String, TokenId>,
    pub by_character: IndexMap<char, TokenId>,
    by_string: IndexMap<String, TokenId>,
    /// What Bison puts before each name in C.
    pub prefix: String,
}

impl TokenNames {
    /// A token as the grammar writes it.
    pub fn name_of(&self, token: TokenId) -> String {
        let name = self.by_name.iter().find(|(_, it)| **it == token);
        let character = self.by_character.iter().find(|(_, it)| **it == token);
        let name = name.map(|(name, _)| name.clone());
        (name.or(character.map(|(c, _)| format!("{c:?}")))).unwrap_or_default()
    }
}

struct Reader<'a> {
    grammar: Grammar,
    tokens: TokenNames,
    rules: IndexMap<&'a str, RuleId>,
    is_grmtools: bool,
}

pub(super) fn read(
    yacc: Cursor,
    lex: Option<Cursor>,
    start: Option<&str>,
    notes: &mut Notes,
) -> Result<Grammar, Fault> {
    let is_lrlex = lex.is_some_and(lrlex::recognises);
    let file = File::read(yacc, is_lrlex, notes)?;
    let mut reader = Reader {
        grammar: Grammar::new(yacc.spot().file),
        tokens: TokenNames::default(),
        rules: IndexMap::default(),
        is_grmtools: file.is_grmtools,
    };
    reader.declare(&file)?;
    let resolution = reader.resolution(&file, notes)?;
    let Reader {
        mut grammar,
        mut tokens,
        rules,
        ..
    } = reader;
    if let Some((name, spot)) = start.map(|name| (name, yacc.spot())).or(file.start) {
        grammar.start = start_rule(rules.get(name).copied(), name, spot)?;
    }
    tokens.prefix = file.token_prefix.to_owned();
    match lex {
        Some(lex) if file.is_grmtools => lrlex::read(lex, &mut grammar, &tokens, notes)?,
        Some(lex) => {
            note_own_lexer(yacc, notes);
            note_own_lexer(lex, notes);
            flex::read(lex, &mut grammar, &tokens, notes)?;
        }
        None => stand_in_for_lexer(&mut grammar, &tokens, yacc, notes),
    }
    grammar.resolution = Some(resolution);
    Ok(grammar)
}

impl<'a> Reader<'a> {
    fn declare(&mut self, file: &File<'a>) -> Result<(), Fault> {
        if !self.is_grmtools {
            for (name, token) in [("error", RECOVERY), ("YYerror", RECOVERY), ("YYEOF", END)] {
                self.tokens.by_name.insert(name.to_owned(), token);
            }
        }
        for declaration in &file.tokens {
            if let (true, Name::Word(word)) = (declaration.is_end, &declaration.token.name) {
                self.tokens.by_name.insert((*word).to_owned(), END);
            }
            let token = self.token(&declaration.token);
            (self.tokens.by_string).extend(declaration.alias.clone().map(|alias| (alias, token)));
        }
        for (_, members) in &file.levels {
            members.iter().for_each(|member| _ = self.token(member));
        }
        for alternative in &file.alternatives {
            let (name, spot) = alternative.rule;
            if self.tokens.by_name.contains_key(name) && !self.is_grmtools {
                return Err(spot.fault(format!("`{name}` is a token, so it cannot have rules")));
            }
            (self.rules.entry(name))
                .or_insert_with(|| self.grammar.add_rule(name, spot, Shown::Node));
        }
        Ok(())
    }

    /// It is declared if need be.
    fn token(&mut self, mention: &Mention) -> TokenId {
        let mut add = |name: &str| self.grammar.add_token(Some(name), mention.spot);
        let (table, text) = match &mention.name {
            Name::Character(c) => {
                let entry = self.tokens.by_character.entry(*c);
                let token = *entry.or_insert_with(|| add(&c.escape_debug().to_string()));
                self.grammar.tokens[token].sign = (!c.is_alphanumeric()).then(|| c.to_string());
                return token;
            }
            Name::Word(word) => (&mut self.tokens.by_name, *word),
            Name::Quoted(text) if self.is_grmtools => (&mut self.tokens.by_name, &**text),
            Name::Quoted(text) => (&mut self.tokens.by_string, &**text),
        };
        *table.entry(text.to_owned()).or_insert_with(|| add(text))
    }

    fn symbol(&mut self, mention: &Mention) -> Result<Symbol, Fault> {
        let Name::Word(word) = mention.name else {
            return Ok(Symbol::Token(self.token(mention)));
        };
        let rule = self.rules.get(word).copied().map(Symbol::Rule);
        let token = self.tokens.by_name.get(word).copied().map(Symbol::Token);
        rule.or(token).ok_or_else(|| undefined(word, mention.spot))
    }

    fn resolution(&mut self, file: &File, notes: &mut Notes) -> Result<Resolution, Fault> {
        let mut precedences = IndexMap::default();
        for (precedence, members) in &file.levels {
            for member in members {
                if precedences
                    .insert(self.token(member), *precedence)
                    .is_some()
                {
                    return Err(member.spot.fault("this token has a precedence already"));
                }
            }
        }
        let mut productions = Vec::new();
        for alternative in &file.alternatives {
            let mut symbols = Vec::new();
            let mut last_token = None;
            for element in &alternative.elements {
                symbols.push(match element {
                    Element::Symbol(mention) => self.symbol(mention)?,
                    // To the parser it is a rule that matches nothing, and comes before this one.
                    Element::Action(spot) => {
                        let parent = self.rules[alternative.rule.0];
                        let rule = self.grammar.add_helper("action", parent, Shown::Hidden);
                        self.grammar.rules[rule].spot = *spot;
                        productions.push(Production {
                            rule,
                            symbols: Vec::new(),
                            precedence: None,
                        });
                        Symbol::Rule(rule)
                    }
                });
                if let (Some(&Symbol::Token(token)), Element::Symbol(mention)) =
                    (symbols.last(), element)
                {
                    last_token = Some(token).filter(|_| file.has_default_precedence);
                    if token == RECOVERY {
                        let message =
                            "this `error` alternative is left out: recovery needs no rules";
                        notes.add(mention.spot, message);
                    }
                }
            }
            let token = alternative.precedence.as_ref().map(|m| self.token(m));
            productions.push(Production {
                rule: self.rules[alternative.rule.0],
                symbols,
                precedence: token
                    .or(last_token)
                    .and_then(|t| precedences.get(&t).copied()),
            });
        }
        let mut bodies = vec![Vec::new(); self.grammar.rules.len()];
        for Production { rule, symbols, .. } in &productions {
            bodies[*rule].push(Expr::seq(symbols.iter().copied().map(Expr::from)));
        }
        for (rule, alternatives) in self.grammar.rules.iter_mut().zip(bodies) {
            rule.body = Expr::choice(alternatives);
        }
        let tokens = 0..self.grammar.tokens.len();
        Ok(Resolution {
            productions,
            precedences: tokens.map(|t| precedences.get(&t).copied()).collect(),
            method: file.method,
            forks: file.forks,
            reductions_first: self.is_grmtools,
        })
    }
}

/// A `yylex` that is written by hand may add to the tokens of the Lex rules, or change them.
fn note_own_lexer(mut file: Cursor, notes: &mut Notes) {
    if let Some(found) = OWN_LEXER.find(file.rest()) {
        file.advance(found.start());
        let message = "this `yylex` is left out: the tokens come straight from the Lex rules";
        notes.add(file.spot(), message);
    }
}

/// Each token matches its character, its alias or its name.
fn stand_in_for_lexer(grammar: &mut Grammar, names: &TokenNames, yacc: Cursor, notes: &mut Notes) {
    let message =
        "no .l file was given, so white space is skipped and each token matches its spelling here";
    notes.add(yacc.spot(), message);
    for (c, &token) in &names.by_character {
        let pattern = Hir::literal(c.to_string().into_bytes());
        grammar.add_lex_rule(pattern, Effect::Token(token), yacc.spot());
    }
    let spellings = names.by_name.iter().chain(&names.by_string);
    let mut spellings = IndexMap::from_iter(spellings.map(|(text, &token)| (token, text)));
    spellings.retain(|&token, _| token > RECOVERY);
    // A string has the better claim to its text than a name that is spelled the same.
    spellings.sort_by_key(|token, text| names.by_string.get(*text) != Some(token));
    for (token, text) in spellings {
        let is_character = text
            .parse()
            .is_ok_and(|c: char| names.by_character.contains_key(&c));
        if text.contains(char::is_alphanumeric) || is_character {
            grammar.add_placeholder(token, text, notes);
        } else {
            let spot = grammar.tokens[token].spot;
            grammar.add_lex_rule(Hir::literal(text.as_bytes()), Effect::Token(token), spot);
        }
    }
    grammar.skip_white_space(yacc.spot());
}
