//! The canonical states found so far, and the means to find those that follow.

use super::STEPS_PER_LOOKUP;
use super::automaton::{Column, Origin, StateId, successors};
use super::lookaheads::{LookaheadId, Lookaheads};
use super::openings::Opening;
use super::plans::{Cores, Plan, Plans, Shift, Successor};
use crate::error::GrammarError;
use crate::prepare::{Sym, Syntax};
use crate::support::{Id, SliceInterner, define_id};

define_id!(ClosureId);

/// No transition leads to the error state, so it can mark a target that is not yet known.
const UNKNOWN: StateId = StateId(0);

pub(super) struct Frontier {
    pub lookaheads: Lookaheads,
    /// For each state, the identity of its core followed by its kernel's lookaheads.
    kernels: SliceInterner<StateId, u32>,
    pub origins: Vec<Origin>,
    pub targets: Vec<StateId>,
    /// For each closure, its opening followed by its entries' lookaheads.
    closure_keys: SliceInterner<ClosureId, u32>,
    /// For each closure, where its slots and its targets start.
    closures: Vec<(u32, u32)>,
    slots: Vec<LookaheadId>,
    /// The lookaheads of the current state, as its plan numbers them.
    pub sources: Vec<LookaheadId>,
    key: Vec<u32>,
    steps: usize,
}

impl Frontier {
    pub fn new(lookaheads: Lookaheads) -> Self {
        Self {
            lookaheads,
            kernels: SliceInterner::default(),
            origins: Vec::new(),
            targets: Vec::new(),
            closure_keys: SliceInterner::default(),
            closures: Vec::new(),
            slots: Vec::new(),
            sources: Vec::new(),
            key: Vec::new(),
            steps: 0,
        }
    }

    pub fn word_count(&self) -> usize {
        let keys = self.kernels.element_count() + self.closure_keys.element_count();
        keys + self.targets.len() + self.slots.len() + self.lookaheads.word_count()
    }

    pub fn steps(&self) -> usize {
        self.steps + self.lookaheads.steps
    }

    /// Adds the error state, the start state and the states inside non-terminal extras' first tokens.
    pub fn add_roots(
        &mut self,
        syntax: &Syntax,
        plans: &mut Plans,
    ) -> Result<Vec<(Sym, StateId)>, GrammarError> {
        let initial = plans.items.initial();
        self.sources = vec![self.lookaheads.before(syntax.end)];
        for (items, sources) in [(&[][..], [].into()), (&[initial], [(0, 0)].into())] {
            let root = Successor {
                symbol: syntax.end,
                core: plans.cores.add(items, items),
                sources,
            };
            let id = self.state(None, &root, &plans.cores);
            self.origins[id.index()].symbol = None;
        }

        let mut shifts = Vec::new();
        for &extra in &syntax.extras {
            for production in &syntax[extra].productions {
                let first = production
                    .steps
                    .first()
                    .filter(|step| !syntax.is_rule(step.symbol));
                let Some(first) = first else {
                    return Err(GrammarError::ExtraStartsWithRule {
                        rule: syntax.origin(extra),
                    });
                };
                let item = plans.items.at_start(extra, production);
                shifts.push(Shift::new(
                    first.symbol,
                    plans.items.advance(item),
                    0,
                    &plans.items,
                ));
            }
        }
        self.sources = vec![self.lookaheads.before(syntax.end_of_extra())];
        let starts = plans.cores.successors(shifts);
        Ok(starts
            .iter()
            .map(|start| (start.symbol, self.state(None, start, &plans.cores)))
            .collect())
    }

    /// Fills in `sources` for `state`, and returns where the targets of its closure start.
    pub fn close(&mut self, state: StateId, plan: &Plan, opening: &Opening) -> u32 {
        let kernel = &self.kernels[state][1..];
        self.sources.clear();
        let mut first_target = 0;
        if !plan.fixed_entries.is_empty() {
            self.key.clear();
            self.key
                .extend(plan.fixed_entries.iter().map(|fixed| fixed.0));
            for &(entry, position) in &plan.lent_entries {
                let (entry, lent) = (&mut self.key[entry as usize], kernel[position as usize]);
                *entry = self
                    .lookaheads
                    .union(LookaheadId(*entry), LookaheadId(lent))
                    .0;
            }
            self.key.push(plan.opening.0);
            let (closure, is_new) = self.closure_keys.intern(&self.key);
            if is_new {
                self.closures
                    .push((self.slots.len() as u32, self.targets.len() as u32));
                self.targets
                    .resize(self.targets.len() + opening.successors.len(), UNKNOWN);
                for slot in &opening.slots {
                    let entries = slot
                        .entries
                        .iter()
                        .map(|&entry| LookaheadId(self.key[entry as usize]));
                    self.slots
                        .push(entries.fold(slot.fixed, |all, one| self.lookaheads.union(all, one)));
                }
            }
            let first_slot;
            (first_slot, first_target) = self.closures[closure.index()];
            self.sources
                .extend(&self.slots[first_slot as usize..][..opening.slots.len()]);
        }
        self.sources
            .extend(kernel.iter().map(|&lookahead| LookaheadId(lookahead)));
        first_target
    }

    /// Finds the state's targets in order of symbol, which fixes the numbers of new states.
    pub fn follow(
        &mut self,
        state: StateId,
        plan: &Plan,
        opening: &Opening,
        shared_targets: u32,
        cores: &Cores,
    ) {
        self.steps += self.sources.len() + opening.successors.len();
        for (successor, column) in successors(plan, opening) {
            match column {
                Column::Own(_) => {
                    let target = self.state(Some(state), successor, cores);
                    self.targets.push(target);
                }
                Column::Shared(offset) => {
                    let index = (shared_targets + offset) as usize;
                    if self.targets[index] == UNKNOWN {
                        self.targets[index] = self.state(Some(state), successor, cores);
                    }
                }
            }
        }
    }

    fn state(&mut self, parent: Option<StateId>, successor: &Successor, cores: &Cores) -> StateId {
        self.key.clear();
        self.steps += STEPS_PER_LOOKUP + successor.sources.len();
        self.key.push(cores.identity(successor.core).0);
        for &(position, source) in &successor.sources {
            let lookahead = self.sources[source as usize];
            match self.key.get_mut(position as usize + 1) {
                Some(known) => *known = self.lookaheads.union(LookaheadId(*known), lookahead).0,
                None => self.key.push(lookahead.0),
            }
        }
        let (id, is_new) = self.kernels.intern(&self.key);
        if is_new {
            self.origins.push(Origin {
                core: successor.core,
                parent,
                symbol: Some(successor.symbol),
            });
        }
        id
    }
}
