//! Lets a symbol that is aliased wherever it is used take its commonest alias as its own name.
//!
//! The name then also holds inside ERROR nodes, where no production is there to apply it.

use std::cmp::Reverse;

use super::Syntax;
use crate::grammar::Alias;
use crate::support::{HashSet, Id, IndexMap, bit_set};

pub(super) fn assign(syntax: &mut Syntax) {
    let mut used_plainly = bit_set(syntax.symbols.len(), syntax.extras.iter().copied());
    let mut counts = vec![IndexMap::<Alias, usize>::default(); syntax.symbols.len()];
    for step in syntax.symbols.iter().flat_map(|info| info.steps()) {
        match step.alias {
            Some(alias) => *counts[step.symbol.index()].entry(alias).or_default() += 1,
            None => used_plainly.insert(step.symbol.index()),
        }
    }
    let defaults = counts.iter().enumerate().map(|(symbol, counts)| {
        let eligible = !used_plainly.contains(symbol) && !syntax.symbols[symbol].inlined;
        let commonest = counts.iter().min_by_key(|&(_, count)| Reverse(count));
        commonest.filter(|_| eligible).map(|(&alias, _)| alias)
    });
    let defaults: Vec<Option<Alias>> = defaults.collect();

    for (info, &default) in syntax.symbols.iter_mut().zip(&defaults) {
        info.default_alias = default;
        // An alias stays if a sibling production needs it there, so that both reduce alike.
        let positions = info
            .productions
            .iter()
            .flat_map(|p| p.steps.iter().enumerate());
        let needed: HashSet<(usize, Option<Alias>)> = positions
            .filter(|(_, step)| step.alias != defaults[step.symbol.index()])
            .map(|(position, step)| (position, step.alias))
            .collect();
        for production in &mut info.productions {
            for (position, step) in production.steps.iter_mut().enumerate() {
                if step.alias.is_some() && !needed.contains(&(position, step.alias)) {
                    step.alias = None;
                }
            }
        }
    }
}
