//! Runs the children of one element against the rules of its kind.
//!
//! A *position* is a child element that is being waited for, or the end. Each symbol of a rule maps
//! a position to those that can follow it. A node that fits is always taken, since an earlier one is
//! never worse, and a hidden symbol's map is the least fixed point over its own rules. The positions
//! left at the end of the rules tell all: without the end among them the pattern is impossible, and
//! an element that is not among them is always found.

use treewright_tables::{FieldId, SymbolId};

use super::rules::{Child, Rules};
use crate::language::{ERROR, Grammar};
use crate::query::automaton::{Automaton, Edge};
use crate::query::syntax::{Element, ElementId, Kinds};

/// A bit for each position.
type Positions = u64;
const END: Positions = 1 << 63;
/// With more children, or hidden rules nested deeper, a pattern is accepted unchecked.
const MAX_CHILDREN: usize = 63;
const MAX_HIDDEN_DEPTH: usize = 64;

struct Position {
    element: ElementId,
    next: Positions,
    /// Whether it can be passed at any time, because it may be an extra or an error.
    is_anywhere: bool,
}

/// Where a hidden symbol leads from one position, with a field to pass down.
struct Outcome {
    field: FieldId,
    from: usize,
    /// The next outcome of the same symbol, counted from 1.
    next: u32,
    positions: Positions,
    /// The round in which it was last worked out.
    round: u32,
    is_open: bool,
}

pub(super) struct ChildCheck<'a> {
    grammar: &'a Grammar,
    elements: &'a [Element],
    automaton: &'a Automaton,
    positions: Vec<Position>,
    outcomes: Vec<Outcome>,
    /// By symbol, counted from 1.
    first_outcomes: Vec<u32>,
    round: u32,
    has_grown: bool,
    has_cycle: bool,
    is_too_deep: bool,
}

fn each(mut positions: Positions) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (positions != 0).then(|| positions.trailing_zeros() as usize)?;
        positions &= positions - 1;
        Some(lowest)
    })
}

impl<'a> ChildCheck<'a> {
    pub fn new(grammar: &'a Grammar, elements: &'a [Element], automaton: &'a Automaton) -> Self {
        Self {
            grammar,
            elements,
            automaton,
            positions: Vec::new(),
            outcomes: Vec::new(),
            first_outcomes: Vec::new(),
            round: 0,
            has_grown: false,
            has_cycle: false,
            is_too_deep: false,
        }
    }

    /// The children of `parent` that are always found, or else the furthest that cannot be.
    pub fn run(
        &mut self,
        rules: &mut Rules,
        parent: ElementId,
        kind: SymbolId,
    ) -> Result<Vec<ElementId>, ElementId> {
        let children: Vec<ElementId> = super::children(self.elements, parent).collect();
        if children.len() > MAX_CHILDREN {
            return Ok(Vec::new());
        }
        self.positions = children
            .iter()
            .map(|&child| self.position(rules, child, &children))
            .collect();
        let start = self.targets(self.automaton.follow(parent), &children, parent);
        let symbols = self.non_terminals(kind);
        let mut left = if symbols.is_empty() { start } else { 0 };
        let start = self.with_extras(start);
        self.outcomes.clear();
        self.first_outcomes.clear();
        self.first_outcomes
            .resize(self.grammar.vocabulary.symbols.len(), 0);
        self.is_too_deep = false;
        loop {
            (self.has_grown, self.has_cycle) = (false, false);
            self.round += 1;
            for &symbol in &symbols {
                left |= self.after_rules(rules, symbol, 0, start, 0);
            }
            if self.is_too_deep {
                return Ok(Vec::new());
            }
            if !(self.has_grown && self.has_cycle) {
                break;
            }
        }
        match left.checked_ilog2() {
            None => Ok(Vec::new()),
            Some(furthest) if left & END == 0 => Err(children[furthest as usize]),
            Some(_) => Ok((self.positions.iter().enumerate())
                .filter(|&(index, _)| left & 1 << index == 0)
                .map(|(_, position)| position.element)
                .collect()),
        }
    }

    /// The symbols whose nodes can have this kind and children.
    fn non_terminals(&self, kind: SymbolId) -> Vec<SymbolId> {
        let vocabulary = &self.grammar.vocabulary;
        let own = (vocabulary.token_count..vocabulary.grammar_symbol_count)
            .filter(|&symbol| self.grammar.kind(symbol).public == kind);
        let renamed = (vocabulary.non_terminal_aliases.iter())
            .filter(|(_, aliases)| {
                aliases
                    .iter()
                    .any(|&alias| self.grammar.kind(alias).public == kind)
            })
            .map(|(symbol, _)| *symbol);
        own.chain(renamed).collect()
    }

    fn position(&self, rules: &Rules, id: ElementId, siblings: &[ElementId]) -> Position {
        let element = &self.elements[id as usize];
        let inside = id..element.end;
        let next = inside
            .clone()
            .map(|inner| self.targets(self.automaton.follow(inner), siblings, id));
        let is_extra = |&symbol: &SymbolId| {
            let kind = self.grammar.kind(symbol);
            kind.visible && self.admits(element, kind.public, 0)
        };
        Position {
            element: id,
            next: next.fold(0, |all, more| all | more),
            is_anywhere: element.test.kinds == Kinds::One(ERROR)
                || element.test.is_missing
                || (element.test.field == 0 && rules.table.extras.iter().any(is_extra)),
        }
    }

    /// The positions that edges lead to, leaving out those that stay inside the element `from`.
    fn targets(&self, edges: &[Edge], siblings: &[ElementId], from: ElementId) -> Positions {
        let inside = from + 1..self.elements[from as usize].end;
        let position = |edge: &Edge| match siblings.binary_search(&edge.to) {
            Ok(index) => 1 << index,
            Err(_) if inside.contains(&edge.to) => 0,
            Err(_) => END,
        };
        edges.iter().map(position).fold(0, |all, more| all | more)
    }

    /// Adds the positions that extras lead to.
    fn with_extras(&self, mut positions: Positions) -> Positions {
        for (index, position) in self.positions.iter().enumerate() {
            if position.is_anywhere && positions & 1 << index != 0 {
                positions |= position.next;
            }
        }
        positions
    }

    fn admits(&self, element: &Element, kind: SymbolId, field: FieldId) -> bool {
        element.test.kinds.admit(self.grammar.kind(kind))
            && (element.test.field == 0 || element.test.field == field)
    }

    fn after_rules(
        &mut self,
        rules: &mut Rules,
        symbol: SymbolId,
        field: FieldId,
        start: Positions,
        depth: usize,
    ) -> Positions {
        let (mut all, mut current) = (0, start);
        for index in rules.of(self.grammar, symbol) {
            let slot = rules.slots[index as usize].clone();
            if !slot.children.is_empty() {
                let field = if slot.field == 0 { field } else { slot.field };
                let mut next = current & END;
                for position in each(current & !END) {
                    for child in slot.children.clone() {
                        let child = rules.children[child as usize];
                        next |= self.after_child(rules, child, field, position, depth);
                    }
                }
                current = next;
            }
            if slot.is_last {
                all |= std::mem::replace(&mut current, start);
            }
        }
        all
    }

    fn after_child(
        &mut self,
        rules: &mut Rules,
        child: Child,
        field: FieldId,
        index: usize,
        depth: usize,
    ) -> Positions {
        let (position, stay) = (&self.positions[index], 1 << index);
        if child.is_visible {
            let element = &self.elements[position.element as usize];
            if !self.admits(element, child.symbol, field) {
                return stay;
            }
            // Supertypes and the like are not tracked, so such an element may or may not fit.
            return self.with_extras(position.next)
                | if element.test.is_plain() { 0 } else { stay };
        }
        if child.symbol < self.grammar.vocabulary.token_count {
            return stay;
        }
        let number = self.outcome(child.symbol, field, index);
        let outcome = &mut self.outcomes[number];
        self.has_cycle |= outcome.is_open;
        self.is_too_deep |= depth == MAX_HIDDEN_DEPTH;
        if outcome.round == self.round || self.is_too_deep {
            return outcome.positions;
        }
        (outcome.round, outcome.is_open) = (self.round, true);
        let found = self.after_rules(rules, child.symbol, field, stay, depth + 1);
        let outcome = &mut self.outcomes[number];
        self.has_grown |= found & !outcome.positions != 0;
        (outcome.positions, outcome.is_open) = (outcome.positions | found, false);
        outcome.positions
    }

    fn outcome(&mut self, symbol: SymbolId, field: FieldId, from: usize) -> usize {
        let first = &mut self.first_outcomes[usize::from(symbol)];
        let mut number = *first as usize;
        while let Some(outcome) = self.outcomes.get(number.wrapping_sub(1)) {
            if (outcome.field, outcome.from) == (field, from) {
                return number - 1;
            }
            number = outcome.next as usize;
        }
        let next = std::mem::replace(first, self.outcomes.len() as u32 + 1);
        self.outcomes.push(Outcome {
            field,
            from,
            next,
            positions: 0,
            round: 0,
            is_open: false,
        });
        self.outcomes.len() - 1
    }
}
