//! Decides whether two rows of the same core can be united without changing how text is read.

use rayon::prelude::*;

use super::rows::{Row, RowId, Rows};
use crate::lex::{Relation, Relations};
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, bit_set, meet_outside, union_of_rows};

pub(super) struct Mergeable<'a> {
    syntax: &'a Syntax,
    rows: &'a Rows<'a>,
    /// For each set that is all the tokens of some row, the tokens that it must not gain.
    unwelcome: Vec<BitSet>,
    /// The tokens that no state may gain, even as reserved words: pure externals, the end of an extra.
    exact: BitSet,
    reserved_sets: Vec<BitSet>,
    nothing: BitSet,
}

impl<'a> Mergeable<'a> {
    pub fn new(
        syntax: &'a Syntax,
        rows: &'a Rows,
        relations: &Relations,
        keywords: &BitSet,
    ) -> Self {
        let tokens = syntax.internal_tokens();
        let word = syntax.word.map(Sym::index);
        let is_keyword_and_word = |a, b| keywords.contains(a) && word == Some(b);
        let conflicts = relations.against_each(|new, old| {
            // Tree-sitter tests the end of input as if it were the first token.
            let tested = if new == syntax.end.index() {
                tokens.start
            } else {
                new
            };
            tokens.contains(&tested)
                && relations.of(tested, old).any(Relation::CONFLICTS)
                && !is_keyword_and_word(new, old)
                && !is_keyword_and_word(old, new)
        });
        let mut exact = syntax.terminal_set([syntax.end_of_extra()]);
        exact.insert_range(..syntax.end.index());
        let always = &exact | &syntax.terminal_set(syntax.externals.iter().copied());

        let whole_rows = bit_set(
            rows.token_sets.len(),
            rows.rows.iter().map(|row| row.tokens),
        );
        let unwelcome = (0..rows.token_sets.len()).into_par_iter().map(|id| {
            if !whole_rows.contains(id) {
                return BitSet::new();
            }
            let valid = &rows.token_sets[Id::new(id)];
            let mut unwelcome = union_of_rows(&conflicts, valid);
            unwelcome.union_with(&always);
            unwelcome.difference_with(valid);
            unwelcome
        });
        let reserved_sets = syntax
            .reserved_sets
            .iter()
            .map(|set| syntax.terminal_set(set.iter().copied()));
        Self {
            syntax,
            rows,
            unwelcome: unwelcome.collect(),
            exact,
            reserved_sets: reserved_sets.collect(),
            nothing: syntax.terminal_set([]),
        }
    }

    /// Where shifts lead is not considered.
    pub fn allows(&self, a: RowId, b: RowId) -> bool {
        let (a, b) = (&self.rows.rows[a], &self.rows.rows[b]);
        self.can_gain(a, b) && self.can_gain(b, a) && self.agree(a, b)
    }

    /// Whether `row` can take on the tokens and reserved words of `other`.
    fn can_gain(&self, row: &Row, other: &Row) -> bool {
        let (valid, gained) = (
            &self.rows.token_sets[row.tokens],
            &self.rows.token_sets[other.tokens],
        );
        let (unwelcome, reserved) = (&self.unwelcome[row.tokens.index()], self.reserved(row));
        // A reserved word is lexed already, so an action for it changes nothing.
        if meet_outside(gained, unwelcome, reserved) || meet_outside(gained, &self.exact, valid) {
            return false;
        }
        let takes_word = self
            .syntax
            .word
            .is_some_and(|word| valid.contains(word.index()));
        let is_known =
            |word| reserved.contains(word) || valid.contains(word) || gained.contains(word);
        !takes_word
            || row.reserved_set == other.reserved_set
            || self.reserved(other).ones().all(is_known)
    }

    fn reserved(&self, row: &Row) -> &BitSet {
        row.reserved_set
            .map_or(&self.nothing, |set| &self.reserved_sets[usize::from(set)])
    }

    /// Whether every token of both has the same cell in both.
    fn agree(&self, a: &Row, b: &Row) -> bool {
        let sets = &self.rows.token_sets;
        a.cells.iter().all(|&(cell, tokens)| {
            let same = b.cells.iter().find(|&&(other, _)| other == cell);
            let same = same.map_or(&self.nothing, |&(_, tokens)| &sets[tokens]);
            !meet_outside(&sets[tokens], &sets[b.tokens], same)
        })
    }
}
