//! Faults that show in the rules as written: unknown names and contradictory precedences.

use crate::error::GrammarError;
use crate::grammar::{Annotations, Expr, Grammar, Name, Precedence, Rank};
use crate::limits;
use crate::suggestion::closest;
use crate::support::{HashMap, HashSet};
use crate::warning::Warning;

/// Also takes inlined rules off the list of supertypes.
pub(super) fn check(
    grammar: &mut Grammar,
    warnings: &mut Vec<Warning>,
) -> Result<(), GrammarError> {
    limits::RESERVED_SETS.check(grammar.reserved.len())?;
    check_precedence_lists(grammar, warnings)?;
    check_references(grammar)?;
    check_annotations(grammar, warnings)?;

    grammar.supertypes.retain(|name| {
        let inlined = grammar.inline.contains(name);
        if inlined {
            let rule = grammar.names[*name].clone();
            warnings.push(Warning::InlinedSupertype { rule });
        }
        !inlined
    });
    Ok(())
}

/// Warns of the first contradiction in each list. It is no error, since the earlier list decides.
fn check_precedence_lists(
    grammar: &Grammar,
    warnings: &mut Vec<Warning>,
) -> Result<(), GrammarError> {
    let display = |rank| match rank {
        Rank::Named(name) => format!("'{}'", grammar.names[name]),
        Rank::Rule(name) => format!("`{}`", grammar.names[name]),
    };
    let lengths = grammar.precedences.iter().map(Vec::len);
    let pairs = lengths.map(|length| length.saturating_mul(length) / 2);
    limits::PRECEDENCE_PAIRS.check_rule(pairs.fold(0, usize::saturating_add), "precedences")?;
    // Only an entry that occurs twice can be on both sides of another.
    let mut occurrences: HashMap<Rank, usize> = HashMap::default();
    for &rank in grammar.precedences.iter().flatten() {
        *occurrences.entry(rank).or_default() += 1;
    }
    let mut above = HashSet::default();
    for list in &grammar.precedences {
        let mut contradiction = None;
        for (position, &higher) in list.iter().enumerate() {
            for &lower in &list[position + 1..] {
                if higher == lower || occurrences[&higher] + occurrences[&lower] == 2 {
                    continue;
                }
                if above.contains(&(lower, higher)) {
                    contradiction.get_or_insert((lower, higher));
                } else {
                    above.insert((higher, lower));
                }
            }
        }
        warnings.extend(
            contradiction.map(|(first, second)| Warning::ContradictoryPrecedences {
                first: display(first),
                second: display(second),
            }),
        );
    }
    Ok(())
}

fn check_references(grammar: &Grammar) -> Result<(), GrammarError> {
    let mut defined: HashSet<Name> = grammar.rules.keys().copied().collect();
    for &external in &grammar.externals {
        if let Expr::Reference(name) = grammar.exprs[external] {
            defined.insert(name);
        }
    }
    let check = |rule: &str, names: &mut dyn Iterator<Item = Name>| {
        for name in names {
            if !defined.contains(&name) {
                // The rule that was meant may have been dropped, since nothing names it.
                let known = grammar.outline.rules.keys().chain(&defined);
                let known = known.map(|&known| &*grammar.names[known]);
                return Err(GrammarError::UndefinedSymbol {
                    suggestion: closest(&grammar.names[name], known).map(str::to_owned),
                    rule: rule.to_owned(),
                    name: grammar.names[name].clone(),
                });
            }
        }
        Ok(())
    };
    let references = |&expr| grammar.exprs.references(expr);
    for (&rule, body) in &grammar.rules {
        check(&grammar.names[rule], &mut references(body))?;
    }
    let reserved = grammar.reserved.values().flatten();
    check(
        "externals",
        &mut grammar.externals.iter().flat_map(references),
    )?;
    check("extras", &mut grammar.extras.iter().flat_map(references))?;
    check("reserved", &mut reserved.flat_map(references))?;
    check("supertypes", &mut grammar.supertypes.iter().copied())?;
    check(
        "conflicts",
        &mut grammar.conflicts.iter().flatten().copied(),
    )?;
    check("word", &mut grammar.word.into_iter())
}

fn check_annotations(grammar: &Grammar, warnings: &mut Vec<Warning>) -> Result<(), GrammarError> {
    let declared: HashSet<Rank> = grammar.precedences.iter().flatten().copied().collect();
    for (&rule, &body) in &grammar.rules {
        let rule = || grammar.names[rule].clone();
        for expr in grammar.exprs.descendants(body) {
            match *expr {
                Expr::Annotated(
                    Annotations {
                        precedence: Some(Precedence::Named(name)),
                        ..
                    },
                    _,
                ) if !declared.contains(&Rank::Named(name)) => {
                    let (rule, name) = (rule(), grammar.names[name].clone());
                    return Err(GrammarError::UndeclaredPrecedence { rule, name });
                }
                Expr::Seq(ref members) | Expr::Choice(ref members) => {
                    if let [only] = **members
                        && let Expr::String(_) | Expr::Pattern { .. } = grammar.exprs[only]
                    {
                        let combinator = if matches!(expr, Expr::Seq(_)) {
                            "seq"
                        } else {
                            "choice"
                        };
                        warnings.push(Warning::SingleMember {
                            rule: rule(),
                            combinator,
                        });
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}
