//! Picks out the lexer states that a selection needs.

use std::collections::{BTreeMap, BTreeSet};

use treewright_tables::{ClassId, Dfa, LexState, LexStateId, ParseState, StateId, SymbolId};

use super::characters::Classes;
use super::{Automata, Selection};

/// Some states of the main lexer, or of the one for keywords.
pub struct Part {
    pub is_keywords: bool,
    pub states: Vec<State>,
}

pub struct State {
    pub id: LexStateId,
    pub is_start: bool,
    pub token: Option<SymbolId>,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub characters: String,
    pub target: LexStateId,
    pub skip: bool,
}

type States = BTreeSet<LexStateId>;

impl Automata {
    pub fn lexer_parts(&self, selection: &Selection) -> Vec<Part> {
        let (main, keywords) = (&self.tables.lexer, &self.tables.keyword_lexer);
        let keyword_start = States::from_iter((!keywords.states.is_empty()).then_some(0));
        let states = self.parse_states(selection);
        let starts: States = states
            .iter()
            .filter_map(|&state| self.lex_state(state))
            .collect();
        let parts = match selection {
            Selection::All => [
                (reachable(main, &starts), starts),
                (reachable(keywords, &keyword_start), keyword_start),
            ],
            Selection::States(_) => {
                let row = |&state| {
                    self.tables
                        .parser
                        .row(state)
                        .iter()
                        .map(|entry| entry.symbol)
                };
                let valid = states.iter().flat_map(row).collect();
                [
                    (reachable(main, &starts), starts),
                    (leading_to(keywords, &keyword_start, &valid), keyword_start),
                ]
            }
            Selection::Rule(_) | Selection::Tokens(_) => {
                let uses = self.uses(selection);
                let tokens = uses.keys().copied().collect();
                let (mut states, mut starts) = (States::new(), States::new());
                for (token, mut own_starts) in uses {
                    // Each start has its own copy of a token's states, and one copy is enough.
                    own_starts.sort_by_key(|start| !starts.contains(start));
                    let way = |start| (start, leading_to(main, &[start].into(), &[token].into()));
                    if let Some((start, way)) = own_starts
                        .into_iter()
                        .map(way)
                        .find(|(_, way)| !way.is_empty())
                    {
                        starts.insert(start);
                        states.extend(way);
                    }
                }
                [
                    (states, starts),
                    (leading_to(keywords, &keyword_start, &tokens), keyword_start),
                ]
            }
        };
        let parts = [(main, false), (keywords, true)].into_iter().zip(parts);
        let parts = parts.filter(|(_, (states, _))| !states.is_empty());
        let part = |((lexer, is_keywords), (states, starts))| Part {
            is_keywords,
            states: describe(lexer, &states, &starts),
        };
        parts.map(part).collect()
    }

    fn lex_state(&self, state: StateId) -> Option<LexStateId> {
        let start = self.tables.parser.states[usize::from(state)].lex_state;
        (start != ParseState::END_OF_EXTRA).then_some(start)
    }

    /// The selection's tokens, each with the states that the lexer looks for it from.
    fn uses(&self, selection: &Selection) -> BTreeMap<SymbolId, Vec<LexStateId>> {
        let inside: BTreeSet<StateId> = self.parse_states(selection).into_iter().collect();
        let mut uses = BTreeMap::<_, States>::new();
        for state in self.all_states().skip(1) {
            let tokens: Vec<SymbolId> = match selection {
                Selection::Tokens(tokens) => {
                    let valid = self
                        .tables
                        .parser
                        .row(state)
                        .iter()
                        .map(|entry| entry.symbol);
                    valid.filter(|token| tokens.contains(token)).collect()
                }
                _ => {
                    let steps = self
                        .transitions(state)
                        .filter(|step| inside.contains(&step.to));
                    steps
                        .map(|step| step.symbol)
                        .filter(|&symbol| self.is_token(symbol))
                        .collect()
                }
            };
            for token in tokens {
                uses.entry(token).or_default().extend(self.lex_state(state));
            }
        }
        uses.into_iter()
            .map(|(token, starts)| (token, Vec::from_iter(starts)))
            .collect()
    }
}

fn reachable(lexer: &Dfa, starts: &States) -> States {
    closure(starts.iter().copied(), |state| {
        lexer.edges_of(state).iter().map(|edge| edge.target)
    })
}

/// The states on the ways from `starts` to the end of one of `tokens`.
fn leading_to(lexer: &Dfa, starts: &States, tokens: &BTreeSet<SymbolId>) -> States {
    let states = reachable(lexer, starts);
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    for &state in &states {
        for edge in lexer.edges_of(state) {
            sources.entry(edge.target).or_default().push(state);
        }
    }
    let ends = states
        .into_iter()
        .filter(|&state| tokens.contains(&lexer.states[usize::from(state)].token));
    closure(ends, |state| {
        sources.get(&state).into_iter().flatten().copied()
    })
}

fn closure<I: Iterator<Item = LexStateId>>(
    seeds: impl Iterator<Item = LexStateId>,
    next: impl Fn(LexStateId) -> I,
) -> States {
    let (mut pending, mut seen) = (Vec::from_iter(seeds), States::new());
    while let Some(state) = pending.pop() {
        if seen.insert(state) {
            pending.extend(next(state));
        }
    }
    seen
}

fn describe(lexer: &Dfa, states: &States, starts: &States) -> Vec<State> {
    let classes = Classes::of(lexer);
    let state = |&id: &LexStateId| {
        let mut edges = BTreeMap::<_, Vec<ClassId>>::new();
        for edge in lexer
            .edges_of(id)
            .iter()
            .filter(|edge| states.contains(&edge.target))
        {
            edges
                .entry((edge.target, edge.skip))
                .or_default()
                .extend(edge.first_class..=edge.last_class);
        }
        let edge = |((target, skip), members): (_, Vec<ClassId>)| Edge {
            characters: classes.describe(&members),
            target,
            skip,
        };
        State {
            id,
            is_start: starts.contains(&id),
            token: Some(lexer.states[usize::from(id)].token)
                .filter(|&token| token != LexState::NO_TOKEN),
            edges: edges.into_iter().map(edge).collect(),
        }
    };
    states.iter().map(state).collect()
}
