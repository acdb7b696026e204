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
    /// Itself and all that it leads to. Once a symbol gives all of these, no rule can add to them.
    reach: Positions,
    /// Whether it can be passed at any time, because it may be an extra or an error.
    is_anywhere: bool,
}

/// Where a hidden symbol leads from one position, with a field to pass down.
struct Outcome {
    symbol: SymbolId,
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
    children: Vec<ElementId>,
    makers: Vec<SymbolId>,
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
            children: Vec::new(),
            makers: Vec::new(),
            positions: Vec::new(),
            outcomes: Vec::new(),
            first_outcomes: Vec::new(),
            round: 0,
            has_grown: false,
            has_cycle: false,
            is_too_deep: false,
        }
    }

    /// Marks the children of `parent` that are always found, or else gives the furthest that cannot be.
    pub fn run(
        &mut self,
        rules: &mut Rules,
        parent: ElementId,
        kind: SymbolId,
        mut mark: impl FnMut(ElementId),
    ) -> Result<(), ElementId> {
        self.children.clear();
        (self.children).extend(super::children(self.elements, parent));
        if self.children.len() > MAX_CHILDREN {
            return Ok(());
        }
        self.prepare(rules);
        let start = self.targets(self.automaton.follow(parent), parent);
        let left = self.after_kind(rules, kind, start);
        if self.is_too_deep || left == 0 {
            return Ok(());
        }
        if left & END == 0 {
            return Err(self.children[left.ilog2() as usize]);
        }
        let all: Positions = (1 << self.children.len()) - 1;
        each(all & !left).for_each(|index| mark(self.children[index]));
        Ok(())
    }

    /// Makes the positions of `children`, and forgets what the last parent found.
    fn prepare(&mut self, rules: &Rules) {
        self.positions.clear();
        for index in 0..self.children.len() {
            self.positions.push(self.position(rules, index));
        }
        for via in 0..self.positions.len() {
            let further = self.positions[via].reach;
            for position in &mut self.positions {
                if position.reach & 1 << via != 0 {
                    position.reach |= further;
                }
            }
        }
        (self.first_outcomes).resize(self.grammar.vocabulary.symbols.len(), 0);
        for outcome in self.outcomes.drain(..) {
            self.first_outcomes[usize::from(outcome.symbol)] = 0;
        }
        self.is_too_deep = false;
    }

    /// The positions that can be left after all the children of a node of this kind.
    fn after_kind(&mut self, rules: &mut Rules, kind: SymbolId, start: Positions) -> Positions {
        self.makers.clear();
        self.makers.extend(rules.makers.iter(kind));
        let mut left = if self.makers.is_empty() { start } else { 0 };
        let start = self.with_extras(start);
        loop {
            (self.has_grown, self.has_cycle) = (false, false);
            self.round += 1;
            for index in 0..self.makers.len() {
                left |= self.after_rules(rules, self.makers[index], 0, start, 0);
            }
            if self.is_too_deep || !(self.has_grown && self.has_cycle) || left == self.reach(start)
            {
                return left;
            }
        }
    }

    fn reach(&self, from: Positions) -> Positions {
        each(from & !END).fold(from, |all, index| all | self.positions[index].reach)
    }

    fn position(&self, rules: &Rules, index: usize) -> Position {
        let id = self.children[index];
        let element = &self.elements[id as usize];
        let next = (id..element.end)
            .map(|inner| self.targets(self.automaton.follow(inner), id))
            .fold(0, |all, more| all | more);
        let is_extra = |&symbol: &SymbolId| {
            let kind = self.grammar.kind(symbol);
            kind.visible && self.admits(element, kind.public, 0)
        };
        Position {
            element: id,
            next,
            reach: next | 1 << index,
            is_anywhere: element.test.kinds == Kinds::One(ERROR)
                || element.test.is_missing
                || (element.test.field == 0 && rules.table.extras.iter().any(is_extra)),
        }
    }

    /// The positions that edges lead to, leaving out those that stay inside the element `from`.
    fn targets(&self, edges: &[Edge], from: ElementId) -> Positions {
        let inside = from + 1..self.elements[from as usize].end;
        let position = |edge: &Edge| match self.children.binary_search(&edge.to) {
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
        let (mut all, mut current, most) = (0, start, self.reach(start));
        for index in rules.of(self.grammar, symbol) {
            let slot = rules.slots[index as usize].clone();
            if !slot.children.is_empty() {
                let field = if slot.field == 0 { field } else { slot.field };
                let mut next = current & END;
                for position in each(current & !END) {
                    let reach = self.positions[position].reach;
                    for child in slot.children.clone() {
                        let child = rules.children[child as usize];
                        next |= self.after_child(rules, child, field, position, depth);
                        if next & reach == reach {
                            break;
                        }
                    }
                }
                current = next;
            }
            if slot.is_last {
                all |= std::mem::replace(&mut current, start);
                if all == most {
                    break;
                }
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
            symbol,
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
