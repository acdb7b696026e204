//! Spells out each rule as one production for every combination of its choices.

use super::symbols::Written;
use super::{Production, Step, Sym, Syntax};
use crate::error::GrammarError;
use crate::grammar::{Annotations, Expr, ExprId, Exprs};
use crate::limits;
use crate::support::IndexSet;

pub(super) fn flatten(syntax: &mut Syntax, written: &Written) -> Result<(), GrammarError> {
    let mut total: usize = 0;
    for (rule, &body) in syntax.rules().zip(&written.bodies) {
        let origin = syntax.origin(rule);
        let size = Size::of(&written.exprs, body);
        total = total.saturating_add(size.steps.max(size.productions));
        limits::PRODUCTION_STEPS.check_rule(total, &origin)?;

        let flattener = Flattener {
            syntax,
            written,
            origin: &origin,
        };
        let spelled_out = flattener.productions(body, Step::default(), true)?;
        let could_match = !spelled_out.is_empty();
        let productions: IndexSet<Production> = spelled_out
            .into_iter()
            .filter_map(|production| settle_eof(production, syntax.end))
            .collect();
        if could_match && productions.is_empty() {
            return Err(GrammarError::MisplacedEof { rule: origin });
        }
        for production in &productions {
            limits::CHILDREN.check_rule(production.steps.len(), &origin)?;
        }
        syntax[rule].productions = productions.into_iter().collect();
    }
    Ok(())
}

/// Turns a final `eof()` into a condition. A production that goes on after one cannot match.
fn settle_eof(mut production: Production, end: Sym) -> Option<Production> {
    production.needs_eof = production.steps.pop_if(|step| step.symbol == end).is_some();
    let possible = production.steps.iter().all(|step| step.symbol != end);
    possible.then_some(production)
}

/// An upper bound on what flattening builds, found without building it.
struct Size {
    productions: usize,
    steps: usize,
}

impl Size {
    const BLANK: Self = Self {
        productions: 1,
        steps: 0,
    };

    fn of(exprs: &Exprs, id: ExprId) -> Self {
        let children = exprs
            .children(id)
            .iter()
            .map(|&child| Self::of(exprs, child));
        match exprs[id] {
            Expr::Symbol(_) | Expr::Eof => Self {
                productions: 1,
                steps: 1,
            },
            Expr::Repeat(_) => Self::BLANK,
            // An empty choice counts as one, since what precedes it is built before it is met.
            Expr::Choice(_) => children.reduce(Self::or).unwrap_or(Self::BLANK),
            _ => children.fold(Self::BLANK, Self::then),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            productions: self.productions.saturating_add(other.productions),
            steps: self.steps.saturating_add(other.steps),
        }
    }

    fn then(self, next: Self) -> Self {
        let own_steps = self.steps.saturating_mul(next.productions);
        Self {
            productions: self.productions.saturating_mul(next.productions),
            steps: own_steps.saturating_add(next.steps.saturating_mul(self.productions)),
        }
    }
}

struct Flattener<'a> {
    syntax: &'a Syntax,
    written: &'a Written,
    origin: &'a str,
}

impl Flattener<'_> {
    /// `context` holds the attributes of the enclosing annotations. `at_end` says that `id` is in
    /// the last member of every enclosing sequence.
    fn productions(
        &self,
        id: ExprId,
        context: Step,
        at_end: bool,
    ) -> Result<Vec<Production>, GrammarError> {
        let single = |symbol| {
            let steps = vec![Step { symbol, ..context }];
            vec![Production {
                steps,
                ..Production::default()
            }]
        };
        Ok(match self.written.exprs[id] {
            Expr::Symbol(symbol) => single(symbol),
            Expr::Eof => single(self.syntax.end),
            Expr::Choice(ref members) => {
                let mut all = Vec::new();
                for &member in members {
                    all.extend(self.productions(member, context, at_end)?);
                }
                all
            }
            Expr::Seq(ref members) => {
                let mut all = vec![Production::default()];
                for (count, &member) in (1..).zip(members) {
                    let at_end = at_end && count == members.len();
                    all = concatenate(all, &self.productions(member, context, at_end)?);
                }
                all
            }
            Expr::Annotated(annotations, inner) => {
                self.annotated(annotations, inner, context, at_end)?
            }
            Expr::Reserved(set, inner) => {
                let position = self.written.reserved_sets.iter().position(|&s| s == set);
                let reserved_set = position.ok_or_else(|| GrammarError::UndefinedReservedSet {
                    rule: self.origin.to_owned(),
                    name: self.syntax.names[set].clone(),
                })? as u16;
                self.productions(
                    inner,
                    Step {
                        reserved_set,
                        ..context
                    },
                    at_end,
                )?
            }
            _ => vec![Production::default()],
        })
    }

    fn annotated(
        &self,
        annotations: Annotations,
        inner: ExprId,
        outside: Step,
        at_end: bool,
    ) -> Result<Vec<Production>, GrammarError> {
        let inside = Step {
            precedence: annotations.precedence.or(outside.precedence),
            associativity: annotations.associativity.or(outside.associativity),
            alias: annotations.alias.or(outside.alias),
            field: annotations.field.or(outside.field),
            ..outside
        };
        let mut productions = self.productions(inner, inside, at_end)?;
        for production in &mut productions {
            production.dynamic_precedence = Production::stronger(
                annotations.dynamic_precedence,
                production.dynamic_precedence,
            );
            // The position after the region's last step lies outside the region.
            if !at_end && let Some(last) = production.steps.last_mut() {
                if annotations.precedence.is_some() {
                    last.precedence = outside.precedence;
                }
                if annotations.associativity.is_some() {
                    last.associativity = outside.associativity;
                }
            }
        }
        Ok(productions)
    }
}

/// Each head followed by each tail, the heads varying slowest.
fn concatenate(heads: Vec<Production>, tails: &[Production]) -> Vec<Production> {
    let mut all = Vec::with_capacity(heads.len() * tails.len());
    for head in heads {
        for (mut joined, tail) in std::iter::repeat_n(head, tails.len()).zip(tails) {
            joined.steps.extend_from_slice(&tail.steps);
            joined.dynamic_precedence =
                Production::stronger(joined.dynamic_precedence, tail.dynamic_precedence);
            all.push(joined);
        }
    }
    all
}
