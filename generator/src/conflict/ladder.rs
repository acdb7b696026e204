//! Gives operators the numbers that rank them, and keeps those that the author has given.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::operators::{Operator, Operators, Rung};
use super::remedies::Edit;
use crate::excerpt::Excerpts;
use crate::grammar::{Associativity, Form, NodeId, Part, Precedence, Reranking, Split};
use crate::lr::{Automaton, StateId};
use crate::prepare::Sym;
use crate::support::{HashMap, HashSet, Id, IndexMap, IndexSet};

/// The edits that rank the operators, the least first. There are none if they have only one rung.
pub(super) fn edits(
    operators: &Operators,
    automaton: &Automaton,
    excerpts: &mut Excerpts,
) -> Option<Vec<Edit>> {
    let mut ladder = Ladder {
        operators,
        excerpts,
        numbers: HashMap::default(),
        changes: IndexMap::default(),
        splits: Vec::new(),
        by_token: HashMap::default(),
    };
    ladder.choose_numbers()?;
    for operator in &operators.all {
        ladder.rank(operator)?;
    }
    ladder.fill_spreads()?;
    let mut edits = vec![ladder.edit()];
    let count = ladder.changes.len();
    ladder.keep_level_with_hosts(automaton);
    edits.extend((ladder.changes.len() > count).then(|| ladder.edit()));
    Some(edits)
}

struct Ladder<'l, 'a> {
    operators: &'l Operators<'l>,
    excerpts: &'l mut Excerpts<'a>,
    numbers: HashMap<Rung, i32>,
    changes: IndexMap<NodeId, Reranking>,
    splits: Vec<Split>,
    /// The lowest number of the operators that go on with each token after an operand.
    by_token: HashMap<Sym, i32>,
}

impl Ladder<'_, '_> {
    fn edit(&self) -> Edit {
        let changes = self.changes.values().copied().collect();
        Edit::Rerank(changes, self.splits.clone())
    }

    /// Whether the operator is to become one for each of its parts.
    fn is_split(&mut self, operator: &Operator) -> bool {
        let mut is_written = |node| self.excerpts.written(node) == Some(node);
        !operator.parts.is_empty() && is_written(operator.node) && is_written(operator.sign)
    }

    /// Fails if nothing is left to rank, or the author's numbers leave no room.
    fn choose_numbers(&mut self) -> Option<()> {
        let (mut given, mut open) = (Vec::new(), Vec::new());
        for operator in &self.operators.all {
            match self.operators.written_rank(operator.node).0 {
                Precedence::Named(_) => return None,
                Precedence::Number(0) if self.is_split(operator) => {
                    open.extend(operator.parts.keys());
                }
                Precedence::Number(0) => open.push(operator.rung),
                Precedence::Number(number) => given.push((operator.rung, number)),
            }
        }
        open.sort_unstable();
        open.dedup();
        if open.len() < if given.is_empty() { 2 } else { 1 } {
            return None;
        }
        let mut latest: Option<i32> = None;
        for (position, &rung) in open.iter().enumerate() {
            let of = |order| {
                let ranked = given.iter().filter(move |it| it.0.cmp(&rung) == order);
                ranked.map(|&(_, number)| number)
            };
            let below = of(Less).chain(latest).max();
            let above = of(Greater).min();
            let number = match (of(Equal).max(), below, above) {
                (Some(number), ..) => number,
                (_, None, None) => 1,
                (_, None, Some(above)) => {
                    let lowest = given.iter().map(|it| it.0).min()?;
                    let count = open[position..].partition_point(|&it| it < lowest);
                    above.checked_sub(count as i32)?
                }
                // A prefix operator leans right, so it yields to one of its own number.
                (_, Some(below), Some(above)) if below.checked_add(1)? == above => {
                    Some(above).filter(|_| rung.0.associativity() == Associativity::Right)?
                }
                (_, Some(below), _) => below.checked_add(1)?,
            };
            latest = Some(number);
            self.numbers.insert(rung, number);
        }
        Some(())
    }

    fn rank(&mut self, operator: &Operator) -> Option<()> {
        let (Precedence::Number(given), given_side) = self.operators.written_rank(operator.node)
        else {
            return None;
        };
        let side =
            |(level, _): Rung| given_side.or(operator.has_right.then(|| level.associativity()));
        if given == 0 && self.is_split(operator) {
            let mut parts = Vec::new();
            for (&rung, members) in &operator.parts {
                let precedence = self.numbers[&rung];
                for &member in members.iter().filter(|_| operator.has_left) {
                    self.note_tokens(member, precedence);
                }
                parts.push(Part {
                    members: members.clone(),
                    precedence,
                    associativity: side(rung),
                });
            }
            self.splits.push(Split {
                node: operator.node,
                sign: operator.sign,
                alias: operator.alias,
                parts,
            });
            return Some(());
        }
        let number = match given {
            0 => self.numbers[&operator.rung],
            _ => given,
        };
        if operator.has_left {
            self.note_tokens(operator.sign, number);
        }
        let is_infix = operator.has_left && operator.has_right;
        if given == 0 || is_infix && given_side.is_none() {
            let mut change = self.reranking(operator.node, number, side(operator.rung))?;
            change.precedence.take_if(|_| given != 0 && change.replaces);
            // Operators that one piece of text makes cannot be given different numbers.
            let known = *self.changes.entry(change.node).or_insert(change);
            let is_member = self.excerpts.written(change.node) != Some(change.node);
            (known == change || is_member).then_some(())?;
        }
        Some(())
    }

    fn note_tokens(&mut self, sign: NodeId, number: i32) {
        for token in self.operators.first_tokens(sign) {
            let lowest = self.by_token.entry(token).or_insert(number);
            *lowest = number.min(*lowest);
        }
    }

    /// Changes the alternative's own `prec`, or else puts one around it or around what makes it.
    fn reranking(
        &mut self,
        alternative: NodeId,
        number: i32,
        associativity: Option<Associativity>,
    ) -> Option<Reranking> {
        let outline = self.operators.model.outline();
        let own = outline.own_prec(alternative);
        let start = own.unwrap_or(alternative);
        let written = self.excerpts.written(start)?;
        let is_member = |&node: &NodeId| outline[node].parent == Some(written);
        let member = outline.ancestry(start).find(is_member);
        let member = member.filter(|_| outline[written].form == Form::Choice);
        Some(Reranking {
            node: member.unwrap_or(written),
            replaces: own.is_some_and(|own| self.excerpts.is_call(own)),
            precedence: Some(number),
            associativity,
        })
    }

    /// Members without text of their own can only be ranked all together. Where just one is an
    /// operator, its number goes around the whole choice.
    fn fill_spreads(&mut self) -> Option<()> {
        let outline = self.operators.model.outline();
        for change in Vec::from_iter(self.changes.values().copied()) {
            let choice = self.excerpts.written(change.node)?;
            if choice == change.node {
                continue;
            }
            let members = self.excerpts.unwritten_members(choice);
            if !members.iter().all(|it| self.changes.contains_key(it)) {
                let is_inside = |it: &&Operator| outline.ancestry(it.node).any(|it| it == choice);
                (self.operators.all.iter().filter(is_inside).count() == 1).then_some(())?;
                self.changes.shift_remove(&change.node);
                let node = choice;
                self.changes.insert(node, Reranking { node, ..change });
            }
        }
        Some(())
    }

    /// A *host* is a rule that ends in an operand but is none, as `for x in xs` is in a list. If an
    /// operator's token can also follow it, any number above its own makes the operator take that
    /// token for good. With the same number, the two are left to be settled by themselves.
    /// No number does that for a host that meets operators of several ranks.
    fn keep_level_with_hosts(&mut self, automaton: &Automaton) {
        let operators = self.operators;
        let (mut hosts, mut seen) = (
            IndexMap::<Sym, IndexSet<i32>>::default(),
            HashSet::default(),
        );
        let states = (0..automaton.state_count()).map(StateId::new);
        for state in states.filter(|&it| seen.insert((automaton.identity(it), automaton.row(it)))) {
            let mut next = operators.model.syntax.terminal_set([]);
            for &id in automaton.kernel(state) {
                let item = automaton.item(id);
                if item.dot == 1
                    && operators.rules.contains(item.rule.index())
                    && let Some(symbol) = automaton.remaining(id).next()
                {
                    next.union_with(operators.model.corners.first(symbol));
                }
            }
            for (moves, tokens) in automaton.cells(state) {
                let rules = moves.iter().filter_map(|it| Some(it.reduction()?.0));
                for rule in rules.filter(|rule| !operators.rules.contains(rule.index())) {
                    let contested = tokens.intersection(&next).map(Sym::new);
                    let numbers = contested.filter_map(|token| self.by_token.get(&token));
                    hosts.entry(rule).or_default().extend(numbers);
                }
            }
        }
        for (rule, numbers) in hosts.into_iter().filter(|(_, numbers)| numbers.len() == 1) {
            for node in operators.alternatives(rule) {
                if operators.has_operand(node, true)
                    && operators.written_rank(node).0 == Precedence::Number(0)
                    && let Some(change) = self.reranking(node, numbers[0], None)
                    && self.excerpts.written(change.node) == Some(change.node)
                {
                    self.changes.insert(change.node, change);
                }
            }
        }
    }
}
