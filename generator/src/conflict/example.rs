//! Chooses the case of a group that has the shortest text, and draws its two readings.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cases::{Case, Site};
use super::drawing::{Artist, Parse, only_difference};
use super::groups::Group;
use super::search::{Event, Search, StackId};
use super::{Cause, Reading};
use crate::lr::{Automaton, Move, StateId};
use crate::model::{Cost, Model, Texts, join};
use crate::prepare::Sym;
use crate::support::{HashSet, Id, bit_set};

/// How many of the states with the shortest ways in are also measured for their way out.
const MEASURED: usize = 48;
/// From how many of those a text with both readings is looked for.
const SEARCHED: usize = 10;

pub(super) struct Example {
    pub lookahead: Sym,
    pub ambiguous: bool,
    pub readings: [Reading; 2],
}

pub(super) struct Examples<'a> {
    model: &'a Model,
    automaton: &'a Automaton<'a>,
    texts: &'a Texts<'a>,
    /// For each state, the cost of its shortest text, and the state and symbol that this ends with.
    arrivals: Vec<(u64, Option<(StateId, Sym)>)>,
}

/// A way into a case.
struct Candidate<'a> {
    case: &'a Case<'a>,
    path: Vec<Sym>,
    stack: StackId,
}

/// One text with both readings.
struct Ambiguity<'a> {
    candidate: &'a Candidate<'a>,
    parses: [Parse; 2],
}

impl<'a> Examples<'a> {
    pub fn new(model: &'a Model, automaton: &'a Automaton, texts: &'a Texts) -> Self {
        let wanted = automaton
            .undeclared
            .iter()
            .flat_map(|conflict| &conflict.states);
        let wanted = bit_set(automaton.state_count(), wanted.copied());
        let mut missing = wanted.count_ones(..);
        let mut arrivals = vec![(u64::MAX, None); automaton.state_count()];
        arrivals[Automaton::START.index()].0 = 0;
        let mut queue = BinaryHeap::from([Reverse((0, Automaton::START))]);
        while let Some(Reverse((cost, state))) = queue.pop().filter(|_| missing > 0) {
            if cost > arrivals[state.index()].0 {
                continue;
            }
            missing -= usize::from(wanted.contains(state.index()));
            for (symbol, target) in automaton.transitions(state) {
                let cost = cost + u64::from(texts.cost(symbol));
                if cost < arrivals[target.index()].0 {
                    arrivals[target.index()] = (cost, Some((state, symbol)));
                    queue.push(Reverse((cost, target)));
                }
            }
        }
        Self {
            model,
            automaton,
            texts,
            arrivals,
        }
    }

    /// `group` is one of `group_count`.
    pub fn of(&self, group: &Group, group_count: usize) -> Example {
        let mut search = Search::new(self.automaton, self.texts, group_count);
        let candidates = self.candidates(group, &mut search);
        let ambiguities = candidates.iter().take(SEARCHED).filter_map(|candidate| {
            let Candidate { case, stack, .. } = *candidate;
            let events = search.finish(stack, case.conflict.token, &choices(case))?;
            let parses = [0, 1].map(|side| self.parse(candidate, side, &events[side]));
            Some(Ambiguity { candidate, parses })
        });
        let best = ambiguities.min_by_key(|found| {
            (
                self.is_dull(group, found.candidate),
                self.length(&found.parses[0]),
            )
        });

        let candidate = best.as_ref().map_or(&candidates[0], |best| best.candidate);
        let (case, token) = (candidate.case, candidate.case.conflict.token);
        let ambiguous = best.is_some();
        let alone = |side: usize| {
            let found = search.finish(candidate.stack, token, &[choices(case)[side]]);
            let events = found.map_or_else(|| self.item_alone(case, side), |it| it.concat());
            self.parse(candidate, side, &events)
        };
        let parses = best.map_or_else(|| [0, 1].map(alone), |best| best.parses);
        let readings = self.draw(group, candidate, &parses, ambiguous);
        Example {
            lookahead: token,
            ambiguous,
            readings,
        }
    }

    fn parse(
        &self,
        Candidate { case, path, .. }: &Candidate,
        side: usize,
        events: &[Event],
    ) -> Parse {
        let items = [0, 1].map(|side| self.site(case, side).item);
        let [a, b] = items.map(|id| self.automaton.item(id));
        // Two reductions to one rule may differ only in their fields and aliases.
        let are_twins =
            (a.rule, a.dot) == (b.rule, b.dot) && !matches!(case.moves[1], Move::Shift { .. });
        Parse::new(
            path,
            events,
            are_twins.then(|| self.automaton.layout(items[side])),
        )
    }

    fn length(&self, parse: &Parse) -> Cost {
        self.texts.total(parse.symbols.iter().copied())
    }

    /// Among operators, two different infix ones show the most.
    fn is_dull(&self, group: &Group, Candidate { case, path, .. }: &Candidate) -> bool {
        let is_infix = |site: &Site| {
            let taken = usize::from(self.automaton.item(site.item).dot);
            taken + self.automaton.remaining(site.item).count() > 2
                && self
                    .automaton
                    .remaining(site.item)
                    .last()
                    .is_none_or(|last| self.model.syntax.is_rule(last))
        };
        group.cause == Cause::Operators
            && (path.contains(&case.conflict.token)
                || !case.ending.iter().chain(&case.continuing).all(is_infix))
    }

    /// The best example comes first.
    fn candidates<'g>(&self, group: &'g Group, search: &mut Search) -> Vec<Candidate<'g>> {
        let ways_in = |case: &'g Case| {
            let token = u64::from(self.texts.cost(case.conflict.token));
            let states = case.conflict.states.iter();
            states.map(move |&state| {
                (
                    self.arrivals[state.index()].0.saturating_add(token),
                    case,
                    state,
                )
            })
        };
        let mut nearest: Vec<_> = group.cases.iter().flat_map(ways_in).collect();
        nearest.sort_by_key(|&(cost, ..)| cost);
        let measure = |(cost, case, state): (u64, _, _)| {
            let steps = self.path(state);
            let stack = search.stack(steps.iter().filter_map(|step| step.0).chain([state]));
            let path = steps.into_iter().map(|(_, symbol)| symbol).collect();
            (
                cost.saturating_add(search.estimate(stack).into()),
                Candidate { case, path, stack },
            )
        };
        let mut measured: Vec<_> = nearest.into_iter().take(MEASURED).map(measure).collect();
        measured.sort_by_key(|(cost, candidate)| (self.is_dull(group, candidate), *cost));
        // A search that failed would most likely fail again in the same case's other states.
        let mut seen = HashSet::default();
        let is_first =
            |candidate: &Candidate| seen.insert(std::ptr::from_ref(candidate.case.conflict));
        let (mut firsts, others): (Vec<_>, _) = measured
            .into_iter()
            .map(|(_, candidate)| candidate)
            .partition(is_first);
        firsts.extend(others);
        firsts
    }

    /// As [`Automaton::path`], but with the shortest text where the start state leads there.
    fn path(&self, state: StateId) -> Vec<(Option<StateId>, Sym)> {
        let arrival = |state: StateId| self.arrivals[state.index()].1;
        if arrival(state).is_none() {
            return self.automaton.path(state);
        }
        let back = std::iter::successors(arrival(state), |&(earlier, _)| arrival(earlier));
        let mut path: Vec<_> = back
            .map(|(earlier, symbol)| (Some(earlier), symbol))
            .collect();
        path.reverse();
        path
    }

    fn site<'c>(&self, case: &'c Case, side: usize) -> &'c Site {
        let action = |site: &Site| self.automaton.action(case.conflict.states[0], site.item);
        let ending = case
            .ending
            .iter()
            .find(|site| action(site) == Some(choices(case)[side]));
        ending
            .or(case.continuing.first())
            .unwrap_or(&case.ending[0])
    }

    /// Finishes only the item of a choice, where no whole text was found.
    fn item_alone(&self, case: &Case, side: usize) -> Vec<Event> {
        let id = self.site(case, side).item;
        let item = self.automaton.item(id);
        let mut events: Vec<Event> = self.automaton.remaining(id).map(Event::Shift).collect();
        let lookahead = events
            .is_empty()
            .then_some(Event::Shift(case.conflict.token));
        events.push(Event::Reduce(item.rule, item.dot + events.len() as u8));
        events.extend(lookahead);
        events
    }

    fn draw(
        &self,
        group: &Group,
        candidate: &Candidate,
        parses: &[Parse; 2],
        ambiguous: bool,
    ) -> [Reading; 2] {
        let (case, point) = (candidate.case, candidate.path.len());
        let mut roots = parses.each_ref().map(|parse| parse.root(point));
        if ambiguous {
            while let Some(inner) = only_difference(roots) {
                roots = inner;
            }
        } else {
            roots = roots.map(|root| root.lowest_across(point));
        }
        let reading = |side: usize, keeps_all| {
            let choice = choices(case)[side];
            let pieces = self.texts.spell(&parses[side].symbols);
            let (before, whole) = (join(&pieces[..point]), join(&pieces));
            let site = self.site(case, side);
            let verb = if matches!(choice, Move::Shift { .. }) {
                "go on with"
            } else {
                "end"
            };
            let artist = Artist {
                model: self.model,
                keeps_all,
                texts: self.texts,
                pieces: &pieces,
                point,
                rule: self.automaton.item(site.item).rule,
                rival: ambiguous.then_some(roots[1 - side]),
            };
            Reading {
                action: format!("{verb} {}", group.subject(site)),
                after: whole[before.len()..].to_owned(),
                before,
                tree: artist.tree(roots[side]),
            }
        };
        match [0, 1].map(|side| reading(side, false)) {
            [a, b] if a.tree == b.tree => [0, 1].map(|side| reading(side, true)),
            readings => readings,
        }
    }
}

/// The two actions that an example compares.
fn choices(case: &Case) -> [Move; 2] {
    [case.moves[0], case.moves[1]]
}
