//! LR items, interned, with inlined rules expanded only when the dot reaches them.
//!
//! An item does not point to a production. It is a linked list of what it has taken and one of the
//! steps to come, so items of different productions are one item as soon as nothing can tell them
//! apart. The symbols taken matter only if one is a hidden rule whose fields the node inherits. An
//! item that may yet take such a rule remembers its symbols, but they are no part of its
//! *identity* until it does.

use std::ops::Index;

use crate::error::GrammarError;
use crate::grammar::{Alias, Associativity, Name, Precedence};
use crate::limits;
use crate::node_types::Contents;
use crate::prepare::{Production, Step, Sym, Syntax};
use crate::support::{BitSet, Id, Interner, define_id};

define_id!(ItemId);
define_id!(
    /// A list of steps to come. The default is the empty list.
    AheadId
);
define_id!(
    /// A list of children taken, last first. The default is the empty list.
    TakenId
);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub rule: Sym,
    /// It reads the whole input, with the start rule as its one step.
    pub accepts: bool,
    pub dynamic_precedence: i32,
    pub needs_eof: bool,
    pub dot: u8,
    /// That of the step before the dot.
    pub precedence: Option<Precedence>,
    /// That of the step before the dot.
    pub associativity: Option<Associativity>,
    inherits_fields: bool,
    /// The children without their symbols.
    marks: TakenId,
    /// The children with their symbols, or the same as `marks` if those can never matter.
    taken: TakenId,
    ahead: AheadId,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Ahead {
    step: Step,
    rest: AheadId,
    length: usize,
    may_inherit_fields: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Taken {
    earlier: TakenId,
    alias: Option<Alias>,
    field: Option<Name>,
    symbol: Option<Sym>,
}

/// What a reduction says about its children.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// By position, without trailing gaps.
    pub aliases: Vec<Option<Alias>>,
    /// Each field with a position, and whether it is inherited from inside the child there.
    pub fields: Vec<(Name, u8, bool)>,
}

pub(super) struct Items<'a> {
    syntax: &'a Syntax,
    contents: &'a Contents,
    /// The rules that pass fields up, and the inlined rules that contain one.
    field_sources: BitSet,
    aheads: Interner<AheadId, Ahead>,
    takens: Interner<TakenId, Taken>,
    items: Interner<ItemId, Item>,
    identities: Vec<ItemId>,
    successors: Vec<Option<ItemId>>,
}

impl<'a> Items<'a> {
    pub fn new(syntax: &'a Syntax, contents: &'a Contents) -> Self {
        let mut field_sources = BitSet::with_capacity(syntax.symbols.len());
        for rule in syntax
            .rules()
            .filter(|&rule| syntax[rule].own_name().is_none())
        {
            field_sources.set(rule.index(), contents.field_names(rule).next().is_some());
        }
        for &rule in &syntax.inline_order {
            let holds_one = syntax[rule]
                .steps()
                .any(|s| field_sources.contains(s.symbol.index()));
            field_sources.set(rule.index(), holds_one);
        }
        // No real list is its own tail.
        let nothing_taken = Taken {
            earlier: TakenId(u32::MAX),
            ..Taken::default()
        };
        Self {
            syntax,
            contents,
            field_sources,
            aheads: Interner::starting_with(Ahead::default()),
            takens: Interner::starting_with(nothing_taken),
            items: Interner::default(),
            identities: Vec::new(),
            successors: Vec::new(),
        }
    }

    /// The item before the whole input.
    pub fn initial(&mut self) -> ItemId {
        let rule = self.syntax.start_rule;
        let step = Step {
            symbol: rule,
            ..Step::default()
        };
        let ahead = self.prepend(&[step], AheadId::default());
        self.add(Item {
            rule,
            accepts: true,
            ahead,
            ..Item::default()
        })
    }

    pub fn at_start(&mut self, rule: Sym, production: &Production) -> ItemId {
        let ahead = self.prepend(&production.steps, AheadId::default());
        self.add(Item {
            rule,
            dynamic_precedence: production.dynamic_precedence,
            needs_eof: production.needs_eof,
            ahead,
            ..Item::default()
        })
    }

    /// Equal for items that make the same state.
    pub fn identity(&self, id: ItemId) -> ItemId {
        self.identities[id.index()]
    }

    pub fn next_step(&self, id: ItemId) -> Option<Step> {
        self.remaining(id).next().copied()
    }

    pub fn remaining(&self, id: ItemId) -> impl Iterator<Item = &Step> {
        let first = &self.aheads[self[id].ahead];
        let lists = std::iter::successors(Some(first), |ahead| Some(&self.aheads[ahead.rest]));
        lists.take(first.length).map(|ahead| &ahead.step)
    }

    /// The item with its dot one step on.
    pub fn advance(&mut self, id: ItemId) -> ItemId {
        if let Some(successor) = self.successors[id.index()] {
            return successor;
        }
        let item = self[id];
        let Ahead { step, rest, .. } = self.aheads[item.ahead];
        let inherits_fields =
            item.inherits_fields || self.field_sources.contains(step.symbol.index());
        let mark = Taken {
            earlier: item.marks,
            alias: step.alias,
            field: step.field,
            symbol: None,
        };
        let marks = self.takens.intern(mark);
        let taken = if inherits_fields || self.aheads[rest].may_inherit_fields {
            self.takens.intern(Taken {
                earlier: item.taken,
                symbol: Some(step.symbol),
                ..mark
            })
        } else {
            marks
        };
        let successor = self.add(Item {
            dot: item.dot + 1,
            precedence: step.precedence,
            associativity: step.associativity,
            inherits_fields,
            marks,
            taken,
            ahead: rest,
            ..item
        });
        self.successors[id.index()] = Some(successor);
        successor
    }

    /// Appends to `into` the items that `id` stands for, none with an inlined rule next.
    pub fn expand(&mut self, id: ItemId, into: &mut Vec<ItemId>) -> Result<(), GrammarError> {
        let syntax = self.syntax;
        let mut position = into.len();
        into.push(id);

        while let Some(&id) = into.get(position) {
            let Some(step) = self
                .next_step(id)
                .filter(|step| syntax[step.symbol].inlined)
            else {
                position += 1;
                continue;
            };
            into.swap_remove(position);
            let host = &syntax.names[syntax[self[id].rule].origin];
            for production in &syntax[step.symbol].productions {
                let Some(item) = self.inline(self[id], production) else {
                    continue;
                };
                let length = usize::from(item.dot) + self.aheads[item.ahead].length;

                limits::CHILDREN.check_rule(length, host)?;
                limits::ITEMS.check_rule(self.items.len().max(into.len()), host)?;
                into.push(self.add(item));
            }
        }
        limits::ITEMS.check(self.items.len())
    }

    /// Puts `production` in the place of the next step, unless that would go on after `eof()`.
    fn inline(&mut self, host: Item, production: &Production) -> Option<Item> {
        let Ahead {
            step: reference,
            rest,
            length,
            ..
        } = self.aheads[host.ahead];
        if production.needs_eof && length > 1 {
            return None;
        }
        let mut steps = production.steps.clone();
        for step in &mut steps {
            step.alias = reference.alias.or(step.alias);
            step.field = reference.field.or(step.field);
        }
        if let Some(last) = steps.last_mut() {
            last.precedence = last.precedence.or(reference.precedence);
            last.associativity = last.associativity.or(reference.associativity);
        }
        Some(Item {
            dynamic_precedence: Production::stronger(
                host.dynamic_precedence,
                production.dynamic_precedence,
            ),
            needs_eof: host.needs_eof || production.needs_eof,
            ahead: self.prepend(&steps, rest),
            ..host
        })
    }

    pub fn layout(&self, id: ItemId) -> Layout {
        let mut layout = Layout::default();
        for (position, child) in (0..=u8::MAX).zip(self.children(id)) {
            layout.aliases.push(child.alias);
            layout
                .fields
                .extend(child.field.map(|field| (field, position, false)));
            if let Some(symbol) = child
                .symbol
                .filter(|s| self.field_sources.contains(s.index()))
            {
                let inherited = self.contents.field_names(symbol);
                layout
                    .fields
                    .extend(inherited.map(|field| (field, position, true)));
            }
        }
        while layout.aliases.pop_if(|alias| alias.is_none()).is_some() {}
        layout.fields.sort_unstable();
        layout
    }

    /// Orders finished items as their reductions stand in a cell.
    pub fn reduction_order(&self, id: ItemId) -> impl Ord + use<'a> {
        let (item, names) = (self[id], &self.syntax.names);
        let precedence = item.precedence.map(|precedence| match precedence {
            Precedence::Number(number) => (None, number),
            Precedence::Named(name) => (Some(&names[name]), 0),
        });
        let children = self.children(id);
        let marks = children.iter().map(|child| {
            let alias = child.alias.map(|alias| (&names[alias.name], alias.named));
            (alias, child.field.map(|field| &names[field]))
        });
        (
            (
                item.dot,
                item.accepts,
                item.rule,
                item.dynamic_precedence,
                item.needs_eof,
            ),
            (
                precedence,
                item.associativity,
                marks.collect::<Vec<_>>(),
                item.inherits_fields,
            ),
        )
    }

    fn children(&self, id: ItemId) -> Vec<Taken> {
        let mut children = vec![Taken::default(); self[id].dot.into()];
        let mut list = self[id].taken;
        for child in children.iter_mut().rev() {
            *child = self.takens[list];
            list = child.earlier;
        }
        children
    }

    fn prepend(&mut self, steps: &[Step], rest: AheadId) -> AheadId {
        steps.iter().rfold(rest, |rest, &step| {
            let after = &self.aheads[rest];
            let is_source = self.field_sources.contains(step.symbol.index());
            let (length, may_inherit_fields) =
                (after.length + 1, after.may_inherit_fields || is_source);
            self.aheads.intern(Ahead {
                step,
                rest,
                length,
                may_inherit_fields,
            })
        })
    }

    fn add(&mut self, item: Item) -> ItemId {
        let id = self.items.intern(item);
        if id.index() == self.identities.len() {
            self.identities.push(id);
            self.successors.push(None);
            if !item.inherits_fields && item.taken != item.marks {
                self.identities[id.index()] = self.add(Item {
                    taken: item.marks,
                    ..item
                });
            }
        }
        id
    }
}

impl Index<ItemId> for Items<'_> {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id]
    }
}
