//! What the trees have not reached, in the grammar's own terms.

use std::fmt;

use serde::Serialize;

use super::Coverage;
use crate::error::GrammarError;
use crate::excerpt::Excerpts;
use crate::grammar::{Form, NodeId, print};
use crate::report::Place;
use crate::support::{Id, IndexMap};
use crate::threads::on_deep_stack;

/// An expression is cut to this many characters.
const LONGEST_EXPRESSION: usize = 72;

/// How much of a grammar is reached.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The grammar's name.
    pub grammar: String,
    /// Its rules, tokens among them.
    pub rules: Share,
    /// The members of its choices, both ways of each `optional`, and the content of each `repeat`. Those
    /// inside a token do not count.
    pub alternatives: Share,
    /// In the order of the grammar. What lies inside one is not listed again.
    pub gaps: Vec<Gap>,
}

/// So many out of so many. It displays as `3 of 4`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    /// How many are reached.
    pub reached: usize,
    /// How many there are.
    pub total: usize,
}

/// A part of the grammar that is not reached. It displays as one line.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    /// The rule that it is, or is in.
    pub rule: String,
    /// Where it is written, or else the nearest part around it that has text of its own.
    pub place: Option<Place>,
    /// What it is.
    #[serde(flatten)]
    pub missed: Missed,
}

/// What a [`Gap`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "expression", rename_all = "kebab-case")]
pub enum Missed {
    /// The whole rule.
    Rule,
    /// The whole rule, which the start rule does not lead to.
    UnusedRule,
    /// This expression.
    Alternative(String),
    /// Leaving out this optional expression.
    Omission(String),
}

impl Coverage<'_> {
    /// What the trees that were added reach, and what they do not.
    pub fn report(&self) -> Result<Report, GrammarError> {
        on_deep_stack(|| {
            let (model, excerpts) = (
                &self.model,
                &mut Excerpts::new(&self.model, Some(self.source)),
            );
            let mut report = Report {
                grammar: model.syntax.name.clone(),
                ..Report::default()
            };
            for (&name, &body) in &model.outline().rules {
                let (rule, symbol) = (&model.syntax.names[name], model.symbol_named(name));
                // An inlined rule is never seen, and a token's body is never matched.
                let is_reached = symbol
                    .is_some_and(|it| self.is_seen[it.index()] || self.is_reached[body.index()]);
                report.rules.count(is_reached);
                if !is_reached {
                    report.gaps.push(Gap {
                        rule: rule.clone(),
                        place: excerpts.mark_name(rule, "").line.place,
                        missed: symbol.map_or(Missed::UnusedRule, |_| Missed::Rule),
                    });
                }
                if symbol.is_some_and(|it| model.syntax.is_rule(it)) {
                    self.report_alternatives(body, excerpts, &mut report);
                }
            }
            Ok(report)
        })
    }

    fn report_alternatives(&self, body: NodeId, excerpts: &mut Excerpts, report: &mut Report) {
        let outline = self.model.outline();
        let is_fork = |&node: &NodeId| {
            matches!(
                outline[node].form,
                Form::Choice | Form::Repeat { may_be_empty: true }
            )
        };
        // A function such as `commaSep1` copies its argument, and the author wrote only one of those.
        let (mut copies, mut pending) = (IndexMap::<_, Vec<_>>::default(), vec![body]);
        while let Some(node) = pending.pop() {
            if !matches!(outline[node].form, Form::Token { .. }) {
                pending.extend(outline.children(node).iter().rev());
            }
            if let Some(parent) = outline[node].parent.filter(is_fork) {
                let text = (
                    excerpts.written(node),
                    outline[parent].expr,
                    outline[node].expr,
                );
                copies.entry(text).or_default().push([node, parent]);
            }
        }
        for copies in copies.values() {
            let [is_reached, is_parent_reached] =
                [0, 1].map(|which| copies.iter().any(|it| self.is_reached[it[which].index()]));
            let [node, parent] = copies[0];
            if outline[node].form != Form::Choice {
                report.alternatives.count(is_reached);
            }
            if is_parent_reached && !is_reached {
                let (written, missed) = match (outline[node].form, outline.children(parent)) {
                    (Form::Blank, &[other, _]) if other != node => {
                        (parent, Missed::Omission(self.show(other)))
                    }
                    (Form::Blank, _) => (parent, Missed::Omission(self.show(parent))),
                    _ => (node, Missed::Alternative(self.show(node))),
                };
                report.gaps.push(Gap {
                    rule: self.model.owner(node).to_owned(),
                    place: excerpts.mark(written, "").line.place,
                    missed,
                });
            }
        }
    }

    /// An expression on one short line.
    fn show(&self, node: NodeId) -> String {
        let lines = print::expression(&self.model.grammar, node, 0);
        let mut text = String::new();
        for line in lines.lines().map(str::trim_start) {
            match text.strip_suffix(',') {
                Some(rest) if line.starts_with(')') => text.truncate(rest.len()),
                Some(_) => text.push(' '),
                None => {}
            }
            text += line;
        }
        match text.char_indices().nth(LONGEST_EXPRESSION) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }
}

impl Share {
    fn count(&mut self, is_reached: bool) {
        self.reached += usize::from(is_reached);
        self.total += 1;
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.reached, self.total)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        let rule = &self.rule;
        match &self.missed {
            Missed::Rule => write!(f, "the rule `{rule}`"),
            Missed::UnusedRule => write!(f, "the rule `{rule}`, which the grammar does not use"),
            Missed::Alternative(text) => write!(f, "`{rule}` with {text}"),
            Missed::Omission(text) => write!(f, "`{rule}` without {text}"),
        }
    }
}
