//! The actions of a state on every token, as a few sets of tokens that share a cell.
//!
//! A row leaves out where shifts lead, so it depends only on the core and on the lookaheads of its
//! finished items, and many states have the same one.

use super::items::ItemId;
use super::lookaheads::{LookaheadId, Lookaheads};
use super::plans::{CoreId, Finished, Plan, Plans};
use super::resolve::{Move, Resolver};
use super::{Corners, STEPS_PER_LOOKUP};
use crate::error::GrammarError;
use crate::limits;
use crate::prepare::{Sym, Syntax};
use crate::support::{
    BitSet, Id, IndexMap, IndexSet, Interner, SliceInterner, define_id, words_of,
};

/// What resolving a dispute costs in small allocations, whatever its size.
const STEPS_PER_DISPUTE: usize = 100;

define_id!(RowId);
define_id!(CellId);
define_id!(TokenSetId);
define_id!(DisputeId);

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Row {
    /// Every token with an action.
    pub tokens: TokenSetId,
    /// Those whose cell ends in a shift to another state.
    pub shifted: TokenSetId,
    /// Disjoint sets, sorted by cell.
    pub cells: Box<[(CellId, TokenSetId)]>,
    /// None unless the word token is expected.
    pub reserved_set: Option<u16>,
    /// Some finished item is reduced only at the end of input.
    pub needs_eof: bool,
}

/// Several actions for one token in one core, and what precedence made of them.
pub(super) struct Dispute {
    pub id: DisputeId,
    pub token: Sym,
    cell: CellId,
    /// The items still in conflict.
    pub contenders: Vec<ItemId>,
}

pub(super) struct Rows<'a> {
    syntax: &'a Syntax,
    corners: &'a Corners,
    pub rows: Interner<RowId, Row>,
    pub cells: Interner<CellId, Vec<Move>>,
    pub token_sets: Interner<TokenSetId, BitSet>,
    /// The tokens that begin a non-terminal extra.
    extra_openers: BitSet,
    extra_tokens: BitSet,
    /// A core followed by the lookaheads of its finished items.
    situations: SliceInterner<u32, u32>,
    /// For each situation, its row and its disputes that still have contenders.
    outcomes: Vec<(RowId, Box<[DisputeId]>)>,
    /// A core and a token, followed by the positions of the finished items that it can follow.
    dispute_keys: SliceInterner<DisputeId, u32>,
    disputes: Vec<Dispute>,
    key: Vec<u32>,
    /// How many cells all rows have, and how many contenders all disputes.
    member_count: usize,
    pub steps: usize,
}

impl<'a> Rows<'a> {
    pub fn new(syntax: &'a Syntax, corners: &'a Corners, extra_openers: BitSet) -> Self {
        let extra_tokens = syntax
            .extras
            .iter()
            .copied()
            .filter(|&extra| !syntax.is_rule(extra));
        Self {
            syntax,
            corners,
            rows: Interner::default(),
            cells: Interner::default(),
            token_sets: Interner::default(),
            extra_openers,
            extra_tokens: syntax.terminal_set(extra_tokens),
            situations: SliceInterner::default(),
            outcomes: Vec::new(),
            dispute_keys: SliceInterner::default(),
            disputes: Vec::new(),
            key: Vec::new(),
            member_count: 0,
            steps: 0,
        }
    }

    /// Roughly its memory, in 32-bit words.
    pub fn word_count(&self) -> usize {
        let keys = self.situations.element_count() + self.dispute_keys.element_count();
        let records = self.outcomes.len() + self.rows.len() + self.disputes.len();
        let sets = self.token_sets.len() * words_of(&self.extra_tokens);
        keys + 16 * records + 2 * self.member_count + sets
    }

    pub fn tokens(&self, row: RowId) -> &BitSet {
        &self.token_sets[self.rows[row].tokens]
    }

    pub fn ends_extra(&self, row: RowId) -> bool {
        self.tokens(row)
            .contains(self.syntax.end_of_extra().index())
    }

    /// The row of a state whose lookaheads are `sources`, and its conflicts.
    pub fn row(
        &mut self,
        core: CoreId,
        sources: &[LookaheadId],
        plans: &Plans,
        lookaheads: &Lookaheads,
    ) -> Result<(RowId, impl Iterator<Item = &Dispute>), GrammarError> {
        let finished = &plans.get(core).0.finished;
        self.key.clear();
        self.key.push(core.0);
        self.key
            .extend(finished.iter().map(|f| sources[f.source as usize].0));
        let (situation, is_new) = self.situations.intern(&self.key);
        if is_new {
            let outcome = self.build(core, sources, plans, lookaheads)?;
            self.outcomes.push(outcome);
        }
        let (row, conflicts) = &self.outcomes[situation.index()];
        Ok((*row, conflicts.iter().map(|id| &self.disputes[id.index()])))
    }

    fn build(
        &mut self,
        core: CoreId,
        sources: &[LookaheadId],
        plans: &Plans,
        lookaheads: &Lookaheads,
    ) -> Result<(RowId, Box<[DisputeId]>), GrammarError> {
        let (syntax, plan) = (self.syntax, plans.get(core).0);
        let mut reserved_set = plan.word_reserved_set;
        let (mut tokens, mut disputed) = (plan.shifted.clone(), syntax.terminal_set([]));
        let mut followers = Vec::with_capacity(plan.finished.len());
        for finished in &plan.finished {
            let lookahead = sources[finished.source as usize];
            if lookaheads.has_word(lookahead) {
                reserved_set = reserved_set.max(Some(lookaheads[lookahead].reserved_set));
            }
            let mut follow = &lookaheads[lookahead].tokens;
            if plans.items[finished.item].needs_eof {
                let can_end = follow.contains(syntax.end.index());
                let only = if can_end {
                    lookaheads.before(syntax.end)
                } else {
                    Lookaheads::NONE
                };
                follow = &lookaheads[only].tokens;
            }
            if !tokens.is_disjoint(follow) {
                disputed.extend(tokens.intersection(follow));
            }
            tokens.union_with(follow);
            followers.push(follow);
        }

        let mut cells = Cells::default();
        let shift = Move::Shift { repetition: false };
        fill(&mut cells, &mut self.cells, shift, &plan.shifted, &disputed);
        for (finished, follow) in plan.finished.iter().zip(&followers) {
            fill(
                &mut cells,
                &mut self.cells,
                finished.action,
                follow,
                &disputed,
            );
        }
        self.steps += (2 + followers.len()) * words_of(&tokens);
        let mut conflicts = Vec::new();
        for token in disputed.ones() {
            self.steps += STEPS_PER_LOOKUP + followers.len();
            limits::PARSER_WORK.check(self.steps)?;
            let id = self.dispute(core, Sym::new(token), &followers, plans);
            let dispute = &self.disputes[id.index()];
            cells
                .entry(dispute.cell)
                .or_insert_with(|| syntax.terminal_set([]))
                .insert(token);
            conflicts.extend((!dispute.contenders.is_empty()).then_some(id));
        }

        self.member_count += cells.len() + conflicts.len();

        if !tokens.contains(syntax.end_of_extra().index()) {
            let (openers, extras) = (&self.extra_openers, &self.extra_tokens);
            for (action, valid) in [(shift, openers), (Move::ShiftExtra, extras)] {
                fill(&mut cells, &mut self.cells, action, valid, &tokens);
                tokens.union_with(valid);
            }
        } else if tokens.count_ones(..) > 1 {
            return Err(ambiguous_extra(syntax, plan, plans));
        }
        let needs_eof = plan.finished.iter().any(|f| plans.items[f.item].needs_eof);
        Ok((
            self.intern(cells, tokens, reserved_set, needs_eof),
            conflicts.into(),
        ))
    }

    fn dispute(
        &mut self,
        core: CoreId,
        token: Sym,
        followers: &[&BitSet],
        plans: &Plans,
    ) -> DisputeId {
        self.key.clear();
        self.key.extend([core.0, token.0]);
        let positions = (0..)
            .zip(followers)
            .filter(|(_, set)| set.contains(token.index()));
        self.key
            .extend(positions.map(|(position, _): (u32, _)| position));
        let (id, is_new) = self.dispute_keys.intern(&self.key);
        if is_new {
            let plan = plans.get(core).0;
            let finished = self.key[2..]
                .iter()
                .map(|&position| &plan.finished[position as usize]);
            let finished: Vec<&Finished> = finished.collect();
            let resolver = Resolver {
                syntax: self.syntax,
                corners: self.corners,
                items: &plans.items,
            };
            let resolution = resolver.resolve(plan, token, &finished);
            self.steps +=
                STEPS_PER_DISPUTE + plan.unfinished.len() + finished.len() * resolution.moves.len();
            self.member_count += resolution.contenders.len();
            let cell = self.cells.intern(resolution.moves);
            self.disputes.push(Dispute {
                id,
                token,
                cell,
                contenders: resolution.contenders,
            });
        }
        id
    }

    fn intern(
        &mut self,
        mut cells: Cells,
        tokens: BitSet,
        reserved_set: Option<u16>,
        needs_eof: bool,
    ) -> RowId {
        cells.sort_unstable_keys();
        let mut shifted = self.syntax.terminal_set([]);
        for (&cell, set) in &cells {
            if let Some(Move::Shift { .. }) = self.cells[cell].last() {
                shifted.union_with(set);
            }
        }
        let sets = &mut self.token_sets;
        self.rows.intern(Row {
            tokens: sets.intern(tokens),
            shifted: sets.intern(shifted),
            cells: cells
                .into_iter()
                .map(|(cell, set)| (cell, sets.intern(set)))
                .collect(),
            reserved_set,
            needs_eof,
        })
    }
}

type Cells = IndexMap<CellId, BitSet>;

/// Gives `action` alone to the `tokens` that are not in `except`.
fn fill(
    cells: &mut Cells,
    ids: &mut Interner<CellId, Vec<Move>>,
    action: Move,
    tokens: &BitSet,
    except: &BitSet,
) {
    if !tokens.is_subset(except) {
        let mut own = tokens.clone();
        own.difference_with(except);
        let cell = ids.intern_ref([action].as_slice());
        cells
            .entry(cell)
            .and_modify(|set| set.union_with(&own))
            .or_insert(own);
    }
}

fn ambiguous_extra(syntax: &Syntax, plan: &Plan, plans: &Plans) -> GrammarError {
    let items = plan
        .finished
        .iter()
        .map(|f| &f.item)
        .chain(&plan.unfinished);
    let rules: IndexSet<String> = items
        .map(|&item| syntax.origin(plans.items[item].rule))
        .collect();
    GrammarError::ExtraEndIsAmbiguous {
        rules: rules.into_iter().collect(),
    }
}
