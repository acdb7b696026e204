//! Works out in which mode the lexer is at each token of each rule.
//!
//! The mode depends only on the tokens so far. So each rule is followed from each stack of modes
//! that it can start with, until no new stack turns up at the end of any. Where all the modes at a
//! token agree on its form, the parser's state does just what the lexer's did.

use std::collections::BTreeSet;

use super::Mode;
use crate::grammar::{Expr, Grammar, RuleId, TokenId};
use crate::report::{Fault, Notes};
use crate::{IndexMap, IndexSet, limits};

/// The top of a stack of modes, with the current one last.
type Stack = Vec<usize>;
type Stacks = BTreeSet<Stack>;

/// How much of its caller's stack a rule sees: enough for a closing quote in a rule of its own.
const SEEN: usize = 2;
/// A stack that grows past this is not balanced within a rule, and its bottom is forgotten.
const KEPT: usize = 4;

struct Flow<'a> {
    grammar: &'a Grammar,
    /// For a rule and the stack that it starts with, those that it can end with.
    exits: IndexMap<(RuleId, Stack), Stacks>,
    /// For a rule and the number of a symbol in it, the modes there.
    modes_at: IndexMap<(RuleId, usize), BTreeSet<usize>>,
    /// The modes that are left for one that is not known.
    lost: BTreeSet<usize>,
    work: usize,
}

/// Replaces each token in the rules by its form in the mode that the lexer is in there.
pub(crate) fn place_tokens(grammar: &mut Grammar, notes: &mut Notes) -> Result<(), Fault> {
    if grammar.modes.len() < 2 {
        return Ok(());
    }
    let mut flow = Flow {
        grammar,
        exits: IndexMap::from_iter([((grammar.start, vec![0]), Stacks::new())]),
        modes_at: IndexMap::default(),
        lost: BTreeSet::new(),
        work: 0,
    };
    flow.settle()?;
    let modes = &grammar.modes;
    for mode in flow.exits[0].iter().flat_map(|stack| stack.last()) {
        let Mode { name, spot, .. } = &modes[*mode];
        if modes[*mode].refuses_end {
            let message = format!("the input is allowed to end under the start condition `{name}`");
            notes.add(*spot, message);
        }
    }
    let (modes_at, mut unsure) = (flow.modes_at, flow.lost);
    for (id, rule) in grammar.rules.iter_mut().enumerate() {
        let mut numbers = 0..;
        rule.body = rule.body.map_symbols(&mut |symbol| {
            let here = numbers.next().and_then(|it| modes_at.get(&(id, it)));
            let (&Expr::Token(token), Some(here)) = (symbol, here) else {
                return symbol.clone();
            };
            let forms = IndexSet::from_iter(here.iter().map(|&mode| forms(&modes[mode], token)));
            let is_given = |mode: &Mode| mode.readings.contains_key(&token);
            if forms.len() > 1 || (forms[0].is_empty() && modes.iter().any(is_given)) {
                unsure.extend(here.iter().filter(|&&mode| mode > 0));
            }
            match forms.iter().find(|forms| !forms.is_empty()) {
                Some(forms) => Expr::choice(forms.iter().copied().map(Expr::Token)),
                None => symbol.clone(),
            }
        });
    }
    for Mode { name, spot, .. } in unsure.into_iter().map(|mode| &modes[mode]) {
        let message = format!(
            "the rules do not always tell whether the lexer is under the start condition `{name}`, so text near it may be misread"
        );
        notes.add(*spot, message);
    }
    Ok(())
}

fn forms(mode: &Mode, token: TokenId) -> BTreeSet<TokenId> {
    let readings = mode.readings.get(&token).into_iter().flatten();
    readings.map(|reading| reading.form).collect()
}

impl Flow<'_> {
    fn settle(&mut self) -> Result<(), Fault> {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            let mut done = 0;
            while let Some((rule, stack)) = self.exits.get_index(done).map(|it| it.0.clone()) {
                let grammar = self.grammar;
                let body = &grammar.rules[rule].body;
                let exits = self.after(body, Stacks::from([stack]), &mut (rule, 0));
                has_grown |= exits != self.exits[done];
                self.exits[done] = exits;
                done += 1;
                (grammar.rules[rule].spot).within(limits::MODE_WORK, self.work)?;
            }
        }
        Ok(())
    }

    /// The stacks after `expr`, whose first symbol is at `place`.
    fn after(&mut self, expr: &Expr, mut stacks: Stacks, place: &mut (RuleId, usize)) -> Stacks {
        self.work += 1 + stacks.len();
        let first = *place;
        match expr {
            Expr::Token(_) | Expr::Rule(_) => {
                place.1 += 1;
                let mut after = Stacks::new();
                for stack in &stacks {
                    after.extend(match *expr {
                        Expr::Token(token) => self.after_token(token, stack, first),
                        Expr::Rule(rule) => self.after_rule(rule, stack),
                        _ => Stacks::new(),
                    });
                }
                after
            }
            Expr::Seq(_) | Expr::Prec(..) => {
                let members = expr.children().iter();
                members.fold(stacks, |stacks, member| self.after(member, stacks, place))
            }
            Expr::Choice(members) => {
                let members = members.iter();
                (members.flat_map(|member| self.after(member, stacks.clone(), place))).collect()
            }
            Expr::Optional(inner) => &self.after(inner, stacks.clone(), place) | &stacks,
            Expr::Repeat(inner) | Expr::Repeat1(inner) => loop {
                *place = first;
                let after = self.after(inner, stacks.clone(), place);
                if after.is_subset(&stacks) {
                    let can_be_empty = matches!(expr, Expr::Repeat(_));
                    return if can_be_empty { stacks } else { after };
                }
                stacks.extend(after);
            },
        }
    }

    fn after_token(&mut self, token: TokenId, stack: &Stack, place: (RuleId, usize)) -> Stacks {
        let modes = &self.grammar.modes;
        let Some((&current, below)) = stack.split_last() else {
            return Stacks::new();
        };
        self.modes_at.entry(place).or_default().insert(current);
        // A token that no mode gives is for the user to write.
        if !modes.iter().any(|mode| mode.readings.contains_key(&token)) {
            return Stacks::from([stack.clone()]);
        }
        let readings = modes[current].readings.get(&token).into_iter().flatten();
        let after = readings.map(|reading| match replace_top(below, &reading.next) {
            stack if stack.is_empty() => {
                self.lost.insert(current);
                vec![0]
            }
            stack => stack,
        });
        after.collect()
    }

    fn after_rule(&mut self, rule: RuleId, stack: &Stack) -> Stacks {
        let (below, seen) = stack.split_at(stack.len().saturating_sub(SEEN));
        let exits = self.exits.entry((rule, seen.to_vec())).or_default();
        exits.iter().map(|top| replace_top(below, top)).collect()
    }
}

fn replace_top(below: &[usize], top: &[usize]) -> Stack {
    let mut stack = [below, top].concat();
    stack.split_off(stack.len().saturating_sub(KEPT))
}
