//! Parts of rules that do not do what they seem to.

use super::{Checker, Kind};
use crate::grammar::print;
use crate::grammar::{Form, NodeId, Outline, Precedence};
use crate::lex::Relation;
use crate::lr::{StateId, merge_states};
use crate::model::ENDLESS;
use crate::prepare::{self, Sym};
use crate::support::{HashSet, Id, IndexSet};

pub(super) fn check(checker: &mut Checker) {
    let outline = checker.model.outline();
    for node in checker.nodes() {
        match outline[node].form {
            Form::Repeat { .. } if !outline.is_in_token(node) => repeat_in_reserved(checker, node),
            Form::Prec(value, _) => precedence(checker, node, value),
            _ => {}
        }
    }
    endless_rules(checker);
    lost_dynamic_precedence(checker);
    end_as_first_token(checker);
}

fn repeat_in_reserved(checker: &mut Checker, node: NodeId) {
    let outline = checker.model.outline();
    let mut around = outline
        .ancestry(node)
        .skip(1)
        .map(|outer| outline[outer].form);
    if let Some(Form::Reserved(_)) =
        around.find(|form| matches!(form, Form::Reserved(_) | Form::Repeat { .. }))
    {
        let rule = checker.model.owner(node);
        let message =
            format!("the repetition in `{rule}` matches nothing, because it is inside `reserved`");
        let marks = vec![checker.excerpts.mark(node, "this is taken as `blank()`")];
        let remedy = "put `reserved` inside the repetition instead".to_owned();
        checker.report(Kind::RepeatInReserved, marks, message, remedy);
    }
}

fn precedence(checker: &mut Checker, node: NodeId, value: Precedence) {
    let (outline, rule) = (checker.model.outline(), checker.model.owner(node));
    let show = |value| match value {
        Precedence::Number(number) => number.to_string(),
        Precedence::Named(name) => format!("'{}'", checker.name(name)),
    };
    let around = outline
        .ancestry(node)
        .skip(1)
        .map(|outer| outline[outer].form);
    let around =
        around.take_while(|form| form.is_annotation() && !matches!(form, Form::Token { .. }));
    let outermost = around.filter(|form| matches!(form, Form::Prec(..))).last();
    match outermost {
        Some(Form::Prec(outer, side)) if outer != value && value != Precedence::Number(0) => {
            let (inner, outer, callee) = (show(value), show(outer), print::prec_callee(side));
            let message = format!(
                "in `{rule}`, the precedence {inner} is replaced by the {outer} of the `{callee}` around it"
            );
            let marks = vec![checker.excerpts.mark(node, "")];
            let remedy = format!("write one call, as in `{callee}({inner}, …)`");
            checker.report(Kind::OverriddenPrecedence, marks, message, remedy);
        }
        None if !outline.is_in_token(node)
            && is_followed(outline, node)
            && is_one_step(checker, node) =>
        {
            let message = format!(
                "in `{rule}`, a precedence around one symbol in the middle of a sequence has no effect"
            );
            let marks = vec![checker.excerpts.mark(node, "")];
            let remedy =
                "put it around the sequence or, to rank a token, write `token(prec(…))`".to_owned();
            checker
                .report(Kind::IdlePrecedence, marks, message, remedy)
                .minor = true;
        }
        _ => {}
    }
}

/// Whether a sequence goes on after the node, within its rule or repetition.
fn is_followed(outline: &Outline, node: NodeId) -> bool {
    let pairs = outline.ancestry(node).zip(outline.ancestry(node).skip(1));
    let mut pairs =
        pairs.take_while(|&(_, outer)| !matches!(outline[outer].form, Form::Repeat { .. }));
    pairs.any(|(inner, outer)| {
        outline[outer].form == Form::Seq && outline.children(outer).last() != Some(&inner)
    })
}

/// Whether no alternative of the node has more than one symbol. Recurses on its depth.
fn is_one_step(checker: &Checker, node: NodeId) -> bool {
    let (outline, children) = (
        checker.model.outline(),
        checker.model.outline().children(node),
    );
    checker.model.symbol_at(node).is_some()
        || (outline[node].form != Form::Seq || children.len() < 2)
            && children.iter().all(|&child| is_one_step(checker, child))
}

/// Reports the rules that need themselves, and not all those that need one of them.
fn endless_rules(checker: &mut Checker) {
    let (syntax, texts) = (&checker.model.syntax, checker.texts);
    let needs = |rule: Sym| {
        syntax[rule]
            .steps()
            .map(|step| step.symbol)
            .filter(|&symbol| texts.cost(symbol) == ENDLESS)
    };
    let mut seen = HashSet::default();
    for start in syntax.rules().filter(|&rule| texts.cost(rule) == ENDLESS) {
        // Every production of an endless rule has an endless step, so following them ends in a circle.
        let mut walk = IndexSet::default();
        let mut next = Some(start);
        while let Some(rule) = next.filter(|&rule| seen.insert(rule)) {
            walk.insert(rule);
            let own_helper =
                |&other: &Sym| other == rule && syntax[rule].kind == prepare::Kind::Helper;
            next = needs(rule).find(|other| !own_helper(other));
        }
        let Some(first) = next.and_then(|rule| walk.get_index_of(&rule)) else {
            continue;
        };
        let rules: IndexSet<String> = walk[first..]
            .iter()
            .map(|&rule| syntax.origin(rule))
            .collect();
        let marks = rules
            .iter()
            .map(|rule| checker.excerpts.mark_name(rule, ""))
            .collect();
        let round: Vec<&str> = rules
            .iter()
            .chain(rules.first())
            .map(String::as_str)
            .collect();
        let message = format!(
            "no text completes `{}`, since it always needs itself: {}",
            round[0],
            round.join(" → ")
        );
        let remedy =
            "add an alternative that does not recur, or make the recursion `optional`".to_owned();
        checker.report(Kind::EndlessRule, marks, message, remedy);
    }
}

/// The states that would have applied it are those that the table has left out.
fn lost_dynamic_precedence(checker: &mut Checker) {
    let (model, automaton) = (checker.model, &checker.built.automaton);
    let (syntax, outline) = (&model.syntax, model.outline());
    let wrapped_in = |state: StateId| {
        let finished = automaton
            .kernel(state)
            .iter()
            .filter(|&&id| automaton.remaining(id).next().is_none());
        let items = finished.map(|&id| automaton.item(id));
        let items = items.filter(|item| item.dot == 1 && item.dynamic_precedence != 0);
        items.map(|item| (item.rule, item.dynamic_precedence))
    };
    let states = &checker.built.merged.table.states;
    let applied: HashSet<_> = states
        .iter()
        .flat_map(|state| wrapped_in(state.first))
        .collect();
    let mut cores: HashSet<_> = states.iter().map(|state| state.items).collect();
    let all = (0..automaton.state_count()).map(StateId::new);
    let left_out = all.filter(|&state| cores.insert(automaton.identity(state)));
    let lost: IndexSet<(Sym, i32)> = left_out.flat_map(wrapped_in).collect();

    for &(rule, value) in lost
        .iter()
        .filter(|(rule, _)| syntax[*rule].kind != prepare::Kind::Named)
    {
        let (body, name) = (model.body(rule), syntax.origin(rule));
        let mut nodes = outline.descendants(body);
        let node = nodes
            .find(|&node| outline[node].form == Form::Dynamic(value) && is_one_step(checker, node));
        let is_partial = applied.contains(&(rule, value));
        let extent = if is_partial {
            "in some states"
        } else {
            "everywhere"
        };
        let message = format!(
            "`prec.dynamic({value}, …)` in `{name}` is lost {extent}, because the parser skips a hidden node with one child"
        );
        let marks = vec![checker.excerpts.mark(node.unwrap_or(body), "")];
        let remedy = "move it into the child's own rule, or to a visible rule around it".to_owned();
        checker
            .report(Kind::LostDynamicPrecedence, marks, message, remedy)
            .minor |= is_partial;
    }
}

fn end_as_first_token(checker: &mut Checker) {
    let (model, built) = (checker.model, checker.built);
    let (syntax, first) = (&model.syntax, model.syntax.first_token());
    let disturbs = |other| {
        built
            .relations
            .of(first.index(), other)
            .any(Relation::CONFLICTS)
    };
    if !syntax.internal_tokens().any(disturbs) {
        return;
    }
    let Ok(plain) = merge_states(
        &built.automaton,
        &built.relations,
        &built.merged.keywords,
        syntax.end,
    ) else {
        return;
    };
    let surplus = built.merged.block_count.saturating_sub(plain.block_count());
    if let Some(&node) = model.spellings(first).first().filter(|_| surplus > 0) {
        let message = format!(
            "merging leaves {surplus} more of the states apart, because the end of input is tested as if it were the first token, {}",
            model.mention(first)
        );
        let marks = vec![
            checker
                .excerpts
                .mark(node, "the first token of the grammar"),
        ];
        let remedy = "for a smaller table, order the rules so that the first token is one that no other resembles".to_owned();
        checker
            .report(Kind::EndAsFirstToken, marks, message, remedy)
            .minor = true;
    }
}
