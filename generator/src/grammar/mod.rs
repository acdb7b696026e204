//! A grammar as its author wrote it: `grammar.json`, with its expressions in normal form.

mod expr;
mod expr_json;
mod json;
mod outline;
pub(crate) mod print;
pub(crate) mod respell;

pub(crate) use expr::{
    Alias, Annotations, Associativity, Expr, ExprId, Exprs, Name, Names, Precedence, Sym,
};
pub(crate) use json::read;
pub(crate) use outline::{Form, NodeId, Outline, Part, Reranking, Split};

use crate::support::IndexMap;

#[derive(Clone, Default)]
pub(crate) struct Grammar {
    pub name: String,
    pub names: Names,
    pub exprs: Exprs,
    pub outline: Outline,
    /// The first is the start rule.
    pub rules: IndexMap<Name, ExprId>,
    pub extras: Vec<ExprId>,
    pub externals: Vec<ExprId>,
    pub precedences: Vec<Vec<Rank>>,
    pub conflicts: Vec<Vec<Name>>,
    pub inline: Vec<Name>,
    pub supertypes: Vec<Name>,
    pub word: Option<Name>,
    /// The first is the default set.
    pub reserved: IndexMap<Name, Vec<ExprId>>,
}

/// An entry in a list of `precedences`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rank {
    Named(Name),
    Rule(Name),
}
