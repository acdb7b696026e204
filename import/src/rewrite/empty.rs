//! Only the start rule may match the empty text. Any other that can is made to match just its
//! other texts, and becomes `optional` where it is used. An LR(1) grammar stays LR(1): the parser
//! decides as before, only no sooner than it must.

use super::sets::{fixed_point, is_nullable};
use crate::grammar::{Expr, Grammar, NOTHING, Shown};
use crate::limits;
use crate::report::Fault;

pub(crate) fn remove_empty_rules(grammar: &mut Grammar) -> Result<(), Fault> {
    let nullable = fixed_point(grammar, is_nullable);
    let all_false = vec![false; nullable.len()];
    let root = can_be_empty_root(grammar).then_some(grammar.start);
    let mut steps: usize = 0;
    for (id, rule) in grammar.rules.iter_mut().enumerate() {
        let body = rule.body.map_symbols(&mut |symbol| match symbol {
            Expr::Rule(id) if nullable[*id] => symbol.clone().optional(),
            _ => symbol.clone(),
        });
        steps = steps.saturating_add(steps_to_rewrite(&body, &all_false));
        rule.spot.within(limits::EXPANSION_STEPS, steps)?;
        rule.body = match Some(id) == root {
            true => with_solid_repeats(&body, &all_false),
            false => without_empty(&body, &all_false),
        };
    }
    let productive = fixed_point(grammar, is_productive);
    for rule in &mut grammar.rules {
        let body = rule.body.map_symbols(&mut |symbol| match symbol {
            Expr::Rule(id) if !productive[*id] => Expr::NEVER,
            _ => symbol.clone(),
        });
        rule.body = body;
    }
    for (id, rule) in grammar.used_rules() {
        if can_be_only(&rule.body, &Expr::Rule(id), &all_false) {
            let cause = format!(
                "`{}` can derive just itself, so a parser would never stop",
                rule.origin
            );
            return Err(rule.spot.fault(cause));
        }
    }
    allow_empty_text(grammar, nullable[grammar.start])
}

/// Gives the grammar a visible start rule, which matches the empty text if `is_allowed`.
pub(crate) fn allow_empty_text(grammar: &mut Grammar, is_allowed: bool) -> Result<(), Fault> {
    let start = grammar.start;
    let rule = &grammar.rules[start];
    if rule.body == Expr::NEVER && !is_allowed {
        let cause = format!("the start rule `{}` matches no text", rule.origin);
        return Err(rule.spot.fault(cause));
    }
    if rule.shown != Shown::Node || (is_allowed && !can_be_empty_root(grammar)) {
        grammar.start = grammar.add_helper("source_file", start, Shown::Node);
        grammar.rules[grammar.start].body = Expr::Rule(start);
    }
    let no_rule = vec![false; grammar.rules.len()];
    let body = &mut grammar.rules[grammar.start].body;
    if is_allowed && (*body == Expr::EMPTY || !is_nullable(body, &no_rule)) {
        // Tree-sitter's lexer takes any text for the end of input if a grammar has no token at all.
        let some = Some(body.clone()).filter(|body| ![Expr::NEVER, Expr::EMPTY].contains(body));
        *body = some.unwrap_or(Expr::Token(NOTHING)).optional();
    }
    Ok(())
}

/// Whether the start rule may match the empty text itself.
fn can_be_empty_root(grammar: &Grammar) -> bool {
    let mut is_referred_to = false;
    for (_, rule) in grammar.used_rules() {
        (rule.body).visit(&mut |expr| is_referred_to |= *expr == Expr::Rule(grammar.start));
    }
    !is_referred_to && grammar.rules[grammar.start].shown == Shown::Node
}

fn can_be_only(expr: &Expr, symbol: &Expr, nullable: &[bool]) -> bool {
    let children = expr.children();
    let solid = children
        .iter()
        .filter(|c| !is_nullable(c, nullable))
        .count();
    let can_be_alone = |child: &Expr| {
        !matches!(expr, Expr::Seq(_)) || solid == usize::from(!is_nullable(child, nullable))
    };
    expr == symbol || (children.iter()).any(|c| can_be_alone(c) && can_be_only(c, symbol, nullable))
}

fn is_productive(expr: &Expr, rules: &[bool]) -> bool {
    let mut children = expr.children().iter();
    match expr {
        Expr::Token(_) | Expr::Optional(_) | Expr::Repeat(_) => true,
        Expr::Rule(id) => rules[*id],
        Expr::Choice(_) => children.any(|child| is_productive(child, rules)),
        _ => children.all(|child| is_productive(child, rules)),
    }
}

/// What [`without_empty`] takes. It copies each member of a sequence that can be empty once for each
/// member before it, which is exponential in the depth of such sequences.
fn steps_to_rewrite(expr: &Expr, nullable: &[bool]) -> usize {
    const STEPS_PER_NODE: usize = 10;
    let is_copied = matches!(expr, Expr::Seq(_)) && is_nullable(expr, nullable);
    let children = (1..).zip(expr.children()).map(|(count, child)| {
        steps_to_rewrite(child, nullable).saturating_mul(if is_copied { count } else { 1 })
    });
    children.fold(STEPS_PER_NODE, usize::saturating_add)
}

/// The texts of `expr` other than the empty one. No rule is `nullable` any more.
fn without_empty(expr: &Expr, nullable: &[bool]) -> Expr {
    let some = |inner| without_empty(inner, nullable);
    let any = |inner| with_solid_repeats(inner, nullable);
    match expr {
        Expr::Token(_) | Expr::Rule(_) | Expr::Prec(..) => expr.clone(),
        Expr::Choice(members) => Expr::choice(members.iter().map(some)),
        Expr::Optional(inner) => some(inner),
        Expr::Repeat(inner) | Expr::Repeat1(inner) => some(inner).repeat1(),
        Expr::Seq(members) if !is_nullable(expr, nullable) => Expr::seq(members.iter().map(any)),
        // One alternative for each member that can be the first to match something.
        Expr::Seq(members) => Expr::choice((0..members.len()).map(|first| {
            let rest = members[first + 1..].iter().map(any);
            Expr::seq([some(&members[first])].into_iter().chain(rest))
        })),
    }
}

/// The same texts, with no repetition of something that can be empty.
fn with_solid_repeats(expr: &Expr, nullable: &[bool]) -> Expr {
    match expr {
        Expr::Seq(members) => Expr::seq(members.iter().map(|m| with_solid_repeats(m, nullable))),
        _ if is_nullable(expr, nullable) => without_empty(expr, nullable).optional(),
        _ => without_empty(expr, nullable),
    }
}
