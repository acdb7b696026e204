//! A grammar's tables, with what they have forgotten: the items of each state.

use std::cmp::Reverse;

use serde::Serialize;
use treewright_tables::Tables;

use crate::built::Built;
use crate::grammar::Precedence;
use crate::grammar::print;
use crate::lr::{ItemId, TableState};
use crate::model::Texts;
use crate::passes::CompileOptions;
use crate::source::{GrammarSource, SourceError};
use crate::support::{IndexMap, IndexSet};

/// What the grammar says about its [`Tables`].
#[derive(Clone, Debug)]
pub struct Notes {
    /// Each token and non-terminal by its id, as the grammar calls it. Literals are in quotes.
    pub symbols: Vec<String>,
    /// Each parse state.
    pub states: Vec<StateNotes>,
    /// Every rule that has states, the costliest first.
    pub costs: Vec<RuleCost>,
    /// Whether the grammar leaves conflicts unsettled. The tables then fork at those too.
    pub has_conflicts: bool,
}

/// What a parse state stands for.
#[derive(Clone, Debug)]
pub struct StateNotes {
    /// As few symbols as lead to it. A long run begins with `…` for those that are left out.
    pub path: Vec<String>,
    /// A text of those symbols.
    pub text: String,
    /// The productions that have begun, and how far they have got.
    pub items: Vec<Item>,
}

/// A point in a production.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    /// The non-terminal, which may be a repetition's helper.
    pub symbol: String,
    /// The rule in which that was first written.
    pub rule: String,
    /// The symbols before the point, on the state's path. Other paths may have had others.
    pub taken: Vec<String>,
    /// The symbols after it.
    pub remaining: Vec<String>,
    /// The precedence and associativity there, as in `prec.left(2)`.
    pub precedence: Option<String>,
}

impl Item {
    /// The symbol of the item that reads the start rule and then accepts.
    pub const WHOLE_INPUT: &str = "<input>";
}

/// How much of the parse table a rule accounts for, its repetitions included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuleCost {
    /// The rule.
    pub rule: String,
    /// The states in which it has begun. A state may count for several rules.
    pub states: usize,
    /// The combinations of its choices and optional parts.
    pub productions: usize,
}

/// Compiles a grammar, even one with conflicts, and describes its states.
pub fn inspect(
    source: &GrammarSource,
    options: &CompileOptions,
) -> Result<(Tables, Notes), SourceError> {
    Built::with(source, options, |built| {
        let (model, texts) = (built.model, Texts::new(built.model, &built.dfas));
        let states = built.merged.table.states.iter();
        let notes = Notes {
            symbols: built
                .merged
                .ids
                .symbols
                .iter()
                .map(|&symbol| model.display(symbol))
                .collect(),
            states: states
                .map(|state| describe(&built, &texts, state))
                .collect(),
            costs: costs(&built),
            has_conflicts: !built.automaton.undeclared.is_empty(),
        };
        (built.tables, notes)
    })
}

fn describe(built: &Built, texts: &Texts, state: &TableState) -> StateNotes {
    let Built {
        model, automaton, ..
    } = built;
    let (path, text) = built.way_to(state.first, texts);
    let item = |&id: &ItemId| {
        let item = automaton.item(id);
        let taken = automaton.symbols_before(state.first).take(item.dot.into());
        let mut taken = Vec::from_iter(taken.map(|symbol| model.display(symbol)));
        taken.reverse();
        let callee = print::prec_callee(item.associativity);
        Item {
            symbol: if item.accepts {
                Item::WHOLE_INPUT.to_owned()
            } else {
                model.display(item.rule)
            },
            rule: model.syntax.origin(item.rule),
            taken,
            remaining: automaton
                .remaining(id)
                .map(|symbol| model.display(symbol))
                .collect(),
            precedence: item.precedence.map(|precedence| match precedence {
                Precedence::Number(number) => format!("{callee}({number})"),
                Precedence::Named(name) => format!("{callee}('{}')", model.syntax.names[name]),
            }),
        }
    };
    let items: IndexSet<Item> = automaton.kernel(state.first).iter().map(item).collect();
    StateNotes {
        text,
        items: items.into_iter().collect(),
        path,
    }
}

pub(crate) fn costs(built: &Built) -> Vec<RuleCost> {
    let (syntax, automaton) = (&built.model.syntax, &built.automaton);
    let mut costs = IndexMap::default();
    for rule in syntax.rules() {
        let new = || RuleCost {
            rule: syntax.origin(rule),
            states: 0,
            productions: 0,
        };
        costs
            .entry(syntax[rule].origin)
            .or_insert_with(new)
            .productions += syntax[rule].productions.len();
    }
    for state in &built.merged.table.states {
        let items = automaton
            .kernel(state.first)
            .iter()
            .map(|&id| automaton.item(id));
        let rules: IndexSet<_> = items
            .filter(|item| !item.accepts)
            .map(|item| syntax[item.rule].origin)
            .collect();
        rules.iter().for_each(|rule| costs[rule].states += 1);
    }
    let mut costs: Vec<RuleCost> = costs.into_values().filter(|cost| cost.states > 0).collect();
    costs.sort_by_key(|cost| Reverse(cost.states));
    costs
}
