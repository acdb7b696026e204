//! Proposes changes to the grammar that may settle a group of conflicts.

use serde_json::{Value, json};

use super::cases::Site;
use super::groups::{Group, alternative};
use super::operators::Operators;
use super::{Cause, Change, Remedy, ladder};
use crate::excerpt::Excerpts;
use crate::grammar::print;
use crate::grammar::{Associativity, Form, Name, NodeId, Precedence, Reranking, Split};
use crate::model::{Model, Texts};
use crate::support::{BitSet, IndexMap, IndexSet};

/// For how many of the rules that could end is it proposed that they win.
const WINNERS: usize = 3;

/// Something that the author may want, and the changes that could bring it about, the least first.
pub(super) struct Aim {
    pub purpose: String,
    pub means: Vec<Edit>,
    /// If the aim is to rank operators, their rules.
    pub operators: Option<BitSet>,
}

#[derive(Clone)]
pub(super) enum Edit {
    Rerank(Vec<Reranking>, Vec<Split>),
    /// Lists for `precedences`, each of a higher and a lower rule.
    Order(Vec<[Name; 2]>),
}

/// An edit that was seen to work.
pub(super) struct Proven {
    pub purpose: String,
    pub edit: Edit,
    pub ranks_operators: bool,
    /// A text that is refused with it, and not without.
    pub lost: Option<String>,
}

impl Proven {
    fn remedy(&self, model: &Model, excerpts: &mut Excerpts) -> Remedy {
        let change = match &self.edit {
            Edit::Rerank(changes, splits) => Change::Rewrite(excerpts.rewrite(changes, splits)),
            Edit::Order(pairs) => {
                let entries = pairs
                    .iter()
                    .map(|pair| pair.map(|rule| &*model.syntax.names[rule]).to_vec());
                addition("precedences", entries, excerpts)
            }
        };
        Remedy {
            purpose: self.purpose.clone(),
            breaks: self.lost.clone(),
            change,
        }
    }
}

/// `proven` has the likeliest first. Remedies that lose a text go last, with one exception.
pub(super) fn in_order(group: &Group, proven: &[Proven], excerpts: &mut Excerpts) -> Vec<Remedy> {
    let remedies = proven.iter().map(|it| it.remedy(group.model, excerpts));
    let mut remedies: Vec<Remedy> = remedies.collect();
    // No other remedy gives `a + b * c` its tree, so a ranking is first whatever it loses.
    let is_ranking = proven.first().is_some_and(|it| it.ranks_operators);
    // The opposite of the likeliest may keep every text, as two statements do `return a`, but it
    // never gives the tree that was meant.
    let is_opposed = group.cause != Cause::ReduceReduce
        && !is_ranking
        && proven.first().is_some_and(|it| it.lost.is_some());
    let position = if is_opposed { 0 } else { remedies.len() };
    remedies.insert(position, declare(group, excerpts));
    remedies[usize::from(is_ranking)..].sort_by_key(|remedy| remedy.breaks.is_some());
    remedies
}

/// The entries of `conflicts` that allow the group. They need no trial: that is how it was found.
fn declare(group: &Group, excerpts: &Excerpts) -> Remedy {
    let entries: IndexSet<_> = group
        .cases
        .iter()
        .map(|case| &case.conflict.rules)
        .collect();
    let entries = entries.iter().map(|rules| {
        rules
            .iter()
            .map(|&rule| group.model.syntax.name_of(rule))
            .collect()
    });
    Remedy {
        purpose: "to follow every reading while parsing".to_owned(),
        breaks: None,
        change: addition("conflicts", entries, excerpts),
    }
}

fn addition<'a>(
    key: &'static str,
    entries: impl Iterator<Item = Vec<&'a str>>,
    excerpts: &Excerpts,
) -> Change {
    let in_json = excerpts.is_json();
    let entry = |rules: Vec<&str>| match key {
        _ if !in_json => print::entry(rules),
        "conflicts" => Value::from(rules).to_string(),
        _ => Value::from_iter(
            rules
                .iter()
                .map(|name| json!({"type": "SYMBOL", "name": name})),
        )
        .to_string(),
    };
    Change::Add {
        key,
        place: excerpts.place_of(key),
        in_json,
        entries: entries.map(entry).collect(),
    }
}

pub(super) fn propose(group: &Group, texts: &Texts, excerpts: &mut Excerpts) -> Vec<Aim> {
    let mut editor = Editor { group, excerpts };
    let (ending, continuing) = (&group.ending[..], &group.continuing[..]);
    let aim = |purpose: String, means: Vec<Option<Edit>>| Aim {
        purpose,
        means: means.into_iter().flatten().collect(),
        operators: None,
    };
    let mut aims = Vec::new();
    match group.cause {
        Cause::Operators => {
            let operators = Operators::of(group, texts);
            let mut tokens = group.cases.iter().map(|case| case.conflict.token);
            let is_one = tokens.all(|token| token == group.cases[0].conflict.token);
            let verb = if is_one {
                "to group"
            } else {
                "to group them all alike"
            };
            let left = format!("{verb} from the left, as (a ∘ b) ∘ c");
            let right = format!("{verb} from the right, as a ∘ (b ∘ c)");
            aims.push(aim(left, editor.end(ending, continuing)));
            aims.push(aim(right, editor.go_on(ending, continuing)));
            if ending.iter().all(|site| operators.leans_right(site.node)) {
                aims.reverse();
            }
            if let Some(means) = ladder::edits(&operators, group.automaton, editor.excerpts) {
                let ranking = Aim {
                    purpose: "to rank the operators, where a higher number binds tighter"
                        .to_owned(),
                    means,
                    operators: Some(operators.rules),
                };
                aims.insert(0, ranking);
            }
        }
        Cause::ReduceReduce => {
            let mut rivals: IndexMap<String, Vec<Site>> = IndexMap::default();
            let is_one_rule = group.has_one_ending_subject();
            for site in ending {
                let mut name = group.subject(site);
                if is_one_rule {
                    let mark = editor
                        .excerpts
                        .mark(alternative(group.model.outline(), site.node), "");
                    name = format!("{} in {name}", &mark.line.text[mark.bytes]);
                }
                rivals.entry(name).or_default().push(*site);
            }
            // If a rule that is just itself won, the parser would end it for ever.
            let is_circle = |site: &Site| {
                let item = group.automaton.item(site.item);
                item.dot == 1
                    && site.takes_precedence
                    && group.model.symbol_at(site.node) == Some(item.rule)
            };
            let eligible = rivals
                .iter()
                .filter(|(_, sites)| !sites.iter().any(is_circle));
            for (name, winners) in eligible.take(WINNERS) {
                let others = rivals
                    .iter()
                    .filter(|&(other, _)| other != name)
                    .flat_map(|(_, sites)| sites);
                let losers: Vec<Site> = others.chain(continuing).copied().collect();
                let means = vec![
                    editor.shift(winners, &losers, 1),
                    editor.order(winners, &losers),
                    editor.shift(&losers, winners, -1),
                ];
                aims.push(aim(format!("to always end {name} here"), means));
            }
        }
        Cause::OptionalEnd | Cause::Repetition | Cause::ShiftReduce => {
            let purpose = format!(
                "to always go on with {} here",
                group.subjects(continuing, "or")
            );
            aims.push(aim(purpose, editor.go_on(ending, continuing)));
            let purpose = format!("to always end {} here", group.subjects(ending, "or"));
            aims.push(aim(purpose, editor.end(ending, continuing)));
        }
    }
    aims
}

struct Editor<'e, 'a> {
    group: &'e Group<'e>,
    excerpts: &'e mut Excerpts<'a>,
}

impl Editor<'_, '_> {
    fn end(&mut self, ending: &[Site], continuing: &[Site]) -> Vec<Option<Edit>> {
        vec![
            self.lean(ending, Associativity::Left),
            self.shift(ending, continuing, 1),
            self.order(ending, continuing),
            self.shift(continuing, ending, -1),
        ]
    }

    fn go_on(&mut self, ending: &[Site], continuing: &[Site]) -> Vec<Option<Edit>> {
        vec![
            self.lean(ending, Associativity::Right),
            self.shift(continuing, ending, 1),
            self.shift(ending, continuing, -1),
            self.order(continuing, ending),
        ]
    }

    fn lean(&mut self, sites: &[Site], side: Associativity) -> Option<Edit> {
        self.rerank(sites.iter().map(|site| (site, None, Some(side))))
    }

    /// Gives `sites` the number just above or, for a `step` of -1, below those of all `others`.
    fn shift(&mut self, sites: &[Site], others: &[Site], step: i32) -> Option<Edit> {
        let numbers = others.iter().map(|site| match self.precedence(site) {
            Some(Precedence::Named(_)) => None,
            Some(Precedence::Number(number)) => number.checked_add(step),
            None => Some(step),
        });
        let numbers = numbers.collect::<Option<Vec<i32>>>()?.into_iter();
        let number = if step > 0 {
            numbers.max()
        } else {
            numbers.min()
        }?;
        self.rerank(sites.iter().map(|site| (site, Some(number), None)))
    }

    fn order(&self, higher: &[Site], lower: &[Site]) -> Option<Edit> {
        let syntax = &self.group.model.syntax;
        let rules = |sites: &[Site]| {
            let infos = sites
                .iter()
                .map(|site| &syntax[self.group.automaton.item(site.item).rule]);
            infos
                .map(|info| (info.name == info.origin).then_some(info.name))
                .collect::<Option<IndexSet<Name>>>()
        };
        let (higher, lower) = (rules(higher)?, rules(lower)?);
        let pairs = higher
            .iter()
            .flat_map(|&high| lower.iter().map(move |&low| [high, low]));
        higher
            .is_disjoint(&lower)
            .then(|| Edit::Order(pairs.collect()))
    }

    fn precedence(&self, site: &Site) -> Option<Precedence> {
        self.group.automaton.item(site.item).precedence
    }

    fn rerank<'s>(
        &mut self,
        wishes: impl Iterator<Item = (&'s Site, Option<i32>, Option<Associativity>)>,
    ) -> Option<Edit> {
        let mut changes: IndexMap<NodeId, Reranking> = IndexMap::default();
        for (site, precedence, associativity) in wishes {
            let change = self.reranking(site, precedence, associativity)?;
            changes.insert(change.node, change);
        }
        Some(Edit::Rerank(changes.into_values().collect(), Vec::new()))
    }

    /// Changes the `prec` that governs the site, or else puts one around its alternative.
    fn reranking(
        &mut self,
        site: &Site,
        mut precedence: Option<i32>,
        associativity: Option<Associativity>,
    ) -> Option<Reranking> {
        let (outline, current) = (self.group.model.outline(), self.precedence(site));
        let wrappers = |node| {
            outline
                .ancestry(node)
                .skip(1)
                .take_while(|&outer| outline[outer].form.is_annotation())
        };
        let whole = alternative(outline, site.node);
        let around = outline.ancestry(site.node).skip(1);
        let mut around =
            around.take_while(|&outer| !matches!(outline[outer].form, Form::Repeat { .. }));
        let governing = around.find(
            |&outer| matches!(outline[outer].form, Form::Prec(value, _) if Some(value) == current),
        );
        let governing = governing.map(|inner| outline.own_prec(inner).unwrap_or(inner));
        let is_own = |&node: &NodeId| node <= whole || wrappers(whole).any(|outer| outer == node);
        // A number for an outer one would go to other alternatives too.
        let governing = governing.filter(|node| precedence.is_none() || is_own(node));

        let replaces = governing.is_some_and(|node| self.excerpts.is_call(node));
        let node = self.excerpts.written(governing.unwrap_or(whole))?;
        if !replaces && precedence.is_none() && governing.is_some() {
            // A new call directly around the old one would reset its value.
            let mut between = wrappers(governing?).chain(governing);
            match current? {
                _ if !between.any(|outer| outer == node) => {}
                Precedence::Number(number) => precedence = Some(number),
                Precedence::Named(_) => return None,
            }
        }
        site.takes_precedence.then_some(Reranking {
            node,
            replaces,
            precedence,
            associativity,
        })
    }
}
