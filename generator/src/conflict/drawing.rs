//! Turns what a parser did into a tree, cut down to the part that a conflict decides.

use std::ops::Range;

use super::Tree;
use super::search::Event;
use crate::grammar::{Alias, Name};
use crate::lr::Layout;
use crate::model::{Model, Piece, Texts, join};
use crate::prepare::{Kind, Sym};

/// A node over some of the symbols of an example.
#[derive(PartialEq)]
pub(super) struct Node {
    symbol: Sym,
    span: Range<usize>,
    children: Vec<Node>,
    field: Option<Name>,
    alias: Option<Alias>,
}

/// The symbols of an example, and the trees that one reading makes of them.
pub(super) struct Parse {
    pub symbols: Vec<Sym>,
    trees: Vec<Node>,
}

impl Parse {
    /// `layout` names the children of the first reduction.
    pub fn new(path: &[Sym], events: &[Event], mut layout: Option<Layout>) -> Self {
        let mut parse = Self {
            symbols: Vec::new(),
            trees: Vec::new(),
        };
        for event in path
            .iter()
            .copied()
            .map(Event::Shift)
            .chain(events.iter().copied())
        {
            let start = parse.symbols.len();
            let (symbol, mut children) = match event {
                Event::Shift(symbol) => {
                    parse.symbols.push(symbol);
                    (symbol, Vec::new())
                }
                Event::Reduce(rule, count) => (
                    rule,
                    parse
                        .trees
                        .split_off(parse.trees.len().saturating_sub(count.into())),
                ),
            };
            if let Some(layout) = layout.take_if(|_| !children.is_empty()) {
                for (child, alias) in children.iter_mut().zip(layout.aliases) {
                    child.alias = alias;
                }
                for (field, position, _) in layout
                    .fields
                    .into_iter()
                    .filter(|&(.., inherited)| !inherited)
                {
                    children[usize::from(position)].field = Some(field);
                }
            }
            let span =
                children.first().map_or(start, |first| first.span.start)..parse.symbols.len();
            parse.trees.push(Node {
                symbol,
                span,
                children,
                field: None,
                alias: None,
            });
        }
        parse
    }

    /// The tree that holds the symbol before the choice.
    pub fn root(&self, point: usize) -> &Node {
        &self.trees[self.trees.partition_point(|tree| tree.span.end < point)]
    }
}

impl Node {
    /// The lowest node with symbols on both sides of the choice, or else this one.
    pub fn lowest_across(&self, point: usize) -> &Self {
        let mut children = self.children.iter();
        let across = children.find(|child| child.span.start < point && point < child.span.end);
        across.map_or(self, |child| child.lowest_across(point))
    }

    fn holds(&self, node: &Self) -> bool {
        let may_hold = self.span.start <= node.span.start && node.span.end <= self.span.end;
        may_hold && (self == node || self.children.iter().any(|child| child.holds(node)))
    }
}

/// The one pair of children in which two nodes differ, if they differ only inside those.
pub(super) fn only_difference([a, b]: [&Node; 2]) -> Option<[&Node; 2]> {
    let mut differing = a.children.iter().zip(&b.children).filter(|(a, b)| a != b);
    let (left, right) = differing.next()?;
    let is_only = a.children.len() == b.children.len()
        && differing.next().is_none()
        && left.children != right.children;
    (is_only && (left.symbol, &left.span) == (right.symbol, &right.span)).then_some([left, right])
}

pub(super) struct Artist<'a> {
    pub model: &'a Model,
    pub texts: &'a Texts<'a>,
    pub pieces: &'a [Vec<Piece>],
    /// The number of symbols before the choice.
    pub point: usize,
    /// The rule that this reading ends or goes on with.
    pub rule: Sym,
    /// The other reading of the same text.
    pub rival: Option<&'a Node>,
    /// Whether hidden nodes and repetitions keep the shape that the parser gives them.
    pub keeps_all: bool,
}

impl Artist<'_> {
    /// Leaves out the inside of each node that the choice has no bearing on.
    pub fn tree(&self, node: &Node) -> Tree {
        let (model, node) = (self.model, self.unwrapped(node));
        let is_after = node.span.start >= self.point;
        let is_shared = || self.rival.is_none_or(|rival| rival.holds(node));
        if node.children.is_empty()
            || is_after && !self.keeps_all && (node.span.len() == 1 || is_shared())
        {
            // A repetition of one element is better shown as that.
            let mut symbol = node.symbol;
            while let Some(only) = self
                .texts
                .only_child(symbol)
                .filter(|_| node.children.is_empty() && model.is_repetition(symbol))
            {
                symbol = only;
            }
            let is_literal = model.syntax[symbol].kind == Kind::Anonymous;
            let pieces = if is_literal {
                &[]
            } else {
                &self.pieces[node.span.clone()]
            };
            return Tree {
                label: self.label(node, symbol),
                text: join(pieces),
                children: Vec::new(),
            };
        }
        let mut children = Vec::new();
        for child in &node.children {
            let tree = self.tree(child);
            if model.is_repetition(node.symbol)
                && !self.keeps_all
                && self.unwrapped(child).symbol == node.symbol
                && !tree.children.is_empty()
            {
                children.extend(tree.children);
            } else {
                children.push(tree);
            }
        }
        Tree {
            label: self.label(node, node.symbol),
            text: String::new(),
            children,
        }
    }

    /// Passes over hidden nodes and repetitions with one child, unless the choice is about them.
    fn unwrapped<'n>(&self, mut node: &'n Node) -> &'n Node {
        while let [only] = &node.children[..]
            && !self.keeps_all
            && self.model.syntax[node.symbol].own_name().is_none()
            && (node.span.start >= self.point && self.model.is_repetition(node.symbol)
                || node.symbol != self.rule && !only.children.is_empty())
        {
            node = only;
        }
        node
    }

    fn label(&self, node: &Node, symbol: Sym) -> String {
        let names = &self.model.syntax.names;
        let field = node.field.map(|field| format!("{}: ", names[field]));
        let alias = node.alias.map(|alias| format!(" as {}", names[alias.name]));
        let name = if self.model.is_repetition(symbol) {
            "repeat".to_owned()
        } else {
            self.model.display(symbol)
        };
        format!(
            "{}{name}{}",
            field.unwrap_or_default(),
            alias.unwrap_or_default()
        )
    }
}
