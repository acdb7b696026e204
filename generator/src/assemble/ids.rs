//! The ids that symbols have in the tables.

use treewright_tables::SymbolId;

use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id};

pub(crate) struct Ids {
    /// The symbols that get an id, by id.
    pub symbols: Vec<Sym>,
    /// The id of each symbol. The end of an extra, and a symbol without an id, have 0.
    pub by_symbol: Vec<SymbolId>,
    pub(super) token_count: u16,
}

impl Ids {
    /// `used` holds the symbols that have an entry in some state.
    pub fn new(syntax: &Syntax, mut used: BitSet) -> Self {
        // A scanner or the lexer can return these even if no state expects them.
        let reserved = syntax.reserved_sets.iter().flatten();
        used.extend(
            syntax
                .externals
                .iter()
                .chain(reserved)
                .map(|token| token.index()),
        );

        let word = syntax.internal_word();
        let tokens = syntax
            .internal_tokens()
            .chain(0..syntax.end.index())
            .map(Sym::new);
        let mut symbols = vec![syntax.end];
        symbols.extend(word);
        symbols.extend(tokens.filter(|&token| used.contains(token.index()) && Some(token) != word));
        let token_count = symbols.len() as u16;
        symbols.extend(syntax.rules().filter(|rule| used.contains(rule.index())));

        let mut by_symbol = vec![0; syntax.symbols.len()];
        for (id, symbol) in (0..).zip(&symbols) {
            by_symbol[symbol.index()] = id;
        }
        Self {
            symbols,
            by_symbol,
            token_count,
        }
    }

    pub fn of(&self, symbol: Sym) -> SymbolId {
        self.by_symbol[symbol.index()]
    }
}
