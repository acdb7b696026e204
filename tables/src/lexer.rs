//! A lexer as a DFA over classes of code points.
//!
//! To run one: on entering a state, record its token, if it has one, as ending here. Then follow the
//! edge for the next character's class and consume the character; a `skip` edge also moves the
//! token's start past it. With no edge, the last token recorded is the result.
//!
//! The end of input and undecodable bytes are classes like any other, so whatever a grammar says
//! about them and about NUL is in the edges. An edge for the end of input consumes nothing, and
//! leads to a state that has no such edge.

use crate::SymbolId;

/// An index into [`Dfa::states`].
pub type LexStateId = u16;
/// A set of characters that no state of a [`Dfa`] tells apart.
pub type ClassId = u16;

/// A token recogniser with one start state for each set of valid tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dfa {
    /// The number of classes, the two fixed ones included.
    pub class_count: u16,
    /// The class of each code point below 128. Empty if there are no states.
    pub ascii_classes: Vec<ClassId>,
    /// The rising first code points of the ranges that cover the rest, starting with 128.
    pub range_starts: Vec<u32>,
    /// The class of each of those ranges.
    pub range_classes: Vec<ClassId>,
    /// Every state; at most [`Dfa::MAX_STATES`].
    pub states: Vec<LexState>,
    /// The edges of all states. Those of one state are adjacent, disjoint and sorted by class.
    pub edges: Vec<LexEdge>,
}

impl Dfa {
    /// The class of the end of input.
    pub const END_OF_INPUT: ClassId = 0;
    /// The class of a byte that does not decode.
    pub const UNDECODABLE: ClassId = 1;
    /// Higher state numbers have special meanings.
    pub const MAX_STATES: usize = handshake::LEX_STATE as usize;

    /// The class of a code point.
    pub fn class_of(&self, code_point: u32) -> ClassId {
        match self.ascii_classes.get(code_point as usize) {
            Some(&class) => class,
            None => {
                let after = self
                    .range_starts
                    .partition_point(|&start| start <= code_point);
                self.range_classes[after - 1]
            }
        }
    }

    /// The edges that leave `state`.
    pub fn edges_of(&self, state: LexStateId) -> &[LexEdge] {
        let state = &self.states[usize::from(state)];
        &self.edges[state.first_edge as usize..][..usize::from(state.edge_count)]
    }
}

/// One DFA state, laid out as in an emitted parser.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LexState {
    /// Where its edges start in [`Dfa::edges`]. States may share edges.
    pub first_edge: u32,
    /// How many edges it has.
    pub edge_count: u16,
    /// The token that ends here, or [`LexState::NO_TOKEN`].
    pub token: SymbolId,
}

impl LexState {
    /// No token ends in this state.
    pub const NO_TOKEN: SymbolId = u16::MAX;
}

/// A transition on a run of classes, laid out as in an emitted parser.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LexEdge {
    /// The first class of the run.
    pub first_class: ClassId,
    /// The last class of the run.
    pub last_class: ClassId,
    /// The state that it leads to.
    pub target: LexStateId,
    /// Whether the character is padding before the token.
    pub skip: bool,
}

/// How the runtime asks an emitted parser for its lexers' tables, to run them itself.
///
/// It calls `lex_fn` with [`LEX_STATE`](handshake::LEX_STATE) and a working `TSLexer` over empty
/// input, which heads the struct below. Any other lexer returns false and touches nothing more.
/// Ours fills in the last three members, and also returns false.
///
/// ```c
/// struct Request { TSLexer lexer; uint32_t magic; uint32_t version; const struct Dfa *dfas; };
///
/// // `dfas` points to two of these: the main lexer, then the keyword lexer (all zero if none).
/// struct Dfa {
///   uint32_t class_count, range_count, state_count, edge_count;
///   const uint16_t *ascii_classes;
///   const uint32_t *range_starts;
///   const uint16_t *range_classes;
///   const struct LexState *states;
///   const struct LexEdge *edges;
/// };
/// ```
pub mod handshake {
    /// The reserved lex state that asks for the tables.
    pub const LEX_STATE: u16 = 0xFFFE;
    /// What an emitted parser writes to `magic`.
    pub const MAGIC: u32 = u32::from_be_bytes(*b"TWLX");
    /// The version of the layout above. A parser with any other is run through the plain ABI.
    pub const VERSION: u32 = 1;
}
