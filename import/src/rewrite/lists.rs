//! Turns left-recursive lists into `repeat`, which reads better and gives a flat node.
//!
//! The recursive form finishes the list after every element, and the flat one only at its end. So
//! a list is left alone if what follows it can also continue it, as a trailing comma does. So is one
//! with a precedence, which takes part in a conflict.

use super::sets::{Followers, is_nullable};
use crate::grammar::{Effect, Expr, Grammar, RuleId, Shown};
use crate::lexer::as_text;

pub(crate) fn flatten_lists(grammar: &mut Grammar) {
    let lists = grammar.used_rules().filter_map(|(id, rule)| {
        let (flat, continuation) = flat_form(grammar, id)?;
        Some((id, rule.body.clone(), flat, continuation))
    });
    let lists = Vec::from_iter(lists);
    for (id, _, flat, _) in &lists {
        grammar.rules[*id].body = flat.clone();
    }
    let followers = Followers::new(grammar);
    for (id, recursive, _, continuation) in lists {
        if !followers.of_rule[id].is_disjoint(&followers.first(&continuation)) {
            grammar.rules[id].body = recursive;
        }
    }
    absorb_lone_start(grammar);
}

/// The rule as a repetition, and what is repeated.
fn flat_form(grammar: &Grammar, id: RuleId) -> Option<(Expr, Expr)> {
    let body = &grammar.rules[id].body;
    let itself = Expr::Rule(id);
    let alternatives = match body {
        Expr::Choice(members) => &members[..],
        only => std::slice::from_ref(only),
    };
    let (mut heads, mut tails) = (Vec::new(), Vec::new());
    for alternative in alternatives {
        match alternative {
            Expr::Seq(members) if members.first() == Some(&itself) => {
                tails.push(Expr::seq(members[1..].to_vec()));
            }
            Expr::Seq(members) if members.first() == Some(&itself.clone().optional()) => {
                tails.push(Expr::seq(members[1..].to_vec()));
                heads.extend(tails.last().cloned());
            }
            other => heads.push(other.clone()),
        }
    }
    let (head, tail) = (Expr::choice(heads), Expr::choice(tails));
    let mut is_plain = true;
    for part in [&head, &tail] {
        part.visit(&mut |expr| is_plain &= *expr != itself && !matches!(expr, Expr::Prec(..)));
    }
    let no_rule = vec![false; grammar.rules.len()];
    if !is_plain || tail == Expr::NEVER || is_nullable(&tail, &no_rule) {
        return None;
    }
    let flat = match &tail {
        _ if head == tail => head.repeat1(),
        Expr::Seq(members)
            if is_separator(grammar, &members[0]) && Expr::seq(members[1..].to_vec()) == head =>
        {
            Expr::seq([head, tail.clone().repeat()])
        }
        _ => return None,
    };
    Some((flat, tail))
}

/// Any other token may be an operator, whose grouping the tree should show.
fn is_separator(grammar: &Grammar, expr: &Expr) -> bool {
    grammar.lexer.iter().any(|rule| {
        matches!((expr, &rule.effect), (Expr::Token(a), Effect::Token(b)) if a == b)
            && matches!(as_text(&rule.pattern), Some("," | ";" | "\n"))
    })
}

/// A list that could be empty needed another rule to start from only while it referred to itself.
fn absorb_lone_start(grammar: &mut Grammar) {
    let start = &grammar.rules[grammar.start];
    let Expr::Optional(inner) = &start.body else {
        return;
    };
    let Expr::Rule(list) = **inner else { return };
    let mut uses = 0;
    for (_, rule) in grammar.used_rules() {
        (rule.body).visit(&mut |expr| uses += usize::from(*expr == Expr::Rule(list)));
    }
    let has_variants = (grammar.rules.iter()).any(|r| r.shown == Shown::As(list));
    if start.is_ours && uses == 1 && !has_variants && grammar.rules[list].shown == start.shown {
        grammar.start = list;
        grammar.rules[list].body = grammar.rules[list].body.clone().optional();
    }
}
