//! Keeps the tables from reducing a rule to itself for ever.
//!
//! `a → a` is first of all a conflict, and does no harm if that is settled for the other side. After
//! the reduction the parser is back where it was. So where it is one side of a fork it leads to
//! nothing that the other sides do not, and is dropped. Where it is all that is left, or its state
//! also serves another production that needs it, the grammar is refused.

use treewright_tables::{Action, ActionList, ParseTable, StateId, SymbolId, Tables};

use crate::error::GrammarError;
use crate::limits;
use crate::support::{HashMap, IndexSet};

pub(crate) fn drop_self_reductions(tables: &mut Tables) -> Result<(), GrammarError> {
    let (table, vocabulary) = (&mut tables.parser, &tables.vocabulary);
    let mut replacements = HashMap::default();
    for (state, ways_in) in ways_in(table, vocabulary.token_count).iter().enumerate() {
        let first = table.states[state].first_entry as usize;
        let row = &mut table.entries[first..][..table.states[state].entry_count.into()];
        for cell in row.iter_mut().filter(|e| e.symbol < vocabulary.token_count) {
            let list = &table.action_lists[usize::from(cell.value)];
            let mut rules = list.actions.iter().filter_map(unit_rule);
            let Some(rule) = rules.find(|rule| ways_in.contains(rule)) else {
                continue;
            };
            let mut actions = list.actions.clone();
            actions.retain(|action| unit_rule(action) != Some(rule));
            let is_ignored = |action: &_| {
                matches!(
                    action,
                    Action::Shift {
                        repetition: true,
                        ..
                    }
                )
            };
            if ways_in.len() > 1 || actions.iter().all(is_ignored) {
                let name = vocabulary.symbols[usize::from(rule)].name.clone();
                return Err(GrammarError::RuleCycle { rules: vec![name] });
            }
            let reusable = list.reusable;
            let number = *replacements.entry((cell.value, rule)).or_insert_with(|| {
                table.action_lists.push(ActionList { actions, reusable });
                table.action_lists.len() - 1
            });
            limits::ACTION_SLOTS.check(number)?;
            cell.value = number as u16;
        }
    }
    Ok(())
}

/// The rule of which an action makes a node with one child.
fn unit_rule(action: &Action) -> Option<SymbolId> {
    match *action {
        Action::Reduce {
            symbol,
            child_count: 1,
            ..
        } => Some(symbol),
        _ => None,
    }
}

/// For each state, the symbols by which other states lead to it.
fn ways_in(table: &ParseTable, token_count: u16) -> Vec<IndexSet<SymbolId>> {
    let mut ways = vec![IndexSet::default(); table.states.len()];
    for source in 0..table.states.len() as StateId {
        for entry in table.row(source) {
            let target = if entry.symbol >= token_count {
                // An extra leaves the parser in its state.
                Some(entry.value).filter(|&target| target != source)
            } else {
                match table.action_lists[usize::from(entry.value)].actions.last() {
                    Some(&Action::Shift { state, .. }) => Some(state),
                    _ => None,
                }
            };
            if let Some(target) = target {
                ways[usize::from(target)].insert(entry.symbol);
            }
        }
    }
    ways
}
