//! Finds the parts of a written rule that make one of its productions.

use std::collections::BTreeSet;

use crate::grammar::{Form, NodeId, Sym};
use crate::model::Model;
use crate::support::{HashMap, Id};

/// Places between a production's symbols.
type Places = BTreeSet<usize>;

/// Each with its position in a production.
pub(super) type Repetitions = Vec<(usize, NodeId)>;

/// Its methods recurse on the depth of expressions.
pub(super) struct Match<'a> {
    model: &'a Model,
    row: &'a [Sym],
    /// Where an expression can end if it starts at a place.
    ends: HashMap<(NodeId, usize), Places>,
    marked: BTreeSet<(NodeId, usize, usize)>,
    repetitions: Repetitions,
}

/// What an expression stands for in a production.
enum Part<'a> {
    Nothing,
    Symbol { symbol: Sym, is_optional: bool },
    Inlined(NodeId),
    AnyOf(&'a [NodeId]),
    AllOf(&'a [NodeId]),
}

impl<'a> Match<'a> {
    /// Marks each part of `node` that lies on some way of making `row`. Gives the repetitions among them.
    pub fn mark(
        model: &'a Model,
        node: NodeId,
        row: &'a [Sym],
        is_reached: &mut [bool],
    ) -> Repetitions {
        let mut search = Self {
            model,
            row,
            ends: HashMap::default(),
            marked: BTreeSet::new(),
            repetitions: Vec::new(),
        };
        search.mark_between(node, 0, row.len());
        debug_assert!(!search.marked.is_empty(), "in {}", model.owner(node));
        for (node, ..) in search.marked {
            is_reached[node.index()] = true;
        }
        search.repetitions
    }

    fn part(&self, node: NodeId) -> Part<'a> {
        let (model, syntax) = (self.model, &self.model.syntax);
        let (form, children) = (model.outline()[node].form, model.outline().children(node));
        match (form, model.symbol_at(node)) {
            (Form::Reference(_), Some(rule)) if syntax.is_rule(rule) && syntax[rule].inlined => {
                Part::Inlined(model.body(rule))
            }
            (_, Some(symbol)) => Part::Symbol {
                symbol,
                is_optional: form == Form::Repeat { may_be_empty: true },
            },
            (Form::Choice, _) => Part::AnyOf(children),
            // One inside `reserved` has no symbol, and is left out of productions.
            (Form::Repeat { .. }, _) => Part::Nothing,
            _ => Part::AllOf(children),
        }
    }

    fn ends(&mut self, node: NodeId, start: usize) -> Places {
        if let Some(known) = self.ends.get(&(node, start)) {
            return known.clone();
        }
        let ends = match self.part(node) {
            Part::Nothing => Places::from([start]),
            Part::Symbol {
                symbol,
                is_optional,
            } => {
                let taken = (self.row.get(start) == Some(&symbol)).then_some(start + 1);
                taken
                    .into_iter()
                    .chain(is_optional.then_some(start))
                    .collect()
            }
            Part::Inlined(body) => self.ends(body, start),
            Part::AnyOf(members) => members
                .iter()
                .flat_map(|&it| self.ends(it, start))
                .collect(),
            Part::AllOf(members) => self.places(members, start).pop().unwrap_or_default(),
        };
        self.ends.insert((node, start), ends.clone());
        ends
    }

    /// Where each member of a sequence can start, and then where the last can end.
    fn places(&mut self, members: &[NodeId], start: usize) -> Vec<Places> {
        let mut places = vec![Places::from([start])];
        for (index, &member) in members.iter().enumerate() {
            let ends = places[index].iter().flat_map(|&it| self.ends(member, it));
            let ends = ends.collect();
            places.push(ends);
        }
        places
    }

    /// Marks the ways in which `node` spans just this part of the row, and says whether there are any.
    fn mark_between(&mut self, node: NodeId, start: usize, end: usize) -> bool {
        if !self.ends(node, start).contains(&end) {
            return false;
        }
        if !self.marked.insert((node, start, end)) {
            return true;
        }
        match self.part(node) {
            Part::Symbol { .. } if end > start => {
                let is_repetition = matches!(self.model.outline()[node].form, Form::Repeat { .. });
                self.repetitions
                    .extend(is_repetition.then_some((start, node)));
            }
            Part::Nothing | Part::Symbol { .. } => {}
            Part::Inlined(body) => _ = self.mark_between(body, start, end),
            Part::AnyOf(members) => {
                for &member in members {
                    self.mark_between(member, start, end);
                }
            }
            Part::AllOf(members) => {
                let (places, mut ends) = (self.places(members, start), Places::from([end]));
                for (&member, starts) in members.iter().zip(&places).rev() {
                    let mut useful = Places::new();
                    for &start in starts {
                        for &end in &ends {
                            useful.extend(self.mark_between(member, start, end).then_some(start));
                        }
                    }
                    ends = useful;
                }
            }
        }
        true
    }
}
