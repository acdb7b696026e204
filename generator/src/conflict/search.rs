//! Finds the shortest text that takes one parser, or two at once, from a conflict to the end.
//!
//! It is an A* search over tokens, on the real automaton, so precedence holds in what it finds. The
//! estimate for a stack is the cheapest way to finish its items, and for two stacks the greater of
//! those. Two parsers that both accept have proved the grammar ambiguous. No search can prove the
//! opposite, so each one gives up after a number of steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::lr::{Automaton, Move, StateId};
use crate::model::{Cost, ENDLESS, Texts};
use crate::prepare::Sym;
use crate::support::{BitSet, HashMap, HashSet, Id, Interner, define_id};

/// How many actions one search may try.
const STEPS: usize = 40_000;
/// How many items the estimates for one conflict may look at, for each of those steps.
const ITEMS_PER_STEP: usize = 32;
/// Past this many conflicts, they share the steps of so many.
const FULLY_SEARCHED: usize = 64;
/// How many actions the forks of a parser may take to get past one token.
const STEPS_PER_TOKEN: usize = 4_000;

define_id!(StackId);

/// No states: what is below the start state, and what is left once the input is accepted.
pub(super) const EMPTY: StackId = StackId(0);

/// An action that a parser took.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Shift(Sym),
    Reduce(Sym, u8),
}

#[derive(Clone, Copy)]
struct Parser {
    stack: StackId,
    /// Its latest event, in [`Search::events`].
    history: Option<usize>,
}

pub(super) struct Search<'a> {
    automaton: &'a Automaton<'a>,
    texts: &'a Texts<'a>,
    /// Each stack as the rest of it and its top.
    stacks: Interner<StackId, (StackId, StateId)>,
    estimates: HashMap<StackId, Cost>,
    /// Each event with the one before it.
    events: Vec<(Option<usize>, Event)>,
    steps_each: usize,
    steps_left: usize,
    steps_taken: usize,
    items_seen: usize,
}

impl<'a> Search<'a> {
    pub fn new(automaton: &'a Automaton, texts: &'a Texts, conflict_count: usize) -> Self {
        Self {
            automaton,
            texts,
            stacks: Interner::starting_with((EMPTY, StateId::default())),
            estimates: HashMap::from_iter([(EMPTY, 0)]),
            events: Vec::new(),
            steps_each: STEPS * FULLY_SEARCHED / conflict_count.max(FULLY_SEARCHED),
            steps_left: 0,
            steps_taken: 0,
            items_seen: 0,
        }
    }

    /// A stack of these states. The first is the start state, or that in an extra's first token.
    pub fn stack(&mut self, states: impl Iterator<Item = StateId>) -> StackId {
        states.fold(EMPTY, |stack, state| self.stacks.intern((stack, state)))
    }

    /// The stack's states, from the top down.
    pub fn states(&self, stack: StackId) -> impl Iterator<Item = StateId> {
        let stacks = std::iter::successors(Some(stack), |&stack| Some(self.stacks[stack].0));
        let stacks = stacks.take_while(|&stack| stack != EMPTY);
        stacks.map(|stack| self.stacks[stack].1)
    }

    pub fn tokens(&self, stack: StackId) -> &'a BitSet {
        self.automaton.tokens(self.stacks[stack].1)
    }

    pub fn moves(&self, stack: StackId, token: Sym) -> &'a [Move] {
        self.automaton.moves(self.stacks[stack].1, token)
    }

    /// The stacks that `token` leads to, unless they are too many. With `only`, each of `stacks`
    /// begins with that action.
    pub fn after(
        &mut self,
        stacks: &[StackId],
        token: Sym,
        only: Option<Move>,
    ) -> Option<Vec<StackId>> {
        self.steps_left = STEPS_PER_TOKEN;
        self.steps_taken += stacks.len();
        self.events.clear();
        let history = None;
        let advance = |&stack: &StackId| self.advance(Parser { stack, history }, token, only);
        let mut past = Vec::from_iter(stacks.iter().flat_map(advance).map(|it| it.stack));
        past.sort_unstable();
        past.dedup();
        (self.steps_left > 0).then_some(past)
    }

    /// The work done since the last call. Estimates get their allowance anew.
    pub fn take_steps(&mut self) -> usize {
        let items = std::mem::take(&mut self.items_seen);
        std::mem::take(&mut self.steps_taken) + items / ITEMS_PER_STEP
    }

    /// What parsers do up to the end of one text, if each begins with one of `choices` at `token`.
    pub fn finish(
        &mut self,
        stack: StackId,
        token: Sym,
        choices: &[Move],
    ) -> Option<Vec<Vec<Event>>> {
        self.steps_left = self.steps_each;
        self.events.clear();
        let parser = Parser {
            stack,
            history: None,
        };
        let first = combinations(
            choices
                .iter()
                .map(|&choice| self.advance(parser, token, Some(choice))),
        );
        let mut seen = HashSet::default();
        let (mut nodes, mut queue) = (Vec::new(), BinaryHeap::new());
        let mut found: Vec<(Cost, Vec<Parser>)> =
            first.into_iter().map(|parsers| (0, parsers)).collect();
        loop {
            for (cost, parsers) in found.drain(..) {
                if self.has_estimated_enough() {
                    return None;
                }
                let estimate = parsers
                    .iter()
                    .map(|parser| self.estimate(parser.stack))
                    .max()?;
                if estimate != ENDLESS {
                    queue.push(Reverse((
                        cost.saturating_add(estimate),
                        estimate,
                        nodes.len(),
                    )));
                    nodes.push((cost, parsers));
                }
            }
            let Reverse((_, _, index)) = queue.pop()?;
            let (cost, parsers) = std::mem::take(&mut nodes[index]);
            if parsers[0].stack == EMPTY {
                return Some(parsers.iter().map(|parser| self.history(parser)).collect());
            }
            if self.steps_left == 0 {
                return None;
            }
            if !seen.insert(
                parsers
                    .iter()
                    .map(|parser| parser.stack)
                    .collect::<Vec<_>>(),
            ) {
                continue;
            }
            let automaton = self.automaton;
            let valid = |parser: &Parser| automaton.tokens(self.stacks[parser.stack].1);
            let tokens = valid(&parsers[0]) & valid(parsers.last()?);
            for token in tokens.ones().map(Sym::new) {
                if self.steps_left == 0 {
                    break;
                }
                let cost = cost.saturating_add(self.texts.cost(token));
                let after = combinations(
                    parsers
                        .iter()
                        .map(|&parser| self.advance(parser, token, None)),
                );
                found.extend(after.into_iter().map(|parsers| (cost, parsers)));
            }
        }
    }

    /// Each way in which the parser can get past `token`. With `only`, it begins with that action.
    fn advance(&mut self, parser: Parser, token: Sym, mut only: Option<Move>) -> Vec<Parser> {
        let (mut pending, mut past) = (vec![parser], Vec::new());
        let mut seen = HashSet::default();
        while let Some(Parser { stack, history }) = pending.pop() {
            let only = only.take();
            for &action in self.automaton.moves(self.stacks[stack].1, token) {
                if self.steps_left == 0 || only.is_some_and(|only| only != action) {
                    continue;
                }
                self.steps_left -= 1;
                self.steps_taken += 1;
                let (after, event, list) = match action {
                    // Only a non-terminal extra takes the whole stack, and that ends its example.
                    Move::Reduce {
                        rule, child_count, ..
                    } if self.pop(stack, child_count) == EMPTY => {
                        (Some(EMPTY), Event::Reduce(rule, child_count), &mut past)
                    }
                    Move::Reduce {
                        rule, child_count, ..
                    } => {
                        let after = self.push(self.pop(stack, child_count), rule);
                        let after = after.filter(|&after| seen.insert(after));
                        (after, Event::Reduce(rule, child_count), &mut pending)
                    }
                    Move::Shift { repetition: false } => {
                        (self.push(stack, token), Event::Shift(token), &mut past)
                    }
                    Move::Accept => {
                        past.push(Parser {
                            stack: EMPTY,
                            history,
                        });
                        continue;
                    }
                    _ => continue,
                };
                if let Some(stack) = after {
                    list.push(Parser {
                        stack,
                        history: Some(self.events.len()),
                    });
                    self.events.push((history, event));
                }
            }
        }
        past
    }

    /// What it costs at least to empty the stack. Recurses on its depth.
    pub fn estimate(&mut self, stack: StackId) -> Cost {
        if let Some(&known) = self.estimates.get(&stack) {
            return known;
        }
        if self.has_estimated_enough() {
            return 0;
        }
        // An item of one symbol leaves a stack of the same depth, so those can lead in circles.
        let mut queue = BinaryHeap::from([Reverse((0, stack))]);
        let (mut best, mut seen) = (ENDLESS, HashSet::default());
        while let Some(Reverse((cost, current))) = queue.pop().filter(|next| next.0.0 < best) {
            if let Some(&known) = self.estimates.get(&current) {
                best = best.min(cost.saturating_add(known));
            } else if seen.insert(current) {
                for &id in self.automaton.kernel(self.stacks[current].1) {
                    self.items_seen += 1;
                    let item = *self.automaton.item(id);
                    let cost = cost.saturating_add(self.texts.total(self.automaton.remaining(id)));
                    if item.accepts || self.pop(current, item.dot) == EMPTY {
                        best = best.min(cost);
                    } else if cost < best
                        && let Some(after) = self.push(self.pop(current, item.dot), item.rule)
                    {
                        match item.dot {
                            1 => queue.push(Reverse((cost, after))),
                            _ => best = best.min(cost.saturating_add(self.estimate(after))),
                        }
                    }
                }
            }
        }
        self.estimates.insert(stack, best);
        best
    }

    fn has_estimated_enough(&self) -> bool {
        self.items_seen > ITEMS_PER_STEP * self.steps_each
    }

    fn push(&mut self, stack: StackId, symbol: Sym) -> Option<StackId> {
        let top = self.automaton.goto(self.stacks[stack].1, symbol)?;
        Some(self.stacks.intern((stack, top)))
    }

    fn pop(&self, stack: StackId, count: u8) -> StackId {
        (0..count).fold(stack, |stack, _| self.stacks[stack].0)
    }

    fn history(&self, parser: &Parser) -> Vec<Event> {
        let back = std::iter::successors(parser.history, |&at| self.events[at].0);
        let mut events: Vec<Event> = back.map(|at| self.events[at].1).collect();
        events.reverse();
        events
    }
}

/// Every way to take one from each list. No list after an empty one is asked for.
fn combinations(lists: impl Iterator<Item = Vec<Parser>>) -> Vec<Vec<Parser>> {
    let mut all = vec![Vec::new()];
    for list in lists {
        let longer = |start: &Vec<Parser>| {
            Vec::from_iter(list.iter().map(|&last| [&start[..], &[last]].concat()))
        };
        all = all.iter().flat_map(longer).collect();
        if all.is_empty() {
            break;
        }
    }
    all
}
