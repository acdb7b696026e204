//! From names to numbers.

use std::collections::HashMap;

use treewright_tables::Symbol;

use crate::ids::SymbolId;
use crate::language::ERROR;

/// Strings, numbered in order of first appearance.
#[derive(Default)]
pub(crate) struct Names {
    pub list: Vec<Box<str>>,
    /// The ids of all but the first few, which are quicker to search than to hash.
    later: HashMap<Box<str>, u32>,
}

impl Names {
    const FEW: usize = 48;

    pub fn find(&self, name: &str) -> Option<u32> {
        let early = self
            .list
            .iter()
            .take(Self::FEW)
            .position(|own| **own == *name);
        early
            .map(|id| id as u32)
            .or_else(|| self.later.get(name).copied())
    }

    pub fn add(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let id = self.list.len() as u32;
            if self.list.len() >= Self::FEW {
                self.later.insert(name.into(), id);
            }
            self.list.push(name.into());
            id
        })
    }
}

/// A language's symbols, chained by a hash of their names that is cheap enough to work out for
/// every query. Symbol 0 has no name that a query can use, so it ends a chain.
pub(crate) struct KindIndex<'a> {
    symbols: &'a [Symbol],
    first: [SymbolId; 256],
    next: Vec<SymbolId>,
}

impl<'a> KindIndex<'a> {
    pub fn new(symbols: &'a [Symbol]) -> Self {
        let (mut first, mut next) = ([SymbolId::NONE; 256], vec![SymbolId::NONE; symbols.len()]);
        for (id, symbol) in symbols.iter().enumerate().skip(1).rev() {
            if symbol.visible || symbol.supertype {
                next[id] = std::mem::replace(&mut first[hash(&symbol.name)], SymbolId(id as u16));
            }
        }
        Self {
            symbols,
            first,
            next,
        }
    }

    pub fn find(&self, name: &str, named: bool) -> Option<SymbolId> {
        if named && name == "ERROR" {
            return Some(ERROR);
        }
        let chain = std::iter::successors(Some(self.first[hash(name)]), |&id| {
            self.next.get(usize::from(id)).copied()
        });
        (chain.take_while(|&id| id != SymbolId::NONE))
            .map(|id| &self.symbols[usize::from(id)])
            .find(|symbol| symbol.named == named && symbol.name == name)
            .map(|symbol| SymbolId(symbol.public))
    }
}

fn hash(name: &str) -> usize {
    let byte = |at: usize| usize::from(name.as_bytes().get(at).copied().unwrap_or(0));
    (name.len() * 67 + byte(0) * 13 + byte(name.len() / 2)) % 256
}
