//! Writes a lexer in its final form: one state per block, and only the classes that it tells apart.

use treewright_tables::{ClassId, Dfa, LexEdge, LexState, LexStateId};

use super::alphabet::Alphabet;
use super::lexer::{Run, State, push_run};
use super::minimize::runs_between_blocks;
use super::overlay::Overlay;
use crate::error::GrammarError;
use crate::limits;
use crate::support::{HashMap, IndexMap, IndexSet};

/// Returns the lexer and the new number of each of `starts`.
pub(super) fn pack(
    alphabet: &Alphabet,
    states: &[State],
    blocks: &[u32],
    starts: &[u32],
) -> Result<(Dfa, Vec<LexStateId>), GrammarError> {
    let (states, starts) = reachable_blocks(states, blocks, starts);
    limits::LEX_STATES.check(states.len())?;
    let classes = coarsest_classes(alphabet, &states);
    let mut dfa = Dfa {
        class_count: classes.iter().max().map_or(0, |last| last + 1),
        ..Dfa::default()
    };
    for (code_points, class) in alphabet.intervals() {
        let class = classes[usize::from(class)];
        dfa.ascii_classes
            .resize(code_points.end.min(128) as usize, class);
        if code_points.end > 128 && dfa.range_classes.last() != Some(&class) {
            dfa.range_starts.push(code_points.start.max(128));
            dfa.range_classes.push(class);
        }
    }

    let mut shared: HashMap<Vec<Run>, u32> = HashMap::default();
    for state in &states {
        let runs = reclassified(&state.runs, &classes);
        let edge_count = runs.len() as u16;
        let first_edge = *shared.entry(runs).or_insert_with_key(|runs| {
            dfa.edges.extend(runs.iter().map(|run| LexEdge {
                first_class: run.first,
                last_class: run.last,
                target: run.target as LexStateId,
                skip: run.skip,
            }));
            (dfa.edges.len() - runs.len()) as u32
        });
        dfa.states.push(LexState {
            first_edge,
            edge_count,
            token: state.token,
        });
    }
    Ok((
        dfa,
        starts
            .into_iter()
            .map(|start| start as LexStateId)
            .collect(),
    ))
}

/// One state for each block, numbered breadth first from the starts.
fn reachable_blocks(states: &[State], blocks: &[u32], starts: &[u32]) -> (Vec<State>, Vec<u32>) {
    let mut member_of = vec![0; states.len()];
    for (id, &block) in blocks.iter().enumerate() {
        member_of[block as usize] = id;
    }
    let mut order: IndexSet<u32> = IndexSet::default();
    let number = |&start: &u32| order.insert_full(blocks[start as usize]).0 as u32;
    let starts = starts.iter().map(number).collect();
    let mut reached = Vec::new();
    while let Some(&block) = order.get_index(reached.len()) {
        let state = &states[member_of[block as usize]];
        let mut runs = runs_between_blocks(state, blocks);
        for run in &mut runs {
            run.target = order.insert_full(run.target).0 as u32;
        }
        reached.push(State {
            token: state.token,
            runs,
        });
    }
    (reached, starts)
}

/// The new class of each of the alphabet's. New classes first appear in rising order.
fn coarsest_classes(alphabet: &Alphabet, states: &[State]) -> Vec<ClassId> {
    let mut class_sets = IndexSet::default();
    let mut by_effect: IndexMap<(u32, bool), Vec<(ClassId, ClassId)>> = IndexMap::default();
    for state in states {
        for run in &state.runs {
            by_effect
                .entry((run.target, run.skip))
                .or_default()
                .push((run.first, run.last));
        }
        class_sets.extend(by_effect.drain(..).map(|(_, set)| set));
    }
    let fixed = [Dfa::END_OF_INPUT, Dfa::UNDECODABLE].map(|class| vec![(class, class)]);
    class_sets.extend(fixed);
    class_sets.insert(vec![(0, (alphabet.class_count - 1) as ClassId)]);

    let mut overlay = Overlay::new(alphabet.class_count);
    for set in class_sets {
        overlay.add(
            0,
            set.into_iter()
                .flat_map(|(first, last)| first.into()..=last.into()),
        );
    }
    let mut classes = vec![0; alphabet.class_count];
    for (new, region) in (0..).zip(overlay.take_regions()) {
        region
            .points
            .into_iter()
            .for_each(|old| classes[old as usize] = new);
    }
    classes
}

fn reclassified(runs: &[Run], classes: &[ClassId]) -> Vec<Run> {
    let mut result: Vec<Run> = Vec::new();
    for &run in runs {
        for &class in &classes[run.first.into()..=run.last.into()] {
            // Old classes that became one behave alike, so the first speaks for them all.
            if result.last().is_none_or(|last| class > last.last) {
                push_run(
                    &mut result,
                    Run {
                        first: class,
                        last: class,
                        ..run
                    },
                );
            }
        }
    }
    result
}
