//! The closure of a state, worked out once for each set of rules that can come next.
//!
//! Those rules are the opening's *entries*. Every item that the closure adds has a lookahead made
//! of a fixed part and the lookaheads of some entries. Few such recipes differ, and each is a
//! *slot*. So to close a state is to fill a few slots, and the states after `a + •` and `a * •`
//! share all of the work.

use super::STEPS_PER_LOOKUP;
use super::items::{ItemId, Items};
use super::lookaheads::{LookaheadId, Lookaheads};
use super::plans::{Cores, Shift, Successor};
use crate::error::GrammarError;
use crate::limits;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexMap, Interner, SliceInterner, define_id};

define_id!(OpeningId);

pub(super) struct Opening {
    /// The rules whose productions it adds.
    pub rules: Vec<Sym>,
    pub slots: Vec<Slot>,
    /// Sorted by symbol. Their sources are slots.
    pub successors: Vec<Successor>,
    /// The items without steps, each with its slot.
    pub finished: Vec<(ItemId, u32)>,
    pub shifted: BitSet,
    /// The highest set of reserved words on a first step that is the word token.
    pub word_reserved_set: Option<u16>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub fixed: LookaheadId,
    /// The positions of the entries whose lookaheads are added.
    pub entries: Vec<u32>,
}

/// What follows a rule that begins another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Follow {
    fixed: LookaheadId,
    /// So does whatever follows the other.
    passes_through: bool,
}

/// An item at the start of a production, once inlined rules are expanded.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// The first symbol, unless the production is empty.
    pub symbol: Option<Sym>,
    /// The item after that symbol, or else the finished item.
    item: ItemId,
    reserved_set: u16,
    needs_eof: bool,
}

pub(super) struct Openings<'a> {
    syntax: &'a Syntax,
    entry_lists: SliceInterner<OpeningId, Sym>,
    all: Vec<Opening>,
    /// For each rule, the rules that directly begin it.
    first_rules: Vec<IndexMap<Sym, Follow>>,
    /// For each rule that has been an entry, itself and the rules that begin it at any depth.
    reaches: Vec<Option<IndexMap<Sym, Follow>>>,
    /// The total length of those.
    reach_count: usize,
    /// For each rule that has been opened.
    starts: Vec<Option<Vec<Start>>>,
    pub steps: usize,
}

impl<'a> Openings<'a> {
    pub fn new(syntax: &'a Syntax, lookaheads: &mut Lookaheads) -> Self {
        let mut first_rules = vec![IndexMap::<Sym, Follow>::default(); syntax.symbols.len()];
        for rule in syntax.rules() {
            for production in &syntax[rule].productions {
                let mut symbols = production.steps.iter().map(|step| step.symbol);
                if let Some(first) = symbols.next().filter(|&first| syntax.is_rule(first)) {
                    let follow = first_rules[rule.index()].entry(first).or_default();
                    match symbols
                        .next()
                        .or(production.needs_eof.then_some(syntax.end))
                    {
                        Some(next) => {
                            follow.fixed = lookaheads.union(follow.fixed, lookaheads.before(next))
                        }
                        None => follow.passes_through = true,
                    }
                }
            }
        }
        Self {
            syntax,
            entry_lists: SliceInterner::default(),
            all: Vec::new(),
            first_rules,
            reaches: vec![None; syntax.symbols.len()],
            reach_count: 0,
            starts: vec![None; syntax.symbols.len()],
            steps: 0,
        }
    }

    pub fn all(&self) -> &[Opening] {
        &self.all
    }

    /// Empty for a rule that is in no opening.
    pub fn starts(&self, rule: Sym) -> &[Start] {
        self.starts[rule.index()].as_deref().unwrap_or_default()
    }

    /// The opening for `entries`, which are sorted and distinct.
    pub fn open(
        &mut self,
        entries: &[Sym],
        items: &mut Items,
        cores: &mut Cores,
        lookaheads: &mut Lookaheads,
    ) -> Result<OpeningId, GrammarError> {
        let (id, is_new) = self.entry_lists.intern(entries);
        if !is_new {
            return Ok(id);
        }
        let syntax = self.syntax;
        let rule_slots = self.rule_slots(entries, lookaheads)?;
        let rules = rule_slots.keys().copied().collect();
        let mut slots = Interner::<u32, Slot>::default();
        let (mut shifts, mut finished, mut word_reserved_set) = (Vec::new(), Vec::new(), None);
        for (rule, slot) in rule_slots {
            let slot = slots.intern(slot);
            for start in self.ensure_starts(rule, items)? {
                let source = if start.needs_eof {
                    slots.intern(Slot {
                        fixed: lookaheads.before(syntax.end),
                        entries: Vec::new(),
                    })
                } else {
                    slot
                };
                let Some(symbol) = start.symbol else {
                    finished.push((start.item, source));
                    continue;
                };
                if syntax.word == Some(symbol) {
                    word_reserved_set = word_reserved_set.max(Some(start.reserved_set));
                }
                shifts.push(Shift::new(symbol, start.item, source, items));
            }
        }
        self.steps += STEPS_PER_LOOKUP * shifts.len();
        let successors = cores.successors(shifts);
        let terminals = successors
            .iter()
            .map(|s| s.symbol)
            .filter(|&s| !syntax.is_rule(s));
        self.all.push(Opening {
            rules,
            slots: slots.into_vec(),
            shifted: syntax.terminal_set(terminals),
            successors,
            finished,
            word_reserved_set,
        });
        Ok(id)
    }

    fn rule_slots(
        &mut self,
        entries: &[Sym],
        lookaheads: &mut Lookaheads,
    ) -> Result<IndexMap<Sym, Slot>, GrammarError> {
        let mut slots: IndexMap<Sym, Slot> = IndexMap::default();
        for (position, &entry) in (0..).zip(entries) {
            let reach = self.reaches[entry.index()].get_or_insert_with(|| {
                let reach = reach(&self.first_rules, entry, lookaheads);
                self.reach_count += reach.len();
                reach
            });
            self.steps += 4 * reach.len();
            limits::CLOSURE_ITEMS.check(self.reach_count)?;
            limits::PARSER_WORK.check(self.steps + lookaheads.steps)?;
            for (&rule, follow) in reach
                .iter()
                .filter(|&(&rule, _)| !self.syntax[rule].inlined)
            {
                let slot = slots.entry(rule).or_default();
                slot.fixed = lookaheads.union(slot.fixed, follow.fixed);
                slot.entries
                    .extend(follow.passes_through.then_some(position));
            }
        }
        Ok(slots)
    }

    fn ensure_starts(&mut self, rule: Sym, items: &mut Items) -> Result<&[Start], GrammarError> {
        if self.starts[rule.index()].is_none() {
            let mut expanded = Vec::new();
            for production in &self.syntax[rule].productions {
                let item = items.at_start(rule, production);
                items.expand(item, &mut expanded)?;
            }
            let start = |item| {
                let step = items.next_step(item);
                Start {
                    symbol: step.map(|step| step.symbol),
                    reserved_set: step.map_or(0, |step| step.reserved_set),
                    needs_eof: items[item].needs_eof,
                    item: if step.is_some() {
                        items.advance(item)
                    } else {
                        item
                    },
                }
            };
            self.starts[rule.index()] = Some(expanded.into_iter().map(start).collect());
        }
        Ok(self.starts(rule))
    }
}

fn reach(
    first_rules: &[IndexMap<Sym, Follow>],
    entry: Sym,
    lookaheads: &mut Lookaheads,
) -> IndexMap<Sym, Follow> {
    let itself = Follow {
        fixed: Lookaheads::NONE,
        passes_through: true,
    };
    let mut reached = IndexMap::from_iter([(entry, itself)]);
    let mut pending = std::collections::VecDeque::from([entry]);
    while let Some(rule) = pending.pop_front() {
        let outer = reached[&rule];
        for (&first, inner) in &first_rules[rule.index()] {
            let follow = reached.entry(first).or_default();
            let before = *follow;
            follow.fixed = lookaheads.union(follow.fixed, inner.fixed);
            if inner.passes_through {
                follow.fixed = lookaheads.union(follow.fixed, outer.fixed);
                follow.passes_through |= outer.passes_through;
            }
            if *follow != before {
                pending.push_back(first);
            }
        }
    }
    for follow in reached.values_mut() {
        follow.fixed = lookaheads.reserving_only_for_word(follow.fixed);
    }
    reached
}
