//! What all states with the same kernel items have in common: everything but their lookaheads.
//!
//! A plan refers to lookaheads by *source*. Sources count the slots of its opening, and then its
//! kernel items.

use super::items::{ItemId, Items, Layout};
use super::lookaheads::{LookaheadId, Lookaheads};
use super::openings::{Opening, OpeningId, Openings};
use super::resolve::{LayoutId, Move};
use super::table::ROOM_FOR_BYPASSED_STATES;
use crate::error::GrammarError;
use crate::limits;
use crate::node_types::Contents;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, Interner, SliceInterner, define_id};

define_id!(
    /// A list of kernel items, in the order of their identities.
    CoreId
);

#[derive(Default)]
pub(super) struct Cores {
    items: SliceInterner<CoreId, ItemId>,
    /// For each core, the core made of its items' identities.
    identities: Vec<CoreId>,
    /// How many of those differ. States with different ones are never merged.
    identity_count: usize,
    /// How many items have been sorted into successors.
    shift_count: usize,
}

/// An item that has just moved over `symbol`, and the source of its lookahead.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shift {
    symbol: Sym,
    identity: ItemId,
    item: ItemId,
    source: u32,
}

impl Shift {
    pub fn new(symbol: Sym, item: ItemId, source: u32, items: &Items) -> Self {
        Self {
            symbol,
            identity: items.identity(item),
            item,
            source,
        }
    }
}

/// How to make the state that one symbol leads to.
pub(super) struct Successor {
    pub symbol: Sym,
    pub core: CoreId,
    /// Each position in the core with a source of its lookahead, in rising order.
    pub sources: Box<[(u32, u32)]>,
}

impl Cores {
    pub fn items(&self, core: CoreId) -> &[ItemId] {
        &self.items[core]
    }

    /// Equal for cores whose states may be merged.
    pub fn identity(&self, core: CoreId) -> CoreId {
        self.identities[core.index()]
    }

    pub fn add(&mut self, items: &[ItemId], identities: &[ItemId]) -> CoreId {
        let (core, is_new) = self.items.intern(items);
        if is_new {
            self.identities.push(core);
            if items != identities {
                self.identities[core.index()] = self.add(identities, identities);
            } else {
                self.identity_count += 1;
            }
        }
        core
    }

    /// One successor for each symbol, in rising order.
    pub fn successors(&mut self, mut shifts: Vec<Shift>) -> Vec<Successor> {
        self.shift_count += shifts.len();
        shifts.sort_unstable();
        shifts.dedup();
        let (mut items, mut identities) = (Vec::new(), Vec::new());
        let successor = |shifts: &[Shift]| {
            items.clear();
            identities.clear();
            let sources = shifts.iter().map(|shift| {
                if identities.last() != Some(&shift.identity) {
                    items.push(shift.item);
                    identities.push(shift.identity);
                }
                (items.len() as u32 - 1, shift.source)
            });
            let sources = sources.collect();
            Successor {
                symbol: shifts[0].symbol,
                core: self.add(&items, &identities),
                sources,
            }
        };
        shifts
            .chunk_by(|a, b| a.symbol == b.symbol)
            .map(successor)
            .collect()
    }
}

pub(super) struct Plan {
    pub opening: OpeningId,
    /// The part of each entry's lookahead that is the same in every state.
    pub fixed_entries: Vec<LookaheadId>,
    /// Each entry with a kernel item that ends in it, and so lends it its lookahead.
    pub lent_entries: Vec<(u32, u32)>,
    /// Those in which a kernel item takes part, by symbol. They replace the opening's.
    pub successors: Vec<Successor>,
    /// In the order in which reductions stand in a cell.
    pub finished: Vec<Finished>,
    /// The kernel items that go on, with inlined rules expanded.
    pub unfinished: Vec<ItemId>,
    pub shifted: BitSet,
    /// The highest set of reserved words on a next step that is the word token.
    pub word_reserved_set: Option<u16>,
}

pub(super) struct Finished {
    pub item: ItemId,
    pub source: u32,
    pub action: Move,
}

pub(super) struct Plans<'a> {
    syntax: &'a Syntax,
    pub items: Items<'a>,
    pub cores: Cores,
    pub openings: Openings<'a>,
    /// The first says nothing.
    pub layouts: Interner<LayoutId, Layout>,
    plans: Vec<Option<Box<Plan>>>,
}

impl<'a> Plans<'a> {
    pub fn new(syntax: &'a Syntax, contents: &'a Contents, lookaheads: &mut Lookaheads) -> Self {
        Self {
            syntax,
            items: Items::new(syntax, contents),
            cores: Cores::default(),
            openings: Openings::new(syntax, lookaheads),
            layouts: Interner::starting_with(Layout::default()),
            plans: Vec::new(),
        }
    }

    /// The plan of a core that has been through [`Plans::prepare`], and its opening.
    pub fn get(&self, core: CoreId) -> (&Plan, &Opening) {
        let plan = self.plans[core.index()]
            .as_deref()
            .expect("a state's core is prepared");
        (plan, &self.openings.all()[plan.opening.index()])
    }

    /// The successors of all plans and openings.
    pub fn all_successors(&self) -> impl Iterator<Item = &Successor> {
        let own = self
            .plans
            .iter()
            .flatten()
            .flat_map(|plan| &plan.successors);
        own.chain(
            self.openings
                .all()
                .iter()
                .flat_map(|opening| &opening.successors),
        )
    }

    pub fn prepare(
        &mut self,
        core: CoreId,
        lookaheads: &mut Lookaheads,
    ) -> Result<(), GrammarError> {
        if self.plans.len() <= core.index() {
            self.plans.resize_with(core.index() + 1, || None);
        }
        if self.plans[core.index()].is_none() {
            self.plans[core.index()] = Some(Box::new(self.plan(core, lookaheads)?));
            limits::CLOSURE_ITEMS.check(self.cores.shift_count)?;
            // An opening's core is no state's where a kernel item shifts its symbol too.
            limits::PARSE_STATES
                .check(self.cores.identity_count / (2 * ROOM_FOR_BYPASSED_STATES))?;
        }
        Ok(())
    }

    fn plan(&mut self, core: CoreId, lookaheads: &mut Lookaheads) -> Result<Plan, GrammarError> {
        let (syntax, items) = (self.syntax, &mut self.items);
        let (mut kernel, mut positions) = (Vec::new(), Vec::new());
        for (position, &item) in (0..).zip(self.cores.items(core)) {
            items.expand(item, &mut kernel)?;
            positions.resize(kernel.len(), position);
        }
        let next_symbols = kernel
            .iter()
            .filter_map(|&item| Some(items.next_step(item)?.symbol));
        let mut entries: Vec<Sym> = next_symbols
            .filter(|&symbol| syntax.is_rule(symbol))
            .collect();
        entries.sort_unstable();
        entries.dedup();
        let opening_id = self
            .openings
            .open(&entries, items, &mut self.cores, lookaheads)?;
        let opening = &self.openings.all()[opening_id.index()];

        let mut plan = Plan {
            opening: opening_id,
            fixed_entries: vec![Lookaheads::NONE; entries.len()],
            lent_entries: Vec::new(),
            successors: Vec::new(),
            finished: Vec::new(),
            unfinished: Vec::new(),
            shifted: opening.shifted.clone(),
            word_reserved_set: opening.word_reserved_set,
        };
        let (mut shifts, mut finished) = (Vec::new(), opening.finished.clone());
        for (item, position) in kernel.into_iter().zip(positions) {
            let source = opening.slots.len() as u32 + position;
            let Some(step) = items.next_step(item) else {
                finished.push((item, source));
                continue;
            };
            let advanced = items.advance(item);
            shifts.push(Shift::new(step.symbol, advanced, source, items));
            plan.unfinished.push(item);
            match (
                entries.binary_search(&step.symbol),
                items.next_step(advanced),
            ) {
                (Ok(entry), Some(after)) => {
                    let follows =
                        lookaheads.reserving_only_for_word(lookaheads.before(after.symbol));
                    plan.fixed_entries[entry] =
                        lookaheads.union(plan.fixed_entries[entry], follows);
                }
                (Ok(entry), None) => plan.lent_entries.push((entry as u32, position)),
                (Err(_), _) => plan.shifted.insert(step.symbol.index()),
            }
            if syntax.word == Some(step.symbol) {
                plan.word_reserved_set = plan.word_reserved_set.max(Some(step.reserved_set));
            }
        }
        add_opening_shifts(&mut shifts, opening, &self.cores, items);
        plan.successors = self.cores.successors(shifts);
        finished.sort_by_cached_key(|&(item, _)| items.reduction_order(item));
        for (item, source) in finished {
            let action = self.action(item);
            plan.finished.push(Finished {
                item,
                source,
                action,
            });
        }
        Ok(plan)
    }

    fn action(&mut self, id: ItemId) -> Move {
        let item = &self.items[id];
        if item.accepts {
            return Move::Accept;
        }
        Move::Reduce {
            rule: item.rule,
            child_count: item.dot,
            dynamic_precedence: item.dynamic_precedence,
            layout: self.layouts.intern(self.items.layout(id)),
        }
    }
}

/// Adds the opening's items for each symbol that a kernel item shifts too.
fn add_opening_shifts(shifts: &mut Vec<Shift>, opening: &Opening, cores: &Cores, items: &Items) {
    let mut symbols: Vec<Sym> = shifts.iter().map(|shift| shift.symbol).collect();
    symbols.sort_unstable();
    symbols.dedup();
    for symbol in symbols {
        if let Ok(index) = opening
            .successors
            .binary_search_by_key(&symbol, |s| s.symbol)
        {
            let shared = &opening.successors[index];
            let core = cores.items(shared.core);
            let shift = |&(position, source): &(u32, u32)| {
                Shift::new(symbol, core[position as usize], source, items)
            };
            shifts.extend(shared.sources.iter().map(shift));
        }
    }
}
