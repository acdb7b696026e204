//! Rules as they were written, with a node for each call of the DSL.
//!
//! Expressions are shared and in normal form, so they cannot say where something stands. Reports
//! point to these nodes, and a change to the grammar is tried out by building them again.

use std::iter::successors;
use std::ops::Index;

use super::{Alias, Associativity, Expr, ExprId, Exprs, Grammar, Name, Precedence};
use crate::support::{Id, IndexMap, define_id};

define_id!(
    /// Nodes are numbered in the order in which they end.
    NodeId
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Blank,
    Eof,
    String(Name),
    Pattern { source: Name, ignore_case: bool },
    Reference(Name),
    Seq,
    Choice,
    Repeat { may_be_empty: bool },
    Reserved(Name),
    Alias(Alias),
    Field(Name),
    Token { immediate: bool },
    Prec(Precedence, Option<Associativity>),
    Dynamic(i32),
}

impl Form {
    /// Whether it collapses with others of its sort that stand directly around it.
    pub fn is_annotation(self) -> bool {
        use Form::{Alias, Dynamic, Field, Prec, Token};
        matches!(
            self,
            Alias(_) | Field(_) | Token { .. } | Prec(..) | Dynamic(_)
        )
    }

    fn build(self, children: &[ExprId], exprs: &mut Exprs) -> ExprId {
        match self {
            Self::Blank => exprs.add(Expr::Blank),
            Self::Eof => exprs.add(Expr::Eof),
            Self::String(text) => exprs.add(Expr::String(text)),
            Self::Pattern {
                source,
                ignore_case,
            } => exprs.add(Expr::Pattern {
                source,
                ignore_case,
            }),
            Self::Reference(name) => exprs.add(Expr::Reference(name)),
            Self::Seq => exprs.add(Expr::Seq(children.into())),
            Self::Choice => exprs.choice(children),
            Self::Repeat {
                may_be_empty: false,
            } => exprs.add(Expr::Repeat(children[0])),
            Self::Repeat { may_be_empty: true } => {
                let members = [exprs.add(Expr::Repeat(children[0])), exprs.add(Expr::Blank)];
                exprs.choice(&members)
            }
            Self::Reserved(set) => exprs.add(Expr::Reserved(set, children[0])),
            Self::Alias(alias) => exprs.annotate(children[0], |a| a.alias = Some(alias)),
            Self::Field(name) => exprs.annotate(children[0], |a| a.field = Some(name)),
            Self::Token { immediate } => exprs.annotate(children[0], |a| {
                a.token = true;
                a.immediate |= immediate;
            }),
            Self::Prec(precedence, associativity) => exprs.annotate(children[0], |a| {
                a.precedence = Some(precedence);
                a.associativity = associativity.or(a.associativity);
            }),
            Self::Dynamic(number) => exprs.annotate(children[0], |a| a.dynamic_precedence = number),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub form: Form,
    pub expr: ExprId,
    pub parent: Option<NodeId>,
    /// Where its children end in [`Outline::children`]. They start where the last node's end.
    children_end: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Outline {
    nodes: Vec<Node>,
    children: Vec<NodeId>,
    /// The body of every rule, used or not.
    pub rules: IndexMap<Name, NodeId>,
    pub extras: Vec<NodeId>,
    scratch: Vec<ExprId>,
}

/// A `prec` call that is put in the place of one, or around any node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reranking {
    pub node: NodeId,
    pub replaces: bool,
    /// With `None`, a call that is replaced keeps its value, and a new one has none.
    pub precedence: Option<i32>,
    /// With `None`, a call that is replaced keeps its own.
    pub associativity: Option<Associativity>,
}

/// A sequence that becomes a choice of copies, each with some members of a choice in it and a `prec`.
#[derive(Clone)]
pub(crate) struct Split {
    pub node: NodeId,
    /// The choice that is divided, or a reference to a rule that is one.
    pub sign: NodeId,
    /// What its members are then called.
    pub alias: Option<Name>,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub members: Vec<NodeId>,
    pub precedence: i32,
    pub associativity: Option<Associativity>,
}

impl Outline {
    pub(super) fn add(&mut self, form: Form, children: &[NodeId], exprs: &mut Exprs) -> NodeId {
        let id = NodeId::new(self.nodes.len());
        self.scratch.clear();
        for child in children {
            let child = &mut self.nodes[child.index()];
            child.parent = Some(id);
            self.scratch.push(child.expr);
        }
        self.children.extend(children);
        self.nodes.push(Node {
            form,
            expr: form.build(&self.scratch, exprs),
            parent: None,
            children_end: self.children.len() as u32,
        });
        id
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn children(&self, node: NodeId) -> &[NodeId] {
        let before = node.index().checked_sub(1);
        let start = before.map_or(0, |before| self.nodes[before].children_end);
        &self.children[start as usize..self[node].children_end as usize]
    }

    /// The node, and then each that holds it.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        successors(Some(node), |&node| self[node].parent)
    }

    /// `root` and everything inside it, outside in and left to right.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(self.children(node).iter().rev());
            Some(node)
        })
    }

    /// The `prec` call directly around a node. Of several, the outermost counts.
    pub fn own_prec(&self, node: NodeId) -> Option<NodeId> {
        let around = self.ancestry(node).skip(1);
        around
            .take_while(|&outer| self[outer].form.is_annotation())
            .filter(|&outer| matches!(self[outer].form, Form::Prec(..)))
            .last()
    }

    fn split(&self, split: &Split, exprs: &mut Exprs) -> ExprId {
        let copy = |part: &Part| {
            let members = Vec::from_iter(part.members.iter().map(|&member| self[member].expr));
            let mut expr = match members[..] {
                [only] => only,
                _ => exprs.choice(&members),
            };
            if let Some(name) = split.alias {
                expr = Form::Alias(Alias { name, named: true }).build(&[expr], exprs);
            }
            let steps = self
                .ancestry(split.sign)
                .zip(self.ancestry(split.sign).skip(1));
            for (inner, outer) in steps.take_while(|&(inner, _)| inner != split.node) {
                let child = |&it: &NodeId| if it == inner { expr } else { self[it].expr };
                let children = Vec::from_iter(self.children(outer).iter().map(child));
                expr = self[outer].form.build(&children, exprs);
            }
            let value = Precedence::Number(part.precedence);
            Form::Prec(value, part.associativity).build(&[expr], exprs)
        };
        let copies: Vec<ExprId> = split.parts.iter().map(copy).collect();
        exprs.choice(&copies)
    }

    pub fn is_in_token(&self, node: NodeId) -> bool {
        let mut around = self.ancestry(node).skip(1);
        around.any(|outer| matches!(self[outer].form, Form::Token { .. }))
    }
}

impl Index<NodeId> for Outline {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Grammar {
    /// Gives the rules the expressions that they would have had. The nodes keep their forms.
    pub fn rerank(&mut self, changes: &[Reranking], splits: &[Split]) {
        let (outline, exprs) = (&mut self.outline, &mut self.exprs);
        let changed = changes.iter().map(|change| change.node);
        let changed = changed.chain(splits.iter().map(|split| split.node));
        let mut touched: Vec<NodeId> = changed.flat_map(|node| outline.ancestry(node)).collect();
        touched.sort_unstable();
        touched.dedup();
        for node in touched {
            let children = outline.children(node).iter();
            let children: Vec<ExprId> = children.map(|&child| outline[child].expr).collect();
            let form = outline[node].form;
            let expr = match (changes.iter().find(|change| change.node == node), form) {
                (None, _) => match splits.iter().find(|split| split.node == node) {
                    Some(split) => outline.split(split, exprs),
                    None => form.build(&children, exprs),
                },
                (Some(change), Form::Prec(value, side)) if change.replaces => {
                    let value = change.precedence.map_or(value, Precedence::Number);
                    Form::Prec(value, change.associativity.or(side)).build(&children, exprs)
                }
                (Some(change), _) => {
                    let value = Precedence::Number(change.precedence.unwrap_or(0));
                    let inner = form.build(&children, exprs);
                    Form::Prec(value, change.associativity).build(&[inner], exprs)
                }
            };
            outline.nodes[node.index()].expr = expr;
        }
        for (name, body) in &mut self.rules {
            *body = outline[outline.rules[name]].expr;
        }
    }
}
