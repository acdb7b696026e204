//! Chooses among the actions that compete for one token, by precedence and associativity.

use std::cmp::Ordering;

use super::Corners;
use super::items::{ItemId, Items};
use super::plans::{Finished, Plan};
use crate::grammar::{Associativity, Precedence, Rank};
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{Id, define_id};

define_id!(LayoutId);

/// An action, without the state that a shift leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Move {
    Reduce {
        rule: Sym,
        child_count: u8,
        dynamic_precedence: i32,
        layout: LayoutId,
    },
    Accept,
    Shift {
        repetition: bool,
    },
    ShiftExtra,
    Recover,
}

impl Move {
    /// The rule that it ends, and the number of its children.
    pub fn reduction(self) -> Option<(Sym, u8)> {
        match self {
            Self::Reduce {
                rule, child_count, ..
            } => Some((rule, child_count)),
            _ => None,
        }
    }
}

pub(super) struct Resolution {
    /// Reductions, and then at most one shift.
    pub moves: Vec<Move>,
    /// The items that are still in conflict, which only a declaration can allow. Usually none.
    pub contenders: Vec<ItemId>,
}

pub(super) struct Resolver<'a> {
    pub syntax: &'a Syntax,
    pub corners: &'a Corners,
    pub items: &'a Items<'a>,
}

/// The reductions that no other outranks.
#[derive(Default)]
struct Kept {
    moves: Vec<Move>,
    rules: Vec<Sym>,
    /// That of the latest.
    precedence: Option<Precedence>,
    associativities: Vec<Option<Associativity>>,
}

impl Resolver<'_> {
    /// `finished` holds the plan's finished items that `token` can follow, and is not empty.
    pub fn resolve(&self, plan: &Plan, token: Sym, finished: &[&Finished]) -> Resolution {
        let kept = self.strongest(finished);
        let mut contenders: Vec<ItemId> = finished.iter().map(|f| f.item).collect();
        let mut moves = kept.moves.clone();
        if plan.shifted.contains(token.index()) {
            // A rule that is only about to begin has no say.
            let continues = |&item: &ItemId| {
                let next = self
                    .items
                    .next_step(item)
                    .filter(|_| self.items[item].dot > 0);
                next.is_some_and(|next| {
                    self.corners.first[next.symbol.index()].contains(token.index())
                })
            };
            let shifting: Vec<ItemId> = plan.unfinished.iter().copied().filter(continues).collect();
            if self.within_one_repetition(contenders.iter().chain(&shifting)) {
                moves.push(Move::Shift { repetition: true });
                return Resolution {
                    moves,
                    contenders: Vec::new(),
                };
            }
            let shift = Move::Shift { repetition: false };
            match self.shift_against_reduce(&shifting, &kept) {
                Ordering::Greater => moves = vec![shift],
                Ordering::Less => {}
                Ordering::Equal => {
                    moves.push(shift);
                    contenders.extend(shifting);
                }
            }
        }
        if moves.len() == 1 {
            contenders.clear();
        }
        Resolution { moves, contenders }
    }

    fn strongest(&self, finished: &[&Finished]) -> Kept {
        let mut kept = Kept::default();
        for candidate in finished {
            let item = &self.items[candidate.item];
            if !kept.moves.is_empty() {
                match self.compare(candidate.item, &kept) {
                    Ordering::Less => continue,
                    Ordering::Greater => kept = Kept::default(),
                    Ordering::Equal => {}
                }
            }
            if !kept.moves.contains(&candidate.action) {
                kept.moves.push(candidate.action);
            }
            kept.rules.push(item.rule);
            kept.precedence = item.precedence;
            kept.associativities.push(item.associativity);
        }
        kept
    }

    fn within_one_repetition<'i>(&self, items: impl Iterator<Item = &'i ItemId>) -> bool {
        let mut rules = items.map(|&item| self.items[item].rule);
        rules.next().is_some_and(|first| {
            self.syntax[first].kind == Kind::Helper && rules.all(|rule| rule == first)
        })
    }

    /// `Greater` to shift, `Less` to reduce, and `Equal` if nothing decides.
    fn shift_against_reduce(&self, shifting: &[ItemId], kept: &Kept) -> Ordering {
        let outcomes: Vec<Ordering> = shifting
            .iter()
            .map(|&item| self.compare(item, kept))
            .collect();
        let some = |outcome| outcomes.contains(&outcome);
        let all_lean = |side| {
            kept.associativities
                .iter()
                .all(|&found| found == Some(side))
        };
        match (some(Ordering::Greater), some(Ordering::Less)) {
            (true, true) => Ordering::Equal,
            (true, false) => Ordering::Greater,
            (false, true) if some(Ordering::Equal) && all_lean(Associativity::Right) => {
                Ordering::Greater
            }
            (false, true) => Ordering::Less,
            (false, false) if all_lean(Associativity::Right) => Ordering::Greater,
            (false, false) if all_lean(Associativity::Left) => Ordering::Less,
            (false, false) => Ordering::Equal,
        }
    }

    /// How the item's precedence stands to that of the kept reductions.
    fn compare(&self, item: ItemId, kept: &Kept) -> Ordering {
        let item = &self.items[item];
        let number = |precedence| match precedence {
            None => Some(0),
            Some(Precedence::Number(number)) => Some(number),
            Some(Precedence::Named(_)) => None,
        };
        if let (Some(ours), Some(theirs)) = (number(item.precedence), number(kept.precedence))
            && (ours, theirs) != (0, 0)
        {
            return ours.cmp(&theirs);
        }
        let describes = |rank: Rank, precedence, rules: &[Sym]| match rank {
            Rank::Named(name) => precedence == Some(Precedence::Named(name)),
            Rank::Rule(name) => rules.iter().any(|&rule| self.syntax[rule].name == name),
        };
        let winner_by = |rank: &Rank| {
            if describes(*rank, item.precedence, &[item.rule]) {
                Some(Ordering::Greater)
            } else {
                describes(*rank, kept.precedence, &kept.rules).then_some(Ordering::Less)
            }
        };
        let decide = |list: &Vec<Rank>| {
            let mut mentions = list.iter().filter_map(winner_by);
            mentions
                .next()
                .filter(|&first| mentions.any(|later| later != first))
        };
        self.syntax
            .precedences
            .iter()
            .find_map(decide)
            .unwrap_or(Ordering::Equal)
    }
}
