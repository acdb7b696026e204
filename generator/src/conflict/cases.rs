//! Traces the items in each conflict back to the places where they are written.
//!
//! An item has forgotten its production, and most of what it has taken. But it knows how many
//! symbols those were and which are to come, and they must have led to its state. So the rule's
//! outline is run as a pattern against that, for all its alternatives at once.

use std::cell::Cell;

use crate::grammar::{Form, NodeId};
use crate::lr::{Automaton, ItemId, Move, StateId, Undeclared};
use crate::model::Model;
use crate::prepare::{Kind, Sym};
use crate::support::HashMap;

/// How many symbols may be matched in all. Inlining can make millions of items, and those that come
/// too late are only traced to their rule.
const STEPS: usize = 5_000_000;

/// The point after a symbol, where the parser stands in one item.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The symbol as it is written, or a repetition that the parser is in the middle of.
    pub node: NodeId,
    pub item: ItemId,
    /// Whether a `prec` around the node reaches the item.
    pub takes_precedence: bool,
}

pub(super) struct Case<'a> {
    pub conflict: &'a Undeclared,
    pub moves: &'a [Move],
    /// Never empty.
    pub ending: Vec<Site>,
    pub continuing: Vec<Site>,
}

pub(super) fn trace<'a>(model: &Model, automaton: &'a Automaton) -> Vec<Case<'a>> {
    let (mut known, steps) = (HashMap::default(), Cell::new(0));
    let case = |conflict: &'a Undeclared| {
        let state = conflict.states[0];
        let moves = automaton.moves(state, conflict.token);
        let mut case = Case {
            conflict,
            moves,
            ending: Vec::new(),
            continuing: Vec::new(),
        };
        for &item in &conflict.contenders {
            let sites = known.entry((item, automaton.identity(state)));
            let sites = &*sites.or_insert_with(|| sites_of(model, automaton, state, item, &steps));
            // Equal repetitions share a helper, but only those in the conflict's rules are meant.
            let is_meant = |site: &&Site| {
                let rule = model
                    .rule_around(site.node)
                    .and_then(|name| model.symbol_named(name));
                rule.is_some_and(|rule| {
                    model.syntax[rule].inlined || conflict.rules.contains(&rule)
                })
            };
            let is_any_meant = sites.iter().any(|site| is_meant(&site));
            let sites = sites.iter().filter(|site| !is_any_meant || is_meant(site));
            if automaton.remaining(item).next().is_some() {
                case.continuing.extend(sites);
            } else if automaton
                .action(state, item)
                .is_some_and(|action| moves.contains(&action))
            {
                case.ending.extend(sites);
            }
        }
        case
    };
    automaton.undeclared.iter().map(case).collect()
}

fn sites_of(
    model: &Model,
    automaton: &Automaton,
    state: StateId,
    id: ItemId,
    steps: &Cell<usize>,
) -> Vec<Site> {
    let (item, outline) = (automaton.item(id), model.outline());
    let matcher = Matcher {
        model,
        automaton,
        state,
        dot: item.dot.into(),
        remaining: automaton.remaining(id).collect(),
        steps,
    };
    let path = automaton.path(state);
    let start = Cursor {
        taken: 0,
        state: path
            .get(path.len().saturating_sub(matcher.dot))
            .and_then(|&(state, _)| state),
        before_dot: None,
    };
    let (whole, bodies) = match model.spellings(item.rule) {
        all @ [first, ..] if model.syntax[item.rule].kind == Kind::Helper => (
            *first,
            all.iter().map(|&node| outline.children(node)[0]).collect(),
        ),
        _ => (model.body(item.rule), vec![model.body(item.rule)]),
    };
    let ends = bodies
        .into_iter()
        .flat_map(|body| matcher.run(body, vec![start]));
    let ends =
        ends.filter(|end| !item.accepts && end.taken == matcher.dot + matcher.remaining.len());
    let site = |node, takes_precedence| Site {
        node,
        item: id,
        takes_precedence,
    };
    let mut sites: Vec<Site> = ends
        .filter_map(|end| Some(site(end.before_dot?, true)))
        .collect();
    if sites.is_empty() {
        sites.push(site(whole, false));
    }
    sites
}

struct Matcher<'a> {
    model: &'a Model,
    automaton: &'a Automaton<'a>,
    state: StateId,
    dot: usize,
    remaining: Vec<Sym>,
    steps: &'a Cell<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    taken: usize,
    /// Where the symbols before the dot have led, unless the item began in no state.
    state: Option<StateId>,
    before_dot: Option<NodeId>,
}

impl Matcher<'_> {
    /// Where the cursors can be after `node`.
    fn run(&self, node: NodeId, mut cursors: Vec<Cursor>) -> Vec<Cursor> {
        if cursors.is_empty() || self.steps.get() > STEPS {
            return Vec::new();
        }
        self.steps.update(|steps| steps + cursors.len());
        let outline = self.model.outline();
        let (form, children) = (outline[node].form, outline.children(node).iter());
        cursors = match (self.model.symbol_at(node), form) {
            (Some(symbol), _) => {
                let after = cursors
                    .iter()
                    .flat_map(|&cursor| self.over(node, symbol, cursor));
                let may_skip = form == Form::Repeat { may_be_empty: true };
                after
                    .chain(cursors.iter().copied().filter(|_| may_skip))
                    .collect()
            }
            (None, Form::Choice) => children
                .flat_map(|&child| self.run(child, cursors.clone()))
                .collect(),
            (None, Form::Repeat { .. }) => cursors,
            (None, _) => children.fold(cursors, |cursors, &child| self.run(child, cursors)),
        };
        cursors.sort_unstable();
        cursors.dedup();
        cursors
    }

    fn over(&self, node: NodeId, symbol: Sym, cursor: Cursor) -> Vec<Cursor> {
        // An item expands an inlined rule only once its dot gets there.
        if !self.model.syntax[symbol].inlined || cursor.taken > self.dot {
            return Vec::from_iter(self.step(node, symbol, cursor));
        }
        let outline = self.model.outline();
        let mut after = self.run(self.model.body(symbol), vec![cursor]);
        for end in after
            .iter_mut()
            .filter(|end| end.taken == self.dot && cursor.taken < self.dot)
        {
            // Its last step takes the host's precedence, if it has none of its own.
            let mut around = end
                .before_dot
                .into_iter()
                .flat_map(|inner| outline.ancestry(inner));
            if !around.any(|outer| matches!(outline[outer].form, Form::Prec(..))) {
                end.before_dot = Some(node);
            }
        }
        after
    }

    fn step(&self, node: NodeId, symbol: Sym, mut cursor: Cursor) -> Option<Cursor> {
        cursor.taken += 1;
        if let Some(position) = cursor.taken.checked_sub(self.dot + 1) {
            return (self.remaining.get(position) == Some(&symbol)).then_some(cursor);
        }
        if let Some(state) = cursor.state {
            cursor.state = Some(self.automaton.goto(state, symbol)?);
        }
        if cursor.taken == self.dot {
            let items = |state| self.automaton.identity(state);
            if cursor
                .state
                .take()
                .is_some_and(|state| items(state) != items(self.state))
            {
                return None;
            }
            cursor.before_dot = Some(node);
        }
        Some(cursor)
    }
}
