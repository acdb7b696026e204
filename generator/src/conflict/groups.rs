//! Puts together the cases that one change to the grammar would settle.

use super::Cause;
use super::cases::{Case, Site, trace};
use crate::excerpt::Excerpts;
use crate::grammar::{Form, NodeId, Outline};
use crate::lr::Automaton;
use crate::model::Model;
use crate::prepare::{Kind, Sym};
use crate::report::Mark;
use crate::report::listed;
use crate::support::{BitSet, HashMap, Id, IndexMap, IndexSet};

/// The most places that are marked for ending, and for going on.
const MARKS: usize = 6;
const REPETITION: &str = "the repetition in ";

pub(super) struct Group<'a> {
    pub model: &'a Model,
    pub automaton: &'a Automaton<'a>,
    pub cause: Cause,
    pub cases: Vec<Case<'a>>,
    /// The sites of all cases, each node once.
    pub ending: Vec<Site>,
    pub continuing: Vec<Site>,
}

/// Cases that have one of these in common have one cause.
#[derive(PartialEq, Eq, Hash)]
enum Bond<'a> {
    /// These rules can match the same text.
    Rules(Vec<&'a str>),
    /// This alternative can, and so can another in its rule.
    Twin(NodeId),
    /// This alternative does not say whether it ends early or late.
    Open(NodeId),
    /// This operator does not say how it ranks.
    Unranked(NodeId),
}

pub(super) fn by_cause<'a>(model: &'a Model, automaton: &'a Automaton) -> Vec<Group<'a>> {
    let cases = trace(model, automaton);
    let closures = &mut HashMap::default();
    let cause = |case| cause_of(model, automaton, case, closures);
    let causes: Vec<Cause> = cases.iter().map(cause).collect();
    let mut leaders: Vec<usize> = (0..cases.len()).collect();
    let leader_of = |leaders: &[usize], case| {
        let next = |&case: &usize| Some(leaders[case]).filter(|&leader| leader != case);
        std::iter::successors(Some(case), next)
            .last()
            .unwrap_or(case)
    };
    let mut first_with = HashMap::default();
    for (index, case) in cases.iter().enumerate() {
        for bond in bonds(model, causes[index], case) {
            let other = *first_with.entry(bond).or_insert(index);
            let [a, b] = [other, index].map(|case| leader_of(&leaders, case));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut members: IndexMap<usize, Vec<Case>> = IndexMap::default();
    for (index, case) in cases.into_iter().enumerate() {
        members
            .entry(leader_of(&leaders, index))
            .or_default()
            .push(case);
    }

    // A group's leader is its first case.
    let group = |(leader, cases): (usize, Vec<Case<'a>>)| Group {
        model,
        automaton,
        cause: causes[leader],
        ending: distinct(cases.iter().flat_map(|case| &case.ending)),
        continuing: distinct(cases.iter().flat_map(|case| &case.continuing)),
        cases,
    };
    let mut groups: Vec<Group> = members.into_iter().map(group).collect();
    groups.sort_by_key(|group| group.ending[0].node);
    groups
}

/// In the order in which they are written.
fn distinct<'a>(sites: impl Iterator<Item = &'a Site>) -> Vec<Site> {
    let mut sites: Vec<Site> = sites.copied().collect();
    sites.sort_by_key(|site| site.node);
    sites.dedup_by_key(|site| site.node);
    sites
}

pub(super) fn ending_rules<'a>(model: &'a Model, case: &Case) -> Vec<&'a str> {
    let mut rules: Vec<&str> = case
        .ending
        .iter()
        .map(|site| model.owner(site.node))
        .collect();
    rules.sort_unstable();
    rules.dedup();
    rules
}

fn bonds<'a>(model: &'a Model, cause: Cause, case: &Case) -> Vec<Bond<'a>> {
    let alternative = |site: &Site| alternative(model.outline(), site.node);
    let ending = case.ending.iter().map(alternative);
    match (cause, ending_rules(model, case)) {
        (Cause::ReduceReduce, rules) if rules.len() > 1 => vec![Bond::Rules(rules)],
        (Cause::ReduceReduce, _) => ending.map(Bond::Twin).collect(),
        (Cause::Operators, _) => ending
            .chain(case.continuing.iter().map(alternative))
            .map(Bond::Unranked)
            .collect(),
        _ => ending.map(Bond::Open).collect(),
    }
}

/// `closures` keeps the rules that each operand can be.
fn cause_of(
    model: &Model,
    automaton: &Automaton,
    case: &Case,
    closures: &mut HashMap<Sym, BitSet>,
) -> Cause {
    let (syntax, item) = (&model.syntax, |site: &Site| automaton.item(site.item));
    let is_repetition = |symbol| syntax.is_rule(symbol) && syntax[symbol].kind == Kind::Helper;
    let ended = item(&case.ending[0]);
    // An operator's result can be its operand.
    let mut is_operand = |site: &Site| {
        let symbol = model.symbol_at(site.node).filter(|&it| !is_repetition(it));
        symbol.is_some_and(|symbol| {
            let closure = closures.entry(symbol);
            let closure = closure.or_insert_with(|| model.unit_closure([symbol]));
            !is_repetition(ended.rule) && closure.contains(ended.rule.index())
        })
    };
    let mut continuing = case.continuing.iter();
    if case.moves.len() > 2 || case.continuing.is_empty() {
        Cause::ReduceReduce
    } else if ended.dot > 1
        && is_operand(&case.ending[0])
        && continuing
            .clone()
            .all(|site| item(site).dot == 1 && !is_repetition(item(site).rule))
    {
        Cause::Operators
    } else if is_repetition(ended.rule)
        || continuing
            .clone()
            .any(|site| is_repetition(item(site).rule))
    {
        Cause::Repetition
    } else if continuing.any(|site| (item(site).rule, item(site).dot) == (ended.rule, ended.dot)) {
        Cause::OptionalEnd
    } else {
        Cause::ShiftReduce
    }
}

/// The expression that spells out the productions through `node`, and as few others as may be: the
/// outermost sequence around it, within its rule or repetition.
pub(super) fn alternative(outline: &Outline, node: NodeId) -> NodeId {
    let around = outline.ancestry(node).skip(1);
    let around = around.take_while(|&outer| !matches!(outline[outer].form, Form::Repeat { .. }));
    let sequence = around
        .clone()
        .filter(|&outer| outline[outer].form == Form::Seq)
        .last();
    let is_name = |&outer: &NodeId| matches!(outline[outer].form, Form::Field(_) | Form::Alias(_));
    sequence
        .or(around.take_while(is_name).last())
        .unwrap_or(node)
}

impl Group<'_> {
    /// What the site is part of, for a sentence.
    pub fn subject(&self, site: &Site) -> String {
        let (syntax, item) = (&self.model.syntax, self.automaton.item(site.item));
        if item.accepts {
            "the whole input".to_owned()
        } else if self.model.is_repetition(item.rule) {
            format!("{REPETITION}`{}`", self.model.owner(site.node))
        } else {
            format!("`{}`", syntax.name_of(item.rule))
        }
    }

    /// A rule that is named stands for its repetitions too.
    pub fn subjects(&self, sites: &[Site], conjunction: &str) -> String {
        let subjects: IndexSet<String> = sites.iter().map(|site| self.subject(site)).collect();
        let is_covered = |subject: &str| {
            let rule = subject.strip_prefix(REPETITION);
            self.cause != Cause::ReduceReduce && rule.is_some_and(|rule| subjects.contains(rule))
        };
        listed(
            subjects
                .iter()
                .filter(|subject| !is_covered(subject))
                .cloned(),
            conjunction,
        )
    }

    pub fn has_one_ending_subject(&self) -> bool {
        self.ending
            .iter()
            .all(|site| self.subject(site) == self.subject(&self.ending[0]))
    }

    pub fn summary(&self, lookahead: Sym) -> String {
        let (next, ending) = (
            self.model.mention(lookahead),
            self.subjects(&self.ending, "or"),
        );
        let continuing = self.subjects(&self.continuing, "or");
        match self.cause {
            Cause::Operators => {
                let all = distinct(self.ending.iter().chain(&self.continuing));
                format!(
                    "nothing says how the operators in {} group",
                    self.subjects(&all, "and")
                )
            }
            Cause::ReduceReduce if self.has_one_ending_subject() => {
                format!("before {next}, {ending} can end in more than one way")
            }
            Cause::ReduceReduce => format!("before {next}, the same text can end {ending}"),
            _ if ending == continuing => format!("before {next}, {ending} can end or go on"),
            _ => format!("before {next}, {ending} can end, or {continuing} can go on"),
        }
    }

    pub fn rules(&self) -> Vec<String> {
        let (model, sites) = (self.model, self.ending.iter().chain(&self.continuing));
        let declared = self.cases.iter().flat_map(|case| &case.conflict.rules);
        let declared = declared.map(|&rule| model.syntax.name_of(rule));
        let rules: IndexSet<&str> = sites
            .map(|site| model.owner(site.node))
            .chain(declared)
            .collect();
        rules.into_iter().map(str::to_owned).collect()
    }

    pub fn marks(&self, excerpts: &mut Excerpts) -> Vec<Mark> {
        // For each piece of text and subject, whether it can end and whether it can go on.
        let mut abilities: IndexMap<(NodeId, String), [bool; 2]> = IndexMap::default();
        for (side, sites) in [&self.ending, &self.continuing].into_iter().enumerate() {
            let key = |site: &Site| {
                (
                    excerpts.written(site.node).unwrap_or(site.node),
                    self.subject(site),
                )
            };
            let keys: IndexSet<_> = sites.iter().map(key).collect();
            // Each subject gets one mark before any gets a second.
            let mut counts = HashMap::<&str, usize>::default();
            let turn = |key| {
                let (_, subject): &(NodeId, String) = key;
                (
                    *counts
                        .entry(subject)
                        .and_modify(|count| *count += 1)
                        .or_default(),
                    key,
                )
            };
            let mut turns: Vec<_> = keys.iter().map(turn).collect();
            turns.sort();
            for (_, key) in turns.into_iter().take(MARKS) {
                abilities.entry(key.clone()).or_default()[side] = true;
            }
        }
        let mark = |((node, subject), abilities): ((NodeId, String), [bool; 2])| {
            let verb = match abilities {
                [true, true] => "end or go on",
                [true, false] => "end",
                _ => "go on",
            };
            let outline = self.model.outline();
            let is_symbol =
                self.model.symbol_at(node).is_some() || outline.children(node).is_empty();
            let position = if is_symbol { "after this" } else { "in this" };
            excerpts.mark(node, format!("{subject} can {verb} {position}"))
        };
        abilities.into_iter().map(mark).collect()
    }
}
