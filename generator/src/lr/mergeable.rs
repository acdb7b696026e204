//! Decides whether rows of the same core can be united without changing how text is read.
//!
//! Two rows can be if neither has a token that the other *refuses*, and they agree on the tokens
//! that they share. Both conditions distribute over union, so a row is tested against a whole
//! [`Company`] of rows at once, and against its members only to find out which one objects.

use rayon::prelude::*;

use super::rows::{CellId, Row, RowId, Rows};
use crate::error::GrammarError;
use crate::lex::{Relation, Relations};
use crate::limits::Work;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexMap, meet_outside, union_of_rows, words_of};

pub(super) struct Mergeable<'a> {
    syntax: &'a Syntax,
    rows: &'a Rows<'a>,
    /// For each row, the tokens that it must not gain.
    refused: Vec<BitSet>,
    reserved_sets: Vec<BitSet>,
    nothing: BitSet,
    work: &'a Work,
}

/// Rows that can all be united.
pub(super) struct Company {
    members: Vec<RowId>,
    tokens: BitSet,
    refused: BitSet,
    cells: IndexMap<CellId, BitSet>,
    /// Its members reserve different words, or none.
    mixes_reserved_words: bool,
}

impl<'a> Mergeable<'a> {
    pub fn new(
        syntax: &'a Syntax,
        rows: &'a Rows,
        relations: &Relations,
        keywords: &BitSet,
        end_as: Sym,
        work: &'a Work,
    ) -> Result<Self, GrammarError> {
        let tokens = syntax.internal_tokens();
        let word = syntax.word.map(Sym::index);
        let is_keyword_and_word = |a, b| keywords.contains(a) && word == Some(b);
        let conflicts = relations.against_each(|new, old| {
            let tested = if new == syntax.end.index() {
                end_as.index()
            } else {
                new
            };
            tokens.contains(&tested)
                && relations.of(tested, old).any(Relation::CONFLICTS)
                && !is_keyword_and_word(new, old)
                && !is_keyword_and_word(old, new)
        });
        let externals = syntax.terminal_set(syntax.externals.iter().copied());
        let reserved_sets = syntax
            .reserved_sets
            .iter()
            .map(|set| syntax.terminal_set(set.iter().copied()));
        let mut mergeable = Self {
            syntax,
            rows,
            refused: Vec::new(),
            reserved_sets: reserved_sets.collect(),
            nothing: syntax.terminal_set([]),
            work,
        };
        let refused_by = |id: usize| {
            let row = &rows.rows[RowId::new(id)];
            let valid = &rows.token_sets[row.tokens];
            work.spend(words_of(valid) + valid.count_ones(..) * (1 + valid.len() / 1024))?;
            let mut refused = union_of_rows(&conflicts, valid);
            refused.union_with(&externals);
            // A reserved word is lexed already, so an action for it changes nothing.
            refused.difference_with(mergeable.reserved(row));
            refused.insert_range(..syntax.end.index());
            refused.insert(syntax.end_of_extra().index());
            refused.difference_with(valid);
            Ok(refused)
        };
        mergeable.refused = (0..rows.rows.len())
            .into_par_iter()
            .map(refused_by)
            .collect::<Result<_, GrammarError>>()?;
        Ok(mergeable)
    }

    pub fn company_of(&self, first: RowId) -> Company {
        let mut company = Company {
            members: Vec::new(),
            tokens: self.nothing.clone(),
            refused: self.nothing.clone(),
            cells: IndexMap::default(),
            mixes_reserved_words: false,
        };
        self.admit(&mut company, first);
        company
    }

    pub fn admit(&self, company: &mut Company, id: RowId) {
        let (row, sets) = (&self.rows.rows[id], &self.rows.token_sets);
        company.members.push(id);
        company.tokens.union_with(&sets[row.tokens]);
        company.refused.union_with(&self.refused[id.index()]);
        company.mixes_reserved_words |= !self.reserve_alike(company.members[0], id);
        for &(cell, tokens) in &row.cells {
            company
                .cells
                .entry(cell)
                .or_default()
                .union_with(&sets[tokens]);
        }
    }

    /// The position of the first member that the row cannot be united with. Where shifts lead is
    /// not considered.
    pub fn objector(&self, company: &Company, id: RowId) -> Option<usize> {
        let cell_of = |cell| company.cells.get(&cell);
        if !company.mixes_reserved_words
            && self.reserve_alike(company.members[0], id)
            && self.fits(id, &company.tokens, &company.refused, cell_of)
        {
            return None;
        }
        let mut members = company.members.iter();
        let objector = members.position(|&member| !self.pair_fits(member, id));
        let tried = company.members.len() - members.len();
        self.work.add(tried * words_of(&self.nothing));
        objector
    }

    fn pair_fits(&self, a: RowId, b: RowId) -> bool {
        let (rows, sets) = (&self.rows.rows, &self.rows.token_sets);
        let cell_of = |cell| {
            let same = rows[a].cells.iter().find(|&&(other, _)| other == cell);
            same.map(|&(_, tokens)| &sets[tokens])
        };
        self.fits(b, &sets[rows[a].tokens], &self.refused[a.index()], cell_of)
            && self.keeps_its_words(&rows[a], &rows[b])
            && self.keeps_its_words(&rows[b], &rows[a])
    }

    /// Tests a row against another side's `tokens`, `refused` tokens and cells.
    fn fits<'s>(
        &self,
        id: RowId,
        tokens: &BitSet,
        refused: &BitSet,
        cell_of: impl Fn(CellId) -> Option<&'s BitSet>,
    ) -> bool {
        let (row, sets) = (&self.rows.rows[id], &self.rows.token_sets);
        let agrees = |&(cell, own): &(CellId, _)| {
            !meet_outside(&sets[own], tokens, cell_of(cell).unwrap_or(&self.nothing))
        };
        self.refused[id.index()].is_disjoint(tokens)
            && refused.is_disjoint(&sets[row.tokens])
            && row.cells.iter().all(agrees)
    }

    /// Whether whatever `row` takes as the word token is still not reserved once `other` joins it.
    fn keeps_its_words(&self, row: &Row, other: &Row) -> bool {
        let sets = &self.rows.token_sets;
        let (valid, gained, reserved) =
            (&sets[row.tokens], &sets[other.tokens], self.reserved(row));
        let takes_word = self
            .syntax
            .word
            .is_some_and(|word| valid.contains(word.index()));
        let is_known = |word| valid.contains(word) || gained.contains(word);
        !takes_word || self.reserved(other).difference(reserved).all(is_known)
    }

    fn reserve_alike(&self, a: RowId, b: RowId) -> bool {
        let (a, b) = (&self.rows.rows[a], &self.rows.rows[b]);
        a.reserved_set == b.reserved_set || self.reserved(a) == self.reserved(b)
    }

    fn reserved(&self, row: &Row) -> &BitSet {
        row.reserved_set
            .map_or(&self.nothing, |set| &self.reserved_sets[usize::from(set)])
    }
}
