//! Partitions the canonical states into blocks that can each become one state.
//!
//! Blocks start as all states with the same items, and are split twice: first where rows cannot be
//! united, then where successors lie in different blocks. Being mergeable is not transitive, so the
//! first result depends on the order of the tests; and lexers are pooled in an order that depends
//! on the blocks' numbers. Both orders are Tree-sitter's: take the blocks in turn, keep each state
//! that suits those kept before it, and append the others as one new block.

use super::Automaton;
use super::automaton::{Column, StateId};
use super::mergeable::Mergeable;
use super::plans::CoreId;
use crate::error::GrammarError;
use crate::lex::Relations;
use crate::limits;
use crate::limits::Work;
use crate::prepare::Sym;
use crate::support::{BitSet, Id, IndexMap};

pub(crate) struct Partition {
    /// Block 0 is the error state alone, and block 1 the start state.
    pub(super) blocks: Vec<Vec<StateId>>,
    pub(super) block_of: Vec<u32>,
}

/// Merges nothing.
pub(crate) fn singletons(automaton: &Automaton) -> Partition {
    let count = automaton.states.len() as u32;
    Partition {
        blocks: (0..count).map(|state| vec![StateId(state)]).collect(),
        block_of: (0..count).collect(),
    }
}

/// Where only one state expects the end of input, that is tested as if it were the token `end_as`.
pub(crate) fn merge_states(
    automaton: &Automaton,
    relations: &Relations,
    keywords: &BitSet,
    end_as: Sym,
) -> Result<Partition, GrammarError> {
    let work = &Work::new(limits::PARSER_WORK);
    let mut by_items: IndexMap<CoreId, Vec<StateId>> = IndexMap::default();
    let mut block_of = Vec::with_capacity(automaton.states.len());
    for state in (0..automaton.states.len()).map(StateId::new) {
        let entry = by_items.entry(automaton.identity(state));
        block_of.push(entry.index() as u32);
        entry.or_default().push(state);
    }
    let mut partition = Partition {
        blocks: by_items.into_values().collect(),
        block_of,
    };
    let mergeable = Mergeable::new(
        automaton.syntax,
        &automaton.rows,
        relations,
        keywords,
        end_as,
        work,
    )?;
    partition.split_by_rows(automaton, &mergeable, work)?;
    partition.split_by_successors(automaton, work)?;
    Ok(partition)
}

impl Partition {
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn split_by_rows(
        &mut self,
        automaton: &Automaton,
        mergeable: &Mergeable,
        work: &Work,
    ) -> Result<(), GrammarError> {
        let row_of = |state: StateId| automaton.states[state.index()].row;
        // For each row, the block (counted from 1) in which it was last judged, and who objected.
        let mut verdicts = vec![(0, None); automaton.rows.rows.len()];
        let mut block = 0;
        while let Some(members) = self.blocks.get_mut(block) {
            block += 1;
            if members.len() == 1 {
                continue;
            }
            let mut members = std::mem::take(members);
            let shifts = automaton.columns(members[0]);
            let shifts = shifts.take_while(|&(symbol, _)| !automaton.syntax.is_rule(symbol));
            let shifts = self.destinations(automaton, members[0], shifts.map(|(_, column)| column));

            work.spend(members.len() * (4 + shifts.len()))?;

            let mut company = mergeable.company_of(row_of(members[0]));
            let mut leavers: Vec<(usize, StateId)> = Vec::new();
            members.retain(|&state| {
                let row = row_of(state);
                let (judged_in, verdict) = verdicts[row.index()];
                let mut objector = if judged_in == block {
                    verdict
                } else {
                    mergeable.objector(&company, row)
                };
                // The kept states all shift alike, so the first speaks for them on that.
                if objector != Some(0) && !self.leads_to(automaton, state, &shifts) {
                    objector = Some(0);
                } else if judged_in != block {
                    verdicts[row.index()] = (block, objector);
                    if objector.is_none() {
                        mergeable.admit(&mut company, row);
                    }
                }
                leavers.extend(objector.map(|objector| (objector, state)));
                objector.is_none()
            });
            self.blocks[block - 1] = members;
            leavers.sort_by_key(|&(objector, _)| objector);
            self.append(leavers.into_iter().map(|(_, state)| state).collect());
        }
        Ok(())
    }

    /// A block is tested again only on the transitions whose target block has split since its last
    /// test, which a clock keeps track of.
    fn split_by_successors(
        &mut self,
        automaton: &Automaton,
        work: &Work,
    ) -> Result<(), GrammarError> {
        let mut clock = 1;
        let mut split_at = vec![clock; self.blocks.len()];
        let mut tested_at = vec![0; self.blocks.len()];
        loop {
            let (clock_before, mut block) = (clock, 0);
            while let Some(members) = self.blocks.get(block) {
                let last_test = std::mem::replace(&mut tested_at[block], clock);
                block += 1;
                if members.len() == 1 {
                    continue;
                }
                let columns = automaton.columns(members[0]).map(|(_, column)| column);
                let mut suspects = self.destinations(automaton, members[0], columns);
                suspects.retain(|&(_, target)| split_at[target as usize] > last_test);
                work.spend(automaton.successor_count(members[0]) + members.len() * suspects.len())?;
                if suspects.is_empty() {
                    continue;
                }
                let stays = |&&state: &&StateId| self.leads_to(automaton, state, &suspects);
                let (kept, leavers): (Vec<StateId>, Vec<StateId>) = members.iter().partition(stays);
                if !leavers.is_empty() {
                    clock += 1;
                    split_at[block - 1] = clock;
                    split_at.push(clock);
                    tested_at.push(last_test);
                    self.blocks[block - 1] = kept;
                    self.append(leavers);
                }
            }
            work.spend(block)?;
            if clock == clock_before {
                return Ok(());
            }
        }
    }

    /// The block that each of the columns leads to from `state`.
    fn destinations(
        &self,
        automaton: &Automaton,
        state: StateId,
        columns: impl Iterator<Item = Column>,
    ) -> Vec<(Column, u32)> {
        columns
            .map(|column| {
                (
                    column,
                    self.block_of[automaton.target(state, column).index()],
                )
            })
            .collect()
    }

    fn leads_to(
        &self,
        automaton: &Automaton,
        state: StateId,
        destinations: &[(Column, u32)],
    ) -> bool {
        let agrees = |&(column, block): &(Column, u32)| {
            self.block_of[automaton.target(state, column).index()] == block
        };
        destinations.iter().all(agrees)
    }

    fn append(&mut self, members: Vec<StateId>) {
        if !members.is_empty() {
            for state in &members {
                self.block_of[state.index()] = self.blocks.len() as u32;
            }
            self.blocks.push(members);
        }
    }
}
