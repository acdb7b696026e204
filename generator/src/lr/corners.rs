//! The terminals that can begin and end each symbol, and those that can follow each other.

use crate::prepare::{Production, Step, Sym, Syntax};
use crate::support::{BitSet, HashSet, Id, absorb, propagate};

pub(crate) struct Corners {
    /// For each symbol, the terminals that can begin it.
    pub(super) first: Vec<BitSet>,
    /// For each symbol, the highest set of reserved words on any step that can begin it.
    pub(super) first_reserved: Vec<u16>,
}

impl Corners {
    pub fn new(syntax: &Syntax) -> Self {
        let begun_by = users(syntax, |production| production.steps.first());
        let own_reserved = syntax.symbols.iter().map(|info| {
            let first_steps = info.productions.iter().filter_map(|p| p.steps.first());
            first_steps.map(|step| step.reserved_set).max().unwrap_or(0)
        });
        let mut first_reserved: Vec<u16> = own_reserved.collect();
        propagate(&mut first_reserved, &begun_by, |into, &from| {
            std::mem::replace(into, from.max(*into)) < from
        });
        Self {
            first: terminals_through(syntax, &begun_by),
            first_reserved,
        }
    }

    /// The terminals that can begin a symbol.
    pub fn first(&self, symbol: Sym) -> &BitSet {
        &self.first[symbol.index()]
    }

    /// For each terminal, those that may come next: by adjacent steps, as words reserved at the
    /// second of them, or because one of the two is an extra.
    pub fn followers(&self, syntax: &Syntax) -> Vec<BitSet> {
        let productions = syntax.symbols.iter().flat_map(|info| &info.productions);
        let pairs = productions.flat_map(|production| production.steps.windows(2));
        let pairs: HashSet<(Sym, Sym)> = pairs.map(|p| (p[0].symbol, p[1].symbol)).collect();
        let openers = self.first_or_reserved(syntax);
        let mut after = vec![syntax.terminal_set([]); syntax.symbols.len()];
        for (left, right) in pairs {
            after[left.index()].union_with(&openers[right.index()]);
        }

        // Whatever follows a rule follows the last step of each of its productions.
        let last_steps = syntax.symbols.iter().map(|info| {
            let steps = info.productions.iter().filter_map(|p| p.steps.last());
            steps.map(|step| step.symbol.index()).collect()
        });
        propagate(&mut after, &last_steps.collect::<Vec<_>>(), absorb);
        after.truncate(syntax.terminal_count());
        for extra in syntax
            .extras
            .iter()
            .filter(|&&extra| !syntax.is_rule(extra))
        {
            after.iter_mut().for_each(|set| set.insert(extra.index()));
            after[extra.index()].insert_range(..);
        }
        after
    }

    fn first_or_reserved(&self, syntax: &Syntax) -> Vec<BitSet> {
        let sets = syntax.reserved_sets.iter();
        let reserved: Vec<BitSet> = sets
            .map(|s| syntax.terminal_set(s.iter().copied()))
            .collect();
        let both = |(first, &set): (&BitSet, &u16)| first | &reserved[usize::from(set)];
        let mut openers: Vec<BitSet> = self
            .first
            .iter()
            .zip(&self.first_reserved)
            .map(both)
            .collect();
        for &rule in &syntax.inline_order {
            for step in syntax[rule]
                .productions
                .iter()
                .filter_map(|p| p.steps.first())
            {
                let of_step = openers[step.symbol.index()].clone();
                openers[rule.index()].union_with(&of_step);
            }
        }
        openers
    }
}

/// For each symbol, the rules that have it as the chosen step of a production.
fn users(syntax: &Syntax, chosen: impl Fn(&Production) -> Option<&Step>) -> Vec<Vec<usize>> {
    let mut users = vec![Vec::new(); syntax.symbols.len()];
    for rule in syntax.rules() {
        for step in syntax[rule].productions.iter().filter_map(&chosen) {
            users[step.symbol.index()].push(rule.index());
        }
    }
    users.iter_mut().for_each(Vec::dedup);
    users
}

/// For each symbol, the terminals from which a chain of `users` leads to it.
fn terminals_through(syntax: &Syntax, users: &[Vec<usize>]) -> Vec<BitSet> {
    let symbols = (0..syntax.symbols.len()).map(Sym::new);
    let itself = |symbol| syntax.terminal_set((!syntax.is_rule(symbol)).then_some(symbol));
    let mut sets: Vec<BitSet> = symbols.map(itself).collect();
    propagate(&mut sets, users, absorb);
    sets
}
