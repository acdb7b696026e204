//! A deterministic automaton for each token alone, with its separators.
//!
//! No character is refused here: whether precedence stops the lexer depends on the other tokens.

use super::alphabet::Alphabet;
use super::overlay::Overlay;
use crate::error::GrammarError;
use crate::limits;
use crate::limits::Work;
use crate::prepare::nfa::{Nfa, NfaState, NfaStateId, Rank, Read};
use crate::prepare::{Sym, Syntax};
use crate::support::{BitSet, Id, IndexMap, SliceInterner, bit_set, define_id};

/// What it costs to find, sort and intern one member of a subset.
const STEPS_PER_VISIT: usize = 4;

define_id!(
    /// How far one token has got.
    ProgressId
);

pub(crate) struct TokenDfas {
    pub(super) alphabet: Alphabet,
    /// The states of each token are adjacent, and begin with its start.
    pub(super) states: Vec<Progress>,
    starts: Vec<ProgressId>,
    first_token: usize,
}

pub(crate) struct Progress {
    pub(super) rank: Rank,
    /// The token can end here.
    pub complete: bool,
    pub among_separators: bool,
    pub(super) edges: Vec<Edge>,
    /// The classes of all its edges.
    pub readable: BitSet,
}

pub(super) struct Edge {
    pub classes: BitSet,
    pub target: ProgressId,
    /// The highest among the alternatives that take these characters.
    pub precedence: i32,
    /// All those alternatives are separators.
    pub separator: bool,
}

impl TokenDfas {
    pub fn new(syntax: &Syntax, nfa: &Nfa) -> Result<Self, GrammarError> {
        let work = Work::new(limits::LEXER_WORK);
        let (alphabet, set_classes) = Alphabet::new(&nfa.char_sets, &work)?;
        let width = alphabet.class_count;
        let mut overlay = Overlay::new(width);
        let mut subsets = SliceInterner::<ProgressId, NfaStateId>::default();
        let (mut states, mut starts) = (Vec::new(), Vec::new());

        for &(entry, rank) in &nfa.tokens {
            let rule = syntax.origin(rank.token());
            // A token's subsets all hold its own mark, so that even an empty one is not shared.
            let mark = NfaStateId::new(nfa.states.len() + starts.len());
            let subset = |targets| {
                let (mut subset, visits) = nfa.closure(targets);
                subset.push(mark);
                work.spend_on(visits * STEPS_PER_VISIT, &rule)
                    .map(|()| subset)
            };
            starts.push(subsets.intern(&subset(vec![entry])?).0);
            while states.len() < subsets.len() {
                limits::UNMERGED_LEX_STATES.check_rule(subsets.len(), &rule)?;
                limits::UNMERGED_LEX_WORDS.check_rule(subsets.element_count(), &rule)?;
                let mut reads = Vec::new();
                let mut complete = false;
                for member in &subsets[ProgressId::new(states.len())] {
                    match nfa.states.get(member.index()) {
                        Some(&NfaState::Read(read)) => reads.push(read),
                        Some(NfaState::Accept) => complete = true,
                        _ => {}
                    }
                }
                for (layer, read) in (0..).zip(&reads) {
                    overlay.add(layer, set_classes[read.chars.index()].iter().copied());
                    work.spend_on(overlay.take_steps(), &rule)?;
                }
                let mut readable = BitSet::with_capacity(width);
                let mut edges = Vec::new();
                for (step, classes) in steps(&reads, &mut overlay) {
                    let classes = bit_set(width, classes);
                    readable.union_with(&classes);
                    edges.push(Edge {
                        classes,
                        target: subsets.intern(&subset(step.targets)?).0,
                        precedence: step.precedence,
                        separator: step.separator,
                    });
                }
                // A step for each byte, which bounds the memory of the sets.
                work.spend_on((edges.len() + 1) * width / 8, &rule)?;
                let among_separators = reads.iter().any(|read| read.separator);
                states.push(Progress {
                    rank,
                    complete,
                    among_separators,
                    edges,
                    readable,
                });
            }
        }
        let first_token = syntax.internal_tokens().start;
        Ok(Self {
            alphabet,
            states,
            starts,
            first_token,
        })
    }

    /// Whether a lexer takes these edges, all for one character, although `winner` could end here.
    pub(super) fn goes_on<'e>(
        &self,
        winner: Option<Rank>,
        among_separators: bool,
        taken: impl Iterator<Item = &'e Edge> + Clone,
    ) -> bool {
        winner.is_none_or(|winner| {
            let precedence = taken.clone().map(|edge| edge.precedence).max().unwrap_or(0);
            let skip = taken.clone().all(|edge| edge.separator);
            let continues = taken.clone().any(|edge| self[edge.target].rank == winner);
            winner.allows(precedence, skip, among_separators, continues)
        })
    }

    pub(super) fn start(&self, token: Sym) -> ProgressId {
        self.starts[token.index() - self.first_token]
    }
}

impl std::ops::Index<ProgressId> for TokenDfas {
    type Output = Progress;

    fn index(&self, id: ProgressId) -> &Progress {
        &self.states[id.index()]
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Step {
    targets: Vec<NfaStateId>,
    precedence: i32,
    separator: bool,
}

/// What reading each class does, given an overlay with a layer for each of `reads`.
fn steps(reads: &[Read], overlay: &mut Overlay) -> IndexMap<Step, Vec<u32>> {
    let mut steps: IndexMap<Step, Vec<u32>> = IndexMap::default();
    for region in overlay.take_regions() {
        let taken = || region.layers.iter().map(|&layer| reads[layer as usize]);
        let mut targets: Vec<NfaStateId> = taken().map(|read| read.next).collect();
        targets.sort_unstable();
        targets.dedup();
        let step = Step {
            targets,
            precedence: taken().map(|read| read.precedence).max().unwrap_or(0),
            separator: taken().all(|read| read.separator),
        };
        steps.entry(step).or_default().extend(region.points);
    }
    steps
}
