//! Rules as every state of the table has them, for a second look at a pattern that seems impossible.
//!
//! The quick reading in `rules` passes over states that have the same items as an earlier one, though
//! precedence can give them other actions, and over what hidden extras hold.

use std::collections::{BTreeSet, HashMap};

use super::reversal::Reduction;
use super::rules::{Child, Precision, Rules, Slot, label_at};
use crate::ids::{FieldId, StateId, SymbolId};
use crate::language::Grammar;
use crate::sort;

/// The alias and the field of a child.
type Label = (SymbolId, FieldId);

/// One position of a rule, as the table has it.
struct Position {
    label: Label,
    symbols: BTreeSet<SymbolId>,
    /// The states that the symbols lead to.
    states: BTreeSet<StateId>,
}

impl Rules {
    /// Adds the slots of the rules of some symbols.
    pub(super) fn recover_thoroughly(&mut self, grammar: &Grammar, symbols: &[SymbolId]) {
        let (mut rules, mut reductions) = (Vec::new(), Vec::new());
        for &symbol in symbols {
            self.table.list_reductions(grammar, symbol, &mut reductions);
            let by_rule = reductions.chunk_by(Reduction::has_rule_of);
            rules.extend(by_rule.map(|ends| self.trace(grammar, ends)));
        }
        // By state and position: the labels that the rules which pass there have at it, and after it.
        let mut crossings: HashMap<(StateId, usize), [BTreeSet<Label>; 2]> = HashMap::new();
        if self.precision == Precision::Loose {
            for rule in &rules {
                for (index, position) in rule.iter().enumerate() {
                    for &state in &position.states {
                        let [here, after] = crossings.entry((state, index)).or_default();
                        here.insert(position.label);
                        after.extend(rule.get(index + 1).map(|next| next.label));
                    }
                }
            }
        }
        let extras = sort::set(self.table.extras.iter().copied());
        let unlabelled = sort::set([Label::default()]);
        for rule in &rules {
            // The root has extras before its first child and after its last.
            self.push_slot(grammar, &extras, &unlabelled, None);
            for (index, position) in rule.iter().enumerate() {
                let (mut own, mut of_extras) = (sort::set([position.label]), unlabelled.clone());
                for [here, after] in
                    (position.states.iter()).filter_map(|&state| crossings.get(&(state, index)))
                {
                    own.extend(here);
                    of_extras.extend(after);
                }
                self.push_slot(grammar, &position.symbols, &own, Some(position));
                self.push_slot(grammar, &extras, &of_extras, None);
            }
            self.slots.push(Slot {
                is_last: true,
                repeats: false,
                states: 0,
                children: 0..0,
            });
        }
    }

    /// False if the table has rules for the kind, but no way through any of them.
    pub(super) fn can_make(&mut self, grammar: &Grammar, kind: SymbolId) -> bool {
        let range = self.of(grammar, kind);
        let slots = &self.slots[range.start as usize..range.end as usize];
        let is_passable = |slot: &Slot| slot.repeats || slot.is_last || !slot.children.is_empty();
        let mut rules = slots.split_inclusive(|slot| slot.is_last);
        slots.is_empty() || rules.any(|rule| rule.iter().all(is_passable))
    }

    /// The positions of the rule that ends in these reductions.
    fn trace(&self, grammar: &Grammar, ends: &[Reduction]) -> Vec<Position> {
        let mut states = sort::set(ends.iter().map(|end| end.state));
        let mut positions = Vec::new();
        for index in (0..ends[0].child_count).rev() {
            let (mut symbols, mut earlier) = (BTreeSet::new(), BTreeSet::new());
            for &state in &states {
                self.table.each_edge_to(state, |edge| {
                    symbols.insert(edge.symbol);
                    if index > 0 {
                        (self.table.cells).each_row(grammar, edge, |from| _ = earlier.insert(from));
                    }
                });
            }
            positions.push(Position {
                label: label_at(grammar, ends[0].production, index),
                symbols,
                states: std::mem::replace(&mut states, earlier),
            });
        }
        positions.reverse();
        positions
    }

    /// A slot with no position is a place for extras.
    fn push_slot(
        &mut self,
        grammar: &Grammar,
        symbols: &BTreeSet<SymbolId>,
        labels: &BTreeSet<Label>,
        position: Option<&Position>,
    ) {
        let start = self.children.len() as u32;
        let children = labels.iter().flat_map(|&(alias, field)| {
            let shown = move |&symbol| {
                if alias == SymbolId::NONE {
                    symbol
                } else {
                    alias
                }
            };
            (symbols.iter()).map(move |symbol| Child::new(grammar, shown(symbol), field))
        });
        self.children.extend(sort::set(children));
        self.slots.push(Slot {
            is_last: false,
            repeats: position.is_none(),
            states: position.map_or(0, |position| position.states.len() as u32),
            children: start..self.children.len() as u32,
        });
    }
}
