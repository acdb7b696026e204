//! Finds the tokens that finish what is open on a stack, from the innermost construct outwards.
//!
//! Trying all sequences would take time exponential in their length. Instead each leg is a search
//! for the cheapest way to make the stack lower than it has been, which visits each state once.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::super::lexicon::{self, Role};
use super::layout::Indent;
use super::stacks::{Reception, Stacks, Top};
use crate::ids::{StateId, SymbolId};
use crate::language::{END_OF_INPUT, Grammar};

/// How many stacks one leg may look at.
const MOST_VISITS: usize = 400;

/// A stack, with the token and the earlier visit that led to it.
struct Visit {
    top: Top,
    token: SymbolId,
    previous: usize,
}

/// Yields the legs of a completion, each as its tokens.
pub(super) struct Completion {
    top: Top,
    /// The lowest depth that some token has been seen to reduce the stack to.
    depth: u32,
    /// What each token adds to the cost of a leg.
    pub cost: fn(Role) -> u32,
    visits: Vec<Visit>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    seen: HashSet<(StateId, u32)>,
}

impl Completion {
    pub fn new(top: Top, stacks: &Stacks) -> Self {
        Self {
            top,
            depth: stacks[top].depth,
            cost: Role::cost_of_insertion,
            visits: Vec::new(),
            queue: BinaryHeap::new(),
            seen: HashSet::new(),
        }
    }

    /// The next leg, which may be empty. There is none once the text could end, or if none is found.
    pub fn next_leg(&mut self, grammar: &Grammar, stacks: &mut Stacks) -> Option<Vec<SymbolId>> {
        if self.depth == 0 {
            return None;
        }
        self.visits.clear();
        self.queue.clear();
        self.seen.clear();
        self.visits.push(Visit {
            top: self.top,
            token: END_OF_INPUT,
            previous: 0,
        });
        self.queue.push(Reverse((0, 0)));
        for _ in 0..MOST_VISITS {
            let Reverse((cost, index)) = self.queue.pop().filter(|_| !stacks.is_spent())?;
            let depth = self.expand(grammar, stacks, index, cost);
            if depth < self.depth {
                (self.top, self.depth) = (self.visits[index].top, depth);
                return Some(self.tokens_to(index));
            }
        }
        None
    }

    /// Queues what each token makes of a stack. Returns the lowest depth that one reduces it to.
    fn expand(&mut self, grammar: &Grammar, stacks: &mut Stacks, index: usize, cost: u32) -> u32 {
        let top = self.visits[index].top;
        stacks.feed(grammar, top, END_OF_INPUT);
        if (stacks.receptions.iter()).any(|reception| matches!(reception, Reception::Accept)) {
            return 0;
        }
        let mut lowest = u32::MAX;
        for &token in &lexicon::state_facts(grammar, stacks[top].state).tokens {
            stacks.feed(grammar, top, token);
            for reception in 0..stacks.receptions.len() {
                let Reception::Shift(below, state) = stacks.receptions[reception] else {
                    continue;
                };
                let depth = stacks[below].depth;
                lowest = lowest.min(depth);
                // A construct may end in the state in which one inside it did, but lower down.
                let key = (state, depth.min(self.depth + 1));
                if !grammar.automaton.mode(state).ends_extra() && self.seen.insert(key) {
                    stacks.steps += 4;
                    let cost = cost + (self.cost)(lexicon::role(grammar, token));
                    self.queue.push(Reverse((cost, self.visits.len())));
                    self.visits.push(Visit {
                        top: stacks.push(below, state, Indent::UNKNOWN),
                        token,
                        previous: index,
                    });
                }
            }
        }
        lowest
    }

    fn tokens_to(&self, mut index: usize) -> Vec<SymbolId> {
        let mut tokens = Vec::new();
        while index > 0 {
            tokens.push(self.visits[index].token);
            index = self.visits[index].previous;
        }
        tokens.reverse();
        tokens
    }
}
