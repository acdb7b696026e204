//! Finds a rule that the tables reduce to itself for ever.
//!
//! `a → a` is first of all a conflict, and does no harm if that is settled for the other side. If
//! precedence settles it for the reduction, the parser is back where it was after each one.

use treewright_tables::{Action, StateId, SymbolId, Tables};

use crate::GrammarError;

pub(crate) fn check(tables: &Tables) -> Result<(), GrammarError> {
    let (table, token_count) = (&tables.parser, tables.vocabulary.token_count);
    // The rule of which a list of actions goes on by making a node with one child.
    let unit_rule = |actions: &[Action]| match actions.last()? {
        &Action::Reduce {
            symbol,
            child_count: 1,
            ..
        } => Some(symbol),
        _ => None,
    };
    let unit_rules: Vec<_> = (table.action_lists.iter())
        .map(|list| unit_rule(&list.actions))
        .collect();
    let mut entered_by: Vec<Option<SymbolId>> = vec![None; table.states.len()];
    for entry in table
        .entries
        .iter()
        .filter(|entry| entry.symbol >= token_count)
    {
        entered_by[usize::from(entry.value)] = Some(entry.symbol);
    }
    let loops = |&(state, rule): &(StateId, SymbolId)| {
        let mut cells = table
            .row(state)
            .iter()
            .filter(|entry| entry.symbol < token_count);
        cells.any(|entry| unit_rules[usize::from(entry.value)] == Some(rule))
    };
    let mut states = (0..)
        .zip(entered_by)
        .filter_map(|(state, rule)| Some((state, rule?)));
    states.find(loops).map_or(Ok(()), |(_, rule)| {
        let name = tables.vocabulary.symbols[usize::from(rule)].name.clone();
        Err(GrammarError::RuleCycle { rules: vec![name] })
    })
}
