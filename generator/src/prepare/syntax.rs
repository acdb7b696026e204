//! A grammar as numbered symbols and flat productions, which is what every later pass reads.

use std::ops::{Index, IndexMut, Range};

use crate::grammar::{Alias, Associativity, Name, Names, Precedence, Rank, Sym};
use crate::support::{BitSet, Id, bit_set};

pub(crate) struct Syntax {
    pub name: String,
    pub names: Names,
    pub symbols: Vec<SymbolInfo>,
    /// The end of input.
    pub end: Sym,
    /// The first non-terminal.
    pub start_rule: Sym,
    /// The symbol for each of the scanner's token numbers: its internal twin, if it has one.
    pub externals: Vec<Sym>,
    /// Extra tokens and non-terminal extras, but not separators.
    pub extras: Vec<Sym>,
    pub word: Option<Sym>,
    /// Never empty; the first is the default.
    pub reserved_sets: Vec<Vec<Sym>>,
    pub precedences: Vec<Vec<Rank>>,
    /// Each entry is sorted and without repeats.
    pub conflicts: Vec<Vec<Sym>>,
    /// The inlined rules, each after those that it contains.
    pub inline_order: Vec<Sym>,
}

pub(crate) struct SymbolInfo {
    pub name: Name,
    pub kind: Kind,
    /// The user's rule, or the top-level key, in which it was first written.
    pub origin: Name,
    pub inlined: bool,
    pub supertype: bool,
    /// What it is called wherever a production does not say otherwise.
    pub default_alias: Option<Alias>,
    pub productions: Vec<Production>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Named,
    /// A literal.
    Anonymous,
    Hidden,
    /// Made up by the generator: a repetition's helper, or a pattern without a rule of its own.
    Helper,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Production {
    pub steps: Vec<Step>,
    pub dynamic_precedence: i32,
    /// It ended in `eof()`, so it is reduced only at the end of input.
    pub needs_eof: bool,
}

/// One symbol in a production. Precedence and associativity describe the position after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub symbol: Sym,
    pub precedence: Option<Precedence>,
    pub associativity: Option<Associativity>,
    pub alias: Option<Alias>,
    pub field: Option<Name>,
    pub reserved_set: u16,
}

impl SymbolInfo {
    pub fn new(name: Name, kind: Kind, origin: Name) -> Self {
        Self {
            name,
            kind,
            origin,
            inlined: false,
            supertype: false,
            default_alias: None,
            productions: Vec::new(),
        }
    }

    /// What its nodes are called if nothing renames them, unless it has none.
    pub fn own_name(&self) -> Option<Alias> {
        matches!(self.kind, Kind::Named | Kind::Anonymous).then_some(Alias {
            name: self.name,
            named: self.kind == Kind::Named,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.productions.iter().flat_map(|p| &p.steps)
    }
}

impl Production {
    /// Keeps the dynamic precedence of greater magnitude, and the earlier on a tie.
    pub fn stronger(earlier: i32, later: i32) -> i32 {
        if later.unsigned_abs() > earlier.unsigned_abs() {
            later
        } else {
            earlier
        }
    }
}

impl Syntax {
    /// Whether some rule has only itself as a production.
    pub fn has_rule_that_is_itself(&self) -> bool {
        self.symbols.iter().enumerate().any(|(rule, info)| {
            let mut productions = info.productions.iter();
            productions.any(|p| matches!(&p.steps[..], [only] if only.symbol.index() == rule))
        })
    }

    /// The rules that are part of some rule, and yet can be empty. Only `eof()` allows that.
    pub fn empty_parts(&self) -> Vec<Sym> {
        let productions = self.symbols.iter().flat_map(|info| &info.productions);
        let is_part = |&rule: &Sym| {
            let mut steps = productions.clone().flat_map(|it| &it.steps);
            steps.any(|step| step.symbol == rule)
        };
        let is_empty = |&rule: &Sym| self[rule].productions.iter().any(|it| it.steps.is_empty());
        let rules = (0..self.symbols.len()).map(Sym::new);
        rules.filter(is_empty).filter(is_part).collect()
    }

    /// The lookahead under which a non-terminal extra is finished.
    pub fn end_of_extra(&self) -> Sym {
        Sym(self.end.0 + 1)
    }

    pub fn terminal_count(&self) -> usize {
        self.start_rule.index()
    }

    pub fn is_rule(&self, symbol: Sym) -> bool {
        symbol >= self.start_rule
    }

    /// The indices of the tokens that the built-in lexer knows.
    pub fn internal_tokens(&self) -> Range<usize> {
        self.end.index() + 2..self.start_rule.index()
    }

    pub fn first_token(&self) -> Sym {
        Sym::new(self.internal_tokens().start)
    }

    /// The word token, if keywords can be carved out of it.
    pub fn internal_word(&self) -> Option<Sym> {
        self.word.filter(|&word| word > self.end)
    }

    /// Non-terminals, helpers included.
    pub fn rules(&self) -> impl DoubleEndedIterator<Item = Sym> + use<> {
        (self.start_rule.index()..self.symbols.len()).map(Sym::new)
    }

    pub fn terminal_set(&self, terminals: impl IntoIterator<Item = Sym>) -> BitSet {
        bit_set(self.terminal_count(), terminals)
    }

    /// A square matrix with an empty set of terminals for each terminal.
    pub fn terminal_matrix(&self) -> Vec<BitSet> {
        vec![self.terminal_set([]); self.terminal_count()]
    }

    pub fn name_of(&self, symbol: Sym) -> &str {
        &self.names[self[symbol].name]
    }

    /// The rule to blame in a message about `symbol`.
    pub fn origin(&self, symbol: Sym) -> String {
        self.names[self[symbol].origin].clone()
    }
}

impl Index<Sym> for Syntax {
    type Output = SymbolInfo;

    fn index(&self, symbol: Sym) -> &SymbolInfo {
        &self.symbols[symbol.index()]
    }
}

impl IndexMut<Sym> for Syntax {
    fn index_mut(&mut self, symbol: Sym) -> &mut SymbolInfo {
        &mut self.symbols[symbol.index()]
    }
}
