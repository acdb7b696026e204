//! Lets parse states share a lexer start state wherever the added tokens can do no harm.

use super::{Relation, Relations};
use crate::error::GrammarError;
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, meet_outside, union_of_rows};

pub(crate) struct Pools<'a> {
    syntax: &'a Syntax,
    keywords: &'a BitSet,
    /// For each token, those that must not be newly made valid beside it.
    rivals: Vec<BitSet>,
    pools: Vec<Pool>,
    work: Work,
}

struct Pool {
    tokens: BitSet,
    rivals: BitSet,
}

impl<'a> Pools<'a> {
    /// `together` holds, for each terminal, those that are valid beside it in some state.
    pub fn new(
        syntax: &'a Syntax,
        relations: &Relations,
        together: &[BitSet],
        keywords: &'a BitSet,
    ) -> Self {
        let rivals = relations.against_each(|new, old| {
            let (forward, backward) = (relations.of(new, old), relations.of(old, new));
            forward.any(Relation::CONFLICTS.or(Relation::CUTS_OFF))
                || forward.or(backward).any(Relation::OVERLAPS) && !together[new].contains(old)
        });
        Self {
            syntax,
            keywords,
            rivals,
            pools: Vec::new(),
            work: Work::new(limits::LEXER_WORK),
        }
    }

    /// Puts a state's valid and reserved terminals into the first pool that can take them, and
    /// returns its number.
    pub fn join(&mut self, mut tokens: BitSet) -> Result<usize, GrammarError> {
        tokens.remove_range(..self.syntax.end.index());
        tokens.remove(self.syntax.end_of_extra().index());
        if let Some(word) = self
            .syntax
            .word
            .filter(|_| !tokens.is_disjoint(self.keywords))
        {
            tokens.difference_with(self.keywords);
            tokens.insert(Sym::index(word));
        }
        let rivals = union_of_rows(&self.rivals, &tokens);
        let fits = |pool: &Pool| {
            !meet_outside(&tokens, &pool.rivals, &pool.tokens)
                && !meet_outside(&pool.tokens, &rivals, &tokens)
        };
        let found = self.pools.iter().position(fits);
        let tried = found.unwrap_or(self.pools.len());
        self.work.spend(tried * (1 + tokens.len() / 512))?;
        if let Some(number) = found {
            self.pools[number].tokens.union_with(&tokens);
            self.pools[number].rivals.union_with(&rivals);
            return Ok(number);
        }
        self.pools.push(Pool { tokens, rivals });
        Ok(self.pools.len() - 1)
    }

    pub fn into_token_sets(self) -> Vec<BitSet> {
        self.pools.into_iter().map(|pool| pool.tokens).collect()
    }
}
