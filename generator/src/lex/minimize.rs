//! Finds the lexer states that behave alike, by refining a partition.
//!
//! Only a state with a successor that has just changed blocks is looked at again, so a long chain
//! costs its length and not the square of it.

use super::lexer::{Run, State, push_run};
use crate::error::GrammarError;
use crate::limits::Work;
use crate::support::{HashMap, IndexMap};

/// The state's transitions with each target replaced by its block.
pub(super) fn runs_between_blocks(state: &State, blocks: &[u32]) -> Vec<Run> {
    let mut runs = Vec::with_capacity(state.runs.len());
    for &run in &state.runs {
        let target = blocks[run.target as usize];
        push_run(&mut runs, Run { target, ..run });
    }
    runs
}

/// A block for each state. Blocks are numbered below the number of states.
pub(super) fn equivalent_states(states: &[State], work: &Work) -> Result<Vec<u32>, GrammarError> {
    let mut predecessors = vec![Vec::new(); states.len()];
    for (id, state) in states.iter().enumerate() {
        for run in &state.runs {
            let list = &mut predecessors[run.target as usize];
            if list.last() != Some(&id) {
                list.push(id);
            }
        }
    }

    let mut blocks = vec![0; states.len()];
    let mut sizes = vec![states.len()];
    let mut stale: Vec<usize> = (0..states.len()).collect();
    while !stale.is_empty() {
        let mut alike: IndexMap<_, Vec<usize>> = IndexMap::default();
        let mut stale_counts: HashMap<u32, usize> = HashMap::default();
        for id in stale.drain(..) {
            work.spend(1 + states[id].runs.len())?;
            let runs = runs_between_blocks(&states[id], &blocks);
            alike
                .entry((blocks[id], states[id].token, runs))
                .or_default()
                .push(id);
            *stale_counts.entry(blocks[id]).or_default() += 1;
        }
        // A stale state differs from every settled one, since it leads to a block that is new. So
        // only where all are stale can some stay, and then the most do.
        alike.sort_by_cached_key(|_, members| std::cmp::Reverse(members.len()));
        for ((block, ..), members) in alike {
            if stale_counts.remove(&block) == Some(sizes[block as usize]) {
                continue;
            }
            sizes[block as usize] -= members.len();
            for &id in &members {
                blocks[id] = sizes.len() as u32;
                stale.extend(&predecessors[id]);
            }
            sizes.push(members.len());
        }
        stale.sort_unstable();
        stale.dedup();
    }
    Ok(blocks)
}
