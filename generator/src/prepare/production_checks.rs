//! Faults that show once rules are flat: emptiness, cycles, and `eof()` where it cannot work.

use super::{Kind, Production, Sym, Syntax};
use crate::error::GrammarError;
use crate::limits;
use crate::support::{Id, bit_set, dependency_order};

/// Also fills in [`Syntax::inline_order`].
pub(super) fn check(syntax: &mut Syntax) -> Result<(), GrammarError> {
    check_empty_rules(syntax)?;
    check_repeated_eof(syntax)?;
    check_unit_cycles(syntax)?;
    syntax.inline_order = inline_order(syntax)?;
    check_inlined_size(syntax)?;
    check_inlined_eof(syntax)?;
    check_aliases(syntax)
}

fn check_empty_rules(syntax: &Syntax) -> Result<(), GrammarError> {
    let steps = syntax.symbols.iter().flat_map(|rule| rule.steps());
    let used = steps
        .map(|step| step.symbol)
        .chain(syntax.extras.iter().copied());
    for rule in bit_set(syntax.symbols.len(), used).ones().map(Sym::new) {
        let info = &syntax[rule];
        if info
            .productions
            .iter()
            .any(|p| p.steps.is_empty() && !p.needs_eof)
        {
            let (helper, rule) = (syntax.name_of(rule).to_owned(), syntax.origin(rule));
            return Err(match info.kind {
                Kind::Helper => GrammarError::EmptyRepetition { rule, helper },
                _ => GrammarError::EmptyRule { rule },
            });
        }
    }
    Ok(())
}

/// How a symbol can match without consuming anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Emptiness {
    Never,
    /// Through external tokens, which may have no width.
    Possible,
    ThroughEof,
}

fn check_repeated_eof(syntax: &Syntax) -> Result<(), GrammarError> {
    if !syntax
        .symbols
        .iter()
        .flat_map(|s| &s.productions)
        .any(|p| p.needs_eof)
    {
        return Ok(());
    }
    let mut emptiness = vec![Emptiness::Never; syntax.symbols.len()];
    emptiness[..syntax.end.index()].fill(Emptiness::Possible);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in syntax.rules().rev() {
            let of_production = |production: &Production| {
                let steps = production.steps.iter().map(|s| emptiness[s.symbol.index()]);
                match steps.clone().min() {
                    Some(Emptiness::Never) => Emptiness::Never,
                    _ if production.needs_eof => Emptiness::ThroughEof,
                    _ => steps.max().unwrap_or(Emptiness::Possible),
                }
            };
            let found = syntax[rule].productions.iter().map(of_production).max();
            let found = found.unwrap_or(Emptiness::Never);
            if found == Emptiness::ThroughEof && syntax[rule].kind == Kind::Helper {
                let rule = syntax.origin(rule);
                return Err(GrammarError::RepeatedEof { rule });
            }
            changed |= std::mem::replace(&mut emptiness[rule.index()], found) != found;
        }
    }
    Ok(())
}

fn origins(syntax: &Syntax, cycle: Vec<usize>) -> Vec<String> {
    let mut rules: Vec<String> = cycle
        .into_iter()
        .map(|r| syntax.origin(Sym::new(r)))
        .collect();
    rules.dedup();
    rules
}

/// A rule that derives itself directly is left to be reported as a conflict.
fn check_unit_cycles(syntax: &Syntax) -> Result<(), GrammarError> {
    let edges = syntax.symbols.iter().enumerate().map(|(rule, info)| {
        let units = info.productions.iter().filter(|p| p.steps.len() == 1);
        let children = units.map(|production| production.steps[0].symbol.index());
        children.filter(|&child| child != rule).collect()
    });
    match dependency_order(&edges.collect::<Vec<_>>()) {
        Ok(_) => Ok(()),
        Err(cycle) => Err(GrammarError::RuleCycle {
            rules: origins(syntax, cycle),
        }),
    }
}

fn inline_order(syntax: &Syntax) -> Result<Vec<Sym>, GrammarError> {
    let edges = syntax.symbols.iter().map(|info| {
        let steps = info.steps().filter(|step| syntax[step.symbol].inlined);
        steps.map(|step| step.symbol.index()).collect()
    });
    let order = dependency_order(&edges.collect::<Vec<_>>()).map_err(|cycle| {
        GrammarError::InlineCycle {
            rules: origins(syntax, cycle),
        }
    })?;
    let order = order.into_iter().map(Sym::new);
    Ok(order.filter(|&rule| syntax[rule].inlined).collect())
}

/// Refuses at once an inlined rule that alone would expand into too many items.
fn check_inlined_size(syntax: &Syntax) -> Result<(), GrammarError> {
    let mut expansions = vec![1; syntax.symbols.len()];
    for &rule in &syntax.inline_order {
        let of_production = |production: &Production| {
            production
                .steps
                .first()
                .map_or(1, |step| expansions[step.symbol.index()])
        };
        let count = syntax[rule]
            .productions
            .iter()
            .map(of_production)
            .fold(0, usize::saturating_add);
        limits::ITEMS.check_rule(count, syntax.name_of(rule))?;
        expansions[rule.index()] = count;
    }
    Ok(())
}

/// Inlining drops a production that would go on after `eof()`. Each rule must keep one.
fn check_inlined_eof(syntax: &Syntax) -> Result<(), GrammarError> {
    // Whether the symbol has an expansion that something can follow.
    let mut can_go_on = vec![true; syntax.symbols.len()];
    for &rule in &syntax.inline_order {
        can_go_on[rule.index()] = syntax[rule].productions.iter().any(|production| {
            !production.needs_eof && production.steps.iter().all(|s| can_go_on[s.symbol.index()])
        });
    }
    for rule in syntax.rules() {
        let productions = &syntax[rule].productions;
        let survives = |production: &Production| {
            let mut before_last = production.steps.iter().rev().skip(1);
            before_last.all(|step| can_go_on[step.symbol.index()])
        };
        if !productions.is_empty() && !productions.iter().any(survives) {
            let rule = syntax.origin(rule);
            return Err(GrammarError::MisplacedEof { rule });
        }
    }
    Ok(())
}

fn check_aliases(syntax: &Syntax) -> Result<(), GrammarError> {
    let supertypes = syntax.symbols.iter().filter(|info| info.supertype);
    let supertypes = bit_set(syntax.names.len(), supertypes.map(|info| info.name));
    for rule in syntax.rules() {
        let mut aliases = syntax[rule].steps().filter_map(|step| step.alias);
        if let Some(alias) = aliases.find(|a| a.named && supertypes.contains(a.name.index())) {
            return Err(GrammarError::AliasNamesSupertype {
                rule: syntax.origin(rule),
                name: syntax.names[alias.name].clone(),
            });
        }
    }
    Ok(())
}
