//! The canonical LR(1) automaton, built breadth first.
//!
//! A state is a core and one lookahead id for each kernel item. Its transitions come in two parts:
//! its own, in which a kernel item takes part, and those of its *closure*, which is an opening with
//! its slots filled. States with equal closures share the second part, which is most of the table.

use super::Corners;
use super::declared::{Declarations, Undeclared};
use super::frontier::Frontier;
use super::lookaheads::Lookaheads;
use super::openings::Opening;
use super::plans::{CoreId, Plan, Plans, Successor};
use super::rows::{RowId, Rows};
use crate::error::GrammarError;
use crate::limits;
use crate::node_types::Contents;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexSet, bit_set, define_id};
use crate::warning::Warning;

define_id!(
    /// A state before merging. 0 is the error state and 1 the start state.
    StateId
);

pub(crate) struct Automaton<'a> {
    pub syntax: &'a Syntax,
    /// The conflicts that `conflicts` does not allow. Their actions all stay, as if it did.
    pub undeclared: Vec<Undeclared>,
    /// How many entries of `conflicts` allow nothing.
    pub unneeded_declarations: usize,
    /// What building it took.
    pub steps: usize,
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

        let (mut states, mut steps) = (Vec::new(), 0);
        while let Some(&Origin { core, .. }) = frontier.origins.get(states.len()) {
            limits::UNMERGED_PARSE_STATES.check(frontier.origins.len())?;
            limits::UNMERGED_PARSE_WORDS.check(frontier.word_count() + rows.word_count())?;
            steps = frontier.steps() + rows.steps + plans.openings.steps + declarations.steps;
            limits::PARSER_WORK.check(steps)?;
            let id = StateId::new(states.len());
            plans.prepare(core, &mut frontier.lookaheads)?;
            let (plan, opening) = plans.get(core);
            let shared_targets = frontier.close(id, plan, opening);
            let own_targets = frontier.targets.len() as u32;
            frontier.follow(id, plan, opening, shared_targets, &plans.cores);

            let (row, conflicts) =
                rows.row(core, &frontier.sources, &plans, &frontier.lookaheads)?;
            for conflict in conflicts {
                declarations.check(conflict, id, &frontier.origins, &plans);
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
            steps,
            unneeded_declarations: declarations.unneeded().count(),
            undeclared: declarations.into_undeclared(),
            plans,
            rows,
            origins,
            states,
            extra_starts,
            targets,
        })
    }

    /// The entries of `conflicts` that would allow all that are undeclared.
    pub fn missing_declarations(&self) -> Vec<Vec<String>> {
        let entries: IndexSet<_> = self.undeclared.iter().map(|c| &c.rules).collect();
        let name = |&rule: &Sym| self.syntax.name_of(rule).to_owned();
        let names = |rules: &Vec<Sym>| rules.iter().map(name).collect();
        entries.into_iter().map(names).collect()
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
    pub fn identity(&self, state: StateId) -> CoreId {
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

    /// At least as many as its [`columns`](Self::columns).
    pub(super) fn successor_count(&self, state: StateId) -> usize {
        let (plan, opening) = self.plans.get(self.origins[state.index()].core);
        plan.successors.len() + opening.successors.len()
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
pub(super) fn successors<'p>(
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
