//! Finds the distinct tokens in order of first appearance, and names them.

use super::{Kind, SymbolInfo};
use crate::error::GrammarError;
use crate::grammar::{Expr, ExprId, Grammar, Name};
use crate::limits;
use crate::support::IndexMap;

pub(super) struct Token {
    pub name: Name,
    pub kind: Kind,
    /// The rule, or `externals`, of each occurrence.
    pub users: Vec<Name>,
}

impl Token {
    pub fn info(&self) -> SymbolInfo {
        SymbolInfo::new(self.name, self.kind, self.users[0])
    }
}

/// Tokens by the expression that identifies them.
pub(super) type Tokens = IndexMap<ExprId, Token>;

pub(super) fn collect(grammar: &mut Grammar) -> Result<Tokens, GrammarError> {
    let externals = grammar.names.intern_ref("externals");
    let no_prefix = grammar.names.intern_ref("");
    let rules = grammar
        .rules
        .iter()
        .map(|(&rule, &body)| (rule, rule, body));
    let externals = grammar.externals.iter().map(|&e| (externals, no_prefix, e));

    let mut tokens = Tokens::default();
    for (user, prefix, root) in rules.chain(externals) {
        let mut pattern_count = 0;
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            let Some(key) = grammar.exprs.as_token(expr) else {
                pending.extend(grammar.exprs.children(expr).iter().rev());
                continue;
            };
            let token = tokens.entry(key).or_insert_with(|| {
                let content = match grammar.exprs[expr] {
                    Expr::Annotated(_, content) => content,
                    _ => expr,
                };
                let (name, kind) = if let Expr::String(text) = grammar.exprs[content] {
                    (text, Kind::Anonymous)
                } else {
                    pattern_count += 1;
                    let name = format!("{}_token{pattern_count}", grammar.names[prefix]);
                    (grammar.names.intern(name), Kind::Helper)
                };
                let users = Vec::new();
                Token { name, kind, users }
            });
            token.users.push(user);
        }
    }
    limits::TOKENS.check(tokens.len() + grammar.externals.len())?;
    Ok(tokens)
}
