//! Builds a lexer by running the automata of all valid tokens side by side.

use treewright_tables::{ClassId, Dfa, LexState, LexStateId, SymbolId};

use super::alphabet::Alphabet;
use super::odd_input::OddInput;
use super::overlay::Overlay;
use super::token_dfa::{Edge, ProgressId, TokenDfas};
use super::{minimize, pack};
use crate::error::GrammarError;
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, SliceInterner};

/// A lexer state over the grammar's whole alphabet.
pub(super) struct State {
    pub token: SymbolId,
    /// Sorted by class.
    pub runs: Vec<Run>,
}

/// A transition on consecutive classes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Run {
    pub first: ClassId,
    pub last: ClassId,
    pub target: u32,
    pub skip: bool,
}

/// The characters on which a state does one thing.
pub(super) struct Transition {
    /// In rising order.
    pub classes: Vec<u32>,
    pub target: u32,
    pub skip: bool,
}

/// Appends a run, joining it to the last where it can.
pub(super) fn push_run(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last)
            if (last.last + 1, last.target, last.skip) == (run.first, run.target, run.skip) =>
        {
            last.last = run.last;
        }
        _ => runs.push(run),
    }
}

/// Returns the minimal lexer and its start state for each of `token_sets`, the first being state 0.
/// `ids` gives each terminal's id in the tables.
pub(crate) fn build_lexer(
    syntax: &Syntax,
    dfas: &TokenDfas,
    token_sets: &[BitSet],
    ids: &[SymbolId],
) -> Result<(Dfa, Vec<LexStateId>), GrammarError> {
    let work = &Work::new(limits::LEXER_WORK);
    let mut builder = Builder {
        work,
        dfas,
        ids,
        subsets: SliceInterner::default(),
        overlay: Overlay::new(dfas.alphabet.class_count),
        odd_input: OddInput::new(dfas, work),
    };
    let start = |tokens: &BitSet| {
        let member = |token| {
            if token == syntax.end {
                AWAITING_END
            } else {
                dfas.start(token)
            }
        };
        let members: Vec<ProgressId> = tokens.ones().map(Sym::new).map(member).collect();
        builder.subsets.intern(&members).0
    };
    let starts: Vec<u32> = token_sets.iter().map(start).collect();

    let mut states = Vec::new();
    while states.len() < builder.subsets.len() {
        limits::UNMERGED_LEX_STATES.check(builder.subsets.len())?;
        limits::UNMERGED_LEX_WORDS.check(builder.subsets.element_count())?;
        states.push(builder.state(states.len() as u32)?);
    }
    stop_at_end_of_input(&mut states);
    let blocks = minimize::equivalent_states(&states, work)?;
    pack::pack(&dfas.alphabet, &states, &blocks, &starts)
}

/// Leads a subset in which the end of input is valid: only separators have been read so far.
const AWAITING_END: ProgressId = ProgressId(u32::MAX);

struct Builder<'a> {
    dfas: &'a TokenDfas,
    ids: &'a [SymbolId],
    work: &'a Work,
    /// How far each live token has got, in token order.
    subsets: SliceInterner<u32, ProgressId>,
    overlay: Overlay,
    odd_input: OddInput<'a>,
}

impl Builder<'_> {
    fn state(&mut self, id: u32) -> Result<State, GrammarError> {
        let subset = &self.subsets[id];
        let awaits_end = subset.first() == Some(&AWAITING_END);
        let members = subset[usize::from(awaits_end)..]
            .iter()
            .map(|&id| &self.dfas[id]);
        let winner = members.clone().filter(|m| m.complete).map(|m| m.rank).max();
        let among_separators = members.clone().any(|member| member.among_separators);
        let token = match winner {
            Some(winner) => self.ids[winner.token().index()],
            None if members.len() == 0 => 0,
            None => LexState::NO_TOKEN,
        };

        let edges: Vec<&Edge> = members.flat_map(|member| &member.edges).collect();
        for (layer, edge) in (0..).zip(&edges) {
            self.overlay
                .add(layer, edge.classes.ones().map(|class| class as u32));
            self.work
                .spend(self.overlay.take_steps() + edge.classes.len() / 64)?;
        }
        let mut transitions = Vec::new();
        let mut next = Vec::new();
        for region in self.overlay.take_regions() {
            let taken = || region.layers.iter().map(|&layer| edges[layer as usize]);
            let skip = taken().all(|edge| edge.separator);
            if self.dfas.goes_on(winner, among_separators, taken()) {
                next.clear();
                next.extend((awaits_end && skip).then_some(AWAITING_END));
                next.extend(taken().map(|edge| edge.target));
                let target = self.subsets.intern(&next).0;
                transitions.push(Transition {
                    classes: region.points,
                    target,
                    skip,
                });
            }
        }
        let at_end = awaits_end.then(|| self.subsets.intern(&[]).0);
        let runs = self.runs(&transitions, at_end)?;
        self.work.spend(runs.len() * size_of::<Run>())?;
        Ok(State { token, runs })
    }

    fn runs(
        &self,
        transitions: &[Transition],
        at_end: Option<u32>,
    ) -> Result<Vec<Run>, GrammarError> {
        let single = |class: ClassId, target, skip| Run {
            first: class,
            last: class,
            target,
            skip,
        };
        let like = |class, model: &Transition| single(class, model.target, model.skip);
        let odd = self.odd_input.treatment(transitions)?;
        let mut singles: Vec<Run> = Vec::new();
        let at_end = at_end.map(|target| single(Dfa::END_OF_INPUT, target, false));
        singles.extend(at_end.or(odd.end_of_input.map(|t| like(Dfa::END_OF_INPUT, t))));
        singles.extend(odd.undecodable.map(|t| like(Dfa::UNDECODABLE, t)));
        singles.extend(odd.nul.map(|t| like(Alphabet::NUL, t)));
        for transition in transitions {
            let classes = transition.classes.iter().map(|&class| class as ClassId);
            let ordinary = classes.filter(|&class| class != Alphabet::NUL);
            singles.extend(ordinary.map(|class| like(class, transition)));
        }
        singles.sort_by_key(|run| run.first);
        let mut runs = Vec::new();
        singles.into_iter().for_each(|run| push_run(&mut runs, run));
        Ok(runs)
    }
}

/// The end of input is never consumed, so a lexer that took it twice might take it for ever.
fn stop_at_end_of_input(states: &mut [State]) {
    let at_end = |state: &State| {
        state
            .runs
            .first()
            .copied()
            .filter(|r| r.first == Dfa::END_OF_INPUT)
    };
    let takes_end: Vec<bool> = states.iter().map(|state| at_end(state).is_some()).collect();
    for state in states {
        match at_end(state) {
            Some(run) if !takes_end[run.target as usize] => {}
            Some(run) if run.last == run.first => drop(state.runs.remove(0)),
            Some(_) => state.runs[0].first += 1,
            None => {}
        }
    }
}
