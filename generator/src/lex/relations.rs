//! How each token gets in the way of each other, found by running the two side by side.

use rayon::prelude::*;

use super::token_dfa::{Progress, ProgressId, TokenDfas};
use crate::error::GrammarError;
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexSet, bit_set, meet_outside};

/// What one token does to another, as a set of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Relation(u8);

impl Relation {
    /// Some text ends both, and this one wins.
    pub const BEATS: Self = Self(1);
    /// After the other has ended, this one alone takes another character.
    pub const EXTENDS: Self = Self(2);
    /// That character could begin a token that follows the other.
    pub const EXTENDS_HARMFULLY: Self = Self(4);
    /// This one has ended, and precedence stops the other from going on.
    pub const CUTS_OFF: Self = Self(8);
    /// This one can end while separators can still be read and the other is alive.
    pub const ENDS_IN_SEPARATORS: Self = Self(16);
    /// After some text this one is alive and the other is not.
    pub const DIVERGES: Self = Self(32);

    /// Making this one valid where the other is could change the meaning of correct text.
    pub const CONFLICTS: Self = Self::BEATS
        .or(Self::EXTENDS_HARMFULLY)
        .or(Self::ENDS_IN_SEPARATORS);
    /// With this one valid, text that was lexed as the other might be lexed differently.
    pub const OVERLAPS: Self = Self::CONFLICTS.or(Self::EXTENDS).or(Self::CUTS_OFF);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    fn add(&mut self, flags: Self) {
        *self = self.or(flags);
    }
}

pub(crate) struct Relations {
    /// Row `a` holds, for each terminal `b` before it, the relations of `a` to `b` and `b` to `a`.
    /// The rows of other terminals than internal tokens are empty.
    rows: Vec<Vec<[Relation; 2]>>,
}

impl Relations {
    /// `followers` holds the terminals that may come after each terminal.
    pub fn new(
        syntax: &Syntax,
        dfas: &TokenDfas,
        followers: &[BitSet],
    ) -> Result<Self, GrammarError> {
        let tokens = syntax.internal_tokens();
        let next_classes = followers.iter().map(|followers| {
            let mut classes = BitSet::with_capacity(dfas.alphabet.class_count);
            for follower in followers
                .ones()
                .filter(|follower| tokens.contains(follower))
            {
                classes.union_with(&dfas[dfas.start(Sym::new(follower))].readable);
            }
            classes
        });
        let next_classes: Vec<BitSet> = next_classes.collect();

        let work = Work::new(limits::LEXER_WORK);
        let row = |a: usize| {
            let mut walk = PairWalk {
                dfas,
                work: &work,
                visited: IndexSet::default(),
                steps: 0,
            };
            let mut row = vec![[Relation::default(); 2]; if a < tokens.start { 0 } else { a }];
            for (b, cell) in row.iter_mut().enumerate().skip(tokens.start) {
                let starts = [a, b].map(|token| dfas.start(Sym::new(token)));
                *cell = walk.relate(starts, [&next_classes[a], &next_classes[b]])?;
            }
            work.spend(walk.steps).map(|()| row)
        };
        let rows = (0..tokens.end).into_par_iter().with_max_len(16).map(row);
        Ok(Self {
            rows: rows.collect::<Result<_, GrammarError>>()?,
        })
    }

    /// What `a` does to `b`. Nothing, unless they are two different internal tokens.
    pub fn of(&self, a: usize, b: usize) -> Relation {
        let pair = self.rows[a.max(b)].get(a.min(b));
        pair.map_or(Relation::default(), |pair| pair[usize::from(a < b)])
    }

    /// For each terminal `b`, the terminals `a` for which `holds(a, b)`.
    pub fn against_each(&self, holds: impl Fn(usize, usize) -> bool) -> Vec<BitSet> {
        let count = self.rows.len();
        let column = |b| bit_set(count, (0..count).filter(|&a| holds(a, b)).map(Sym::new));
        (0..count).map(column).collect()
    }
}

/// What it costs to look up a pair of states, besides comparing their sets of classes.
const STEPS_PER_PAIR: usize = 4;
/// Threads report their steps in batches, so as not to contend for the count.
const BATCH: usize = 1 << 16;
/// Nearly all pairs of tokens reach fewer pairs of states than this.
const SMALL_WALK: usize = 1024;

struct PairWalk<'a> {
    dfas: &'a TokenDfas,
    work: &'a Work,
    visited: IndexSet<[ProgressId; 2]>,
    /// Those not yet reported.
    steps: usize,
}

impl PairWalk<'_> {
    /// Explores every pair of states that some text leads to, even past a refused character.
    fn relate(
        &mut self,
        starts: [ProgressId; 2],
        next_classes: [&BitSet; 2],
    ) -> Result<[Relation; 2], GrammarError> {
        let steps_per_set = 1 + self.dfas.alphabet.class_count / 128;
        let mut relations = [Relation::default(); 2];
        if self.visited.len() > SMALL_WALK {
            // Or else each later clearing would take as long as this one.
            self.visited = IndexSet::default();
        }
        self.visited.clear();
        self.visited.insert(starts);
        let mut explored = 0;
        while let Some(&pair) = self.visited.get_index(explored) {
            explored += 1;
            let [a, b] = pair.map(|id| &self.dfas[id]);
            let [of_a, of_b] = &mut relations;
            observe(a, b, next_classes[1], of_a, of_b);
            observe(b, a, next_classes[0], of_b, of_a);
            let mut sets = 2 + a.edges.len() + b.edges.len();
            for edge in a
                .edges
                .iter()
                .filter(|edge| !edge.classes.is_disjoint(&b.readable))
            {
                sets += b.edges.len();
                for other in b
                    .edges
                    .iter()
                    .filter(|other| !other.classes.is_disjoint(&edge.classes))
                {
                    self.visited.insert([edge.target, other.target]);
                }
            }
            self.steps += STEPS_PER_PAIR + sets * steps_per_set;
            if explored > limits::UNMERGED_LEX_STATES.maximum {
                // The same refusal as from any other thread, whichever is first.
                self.steps += limits::LEXER_WORK.maximum;
            }
            if self.steps > BATCH {
                self.work.spend(std::mem::take(&mut self.steps))?;
            }
        }
        Ok(relations)
    }
}

/// Notes what `this` does at one point where both are alive, and what is done to it if it goes on
/// alone. `after_other` holds the classes that can begin a token after `other`.
fn observe(
    this: &Progress,
    other: &Progress,
    after_other: &BitSet,
    of_this: &mut Relation,
    of_other: &mut Relation,
) {
    let among_separators = this.among_separators || other.among_separators;
    let wins = this.complete && (!other.complete || this.rank > other.rank);
    if this.complete && among_separators {
        of_this.add(Relation::ENDS_IN_SEPARATORS);
    }
    if wins && other.complete {
        of_this.add(Relation::BEATS);
    }
    if !this.readable.is_subset(&other.readable) {
        of_this.add(Relation::DIVERGES);
    }
    if wins || !other.complete {
        return;
    }
    for edge in this
        .edges
        .iter()
        .filter(|edge| !edge.classes.is_subset(&other.readable))
    {
        if other
            .rank
            .allows(edge.precedence, edge.separator, among_separators, false)
        {
            of_this.add(Relation::EXTENDS);
            if meet_outside(&edge.classes, after_other, &other.readable) {
                of_this.add(Relation::EXTENDS_HARMFULLY);
            }
        } else {
            of_other.add(Relation::CUTS_OFF);
        }
    }
}
