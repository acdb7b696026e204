//! What every notation is read into, and what the rewrites work on.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir};

use crate::conditions::Mode;
use crate::lexer::as_text;
use crate::report::{Notes, Spot};

pub(crate) type TokenId = usize;
pub(crate) type RuleId = usize;

/// The end of input, which some Yacc grammars spell out.
pub(crate) const END: TokenId = 0;
/// Matches no text, so an alternative that needs it is an error wherever the parser commits to it.
pub(crate) const NOTHING: TokenId = 1;
/// Yacc's `error`. It takes part in the original's conflicts, but is in no valid text.
pub(crate) const RECOVERY: TokenId = 2;

/// The name of a string that the end of input cuts short, if the original skips that.
pub(crate) const UNCLOSED: &str = "unclosed";

pub(crate) struct Grammar {
    pub rules: Vec<Rule>,
    pub tokens: Vec<Token>,
    /// The longest match wins, and then the earliest rule.
    pub lexer: Vec<LexRule>,
    /// What the lexer's start conditions make of each token, if it is from a Lex file.
    pub modes: Vec<Mode>,
    pub start: RuleId,
    /// How the original settles conflicts. Without it, the language is all that the rules derive.
    pub resolution: Option<Resolution>,
}

#[derive(Clone)]
pub(crate) struct Rule {
    pub name: String,
    /// The rule of the original that it comes from, by which messages call it.
    pub origin: String,
    pub spot: Spot,
    pub body: Expr,
    pub shown: Shown,
    /// Whether the importer made it, so that its user need not hear of it.
    pub is_ours: bool,
    /// Why a rule that the importer made is there.
    pub remark: Option<String>,
}

/// What a rule leaves in the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shown {
    Node,
    /// A node of another rule's kind.
    As(RuleId),
    Hidden,
    /// Hidden, and not a step of the parser either.
    Inlined,
}

#[derive(Clone)]
pub(crate) struct Token {
    /// `None` for a pattern that is written in place.
    pub name: Option<String>,
    /// The punctuation that it is called by, if it has no name that a rule could have.
    pub sign: Option<String>,
    pub spot: Spot,
    /// Whether its lexer rule only stands in for one that the importer has not seen.
    pub is_placeholder: bool,
    /// Whether it was a rule of its own, and so is named in the tree even if it is one string.
    pub was_rule: bool,
    /// The rule that gives it at the end of input, if one does.
    pub at_end: Option<Spot>,
}

pub(crate) struct LexRule {
    pub pattern: Hir,
    pub effect: Effect,
    pub spot: Spot,
    /// Whether nothing after it is read.
    pub ends_input: bool,
    /// The exclusive mode that it belongs to, or 0.
    pub mode: usize,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    Token(TokenId),
    /// With the name that the original gives it.
    Skip(Option<String>),
    Reject,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Token(TokenId),
    Rule(RuleId),
    /// With no members, the empty text.
    Seq(Vec<Expr>),
    /// With no members, no text at all.
    Choice(Vec<Expr>),
    Optional(Box<Expr>),
    Repeat(Box<Expr>),
    Repeat1(Box<Expr>),
    Prec(Level, Box<Expr>),
}

/// A precedence as Tree-sitter has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Level {
    pub number: usize,
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Left,
    Right,
}

/// A Yacc grammar's productions in the file's order, with all that decides among them.
pub(crate) struct Resolution {
    pub productions: Vec<Production>,
    /// For each token.
    pub precedences: Vec<Option<Precedence>>,
    pub method: Method,
    /// Whether conflicts that precedence leaves are tried both ways, as under `%glr-parser`.
    pub forks: bool,
    /// Whether the earliest reduction is chosen before precedence is consulted, as in grmtools.
    pub reductions_first: bool,
}

#[derive(Clone)]
pub(crate) struct Production {
    pub rule: RuleId,
    pub symbols: Vec<Symbol>,
    pub precedence: Option<Precedence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Symbol {
    Token(TokenId),
    Rule(RuleId),
}

/// A precedence as Yacc has them.
#[derive(Clone, Copy)]
pub(crate) struct Precedence {
    pub level: usize,
    pub tie: Tie,
}

/// What happens when a production meets a token of its own level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tie {
    Reduce,
    Shift,
    Error,
    Undecided,
}

/// Which LR(1) states with the same items the original merges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    Lalr,
    /// Those that are weakly compatible (Pager, 1977).
    Pager,
    Canonical,
}

impl Grammar {
    pub fn new(file: usize) -> Self {
        let mut grammar = Self {
            rules: Vec::new(),
            tokens: Vec::new(),
            lexer: Vec::new(),
            modes: Vec::new(),
            start: 0,
            resolution: None,
        };
        for _ in [END, NOTHING, RECOVERY] {
            grammar.add_token(None, Spot { file, offset: 0 });
        }
        grammar
    }

    pub fn add_token(&mut self, name: Option<&str>, spot: Spot) -> TokenId {
        self.tokens.push(Token {
            name: name.map(str::to_owned),
            sign: name
                .filter(|it| !it.is_empty() && !it.contains(char::is_alphanumeric))
                .map(str::to_owned),
            spot,
            is_placeholder: false,
            was_rule: false,
            at_end: None,
        });
        self.tokens.len() - 1
    }

    /// A token that is shown as `token` is, but has other texts.
    pub fn copy_token(&mut self, token: TokenId) -> TokenId {
        self.tokens.push(self.tokens[token].clone());
        self.tokens.len() - 1
    }

    /// A rule of the importer's own, which does a part of `parent`'s work.
    pub fn add_helper(&mut self, name: &str, parent: RuleId, shown: Shown) -> RuleId {
        let helper = self.add_rule(name, self.rules[parent].spot, shown);
        self.rules[helper].origin = self.rules[parent].origin.clone();
        self.rules[helper].is_ours = true;
        helper
    }

    /// The new rule has no alternatives yet.
    pub fn add_rule(&mut self, name: &str, spot: Spot, shown: Shown) -> RuleId {
        self.rules.push(Rule {
            name: name.to_owned(),
            origin: name.to_owned(),
            spot,
            body: Expr::NEVER,
            shown,
            is_ours: false,
            remark: None,
        });
        self.rules.len() - 1
    }

    pub fn add_lex_rule(&mut self, pattern: Hir, effect: Effect, spot: Spot) {
        self.lexer.push(LexRule {
            pattern,
            effect,
            spot,
            ends_input: false,
            mode: 0,
        });
    }

    /// Makes `token` match `spelling`, until its user writes the real pattern. If another token
    /// has that text already, it is put in angle brackets.
    pub fn add_placeholder(&mut self, token: TokenId, spelling: &str, notes: &mut Notes) {
        let mut text = spelling.to_owned();
        while (self.lexer.iter()).any(|rule| as_text(&rule.pattern) == Some(&text)) {
            text = format!("<{text}>");
        }
        self.tokens[token].is_placeholder = true;
        let Token { name, spot, .. } = &self.tokens[token];
        let name = name.as_deref().unwrap_or(spelling);
        let message = format!("the token `{name}` needs a pattern; `{text}` stands in for it");
        notes.add(*spot, message);
        self.add_lex_rule(Hir::literal(text.into_bytes()), Effect::Token(token), *spot);
    }

    /// What a lexer that was not imported most likely skips.
    pub fn skip_white_space(&mut self, spot: Spot) {
        let blanks = [('\t', '\r'), (' ', ' ')].map(|(a, b)| ClassUnicodeRange::new(a, b));
        let pattern = Hir::class(Class::Unicode(ClassUnicode::new(blanks)));
        self.add_lex_rule(pattern, Effect::Skip(None), spot);
    }

    /// For each rule, whether `from` leads to it.
    pub fn reachable(&self, from: RuleId) -> Vec<bool> {
        let mut reached = vec![false; self.rules.len()];
        let mut pending = vec![from];
        while let Some(rule) = pending.pop() {
            if !std::mem::replace(&mut reached[rule], true) {
                self.rules[rule].body.visit(&mut |expr| {
                    if let Expr::Rule(next) = expr {
                        pending.push(*next);
                    }
                });
            }
        }
        reached
    }

    /// For each token, whether a rule that the start leads to has it.
    pub fn used_tokens(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.tokens.len()];
        for (_, rule) in self.used_rules() {
            rule.body.visit(&mut |expr| {
                if let Expr::Token(token) = expr {
                    is_used[*token] = true;
                }
            });
        }
        is_used
    }

    /// The rules that the start leads to, and itself.
    pub fn used_rules(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        let reached = self.reachable(self.start);
        (self.rules.iter().enumerate()).filter(move |&(id, _)| reached[id])
    }
}

impl Expr {
    pub const EMPTY: Self = Self::Seq(Vec::new());
    pub const NEVER: Self = Self::Choice(Vec::new());

    /// A sequence with no needless nesting.
    pub fn seq(members: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for member in members {
            match member {
                Self::Seq(inner) => flat.extend(inner),
                Self::Choice(inner) if inner.is_empty() => return Self::NEVER,
                other => flat.push(other),
            }
        }
        <[Self; 1]>::try_from(flat).map_or_else(Self::Seq, |[only]| only)
    }

    /// A choice with no needless nesting, and no member twice.
    pub fn choice(members: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = crate::IndexSet::default();
        for member in members {
            match member {
                Self::Choice(inner) => flat.extend(inner),
                other => flat.extend([other]),
            }
        }
        <[Self; 1]>::try_from(Vec::from_iter(flat)).map_or_else(Self::Choice, |[only]| only)
    }

    pub fn optional(self) -> Self {
        match self {
            _ if self == Self::NEVER || self == Self::EMPTY => Self::EMPTY,
            Self::Optional(_) | Self::Repeat(_) => self,
            Self::Repeat1(inner) => Self::Repeat(inner),
            other => Self::Optional(Box::new(other)),
        }
    }

    pub fn repeat(self) -> Self {
        self.repeat1().optional()
    }

    pub fn repeat1(self) -> Self {
        match self {
            _ if self == Self::NEVER || self == Self::EMPTY => self,
            Self::Repeat(_) | Self::Repeat1(_) => self,
            other => Self::Repeat1(Box::new(other)),
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Token(_) | Self::Rule(_) => &[],
            Self::Seq(members) | Self::Choice(members) => members,
            Self::Optional(inner)
            | Self::Repeat(inner)
            | Self::Repeat1(inner)
            | Self::Prec(_, inner) => std::slice::from_ref(inner),
        }
    }

    /// Calls `each` on this and all that it contains.
    pub fn visit(&self, each: &mut impl FnMut(&Self)) {
        each(self);
        self.children().iter().for_each(|child| child.visit(each));
    }

    /// Replaces each token and rule reference, from left to right.
    pub fn map_symbols(&self, replace: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Token(_) | Self::Rule(_) => replace(self),
            Self::Seq(members) => Self::seq(members.iter().map(|m| m.map_symbols(replace))),
            Self::Choice(members) => Self::choice(members.iter().map(|m| m.map_symbols(replace))),
            Self::Optional(inner) => inner.map_symbols(replace).optional(),
            Self::Repeat(inner) => inner.map_symbols(replace).repeat(),
            Self::Repeat1(inner) => inner.map_symbols(replace).repeat1(),
            Self::Prec(level, inner) => Self::Prec(*level, Box::new(inner.map_symbols(replace))),
        }
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Token(token) => Self::Token(token),
            Symbol::Rule(rule) => Self::Rule(rule),
        }
    }
}
