//! The parser that Yacc would make, and how it settles each conflict.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::automaton::{self, ACCEPT, ProductionId, Rules, State, StateId};
use crate::grammar::{Grammar, Precedence, RECOVERY, Resolution, RuleId, Symbol, Tie, TokenId};
use crate::report::{Fault, Spot};

/// A state and a lookahead.
pub(super) type Cell = (StateId, TokenId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Shift,
    Reduce(ProductionId),
}

pub(super) struct Conflict {
    /// None under `%nonassoc`, and several only in a parser that forks.
    pub kept: Vec<Action>,
    pub denied: Vec<Action>,
    /// Whether the rules are split to enforce it. If not, that is left to precedence.
    pub is_built_in: bool,
}

pub(super) struct Original {
    pub rules: Rules,
    pub states: Vec<State>,
    pub conflicts: BTreeMap<Cell, Conflict>,
    /// For each production, the level that Yacc gives it.
    pub levels: Vec<Option<usize>>,
    pub spot: Spot,
}

/// The next thing that the parser does which a grammar without empty productions can see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// Into this state.
    Shift(StateId),
    /// With this many empty symbols at the production's end.
    Reduce(ProductionId, usize),
    Error,
}

/// The way from a cell, through reductions of nothing, to an outcome.
pub(super) struct Run {
    pub outcome: Outcome,
    /// The states that the cell's token has met.
    pub states: Vec<StateId>,
    /// Whether a denied action leads to the same outcome, so that precedence cannot deny it.
    pub has_double: bool,
}

/// Past this, a run is taken to reduce nothing for ever.
const LONGEST_RUN: usize = 1000;

impl Original {
    pub fn new(
        grammar: &Grammar,
        resolution: &Resolution,
        transitions: &mut usize,
    ) -> Result<Self, Fault> {
        let start = &grammar.rules[grammar.start];
        let productive = productive_rules(grammar, resolution);
        let is_useful = |symbol: &Symbol| !matches!(symbol, Symbol::Rule(r) if !productive[*r]);
        let useful = (resolution.productions.iter()).filter(|p| p.symbols.iter().all(is_useful));

        let mut productions = vec![(grammar.rules.len(), vec![Symbol::Rule(grammar.start)])];
        let mut precedences = vec![None];
        for production in useful {
            productions.push((production.rule, production.symbols.clone()));
            precedences.push(production.precedence);
        }
        let rules = Rules::new(productions, grammar.rules.len() + 1, grammar.tokens.len());
        let all_tokens = FixedBitSet::from_iter(0..rules.token_count);
        let mut original = Self {
            states: automaton::build(
                &rules,
                resolution.method,
                &all_tokens,
                start.spot,
                transitions,
            )?,
            rules,
            conflicts: BTreeMap::new(),
            levels: precedences.iter().map(|p| p.map(|p| p.level)).collect(),
            spot: start.spot,
        };
        for state in 0..original.states.len() {
            if original.states[state].reductions.is_empty() {
                continue;
            }
            for token in (0..original.rules.token_count).filter(|&token| token != RECOVERY) {
                let mut denied = original.actions((state, token));
                if denied.len() > 1 {
                    let kept = settle(&denied, token, &precedences, resolution);
                    denied.retain(|action| !kept.contains(action));
                    let conflict = Conflict {
                        kept,
                        denied,
                        is_built_in: false,
                    };
                    original.conflicts.insert((state, token), conflict);
                }
            }
        }
        if original.forks() {
            original.build_in_all();
        }
        Ok(original)
    }

    pub fn forks(&self) -> bool {
        self.conflicts.values().any(|c| c.kept.len() > 1)
    }

    /// Whether any of them was not built in before.
    pub fn build_in(&mut self, cells: &[Cell]) -> bool {
        let mut has_changed = false;
        for cell in cells {
            if let Some(conflict) = self.conflicts.get_mut(cell) {
                has_changed |= !std::mem::replace(&mut conflict.is_built_in, true);
            }
        }
        has_changed
    }

    pub fn build_in_all(&mut self) -> bool {
        self.build_in(&Vec::from_iter(self.conflicts.keys().copied()))
    }

    pub fn is_left_to_precedence(&self, cell: Cell) -> bool {
        self.conflicts.get(&cell).is_some_and(|c| !c.is_built_in)
    }

    pub fn next(&self, state: StateId, symbol: Symbol) -> Option<StateId> {
        self.states[state].next.get(&symbol).copied()
    }

    /// Before any is denied. The shift comes first.
    fn actions(&self, (state, token): Cell) -> Vec<Action> {
        let shift = self.next(state, Symbol::Token(token));
        let reductions = self.states[state].reductions.iter();
        let reductions = reductions.filter(|(_, lookahead)| lookahead.contains(token));
        (shift.map(|_| Action::Shift).into_iter())
            .chain(reductions.map(|&(production, _)| Action::Reduce(production)))
            .collect()
    }

    pub fn run(&self, (state, token): Cell) -> Run {
        let mut run = Run {
            outcome: Outcome::Error,
            states: Vec::new(),
            has_double: false,
        };
        let mut others = Vec::new();
        // Each stack, and whether it was reached by a denied action.
        let mut pending = vec![(vec![state], false)];
        for _ in 0..LONGEST_RUN {
            let Some((stack, was_denied)) = pending.pop() else {
                run.has_double = others.iter().any(|other| match (*other, run.outcome) {
                    (Outcome::Shift(_), Outcome::Shift(_)) => true,
                    (other, own) => other == own,
                });
                return run;
            };
            let top = stack[stack.len() - 1];
            if !was_denied {
                run.states.push(top);
            }
            let conflict = self.conflicts.get(&(top, token));
            for action in self.actions((top, token)) {
                let is_denied = conflict.is_some_and(|c| c.denied.contains(&action));
                if is_denied && !self.is_left_to_precedence((top, token)) {
                    continue;
                }
                match (self.take(&stack, token, action), was_denied || is_denied) {
                    (Ok(outcome), true) => others.push(outcome),
                    (Ok(outcome), false) => run.outcome = outcome,
                    (Err(stack), true) => pending.insert(0, (stack, true)),
                    (Err(stack), false) => pending.push((stack, false)),
                }
            }
        }
        run.has_double = true;
        run
    }

    /// The outcome, or else the new stack. All of `stack` but its first state came from nothing.
    fn take(
        &self,
        stack: &[StateId],
        token: TokenId,
        action: Action,
    ) -> Result<Outcome, Vec<StateId>> {
        let empties = stack.len() - 1;
        let Action::Reduce(production) = action else {
            let next = self.next(stack[empties], Symbol::Token(token));
            return Ok(next.map_or(Outcome::Error, Outcome::Shift));
        };
        let (rule, symbols) = &self.rules.productions[production];
        if symbols.len() > empties || production == ACCEPT {
            return Ok(Outcome::Reduce(production, empties));
        }
        let below = &stack[..stack.len() - symbols.len()];
        match self.next(below[below.len() - 1], Symbol::Rule(*rule)) {
            Some(next) => Err([below, &[next]].concat()),
            None => Ok(Outcome::Error),
        }
    }
}

/// Yacc drops the others before it builds its automaton.
fn productive_rules(grammar: &Grammar, resolution: &Resolution) -> Vec<bool> {
    let mut productive = vec![false; grammar.rules.len()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for production in resolution.productions.iter().rev() {
            let is_known = |symbol: &Symbol| !matches!(symbol, Symbol::Rule(r) if !productive[*r]);
            let rule: RuleId = production.rule;
            if !productive[rule] && production.symbols.iter().all(is_known) {
                (productive[rule], has_grown) = (true, true);
            }
        }
    }
    productive
}

/// Precedence sets each reduction in turn against the shift. Of what is left, the shift wins, or
/// else the earliest production.
fn settle(
    actions: &[Action],
    token: TokenId,
    of_production: &[Option<Precedence>],
    resolution: &Resolution,
) -> Vec<Action> {
    let mut shifts = actions[0] == Action::Shift;
    let mut reductions = Vec::new();
    for &action in actions {
        let Action::Reduce(production) = action else {
            continue;
        };
        let verdict = match (of_production[production], resolution.precedences[token]) {
            (Some(ours), Some(theirs)) if shifts => match ours.level.cmp(&theirs.level) {
                Ordering::Greater => Tie::Reduce,
                Ordering::Less => Tie::Shift,
                Ordering::Equal => theirs.tie,
            },
            _ => Tie::Undecided,
        };
        match verdict {
            Tie::Error => return Vec::new(),
            Tie::Shift => {}
            Tie::Reduce | Tie::Undecided => reductions.push(action),
        }
        shifts &= verdict != Tie::Reduce;
        if resolution.reductions_first {
            break;
        }
    }
    let kept = shifts
        .then_some(Action::Shift)
        .into_iter()
        .chain(reductions);
    (kept.take(if resolution.forks { usize::MAX } else { 1 })).collect()
}
