//! Runs a lexer's DFA.
//!
//! The DFA's edges are sparse. For speed, each one that is taken on an ASCII byte is written into a
//! dense table, which starts out zeroed, so that only the states in use take any memory.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use treewright_tables::{ClassId, Dfa, LexEdge, LexState, LexStateId, SymbolId};

use super::encoding::{Encoding, UNDECODABLE, decode_utf8};
use super::reader::Reader;

/// A cell is the target state's offset in the table, with these flags in its low bits.
const ROW: u32 = 128;
const MOVES: u32 = 1;
const SKIPS: u32 = 2;
const ACCEPTS: u32 = 4;
/// The target has no edges, so the next byte need not be looked at.
const ENDS: u32 = 8;
/// The whole of a cell without an edge. One that has not been worked out is 0.
const STUCK: u32 = 16;

/// A token found in a slice, with offsets into it.
pub(crate) struct Match {
    pub symbol: SymbolId,
    pub start: usize,
    pub end: usize,
    /// Where the lexer stopped looking.
    pub stop: usize,
}

pub(crate) enum Outcome {
    Found(Match),
    NotFound,
    /// The slice ended before the answer was known.
    CutShort,
}

pub(crate) struct TableLexer {
    dfa: Dfa,
    cells: Box<[AtomicU32]>,
}

impl TableLexer {
    pub fn new(dfa: Dfa) -> Self {
        let cells = Box::new_zeroed_slice(dfa.states.len() * ROW as usize);
        // SAFETY: zero is a valid `AtomicU32`. Left to the allocator, untouched pages cost nothing.
        let cells = unsafe { cells.assume_init() };
        Self { dfa, cells }
    }

    pub fn is_empty(&self) -> bool {
        self.dfa.states.is_empty()
    }

    /// Reads one token from the start of UTF-8 `text`.
    #[inline(always)]
    pub fn run(&self, text: &[u8], state: LexStateId) -> Outcome {
        let mut cell = self.cell_for(state) & !MOVES;
        let (mut at, mut start, mut end, mut accepted) = (0, 0, 0, cell);
        loop {
            let Some(&byte) = text.get(at) else {
                return Outcome::CutShort;
            };
            let row = (cell & !(ROW - 1)) as usize;
            let mut next = 0;
            if byte.is_ascii() {
                next = self.cells[row + usize::from(byte)].load(Relaxed);
            }
            if next & MOVES == 0 {
                if next == STUCK {
                    break;
                }
                let Some((cell, width)) = self.work_out(row, &text[at..]) else {
                    return Outcome::CutShort;
                };
                if cell == STUCK {
                    break;
                }
                next = cell;
                at += width - 1;
            }
            at += 1;
            if next == cell {
                let row = &self.cells[row..][..ROW as usize];
                let stays = |byte: u8| {
                    row.get(usize::from(byte))
                        .is_some_and(|c| c.load(Relaxed) == cell)
                };
                while text.get(at).is_some_and(|&byte| stays(byte)) {
                    at += 1;
                }
            }
            cell = next;
            start = if cell & SKIPS != 0 { at } else { start };
            (end, accepted) = if cell & ACCEPTS != 0 {
                (at, cell)
            } else {
                (end, accepted)
            };
            if cell & ENDS != 0 {
                break;
            }
        }
        if accepted & ACCEPTS == 0 {
            return Outcome::NotFound;
        }
        let symbol = self.dfa.states[(accepted / ROW) as usize].token;
        Outcome::Found(Match {
            symbol,
            start: start.min(end),
            end,
            stop: at,
        })
    }

    #[inline]
    fn cell_for(&self, state: LexStateId) -> u32 {
        let LexState {
            token, edge_count, ..
        } = self.dfa.states[usize::from(state)];
        (u32::from(state) * ROW)
            | MOVES
            | (u32::from(token != LexState::NO_TOKEN) * ACCEPTS)
            | (u32::from(edge_count == 0) * ENDS)
    }

    /// The cell for the first character of `text` and that character's width, unless it may be cut.
    #[cold]
    fn work_out(&self, row: usize, text: &[u8]) -> Option<(u32, usize)> {
        let (character, width) = decode_utf8(text);
        if character == UNDECODABLE && text.len() < Encoding::MAX_WIDTH as usize {
            return None;
        }
        let cell = match self.edge((row / ROW as usize) as LexStateId, self.class_of(character)) {
            Some(edge) => self.cell_for(edge.target) | (u32::from(edge.skip) * SKIPS),
            None => STUCK,
        };
        if text[0].is_ascii() {
            self.cells[row + usize::from(text[0])].store(cell, Relaxed);
        }
        Some((cell, width as usize))
    }

    fn class_of(&self, character: i32) -> ClassId {
        u32::try_from(character).map_or(Dfa::UNDECODABLE, |character| self.dfa.class_of(character))
    }

    fn edge(&self, state: LexStateId, class: ClassId) -> Option<&LexEdge> {
        let edges = self.dfa.edges_of(state);
        let edge = edges.get(edges.partition_point(|edge| edge.last_class < class))?;
        (edge.first_class <= class).then_some(edge)
    }

    /// Reads one token through `reader`: in any encoding, across ranges and up to the end of input.
    pub fn read(&self, reader: &mut Reader<'_>, mut state: LexStateId) -> Option<SymbolId> {
        let mut found = None;
        loop {
            let token = self.dfa.states[usize::from(state)].token;
            if token != LexState::NO_TOKEN {
                found = Some(token);
                reader.mark_end();
            }
            let class = match reader.is_at_end() {
                true => Dfa::END_OF_INPUT,
                false => self.class_of(reader.character()),
            };
            let Some(edge) = self.edge(state, class) else {
                return found;
            };
            reader.advance(edge.skip);
            state = edge.target;
        }
    }
}
