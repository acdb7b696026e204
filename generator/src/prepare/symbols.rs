//! Decides which rules are tokens, numbers every symbol, and resolves the top-level lists.

use super::tokens::Tokens;
use super::{Kind, Sym, SymbolInfo, Syntax};
use crate::error::GrammarError;
use crate::grammar::{Expr, ExprId, Exprs, Grammar, Name};
use crate::support::{HashMap, HashSet, Id};

/// The expressions behind the symbols of a [`Syntax`].
pub(crate) struct Written {
    pub exprs: Exprs,
    /// The body of each non-terminal, with its references and tokens replaced by symbols.
    pub bodies: Vec<ExprId>,
    /// The expression of each internal token.
    pub tokens: Vec<ExprId>,
    /// The extras that are skipped rather than kept as nodes.
    pub separators: Vec<ExprId>,
    /// The name of each set of reserved words.
    pub reserved_sets: Vec<Name>,
    /// The symbol of each external token, and of each rule that is used.
    pub by_name: HashMap<Name, Sym>,
    /// The helper of each repetition, by its element.
    pub helpers: HashMap<ExprId, Sym>,
}

pub(super) fn number(
    mut grammar: Grammar,
    tokens: &Tokens,
) -> Result<(Syntax, Written), GrammarError> {
    let numbering = Numbering::new(&mut grammar, tokens)?;
    let externals = numbering.externals(&grammar)?;
    let word = grammar.word.map(|word| numbering.word(&grammar, word));
    let word = word.transpose()?;
    let reserved_sets = numbering.reserved_sets(&grammar)?;

    let (mut extras, mut separators) = (Vec::new(), Vec::new());
    for &extra in &grammar.extras {
        match numbering.lookup(&grammar.exprs, extra) {
            Some(symbol) => extras.push(symbol),
            None => separators.push(extra),
        }
    }
    let conflicts = grammar.conflicts.iter().map(|entry| {
        let mut entry: Vec<Sym> = entry.iter().map(|name| numbering.by_name[name]).collect();
        entry.sort_unstable();
        entry.dedup();
        entry
    });
    let conflicts = conflicts.collect();
    let rules = numbering.symbols[numbering.start_rule.index()..].iter();
    let bodies = rules.map(|rule| numbering.resolve(&mut grammar.exprs, grammar.rules[&rule.name]));
    let bodies = bodies.collect();

    let mut syntax = Syntax {
        name: grammar.name,
        names: grammar.names,
        symbols: numbering.symbols,
        end: Sym::new(externals.len()),
        start_rule: numbering.start_rule,
        externals,
        extras,
        word,
        reserved_sets,
        precedences: grammar.precedences,
        conflicts,
        inline_order: Vec::new(),
    };
    for name in &grammar.supertypes {
        let symbol = numbering.by_name[name];
        if !syntax.is_rule(symbol) {
            let rule = syntax.names[*name].clone();
            return Err(GrammarError::SupertypeIsToken { rule });
        }
        syntax[symbol].supertype = true;
    }
    for &symbol in grammar
        .inline
        .iter()
        .filter_map(|n| numbering.by_name.get(n))
    {
        let rule = syntax.name_of(symbol).to_owned();
        if !syntax.is_rule(symbol) {
            return Err(GrammarError::InlinedToken { rule });
        } else if symbol == syntax.start_rule {
            return Err(GrammarError::InlinedStartRule { rule });
        }
        syntax[symbol].inlined = true;
    }
    let written = Written {
        exprs: grammar.exprs,
        bodies,
        tokens: tokens.keys().copied().collect(),
        separators,
        reserved_sets: grammar.reserved.into_keys().collect(),
        by_name: numbering.by_name,
        helpers: HashMap::default(),
    };
    Ok((syntax, written))
}

struct Numbering<'a> {
    tokens: &'a Tokens,
    symbols: Vec<SymbolInfo>,
    by_name: HashMap<Name, Sym>,
    first_token: usize,
    start_rule: Sym,
}

impl<'a> Numbering<'a> {
    fn new(grammar: &mut Grammar, tokens: &'a Tokens) -> Result<Self, GrammarError> {
        let [key, end] = ["externals", "end"].map(|name| grammar.names.intern_ref(name));
        let supertypes: HashSet<Name> = grammar.supertypes.iter().copied().collect();
        let kind_of = |name: Name| {
            if grammar.names[name].starts_with('_') || supertypes.contains(&name) {
                Kind::Hidden
            } else {
                Kind::Named
            }
        };

        let mut by_name = HashMap::default();
        let mut symbols = Vec::new();
        for &external in &grammar.externals {
            // An entry with an internal twin only holds its place.
            let mut info = SymbolInfo::new(key, Kind::Hidden, key);
            if let Expr::Reference(name) = grammar.exprs[external] {
                by_name.entry(name).or_insert(Sym::new(symbols.len()));
                (info.name, info.kind) = (name, kind_of(name));
            }
            symbols.push(info);
        }
        symbols.extend([end; 2].map(|end| SymbolInfo::new(end, Kind::Hidden, end)));
        let first_token = symbols.len();
        symbols.extend(tokens.values().map(|token| token.info()));
        let start_rule = Sym::new(symbols.len());

        for (position, (&name, &body)) in grammar.rules.iter().enumerate() {
            let info = SymbolInfo::new(name, kind_of(name), name);
            if position == 0 && grammar.names[name].starts_with('_') {
                let rule = grammar.names[name].clone();
                return Err(GrammarError::HiddenStartRule { rule });
            }
            let token = grammar
                .exprs
                .as_token(body)
                .and_then(|key| tokens.get_full(&key));
            let taken_over = token.filter(|(_, _, token)| {
                let would_hide_literal = info.kind == Kind::Hidden && token.kind == Kind::Anonymous;
                position > 0 && token.users.len() == 1 && !would_hide_literal
            });
            if let Some((index, ..)) = taken_over {
                by_name.insert(name, Sym::new(first_token + index));
                symbols[first_token + index] = info;
            } else {
                by_name.insert(name, Sym::new(symbols.len()));
                symbols.push(info);
            }
        }
        Ok(Self {
            tokens,
            symbols,
            by_name,
            first_token,
            start_rule,
        })
    }

    /// The symbol that an entry of a top-level list names, or the token that it is equal to.
    fn lookup(&self, exprs: &Exprs, entry: ExprId) -> Option<Sym> {
        match exprs[entry] {
            Expr::Reference(name) => Some(self.by_name[&name]),
            _ => self.token(entry),
        }
    }

    fn token(&self, key: ExprId) -> Option<Sym> {
        Some(Sym::new(self.first_token + self.tokens.get_index_of(&key)?))
    }

    fn resolve(&self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if let Some(token) = exprs.as_token(id).and_then(|key| self.token(key)) {
            return exprs.add(Expr::Symbol(token));
        }
        match exprs[id] {
            Expr::Reference(name) => exprs.add(Expr::Symbol(self.by_name[&name])),
            _ => exprs.map_children(id, |exprs, child| self.resolve(exprs, child)),
        }
    }

    fn externals(&self, grammar: &Grammar) -> Result<Vec<Sym>, GrammarError> {
        let symbol = |(index, &entry): (usize, &ExprId)| {
            let symbol = match grammar.exprs[entry] {
                Expr::Reference(name) if !grammar.rules.contains_key(&name) => {
                    Some(Sym::new(index))
                }
                Expr::Reference(name) => Some(self.by_name[&name]),
                _ => grammar
                    .exprs
                    .as_token(entry)
                    .and_then(|key| self.token(key)),
            };
            match symbol {
                None => Err(GrammarError::ExternalNotAToken { number: index + 1 }),
                Some(symbol) if symbol < self.start_rule => Ok(symbol),
                Some(symbol) => Err(GrammarError::ExternalIsNonTerminal {
                    rule: grammar.names[self.symbols[symbol.index()].name].clone(),
                }),
            }
        };
        grammar.externals.iter().enumerate().map(symbol).collect()
    }

    fn word(&self, grammar: &Grammar, word: Name) -> Result<Sym, GrammarError> {
        let symbol = self.by_name[&word];
        if symbol < self.start_rule {
            return Ok(symbol);
        }
        let token = grammar.exprs.as_token(grammar.rules[&word]);
        let other = token.and_then(|key| self.tokens[&key].users.iter().find(|&&u| u != word));
        Err(GrammarError::WordIsNonTerminal {
            rule: grammar.names[word].clone(),
            also_in: other.map(|&rule| grammar.names[rule].clone()),
        })
    }

    fn reserved_sets(&self, grammar: &Grammar) -> Result<Vec<Vec<Sym>>, GrammarError> {
        let mut sets = Vec::new();
        for (&set, words) in &grammar.reserved {
            let token = |(index, &word): (usize, &ExprId)| {
                let symbol = self.lookup(&grammar.exprs, word);
                symbol
                    .filter(|&symbol| symbol < self.start_rule)
                    .ok_or_else(|| {
                        let word = match grammar.exprs[word] {
                            Expr::String(text) => format!("'{}'", grammar.names[text]),
                            Expr::Pattern { source, .. } => format!("/{}/", grammar.names[source]),
                            Expr::Reference(name) => format!("`{}`", grammar.names[name]),
                            _ => format!("entry {}", index + 1),
                        };
                        let set = grammar.names[set].clone();
                        GrammarError::ReservedWordNotAToken { set, word }
                    })
            };
            sets.push(
                words
                    .iter()
                    .enumerate()
                    .map(token)
                    .collect::<Result<_, _>>()?,
            );
        }
        if sets.is_empty() {
            sets.push(Vec::new());
        }
        Ok(sets)
    }
}
