//! Puts the split rules and their precedences back into the grammar, in a form that reads well.

use std::collections::BTreeSet;

use super::automaton::ACCEPT;
use super::compare::{Position, dead_ends};
use super::levels::Levels;
use super::original::{Original, Outcome};
use super::split::{Form, Split};
use crate::IndexMap;
use crate::grammar::{END, Expr, Grammar, Level, NOTHING, RuleId, Shown, Symbol};
use crate::report::{Fault, Notes};
use crate::rewrite::allow_empty_text;

pub(super) fn rebuild(
    grammar: &mut Grammar,
    original: &Original,
    split: &Split,
    levels: &Levels,
    notes: &mut Notes,
) -> Result<(), Fault> {
    note_lost_rules(grammar, original, split, notes);
    (grammar.rules.iter_mut()).for_each(|rule| rule.body = Expr::NEVER);
    let rule_of = assign_rules(grammar, split);
    let dead_ends = dead_ends(original);
    for (id, variant) in split.variants.iter().enumerate().skip(1) {
        let row = |form: &Form, is_dead_end| {
            (
                form.production,
                Row::new(form, is_dead_end, &rule_of, levels),
            )
        };
        let forms = variant.forms.iter().filter(|form| !form.is_only(id));
        let mut alternatives = vec![factor(forms.clone().map(|form| row(form, false)))];

        let mut chains = IndexMap::<_, Vec<_>>::default();
        for form in forms {
            if let Some(tokens) = dead_ends.get(&form.production) {
                let tokens = Expr::choice(tokens.iter().copied().map(Expr::Token));
                chains.entry(tokens).or_default().push(row(form, true));
            }
        }
        for (tokens, rows) in chains {
            // Diagnostics take a hidden rule whose name ends in `expression` or the like for one.
            let name = format!("{}_chained", grammar.rules[variant.rule].name);
            let chain = grammar.add_helper(&name, variant.rule, Shown::Hidden);
            grammar.rules[chain].body = factor(rows.into_iter());
            grammar.rules[chain].remark = Some(
                "For %nonassoc: before another such operator this rule wins, and leads to an error."
                    .to_owned(),
            );
            alternatives.push(Expr::seq([Expr::Rule(chain), tokens, Expr::Token(NOTHING)]));
        }
        grammar.rules[rule_of[id]].body = Expr::choice(alternatives);
    }
    let accepts_empty_text = split.derives_empty_text
        && (original.forks()
            || matches!(original.run((0, END)).outcome, Outcome::Reduce(ACCEPT, _)));
    allow_empty_text(grammar, accepts_empty_text)
}

fn note_lost_rules(grammar: &Grammar, original: &Original, split: &Split, notes: &mut Notes) {
    let kept = BTreeSet::from_iter(split.variants.iter().map(|variant| variant.rule));
    for (id, rule) in grammar.used_rules() {
        let is_only_empty = original.rules.nullable[id] && original.rules.first[id].is_clear();
        if !kept.contains(&id) && !is_only_empty && !rule.is_ours && id != grammar.start {
            let message = format!("`{}` is left out: no valid text needs it", rule.origin);
            notes.add(rule.spot, message);
        }
    }
}

/// The start, or else the variant with the most forms, takes its rule's place. The others are new.
fn assign_rules(grammar: &mut Grammar, split: &Split) -> Vec<RuleId> {
    let mut order = Vec::from_iter(1..split.variants.len());
    order.sort_by_key(|&id| (id != 1, usize::MAX - split.variants[id].forms.len()));
    let mut counts = vec![0; grammar.rules.len()];
    let mut rule_of = vec![grammar.start; split.variants.len()];
    for id in order {
        let main = split.variants[id].rule;
        counts[main] += 1;
        rule_of[id] = main;
        if counts[main] > 1 {
            let name = grammar.rules[main].name.clone();
            rule_of[id] =
                grammar.add_helper(&format!("{name}_{}", counts[main]), main, Shown::As(main));
            let remark = format!("`{name}` where a conflict in the original limits its forms.");
            grammar.rules[rule_of[id]].remark = Some(remark);
        }
    }
    rule_of
}

/// One or more forms of the same length: all that take one symbol from each column.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Row {
    /// `None` in a column makes it optional.
    columns: Vec<BTreeSet<Option<Symbol>>>,
    /// One for the whole row, or one after each column.
    levels: Vec<Option<Level>>,
}

impl Row {
    fn new(form: &Form, is_dead_end: bool, rule_of: &[RuleId], levels: &Levels) -> Self {
        let mut levels = Vec::from_iter(Position::all_in(form, is_dead_end).map(|p| levels.at(p)));
        // A position that is in no conflict can have any precedence, so it takes a neighbour's.
        let mut neighbour = levels.iter().flatten().next().copied();
        for level in &mut levels {
            neighbour = level.or(neighbour);
            *level = neighbour;
        }
        let is_uniform = levels.iter().all(|level| *level == levels[0]);
        if is_uniform {
            levels.truncate(1);
        }
        let parts = form
            .parts
            .iter()
            .filter(|part| is_uniform || part.is_some());
        let columns = parts.map(|part| match part {
            Some(Symbol::Rule(variant)) => BTreeSet::from([Some(Symbol::Rule(rule_of[*variant]))]),
            other => BTreeSet::from([*other]),
        });
        Self {
            columns: columns.collect(),
            levels,
        }
    }

    fn into_expr(self) -> Expr {
        let columns = self.columns.into_iter().map(|column| {
            let choice = Expr::choice(column.iter().flatten().copied().map(Expr::from));
            match column.contains(&None) {
                true => choice.optional(),
                false => choice,
            }
        });
        // A precedence holds from its first symbol on, until one that is nested takes over.
        let mut rest = Expr::EMPTY;
        for (index, column) in columns.enumerate().rev() {
            rest = Expr::seq([column, rest]);
            if let Some(&Some(level)) = self.levels.get(index)
                && (index == 0 || self.levels[index - 1] != Some(level))
            {
                rest = Expr::Prec(level, Box::new(rest));
            }
        }
        rest
    }
}

/// Joins the forms of one production where they differ in one column, and then operators that
/// differ only in their token.
fn factor(rows: impl Iterator<Item = (usize, Row)>) -> Expr {
    let rows = join(rows.collect(), |_, _| true);
    let is_operator = |row: &Row, index: usize| {
        let is_token = |symbol: &Option<Symbol>| matches!(symbol, Some(Symbol::Token(_)));
        row.levels[0].is_some() && row.columns[index].iter().all(is_token)
    };
    let rows = join(
        rows.into_iter().map(|(_, row)| (0, row)).collect(),
        is_operator,
    );
    Expr::choice(rows.into_iter().map(|(_, row)| row.into_expr()))
}

/// Joins rows of the same group that differ only in one column, for which `may_differ` holds.
fn join(
    mut rows: Vec<(usize, Row)>,
    may_differ: impl Fn(&Row, usize) -> bool,
) -> Vec<(usize, Row)> {
    let width = rows.iter().map(|(_, row)| row.columns.len()).max();
    for index in (0..width.unwrap_or(0)).rev() {
        let mut joined = IndexMap::<_, BTreeSet<_>>::default();
        for (group, mut row) in rows {
            let differs = index < row.columns.len() && may_differ(&row, index);
            let column = differs.then(|| std::mem::take(&mut row.columns[index]));
            (joined.entry((group, row)).or_default()).extend(column.into_iter().flatten());
        }
        let whole = joined.into_iter().map(|((group, mut row), column)| {
            if !column.is_empty() {
                row.columns[index] = column;
            }
            (group, row)
        });
        rows = whole.collect();
    }
    rows
}
