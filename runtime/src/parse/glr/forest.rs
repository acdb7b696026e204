//! The parse forest: the GLR engine's nodes. Unlike a tree's, they include hidden nodes, and may be
//! shared between derivations of which only one will survive.
//!
//! A frame or an extra of the flat stack is one opaque node here. Each of those is part of every
//! derivation, so its cost, precedence and size cancel out of every comparison, and count as zero.

use std::cmp::Ordering;
use std::ops::Range;

use super::super::stack::{Stack, top_level};
use crate::ids::{ProductionId, SymbolId};
use crate::language::{Grammar, HIDDEN_ERROR};
use crate::lex::{ScanStates, Source, Token, TokenSource};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ForestId(pub u32);

impl ForestId {
    /// An edge of the graph that carries no node marks the entry into the error state.
    pub const NONE: Self = Self(u32::MAX);
}

pub(super) const COST_OF_RECOVERY: i64 = 500;
pub(super) const COST_OF_SKIPPED_NODE: i64 = 100;
const COST_OF_SKIPPED_LINE: i64 = 30;
const COST_OF_MISSING_TOKEN: i64 = 610;

/// What it costs to skip some text, apart from its nodes.
pub(super) fn cost_of_text(source: &Source<'_>, start: u32, end: u32) -> i64 {
    let lines = source
        .point(end)
        .row
        .saturating_sub(source.point(start).row);
    i64::from(end.saturating_sub(start)) + COST_OF_SKIPPED_LINE * i64::from(lines)
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    /// An index into [`Forest::tokens`].
    Token(u32),
    Missing(u32),
    /// A range of [`Forest::children`].
    Branch {
        first: u32,
        last: u32,
        production: ProductionId,
    },
    /// The frame in this slot of the flat stack.
    Frame(u32),
    /// A range of the node buffer: an extra, or the children of an ERROR that was one.
    Records {
        first: u32,
        last: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct ForestNode {
    pub content: Content,
    pub symbol: SymbolId,
    pub is_extra: bool,
    pub has_error: bool,
    pub padding_start: u32,
    pub start: u32,
    pub end: u32,
    pub cost: i64,
    pub precedence: i32,
    /// How many visible nodes it has, itself included.
    pub nodes: i32,
    /// How many visible nodes stand in its place if it is hidden, once that has been asked.
    pub stand_ins: Option<u32>,
}

impl ForestNode {
    /// A node without cost, precedence or size.
    pub fn costless(
        content: Content,
        symbol: SymbolId,
        padding_start: u32,
        bytes: Range<u32>,
    ) -> Self {
        Self {
            content,
            symbol,
            is_extra: false,
            has_error: false,
            padding_start,
            start: bytes.start,
            end: bytes.end,
            cost: 0,
            precedence: 0,
            nodes: 0,
            stand_ins: None,
        }
    }

    /// The part of an error node's cost that is due to its being one, and to its text.
    pub fn own_cost(&self, source: &Source<'_>) -> i64 {
        COST_OF_RECOVERY + cost_of_text(source, self.start, self.end)
    }
}

/// A node of the flat stack, at about this offset, is needed as the GLR engine would have made it.
pub(super) struct NeedsShape(pub u32);

#[derive(Default)]
pub(super) struct Forest {
    nodes: Vec<ForestNode>,
    pub tokens: Vec<Token>,
    pub children: Vec<ForestId>,
}

impl std::ops::Index<ForestId> for Forest {
    type Output = ForestNode;

    #[inline]
    fn index(&self, id: ForestId) -> &ForestNode {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::IndexMut<ForestId> for Forest {
    #[inline]
    fn index_mut(&mut self, id: ForestId) -> &mut ForestNode {
        &mut self.nodes[id.0 as usize]
    }
}

impl Forest {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.tokens.clear();
        self.children.clear();
    }

    #[inline]
    pub fn add(&mut self, node: ForestNode) -> ForestId {
        self.nodes.push(node);
        ForestId(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn token(&mut self, grammar: &Grammar, token: &Token, is_extra: bool) -> ForestId {
        let content = Content::Token(self.tokens.len() as u32);
        self.tokens.push(*token);
        let node = ForestNode::costless(
            content,
            token.symbol,
            token.padding_start,
            token.start..token.end,
        );
        self.add(ForestNode {
            is_extra,
            nodes: grammar.kind(token.symbol).visible.into(),
            ..node
        })
    }

    pub fn missing(&mut self, grammar: &Grammar, token: &Token) -> ForestId {
        let id = self.token(grammar, token, false);
        let content = Content::Missing(self.tokens.len() as u32 - 1);
        self[id] = ForestNode {
            content,
            cost: COST_OF_MISSING_TOKEN,
            has_error: true,
            ..self[id]
        };
        id
    }

    /// A range of `children` that has just this node.
    pub fn only(&mut self, id: ForestId) -> Range<u32> {
        self.children.push(id);
        let end = self.children.len() as u32;
        end - 1..end
    }

    #[inline]
    pub fn children_of(&self, id: ForestId) -> &[ForestId] {
        match self[id].content {
            Content::Branch { first, last, .. } => &self.children[first as usize..last as usize],
            _ => &[],
        }
    }

    /// A non-terminal over a range of `children`. Without any, it lies at `position`.
    #[inline]
    pub fn branch(
        &mut self,
        grammar: &Grammar,
        (symbol, production): (SymbolId, ProductionId),
        children: Range<u32>,
        position: u32,
    ) -> ForestId {
        let content = Content::Branch {
            first: children.start,
            last: children.end,
            production,
        };
        let mut node = ForestNode::costless(content, symbol, position, position..position);
        let children = &self.children[children.start as usize..children.end as usize];
        if let (Some(&first), Some(&last)) = (children.first(), children.last()) {
            (node.padding_start, node.start, node.end) =
                (self[first].padding_start, self[first].start, self[last].end);
        }
        node.nodes = grammar.kind(symbol).visible.into();
        for child in children.iter().map(|&child| &self[child]) {
            node.cost += child.cost;
            node.has_error |= child.has_error;
            node.precedence = node.precedence.wrapping_add(child.precedence);
            node.nodes = node.nodes.wrapping_add(child.nodes);
        }
        for label in grammar
            .labels(production)
            .iter()
            .filter(|label| label.alias != SymbolId::NONE)
        {
            let mut children = children
                .iter()
                .map(|&id| &self[id])
                .filter(|child| !child.is_extra);
            let child = children.nth(label.position.into());
            node.nodes += i32::from(child.is_some_and(|child| !grammar.kind(child.symbol).visible));
        }
        self.add(node)
    }

    /// An ERROR, or the hidden node that gathers skipped tokens, over a range of `children`.
    pub fn error(
        &mut self,
        (grammar, stack, source): (&Grammar, &Stack, &Source<'_>),
        symbol: SymbolId,
        children: Range<u32>,
        position: u32,
    ) -> ForestId {
        let id = self.branch(
            grammar,
            (symbol, ProductionId::PLAIN),
            children.clone(),
            position,
        );
        let mut cost = self[id].own_cost(source);
        for index in children {
            let child_id = self.children[index as usize];
            let child = self[child_id];
            if child.symbol == HIDDEN_ERROR {
                cost -= child.own_cost(source);
            } else if !child.is_extra {
                cost += COST_OF_SKIPPED_NODE * i64::from(self.stand_ins(grammar, stack, child_id));
            }
        }
        let node = &mut self[id];
        (node.cost, node.has_error) = (node.cost + cost, true);
        id
    }

    /// How many visible nodes stand where this one does: itself, or else its children.
    fn stand_ins(&mut self, grammar: &Grammar, stack: &Stack, id: ForestId) -> u32 {
        let in_buffer = |first: u32, last: u32| -> u32 {
            let pending = &stack.nodes()[first as usize..last as usize];
            let count = |index: usize| match stack.nodes().linked(pending[index].data) {
                Some(linked) => linked.block.counts.children,
                None => u32::from(!pending[index].data.is_special()),
            };
            top_level(pending).map(count).sum()
        };
        let mut pending = vec![id];
        while let Some(&id) = pending.last() {
            let node = self[id];
            let count = match node.content {
                Content::Records { first, last } => in_buffer(first, last),
                _ if grammar.kind(node.symbol).visible => 1,
                Content::Token(_) | Content::Missing(_) => 0,
                Content::Frame(slot) => {
                    let frame = stack.frames()[slot as usize];
                    in_buffer(frame.first, frame.last)
                }
                Content::Branch { production, .. } => {
                    let children = self.children_of(id);
                    let waiting = pending.len();
                    pending.extend(
                        children
                            .iter()
                            .filter(|&&child| self[child].stand_ins.is_none()),
                    );
                    if pending.len() > waiting {
                        continue;
                    }
                    let labels = grammar.labels(production);
                    let mut positions = 0..;
                    let count = |&child: &ForestId| {
                        let position = if self[child].is_extra {
                            None
                        } else {
                            positions.next()
                        };
                        let mut labels =
                            labels.iter().filter(|label| label.alias != SymbolId::NONE);
                        let is_aliased = labels.any(|l| Some(u32::from(l.position)) == position);
                        if is_aliased {
                            1
                        } else {
                            self[child].stand_ins.unwrap_or(0)
                        }
                    };
                    children.iter().map(count).sum()
                }
            };
            self[id].stand_ins = Some(count);
            pending.pop();
        }
        self[id].stand_ins.unwrap_or(0)
    }

    /// Whether two nodes that arrive at one vertex count as the same, whatever is inside them.
    pub fn are_alike(&self, a: ForestId, b: ForestId, states: &ScanStates) -> bool {
        let (x, y) = (&self[a], &self[b]);
        if a == b || (x.symbol == y.symbol && x.has_error && y.has_error) {
            return true;
        }
        let outline = |node: &ForestNode| {
            let (padding, size) = (
                node.start.wrapping_sub(node.padding_start),
                node.end.wrapping_sub(node.start),
            );
            (node.symbol, padding, size, node.is_extra)
        };
        let state = |node: &ForestNode| match node.content {
            Content::Token(token) if self.tokens[token as usize].source == TokenSource::Scanner => {
                states.get(self.tokens[token as usize].after)
            }
            _ => &[],
        };
        outline(x) == outline(y)
            && self.children_of(a).len() == self.children_of(b).len()
            && state(x) == state(y)
    }

    /// Ranks two derivations of one text by error cost, then by dynamic precedence. Less is better.
    pub fn rank(&self, a: ForestId, b: ForestId) -> Ordering {
        (self[a].cost, self[b].precedence).cmp(&(self[b].cost, self[a].precedence))
    }

    /// Keeps only these nodes and their descendants.
    pub fn retain(&mut self, roots: impl Iterator<Item = ForestId>) -> Renumbering {
        let mut is_live = vec![false; self.nodes.len()];
        roots.for_each(|root| is_live[root.0 as usize] = true);
        // A node comes after its children.
        for id in (0..self.nodes.len()).rev() {
            if is_live[id] {
                let children = self.children_of(ForestId(id as u32));
                children
                    .iter()
                    .for_each(|&id| is_live[id.0 as usize] = true);
            }
        }
        let renumbering = Renumbering::retain(&mut self.nodes, &is_live);
        let (mut tokens, mut children) = (Vec::new(), Vec::new());
        for node in &mut self.nodes {
            match &mut node.content {
                Content::Token(index) | Content::Missing(index) => {
                    tokens.push(self.tokens[*index as usize]);
                    *index = tokens.len() as u32 - 1;
                }
                Content::Branch { first, last, .. } => {
                    let old = *first as usize..*last as usize;
                    *first = children.len() as u32;
                    children.extend_from_slice(&self.children[old]);
                    *last = children.len() as u32;
                }
                Content::Frame(_) | Content::Records { .. } => {}
            }
        }
        children
            .iter_mut()
            .for_each(|id| renumbering.update(&mut id.0));
        (self.tokens, self.children) = (tokens, children);
        renumbering
    }
}

/// Where the items of a list have moved to.
pub(super) struct Renumbering(Vec<u32>);

impl Renumbering {
    /// Removes the items that are not live.
    pub fn retain<T: Copy>(items: &mut Vec<T>, is_live: &[bool]) -> Self {
        let mut count = 0;
        let place = |(index, &is_live)| {
            let place = count;
            if is_live {
                items[place] = items[index];
                count += 1;
            }
            place as u32
        };
        let places = is_live.iter().enumerate().map(place).collect();
        items.truncate(count);
        Self(places)
    }

    /// Changes a live item's old index to its new one. A number that is no index stays.
    pub fn update(&self, index: &mut u32) {
        *index = self.0.get(*index as usize).map_or(*index, |&place| place);
    }
}
