//! The check that a parser which runs the tables gets somewhere.
//!
//! A shift consumes a token, and a reduction of two or more children shrinks the stack, so a parser
//! can only hang in reductions of one child or none. Those leave the state below the top, the
//! *base*, where it is, and step from one of its gotos to another. It is therefore enough that no
//! base has a circle of such steps.
//!
//! Extras complicate this. Every state has a goto to itself for each non-terminal extra, but the
//! extra is then set aside, so the state does not come to stand on itself. Such a goto is a step
//! only in a state that some other reduction or shift does put on itself.

use std::collections::HashSet;

use crate::validate::{Checked, Item, items};
use crate::{Action, Dfa, Entry, ParseState, StateId, SymbolId, Tables, TablesError};

const END_OF_INPUT: SymbolId = 0;
const ERROR_STATE: StateId = 0;
const START_STATE: StateId = 1;

/// How many steps the checks may take for each cell and state, and in any case.
const STEPS_PER_ITEM: usize = 256;
const SPARE_STEPS: usize = 1 << 20;
/// How many states reductions without children may pile up.
const TALLEST_PILE: usize = 255;
/// Preparing a lexer takes time in proportion to its size times that of its alphabet.
const LARGEST_LEXER: u64 = 1 << 30;

impl Tables {
    /// [Validates](Tables::validate) tables from an unknown source, and also checks that each action
    /// is one that can stand where it does, that reductions fit the stack and have a goto, and that
    /// they cannot go on for ever. It takes time in proportion to the size of the tables.
    pub fn verify(&self) -> Result<(), TablesError> {
        self.validate()?;
        check_lexer_size(&self.lexer, "lex state")?;
        check_lexer_size(&self.keyword_lexer, "keyword lex state")?;
        let graph = Graph::new(self)?;
        blame(START_STATE).require(!graph.ends_extra(START_STATE), "it has no lex state")?;
        let size = self.parser.entries.len() + self.parser.states.len();
        let budget = &mut Budget(SPARE_STEPS + size * STEPS_PER_ITEM);
        let stands_on_itself = graph.check_reductions(budget)?;
        graph.check_ends_of_extras(&stands_on_itself, budget)?;
        graph.check_lists(&stands_on_itself, budget)?;
        graph.check_circles(&stands_on_itself, budget)
    }
}

fn check_lexer_size(dfa: &Dfa, part: &'static str) -> Checked {
    let size = (dfa.states.len() + dfa.edges.len()) as u64;
    let alphabet = u64::from(dfa.class_count) + dfa.range_starts.len() as u64;
    Item(part, 0).require(size * alphabet <= LARGEST_LEXER, "its lexer is too large")
}

fn blame(state: StateId) -> Item {
    Item("parse state", state.into())
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize, state: StateId) -> Checked {
        self.0 = self.0.saturating_sub(steps);
        blame(state).require(self.0 > 0, "its reductions are too tangled to check")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reduction {
    symbol: SymbolId,
    child_count: u8,
    state: StateId,
    aliases_first_child: bool,
}

struct Graph<'t> {
    tables: &'t Tables,
    /// For each state, the others that it can stand on.
    below: Vec<Vec<StateId>>,
    shifts_to_itself: Vec<bool>,
    /// Sorted, with none repeated.
    reductions: Vec<Reduction>,
}

impl<'t> Graph<'t> {
    fn new(tables: &'t Tables) -> Result<Self, TablesError> {
        let parser = &tables.parser;
        let count = parser.states.len();
        let mut graph = Self {
            tables,
            below: vec![Vec::new(); count],
            shifts_to_itself: vec![false; count],
            reductions: Vec::new(),
        };
        // A row has the same few lists many times over.
        let mut last_user = vec![None; parser.action_lists.len()];
        for state in 0..count as StateId {
            for &Entry { symbol, value } in parser.row(state) {
                if symbol >= tables.vocabulary.token_count {
                    let is_allowed = value != START_STATE || state == START_STATE;
                    blame(state).require(is_allowed, "a goto leads to the start state")?;
                    graph.add_edge(state, value);
                    continue;
                }
                let user = Some((state, symbol == END_OF_INPUT));
                if std::mem::replace(&mut last_user[usize::from(value)], user) != user {
                    for &action in &parser.action_lists[usize::from(value)].actions {
                        graph.add_action(state, symbol, action)?;
                    }
                }
            }
        }
        graph.reductions.sort_unstable();
        graph.reductions.dedup();
        for (item, list) in items("action list", &parser.action_lists) {
            let mut before_last = list.actions.iter().rev().skip(1);
            item.require(
                before_last.all(|action| matches!(action, Action::Reduce { .. })),
                "only a reduction may have another action after it",
            )?;
        }
        Ok(graph)
    }

    fn add_edge(&mut self, from: StateId, to: StateId) {
        let below = &mut self.below[usize::from(to)];
        if from != to && below.last() != Some(&from) {
            below.push(from);
        }
    }

    fn add_action(&mut self, state: StateId, token: SymbolId, action: Action) -> Checked {
        let (item, is_end) = (blame(state), token == END_OF_INPUT);
        item.require(
            !self.ends_extra(state) || (is_end && matches!(action, Action::Reduce { .. })),
            "it ends an extra, so it can only reduce on symbol 0",
        )?;
        match action {
            Action::Shift { state: next, .. } => {
                self.add_edge(state, next);
                self.shifts_to_itself[usize::from(state)] |= next == state;
                item.require(next > START_STATE, "a shift leads to state 0 or 1")?;
                item.require(!is_end, "it shifts the end of input")
            }
            Action::ShiftExtra => item.require(!is_end, "it shifts the end of input"),
            Action::Reduce {
                symbol,
                child_count,
                production,
                ..
            } => {
                let aliases = &self.tables.vocabulary.productions[usize::from(production)].aliases;
                self.reductions.push(Reduction {
                    symbol,
                    child_count,
                    state,
                    aliases_first_child: aliases.first().is_some_and(|&alias| alias != 0),
                });
                item.require(state != ERROR_STATE, "the error state cannot reduce")?;
                item.require(
                    child_count > 0 || is_end,
                    "it reduces without children before the end of input",
                )
            }
            Action::Accept => {
                item.require(state > START_STATE, "it accepts with nothing on the stack")?;
                item.require(is_end, "it accepts before the end of input")
            }
            Action::Recover => item.require(state == ERROR_STATE, "only state 0 can recover"),
        }
    }

    fn gotos(&self, state: StateId) -> &'t [Entry] {
        let row = self.tables.parser.row(state);
        &row[row.partition_point(|entry| entry.symbol < self.tables.vocabulary.token_count)..]
    }

    fn goto(&self, state: StateId, symbol: SymbolId) -> Option<StateId> {
        let gotos = self.gotos(state);
        position(gotos, symbol).map(|at| gotos[at].value)
    }

    /// Such a state is reached with no token in hand, and what it reduces is set aside as an extra
    /// if the goto leads nowhere new.
    fn ends_extra(&self, state: StateId) -> bool {
        self.tables.parser.states[usize::from(state)].lex_state == ParseState::END_OF_EXTRA
    }

    /// Checks that each reduction has a goto in every state that it can lead back to, and says which
    /// states can come to stand on themselves.
    fn check_reductions(&self, budget: &mut Budget) -> Result<Vec<bool>, TablesError> {
        let mut stands_on_itself = self.shifts_to_itself.clone();
        let mut walk = Walk::new(self.below.len());
        for reductions in self.reductions.chunk_by(|a, b| a.symbol == b.symbol) {
            let symbol = reductions[0].symbol;
            for (base, origin) in walk.bases(self, reductions, Loops::Ignored, budget)? {
                blame(origin).require(
                    self.goto(base, symbol).is_some(),
                    "a reduction leads back to a state that has no goto for it",
                )?;
            }
            let kept = self.on_a_token(reductions);
            for (base, _) in walk.bases(self, &kept, Loops::AllAboveBase, budget)? {
                stands_on_itself[usize::from(base)] |= self.goto(base, symbol) == Some(base);
            }
        }
        Ok(stands_on_itself)
    }

    /// The state that ends an extra has no action for a token that is already in hand.
    fn check_ends_of_extras(&self, stands_on_itself: &[bool], budget: &mut Budget) -> Checked {
        let mut walk = Walk::new(self.below.len());
        for reductions in self.reductions.chunk_by(|a, b| a.symbol == b.symbol) {
            let (symbol, kept) = (reductions[0].symbol, self.on_a_token(reductions));
            for (base, origin) in walk.bases(self, &kept, Loops::Known(stands_on_itself), budget)? {
                blame(origin).require(
                    !(self.goto(base, symbol)).is_some_and(|next| self.ends_extra(next)),
                    "a reduction on a token leads to the end of an extra",
                )?;
            }
        }
        Ok(())
    }

    fn on_a_token(&self, reductions: &[Reduction]) -> Vec<Reduction> {
        let kept = reductions.iter().filter(|r| !self.ends_extra(r.state));
        kept.copied().collect()
    }

    /// A repetition's helper grows by taking itself as its first child. A runtime may store such a
    /// list flat, which it could not if that child became a node.
    fn check_lists(&self, stands_on_itself: &[bool], budget: &mut Budget) -> Checked {
        let states = 0..self.below.len() as StateId;
        let gotos = states.flat_map(|state| self.gotos(state));
        let arrivals: HashSet<&Entry> = gotos.filter(|goto| self.is_list(goto.symbol)).collect();
        let mut walk = Walk::new(self.below.len());
        for reductions in self.reductions.chunk_by(|a, b| a.symbol == b.symbol) {
            let symbol = reductions[0].symbol;
            let without_first_child = |reduction: &Reduction| {
                let child_count = reduction.child_count.checked_sub(1)?;
                (reduction.aliases_first_child && self.is_list(symbol)).then_some(Reduction {
                    child_count,
                    ..*reduction
                })
            };
            let rests = Vec::from_iter(reductions.iter().filter_map(without_first_child));
            for (value, origin) in
                walk.bases(self, &rests, Loops::Known(stands_on_itself), budget)?
            {
                blame(origin).require(
                    !arrivals.contains(&Entry { symbol, value }),
                    "a repetition gives an alias to the list that it extends",
                )?;
            }
        }
        Ok(())
    }

    fn is_list(&self, non_terminal: SymbolId) -> bool {
        let symbol = &self.tables.vocabulary.symbols[usize::from(non_terminal)];
        !(symbol.visible || symbol.named || symbol.supertype)
    }

    fn check_circles(&self, stands_on_itself: &[bool], budget: &mut Budget) -> Checked {
        // For each state, the symbols that can take its place on the stack.
        let mut replacements = vec![Vec::new(); self.below.len()];
        for reduction in &self.reductions {
            let symbols = &mut replacements[usize::from(reduction.state)];
            match reduction.child_count {
                0 => self.follow_empty(*reduction, symbols, budget)?,
                1 => symbols.push(reduction.symbol),
                _ => {}
            }
        }
        for (base, &stands_on_itself) in (0..=StateId::MAX).zip(stands_on_itself) {
            let gotos = self.gotos(base);
            let symbols_after = |at: usize| match gotos[at].value {
                top if top == base && !stands_on_itself => &[][..],
                top => &replacements[usize::from(top)],
            };
            let steps_from = |at| {
                let symbols = symbols_after(at).iter();
                symbols.filter_map(|&symbol| position(gotos, symbol))
            };
            // Peel off the gotos that nothing steps to. What is left has a circle.
            let mut arrivals = vec![0_usize; gotos.len()];
            for at in 0..gotos.len() {
                budget.spend(symbols_after(at).len(), base)?;
                steps_from(at).for_each(|next| arrivals[next] += 1);
            }
            let mut free = Vec::from_iter((0..gotos.len()).filter(|&at| arrivals[at] == 0));
            while let Some(at) = free.pop() {
                for next in steps_from(at) {
                    arrivals[next] -= 1;
                    free.extend((arrivals[next] == 0).then_some(next));
                }
            }
            blame(base).require(
                arrivals.iter().all(|&count| count == 0),
                "its gotos lead to reductions that go round in a circle",
            )?;
        }
        Ok(())
    }

    /// Runs all that can follow a reduction without children until its state is popped, and notes
    /// the symbols that then replace that state alone.
    fn follow_empty(
        &self,
        first: Reduction,
        replacements: &mut Vec<SymbolId>,
        budget: &mut Budget,
    ) -> Checked {
        let parser = &self.tables.parser;
        let mut pending = vec![(vec![first.state], first.symbol)];
        while let Some((mut stack, symbol)) = pending.pop() {
            blame(first.state).require(
                stack.len() <= TALLEST_PILE,
                "its reductions without children pile up for ever",
            )?;
            let below = stack[stack.len() - 1];
            let top = self.goto(below, symbol).unwrap_or(ERROR_STATE);
            blame(first.state).require(
                top != below,
                "its reductions without children go round in a circle",
            )?;
            stack.push(top);
            let cell = parser.row(top).first();
            let list = cell.filter(|entry| entry.symbol == END_OF_INPUT);
            let list = usize::from(list.map_or(0, |entry| entry.value));
            for action in &parser.action_lists[list].actions {
                budget.spend(stack.len(), first.state)?;
                if let Action::Reduce {
                    symbol,
                    child_count,
                    ..
                } = *action
                {
                    match stack.len().checked_sub(child_count.into()) {
                        Some(0) => replacements.push(symbol),
                        Some(left) => pending.push((stack[..left].to_vec(), symbol)),
                        None => {}
                    }
                }
            }
        }
        Ok(())
    }
}

fn position(gotos: &[Entry], symbol: SymbolId) -> Option<usize> {
    gotos
        .binary_search_by_key(&symbol, |entry| entry.symbol)
        .ok()
}

/// The states that a walk takes to stand on themselves.
#[derive(Clone, Copy, PartialEq)]
enum Loops<'a> {
    Ignored,
    Known(&'a [bool]),
    /// Any state, on all steps but the last. The first reduction that really puts a state on itself
    /// cannot start with such a pair.
    AllAboveBase,
}

/// Walks back from all the reductions to one symbol together, a child at a time.
struct Walk {
    layer: usize,
    /// For each state, the last layer that it was in.
    seen: Vec<usize>,
}

impl Walk {
    fn new(state_count: usize) -> Self {
        Self {
            layer: 0,
            seen: vec![0; state_count],
        }
    }

    /// The states that `reductions` lead back to, each with one state that it was reached from.
    fn bases(
        &mut self,
        graph: &Graph<'_>,
        mut reductions: &[Reduction],
        loops: Loops<'_>,
        budget: &mut Budget,
    ) -> Result<Vec<(StateId, StateId)>, TablesError> {
        let mut reached = Vec::new();
        let longest = reductions.last().map_or(0, |last| last.child_count);
        for left in (0..=longest).rev() {
            let shorter = reductions.partition_point(|r| r.child_count < left);
            let starting = reductions.split_off(shorter..).unwrap_or_default();
            reached.extend(starting.iter().map(|r| (r.state, r.state)));
            if left == 0 {
                break;
            }
            self.layer += 1;
            for (state, origin) in std::mem::take(&mut reached) {
                blame(origin).require(
                    state > START_STATE || loops != Loops::Ignored,
                    "a reduction has more children than the stack holds",
                )?;
                let below = &graph.below[usize::from(state)];
                budget.spend(below.len() + 1, origin)?;
                let stays = match loops {
                    Loops::Ignored => false,
                    Loops::Known(stands_on_itself) => stands_on_itself[usize::from(state)],
                    Loops::AllAboveBase => left > 1,
                };
                for &next in below.iter().chain(stays.then_some(&state)) {
                    if std::mem::replace(&mut self.seen[usize::from(next)], self.layer) < self.layer
                    {
                        reached.push((next, origin));
                    }
                }
            }
        }
        Ok(reached)
    }
}
