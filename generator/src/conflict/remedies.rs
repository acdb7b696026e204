//! Proposes changes to the grammar that may settle a group of conflicts.

use serde_json::{Value, json};

use super::cases::Site;
use super::example::Example;
use super::groups::{Group, alternative};
use super::{Cause, Change, Remedy};
use crate::excerpt::Excerpts;
use crate::grammar::print;
use crate::grammar::{Associativity, Form, Name, NodeId, Precedence, Reranking};
use crate::lr::ItemId;
use crate::model::Model;
use crate::prepare::Kind;
use crate::support::{IndexMap, IndexSet};

/// For how many of the rules that could end is it proposed that they win.
const WINNERS: usize = 3;

/// Infix operators as most languages rank them, the loosest first.
const CUSTOMARY: [(&[&str], Associativity); 12] = {
    use Associativity::{Left, Right};
    [
        (&[","], Left),
        (&["=", ":=", "+=", "-=", "*=", "/=", "=>", "->"], Right),
        (&["?"], Right),
        (&["||", "or"], Left),
        (&["&&", "and"], Left),
        (&["|"], Left),
        (&["&"], Left),
        (&["==", "!=", "<", ">", "<=", ">="], Left),
        (&["<<", ">>"], Left),
        (&["+", "-"], Left),
        (&["*", "/", "%"], Left),
        (&["^", "**"], Right),
    ]
};

/// Something that the author may want, and the changes that could bring it about, the least first.
pub(super) struct Aim {
    pub purpose: String,
    /// The items that lose.
    pub losers: Vec<ItemId>,
    pub means: Vec<Edit>,
}

#[derive(Clone)]
pub(super) enum Edit {
    Rerank(Vec<Reranking>),
    /// Lists for `precedences`, each of a higher and a lower rule.
    Order(Vec<[Name; 2]>),
}

/// An edit that was seen to work.
pub(super) struct Proven {
    pub purpose: String,
    pub losers: Vec<ItemId>,
    pub edit: Edit,
}

impl Proven {
    pub fn remedy(&self, model: &Model, example: &Example, excerpts: &mut Excerpts) -> Remedy {
        let change = match &self.edit {
            Edit::Rerank(changes) => Change::Rewrite(excerpts.rewrite(changes)),
            Edit::Order(pairs) => {
                let entries = pairs
                    .iter()
                    .map(|pair| pair.map(|rule| &*model.syntax.names[rule]).to_vec());
                addition("precedences", entries, excerpts)
            }
        };
        let mut lost = example
            .needs
            .iter()
            .filter(|(item, _)| self.losers.contains(item));
        Remedy {
            purpose: self.purpose.clone(),
            breaks: lost.find_map(|(_, text)| text.clone()),
            change,
        }
    }
}

/// The entries of `conflicts` that allow the group. They need no trial: that is how it was found.
pub(super) fn declare(group: &Group, excerpts: &Excerpts) -> Remedy {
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

pub(super) fn propose(group: &Group, excerpts: &mut Excerpts) -> Vec<Aim> {
    let mut editor = Editor { group, excerpts };
    let (ending, continuing) = (&group.ending[..], &group.continuing[..]);
    let mut aims = Vec::new();
    let mut aim = |purpose: String, losers: &[Site], means: Vec<Option<Edit>>| {
        // Several items may stand at one place, and the group keeps only the first.
        let sites = group
            .cases
            .iter()
            .flat_map(|case| case.ending.iter().chain(&case.continuing));
        let key = |site: &Site| {
            (
                site.node,
                group.automaton.remaining(site.item).next().is_none(),
            )
        };
        let places: IndexSet<_> = losers.iter().map(key).collect();
        let losers = sites
            .filter(|site| places.contains(&key(site)))
            .map(|site| site.item)
            .collect();
        aims.push(Aim {
            purpose,
            losers,
            means: means.into_iter().flatten().collect(),
        });
    };
    match group.cause {
        Cause::Operators => {
            let purpose = "to rank the operators, where a higher number binds tighter";
            aim(purpose.to_owned(), &[], vec![editor.ladder()]);
            aim(
                "to group from the left, as (a ∘ b) ∘ c".to_owned(),
                continuing,
                editor.end(ending, continuing),
            );
            aim(
                "to group from the right, as a ∘ (b ∘ c)".to_owned(),
                ending,
                editor.go_on(ending, continuing),
            );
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
                aim(format!("to always end {name} here"), &losers, means);
            }
        }
        Cause::OptionalEnd | Cause::Repetition | Cause::ShiftReduce => {
            let purpose = format!(
                "to always go on with {} here",
                group.subjects(continuing, "or")
            );
            aim(purpose, ending, editor.go_on(ending, continuing));
            let purpose = format!("to always end {} here", group.subjects(ending, "or"));
            aim(purpose, continuing, editor.end(ending, continuing));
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

    /// Numbers the operators: infix ones by custom or else as they are written, then prefix ones,
    /// then postfix ones. A long construct that ends in an operand, such as `if`, is loosest.
    fn ladder(&mut self) -> Option<Edit> {
        let Group {
            model,
            automaton,
            ending,
            continuing,
            ..
        } = self.group;
        let of = |site: &Site| alternative(model.outline(), site.node);
        let mut rungs: IndexMap<NodeId, (&Site, usize, Option<Associativity>)> =
            IndexMap::default();
        let (prefix, postfix) = (usize::MAX - 1, usize::MAX);
        for site in ending {
            let rung = if automaton.item(site.item).dot == 2 {
                prefix
            } else {
                0
            };
            rungs.insert(of(site), (site, rung, Some(Associativity::Right)));
        }
        for (position, site) in continuing.iter().enumerate() {
            let operator = automaton.remaining(site.item).next()?;
            let is_literal = model.syntax[operator].kind == Kind::Anonymous;
            let text = model.syntax.name_of(operator);
            let customary = CUSTOMARY
                .iter()
                .position(|(texts, _)| is_literal && texts.contains(&text));
            let rung = match (ending.iter().any(|end| of(end) == of(site)), customary) {
                (false, _) => (site, postfix, None),
                (true, Some(level)) => (site, 1 + level, Some(CUSTOMARY[level].1)),
                (true, None) => (
                    site,
                    1 + CUSTOMARY.len() + position,
                    Some(Associativity::Left),
                ),
            };
            rungs.insert(of(site), rung);
        }
        let mut levels: Vec<usize> = rungs.values().map(|&(_, level, _)| level).collect();
        levels.sort_unstable();
        levels.dedup();
        let is_ranked = |site| !matches!(self.precedence(site), None | Some(Precedence::Number(0)));
        if levels.len() < 2 || ending.iter().chain(continuing).any(is_ranked) {
            return None;
        }
        let number = |level| levels.partition_point(|&lower| lower <= level) as i32;
        let edit = self.rerank(
            rungs
                .values()
                .map(|&(site, level, side)| (site, Some(number(level)), side)),
        )?;
        // Operators that one piece of text makes cannot be given different numbers.
        matches!(&edit, Edit::Rerank(changes) if changes.len() == rungs.len()).then_some(edit)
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
        Some(Edit::Rerank(changes.into_values().collect()))
    }

    /// Changes the `prec` that governs the site, or else puts one around its alternative.
    fn reranking(
        &mut self,
        site: &Site,
        mut precedence: Option<i32>,
        associativity: Option<Associativity>,
    ) -> Option<Reranking> {
        let (outline, current) = (self.group.model.outline(), self.precedence(site));
        let is_prec = |&node: &NodeId| matches!(outline[node].form, Form::Prec(..));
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
        // Of several directly around each other, the outermost counts.
        let governing =
            governing.map(|inner| wrappers(inner).filter(is_prec).last().unwrap_or(inner));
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
