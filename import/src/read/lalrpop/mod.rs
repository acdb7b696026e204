//! LALRPOP. Each use of a macro with new arguments becomes a rule, and precedence annotations become
//! one rule for each level, as LALRPOP itself defines them.

mod syntax;
mod tokens;

use std::collections::{BTreeSet, VecDeque};

use regex::Regex;

use self::syntax::{Alternative, Condition, File, Symbol};
use self::tokens::Tokens;
use super::{Cursor, start_rule, undefined};
use crate::grammar::{Expr, Grammar, RECOVERY, Rule, RuleId, Shown};
use crate::report::{Fault, Notes, Spot};
use crate::{IndexMap, limits};

/// A definition's number, with arguments if it is a macro.
type Instance = (usize, Vec<Expr>);

struct Expander<'a> {
    file: &'a File<'a>,
    by_name: IndexMap<&'a str, usize>,
    /// The rule that each is referred to by.
    instances: IndexMap<Instance, RuleId>,
    grammar: Grammar,
    tokens: Tokens,
    size: usize,
    /// The levels that the current alternative's remaining uses of its own rule stand for.
    levels_ahead: VecDeque<RuleId>,
    notes: &'a mut Notes,
}

pub(super) fn read(
    cursor: Cursor,
    start: Option<&str>,
    notes: &mut Notes,
) -> Result<Grammar, Fault> {
    let file = File::read(cursor, notes)?;
    let mut grammar = Grammar::new(cursor.spot().file);
    let mut expander = Expander {
        file: &file,
        by_name: IndexMap::default(),
        instances: IndexMap::default(),
        tokens: Tokens::declare(&file, &mut grammar),
        grammar,
        size: 0,
        levels_ahead: VecDeque::new(),
        notes,
    };
    for (number, definition) in file.definitions.iter().enumerate() {
        if expander.by_name.insert(definition.name, number).is_some() {
            return Err(definition
                .spot
                .fault(format!("`{}` is defined twice", definition.name)));
        }
        if definition.parameters.is_empty() {
            expander.instance((number, Vec::new()));
        }
    }
    let mut done = 0;
    while let Some((instance, &rule)) = expander.instances.get_index(done) {
        done += 1;
        expander.define(&instance.clone(), rule)?;
    }
    expander.choose_start(start, cursor.spot())?;
    let (mut grammar, tokens) = (expander.grammar, expander.tokens);
    tokens.add_lexer(&file, &mut grammar, notes)?;
    for rule in &mut grammar.rules {
        rule.body = rule.body.map_symbols(&mut |symbol| match symbol {
            Expr::Token(RECOVERY) => Expr::NEVER,
            other => other.clone(),
        });
    }
    Ok(grammar)
}

impl Expander<'_> {
    fn instance(&mut self, instance: Instance) -> RuleId {
        if let Some(&rule) = self.instances.get(&instance) {
            return rule;
        }
        let definition = &self.file.definitions[instance.0];
        let mut name = definition.name.to_owned();
        for argument in &instance.1 {
            argument.visit(&mut |expr| {
                let part = match *expr {
                    Expr::Rule(rule) => Some(&self.grammar.rules[rule].name),
                    Expr::Token(token) => self.grammar.tokens[token].name.as_ref(),
                    _ => None,
                };
                name.extend(
                    part.filter(|_| name.len() < 60)
                        .map(|part| format!("_{part:.60}")),
                );
            });
        }
        let shown = if definition.is_inline {
            Shown::Inlined
        } else {
            Shown::Node
        };
        let rule = self.grammar.add_rule(&name, definition.spot, shown);
        self.grammar.rules[rule].origin = definition.name.to_owned();
        self.grammar.rules[rule].is_ours = !instance.1.is_empty();
        self.instances.insert(instance, rule);
        rule
    }

    /// Of several public rules, the one that leads to the most others.
    fn choose_start(&mut self, start: Option<&str>, top: Spot) -> Result<(), Fault> {
        let rule_of = |number: usize| self.instances.get(&(number, Vec::new())).copied();
        let definitions = self.file.definitions.iter().enumerate();
        let public = definitions.filter(|(_, definition)| definition.is_public);
        let public = Vec::from_iter(public.filter_map(|(number, _)| rule_of(number)));
        let reach = |&rule: &RuleId| self.grammar.reachable(rule).iter().filter(|r| **r).count();
        self.grammar.start = match start {
            Some(name) => start_rule(self.by_name.get(name).and_then(|&n| rule_of(n)), name, top)?,
            None => (public.iter().copied().rev().max_by_key(reach))
                .ok_or_else(|| top.fault("no rule is `pub`, so there is none to start from"))?,
        };
        let rule = &self.grammar.rules[self.grammar.start];
        if start.is_none() && public.len() > 1 {
            let message = format!(
                "of the public rules, `{}` is the start; `--start` chooses another",
                rule.name
            );
            self.notes.add(rule.spot, message);
        }
        Ok(())
    }

    fn define(&mut self, instance: &Instance, rule: RuleId) -> Result<(), Fault> {
        let mut alternatives = Vec::new();
        let (mut level, mut side) = (0, "all");
        for alternative in &self.file.definitions[instance.0].alternatives {
            if let Some(number) = alternative.level {
                (level, side) = (number, "all");
            }
            side = alternative.side.as_deref().unwrap_or(side);
            if self.is_wanted(alternative, instance)? {
                alternatives.push((level, side, alternative));
            }
        }
        let levels = BTreeSet::from_iter(alternatives.iter().map(|&(level, ..)| level));
        let Rule { name, shown, .. } = self.grammar.rules[rule].clone();
        // The hidden rule for all levels so far. Only a level's own alternatives make a node.
        let (mut tighter, mut main) = (None, None);
        for &level in &levels {
            let is_last = levels.last() == Some(&level);
            let current = match is_last {
                true => rule,
                false => {
                    self.grammar
                        .add_helper(&format!("{name}_up_to_{level}"), rule, Shown::Hidden)
                }
            };
            let mut own = Vec::new();
            for &(_, side, alternative) in alternatives.iter().filter(|a| a.0 == level) {
                let uses = alternative.symbols.iter().map(|s| uses_of(&name, s)).sum();
                self.levels_ahead =
                    levels_of_uses(uses, side, (current, tighter), alternative.spot)?;
                own.push(self.sequence(&alternative.symbols, instance)?);
            }
            let own = Expr::choice(own);
            if levels.len() == 1 {
                self.grammar.rules[rule].body = own;
                break;
            }
            let node = match main {
                None => self.grammar.add_helper(&name, rule, shown),
                Some(main) if shown == Shown::Node => {
                    self.grammar
                        .add_helper(&format!("{name}_level_{level}"), rule, Shown::As(main))
                }
                Some(_) => self
                    .grammar
                    .add_helper(&format!("{name}_level_{level}"), rule, shown),
            };
            main.get_or_insert(node);
            self.grammar.rules[node].body = own;
            let members = [Some(node), tighter].into_iter().flatten().map(Expr::Rule);
            self.grammar.rules[current].body = Expr::choice(members);
            self.grammar.rules[current].shown = Shown::Hidden;
            tighter = Some(current);
        }
        Ok(())
    }

    fn argument<'i>(&self, name: &str, (number, arguments): &'i Instance) -> Option<&'i Expr> {
        let parameters = &self.file.definitions[*number].parameters;
        arguments.get(parameters.iter().position(|parameter| *parameter == name)?)
    }

    fn is_wanted(&self, alternative: &Alternative, instance: &Instance) -> Result<bool, Fault> {
        let Some(Condition {
            parameter,
            operator,
            text,
        }) = &alternative.condition
        else {
            return Ok(true);
        };
        let spot = alternative.spot;
        let value = match self.argument(parameter, instance) {
            Some(&Expr::Token(token)) => self.tokens.quoted(token),
            _ => None,
        };
        let cause = || format!("`{parameter}` must be a macro's parameter that is given a string");
        let value = value.ok_or_else(|| spot.fault(cause()))?;
        let holds = match operator.ends_with('~') {
            true => (Regex::new(text)
                .map_err(|_| spot.fault(format!("malformed pattern `{text}`")))?)
            .is_match(value),
            false => value == text,
        };
        Ok(holds != operator.starts_with('!'))
    }

    fn sequence(&mut self, symbols: &[Symbol], instance: &Instance) -> Result<Expr, Fault> {
        let members = symbols.iter().map(|symbol| self.expr(symbol, instance));
        Ok(Expr::seq(members.collect::<Result<Vec<_>, _>>()?))
    }

    fn expr(&mut self, symbol: &Symbol, instance: &Instance) -> Result<Expr, Fault> {
        Ok(match symbol {
            Symbol::Group(symbols) => self.sequence(symbols, instance)?,
            Symbol::Repeat(inner, '*') => self.expr(inner, instance)?.repeat(),
            Symbol::Repeat(inner, '+') => self.expr(inner, instance)?.repeat1(),
            Symbol::Repeat(inner, _) => self.expr(inner, instance)?.optional(),
            Symbol::Terminal(terminal, spot) => {
                Expr::Token(self.tokens.literal(terminal, *spot, &mut self.grammar))
            }
            Symbol::Recovery(spot) => {
                self.notes.add(
                    *spot,
                    "this `!` alternative is left out: recovery needs no rules",
                );
                Expr::Token(RECOVERY)
            }
            Symbol::Name(name, arguments, spot) => {
                let expr = self.reference(name, arguments, *spot, instance)?;
                expr.visit(&mut |_| self.size += 1);
                spot.within(limits::MACRO_SYMBOLS, self.size)?;
                spot.within(limits::NESTING, depth(&expr))?;
                expr
            }
        })
    }

    fn reference(
        &mut self,
        name: &str,
        arguments: &[Symbol],
        spot: Spot,
        instance: &Instance,
    ) -> Result<Expr, Fault> {
        if let Some(argument) = self.argument(name, instance) {
            return Ok(argument.clone());
        }
        let Some(&number) = self.by_name.get(name) else {
            return (self.tokens.bare(name).map(Expr::Token)).ok_or_else(|| undefined(name, spot));
        };
        if number == instance.0
            && arguments.is_empty()
            && let Some(level) = self.levels_ahead.pop_front()
        {
            return Ok(Expr::Rule(level));
        }
        let (wanted, given) = (
            self.file.definitions[number].parameters.len(),
            arguments.len(),
        );
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(spot.fault(format!(
                "`{name}` takes {wanted} argument{plural}, not {given}"
            )));
        }
        let arguments = arguments
            .iter()
            .map(|argument| self.expr(argument, instance));
        let arguments = arguments.collect::<Result<_, _>>()?;
        Ok(Expr::Rule(self.instance((number, arguments))))
    }
}

fn depth(expr: &Expr) -> usize {
    1 + expr.children().iter().map(depth).max().unwrap_or(0)
}

/// Uses in a macro's arguments count too.
fn uses_of(name: &str, symbol: &Symbol) -> usize {
    match symbol {
        Symbol::Name(used, arguments, _) if arguments.is_empty() => usize::from(*used == name),
        Symbol::Name(_, inner, _) | Symbol::Group(inner) => {
            inner.iter().map(|s| uses_of(name, s)).sum()
        }
        Symbol::Repeat(inner, _) => uses_of(name, inner),
        Symbol::Terminal(..) | Symbol::Recovery(_) => 0,
    }
}

/// For each of an alternative's uses of its own rule, its own level or the tighter one.
fn levels_of_uses(
    count: usize,
    side: &str,
    (current, tighter): (RuleId, Option<RuleId>),
    spot: Spot,
) -> Result<VecDeque<RuleId>, Fault> {
    let recursive = match side {
        "all" => 0..count,
        "left" => 0..1,
        "right" => count.saturating_sub(1)..count,
        "none" => 0..0,
        _ => return Err(spot.fault("a side is `left`, `right`, `none` or `all`")),
    };
    let tighter = tighter.or((side == "all").then_some(current));
    let tighter =
        tighter.ok_or_else(|| spot.fault("the first level cannot have an associativity"))?;
    let level = |index| {
        if recursive.contains(&index) {
            current
        } else {
            tighter
        }
    };
    Ok((0..count).map(level).collect())
}
