//! Rules that nothing uses or that are defined twice, and entries of the top-level lists that do nothing.

use super::{Checker, Kind};
use crate::grammar::print;
use crate::grammar::{Form, Name, Rank};
use crate::report::listed;
use crate::support::{HashSet, IndexSet};
use crate::warning::Warning;

pub(super) fn check(checker: &mut Checker) {
    unused_rules(checker);
    duplicate_rules(checker);
    needless_conflicts(checker);
    dropped_precedences(checker);
    for warning in &checker.built.warnings {
        if let Warning::InlinedSupertype { rule } = warning {
            let marks = vec![checker.excerpts.mark_name(rule, "")];
            let remedy = "take it out of `inline`, or out of `supertypes`".to_owned();
            checker.report(Kind::InlinedSupertype, marks, warning.to_string(), remedy);
        }
        if let Warning::ContradictoryPrecedences { .. } = warning {
            let marks = vec![checker.excerpts.mark_name("precedences", "")];
            let remedy = "give the two the same order everywhere".to_owned();
            checker.report(
                Kind::ContradictoryPrecedences,
                marks,
                warning.to_string(),
                remedy,
            );
        }
    }
}

fn duplicate_rules(checker: &mut Checker) {
    for mut marks in checker.excerpts.duplicates() {
        let (name, count) = (marks[0].line.rule.clone(), marks.len());
        for (number, mark) in (1..).zip(&mut marks) {
            let label = if number < count {
                "this is ignored"
            } else {
                "this counts"
            };
            label.clone_into(&mut mark.label);
        }
        let times = if count == 2 {
            "twice".to_owned()
        } else {
            format!("{count} times")
        };
        let message = format!("`{name}` is defined {times}, and only the last definition counts");
        let grammar = &checker.model.grammar;
        let is_rule = grammar
            .names
            .find(&name)
            .is_some_and(|it| grammar.rules.contains_key(&it));
        let remedy = match is_rule {
            true => "remove or rename one, or join them with `choice`",
            false => "remove one, or join them",
        };
        checker.report(Kind::DuplicateRule, marks, message, remedy.to_owned());
    }
}

fn is_unused(checker: &Checker, name: Name) -> bool {
    checker.model.grammar.rules.contains_key(&name) && checker.model.symbol_named(name).is_none()
}

/// A rule that only unused rules refer to is named along with the first of those.
fn unused_rules(checker: &mut Checker) {
    let (grammar, outline) = (&checker.model.grammar, checker.model.outline());
    let references = |name: Name| grammar.exprs.references(grammar.rules[&name]);
    let mut left: IndexSet<Name> = grammar
        .rules
        .keys()
        .copied()
        .filter(|&name| is_unused(checker, name))
        .collect();
    let others = |&name: &Name| references(name).filter(move |&other| other != name);
    let inner: HashSet<Name> = left.iter().flat_map(others).collect();
    left.sort_by_key(|name| inner.contains(name));
    let aliases = checker.nodes().filter_map(|node| match outline[node].form {
        Form::Alias(alias) if alias.named => Some(alias.name),
        _ => None,
    });
    let aliases: HashSet<Name> = aliases.collect();

    let mut reported = HashSet::default();
    for &first in &left {
        let (mut family, mut pending) = (Vec::new(), vec![first]);
        while let Some(name) = pending.pop() {
            if left.contains(&name) && reported.insert(name) {
                family.push(checker.name(name));
                pending.extend(references(name));
            }
        }
        let Some((rule, dependents)) = family.split_first() else {
            continue;
        };
        let mut message = format!("nothing uses `{rule}`");
        if aliases.contains(&first) {
            message = format!("only the name of `{rule}` is used, in an alias");
        }
        if !dependents.is_empty() {
            let names = listed(dependents.iter().map(|name| format!("`{name}`")), "and");
            message += &format!(", which leaves {names} unused too");
        }
        let marks = vec![checker.excerpts.mark_name(rule, "")];
        let remedy = "refer to it from a rule that is used, or remove it".to_owned();
        let finding = checker.report(Kind::UnusedRule, marks, message, remedy);
        finding.also(dependents.iter().copied()).minor |= aliases.contains(&first);
    }
}

fn needless_conflicts(checker: &mut Checker) {
    let entries = &checker.model.grammar.conflicts;
    let as_set = |mut rules: Vec<_>| {
        rules.sort_unstable();
        rules.dedup();
        rules
    };
    let unneeded = checker
        .built
        .warnings
        .iter()
        .filter_map(|warning| match warning {
            Warning::UnneededConflict { rules } => {
                Some(as_set(rules.iter().map(String::as_str).collect()))
            }
            _ => None,
        });
    let (unneeded, mut seen): (HashSet<_>, _) = (unneeded.collect(), HashSet::default());
    for (index, entry) in entries.iter().enumerate() {
        let rules: Vec<&str> = entry.iter().map(|&name| checker.name(name)).collect();
        let set = as_set(rules.clone());
        let reason = match entry.iter().find(|&&name| is_unused(checker, name)) {
            Some(&unused) => format!("nothing uses `{}`", checker.name(unused)),
            None if unneeded.contains(&set) => "that conflict never arises".to_owned(),
            None if !seen.insert(set) => "so does an earlier entry".to_owned(),
            None => continue,
        };
        let message = format!(
            "`conflicts` lists {}, but {reason}",
            print::entry(rules.iter().copied())
        );
        let (mark, is_inherited) = checker
            .excerpts
            .mark_entry("conflicts", index, entries.len());
        let finding = checker.report(
            Kind::NeedlessConflict,
            vec![mark],
            message,
            "remove the entry".to_owned(),
        );
        finding.rules.clear();
        finding.also(rules).minor |= is_inherited;
    }
}

fn dropped_precedences(checker: &mut Checker) {
    let lists = &checker.model.grammar.precedences;
    for (index, list) in lists.iter().enumerate() {
        let rules = list.iter().filter_map(|&rank| match rank {
            Rank::Rule(name) => Some(name),
            Rank::Named(_) => None,
        });
        let Some(unused) = rules.clone().find(|&name| is_unused(checker, name)) else {
            continue;
        };
        let rules: Vec<&str> = [unused]
            .into_iter()
            .chain(rules)
            .map(|name| checker.name(name))
            .collect();
        let message = format!(
            "a whole list in `precedences` is ignored, because nothing uses `{}`",
            rules[0]
        );
        let remedy = format!("take {} out of the list", print::reference(rules[0]));
        let (mark, is_inherited) = checker
            .excerpts
            .mark_entry("precedences", index, lists.len());
        let finding = checker.report(Kind::DroppedPrecedences, vec![mark], message, remedy);
        finding.rules.clear();
        finding.also(rules).minor |= is_inherited;
    }
}
