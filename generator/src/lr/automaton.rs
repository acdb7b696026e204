//! The canonical LR(1) automaton, built breadth first.
//!
//! A state is a core and one lookahead id for each kernel item. Its transitions come in two parts:
//! its own, in which a kernel item takes part, and those of its *closure*, which is an opening with
//! its slots filled. States with equal closures share the second part, which is most of the table.

use super::Corners;
use super::declared::Declarations;
use super::lookaheads::{LookaheadId, Lookaheads};
use super::openings::Opening;
use super::plans::{CoreId, Cores, Plan, Plans, Shift, Successor};
use super::rows::{RowId, Rows};
use crate::node_types::Contents;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, SliceInterner, bit_set, define_id};
use crate::{GrammarError, Warning, limits};

define_id!(
    /// A state before merging. 0 is the error state and 1 the start state.
    StateId
);
define_id!(ClosureId);

pub(crate) struct Automaton<'a> {
    pub(super) syntax: &'a Syntax,
    pub(super) plans: Plans<'a>,
    pub(super) rows: Rows<'a>,
    pub(super) origins: Vec<Origin>,
    pub(super) states: Vec<State>,
    /// Where each token that begins a non-terminal extra leads, sorted by token.
    pub(super) extra_starts: Vec<(Sym, StateId)>,
    /// The targets of all states' own successors, and of all closures' successors.
    targets: Vec<StateId>,
}

/// A state's items, and how it was first reached.
pub(super) struct Origin {
    pub core: CoreId,
    pub parent: Option<StateId>,
    pub symbol: Option<Sym>,
}

#[derive(Clone, Copy)]
pub(super) struct State {
    pub row: RowId,
    /// Where the targets of its plan's successors start.
    own_targets: u32,
    /// Where the targets of its opening's successors start.
    shared_targets: u32,
}

/// Where a transition's target is kept. It is the same for all states that may be merged.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Own(u32),
    Shared(u32),
}

/// No transition leads to the error state, so it can mark a target that is not yet known.
const UNKNOWN: StateId = StateId(0);

impl<'a> Automaton<'a> {
    pub fn build(
        syntax: &'a Syntax,
        contents: &'a Contents,
        corners: &'a Corners,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, GrammarError> {
        let mut lookaheads = Lookaheads::new(syntax, corners);
        let mut plans = Plans::new(syntax, contents, &mut lookaheads);
        let mut frontier = Frontier::new(lookaheads);
        let extra_starts = frontier.add_roots(syntax, &mut plans)?;
        let extra_openers = syntax.terminal_set(extra_starts.iter().map(|&(token, _)| token));
        let mut rows = Rows::new(syntax, corners, extra_openers);
        let mut declarations = Declarations::new(syntax);

        let mut states = Vec::new();
        while let Some(&Origin { core, .. }) = frontier.origins.get(states.len()) {
            limits::UNMERGED_PARSE_STATES.check(frontier.origins.len())?;
            limits::UNMERGED_PARSE_WORDS.check(frontier.word_count())?;
            let id = StateId::new(states.len());
            plans.prepare(core, &mut frontier.lookaheads)?;
            let (plan, opening) = plans.get(core);
            let shared_targets = frontier.close(id, plan, opening);
            let own_targets = frontier.targets.len() as u32;
            frontier.follow(id, plan, opening, shared_targets, &plans.cores);

            let (row, conflicts) =
                rows.row(core, &frontier.sources, &plans, &frontier.lookaheads)?;
            for conflict in conflicts {
                declarations.check(conflict, id, &frontier.origins, &plans)?;
            }
            states.push(State {
                row,
                own_targets,
                shared_targets,
            });
        }
        warnings.extend(declarations.unneeded());
        let Frontier {
            origins, targets, ..
        } = frontier;
        Ok(Self {
            syntax,
            plans,
            rows,
            origins,
            states,
            extra_starts,
            targets,
        })
    }

    /// The symbols that have an entry in some state.
    pub fn used_symbols(&self) -> BitSet {
        let symbols = self
            .plans
            .all_successors()
            .map(|successor| successor.symbol);
        let symbols = symbols.chain(self.syntax.extras.iter().copied());
        let mut used = bit_set(self.syntax.symbols.len(), symbols);
        self.rows
            .token_sets
            .iter()
            .for_each(|tokens| used.union_with(tokens));
        used
    }

    /// For each terminal, those that are valid beside it in some state; and the same for only the
    /// states where the word token is not valid.
    pub fn tokens_together(&self) -> (Vec<BitSet>, Vec<BitSet>) {
        let (mut with_word, mut without_word) =
            (self.syntax.terminal_matrix(), self.syntax.terminal_matrix());
        let sets = &self.rows.token_sets;
        let distinct = bit_set(sets.len(), self.rows.rows.iter().map(|row| row.tokens));
        for tokens in distinct.ones().map(|id| &sets[Id::new(id)]) {
            let has_word = self
                .syntax
                .word
                .is_some_and(|word| tokens.contains(word.index()));
            let matrix = if has_word {
                &mut with_word
            } else {
                &mut without_word
            };
            tokens
                .ones()
                .for_each(|token| matrix[token].union_with(tokens));
        }
        for (all, more) in with_word.iter_mut().zip(&without_word) {
            all.union_with(more);
        }
        (with_word, without_word)
    }

    /// Equal for states with the same items.
    pub(super) fn identity(&self, state: StateId) -> CoreId {
        self.plans.cores.identity(self.origins[state.index()].core)
    }

    /// The transitions of `state` by symbol, without the shifts that lost a conflict and the gotos
    /// that a non-terminal extra replaces.
    pub(super) fn columns(&self, state: StateId) -> impl Iterator<Item = (Sym, Column)> {
        let (plan, opening) = self.plans.get(self.origins[state.index()].core);
        let row = self.states[state.index()].row;
        let shifted = &self.rows.token_sets[self.rows.rows[row].shifted];
        let extras: &[Sym] = if self.rows.ends_extra(row) {
            &[]
        } else {
            &self.syntax.extras
        };
        let columns =
            successors(plan, opening).map(|(successor, column)| (successor.symbol, column));
        columns.filter(move |&(symbol, _)| match self.syntax.is_rule(symbol) {
            true => !extras.contains(&symbol),
            false => shifted.contains(symbol.index()),
        })
    }

    #[inline]
    pub(super) fn target(&self, state: StateId, column: Column) -> StateId {
        let state = &self.states[state.index()];
        self.targets[match column {
            Column::Own(offset) => state.own_targets + offset,
            Column::Shared(offset) => state.shared_targets + offset,
        } as usize]
    }
}

/// The plan's successors and those of the opening that they do not replace, by symbol.
fn successors<'p>(
    plan: &'p Plan,
    opening: &'p Opening,
) -> impl Iterator<Item = (&'p Successor, Column)> {
    let (mut own, mut shared) = (0, 0);
    std::iter::from_fn(move || {
        let next_shared = opening.successors.get(shared);
        match plan.successors.get(own) {
            Some(next) if next_shared.is_none_or(|other| next.symbol <= other.symbol) => {
                shared += usize::from(next_shared.is_some_and(|other| other.symbol == next.symbol));
                own += 1;
                Some((next, Column::Own(own as u32 - 1)))
            }
            _ => {
                shared += 1;
                Some((next_shared?, Column::Shared(shared as u32 - 1)))
            }
        }
    })
}

/// The states found so far, and the means to find those that follow.
struct Frontier {
    lookaheads: Lookaheads,
    /// For each state, the identity of its core followed by its kernel's lookaheads.
    kernels: SliceInterner<StateId, u32>,
    origins: Vec<Origin>,
    targets: Vec<StateId>,
    /// For each closure, its opening followed by its entries' lookaheads.
    closure_keys: SliceInterner<ClosureId, u32>,
    /// For each closure, where its slots and its targets start.
    closures: Vec<(u32, u32)>,
    slots: Vec<LookaheadId>,
    /// The lookaheads of the current state, as its plan numbers them.
    sources: Vec<LookaheadId>,
    key: Vec<u32>,
}

impl Frontier {
    fn new(lookaheads: Lookaheads) -> Self {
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
        }
    }

    fn word_count(&self) -> usize {
        self.kernels.element_count() + self.targets.len() + self.slots.len()
    }

    /// Adds the error state, the start state and the states inside non-terminal extras' first tokens.
    fn add_roots(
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
    fn close(&mut self, state: StateId, plan: &Plan, opening: &Opening) -> u32 {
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
    fn follow(
        &mut self,
        state: StateId,
        plan: &Plan,
        opening: &Opening,
        shared_targets: u32,
        cores: &Cores,
    ) {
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
