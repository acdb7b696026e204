//! Walks Tree-sitter's automaton for the split rules beside Yacc's, and notes what must outrank what.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::automaton::{self, ACCEPT, ProductionId, Rules, State, StateId};
use super::original::{Action, Cell, Original, Outcome, Run};
use super::split::{Form, Split};
use crate::grammar::{END, Method, NOTHING, Symbol, TokenId};
use crate::report::Fault;
use crate::{IndexMap, IndexSet};

/// A place in an original production at which Tree-sitter reads a precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    pub production: ProductionId,
    pub point: Point,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Point {
    /// Just before the symbol of this index.
    Before(usize),
    /// With this many empty symbols left over.
    End(usize),
    /// The end of the copy that stands for `%nonassoc`.
    DeadEnd,
}

impl Position {
    /// The position after each symbol of a form.
    pub fn all_in(form: &Form, is_dead_end: bool) -> impl Iterator<Item = Self> {
        let solid = (0..form.parts.len()).filter(|&index| form.parts[index].is_some());
        let end = match is_dead_end {
            true => Point::DeadEnd,
            false => Point::End(form.parts.iter().rev().take_while(|p| p.is_none()).count()),
        };
        let production = form.production;
        (solid.skip(1).map(Point::Before).chain([end])).map(move |point| Self { production, point })
    }

    pub fn is_shift(self) -> bool {
        matches!(self.point, Point::Before(_))
    }
}

/// Each winner and loser, with the cells in which they meet.
pub(super) type Orders = IndexMap<(Position, Position), IndexSet<Cell>>;

/// For each production, the tokens after it that `%nonassoc` makes an error.
pub(super) fn dead_ends(original: &Original) -> BTreeMap<ProductionId, IndexSet<TokenId>> {
    let mut tokens = BTreeMap::<_, IndexSet<_>>::new();
    for (&(_, token), conflict) in &original.conflicts {
        if conflict.kept.is_empty() && !conflict.is_built_in {
            for &action in &conflict.denied {
                if let Action::Reduce(production) = action {
                    tokens.entry(production).or_default().insert(token);
                }
            }
        }
    }
    tokens.values_mut().for_each(IndexSet::sort);
    tokens
}

/// What precedence must do, or else the cells that it cannot serve. With none of those, the fault
/// lies with no cell in particular.
pub(super) fn compare(
    original: &Original,
    split: &Split,
    transitions: &mut usize,
) -> Result<Result<Orders, Vec<Cell>>, Fault> {
    let mut watched = FixedBitSet::with_capacity(original.rules.token_count);
    let open = original.conflicts.iter().filter(|(_, c)| !c.is_built_in);
    watched.extend(open.map(|(&(_, token), _)| token));
    if watched.is_clear() || split.variants[0].forms.is_empty() {
        return Ok(Ok(Orders::default()));
    }
    let (rules, positions) = spell_out(original, split);
    let states = automaton::build(
        &rules,
        Method::Canonical,
        &watched,
        original.spot,
        transitions,
    )?;
    let mut walk = Walk {
        original,
        split,
        rules: &rules,
        positions: &positions,
        runs: FxHashMap::default(),
        orders: Orders::default(),
        failed: Vec::new(),
    };
    let mut pairs = IndexSet::from_iter([(0, 0)]);
    let (mut successors, mut done) = (FxHashMap::default(), 0);
    while let Some(&(ours, theirs)) = pairs.get_index(done) {
        done += 1;
        for token in watched.ones() {
            walk.check(&states[ours], (theirs, token));
        }
        for (&symbol, &next) in &states[ours].next {
            let known = successors.entry((theirs, symbol));
            let known = known.or_insert_with(|| walk.successors(theirs, symbol));
            pairs.extend(known.iter().map(|&state| (next, state)));
        }
    }
    Ok(match walk.failed.is_empty() && !has_cycle(&rules) {
        true => Ok(walk.orders),
        false => Err(walk.failed),
    })
}

/// The productions that Tree-sitter will see, and the positions in each. The rules after the
/// variants are dead ends.
fn spell_out(original: &Original, split: &Split) -> (Rules, Vec<Vec<Position>>) {
    let dead_ends = dead_ends(original);
    let (mut productions, mut positions) = (Vec::new(), Vec::new());
    let mut rule_count = split.variants.len();
    for (id, variant) in split.variants.iter().enumerate() {
        for form in variant.forms.iter().filter(|form| !form.is_only(id)) {
            productions.push((id, form.symbols().collect()));
            positions.push(Position::all_in(form, false).collect());
            let Some(tokens) = dead_ends.get(&form.production) else {
                continue;
            };
            productions.push((rule_count, form.symbols().collect()));
            positions.push(Position::all_in(form, true).collect());
            for &token in tokens {
                let tokens = [token, NOTHING].map(Symbol::Token);
                productions.push((id, vec![Symbol::Rule(rule_count), tokens[0], tokens[1]]));
                positions.push(Vec::new());
            }
            rule_count += 1;
        }
    }
    let rules = Rules::new(productions, rule_count, original.rules.token_count);
    (rules, positions)
}

/// Whether rules derive each other with nothing else, which Tree-sitter refuses.
fn has_cycle(rules: &Rules) -> bool {
    let mut units =
        Vec::from_iter(
            rules
                .productions
                .iter()
                .filter_map(|(rule, symbols)| match symbols[..] {
                    [Symbol::Rule(only)] => Some((*rule, only)),
                    _ => None,
                }),
        );
    loop {
        let heads = IndexSet::from_iter(units.iter().map(|&(rule, _)| rule));
        let count = units.len();
        units.retain(|(_, only)| heads.contains(only));
        if units.len() == count {
            return count > 0;
        }
    }
}

struct Walk<'a> {
    original: &'a Original,
    split: &'a Split,
    rules: &'a Rules,
    positions: &'a [Vec<Position>],
    runs: FxHashMap<Cell, Run>,
    orders: Orders,
    failed: Vec<Cell>,
}

impl Walk<'_> {
    fn run(&mut self, cell: Cell) -> &Run {
        (self.runs.entry(cell)).or_insert_with(|| self.original.run(cell))
    }

    /// Yacc's states after `symbol`. Empty symbols may come before it, according to how it starts.
    fn successors(&mut self, state: StateId, symbol: Symbol) -> Vec<StateId> {
        let (original, split) = (self.original, self.split);
        let mut found = IndexSet::default();
        for token in self.rules.first_of(&[symbol]).0.ones() {
            let run = self.run((state, token));
            match (run.outcome, symbol) {
                (Outcome::Shift(next), Symbol::Token(_)) => found.extend([next]),
                (Outcome::Shift(_), Symbol::Rule(variant)) if variant < split.variants.len() => {
                    let rule = Symbol::Rule(split.variants[variant].rule);
                    found.extend(run.states.iter().filter_map(|&s| original.next(s, rule)));
                }
                _ => {}
            }
        }
        found.into_iter().collect()
    }

    fn check(&mut self, state: &State, cell: Cell) {
        let (original, token) = (self.original, cell.1);
        let reductions = state.reductions.iter().filter(|(_, l)| l.contains(token));
        let mut offers =
            Vec::from_iter(reductions.filter_map(|&(p, _)| self.positions[p].last().copied()));
        let can_shift = state.next.contains_key(&Symbol::Token(token));
        if offers.is_empty() && !can_shift {
            return;
        }
        let contested = !offers.is_empty();
        // A rule that is only about to begin has no say in Tree-sitter.
        for item in state.kernel.iter().filter(|item| contested && item.dot > 0) {
            let starts_with_token = match self.rules.symbols(item.production).get(item.dot) {
                Some(Symbol::Token(next)) => *next == token,
                Some(Symbol::Rule(next)) => self.rules.first[*next].contains(token),
                None => false,
            };
            if starts_with_token {
                offers.extend(self.positions[item.production].get(item.dot - 1));
            }
        }

        let run = self.run(cell);
        let (outcome, has_double) = (run.outcome, run.has_double);
        let met = run.states.iter().map(|&state| (state, token));
        let open = Vec::from_iter(met.filter(|&cell| original.is_left_to_precedence(cell)));
        let (winners, losers): (Vec<_>, Vec<_>) =
            offers
                .iter()
                .partition(|offer| match (offer.point, outcome) {
                    (Point::Before(_), Outcome::Shift(_)) | (Point::DeadEnd, Outcome::Error) => {
                        true
                    }
                    (Point::End(ours), Outcome::Reduce(production, theirs)) => {
                        (offer.production, ours) == (production, theirs)
                    }
                    _ => false,
                });
        let agrees = !winners.is_empty() || (can_shift && matches!(outcome, Outcome::Shift(_)));
        // Accepting has no precedence. The start state has no rival to it but the empty text.
        let contests_accept = token == END
            && !losers.is_empty()
            && offers.iter().any(|offer| offer.production == ACCEPT);
        if has_double || !agrees || contests_accept {
            self.failed.extend(&open);
        }
        for (&winner, &loser) in winners
            .iter()
            .flat_map(|w| losers.iter().map(move |l| (w, l)))
        {
            self.orders
                .entry((winner, loser))
                .or_default()
                .extend(&open);
        }
    }
}
