//! Which rules can be empty, and which tokens can start a rule or follow a symbol.

use fixedbitset::FixedBitSet;

use crate::grammar::{Expr, Grammar};

/// The least set of rules whose bodies have a property, given those that have it.
pub(super) fn fixed_point(grammar: &Grammar, holds: fn(&Expr, &[bool]) -> bool) -> Vec<bool> {
    let mut found = vec![false; grammar.rules.len()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (id, rule) in grammar.rules.iter().enumerate().rev() {
            if !found[id] && holds(&rule.body, &found) {
                (found[id], has_grown) = (true, true);
            }
        }
    }
    found
}

pub(super) fn is_nullable(expr: &Expr, rules: &[bool]) -> bool {
    let mut children = expr.children().iter();
    match expr {
        Expr::Token(_) => false,
        Expr::Rule(id) => rules[*id],
        Expr::Optional(_) | Expr::Repeat(_) => true,
        Expr::Choice(_) => children.any(|child| is_nullable(child, rules)),
        _ => children.all(|child| is_nullable(child, rules)),
    }
}

/// The tokens that can come directly after each token and each rule.
pub(crate) struct Followers {
    pub of_token: Vec<FixedBitSet>,
    pub of_rule: Vec<FixedBitSet>,
    first: Vec<FixedBitSet>,
    nullable: Vec<bool>,
}

impl Followers {
    pub fn new(grammar: &Grammar) -> Self {
        let none = FixedBitSet::with_capacity(grammar.tokens.len());
        let mut sets = Self {
            of_token: vec![none.clone(); grammar.tokens.len()],
            of_rule: vec![none.clone(); grammar.rules.len()],
            first: vec![none; grammar.rules.len()],
            nullable: fixed_point(grammar, is_nullable),
        };
        let rules = Vec::from_iter(grammar.used_rules());
        loop {
            let before = sets.first.clone();
            for &(id, rule) in rules.iter().rev() {
                sets.first[id] = sets.first(&rule.body);
            }
            if sets.first == before {
                break;
            }
        }
        loop {
            let before = sets.of_rule.clone();
            for &(id, rule) in &rules {
                sets.spread(&rule.body, sets.of_rule[id].clone());
            }
            if sets.of_rule == before {
                return sets;
            }
        }
    }

    /// The tokens that can start `expr`.
    pub fn first(&self, expr: &Expr) -> FixedBitSet {
        let mut tokens = FixedBitSet::with_capacity(self.of_token.len());
        match expr {
            Expr::Token(id) => tokens.insert(*id),
            Expr::Rule(id) => tokens.union_with(&self.first[*id]),
            _ => {
                for child in expr.children() {
                    tokens.union_with(&self.first(child));
                    if matches!(expr, Expr::Seq(_)) && !is_nullable(child, &self.nullable) {
                        break;
                    }
                }
            }
        }
        tokens
    }

    fn spread(&mut self, expr: &Expr, mut after: FixedBitSet) {
        match expr {
            Expr::Token(id) => self.of_token[*id].union_with(&after),
            Expr::Rule(id) => self.of_rule[*id].union_with(&after),
            Expr::Seq(members) => {
                for member in members.iter().rev() {
                    self.spread(member, after.clone());
                    if !is_nullable(member, &self.nullable) {
                        after.clear();
                    }
                    after.union_with(&self.first(member));
                }
            }
            Expr::Repeat(inner) | Expr::Repeat1(inner) => {
                after.union_with(&self.first(inner));
                self.spread(inner, after);
            }
            _ => (expr.children().iter()).for_each(|child| self.spread(child, after.clone())),
        }
    }
}
