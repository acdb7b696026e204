//! All that a query finds in a text, in a form that both runtimes can give.

use std::collections::HashMap;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};

/// A capture's index, and its node's start, end and kind. Generators number kinds differently.
pub type Capture = (u32, usize, usize, String);

/// What one query finds in the whole text, in a range of bytes, and in a range of points.
#[derive(Serialize, Deserialize)]
pub struct Survey(pub Vec<Found>);

/// What a cursor gives, each item with its pattern.
#[derive(Serialize, Deserialize)]
pub struct Found {
    /// Which part of the text it was asked about.
    pub scope: String,
    /// The byte at which that part ends.
    pub end: usize,
    /// In order.
    pub matches: Vec<(usize, Vec<Capture>)>,
    /// In order.
    pub captures: Vec<(usize, Capture)>,
}

impl Survey {
    /// Describes the first match that is not stock's.
    pub fn difference_in_matches(&self, stock: &Self) -> Option<String> {
        self.difference(stock, |ours, stock| {
            first_difference(&ours.matches, &stock.matches)
        })
    }

    /// Describes the first capture that is not stock's, [strays](Self::has_strays) aside. The captures
    /// of different nodes that start at one byte may come in any order.
    pub fn difference_in_captures(&self, stock: &Self) -> Option<String> {
        self.difference(stock, |ours, stock| {
            let [found, wanted] =
                [Vec::from_iter(&ours.captures), stock.without_strays()].map(|mut all| {
                    for same_start in all.chunk_by_mut(|a, b| a.1.1 == b.1.1) {
                        same_start.sort_by_key(|(_, (_, _, end, kind))| (end, kind));
                    }
                    all
                });
            first_difference(&found, &wanted)
        })
    }

    /// Whether a stream has captures that none of its matches has, that it gives more often than they
    /// do, or that lie past its range. Stock's can, since it shows captures before their match is complete.
    pub fn has_strays(&self) -> bool {
        (self.0.iter()).any(|found| found.without_strays().len() < found.captures.len())
    }

    fn difference(
        &self,
        stock: &Self,
        compare: impl Fn(&Found, &Found) -> Option<String>,
    ) -> Option<String> {
        let mut pairs = self.0.iter().zip(&stock.0);
        pairs
            .find_map(|(ours, stock)| Some(format!("in {}, {}", ours.scope, compare(ours, stock)?)))
    }
}

impl Found {
    fn without_strays(&self) -> Vec<&(usize, Capture)> {
        let mut counts = HashMap::<_, usize>::new();
        for (pattern, captures) in &self.matches {
            for capture in captures.iter().filter(|it| it.1 < self.end) {
                *counts.entry((*pattern, capture)).or_default() += 1;
            }
        }
        let mut captures = Vec::from_iter(&self.captures);
        captures.retain(|(pattern, capture)| {
            let count = counts.get_mut(&(*pattern, capture)).filter(|it| **it > 0);
            count.map(|count| *count -= 1).is_some()
        });
        captures
    }
}

/// Describes the first item at which two lists differ.
pub fn first_difference<T: PartialEq + Debug>(found: &[T], wanted: &[T]) -> Option<String> {
    let index = (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))?;
    let show = |item: Option<&T>| item.map_or("nothing".to_owned(), |item| format!("{item:?}"));
    let (found, wanted) = (show(found.get(index)), show(wanted.get(index)));
    Some(format!("item {index} is {found}, not {wanted}"))
}
