//! Rule expressions. They are interned, so two are structurally equal exactly if their ids are.

use std::ops::Index;

use crate::support::{IndexSet, Interner, define_id};

define_id!(
    /// Any string of the grammar: a name, a literal or a pattern.
    Name
);
define_id!(ExprId);
define_id!(
    /// A symbol, in the order that decides ties: external tokens, the end of input, the end of an
    /// extra, internal tokens, rules, repetition helpers. All before the rules are *terminals*.
    /// These are not the ids in the finished tables.
    Sym
);

pub(crate) type Names = Interner<Name, String>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Blank,
    Eof,
    String(Name),
    Pattern {
        source: Name,
        ignore_case: bool,
    },
    /// A rule or external token, as written.
    Reference(Name),
    /// What references, tokens and repetitions become once symbols are numbered.
    Symbol(Sym),
    Seq(Box<[ExprId]>),
    Choice(Box<[ExprId]>),
    /// One or more.
    Repeat(ExprId),
    Annotated(Annotations, ExprId),
    Reserved(Name, ExprId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Annotations {
    pub precedence: Option<Precedence>,
    pub associativity: Option<Associativity>,
    pub dynamic_precedence: i32,
    pub alias: Option<Alias>,
    pub field: Option<Name>,
    pub token: bool,
    pub immediate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Precedence {
    Number(i32),
    Named(Name),
}

/// Which way a rule groups when it meets one of equal precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Associativity {
    /// It ends as soon as it can.
    Left,
    /// It goes on for as long as it can.
    Right,
}

/// What a node is called in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Alias {
    pub name: Name,
    pub named: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Exprs(Interner<ExprId, Expr>);

impl Exprs {
    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.0.intern(expr)
    }

    /// A choice, with nested choices spliced in and repeated members dropped.
    pub fn choice(&mut self, members: &[ExprId]) -> ExprId {
        let mut distinct = IndexSet::default();
        for &member in members {
            match &self[member] {
                Expr::Choice(inner) => distinct.extend(inner.iter().copied()),
                _ => distinct.extend([member]),
            }
        }
        self.add(Expr::Choice(distinct.into_iter().collect()))
    }

    /// Annotates `content`, overwriting the annotations directly on it unless they make a token.
    pub fn annotate(&mut self, content: ExprId, set: impl FnOnce(&mut Annotations)) -> ExprId {
        let (mut annotations, inner) = match self[content] {
            Expr::Annotated(annotations, inner) if !annotations.token => (annotations, inner),
            _ => (Annotations::default(), content),
        };
        set(&mut annotations);
        self.add(Expr::Annotated(annotations, inner))
    }

    pub fn children(&self, id: ExprId) -> &[ExprId] {
        match &self[id] {
            Expr::Seq(members) | Expr::Choice(members) => members,
            Expr::Repeat(inner) | Expr::Annotated(_, inner) | Expr::Reserved(_, inner) => {
                std::slice::from_ref(inner)
            }
            _ => &[],
        }
    }

    /// The same expression with each child replaced. It is not brought into normal form again.
    pub fn map_children(
        &mut self,
        id: ExprId,
        mut replace: impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let mut expr = self[id].clone();
        let children = match &mut expr {
            Expr::Seq(members) | Expr::Choice(members) => members,
            Expr::Repeat(inner) | Expr::Annotated(_, inner) | Expr::Reserved(_, inner) => {
                std::slice::from_mut(inner)
            }
            _ => return id,
        };
        for child in children {
            *child = replace(self, *child);
        }
        self.add(expr)
    }

    /// `root` and everything inside it, outside in and left to right.
    pub fn descendants(&self, root: ExprId) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self.children(id).iter().rev());
            Some(&self[id])
        })
    }

    /// The names that `root` refers to.
    pub fn references(&self, root: ExprId) -> impl Iterator<Item = Name> {
        self.descendants(root).filter_map(|expr| match expr {
            Expr::Reference(name) => Some(*name),
            _ => None,
        })
    }

    /// The expression that identifies the token `id`, if it is one. A bare `token` adds nothing.
    pub fn as_token(&self, id: ExprId) -> Option<ExprId> {
        let bare = Annotations {
            token: true,
            ..Annotations::default()
        };
        match self[id] {
            Expr::String(_) | Expr::Pattern { .. } => Some(id),
            Expr::Annotated(annotations, inner) if annotations == bare => Some(inner),
            Expr::Annotated(annotations, _) if annotations.token => Some(id),
            _ => None,
        }
    }
}

impl Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.0[id]
    }
}
