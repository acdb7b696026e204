//! Drops the rules that nothing uses, before they can add tokens or errors.

use crate::grammar::{Grammar, Name, Rank};
use crate::support::HashSet;

pub(super) fn drop_unused_rules(grammar: &mut Grammar) {
    let roots = grammar
        .extras
        .iter()
        .chain(grammar.reserved.values().flatten());
    let mut pending: Vec<Name> = roots.flat_map(|&e| grammar.exprs.references(e)).collect();
    pending.extend(
        grammar
            .rules
            .keys()
            .next()
            .copied()
            .into_iter()
            .chain(grammar.word),
    );

    let mut unused: HashSet<Name> = grammar.rules.keys().copied().collect();
    while let Some(name) = pending.pop() {
        if unused.remove(&name) {
            pending.extend(grammar.exprs.references(grammar.rules[&name]));
        }
    }

    let used = |name: &Name| !unused.contains(name);
    grammar.rules.retain(|name, _| used(name));
    grammar.inline.retain(used);
    grammar.supertypes.retain(used);
    // A list that mentions a dropped rule goes as a whole, as it does in Tree-sitter.
    grammar.conflicts.retain(|entry| entry.iter().all(used));
    grammar.precedences.retain(|list| {
        list.iter().all(|rank| match rank {
            Rank::Rule(name) => used(name),
            Rank::Named(_) => true,
        })
    });
}
