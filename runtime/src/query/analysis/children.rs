//! Runs the children of one element against the rules of its kind.
//!
//! A *position* is a child element that is being waited for, or the end. Each symbol of a rule maps
//! a position to those that can follow it. A node that fits is always taken, since an earlier one is
//! never worse, and a hidden symbol's map is the least fixed point over its own rules. The positions
//! left at the end of the rules tell all: without the end among them the pattern is impossible, and
//! an element that is not among them is always found.

use super::effort::MAX_DEPTH;
use super::rules::{Child, Precision, Rules, Slot};
use crate::ids::{FieldId, SymbolId};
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

/// What hidden nodes pass down to the children in them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Context {
    field: FieldId,
    /// The positions whose supertype is among them.
    has_supertype: Positions,
}

/// Child elements that no rule of their parent's kind can have.
pub(super) struct Impossible {
    /// The furthest that is waited for in vain.
    pub element: ElementId,
    /// How many can be waited for in vain.
    pub count: usize,
}

/// Where a hidden symbol leads from one position.
struct Outcome {
    symbol: SymbolId,
    context: Context,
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
    sources: Vec<SymbolId>,
    positions: Vec<Position>,
    outcomes: Vec<Outcome>,
    /// By symbol, counted from 1.
    first_outcomes: Vec<u32>,
    round: u32,
    has_grown: bool,
    has_cycle: bool,
    /// The positions that ask for a supertype.
    want_supertype: Positions,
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
            sources: Vec::new(),
            positions: Vec::new(),
            outcomes: Vec::new(),
            first_outcomes: Vec::new(),
            round: 0,
            has_grown: false,
            has_cycle: false,
            want_supertype: 0,
            is_too_deep: false,
        }
    }

    /// Marks the children of `parent` that are always found.
    pub fn run(
        &mut self,
        rules: &mut Rules,
        parent: ElementId,
        kind: SymbolId,
        mut mark: impl FnMut(ElementId),
    ) -> Result<(), Impossible> {
        self.children.clear();
        (self.children).extend(super::children(self.elements, parent));
        if self.children.len() > MAX_CHILDREN {
            return Ok(());
        }
        self.prepare(rules);
        let start = self.targets(self.automaton.follow(parent), parent);
        rules.list_sources(kind, &mut self.sources);
        let left = self.after_sources(rules, start);
        if self.is_too_deep || left == 0 {
            return Ok(());
        }
        if left & END == 0 {
            return Err(Impossible {
                element: self.children[left.ilog2() as usize],
                count: left.count_ones() as usize,
            });
        }
        // Tree-sitter follows a repetition only so far, and then counts on nothing.
        if self.has_cycle && self.children.len() > MAX_DEPTH + 1 {
            return Ok(());
        }
        let all: Positions = (1 << self.children.len()) - 1;
        each(all & !left).for_each(|index| mark(self.children[index]));
        Ok(())
    }

    /// Whether the siblings that begin with the element `first` can all lie in one repetition.
    pub fn fits_in_repetition(&mut self, rules: &mut Rules, first: ElementId) -> bool {
        let elements = self.elements;
        let parent = elements[first as usize].parent;
        self.children.clear();
        self.children.push(first);
        let mut index = 0;
        while let Some(&id) = self.children.get(index) {
            let edges = (id..elements[id as usize].end).flat_map(|it| self.automaton.follow(it));
            for to in edges.filter(|edge| !edge.repeats).map(|edge| edge.to) {
                let is_sibling = (elements.get(to as usize)).is_some_and(|it| it.parent == parent);
                if is_sibling && let Err(at) = self.children.binary_search(&to) {
                    self.children.insert(at, to);
                }
            }
            if self.children.len() > MAX_CHILDREN {
                return true;
            }
            index += 1;
        }
        self.prepare(rules);
        let (grammar, vocabulary) = (self.grammar, &self.grammar.vocabulary);
        let is_repetition = |&id: &SymbolId| !(grammar.kind(id).visible || grammar.kind(id).named);
        let non_terminals = vocabulary.token_count..vocabulary.grammar_symbol_count;
        self.sources = non_terminals.map(SymbolId).filter(is_repetition).collect();
        !self.sources.is_empty() && (self.after_sources(rules, 1) & END != 0 || self.is_too_deep)
    }

    /// Makes the positions of `children`, and forgets what the last parent found.
    fn prepare(&mut self, rules: &Rules) {
        self.positions.clear();
        self.want_supertype = 0;
        for index in 0..self.children.len() {
            let supertype = self.elements[self.children[index] as usize].test.supertype;
            self.want_supertype |= Positions::from(supertype != SymbolId::NONE) << index;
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

    /// The positions that can be left after all the children of one of `sources`.
    fn after_sources(&mut self, rules: &mut Rules, start: Positions) -> Positions {
        let mut left = if self.sources.is_empty() { start } else { 0 };
        let start = self.with_extras(start);
        loop {
            (self.has_grown, self.has_cycle) = (false, false);
            self.round += 1;
            for index in 0..self.sources.len() {
                left |= self.after_rules(rules, self.sources[index], Context::default(), start, 0);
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
            kind.visible && self.admits(element, kind.public, FieldId::NONE)
        };
        Position {
            element: id,
            next,
            reach: next | 1 << index,
            is_anywhere: element.test.kinds == Kinds::One(ERROR)
                || element.test.is_missing
                || ((element.test.field, element.test.supertype)
                    == (FieldId::NONE, SymbolId::NONE)
                    && rules.table.extras.iter().any(is_extra)),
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
            && (element.test.field == FieldId::NONE || element.test.field == field)
    }

    fn after_rules(
        &mut self,
        rules: &mut Rules,
        symbol: SymbolId,
        context: Context,
        start: Positions,
        depth: usize,
    ) -> Positions {
        let (mut all, mut current, most) = (0, start, self.reach(start));
        for index in rules.of(self.grammar, symbol) {
            let slot = rules.slots[index as usize].clone();
            if slot.repeats {
                let mut before = 0;
                while std::mem::replace(&mut before, current) != current {
                    current |= self.after_slot(rules, &slot, context, current, depth);
                }
            } else if !slot.children.is_empty() {
                current = self.after_slot(rules, &slot, context, current, depth);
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

    #[inline]
    fn after_slot(
        &mut self,
        rules: &mut Rules,
        slot: &Slot,
        context: Context,
        from: Positions,
        depth: usize,
    ) -> Positions {
        let mut next = from & END;
        for position in each(from & !END) {
            let reach = self.positions[position].reach;
            for child in slot.children.clone() {
                let child = rules.children[child as usize];
                next |= self.after_child(rules, child, context, position, depth);
                if next & reach == reach {
                    break;
                }
            }
        }
        next
    }

    fn after_child(
        &mut self,
        rules: &mut Rules,
        child: Child,
        mut context: Context,
        index: usize,
        depth: usize,
    ) -> Positions {
        let (position, stay) = (&self.positions[index], 1 << index);
        if context.field == FieldId::NONE
            || (child.field != FieldId::NONE && rules.precision != Precision::Loose)
        {
            context.field = child.field;
        }
        if child.is_visible {
            let element = &self.elements[position.element as usize];
            if !self.admits(element, child.symbol, context.field)
                || self.want_supertype & !context.has_supertype & stay != 0
            {
                return stay;
            }
            // Anchors and absent fields are not tracked, so such an element may or may not fit.
            return self.with_extras(position.next)
                | if element.test.is_plain() { 0 } else { stay };
        }
        if !child.is_hidden_rule(self.grammar) {
            return stay;
        }
        for index in each(self.want_supertype) {
            let wanted = self.elements[self.children[index] as usize].test.supertype;
            context.has_supertype |= Positions::from(wanted == child.symbol) << index;
        }
        let number = self.outcome(child.symbol, context, index);
        let outcome = &mut self.outcomes[number];
        self.has_cycle |= outcome.is_open;
        self.is_too_deep |= depth == MAX_HIDDEN_DEPTH;
        if outcome.round == self.round || self.is_too_deep {
            return outcome.positions;
        }
        (outcome.round, outcome.is_open) = (self.round, true);
        let found = self.after_rules(rules, child.symbol, context, stay, depth + 1);
        let outcome = &mut self.outcomes[number];
        self.has_grown |= found & !outcome.positions != 0;
        (outcome.positions, outcome.is_open) = (outcome.positions | found, false);
        outcome.positions
    }

    fn outcome(&mut self, symbol: SymbolId, context: Context, from: usize) -> usize {
        let first = &mut self.first_outcomes[usize::from(symbol)];
        let mut number = *first as usize;
        while let Some(outcome) = self.outcomes.get(number.wrapping_sub(1)) {
            if (outcome.context, outcome.from) == (context, from) {
                return number - 1;
            }
            number = outcome.next as usize;
        }
        let next = std::mem::replace(first, self.outcomes.len() as u32 + 1);
        self.outcomes.push(Outcome {
            symbol,
            context,
            from,
            next,
            positions: 0,
            round: 0,
            is_open: false,
        });
        self.outcomes.len() - 1
    }
}
