//! How often each field of a node really occurs, and in which order its rule mentions them.
//!
//! `node-types.json` must be Tree-sitter's, which calls a field required even if it is on a hidden
//! token or an inner field takes its place. Accessors and actions have to suit every valid text,
//! so they are corrected by this count of what a cursor sees.

use std::collections::{BTreeMap, BTreeSet};

use crate::grammar::{Alias, Name};
use crate::prepare::{Step, Sym, Syntax};
use crate::support::{HashMap, HashSet, Id, IndexSet};

/// One slot of a kind of node: a field, or with `None` the named children that have no field.
pub(super) struct Occurrence {
    pub field: Option<String>,
    pub count: Count,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Count {
    pub is_certain: bool,
    /// Up to 2.
    pub most: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Place {
    Field(Name),
    /// The named children without a field.
    Unlabelled,
    /// Those and the anonymous ones. A field on a hidden rule goes to these.
    Fieldless,
    /// Any child at all.
    Any,
}

type Counts = BTreeMap<Place, Count>;

/// The slots of each named kind, in the order of their first mention.
pub(super) fn of(syntax: &Syntax) -> HashMap<String, Vec<Occurrence>> {
    let by_symbol = count_rules(syntax);
    let steps = syntax.symbols.iter().flat_map(|info| info.steps());
    let shown = steps.map(|step| (step.symbol, shown_as(syntax, step)));
    let start = (syntax.start_rule, syntax[syntax.start_rule].own_name());
    let mut bearers: HashMap<Name, BTreeSet<(bool, Sym)>> = HashMap::default();
    for (symbol, name) in shown.chain([start]) {
        if let Some(Alias { name, named: true }) = name.filter(|_| !syntax[symbol].inlined) {
            // The rule of that name comes before those that have it as an alias.
            let is_alias = syntax[symbol].name != name;
            bearers.entry(name).or_default().insert((is_alias, symbol));
        }
    }
    let describe = |(name, symbols): (Name, BTreeSet<(bool, Sym)>)| {
        let symbols = symbols.iter().map(|&(_, symbol)| symbol);
        let each = symbols.clone().filter_map(|s| by_symbol[s.index()].clone());
        let counts = each.reduce(either).unwrap_or_default();
        let occurrence = |place| {
            let field = match place {
                Place::Field(field) => Some(syntax.names[field].clone()),
                Place::Unlabelled => None,
                _ => return None,
            };
            let count = counts.get(&place).copied().unwrap_or_default();
            Some(Occurrence { field, count })
        };
        let places = IndexSet::from_iter(symbols.flat_map(|symbol| mentions(syntax, symbol)));
        let occurrences = places.into_iter().filter_map(occurrence).collect();
        (syntax.names[name].clone(), occurrences)
    };
    bearers.into_iter().map(describe).collect()
}

/// What a step's node is called, unless it has none.
fn shown_as(syntax: &Syntax, step: &Step) -> Option<Alias> {
    let info = &syntax[step.symbol];
    let own = info.own_name().filter(|_| !info.inlined);
    step.alias.or(info.default_alias).or(own)
}

fn place_of(step: &Step, is_named: bool) -> Place {
    match step.field {
        Some(field) => Place::Field(field),
        None if is_named => Place::Unlabelled,
        None => Place::Fieldless,
    }
}

/// The places that a rule mentions, itself or through hidden rules, from left to right.
fn mentions(syntax: &Syntax, rule: Sym) -> Vec<Place> {
    let (mut places, mut seen) = (Vec::new(), HashSet::default());
    let mut pending = vec![(syntax[rule].steps(), false)];
    while let Some((steps, is_labelled)) = pending.last_mut() {
        let is_labelled = *is_labelled;
        let Some(step) = steps.next() else {
            pending.pop();
            continue;
        };
        let shown = shown_as(syntax, step);
        let is_named = shown.map_or(syntax[step.symbol].supertype, |shown| shown.named);
        places.push(place_of(step, is_named && !is_labelled));
        let is_labelled = is_labelled || step.field.is_some();
        if shown.is_none() && seen.insert((step.symbol, is_labelled)) {
            pending.push((syntax[step.symbol].steps(), is_labelled));
        }
    }
    places
}

/// The children of each symbol, as a least fixed point. A rule that matches no text has `None`.
fn count_rules(syntax: &Syntax) -> Vec<Option<Counts>> {
    let mut counts = vec![Some(Counts::new()); syntax.terminal_count()];
    counts.resize(syntax.symbols.len(), None);
    let mut users = vec![BTreeSet::new(); syntax.symbols.len()];
    for rule in syntax.rules() {
        for step in syntax[rule].steps() {
            users[step.symbol.index()].insert(rule);
        }
    }
    let mut stale = BTreeSet::from_iter(syntax.rules());
    while let Some(rule) = stale.pop_last() {
        let productions = syntax[rule].productions.iter().filter_map(|production| {
            let mut total = Counts::new();
            for step in &production.steps {
                for (place, count) in count_step(syntax, step, &counts)? {
                    let sum = total.entry(place).or_default();
                    sum.is_certain |= count.is_certain;
                    sum.most = 2.min(sum.most + count.most);
                }
            }
            Some(total)
        });
        let found = productions.reduce(either);
        if found != counts[rule.index()] {
            counts[rule.index()] = found;
            stale.extend(&users[rule.index()]);
        }
    }
    counts
}

fn count_step(
    syntax: &Syntax,
    step: &Step,
    counts: &[Option<Counts>],
) -> Option<Vec<(Place, Count)>> {
    let info = &syntax[step.symbol];
    if let Some(shown) = shown_as(syntax, step) {
        // An inlined rule hands its alias to each of its steps.
        let is_spread = info.inlined && info.productions.iter().any(|p| p.steps.len() > 1);
        let count = Count {
            is_certain: true,
            most: 1 + u8::from(is_spread),
        };
        let mut places = vec![place_of(step, shown.named), Place::Any];
        places.extend((places[0] == Place::Unlabelled).then_some(Place::Fieldless));
        return Some(places.into_iter().map(|place| (place, count)).collect());
    }
    let is_supertype = info.supertype && !info.inlined;
    let mut moved = Vec::new();
    for (&place, &count) in counts[step.symbol.index()].as_ref()? {
        let places = match (place, step.field.map(Place::Field)) {
            // An inner field holds against a hidden rule's, but not against an inlined one's.
            (Place::Any, Some(field)) if info.inlined => &[Place::Any, field][..],
            (_, Some(_)) if info.inlined => &[],
            (Place::Fieldless, Some(field)) => &[field],
            (Place::Unlabelled, Some(_)) => &[],
            (Place::Fieldless, None) if is_supertype => &[Place::Fieldless, Place::Unlabelled],
            (Place::Unlabelled, None) if is_supertype => &[],
            _ => &[place],
        };
        moved.extend(places.iter().map(|&place| (place, count)));
    }
    Some(moved)
}

fn either(mut a: Counts, b: Counts) -> Counts {
    for (place, count) in &mut a {
        count.is_certain &= b.get(place).is_some_and(|other| other.is_certain);
    }
    for (place, other) in b {
        let count = a.entry(place).or_default();
        count.most = count.most.max(other.most);
    }
    a
}
