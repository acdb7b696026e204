//! A grammar's automata, for looking at. All of it works from the tables alone, and says more where
//! the generator's notes on them are at hand.

mod characters;
pub mod dot;
mod lexer;
pub mod text;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::{Result, bail};
use treewright_generator::inspect::{Item, Notes};
use treewright_generator::suggestion::{closest, question};
use treewright_highlight::printable;
use treewright_tables::{Action, StateId, SymbolId, Tables};

pub use text::write_costs;

const START: StateId = 1;

pub struct Automata {
    pub tables: Tables,
    pub notes: Option<Notes>,
    /// Each token and non-terminal as it is shown.
    names: Vec<String>,
}

/// The part of the automata that is asked for.
pub enum Selection {
    All,
    States(Vec<StateId>),
    /// The states in which a rule has begun.
    Rule(Vec<StateId>),
    /// The tokens of one name.
    Tokens(Vec<SymbolId>),
}

/// A shift or a goto.
#[derive(Clone, Copy)]
struct Transition {
    from: StateId,
    symbol: SymbolId,
    to: StateId,
}

impl Automata {
    pub fn new(tables: Tables, notes: Option<Notes>) -> Self {
        let vocabulary = &tables.vocabulary;
        let name = |(id, symbol): (SymbolId, &treewright_tables::Symbol)| match &notes {
            Some(notes) => printable(&notes.symbols[usize::from(id)]).into_owned(),
            None if id == 0 => "<end of input>".to_owned(),
            None if symbol.visible && !symbol.named => format!("'{}'", symbol.name.escape_debug()),
            None => printable(&symbol.name).into_owned(),
        };
        let names = (0..vocabulary.grammar_symbol_count)
            .zip(&vocabulary.symbols)
            .map(name)
            .collect();
        Self {
            tables,
            notes,
            names,
        }
    }

    /// A rule, a named token, or a literal with or without its quotes.
    pub fn named(&self, name: &str) -> Result<Selection> {
        let states = self.states_of_rule(name);
        if !states.is_empty() {
            return Ok(Selection::Rule(states));
        }
        let vocabulary = &self.tables.vocabulary;
        let tokens_where = |is_meant: &dyn Fn(SymbolId) -> bool| {
            Some(Vec::from_iter(
                (1..vocabulary.token_count).filter(|&id| is_meant(id)),
            ))
            .filter(|ids| !ids.is_empty())
        };
        let tokens = tokens_where(&|id| self.name(id) == name);
        if let Some(tokens) =
            tokens.or_else(|| tokens_where(&|id| vocabulary.symbols[usize::from(id)].name == name))
        {
            return Ok(Selection::Tokens(tokens));
        }
        let known = self.names.iter().map(String::as_str);
        match closest(name, known).filter(|&meant| meant != name) {
            None => bail!(
                "no state belongs to `{name}`: it is unknown, unused, inlined, or a hidden rule that the parser skips"
            ),
            meant => bail!("no state belongs to `{name}`{}", question(meant)),
        }
    }

    pub fn parse_states(&self, selection: &Selection) -> Vec<StateId> {
        match selection {
            Selection::States(states) | Selection::Rule(states) => states.clone(),
            Selection::All | Selection::Tokens(_) => self.all_states().collect(),
        }
    }

    fn all_states(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..=StateId::MAX).take(self.tables.parser.states.len())
    }

    fn states_of_rule(&self, rule: &str) -> Vec<StateId> {
        if self.notes.is_some() {
            let has_begun = |item: &Item| {
                item.symbol == rule || item.rule == rule && item.symbol != Item::WHOLE_INPUT
            };
            return self
                .all_states()
                .filter(|&state| self.items(state).iter().any(has_begun))
                .collect();
        }
        // A rule has begun in the states that reduce it, and in one more before those for each
        // child but the first.
        let is_meant = |symbol| {
            let rest = self.name(symbol).strip_prefix(rule);
            let is_helper = |rest: &str| {
                rest.strip_prefix("_repeat")
                    .is_some_and(|number| number.parse::<u32>().is_ok())
            };
            rest.is_some_and(|rest| rest.is_empty() || is_helper(rest))
        };
        let mut sources = vec![Vec::new(); self.tables.parser.states.len()];
        let mut pending = Vec::new();
        for state in self.all_states() {
            self.transitions(state)
                .for_each(|step| sources[usize::from(step.to)].push(state));
            for action in self
                .cells(state)
                .into_iter()
                .flat_map(|(actions, _)| actions)
            {
                if let Action::Reduce {
                    symbol,
                    child_count: child_count @ 1..,
                    ..
                } = *action
                    && is_meant(symbol)
                {
                    pending.push((state, child_count));
                }
            }
        }
        let mut seen = BTreeSet::new();
        while let Some((state, children)) = pending.pop() {
            if seen.insert((state, children)) && children > 1 {
                pending.extend(
                    sources[usize::from(state)]
                        .iter()
                        .map(|&source| (source, children - 1)),
                );
            }
        }
        let mut states: Vec<StateId> = seen.into_iter().map(|(state, _)| state).collect();
        states.dedup();
        states
    }

    fn name(&self, symbol: SymbolId) -> &str {
        &self.names[usize::from(symbol)]
    }

    fn names_of(&self, symbols: &[SymbolId]) -> Vec<&str> {
        symbols.iter().map(|&symbol| self.name(symbol)).collect()
    }

    fn is_token(&self, symbol: SymbolId) -> bool {
        symbol < self.tables.vocabulary.token_count
    }

    fn items(&self, state: StateId) -> &[Item] {
        self.notes
            .as_ref()
            .map_or(&[], |notes| &notes.states[usize::from(state)].items)
    }

    /// A list of actions, without the shift that marks a repetition and is never taken.
    fn actions(&self, list: u16) -> &[Action] {
        match &self.tables.parser.action_lists[usize::from(list)].actions[..] {
            [
                taken @ ..,
                Action::Shift {
                    repetition: true, ..
                },
            ]
            | taken => taken,
        }
    }

    /// Each list of actions in the state, with the tokens that have it.
    fn cells(&self, state: StateId) -> Vec<(&[Action], Vec<SymbolId>)> {
        let parser = &self.tables.parser;
        let mut cells: Vec<(&[Action], Vec<SymbolId>)> = Vec::new();
        for entry in parser
            .row(state)
            .iter()
            .filter(|entry| self.is_token(entry.symbol))
        {
            let actions = self.actions(entry.value);
            match cells.iter_mut().find(|(known, _)| *known == actions) {
                Some((_, tokens)) => tokens.push(entry.symbol),
                None => cells.push((actions, vec![entry.symbol])),
            }
        }
        cells
    }

    fn transitions(&self, from: StateId) -> impl Iterator<Item = Transition> {
        let parser = &self.tables.parser;
        parser.row(from).iter().filter_map(move |entry| {
            let to = match self.is_token(entry.symbol) {
                false => entry.value,
                true => match self.actions(entry.value).last()? {
                    &Action::Shift { state, .. } => state,
                    _ => return None,
                },
            };
            Some(Transition {
                from,
                symbol: entry.symbol,
                to,
            })
        })
    }

    /// For each state that can be reached, the last transition on a shortest way there.
    fn arrivals(&self) -> BTreeMap<StateId, Transition> {
        let (mut arrivals, mut queue) = (BTreeMap::new(), VecDeque::from([START]));
        while let Some(state) = queue.pop_front() {
            for step in self.transitions(state).filter(|step| step.to != START) {
                arrivals.entry(step.to).or_insert_with(|| {
                    queue.push_back(step.to);
                    step
                });
            }
        }
        arrivals
    }

    fn describe(&self, actions: &[Action]) -> String {
        let describe = |action: &Action| match *action {
            Action::Shift { state, .. } => format!("shift to {state}"),
            Action::ShiftExtra => "shift as an extra".to_owned(),
            Action::Reduce {
                symbol,
                child_count,
                dynamic_precedence,
                ..
            } => {
                let rank = (dynamic_precedence != 0)
                    .then(|| format!(" with prec.dynamic({dynamic_precedence})"));
                format!(
                    "reduce {child_count} to {}{}",
                    self.name(symbol),
                    rank.unwrap_or_default()
                )
            }
            Action::Accept => "accept".to_owned(),
            Action::Recover => "recover".to_owned(),
        };
        let choices = actions
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(" or ");
        if forks(actions) {
            format!("fork: {choices}")
        } else {
            choices
        }
    }
}

fn forks(actions: &[Action]) -> bool {
    actions.len() > 1
}

fn item_text(item: &Item) -> String {
    let symbols = item
        .taken
        .iter()
        .map(String::as_str)
        .chain(["•"])
        .chain(item.remaining.iter().map(String::as_str));
    let precedence = item
        .precedence
        .as_ref()
        .map(|precedence| format!("   {precedence}"));
    let text = format!(
        "{} → {}{}",
        item.symbol,
        Vec::from_iter(symbols).join(" "),
        precedence.unwrap_or_default()
    );
    printable(&text).into_owned()
}
