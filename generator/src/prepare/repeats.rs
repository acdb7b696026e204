//! Replaces each repetition of `x` by a helper rule `R → R R | x`.
//!
//! Equal repetitions share one helper, which is why two rules that begin with the same one do not
//! conflict.

use super::symbols::Written;
use super::{Kind, Sym, SymbolInfo, Syntax};
use crate::error::GrammarError;
use crate::grammar::{Expr, ExprId, Exprs};
use crate::limits;
use crate::support::{HashMap, Id};

pub(super) fn expand(syntax: &mut Syntax, written: &mut Written) -> Result<(), GrammarError> {
    let mut expander = Expander {
        rule: syntax.start_rule,
        syntax,
        helper_count: 0,
        helpers: HashMap::default(),
        helper_bodies: Vec::new(),
    };
    let exprs = &mut written.exprs;
    for (rule, body) in expander.syntax.rules().zip(&mut written.bodies) {
        (expander.rule, expander.helper_count) = (rule, 0);
        *body = match exprs[*body] {
            // A hidden rule that is nothing but a repetition serves as its own helper.
            Expr::Repeat(element) if expander.syntax[rule].kind == Kind::Hidden => {
                let info = &mut expander.syntax[rule];
                (info.kind, info.inlined) = (Kind::Helper, false);
                let element = expander.expand(exprs, element);
                helper_body(exprs, rule, element)
            }
            _ => expander.expand(exprs, *body),
        };
    }
    written.bodies.extend(expander.helper_bodies);
    written.helpers = expander.helpers;
    limits::SYMBOLS.check(syntax.symbols.len())
}

struct Expander<'a> {
    syntax: &'a mut Syntax,
    rule: Sym,
    /// How many helpers `rule` has introduced.
    helper_count: usize,
    /// Helpers by their element.
    helpers: HashMap<ExprId, Sym>,
    helper_bodies: Vec<ExprId>,
}

impl Expander<'_> {
    fn expand(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        match exprs[id] {
            Expr::Repeat(element) => {
                let element = self.expand(exprs, element);
                let helper = self.helper(exprs, element);
                exprs.add(Expr::Symbol(helper))
            }
            // Tree-sitter leaves repetitions here unexpanded, and flattening then skips them.
            Expr::Reserved(..) => id,
            _ => exprs.map_children(id, |exprs, child| self.expand(exprs, child)),
        }
    }

    fn helper(&mut self, exprs: &mut Exprs, element: ExprId) -> Sym {
        *self.helpers.entry(element).or_insert_with(|| {
            self.helper_count += 1;
            let helper = Sym::new(self.syntax.symbols.len());
            let name = format!(
                "{}_repeat{}",
                self.syntax.name_of(self.rule),
                self.helper_count
            );
            let name = self.syntax.names.intern(name);
            let info = SymbolInfo::new(name, Kind::Helper, self.syntax[self.rule].name);
            self.syntax.symbols.push(info);
            self.helper_bodies.push(helper_body(exprs, helper, element));
            helper
        })
    }
}

fn helper_body(exprs: &mut Exprs, helper: Sym, element: ExprId) -> ExprId {
    let helper = exprs.add(Expr::Symbol(helper));
    let pair = exprs.add(Expr::Seq([helper, helper].into()));
    exprs.choice(&[pair, element])
}
